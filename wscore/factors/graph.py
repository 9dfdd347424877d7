"""A selection of dependencies as arrays, and the factors' values on rows of votes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from scipy import sparse

from wscore import limits
from wscore.errors import InputError
from wscore.factors.definitions import (
    APART_WRONG,
    BOTH_RIGHT,
    FACTORS,
    J_RIGHT,
    K_RIGHT,
    ONLY_K,
    SAME_WRONG,
    SWING,
    TWINS,
    VALUES,
    Dependency,
    factor_index,
)
from wscore.factors.slots import Slots
from wscore.votes import Votes

_TWIN_FACTORS = np.array([FACTORS.index(TWINS[name]) if name in TWINS else -1 for name in FACTORS])


class Graph:
    """Dependencies among the LFs of `votes`, without repeats and in one fixed order.

    Every array over dependencies follows that order, so no result depends on the order of choice.

    Attributes
    ----------
    dependencies : each one canonical, with LFs by name.
    j, k, factors : (n_dependencies,) the LFs' positions, and indices into `FACTORS`.
    as_given : (n_dependencies,) indices that restore the order in which they were passed.
    """

    def __init__(self, votes: Votes, dependencies: Iterable[Dependency] = ()) -> None:
        keys = {}
        for dependency in dependencies:
            named = _named(votes, dependency)
            j, k = votes.position(named.lf_j), votes.position(named.lf_k)
            keys[named] = (j, k, factor_index(named.factor))
        limits.check_limit(len(keys), limits.MAX_DEPENDENCIES, "dependencies", "Choose fewer.")
        self.dependencies = sorted(keys, key=keys.__getitem__)
        arrays = np.array([keys[named] for named in self.dependencies], dtype=np.intp)
        self.j, self.k, self.factors = arrays.reshape(-1, 3).T
        places = {named: place for place, named in enumerate(self.dependencies)}
        self.as_given = np.array([places[named] for named in keys], dtype=np.intp)

    def __len__(self) -> int:
        return len(self.dependencies)

    @property
    def swings(self) -> np.ndarray:
        """(n_dependencies,) the most that a change of class can change each factor."""
        return SWING[self.factors]

    def twins(self, slots: Slots, other: Graph) -> np.ndarray:
        """(n_dependencies,) where `other` has the same function under another name, or -1.

        Priority and negated differ only where both LFs give the same vote, which some never can.
        """
        twins = other.places(self.j, self.k, _TWIN_FACTORS[self.factors])
        return np.where(slots.can_agree(self.j, self.k), -1, twins)

    def places(self, j: np.ndarray, k: np.ndarray, factors: np.ndarray) -> np.ndarray:
        """Where each of these dependencies is in the graph, or -1."""
        own = zip(self.j.tolist(), self.k.tolist(), self.factors.tolist(), strict=True)
        known = {key: place for place, key in enumerate(own)}
        wanted = zip(j.tolist(), k.tolist(), factors.tolist(), strict=True)
        return np.array([known.get(key, -1) for key in wanted], np.intp)

    @property
    def only_k(self) -> np.ndarray:
        """(n_dependencies,) each factor's value where k votes and j abstains."""
        return VALUES[self.factors, ONLY_K]


