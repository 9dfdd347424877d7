"""Scores against gold labels, each with the interval that says how much of it is noise.

Gold labels are class indices. Rows whose gold label is -1 are left out of every score.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wscore.downstream.auc import Z_95
from wscore.downstream.auc import roc_auc as roc_auc  # the manual of 0.1 imports it from here
from wscore.probabilities import winners
from wscore.votes import ABSTAIN


@dataclass(frozen=True)
class LabelQuality:
    """How good probabilistic labels are. For the Brier score (0 to 2), lower is better."""

    accuracy: float
    macro_f1: float
    brier: float
    n_rows: int
    interval: tuple[float, float]  # 95%, of the accuracy


class Calibration(NamedTuple):
    """One entry for each bin that holds rows; `pd.DataFrame(c._asdict())` makes a table."""

    predicted: np.ndarray  # mean probability
    observed: np.ndarray  # share of rows on which it came true
    low: np.ndarray  # 95% interval of `observed`
    high: np.ndarray
    n_rows: np.ndarray


@dataclass(frozen=True, eq=False)
class ClassScores:
    """Each class's scores, from 0 to 1 and NaN where no row defines one. Intervals are 95%."""

    confusion: np.ndarray  # (n_classes, n_classes + 1) gold by predicted; the last column is blank
    n_true: np.ndarray  # (n_classes,)
    n_predicted: np.ndarray
    precision: np.ndarray
    recall: np.ndarray
    f1: np.ndarray
    precision_interval: np.ndarray  # (n_classes, 2)
    recall_interval: np.ndarray
    f1_interval: np.ndarray
    macro_f1: float  # over the classes that the gold labels have
    accuracy: float


class CoverageCurve(NamedTuple):
    """What is left at each threshold; `pd.DataFrame(c._asdict())` makes a table."""

    min_confidence: np.ndarray  # ascending from 0
    coverage: np.ndarray  # share of all rows that keep their label
    accuracy: np.ndarray  # on those of them that have a gold label; NaN if none has
    low: np.ndarray  # 95% interval of `accuracy`
    high: np.ndarray
    expected: np.ndarray  # their mean confidence, which needs no gold label


def wilson_interval(n_correct: Any, n_rows: Any, z: float = Z_95) -> tuple[Any, Any]:
    """Wilson's score interval for a share, for numbers or arrays. No rows give (0, 1).

    >>> [round(float(end), 2) for end in wilson_interval(1, 1)]
    [0.21, 1.0]
    """
    n_wrong = n_rows - n_correct
    half = z * np.sqrt(n_correct * n_wrong / np.maximum(n_rows, 1e-12) + z * z / 4)
    total = n_rows + z * z
    return (n_correct + z * z / 2 - half) / total, 1 - (n_wrong + z * z / 2 - half) / total


def label_quality(proba: np.ndarray, gold: np.ndarray, covered: np.ndarray) -> LabelQuality | None:
    """Score (n_rows, n_classes) probabilities on the `covered` rows that have a gold label.

    Give every model the same `covered`, so that none gains by skipping hard rows. Tied classes
    each get part of a row, and macro-F1 is over the classes that occur. None with no rows.
    """
    rows = np.flatnonzero(covered & (gold != ABSTAIN))
    if not len(rows):
        return None
    proba, gold = proba.take(rows, axis=0), gold[rows]
    truth = (np.arange(len(rows)), gold)
    predicted = winners(proba)
    n_right = np.bincount(gold, predicted[truth], minlength=proba.shape[1])
    n_true = np.bincount(gold, minlength=proba.shape[1])
    f1 = 2 * n_right[n_true > 0] / (n_true + predicted.sum(axis=0))[n_true > 0]
    low, high = wilson_interval(n_right.sum(), len(rows))
    return LabelQuality(
        accuracy=float(n_right.sum() / len(rows)),
        macro_f1=float(f1.mean()),
        brier=float((np.square(proba).sum() - 2 * proba[truth].sum()) / len(rows) + 1),
        n_rows=len(rows),
        interval=(float(low), float(high)),
    )


