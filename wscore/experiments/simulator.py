"""Votes drawn exactly from a label model whose every parameter is known."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Real

import numpy as np

from wscore import limits
from wscore.errors import InputError, true_or_false
from wscore.factors.definitions import FACTORS, SWING_AGREEING, Dependency, factor_index
from wscore.factors.field import Field
from wscore.factors.graph import Graph, weighted_graph
from wscore.factors.slots import Slots
from wscore.models.fitting.minimize import minimize
from wscore.models.fitting.weights import Weights
from wscore.models.loglinear import GivenModel
from wscore.models.settings import checked_balance
from wscore.votes import Column, Votes

PerLF = float | tuple[float, float] | list[float] | np.ndarray
"""One value for all LFs, a (low, high) tuple to draw from evenly, or a list with one for each."""

MAX_WEIGHT = 10.0
MAX_CELLS = 200_000_000
# Rates of exactly 0 or 1 have infinite weights.
_EDGE = 1e-9


@dataclass(frozen=True)
class Simulation:
    """Simulated votes, and the truth behind them."""

    votes: Votes
    gold: np.ndarray  # (n_rows,)
    dependencies: list[Dependency]
    dependency_weights: np.ndarray  # (n_dependencies,) μ
    accuracy: np.ndarray  # (n_lfs,) the chance that each LF is right when it votes
    accuracy_weights: np.ndarray  # (n_lfs,) θ
    coverage: np.ndarray  # (n_lfs,)
    class_balance: np.ndarray  # (n_classes,)
    posterior: np.ndarray  # (n_rows, n_classes) the best that any label model can do
    model: GivenModel  # the true model, for other votes, explanations and the bound


def simulate(
    n_rows: int = 5000,
    n_lfs: int = 10,
    *,
    n_classes: int = 2,
    accuracy: PerLF = (0.6, 0.9),
    coverage: PerLF = (0.1, 0.3),
    class_balance: Sequence[float] | None = None,
    one_class: bool = False,
    dependencies: Mapping[Dependency, float] | Mapping[str, int] | None = None,
    weight: float = 1.5,
    seed: int = 0,
) -> Simulation:
    """Draw classes, and then votes from LFs named ``lf_0, lf_1, ...``.

    Each LF's own weights are solved for so that it has the accuracy and coverage asked for
    with the dependencies in place. Planting one changes only how LFs vote together.

    Parameters
    ----------
    one_class : LF j only ever votes class ``j % n_classes``, as a keyword does.
    dependencies : each dependency with its weight, or each factor's name with how many to plant.
        These go on random pairs on which the factor can vary with the class, sharing no LF for as
        long as that is possible, and all get `weight`.

    Examples
    --------
    >>> simulate(100, 6, dependencies={"fixing": 1, "bolstering": 2}).dependency_weights.tolist()
    [1.5, 1.5, 1.5]
    """
    _check_sizes(n_rows, n_lfs)
    for name, value in (("n_classes", n_classes), ("seed", seed)):
        if not isinstance(value, int | np.integer) or value < 0:
            raise InputError(f"{name} must be a whole number, 0 or more, not {value!r}.")
    rng, one_class = np.random.default_rng(seed), true_or_false(one_class, "one_class")
    silent = Column(np.empty(0, np.int32), np.empty(0, np.int16))
    blank = Votes.from_columns([silent] * n_lfs, 0, n_classes)
    shares = [1.0] * n_classes if class_balance is None else class_balance
    balance = checked_balance(shares, n_classes)
    accuracy = _per_lf(accuracy, "accuracy", n_lfs, rng)
    coverage = _per_lf(coverage, "coverage", n_lfs, rng)
    own_class = np.arange(n_lfs)[:, None] % n_classes == np.arange(n_classes)
    slots = Slots(own_class if one_class else np.ones_like(own_class))

    graph, strengths = _plant(
        {} if dependencies is None else dependencies, weight, blank, slots, rng
    )
    field = Field(slots, graph)
    theta, firing = _independent_weights(slots, accuracy, coverage, balance, one_class)
    if len(graph):
        theta, firing = _calibrate(field, Weights(theta, firing, 0, strengths), balance)
    unary = _unary(slots, theta, firing)
    gold = rng.choice(n_classes, n_rows, p=balance)
    votes = Votes.from_columns(field.sample(unary, strengths, gold, rng), n_rows, n_classes)

    class_term = np.log(balance) - field.moments(unary, strengths).log_z
    planted = {graph.dependencies[place]: strengths[place] for place in graph.as_given}
    model = GivenModel(theta, planted, class_term).fit(votes)
    return Simulation(
        votes=votes,
        gold=gold,
        dependencies=model.dependencies_,
        dependency_weights=model.dependency_weights_,
        accuracy=accuracy,
        accuracy_weights=theta,
        coverage=coverage,
        class_balance=balance,
        posterior=model.predict_proba(votes),
        model=model,
    )


def _unary(slots: Slots, theta: np.ndarray, firing: np.ndarray) -> np.ndarray:
    return theta[slots.lfs, None] * slots.signs + firing[slots.lfs, None]


def _independent_weights(
    slots: Slots, accuracy: np.ndarray, coverage: np.ndarray, balance: np.ndarray, one_class: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Each LF's accuracy and firing weights if there were no dependencies."""
    accuracy, coverage = np.clip([accuracy, coverage], _EDGE, 1 - _EDGE)
    right, wrong = coverage * accuracy, coverage * (1 - accuracy)
    if one_class:
        share = balance[slots.classes]
        rates = np.array([right / share, wrong / (1 - share)])
        if (rates >= 1).any():
            lf = (rates >= 1).any(axis=0).argmax()
            raise InputError(
                f"A labeling function for a class with {share[lf]:.0%} of the rows cannot cover "
                f"{coverage[lf]:.0%} of them at {accuracy[lf]:.0%} accuracy. Lower the coverage."
            )
        high, low = np.log(rates / (1 - rates))
    else:
        high, low = np.log(np.array([right, wrong / (slots.n_classes - 1)]) / (1 - coverage))
    return (high - low) / 2, (high + low) / 2


