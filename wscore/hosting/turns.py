"""A turn in the work queue for something that a visitor waits for, such as reading a file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any, TypeVar

from wscore.hosting.pacing import RUNS
from wscore.hosting.settings import read_settings
from wscore.project.disk_cache import SMALL_BYTES
from wscore.work.queue import QUEUE
from wscore.work.workers import OutOfMemory, Worker

T = TypeVar("T")

show_place: ContextVar[Callable[[int], object]] = ContextVar("show_place", default=lambda _: None)
"""How this thread tells its visitor their place in the queue. 0 says that the wait is over."""


@contextmanager
def turn(owner: str, n_bytes: int = SMALL_BYTES, large: bool = False) -> Iterator[Worker]:
    """Wait for a turn, with the place shown. Nothing here yields to a newer click.

    The worker is a process only where that helps: if the work reads many bytes, and if there are
    other visitors to hold up. `large` work takes much memory.
    """
    show = show_place.get()
    try:
        with RUNS.aside(), QUEUE.turn(owner, show, large=large) as worker:
            show(0)
            if n_bytes >= SMALL_BYTES and read_settings().shared:
                yield _Retrying(worker)
            else:
                with RUNS.alone() if large else nullcontext():
                    yield Worker()
    finally:
        show(0)


class _Retrying(Worker):
    """Work that ran out of memory is done again, with no large page or idle worker beside it."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker

    def run(self, function: Callable[..., T], *args: object, **options: Any) -> T:
        try:
            return self._worker.run(function, *args, **options)
        except OutOfMemory:
            with RUNS.alone():
                QUEUE.stop_idle()
                return self._worker.run(function, *args, **options)