def class_scores(predicted: np.ndarray, gold: np.ndarray, n_classes: int) -> ClassScores:
    """Precision, recall and F1 of (n_rows,) predicted classes. A blank, -1, counts as a miss.

    The intervals are Wilson's. F1 is 2J / (1 + J), where J is the share of right rows among those
    that have the class in either column, so its interval is that of J, transformed.

    >>> class_scores(np.array([0, 0, 1, -1]), np.array([0, 1, 1, 1]), 2).f1.round(2).tolist()
    [0.67, 0.5]
    """
    rows = gold != ABSTAIN
    columns = np.where(predicted[rows] == ABSTAIN, n_classes, predicted[rows])
    cells = gold[rows].astype(np.intp) * (n_classes + 1) + columns
    confusion = np.bincount(cells, minlength=n_classes * (n_classes + 1)).reshape(n_classes, -1)
    n_right, n_true = confusion.diagonal(), confusion.sum(axis=1)
    n_predicted = confusion[:, :-1].sum(axis=0)
    f1 = _share(2 * n_right, n_true + n_predicted)
    overlap = np.column_stack(wilson_interval(n_right, n_true + n_predicted - n_right))
    return ClassScores(
        confusion=confusion,
        n_true=n_true,
        n_predicted=n_predicted,
        precision=_share(n_right, n_predicted),
        recall=_share(n_right, n_true),
        f1=f1,
        precision_interval=np.column_stack(wilson_interval(n_right, n_predicted)),
        recall_interval=np.column_stack(wilson_interval(n_right, n_true)),
        f1_interval=2 * overlap / (1 + overlap),
        macro_f1=float(_share(f1[n_true > 0].sum(), (n_true > 0).sum())),
        accuracy=float(_share(n_right.sum(), n_true.sum())),
    )


def coverage_curve(
    proba: np.ndarray, gold: np.ndarray, labeled: np.ndarray | None = None
) -> CoverageCurve:
    """Coverage against accuracy, at each hundredth of confidence that a `labeled` row has."""
    rows = np.ones(len(proba), bool) if labeled is None else labeled
    confidence, gold = proba[rows].max(axis=1), gold[rows]
    thresholds = np.arange(100) / 100
    steps = thresholds.searchsorted(confidence, side="right") - 1

    def at_or_above(weights: np.ndarray | None = None) -> np.ndarray:
        return np.cumsum(np.bincount(steps, weights)[::-1])[::-1]

    n_kept, n_gold = at_or_above(), at_or_above(gold != ABSTAIN)
    n_right = at_or_above(proba[rows].argmax(axis=1) == gold)
    return CoverageCurve(
        thresholds[: len(n_kept)],
        _share(n_kept, len(proba)),
        _share(n_right, n_gold),
        *wilson_interval(n_right, n_gold),
        _share(at_or_above(confidence), n_kept),
    )


def calibration(
    proba: np.ndarray, gold: np.ndarray, covered: np.ndarray | None = None, n_bins: int = 10
) -> Calibration:
    """Probabilities against how often they come true, in bins of equal width.

    For two classes the probability is the second class's; for more, the predicted class's.
    """
    rows = gold != ABSTAIN if covered is None else covered & (gold != ABSTAIN)
    proba, gold = proba[rows], gold[rows]
    if proba.shape[1] == 2:
        claimed, came_true = proba[:, 1], gold == 1
    else:
        claimed, came_true = proba.max(axis=1), winners(proba)[np.arange(len(gold)), gold]
    bins = np.minimum((claimed * n_bins).astype(int), n_bins - 1)
    _, bins, n_rows = np.unique(bins, return_inverse=True, return_counts=True)
    n_true = np.bincount(bins, came_true)
    low, high = wilson_interval(n_true, n_rows)
    return Calibration(np.bincount(bins, claimed) / n_rows, n_true / n_rows, low, high, n_rows)


def _share(part: Any, whole: Any) -> np.ndarray:
    return part / np.where(whole > 0, whole, np.nan)
