import re

import numpy as np
import pyarrow as pa
import pytest

from tests.pages.actions import buttons, calls, press
from tests.pages.helpers import button, open_page, run, session_of, text_of
from tests.project.reviews import reviews, tagged_reviews, with_keywords
from wscore import formats
from wscore.corpus.corpus import load_corpus
from wscore.lfs.lf import LF
from wscore.project.evaluation import Evaluation
from wscore.project.project import OwnLabel, Project
from wscore.project.rows import KINDS, RowFilter, find_rows
from wscore.project.search import rows_about
from wscore.ui.examples.address import Address, drop_filter, show_only
from wscore.ui.examples.bulk import label_ticked
from wscore.ui.examples.cursor import PAGE_SIZE, Cursor, open_row, step, tick, turn_page
from wscore.ui.examples.detail import pick, pick_tag


@pytest.fixture(scope="module")
def project():
    return with_keywords(reviews())


def box(app, label):
    return next(one for one in app.selectbox if one.label == label)


def explained(app):
    return int(re.search(r"Row ([\d,]+) ", text_of(app))[1].replace(",", "")) - 1


def test_a_conflicting_row_shows_its_text_votes_and_log_odds(project):
    app = open_page("examples", project, show="conflicting", lf="good")
    evaluation, (row,) = session_of(app).evaluation, calls(app, open_row)[1]
    n_rows = evaluation.summary.set_index("lf").n_conflict["good"]
    assert f"{n_rows} rows where “good” votes and the votes disagree" in text_of(app)
    shown = text_of(press(app, [open_row, row])).split(f"Row {row + 1} ")[1]
    assert project.corpus.texts[row].as_py() in shown
    assert formats.signed(np.ptp(np.log(evaluation.proba[row]))) in shown
    assert sum("lf" in one for (one,) in calls(app, show_only)) == evaluation.votes.n_votes[row]


def test_a_link_to_a_pair_can_be_cleared(project):
    app = open_page("examples", project, lf_j="good", lf_k="fun", factor="bolstering")
    assert "both vote" in text_of(app) and " training, " in text_of(app)
    assert "600 rows" in text_of(run(button(app, "Clear all").click())).split("ROC-AUC")[1]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"search": "(good"}, "never closed"),
        ({"row": "601"}, "There is no row 601"),
        ({"low": "x"}, "must be a number"),
        ({"lf_j": "gone", "lf_k": "bad"}, "no labeling function 'gone'"),
        ({"search": "[label] = positive"}, "holds the gold labels"),
        ({"label": "gone"}, "'gone' is not one of the classes"),
        ({"show": "odd"}, "There are no 'odd' rows"),
        ({"like": "3"}, "needs embeddings"),
        ({"show": "shifted"}, "No dependency is on"),
    ],
)
def test_a_filter_that_finds_nothing_says_why(project, query, message):
    app = open_page("examples", project, **query)
    assert message in text_of(app) and not calls(app, open_row)
    assert calls(run(button(app, "Clear all").click()), open_row)


def test_a_linked_row_is_the_whole_list_and_gives_way_to_any_filter(project):
    app = open_page("examples", project, row="8")
    assert calls(app, open_row) == [[7]] and explained(app) == 7
    assert button(app, "Only row 8").call[1:] == ["row"]
    run(box(app, "Show").set_value("uncovered"))
    assert [explained(app)] == calls(app, open_row)[0] and "row" not in app.query_params


def test_every_filter_from_a_link_has_a_control_that_drops_it(project):
    query = {"vote": "negative", "without": "bad", "decided_by": "good", "gold": "positive"}
    query |= {"lf_j": "good", "lf_k": "fun", "factor": "bolstering", "among": "scored", "low": "0"}
    app = open_page("examples", project, search="film", **query)
    while found := calls(app, drop_filter):
        press(app, [drop_filter, *found[0]])
    assert session_of(app).state(Address) == Address(search="film")
    assert set(app.query_params) == {"project", "search"}


def test_a_drafts_class_goes_with_its_pattern(project):
    app = open_page("examples", project, search="good", vote="negative")
    run(run(app.text_input[0].set_value("")).text_input[0].set_value("bad"))
    assert session_of(app).state(Address) == Address(search="bad")


def test_the_arrow_keys_go_on_to_the_next_page_and_stop_at_the_ends(project):
    app, rows = open_page("examples", project), find_rows(Evaluation(project), RowFilter())
    assert explained(press(app, [step, -1])) == rows[0]
    assert explained(press(app, *[[step, 1]] * PAGE_SIZE)) == rows[PAGE_SIZE]
    assert calls(app, open_row)[0] == [rows[PAGE_SIZE]]
    assert explained(press(app, [turn_page, 99], [step, 1])) == rows[-1]


def test_a_sure_row_is_explained_by_its_odds_and_its_telling_words(project):
    evaluation = Evaluation(project)
    row = int(np.nanargmax(evaluation.confidence))
    shown = text_of(open_page("examples", project, row=str(row + 1)))
    odds = float(re.search(r"([\d,.]+) times as likely", shown)[1].replace(",", ""))
    assert odds == pytest.approx(evaluation.proba[row].max() / evaluation.proba[row].min(), 0.05)
    assert "100.0%" not in shown.split("600 rows")[-1].split(f"Row {row + 1} ")[1]
    assert f"For {evaluation.classes[evaluation.predicted[row]]}" in shown


