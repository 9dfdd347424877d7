import io
import json

import numpy as np
import pyarrow as pa
import pytest

from tests.pages.actions import calls, press
from tests.pages.helpers import button, open_page, run, session_of, text_of
from tests.project.reviews import reviews, with_keywords
from wscore.corpus.corpus import load_corpus
from wscore.factors.definitions import Dependency
from wscore.lfs.lf import LF
from wscore.project.meaning import prepare_corpus
from wscore.project.project import Project
from wscore.ui.lfs import (
    by_class,
    class_box,
    draft,
    edits,
    importing,
    matrix,
    pasted_list,
    rule_list,
    tabs,
    vote_columns,
)
from wscore.ui.settings import use_model

TABS = ["Your LFs", "By class", "Suggestions", "Notices", "Conflicts and overlaps", "Add many"]


def page(project=None, tab=None):
    app = open_page("labeling_functions", project or with_keywords(reviews()))
    return on_tab(app, tab) if tab else app


def on_tab(app, tab):
    app.session_state["lf-tab"] = tab
    return run(app)


def click(app, label, tab):
    """AppTest forgets the open tab between runs."""
    app.session_state["lf-tab"] = tab
    return on_tab(run(button(app, label).click()), tab)


def box(app, label):
    widgets = [*app.text_input, *app.text_area, *app.selectbox]
    return next(widget for widget in widgets if widget.label == label)


def project_of(app):
    return session_of(app).project


def listed(app):
    names = {lf.id: lf.name for lf in project_of(app).lfs}
    return [names[lf_id] for (lf_id,) in calls(app, edits.switch)]


def texts(*texts, labels=None):
    return Project(load_corpus(pa.table({"text": texts} | ({"label": labels} if labels else {}))))


def test_a_pattern_is_previewed_without_being_saved_and_then_added():
    app = run(box(page(), "Pattern").input("tedious"))
    corpus = project_of(app).corpus
    gold = [
        gold
        for text, gold in zip(corpus.texts.to_pylist(), corpus.gold, strict=True)
        if "tedious" in text
    ]
    precision = f"{gold.count(0)} of {len(gold)}"
    assert f"Matches {len(gold)} " in text_of(app) and text_of(app).count(precision) == 1
    assert "tedious" not in listed(app)
    app = run(button(app, "Add").click())
    assert listed(app)[0] == "tedious" and text_of(app).count(precision) == 2


def test_the_preview_offers_the_class_that_the_gold_labels_favour():
    app = run(box(page(), "Pattern").input("superb"))
    assert calls(app, class_box.vote_for) == [["positive"]]
    app = press(app, [class_box.vote_for, "positive"], [edits.submit, "superb"])
    assert project_of(app).lf("superb").label == "positive"


def test_the_echo_of_a_replaced_box_does_not_take_back_a_change_of_class():
    app = page()
    echo = app._tree.get_widget_states()
    press(app, [class_box.next_class, ""])._run(echo)
    assert box(app, "Class").value == "positive"


def test_a_mistake_is_pointed_at_and_what_was_typed_is_kept():
    app = run(box(page(), "Pattern").input("(fun OR dull"))
    assert "never closed" in text_of(app)
    app = run(button(app, "Add").click())
    assert box(app, "Pattern").value == "(fun OR dull" and len(listed(app)) == 6


@pytest.mark.parametrize("pattern", ["10/10", "c++", ":(", "$"])
def test_symbols_match_literally(pattern):
    app = page(texts(f"so {pattern} it is", "10 10 c", "other"))
    assert "Matches 1 " in text_of(run(box(app, "Pattern").input(pattern)))


def test_an_lf_that_is_right_once_shows_its_count_and_interval():
    project = texts("rare", "b", "c", labels=["yes", "no", "no"]).add_lfs([LF("rare", "yes")])
    assert "1 of 1 21–100%" in text_of(page(project))


def test_editing_and_renaming_keep_an_lfs_dependency():
    project = with_keywords(reviews()).toggle(Dependency("good", "bad", "priority"))
    app = press(page(project), [draft.open_lf, project.lf("good").id])
    box(app, "Pattern").input("good OR superb")
    app = run(box(app, "Name").input("praise"))
    edited = project_of(run(button(app, "Save").click()))
    assert edited.lf("praise").pattern == "good OR superb"
    assert edited.dependencies == (Dependency("praise", "bad", "priority"),)


