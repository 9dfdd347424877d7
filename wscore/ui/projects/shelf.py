"""The list of projects, and what can be done with a whole project."""

import time
from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from wscore import formats
from wscore.errors import InputError
from wscore.export.project_file import load_project
from wscore.hosting.settings import read_settings
from wscore.hosting.turns import turn
from wscore.project.store import Listing, Store
from wscore.ui.actions import button
from wscore.ui.downloads import download_project
from wscore.ui.events import handler
from wscore.ui.markup import caption, heading, show, tag
from wscore.ui.projects.sharing import draw_sharing
from wscore.ui.session import Session
from wscore.ui.widgets import bound, page_link, queued

MAX_NAME = 100
_COPY = " (copy)"


def draw_shelf(session: Session) -> None:
    """This project's name and file, then all projects."""
    heading("This project")
    name = session.project.name
    rename = bound(session, "project-name", name, partial(_rename, session))
    st.text_input("Name", name, max_chars=MAX_NAME, **rename)
    with st.container(horizontal=True, gap="xsmall"):
        download_project()
        button("Duplicate", duplicate.call(), icon="content_copy")
        if read_settings().shared:
            draw_sharing(session)

    heading("All projects")
    with st.container(gap=None, key="shelf"):
        # In order of name, so that opening one does not move the others.
        for listing in sorted(_counted_listings(session.store), key=lambda one: (one.name, one.id)):
            _draw_listing(session, listing)
    _draw_space_used(session.store)
    page_link("data", "Start a new project from your data or an example", ":material/add:")
    key = f"project-file-{session.project_id}"
    opening = queued(session, key, partial(_open_upload, session))
    st.file_uploader("Open a project file", key=key, on_change=opening)


def open_project_file(session: Session, file: UploadedFile) -> None:
    """Keep an uploaded project file as a new project and open it, or say why not."""
    with session.reporting(), turn(session.store.owner, file.size) as worker:
        if session.create(worker.run(load_project, file.getvalue(), file.name)):
            session.say(f"Opened “{session.project.name}” as a new project.", "success")


def _counted_listings(store: Store) -> list[Listing]:
    for listing in store.projects():
        if listing.n_rows is None:
            with suppress(InputError):  # it is then listed without its counts
                store.count(listing.id)
    return store.projects()


def _draw_space_used(store: Store) -> None:
    n_bytes = store.usage().n_bytes
    used = f"{n_bytes / 2**20:,.1f} MB" if n_bytes >= 2**20 / 10 else "less than 0.1 MB"
    allowed = f" of the {store.quota.each / 2**20:,.0f} MB that you may keep" if store.quota else ""
    caption(f"Your projects take {used}{allowed}.")


def _about(listing: Listing, is_open: bool) -> str:
    when = "open now" if is_open else f"used {formats.ago(time.time() - listing.opened)}"
    if listing.n_rows is None or listing.n_lfs is None:
        return when
    counts = formats.counted(listing.n_rows, "row"), formats.counted(listing.n_lfs, "rule")
    return " · ".join([*counts, when])


def _draw_listing(session: Session, listing: Listing) -> None:
    is_open = listing.id == session.project_id
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap="xsmall"):
        about = tag("div", _about(listing, is_open), css="muted small")
        show(tag("b" if is_open else "span", listing.name), about)
        button("Open", open_project.call(listing.id), disabled=is_open)
        with st.popover("Delete", type="tertiary", key=f"ask-{listing.id}"):
            caption(f"This removes “{listing.name}” and its history, and cannot be undone.")
            if session.store.shares(listing.id):
                caption(
                    tag("b", "Its share links will stop working."), " Copies already made stay."
                )
            button("Delete for good", delete.call(listing.id, listing.name), "primary")


def _rename(session: Session, name: str) -> None:
    if name := name.strip():
        session.edit(lambda project: replace(project, name=name), f"Rename to “{name}”")


@handler
def open_project(session: Session, project_id: str) -> None:
    """Switch to another of the owner's projects."""
    session.open(project_id)


@handler
def duplicate(session: Session) -> None:
    """Carry on in a copy of the latest version, with no history."""
    session.refresh()
    if session.head.number == 1 and session.project.name.endswith(_COPY):  # as on a double click
        session.say(f"You are working on “{session.project.name}”, which is a fresh copy.")
        return
    name = session.project.name[: MAX_NAME - len(_COPY)] + _COPY
    if session.create(replace(session.project, name=name)):
        session.say(f"You are now working on “{name}”.", "success")


@handler
def delete(session: Session, project_id: str, name: str) -> None:
    """Remove a project with its history and share links."""
    links = " Its share links no longer work." if session.store.shares(project_id) else ""
    session.store.delete(project_id)
    session.damaged.pop(project_id, None)
    session.say(f"Deleted “{name}”.{links}")
    if project_id == session.project_id:
        session.open()


def _open_upload(session: Session, file: UploadedFile | None) -> None:
    if isinstance(file, UploadedFile):  # the server may have freed it
        open_project_file(session, file)
