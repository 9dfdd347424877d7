"""Fit p(λ, y) = π[y] p(λ | y) by penalised likelihood, with or without soft labels."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from wscore.factors.definitions import Dependency
from wscore.factors.field import Field, Moments
from wscore.factors.graph import FactorValues, Graph
from wscore.factors.slots import Slots
from wscore.models.fitting.curvature import inverse_hessian
from wscore.models.fitting.minimize import Preconditioner, minimize
from wscore.models.fitting.observed import Observed, ObservedSymmetric
from wscore.models.fitting.weights import FIXED, Layout, Weights
from wscore.probabilities import with_log_totals
from wscore.votes import Votes

NO_PRIORS = Weights(confusion=FIXED)
"""The precisions of plain maximum likelihood, with one accuracy weight for each LF."""


@dataclass(frozen=True)
class Fit:
    """Fitted weights, and what follows from them."""

    weights: Weights
    class_balance: np.ndarray  # (n_classes,) π
    class_term: np.ndarray  # (n_classes,) log π - log Z
    estimated_accuracy: np.ndarray  # (n_lfs,) NaN for an LF with no slot
    moments: Moments
    history: list[float]  # the objective, which falls, at the start and after each step
    converged: bool
    exact: bool

    @property
    def n_iter(self) -> int:
        """The steps taken."""
        return len(self.history) - 1

    @property
    def notes(self) -> list[str]:
        """Plain sentences on anything that makes the fit doubtful."""
        notes = []
        if not self.exact:
            notes.append(
                "These dependencies have too many combinations of votes to fit exactly, so the "
                "weights are approximate. Choose fewer for an exact fit."
            )
        if not self.converged:
            notes.append(f"The fit had not settled when it stopped after {self.n_iter} steps.")
        return notes


class Likelihood:
    """Votes and dependencies, compiled once for any number of fits.

    Parameters
    ----------
    votes, counts : rows, best the distinct ones, and how many rows each stands for.
    slots : the votes that LFs can cast, which must include those that they do (the default).
    symmetric : the paper's model, in which LFs have every slot and only the accuracy and
        dependency weights may be other than 0. Then one class is solved, and stands for all.
    """

    def __init__(
        self,
        votes: Votes,
        counts: np.ndarray,
        dependencies: Iterable[Dependency] = (),
        slots: Slots | None = None,
        symmetric: bool = False,
    ) -> None:
        self.counts, self.n_rows = counts, float(counts.sum())
        self.slots = Slots.cast_in(votes) if slots is None else slots
        self.graph = Graph(votes, dependencies)
        self.field = Field(self.slots, self.graph, symmetric)
        self._votes = (ObservedSymmetric if symmetric else Observed)(votes, self.slots)
        self._factors = FactorValues(self.graph, votes)
        self._floors = self._factors.floor_totals(counts)
        self.n_cast = counts @ self.slots.one_hot(votes)
        cells = self.field.signs.shape
        self.shapes = Weights(
            (votes.n_lfs,), cells[:1], cells, (len(self.graph),), (votes.n_classes,)
        )

    def fit(
        self,
        centre: Weights,
        precision: Weights = NO_PRIORS,
        soft_labels: np.ndarray | None = None,
        start: Weights | None = None,
        tolerance: float = 1e-6,
    ) -> Fit:
        """Minimise -log-likelihood, summed over rows, + ½ Σ precision · (weight - centre)².

        Parameters
        ----------
        soft_labels : (n_rows, n_classes) probabilities. With them the likelihood is the expected
            complete one, which makes this a convex M-step; without, the class is summed out.
        start : by default the centre, with free firing weights set to match the rates seen.
        tolerance : how far above its minimum the objective may be left.
        """
        centre, precision = self._shaped(centre), self._shaped(precision)
        start = self._start(centre, precision) if start is None else self._shaped(start)
        layout = Layout(centre, precision)
        middle, stiffness = layout.pack(centre), layout.pack(precision)
        observed = None if soft_labels is None else self.statistics(soft_labels)

        def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient = self.loss(layout.unpack(point), observed)
            pull = stiffness * (point - middle)
            return float(value + pull @ (point - middle) / 2), layout.pack(gradient) + pull

        def curvature(point: np.ndarray) -> Preconditioner:
            weights = layout.unpack(point)
            expected = np.exp(_log_softmax(weights.balance)) * self.n_rows
            mass = self._given(expected if observed is None else observed.balance)
            unary = self.unary(weights)
            return inverse_hessian(self.field, unary, weights.dependency, mass, layout, stiffness)

        minimum = minimize(objective, layout.pack(start), curvature, tolerance)
        return self._result(layout.unpack(minimum.point), minimum.history, minimum.converged)

    def loss(self, weights: Weights, observed: Weights | None = None) -> tuple[float, Weights]:
        """The summed negative log-likelihood and its gradient, for weights of full shape.

        It is the complete likelihood if `observed` holds `statistics`, else the marginal one.
        """
        unary = self.unary(weights)
        moments = self.field.moments(unary, weights.dependency)
        log_balance = _log_softmax(weights.balance)
        class_term = log_balance - moments.log_z
        if observed is None:
            log_joint, posterior = self._posterior(unary, weights, class_term)
            observed = self.statistics(posterior.T)
            value = self.counts @ log_joint + weights.dependency @ self._floors
        else:
            value = observed.balance @ class_term + np.vdot(observed.confusion, unary)
            value += weights.dependency @ observed.dependency
        mass = self._given(observed.balance)
        expected = self._sums(
            moments.votes * mass, moments.factors @ mass, np.exp(log_balance) * self.n_rows
        )
        return -value, Weights(*map(np.subtract, expected, observed))

    def statistics(self, soft_labels: np.ndarray) -> Weights:
        """What each weight multiplies, summed over rows and averaged over their soft labels."""
        mass = np.ascontiguousarray(soft_labels.T) * self.counts
        factors = self._factors.lift_totals(mass) + self._floors
        return self._sums(self._votes.counts(mass), factors, mass.sum(axis=1))

    def posterior(self, fit: Fit) -> np.ndarray:
        """(n_rows, n_classes) the class probabilities of these rows under a fit: an E-step."""
        return self._posterior(self.unary(fit.weights), fit.weights, fit.class_term)[1].T

    def unary(self, weights: Weights) -> np.ndarray:
        """(n_slots, n_classes) each vote's score under each class."""
        accuracy = weights.accuracy[self.slots.lfs, None] * self.field.signs
        return accuracy + weights.firing[:, None] + weights.confusion

    def _given(self, mass: np.ndarray) -> np.ndarray:
        """The rows in each class that the field solves for."""
        return mass if self.field.n_given > 1 else mass.sum(keepdims=True)

    def _posterior(
        self, unary: np.ndarray, weights: Weights, class_term: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each row's log of the sum of exp(score), and its (n_classes, n_rows) posterior."""
        scores = self._factors.scores(weights.dependency)
        scores += self._votes.scores(unary)
        scores += class_term[:, None]
        return with_log_totals(scores)

    def _sums(self, cells: np.ndarray, factors: np.ndarray, classes: np.ndarray) -> Weights:
        """All the statistics, given the count of each slot under each class."""
        ones = np.ones(cells.shape[1])
        signed = (cells * self.field.signs) @ ones
        return Weights(self.slots.per_lf(signed), cells @ ones, cells, factors, classes)

    def _shaped(self, weights: Weights) -> Weights:
        blocks = (np.asarray(block, dtype=float) for block in weights)
        return Weights(*map(np.broadcast_to, blocks, self.shapes))

    def _start(self, centre: Weights, precision: Weights) -> Weights:
        if self.field.n_given == 1:
            return centre
        n_silent = self.n_rows - self.slots.per_lf(self.n_cast)[self.slots.lfs]
        odds = (self.n_cast + 0.5) / (np.maximum(n_silent, 0) + 0.5)
        implied = np.exp(self.unary(centre) + _log_softmax(centre.balance)).sum(axis=1)
        shift = np.where(precision.firing == FIXED, 0, np.log(odds / implied))
        return centre._replace(firing=centre.firing + shift)

    def _result(self, weights: Weights, history: list[float], converged: bool) -> Fit:
        moments = self.field.moments(self.unary(weights), weights.dependency)
        log_balance = _log_softmax(weights.balance)
        balance = np.exp(log_balance)
        joint = moments.votes * balance[: self.field.n_given]
        right = self.slots.per_lf((joint * (self.field.signs > 0)).sum(axis=1))
        fired = self.slots.per_lf(joint.sum(axis=1))
        accuracy = np.divide(right, fired, out=np.full(len(fired), np.nan), where=fired > 0)
        class_term = log_balance - moments.log_z
        return Fit(
            weights, balance, class_term, accuracy, moments, history, converged, self.field.exact
        )


def _log_softmax(logits: np.ndarray) -> np.ndarray:
    return logits - np.logaddexp.reduce(logits)
