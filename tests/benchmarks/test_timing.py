import sys

import numpy as np
import pytest

import wscore
from benchmarks.timing import steps
from benchmarks.timing.inputs import spliced
from benchmarks.timing.measure import run


@pytest.mark.skipif(sys.platform == "win32", reason="needs the resource module")
def test_peak_memory_is_the_commands_own():
    held = np.ones(300_000_000, np.uint8)
    assert run(sys.executable, "-c", "pass").peak_bytes < held.nbytes / 3
    assert run(sys.executable, "-c", "b'x' * 200_000_000").peak_bytes > 200_000_000


def test_every_timed_step_needs_a_fit_of_its_own(monkeypatch):
    project = wscore.example_project("rotten-tomatoes")
    _ = wscore.Evaluation(project).roc_auc, wscore.Evaluation(wscore.with_top(project, 3)).shift
    fits, fit = [], wscore.LabelModel.fit_from
    monkeypatch.setattr(
        wscore.LabelModel, "fit_from", lambda *a, **k: fits.append(1) or fit(*a, **k)
    )
    steps.edits(project, steps.new_words(project)[:2])
    assert len(fits) >= 2
    fits.clear()
    steps.toggles(project, 3, n=3)
    assert len(fits) >= 3


def test_spliced_reviews_do_not_repeat(shared):
    assert len(spliced(shared, 2_000, 22)["text"].unique()) == 2_000
