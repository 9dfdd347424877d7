import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser import harness
from tests.browser.tour import line_of, pattern_box
from tests.project.reviews import reviews, with_keywords
from tests.project.samples import small_project
from wscore.project.examples import example_project
from wscore.project.settings import MODELS


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    harness.settle(page)


def test_an_lf_is_previewed_while_typed_then_added_and_its_counts_lead_to_rows(page, start):
    start(example_project("imdb-starter"))
    pattern_box(page).press_sequentially("waste of")
    expect(page.locator(".preview-tiles")).to_contain_text("Matches642")
    expect(page.locator(".previewed mark").first).to_have_text("waste of", ignore_case=True)
    precision = re.search(r"(\d+) of (\d+)\n", page.locator(".preview-tiles").inner_text())

    page.keyboard.press("Enter")
    expect(line_of(page, "waste of")).to_contain_text("2.6%")
    line_of(page, "waste of").get_by_text(precision[0].strip()).click()
    n_wrong = int(precision[2]) - int(precision[1])
    expect(page.get_by_text(f"{n_wrong} rows where “waste of” votes")).to_be_visible()
    expect(page.locator(".barlayer .point").first).to_be_attached()

    second = page.locator(".row-list button:not(.tick)").nth(1)
    page.wait_for_selector("[data-listening]", state="attached")
    page.keyboard.press("ArrowDown")
    expect(second).to_have_class("chosen")
    page.get_by_role("button", name="Clear all").click()
    expect(page.get_by_text("25,000 rows", exact=True)).to_be_visible()


def test_lfs_typed_without_a_pause_all_arrive_with_their_classes(page, start):
    saved = start(reviews())
    pattern_box(page).click()
    for keys in ("bad\n", "dull\n", "ArrowDown", "good\n", "(fun\n"):
        (page.keyboard.press if keys == "ArrowDown" else page.keyboard.type)(keys)
    expect(page.locator(".culprit")).to_have_text("(")
    expect(pattern_box(page)).to_have_value("(fun")
    expect(page.locator(".lf-name")).to_have_text(["good", "dull", "bad"])
    assert [lf.label for lf in saved().lfs] == ["negative", "negative", "positive"]

    harness.settle(page)
    page.keyboard.type(")")  # a refused entry is mended, not typed over
    expect(pattern_box(page)).to_have_value("(fun)")


def test_fast_clicks_are_neither_lost_nor_misapplied(page, start):
    saved = start(with_keywords(reviews()))
    boxes = [switch.bounding_box() for switch in page.locator(".switch").all()]
    for pause, place in zip((0, 30, 120, 0, 60, 0), (0, 1, 2, 1, 4, 5), strict=True):
        page.mouse.click(boxes[place]["x"] + 8, boxes[place]["y"] + 8, delay=pause)
    expect(page.get_by_text("2 of 6 enabled")).to_be_visible()
    assert [lf.name for lf in saved().active_lfs] == ["awful", "fun"]

    line_of(page, "good").get_by_title("Delete").dblclick(delay=150)
    expect(page.get_by_text("2 of 5 enabled")).to_be_visible()


@pytest.mark.parametrize(
    ("order", "outcome"), [(["tick", "undo"], ("paper", 0)), (["undo", "tick"], ("default", 1))]
)
def test_a_tick_and_an_undo_at_one_moment_keep_their_order(page, start, order, outcome):
    saved = start(small_project(), "dependencies?")
    page.get_by_role("radio", name="Paper's model").click()
    expect(page.locator(".st-key-header")).to_contain_text("Paper's model")
    harness.settle(page)
    targets = {
        "tick": page.get_by_role("checkbox", name="Use this").first,
        "undo": page.get_by_role("button", name="Undo"),
    }
    page.evaluate(
        """targets => targets.forEach(target => {
            target.dispatchEvent(new PointerEvent("pointerdown", {bubbles: true}));
            target.click();
        })""",
        [targets[name].element_handle() for name in order],
    )
    harness.settle(page)
    expect(page.get_by_role("button", name="Redo")).to_be_enabled(enabled=order[-1] == "undo")
    expect(page.locator(".st-key-header")).to_contain_text(MODELS[outcome[0]])
    assert (saved().settings.model, len(saved().dependencies)) == outcome