def test_ticked_rows_are_labeled_in_one_edit():
    app = open_page("examples", with_keywords(reviews(gold=False)), search="tedious")
    rows = [row for (row,) in calls(app, open_row)]
    press(run(button(app, "Tick this page").click()), [tick, rows[1]])
    session = session_of(press(app, [label_ticked, "negative"]))
    assert {own.row for own in session.project.own_labels} == set(rows) - {rows[1]}
    assert not session.state(Cursor).ticked and "Labeled 24 rows" in text_of(app)
    assert not session_of(run(button(app, "Undo").click())).project.own_labels


def test_rows_are_found_by_their_meaning_and_labeled_down_to_the_chosen_one():
    texts = ["my parcel never came", "the goalkeeper saved a penalty", "stocks fell sharply"]
    texts += ["the delivery is a week late", "he scored in the last minute of the match"]
    project = Project(load_corpus(texts)).with_classes(["sport", "other"])
    project = project.with_settings(embeddings=True)
    rows_about(project, "football")  # the page would read the texts in the background
    app = open_page("examples", project, row="1")
    assert calls(run(button(app, "Rows like this one").click()), open_row)[:2] == [[0], [3]]

    run(run(box(app, "Search by").set_value(True)).text_input[0].set_value("football"))
    run(button(press(app, [step, 1]), "Tick down to here").click())
    labels = session_of(press(app, [label_ticked, "sport"])).project.own_labels
    assert [(own.row, own.label) for own in labels] == [(1, "sport"), (4, "sport")]


def test_a_link_shows_its_rows_after_a_search_by_meaning_that_lacked_embeddings(project):
    app = run(box(open_page("examples", project), "Search by").set_value(True))
    assert "needs embeddings" in text_of(app)
    assert calls(press(app, [show_only, {"lf": "good"}]), open_row)


def test_a_tag_is_added_to_those_that_ticked_rows_have():
    project = tagged_reviews().label_row(0, ["mixed"])
    app = open_page("examples", project, row="1")
    labels = session_of(press(app, [tick], [label_ticked, "positive"])).project.own_labels
    assert labels[0].label == ("mixed", "positive")


def test_a_row_with_tags_shows_them_all_and_takes_several():
    project = tagged_reviews()
    evaluation = Evaluation(project)
    row = int(np.flatnonzero(evaluation.predicted_tags.sum(axis=1) == 2)[0])
    app = open_page("examples", project, row=str(row + 1))
    names = [
        name
        for name, has in zip(project.classes, evaluation.predicted_tags[row], strict=True)
        if has
    ]
    assert f"Row {row + 1} {' '.join(names)} " in text_of(app)
    assert f"as likely as “not {names[1]}”" in text_of(run(box(app, "Compare").set_value(names[1])))
    press(app, *([pick_tag, row, name] for name in ("mixed", "negative", "positive", "mixed")))
    assert session_of(app).project.own_labels[0].label == ("negative", "positive")
    assert "✓ no tag" in [one.label for one in buttons(press(app, [pick_tag, row, None]))]


def test_a_picked_label_stays_out_of_the_scores():
    app = open_page("examples", with_keywords(reviews(gold=False)), row="8")
    session = session_of(press(app, [pick, 7, "positive"]))
    assert session.project.own_labels == (OwnLabel(7, "positive", sampled=False),)
    assert session.evaluation.quality is None and "✓ positive" in text_of(app)
    assert not session_of(press(app, [pick, 7, None])).project.own_labels


def test_a_final_rows_gold_label_is_not_shown():
    project = with_keywords(reviews(10_500))
    app = open_page("examples", project, row=str(Evaluation(project).split.final[0] + 1))
    assert "Gold label kept back" in text_of(app)


def test_a_row_shows_the_cells_that_its_lfs_read():
    corpus = load_corpus(pa.table({"text": ["so so", "fine"], "stars": [1, 5]}), text_column="text")
    project = Project(corpus).add_lfs([LF("[stars] > 3", "up"), LF("so", "down")])
    assert "stars: 5" in text_of(open_page("examples", project, row="2"))


@pytest.mark.parametrize(
    "project",
    [
        reviews(40, gold=False),
        with_keywords(reviews(200, 3), 3),
        with_keywords(reviews(200)).with_settings(refine=False, default_class="negative"),
        tagged_reviews(),
        reviews(40, gold=False).with_settings(multi_label=True),
    ],
)
def test_every_filter_works_on_every_kind_of_project(project):
    app = open_page("examples", project)
    for kind in KINDS:
        app = run(box(app, "Show").set_value(kind))
        markup = "".join(block.proto.body for block in app.main.get("html"))
        assert "note error" not in markup and (calls(app, open_row) or "note info" in markup)


def test_an_excerpt_shows_the_vote_behind_the_label():
    texts = [f"good {'and so on ' * 40} bad awful", "bad awful", "good"]
    lfs = [LF("good", "up"), LF("bad", "down"), LF("awful", "down")]
    app = open_page("examples", Project(load_corpus(texts)).add_lfs(lfs), show="conflicting")
    listed = text_of(app).split("the votes disagree")[1].split("↑")[0]
    assert "awful" in listed and "good" not in listed
