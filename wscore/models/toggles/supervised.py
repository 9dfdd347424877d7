"""How a correction from gold labels or a given class balance answers a change in the scores."""

from __future__ import annotations

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from wscore.models.fitting.minimize import minimize
from wscore.probabilities import normalised, with_log_totals

_TOLERANCE = 1e-3  # of log-likelihood


class Correction:
    """A logistic regression that is at its optimum for `scores`, ready to be fitted again.

    Parameters
    ----------
    design : (n_classes * n_rows, n_weights) what each weight adds to the scores.
    counts : (n_rows,) how many rows of each pattern it is fitted to.
    precision : (n_weights,) of its priors.
    """

    def __init__(
        self,
        scores: np.ndarray,
        design: sparse.csr_array,
        counts: np.ndarray,
        precision: np.ndarray,
    ) -> None:
        self._design, self._precision = design, precision
        self._rows = rows = np.flatnonzero(counts)
        self._counts = counts[rows]
        self._used = design[(np.arange(len(scores))[:, None] * scores.shape[1] + rows).ravel()]
        self._by_weight = self._used.T.tocsr()
        proba = normalised(scores.take(rows, axis=1))
        self._targets = self._by_weight @ (proba * self._counts).ravel()
        weighted = self._used.multiply((proba * self._counts).reshape(-1, 1)).tocsr()
        totals = sparse.hstack([sparse.eye_array(len(rows))] * len(scores)) @ weighted
        hessian = self._by_weight @ weighted - totals.T @ totals.multiply(1 / self._counts[:, None])
        self._solve = splu(sparse.csc_array(hessian + sparse.diags_array(precision))).solve

    def apply(self, scores: np.ndarray) -> None:
        """Add to changed (n_classes, n_rows) scores what the new fit would."""
        start = scores.take(self._rows, axis=1)

        def objective(moved: np.ndarray) -> tuple[float, np.ndarray]:
            log_totals, proba = with_log_totals(start + (self._used @ moved).reshape(start.shape))
            pull = self._precision * moved
            value = self._counts @ log_totals - moved @ (self._targets - pull / 2)
            return value, self._by_weight @ (proba * self._counts).ravel() - self._targets + pull

        zeros = np.zeros(len(self._precision))
        moved = minimize(objective, zeros, lambda _: self._solve, _TOLERANCE).point
        scores += (self._design @ moved).reshape(scores.shape)
