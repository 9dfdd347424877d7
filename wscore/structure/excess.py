"""Score tests of whether two LFs' votes go together more than the class explains.

Given the class, an LF is right, wrong or silent. Independent LFs fill the four cells in which both
vote (right-right, right-wrong, wrong-right, wrong-wrong) at the product of their rates, and each
factor type predicts its own pattern of departures from that.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from wscore.factors.definitions import FACTORS, factor_value
from wscore.factors.overlaps import MOST_PAIRS, Overlaps, Shortlist, count_overlaps
from wscore.votes import ABSTAIN, Votes

# On many rows every pair departs a little from independence. Allowing this much spread in the
# weights of unrelated pairs keeps them from counting as dependencies.
BACKGROUND_WEIGHT = 0.04
# Where only some pairs are tested, all those of this many LFs are, to show what is typical.
_N_BROADEST = 100
_BLOCK_CELLS, _GATHERED_CELLS = 2**19, 2**15


class PairTests(NamedTuple):
    """One entry for each ordered pair of LFs that ever vote on the same row, and was tested."""

    j: np.ndarray  # (n_pairs,) positions
    k: np.ndarray
    n_both: np.ndarray  # rows where both vote
    n_expected: np.ndarray  # the same, were they independent given the class
    n_same: np.ndarray  # rows where both give the same vote
    evidence: np.ndarray  # (n_factors, n_pairs) standard errors in favour of a positive weight
    crowding: float  # the share by which a typical pair fires together more than expected
    n_pairs: int  # tested or not

    @property
    def significant(self) -> float:
        """Evidence that chance seldom gives even the luckiest of this many pairs."""
        return max(float(np.sqrt(2 * np.log(3 * self.n_pairs + 1))), 4.0)

    def strongest(self) -> np.ndarray:
        """(n_pairs,) the highest evidence over factor types and both directions."""
        best = self.evidence.max(axis=0)
        return np.maximum(best, best[np.lexsort((self.j, self.k))])

    def plain_factors(self) -> np.ndarray:
        """(n_pairs,) reinforcing for a pair that mostly agrees, and otherwise fixing."""
        agree = 2 * self.n_same >= self.n_both
        return np.where(agree, FACTORS.index("reinforcing"), FACTORS.index("fixing"))


def pair_tests(
    votes: Votes, posterior: np.ndarray, counts: np.ndarray, most: int | None = MOST_PAIRS
) -> PairTests:
    """Test every factor type on every pair, with `posterior` standing in for the class.

    The posterior may split each class into kinds of row: its column c is of class c % n_classes.
    Of more than `most` pairs, only those that are furthest from chance are tested.
    """
    cast = votes.cast(counts)
    broad = np.isin(np.arange(votes.n_lfs), np.argsort(-cast.sum(axis=1))[:_N_BROADEST])
    shortlist = _shortlist(votes, posterior, counts, cast, broad, most)
    j, k, n_both, n_same, k_right, both_right = shortlist.pairs
    j_right = shortlist.pairs.j_right
    neither = n_both - j_right - k_right + both_right
    observed = np.array([[both_right, j_right - both_right], [k_right - both_right, neither]])
    typical = slice(None) if shortlist.cutoffs is None else broad[j] & broad[k]
    sizes, rates = class_rates(votes, posterior, counts)

    def over_classes(of_j: np.ndarray, of_k: np.ndarray) -> np.ndarray:
        """For each pair, the sum over rows of the product of two (n_lfs, n_classes, ...) terms."""
        weighted = np.einsum("ly...,y->ly...", of_j, sizes)
        width = int(np.prod(of_j.shape[1:]))
        return pair_products(weighted.reshape(-1, width), of_k.reshape(-1, width), j, k)

    states = range(2)
    expected = np.array(
        [[over_classes(rates[..., s], rates[..., t]) for t in states] for s in states]
    )
    spread = rates[..., None] * (np.eye(2) - rates[..., None, :])  # covariance of (right, wrong)

    def covariance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Of two contrasts, once each LF's own rates have been fitted."""
        return over_classes(
            np.einsum("su,lyst,tv->lyuv", first, spread, second, optimize=True), spread
        )

    both = np.ones((2, 2))
    n_expected = expected.sum(axis=(0, 1))
    crowding = _common_excess((n_both - n_expected)[typical], covariance(both, both)[typical])
    evidence = np.empty((len(FACTORS), len(j)))
    for position, factor in enumerate(FACTORS):
        contrast = factor_contrast(factor)
        excess = np.tensordot(contrast, observed - expected) - crowding * covariance(contrast, both)
        variance = (1 + crowding) * covariance(contrast, contrast)
        second, third = (np.tensordot(contrast**power, expected) for power in (2, 3))
        evidence[position] = _standard_errors(excess, variance, third / (second + 1e-12))
    return PairTests(j, k, n_both, n_expected, n_same, evidence, crowding, shortlist.n_pairs)


