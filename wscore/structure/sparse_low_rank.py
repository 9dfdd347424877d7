"""Learn the dependency graph by splitting the inverse covariance into sparse and rank-one parts.

Were the class observed, the votes' inverse covariance would be zero off the graph. Hiding the
class subtracts a rank-one matrix from it: Σ⁻¹ = S − zzᵀ.
"""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from wscore.errors import InputError
from wscore.structure.moments import (
    ClassView,
    class_views,
    fit_products,
    inverse,
    leading_direction,
    missing_edges,
    second_moments,
)
from wscore.votes import Votes, require_votes


class Edge(NamedTuple):
    """Two LFs that depend on each other given the class."""

    lf_j: str
    lf_k: str
    strength: float  # partial correlation of their signed votes: above 0 when they agree


@dataclass(frozen=True)
class Structure:
    """A learned graph. The matrices are (n_lfs, n_lfs), scaled so that they lie within ±1.

    ``precision ≈ sparse − rank_one``, and what is left is too weak to be an edge. An LF whose
    vote never varies has zeros throughout. With more than two classes each entry comes from the
    class, against the rest, in which it is largest.
    """

    names: tuple[str, ...]
    precision: np.ndarray
    sparse: np.ndarray
    rank_one: np.ndarray
    edges: list[Edge]  # strongest first


def learn_structure(votes: Votes, threshold: float = 0.04) -> Structure:
    """Find the pairs of LFs whose partial correlation, given the class, is more than noise.

    Parameters
    ----------
    threshold : the weakest partial correlation that counts as an edge, however many rows show it.
    """
    require_votes(votes)
    if not isinstance(threshold, Real) or not 0 < threshold <= 1:
        raise InputError(f"threshold must be above 0 and at most 1, not {threshold!r}.")
    distinct, counts, _ = votes.patterns
    # A little more than the largest of n_lfs² / 2 standard normal errors.
    n_errors = np.sqrt(4 * np.log(max(votes.n_lfs, 2))) + 0.5
    parts = np.zeros((3, votes.n_lfs, votes.n_lfs))
    for view in class_views(distinct, counts):
        precision = inverse(view.correlation)
        # The split is finer than the answer, or z could hide one edge by bending a few other pairs.
        noise = np.maximum(n_errors * _standard_errors(view, counts), threshold / 4)
        sparse, z = split_sparse_rank_one(precision, noise)
        sparse[np.abs(sparse) < (threshold - 1e-9) * _scale(sparse)] = 0
        found = np.array([precision, sparse, np.outer(z, z)]) / _scale(sparse)
        block = (slice(None), *np.ix_(view.lfs, view.lfs))
        parts[block] = np.where(np.abs(found) > np.abs(parts[block]), found, parts[block])
    precision, sparse, rank_one = parts.clip(-1, 1)
    edges = [
        Edge(votes.names[j], votes.names[k], float(-sparse[j, k]))
        for j, k in np.argwhere(np.triu(sparse, 1))
    ]
    edges.sort(key=lambda edge: -abs(edge.strength))
    return Structure(votes.names, precision, sparse, rank_one, edges)


def split_sparse_rank_one(
    precision: np.ndarray, threshold: ArrayLike
) -> tuple[np.ndarray, np.ndarray]:
    """S (m, m) and z (m,) with precision ≈ S − zzᵀ, and S zero where it would be below `threshold`.

    Minimises the sum over pairs of min((r / threshold)², 1), where r is the pair's entry of
    precision + zzᵀ as a partial correlation. So an edge has a fixed price, and is not shrunk.
    `threshold` is one number, or (m, m) with one for each pair.
    """
    size = len(precision)
    scaled = precision / _scale(precision)
    pairs, limits = missing_edges(size), np.asarray(threshold)
    # Among few LFs one strong edge can pass for the class, so also start with it set aside.
    largest = np.sort(np.abs(scaled[np.triu_indices(size, 1)]))[::-1]
    cuts = [np.inf, *(largest[n - 1] for n in sorted({1, size // 2}) if 0 < n <= len(largest))]
    fits = [_alternate(scaled, pairs & (np.abs(scaled) < cut), limits) for cut in cuts]
    costs = [np.minimum((_partial(scaled, z) / limits)[pairs] ** 2, 1).sum() for z in fits]
    best = fits[int(np.argmin(costs))]
    z = best * np.sqrt(np.diag(precision))
    kept = ~pairs | (np.abs(_partial(scaled, best)) > limits)
    return np.where(kept, precision + np.outer(z, z), 0.0), z


def _alternate(precision: np.ndarray, missing: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """Fit z to the missing edges and choose the edges given z, in turn, strongest edges first."""
    pairs = missing_edges(len(precision))
    z = fit_products(-precision, missing, 0.5 * leading_direction(-precision, missing))
    cut = np.inf
    for _ in range(30):
        residual = np.abs(_partial(precision, z)) / limits
        cut = max(0.7 * min(cut, residual[missing].max(initial=0)), 1)
        previous, missing = missing, pairs & (residual <= cut)
        if cut == 1 and np.array_equal(missing, previous):
            break
        z = fit_products(-precision, missing, z)
    return z


def _standard_errors(view: ClassView, counts: np.ndarray) -> np.ndarray:
    """(m, m) of each correlation: 1 / √n_rows, and more where a few rows carry all of it."""
    # A standardised vote squared is a constant, plus a part that is zero where the LF abstains.
    constant = (view.mean / view.sd) ** 2
    varying = (abs(view.values) - view.values.multiply(2 * view.mean)).multiply(view.sd**-2)
    fourth = second_moments(varying.tocsr(), counts) + 1 - np.outer(1 - constant, 1 - constant)
    return np.sqrt(np.maximum(fourth, 1) / counts.sum())


def _partial(precision: np.ndarray, z: np.ndarray) -> np.ndarray:
    full = precision + np.outer(z, z)
    return full / _scale(full)


def _scale(matrix: np.ndarray) -> np.ndarray:
    root = np.sqrt(np.diag(matrix))
    return np.outer(root, root)
