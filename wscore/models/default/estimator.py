"""The default model with no dependencies: a likelihood, anchored to the votes as written.

The votes as written give each row soft labels q. With p the model in which LFs are independent
given the class, EM maximises, beside the priors of `firing` and `choices`,

    trust * Σ log p(votes) + (1 - trust) * Σ Σ_y q(y) log p(votes, y).

Trust 1 is plain maximum likelihood. That finds the clusters that best explain the votes, which
are the classes only if the model fits. So trust is measured: it falls to 0 as the plain fit leaves
the LFs' agreement unexplained.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from wscore.factors.graph import Graph
from wscore.factors.slots import Slots
from wscore.models.default.choices import Choices
from wscore.models.default.constants import DEFAULTS, Constants
from wscore.models.default.expectation import expectation
from wscore.models.default.firing import Firing
from wscore.models.default.keywords import as_written
from wscore.models.default.terms import Terms
from wscore.structure.copies import Similarity
from wscore.votes import Votes

MIN_LFS = 3
"""Two LFs that disagree cannot show which one is wrong."""

_ENOUGH = MIN_LFS - 1e-9  # copies count as fractions, which add up with rounding errors
_STEPS = (4, 80)  # at most, where the class balance is held fixed and where it is estimated
_FAINT = 3e-4  # a sum of squared correlations that is too small to judge keywords' fit by


class Estimate(NamedTuple):
    """The posterior, and how it came about.

    Attributes
    ----------
    learned : false if the LFs are too few or never meet, so that they count as written.
    trust : from 0 to 1, the likelihood's share of the objective.
    identified : from 0 to 1, how far the votes identify the class balance.
    doubt : from 0 to 1, how far rival camps of voters have pushed their weights back to equal.
    unexplained : (n_voters, n_voters) the squared correlation of their choices, given the class.
    """

    terms: Terms
    learned: bool
    trust: float
    identified: float
    doubt: float
    unexplained: np.ndarray
    n_steps: int


def estimate(
    votes: Votes,
    counts: np.ndarray,
    similarity: Similarity,
    balance: np.ndarray | None = None,
    constants: Constants = DEFAULTS,
) -> Estimate:
    """Fit distinct rows, each of which stands for `counts` rows. `balance` is given, or None."""
    fit = _Fit(votes, counts, similarity, balance, constants)
    varies = similarity.correlation.diagonal() > 0
    meet = ((similarity.together > 0) & ~similarity.copies).any()
    learned = bool(meet and similarity.share @ varies > _ENOUGH)
    trust = doubt = 0.0
    if learned:
        cautious = fit.maximise(fit.anchor, trust=0)
        plain = fit.climb(cautious, trust=1)
        trust, doubt = fit.judge(plain)
        point = fit.climb(trust * plain + (1 - trust) * cautious, trust) if trust else cautious
        point = fit.hedged(point, trust, doubt)
    else:
        # With nothing else to go by, two copies should still outvote a single LF.
        point = fit.written / np.r_[1, similarity.share[fit.slots.lfs] ** 0.25][:, None]
    terms = Terms(point[0], fit.slots, point[1:], Graph(votes), np.zeros(0))
    identified = fit.identified * (1 - doubt)
    return Estimate(terms, learned, trust, identified, doubt, fit.unexplained, fit.n_steps)


class _Fit:
    """The steps of EM. See `expectation` for what a point and its totals are."""

    def __init__(
        self,
        votes: Votes,
        counts: np.ndarray,
        similarity: Similarity,
        balance: np.ndarray | None,
        constants: Constants,
    ) -> None:
        self._votes, self._counts, self._similarity = votes, counts, similarity
        self._balance, self._constants = balance, constants
        self._n_rows = n_rows = float(counts.sum())
        self.slots = slots = Slots(similarity.cast > 0)
        self._expect = expectation(votes, counts, slots)
        self._n_votes = counts @ votes.n_votes
        keywords = as_written(similarity, n_rows, constants)
        self._firing = Firing(similarity, keywords, n_rows, constants)
        self.n_steps, self.identified = 0, 0.0
        self.written = np.vstack([np.zeros(votes.n_classes), self._firing.written[slots.lfs]])

        # Keywords confound a rare class with one whose rules miss most of it. Rows with three
        # voters do not.
        self._choices, self.unexplained = None, np.zeros((0, 0))
        if (is_voter := similarity.n_own > 1).any():
            self._choices = Choices(slots, similarity, n_rows, constants)
            self.written[1 + self._choices.slots] += self._choices.written
            n_voters = votes.fired @ (similarity.share * is_voter)
            n_checked = counts @ (n_voters > _ENOUGH)
            reached = counts @ (n_voters > 0) / (counts @ votes.covered)
            self.identified = float(reached * n_checked / (n_checked + constants.prior_votes))
        self.anchor = self._expect(self.written)

    def maximise(self, totals: np.ndarray, trust: float) -> np.ndarray:
        """The M-step."""
        sizes, joint = totals[0], totals[1:]
        exposed = sizes
        if share := self._constants.length * (1 - self.identified) * (1 - trust):
            # A class whose texts are longer gives every keyword more chances to fire.
            by_votes = joint.sum(axis=0) * self._n_rows / self._n_votes
            exposed = sizes + share * (by_votes - sizes)
        point = np.zeros_like(self.written)
        if self._firing.active:
            by_lf = self._firing.estimate(self.slots.per_lf(joint), exposed, trust)
            point[1:] = by_lf[self.slots.lfs]
        if self.identified:
            balance = (sizes + 1) / (sizes + 1).sum() if self._balance is None else self._balance
            class_term = np.log(balance)
            if self._firing.active:
                class_term += self._firing.silence(by_lf, balance)
            point[0] = self.identified * (class_term - class_term.mean())
        if self._choices:
            point[1 + self._choices.slots] += self._choices.estimate(joint[self._choices.slots])
        return point

    def climb(self, point: np.ndarray, trust: float) -> np.ndarray:
        """Take EM steps until they are small beside the weights' standard errors."""
        ahead, run = point, 0
        for _ in range(round(np.interp(self.identified, (0, 1), _STEPS))):
            totals = self._expect(ahead)
            if trust < 1:
                totals = trust * totals + (1 - trust) * self.anchor
            previous, point = point, self.maximise(totals, trust)
            change = point - previous
            self.n_steps += 1
            if np.abs(change).max() < 0.3 / np.sqrt(self._n_rows):
                break
            # EM crawls when the LFs are few, so it gathers momentum until it overshoots.
            run = run + 1 if np.vdot(point - ahead, change) > 0 else 0
            ahead = point + run / (run + 3) * change
        return point

    def judge(self, point: np.ndarray) -> tuple[float, float]:
        """The trust that the plain fit earns, and the doubt that rival camps cast on it."""
        similarity, constants, totals = self._similarity, self._constants, self._expect(point)
        sizes, joint = totals[0] + 1e-9, totals[1:]
        sums, doubt = self._firing.misfit(self.slots.per_lf(joint), sizes), 0.0
        if self._choices:
            voters = self._choices.lfs
            squares = self._choices.misfit(joint[self._choices.slots], sizes)
            sums[:, voters] = squares[:2] @ similarity.share[voters]
            self.unexplained, doubt = squares[0], self._choices.doubt(squares)
        heard = similarity.share * similarity.coverage
        left, whole = (sums @ heard / heard.sum()).clip(0) + _FAINT * (1 - self.identified)
        # Voters pin the classes down well, so that a light anchor holds them.
        heaviest = np.interp(self.identified, (0, 1), (1, constants.voter_anchor))
        anchor = min(left / (whole + 1e-12) / constants.misfit, heaviest)
        return (1 - doubt) * float(1 - anchor), doubt

    def hedged(self, point: np.ndarray, trust: float, doubt: float) -> np.ndarray:
        """Move towards majority vote by `doubt`, and stand in for a balance that is left open."""
        point = point.copy()
        if self._choices:
            rows = 1 + self._choices.slots
            point[rows] += doubt * (self._choices.equal - point[rows])
            point[0] *= 1 - doubt
        if self._balance is None:
            tilt = self._constants.tilt * (1 - trust) * (1 - self.identified)
            silent = self._counts @ ~self._votes.covered / self._votes.n_classes
            point[0] += tilt * np.log(self.anchor[0] - silent + 1)
        return point