def factor_contrast(factor: str) -> np.ndarray:
    """(2, 2) the part of a factor that no change in the two LFs' own rates can imitate."""
    states = np.array([1, 0, ABSTAIN])  # right, wrong and silent when the class is 1
    table = factor_value(factor, states[:, None], states[None, :], 1).astype(float)
    return table[:2, :2] - table[:2, 2:] - table[2:, :2] + table[2, 2]


def pair_products(of_j: np.ndarray, of_k: np.ndarray, j: np.ndarray, k: np.ndarray) -> np.ndarray:
    """``(of_j @ of_k.T)[j, k]`` for ascending j, with no matrix of LFs × LFs."""
    products = np.empty(len(j))
    if len(j) * 32 < len(of_j) * len(of_k):  # gathering a few rows costs less
        for start in range(0, len(j), step := _GATHERED_CELLS // of_k.shape[1] + 1):
            part = slice(start, start + step)
            products[part] = np.einsum("pw,pw->p", of_j[j[part]], of_k[k[part]])
        return products
    for start in range(0, len(of_j), step := max(_BLOCK_CELLS // max(len(of_k), 1), 1)):
        part = slice(*np.searchsorted(j, [start, start + step]))
        products[part] = (of_j[start : start + step] @ of_k.T)[j[part] - start, k[part]]
    return products


def _shortlist(
    votes: Votes,
    posterior: np.ndarray,
    counts: np.ndarray,
    cast: np.ndarray,
    broad: np.ndarray,
    most: int | None,
) -> Shortlist:
    """The pairs that meet or agree far more or less often than chance, and the `broad` LFs'."""
    rows, _, classes = votes.entries
    parts = np.hsplit(posterior, posterior.shape[1] // votes.n_classes)
    right = np.sum([part[rows, classes] for part in parts], axis=0)
    roots = np.sqrt(cast.sum(axis=1)) / max(counts.sum(), 1) ** 0.25
    has_voters = ((cast > 0).sum(axis=1) > 1).any()

    def interest(pairs: Overlaps) -> list[np.ndarray]:
        # The root of a count has about the same spread whatever the count's mean.
        chance = roots[pairs.j] * roots[pairs.k]
        meeting = np.abs(np.sqrt(pairs.n_both) - chance)
        measures = [meeting, 1.0 * (broad[pairs.j] & broad[pairs.k])]
        if has_voters:
            measures.append((2 * pairs.n_same - pairs.n_both) / np.sqrt(pairs.n_both))
        return measures

    return count_overlaps(votes, counts.astype(float), right, interest, most)


def class_rates(
    votes: Votes, posterior: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(n_classes,) rows in each class, and (n_lfs, n_classes, 2) shares right and wrong in it."""
    mass = posterior * counts[:, None]
    sizes = mass.sum(axis=0)
    rows, lfs, classes = votes.entries
    cells, n_cells = lfs * votes.n_classes + classes, votes.n_lfs * votes.n_classes
    parts = np.hsplit(mass, mass.shape[1] // votes.n_classes)
    sums = [np.bincount(cells, part[rows, classes], n_cells) for part in parts]
    right = np.hstack([part.reshape(votes.n_lfs, votes.n_classes) for part in sums])
    rates = np.stack([right, votes.fired.T @ mass - right], axis=-1)
    return sizes, np.clip(rates / np.maximum(sizes, 1e-12)[:, None], 0, 1)


def _common_excess(excess: np.ndarray, variance: np.ndarray) -> float:
    """How much more than expected a typical pair fires together, as all do on long texts."""
    measured = variance > 5
    # The zeros keep a project's only few pairs from being taken as typical.
    return max(float(np.median([*excess[measured] / variance[measured], *np.zeros(12)])), 0.0)


def _standard_errors(excess: np.ndarray, variance: np.ndarray, skew: np.ndarray) -> np.ndarray:
    """The signed root of a Poisson-like deviance, which is excess / sd on common cells.

    On rare cells it is far smaller: three rows where 0.1 were expected are not nine errors away.
    """
    variance = np.maximum(variance, 0) + 0.05
    # Only the long tail is corrected, and a symmetric contrast's tails are still those of counts.
    step = np.maximum(skew * np.sign(excess), 0.25)
    ratio = step * np.abs(excess) / variance
    deviance = 2 * variance / step**2 * ((1 + ratio) * np.log1p(ratio) - ratio)
    inflation = 1 + BACKGROUND_WEIGHT**2 * variance
    return np.sign(excess) * np.sqrt(np.maximum(deviance, 0) / inflation)
