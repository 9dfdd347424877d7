"""Final labels: one model of the votes, the text and the known labels, for every row."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from wscore.downstream.final_model import FinalModel
from wscore.downstream.self_training import SelfTraining
from wscore.downstream.space import TextSpace
from wscore.downstream.vote_confidence import Confidence, fit_lines, with_confidence
from wscore.probabilities import softmax
from wscore.votes import ABSTAIN, Votes


@dataclass(frozen=True, eq=False)
class FinalFit:
    """A fitted model, before it has labeled any row."""

    model: FinalModel
    n_unseen: int  # classes with no vote and no known label, apart from a default class
    known: np.ndarray  # (n_rows,) the labels that it learned from, and -1 elsewhere
    left_out: list[tuple[np.ndarray, np.ndarray]]  # rows, and text scores without their own labels

    @property
    def nbytes(self) -> int:
        """Memory held, apart from the terms, which the features share."""
        parts = [*vars(self).values(), *vars(self.model).values()]
        parts += [text for _, text in self.left_out]
        return sum(part.nbytes for part in parts if isinstance(part, np.ndarray))


@dataclass(frozen=True, eq=False)
class FinalLabels(FinalFit):
    """A fitted model, and what it says of each row of its corpus."""

    proba: np.ndarray  # (n_rows, n_classes) just what `model.predict` gives
    labeled: np.ndarray  # (n_rows,) whether any evidence is behind that
    covered: np.ndarray  # (n_rows,) whether the row has a vote
    fitted_text: np.ndarray  # (n_rows, n_classes) the text's part of `proba`

    @property
    def text_scores(self) -> np.ndarray:
        """(n_rows, n_classes) the text's part, without the row's own label."""
        scores = self.fitted_text.copy()
        for rows, text in self.left_out:
            scores[rows] = text
        return scores

    @property
    def left_out_proba(self) -> np.ndarray:
        """(n_rows, n_classes) `proba` without the row's own label."""
        return softmax(
            np.log(self.proba + np.finfo(self.proba.dtype).tiny)
            + (self.text_scores - self.fitted_text)
        )


def fit_final(
    space: TextSpace,
    votes: Votes,
    posterior: np.ndarray,
    known: np.ndarray | None = None,
    default_class: int | None = None,
    class_balance: np.ndarray | None = None,
    confidence: Confidence | None = None,
) -> FinalFit:
    """Learn from the training rows. Arrays cover the whole corpus.

    Parameters
    ----------
    posterior
        (n_rows, n_classes) the label model's probabilities for `votes`.
    known
        (n_rows,) hand labels or gold labels, and -1 elsewhere. Only the training rows' are read.
    default_class
        The class of most rows that have no vote.
    class_balance
        (n_classes,) the classes' shares. They are estimated if not given.
    confidence
        The stated confidence of some LFs' votes.
    """
    taught = np.full(votes.n_rows, ABSTAIN, np.int16)
    if known is not None:
        taught[space.train_rows] = known[space.train_rows]
    lines = fit_lines(votes, confidence, taught, space.train_rows)
    weighed = with_confidence(posterior, votes, confidence, lines)
    training = SelfTraining(space, votes, weighed, taught, default_class)
    last = training.run(class_balance)
    model = replace(last.model, confidence_lines=lines)
    left_out = [(space.sample, last.text.T)]
    if training.corrector and last.known_text is not None:
        left_out.append((training.corrector.rows, last.known_text.T))
    return FinalFit(model, int(training.first.unseen.sum()), taught, left_out)


def final_labels(
    fit: FinalFit,
    space: TextSpace,
    votes: Votes,
    posterior: np.ndarray,
    confidence: Confidence | None = None,
) -> FinalLabels:
    """Label every row of the corpus that was fitted."""
    model = fit.model
    text = _text_scores(model, space, slice(None))
    return FinalLabels(
        **vars(fit),
        proba=model.probabilities(text, votes, posterior, confidence),
        labeled=model.labeled(votes, space.has_text),
        covered=votes.covered,
        fitted_text=text.T,
    )


def final_proba(
    fit: FinalFit,
    space: TextSpace,
    votes: Votes,
    posterior: np.ndarray,
    confidence: Confidence,
    rows: np.ndarray,
) -> np.ndarray:
    """``final_labels(...).proba[rows]``, without the cost of the other rows."""
    text = _text_scores(fit.model, space, rows)
    confidence = {lf: stated[rows] for lf, stated in confidence.items()}
    return fit.model.probabilities(text, votes.take(rows), posterior[rows], confidence)


def _text_scores(model: FinalModel, space: TextSpace, rows: np.ndarray | slice) -> np.ndarray:
    sums = space.features.dot(model.term_weights, rows)
    return model.text_scores(sums, space.features.familiarity[rows], space.embeddings[rows])
