"""What a project's votes say about its labeling functions, cached by content."""

from collections.abc import Iterable
from typing import cast

import numpy as np
import pandas as pd

from wscore.analysis.notices import Notice, lf_notices
from wscore.analysis.suggestions import Suggestion
from wscore.analysis.summary import leading_pairs, pair_counts
from wscore.analysis.worth import lf_worth
from wscore.downstream.metrics import LabelQuality, label_quality
from wscore.errors import InputError
from wscore.lfs.lf import LF
from wscore.models.loglinear import LogLinearModel
from wscore.project.cache import stage
from wscore.project.evaluation import Evaluation, require_evaluation
from wscore.project.names import position_of
from wscore.project.project import Project
from wscore.project.suggester import suggester_of


@stage(megabytes=16)
def lf_statistics(evaluation: Evaluation) -> pd.DataFrame:
    """`lf_summary` by LF name, with `lf_worth`, its `n_decided` rows and `estimated_accuracy`."""
    summary = evaluation.summary.set_index("lf")
    accuracy = np.where(summary["n_votes"] > 0, evaluation.model.estimated_accuracy_, np.nan)
    gold = evaluation.split.visible_gold if "precision" in summary else None
    worth = lf_worth(_model(evaluation), evaluation.votes, gold).set_index("lf")
    worth["n_decided"] = worth["n_sole"] + worth["n_flips"]
    return pd.concat([summary, worth], axis=1).assign(estimated_accuracy=accuracy)


@stage(megabytes=4)
def notices_of(evaluation: Evaluation) -> list[Notice]:
    """What the LFs' author should know: see `lf_notices`."""
    gold = evaluation.split.visible_gold
    return lf_notices(evaluation.votes, evaluation.classes, _model(evaluation), gold)


@stage(megabytes=4)
def most_involved(
    evaluation: Evaluation, n: int, focus: str | None
) -> tuple[list[str], pd.DataFrame]:
    """The `n` LFs of the pairs that conflict most, or of those with `focus`, and their pairs."""
    votes = evaluation.votes
    pairs = leading_pairs(votes, focus or None)
    names = pairs[["lf_j", "lf_k"]].head(n * n).to_numpy().ravel().tolist()
    names = list(dict.fromkeys([focus, *names] if focus else names))[:n]
    return names, pair_counts(votes.select([votes.position(name) for name in names]))


def uncovered_quality(evaluation: Evaluation) -> LabelQuality | None:
    """How right the labels are on the live held-out rows that have a label but no vote."""
    rows = evaluation.split.live
    by_text = evaluation.labeled[rows] & ~evaluation.votes.covered[rows]
    return label_quality(evaluation.proba[rows], evaluation.split.gold[rows], by_text)


def suggest(
    evaluation: Evaluation,
    n: int,
    exceptions: bool = False,
    passed: Iterable[str] = (),
    label: str | None = None,
) -> list[Suggestion]:
    """Up to `n` LFs to consider, from the training rows alone.

    The patterns `passed` are left out, and with a `label` so are the other classes. For a
    multi-label project, give the evaluation of one tag.
    """
    require_evaluation(evaluation)
    project = evaluation.project
    if project.multi_label:
        raise InputError("Suggestions are made for one tag. Give evaluation.for_tag(name).")
    label = project.tag or label
    position = None if label is None else position_of(label, evaluation.classes)
    suggester = suggester_of(evaluation.independent.with_settings(model="default"))
    rank = suggester.exceptions if exceptions else suggester.suggestions
    return rank(n, [*project.rejected, *passed], position)


def accept(project: Project, suggestion: Suggestion, label: str) -> Project:
    """The project with a suggested LF, and with its dependency if it is an exception."""
    project = project.add_lfs([LF(suggestion.pattern, label)])
    return project.toggle(suggestion.dependency) if suggestion.dependency else project


def _model(evaluation: Evaluation) -> LogLinearModel:
    return cast(LogLinearModel, evaluation.model)
