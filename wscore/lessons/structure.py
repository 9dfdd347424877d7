"""What too few and too many dependencies cost, as the sample grows."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from wscore.experiments.simulator import Simulation, simulate
from wscore.factors.definitions import Dependency
from wscore.lessons.common import cached, fit_likelihood, lead, points
from wscore.models.fitting.weights import FIXED, Weights

SIZES = (100, 300, 1000, 3000, 10_000)
STRENGTHS, STRENGTH = (0.1, 0.25, 0.5, 1.0), 0.25
SURPLUSES, N_SURPLUS = (10, 30, 60), 60
N_LFS = 8
N_SAMPLES = 5
N_TEST_ROWS = 2000
TRUE = (
    Dependency(0, 1, "bolstering"),
    Dependency(2, 3, "bolstering"),
    Dependency(4, 5, "priority"),
)
# Just enough of a prior to keep weights finite, so that the structure decides the error.
_WEAK_PRIORS = Weights(accuracy=1, firing=0.01, confusion=FIXED, dependency=1, balance=FIXED)


@dataclass(frozen=True)
class Errors:
    """The mean distance from the true class probability, for each sample size in `SIZES`."""

    missing: np.ndarray
    right: np.ndarray
    surplus: np.ndarray

    def takeaway(self, n_rows: int) -> str:
        """Which mistake costs more on this many rows, and what more rows do to each."""
        place = SIZES.index(n_rows)
        missing, surplus = self.missing[place], self.surplus[place]
        gap = lead(missing, surplus)
        if gap > 0:
            verdict = f"ignoring dependencies costs {points(gap)} more than having too many"
        elif gap < 0:
            verdict = f"having too many dependencies costs {points(gap)} more than ignoring them"
        else:
            verdict = "missing and surplus dependencies cost the same"
        return (
            f"On {n_rows:,} rows, {verdict}. From {SIZES[0]:,} to {SIZES[-1]:,} rows, the error "
            f"with surplus ones goes {_course(self.surplus)}, and with missing ones "
            f"{_course(self.missing)}."
        )


def structure_errors(strength: float, n_surplus: int) -> Errors:
    """Plant `TRUE` at this weight, and fit with none of them, all of them, and `n_surplus` more."""
    structures = (), TRUE, TRUE + _surplus(n_surplus)
    return Errors(*(_errors(strength, structure) for structure in structures))


def _course(errors: np.ndarray) -> str:
    return f"from {100 * errors[0]:.1f} to {100 * errors[-1]:.1f} points"


def _surplus(n: int) -> tuple[Dependency, ...]:
    pairs = list(combinations(range(N_LFS), 2))
    untrue = [Dependency(*pair, f) for pair in pairs for f in ("fixing", "reinforcing", "negated")]
    return tuple(untrue[i] for i in np.random.default_rng(0).permutation(len(untrue))[:n])


@cached
def _truth(strength: float) -> Simulation:
    n_rows = N_TEST_ROWS + N_SAMPLES * SIZES[-1]
    planted = dict.fromkeys(TRUE, strength)
    return simulate(n_rows, N_LFS, accuracy=(0.65, 0.85), coverage=0.5, dependencies=planted)


@cached
def _errors(strength: float, structure: tuple[Dependency, ...]) -> np.ndarray:
    truth = _truth(strength)
    test, target = truth.votes.take(slice(N_TEST_ROWS)), truth.posterior[:N_TEST_ROWS]

    def error(start: int, n_rows: int) -> float:
        sample = truth.votes.take(slice(start, start + n_rows))
        model = fit_likelihood(sample, structure, Weights(accuracy=0.5), _WEAK_PRIORS)
        return np.abs(model.predict_proba(test) - target).mean()

    starts = range(N_TEST_ROWS, truth.votes.n_rows, SIZES[-1])
    return np.array([np.mean([error(start, n_rows) for start in starts]) for n_rows in SIZES])
