"""Accuracy without labels: the triplet trick, its two solutions, and its failure near chance."""

from dataclasses import dataclass

import numpy as np

from wscore.experiments.simulator import simulate
from wscore.formats import percent
from wscore.lessons.common import cached, lead, points
from wscore.models.triplet import triplet_accuracies, triplet_sizes
from wscore.structure.moments import second_moments, signed_votes

THIRD_ACCURACIES = (0.5, 0.52, 0.55, 0.6, 0.65, 0.7, 0.8, 0.9)
FIRST, SECOND = 0.8, 0.7
N_SAMPLES = 30
CLOSE = 3.0  # points
USABLE = 10.0  # points
NEAR_ZERO = 2.0  # standard errors


@dataclass(frozen=True)
class Triplet:
    """Three LFs' agreement M = E[λλᵀ], their true accuracies, and those solved from M alone.

    An estimate is NaN where its denominator is exactly zero.
    """

    moments: np.ndarray
    truth: np.ndarray
    estimate: np.ndarray
    n_rows: int

    @property
    def mirror(self) -> np.ndarray:
        """The accuracies under −a, which gives the same M."""
        return 1 - self.estimate

    @property
    def takeaway(self) -> str:
        """How near the estimates came."""
        if np.isnan(self.estimate).any():
            return "Two LFs agree on exactly half of the rows, so the formula divides by zero."
        miss = _largest_miss(self.estimate, self.truth)
        if miss <= CLOSE:
            return (
                f"With no labels at all, agreement on {self.n_rows:,} rows gives every accuracy to "
                f"within {points(miss)}."
            )
        return (
            f"On {self.n_rows:,} rows the worst estimate is off by {points(miss)}. The formula is "
            "exact, but agreement measured on a sample is not: add rows, or use better LFs."
        )

    @property
    def sign_takeaway(self) -> str:
        """Whether taking the LFs to beat chance picked the solution nearer the truth."""
        if (self.truth == 0.5).any():
            return "An LF at 50% has no sign, and makes the formula 0 / 0 for the other two."
        if np.isnan(self.estimate).any():
            return self.takeaway
        mean = round(float(self.truth.mean()), 3)
        chosen, other = (_largest_miss(p, self.truth) for p in (self.estimate, self.mirror))
        opening = f"Both solutions fit the votes equally well. These LFs average {percent(mean)}"
        if mean == 0.5:
            return f"{opening}, exactly chance, so the rule has only noise to choose by."
        if chosen <= other:
            return f"{opening}, and the rule picks the nearer one: off by {points(chosen)} at most."
        return (
            f"{opening}, and the rule picks the mirror image: off by up to {points(chosen)}. "
            "Nothing in the votes can reveal that."
        )


@cached
def solve_triplet(accuracies: tuple[float, ...], n_rows: int) -> Triplet:
    """Simulate three LFs that always vote, and estimate their accuracies from their agreement."""
    truth = simulate(n_rows, 3, accuracy=list(accuracies), coverage=1.0)
    moments = second_moments(signed_votes(truth.votes))
    return Triplet(moments, truth.accuracy, _accuracy(triplet_accuracies(moments)), n_rows)


@dataclass(frozen=True)
class Scatter:
    """(n_accuracies, 3) the 10th, 50th and 90th percentile of LF 1's estimate over samples.

    There is one row for each of LF 3's `THIRD_ACCURACIES`.
    """

    percentiles: np.ndarray
    n_rows: int

    def takeaway(self, third: float) -> str:
        """How much LF 1's estimate varies when LF 3 has the accuracy `third`."""
        low, _, high = self.percentiles[THIRD_ACCURACIES.index(third)]
        opening = (
            f"With LF 3 at {third:.0%}, four samples in five put LF 1 between {percent(low)} and "
            f"{percent(high)}; the truth is {FIRST:.0%}."
        )
        if third == 0.5:
            return f"{opening} At chance the formula is 0 / 0, and no number of rows helps."
        denominator, error = (2 * SECOND - 1) * (2 * third - 1), self.n_rows**-0.5
        size = f"The denominator M₂₃ is {denominator:.2f}, give or take {error:.2f}"
        if lead(high, low) <= USABLE:
            return f"{opening} {size}: far enough from zero."
        if denominator < NEAR_ZERO * error:
            return f"{opening} {size}: too near zero for so few rows."
        return f"{opening} {size}: clear of zero, but every agreement is noisy on so few rows."


@cached
def scatter_near_chance(n_rows: int) -> Scatter:
    """Estimate LF 1's accuracy on many samples of `n_rows`, as LF 3 approaches chance."""
    estimates = [_resampled(third, n_rows) for third in THIRD_ACCURACIES]
    return Scatter(np.nanpercentile(estimates, [10, 50, 90], axis=1).T, n_rows)


def _resampled(third: float, n_rows: int) -> list[float]:
    truth = simulate(N_SAMPLES * n_rows, 3, accuracy=[FIRST, SECOND, third], coverage=1.0)
    patterns, _, inverse = truth.votes.patterns
    values = signed_votes(patterns)
    samples = (np.bincount(rows, minlength=patterns.n_rows) for rows in inverse.reshape(-1, n_rows))
    return [_accuracy(triplet_sizes(second_moments(values, counts)))[0] for counts in samples]


def _accuracy(a: np.ndarray) -> np.ndarray:
    """p = (1 + a) / 2. A noisy denominator can push a past ±1."""
    return (1 + np.clip(a, -1, 1)) / 2


def _largest_miss(estimate: np.ndarray, truth: np.ndarray) -> float:
    return max(abs(lead(*pair)) for pair in zip(estimate, truth, strict=True))
