"""From probabilities to labels. A project's own rows and new texts both go through here."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wscore.probabilities import TIE, classes_first, predicted_classes
from wscore.votes import ABSTAIN


@dataclass(frozen=True)
class Decision:
    """The labels of some rows.

    Attributes
    ----------
    predicted
        (n_rows,) each row's class, or -1 for a blank. With several labels a row it is always -1.
    tags
        (n_rows, n_classes) whether the row gets each class.
    answered
        (n_rows,) False for a blank: a row with no evidence, a tie, or too little confidence.
    confidence
        (n_rows,) the probability of the likeliest class, or NaN with no evidence. With several
        labels a row, the probability that every tag's yes or no is right.
    """

    predicted: np.ndarray
    tags: np.ndarray
    answered: np.ndarray
    confidence: np.ndarray


def decide(
    proba: np.ndarray, labeled: np.ndarray, min_confidence: float, multi_label: bool = False
) -> Decision:
    """Label rows by their (n_rows, n_classes) `proba`. Only the `labeled` ones have evidence."""
    by_class = classes_first(proba)
    if multi_label:
        confidence = np.maximum(by_class, 1 - by_class).prod(axis=0)
        tags = by_class > 0.5 + TIE
        answered = labeled & (confidence >= min_confidence)
        predicted = np.full(len(proba), ABSTAIN)
    else:
        confidence = by_class.max(axis=0)
        predicted = predicted_classes(proba, labeled & (confidence >= min_confidence))
        answered = predicted != ABSTAIN
        tags = predicted == np.arange(len(by_class))[:, None]
    return Decision(predicted, (tags & answered).T, answered, np.where(labeled, confidence, np.nan))


def by_votes_alone(
    posterior: np.ndarray, covered: np.ndarray, default_class: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """`proba` and `labeled` without the text: a row with no vote has the default class, if any."""
    if default_class is None:
        return posterior, covered
    default = np.eye(posterior.shape[1])[default_class]
    return np.where(covered[:, None], posterior, default), np.ones_like(covered)


def by_tag(parts: Sequence[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """`proba` (n_rows, n_tags) and `labeled`, from those of each tag's two-class problem."""
    proba = np.stack([np.where(labeled, proba[:, 1], 0.0) for proba, labeled in parts], axis=1)
    return proba, np.any([labeled for _, labeled in parts], axis=0)
