"""What every command needs about its files. It imports none of the code that fits models."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from wscore.corpus.layout import Choices
from wscore.errors import InputError
from wscore.export.atomic import check_writable
from wscore.export.writers import table_format


def choices_from(args: Namespace) -> Choices:
    """What the arguments say about how to read the texts."""
    return Choices(args.header, args.separator, args.sheet, args.encoding)


def check_outputs(inputs: Sequence[str | None], table: str | None, *others: str | None) -> None:
    """Refuse, before the work, an output that cannot be written or would replace an input."""
    if table:
        table_format(table)
    taken = {Path(name).expanduser().resolve() for name in inputs if name}
    for name in filter(None, (table, *others)):
        if (path := Path(name).expanduser().resolve()) in taken:
            raise InputError(f"{name} is also an input or another output. Choose a new name.")
        check_writable(name)
        taken.add(path)
