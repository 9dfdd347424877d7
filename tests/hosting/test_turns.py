import os
import threading

import psutil
import pytest

from wscore.hosting import turns
from wscore.hosting.pacing import RUNS
from wscore.work.queue import WorkQueue
from wscore.work.workers import OutOfMemory, ProcessWorker


@pytest.fixture
def shared(monkeypatch):
    monkeypatch.setenv("WSCORE_JOIN_CODE", "code")
    monkeypatch.setattr(turns, "QUEUE", queue := WorkQueue())
    queue.use([ProcessWorker(int), ProcessWorker(int)])
    yield
    queue.use([])


def test_work_that_was_stopped_is_done_again_once_the_large_page_is_drawn(shared, tmp_path):
    def work():
        if not (tmp_path / "tried").exists():
            (tmp_path / "tried").touch()
            os._exit(9)
        return (tmp_path / "drawn").exists()

    def draw():
        with RUNS.alone():
            has_begun.set()
            while not (tmp_path / "tried").exists():
                threading.Event().wait(0.05)
            threading.Event().wait(2)
            (tmp_path / "drawn").touch()

    has_begun = threading.Event()
    threading.Thread(target=draw, daemon=True).start()
    has_begun.wait()
    with turns.turn("owner") as worker:
        assert worker.run(work)


def test_work_that_never_fits_gets_a_message_and_holds_nobody_up(shared):
    with pytest.raises(OutOfMemory, match="Nothing was changed"), turns.turn("owner") as worker:
        worker.run(os._exit, 9)

    def after():
        with turns.turn("other", 0, large=True):
            has_run.set()

    has_run = threading.Event()
    threading.Thread(target=after, daemon=True).start()
    assert has_run.wait(30)


def test_a_second_try_ends_idle_workers_but_no_busy_one(shared):
    turns.QUEUE.use([ProcessWorker(int) for _ in range(3)])
    with turns.QUEUE.turn("first") as busy, turns.turn("second") as failing:
        with turns.QUEUE.turn("third") as idle:
            pids = [worker.run(os.getpid) for worker in (busy, idle)]
        with pytest.raises(OutOfMemory):
            failing.run(os._exit, 9)
        assert list(map(psutil.pid_exists, pids)) == [True, False]
