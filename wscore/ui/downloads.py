"""Download buttons. A click asks for a file, which is built in a turn of the work queue."""

import re
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Literal, NamedTuple

import streamlit as st

from wscore.errors import InputError
from wscore.export.project_file import write_project
from wscore.hosting import download_files
from wscore.hosting.turns import show_place, turn
from wscore.project.evaluation import Evaluation
from wscore.project.project import Project
from wscore.project.size import has_large_shape
from wscore.ui import state
from wscore.ui.actions import button
from wscore.ui.events import handler, value_of
from wscore.ui.session import Session
from wscore.work.workers import POLL_SECONDS

Writer = Callable[[Evaluation, IO[bytes]], object]

_KEY = "wscore-downloads"
_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


class _Offer(NamedTuple):
    write: Writer
    ending: str
    stem: str | None
    in_worker: bool


@dataclass
class _Buttons:
    """What each button that was drawn for the open project offers, by the button's key."""

    offers: dict[str, _Offer] = field(default_factory=dict)


@dataclass
class _Request:
    project_id: str
    project: Project
    offer: _Offer
    address: Future[str] | None = None  # once it has joined the queue
    place: int = 0


@dataclass
class _Downloads:
    """One tab's files: those asked for, by their button's key, and the latest that were built."""

    requested: dict[str, _Request] = field(default_factory=dict)
    addresses: deque[str] = field(default_factory=lambda: deque(maxlen=16))


def _downloads() -> _Downloads:
    """This is not a page's state, since a file must arrive even if another project is opened."""
    return st.session_state.setdefault(_KEY, _Downloads())


def file_name(project: Project, ending: str, stem: str | None = None) -> str:
    """A name that is safe on every system, such as ``my-reviews-labels.csv`` for "-labels.csv"."""
    return (re.sub(r"\W+", "-", stem or project.name).strip("-")[:60].lower() or "project") + ending


def download_button(
    label: str,
    write: Writer,
    ending: str,
    *,
    stem: str | None = None,
    key: str = "",
    type: Literal["primary", "secondary", "tertiary"] = "secondary",
    help: str = "",
    disabled: bool = False,
    in_worker: bool = False,
) -> None:
    """A button for a file that is named after the project, or after `stem`.

    `write` is given the evaluation of the project's latest saved version, which may be newer than
    the page, and a file on disk to fill. An `InputError` that it raises is shown. `key` tells apart
    two buttons with one label. With `in_worker`, which suits slow writers, `write` may be sent to
    another process, so it must not hold the session.
    """
    session, key = state.current(), key or label
    offer = session.state(_Buttons).offers[key] = _Offer(write, ending, stem, in_worker)
    request = _downloads().requested.get(key)
    if request and request.project_id == session.project_id:
        request.offer = offer  # a choice, such as the format, may have arrived with the click
    button(label, ask_for.call(key), type, icon="download", tip=help, disabled=disabled)


@handler
def ask_for(session: Session, key: str) -> None:
    """Note which file is wanted, and of which version."""
    if not (offer := session.state(_Buttons).offers.get(key)):
        raise InputError("The page changed before that download began. Click its button again.")
    request = _Request(session.project_id, session.store.load(session.project_id), offer)
    value_of(_KEY).requested[key] = request


def download_project() -> None:
    """The button for the project file."""
    download_button(
        "Download project",
        lambda evaluation, file: write_project(evaluation.project, file),
        ".wscore",
        help="One file with the texts, rules, settings and your labels. It opens on any machine.",
        in_worker=True,
    )


def deliver() -> None:
    """Build the files that were asked for, and have the browser save them.

    This ends every run, so that a file still arrives if the visitor has moved on to another page.
    """
    downloads = _downloads()
    if not downloads.requested and not downloads.addresses:
        return
    session, saver, refused = state.current(), st.container(), False
    for key, request in list(downloads.requested.items()):
        with st.spinner("Preparing your file…"):
            built = _wait_for(session.store.owner, request)
            del downloads.requested[key]
            refused |= built.exception() is not None
            with session.reporting():
                downloads.addresses.append(built.result())
    if refused:
        st.rerun()  # so that the frame shows the reason
    with saver:
        data = {"addresses": list(downloads.addresses)}
        st.components.v2.component("downloads", js=_SCRIPT)(key="save-files", data=data)


def _wait_for(owner: str, request: _Request) -> Future[str]:
    """A click ends this run but not the work, so the visitor can carry on while they wait."""
    if request.address is None:
        request.address = Future()
        threading.Thread(target=_build, args=(owner, request, request.address), daemon=True).start()
    while not wait([request.address], POLL_SECONDS).done:
        show_place.get()(request.place)
        _downloads()  # reading the session's state is what lets a newer click in
    show_place.get()(0)
    return request.address


def _build(owner: str, request: _Request, address: Future[str]) -> None:
    project, offer = request.project, request.offer
    show_place.set(partial(setattr, request, "place"))
    name = file_name(project, offer.ending, offer.stem)
    write = partial(offer.write, Evaluation(project))
    n_bytes = project.corpus.table.get_total_buffer_size() if offer.in_worker else 0
    try:
        with turn(owner, n_bytes, has_large_shape(project)) as worker:
            address.set_result(download_files.save(owner, name, write, worker))
    except Exception as error:
        address.set_exception(error)
