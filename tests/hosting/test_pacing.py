import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from wscore.hosting.pacing import Line


def enter(line):
    with line.place():
        return True


def test_a_run_waits_for_the_one_ahead_even_if_that_fails():
    line = Line(head_start=60)
    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(ZeroDivisionError), line.place():
            second = pool.submit(enter, line)
            threading.Event().wait(0.05)
            waited = not second.done()
            _ = 1 / 0
        assert waited
        assert second.result(timeout=30)


def test_a_slow_run_holds_up_nobody():
    line = Line(head_start=0.01)
    with line.place(), ThreadPoolExecutor(3) as pool:
        assert all(pool.map(enter, [line] * 3, timeout=30))


def test_large_runs_never_overlap_however_slow_they_are():
    line, inside, most = Line(head_start=0), [], []

    def run(_):
        with line.place():
            line.as_large()
            inside.append(None)
            time.sleep(0.01)
            most.append(len(inside))
            inside.pop()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(run, range(12)))
    assert most == [1] * 12


def test_a_large_run_lets_another_by_while_it_waits_and_is_alone_again_after():
    line, order = Line(head_start=60), []

    def run():
        with line.place():
            line.as_large()
            order.append("second begins")
            has_begun.set()
            time.sleep(0.05)
            order.append("second ends")

    has_begun = threading.Event()
    with ThreadPoolExecutor(1) as pool, line.place():
        line.as_large()
        line.as_large()  # a run asks before its handlers and again before its page
        with line.aside():
            pool.submit(run)
            assert has_begun.wait(30)
        order.append("first goes on")
    assert order == ["second begins", "second ends", "first goes on"]


@pytest.mark.parametrize(("lead", "drawn"), [(60, ["edit", "look"]), (0, ["look", "edit"])])
def test_all_clicks_are_taken_in_before_any_page_is_drawn_and_edits_lead(lead, drawn, monkeypatch):
    monkeypatch.setattr("wscore.hosting.pacing.EDIT_LEAD_SECONDS", lead)
    line, order = Line(head_start=60), []

    def run(name):
        with line.place():
            order.append("click")
            line.wait_to_draw(shows_edit=name == "edit")
            order.append(name)

    with ThreadPoolExecutor(2) as pool, line.place():
        for n_waiting, name in enumerate(["look", "edit"], 1):
            pool.submit(run, name)
            while len(line._waiting) < n_waiting:
                time.sleep(0.001)
    assert order == ["click", "click", *drawn]
