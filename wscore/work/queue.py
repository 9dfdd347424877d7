"""The queue in which all visitors take turns at the workers."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from wscore.errors import InputError
from wscore.work.workers import POLL_SECONDS, Worker

MAX_QUEUED_EACH = 4


@dataclass(eq=False)
class _Ticket:
    owner: str
    background: bool
    large: bool
    worker: Worker | None = None


class WorkQueue:
    """Turns are given in order of arrival, with exceptions that keep them fair and in budget.

    An owner has one turn at a time, and one more in the background, and whoever gets a turn moves
    their other work to the back. Background work, which may be long, leaves one worker free.
    Large work, which takes much memory, goes one at a time.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._tickets: list[_Ticket] = []
        self._workers = [Worker(), Worker()]

    def use(self, workers: Sequence[Worker]) -> None:
        """Replace the workers, of which there must be two or more. At first none is a process."""
        with self._changed:
            self._workers, old = list(workers), self._workers
        for worker in old:
            worker.stop()

    def stop_idle(self) -> None:
        """End the processes that have no turn, to free their memory."""
        with self._changed:
            for worker in set(self._workers) - {ticket.worker for ticket in self._tickets}:
                worker.stop()

    @contextmanager
    def turn(
        self,
        owner: str,
        waiting: Callable[[int], object] | None = None,
        background: bool = False,
        large: bool = False,
    ) -> Iterator[Worker]:
        """Wait for a worker, and hold it for the block.

        Meanwhile `waiting` is called several times a second with the place in the queue, where 1 is
        next. If it raises, the place is given up.
        """
        ticket = self._join(_Ticket(owner, background, large))
        try:
            while not ticket.worker:
                if waiting and (place := self._place(ticket)):
                    waiting(place)
                with self._changed:
                    self._changed.wait_for(lambda: ticket.worker, POLL_SECONDS)
            yield ticket.worker
        finally:
            with self._changed:
                self._tickets.remove(ticket)
                self._admit()

    def _join(self, ticket: _Ticket) -> _Ticket:
        with self._changed:
            own = [one for one in self._tickets if one.owner == ticket.owner and not one.background]
            if not ticket.background and len(own) >= MAX_QUEUED_EACH:
                raise InputError(
                    f"You already have {MAX_QUEUED_EACH} files in the queue. Try again after those."
                )
            self._tickets.append(ticket)
            self._admit()
        return ticket

    def _place(self, ticket: _Ticket) -> int:
        """0 once it has its turn. Others' background work is not counted, as it is passed."""
        with self._changed:
            ahead = self._tickets[: self._tickets.index(ticket) + 1]
            rivals = [one for one in ahead if ticket.background or not one.background]
            return 0 if ticket.worker else sum(not one.worker for one in rivals)

    def _admit(self) -> None:
        while ticket := self._next():
            taken = [one.worker for one in self._tickets]
            ticket.worker = next(worker for worker in self._workers if worker not in taken)
            self._tickets.sort(key=lambda one: one.owner == ticket.owner)
            self._changed.notify_all()

    def _next(self) -> _Ticket | None:
        running = [(one.owner, one.background) for one in self._tickets if one.worker]
        n_free = len(self._workers) - len(running)
        may_be_long = sum(background for _, background in running) < len(self._workers) - 1
        may_be_large = not any(one.large for one in self._tickets if one.worker)
        for ticket in self._tickets if n_free > 0 else ():
            is_free = (ticket.owner, ticket.background) not in running
            fits = (may_be_long or not ticket.background) and (may_be_large or not ticket.large)
            if is_free and fits:
                return ticket
        return None


QUEUE = WorkQueue()
"""The server's queue."""
