"""Adding a label matrix from a file, with its coding and the order of its classes."""

from dataclasses import dataclass
from functools import partial

from streamlit.runtime.uploaded_file_manager import UploadedFile

from wscore import formats
from wscore.errors import InputError
from wscore.hosting.turns import turn
from wscore.lfs.codings import CODINGS
from wscore.lfs.matrix_files import read_label_matrix
from wscore.project.outside import with_votes
from wscore.ui.actions import button
from wscore.ui.events import handler
from wscore.ui.markup import caption
from wscore.ui.session import Session
from wscore.ui.widgets import file_box, kept, select_box, text_box

_UNSTATED = "As Snorkel's, unless the votes show otherwise"


@dataclass
class Matrix:
    """The uploaded file, and what the user says about it."""

    file: UploadedFile | None = None
    coding: str = ""
    order: str = ""


def draw_matrix(session: Session) -> None:
    """The file, its coding and its classes."""
    matrix, known = session.state(Matrix), session.project.known_classes
    caption(
        "A label matrix has a row for each text, in the same order, and a column of class indices "
        "for each labeling function."
    )
    upload = partial(setattr, matrix, "file")
    file_box(session, "Label matrix: .npy, .npz or a table", "matrix-file", matrix.file, upload)
    codings = {"": _UNSTATED} | {name: f"{name}: {about}" for name, about in CODINGS.items()}
    select_box("Coding", codings, kept(session, matrix, "coding"))
    label = "Its classes in the order of their indices, with commas between"
    text_box(session, label, matrix, "order", placeholder=", ".join(known) or "0, 1, ...")
    if matrix.file:
        caption(f"Ready to add: {matrix.file.name}")
    button("Add the matrix", add.call(), "primary")


@handler
def add(session: Session) -> None:
    """Add the uploaded matrix."""
    matrix = session.state(Matrix)
    if not matrix.file:
        raise InputError("Choose a file first.")
    name, data = matrix.file.name, matrix.file.getvalue()
    with turn(session.store.owner):
        # With a coding stated, the empty cells of a sparse matrix are plain zeros.
        as_zeros = False if matrix.coding else None
        n_rows = session.project.corpus.n_source_rows
        votes = read_label_matrix(data, name, n_rows=n_rows, zero_abstains=as_zeros)
    classes = [part.strip() for part in matrix.order.split(",") if part.strip()]
    change = partial(with_votes, votes=votes, classes=classes, coding=matrix.coding or None)
    if session.edit(change, f"Add the votes in {name}"):
        session.forget(Matrix)
        session.say(f"Added {formats.counted(votes.n_lfs, 'labeling function')}.", "success")
