import re

import pytest

from tests.pages.actions import calls, press
from tests.pages.helpers import button, open_page, run, session_of, text_of
from tests.project.reviews import reviews, with_keywords
from wscore.charts.style import class_color
from wscore.factors.definitions import Dependency
from wscore.ui.lfs.draft import try_out
from wscore.ui.lfs.suggestion_batch import EXCEPTIONS, accept_one, reject, tick


def on_tab(app):
    """AppTest forgets the open tab between runs."""
    app.session_state["lf-tab"] = "Suggestions"
    return run(app)


def page(project):
    return on_tab(open_page("labeling_functions", project))


def project_of(app):
    return session_of(app).project


@pytest.mark.parametrize("gold", [True, False])
def test_suggestions_keep_their_places_while_they_are_accepted_and_rejected(gold):
    app = page(with_keywords(reviews(gold=gold)))
    (taken, label), (refused, _), *_ = calls(app, accept_one)
    before = calls(app, try_out)
    assert {"superb", "tedious"} <= {pattern for pattern, _ in before}
    app = press(app, [accept_one, taken, label], [reject, refused])
    assert project_of(app).lf(taken).label == label and project_of(app).rejected == (refused,)
    assert calls(on_tab(app), try_out) == before


def test_an_exception_and_its_dependency_are_one_edit():
    app = page(with_keywords(reviews()))
    app.segmented_control[-1].set_value(EXCEPTIONS)
    assert ["not worth", "negative"] in calls(on_tab(app), accept_one)
    app = press(app, [accept_one, "not worth", "negative"])
    assert project_of(app).dependencies == (Dependency("worth", "not worth", "fixing"),)
    assert len(project_of(run(button(app, "Undo").click())).lfs) == 6


def test_ticked_suggestions_or_all_of_them_are_accepted_in_one_edit():
    app = page(with_keywords(reviews()))
    offered = calls(app, accept_one)
    app = on_tab(press(app, *([tick, pattern] for pattern, _ in offered[:2])))
    app = run(button(app, "Accept 2 ticked").click())
    assert [[lf.pattern, lf.label] for lf in project_of(app).lfs[6:]] == offered[:2]
    app = on_tab(run(button(app, "Undo").click()))
    app = run(button(app, f"Accept all {len(offered)}").click())
    assert [[lf.pattern, lf.label] for lf in project_of(app).lfs[6:]] == offered


def test_the_list_can_be_held_to_one_class():
    app = page(with_keywords(reviews()))
    for chosen, labels in (("negative", {"negative"}), ("", {"negative", "positive"})):
        next(box for box in app.selectbox if box.label.startswith("Class of the")).select(chosen)
        assert {label for _, label in calls(on_tab(app), accept_one)} == labels


def test_with_several_labels_a_row_suggestions_are_for_the_chosen_tag():
    app = page(with_keywords(reviews(gold=False)).with_settings(multi_label=True))
    offered = calls(app, accept_one)
    assert {label for _, label in offered} == {"negative"}, text_of(app)
    app = press(app, [accept_one, *offered[0]])
    assert project_of(app).multi_label and project_of(app).lfs[-1].pattern == offered[0][0]


def test_a_tags_suggestions_have_that_tags_colour():
    app = page(with_keywords(reviews(gold=False)).with_settings(multi_label=True))
    cards = next(one.proto.body for one in app.get("html") if 'class="suggestion' in one.proto.body)
    assert set(re.findall(r"--color:(#\w+)", cards)) == {class_color(0)}
