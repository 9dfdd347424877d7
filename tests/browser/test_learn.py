import pytest
from playwright.sync_api import expect

from tests.browser.harness import settle, visit
from wscore.ui.lessons.course import LESSONS


def takeaway(page):
    return page.locator(".st-key-learn-takeaway")


def test_a_deep_link_works_on_a_cold_server_and_follows_the_clicks(page, url):
    visit(page, f"{url}/learn?lesson=bound")
    expect(takeaway(page)).to_contain_text("breaks the paper's bound of 0.125")
    page.get_by_role("radio", name="fixing").click()
    expect(takeaway(page)).to_contain_text("For fixing it always holds")
    page.get_by_role("radio", name="Correlated LFs").click()
    page.get_by_role("radio", name="Three Gaussians").click()
    expect(takeaway(page)).to_contain_text("exactly 0")
    assert "lesson=correlated" in page.url and "step=2" in page.url
    visit(page, page.url)
    expect(takeaway(page)).to_contain_text("exactly 0")


def test_the_remote_turns_the_page_even_from_a_slider(page, url):
    visit(page, f"{url}/learn")
    before = takeaway(page).inner_text()
    page.get_by_test_id("stSlider").first.locator("input").focus()
    page.keyboard.press("PageDown")
    expect(takeaway(page)).to_contain_text("With no labels at all")
    settle(page)
    page.keyboard.press("PageUp")
    expect(takeaway(page)).to_have_text(before)


def test_every_step_fits_a_projector_and_needs_no_network(page, url):
    outside, own = [], (url, f"blob:{url}/", "data:")
    page.on("request", lambda one: one.url.startswith(own) or outside.append(one.url))
    page.set_viewport_size({"width": 1280, "height": 720})
    visit(page, f"{url}/learn")
    for step in (step for lesson in LESSONS.values() for step in lesson.steps):
        expect(page.locator(".introduction").first).to_have_text(step.introduction)
        settle(page)
        expect(page.locator(".katex-display")).to_be_visible()
        expect(takeaway(page).locator(".note")).to_be_in_viewport(ratio=1)
        page.keyboard.press("PageDown")
    assert outside == []


@pytest.mark.parametrize("width", [960, 390])
def test_nothing_is_cut_off_on_a_narrow_screen(page, url, width):
    page.set_viewport_size({"width": width, "height": 800})
    visit(page, f"{url}/learn")
    too_wide = (
        "all => all.filter(one => one.scrollWidth > one.clientWidth + 4).map(one => one.innerText)"
    )
    for step in (step for lesson in LESSONS.values() for step in lesson.steps):
        expect(page.locator(".introduction").first).to_have_text(step.introduction)
        settle(page)
        assert page.locator(".st-key-learn :is(.ws, .katex-display)").evaluate_all(too_wide) == []
        page.keyboard.press("PageDown")
