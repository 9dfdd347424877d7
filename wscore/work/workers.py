"""Where a turn's work is done: in the thread that asked, or in a low-priority process.

The processes are loky's. Those of `multiprocessing` would import ``__main__``, which under
Streamlit is whichever page ran last. Each has a pool to itself, so that it can be ended alone.
"""

import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from typing import Any, TypeVar

from wscore.errors import InputError
from wscore.work.maps import drop_mapped_pages
from wscore.work.memory import return_freed_memory, share_freed_memory

T = TypeVar("T")
Report = Callable[..., object]

POLL_SECONDS = 0.1
IDLE_SECONDS = 120
"""How long a process keeps its memory with nothing to do."""
NICENESS = 10

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_reports: Any = None  # in a worker process, the way back to the server


class OutOfMemory(InputError):
    """A worker's process ended in the middle of its work."""


class Worker:
    """Does the work in the thread that holds the turn."""

    def run(
        self,
        function: Callable[..., T],
        *args: object,
        watch: Callable[[], object] | None = None,
        report: Report | None = None,
    ) -> T:
        """The result of ``function(*args)``.

        A `report` becomes the function's last argument. If that or `watch` raises, the work stops.
        """
        if watch:
            watch()
        return function(*args, *([report] if report else []))

    def stop(self) -> None:
        """End the worker's process, if it has one."""


class ProcessWorker(Worker):
    """Does the work in a process, which starts when it is needed and then calls `set_up`.

    Parameters
    ----------
    reducers
        For each type that is costly to send, a cheaper way: see `copyreg.pickle`.
    result_reducers
        The same for the way back.
    """

    def __init__(
        self,
        set_up: Callable[[], object],
        reducers: dict[type, Any] | None = None,
        result_reducers: dict[type, Any] | None = None,
    ) -> None:
        self._set_up, self._reducers, self._result_reducers = set_up, reducers, result_reducers
        self._pool: Any = None
        self._reports: Any = None

    def run(
        self,
        function: Callable[..., T],
        *args: object,
        watch: Callable[[], object] | None = None,
        report: Report | None = None,
    ) -> T:
        """See `Worker.run`. `watch` is called several times a second."""
        from loky import BrokenProcessPool

        try:
            future = self._submit(function, *args, *([_send_report] if report else []))
            is_done = False
            while not is_done:
                is_done = bool(wait([future], POLL_SECONDS).done)
                while report and not self._reports.empty():
                    report(*self._reports.get())
                if watch:
                    watch()
        except BaseException:
            self.stop()
            raise
        try:
            return future.result()
        except (BrokenProcessPool, MemoryError) as error:
            self.stop()
            raise OutOfMemory(
                "That work stopped early, most likely for lack of memory. Nothing was changed. "
                "Try again, or use fewer rows."
            ) from error

    def stop(self) -> None:
        """End the process, even in the middle of its work."""
        pool, self._pool = self._pool, None
        if pool:
            pool.shutdown(kill_workers=True)

    def _submit(self, function: Callable[..., object], *args: object) -> Any:
        from loky import BrokenProcessPool, ProcessPoolExecutor
        from loky.backend import get_context

        with suppress(BrokenProcessPool):  # it was ended while idle, as for lack of memory
            if self._pool:
                return self._pool.submit(_call, function, *args)
        # loky replaces a process that has grown, as ours do by mapping files. That is no fault.
        warnings.filterwarnings("ignore", "A worker was restarted", module="loky")
        self._reports = get_context("loky").SimpleQueue()
        self._pool = ProcessPoolExecutor(
            max_workers=1,
            job_reducers=self._reducers,
            result_reducers=self._result_reducers or {},
            timeout=IDLE_SECONDS,
            initializer=_start,
            initargs=(os.getpid(), self._reports, self._set_up),
            env=_ONE_THREAD | {"ARROW_DEFAULT_MEMORY_POOL": "system"},
        )
        return self._pool.submit(_call, function, *args)


def _start(server: int, reports: Any, set_up: Callable[[], object]) -> None:
    import psutil

    global _reports
    share_freed_memory()
    _reports, own = reports, psutil.Process()
    if sys.platform == "win32":
        own.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        own.nice(min(own.nice() + NICENESS, 19))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the server's children too
    threading.Thread(target=_end_with, args=(server,), daemon=True).start()
    set_up()


def _end_with(server: int) -> None:
    """End when the server does, even if it was killed.

    Waiting for standard input to close would do too, but on Windows SciPy then hangs as it loads.
    """
    import psutil

    with suppress(psutil.Error):
        psutil.Process(server).wait()
    os._exit(0)


def _call(function: Callable[..., T], *args: object) -> T:
    try:
        return function(*args)
    finally:
        drop_mapped_pages()
        return_freed_memory()


def _send_report(*values: object) -> None:
    _reports.put(values)