def test_an_unsaved_edit_waits_with_its_own_lf():
    app = page()
    good, bad = (project_of(app).lf(name).id for name in ("good", "bad"))
    app = run(box(press(app, [draft.open_lf, good]), "Pattern").input("good*"))
    assert box(press(app, [draft.open_lf, bad]), "Pattern").value == "bad"
    assert box(press(app, [draft.open_lf, good]), "Pattern").value == "good*"


def test_a_name_that_is_taken_is_refused_with_a_message():
    app = page()
    app = press(app, [draft.open_lf, project_of(app).lf("good").id], [edits.submit_name, "bad"])
    assert "already a labeling function named 'bad'" in text_of(app) and "good" in listed(app)


def test_an_edit_does_not_silently_overwrite_another_tabs():
    app = page()
    session, lf = session_of(app), project_of(app).lf("good")
    app = run(box(press(app, [draft.open_lf, lf.id]), "Pattern").input("mine"))
    session.store.edit(session.project_id, lambda now: now.edit_lf(lf, pattern="theirs"), "Edit")
    app = run(button(app, "Save").click())
    assert "in the meantime" in text_of(app) and "theirs" in listed(app)
    assert "mine" in listed(run(button(app, "Save").click()))


def test_clicks_that_arrive_together_or_twice_apply_once_each_and_move_no_row():
    app = press(page(), [rule_list.sort, "coverage"])
    before = listed(app)
    coverage = session_of(app).evaluation.summary.set_index("lf").coverage
    assert coverage[before].is_monotonic_decreasing
    first, second, third = ([edits.switch, lf_id] for (lf_id,) in calls(app, edits.switch)[:3])
    app = press(press(app, first, second, first=10), first, second, third, second, first=10)
    assert [project_of(app).lf(name).enabled for name in before[:3]] == [False, True, False]
    assert listed(app) == before


def test_what_a_search_lists_can_be_deleted_together():
    app = run(box(page(), "Rules of one class").select("negative"))
    app = press(app, [rule_list.change_all, *calls(app, rule_list.change_all)[-1]])
    assert {lf.label for lf in project_of(app).lfs} == {"positive"}


def test_deleting_the_last_pages_only_lf_shows_the_page_before():
    app = page(reviews().add_lfs(LF(f"number{n}", "positive") for n in range(19)))
    app.session_state[next(key for key in app.session_state if key.startswith("page-"))] = 2
    assert listed(run(app)) == ["number0"]
    assert len(listed(press(app, [edits.delete, *calls(app, edits.delete)[0]]))) == 18


def test_notices_name_copies_silent_lfs_and_a_class_with_none():
    lfs = [LF("good", "positive"), LF("GOOD", "positive", "copy"), LF("zzz", "positive")]
    app = press(page(reviews().add_lfs(lfs)), [tabs.open_tab, "Notices"])
    for words in ("votes for “negative”", "exactly the same votes", "“zzz” never fires"):
        assert words in text_of(app)
    app = press(app, [edits.disable, *calls(app, edits.disable)[0]])
    assert sum(lf.pattern.lower() == "good" for lf in project_of(app).active_lfs) == 1


def test_a_model_that_trails_majority_vote_is_pointed_out_with_the_switch():
    balance = (("negative", 0.999), ("positive", 0.001))
    app = page(with_keywords(reviews()).with_settings(class_balance=balance), "Notices")
    assert "Majority vote is right on" in text_of(app) and calls(app, use_model)
    assert project_of(press(app, [use_model, "majority"])).settings.model == "majority"


def paste(app, text):
    box(on_tab(app, "Add many"), "Paste your rules").input(text)
    return on_tab(app, "Add many")


