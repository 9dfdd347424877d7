from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from wscore.analysis.summary import leading_pairs, lf_summary, pair_counts
from wscore.errors import InputError
from wscore.votes import Votes

matrices = arrays(
    int, st.tuples(st.integers(0, 12), st.integers(0, 5)), elements=st.integers(-1, 2)
)


@given(matrices)
def test_summary_matches_counting_row_by_row(L):
    gold = np.arange(len(L)) % 4 - 1
    table = lf_summary(Votes.from_snorkel(L, n_classes=3), gold)
    assert len(table) == L.shape[1]
    for lf, found in enumerate(table.itertuples()):
        rows = [row for row in L if row[lf] >= 0]
        assert found.n_votes == len(rows)
        assert found.n_overlap == sum((row >= 0).sum() > 1 for row in rows)
        assert found.n_conflict == sum(len(set(row) - {-1}) > 1 for row in rows)
        assert found.conflict == found.n_conflict / max(len(L), 1)
        assert found.n_gold == ((L[:, lf] >= 0) & (gold >= 0)).sum()
        assert found.n_correct == ((L[:, lf] == gold) & (gold >= 0)).sum()


@given(matrices)
def test_pair_counts_match_counting_pair_by_pair(L):
    expected = set()
    for j, k in combinations(range(L.shape[1]), 2):
        both = (L[:, j] >= 0) & (L[:, k] >= 0)
        if both.any():
            expected.add((f"lf_{j}", f"lf_{k}", both.sum(), (L[both, j] != L[both, k]).sum()))
    table = pair_counts(Votes.from_snorkel(L, n_classes=3))
    assert set(table.itertuples(index=False, name=None)) == expected
    assert table.conflict.is_monotonic_decreasing


def test_one_right_vote_has_a_wide_interval_and_no_vote_has_no_precision():
    table = lf_summary(Votes.from_snorkel([[1, -1], [-1, -1]]), gold=[1, 0])
    assert (table.n_correct[0], table.n_gold[0], table.precision[0]) == (1, 1, 1)
    assert table.precision_low[0] < 0.25
    assert table.loc[1, ["precision", "precision_low", "precision_high"]].isna().all()


def test_gold_of_the_wrong_length_is_refused():
    with pytest.raises(InputError, match="one label for each row"):
        lf_summary(Votes.from_snorkel([[1], [0]]), gold=[1])


@pytest.mark.parametrize("focus", [None, "lf_7"])
def test_the_leading_pairs_are_the_first_of_all_even_among_ties(focus):
    rng = np.random.default_rng(0)
    L = np.where(rng.random((30, 40)) < 0.2, rng.integers(3, size=(30, 40)), -1)
    votes = Votes.from_snorkel(L)
    whole = pair_counts(votes)
    if focus:
        whole = whole[(whole.lf_j == focus) | (whole.lf_k == focus)]
    assert leading_pairs(votes, focus, 20).to_numpy().tolist() == whole[:10].to_numpy().tolist()
