"""Naming the class of the rows that no rule reaches."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from wscore.errors import InputError
from wscore.project.names import is_among
from wscore.project.settings import TITLES
from wscore.ui.actions import button, key_handlers
from wscore.ui.events import handler
from wscore.ui.markup import caption, chip, show
from wscore.ui.session import Session
from wscore.ui.settings import change_setting
from wscore.ui.widgets import bound, select_box, text_box


@dataclass
class Rest:
    """What has been typed as the name of everything else."""

    name: str = ""


def ask_for_default(session: Session) -> None:
    """While the rules name one class, ask what everything else is called."""
    project = session.project
    if not project.needs_default_class or not project.lfs:
        return
    [only] = project.known_classes
    with st.container(horizontal=True, vertical_alignment="center", key="asking-default"):
        show(
            "So far there is one class, ",
            chip(only, only, project.classes),
            ". If that is all you look for, what is everything else called? Otherwise, write a "
            "rule for a second class.",
        )
        with key_handlers("rest-box", {"Enter": name_the_rest}, width=170):
            look: dict[str, Any] = {"placeholder": "such as other", "label_visibility": "collapsed"}
            text_box(session, "Everything else is", session.state(Rest), "name", **look)
        button("Name the rest", name_the_rest.call())


@handler
def name_the_rest(session: Session, typed: str | None = None) -> None:
    """Make the typed name the class of everything else."""
    rest = session.state(Rest)
    name = (rest.name if typed is None else typed).strip()
    if not name or is_among(name, session.project.known_classes):
        raise InputError("Type a name for everything else, such as “other”.")
    if change_setting(session, "default_class", name):
        rest.name = ""
        session.say(f"Most rows that no rule reaches are now “{name}”.", "success")


def draw_default_class(session: Session) -> None:
    """A box in which to choose or type the default class."""
    project = session.project
    classes = project.known_classes
    position = project.rest_position if project.settings.default_class else None
    chosen = None if position is None else project.classes[position]
    select_box(
        TITLES["default_class"],
        classes,
        bound(session, "default_class", chosen, partial(_name_default, session)),
        placeholder="Choose or type a class",
        accept_new_options=True,
        help="The class of most rows that no rule reaches, such as “other”. Name it if your rules "
        "only pick out the rows of interest. The model still finds those that the rules miss.",
    )
    if chosen:
        button("No default class", _forget_default.call(), "tertiary", icon="close")
    elif project.needs_default_class:
        caption(f"Your rules name one class, {classes[0]}. Type what everything else is called.")
    elif project.default_position is not None:
        rest = project.classes[project.default_position]
        caption(f"No rule votes for {rest}, so for now it counts as everything else.")


def _name_default(session: Session, name: str | None) -> None:
    is_new = name and not is_among(name, session.project.classes)
    if change_setting(session, "default_class", name) and is_new:
        session.say(f"Added the class “{name}”.")


@handler
def _forget_default(session: Session) -> None:
    change_setting(session, "default_class", None)
