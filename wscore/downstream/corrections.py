"""What known labels add: a logistic regression on their rows, on top of the model's own scores."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wscore.downstream.final_model import FinalModel, by_class, contrasts
from wscore.downstream.space import TextSpace
from wscore.probabilities import normalised
from wscore.votes import ABSTAIN

MAX_ROWS = 500
"""The most known labels that enter this regression. Those in the sample are also targets."""
CLASS_VARIANCE = 0.3
TERM_VARIANCE = 4.0
MEANING_VARIANCE = 1.5
SCALE_VARIANCE = 0.3
"""Variances of the normal priors on the classes' scores, the weights, and the two scales.

The first three are small because every round corrects again, and the corrections add up.
"""
N_STEPS = 8


class Correction(NamedTuple):
    """Additions to the model's weights, and factors for its text's and its votes' scores."""

    term_weights: np.ndarray  # (n_terms, n_classes - 1)
    embedding_weights: np.ndarray  # (n_dimensions, n_classes - 1)
    intercept: np.ndarray  # (n_classes - 1,)
    text_scale: float
    vote_scale: float

    def applied_to(self, model: FinalModel) -> FinalModel:
        """The corrected model."""
        text, added = self.text_scale, self.embedding_weights[: len(model.embedding_weights)]
        return replace(
            model,
            term_weights=text * model.term_weights + self.term_weights,
            term_intercept=text * model.term_intercept,
            embedding_weights=text * model.embedding_weights + added,
            embedding_intercept=text * model.embedding_intercept,
            class_scores=text * model.class_scores + by_class(self.intercept),
            silence_scores=self.vote_scale * model.silence_scores,
            vote_weight=self.vote_scale * model.vote_weight,
        )


class Corrector:
    """Fits a `Correction` in its dual form, with one coefficient for each row and contrast.

    `rows` are the rows of the corpus that it reads. Each fit starts where the last one ended.
    """

    def __init__(
        self, space: TextSpace, known: np.ndarray, n_classes: int, meaning_share: float
    ) -> None:
        known = known[space.train_rows]
        places = np.flatnonzero(known != ABSTAIN)
        # The highest draws are the rows that a large corpus's sample leaves out.
        places = np.sort(places[np.argsort(space.draws[places])[-MAX_ROWS:]])
        self.rows, self.terms = space.train_rows[places], space.features.train[places]
        self._truth = np.eye(n_classes, dtype=np.float32)[:, known[places]]
        self._familiar_terms = self.terms * space.features.familiarity[self.rows, None]
        self._centre = space.meaning.centre
        self._embeddings = space.embeddings[self.rows] - self._centre
        self._meaning_variance = MEANING_VARIANCE * meaning_share / space.meaning.variance
        self._kernel = (
            CLASS_VARIANCE
            + TERM_VARIANCE * (self._familiar_terms @ self._familiar_terms.T).toarray()
            + self._meaning_variance * self._embeddings @ self._embeddings.T
        )
        # The softmax's curvature is at most a half (Böhning 1992), so one inverse serves each step.
        self._step = np.linalg.inv(np.eye(len(places), dtype=np.float32) + self._kernel / 2)
        self._dual = np.zeros((n_classes - 1, len(places)), np.float32)
        self._scales = np.ones(2, np.float32)

    def fit(self, class_scores: np.ndarray, text: np.ndarray, votes: np.ndarray) -> Correction:
        """Fit to (n_classes, n_rows) scores of `rows` that have not seen those rows' labels."""
        # The classes' scores are the text's thresholds, so the two are scaled as one.
        parts = np.stack([text + class_scores[:, None], votes], dtype=np.float32)
        basis = contrasts(len(text))
        for _ in range(N_STEPS):
            scores = np.tensordot(self._scales, parts, 1) + by_class(self._dual @ self._kernel)
            proba = normalised(scores)
            errors = self._truth - proba
            self._dual += (basis @ errors - self._dual) @ self._step
            apart = parts - (proba * parts).sum(axis=1, keepdims=True)
            slope = (errors * parts).sum(axis=(1, 2)) - (self._scales - 1) / SCALE_VARIANCE
            curvature = (proba * apart**2).sum(axis=(1, 2)) + 1 / SCALE_VARIANCE
            # Half of Newton's step, since the two scales and the weights all move at once.
            self._scales = np.maximum(self._scales + np.clip(slope / curvature, -1, 1) / 2, 0)
        embedding_weights = self._meaning_variance * self._embeddings.T @ self._dual.T
        return Correction(
            term_weights=TERM_VARIANCE * (self._familiar_terms.T @ self._dual.T),
            embedding_weights=embedding_weights,
            intercept=CLASS_VARIANCE * self._dual.sum(axis=1) - self._centre @ embedding_weights,
            text_scale=float(self._scales[0]),
            vote_scale=float(self._scales[1]),
        )
