import pytest

from tests.pages.helpers import button, open_page, run, session_of, text_of
from wscore.lessons.abstention import DS, REGULARIZATION, figure_one
from wscore.lessons.structure import N_SURPLUS, STRENGTH, structure_errors
from wscore.project.cache import clear_caches
from wscore.ui.lessons import ahead
from wscore.ui.lessons.course import LESSONS

STEPS = [(lesson, step) for lesson in LESSONS.values() for step in lesson.steps]


@pytest.fixture(autouse=True)
def worked_ahead(monkeypatch):
    """The requests to work ahead. None is met, since its thread would outlast the test."""
    requests = []
    monkeypatch.setattr("wscore.ui.lessons.course.work_ahead", requests.append)
    return requests


def test_every_setting_of_the_last_lesson_is_prepared_only_once_it_is_open(worked_ahead):
    open_page("learn", lesson="bound")
    open_page("learn", lesson="structure")
    assert worked_ahead == [False, True]


def test_next_visits_every_step_and_leaves_the_project_alone():
    app = open_page("learn")
    project = session_of(app).project
    assert button(app, "Previous").disabled
    for lesson, step in STEPS:
        assert lesson.question in text_of(app) and step.introduction in text_of(app)
        if step is not STEPS[-1][1]:
            run(button(app, "Next").click())
    assert button(app, "Next").disabled
    assert STEPS[-2][1].introduction in text_of(run(button(app, "Previous").click()))
    assert session_of(app).project is project and session_of(app).head.undo is None


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ({"lesson": "factors", "step": "2"}, "best great bolstering 1,222 413 809 801"),
        ({"lesson": "5"}, "Largest shift 0.231 Paper's bound 0.125"),
        ({"lesson": "triplets", "step": "9"}, "We never see who is right"),
        ({"lesson": "![x](y)", "step": "²"}, "Why do weights beat a majority?"),
    ],
)
def test_a_link_opens_its_step_or_the_nearest_start(query, words):
    assert words in text_of(open_page("learn", **query))


def test_a_control_changes_the_takeaway_and_is_kept_across_steps():
    app = open_page("learn", lesson="bound")
    assert "breaks the paper's bound" in text_of(app)
    assert "holds at these weights" in text_of(run(app.select_slider("learn-mu").set_value(2.4)))
    run(button(run(button(app, "Previous").click()), "Next").click())
    assert "holds at these weights" in text_of(app)


def test_after_working_ahead_the_last_lesson_opens_with_no_fit(monkeypatch):
    monkeypatch.setattr(ahead, "_results", {})
    ahead.work_ahead.cache_clear()
    ahead.work_ahead(False).join()
    clear_caches()
    monkeypatch.delattr("wscore.lessons.common.Likelihood")
    assert len(ahead.prepared(figure_one, REGULARIZATION).paper) == len(DS)
    assert ahead.prepared(structure_errors, STRENGTH, N_SURPLUS).surplus.all()
