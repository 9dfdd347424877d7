import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from wscore import InputError
from wscore.work.queue import MAX_QUEUED_EACH, WorkQueue


class Room:
    """Turns that last until they are ended, each named by its owner's initial and a number."""

    def __init__(self, pool):
        self.queue, self.pool = WorkQueue(), pool
        self.started, self.places, self.ends = [], {}, {}

    def ask(self, *names, **kind):
        for name in names:
            self.ends[name] = threading.Event()
            future = self.pool.submit(self._work, name, kind)
            while not (name in self.started or name in self.places or future.done()):
                time.sleep(0.002)
        return future

    def end(self, name):
        """End a turn, and return the name of the next to start."""
        n_started = len(self.started)
        self.ends[name].set()
        while len(self.started) == n_started:
            time.sleep(0.002)
        return self.started[-1]

    def _work(self, name, kind):
        with self.queue.turn(name[0], lambda at: self.places.update({name: at}), **kind):
            self.started.append(name)
            self.ends[name].wait(30)


@pytest.fixture
def room():
    with ThreadPoolExecutor(12) as pool:
        yield (room := Room(pool))
        for end in room.ends.values():
            end.set()


def test_visitor_with_many_files_holds_one_turn_and_a_short_queue(room):
    last = room.ask(*(f"a{n}" for n in range(MAX_QUEUED_EACH + 1)))
    room.ask("b1")
    assert room.started == ["a0", "b1"]
    assert isinstance(last.exception(), InputError)


def test_owners_take_turns_and_know_their_place(room):
    room.ask("x1", "y1", "a1", "a2", "b1", "c1")
    assert room.places == {"a1": 1, "a2": 2, "b1": 3, "c1": 4}
    assert [room.end(name) for name in ("x1", "a1", "b1", "c1")] == ["a1", "b1", "c1", "a2"]


def test_background_work_leaves_a_worker_free_even_for_its_owner(room):
    room.ask("a1", "b1", background=True)
    room.ask("a2")
    assert room.started == ["a1", "a2"]


def test_large_work_goes_one_at_a_time_and_small_work_passes_it(room):
    room.ask("a1", "b1", large=True)
    room.ask("c1")
    assert room.started == ["a1", "c1"]
    assert room.end("a1") == "b1"


def test_a_place_is_given_up_when_its_watcher_raises(room):
    room.ask("x1", "y1")
    with pytest.raises(ZeroDivisionError), room.queue.turn("a", lambda place: place / 0):
        pass
    room.ask("b1")
    assert room.places == {"b1": 1}
