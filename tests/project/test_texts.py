import numpy as np
import pytest

from tests.project.samples import LFS, reviews
from wscore import (
    LF,
    Dependency,
    Evaluation,
    InputError,
    Project,
    add_texts,
    attach_test,
    load_corpus,
    rename_class,
    replace_texts,
)
from wscore.corpus.storage import corpus_from_bytes, corpus_to_bytes
from wscore.project.row_matching import guess_id_column, id_columns


def corpus(**columns):
    return load_corpus(columns, label_column="label" if "label" in columns else "")


def start(**columns):
    return Project(corpus(**columns)).add_lfs([LF("good", "pos"), LF("bad", "neg")])


def counts(change):
    return change.n_new, change.n_changed, change.n_gone, change.n_same


def labels_by_text(project):
    return {project.corpus.texts[own.row].as_py(): own.label for own in project.own_labels}


def cells(change):
    return change.project.corpus.table.to_pydict()


def test_a_corrected_file_keeps_rules_settings_and_the_labels_that_can_follow():
    project = start(text=["good", "bad", "odd", "gone"]).with_settings(min_confidence=0.6)
    project = project.toggle(Dependency("good", "bad", "priority"))
    project = project.label_row(2, "pos").label_row(3, "neg").label_row(0, "pos", sampled=True)
    change = replace_texts(project, corpus(body=["new", "odd", "bad", "good"]))
    after = change.project
    assert counts(change) == (1, 0, 1, 3)
    assert (after.lfs, after.links, after.settings) == (
        project.lfs,
        project.links,
        project.settings,
    )
    assert [(own.row, own.sampled) for own in after.own_labels] == [(1, False), (3, True)]
    assert change.lost_labels == (("gone", "neg", "Its text is gone."),)
    assert change.lines()[1] == "1 hand label cannot follow, and 2 can."
    assert cells(change) == {"body": ["new", "odd", "bad", "good"]}


def test_an_id_carries_a_label_to_a_corrected_text_and_says_so():
    project = start(id=[1, 2, 3], text=["godo", "bad", "odd"]).label_row(0, "pos")
    change = replace_texts(project, corpus(ID=["3", "1", "9"], text=["odd", "good", "bad"]), "id")
    assert counts(change) == (0, 2, 0, 1)
    assert labels_by_text(change.project) == {"good": "pos"}
    assert "changed under 1 hand label" in change.lines()[-1]


def test_a_label_on_a_dropped_copy_moves_to_the_copy_that_stays():
    project = start(text=["same", "same", "twin", "twin"]).label_rows([1, 2, 3], "pos")
    change = replace_texts(project, corpus(text=["twin", "same"]))
    assert labels_by_text(change.project) == {"same": "pos", "twin": "pos"}
    assert [lost.text for lost in change.lost_labels] == ["twin"]


def test_adding_skips_rows_that_are_there_and_keeps_a_repeated_text_from_another_day():
    project = start(text=["good", "thanks"], day=[1, 1]).label_row(1, "pos")
    change = add_texts(project, corpus(day=[1, 2, 2], message=["thanks", "thanks", "bad"]))
    assert counts(change) == (2, 0, 0, 1)
    assert cells(change) == {"text": ["good", "thanks", "thanks", "bad"], "day": [1, 1, 2, 2]}
    assert change.project.own_labels == project.own_labels
    assert add_texts(project, project.corpus).project == project


def test_adding_by_id_updates_rows_and_an_empty_gold_cell_erases_nothing():
    project = start(id=[1, 2, 3], text=["good", "bda", "odd"], label=["pos", "neg", None])
    new = corpus(id=[2, 3, 4], text=["bad", "odd", "good"], label=[None, "pos", None])
    change = add_texts(project, new, "id")
    assert counts(change) == (1, 2, 0, 0)
    assert cells(change)["text"] == ["good", "bad", "odd", "good"]
    assert cells(change)["label"] == ["pos", "neg", "pos", None]


@pytest.mark.parametrize("operation", [add_texts, replace_texts])
def test_votes_and_gold_that_the_file_lacks_follow_but_not_onto_a_rewritten_text(operation):
    project = start(id=[1, 2], text=["a", "b"], label=["pos", "neg"], lf_x=["pos", "neg"])
    project = rename_class(project.add_lfs([LF(column="lf_x")]), "pos", "up")
    change = operation(project, corpus(id=[1, 2, 3], text=["a", "B!", "c"]), "id")
    evaluation = Evaluation(change.project)
    assert evaluation.classes == ("neg", "up")
    assert evaluation.votes.to_snorkel()[:, -1].tolist() == [1, -1, -1]
    assert evaluation.split.gold.tolist() == [1, 0, -1]
    assert any("“lf_x”, which the file lacks" in line for line in change.lines())


