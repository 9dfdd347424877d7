"""What the lessons share: a cache, a fit, a score, and gaps that match the printed digits."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from wscore.downstream.metrics import label_quality
from wscore.factors.definitions import Dependency
from wscore.models.base import Model, distinct_rows
from wscore.models.fitting.likelihood import Likelihood
from wscore.models.fitting.weights import Weights
from wscore.models.loglinear import GivenModel
from wscore.project.cache import stage
from wscore.votes import Votes

F = TypeVar("F", bound=Callable[..., Any])


def cached(function: F) -> F:
    """Cache a function of a lesson's controls, for all visitors."""
    return stage(megabytes=8)(function)


def fit_likelihood(
    votes: Votes, dependencies: Sequence[Dependency], centre: Weights, precision: Weights
) -> GivenModel:
    """The label model that maximises the likelihood under these priors, and does nothing else."""
    likelihood = Likelihood(*distinct_rows(votes, np.ones(votes.n_rows)), dependencies)
    fit = likelihood.fit(centre, precision, tolerance=1e-3)
    weights = dict(zip(likelihood.graph.dependencies, fit.weights.dependency, strict=True))
    return GivenModel(fit.weights.accuracy, weights, fit.class_term).fit(votes)


def label_accuracy(model: Model, votes: Votes, gold: np.ndarray) -> float:
    """Fit the model with no gold, and give the share of rows that it gets right. A tie is half."""
    quality = label_quality(model.fit(votes).predict_proba(votes), gold, votes.covered)
    assert quality is not None
    return quality.accuracy


def lead(first: float, second: float) -> float:
    """`first` − `second` in points, as a reader would work it out from shares such as 86.4%."""
    return round(round(100 * first, 1) - round(100 * second, 1), 1)


def points(gap: float) -> str:
    """The size of a gap that is given in points, such as ``2.4 points``."""
    return f"{abs(gap):.1f} points"


def lf_names(n_lfs: int) -> list[str]:
    """Simulated LFs' names, counted from 1 as in the lecture notes."""
    return [f"LF {number}" for number in range(1, n_lfs + 1)]
