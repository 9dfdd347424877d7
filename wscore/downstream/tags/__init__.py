"""Final labels with several labels a row: a text model for each tag, and then cuts for all."""