def _calibrate(field: Field, weights: Weights, balance: np.ndarray) -> np.ndarray:
    """Accuracy and firing weights under which each LF behaves as `weights` make it do alone."""
    slots = field.slots

    def expectations(point: np.ndarray, strengths: np.ndarray) -> tuple[float, np.ndarray]:
        moments = field.moments(_unary(slots, *point.reshape(2, -1)), strengths)
        signed, fired = (moments.votes * slots.signs) @ balance, moments.votes @ balance
        return moments.log_z @ balance, np.concatenate([slots.per_lf(signed), slots.per_lf(fired)])

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        log_z, expected = expectations(point, weights.dependency)
        return log_z - point @ target, expected - target

    start = np.concatenate([weights.accuracy, weights.firing])
    target = expectations(start, np.zeros(len(field.graph)))[1]
    inverse = 1 / np.tile(target[slots.n_lfs :], 2)
    minimum = minimize(objective, start, lambda _: partial(np.multiply, inverse), 1e-13)
    return minimum.point.reshape(2, -1)


def _plant(
    wanted: Mapping, weight: float, blank: Votes, slots: Slots, rng: np.random.Generator
) -> tuple[Graph, np.ndarray]:
    """The graph of the dependencies asked for, and their weights in its order."""
    if not isinstance(wanted, Mapping):
        raise InputError(
            "dependencies maps each Dependency to a weight, or each factor to a count."
        )
    if all(isinstance(key, str) for key in wanted):
        wanted = dict.fromkeys(_random_dependencies(wanted, slots, rng), weight)
    graph, strengths = weighted_graph(blank, wanted)
    if not (np.abs(strengths) <= MAX_WEIGHT).all():
        raise InputError(f"Dependency weights must be from {-MAX_WEIGHT:g} to {MAX_WEIGHT:g}.")
    return graph, strengths


def _random_dependencies(
    counts: Mapping[str, int], slots: Slots, rng: np.random.Generator
) -> list[Dependency]:
    for factor, count in counts.items():
        factor_index(factor)
        if not isinstance(count, int | np.integer) or count < 0:
            raise InputError(f"The number of {factor} dependencies cannot be {count!r}.")
    limits.check_limit(sum(counts.values()), limits.MAX_DEPENDENCIES, "dependencies")
    uses = np.zeros(slots.n_lfs, int)
    chosen: list[Dependency] = []
    for factor in FACTORS:
        for _ in range(counts.get(factor, 0)):
            j, k = _free_pair(factor, uses, chosen, slots, rng)
            uses[[j, k]] += 1
            chosen.append(Dependency(j, k, factor))
    return chosen


def _free_pair(
    factor: str, uses: np.ndarray, chosen: list[Dependency], slots: Slots, rng: np.random.Generator
) -> tuple[int, int]:
    """Two of the least used LFs that have no dependency yet, and on which the factor can vary."""
    order = np.argsort(uses + rng.random(len(uses)))
    taken = {frozenset((dependency.lf_j, dependency.lf_k)) for dependency in chosen}
    for j in order.tolist():
        shared = (slots.castable[order] & slots.castable[j]).sum(axis=1)
        # LFs with one vote each either always agree or always differ.
        suits = shared > 0 if SWING_AGREEING[factor_index(factor)] else shared != 1
        for k in order[suits].tolist():
            if k != j and frozenset((j, k)) not in taken:
                return j, k
    raise InputError(f"No pair is left for a {factor} dependency. Add LFs, or plant fewer.")


def _check_sizes(n_rows: int, n_lfs: int) -> None:
    if not all(isinstance(n, int | np.integer) and n > 0 for n in (n_rows, n_lfs)):
        raise InputError(f"Simulate at least one row and one LF, not {n_rows!r} and {n_lfs!r}.")
    limits.check_limit(n_rows, limits.in_force.rows, "rows")
    limits.check_limit(n_lfs, limits.MAX_LFS, "labeling functions")
    limits.check_limit(n_rows * n_lfs, MAX_CELLS, "rows × labeling functions to simulate")


def _is_numeric(value: object) -> bool:
    parts = (
        value if isinstance(value, tuple | list | np.ndarray) and np.iterable(value) else [value]
    )
    return all(isinstance(part, Real) for part in parts)


def _per_lf(value: PerLF, what: str, n_lfs: int, rng: np.random.Generator) -> np.ndarray:
    array = np.asarray(value if _is_numeric(value) else np.nan, dtype=float)
    is_range = isinstance(value, tuple) and len(value) == 2
    if not (is_range or array.shape in ((), (n_lfs,))) or not ((array >= 0) & (array <= 1)).all():
        raise InputError(
            f"{what} must be from 0 to 1: one number, a (low, high) tuple, or a list of {n_lfs}."
        )
    return rng.uniform(array.min(), array.max(), n_lfs) if is_range else np.full(n_lfs, array)
