"""Buttons, shortcuts and links, each of which calls a handler through `events`.

They are HTML. So they cost nothing to draw, their labels are plain text, and each carries what it
acts on: a click means the same whatever has happened to the page since.
"""

import json
from collections.abc import Mapping
from typing import Any, Literal

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from wscore.corpus.corpus import Corpus
from wscore.ui.events import Call, Handler, handler
from wscore.ui.markup import show, tag
from wscore.ui.session import Session


def action(
    call: Call,
    *parts: Markup | str,
    css: str = "",
    tip: str = "",
    key: str = "",
    disabled: bool = False,
) -> Markup:
    """A button inside other HTML. `key` is its shortcut, as JavaScript names keys."""
    data = {"type": "button", "data-call": call, "data-key": key, "disabled": "disabled" * disabled}
    return tag("button", *parts, css=css, tip=tip, others=data)


def option(call: Call, title: str, chosen: bool, tip: str = "") -> Markup:
    """A small button inside other HTML that stays lit while it is `chosen`."""
    return action(call, title, css="button chosen" if chosen else "button", tip=tip)


def tick_box(call: Call, ticked: bool, what: str) -> Markup:
    """A checkbox inside other HTML. `what` names the thing that it ticks."""
    return action(call, "✓" * ticked, css="tick", tip=f"{'Untick' if ticked else 'Tick'} {what}")


def button(
    label: Markup | str,
    call: Call,
    kind: Literal["primary", "secondary", "tertiary"] = "secondary",
    *,
    icon: str = "",
    tip: str = "",
    key: str = "",
    disabled: bool = False,
    stretch: bool = False,
) -> None:
    """Draw a button that stands alone. `icon` is a Material Symbols name, such as "undo"."""
    symbol = tag("span", css="icon", others={"data-icon": icon, "aria-hidden": "true"})
    parts = symbol if icon else "", tag("span", label)
    drawn = action(call, *parts, css=f"control {kind}", tip=tip, key=key, disabled=disabled)
    st.html(tag("div", drawn, css="ws"), width="stretch" if stretch else "content")


def key_handlers(box: str, handlers: Mapping[str, Handler[[str]]], **look: Any) -> DeltaGenerator:
    """A container named `box` for one text or select box, whose keys call `handlers` with its text.

    Keys have JavaScript's names, such as "Enter". "leave" is leaving the box after typing in it.
    """
    names = json.dumps({key: one.name for key, one in handlers.items()})
    with (container := st.container(key=box, **look)):
        show(tag("span", others={"data-box": box, "data-handlers": names}))
    return container


@handler
def open_page(session: Session, page: str, query: Mapping[str, object]) -> None:
    """Go to a file in `pages/`, with this query."""
    session.go_to(page, **query)


def exported_rows(corpus: Corpus) -> str | None:
    """The `among` of a link from a count that leaves out a separate test file, if there is one."""
    return "exported" if corpus.n_source_rows < corpus.n_rows else None


def rows_link(text: Markup | str, tip: str = "Show these rows", **query: object) -> Markup:
    """A count that leads to its rows on the Examples page."""
    given = {name: value for name, value in query.items() if value is not None}
    return action(open_page.call("examples", given), text, css="link", tip=tip)
