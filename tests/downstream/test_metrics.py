import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import (
    accuracy_score,
    brier_score_loss,
    f1_score,
    precision_recall_fscore_support,
)

from wscore.downstream.metrics import (
    calibration,
    class_scores,
    coverage_curve,
    label_quality,
    wilson_interval,
)


def test_wilson_interval_matches_scipy():
    from scipy.stats import binomtest

    for n_correct, n_rows in [(0, 3), (1, 1), (17, 40)]:
        expected = binomtest(n_correct, n_rows).proportion_ci(method="wilson")
        assert wilson_interval(n_correct, n_rows) == pytest.approx(tuple(expected))
    assert wilson_interval(0, 0) == (0, 1)


def test_label_quality_matches_scikit_learn_on_covered_gold_rows():
    rng = np.random.default_rng(0)
    proba, gold = rng.dirichlet(np.ones(3), 200), rng.integers(-1, 3, 200)
    covered = rng.random(200) < 0.7
    quality = label_quality(proba, gold, covered)
    proba, gold = proba[covered & (gold >= 0)], gold[covered & (gold >= 0)]
    assert quality.n_rows == len(gold)
    assert quality.accuracy == pytest.approx(accuracy_score(gold, proba.argmax(1)))
    assert quality.macro_f1 == pytest.approx(f1_score(gold, proba.argmax(1), average="macro"))
    assert quality.brier == pytest.approx(brier_score_loss(gold, proba))


def test_a_tie_shares_its_row_and_no_rows_give_no_score():
    proba, gold = np.array([[0.5, 0.5], [0.1, 0.9]]), np.array([0, 1])
    assert label_quality(proba, gold, np.array([True, True])).accuracy == 0.75
    assert label_quality(proba, gold, np.array([False, False])) is None


@pytest.mark.parametrize("n_classes", [2, 4])
def test_true_probabilities_are_calibrated(n_classes):
    rng = np.random.default_rng(0)
    proba = rng.dirichlet(np.full(n_classes, 0.5), 20_000)
    gold = rng.multinomial(1, proba).argmax(axis=1)
    bins = calibration(proba, gold)
    assert bins.n_rows.sum() == 20_000
    assert np.all(np.abs(bins.predicted - bins.observed) < bins.high - bins.low)
    assert len(calibration(proba, np.full(20_000, -1)).n_rows) == 0


@given(st.integers(0, 10**6), st.integers(2, 5), st.integers(1, 40))
def test_class_scores_match_scikit_learn_with_blanks_and_unknowns(seed, n_classes, n_rows):
    predicted, gold = np.random.default_rng(seed).integers(-1, n_classes, (2, n_rows))
    gold[0] = 0
    scores, known = class_scores(predicted, gold, n_classes), gold >= 0
    expected = precision_recall_fscore_support(
        gold[known], predicted[known], labels=range(n_classes), zero_division=np.nan
    )
    found = scores.precision, scores.recall, scores.f1, scores.n_true
    np.testing.assert_allclose(found, expected)
    assert scores.macro_f1 == pytest.approx(expected[2][expected[3] > 0].mean())
    assert scores.accuracy == pytest.approx((predicted == gold)[known].mean())
    assert scores.confusion[:, -1].sum() == (predicted[known] == -1).sum()


@pytest.mark.parametrize("n_rows", [40, 400])
def test_the_interval_of_f1_covers_the_truth(n_rows):
    rng, cells = np.random.default_rng(0), np.array([0.7, 0.05, 0.1, 0.15])  # gold by predicted
    truth = 2 * cells[3] / (2 * cells[3] + cells[1] + cells[2])
    draws = (np.divmod(rng.choice(4, n_rows, p=cells), 2) for _ in range(500))
    low, high = np.transpose([class_scores(p, g, 2).f1_interval[1] for g, p in draws])
    assert 0.92 < ((low <= truth) & (truth <= high)).mean() < 0.99


def test_the_coverage_curve_counts_the_rows_at_or_above_each_threshold():
    rng = np.random.default_rng(0)
    proba, gold = rng.dirichlet([1, 1, 1], 200), rng.integers(-1, 3, 200)
    labeled = rng.random(200) < 0.9
    curve = coverage_curve(proba, gold, labeled)
    for at in (0, 50, 80):
        kept = labeled & (proba.max(axis=1) >= curve.min_confidence[at])
        assert curve.coverage[at] == pytest.approx(kept.mean())
        assert curve.expected[at] == pytest.approx(proba[kept].max(axis=1).mean())
        is_right = (proba.argmax(axis=1) == gold)[kept & (gold >= 0)]
        assert curve.low[at] < curve.accuracy[at] == pytest.approx(is_right.mean())
    assert np.isnan(coverage_curve(proba, np.full(200, -1)).accuracy).all()
    assert not len(coverage_curve(proba, gold, np.zeros(200, bool)).coverage)
