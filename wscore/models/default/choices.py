"""What it says about a row that an LF, once it fires, picks one class and not another.

Only voters make a choice: LFs that vote for several classes, such as crowd workers and classifiers.
Each gets a confusion matrix, as in Dawid and Skene's model, shrunk towards that of a voter who
either knows the answer or guesses from habit.
"""

from __future__ import annotations

import numpy as np

from wscore.factors.products import gram
from wscore.factors.slots import Slots
from wscore.models.default.constants import Constants
from wscore.structure.copies import Similarity

_MAX_SKILL = 0.99
_FAINT = 0.01  # a sum of squared correlations that is too small to show a camp


class Choices:
    """The choices of the voters. Scores are (n_slots, n_classes), over the voters' slots alone.

    Attributes
    ----------
    lfs, slots : the positions of the voters, and of their slots.
    written : what each vote adds to each class's score, before any fit. A vote that its LF casts
        from habit adds less, so that a shared lean is not taken for the class balance.
    equal : the same with no regard to habit, which is majority vote.
    """

    def __init__(
        self, slots: Slots, similarity: Similarity, n_rows: float, constants: Constants
    ) -> None:
        self._similarity, self._n_rows, self._constants = similarity, n_rows, constants
        is_voter = similarity.n_own > 1
        self.lfs, self.slots = np.flatnonzero(is_voter), np.flatnonzero(is_voter[slots.lfs])
        self._own = own = Slots(slots.castable[self.lfs])
        self._right = (own.signs > 0).astype(float)
        self._starts = np.searchsorted(own.lfs, np.arange(len(self.lfs)))
        self._share = similarity.share[self.lfs][own.lfs, None]
        cast = similarity.cast[self.lfs] * n_rows
        self._habits = cast / cast.sum(axis=1, keepdims=True)
        self._n_votes, n_own = cast.sum(axis=1)[own.lfs], similarity.n_own[self.lfs][own.lfs]
        self._habit = (cast[own.castable] + 2) / (self._n_votes + 2 * n_own)

        surprise = ((1 - self._habit) / self._habit / (n_own - 1)) ** constants.lean
        odds = own.n_classes * constants.voter_skill / (1 - constants.voter_skill)
        self.equal = self._right * np.log1p(odds) * self._share
        self.written = self._right * np.log1p(odds * surprise)[:, None] * self._share

    def estimate(self, counts: np.ndarray) -> np.ndarray:
        """The votes' scores, given the number of rows by vote and class."""
        own = self._own
        counts = counts + self._constants.prior_votes / 2 * own.n_classes * self._expected(counts)
        return np.log(counts / self._per_lf(counts)[own.lfs]) * self._share

    def misfit(self, counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """(3, n_voters, n_voters) the voters' squared correlations: the part that the class leaves
        unexplained beyond noise, the whole, and the unexplained agreement alone."""
        own, similarity, pairs = self._own, self._similarity, np.ix_(self.lfs, self.lfs)
        n_classes, scaled = own.n_classes, counts / np.sqrt(sizes)
        cells = own.classes[:, None] * n_classes + np.arange(n_classes)
        shape, fired = (n_classes**2, own.n_lfs), self._per_lf(scaled)
        # Who votes on which rows is left aside: this is the chance of agreeing where both vote.
        rate = gram(scaled.ravel(), cells.ravel(), np.repeat(own.lfs, n_classes), shape)
        rate /= fired @ fired.T + 1e-300

        together, agree = similarity.together[pairs], similarity.agree[pairs]
        left, whole = agree - together * rate, agree - together * (self._habits @ self._habits.T)
        spread = 1 - (self._habits**2).sum(axis=1)
        noise = np.minimum(rate * (1 - rate), np.outer(spread, spread) / (n_classes - 1))
        noise *= together / self._n_rows
        variance = similarity.coverage[self.lfs] * spread + 1e-12
        squares = np.array([left**2 - noise, whole**2, (left.clip(0) ** 2 - 2 * noise).clip(0)])
        squares[:, similarity.copies[pairs]] = 0
        return squares / np.outer(variance, variance)

    def doubt(self, squares: np.ndarray) -> float:
        """From 0 to 1, how clearly some voters agree on something else than the fitted class.

        The votes are then as likely if that camp has the class and the others share a mistake.
        `squares` is what `misfit` gave.
        """
        similarity, pairs = self._similarity, np.ix_(self.lfs, self.lfs)
        # A tight block may have been taken for the class, so the voters outside it are heard most.
        closest = (similarity.correlation[pairs] * ~similarity.copies[pairs]).max(axis=1)
        weights = similarity.share[self.lfs] * (1 - closest)
        _, whole, allied = squares @ weights
        unexplained = (allied / (whole + _FAINT)).clip(0, 1)
        camps = np.average(unexplained**2, weights=weights * similarity.coverage[self.lfs])
        return float(np.interp(camps / self._constants.camps, (1 / 2, 1), (0, 1)))

    def _expected(self, counts: np.ndarray) -> np.ndarray:
        """The confusion matrices that one skill for each voter implies."""
        own, constants = self._own, self._constants
        answerable = self._per_lf(counts) * own.castable
        by_chance = np.einsum("jy,jy->j", self._habits, answerable)
        gain = self._per_lf(np.einsum("sy,sy->s", counts, self._right)) - by_chance
        room = answerable.sum(axis=1) - by_chance
        # A voter with few votes is taken to be like the others.
        n_prior = 2 * constants.prior_votes
        reliance = 1 / (room + n_prior)
        typical = (gain @ reliance + constants.voter_skill) / (room @ reliance + 1)
        skill = ((gain + n_prior * typical) * reliance).clip(0, _MAX_SKILL)[own.lfs]

        known = skill * answerable[own.castable] / self._n_votes
        guesses = np.maximum(self._habit - known, self._habit * (1 - skill) / 4)
        guesses /= self._per_lf(guesses)[own.lfs]
        knows = skill[:, None] * own.castable[own.lfs]
        return knows * self._right + (1 - knows) * guesses[:, None]

    def _per_lf(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self._starts)
