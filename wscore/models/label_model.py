"""The default label model, which needs no gold labels and no tuning."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

import numpy as np

from wscore.factors.definitions import Dependency
from wscore.factors.graph import Graph, rows_together
from wscore.formats import listed, quoted
from wscore.models.base import distinct_rows
from wscore.models.default.accuracy import estimate_accuracy
from wscore.models.default.entanglement import MIN_EFFECT
from wscore.models.default.estimator import MIN_LFS
from wscore.models.default.exceptions import PLAIN_WEIGHT, exception_weights
from wscore.models.default.extension import Extension, fit_extension
from wscore.models.default.independent import IndependentFit
from wscore.models.default.supervision import GoldFit, fit_gold, match_balance
from wscore.models.default.terms import Terms
from wscore.models.loglinear import LogLinearModel
from wscore.models.settings import Balance, Dependencies, checked_balance, checked_dependencies
from wscore.probabilities import leaders, softmax
from wscore.votes import ABSTAIN, Votes

if TYPE_CHECKING:
    from wscore.structure.choose import Pick

# Gold labels at which a share is known to within 0.1 (one standard error).
_ENOUGH_GOLD = 25
_NEGLIGIBLE = 0.1  # log-odds
# An open class balance is worth a note if one class wins this many times the typical other's rows,
# and a fifth of the rows are less sure than this.
_LOPSIDED = 4.0
_CLOSE = 0.75


class Stages(NamedTuple):
    """The steps from the independent model to the fitted one, from which toggles are foreseen."""

    independent: IndependentFit
    extension: Extension | None
    effect: float
    gold: GoldFit | None
    exceptions: np.ndarray  # (n_dependencies,) what was added to each weight last


class LabelModel(LogLinearModel):
    """Weigh each vote by what the other votes say about its LF.

    Parameters
    ----------
    dependencies : a list of `Dependency`, or "auto" to choose them from the votes.
    class_balance : (n_classes,) the share of each class among all rows, if it is known.

    Attributes
    ----------
    lf_weights_ : (n_lfs,) the log-odds that an LF's average vote adds to the class it names.
        Below 0, the model takes the vote as evidence against that class.
    copies_ : the names in each group of near-copies. A group shares one weight.
    balance_identified_ : whether the votes alone identify the class balance.
    class_balance_ : the balance assumed: as given, else estimated if it can be, else equal shares.
    implied_balance_ : the mean probability of each class over all rows.
    picks_ : with "auto", each chosen dependency and the reason for it.
    trust_ : from 0 to 1, how far the fit follows the likelihood and not the votes as written.
    n_iter_ : the EM steps taken.
    exact_, converged_ : whether the dependencies' fit is exact, and reached its optimum.

    Examples
    --------
    >>> votes = Votes.from_snorkel([[1, 1, -1], [0, -1, 0], [1, 0, 1], [-1, -1, -1]])
    >>> LabelModel().fit(votes).predict(votes).tolist()
    [1, 0, 1, -1]
    """

    def __init__(
        self, dependencies: Dependencies = (), class_balance: Balance | None = None
    ) -> None:
        self.dependencies = checked_dependencies(dependencies)
        self.class_balance = class_balance

    @property
    def estimated_accuracy_interval_(self) -> np.ndarray:
        """(n_lfs, 2) a 90% range, or NaN for an LF that meets others too seldom to be judged."""
        return self._accuracy.interval()

    def fit_independent(self, votes: Votes) -> IndependentFit:
        """The part of `fit` that holds for any dependencies and gold labels."""
        patterns, counts, _ = votes.patterns
        return IndependentFit(patterns, counts.astype(float), self._balance(votes))

    def fit_from(self, independent: IndependentFit, votes: Votes, gold: np.ndarray | None) -> Self:
        """The same as `fit`, given what `fit_independent` gave for these votes and this balance."""
        self._fit(votes, *self._begin(votes, gold, None), independent)
        return self

    def _fit(
        self,
        votes: Votes,
        gold: np.ndarray | None,
        counts: np.ndarray,
        independent: IndependentFit | None = None,
    ) -> None:
        balance, labels = self._balance(votes), label_counts(votes, gold, counts)
        votes, counts = distinct_rows(votes, counts)
        if not counts.all():
            kept = np.flatnonzero(counts)
            votes, counts, labels = votes.take(kept), counts[kept], labels[kept]
        independent = independent or IndependentFit(votes, counts, balance)
        terms = self._run_stages(independent, votes, counts, labels, balance)
        self._adopt(terms, independent.cast)
        self._describe(soft_labels(terms, votes, counts, labels), votes, counts, labels, balance)

    def _balance(self, votes: Votes) -> np.ndarray | None:
        given = self.class_balance
        return None if given is None else checked_balance(given, votes.n_classes)

    def _run_stages(
        self,
        independent: IndependentFit,
        votes: Votes,
        counts: np.ndarray,
        labels: np.ndarray,
        balance: np.ndarray | None,
    ) -> Terms:
        """Add the dependencies, the gold labels, the given balance and the exceptions, in turn."""
        fitted, n_rows = independent.estimate, counts.sum() or 1
        terms, graph = fitted.terms, self._graph(fitted.terms, votes, counts, labels)
        together = rows_together(graph, votes, counts) / n_rows
        effect = self._effect(independent, graph, together, labels.sum() / n_rows)
        extension, from_gold, exceptions = None, None, np.zeros(len(graph))
        self.exact_ = self.converged_ = True
        if len(graph) and effect and len(terms.slots):
            posterior = soft_labels(terms, votes, counts, labels)
            copies = independent.entanglement.are_copies(graph.j, graph.k)
            extension = fit_extension(votes, counts, posterior, graph, copies)
            terms = extension.added_to(terms, effect)
            self.exact_, self.converged_ = extension.fit.exact, extension.fit.converged
            self.notes_ += extension.fit.notes
        else:
            terms = replace(terms, graph=graph, dependency=np.zeros(len(graph)))
        if labels.any():
            from_gold = fit_gold(terms, votes, labels, fitted.trust, fitted.identified)
            terms = from_gold.terms
        if balance is not None:
            terms = match_balance(terms, votes, counts, independent, balance)
        if len(graph) and not isinstance(self.dependencies, str):
            exceptions = exception_weights(terms, independent.cast, together)
            terms = replace(terms, dependency=terms.dependency + exceptions)
        self.stages_ = Stages(independent, extension, effect, from_gold, exceptions)
        return terms

    def _describe(
        self,
        posterior: np.ndarray,
        votes: Votes,
        counts: np.ndarray,
        labels: np.ndarray,
        balance: np.ndarray | None,
    ) -> None:
        """Set the attributes and notes that describe the fit, and do not enter the posterior."""
        independent, fitted = self.stages_.independent, self.stages_.independent.estimate
        mass = counts @ posterior + 1e-300  # equal shares if there are no rows
        self.implied_balance_ = mass / mass.sum()
        self._accuracy = estimate_accuracy(votes, counts, independent, posterior, labels)
        self.estimated_accuracy_ = self._accuracy.mean
        self.n_iter_, self.trust_ = fitted.n_steps, fitted.trust
        self.balance_identified_ = fitted.identified > 0.5
        self.copies_ = [tuple(votes.names[lf] for lf in group) for group in independent.copies]
        known = self.balance_identified_ or labels.sum() >= _ENOUGH_GOLD
        assumed = self.implied_balance_ if known else np.full(votes.n_classes, 1 / votes.n_classes)
        self.class_balance_ = assumed if balance is None else balance
        if not fitted.learned and not labels.any():
            self.notes_.append(
                f"Accuracies cannot be estimated yet: that takes {MIN_LFS} different labeling "
                "functions, some of which vote on the same rows. Until then the labels follow "
                "the votes."
            )
        elif not known and balance is None:
            self._note_open_balance(votes, counts, posterior)
        self._note_suspects(fitted.doubt)

    def _graph(self, terms: Terms, votes: Votes, counts: np.ndarray, labels: np.ndarray) -> Graph:
        """The dependencies that were given, or those that the votes speak for."""
        self.picks_: list[Pick] = []
        if not isinstance(self.dependencies, str):
            return Graph(votes, self.dependencies)
        from wscore.structure.choose import choose_dependencies  # imports pandas

        self.picks_ = choose_dependencies(votes, soft_labels(terms, votes, counts, labels), counts)
        return Graph(votes, [pick.dependency for pick in self.picks_])

    def _effect(
        self, independent: IndependentFit, graph: Graph, together: np.ndarray, gold_share: float
    ) -> float:
        """The share of their fitted effect that the dependencies get."""
        entanglement, described = independent.entanglement, np.zeros(2)
        if len(graph):
            described = entanglement.described_by(graph.j, graph.k, together)
        sure = float(entanglement.sureness(described, gold_share))
        if len(graph) and independent.estimate.learned and sure < MIN_EFFECT:
            self.notes_.append(
                "These labeling functions overlap in many more ways than the dependencies "
                "describe, so the dependencies get little weight. Each LF's own weight is "
                "already lowered for what it repeats."
            )
        return sure if isinstance(self.dependencies, str) else max(sure, MIN_EFFECT)

    def _adopt(self, terms: Terms, cast: np.ndarray) -> None:
        """Split the votes' scores into one weight for each LF, and what that leaves."""
        slots = terms.slots
        n_castable = slots.castable.sum(axis=1)
        untried = PLAIN_WEIGHT / 2
        self.lf_weights_ = np.where(n_castable, terms.log_odds(cast), untried)
        accuracy = self.lf_weights_ / 2
        self._set_weights(terms.class_term, accuracy, terms.graph, terms.dependency)
        if (n_castable > 1).any():
            rest = terms.scores - accuracy[slots.lfs, None] * slots.signs
            self.slots_, self.confusion_weights_ = slots, rest - rest.mean(axis=1, keepdims=True)

    def _note_open_balance(self, votes: Votes, counts: np.ndarray, posterior: np.ndarray) -> None:
        """Ask for the balance if the labels are lopsided and many of them hang on it."""
        best = leaders(posterior)
        shares = np.einsum("cr,r->c", best, counts * votes.covered / np.count_nonzero(best, axis=0))
        is_lopsided = shares.max() > _LOPSIDED * np.median(np.sort(shares)[:-1])
        n_close = is_lopsided and counts @ (votes.covered & (posterior.max(axis=1) < _CLOSE))
        if n_close > shares.sum() / 5:
            self.notes_.append(
                "One class gets far more rows than the others, and these votes cannot show whether "
                "it is that common. If you know the class balance, setting it will settle many "
                "close calls."
            )

    def _note_suspects(self, doubt: float) -> None:
        """Point out the LFs that repeat or contradict the others."""
        if self.copies_:
            groups = listed(map(quoted, self.copies_), separator="; ")
            self.notes_.append(f"Near-copies share one weight: {groups}.")
        if doubt > 0.5:
            self.notes_.append(
                "The labeling functions form camps that agree on different things, and votes "
                "alone cannot show which camp is right. Disable the weaker one, or add gold labels."
            )
        names, weights = np.array(self.lf_names_), self.lf_weights_
        below_chance = self.estimated_accuracy_ < 1 / self.n_classes_
        # A factor may carry a linked LF's evidence, so there its own weight says too little.
        linked = np.isin(np.arange(len(names)), [self.graph_.j, self.graph_.k])
        if opposed := quoted(names[(weights < 0) & (below_chance | ~linked)]):
            self.notes_.append(
                f"These LFs' votes count against the class they name: {opposed}. "
                "Check their labels."
            )
        if muted := quoted(names[(weights >= 0) & (weights < _NEGLIGIBLE) & below_chance]):
            self.notes_.append(
                f"Other votes contradict these LFs, so they count for next to nothing: {muted}. "
                "Check their labels."
            )


def resolved(
    dependencies: list[Dependency] | Literal["auto"], votes: Votes, counts: np.ndarray
) -> list[Dependency]:
    """Another model's dependencies. For "auto", they are those that the default model chooses."""
    if isinstance(dependencies, str):
        return LabelModel(dependencies).fit(votes, counts=counts).dependencies_
    return dependencies


def label_counts(votes: Votes, gold: np.ndarray | None, counts: np.ndarray) -> np.ndarray:
    """(n_patterns, n_classes) how many rows of each distinct pattern have each gold label."""
    labels = np.zeros((votes.patterns.votes.n_rows, votes.n_classes))
    if gold is not None:
        known = np.flatnonzero(gold != ABSTAIN)
        np.add.at(labels, (votes.patterns.inverse[known], gold[known]), counts[known])
    return labels


def soft_labels(terms: Terms, votes: Votes, counts: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(n_patterns, n_classes) the posterior, with gold labels in its place where they are known."""
    scores = terms.evidence(votes)
    scores += terms.class_term
    posterior = softmax(scores, overwrite=True)
    if not labels.any():
        return posterior
    return (labels + (counts - labels.sum(axis=1))[:, None] * posterior) / counts[:, None]
