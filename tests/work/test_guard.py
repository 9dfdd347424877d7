import os
import time
from contextlib import ExitStack
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from wscore.work.guard import Guard
from wscore.work.maps import drop_mapped_pages, map_file
from wscore.work.memory import MB, Budget
from wscore.work.workers import OutOfMemory, ProcessWorker

pytestmark = pytest.mark.skipif(not psutil.LINUX, reason="other systems free pages lazily")


def guard_with(usual, ceiling, forget=int, small_job=150):
    """A guard whose marks are that many megabytes above what is in use."""
    used = Guard(Budget(2**60), int)._give_back()
    marks = {"usual": used + usual * MB, "ceiling": used + ceiling * MB}
    return Guard(SimpleNamespace(**marks, small_job=small_job * MB), forget), marks["usual"]


@pytest.fixture
def mapped(tmp_path):
    np.arange(25 * MB, dtype=np.int32).tofile(tmp_path / "numbers")
    with (tmp_path / "numbers").open("rb") as stream:
        return np.frombuffer(map_file(stream), np.int32)


def test_dropped_pages_are_read_again_and_cannot_be_changed(mapped):
    total, held = mapped.sum(), psutil.Process().memory_info().rss
    drop_mapped_pages()
    assert psutil.Process().memory_info().rss < held - 90 * MB
    assert mapped.sum() == total and not mapped.flags.writeable


def test_mapped_pages_go_before_any_result(mapped):
    asked = []
    guard, usual = guard_with(50, 500, asked.append)
    mapped.sum()
    assert guard.check() < usual and not asked


def test_results_go_only_when_memory_is_short_and_not_again_until_it_grows():
    asked = []
    guard, _ = guard_with(60, 500, asked.append)
    guard.check()
    held = [np.ones(100 * MB, np.uint8)]
    guard.check()
    guard.check()
    assert asked == [pytest.approx(40 * MB, abs=15 * MB)]
    held.append(np.ones(50 * MB, np.uint8))
    guard.check()
    assert len(asked) == 2


def test_the_job_that_outgrows_the_budget_is_stopped_and_no_other():
    def grow():
        held = []
        for _ in range(100):
            held.append(np.ones(10 * MB, np.uint8))
            time.sleep(0.02)

    with ExitStack() as stack:
        greedy, modest = ProcessWorker(int), ProcessWorker(int)
        stack.callback(greedy.stop), stack.callback(modest.stop)
        pid = modest.run(os.getpid)
        guard, _ = guard_with(100, 300)
        with pytest.raises(OutOfMemory):
            greedy.run(grow, watch=guard.check)
        # Even with no room at all, a small job ends.
        modest.run(time.sleep, 0.3, watch=guard_with(-50, -50)[0].check)
        assert modest.run(os.getpid) == pid


@pytest.mark.parametrize("megabytes", [1024, 2048, 16_384])
def test_the_marks_lie_inside_the_budget(megabytes):
    budget = Budget(megabytes * MB)
    assert budget.small_job < budget.usual < budget.ceiling < budget.total