def test_a_test_file_attached_later_scores_like_one_given_at_first():
    train, test = reviews(300)["text"], reviews(100, 1)
    project = Project(load_corpus(train)).add_lfs(LFS).label_row(5, "pos")
    change = attach_test(project, corpus(review=test["text"], label=test["label"]))
    at_first = Project(load_corpus(train, test=test)).add_lfs(LFS).label_row(5, "pos")
    assert counts(change) == (100, 0, 0, 0)
    assert Evaluation(change.project).quality == Evaluation(at_first).quality
    again = attach_test(change.project, corpus(text=train[:2], label=["pos", "neg"]))
    assert counts(again) == (2, 0, 100, 0)
    assert "text of 2 test rows" in again.lines()[-1]


@pytest.mark.parametrize("operation", [add_texts, replace_texts])
def test_a_test_file_stays_held_out_when_the_texts_change(operation):
    project = attach_test(
        start(text=["good", "bad"]), corpus(text=["t", "u"], label=["pos", "neg"])
    )
    project = project.project.label_row(3, "neg")
    after = operation(project, corpus(body=["good", "bad", "more"])).project
    assert Evaluation(after).split.live.tolist() == [3, 4]
    assert after.corpus.texts.to_pylist() == ["good", "bad", "more", "t", "u"]
    assert labels_by_text(after) == {"u": "neg"}
    assert corpus_from_bytes(corpus_to_bytes(after.corpus)) == after.corpus


def test_a_file_whose_gold_has_one_class_keeps_the_rules_for_the_other():
    change = add_texts(start(text=["good"]), corpus(text=["bad", "x"], label=["neg", None]))
    assert change.project.classes == ("neg", "pos")


def test_new_texts_hold_out_no_more_rows_than_the_sample_has():
    project = Project(load_corpus(reviews(100)["text"]))
    project = project.add_lfs(LFS).label_rows(Evaluation(project).split.queue[:30], "pos", True)
    change = add_texts(project, load_corpus(reviews(100, 1)["text"]))
    assert len(Evaluation(change.project).split.train) == 170
    assert "sample has none of the new rows" in change.lines()[-1]


def test_a_count_that_starts_again_in_each_file_is_not_guessed_to_be_an_id():
    old = corpus(id=[1, 2], ticket_id=["a", "b"], day=[1, 1], text=["good", "bad"])
    new = corpus(id=[1, 2], ticket_id=["b", "c"], day=[2, 2], text=["bad", "new"])
    assert id_columns(old, new) == ["ticket_id", "id"]
    assert guess_id_column(old, new) == "ticket_id"
    assert guess_id_column(old, corpus(id=[1, 2], text=["x", "y"])) is None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda p: add_texts(p, corpus(id=[7, 7], text=["a", "b"]), "id"), "have '7' in the"),
        (lambda p: replace_texts(p, corpus(text=["a"]), "id"), "must be in the new file"),
        (lambda p: attach_test(p, corpus(text=["a"])), "needs gold labels"),
        (lambda p: add_texts(p, corpus(text=["a", "b"], label=["x", "y"])), "same class names"),
        (lambda p: replace_texts(p, corpus(text=["a", "b"], label=["x", "y"])), "no vote could"),
        (lambda p: add_texts(p, ["a"]), "load_corpus"),
    ],
)
def test_a_change_that_cannot_be_meant_names_its_cause(change, message):
    with pytest.raises(InputError, match=message):
        change(start(id=[1, 2], text=["good", "bad"], label=["pos", "neg"]))


@pytest.mark.parametrize("seed", range(10))
def test_every_label_stays_on_its_text_or_is_reported(seed):
    rng = np.random.default_rng(seed)
    old, new = ([f"w{word}" for word in rng.integers(0, 40, 50)] for _ in range(2))
    project = start(text=old).label_rows(rng.choice(50, 25, replace=False), "pos")
    for operation, n_rows in ((replace_texts, 0), (add_texts, 50)):
        change = operation(project, corpus(text=new))
        texts = change.project.corpus.texts.to_pylist()
        kept = [texts[own.row] for own in change.project.own_labels]
        lost = [label.text for label in change.lost_labels]
        assert sorted(kept + lost) == sorted(old[own.row] for own in project.own_labels)
        assert all(kept.count(text) == texts.count(text) for text in lost)
        assert (
            len(texts)
            == change.n_new + (n_rows or change.n_same)
            == 50 + change.n_new - change.n_gone
        )
