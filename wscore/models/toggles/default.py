"""The default model after a toggle: each stage of its fit, redone for one pair of LFs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy import sparse

from wscore.factors.field import Field
from wscore.factors.graph import Graph, rows_together
from wscore.factors.slots import Slots
from wscore.models.default.entanglement import MIN_EFFECT
from wscore.models.default.exceptions import LIFTS, PLAIN_WEIGHT, names_exception
from wscore.models.default.extension import PRECISION, fit_apart, spare_twins
from wscore.models.fitting.weights import FIXED
from wscore.models.label_model import LabelModel, soft_labels
from wscore.models.toggles.local import Change, Toggles, refit_pairs
from wscore.models.toggles.supervised import Correction
from wscore.votes import ABSTAIN, Votes


def default_scores(
    model: LabelModel,
    votes: Votes,
    counts: np.ndarray,
    labels: np.ndarray,
    present: np.ndarray,
    graph: Graph,
    with_twins: bool,
) -> Iterator[np.ndarray]:
    """(n_classes, n_rows) scores after each toggle, for the rows that `model` was fitted on."""
    stages, n_rows, independent = model.stages_, votes.n_rows, model.stages_.independent
    slots = independent.estimate.terms.slots
    posterior = soft_labels(independent.estimate.terms, votes, counts, labels)
    exceptions = _Exceptions(votes, counts, independent.cast, model.graph_, graph)
    if exceptions.rows.n_rows:
        votes = Votes.stack([votes, exceptions.rows])
        present = np.hstack([present, np.ascontiguousarray(model.row_scores(exceptions.rows).T)])
    counts, labels, posterior = (
        _padded(part, votes.n_rows) for part in (counts, labels, posterior)
    )

    toggles = Toggles(votes, model.graph_, graph)
    _allow_for_twins(toggles, slots, with_twins)
    change = _refit(model, toggles, counts, posterior)
    scale = stages.gold.scale if stages.gold else 1.0
    effects = scale * _effects(model, toggles, counts, labels.sum())
    start = present - toggles.model_factors.scores(stages.exceptions)
    whole = np.zeros(start.shape)
    if extension := stages.extension:
        whole += votes.tally(extension.by_lf).T + extension.by_class[:, None]
        whole += toggles.model_factors.scores(extension.fit.weights.dependency)
    corrections = _corrections(model, toggles, start, counts, labels)

    for at, effect in enumerate(effects):
        if not toggles.added[at] and not toggles.removed[at].any():
            yield present[:, :n_rows]
            continue
        rescaled = effect - scale * stages.effect
        scores = start + rescaled * whole if rescaled else start.copy()
        toggles.add_change(scores, at, change, effect)
        for correction in corrections:
            correction.apply(scores)
        exceptions.honour(scores, toggles, at)
        yield scores[:, :n_rows]


def _padded(values: np.ndarray, n_rows: int) -> np.ndarray:
    return np.concatenate([values, np.zeros((n_rows - len(values), *values.shape[1:]))])


def _allow_for_twins(toggles: Toggles, slots: Slots, with_twins: bool) -> None:
    """A function that is on under two names is fitted once, so one name changes nothing."""
    twins = toggles.graph.twins(slots, toggles.model_graph)
    if with_twins:
        toggles.removed |= toggles.among_present(twins) & ~toggles.added[:, None]
    else:
        toggles.removed &= (twins < 0)[:, None]
    toggles.added &= twins < 0


def _refit(
    model: LabelModel, toggles: Toggles, counts: np.ndarray, posterior: np.ndarray
) -> Change:
    """What each toggle changes in the fit that has the dependencies."""
    stages, graph, model_graph = model.stages_, toggles.graph, toggles.model_graph
    slots = stages.independent.estimate.terms.slots
    unary, weights = np.zeros(slots.signs.shape), np.zeros(len(model_graph))
    linked = np.union1d(model_graph.j, model_graph.k)
    if stages.extension:
        unary[np.isin(slots.lfs, linked)] = stages.extension.unary
        weights = stages.extension.fit.weights.dependency
    others = np.setdiff1d(np.union1d(graph.j, graph.k), linked)
    if (places := np.isin(slots.lfs, others)).any():
        likelihood, fit = fit_apart(toggles.votes.select(others), counts, posterior)
        unary[places] = likelihood.unary(fit.weights)
    copies = stages.independent.entanglement.are_copies(graph.j, graph.k)
    precision = PRECISION._replace(dependency=np.where(copies, FIXED, PRECISION.dependency))
    field, held = Field(slots, model_graph), spare_twins(model_graph, slots)
    return refit_pairs(toggles, field, unary, weights, posterior.T * counts, precision, held)


def _effects(model: LabelModel, toggles: Toggles, counts: np.ndarray, n_gold: float) -> np.ndarray:
    """(n,) the share of their effect that all the dependencies get after each toggle."""
    entanglement = model.stages_.independent.entanglement
    graph, shares = toggles.graph, counts / counts.sum()
    now = entanglement.described_by(
        model.graph_.j, model.graph_.k, toggles.model_factors.together(shares)
    )
    was_joined = (toggles.present >= 0).any(axis=1)
    is_joined = toggles.added | ((toggles.present >= 0) & ~toggles.removed).any(axis=1)
    own = entanglement.described(graph.j, graph.k, toggles.factors.together(shares))
    described = now + own * (1.0 * is_joined - was_joined)[:, None]
    return np.maximum(entanglement.sureness(described, n_gold / counts.sum()), MIN_EFFECT)


def _corrections(
    model: LabelModel, toggles: Toggles, scores: np.ndarray, counts: np.ndarray, labels: np.ndarray
) -> list[Correction]:
    """The model's fits to gold labels, with its scale held, and to a given class balance."""
    gold, (n_classes, n_rows) = model.stages_.gold, scores.shape
    if not gold and model.class_balance is None:
        return []
    by_class = sparse.kron(sparse.eye_array(n_classes), np.ones((n_rows, 1)), format="csr")
    corrections = []
    if gold:
        design = sparse.hstack([toggles.by_cell, by_class], format="csr")
        corrections.append(Correction(scores, design, labels.sum(axis=1), gold.precision))
    if model.class_balance is not None:
        corrections.append(Correction(scores, by_class, counts, np.ones(n_classes)))
    return corrections