def test_pasted_lfs_with_other_class_names_wait_for_a_mapping():
    app = paste(page(reviews()), "superb, up\ntedious, neg")
    assert "'up', which is no class" in text_of(app) and "tedious negative Matches" in text_of(app)
    next(one for one in app.selectbox if one.label == "Means" and not one.value).select("positive")
    app = click(on_tab(app, "Add many"), "Add them all", "Add many")
    assert [lf.label for lf in project_of(app).lfs] == ["positive", "negative"]
    assert not box(app, "Paste your rules").value


def test_each_pasted_line_shows_its_fate_and_a_slip_is_mended_with_a_click():
    lines = "label,pattern,notes\npositive,Good,a\nnegative,dull or tedious,a\npositive,zzz,b"
    app = paste(page(), lines)
    for words in (
        "2 Good positive repeats 'good'",
        "dull OR tedious",
        "4 zzz positive never fires",
    ):
        assert words in text_of(app)
    app = click(app, "Add the 1 that can be read", "Add many")
    assert box(app, "Paste your rules").value == lines
    app = click(click(app, "Use dull OR tedious", "Add many"), "Add them all", "Add many")
    assert [lf.name for lf in project_of(app).lfs[6:]] == ["zzz", "dull OR tedious"]


def test_the_class_for_a_pasted_list_does_not_outlast_it():
    app = paste(page(reviews(gold=False)), "dull\ntedious")
    session_of(app).state(pasted_list.PastedList).label = "negative"
    app = paste(click(on_tab(app, "Add many"), "Add them all", "Add many"), "lovely, nice")
    assert "creates the new class “nice”" in text_of(app)
    app = run(button(app, "Add them all").click())
    assert project_of(app).lf("lovely").label == "nice" and "new class “nice”" in text_of(app)


def test_an_lf_file_is_added():
    app = page(reviews(gold=False), "Add many")
    app.file_uploader[0].upload("lfs.csv", b"pattern,label\nsuperb,up\ndull,down\n", "text/csv")
    assert project_of(click(on_tab(app, "Add many"), "Add them all", "Add many")).classes == (
        "down",
        "up",
    )


@pytest.mark.parametrize(("focus", "n_shown"), [("good", 6), ("zzz", 1)])
def test_the_conflict_picture_can_centre_on_one_lf(focus, n_shown):
    project = with_keywords(reviews()).add_lfs([LF("zzz", "positive")])
    app = page(project, "Conflicts and overlaps")
    box(app, "Around one labeling function").select(focus)
    chart = on_tab(app, "Conflicts and overlaps").get("plotly_chart")[0]
    names = json.loads(chart.proto.spec)["layout"]["yaxis"]["ticktext"]
    assert names[0] == focus and len(names) == n_shown


def tagged():
    rows = ["my card", "card fee", "a fee", "hello", "lost visa"] * 6
    labels = [["card"], ["card", "fee"], ["fee"], [], ["card"]] * 6
    return texts(*rows, labels=labels).add_lfs([LF("card", "card"), LF("fee", "fee")])


def awkward_projects():
    hostile = "<img src=x> ![a](a.png)"
    voted = pa.table({"text": ["a b", "b c", "c d"], "crowd": ["x", "y", None]})
    return {
        "no LFs or gold": reviews(50, gold=False),
        "one class": reviews(50, gold=False).add_lfs([LF("good", "positive")]),
        "three classes": with_keywords(reviews(200, 3), 3),
        "all disabled": reviews(50).add_lfs([LF("good", "positive", enabled=False)]),
        "a vote column": Project(load_corpus(voted, text_column="text")).add_lfs(
            [LF(column="crowd")]
        ),
        "tags": tagged(),
        "no tags yet": reviews(50, gold=False).with_settings(multi_label=True),
        "markup": texts(hostile, "").add_lfs([LF("img", hostile, hostile)]),
    }


@pytest.mark.parametrize("name", awkward_projects())
def test_every_part_of_the_page_copes_with(name):
    project = awkward_projects()[name]
    app = run(box(page(project), "Pattern").input("img OR good OR b"))
    assert "Matches" in text_of(app)
    for lf in project.lfs[:1]:
        assert button(press(app, [draft.open_lf, lf.id]), "Save")
    for tab in TABS:
        markup = "".join(block.proto.body for block in on_tab(app, tab).main.get("html"))
        assert "note error" not in markup and "<img" not in markup


