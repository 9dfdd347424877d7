"""Correct a posterior with what the user knows: a few gold labels, or the class balance."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wscore.models.default.independent import IndependentFit
from wscore.models.default.terms import Terms
from wscore.models.fitting.minimize import minimize
from wscore.probabilities import classes_first, softmax, winners, with_log_totals
from wscore.votes import Votes

# Prior precisions of the corrections to the log of the overall scale, to an LF's log-odds and to
# the class term, where the votes alone could not be trusted at all.
_PRECISIONS = np.array([3.0, 1.0, 6.0])
# Even a trusted fit yields to enough gold labels.
_MIN_DOUBT = 0.05
# Fewer labels than this could be luck, so they count for less than their number.
_FEW = 20
_TOLERANCE = 1e-6


class GoldFit(NamedTuple):
    """The corrected terms, the factor on their evidence, and the precision of each correction."""

    terms: Terms
    scale: float
    precision: np.ndarray  # for each LF, then each class


def fit_gold(
    terms: Terms, votes: Votes, labels: np.ndarray, trust: float, identified: float
) -> GoldFit:
    """Logistic regression on the labelled rows, with the present posterior as its prior.

    It may rescale all the evidence, and move each LF's weight and the class term. Being
    conditional on the votes, it is not misled if rows were picked for labelling by their votes.

    Parameters
    ----------
    labels : (n_rows, n_classes) how many of the rows that each row stands for have each label.
    trust, identified : from 0 to 1, how sure the present weights and class term are.
    """
    known = np.flatnonzero(labels.any(axis=1))
    votes, labels = votes.take(known), labels[known]
    counts, evidence, n_lfs = labels.sum(axis=1), terms.evidence(votes), votes.n_lfs
    evidence -= evidence.mean(axis=1, keepdims=True)
    rows, lfs, classes = votes.entries
    doubt = 1 + _MIN_DOUBT - np.array([trust, trust, identified])
    precision = np.repeat(_PRECISIONS / doubt, [1, n_lfs, votes.n_classes])
    precision *= 1 + (_FEW / counts.sum()) ** 2

    def unpack(point: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        return np.exp(point[0]), point[1 : 1 + n_lfs], point[1 + n_lfs :]

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        scale, by_lf, by_class = unpack(point)
        proba = softmax(scale * evidence + votes.tally(by_lf) + terms.class_term + by_class)
        errors = proba * counts[:, None] - labels
        gradient = np.concatenate(
            [
                [scale * np.vdot(errors, evidence)],
                np.bincount(lfs, errors[rows, classes], n_lfs),
                errors.sum(axis=0),
            ]
        )
        loss = -np.vdot(labels, np.log(proba + 1e-300))
        return loss + precision @ point**2 / 2, gradient + precision * point

    n_rows = counts.sum()
    curvature = precision + np.r_[n_rows, counts @ votes.fired, labels.sum(axis=0)] / 5
    start = np.zeros(len(precision))
    best = minimize(objective, start, lambda _: lambda vector: vector / curvature, _TOLERANCE)
    scale, by_lf, by_class = unpack(best.point)
    return GoldFit(terms.scaled(scale).shifted(by_lf, by_class), scale, precision[1:])


def match_balance(
    terms: Terms, votes: Votes, counts: np.ndarray, independent: IndependentFit, balance: np.ndarray
) -> Terms:
    """Make the rows' probabilities average to `balance`.

    That a class is rare says nothing against the rows that its keywords find, as long as it has
    room for them. Those keywords gain what the class term loses, and the other rows give way.
    """
    change = _matched(terms, votes, counts, balance).class_term - terms.class_term
    wins = winners(softmax(terms.evidence(votes) + terms.class_term))
    claimed = (counts * votes.covered) @ wins / max(counts.sum(), 1)
    gain = np.minimum(change.max() - change, np.log(balance.max() / balance))
    # A class that wins twice the rows that it has is wrong on most of them.
    gain *= np.interp(claimed / balance, (1.5, 3), (1, 0))
    cast = independent.cast
    is_keyword = np.count_nonzero(cast, axis=1) == 1
    # Keywords that fire together share the gain.
    alone = cast.sum(axis=1) / np.maximum(independent.agreeing, 1e-300, dtype=float)
    by_lf = np.where(is_keyword, alone, 0) * gain[cast.argmax(axis=1)]
    return _matched(terms.shifted(by_lf, change), votes, counts, balance)


def _matched(terms: Terms, votes: Votes, counts: np.ndarray, balance: np.ndarray) -> Terms:
    """Move the class term so that the rows' probabilities average to `balance`."""
    evidence, n_rows = classes_first(terms.evidence(votes)), counts.sum()
    centre = np.log(balance)

    def objective(class_term: np.ndarray) -> tuple[float, np.ndarray]:
        log_totals, proba = with_log_totals(evidence + class_term[:, None])
        pull = class_term - centre  # a unit prior, which matters only on a handful of rows
        value = counts @ log_totals - n_rows * balance @ class_term
        return value + pull @ pull / 2, proba @ counts - n_rows * balance + pull

    curvature = 1 + n_rows * balance / 2
    best = minimize(objective, centre, lambda _: lambda vector: vector / curvature, _TOLERANCE)
    return replace(terms, class_term=best.point)
