"""Votes as numbers, and the rank-one pattern that the hidden class leaves in their moments."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import inv

from wscore.factors.products import compact, dense_product
from wscore.votes import Votes

RIDGE = 1e-4  # added to a correlation matrix's diagonal, so that copied LFs can be inverted


class ClassView(NamedTuple):
    """The votes on one yes-or-no question, from the LFs whose answer varies."""

    target: int  # the class that is "yes"
    lfs: np.ndarray  # (m,) positions among all LFs
    values: sparse.csr_array  # (n_rows, m)
    mean: np.ndarray  # (m,)
    sd: np.ndarray  # (m,)
    correlation: np.ndarray  # (m, m)


def signed_votes(votes: Votes) -> sparse.csr_array:
    """(n_rows, n_lfs) two-class votes as +1 for class 1, −1 for class 0 and 0 for abstaining."""
    return votes.one_hot[:, 1::2] - votes.one_hot[:, ::2]


def second_moments(values: sparse.csr_array, counts: np.ndarray | None = None) -> np.ndarray:
    """(m, m) M = E[λλᵀ] over the rows of `values`, each standing for `counts` rows."""
    counts = np.ones(values.shape[0]) if counts is None else counts
    sums = dense_product(values.T.tocsr(), sparse.diags_array(counts, dtype=float) @ values)
    sums /= counts.sum()
    return sums


def class_views(votes: Votes, counts: np.ndarray) -> Iterator[ClassView]:
    """One view of signed votes for two classes; for more, one of each class against the rest.

    Against the rest, a vote is 1 for the class and 0 otherwise. Counting other classes' votes as
    −1 would make LFs agree within "the rest", which is a mixture.
    """
    if not counts.sum():
        return
    if votes.n_classes == 2:
        yield _view(1, signed_votes(votes), counts)
        return
    by_vote = votes.one_hot.tocsc()
    for target in range(votes.n_classes):
        yield _view(target, by_vote[:, target :: votes.n_classes].tocsr(), counts)


def _view(target: int, values: sparse.csr_array, counts: np.ndarray) -> ClassView:
    mean = values.T @ counts / counts.sum()
    variance = abs(values).T @ counts / counts.sum() - mean**2
    lfs = np.flatnonzero(variance > 1e-12)
    values, mean, sd = values[:, lfs], mean[lfs], np.sqrt(variance[lfs])
    correlation = second_moments(values, counts)
    correlation -= np.outer(mean, mean)
    correlation /= np.outer(sd, sd)
    return ClassView(target, lfs, values, mean, sd, correlation)


def inverse(covariance: np.ndarray) -> np.ndarray:
    """Σ⁻¹, finite even when some LFs are combinations of others."""
    ridged = np.array(covariance, float)
    ridged[np.diag_indices_from(ridged)] *= 1 + RIDGE
    return inv(ridged.T, overwrite_a=True, check_finite=False).T


def leading_direction(products: np.ndarray, known: np.ndarray) -> np.ndarray:
    """(m,) the top eigenvector of the known entries, by power iteration.

    If those entries are aᵢaⱼ and connect all the LFs, it has the signs of a, or those of −a.
    """
    if not known.any():
        return np.zeros(len(known))
    times, sizes = known_part(products, known), np.einsum("jk,jk->j", np.abs(products), known)
    # An uneven start cannot be orthogonal to the answer through some symmetry of the votes.
    direction = 1 + sizes + np.linspace(0, 0.01, len(known))
    for _ in range(200):
        image = times(direction)
        # Adding a multiple of the vector itself keeps a negative eigenvalue from winning.
        image += (np.linalg.norm(image) / np.linalg.norm(direction) + 1e-12) * direction
        previous, direction = direction, image / np.linalg.norm(image)
        if np.abs(direction - previous).max() < 1e-9:
            break
    return direction


def fit_products(products: np.ndarray, known: np.ndarray, start: np.ndarray) -> np.ndarray:
    """(m,) z that brings zᵢzⱼ closest to the known products, by least squares from `start`."""
    times, summed, z = known_part(products, known), known_part(None, known), start
    for _ in range(200):
        # Each zᵢ's best value given the others. Moving all of them the whole way would oscillate.
        step = (times(z) / (summed(z**2) + 1e-12) - z) / 2
        z = z + step
        if np.abs(step).max(initial=0) < 1e-9:
            break
    return z


def known_part(matrix: np.ndarray | None, known: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Multiplication of a vector by the known entries of a matrix, or with None of one of ones.

    Among many LFs nearly all are known. The others are then subtracted, and no copy is made.
    """
    unknown = compact(~known)
    if isinstance(unknown, np.ndarray):
        return np.where(known, 1.0 if matrix is None else matrix, 0.0).dot
    if matrix is None:
        return lambda vector: vector.sum() - unknown @ vector
    entries = unknown.multiply(matrix)
    return lambda vector: matrix @ vector - entries @ vector


def missing_edges(size: int, edges: np.ndarray | None = None) -> np.ndarray:
    """(size, size) true for the pairs of different LFs that the symmetric `edges` does not join."""
    pairs = ~np.eye(size, dtype=bool)
    return pairs if edges is None else pairs & ~edges


def rank_one_misfit(correlation: np.ndarray, known: np.ndarray, n_rows: float) -> float:
    """How much of the known correlations neither one hidden class nor noise explains, 0 to 1."""
    if not (total := np.einsum("jk,jk,jk->", correlation, correlation, known)):
        return 0.0
    direction = leading_direction(correlation, known)
    size = np.sqrt(np.abs(direction @ known_part(correlation, known)(direction)))
    loadings = fit_products(correlation, known, size * direction)
    residual = np.outer(loadings, loadings)
    residual -= correlation
    residual *= known
    # A correlation's sampling variance is about 1 / n_rows. Twice that leaves room for bad luck.
    excess = np.vdot(residual, residual) - 2 * np.count_nonzero(known) / n_rows
    return min(float(np.sqrt(max(excess, 0) / total)), 1)