def test_a_renamed_class_does_not_come_back_through_the_editor():
    app = page(reviews(50, gold=False).add_lfs([LF("bad", "dwon"), LF("good", "up")]))
    box(app, "Change").select("dwon")
    box(app, "New name").input("down")
    app = press(run(button(app, "Rename").click()), [edits.submit, "dull"])
    assert [lf.label for lf in project_of(app).lfs] == ["down", "up", "down"]


def test_the_lfs_of_another_project_are_copied():
    app, earlier = page(reviews(50, gold=False)), with_keywords(reviews())
    earlier_id = session_of(app).store.create(earlier)
    box(on_tab(app, "Add many"), "Or copy those of another project").set_value(earlier_id)
    assert project_of(click(on_tab(app, "Add many"), "Add them all", "Add many")).lfs == earlier.lfs


def test_a_saved_lfs_preview_counts_the_rows_that_it_alone_covers():
    app = page(texts("a b", "a", "a", "c").add_lfs([LF("a", "yes"), LF("b", "no")]))
    assert "New rows 2 +50.00 pt" in text_of(run(box(app, "Pattern").input("a")))


def test_the_editor_offers_the_mended_rule_and_saves_no_slip():
    app = run(box(page(), "Pattern").input("dull or tedious"))
    assert len(listed(press(app, [edits.submit]))) == 6
    app = press(run(button(app, "Use dull OR tedious").click()), [edits.submit])
    assert listed(app)[0] == "dull OR tedious"


def test_the_preview_does_not_read_the_gold_labels():
    app = run(box(page(), "Pattern").input("[label] = positive"))
    assert "holds the gold labels" in text_of(app) and "Matches" not in text_of(app)


def spam_project():
    return texts("win cash", "hi man", "free", "hello").add_lfs(
        [LF("win", "spam"), LF("hi", "human")]
    )


def test_the_beginning_of_a_class_means_that_class_unless_the_user_insists():
    app = press(page(spam_project()), [class_box.vote_for, "spa"], [edits.submit, "cash"])
    assert (
        project_of(app).classes == ("human", "spam") and project_of(app).lf("cash").label == "spam"
    )
    app = run(button(press(app, [class_box.vote_for, "spa"]), "Make “spa” a new class").click())
    app = press(app, [edits.submit, "free"])
    assert "spa" in project_of(app).classes and "“spa” is a new class" in text_of(app)
    app = run(button(app, "Undo").click())
    assert box(app, "Class").options == ["human", "spam"]


def test_the_search_does_not_look_inside_class_names():
    app = page(spam_project().add_lfs([LF("man", "spam")]))
    assert listed(run(box(app, "Search labeling functions").input("man"))) == ["man"]


def test_a_class_is_added_and_renamed_beside_partial_gold_labels():
    app = page(texts("a", "b", "c", "d", labels=["x", "y", None, None]))
    app = press(app, [class_box.vote_for, "z"], [edits.submit, "c"])
    box(app, "Change").select("x")
    box(app, "New name").input("w")
    assert set(project_of(run(button(app, "Rename").click())).classes) == {"w", "y", "z"}


def test_with_one_class_the_page_asks_what_the_rest_is_called():
    app = page(reviews(50, gold=False).add_lfs([LF("good", "praise")]))
    box(app, "Everything else is").input("other")
    app = run(button(app, "Name the rest").click())
    assert project_of(app).settings.default_class == "other"
    assert "everything else called" not in text_of(app) and "votes for “other”" not in text_of(app)


def test_each_class_shows_its_rules_coverage_and_recall():
    app = page(tagged(), "By class")
    assert "card 1 40.0% 12 of 18" in text_of(app) and "fee 1 40.0% 12 of 12" in text_of(app)
    assert listed(press(app, [by_class.show_rules, "fee"])) == ["fee"]


def test_with_several_labels_a_draft_meets_only_its_own_tag():
    app = run(box(press(page(tagged()), [class_box.vote_for, "fee"]), "Pattern").input("card"))
    assert "New rows 6 " in text_of(app) and "Precision 6 of 12" in text_of(app)
    assert "Conflict" not in text_of(app)
    assert listed(press(app, [edits.submit]))[0] == "card (fee)"


