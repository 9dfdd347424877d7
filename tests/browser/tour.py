"""A short walk through the app, for checking one way or another of installing and serving it."""

from playwright.sync_api import expect

from app import PAGES
from tests.browser.harness import menu, visit


def toggle(page, position, n_on):
    """Click a dependency's checkbox, and expect that many to be on afterwards."""
    table = page.locator(".st-key-dependency-table")
    table.get_by_test_id("stCheckbox").locator("label").nth(position).click()
    expect(page.locator(".st-key-effects")).to_contain_text(f"With {n_on} dependenc")


def toggle_first_dependency(page, url):
    visit(page, f"{url}/dependencies")
    expect(page.locator(".strip")).to_contain_text("of 25,000 rows")
    toggle(page, 0, n_on=1)


def visit_every_page(page):
    for title in PAGES.values():
        menu(page, title)
        expect(page).to_have_title(title)
        expect_no_error(page)


def expect_no_error(page):
    assert page.locator(".note.error, [data-testid=stException]").all_inner_texts() == []


def pattern_box(page):
    return page.get_by_role("textbox", name="Pattern")


def line_of(page, name):
    return page.get_by_role("row").filter(has=page.get_by_role("button", name=name, exact=True))
