import re

import pytest

from tests.pages.actions import calls, press
from tests.pages.helpers import button, open_page, run, session_of, text_of
from tests.project.samples import small_project
from wscore import LF, Dependency, Evaluation, Project, example_project, load_corpus
from wscore.project.candidates import Query, candidates, dependencies_in
from wscore.project.changes import count_flips
from wscore.project.ranking import with_top
from wscore.ui.dependencies.edits import toggle
from wscore.ui.dependencies.view import sort_by
from wscore.ui.settings import use_model

EXCEPTION = Dependency("good", "not good", "fixing")


@pytest.fixture
def app():
    return open_page("dependencies", example_project("imdb-starter"))


def test_toggle_shows_the_engines_numbers_and_untoggle_restores_the_first(app):
    first = session_of(app).evaluation.roc_auc.value
    run(app.checkbox[0].check())
    evaluation = session_of(app).evaluation
    assert len(evaluation.project.dependencies) == 1
    assert f"With 1 dependency {evaluation.roc_auc.value:.4f}" in text_of(app)
    assert f"Largest observed shift {evaluation.shift.observed.max():.3f}" in text_of(app)
    run(app.checkbox[0].uncheck())
    assert f"With 0 dependencies {first:.4f}" in text_of(app)
    assert "Largest observed shift 0.000" in text_of(app)


def test_first_offer_is_the_best_gain_and_does_what_it_said(app):
    before = session_of(app).evaluation
    best = candidates(before, Query()).head(1)
    promised = int(re.search(r"would flip about (\d+) labels", text_of(app))[1])
    run(button(app, "Turn it on").click())
    after = session_of(app).evaluation
    assert list(after.project.dependencies) == dependencies_in(best)
    assert count_flips(before, after) == pytest.approx(promised, rel=0.1)
    assert f"{count_flips(before, after)} of " in text_of(app) and "Turned on “" in text_of(app)


def test_harm_is_put_in_words_with_a_way_back():
    project = example_project("imdb").with_settings(model="paper")
    app = run(open_page("dependencies", project).segmented_control[0].set_value(40))
    assert "Worse, beyond noise. Top 40 of each type: turned on" in text_of(app)
    assert "points below majority vote" in text_of(app)
    run(button(app, "Take it back").click())
    assert session_of(app).project == project and "Better, beyond noise. Taken back" in text_of(app)
    assert "Switched to “Label model”" in text_of(press(app, [use_model, "default"]))


def test_top_d_ticks_the_rows_and_undo_unticks_them(app):
    run(app.segmented_control[0].set_value(3))
    assert session_of(app).project == with_top(example_project("imdb-starter"), 3)
    assert app.checkbox[0].value
    run(button(app, "Undo").click())
    assert app.checkbox and not any(box.value for box in app.checkbox)
    assert app.segmented_control[0].value == 0


def test_page_says_whether_it_uses_gold_and_has_the_papers_order(app):
    assert "Gain and v use the training gold labels" in text_of(app)
    run(button(app, "Ignore them").click())
    assert "Gain and v are expected , with no gold labels" in text_of(app)
    first = candidates(session_of(app).evaluation, Query("value")).iloc[0]
    assert f"Gain {first.lf_j} {first.lf_k} {first.factor}" in text_of(
        press(app, [sort_by, "value"])
    )
    assert re.search(r"evidence \d+", text_of(run(app.selectbox[2].set_value("evidence"))))


def test_search_and_type_narrow_the_table(app):
    app.selectbox[0].set_value("fixing")
    run(app.text_input[0].set_value("WORTH not"))
    assert len(app.checkbox) == 1
    assert "“not worth” corrects “worth”" in text_of(app)


def test_row_that_is_turned_off_keeps_its_place_among_those_turned_on(app):
    run(app.segmented_control[0].set_value(1))
    run(app.selectbox[1].set_value("on"))
    keys = [box.key for box in app.checkbox]
    run(app.checkbox[0].uncheck())
    assert [box.key for box in app.checkbox] == keys


