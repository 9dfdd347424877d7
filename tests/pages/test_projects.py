import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from tests.export.projects import project_bytes
from tests.hosting.downloads import downloaded
from tests.pages.actions import calls, press
from tests.pages.helpers import button, open_page, run, session_of, text_of
from tests.project.reviews import tagged_reviews
from tests.project.samples import small_project
from wscore import LF, load_project
from wscore.ui.downloads import ask_for
from wscore.ui.projects.history import restore
from wscore.ui.projects.shelf import delete, open_project


@pytest.fixture
def app():
    return open_page("projects", small_project())


def test_history_shows_each_versions_scores_and_restores(app):
    session = session_of(app)
    first = session.evaluation
    session.edit(lambda project: project.add_lfs([LF("w35", "pos")]), "Add w35")
    run(app)
    for evaluation in (first, session.evaluation):
        quality, auc = evaluation.quality, evaluation.roc_auc
        assert f"{evaluation.coverage:.1%} {quality.accuracy:.1%} {auc.value:.3f}" in text_of(app)
    press(app, [restore, session.project_id, 1])
    assert session.project == small_project()
    assert "Restore version 1" in text_of(app)


def test_rename_duplicate_open_and_delete(app):
    session, first = session_of(app), session_of(app).project_id
    run(app.text_input[0].set_value("Mine"))
    run(button(app, "Duplicate").click())
    assert [one.name for one in session.store.projects()] == ["Mine (copy)", "Mine"]
    press(app, [open_project, first])
    assert session.project.name == "Mine"
    press(app, *([delete, *call] for call in calls(app, delete) if call[0] == first))
    assert (
        [one.name for one in session.store.projects()] == [session.project.name] == ["Mine (copy)"]
    )


def test_project_file_opens_beside_the_others_and_a_damaged_one_is_named(app):
    run(app.file_uploader[0].set_value(("old.wscore", b"rubbish", "application/zip")))
    assert "old.wscore is damaged" in text_of(app)
    data = project_bytes(small_project(80))
    run(app.file_uploader[0].set_value(("new.wscore", data, "application/zip")))
    assert session_of(app).project == small_project(80)
    assert len(session_of(app).store.projects()) == 2


def test_restoring_a_version_with_other_texts_keeps_the_present_name(app):
    session = session_of(app)
    session.edit(lambda _: small_project(80), "Replace the texts")
    run(app.text_input[0].set_value("Mine"))
    assert "Mine 80 rows · 6 rules" in text_of(app)
    press(app, [restore, session.project_id, 1])
    assert session.project == replace(small_project(), name="Mine")
    assert "Mine 600 rows · 6 rules" in text_of(app)


def test_counts_follow_edits_and_undo(app):
    session_of(app).edit(lambda project: project.add_lfs([LF("w35", "pos")]), "Add w35")
    assert "600 rows · 7 rules" in text_of(run(app))
    assert "600 rows · 6 rules" in text_of(run(button(app, "Undo").click()))


def test_project_of_format_1_is_counted_and_found_by_its_first_name(home):
    home.mkdir()
    shutil.copy(Path(__file__).parents[1] / "fixtures/format-1.sqlite", home / "projects.sqlite")
    app = open_page("projects")
    assert "Format 1 120 rows · 6 rules" in text_of(app)
    session = session_of(app)
    assert session.store.find(session.store.load(session.project_id, 1).name) == session.project_id


def test_renamed_project_is_found_by_its_first_name(app):
    session = session_of(app)
    run(app.text_input[0].set_value("Mine"))
    assert (session.store.find("Small"), session.store.find("Mine")) == (session.project_id, None)
    assert [session.store.unused_name(name) for name in ("Small", "Mine")] == ["Small", "Mine 2"]


def test_download_arrives_even_if_its_project_is_deleted_in_the_same_moment(app):
    session = session_of(app)
    session.store.create(small_project(30))
    press(app, [ask_for, "Download project"], [delete, session.project_id, "Small"])
    name, content = downloaded(app)
    assert (name, load_project(content)) == ("small.wscore", small_project())


def test_the_history_of_a_project_with_tags_shows_macro_f1():
    app = open_page("projects", tagged_reviews())
    quality = session_of(app).evaluation.quality
    assert f"{quality.accuracy:.1%} {quality.macro_f1:.1%} Restore" in text_of(app)
