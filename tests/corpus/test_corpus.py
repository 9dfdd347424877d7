import sys
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wscore.corpus.corpus import load_corpus
from wscore.corpus.packaged import packaged_corpus
from wscore.corpus.storage import corpus_from_bytes, corpus_to_bytes
from wscore.errors import InputError

SMALL = {"text": [f"text {at}" for at in range(20)], "label": ["a", "b"] * 10}


def test_the_split_and_the_fingerprint_are_the_same_everywhere():
    corpus = load_corpus(SMALL)
    assert np.flatnonzero(corpus.held_out).tolist() == [0, 3, 14, 15]
    assert corpus.key == "c7347759f389cde7e5d1cd892dcd2fd1"


@given(st.lists(st.tuples(st.text("abc", max_size=2), st.sampled_from(["x", "y", ""])), min_size=1))
def test_equal_texts_stay_on_one_side_whatever_the_order(rows):
    def sides(rows):
        texts, labels = zip(*rows, strict=True)
        return set(zip(texts, load_corpus({"text": texts, "label": labels}).held_out, strict=True))

    assert sides(rows) == sides(rows[::-1])
    assert len(sides(rows)) == len({text for text, _ in rows})


def test_a_fifth_of_each_class_is_held_out_and_no_unlabeled_row():
    labels = ["a"] * 100 + ["b"] * 10 + [""] * 50
    corpus = load_corpus({"text": [f"t {at}" for at in range(160)], "label": labels})
    assert sorted(corpus.gold[corpus.held_out]) == [0] * 20 + [1] * 2
    assert not load_corpus(["no", "labels"]).held_out.any()


def test_a_split_column_is_followed_if_it_leaves_something_to_score():
    split = ["train"] * 14 + ["valid"] * 3 + ["TEST"] * 3
    assert np.flatnonzero(load_corpus(SMALL | {"split": split}).held_out).tolist() == [17, 18, 19]
    blind = load_corpus(SMALL | {"split": split, "label": SMALL["label"][:17] + [""] * 3})
    assert set(blind.gold[blind.held_out]) == {0, 1}


def test_a_test_file_follows_the_source_which_keeps_its_columns():
    train = pd.DataFrame({"id": [1, 2], "text": ["a b", None]})
    corpus = load_corpus(train, test={"review": ["c d", "e f"], "sentiment": ["no", "yes"]})
    assert corpus.texts.to_pylist() == ["a b", "", "c d", "e f"]
    assert corpus.gold.tolist() == [-1, -1, 0, 1]
    assert corpus.held_out.tolist() == [False, False, True, True]
    assert corpus.source_table.to_pydict() == {"id": [1, 2], "text": ["a b", None]}


def test_test_labels_must_be_the_same_classes():
    with pytest.raises(InputError, match="'a', 'b', but the test labels are '0', '1'"):
        load_corpus(SMALL, test={"text": ["c", "d"], "label": [0, 1]})


def test_a_saved_corpus_is_equal_to_the_original():
    table = pa.table(
        {
            "text": pa.chunked_array([["x", "a"], [None]]),
            "label": pa.array(["q", "p", "q"]).dictionary_encode(),
            "when": pa.array([datetime(2020, 1, 1)] * 3, pa.timestamp("s")),
            "tags": [["a"], [], None],
            "score": [0.5, float("nan"), None],
        }
    )
    corpus = load_corpus(table.slice(1), test=table)
    copy = corpus_from_bytes(corpus_to_bytes(corpus))
    assert copy == corpus
    assert copy.n_source_rows == 2
    with pytest.raises(InputError, match="damaged"):
        corpus_from_bytes(corpus_to_bytes(corpus)[:-20])


def test_a_column_that_parquet_cannot_hold_gets_a_message():
    with pytest.raises(InputError, match="cannot be saved"):
        corpus_to_bytes(load_corpus(pa.table({"text": ["a"], "empty": [{}]})))


def test_the_fingerprint_tells_cells_and_roles_apart():
    corpora = [
        load_corpus(["ab", "c"]),
        load_corpus(["a", "bc"]),
        load_corpus(SMALL),
        load_corpus(SMALL, label_column=""),
    ]
    assert len(set(corpora)) == len(corpora)


@pytest.mark.parametrize(("slug", "n_rows"), [("imdb", 25_000), ("rotten-tomatoes", 8_530)])
def test_packaged_examples_load_without_running_their_package(slug, n_rows):
    corpus = packaged_corpus(slug)
    assert (corpus.example, corpus.classes) == (slug, ("negative", "positive"))
    assert np.bincount(corpus.gold).tolist() == [n_rows // 2] * 2
    assert "movie_reviews" not in sys.modules


def test_a_named_column_settles_where_the_header_is(tmp_path):
    (tmp_path / "a.csv").write_text("What did you think of it?,2024\nfine,1\ndull,0\n")
    corpus = load_corpus(tmp_path / "a.csv", text_column="What did you think of it?")
    assert corpus.texts.to_pylist() == ["fine", "dull"]


def test_python_sources_give_the_same_corpus(tmp_path):
    import datasets

    frame = pd.DataFrame(SMALL)
    views = pa.table(SMALL, pa.schema({"text": pa.string_view(), "label": pa.string_view()}))
    pq.write_table(views, tmp_path / "a.parquet")
    dataset = datasets.Dataset.from_dict(SMALL).class_encode_column("label")
    sources = [frame, frame.to_dict("records"), views, tmp_path / "a.parquet", dataset]
    assert set(map(load_corpus, sources)) == {load_corpus(SMALL)}
