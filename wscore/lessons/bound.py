"""The bound on two LFs with one dependency, over every way that they can vote."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from wscore.bound import PosteriorShift, posterior_shift
from wscore.factors.definitions import SWING, Dependency, factor_index
from wscore.formats import score
from wscore.lessons.common import cached
from wscore.models.loglinear import GivenModel
from wscore.votes import ABSTAIN, Votes

WEIGHTS = tuple(tenths / 10 for tenths in range(25))

_VOTES = Votes.from_snorkel(list(product((0, ABSTAIN, 1), repeat=2)))


@dataclass(frozen=True)
class Bounds:
    """The shifts and their bounds, for each dependency weight in `WEIGHTS`."""

    factor: str
    shifts: tuple[PosteriorShift, ...]

    @property
    def observed(self) -> np.ndarray:
        """The largest shift on any votes."""
        return np.array([shift.observed.max() for shift in self.shifts])

    @property
    def paper(self) -> np.ndarray:
        """The printed bound."""
        return np.array([shift.paper for shift in self.shifts])

    @property
    def corrected(self) -> np.ndarray:
        """The bound that counts the factor's full swing."""
        return np.array([shift.corrected for shift in self.shifts])

    def takeaway(self, weight: float) -> str:
        """Which bounds hold at this dependency weight."""
        place = WEIGHTS.index(weight)
        shift = self.shifts[place]
        if not shift.corrected:
            return "The two models are the same, so nothing moves and both bounds are 0."
        moved = f"A probability moves by up to {score(self.observed[place])}"
        paper, corrected = score(shift.paper), score(shift.corrected)
        vacuous = " A bound of 1 or more says nothing." if shift.corrected >= 1 else ""
        if shift.paper_fails:
            return (
                f"{moved}, which breaks the paper's bound of {paper}: {self.factor} swings from −1 "
                f"to +1 with the class. The corrected bound, {corrected}, holds.{vacuous}"
            )
        if SWING[factor_index(self.factor)] == 1:
            return (
                f"{moved}, within the paper's bound of {paper}. For {self.factor} it always holds, "
                f"as the class changes the factor by 1 at most.{vacuous}"
            )
        return (
            f"{moved}. The paper's bound of {paper} holds at these weights, but for {self.factor} "
            f"only the corrected one, {corrected}, is guaranteed.{vacuous}"
        )


@cached
def bounds(factor: str, accuracy_weight: float, change: float) -> Bounds:
    """Compare θ = `accuracy_weight` with μ₁ = θ + `change` and one dependency, on both LFs."""
    independent = GivenModel(accuracy_weight).fit(_VOTES)
    dependency = Dependency(0, 1, factor)
    models = (GivenModel(accuracy_weight + change, {dependency: weight}) for weight in WEIGHTS)
    return Bounds(
        factor, tuple(posterior_shift(independent, m.fit(_VOTES), _VOTES) for m in models)
    )