def test_a_rule_by_meaning_waits_for_embeddings():
    app = press(page(), [draft.match_by, True], [edits.submit, "a dull film"])
    assert "needs embeddings" in text_of(app) and len(listed(app)) == 6


def test_a_column_of_votes_is_added_with_its_strays_mapped_and_its_confidence():
    columns = {
        "text": list("abcdef"),
        "llm": ["x", "y", "X.", "unsure", "x", "y"],
        "llm_p": [0.5] * 6,
    }
    app = page(Project(load_corpus(columns, label_column="")))
    app = on_tab(press(app, [importing.choose_source, "Columns of votes"]), "Add many")
    assert {one.value for one in app.selectbox if one.label == "Means"} == {"x", ""}
    session = session_of(press(app, [vote_columns.add]))
    assert session.evaluation.votes.to_snorkel().ravel().tolist() == [0, 1, 0, -1, 0, 1]
    assert session.project.lf("llm").confidence == "llm_p"


def test_a_signed_matrix_is_refused_until_its_coding_is_stated():
    app, file = page(reviews()), io.BytesIO()
    gold = project_of(app).corpus.gold
    np.save(file, ((2 * gold - 1) * (np.arange(len(gold)) % 5 < 2))[:, None])
    state = session_of(app).state(matrix.Matrix)
    file.name, state.file = "L.npy", file
    assert "State the coding" in text_of(press(app, [matrix.add]))
    state.coding = "signed"
    assert session_of(press(app, [matrix.add])).evaluation.summary.precision.tolist() == [1]


def test_a_rule_by_meaning_is_previewed_saved_and_edited_with_its_threshold():
    rows = ["my parcel came late", "the courier was delayed", "wrong password", "lovely colour"]
    project = texts(*rows).with_classes(["shipping", "other"]).with_settings(embeddings=True)
    prepare_corpus(project.corpus, project.settings.embedding_model)
    app = run(box(press(page(project), [draft.match_by, True]), "Pattern").input("slow delivery"))
    app = run(app.slider[0].set_value(0.25))
    assert "Matches 2 " in text_of(app) and "Just missed" in text_of(app)
    app = press(app, [edits.submit])
    [lf] = project_of(app).lfs
    assert lf.pattern == 'ABOUT "slow delivery" > 0.25'
    assert session_of(app).evaluation.votes.column(0).rows.tolist() == [0, 1]
    app = press(app, [draft.open_lf, lf.id])
    assert (box(app, "Pattern").value, app.slider[0].value) == ("slow delivery", 0.25)


def test_an_estimate_is_a_range_or_unknown():
    project = with_keywords(reviews(2000, gold=False))
    alone = texts("a", "b", "a", "b").add_lfs([LF("a", "x"), LF("b", "y")])
    model = session_of(app := page(project)).evaluation.model
    low, high = model.estimated_accuracy_interval_[0]
    assert f"{100 * low:.0f}–{high:.0%}" in text_of(app)
    assert text_of(page(alone)).count("unknown") == 2


def test_a_file_of_rules_is_named_after_a_visit_to_another_tab_and_gives_way_to_typing():
    app = page(reviews(), "Add many")
    app.file_uploader[0].upload("lfs.csv", b"pattern,label\nsuperb,positive\n", "text/csv")
    app = on_tab(on_tab(on_tab(app, "Add many"), "Notices"), "Add many")
    assert "those of lfs.csv" in text_of(app) and "superb positive Matches" in text_of(app)
    assert "superb" not in text_of(paste(app, "dull, negative"))


def test_a_notice_about_the_model_leads_to_the_models_settings():
    app = page(texts("a b", "a", "b", "c").add_lfs([LF("a", "x"), LF("b", "y")]), "Notices")
    app = run(button(app, "Model settings").click())
    assert "Like majority" in text_of(app)


def test_the_page_and_its_strip_label_only_the_rows_that_they_score(monkeypatch):
    monkeypatch.delattr("wscore.project.evaluation.Evaluation._final_labels")
    assert "Final labels, accuracy" in text_of(page())
