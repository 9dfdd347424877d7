"""Refit the weights of one pair of LFs, with all others held, for many toggles at once.

Changing those weights by δ multiplies the field by exp(δ · T), where T depends on the pair alone.
So log Z changes by log E[exp(δ · T)], which needs only the pair's table of ten cells. The present
weights are at their optimum, and that leaves a small convex problem for each toggle. It is the
whole problem if no other dependency touches the pair.
"""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy import sparse

from wscore.factors.field import Field
from wscore.factors.graph import FactorValues, Graph
from wscore.factors.pair_table import ACCURACY_CELLS, FACTOR_CELLS, FIRING_CELLS, pair_tables
from wscore.memo import cached_property
from wscore.models.fitting.weights import FIXED, Weights
from wscore.votes import Votes

# The order of a toggle's weights: two accuracies, two firing rates, the new factor, then the
# factors that the pair has already.
_ACCURACY, _FIRING, _NEW, _PRESENT = slice(0, 2), slice(2, 4), 4, slice(5, None)
_MAX_STEPS = 40
_MAX_STEP = 1.0  # weights are logarithms, so Newton's step cannot be trusted further
_SETTLED = 1e-4


class Toggles:
    """Dependencies that are each to be toggled alone, beside those that a model has.

    Attributes
    ----------
    graph, factors : the toggled dependencies, and their values on the votes.
    present : (n, m) the places in the model's graph of the factors on each one's pair, then -1.
    removed : (n, m) which of those the toggle turns off.
    added : (n,) whether it turns a factor on.
    """

    def __init__(self, votes: Votes, model_graph: Graph, graph: Graph) -> None:
        self.votes, self.model_graph, self.graph = votes, model_graph, graph
        self.factors = FactorValues(graph, votes)
        self.model_factors = FactorValues(model_graph, votes)
        by_pair = defaultdict(list)
        for place, pair in enumerate(_pairs(model_graph)):
            by_pair[pair].append(place)
        lists = [by_pair.get(pair, []) for pair in _pairs(graph)]
        self.present = np.full((len(graph), max(map(len, lists), default=0)), -1)
        for row, places in zip(self.present, lists, strict=True):
            row[: len(places)] = places
        own = model_graph.places(graph.j, graph.k, graph.factors)
        self.added, self.removed = own < 0, self.among_present(own)

    @cached_property
    def by_cell(self) -> sparse.csc_array:
        """(n_classes * n_rows, n_lfs) 1 where an LF votes for that class on that row."""
        votes, (rows, lfs, classes) = self.votes, self.votes.entries
        cells = classes.astype(np.intp) * votes.n_rows + rows
        shape = votes.n_classes * votes.n_rows, votes.n_lfs
        return sparse.csc_array((np.ones(len(rows)), (cells, lfs)), shape)

    @cached_property
    def _cells(self) -> dict[int, np.ndarray]:
        """The rows of `by_cell` at which each toggled LF votes."""
        columns = {lf: self.votes.column(lf) for lf in np.union1d(self.graph.j, self.graph.k)}
        n_rows = self.votes.n_rows
        return {lf: one.classes.astype(np.intp) * n_rows + one.rows for lf, one in columns.items()}

    def among_present(self, places: np.ndarray) -> np.ndarray:
        """(n, m) true at each toggle's one place in the model's graph, unless that is -1."""
        return (self.present == places[:, None]) & (self.present >= 0)

    def of_present(self, values: np.ndarray, otherwise: bool | int = 0) -> np.ndarray:
        """(n, m) the values of `present`, given one for each dependency of the model."""
        return np.append(values, otherwise)[self.present]

    def add_change(self, scores: np.ndarray, at: int, change: Change, share: float = 1.0) -> None:
        """Add a share of one toggle's change to contiguous (n_classes, n_rows) scores."""
        scores += share * change.class_term[at, :, None]
        lfs = self.graph.j[at], self.graph.k[at]
        for lf, accuracy in zip(lfs, change.accuracy[at], strict=True):
            np.add.at(scores.ravel(), self._cells[lf], 2 * share * accuracy)
        self.factors.add_scores(scores, at, share * change.new[at])
        for place, weight in zip(self.present[at], change.present[at], strict=True):
            if weight:
                self.model_factors.add_scores(scores, place, share * weight)


class Change(NamedTuple):
    """How each of n toggles moves the weights."""

    accuracy: np.ndarray  # (n, 2) θ of j and k
    new: np.ndarray  # (n,) μ of the factor that is turned on
    present: np.ndarray  # (n, m) μ of those that the pair has
    class_term: np.ndarray  # (n, n_classes), or (n, 1) if it is the same for all


