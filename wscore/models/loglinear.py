"""Label models whose class scores are a sum of terms for the class, each vote and each factor."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from wscore.errors import InputError
from wscore.factors.definitions import Dependency
from wscore.factors.graph import FactorValues, Graph, weighted_graph
from wscore.factors.slots import Slots, accuracy_factor
from wscore.models.base import Contribution, Model, distinct_rows, implied_accuracy
from wscore.probabilities import softmax
from wscore.votes import Votes


class LogLinearModel(Model):
    """score(y) = b[y] + Σⱼ (±θⱼ + confusion[slot(j, λⱼ), y]) + Σ μ φ(λⱼ, λₖ, y).

    The first sum is over the LFs that vote, with +θⱼ under the class voted for. Explanations and
    the bound need only this form. A subclass's `_fit` ends by calling `_set_weights`.

    Attributes
    ----------
    class_term_ : (n_classes,) b, which is all that a row with no vote gets.
    accuracy_weights_ : (n_lfs,) θ.
    slots_, confusion_weights_ : optional (n_slots, n_classes) weights on top of θ. A vote that has
        no slot, because the fit never saw it, is weighed by θ alone.
    graph_, graph_weights_ : the dependencies in the graph's own order, and μ for each.
    """

    def _set_weights(
        self,
        class_term: np.ndarray,
        accuracy: np.ndarray,
        graph: Graph,
        dependency: np.ndarray,
        slots: Slots | None = None,
        confusion: np.ndarray | None = None,
    ) -> None:
        """Adopt the posterior's weights. `dependency` is in the order of `graph.dependencies`."""
        self.class_term_ = class_term - class_term.mean()
        self.accuracy_weights_ = accuracy
        self.graph_, self.graph_weights_ = graph, dependency
        self.dependencies_ = [graph.dependencies[i] for i in graph.as_given]
        self.dependency_weights_ = dependency[graph.as_given]
        self.slots_, self.confusion_weights_ = slots, confusion

    def _set_implied_rates(self, votes: Votes, counts: np.ndarray) -> None:
        """Take the class balance and each LF's accuracy from the posterior on covered rows."""
        patterns, counts = distinct_rows(votes, counts)
        proba = self._row_proba(patterns)
        mass = (counts * patterns.covered) @ proba + 1e-300  # even shares if no row is covered
        self.class_balance_ = mass / mass.sum()
        self.estimated_accuracy_ = implied_accuracy(patterns, counts, proba)

    def vote_scores(self, lfs: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """(n, n_classes) what each of n votes, given by LF and class, adds to a row's scores."""
        scores = self.accuracy_weights_[lfs, None] * accuracy_factor(classes, self.n_classes_)
        if self.slots_ is not None and self.confusion_weights_ is not None:
            slots = self.slots_.index[lfs, classes]
            scores[slots >= 0] += self.confusion_weights_[slots[slots >= 0]]
        return scores

    def class_scores(self, votes: Votes) -> np.ndarray:
        """(n_rows, n_classes) log probabilities, up to a constant in each row."""
        self.check_votes(votes)
        return self.row_scores(votes.patterns.votes).take(votes.patterns.inverse, axis=0)

    def predict_proba(self, votes: Votes) -> np.ndarray:
        """(n_rows, n_classes) class probabilities."""
        self.check_votes(votes)
        distinct, _, inverse = votes.patterns
        return self._row_proba(distinct).take(inverse, axis=0)

    def _row_proba(self, votes: Votes) -> np.ndarray:
        return softmax(self.row_scores(votes), overwrite=True)

    def explain(self, votes: Votes, row: int) -> list[Contribution]:
        """The class term, each vote on the row, and each dependency that varies with the class."""
        self.check_votes(votes)
        if not isinstance(row, int | np.integer) or not 0 <= row < votes.n_rows:
            raise InputError(f"There is no row {row!r}. Rows are numbered 0 to {votes.n_rows - 1}.")
        single = votes.take([row])
        _, lfs, classes = single.entries
        terms = [Contribution("class", "class balance", self.class_term_)]
        for lf, scores in zip(lfs, self.vote_scores(lfs, classes), strict=True):
            terms.append(Contribution("lf", votes.names[lf], scores))
        lifts = FactorValues(self.graph_, single).lifts()[:, :, 0]
        for place in np.flatnonzero(lifts.any(axis=1)):
            lf_j, lf_k = votes.names[self.graph_.j[place]], votes.names[self.graph_.k[place]]
            name = f"{lf_j} / {lf_k} ({self.graph_.dependencies[place].factor})"
            terms.append(
                Contribution("dependency", name, self.graph_weights_[place] * lifts[place])
            )
        return terms

    def row_scores(self, votes: Votes) -> np.ndarray:
        """`class_scores` with no check and no search for equal rows, for rows that are distinct."""
        cast = Slots.cast_in(votes)
        scores = cast.one_hot(votes) @ self.vote_scores(cast.lfs, cast.classes)
        scores += self.class_term_
        if len(self.graph_):
            scores += FactorValues(self.graph_, votes).scores(self.graph_weights_).T
        return scores


class GivenModel(LogLinearModel):
    """A label model that is told its weights: the truth of a simulation, or a what-if.

    `fit` learns nothing but the LFs' names. The class balance and accuracies are those that its
    posterior implies for the votes.

    >>> votes = Votes.from_snorkel([[0, 1]])
    >>> model = GivenModel([0, 0], {Dependency(0, 1, "priority"): 0.5}).fit(votes)
    >>> model.predict_proba(votes).round(3).tolist()
    [[0.269, 0.731]]
    """

    def __init__(
        self,
        accuracy_weights: ArrayLike,
        dependencies: Mapping[Dependency, float] | None = None,
        class_term: ArrayLike = 0.0,
    ) -> None:
        self.accuracy_weights = accuracy_weights
        self.dependencies = dependencies
        self.class_term = class_term

    def _fit(self, votes: Votes, gold: np.ndarray | None, counts: np.ndarray) -> None:
        class_term = np.full(votes.n_classes, self.class_term, dtype=float)
        accuracy = np.full(votes.n_lfs, self.accuracy_weights, dtype=float)
        self._set_weights(class_term, accuracy, *weighted_graph(votes, self.dependencies or {}))
        self._set_implied_rates(votes, counts)
