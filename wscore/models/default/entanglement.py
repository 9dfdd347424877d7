"""How far dependencies can be trusted, given how much LFs go together in other ways."""

from __future__ import annotations

import numpy as np

from wscore.models.default.estimator import Estimate
from wscore.structure.copies import Similarity

MIN_EFFECT = 0.25
"""The least share of its fitted effect that a dependency chosen by the user gets."""

# The variance that the average LF's firing shares with others, at which no factor can be fitted.
_ENTANGLED = 0.35


class Entanglement:
    """The squared correlations between LFs, in sum. It keeps no matrix of keywords × keywords."""

    def __init__(self, similarity: Similarity, fitted: Estimate) -> None:
        self._coverage, self._share = coverage, share = similarity.coverage, similarity.share
        self._doubt, self._learned = fitted.doubt, fitted.learned
        self._copies = np.flatnonzero(similarity.copies)
        variances = coverage * (1 - coverage)
        self._scales = (variances > 1e-12) / np.maximum(variances, 1e-12)
        voters = np.flatnonzero(similarity.n_own > 1)[: len(fitted.unexplained)]
        self._voter = np.full(len(share), -1)
        self._voter[voters] = np.arange(len(voters))
        self._unexplained = np.zeros((len(voters) + 1,) * 2)  # the last place is for keywords
        self._unexplained[:-1, :-1] = fitted.unexplained

        together, weights = similarity.together, share * self._scales
        means, precision = weights * coverage, together.dtype  # a wider type would copy the matrix
        shared = np.einsum("jk,jk,k->j", together, together, weights.astype(precision)) @ weights
        shared += (means @ coverage) ** 2 - 2 * means @ (together @ means.astype(precision))
        shared += share[voters] @ fitted.unexplained @ share[voters]
        j, k = np.divmod(self._copies, max(len(share), 1))
        among_copies = self._sums(j, k, together[j, k]).sum(axis=0)
        self._totals = np.array([share.sum() ** 2, shared]) - among_copies
        self._ceiling = max(float(self._separability(np.zeros(2))), fitted.identified)

    def are_copies(self, j: np.ndarray, k: np.ndarray) -> np.ndarray:
        """Whether the LFs of each pair are near-copies."""
        return np.isin(j * len(self._share) + k, self._copies)

    def described(self, j: np.ndarray, k: np.ndarray, together: np.ndarray) -> np.ndarray:
        """(n, 2) what a dependency on each pair accounts for. Both vote on the share `together`."""
        both_ways = self._sums(j, k, together) + self._sums(k, j, together)
        return both_ways * ~self.are_copies(j, k)[:, None]

    def described_by(self, j: np.ndarray, k: np.ndarray, together: np.ndarray) -> np.ndarray:
        """(2,) the sum of `described` over the distinct pairs among these."""
        pairs = np.minimum(j, k) * len(self._share) + np.maximum(j, k)
        return self.described(j, k, together)[np.unique(pairs, return_index=True)[1]].sum(axis=0)

    def sureness(self, described: np.ndarray, gold_share: float) -> np.ndarray:
        """From 0 to 1, the share of their effect that dependencies which account for this earn.

        They are fitted to the independent model's labels, so they are no surer than those.
        `gold_share` is the share of rows with a gold label.
        """
        sure = np.minimum(self._separability(described) * (1 - self._doubt), self._ceiling)
        return np.maximum(sure * self._learned, gold_share)

    def _separability(self, described: np.ndarray) -> np.ndarray:
        n_pairs, shared = (self._totals - described).T
        # Only the pairs that are left out can show a misfit, so they stand for all pairs.
        total = shared * (self._totals[0] + 1) / (n_pairs + 1)
        return np.clip(1 - total / max(self._share.sum(), 1) / _ENTANGLED, 0, 1)

    def _sums(self, j: np.ndarray, k: np.ndarray, together: np.ndarray) -> np.ndarray:
        """(n, 2) how much each ordered pair counts, and that times its squared correlation."""
        shared = (together - self._coverage[j] * self._coverage[k]) ** 2
        shared = shared * self._scales[j] * self._scales[k]
        shared += self._unexplained[self._voter[j], self._voter[k]]
        weights = self._share[j] * self._share[k]
        return np.column_stack([weights, weights * shared])
