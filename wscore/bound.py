"""How far one label model's posterior is from another's, and how far it could be."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from wscore.errors import InputError
from wscore.factors.definitions import FACTORS, Dependency
from wscore.factors.graph import FactorValues, Graph, weighted_graph
from wscore.factors.slots import Slots
from wscore.models.base import Model
from wscore.models.loglinear import LogLinearModel
from wscore.probabilities import classes_first, normalised
from wscore.votes import Votes

_CLEAR_LEAD = 1e-6  # in log-odds; a smaller lead may count as a tie


@dataclass(frozen=True)
class PosteriorShift:
    """Changes in class probability: ``observed <= per_row <= tanh(corrected) <= corrected``.

    Attributes
    ----------
    paper : ½‖μ₁ - θ‖₁ + ¼‖μ₂‖₁, equation 3 of Rühling Cachay et al. 2020, or None with more than
        two classes. It can fail with priority, bolstering or negated factors, or a class term.
    corrected : a bound that always holds, D / 4. Above 1 it is vacuous.
    per_row : (n_rows,) tanh(Dᵢ / 4), where Dᵢ omits what is equal under every class on row i.
    observed : (n_rows,) the largest change in any class's probability.
    terms : the parts that add up to `corrected`: "accuracy", "dependencies" and "class".
    safe : (n_rows,) true where the label provably cannot flip: its lead under the first model is
        more than all the changes that work against it, with no credit for those that help it.
    """

    paper: float | None
    corrected: float
    per_row: np.ndarray
    observed: np.ndarray
    terms: dict[str, float]
    safe: np.ndarray

    @property
    def paper_fails(self) -> bool:
        """Whether some row moved by more than the printed bound allows."""
        return self.paper is not None and bool((self.observed > self.paper + 1e-12).any())


def posterior_shift(independent: Model, dependent: Model, votes: Votes) -> PosteriorShift:
    """Compare two fitted models on the same votes.

    If the change in a row's class scores has a spread (largest minus smallest) of at most D, no
    probability moves by more than tanh(D / 4). D adds up the spread of each term's change:
    2|μ₁ - θ| for an LF, the factor's swing times |μ₂| for a dependency, and the class term's.
    """
    before, after = _checked(independent, votes), _checked(dependent, votes)
    patterns, _, inverse = votes.patterns
    vote_spreads = _vote_spreads(before, after)
    graph, weights = _dependency_changes(before, after, votes)
    factor_spreads = graph.swings * np.abs(weights)
    by_class = after.class_term_ - before.class_term_
    class_spread = float(np.ptp(by_class))
    terms = {
        "accuracy": float(vote_spreads.max(axis=1).sum() / 4),
        "dependencies": float(factor_spreads.sum() / 4),
        "class": class_spread / 4,
    }
    paper = terms["accuracy"] + float(np.abs(weights).sum() / 4) if votes.n_classes == 2 else None

    factors, slots = FactorValues(graph, patterns), Slots.cast_in(patterns)
    cast, one_hot = (slots.lfs, slots.classes), slots.one_hot(patterns)
    owners, rows = factors.varying()
    spreads = one_hot @ vote_spreads[cast] + class_spread
    spreads += np.bincount(rows, factor_spreads[owners], patterns.n_rows)
    per_row = np.tanh(spreads / 4)

    by_vote = after.vote_scores(*cast) - before.vote_scores(*cast)
    scores = classes_first(before.row_scores(patterns))
    later = scores + (one_hot @ by_vote).T
    later += factors.scores(weights) + by_class[:, None]
    observed = np.abs(normalised(later) - normalised(scores)).max(axis=0)[inverse]
    labels, leads = _leads(scores)
    # What the change in each term gives any class above the label.
    against = factors.against(weights, labels) + (by_class.max() - by_class)[labels]
    above = one_hot @ (by_vote.max(axis=1, keepdims=True) - by_vote)
    against += above[np.arange(len(labels)), labels]
    safe = (leads > against + _CLEAR_LEAD)[inverse]
    return PosteriorShift(paper, sum(terms.values()), per_row[inverse], observed, terms, safe)


def _leads(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(n_rows,) each row's likeliest class, and by how much its score beats the next."""
    scores = np.array(scores, order="C")
    labels, best = scores.argmax(axis=0), scores.max(axis=0)
    scores[labels, np.arange(len(labels))] = -np.inf
    return labels, best - scores.max(axis=0)


def _checked(model: Model, votes: Votes) -> LogLinearModel:
    if not isinstance(model, LogLinearModel):
        raise InputError(f"The bound compares two label models, not a {type(model).__name__}.")
    model.check_votes(votes)
    return model


def _vote_spreads(before: LogLinearModel, after: LogLinearModel) -> np.ndarray:
    """(n_lfs, n_classes) the spread over classes of the change in each vote's scores."""
    spreads = 2 * np.abs(after.accuracy_weights_ - before.accuracy_weights_)
    spreads = np.repeat(spreads[:, None], after.n_classes_, axis=1)
    tabled = [model.slots_.castable for model in (before, after) if model.slots_ is not None]
    if tabled:
        cast = np.nonzero(np.logical_or.reduce(tabled))
        spreads[cast] = np.ptp(after.vote_scores(*cast) - before.vote_scores(*cast), axis=1)
    return spreads


def _dependency_changes(
    before: LogLinearModel, after: LogLinearModel, votes: Votes
) -> tuple[Graph, np.ndarray]:
    """The dependencies of either model, and the change in each one's weight."""
    if not len(before.graph_):
        return after.graph_, after.graph_weights_
    changes: dict[Dependency, float] = defaultdict(float)
    for sign, model in ((-1, before), (1, after)):
        graph = model.graph_
        for j, k, factor, weight in zip(
            graph.j, graph.k, graph.factors, model.graph_weights_, strict=True
        ):
            changes[Dependency(j, k, FACTORS[factor])] += sign * weight
    return weighted_graph(votes, changes)
