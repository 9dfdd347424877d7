"""Adding, renaming, merging and removing classes."""

import re
from dataclasses import dataclass
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from wscore.errors import InputError
from wscore.formats import quoted
from wscore.project.classes import remove_class, rename_class
from wscore.ui.actions import button, key_handlers
from wscore.ui.default_class import draw_default_class
from wscore.ui.events import handler
from wscore.ui.lfs.draft import follow_class
from wscore.ui.markup import caption
from wscore.ui.session import Session
from wscore.ui.widgets import kept, select_box, text_box

_WIDTH = 480


@dataclass
class Naming:
    """What the panel's boxes hold."""

    added: str = ""
    old: str | None = None
    new: str = ""


def draw_classes(session: Session) -> None:
    """A small button that opens the panel."""
    project = session.project
    with st.popover("Classes", type="tertiary", size="small", key="classes"):
        draw_naming(session, "panel")
        if project.known_classes:
            _draw_changing(session, project.known_classes)
        if len(project.known_classes) > 1 and not project.multi_label:
            with st.container(width=_WIDTH):
                draw_default_class(session)


def draw_naming(session: Session, name: str = "page") -> None:
    """A box for the names of new classes. `name` tells apart two on one page."""
    with _line():
        with key_handlers(f"class-names-{name}", {"Enter": add}):
            label = "New classes, with commas between"
            text_box(session, label, session.state(Naming), "added", f"naming-{name}")
        button("Add classes", add.call())


def _line() -> DeltaGenerator:
    return st.container(
        horizontal=True, vertical_alignment="bottom", wrap=False, gap="xsmall", width=_WIDTH
    )


def _draw_changing(session: Session, names: tuple[str, ...]) -> None:
    naming = session.state(Naming)
    naming.old = naming.old if naming.old in names else None
    with _line():
        select_box("Change", names, kept(session, naming, "old"), placeholder="A class")
        with key_handlers("class-new-name", {"Enter": rename}):
            text_box(session, "New name", naming, "new")
        button("Rename", rename.call())
        button("Remove", remove.call())
    with st.container(width=_WIDTH):
        caption(
            "Giving it another class's name merges the two. Removing it deletes its labeling "
            "functions and your labels for it. Your file's own cells stay as they are."
        )


@handler
def add(session: Session, typed: str | None = None) -> None:
    """Add the classes that were typed."""
    naming = session.state(Naming)
    names = [name.strip() for name in re.split("[,，]", naming.added if typed is None else typed)]
    if not any(names):
        raise InputError("Type the names of the classes first.")
    if session.edit(lambda project: project.with_classes(names), "Name classes"):
        naming.added = ""
        session.say(
            f"The classes are now {quoted(session.project.known_classes, 'and')}.", "success"
        )


@handler
def rename(session: Session, typed: str | None = None) -> None:
    """Give the chosen class the typed name."""
    naming = session.state(Naming)
    old, new = _chosen(naming), (naming.new if typed is None else typed).strip()
    if session.edit(partial(rename_class, old=old, new=new), f"Rename {old} to {new}"):
        follow_class(session, old, new)
        naming.old, naming.new = None, ""
        session.say(f"“{old}” is now “{new}”.", "success")


@handler
def remove(session: Session) -> None:
    """Remove the chosen class."""
    name = _chosen(session.state(Naming))
    if session.edit(partial(remove_class, name=name), f"Remove the class {name}"):
        session.say(f"Removed the class “{name}”. Undo brings it back.")


def _chosen(naming: Naming) -> str:
    if not naming.old:
        raise InputError("Choose the class to change first.")
    return naming.old