class FactorValues:
    """Every dependency's factor on every row, stored only where both of its LFs vote.

    There a factor has one value for all the classes that neither LF names, its floor, and a lift
    above that for the one or two that they do. Only lifts reach a posterior.
    """

    def __init__(self, graph: Graph, votes: Votes) -> None:
        self._graph, self._votes = graph, votes
        self._both = both = _co_votes(graph, votes)
        values, agree = VALUES[graph.factors], both.vote_j == both.vote_k
        owners, n_rows = both.dependencies, votes.n_rows
        self._floors = np.where(agree, values[owners, SAME_WRONG], values[owners, APART_WRONG])
        lift_k = np.where(agree, values[owners, BOTH_RIGHT], values[owners, K_RIGHT]) - self._floors
        lift_j = np.where(agree, 0, values[owners, J_RIGHT] - self._floors)
        self._varies = (lift_j != 0) | (lift_k != 0)
        self._lift_j, self._lift_k = lift_j, lift_k
        lifts = np.column_stack([lift_j, lift_k]).ravel()
        cells = np.column_stack([both.vote_j, both.vote_k]) * n_rows + both.rows[:, None]
        kept = np.flatnonzero(lifts)
        starts = np.searchsorted(owners[kept // 2], np.arange(len(graph) + 1))
        self._lifts = sparse.csr_array(
            (lifts[kept].astype(float), cells.ravel()[kept], starts),
            shape=(len(graph), votes.n_classes * n_rows),
        )
        self._lifts_by_cell = self._lifts.T

    def scores(self, weights: np.ndarray) -> np.ndarray:
        """(n_classes, n_rows) the weighted sum of the lifts."""
        return (self._lifts_by_cell @ weights).reshape(self._votes.n_classes, self._votes.n_rows)

    def lift_totals(self, mass: np.ndarray) -> np.ndarray:
        """(n_dependencies,) lifts summed over rows and classes, given (n_classes, n_rows) mass."""
        return self._lifts @ mass.ravel()

    def floor_totals(self, counts: np.ndarray) -> np.ndarray:
        """(n_dependencies,) the part that ignores the class, summed over rows with these counts."""
        graph, both = self._graph, self._both
        extra = (self._floors - graph.only_k[both.dependencies]) * counts[both.rows]
        fired = counts @ self._votes.fired
        return graph.only_k * fired[graph.k] + np.bincount(both.dependencies, extra, len(graph))

    def add_scores(self, scores: np.ndarray, dependency: int, weight: float) -> None:
        """Add one dependency's weighted lifts to contiguous (n_classes, n_rows) scores."""
        span = slice(*self._lifts.indptr[dependency : dependency + 2])
        np.add.at(scores.ravel(), self._lifts.indices[span], weight * self._lifts.data[span])

    def against(self, weights: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """(n_rows,) the sum over factors of the most that each gives any class above the label."""
        owners, rows, vote_j, vote_k = self._both
        for_j, for_k = weights[owners] * self._lift_j, weights[owners] * self._lift_k
        most = np.maximum(for_j, for_k)
        if self._votes.n_classes > 2:  # there is a class that neither LF names
            most = np.maximum(most, 0)
        own = for_j * (labels[rows] == vote_j) + for_k * (labels[rows] == vote_k)
        return np.bincount(rows, most - own, self._votes.n_rows)

    def together(self, counts: np.ndarray) -> np.ndarray:
        """`rows_together`, for rows with these counts."""
        return self._both.totals(counts, len(self._graph))

    def lifts(self) -> np.ndarray:
        """(n_dependencies, n_classes, n_rows) the lifts as a dense array, for a few rows."""
        shape = len(self._graph), self._votes.n_classes, self._votes.n_rows
        return self._lifts.toarray().reshape(shape)

    def varying(self) -> tuple[np.ndarray, np.ndarray]:
        """Dependencies and rows, in parallel, wherever a factor varies with the class."""
        return self._both.dependencies[self._varies], self._both.rows[self._varies]


def rows_together(graph: Graph, votes: Votes, counts: np.ndarray) -> np.ndarray:
    """(n_dependencies,) the rows on which both LFs vote, among rows with these counts."""
    return _co_votes(graph, votes).totals(counts, len(graph))


def weighted_graph(votes: Votes, weights: Mapping[Dependency, float]) -> tuple[Graph, np.ndarray]:
    """The graph of these dependencies, and their weights in its order. Repeats add up."""
    graph = Graph(votes, weights)
    totals = dict.fromkeys(graph.dependencies, 0.0)
    for dependency, weight in weights.items():
        totals[_named(votes, dependency)] += weight
    return graph, np.array(list(totals.values()))


class _CoVotes(NamedTuple):
    dependencies: np.ndarray
    rows: np.ndarray
    vote_j: np.ndarray
    vote_k: np.ndarray

    def totals(self, counts: np.ndarray, n_dependencies: int) -> np.ndarray:
        return np.bincount(self.dependencies, counts[self.rows], n_dependencies)


def _co_votes(graph: Graph, votes: Votes) -> _CoVotes:
    """The rows on which both LFs vote, for one dependency after another."""
    columns = {lf: votes.column(lf) for lf in {*graph.j.tolist(), *graph.k.tolist()}}
    empty = np.empty(0, np.intp)
    parts = [(empty, empty, empty)] * (len(graph) + 1)
    # One LF at a time is spread over all rows, so each partner costs one look-up per vote.
    spread, current = np.full(votes.n_rows, -1, np.intp), None
    for place, (j, k) in enumerate(zip(graph.j.tolist(), graph.k.tolist(), strict=True)):
        if j != current:
            if current is not None:
                spread[columns[current].rows] = -1
            spread[columns[j].rows], current = columns[j].classes, j
        rows, vote_k = columns[k]
        vote_j = spread.take(rows)
        both = (vote_j >= 0).nonzero()[0]
        parts[place] = rows[both], vote_j[both], vote_k[both]
    owners = np.repeat(np.arange(len(parts)), [len(rows) for rows, _, _ in parts])
    return _CoVotes(owners, *(np.concatenate(part) for part in zip(*parts, strict=True)))


def _named(votes: Votes, dependency: Dependency) -> Dependency:
    if not isinstance(dependency, Dependency):
        raise InputError(
            f"dependencies holds {dependency!r}. Write each as Dependency(lf_j, lf_k, factor)."
        )
    lf_j, lf_k = (votes.names[votes.position(lf)] for lf in (dependency.lf_j, dependency.lf_k))
    return Dependency(lf_j, lf_k, dependency.factor).canonical()
