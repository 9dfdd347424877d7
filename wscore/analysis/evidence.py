"""What speaks for each candidate's class, and how precise that makes it likely to be."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import betainc, expit, logit

from wscore.analysis.beliefs import Beliefs
from wscore.votes import ABSTAIN

PRIOR_ROWS = 2
"""A candidate's mean label starts from the class balance, as if seen on this many rows."""
GOLD_ROWS = 10
"""The number of gold labels that count as much as the estimate made without them."""
MIN_ROWS = 3
"""Fewer votes are no evidence, however unlikely: one text that is there twice would give two."""
BY_CHANCE = 0.01
"""Votes and gold labels are evidence if chance would give as many less often than this."""
FALSE_DISCOVERIES = 0.05
"""Chance may also account for no more than this share of the candidates that have such evidence."""
MIN_SIMILARITY = 0.4
"""A keyword of the class is evidence if it is this near, and no other class has a nearer one."""
NEARNESS_WEIGHT = 2.3
"""What `Evidence.nearness` adds to a candidate's log odds of being right."""


class Evidence(NamedTuple):
    """Each candidate's likeliest group, and the case for it. Arrays are (n_candidates,)."""

    groups: np.ndarray
    shares: np.ndarray  # (n_candidates, n_groups) the mean belief over the candidate's rows
    balance: np.ndarray  # (n_groups,) the same over all rows
    share: np.ndarray  # that of its own group
    n_for: np.ndarray  # rows with a vote or a gold label for the group
    n_voted: np.ndarray  # and for any class
    overruled: np.ndarray  # the share of its rows with no gold label and another likeliest group
    is_witnessed: np.ndarray  # whether `n_for` is more than chance would give
    nearness: np.ndarray  # by how much the group's nearest keyword is nearer than any other's
    is_near: np.ndarray
    n_gold: np.ndarray
    n_correct: np.ndarray

    def precision(self) -> np.ndarray:
        """An estimate from `share` and `nearness`. It gives way to gold labels as they add up."""
        guess = expit(logit(self.share.clip(0.01, 0.99)) + NEARNESS_WEIGHT * self.nearness)
        return (GOLD_ROWS * guess + self.n_correct) / (GOLD_ROWS + self.n_gold)


def mean_beliefs(occurs: sparse.csr_array, proba: np.ndarray, prior_rows: float) -> np.ndarray:
    """(n_candidates, n_groups) the mean of `proba` over each candidate's rows."""
    sums = occurs @ proba + np.float32(prior_rows) * proba.mean(axis=0)
    return sums / sums.sum(axis=1, keepdims=True)


def weigh_candidates(
    occurs: sparse.csr_array,
    beliefs: Beliefs,
    tally: np.ndarray,
    gold: np.ndarray,
    similarity: np.ndarray | None = None,
) -> Evidence:
    """Gather the evidence.

    Parameters
    ----------
    occurs
        (n_candidates, n_rows) 1.0 where the row holds the candidate.
    beliefs, tally, gold
        For those rows: the guesses, (n_rows, n_classes) counts of votes, and gold labels or -1.
    similarity
        (n_candidates, n_classes) each class's nearest keyword's, if there are embeddings.
    """
    # Topics have many chance followers among the rare words, and no vote can weed those out.
    prior_rows = PRIOR_ROWS if beliefs.measured or tally.any() else max(PRIOR_ROWS, len(gold) / 100)
    shares = mean_beliefs(occurs, beliefs.proba, prior_rows)
    balance = beliefs.proba.mean(axis=0)
    # Where a class has no evidence yet, only a share's rise above the usual one means anything.
    lifts = (shares - balance) / np.maximum(1 - balance, 1e-6)
    groups = (shares if beliefs.measured else lifts).argmax(axis=1)
    labels = np.array([ABSTAIN if label is None else label for label in beliefs.labels])[groups]
    own = labels[:, None] == np.arange(tally.shape[1])

    right = (gold[:, None] == np.arange(tally.shape[1])).astype(np.float32)
    said = np.where((gold != ABSTAIN)[:, None], right, tally > 0)
    said /= np.maximum(said.sum(axis=1, keepdims=True), 1)
    n_said, n_right = occurs @ said, occurs @ right
    n_for, n_voted = (n_said * own).sum(axis=1), n_said.sum(axis=1)
    usual = own @ said.sum(axis=0)
    n_rows = np.diff(occurs.indptr)
    of_rows = _chance_of(n_for, n_rows, usual / len(gold))
    of_voted = _chance_of(n_for, n_voted, usual / max(said.sum(), 1))

    similarity = np.zeros(own.shape) if similarity is None else similarity
    nearest = (similarity * own).max(axis=1)
    nearness = nearest - (similarity * ~own).max(axis=1)
    return Evidence(
        groups=groups,
        shares=shares,
        share=np.take_along_axis(shares, groups[:, None], axis=1)[:, 0],
        balance=balance,
        n_for=n_for,
        n_voted=n_voted,
        overruled=_n_against(occurs, beliefs.proba, gold, groups) / np.maximum(n_rows, 1),
        is_witnessed=_discoveries(np.minimum(of_rows, of_voted)) & (n_for >= MIN_ROWS),
        nearness=nearness,
        is_near=(nearest > MIN_SIMILARITY) & (nearness > 0),
        n_gold=n_right.sum(axis=1),
        n_correct=(n_right * own).sum(axis=1),
    )


def _n_against(
    occurs: sparse.csr_array, proba: np.ndarray, gold: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    """(n_candidates,) the rows with no gold label whose likeliest group is not the candidate's."""
    likeliest = np.eye(proba.shape[1], dtype=np.float32)[proba.argmax(axis=1)]
    likeliest[gold != ABSTAIN] = 0
    counts = occurs @ likeliest
    return counts.sum(axis=1) - counts[np.arange(len(groups)), groups]


def _chance_of(n_found: np.ndarray, n_tries: np.ndarray, rate: np.ndarray) -> np.ndarray:
    """The binomial probability of `n_found` or more. The counts may be fractions."""
    tail = betainc(np.maximum(n_found, 1), np.maximum(n_tries - n_found, 0) + 1, rate.clip(0, 1))
    return np.where(n_found >= 1, tail, 1)


def _discoveries(chances: np.ndarray) -> np.ndarray:
    """Which of many tests pass, by Benjamini and Hochberg's procedure."""
    ordered = np.sort(chances)
    passes = ordered <= FALSE_DISCOVERIES * np.arange(1, len(ordered) + 1) / max(len(ordered), 1)
    return chances <= min(ordered[passes].max(initial=0), BY_CHANCE)
