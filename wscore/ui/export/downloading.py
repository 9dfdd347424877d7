"""The choice of a file format beside its download button, for labeled rows on any page."""

from collections.abc import Callable
from dataclasses import dataclass

import pyarrow as pa
import streamlit as st

from wscore.errors import InputError
from wscore.export.excel import check_excel
from wscore.export.writers import GUARDED_FORMATS, guard_note, guarded_cells, write_table
from wscore.project.evaluation import Evaluation
from wscore.ui.downloads import download_button
from wscore.ui.markup import note
from wscore.ui.session import Session
from wscore.ui.widgets import button_row, kept

FORMATS = {"csv": "CSV", "xlsx": "Excel", "parquet": "Parquet", "jsonl": "JSON Lines"}


@dataclass
class FileFormat:
    """The format that was last chosen."""

    ending: str = "csv"


def draw_download(
    session: Session,
    label: str,
    shown: pa.Table,
    table_of: Callable[[Evaluation], pa.Table],
    ending: str,
    stem: str | None = None,
    in_worker: bool = True,
) -> None:
    """Offer `table_of` the latest version, and say what the format would do to the `shown` rows."""
    state, refusal = session.state(FileFormat), ""
    format = state.ending
    try:
        if format == "xlsx":
            check_excel(shown)
    except InputError as error:
        refusal = str(error)
    with st.container(horizontal=True, vertical_alignment="center"):
        download_button(
            label,
            lambda evaluation, file: write_table(table_of(evaluation), format, file),
            f"{ending}.{format}",
            stem=stem,
            type="primary",
            disabled=bool(refusal),
            in_worker=in_worker,
        )
        button_row("Format", FORMATS, kept(session, state, "ending"), label_visibility="collapsed")
    if refusal:
        note(refusal, "error")
    elif format in GUARDED_FORMATS and (guarded := guarded_cells(shown)):
        note(guard_note(guarded))