def test_choose_for_me_says_what_it_turned_off_and_its_reasons_follow_the_project():
    mine = Dependency("bad", "dull", "bolstering")
    app = run(
        button(open_page("dependencies", small_project().toggle(mine)), "Choose for me").click()
    )
    assert "turned off “bad” / “dull” (bolstering)" in text_of(app)

    def reason():
        n_rows = len(session_of(app).evaluation.train_votes.column("not good").rows)
        return f"({n_rows} of its {n_rows} rows)"

    first = reason()
    assert first in text_of(app)
    narrower = {"pattern": '"not good" AND NOT dull', "name": "not good", "enabled": True}
    session_of(app).edit(lambda project: project.edit_lf(project.lf("not good"), name="x"), "Name")
    session_of(app).edit(lambda project: project.edit_lf(project.lf("x"), **narrower), "Edit")
    app = open_page("dependencies")
    assert first != reason() and reason() in text_of(run(app.selectbox[1].set_value("on")))


def test_twins_are_one_row_and_go_off_together():
    twins = [Dependency("good", "not good", factor) for factor in ("priority", "negated")]
    app = open_page("dependencies", small_project().with_dependencies(twins))
    (box,) = run(app.selectbox[1].set_value("on")).checkbox
    assert not session_of(run(box.uncheck())).project.dependencies


def test_an_edge_of_the_graph_toggles_and_stays():
    app = open_page("dependencies", small_project().toggle(EXCEPTION))
    run(app.segmented_control[2].set_value("graph"))
    on, off, *others = [call[-4:] for call in calls(app, toggle)]
    assert on == [*vars(EXCEPTION).values(), False] and off[-1]
    press(app, [toggle, *off])
    assert set(session_of(app).project.dependencies) == {EXCEPTION, Dependency(*off[:3])}
    assert [call[-4:] for call in calls(app, toggle)] == [on, [*off[:3], False], *others]


@pytest.mark.parametrize("model", ["majority", "triplet", "inverse-covariance"])
def test_models_without_weights_show_none_and_no_unmoved_row(model):
    app = open_page("dependencies", small_project().toggle(EXCEPTION).with_settings(model=model))
    text = text_of(run(app.selectbox[1].set_value("on")))
    assert "weight +" not in text and not re.search(r"(\d\.\d\d) → \1", text)
    assert ("no row moves" in text) == (model == "majority")


def test_a_selection_that_the_model_refuses_can_be_turned_off():
    project = with_top(small_project(), 40).with_settings(model="inverse-covariance")
    app = run(open_page("dependencies", project).selectbox[1].set_value("on"))
    assert "too few independent pairs" in text_of(app)
    assert session_of(run(app.checkbox[0].uncheck())).project != project


def test_dependency_of_an_lf_that_matches_nothing_is_still_listed():
    project = small_project().toggle(EXCEPTION)
    app = open_page("dependencies", project.edit_lf(project.lf("not good"), pattern="zzz"))
    run(app.text_input[0].set_value("zzz"))
    for order in ("gain", "value", "evidence"):
        text = text_of(press(app, [sort_by, order]))
        assert app.checkbox[0].value and "acts on none" in text and not re.search(r"\bnan\b", text)


def test_choices_are_for_the_picked_tag_and_others_keep_theirs():
    project = with_top(small_project().with_settings(multi_label=True), 1, "neg")
    app = run(open_page("dependencies", project).selectbox[0].set_value("pos"))
    run(app.segmented_control[0].set_value(1))
    assert session_of(app).project == with_top(project, 1) != project
    auc = Evaluation(session_of(app).project).for_tag("pos").roc_auc.value
    assert f"{auc:.4f} Independent model" in text_of(app)


def test_page_works_without_gold_and_names_what_scoring_needs():
    corpus = load_corpus(["good", "not good", "bad", "good but bad"] * 10)
    lfs = [LF("good", "pos"), LF("not good", "neg"), LF("bad", "neg")]
    app = open_page("dependencies", Project(corpus).add_lfs(lfs))
    run(app.checkbox[0].check())
    assert "Scoring needs gold labels" in text_of(app)


def test_empty_page_says_what_to_do():
    assert "Write a few more" in text_of(open_page("dependencies", Project(load_corpus(["a"]))))
