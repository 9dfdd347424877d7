"""A visitor's waits: for a turn in the work queue, for their texts' index, and for memory."""

import threading
from dataclasses import dataclass
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import add_script_run_ctx

from wscore.hosting.pacing import RUNS
from wscore.hosting.settings import read_settings
from wscore.hosting.turns import turn
from wscore.project.preparing import is_prepared, prepare
from wscore.project.size import is_large
from wscore.ui.markup import tag
from wscore.ui.session import Session


class PlaceNotice:
    """Call it with the place in the queue, or with 0 to remove it. It is drawn in `container`."""

    def __init__(self, container: Any) -> None:
        self._container, self._shown = container, 0
        self._slot: Any = None

    def __call__(self, place: int) -> None:
        """Draw from another thread, since in the page's own a newer click could end a handler."""
        if place != self._shown:
            self._shown = place
            drawing = add_script_run_ctx(threading.Thread(target=self._draw, args=(place,)))
            drawing.start()
            drawing.join()

    def _draw(self, place: int) -> None:
        self._slot = self._slot or self._container.empty()
        if place:
            text = "You are next" if place == 1 else f"You are number {place}"
            notice = f"{text} in the queue. The server is working on other files."
            self._slot.html(tag("div", notice, css="queue-place"))
        else:
            self._slot.empty()


@dataclass
class _Prepared:
    """What a worker was last asked to prepare. On a full disk it is not asked again."""

    key: object = None


@dataclass
class _Size:
    """Whether the project was large when it was last drawn."""

    is_large: bool = False


def wait_if_large(session: Session, as_last_drawn: bool = False) -> None:
    """Let a large project's run wait for any other. Measuring it needs its texts indexed."""
    size = session.state(_Size)
    size.is_large = size.is_large if as_last_drawn else is_large(session.evaluation)
    if size.is_large:
        RUNS.as_large()


def prepare_texts(session: Session) -> None:
    """On a shared server, have a worker index new texts, so that nobody else's page slows down."""
    evaluation, asked = session.evaluation, session.state(_Prepared)
    key = evaluation.split_key, evaluation.project.settings.embedding_model
    if asked.key != key and read_settings().shared and not is_prepared(evaluation):
        large = evaluation.corpus.texts.nbytes > read_settings().budget.upload // 2
        with st.spinner("Indexing the texts…"), turn(session.store.owner, large=large) as worker:
            worker.run(prepare, evaluation.project)
    asked.key = key
