"""What an open tab keeps when the server restarts."""

from dataclasses import replace

from playwright.sync_api import expect

from tests.browser import harness
from tests.browser.tour import line_of, pattern_box
from tests.project.samples import small_project
from wscore.project.store import Database, Store


def test_the_last_click_before_a_restart_is_not_repeated_after_it(page, tmp_path):
    port, store = harness.free_port(), Store(Database(tmp_path))
    project_id = store.create(small_project())
    with harness.server(tmp_path, port=port) as url:
        harness.visit(page, f"{url}/labeling_functions")
        page.wait_for_selector("[data-listening]", state="attached")
        line_of(page, "dull").locator(".remove").click()
        expect(line_of(page, "dull")).to_have_count(0)
        page.get_by_role("button", name="Undo").click()
        expect(line_of(page, "dull")).to_have_count(1)
    store.edit(project_id, lambda project: replace(project, name="Restarted"), "Rename")
    with harness.server(tmp_path, port=port):
        expect(page.locator(".project-name")).to_have_text("Restarted", timeout=90_000)
        pattern_box(page).press_sequentially("w1")
        expect(page.locator(".preview-tiles")).to_be_visible()
        page.get_by_role("button", name="Add", exact=True).click()
        expect(line_of(page, "w1")).to_have_count(1)
    assert store.load(project_id).lf("dull")


def test_a_pattern_that_is_being_typed_outlasts_a_restart(page, tmp_path):
    port, store = harness.free_port(), Store(Database(tmp_path))
    project_id = store.create(small_project())
    with harness.server(tmp_path, port=port) as url:
        harness.visit(page, f"{url}/labeling_functions")
        pattern_box(page).press_sequentially("w1 OR ")
        harness.settle(page)
    store.edit(project_id, lambda project: replace(project, name="Restarted"), "Rename")
    with harness.server(tmp_path, port=port):
        expect(page.locator(".project-name")).to_have_text("Restarted", timeout=90_000)
        harness.settle(page)
        pattern_box(page).press("End")
        page.keyboard.type("w2\n")
        expect(line_of(page, "w1 OR w2")).to_have_count(1)
