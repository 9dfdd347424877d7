"""What toggling each dependency would do to a project's posterior, before anyone clicks."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from wscore.errors import list_of
from wscore.factors.definitions import Dependency
from wscore.factors.graph import Graph
from wscore.models.loglinear import LogLinearModel
from wscore.models.toggles.scores import toggled_scores
from wscore.probabilities import leaders, normalised, relabeled
from wscore.project.cache import stage
from wscore.project.evaluation import Evaluation, require_evaluation
from wscore.project.ranking import ranks_on_gold, reference
from wscore.votes import ABSTAIN

EFFECTS = ["n_flips", "max_shift", "gain"]
_ADDS_UP = np.array([True, False, True])  # over tags
_AT_A_TIME = 1000


def dependency_effects(evaluation: Evaluation, dependencies: Iterable[Dependency]) -> pd.DataFrame:
    """What would happen if each dependency alone were turned on, or off if it is on.

    The figures are over the training rows that have a vote, and are of the label model's
    posterior. They are estimated from a refit of the pair's own weights.

    Returns
    -------
    DataFrame
        A row for each dependency, in the order given: ``lf_j``, ``lf_k``, ``factor``; ``on``;
        ``n_flips``, the rows whose label would change; ``max_shift``, the largest change in any
        probability; and ``gain``, how many more rows would be right. Gain is by gold labels if the
        setting `rank_on_gold` allows, and on other rows it is expected from the votes and the text.
        The three are NaN for a toggle that the model would refuse.
    """
    require_evaluation(evaluation)
    given = list_of(dependencies, Dependency, "dependencies")
    named, chosen = [_named(evaluation, one) for one in given], set(evaluation.project.dependencies)
    effects = np.zeros((len(given), len(EFFECTS)))
    # With several labels a row, a dependency acts on each tag that both of its LFs vote for.
    for part in evaluation.tags if evaluation.project.multi_label else [evaluation]:
        lfs = set(part.votes.names)
        rows = [at for at, one in enumerate(named) if lfs >= {one.lf_j, one.lf_k}]
        own = toggle_effects(part, [named[at] for at in rows])
        effects[rows] = np.where(_ADDS_UP, effects[rows] + own, np.maximum(effects[rows], own))
    table = pd.DataFrame([vars(one) for one in given], columns=["lf_j", "lf_k", "factor"])
    table["on"], table[EFFECTS] = np.array([one in chosen for one in named], bool), effects
    return table if np.isnan(effects).any() else table.astype({"n_flips": int})


def toggle_effects(
    evaluation: Evaluation, dependencies: list[Dependency], with_twins: bool = False
) -> np.ndarray:
    """(n, 3) the `EFFECTS` of canonical dependencies. `with_twins`, a twin is turned off too."""
    distinct, found = list(dict.fromkeys(dependencies)), dict[Dependency, np.ndarray]()
    for start in range(0, len(distinct), _AT_A_TIME):
        part = tuple(distinct[start : start + _AT_A_TIME])
        found.update(zip(part, _effects(evaluation, part, with_twins), strict=True))
    return np.array([found[one] for one in dependencies]).reshape(-1, len(EFFECTS))


def gain_is_exact(evaluation: Evaluation) -> bool:
    """Whether every row that counts towards a gain has a gold label that may be used."""
    return bool((_known(evaluation)[evaluation.train_votes.covered] != ABSTAIN).all())


def _named(evaluation: Evaluation, dependency: Dependency) -> Dependency:
    votes = evaluation.votes
    lf_j, lf_k = (votes.names[votes.position(lf)] for lf in (dependency.lf_j, dependency.lf_k))
    return Dependency(lf_j, lf_k, dependency.factor).canonical()


@stage(megabytes=16)
def _effects(
    evaluation: Evaluation, dependencies: tuple[Dependency, ...], with_twins: bool
) -> np.ndarray:
    """(n, 3) the `EFFECTS` of distinct dependencies."""
    votes, model = evaluation.train_votes, evaluation.model
    assert isinstance(model, LogLinearModel)
    patterns, counts, _ = votes.patterns
    effects = np.zeros((len(dependencies), len(EFFECTS)))
    if evaluation.project.settings.model == "majority" or not patterns.covered.any():
        return effects
    graph, truth = Graph(votes, dependencies), _truth(evaluation)
    silent, present = np.flatnonzero(~patterns.covered), model.row_scores(patterns).T.copy()
    before, leading = _moving_chances(present), leaders(present.T)
    taught = evaluation.split.taught[evaluation.split.train]
    for at, scores in enumerate(toggled_scores(model, votes, taught, present, graph, with_twins)):
        if scores is None:
            effects[at] = np.nan
            continue
        shifts, now = _moving_chances(scores), leaders(scores.T)
        shifts -= before
        shifts[:, silent], now[:, silent] = 0, leading[:, silent]
        rows = np.flatnonzero((now != leading).any(axis=0))
        old, new = leading.take(rows, axis=1), now.take(rows, axis=1)
        gain = np.vdot(truth.take(rows, axis=1), _sole(new) - _sole(old))
        effects[at] = counts[rows] @ relabeled(old, new), max(shifts.max(), -shifts.min()), gain
    return effects[graph.as_given]


def _moving_chances(scores: np.ndarray) -> np.ndarray:
    """Probabilities, up to a constant. Two classes move equally far, so the second will do."""
    if len(scores) > 2:
        return normalised(scores)
    return 0.5 * np.tanh(0.5 * (scores[1:] - scores[:1]))


def _sole(leading: np.ndarray) -> np.ndarray:
    """(n_classes, n_rows) 1 at each row's label. A tie is right for no class."""
    return leading * (1.0 * (leading.sum(axis=0) == 1))


def _known(evaluation: Evaluation) -> np.ndarray:
    """(n_train,) the labels that a gain may count by."""
    split = evaluation.split
    picked = split.picked[split.train]
    if not ranks_on_gold(evaluation):
        return picked
    return np.where(picked != ABSTAIN, picked, split.gold[split.train])


@stage(megabytes=24)
def _truth(evaluation: Evaluation) -> np.ndarray:
    """(n_classes, n_patterns) the rows of each class.

    A model's own posterior always prefers its own labels, so unknown rows are judged by a third
    party that also reads the text: the final labels of the independent model.
    """
    known, votes = _known(evaluation), evaluation.train_votes
    chances = known[:, None] == np.arange(votes.n_classes)
    if not gain_is_exact(evaluation):
        guessed = reference(evaluation).final_fit.proba[evaluation.split.train]
        chances = np.where(known[:, None] == ABSTAIN, guessed, chances)
    _, counts, inverse = votes.patterns
    return np.array([np.bincount(inverse, column, len(counts)) for column in chances.T])
