"""An uploaded table with its reading controls, which outlast a visit to another page."""

import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import pyarrow as pa
import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from wscore import limits
from wscore.corpus.layout import Choices
from wscore.corpus.table import read_table, sheet_names
from wscore.errors import InputError
from wscore.hosting.memory_budget import MemoryBudget
from wscore.hosting.turns import turn
from wscore.ui.actions import button
from wscore.ui.events import handler
from wscore.ui.markup import note, show, tag
from wscore.ui.projects.shelf import open_project_file
from wscore.ui.session import Session
from wscore.ui.widgets import kept, queued, select_box

T = TypeVar("T")

_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", "": "None: a text a line"}
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European (Windows)",
    "latin-1": "Western European (Latin-1)",
    "mac-roman": "Western European (Mac)",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
}
_budget = MemoryBudget()


@dataclass(frozen=True, eq=False)
class PendingTable:
    """A table that has been read, and is not in a project yet.

    `key` changes when the table does.
    """

    table: pa.Table
    name: str
    key: str
    _results: dict[str, tuple[object, Any]] = field(default_factory=dict)

    def result(self, name: str, inputs: object, compute: Callable[[], T]) -> T:
        """Something made from the table, kept until its `inputs` change or the table is freed."""
        if name not in self._results or self._results[name][0] != inputs:
            self._results[name] = (inputs, compute())
        return self._results[name][1]


@dataclass
class Upload:
    """A file, how to read it, and what came of that: a pending table or a refusal."""

    serial: int = 0  # a new one empties the uploader
    name: str = ""
    data: bytes | None = None
    sheets: list[str] | None = None
    sheet: str | None = None
    header: int | None = None
    separator: str | None = None
    encoding: str | None = None
    read_as: Choices | None = None
    pending: PendingTable | None = None
    refusal: str = ""

    def clear(self) -> None:
        """Forget the file and all about it."""
        vars(self).update(vars(Upload(self.serial + 1)))

    def keep(self, session: Session, table: pa.Table | None = None) -> None:
        """Keep a table as pending. The server frees the oldest uploads when it holds too many."""
        n_bytes = len(self.data or b"") + (0 if table is None else table.nbytes)
        release = partial(_clear_if_alive, weakref.ref(self))
        _budget.hold(
            id(self), session.store.owner, n_bytes, release, limits.in_force.unpacked_bytes
        )
        key = f"{session.project_id}-{self.serial}-{hash(self.read_as)}"
        self.pending = None if table is None else PendingTable(table, self.name, key)


def _clear_if_alive(reference: Callable[[], Upload | None]) -> None:
    """The budget must not itself keep an upload that has become a project."""
    if upload := reference():
        upload.clear()


@dataclass
class _Uploads:
    by_use: dict[str, Upload] = field(default_factory=dict)


def upload_of(session: Session, use: str) -> Upload:
    """The state of the uploader that is named `use`."""
    return session.state(_Uploads).by_use.setdefault(use, Upload())


def draw_upload(
    session: Session, use: str, label: str, opens_projects: bool = False
) -> PendingTable | None:
    """Draw an uploader and its reading controls, and return the table once there is one."""
    upload = upload_of(session, use)
    key = f"{use}-{session.project_id}-{upload.serial}"
    take = partial(_take, session, use, opens_projects)
    st.file_uploader(label, key=key, on_change=queued(session, key, take))
    with st.container():
        if (data := upload.data) is not None:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                show(tag("b", upload.name))
                button("Remove", drop_upload.call(use), "tertiary", icon="close")
            controls = st.container()
            _read(session, upload, data)
            with controls:
                _draw_choices(session, upload, use)
            if upload.refusal:
                note(upload.refusal, "error")
    return upload.pending


@handler
def drop_upload(session: Session, use: str) -> None:
    """Forget a waiting table, and the file that it came from."""
    upload_of(session, use).clear()


def _take(session: Session, use: str, opens_projects: bool, file: UploadedFile | None) -> None:
    if not isinstance(file, UploadedFile):
        return
    upload = upload_of(session, use)
    upload.clear()
    _drop_streamlits_copy(file)
    # A browser or a mail program may have added ".zip" to the name.
    if opens_projects and file.name.lower().removesuffix(".zip").endswith(".wscore"):
        open_project_file(session, file)
    else:
        upload.name, upload.data = file.name, file.getvalue()
        upload.keep(session)


def _drop_streamlits_copy(file: UploadedFile) -> None:
    """Streamlit would keep the file until the tab closes, although its uploader is replaced."""
    if context := get_script_run_ctx():
        files: Any = context.uploaded_file_mgr
        files.remove_file(context.session_id, file.file_id)


def _read(session: Session, upload: Upload, data: bytes) -> None:
    choices = Choices(upload.header, upload.separator, upload.sheet, upload.encoding)
    if choices == upload.read_as:
        return
    upload.read_as, upload.pending, upload.refusal = None, None, ""
    try:
        with st.spinner("Reading the file…"), turn(session.store.owner, len(data)) as worker:
            upload.read_as = choices
            if upload.sheets is None:
                upload.sheets = sheet_names(data, upload.name)
            upload.keep(session, worker.run(read_table, data, upload.name, choices))
    except InputError as error:
        upload.read_as, upload.refusal = choices, str(error)


def _draw_choices(session: Session, upload: Upload, use: str) -> None:
    def choose(label: str, choice: str, options: dict[Any, str]) -> None:
        binding = kept(session, upload, choice, use)
        select_box(label, {None: "Guess", **options}, binding, placeholder="Guess")

    if len(sheets := upload.sheets or []) > 1:
        choose("Sheet", "sheet", {name: name for name in sheets})
    is_chosen = (upload.header, upload.separator, upload.encoding) != (None, None, None)
    with st.expander("Read it another way", expanded=is_chosen or bool(upload.refusal)):
        rows = {0: "None", **{at: f"Row {at}, not counting blank ones" for at in range(1, 31)}}
        choose("Column names", "header", rows)
        if not sheets:
            choose("Separator", "separator", _SEPARATORS)
            choose("Encoding", "encoding", _ENCODINGS)
