import warnings
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pytest

from wscore import InputError, load_corpus
from wscore.corpus.corpus import with_columns
from wscore.corpus.questions import GuessWarning, open_questions
from wscore.corpus.storage import corpus_from_bytes, corpus_to_bytes

NEWS = ("World", "Sports", "Business")


def labeled(labels, **options):
    texts = [f"text number {at}" for at in range(len(labels))]
    return load_corpus({"text": texts, "label": labels}, **options)


@pytest.mark.parametrize(
    "cells",
    [
        [["card", "top up"], ["card"], ["top up"], None],
        *([f"card{mark}top up", "Card", "top up", ""] for mark in ("|", " | ", ";", ", ", "#")),
        ['["card", "top up"]', '["card"]', '["top up"]', ""],
        ["['card', 'top up']", "['card']", "['top up']", ""],
        ["['card' 'top up']", "['card']", "['top up']", ""],
        ["[card, top up]", "[card]", "[top up,]", ""],
        ["('card', 'top up')", "('card',)", "{'top up'}", ""],
        ['c("card", "top up")', "card", "top up", ""],
        ['{"choices": ["card", "top up"]}', "card", "top up", ""],
    ],
)
def test_several_labels_in_a_cell(cells):
    corpus = labeled(cells)
    assert (corpus.classes, corpus.multi_label) == (("card", "top up"), True)
    assert corpus.tags.tolist() == [[1, 1], [1, 0], [0, 1], [0, 0]]
    assert corpus.has_gold.tolist() == [True, True, True, False]
    assert corpus.gold.tolist() == [-1, 0, 1, -1]
    assert corpus_from_bytes(corpus_to_bytes(corpus)).tags.tolist() == corpus.tags.tolist()


def test_an_empty_list_is_no_tag_only_where_rows_have_several():
    assert labeled([["a", "b"], [], None]).has_gold.tolist() == [True, True, False]
    single = labeled([["a"], ["b"], []])
    assert (single.multi_label, single.has_gold.tolist()) == (False, [True, True, False])


@pytest.mark.parametrize(
    "names",
    [("Arts, Culture", "Sports"), ("bills, late", "bills, wrong", "other"), ("C", "C#", "F#")],
)
def test_punctuation_in_a_name_does_not_split_it(names):
    assert labeled(list(names)).classes == names


def test_the_separator_can_be_stated():
    assert labeled(["a|b", "a"], label_separator="").classes == ("a", "a|b")
    assert labeled(["a b", "c"], label_separator=" ").classes == ("a", "b", "c")


def test_lists_of_flags_are_refused():
    with pytest.raises(InputError, match="lists of 0 and 1"):
        labeled([[0, 1, 0], [1, 1, 0]])


def test_every_tag_and_rows_without_one_are_held_out():
    corpus = labeled([["a"]] * 50 + [["a", "b"]] * 10 + [[]] * 20 + [None] * 20)
    assert (corpus.tags[corpus.held_out].sum(axis=0).tolist(), corpus.held_out.sum()) == (
        [12, 2],
        16,
    )


def test_classes_follow_the_order_of_their_source(tmp_path):
    from datasets import ClassLabel, Dataset

    rows = {"text": ["a b", "c d"], "label": [2, 0]}
    dataset = Dataset.from_dict(rows).cast_column("label", ClassLabel(names=list(NEWS)))
    dataset.to_parquet(tmp_path / "hub.parquet")
    frame = pd.DataFrame(rows | {"label": pd.Categorical.from_codes([2, 0], NEWS)})
    frame.to_parquet(tmp_path / "frame.parquet")
    sources = [dataset, frame, tmp_path / "hub.parquet", tmp_path / "frame.parquet"]
    for corpus in [*map(load_corpus, sources), load_corpus(rows, classes=NEWS)]:
        kept = corpus_from_bytes(corpus_to_bytes(with_columns(corpus, {"n": pa.array([1, 2])})))
        assert (kept.classes, kept.gold.tolist()) == (NEWS, [2, 0])
    assert load_corpus(dataset, test=rows).gold.tolist() == [2, 0, 2, 0]
    assert load_corpus(["e f"], test=dataset).classes == NEWS


def test_a_stated_order_must_cover_the_labels():
    with pytest.raises(InputError, match="has '3', but the classes"):
        labeled([1, 2, 3], classes=NEWS)


def test_na_is_asked_about_until_the_user_answers():
    with pytest.warns(GuessWarning, match=r"unknown=\['NA'\]"):
        assert labeled(["a", "b", "NA"]).classes == ("a", "b", "NA")
    with warnings.catch_warnings(action="error"):
        assert labeled(["a", "b", "NA"], unknown=["na"]).gold.tolist() == [0, 1, -1]
        assert labeled(["a", "b", "NA"], unknown=[]).gold.tolist() == [0, 1, 2]


def test_a_column_that_merely_repeats_is_asked_about():
    rows = {"channel": ["mail", "chat"] * 3, "text": [f"text number {at}" for at in range(6)]}
    with pytest.warns(GuessWarning, match="label_column='channel'"):
        corpus = load_corpus(rows)
    assert (corpus.classes, open_questions(corpus)[0].values) == ((), ("channel",))
    assert load_corpus(rows | {"channel": ["pos", "neg"] * 3}).classes == ("neg", "pos")


def test_a_stray_period_makes_no_class():
    assert labeled(["ham", "Ham.", "misc."]).gold.tolist() == [0, 0, 1]


def test_gold_classes_can_be_renamed_and_merged():
    corpus = labeled(["a", "b", "c"])
    merged = replace(corpus, columns=replace(corpus.columns, renamed=(("A", "z"), ("b", "c"))))
    assert (merged.classes, merged.gold.tolist()) == (("c", "z"), [1, 0, 0])
    assert merged != corpus


@pytest.mark.parametrize("options", [{"classes": 3}, {"text_column": 0}, {"choices": {}}])
def test_a_mistaken_argument_gets_a_message(options):
    with pytest.raises(InputError):
        labeled(["a", "b"], **options)


def test_an_empty_cell_among_joined_tags_is_asked_about():
    cells = ["card|fees", "card", "", "fees"]
    with pytest.warns(GuessWarning, match="no tag, or may be unlabeled"):
        assert labeled(cells).has_gold.tolist() == [True, True, False, True]
    with warnings.catch_warnings(action="error"):
        assert labeled(cells, unknown=[""]).has_gold.tolist() == [True, True, False, True]
        untagged = corpus_from_bytes(corpus_to_bytes(labeled(cells, unknown=[])))
        assert untagged.has_gold.all()
        assert untagged != replace(untagged, columns=replace(untagged.columns, unknown=None))
        assert not untagged.tags[2].any()
        assert not labeled([*cells, "[]"]).has_gold[2]
