"""What surrounds every page: the project's name, undo and redo, the strip, and messages."""

from pathlib import Path
from typing import Any

import streamlit as st

from wscore.errors import InputError
from wscore.hosting.turns import show_place
from wscore.project.settings import MODELS
from wscore.project.unsaved import UNSAVED
from wscore.ui import state
from wscore.ui.actions import button
from wscore.ui.damage import draw_damage
from wscore.ui.embeddings import draw_waiting
from wscore.ui.events import handler, listen
from wscore.ui.markup import Verbatim, note, show, tag
from wscore.ui.session import Session
from wscore.ui.strip import draw_strip
from wscore.ui.waiting import PlaceNotice, prepare_texts, wait_if_large
from wscore.ui.widgets import go_to

_SHEETS = sorted(Path(__file__).with_name("styles").glob("*.css"))
_STYLE = f"<style>{''.join(sheet.read_text(encoding='utf-8') for sheet in _SHEETS)}</style>"
_BACK_BUTTON = Path(__file__).with_name("back_button.js").read_text(encoding="utf-8")
_WITHOUT_PROJECT = {"learn"}


def draw(page: Any) -> None:
    """Run one page inside the frame. A user's mistake becomes a message."""
    draw_style()
    st.components.v2.component("back_button", js=_BACK_BUTTON)(key="back-button")
    listener, top, alerts = (st.container(key=key) for key in ("listener", "top", "alerts"))
    body = st.container()
    show_place.set(PlaceNotice(alerts))
    try:
        with top, st.spinner("Working…"):
            session = state.start()
    except InputError as error:
        note(str(error), "error")
        return
    _navigate(session, page.url_path or "start")
    with listener:
        listen(session)
    if page.url_path not in _WITHOUT_PROJECT:
        with top:
            with session.reporting():
                prepare_texts(session)
            wait_if_large(session)
            _draw_header(session)
            draw_waiting(session)
            draw_damage(session)
    shown = _draw_messages(session, alerts, 0)
    _redraw_on_reconnecting()
    with body:
        try:
            page.run()
        except InputError as error:
            note(str(error), "error")
    # Only a run that reaches its end has shown its messages for long enough to be read.
    del session.messages[: _draw_messages(session, alerts, shown)]


def _navigate(session: Session, page: str) -> None:
    """Go where a handler asked to, and note the query on coming to a page."""
    if destination := session.inbox.destination:
        wanted, query = destination
        if wanted != page:
            go_to(wanted, **query)  # a newer click can cancel this, so the wish stays until then
        session.page, session.link = page, {name: str(value) for name, value in query.items()}
        session.inbox.destination = None
    elif session.page != page:
        session.page, session.link = page, st.query_params.to_dict()


def draw_style() -> None:
    """Load the style sheets."""
    st.html(Verbatim(_STYLE))


@st.fragment(run_every="7D")
def _redraw_on_reconnecting() -> None:
    """A browser redraws by itself after a restart only if the page has a timed fragment.

    Without that, its first click would go to a session that has never seen the widget, and be lost.
    """


def _draw_header(session: Session) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="header", gap="xsmall"):
        name = tag("div", session.project.name, css="project-name", tip=session.project.name)
        model = MODELS[session.project.settings.model]
        saved = "not saved" if session.project_id == UNSAVED else "saved"
        show(name, tag("div", f"{model} · {saved}", css="muted small"))
        button("Undo", undo.call(), "tertiary", icon="undo", disabled=session.head.undo is None)
        button("Redo", redo.call(), "tertiary", icon="redo", disabled=session.head.redo is None)
        try:
            with st.spinner("Updating the scores…"):
                draw_strip(session)
        except InputError as error:
            note(str(error), "error")


def _draw_messages(session: Session, where: Any, start: int) -> int:
    with where:
        for message in session.messages[start:]:
            note(message.text, message.kind)
    return len(session.messages)


@handler
def undo(session: Session) -> None:
    """Go back one version."""
    session.move(session.head.undo)


@handler
def redo(session: Session) -> None:
    """Go forward one version."""
    session.move(session.head.redo)