class _Exceptions:
    """The rules with an exception, among the model's dependencies and the toggled ones.

    `rows` has a row for each, on which only the two vote. It goes after the real rows, and its
    scores then show by how much the exception wins.
    """

    def __init__(
        self, votes: Votes, counts: np.ndarray, cast: np.ndarray, model_graph: Graph, graph: Graph
    ) -> None:
        shares = counts / counts.sum()
        self._vote = cast.argmax(axis=1)
        self._present, self._toggled = (
            names_exception(one, cast, rows_together(one, votes, shares))
            for one in (model_graph, graph)
        )
        self._present &= ~spare_twins(model_graph, Slots(cast > 0))
        pairs = {
            (one.j[place], one.k[place])
            for one, named in ((model_graph, self._present), (graph, self._toggled))
            for place in np.flatnonzero(named)
        }
        self._row = {pair: votes.n_rows + at for at, pair in enumerate(sorted(pairs))}
        matrix = np.full((len(pairs), votes.n_lfs), ABSTAIN)
        for row, pair in zip(matrix, self._row, strict=True):
            row[list(pair)] = self._vote[list(pair)]
        self.rows = Votes.from_snorkel(matrix, votes.n_classes, votes.names)

    def honour(self, scores: np.ndarray, toggles: Toggles, at: int) -> None:
        """Raise the factors that name an exception after one toggle, as the model would."""
        removed = toggles.present[at, toggles.removed[at]].tolist()
        named = [
            (toggles.model_graph, toggles.model_factors, place)
            for place in np.flatnonzero(self._present).tolist()
            if place not in removed
        ]
        if toggles.added[at] and self._toggled[at]:
            named.append((toggles.graph, toggles.factors, at))
        by_pair = defaultdict(list)
        for graph, factors, place in named:
            lift = LIFTS[graph.factors[place]]
            by_pair[graph.j[place], graph.k[place]].append((factors, place, lift))
        for (rule, exception), raised in by_pair.items():
            row = scores[:, self._row[rule, exception]]
            lacking = PLAIN_WEIGHT - row[self._vote[exception]] + row[self._vote[rule]]
            for factors, place, _ in raised if lacking > 0 else ():
                factors.add_scores(scores, place, lacking / sum(lift for *_, lift in raised))
