"""Running visitors' pages one after another, for as long as they are quick.

Threads share one interpreter, so two runs at once both end later than the second of two in a row,
and their memory adds up.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from wscore.work.memory import return_freed_memory

HEAD_START_SECONDS = 0.25
"""A run that takes longer goes on beside the next, so that a slow one holds up nobody."""
EDIT_LEAD_SECONDS = 0.5
"""The page that shows an edit goes before other pages that have waited less than this."""


class Line:
    """Runs take in their clicks first, so that an edit is saved even while many wait to be drawn.

    Each run that is under way makes the next wait four times as long, up to sixteen head starts,
    so that a busy server does not take on ever more at once.
    """

    def __init__(self, head_start: float = HEAD_START_SECONDS) -> None:
        self._head_start, self._changed = head_start, threading.Condition()
        self._waiting: list[tuple[bool, float, int]] = []  # whether to draw, since when, thread
        self._begun: dict[int, float] = {}  # when each run that is under way began
        self._large: int | None = None

    @contextmanager
    def place(self) -> Iterator[None]:
        """Wait until the runs ahead have ended, or have had their head start."""
        self._wait(False, time.monotonic())
        try:
            yield
        finally:
            self._leave()

    def wait_to_draw(self, shows_edit: bool) -> None:
        """Go back into the line, now that the run's clicks have been carried out."""
        with self._changed:
            if self._waiting and threading.get_ident() in self._begun.keys() - {self._large}:
                self._leave()
                self._wait(True, time.monotonic() - EDIT_LEAD_SECONDS * shows_edit)

    def as_large(self) -> None:
        """Wait until no other large run is under way, so that their memory does not add up."""
        with self._changed:
            if self._large not in (None, threading.get_ident()):
                self._leave()
                self._changed.wait_for(lambda: self._large is None)
            self._large = threading.get_ident()

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Keep large runs out, from a thread that has no place in the line just now."""
        self.as_large()
        try:
            yield
        finally:
            self._leave()

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Let other runs begin, since this thread's is about to wait for a worker."""
        was_large = self._leave()
        try:
            yield
        finally:
            if was_large:
                self.as_large()

    def _wait(self, is_to_draw: bool, since: float) -> None:
        own = (is_to_draw, since, threading.get_ident())
        with self._changed:
            self._waiting.append(own)
            while (is_behind := min(self._waiting) != own) or self._seconds_to_wait() > 0:
                self._changed.wait(None if is_behind else self._seconds_to_wait())
            self._waiting.remove(own)
            self._begun[threading.get_ident()] = time.monotonic()
            self._changed.notify_all()

    def _leave(self) -> bool:
        """True if this thread's run was the large one."""
        if was_large := self._large == threading.get_ident():
            return_freed_memory()
        with self._changed:
            self._begun.pop(threading.get_ident(), None)
            self._large = None if was_large else self._large
            self._changed.notify_all()
        return was_large

    def _seconds_to_wait(self) -> float:
        if not self._begun:
            return 0
        head_start = self._head_start * 4 ** min(len(self._begun) - 1, 2)
        return max(self._begun.values()) + head_start - time.monotonic()


RUNS = Line()
