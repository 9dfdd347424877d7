"""Leaving a page while the server is still busy with an earlier click."""

import pytest
from playwright.sync_api import expect

from tests.browser.harness import menu as open_menu
from tests.project.reviews import reviews, with_keywords


@pytest.mark.parametrize(("width", "menu"), [(1440, "stTopNavLink"), (390, "stSidebarNavLink")])
def test_ticks_that_the_server_has_not_read_yet_outlast_a_change_of_page(
    page, start, served, width, menu
):
    page.set_viewport_size({"width": width, "height": 900})
    saved, (_, store) = start(with_keywords(reviews()), "dependencies?"), served
    boxes = page.locator(".st-key-dependency-table").get_by_test_id("stCheckbox").locator("label")
    with store.database.transaction(write=True):  # the server waits here to save the first tick
        boxes.nth(0).click()
        expect(page.get_by_text("Working…")).to_be_attached()
        boxes.nth(1).click()
        boxes.nth(2).click()
        if menu == "stSidebarNavLink":
            page.get_by_test_id("stExpandSidebarButton").click()
        page.get_by_test_id(menu).filter(has_text="Results").last.click()
        page.wait_for_timeout(6000)  # a page that gave up waiting would have left by now
    expect(page.get_by_text("From votes to final labels")).to_be_visible()
    assert len(saved().dependencies) == 3


def test_ticks_that_the_server_has_not_read_yet_outlast_the_back_button(page, start, served):
    saved, (_, store) = start(with_keywords(reviews()), "examples?show=conflicting"), served
    open_menu(page, "Dependencies")
    table = page.locator(".st-key-dependency-table")
    boxes = table.get_by_test_id("stCheckbox").locator("label")
    with store.database.transaction(write=True):
        boxes.nth(0).click()
        expect(page.get_by_text("Working…")).to_be_attached()
        boxes.nth(1).click()
        boxes.nth(2).click()
        page.go_back()
    expect(page.get_by_text("rows where the votes disagree")).to_be_visible()
    assert len(saved().dependencies) == 3 and "examples?show=conflicting" in page.url
    page.go_forward()
    expect(table.locator("input:checked")).to_have_count(3)


def test_a_link_keeps_its_query_while_the_server_is_busy(page, start, served):
    saved, (_, store) = start(with_keywords(reviews(gold=False)), "results?"), served
    with store.database.transaction(write=True):
        page.get_by_text("Use the text too").click()
        expect(page.get_by_text("Working…")).to_be_attached()
        page.get_by_role("link", name="Label a sample").click()
    expect(page.locator(".card")).to_be_visible()
    assert "view=label" in page.url and not saved().settings.refine


def test_the_last_of_two_changes_of_page_wins(page, start, served):
    _, store = served
    start(with_keywords(reviews()), "results?")
    links = page.get_by_test_id("stTopNavLink")
    with store.database.transaction(write=True):
        page.get_by_text("Use the text too").click()
        expect(page.get_by_text("Working…")).to_be_attached()
        links.filter(has_text="Export").last.click()
        between_runs = "app => { app.dataset.testScriptState = 'notRunning' }"
        page.get_by_test_id("stApp").evaluate(between_runs)
        links.filter(has_text="Projects").last.click()
    expect(page.get_by_text("All projects")).to_be_visible()
