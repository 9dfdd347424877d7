"""Accuracies of dependent LFs, from the zeros that their graph leaves in an inverse covariance."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.linalg import solve

from wscore.errors import InputError
from wscore.formats import listed
from wscore.models.moments.model import MomentModel, Question
from wscore.structure.copies import linked_groups
from wscore.structure.moments import fit_products, inverse, leading_direction, missing_edges


class InverseCovarianceModel(MomentModel):
    """Estimate accuracies for a given graph of dependencies, by completing a rank-one matrix.

    `fit` raises `InputError` if the graph leaves too few independent pairs for a unique answer.

    Parameters
    ----------
    dependencies : the graph's edges. Factor types are ignored.
    class_balance : (n_classes,) the share of each class. By default it is estimated.
    """

    def _loadings(self, question: Question) -> np.ndarray:
        check_identifiable(question.edges, question.names)
        if len(gaps := open_pairs(question.edges)):
            self._note(
                "The estimates are approximate: the inverse covariance has exact zeros only if "
                "every two LFs in a linked group are joined, and these are not: "
                f"{_pair_names(gaps, question.names)}."
            )
        loadings = class_covariances(question.correlation, question.edges)
        if question.fits:
            return loadings
        # Under a wrong graph one tight cluster can pass for the class, so go only half the way
        # from LFs that are all alike.
        typical = question.correlation.mean(where=missing_edges(len(loadings), question.edges))
        return (np.abs(loadings) + np.sqrt(max(typical, 0))) / 2


def class_covariances(covariance: np.ndarray, edges: np.ndarray | None = None) -> np.ndarray:
    """(m,) u = Cov(λ, y) / sd(y) = Σz / √(1 + zᵀΣz), with the sign that makes Σu > 0.

    Parameters
    ----------
    covariance : (m, m) Σ, the covariance of the LFs.
    edges : (m, m) symmetric, true for the dependent pairs. See `check_identifiable`.
    """
    z = complete_rank_one(inverse(covariance), edges)
    u = covariance @ z / np.sqrt(1 + z @ covariance @ z)
    return u if u.sum() >= 0 else -u


def complete_rank_one(precision: np.ndarray, edges: np.ndarray | None = None) -> np.ndarray:
    """(m,) z, up to its sign, that makes Σ⁻¹ + zzᵀ zero on every missing edge.

    The linear equations in logarithms give a start. They trust a tiny, noisy entry as much as a
    large one, so least squares on the entries themselves finishes the job.
    """
    missing = missing_edges(len(precision), edges)
    sizes = solve_log_sizes(precision, missing)
    products = -precision
    signs = np.where(leading_direction(products, missing) < 0, -1, 1)
    return fit_products(products, missing, signs * sizes)


def solve_log_sizes(precision: np.ndarray, missing: np.ndarray) -> np.ndarray:
    """(m,) |z| from log zᵢ² + log zⱼ² = log (Σ⁻¹)ᵢⱼ² on the `missing` edges, by least squares."""
    matrix = np.square(precision, dtype=float)
    matrix += 1e-18
    targets = np.einsum("jk,jk->j", np.log(matrix, out=matrix), missing)
    matrix[:] = missing  # now that of the normal equations
    np.fill_diagonal(matrix, missing.sum(axis=1))
    return np.exp(solve(matrix.T, targets, overwrite_a=True, check_finite=False) / 2)


def check_identifiable(edges: np.ndarray, names: Sequence[str]) -> None:
    """Refuse a graph of three LFs or more under which the accuracies have no unique solution."""
    if blocking := blocking_edges(edges):
        raise InputError(
            "These dependencies leave too few independent pairs to determine the accuracies: "
            f"{_pair_names(blocking, names)}. Remove some of them, add labeling functions that "
            "are independent of these, or use the default model."
        )


def blocking_edges(edges: np.ndarray) -> list[tuple[int, int]]:
    """The edges that keep the graph of missing edges from being connected with an odd cycle.

    Empty if the graph is identifiable. Otherwise at least one of them has to go.
    """
    missing = missing_edges(len(edges), edges)
    n_parts, part = linked_groups(missing)
    if n_parts > 1:
        smallest = part == np.bincount(part).argmin()
        return _pairs(smallest[:, None] != smallest)
    # Spread out from one LF in steps of two. That reaches all others only through an odd cycle.
    side = np.arange(len(edges)) == 0
    while ((reached := side | (missing @ (missing @ side))) != side).any():
        side = reached
    return [] if side.all() else _pairs(edges & (side[:, None] == side))


def open_pairs(edges: np.ndarray) -> np.ndarray:
    """(n, 2) pairs linked through other LFs but not joined. Their zeros are inexact."""
    _, group = linked_groups(edges)
    return np.argwhere(np.triu(~edges & (group[:, None] == group), 1))


def _pairs(mask: np.ndarray) -> list[tuple[int, int]]:
    return [(j, k) for j, k in np.argwhere(np.triu(mask, 1)).tolist()]


def _pair_names(pairs: list[tuple[int, int]] | np.ndarray, names: Sequence[str]) -> str:
    """A long chain leaves a million open pairs, so the rest are only counted."""
    return listed((f"“{names[j]}” with “{names[k]}”" for j, k in pairs), total=len(pairs))
