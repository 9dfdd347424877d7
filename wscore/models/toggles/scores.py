"""Each kind of label model's scores after a toggle."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy

import numpy as np

from wscore.errors import InputError
from wscore.factors.definitions import Dependency
from wscore.factors.field import Field
from wscore.factors.graph import Graph
from wscore.factors.slots import Slots
from wscore.models.fitting.weights import FIXED, Weights
from wscore.models.label_model import LabelModel, label_counts
from wscore.models.loglinear import LogLinearModel
from wscore.models.moments.model import MomentModel
from wscore.models.paper import PaperModel
from wscore.models.toggles.default import default_scores
from wscore.models.toggles.local import Toggles, refit_pairs
from wscore.probabilities import softmax
from wscore.votes import Votes

_ACCURACY_STEPS = 2

Scores = Iterator[np.ndarray | None]
"""For each toggle, (n_classes, n_patterns) class scores, or None if the model would refuse it."""


def toggled_scores(
    model: LogLinearModel,
    votes: Votes,
    gold: np.ndarray | None,
    scores: np.ndarray,
    graph: Graph,
    with_twins: bool = False,
) -> Scores:
    """The scores of `votes.patterns` after each of the graph's dependencies is toggled alone.

    `model` was fitted on `votes` and `gold`, and gives the patterns these contiguous `scores`.
    `with_twins`, turning off a dependency also turns off its twin, in the models for which the two
    are one function.
    """
    patterns, counts = votes.patterns.votes, votes.patterns.counts.astype(float)
    if isinstance(model, LabelModel):
        labels = label_counts(votes, gold, np.ones(votes.n_rows))
        return default_scores(model, patterns, counts, labels, scores, graph, with_twins)
    if isinstance(model, PaperModel):
        return _paper_scores(model, Toggles(patterns, model.graph_, graph), scores, counts)
    if isinstance(model, MomentModel):
        return _refitted_scores(model, patterns, counts, graph, scores, with_twins)
    return iter([scores] * len(graph))


def _paper_scores(
    model: PaperModel, toggles: Toggles, scores: np.ndarray, counts: np.ndarray
) -> Scores:
    """A few steps of EM: the first refits the pair, and the others every LF's accuracy.

    In this model many rows are nearly tied, so even those small changes flip labels.
    """
    slots = Slots(np.ones((len(model.lf_names_), model.n_classes_), bool))
    field = Field(slots, model.graph_, symmetric=True)
    unary = model.accuracy_weights_[slots.lfs, None] * field.signs
    pull = model.regularization * counts.sum()
    precision = Weights(accuracy=pull, firing=FIXED, dependency=pull)
    mass = softmax(scores.T).T * counts
    change = refit_pairs(toggles, field, unary, model.graph_weights_, mass, precision)

    chances = field.moments(unary, model.graph_weights_).votes[:, 0]
    variances = slots.per_lf(chances) - slots.per_lf(chances * field.signs[:, 0]) ** 2
    by_lf = toggles.by_cell.T
    for at in range(len(toggles.graph)):
        toggled = scores.copy()
        toggles.add_change(toggled, at, change)
        refitted = toggled
        for _ in range(_ACCURACY_STEPS):
            gradient = 2 * (by_lf @ (softmax(refitted.T).T * counts - mass).ravel())
            accuracy = gradient / (pull + counts.sum() * variances)
            refitted = toggled + 2 * (toggles.by_cell @ accuracy).reshape(scores.shape)
        yield refitted


def _refitted_scores(
    model: MomentModel,
    votes: Votes,
    counts: np.ndarray,
    graph: Graph,
    scores: np.ndarray,
    with_twins: bool,
) -> Scores:
    """These models ask only which pairs are joined, so each pair takes one fit, or none."""
    twins = graph.twins(Slots.cast_in(votes), model.graph_)
    chosen, by_pair = set(model.dependencies_), dict[frozenset, np.ndarray | None]()
    joined = _joined(model.dependencies_)
    for dependency, twin in zip(graph.dependencies, twins, strict=True):
        toggled = chosen ^ {dependency}
        if with_twins and twin >= 0 and dependency in chosen:
            toggled.remove(model.graph_.dependencies[twin])
        pairs = frozenset(_joined(sorted(toggled)) ^ joined)
        if pairs and pairs not in by_pair:
            other = copy(model)
            other.dependencies = sorted(toggled)
            try:
                by_pair[pairs] = other.fit(votes, counts=counts).class_scores(votes).T
            except InputError:
                by_pair[pairs] = None
        yield by_pair[pairs] if pairs else scores


def _joined(dependencies: Sequence[Dependency]) -> set[frozenset]:
    return {frozenset([one.lf_j, one.lf_k]) for one in dependencies}
