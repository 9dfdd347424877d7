"""Holding a server and its workers to their memory budget, by measuring what they use."""

import gc
import multiprocessing
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from wscore.work.maps import drop_mapped_pages
from wscore.work.memory import MB, Budget, return_freed_memory

_FASTEST_GROWTH = 2000 * MB  # in a second
_SHORTEST_PAUSE_SECONDS = 0.03
_WORTH_FREEING = 32 * MB  # of growth since the last time
_SHARED_CODE = 80 * MB  # the libraries' pages in a worker, which the server holds too


class Guard:
    """When memory runs short, gives up what is cheapest to get back.

    That is first freed memory and mapped pages, then cached results, and last the largest job.

    Parameters
    ----------
    forget
        Drops about that many bytes of cached results.
    """

    def __init__(self, budget: Budget, forget: Callable[[int], object]) -> None:
        self._budget, self._forget = budget, forget
        self._server = psutil.Process()
        self._workers: dict[psutil.Process, int] = {}  # the bytes that each held at the last look
        self._settled = 0  # the least that was used since memory was last freed

    def watch(self) -> None:
        """Keep checking, the more often the less room there is."""
        while True:
            room = self._budget.ceiling - self.check()
            time.sleep(max(room / _FASTEST_GROWTH, _SHORTEST_PAUSE_SECONDS))

    def check(self) -> int:
        """Free memory if it is short, and return how much is then used."""
        budget, used = self._budget, self._used()
        self._settled = min(self._settled, used)
        if used > max(budget.usual, self._settled + _WORTH_FREEING):
            if (used := self._give_back()) > budget.usual:
                self._forget(used - budget.usual)
                gc.collect()
                used = self._give_back()
            self._settled = used
        if used > budget.ceiling and max(self._workers.values(), default=0) > budget.small_job:
            with suppress(psutil.Error):
                max(self._workers, key=self._workers.__getitem__).kill()
        return used

    def _give_back(self) -> int:
        drop_mapped_pages()
        return_freed_memory()
        return self._used()

    def _used(self) -> int:
        known, self._workers = {one.pid: one for one in self._workers}, {}
        for child in multiprocessing.active_children():
            with suppress(psutil.Error):
                worker = known.get(child.pid or 0) or psutil.Process(child.pid)
                self._workers[worker] = max(worker.memory_info().rss - _SHARED_CODE, 0)
        return self._server.memory_info().rss + sum(self._workers.values())
