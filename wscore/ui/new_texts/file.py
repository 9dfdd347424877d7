"""An uploaded file: what its rows get, how it differs from the project, and its download."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import streamlit as st

from wscore import formats, limits
from wscore.corpus.classes import find_class
from wscore.corpus.columns import guess_columns
from wscore.corpus.labeling_tools import with_tool_labels
from wscore.corpus.parts import PART_BYTES
from wscore.errors import InputError
from wscore.export.cells import slices
from wscore.export.drift import Counts
from wscore.export.fitted_labeler import labeler_of
from wscore.export.label_stream import Written, labeled_parts
from wscore.export.labeler import Labeler
from wscore.hosting.turns import turn
from wscore.project.evaluation import Evaluation
from wscore.project.size import is_large
from wscore.ui import markup
from wscore.ui.data.upload import PendingTable, draw_upload, upload_of
from wscore.ui.export.downloading import draw_download
from wscore.ui.export.preview import draw_labeled_rows
from wscore.ui.markup import chip, heading, note, show
from wscore.ui.session import Session
from wscore.ui.widgets import bound, select_box

_MOST_CLASSES = 12


@dataclass
class NewFile:
    """The text column that the user chose."""

    column: str = ""


def draw_file(session: Session, labeler: Labeler) -> None:
    """The uploader, and then the labeled rows."""
    heading("Label a file")
    about = "CSV, Excel, JSON, Parquet or plain text. It is not added to the project."
    if not (pending := draw_upload(session, "new-texts", about)):
        return
    table = _rows(pending)
    if not table.num_rows:
        raise InputError(f"There are no rows in {pending.name}.")
    column, evaluation = _choose_column(session, table, labeler), session.evaluation

    def label_in_turn() -> tuple[pa.Table, Written]:
        large = is_large(evaluation)
        with st.spinner("Labeling…"), turn(session.store.owner, table.nbytes, large) as worker:
            return worker.run(_labeled, table, column, evaluation)

    rows, written = pending.result("labels", (evaluation.project, column), label_in_turn)
    latest = partial(_latest_labels, session, column)
    stem = Path(pending.name).stem
    draw_download(session, "Download labeled file", rows, latest, "-labeled", stem, in_worker=False)
    for text in written.notes:
        note(text, "warning")
    draw_labeled_rows(rows, table, column, 282)
    show(_comparison(written.counts, labeler))


def _rows(pending: PendingTable) -> pa.Table:
    return pending.result("table", None, partial(with_tool_labels, pending.table))


def _choose_column(session: Session, table: pa.Table, labeler: Labeler) -> str:
    """The user's choice, or else the column that is named as in the project, or else a guess."""
    state, names = session.state(NewFile), table.column_names
    position = find_class(labeler.text_column, names)
    column = state.column if state.column in names else ""
    column = column or (
        guess_columns(table, None, "", "").text if position is None else names[position]
    )
    if len(names) > 1:
        binding = bound(session, "new-text-column", column, partial(setattr, state, "column"))
        select_box("Column with the texts", names, binding, width=260)
    return column


def _labeled(table: pa.Table, column: str, evaluation: Evaluation) -> tuple[pa.Table, Written]:
    labeler = labeler_of(evaluation)
    limits.check_shape(table.num_rows, table.num_columns + len(labeler.classes), "the labeled file")
    parts, written = labeled_parts(labeler, slices(table, PART_BYTES), column)
    return pa.concat_tables(parts), written


def _latest_labels(session: Session, column: str, evaluation: Evaluation) -> pa.Table:
    """The rows to download. The button holds no table, so that a removed upload is freed."""
    if not (pending := upload_of(session, "new-texts").pending):
        raise InputError("That file is no longer on the server. Upload it again.")
    label = partial(_labeled, _rows(pending), column, evaluation)
    return pending.result("labels", (evaluation.project, column), label)[0]


def _comparison(new: Counts, labeler: Labeler) -> markup.Markup:
    """The shares of the file's rows beside those of the project's."""
    old, classes = labeler.fitted_on, labeler.classes
    largest = np.sort(np.argsort(-np.array(new.by_class), kind="stable")[:_MOST_CLASSES])
    lines: list[tuple[str, int, int]] = [
        (chip(classes[at], classes[at], classes), new.by_class[at], old.by_class[at])
        for at in largest
    ]
    lines += [
        ("Left blank", new.n_rows - new.n_labeled, old.n_rows - old.n_labeled),
        ("With a vote", new.n_covered, old.n_covered),
    ]
    return markup.table(
        [formats.counted(new.n_rows, "row"), "Rows", "Share", "Share in the project"],
        [
            (
                name,
                f"{here:,}",
                formats.percent(here / new.n_rows),
                formats.percent(there / old.n_rows),
            )
            for name, here, there in lines
        ],
    )
