"""Accuracies from agreement alone: three independent LFs determine each other's."""

from __future__ import annotations

import numpy as np

from wscore.models.moments.model import MomentModel, Question
from wscore.structure.moments import known_part, leading_direction, missing_edges

MAX_PARTNERS = 60  # with more LFs than this, triplets are completed from the strongest ones
NOISE_MARGIN = 2.0  # standard errors by which a denominator must differ from zero


class TripletModel(MomentModel):
    """Estimate each LF's accuracy from the triplets it is in, with no likelihood to fit.

    It works on correlations, which factor where raw moments do not: for LFs that abstain, vote for
    one class only, or meet unequal classes. Triplets with a dependent pair are left out.

    Parameters
    ----------
    dependencies : pairs that are not independent given the class. Factor types are ignored.
    class_balance : (n_classes,) the share of each class. By default it is estimated.
    """

    def _loadings(self, question: Question) -> np.ndarray:
        moments, edges, error = question.correlation, question.linked, question.n_rows**-0.5
        loadings = triplet_accuracies(moments, edges, NOISE_MARGIN * error)
        if question.fits:
            return _polished(loadings, question, 3 * error)
        return np.abs(_polished(np.abs(loadings), question, 3 * error))


def triplet_accuracies(
    moments: np.ndarray, edges: np.ndarray | None = None, floor: float = 0.0
) -> np.ndarray:
    """(m,) a with Mᵢⱼ = aᵢaⱼ and Σa > 0, or NaN for an LF that is in no usable triplet.

    For M = E[λλᵀ] and votes of ±1, aⱼ = E[λⱼy] = 2pⱼ − 1. For a covariance matrix,
    aⱼ = Cov(λⱼ, y) / sd(y).

    Parameters
    ----------
    edges : (m, m) symmetric, true for the pairs that are dependent.
    floor : triplets whose denominator is no further from zero than this are left out.

    >>> a = np.array([0.8, 0.6, -0.2])
    >>> triplet_accuracies(np.outer(a, a)).round(6).tolist()
    [0.8, 0.6, -0.2]
    """
    sizes = triplet_sizes(moments, edges, floor)
    return recover_signs(moments, sizes, edges) * sizes


def triplet_sizes(
    moments: np.ndarray, edges: np.ndarray | None = None, floor: float = 0.0
) -> np.ndarray:
    """(m,) |aⱼ| = √(MᵢⱼMⱼₖ / Mᵢₖ), as the median over triplets, which outvotes a few bad ones."""
    known = missing_edges(len(moments), edges)
    strength = np.einsum("jk,jk->j", np.sqrt(np.abs(moments)), known)
    partners = np.argsort(-strength, kind="stable")[:MAX_PARTNERS]
    masked = np.where(known[:, partners], moments[:, partners], np.nan)
    i, k = np.nonzero(np.triu(np.abs(masked[partners]) > floor))
    if not len(i):
        return np.full(len(moments), np.nan)
    squares = masked.take(i, axis=1)
    squares *= masked.take(k, axis=1)
    squares /= masked[partners[i], k]
    squares.sort(axis=1)  # NaN sorts last
    n_triplets = np.isfinite(squares).sum(axis=1, keepdims=True)
    middle = np.take_along_axis(squares, np.hstack([(n_triplets - 1) // 2, n_triplets // 2]), 1)
    return np.sqrt(np.maximum(middle.mean(axis=1), 0))


def recover_signs(
    moments: np.ndarray, sizes: np.ndarray, edges: np.ndarray | None = None
) -> np.ndarray:
    """(m,) ±1 with sign(Mᵢⱼ) = sign(aᵢ) sign(aⱼ) wherever it matters most.

    a and −a fit M equally well. The tie is broken by taking LFs to beat chance on the whole.
    """
    sizes = np.nan_to_num(sizes)
    # Capped at what the class can explain, one dependent pair cannot decide every sign.
    capped = np.outer(sizes, sizes)
    np.clip(moments, -capped, capped, out=capped)
    direction = leading_direction(capped, missing_edges(len(moments), edges))
    signs = np.where(direction < 0, -1.0, 1.0)
    return signs if signs @ sizes >= 0 else -signs


def _polished(loadings: np.ndarray, question: Question, cap: float) -> np.ndarray:
    """A few steps towards Mᵢⱼ = aᵢaⱼ over all independent pairs, no pair pulling more than `cap`.

    The median is wasteful on few rows, where these steps are least squares. On many rows the cap
    is tiny, so a dependency that nobody declared still cannot move the answer.
    """
    known, a = missing_edges(len(loadings), question.linked), np.nan_to_num(loadings)
    summed = known_part(None, known)
    for _ in range(3):
        residual = np.outer(-a, a)
        residual += question.correlation
        residual.clip(-cap, cap, out=residual)
        a = a + known_part(residual, known)(a) / (2 * summed(a**2) + cap)
    return np.where(np.isnan(loadings), np.nan, a)
