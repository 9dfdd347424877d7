"""How right the final labels are. Every row with a gold label counts, and a blank is wrong."""

from collections.abc import Sequence
from dataclasses import fields

import numpy as np
import pandas as pd

from wscore.downstream.metrics import ClassScores, LabelQuality, class_scores, wilson_interval
from wscore.project.decision import Decision
from wscore.votes import ABSTAIN, Votes


def label_scores(
    decision: Decision, proba: np.ndarray, gold: np.ndarray
) -> tuple[ClassScores, LabelQuality]:
    """Some rows' scores, against their (n_rows,) gold labels or (n_rows, n_tags) gold tags."""
    if gold.ndim == 2:
        scores = tag_scores(decision.tags, decision.answered, gold)
        return scores, overall_quality(scores, proba, gold)
    scores = class_scores(decision.predicted, gold, proba.shape[1])
    return scores, overall_quality(scores, proba, gold[:, None] == np.arange(proba.shape[1]))


def tag_scores(tags: np.ndarray, answered: np.ndarray, gold: np.ndarray) -> ClassScores:
    """Each tag's scores, from (n_rows, n_tags) predicted and gold tags.

    `accuracy` is the share of rows whose whole set of tags is right. `confusion` is (n_tags, 2, 3):
    for each tag, gold no and yes by predicted no, yes and blank.
    """
    each = [
        class_scores(np.where(answered, predicted, ABSTAIN), truth.astype(int), 2)
        for predicted, truth in zip(tags.T, gold.T, strict=True)
    ]
    by_tag = {
        field.name: np.array([getattr(scores, field.name)[1] for scores in each])
        for field in fields(ClassScores)
        if field.name not in ("confusion", "macro_f1", "accuracy")
    }
    occurring = by_tag["f1"][by_tag["n_true"] > 0]
    return ClassScores(
        confusion=np.array([scores.confusion for scores in each]),
        macro_f1=float(occurring.mean()) if len(occurring) else np.nan,
        accuracy=float((answered & (tags == gold).all(axis=1)).mean()),
        **by_tag,
    )


def overall_quality(scores: ClassScores, proba: np.ndarray, gold: np.ndarray) -> LabelQuality:
    """The summary of `scores`, given the rows' (n_rows, n_classes) probabilities and gold tags."""
    n_rows = len(gold)
    low, high = wilson_interval(scores.accuracy * n_rows, n_rows)
    errors = np.square(proba - gold)
    # Each tag is a two-class problem, whose other class is off by as much.
    brier = errors.sum() / n_rows if scores.confusion.ndim == 2 else 2 * errors.mean()
    return LabelQuality(
        scores.accuracy, scores.macro_f1, float(brier), n_rows, (float(low), float(high))
    )


def summary_of_tags(
    plain: pd.DataFrame, votes: Votes, by_tag: Sequence[pd.DataFrame]
) -> pd.DataFrame:
    """A multi-label project's `lf_summary`, from the `plain` one and each tag's.

    Votes for different tags do not conflict, and a vote is right if the row has its tag.
    """
    summary = plain.assign(conflict=0.0, n_conflict=0)
    scored = [part for part in by_tag if "n_gold" in part]
    if not scored:
        return summary
    totals = pd.concat(scored).groupby("lf")[["n_correct", "n_gold"]].sum()
    n_correct, n_gold = totals.reindex(votes.names, fill_value=0).to_numpy(int).T
    n_scored = np.where(n_gold > 0, n_gold, np.nan)
    low, high = wilson_interval(n_correct, n_scored)
    return summary.assign(
        n_correct=n_correct,
        n_gold=n_gold,
        precision=n_correct / n_scored,
        precision_low=low,
        precision_high=high,
    )
