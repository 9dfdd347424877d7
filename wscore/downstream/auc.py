"""ROC-AUC and its change, with 95% intervals. Rows whose gold label is -1 are left out."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from wscore.errors import InputError, require
from wscore.votes import ABSTAIN

Z_95 = 1.959963984540054


@dataclass(frozen=True)
class Auc:
    """A ROC-AUC, from 0 to 1 and higher is better, with what `auc_change` needs to pair it."""

    value: float
    interval: tuple[float, float]  # 95%
    n_rows: int
    gold: np.ndarray = field(repr=False, compare=False)  # (n_all_rows,) as given
    influence: np.ndarray = field(repr=False, compare=False)  # (n_rows,) each row's pull on value
    ranks: np.ndarray = field(repr=False, compare=False)  # (n_rows,) 0 to 1, in the row's class

    @property
    def nbytes(self) -> int:
        """Memory held."""
        return self.gold.nbytes + self.influence.nbytes + self.ranks.nbytes


@dataclass(frozen=True)
class AucChange:
    """Two ROC-AUCs on the same rows."""

    before: float
    after: float
    interval: tuple[float, float]  # 95%, of after - before, paired over the same rows
    n_rows: int

    @property
    def change(self) -> float:
        """After minus before."""
        return self.after - self.before

    @property
    def significant(self) -> bool:
        """Whether the interval leaves out zero."""
        return self.interval[0] > 0 or self.interval[1] < 0


def roc_auc(scores: np.ndarray, gold: np.ndarray) -> Auc | None:
    """ROC-AUC of (n_rows, n_classes) scores, or None unless two classes occur in `gold`.

    Of two classes the second is positive, and `scores` may be its (n_rows,) scores alone. With
    more, this is the mean over the classes that occur of each against the rest.

    The interval spans DeLong's, which follows the data, and a score interval from the class
    counts alone, which stays wide where a small sample happens to be ranked perfectly.

    >>> roc_auc(np.array([0.1, 0.4, 0.35, 0.8]), np.array([0, 0, 1, 1])).value
    0.75
    """
    scores, gold = np.asarray(scores), np.array(gold, dtype=np.int16)
    rows = np.flatnonzero(gold != ABSTAIN)
    scores, known = scores.take(rows, axis=0), gold[rows]
    sizes = np.bincount(known)
    present = np.flatnonzero(sizes)
    if len(present) < 2 or np.isnan(scores).any():
        return None
    if scores.ndim == 1 or scores.shape[1] == 2:
        margin = scores if scores.ndim == 1 else scores[:, 1].astype(float) - scores[:, 0]
        by_class = np.array([-margin.astype(float), margin])
    else:
        by_class = np.ascontiguousarray(scores.T)
    value, influence, ranks = 0.0, np.zeros(len(rows)), np.zeros(len(rows))
    for label in present:
        area, pull, own, places = _one_against_rest(by_class[label], known == label)
        value += area
        influence += pull
        ranks[own] = places
    value, influence = value / len(present), influence / len(present)
    low, high = _score_interval(value, sizes[present])
    half = Z_95 * _delong_variance(influence, known) ** 0.5
    interval = (max(min(low, value - half), 0.0), min(max(high, value + half), 1.0))
    return Auc(value, interval, len(rows), gold, influence, ranks)


def auc_change(before: Auc, after: Auc) -> AucChange:
    """The change between two ROC-AUCs on the same rows, with DeLong's paired 95% interval."""
    for auc in (before, after):
        require(auc, Auc, "Each ROC-AUC", "Give `evaluation.roc_auc`, which needs gold labels.")
    if not np.array_equal(before.gold, after.gold):
        raise InputError("These ROC-AUCs come from different rows. Score both on the same rows.")
    known = before.gold[before.gold != ABSTAIN]
    sizes = np.bincount(known)
    sizes = sizes[sizes > 0]
    variance = _delong_variance(after.influence - before.influence, known)
    # A small sample may miss the rows on which the two differ. Allow for one more row that
    # moves as far as any seen; on large samples this term vanishes.
    farthest = np.abs(after.ranks - before.ranks).max()
    variance += farthest**2 * np.square(1 / sizes).mean()
    change, half = after.value - before.value, float(Z_95 * variance**0.5)
    interval = (max(change - half, -1.0), min(change + half, 1.0))
    return AucChange(before.value, after.value, interval, before.n_rows)


def _one_against_rest(
    scores: np.ndarray, positive: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    """The AUC, each row's influence on it, and the positive rows with their ranks from 0 to 1.

    A tie counts a half.
    """
    order, n_rows = np.argsort(scores), len(scores)
    ordered, own = scores[order], np.flatnonzero(positive[order])
    n_positive, n_negative = len(own), n_rows - len(own)
    starts, stops = (ordered.searchsorted(ordered[own], side) for side in ("left", "right"))
    # A positive row is half below the rows that it ties with, and wholly below those after them.
    positives_below = np.bincount(np.append(starts, stops), minlength=n_rows)[:n_rows].cumsum() / 2
    all_below = (starts + stops) / 2
    negatives_below = all_below - positives_below[own]
    value = float(negatives_below.sum() / (n_positive * n_negative))
    pull, influence = (1 - value - positives_below / n_positive) / n_negative, np.empty(n_rows)
    pull[own] = (negatives_below / n_negative - value) / n_positive
    influence[order] = pull
    return value, influence, order[own], all_below / n_rows


def _delong_variance(influence: np.ndarray, gold: np.ndarray) -> float:
    """Variance of a sum of influences, with the number of rows in each class held fixed."""
    sizes = np.maximum(np.bincount(gold), 1)
    squares = np.bincount(gold, influence**2) - np.bincount(gold, influence) ** 2 / sizes
    return max(float((squares * sizes / np.maximum(sizes - 1, 1)).sum()), 0.0)


def _score_interval(value: float, sizes: np.ndarray) -> tuple[float, float]:
    """The true AUCs from which `value` lies within 1.96 standard errors, given the class sizes.

    The variance is Hanley and McNeil's, made symmetric in the two classes as Newcombe did.
    """
    n_rows, n_classes = int(sizes.sum()), len(sizes)
    scale = float((1 / (sizes * (n_rows - sizes))).sum()) / (n_classes * (n_classes - 1))

    def end(outside: float) -> float:
        inside = value
        for _ in range(30):
            auc = (inside + outside) / 2
            shared = (n_rows / 2 - 1) * ((1 - auc) / (2 - auc) + auc / (1 + auc))
            if (auc - value) ** 2 <= Z_95**2 * scale * auc * (1 - auc) * (1 + shared):
                inside = auc
            else:
                outside = auc
        return inside

    return end(0.0), end(1.0)
