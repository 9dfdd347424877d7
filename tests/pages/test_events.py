from tests.pages.actions import press
from tests.pages.helpers import open_page, run, session_of, text_of
from tests.project.samples import small_project
from wscore.project.ranking import with_top
from wscore.ui.actions import open_page as open_page_at
from wscore.ui.dependencies.view import DependencyList
from wscore.ui.frame import redo, undo
from wscore.ui.settings import use_model


def after_one_edit():
    return press(open_page("dependencies", small_project()), [use_model, "paper"])


def test_a_tick_and_an_undo_in_one_message_apply_in_the_order_that_they_were_made():
    app = after_one_edit()
    project = session_of(press(app, [undo], after=[app.checkbox[0].check().key])).project
    assert (project.settings.model, len(project.dependencies)) == ("paper", 0)

    app = after_one_edit()
    app.checkbox[0].check()
    project = session_of(press(app, [undo], after=[])).project
    assert (project.settings.model, len(project.dependencies)) == ("default", 1)


def test_calls_that_the_browser_repeats_are_carried_out_once():
    app = press(after_one_edit(), [use_model, "majority"])
    app = press(press(app, [undo], first=10), [undo], [undo], [redo], first=10)
    assert session_of(app).project.settings.model == "paper"


def test_a_call_is_carried_out_even_if_its_page_has_been_left():
    app = press(open_page("start", small_project()), [use_model, "paper"])
    assert session_of(app).project.settings.model == "paper"


def test_an_unknown_call_is_passed_over_and_the_next_still_runs():
    app = press(after_one_edit(), [use_model, "majority"], ["no such handler"], [undo], first=7)
    assert session_of(app).project.settings.model == "paper"
    assert session_of(app).inbox.done == 9


def test_state_lasts_across_pages_but_not_into_another_project():
    app = open_page("dependencies", small_project())
    run(app.text_input[0].set_value("good"))
    run(run(app.switch_page("../../pages/start.py")).switch_page("../../pages/dependencies.py"))
    assert app.text_input[0].value == "good"
    session_of(app).create(with_top(small_project(), 1))
    assert session_of(app).state(DependencyList) == DependencyList()
    assert run(app).text_input[0].value == ""


def test_a_link_leads_to_its_rows_from_another_page_and_from_the_same_one():
    app = press(open_page("start", small_project()), [open_page_at, "examples", {"lf": "good"}])
    assert "rows where “good” votes" in text_of(app)
    app.switch_page("../../pages/examples.py")
    press(run(app), [open_page_at, "examples", {"show": "uncovered"}])
    assert "rows where no labeling function votes" in text_of(app)
    assert set(app.query_params) == {"project", "show"}
