import pickle

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from wscore.corpus.corpus import load_corpus
from wscore.corpus.storage import corpus_from_bytes, corpus_to_bytes
from wscore.errors import InputError
from wscore.lfs.columns import column_votes
from wscore.lfs.external import (
    attach_functions,
    attach_votes,
)
from wscore.lfs.lf import LF
from wscore.votes import Votes

CLASSES = ("ham", "spam")
CORPUS = load_corpus({"body": ["buy now", "hi", "win"], "n": [1, 2, 3]})


def matrix(corpus, lfs, classes=CLASSES):
    columns = [column_votes(corpus.table, lf, classes) for lf in lfs]
    return Votes.from_columns(columns, corpus.n_rows, len(classes)).to_snorkel().tolist()


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        ([" Spam", "ABSTAIN", "ham", None], CLASSES),
        ([1.0, -1.0, 0.0, float("nan")], CLASSES),
        (["2", "-1", "1", ""], ("1", "2")),
        ([1, 0, -1, None], ("-1", "1")),
    ],
)
def test_votes_by_name_or_index(cells, classes):
    column = column_votes(pa.table({"v": cells}), LF(column="v"), classes)
    assert (column.rows.tolist(), column.classes.tolist()) == ([0, 2], [1, 0])


def test_a_vote_for_no_class_names_both_sides():
    table = pa.table({"v": ["eggs", "-1", "Ham"]})
    with pytest.raises(InputError, match="'eggs', but the classes are 'ham', 'spam'"):
        column_votes(table, LF(column="v"), CLASSES)


@given(
    arrays(int, (3, 2), elements=st.integers(-1, 1)),
    st.sampled_from([CLASSES, ("1", "2"), ("-1", "1")]),
)
def test_an_attached_matrix_survives_saving(L, classes):
    corpus, lfs = attach_votes(CORPUS, Votes.from_snorkel(L, names=["body", "other"]), classes)
    assert [lf.name for lf in lfs] == ["body_2", "other"]
    assert matrix(corpus_from_bytes(corpus_to_bytes(corpus)), lfs, classes) == L.tolist()


def test_a_vote_takes_about_a_byte():
    votes = Votes.from_snorkel(np.tile([[1], [-1]], (5_000, 1)))
    corpus, _ = attach_votes(load_corpus(["a"] * 10_000), votes, CLASSES)
    assert corpus.table["lf_0"].nbytes < 12_000


def test_a_matrix_of_another_size_is_refused():
    with pytest.raises(InputError, match="1 rows, but the corpus has 3"):
        attach_votes(CORPUS, Votes.from_snorkel([[1]]), CLASSES)
    with pytest.raises(InputError, match="holds 2, but the classes"):
        attach_votes(CORPUS, Votes.from_snorkel([[2], [0], [1]]), CLASSES)


class SnorkelStyle:
    """Has a name, and adds a field to a pickled copy of the row as Snorkel's preprocessors do."""

    name = "short"

    def __call__(self, x):
        x = pickle.loads(pickle.dumps(x))
        x.length = len(x.text)
        return np.int64(0) if x.length < 3 else -1


def test_functions_vote_by_name_or_index():
    def buying(row):
        return "Spam" if "buy" in row.body else None

    functions = [buying, SnorkelStyle(), lambda row: 1 if row["n"] == 3 else -1]
    corpus, lfs = attach_functions(CORPUS, functions, CLASSES)
    assert [lf.name for lf in lfs] == ["buying", "short", "lambda"]
    assert matrix(corpus, lfs) == [[1, -1, -1], [-1, 0, -1], [-1, -1, 1]]


@pytest.mark.parametrize("answer", [2, True, "eggs"])
def test_a_function_must_return_a_class(answer):
    with pytest.raises(InputError, match=f"'lambda' returned {answer!r}"):
        attach_functions(CORPUS, [lambda row: answer], CLASSES)
