"""Labeling and browsing rows from the keyboard."""

import re

from playwright.sync_api import expect

from tests.browser import harness
from tests.project.reviews import reviews, tagged_reviews, with_keywords


def look_at_the_card(page):
    faded_in = "card => Promise.all(card.getAnimations().map(fade => fade.finished))"
    page.locator(".appearing").evaluate(faded_in)


def test_labeling_from_the_keyboard_unlocks_roc_auc(page, start):
    truth = reviews().corpus
    saved = start(with_keywords(reviews(gold=False)), "examples?view=label")
    roc_auc, seen = page.locator(".tile").last, []
    expect(roc_auc).to_contain_text("label a sample")
    for n_done in range(1, 9):
        look_at_the_card(page)
        seen.append(int(re.search(r"number(\d+)", page.locator(".card").inner_text())[1]))
        page.keyboard.press(str(truth.gold[seen[-1]] + 1))
        expect(page.locator(".heading")).to_contain_text(f"{n_done} row")
        expect(page.locator(".card")).not_to_contain_text(f"number{seen[-1]} ")
    expect(roc_auc.locator(".figure")).to_have_text(re.compile(r"\d\.\d{3}"))
    labels = [(own.row, own.label) for own in saved().own_labels]
    assert labels == [(row, truth.classes[truth.gold[row]]) for row in seen]


def test_a_held_key_or_a_press_on_a_row_that_has_just_appeared_labels_nothing(page, start):
    saved = start(with_keywords(reviews(gold=False)), "examples?view=label")
    look_at_the_card(page)
    page.evaluate("""() => new MutationObserver(() => {
        if (document.querySelector(".appearing")?.getAnimations().length)
            document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "2"}));
    }).observe(document.body, {childList: true, subtree: true})""")
    for _ in range(25):
        page.keyboard.down("1")
        page.wait_for_timeout(40)
    expect(page.locator(".heading")).to_have_text("1 row labeled")
    assert len(saved().own_labels) == 1


def test_back_straight_after_an_answer_takes_that_answer_back(page, start):
    saved = start(with_keywords(reviews(gold=False)), "examples?view=label")
    first = page.locator(".card").inner_text()
    for pause in (0, 100, 200, 300):
        look_at_the_card(page)
        page.keyboard.press("1")
        page.wait_for_timeout(pause)
        page.keyboard.press("ArrowLeft")
        harness.settle(page)
        expect(page.locator(".heading")).to_have_text("0 rows labeled")
        expect(page.locator(".card")).to_have_text(first)
    look_at_the_card(page)
    page.keyboard.press("2")
    expect(page.locator(".heading")).to_have_text("1 row labeled")
    assert [own.label for own in saved().own_labels] == ["positive"]


def test_a_row_takes_several_keys_typed_without_a_pause(page, start):
    saved = start(tagged_reviews(gold=False), "examples?")
    page.get_by_role("radio", name="Label to teach").click()
    look_at_the_card(page)
    page.keyboard.type("1322\n")
    expect(page.locator(".heading")).to_have_text("1 row labeled")
    assert [own.label for own in saved().own_labels] == [("mixed", "positive")]


def test_the_down_key_walks_past_the_end_of_a_page_and_keeps_its_row_in_view(page, start):
    start(with_keywords(reviews()), "examples?")
    for _ in range(24):
        page.keyboard.press("ArrowDown")
    expect(page.locator(".row-list > div").last).to_have_class("in-view")
    expect(page.locator(".in-view")).to_be_in_viewport(ratio=0.9)
    page.keyboard.press("ArrowDown")
    expect(page.locator(".pager")).to_contain_text("26–50")
    expect(page.locator(".in-view")).to_be_in_viewport(ratio=0.9)
