"""What the two method-of-moments models share: all but the estimate of each LF's loading.

A loading is the correlation of an LF's vote with the class.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from wscore.factors.graph import Graph
from wscore.factors.slots import Slots
from wscore.formats import quoted
from wscore.models.base import distinct_rows
from wscore.models.label_model import resolved
from wscore.models.loglinear import LogLinearModel
from wscore.models.moments.weights import (
    class_share,
    discounts,
    posterior_weights,
    vote_covariances,
)
from wscore.models.settings import Balance, Dependencies, checked_balance, checked_dependencies
from wscore.structure.copies import linked_groups
from wscore.structure.moments import ClassView, class_views, missing_edges, rank_one_misfit
from wscore.votes import Votes

SAME_LF = 0.98  # the correlation above which two LFs are estimated as one
MAX_MISFIT = 0.15
_ENOUGH_SIGNS = 10


class Question(NamedTuple):
    """One class against the rest, as the LFs see it. Copies count as one LF."""

    correlation: np.ndarray  # (m, m)
    edges: np.ndarray  # (m, m) true for the pairs given as dependent
    linked: np.ndarray  # (m, m) those, and the pairs that a chain of them makes dependent
    names: list[str]
    n_rows: float
    fits: bool  # whether one hidden class explains the correlations of the other pairs


class MomentModel(LogLinearModel):
    """A posterior from accuracies that are solved for, not fitted by likelihood.

    Dependencies get no factor weights: the LFs that they join share their evidence instead.

    Attributes
    ----------
    estimated_ : (n_lfs,) false for an LF whose accuracy had to be assumed.
    """

    def __init__(
        self, dependencies: Dependencies = (), class_balance: Balance | None = None
    ) -> None:
        self.dependencies = checked_dependencies(dependencies)
        self.class_balance = class_balance

    @abstractmethod
    def _loadings(self, question: Question) -> np.ndarray:
        """(m,) each LF's correlation with the class, or NaN where it cannot be told."""

    def _fit(self, votes: Votes, gold: np.ndarray | None, counts: np.ndarray) -> None:
        graph = Graph(votes, resolved(self.dependencies, votes, counts))
        votes, counts = distinct_rows(votes, counts)
        votes, counts = votes.take(counts > 0), counts[counts > 0]
        declared = np.zeros((votes.n_lfs, votes.n_lfs), bool)
        declared[graph.j, graph.k] = declared[graph.k, graph.j] = True

        covariances, discount, shares = self._estimate(votes, counts, declared)
        self.class_balance_ = self._balance(shares)
        slots = Slots.cast_in(votes)
        fit = posterior_weights(votes, counts, slots, covariances, discount, self.class_balance_)
        no_weights = np.zeros(len(graph))
        self._set_weights(fit.class_term, fit.accuracy, graph, no_weights, slots, fit.confusion)
        self.estimated_accuracy_, self.estimated_ = fit.estimated_accuracy, fit.estimated
        self._note_lfs(np.isfinite(fit.estimated_accuracy), np.flatnonzero(fit.opposed))

    def _estimate(
        self, votes: Votes, counts: np.ndarray, declared: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """`vote_covariances` and `discounts` by LF and vote, and class shares. NaN is unknown."""
        covariances = np.full((votes.n_lfs, votes.n_classes), np.nan)
        discount, shares = np.ones(covariances.shape), np.full(votes.n_classes, np.nan)
        for view in class_views(votes, counts):
            question, group = _question(view, declared, votes.names, counts.sum())
            if len(question.names) < 3:
                continue
            loadings = self._loadings(question)
            if question.fits and _one_pair_took_over(loadings):
                question = question._replace(fits=False)
                loadings = self._loadings(question)
            loadings = np.clip(loadings, -0.999, 0.999)[group]
            if np.isnan(loadings).all():
                continue
            self._note_question(question, view.lfs[np.bincount(group)[group] > 1])
            edges = question.linked[np.ix_(group, group)] | (group[:, None] == group)
            # Two classes share one view, in which class 0 is the vote −1.
            targets = np.array([0, 1] if votes.n_classes == 2 else [view.target])
            cells, sides = np.ix_(view.lfs, targets), slice(-len(targets), None)
            covariances[:, targets] = 0  # a vote that never varies says nothing
            covariances[cells] = vote_covariances(view, loadings, edges, counts)[sides].T
            discount[cells] = discounts(view, loadings, edges)[:, None]
            if question.fits:
                share = class_share(view, loadings, edges, counts)
                shares[targets] = [1 - share, share][sides]
        return covariances, discount, shares

    def _balance(self, shares: np.ndarray) -> np.ndarray:
        if self.class_balance is not None:
            return checked_balance(self.class_balance, len(shares))
        if np.isnan(shares).any():
            self._note("The votes do not determine the class balance, so it is taken to be even.")
            return np.full(len(shares), 1 / len(shares))
        return shares / shares.sum()

    def _note_question(self, question: Question, copies: np.ndarray) -> None:
        if len(copies):
            self._note(f"Copies share one weight: {self._named(copies)}.")
        if not question.fits:
            self._note(
                "These labeling functions depend on each other in ways that the model was not "
                "told of. Its estimates are rough, and it takes each one to beat chance."
            )

    def _note_lfs(self, fires: np.ndarray, opposed: np.ndarray) -> None:
        if not self.estimated_.any():
            self._note(
                "Accuracies cannot be estimated yet, so all votes count alike. That takes three "
                "independent labeling functions that overlap."
            )
        elif len(assumed := np.flatnonzero(fires & ~self.estimated_)):
            self._note(f"Too little overlap, so accuracy is assumed: {self._named(assumed)}.")
        if len(opposed):
            self._note(f"Worse than chance, so their votes are reversed: {self._named(opposed)}.")

    def _named(self, lfs: np.ndarray) -> str:
        return quoted(self.lf_names_[lf] for lf in lfs)

    def _note(self, sentence: str) -> None:
        if sentence not in self.notes_:
            self.notes_.append(sentence)


def _question(
    view: ClassView, declared: np.ndarray, names: Sequence[str], n_rows: float
) -> tuple[Question, np.ndarray]:
    """The view with each set of copies merged into one LF, and where each of its LFs went."""
    n_groups, group = linked_groups(view.correlation > SAME_LF)
    correlation = view.correlation if n_groups == len(group) else _merged(view.correlation, group)
    edges = np.zeros((n_groups, n_groups), bool)
    j, k = np.nonzero(declared[np.ix_(view.lfs, view.lfs)])
    edges[group[j], group[k]] = True
    np.fill_diagonal(edges, False)
    first = view.lfs[np.unique(group, return_index=True)[1]]
    linked = _linked(edges)
    fits = rank_one_misfit(correlation, missing_edges(n_groups, linked), n_rows) <= MAX_MISFIT
    return Question(correlation, edges, linked, [names[lf] for lf in first], n_rows, fits), group


def _merged(correlation: np.ndarray, group: np.ndarray) -> np.ndarray:
    """The correlations between the sums of each group's standardised votes."""
    members = sparse.csr_array((np.ones(len(group)), (group, np.arange(len(group)))))
    sums = members @ np.ascontiguousarray((members @ correlation).T)
    spread = np.sqrt(sums.diagonal())
    sums /= np.outer(spread, spread)
    return sums


def _one_pair_took_over(loadings: np.ndarray) -> bool:
    """Whether the hidden variable is one nested pair, such as "dull" and "never dull".

    Among rare keywords such a pair can be the only correlation above the noise, so that one hidden
    variable fits well. The other LFs then get next to nothing, with signs as if from a coin.
    """
    known = loadings[np.isfinite(loadings)]
    squares = np.sort(known**2)
    return bool(
        len(known) >= _ENOUGH_SIGNS
        and squares[-2:].sum() > squares.sum() / 2
        and np.mean(known < 0) > 1 / 3
    )


def _linked(edges: np.ndarray) -> np.ndarray:
    """Pairs joined by any chain of edges, or just the edges if that would leave too few others."""
    n_parts, part = linked_groups(edges)
    apart = part[:, None] != part
    return missing_edges(len(edges), apart) if n_parts >= 3 and apart.mean() > 0.25 else edges
