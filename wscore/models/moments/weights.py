"""From each LF's correlation with the class to a class balance and a posterior's weights."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.special import expit, logit

from wscore.factors.slots import Slots
from wscore.structure.copies import linked_groups
from wscore.structure.moments import ClassView, missing_edges
from wscore.votes import Votes

ASSUMED_ACCURACY = 0.7  # among equal classes, of an LF about which the votes say nothing
PRIOR_VOTES = 10.0  # overlapping votes that the assumed accuracy is worth
MAX_LOG_ODDS = 4.0  # moments can put an accuracy at or past 1; no vote counts for more than this
BALANCE_ERROR = 0.03  # the largest standard error at which a class's share counts as known


class PosteriorWeights(NamedTuple):
    """The terms of a log-linear posterior, and what they say about each LF."""

    class_term: np.ndarray  # (n_classes,)
    accuracy: np.ndarray  # (n_lfs,)
    confusion: np.ndarray  # (n_slots, n_classes)
    estimated_accuracy: np.ndarray  # (n_lfs,) NaN for an LF that never votes
    estimated: np.ndarray  # (n_lfs,) false where the accuracy is assumed
    opposed: np.ndarray  # (n_lfs,) true where votes count against their own class


def class_share(
    view: ClassView, loadings: np.ndarray, edges: np.ndarray, counts: np.ndarray
) -> float:
    """The share of the view's class, or NaN if the votes leave it open.

    For three independent standardised votes E[abc] is the product of their loadings and the
    skewness of the class, (1 − 2π) / √(π(1 − π)). Pooling LFs into three teams cuts the noise.
    """
    loadings, chosen = np.nan_to_num(loadings), list[int]()
    for lf in np.argsort(-np.abs(loadings), kind="stable"):
        if loadings[lf] and not edges[lf, chosen].any():
            chosen.append(lf)
    if len(chosen) < 3:
        return np.nan
    teams = np.zeros((len(loadings), 3))
    teams[chosen, np.arange(len(chosen)) % 3] = loadings[chosen]
    weights = teams / (teams**2).sum(axis=0) / view.sd[:, None]
    products = (view.values @ weights - view.mean @ weights).prod(axis=1)
    skew = np.average(products, weights=counts)
    error = np.sqrt(np.average((products - skew) ** 2, weights=counts) / counts.sum())
    low, share, high = (0.5 - s / (2 * np.hypot(s, 2)) for s in (skew + error, skew, skew - error))
    return float(np.clip(share, 0.005, 0.995)) if high - low < 2 * BALANCE_ERROR else np.nan


def vote_covariances(
    view: ClassView, loadings: np.ndarray, edges: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """(2, m) Cov(the LF casts −1 or +1, that vote is right) / sd(class).

    The two add up to the signed vote's covariance. How they share it depends on whether firing at
    all goes with the class, which shows in how it goes with the other LFs' votes.
    """
    fired, n_rows = abs(view.values), counts.sum()
    coverage = fired.T @ counts / n_rows
    signed = loadings * view.sd
    firing = np.sign(view.mean) * signed  # true of an LF that casts only one of the two
    lfs = np.flatnonzero(~np.isclose(np.abs(view.mean), coverage, rtol=1e-9, atol=0))
    with_votes = (fired[:, lfs].T @ view.values.multiply(counts[:, None] / n_rows)).toarray()
    with_votes -= np.outer(coverage[lfs], view.mean)
    others = missing_edges(len(loadings), edges)[lfs] * np.nan_to_num(loadings)
    firing[lfs] = np.einsum("jk,jk,k->j", with_votes, others, 1 / view.sd)
    firing[lfs] /= np.vecdot(others, others) + 1e-12
    return np.array([signed - firing, signed + firing]) / 2


def discounts(view: ClassView, loadings: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """(m,) the share of its weight that each LF keeps: 1 on its own, 1 / n among n copies.

    It is the LF's weight in the best linear guess of the class from its linked group, over the
    weight that it would have were the group independent.
    """
    loadings = np.nan_to_num(loadings)
    _, group = linked_groups(edges)
    kept = np.ones(len(group))
    for linked in np.flatnonzero(np.bincount(group) > 1):
        lfs = np.flatnonzero(group == linked)
        own, spread = loadings[lfs], np.sqrt(1 - loadings[lfs] ** 2)
        within = view.correlation[np.ix_(lfs, lfs)]
        within -= np.outer(own, own)
        within /= np.outer(spread, spread)
        # Noise can make this matrix indefinite, and copies make it singular.
        values, vectors = eigh(within.T, overwrite_a=True, check_finite=False, driver="evd")
        alone = own / spread
        together = vectors @ (vectors.T @ alone / np.maximum(values, 0.05))
        kept[lfs] = np.divide(together, alone, out=np.ones(len(lfs)), where=alone != 0)
    return np.clip(kept, 0, 2)


def posterior_weights(
    votes: Votes,
    counts: np.ndarray,
    slots: Slots,
    covariances: np.ndarray,
    discount: np.ndarray,
    balance: np.ndarray,
) -> PosteriorWeights:
    """Naive Bayes weights, in which a wrong vote falls on the other classes by their shares.

    `covariances` and `discount` are (n_lfs, n_classes), by LF and vote.
    """
    one_hot, n_rows = slots.one_hot(votes), counts.sum()
    n_cast, n_overlapping = counts @ one_hot, (counts * (votes.n_votes > 1)) @ one_hot
    covariance, share = covariances[slots.lfs, slots.classes], balance[slots.classes]
    known = np.isfinite(covariance) & (slots.per_lf(n_overlapping)[slots.lfs] > 0)
    lift = np.where(known, covariance, 0) * np.sqrt(share * (1 - share)) * n_rows / n_cast
    trust = np.where(known, n_cast / (n_cast + PRIOR_VOTES), 0)
    extra = np.log(slots.n_classes - 1)
    assumed_odds = logit(ASSUMED_ACCURACY) + extra
    assumed = expit(logit(share) + assumed_odds)
    precision = trust * np.clip(share + lift, 0, 1) + (1 - trust) * assumed
    log_odds = np.clip(logit(precision) - logit(share), -MAX_LOG_ODDS, MAX_LOG_ODDS + extra)
    precision = expit(logit(share) + log_odds)

    right = slots.signs > 0
    given_vote = np.where(
        right, precision[:, None], np.outer((1 - precision) / (1 - share), balance)
    )
    n_fired = slots.per_lf(n_cast)
    estimated = slots.per_lf(known.astype(float)) > 0
    # An assumed accuracy is no ground for reading anything into an LF's silence.
    voted = slots.per_lf(n_cast[:, None] * np.where(known[:, None], given_vote, balance))
    silence = _silence_scores(n_rows * balance - voted, n_rows - n_fired, balance)
    kept = discount[slots.lfs, slots.classes]
    silence *= _lf_means(slots, kept, n_cast)[:, None]

    scores = (kept * log_odds)[:, None] * right - silence[slots.lfs]
    accuracy = np.where(n_fired > 0, _lf_means(slots, kept * log_odds, n_cast), assumed_odds) / 2
    return PosteriorWeights(
        class_term=np.log(balance) + silence.sum(axis=0),
        accuracy=accuracy,
        confusion=scores - accuracy[slots.lfs, None] * slots.signs,
        estimated_accuracy=np.where(n_fired > 0, _lf_means(slots, precision, n_cast), np.nan),
        estimated=estimated,
        opposed=accuracy < -0.05,
    )


def _silence_scores(mass: np.ndarray, n_silent: np.ndarray, balance: np.ndarray) -> np.ndarray:
    """(n_lfs, n_classes) log P(class | silent) / P(class), from the rows that votes leave over."""
    mass, n_silent = np.maximum(mass, 0), np.maximum(n_silent, 0)[:, None]
    mass *= n_silent / (mass.sum(axis=1, keepdims=True) + 1e-12)
    lift = (mass / balance + PRIOR_VOTES) / (n_silent + PRIOR_VOTES)
    return np.maximum(np.log(lift), -MAX_LOG_ODDS)


def _lf_means(slots: Slots, values: np.ndarray, n_cast: np.ndarray) -> np.ndarray:
    """(n_lfs,) the mean of a per-slot value over each LF's votes, and 0 if it has none."""
    return slots.per_lf(n_cast * values) / np.maximum(slots.per_lf(n_cast), 1e-300)
