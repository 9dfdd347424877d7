"""The LF page's boxes and layout, which only a browser can show."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import harness
from tests.browser.tour import pattern_box
from tests.project.reviews import reviews, with_keywords
from wscore.lfs.lf import LF


@pytest.fixture
def open_editor(page, start):
    """Open a project's editor, and return its pattern box."""

    def open_editor(project):
        start(project)
        return pattern_box(page)

    return open_editor


def test_the_beginning_of_a_class_and_enter_choose_that_class(page, open_editor):
    box = open_editor(reviews(50, gold=False).add_lfs([LF("good", "ham"), LF("bad", "spam")]))
    page.locator(".st-key-class-box input").click()
    page.keyboard.press("Control+a")
    page.keyboard.type("spa", delay=50)
    page.keyboard.press("Enter")
    harness.settle(page)
    box.fill("dull")
    box.press("Enter")
    expect(page.get_by_text("Added “dull”, which votes spam.")).to_be_visible()


def test_after_enter_on_a_mistake_typing_mends_it(page, open_editor):
    box = open_editor(with_keywords(reviews()))
    box.fill("(fun OR dull")
    box.press("Enter")
    expect(page.locator(".st-key-alerts")).to_contain_text("never closed")
    harness.settle(page)
    page.keyboard.type(")")
    expect(box).to_have_value("(fun OR dull)")


@pytest.mark.parametrize("width", [960, 1024, 1280, 1440])
def test_every_column_and_a_long_pattern_are_in_view(page, open_editor, width):
    page.set_viewport_size({"width": width, "height": 768})
    box = open_editor(with_keywords(reviews(2000)))
    box.fill("not ~2 special OR good AND fun")
    expect(page.locator(".lf-table th").filter(has_text="Worth")).to_be_visible()
    for element in (box, page.locator(".lf-table")):
        assert element.evaluate("one => one.scrollWidth <= one.clientWidth")


def test_a_pasted_list_is_previewed_without_leaving_its_box(page, open_editor):
    box = open_editor(with_keywords(reviews()))
    box.fill("tedious, negative")
    box.press("Control+a")
    box.press("Control+c")
    page.get_by_role("tab", name="Add many").click()
    page.get_by_label("Paste your rules").press("Control+v")
    expect(page.locator(".fates")).to_contain_text("Matches")
    expect(page.get_by_label("Paste your rules")).to_be_focused()


@pytest.mark.parametrize("n_pages", [2, 3, 5])
def test_each_of_a_few_pages_has_its_button(page, open_editor, n_pages):
    open_editor(reviews(100).add_lfs(LF(f"number{n}", "positive") for n in range(18 * n_pages)))
    expect(page.get_by_role("button", name=re.compile(r"^Page \d"))).to_have_count(n_pages)
