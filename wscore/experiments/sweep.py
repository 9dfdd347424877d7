"""The paper's experiment: score the top d dependencies of each type, for several d."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from wscore import limits
from wscore.downstream.auc import Auc, roc_auc
from wscore.downstream.network import embed, network_scores
from wscore.errors import InputError, is_list, require
from wscore.project.cache import stage
from wscore.project.changes import safe_share
from wscore.project.decision import by_votes_alone
from wscore.project.evaluation import Evaluation
from wscore.project.project import Project
from wscore.project.ranking import with_top
from wscore.project.settings import Settings

PAPER_D = (0, 1, 3, 5, 10, 15, 20, 25, 30, 35, 40)
BOTH_MODELS = ("paper", "default")
END_MODELS = {"linear": "Linear classifier", "mlp": "Paper's network"}
MAX_RUNS = 100
MAX_VALUES_OF_D = 200

SCORES = ("roc_auc", "roc_auc_sd")
SHIFTS = (
    "mean_shift",
    "largest_shift",
    "per_row_limit",
    "paper_bound",
    "corrected_bound",
    "safe_share",
)


class Trial(NamedTuple):
    """One fit and one run of an end model. A `d` of None keeps the project's own dependencies."""

    model: str
    d: int | None
    end_model: str
    seed: int = 0
    tag: str | None = None  # of a multi-label project


Outcome = dict[str, Any]
"""What a trial measured, as plain JSON values."""


def sweep(
    project: Project,
    d: Iterable[int] = PAPER_D,
    *,
    models: Sequence[str] = BOTH_MODELS,
    end_model: str = "linear",
    runs: int = 1,
) -> pd.DataFrame:
    """Figure 1 of Rühling Cachay et al. 2020, on any project.

    Parameters
    ----------
    d
        How many dependencies of each type to turn on. They replace the project's own.
    models
        Label models, by their names in `Settings`.
    end_model, runs
        "linear" is the live classifier, which is deterministic. "mlp" is the paper's network,
        trained `runs` times from different seeds.

    Returns
    -------
    DataFrame
        A row for each model and d, with `n_dependencies`; `roc_auc` (NaN without gold labels) and
        `roc_auc_sd` over `n_runs`; the shifts and bounds against no dependencies, with
        `safe_share`, the share of training labels that provably cannot flip; and `refusal`,
        the reason if the model could not be fitted.
    """
    require(project, Project, "The first argument")
    if project.multi_label:
        raise InputError("A sweep takes one tag of a multi-label project: project.for_tag(name).")
    trials = plan(d, models, end_model, runs)
    return points((trial, run_trial(project, trial)) for trial in trials)


def plan(
    d: Iterable[int | None],
    models: Sequence[str],
    end_model: str,
    runs: int,
    tag: str | None = None,
) -> list[Trial]:
    """The trials of a sweep. A whole curve comes before any second run, so it shows early."""
    if not is_list(d):
        raise InputError(f"d must be a list of whole numbers, such as [0, 1, 5], not {d!r}.")
    values = list(d)
    limits.check_limit(len(values), MAX_VALUES_OF_D, "values of d")
    for value in values:
        if value is not None and not (isinstance(value, Integral) and value >= 0):
            raise InputError(f"Each d must be a whole number, 0 or more, not {value!r}.")
    if not isinstance(end_model, str) or end_model not in END_MODELS:
        raise InputError(f"There is no end model {end_model!r}. Choose linear or mlp.")
    if not (isinstance(runs, Integral) and 1 <= runs <= MAX_RUNS):
        raise InputError(f"The number of runs must be from 1 to {MAX_RUNS}, not {runs!r}.")
    names = models if is_list(models) else [models]
    checked = dict.fromkeys(Settings(model=name).model for name in names)
    return [
        Trial(model, value, end_model, seed, tag)
        for seed in range(runs if end_model == "mlp" else 1)
        for value in dict.fromkeys(values)
        for model in checked
    ]


def selected(project: Project, model: str, d: int | None, tag: str | None = None) -> Project:
    """The project as it is at one point of a sweep."""
    return (project if d is None else with_top(project, d, tag)).with_settings(model=model)


def basis(project: Project, keep_selection: bool = False) -> Project:
    """The project without what a sweep ignores, so that equal bases give equal outcomes."""
    bare = replace(project, name="", rejected=())
    return bare if keep_selection else replace(bare, links=()).with_settings(model="default")


def run_trial(project: Project, trial: Trial) -> Outcome:
    """Fit, train and score. A model that refuses these dependencies gives its reason instead."""
    outcome: Outcome = {}
    try:
        part = project if trial.tag is None else project.for_tag(trial.tag)
        evaluation = Evaluation(selected(part, trial.model, trial.d))
        outcome["n_dependencies"] = len(evaluation.project.dependencies)
        shift = evaluation.shift
    except InputError as error:
        return outcome | {"refusal": str(error)}
    linear = trial.end_model == "linear"
    auc = evaluation.roc_auc if linear else _network_auc(evaluation, trial.seed)
    return outcome | {
        "roc_auc": auc and auc.value,
        "mean_shift": float(shift.observed.mean()),
        "largest_shift": float(shift.observed.max()),
        "per_row_limit": float(shift.per_row.max()),
        "paper_bound": shift.paper,
        "corrected_bound": shift.corrected,
        "safe_share": safe_share(evaluation),
    }


def points(outcomes: Iterable[tuple[Trial, Outcome]]) -> pd.DataFrame:
    """The table that `sweep` returns, from whichever trials have finished."""
    runs: dict[tuple[str, int | None], list[Outcome]] = {}
    for trial, outcome in outcomes:
        runs.setdefault((trial.model, trial.d), []).append(outcome)
    rows = [{"model": model, "d": d} | _averaged(group) for (model, d), group in runs.items()]
    columns = ["model", "d", "n_dependencies", *SCORES, "n_runs", *SHIFTS, "refusal"]
    table = pd.DataFrame(rows, columns=columns).astype(dict.fromkeys((*SCORES, *SHIFTS), float))
    return table.sort_values(["model", "d"], ignore_index=True)


def _averaged(runs: list[Outcome]) -> Outcome:
    scores = [run["roc_auc"] for run in runs if run.get("roc_auc") is not None]
    summary = {
        "roc_auc": np.mean(scores) if scores else None,
        "roc_auc_sd": np.std(scores, ddof=1) if len(scores) > 1 else None,
        "n_runs": len(scores),
    }
    return {"refusal": ""} | runs[0] | summary


@stage(megabytes=8)
def _network_auc(evaluation: Evaluation, seed: int) -> Auc | None:
    train, live = evaluation.split.train, evaluation.split.live
    if not len(live) or not evaluation.train_votes.covered.any():
        return None
    proba, labeled = by_votes_alone(
        evaluation.posterior[train],
        evaluation.train_votes.covered,
        evaluation.project.rest_position,
    )
    scores = network_scores(_embedding(evaluation), train, proba, labeled, live, seed)
    return roc_auc(scores, evaluation.split.gold[live])


@stage(megabytes=64)
def _embedding(evaluation: Evaluation) -> np.ndarray:
    return embed(evaluation.features)
