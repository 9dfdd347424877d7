"""How often each LF is right, and how far the votes can show that.

The posterior flatters an LF wherever it votes alone, since there it is its own judge.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from wscore.models.base import implied_accuracy
from wscore.models.default.independent import IndependentFit
from wscore.votes import Votes

MIN_CHECKS = 10
"""An LF's accuracy is unknown until this many of its votes meet other LFs or gold labels."""

# Where the likelihood is not trusted, no number of votes says more than this many gold labels.
_WORTH = 6.0
# There, an estimate moves this far towards the typical LF's: with no checks, and with many.
_SHRINKAGE = (0.7, 0.1)
# And the typical LF's implied lead over guessing is this much too large.
_FLATTERY = 0.15


class Accuracy(NamedTuple):
    """(n_lfs,) estimates, each worth as much as `n_labels` gold labels, or 0 if it is unknown."""

    mean: np.ndarray
    n_labels: np.ndarray

    def interval(self) -> np.ndarray:
        """(n_lfs, 2) the middle 90% of the Beta distribution of that mean and size, or NaN."""
        from scipy.special import betaincinv  # slower to import than a fit is to run

        mean = self.mean.clip(1e-3, 1 - 1e-3)[:, None]
        size = np.where(self.n_labels > 0, self.n_labels, np.nan)[:, None]
        ends = betaincinv(mean * size, (1 - mean) * size, [0.05, 0.95])
        return np.c_[np.minimum(ends[:, 0], self.mean), np.maximum(ends[:, 1], self.mean)]


def estimate_accuracy(
    votes: Votes,
    counts: np.ndarray,
    independent: IndependentFit,
    posterior: np.ndarray,
    labels: np.ndarray,
) -> Accuracy:
    """Judge each LF by the posterior and by (n_rows, n_classes) counts of gold labels."""
    n_votes, trust = independent.cast.sum(axis=1) * counts.sum(), independent.estimate.trust
    n_checks = np.minimum(independent.met * counts.sum(), n_votes)

    implied, chance = implied_accuracy(votes, counts, posterior), 1 / votes.n_classes
    weights = np.sqrt(n_votes) * independent.share
    typical = np.nan_to_num(implied) @ weights / (weights.sum() + 1e-300)
    typical += _FLATTERY * (chance - typical)
    checked = n_checks / (n_checks + MIN_CHECKS)
    mean = implied + (1 - trust) * np.interp(checked, (0, 1), _SHRINKAGE) * (typical - implied)
    # A check is only as good as the other LF's vote.
    size = 1 / (2 / (n_checks + 2 * _WORTH) + (1 - trust) / _WORTH)
    size = np.maximum(size, _WORTH * (1 - trust))

    n_gold = 0.0
    if labels.any():
        rows, lfs, classes = votes.entries
        n_gold = votes.fired.T @ labels.sum(axis=1)
        n_right = np.bincount(lfs, labels[rows, classes], votes.n_lfs)
        mean, size = (mean * size + n_right) / (size + n_gold), size + n_gold
    return Accuracy(mean, size * (n_checks + n_gold >= MIN_CHECKS))
