"""Every label model on one project, scored on the same rows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wscore.downstream.auc import Auc
from wscore.downstream.metrics import Calibration, LabelQuality, calibration
from wscore.errors import InputError
from wscore.probabilities import predicted_classes
from wscore.project.cache import stage
from wscore.project.evaluation import Evaluation
from wscore.project.settings import MODELS
from wscore.votes import ABSTAIN


@dataclass(frozen=True)
class Standing:
    """One model's results, or in `refusal` why it has none. Scores are None without gold labels.

    Attributes
    ----------
    labeled
        The share of rows that get a label: they have a vote, and no tie.
    agreement
        Of the rows that majority vote labels, the share that get the same label.
    confidence
        The mean probability of the likeliest class, on rows with a vote.
    quality, calibration
        On the live held-out rows with a vote, which are the same for every model.
    """

    model: str
    refusal: str = ""
    labeled: float | None = None
    agreement: float | None = None
    confidence: float | None = None
    quality: LabelQuality | None = None
    roc_auc: Auc | None = None
    calibration: Calibration | None = None


def compare_models(evaluation: Evaluation) -> dict[str, Standing]:
    """Each of `MODELS` with the project's dependencies and settings, from the votes alone."""
    return {
        model: _standing(evaluation.with_settings(model=model, refine=False)) for model in MODELS
    }


def comparison_table(standings: Mapping[str, Standing]) -> pd.DataFrame:
    """A row for each model, with the 95% intervals. It has scores only if there are gold labels."""
    rows = []
    for one in standings.values():
        row: dict[str, object] = {"model": one.model, "labeled": one.labeled}
        row |= {"like_majority": one.agreement, "confidence": one.confidence}
        if quality := one.quality:
            row |= {"n_scored": quality.n_rows, "accuracy": quality.accuracy}
            row |= {"accuracy_low": quality.interval[0], "accuracy_high": quality.interval[1]}
            row |= {"macro_f1": quality.macro_f1, "brier": quality.brier}
        if auc := one.roc_auc:
            row |= {
                "roc_auc": auc.value,
                "roc_auc_low": auc.interval[0],
                "roc_auc_high": auc.interval[1],
            }
        rows.append(row)
    return pd.DataFrame(rows).assign(refusal=[one.refusal for one in standings.values()])


def implied_balance(evaluation: Evaluation) -> np.ndarray:
    """(n_classes,) the mean of the model's probabilities over the training rows."""
    return evaluation.posterior[evaluation.split.train].mean(axis=0)


@stage(megabytes=8)
def _standing(evaluation: Evaluation) -> Standing:
    model = evaluation.project.settings.model
    try:
        proba = evaluation.posterior
    except InputError as error:
        return Standing(model, str(error))
    covered, live = evaluation.votes.covered, evaluation.split.live
    labels = predicted_classes(proba, covered)
    majority = predicted_classes(evaluation.majority.posterior, covered)
    quality, gold = evaluation.vote_quality, evaluation.split.gold
    return Standing(
        model,
        labeled=_mean(labels[: evaluation.corpus.n_source_rows] != ABSTAIN),
        agreement=_mean((labels == majority)[majority != ABSTAIN]),
        confidence=_mean(proba[covered].max(axis=1)),
        quality=quality,
        roc_auc=evaluation.roc_auc,
        calibration=calibration(proba[live], gold[live], covered[live]) if quality else None,
    )


def _mean(values: np.ndarray) -> float | None:
    return float(values.mean()) if len(values) else None