def refit_pairs(
    toggles: Toggles,
    field: Field,
    unary: np.ndarray,
    weights: np.ndarray,
    mass: np.ndarray,
    precision: Weights,
    held: np.ndarray | bool = False,
) -> Change:
    """The changes that minimise the penalised negative log-likelihood of soft labels.

    Parameters
    ----------
    field, unary, weights : the model's field, at its optimum.
    mass : (n_classes, n_rows) each row's count, shared out by its soft label.
    precision : of the priors on accuracy, firing and, for each toggle, its pair's dependencies.
    held : the model's dependencies whose weights stay as they are.
    """
    graph, model_graph, n = toggles.graph, toggles.model_graph, len(toggles.graph)
    backward = (toggles.of_present(model_graph.j) != graph.j[:, None]).astype(int)
    present = FACTOR_CELLS[backward, toggles.of_present(model_graph.factors).astype(int)]
    now = toggles.of_present(weights)
    tables = pair_tables(
        field, unary, weights, graph.j, graph.k, np.einsum("nm,nmc->nc", now, present)
    )
    own = np.broadcast_to(np.vstack([ACCURACY_CELLS, FIRING_CELLS]), (n, 4, 10))
    statistics = np.hstack([own, FACTOR_CELLS[0, graph.factors, None], present]).astype(float)
    sizes = mass.sum(axis=1) if field.n_given > 1 else np.array([mass.sum()])

    stiffness = np.empty(statistics.shape[:2])
    stiffness[:, _ACCURACY], stiffness[:, _FIRING] = precision.accuracy, precision.firing
    stiffness[:, _NEW] = np.where(toggles.added, precision.dependency, FIXED)
    is_free = ~toggles.of_present(np.broadcast_to(held, len(weights)), True) & ~toggles.removed
    stiffness[:, _PRESENT] = np.where(is_free, np.reshape(precision.dependency, (-1, 1)), FIXED)
    start = np.zeros(stiffness.shape)
    start[:, _PRESENT] = -now * toggles.removed

    targets = np.einsum("ndc,nc->nd", statistics, sizes @ tables)
    targets[:, _NEW] = toggles.factors.lift_totals(mass)
    targets[:, _NEW] += toggles.factors.floor_totals(mass.sum(axis=0))
    moved = _minimize(tables, statistics, sizes, targets, stiffness, start)
    log_z = np.log(_tilted(tables, statistics, moved).sum(axis=2))
    return Change(moved[:, _ACCURACY], moved[:, _NEW], moved[:, _PRESENT], -log_z)


def _minimize(
    tables: np.ndarray,
    statistics: np.ndarray,
    sizes: np.ndarray,
    targets: np.ndarray,
    stiffness: np.ndarray,
    start: np.ndarray,
) -> np.ndarray:
    """(n, d) δ that minimises Σ sizes · log E[exp(δ · T)] - δ · targets + ½ stiffness · δ²."""
    free = stiffness != FIXED
    stiffness, identity = np.where(free, stiffness, 0), np.eye(start.shape[1])
    moved, last_step = start.copy(), np.zeros(start.shape)
    longest, going = np.full(len(start), _MAX_STEP), np.arange(len(start))
    for _ in range(_MAX_STEPS):
        chances = _tilted(tables[going], statistics[going], moved[going])
        chances /= chances.sum(axis=2, keepdims=True)
        values, expected = statistics[going] * free[going, :, None], sizes @ chances
        means = values @ chances.transpose(0, 2, 1)
        gradient = means @ sizes - (targets * free - stiffness * moved)[going]
        hessian = (values * expected[:, None]) @ values.transpose(0, 2, 1)
        hessian -= (means * sizes) @ means.transpose(0, 2, 1)
        hessian += identity * (stiffness + ~free + 1e-9)[going, None]
        step = -np.linalg.solve(hessian, gradient[..., None])[..., 0]
        length = np.abs(step).max(axis=1)
        longest[going[(step * last_step[going]).sum(axis=1) < 0]] *= 0.7  # it went too far
        last_step[going] = step * np.minimum(longest[going] / (length + 1e-300), 1)[:, None]
        moved[going] += last_step[going]
        if not len(going := going[length > _SETTLED]):
            break
    return moved


def _tilted(tables: np.ndarray, statistics: np.ndarray, moved: np.ndarray) -> np.ndarray:
    return tables * np.exp(moved[:, None] @ statistics)


def _pairs(graph: Graph) -> list[tuple[int, int]]:
    first, second = np.minimum(graph.j, graph.k), np.maximum(graph.j, graph.k)
    return list(zip(first.tolist(), second.tolist(), strict=True))
