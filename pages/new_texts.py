"""Labels for texts that are not in the project: one that is typed, or a whole file."""

import streamlit as st

from wscore.errors import InputError
from wscore.export.fitted_labeler import labeler_of
from wscore.ui import state
from wscore.ui.markup import note
from wscore.ui.mistakes import refusals_in_place
from wscore.ui.new_texts.file import draw_file
from wscore.ui.new_texts.typed import draw_typed
from wscore.ui.widgets import page_link

session = state.current()
try:
    labeler = labeler_of(session.evaluation)
except InputError as error:
    note(str(error))
    page_link("labeling_functions", "Write labeling functions", ":material/edit:")
else:
    typed, file = st.columns([2, 3], gap="large")
    with typed, refusals_in_place():
        draw_typed(session, labeler)
    with file, refusals_in_place():
        draw_file(session, labeler)
