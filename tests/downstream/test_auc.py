from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata
from sklearn.metrics import (
    roc_auc_score,
)

from wscore.downstream.auc import auc_change, roc_auc
from wscore.errors import InputError


def shift_for(auc):
    """The distance between two unit normals that gives this AUC."""
    return 2**0.5 * NormalDist().inv_cdf(auc)


@given(st.integers(0, 10**6), st.integers(2, 5), st.integers(1, 60))
def test_auc_matches_scikit_learn_with_ties_unknowns_and_absent_classes(seed, n_classes, n_rows):
    rng = np.random.default_rng(seed)
    scores = rng.integers(0, 6, (n_rows, n_classes)).astype(float)
    gold = rng.integers(-1, n_classes, n_rows)
    auc = roc_auc(scores, gold)
    scores, gold = scores[gold >= 0], gold[gold >= 0]
    if len(set(gold)) < 2:
        assert auc is None
        return
    if n_classes == 2:
        expected = roc_auc_score(gold, scores[:, 1] - scores[:, 0])
    else:
        expected = np.mean([roc_auc_score(gold == c, scores[:, c]) for c in set(gold)])
    assert auc.value == pytest.approx(expected)
    assert 0 <= auc.interval[0] <= auc.value <= auc.interval[1] <= 1
    assert auc.n_rows == len(gold)


def test_a_perfect_ranking_of_six_rows_is_not_certain():
    auc = roc_auc(np.arange(6.0), np.array([0, 0, 0, 1, 1, 1]))
    assert auc.value == auc.interval[1] == 1
    assert auc.interval[0] < 0.6


@pytest.mark.parametrize("sizes", [(4, 4), (60, 5), (200, 200)])
@pytest.mark.parametrize("truth", [0.7, 0.95])
def test_intervals_cover_the_truth(sizes, truth):
    rng = np.random.default_rng(0)
    gold = np.repeat([0, 1], sizes)
    single, paired = [], []
    for _ in range(300):
        common, own = rng.normal(size=(2, len(gold)))
        before = roc_auc(common + gold * shift_for(truth), gold)
        after = roc_auc(0.8 * common + 0.6 * own + gold * shift_for(truth - 0.04), gold)
        low, high = auc_change(before, after).interval
        single.append(before.interval[0] <= truth <= before.interval[1])
        paired.append(low <= -0.04 <= high)
    # With 300 draws, a true 95% falls below 92% about once in a hundred seeds.
    assert np.mean(single) >= 0.92
    assert np.mean(paired) >= 0.92


def test_paired_interval_is_as_wide_as_the_bootstrap():
    rng = np.random.default_rng(1)
    gold = rng.integers(0, 3, 3000)
    before = np.eye(3)[gold] + rng.normal(size=(3000, 3))
    after = before + 0.3 * rng.normal(size=(3000, 3))
    low, high = auc_change(roc_auc(before, gold), roc_auc(after, gold)).interval
    changes = [
        roc_auc(after[rows], gold[rows]).value - roc_auc(before[rows], gold[rows]).value
        for rows in rng.integers(0, 3000, (300, 3000))
    ]
    assert high - low == pytest.approx(2 * 1.96 * np.std(changes), rel=0.15)


def test_the_same_ranking_is_no_change():
    gold, scores = np.array([0, 1, 0, 1]), np.arange(4.0)
    change = auc_change(roc_auc(scores, gold), roc_auc(2 * scores, gold))
    assert change.interval == (0, 0)
    assert not change.significant


def test_different_rows_cannot_be_paired():
    first = roc_auc(np.arange(3.0), np.array([0, 1, -1]))
    second = roc_auc(np.arange(3.0), np.array([0, -1, 1]))
    with pytest.raises(InputError, match="same rows"):
        auc_change(first, second)


def delong_variance(margins, gold):
    """DeLong et al. 1988, from the table of every positive row against every negative one."""
    wins = sum(
        sign * (1 + np.sign(scores[gold == 1, None] - scores[gold == 0])) / 2
        for sign, scores in margins
    )
    return sum(wins.mean(axis=1 - side).var(ddof=1) / wins.shape[side] for side in (0, 1))


@pytest.mark.parametrize("seed", range(3))
def test_paired_interval_is_delongs_on_tied_scores(seed):
    rng = np.random.default_rng(seed)
    gold = np.repeat([0, 1], [25, 15])
    first, second = rng.integers(0, 4, (2, 40)) + gold
    before, after = roc_auc(first, gold), roc_auc(second, gold)
    one_more_row = np.abs(rankdata(second) - rankdata(first)).max() / 40
    variance = delong_variance([(1, second), (-1, first)], gold)
    variance += one_more_row**2 * (1 / 25**2 + 1 / 15**2) / 2
    low, high = auc_change(before, after).interval
    assert (high - low) / 2 == pytest.approx(NormalDist().inv_cdf(0.975) * variance**0.5)


def test_a_change_needs_two_aucs():
    with pytest.raises(InputError, match=r"not NoneType.*needs gold labels"):
        auc_change(None, None)