def test_an_lf_is_edited_in_place(page, start):
    saved = start(with_keywords(reviews()))
    page.get_by_role("button", name="good", exact=True).click()
    expect(pattern_box(page)).to_have_value("good")
    page.get_by_role("textbox", name="Name").fill("praise")
    pattern_box(page).fill("good OR superb")
    page.get_by_role("button", name="Save").click()
    expect(line_of(page, "praise")).to_be_visible()
    assert saved().lf("praise").pattern == "good OR superb"


def test_a_suggestion_is_accepted_in_one_click(page, start):
    saved = start(with_keywords(reviews(gold=False)))
    open_tab(page, "Suggestions")
    card = page.locator(".suggestion").filter(has=page.locator(".chip", has_text="tedious"))
    card.get_by_role("button", name="Accept").click()
    expect(card).to_contain_text("Added")
    assert saved().lf("tedious").label == "negative"


def test_a_square_of_the_conflict_picture_leads_to_its_rows(page, start):
    start(with_keywords(reviews()))
    open_tab(page, "Conflicts and overlaps")
    square = page.locator(".scatterlayer .point").first
    square.hover(force=True)
    expect(page.locator(".hovertext")).to_contain_text("disagree")
    n_rows = re.search(r"on (\d+) rows", page.locator(".hovertext").text_content())[1]
    square.click(force=True)
    expect(page.get_by_text(re.compile(f"{n_rows} rows where .* both vote"))).to_be_visible()


def test_an_unlabeled_upload_becomes_exported_labels(page, start, tmp_path):
    truth = reviews().corpus
    texts = truth.texts.to_pylist()
    pd.DataFrame({"text": texts}).to_csv(tmp_path / "films.csv", index=False)
    start(reviews(20), "data?")
    page.locator("input[type=file]").first.set_input_files(tmp_path / "films.csv")
    page.get_by_role("button", name="Create the project").click()
    expect(page.locator(".project-name")).to_contain_text("films", ignore_case=True)

    harness.menu(page, "Labeling functions")
    for label, words in (("negative", ["bad", "awful"]), ("positive", ["good", "superb"])):
        page.get_by_role("combobox", name="Class", exact=True).fill(label)
        page.keyboard.press("Enter")
        for word in words:
            pattern_box(page).fill(word)
            page.get_by_role("button", name="Add", exact=True).click()
            expect(line_of(page, word)).to_contain_text(label)
    open_tab(page, "Suggestions")
    page.get_by_role("button", name="Accept").first.click()
    expect(page.locator(".suggestion").first).to_contain_text("Added")

    harness.menu(page, "Export")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download labels").click()
    labels = pd.read_csv(download.value.path())
    right = labels.predicted == [truth.classes[gold] for gold in truth.gold]
    assert labels.text.tolist() == texts
    assert labels.predicted.notna().mean() > 0.5 and right[labels.predicted.notna()].mean() > 0.75


def test_a_link_ignores_earlier_filters_and_back_takes_one_press_a_page(page, start):
    start(with_keywords(reviews()), "examples?show=uncovered")
    harness.menu(page, "Labeling functions")
    line_of(page, "good").locator(".link").first.click()
    expect(page.get_by_text(re.compile(r"[1-9]\d* rows where “good” votes ·"))).to_be_visible()
    page.go_back()
    expect(line_of(page, "good")).to_be_visible()
    harness.settle(page)
    page.go_back()
    expect(page.get_by_text("rows where no labeling function votes")).to_be_visible()


def test_a_class_that_is_typed_without_enter_is_the_one_that_is_added(page, start):
    saved = start(reviews(50, gold=False))
    add = page.get_by_role("button", name="Add", exact=True).bounding_box()
    for word, label in (("good", "up"), ("bad", "down")):
        pattern_box(page).fill(word)
        page.get_by_role("combobox", name="Class", exact=True).fill(label)
        page.mouse.click(add["x"] + 9, add["y"] + 9)
        expect(line_of(page, word)).to_be_visible()
        harness.settle(page)
    assert [lf.label for lf in saved().lfs] == ["up", "down"]
