"""The E-step of the default model: from a point to the expected number of rows of each class.

A point is (1 + n_slots, n_classes): the class term, then the votes' scores. Totals have the same
shape: the rows of each class in all, then those with each vote.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy import sparse

from wscore.factors.slots import Slots
from wscore.probabilities import FEW_CLASSES, classes_first, normalise
from wscore.votes import Votes

_MANY_CELLS = 2_000_000  # patterns times classes, above which the E-step is in single precision

Expectation = Callable[[np.ndarray], np.ndarray]


def expectation(votes: Votes, counts: np.ndarray, slots: Slots) -> Expectation:
    """The function from a point to its totals, for rows that stand for `counts` rows each."""
    one_hot = slots.one_hot(votes)
    if votes.n_classes > FEW_CLASSES and (np.diff(slots.lfs) > 0).all():
        return _of_keywords(one_hot, counts, slots)
    return _of_any_votes(one_hot, counts, votes.n_classes)


def _of_any_votes(one_hot: sparse.csr_array, counts: np.ndarray, n_classes: int) -> Expectation:
    precision = np.float32 if len(counts) * n_classes > _MANY_CELLS else float
    one_hot, counts = one_hot.astype(precision, copy=False), counts.astype(precision, copy=False)
    by_slot = one_hot.T

    def totals(point: np.ndarray) -> np.ndarray:
        point = point.astype(precision, copy=False)
        scores = classes_first(one_hot @ point[1:])
        scores += point[0, :, None]
        expected = normalise(scores)
        expected *= counts
        return np.vstack([np.einsum("yi->y", expected, dtype=float), by_slot @ expected.T])

    return totals


def _of_keywords(one_hot: sparse.csr_array, counts: np.ndarray, slots: Slots) -> Expectation:
    """The same with no array of rows × classes, where every LF votes for one class.

    There a point has no class term, and a vote scores for its own class alone. So all classes with
    no vote on a row share one probability, and the few others are held as an excess over that.
    """
    with_all = sparse.vstack([np.ones((1, len(counts))), one_hot.T], format="csr")
    places, shape = np.arange(len(slots) + 1), (len(slots), slots.n_classes)

    def totals(point: np.ndarray) -> np.ndarray:
        own = point[places[1:], slots.classes]
        excess = one_hot @ sparse.csr_array((own, slots.classes, places), shape)
        rows = np.repeat(np.arange(len(counts)), np.diff(excess.indptr))
        top = np.zeros(len(counts))
        np.maximum.at(top, rows, excess.data)
        unvoted = np.exp(-top)
        odds = np.exp(excess.data - top[rows]) - unvoted[rows]
        scale = counts / (slots.n_classes * unvoted + np.bincount(rows, odds, len(counts)))
        excess.data = odds * scale[rows]
        return (with_all @ excess).toarray() + (with_all @ (unvoted * scale))[:, None]

    return totals
