"""Lesson 6 fits dozens of models, so a worker prepares its pictures before anyone asks for them."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from itertools import product
from typing import Any, TypeVar

from wscore.hosting.turns import turn
from wscore.lessons.abstention import REGULARIZATION, REGULARIZATIONS, figure_one
from wscore.lessons.structure import N_SURPLUS, STRENGTH, STRENGTHS, SURPLUSES, structure_errors
from wscore.ui import state
from wscore.work.queue import QUEUE

T = TypeVar("T")
_Call = tuple[Any, ...]  # a function, and then its arguments

_FIRST_VIEWS = ((structure_errors, STRENGTH, N_SURPLUS), (figure_one, REGULARIZATION))
_EVERY_VIEW = (
    *product([structure_errors], STRENGTHS, SURPLUSES[::-1]),
    *product([figure_one], REGULARIZATIONS),
)
_results: dict[_Call, Any] = {}  # a few numbers for each of those views


def prepared(function: Callable[..., T], *controls: float) -> T:
    """The function's result. If it has not been worked out ahead, this takes a turn."""
    if (call := (function, *controls)) not in _results:
        with turn(state.current().store.owner) as worker:
            _results[call] = worker.run(function, *controls)
    return _results[call]


@cache
def work_ahead(every_setting: bool) -> threading.Thread:
    """Prepare the lesson's first views, or all of them, once for the server."""
    calls = _EVERY_VIEW if every_setting else _FIRST_VIEWS
    # A daemon thread that Python ends in the middle of a fit can spoil the exit status.
    thread = threading.Thread(target=_work_out, args=(calls,), name="wscore-lessons", daemon=False)
    thread.start()
    return thread


def _work_out(calls: Sequence[_Call]) -> None:
    for call in calls:
        # If this fails, as when the server stops, the page will do the work and show any error.
        with suppress(Exception), QUEUE.turn("lessons", background=True) as worker:
            if call not in _results and threading.main_thread().is_alive():
                _results[call] = worker.run(*call)
