import json
import time

import pytest

from tests.pages.actions import buttons
from tests.pages.helpers import button, open_page, run, session_of, text_of
from tests.project.samples import LFS, reviews, small_project
from wscore import LF, Evaluation, Project, load_corpus, with_top
from wscore.experiments.synthetic import truth_of
from wscore.ui.experiments.running import find_job
from wscore.ui.experiments.sweep import SweepPlan
from wscore.ui.settings import use_model

VIEWS = ["Sweep over d", "Compare models", "Structure", "Simulator"]


def finish(app, kind="sweep"):
    job = find_job(session_of(app), kind)
    while job.state == "active":
        time.sleep(0.05)
    return run(app)


def traces(app, position=0):
    return json.loads(app.get("plotly_chart")[position].proto.spec)["data"]


def many_classes():
    table = reviews(300)
    table["label"] = [f"{label} {row % 3}" for row, label in enumerate(table["label"])]
    lfs = [LF(lf.pattern, f"{lf.label} {n % 3}") for n, lf in enumerate(LFS)]
    return Project(load_corpus(table)).add_lfs(lfs)


def test_sweep_draws_the_engines_points_and_says_when_it_is_stale():
    project = small_project()
    app = finish(run(button(open_page("experiments", project), "Run the sweep").click()))
    curve = next(trace for trace in traces(app) if trace["name"] == "Paper's model")
    expected = Evaluation(with_top(project, 3).with_settings(model="paper")).roc_auc.value
    assert curve["y"][curve["x"].index(3)] == pytest.approx(expected)
    assert session_of(app).project == project
    session_of(app).edit(lambda project: with_top(project, 1), "Toggle")
    assert "has changed since" not in text_of(run(app))
    session_of(app).edit(lambda project: project.remove_lfs(project.lfs[:1]), "Delete")
    assert "has changed since this sweep" in text_of(run(app))


def test_sweep_without_gold_shows_the_shifts_and_what_the_rest_needs():
    app = open_page("experiments", small_project(gold=False))
    finish(run(button(app, "Run the sweep").click()))
    assert "needs held-out gold labels" in text_of(app)
    assert any(len(trace["y"]) == 10 for trace in traces(app))
    assert {"Label model", "Paper's model"} <= {trace.get("name") for trace in traces(app)}


def test_network_scores_the_present_selection_against_none():
    app = open_page(
        "experiments", small_project().toggle(with_top(small_project(), 1).dependencies[0])
    )
    assert not app.number_input
    session_of(app).state(SweepPlan).end_model = "mlp"
    assert run(app).number_input[0].label == "Runs"
    finish(run(button(app, "Run on my selection").click()), "network")
    assert "With 0 dependencies: ROC-AUC" in text_of(app)
    assert "With 1 dependency: ROC-AUC" in text_of(app)


def test_comparison_shows_scores_and_refusals_and_switches_model():
    app = open_page("experiments", with_top(small_project(), 40), view="Compare models")
    assert "Inverse covariance Cannot be fitted." in text_of(app)
    uses = {one.call[1]: one for one in buttons(app) if one.call[0] == use_model.name}
    assert uses["inverse-covariance"].disabled
    run(uses["paper"].click())
    run(app.select_slider[0].set_value(0.01))
    evaluation = session_of(app).evaluation
    assert evaluation.project.settings.regularization == 0.01
    gap = 100 * (evaluation.majority.vote_quality.accuracy - evaluation.vote_quality.accuracy)
    assert f"Paper's model scores {gap:.1f} ±" in text_of(app)
    run(button(app, "Switch to majority vote").click())
    assert session_of(app).project.settings.model == "majority"
    assert "below majority vote" not in text_of(app)


def test_majority_vote_is_not_offered_for_a_gap_within_noise():
    project = with_top(small_project(), 1).with_settings(model="paper", regularization=0.1)
    evaluation = Evaluation(project)
    assert evaluation.vote_quality.accuracy < evaluation.majority.vote_quality.accuracy
    assert "below majority" not in text_of(open_page("experiments", project, view="Compare models"))


def test_cancelled_sweep_leaves_the_finished_one_and_a_reload_keeps_the_controls():
    app = finish(run(button(open_page("experiments", small_project()), "Run the sweep").click()))
    assert "Classifier A three-layer network, mean of 100 runs Linear" in text_of(app)
    finished, plan = traces(app), session_of(app).state(SweepPlan)
    plan.end_model, plan.n_runs = "mlp", 50
    run(button(run(app), "Run the sweep").click())
    app = open_page("experiments")
    assert (app.segmented_control[0].value, app.number_input[0].value) == ("mlp", 50)
    run(button(app, "Cancel").click())
    assert traces(app) == finished and "the curves of the one before" in text_of(app)


def test_each_tag_has_its_own_sweep_and_comparison():
    project = small_project().with_settings(multi_label=True)
    app = run(open_page("experiments", project).selectbox[0].set_value("pos"))
    app = finish(run(button(app, "Run the sweep").click()), "sweep pos")
    curve = next(trace for trace in traces(app) if trace["name"] == "Label model")
    expected = Evaluation(with_top(project, 1).for_tag("pos")).roc_auc.value
    assert curve["y"][curve["x"].index(1)] == pytest.approx(expected)
    assert "Do more dependencies" in text_of(run(app.selectbox[0].set_value("neg")))


def test_simulations_get_different_names():
    app, names = open_page("experiments", small_project(), view="Simulator"), set()
    for _ in range(2):
        app.session_state["view"] = "Simulator"
        names.add(
            session_of(run(button(app, "Simulate, and open as a project").click())).project.name
        )
    assert len(names) == 2 and all("16 LFs" in name for name in names)


def test_structure_joins_a_keyword_and_its_exception():
    app = open_page("experiments", small_project(), view="Structure")
    assert "good and not good: -0." in traces(app)[0]["text"]


def test_simulation_opens_as_a_project_whose_planted_pairs_are_found():
    app = open_page("experiments", small_project(), view="Simulator")
    run(button(app, "Simulate, and open as a project").click())
    truth = truth_of(session_of(app).project.corpus)
    assert len(truth.planted) == 3
    for link in truth.planted:
        assert f"{link.lf_j} and {link.lf_k} {link.factor} found" in text_of(app)
    run(button(app, "Turn on the planted dependencies").click())
    assert set(session_of(app).project.dependencies) == set(truth.planted)


def test_impossible_simulation_is_explained_and_opens_nothing():
    app = open_page("experiments", small_project(), view="Simulator")
    next(slider for slider in app.slider if slider.label == "Positive rows").set_value(0.02)
    run(button(app, "Simulate, and open as a project").click())
    assert "Lower the coverage" in text_of(app)
    assert session_of(app).project == small_project()


@pytest.mark.parametrize(
    "project",
    [
        lambda: Project(load_corpus(["a", "b"])),
        lambda: Project(load_corpus(["a", "b"])).add_lfs([LF("a", "<b>x</b>")]),
        many_classes,
        lambda: small_project().with_settings(multi_label=True),
    ],
    ids=["no LFs", "one LF, one class and no gold", "six classes", "tags"],
)
def test_every_view_works_on_awkward_projects(project):
    app = open_page("experiments", project())
    for view in VIEWS:
        app.session_state["view"] = view
        blocks = [block.proto.body for block in run(app).tabs[VIEWS.index(view)].get("html")]
        assert blocks and not any("note error" in body or "<b>x" in body for body in blocks)
