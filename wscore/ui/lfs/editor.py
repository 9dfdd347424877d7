"""The boxes in which a labeling function is written or edited."""

from typing import Any

import streamlit as st

from wscore.lfs.lf import LF
from wscore.lfs.pattern import CHEAT_SHEET
from wscore.ui.actions import button, key_handlers, option
from wscore.ui.classes import draw_classes
from wscore.ui.events import Handler
from wscore.ui.lfs import class_box, edits
from wscore.ui.lfs import draft as drafting
from wscore.ui.lfs.draft import Draft
from wscore.ui.markup import chip, show, table, tag
from wscore.ui.session import Session
from wscore.ui.widgets import bound, text_box

_WAYS = (
    (False, "Words", "Match words, phrases and patterns"),
    (True, "Meaning", "Match texts that are about something, whatever their words"),
)


def draw_editor(session: Session) -> None:
    """The pattern and its class; for an LF that exists, also its name, Save and Delete."""
    draft = drafting.current(session)
    lf = draft.original
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="editor-top"):
        if lf:
            show("Edit ", chip(lf.name, lf.label, session.project.classes), css="heading")
        else:
            show("Write a labeling function", css="heading")
        draw_classes(session)
        with st.popover("Cheat sheet", type="tertiary", size="small"):
            draw_cheat_sheet()
    if not (lf and lf.column):
        _draw_pattern(session, draft)
        with st.container(horizontal=True, wrap=False, gap="xsmall", vertical_alignment="center"):
            class_box.draw_class_box(session, draft)  # first, so that Tab leads to it
            if not lf:
                button("Add", edits.submit.call(), "primary")
            _draw_ways(draft)
    if lf:
        _draw_existing(session, draft, lf)
    if draft.threshold is not None and session.project.settings.embedding_model:
        drafting.settle_threshold(session, draft)
        name = f"{draft.widget_name}-threshold"
        st.slider(
            "How near in meaning a text must be",
            0.0,
            max(0.9, draft.threshold),
            draft.threshold,
            0.01,
            help="Raise it until the weakest matches fit, or lower it to take in near misses.",
            **bound(session, name, draft.threshold, draft.choose_threshold),
        )


def draw_cheat_sheet() -> None:
    """An example of each part of the pattern language."""
    rows = [[tag("span", pattern, css="pattern"), meaning] for pattern, meaning in CHEAT_SHEET]
    show(table([], rows), css="cheat-sheet")


def _draw_pattern(session: Session, draft: Draft) -> None:
    keys: dict[str, Handler[Any]] = {
        "Enter": edits.submit,
        "ArrowDown": class_box.next_class,
        "ArrowUp": class_box.previous_class,
    }
    by_words = draft.threshold is None
    with key_handlers("pattern-box", keys):
        text_box(
            session,
            "Pattern",
            draft,
            "pattern",
            draft.widget_name,
            placeholder="A word, phrase or pattern" if by_words else "What the texts are about",
            live="150ms",
            autocomplete="off",
            label_visibility="collapsed",
        )


def _draw_ways(draft: Draft) -> None:
    by_meaning = draft.threshold is not None
    ways = [
        option(drafting.match_by.call(meaning), title, meaning == by_meaning, tip)
        for meaning, title, tip in _WAYS
    ]
    st.html(tag("div", *ways, css="ws small ways"), width="content")


def _draw_existing(session: Session, draft: Draft, lf: LF) -> None:
    with st.container(horizontal=True, gap="xsmall", key="editor-existing"):
        with key_handlers("name-box", {"Enter": edits.submit_name}):
            text_box(
                session,
                "Name",
                draft,
                "name",
                draft.widget_name,
                placeholder="Name (optional)",
                label_visibility="collapsed",
            )
        button("Save", edits.submit.call(), "primary")
        button("Cancel", drafting.close.call())
        button("Delete", edits.delete.call(lf.id))
