"""Adding to the open project's texts, replacing them, or attaching a test file."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from wscore.corpus.corpus import Corpus
from wscore.errors import InputError
from wscore.hosting.turns import turn
from wscore.project.project import Project
from wscore.project.row_matching import guess_id_column, id_columns
from wscore.project.text_change import TextChange
from wscore.project.texts import add_texts, attach_test, replace_texts
from wscore.ui.actions import button
from wscore.ui.data.upload import PendingTable, drop_upload
from wscore.ui.events import handler
from wscore.ui.markup import caption, note, show, tag
from wscore.ui.session import Session
from wscore.ui.widgets import bound, select_box


@dataclass(frozen=True)
class _Way:
    change: Callable[[Project, Corpus, str | None], TextChange]
    action: str
    matches_by_id: bool = True


CHANGES = {
    "Add to this project": _Way(add_texts, "Add the texts"),
    "Replace its texts": _Way(replace_texts, "Replace the texts"),
    "Use as its test file": _Way(
        lambda project, corpus, _: attach_test(project, corpus), "Attach the test file", False
    ),
}


@dataclass
class _Matching:
    """The id column that the user chose ("" for none), and the version they agreed to change."""

    id_column: str | None = None
    agreed: int | None = None


def draw_change(
    session: Session, pending: PendingTable, corpus: Corpus, purpose: str, use: str, is_ready: bool
) -> None:
    """What would happen, and the button that makes it happen."""
    way, project, matching = CHANGES[purpose], session.project, session.state(_Matching)
    version, agreed = session.head.number, matching.agreed
    id_column = _draw_id_column(session, pending, corpus) if way.matches_by_id else None

    def compare() -> TextChange:
        with turn(session.store.owner) as worker:
            return worker.run(way.change, project, corpus, id_column)

    with st.spinner("Comparing the rows…"):
        change = pending.result("change", (version, corpus.columns, purpose, id_column), compare)
    if change.project == project:
        matching.agreed = None
        note("The project already has exactly these rows, so nothing would change.")
        return
    first, *others = change.lines()
    show(tag("div", tag("b", first)), *(tag("div", line) for line in others))
    if change.lost_labels:
        lost = [dict(zip(("Text", "Label", "Why"), one, strict=True)) for one in change.lost_labels]
        with st.expander("Your labels that would be lost"):
            st.dataframe([row | {"Text": row["Text"][:300]} for row in lost], hide_index=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        button(way.action, _agree.call(version), "primary", disabled=not is_ready)
        caption("Rules, dependencies and settings stay. Undo brings the old texts back.")
    if agreed is not None:
        with st.spinner("Saving the texts…"):
            matching.agreed = None

            def as_shown(latest: Project) -> Project:
                if agreed != version or latest != project:
                    raise InputError("The project has changed. Check the summary, then try again.")
                return change.project

            with turn(session.store.owner):
                is_done = session.edit(as_shown, f"{way.action}: {pending.name}")
                if is_done:
                    drop_upload(session, use)
                    session.forget(_Matching)
                    session.say(" ".join(change.lines()[:2]), "success")
        st.rerun()


def _draw_id_column(session: Session, pending: PendingTable, corpus: Corpus) -> str | None:
    old, matching = session.project.corpus, session.state(_Matching)
    names, guessed = pending.result(
        "ids",
        (old.key, corpus.columns),
        lambda: (id_columns(old, corpus), guess_id_column(old, corpus)),
    )
    options = ["", *names]
    chosen = matching.id_column if matching.id_column in options else guessed or ""
    if names:
        titles = {name: f"The same {name or 'text'}" for name in options}
        binding = bound(session, "id-column", chosen, partial(setattr, matching, "id_column"))
        select_box("Rows are the same if they have", titles, binding, width=320)
    return chosen or None


@handler
def _agree(session: Session, version: int) -> None:
    session.state(_Matching).agreed = version
