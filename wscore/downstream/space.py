"""Ridge regression from texts to any labels, prepared once for a corpus.

The design matrix does not depend on the labels, so a fit is a few products, and so is each row's
score without its own label. Arrays over rows have the rows last, where NumPy is quickest.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from wscore.corpus.index import TokenIndex
from wscore.downstream.features import Features
from wscore.downstream.split_matrix import SplitMatrix
from wscore.factors.products import DENSE_SHARE, dense_product
from wscore.probabilities import product_by_class

MAX_ENTRIES = 1_000_000
"""A fit reads a random sample of the training rows, with about this many terms in all."""
SEED = 7_340_033
"""Not a usual seed, so that these draws are independent of those that others make."""
N_DIRECTIONS = 128
RIDGE_PENALTY = 0.002
"""For each row of the sample. Features have length one."""
TERM_STEP, TERM_PENALTY = 0.6, 0.7
"""The length of each term's Jacobi step, and the ridge penalty in it."""


class Directions:
    """Ridge regression on the principal directions of some dense features.

    With centred coordinates Z and the penalty λ, the weights for the targets y are
    y Zᵀ / (Z Zᵀ + λ), where Z Zᵀ is diagonal.
    """

    def __init__(self, rows: np.ndarray) -> None:
        self.centre = rows.sum(axis=0) / max(len(rows), 1)
        centred = rows - self.centre
        squares, self.axes = _principal_axes(centred)  # (n_features, n_directions)
        self.coordinates = self.axes.T @ centred.T  # (n_directions, n_sample)
        self.shrinkage = 1 / (squares + np.float32(RIDGE_PENALTY * len(rows) + 1))
        self.leverage = self.shrinkage @ np.square(self.coordinates)
        self.variance = float(squares.sum()) / max(len(rows), 1) + 1e-9

    def fit(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(n_features, n_scores) weights, and (n_scores, n_sample) fitted values."""
        slopes = (targets @ self.coordinates.T) * self.shrinkage
        return self.axes @ slopes.T, product_by_class(slopes, self.coordinates)

    @property
    def nbytes(self) -> int:
        """Memory held."""
        return self.axes.nbytes + self.coordinates.nbytes + self.leverage.nbytes


class Regression:
    """Scores that are linear in some features. Most rounds of a fit never ask for the weights."""

    def __init__(
        self, left_out: np.ndarray, intercept: np.ndarray, weights: Callable[[], np.ndarray]
    ) -> None:
        self.left_out = left_out  # (n_scores, n_sample) each row's scores without its own target
        self.intercept = intercept  # (n_scores,)
        self._weights = weights

    @property
    def weights(self) -> np.ndarray:
        """(n_features, n_scores) a new array."""
        return self._weights()


class TextSpace:
    """The texts of a corpus, ready to be regressed on any labels.

    Parameters
    ----------
    features, index
        The corpus's features, and the index that they came from.
    embeddings
        (n_rows, n_dimensions) of any length. A row of zeros stands for no embedding.

    Attributes
    ----------
    text_keys, draws
        (n_train,) a number that is equal for equal features, and a random one from 0 to 1.
    sample
        The training rows that a fit reads, ascending.
    terms, familiarity
        Their features, and how familiar each is.
    term_totals, term_rows
        (n_terms,) each feature's sum over the sample, and the rows that have it.
    """

    def __init__(
        self, features: Features, index: TokenIndex, embeddings: np.ndarray | None = None
    ) -> None:
        self.features, self.train_rows = features, features.train_rows
        self.has_text = np.diff(index.offsets) > 0
        # Whatever is random follows the texts, so that a file gives the same labels in any order.
        rng = np.random.default_rng(SEED)
        self.text_keys = features.train @ rng.random(features.train.shape[1], np.float32)
        self.draws = np.empty(len(self.train_rows))
        self.draws[np.argsort(self.text_keys, kind="stable")] = rng.random(len(self.draws))
        drawn = self.draws * features.train.nnz <= MAX_ENTRIES
        self.sample = self.train_rows[drawn]
        self.familiarity = features.familiarity[self.sample]

        self.terms = features.train if drawn.all() else features.train[drawn]
        self._quick = SplitMatrix.of(self.terms)
        self._span = _main_span(self.terms, self.draws[drawn])
        self._topics = Directions(self.terms @ self._span)
        self.term_totals = self.terms.sum(axis=0)
        self.term_rows = np.bincount(self.terms.indices, minlength=self.terms.shape[1])
        parts = np.square(self.terms.data), self.terms.indices, self.terms.indptr
        self._squares = sparse.csr_array(parts, self.terms.shape)
        self._steps = (TERM_STEP / (self._squares.sum(axis=0) + TERM_PENALTY)).astype(np.float32)
        self._term_leverage = self._squares @ self._steps
        # A row's target also moves the other rows' residuals, and comes back through their steps.
        spread = self._steps[:, None] * (self.terms.T @ self._topics.coordinates.T)
        returned = self._topics.shrinkage @ ((self.terms @ spread).T * self._topics.coordinates)
        self._leverage = self._topics.leverage * (1 + self._term_leverage) - returned

        self.embeddings = np.zeros((index.n_rows, 0), np.float32)
        if embeddings is not None:
            self.embeddings = unit_rows(embeddings)
        self.meaning = Directions(self.embeddings[self.sample])

    def on_terms(self, targets: np.ndarray) -> Regression:
        """Regress centred (n_scores, n_sample) targets on the terms.

        The topics, which are the terms' principal directions, are fitted exactly. Each term then
        takes one Jacobi step on the residuals, so that rare terms count too.
        """
        slopes, fitted = self._topics.fit(targets)
        residuals = np.subtract(targets, fitted, out=fitted)
        steps = self._quick.transposed_dot(residuals.T)
        steps *= self._steps[:, None]
        # The fit is targets - residuals + terms @ steps, less what each row gave itself.
        left_out = self._quick.dot(steps).T
        residuals *= 1 + self._term_leverage
        left_out -= residuals
        left_out += np.multiply(1 - self._leverage, targets, out=residuals)
        left_out *= self.familiarity
        intercept = -self._topics.centre @ slopes
        return Regression(left_out, intercept, lambda: self._span @ slopes + steps)

    def left_out_without(self, hidden: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """(n_scores, n_sample) left-out scores from one Jacobi step on all but the hidden terms."""
        steps, weights = self._steps * ~hidden, self._quick.transposed_dot(targets.T)
        weights *= steps[:, None]
        left_out = self._quick.dot(weights).T
        left_out -= (self._squares @ steps) * targets
        return left_out

    def term_sums(self, groups: sparse.csr_array) -> np.ndarray:
        """(n_groups, n_terms) each feature's sum over each of (n_groups, n_sample) boolean rows."""
        if groups.nnz < DENSE_SHARE * groups.shape[0] * groups.shape[1]:
            return dense_product(groups, self.terms)
        return np.array([*map(self._quick.transposed_dot, groups.toarray().astype(np.float32))])

    def on_embeddings(self, targets: np.ndarray) -> Regression:
        """Regress centred (n_scores, n_sample) targets on the embeddings."""
        if not self.meaning.axes.size:  # nothing to fit, and no need for an array of zeros
            weights = np.zeros((self.embeddings.shape[1], len(targets)), np.float32)
            return Regression(np.broadcast_to(0, targets.shape), weights.sum(axis=0), weights.copy)
        weights, fitted = self.meaning.fit(targets)
        fitted -= self.meaning.leverage * targets
        return Regression(fitted, -self.meaning.centre @ weights, weights.copy)

    @property
    def nbytes(self) -> int:
        """Memory held, apart from the features that were given."""
        parts: list[Any] = [
            part for part in vars(self).values() if isinstance(part, np.ndarray | Directions)
        ]
        parts += [self._squares.data, self._quick]
        if self.terms is not self.features.train:
            parts += [self.terms.data, self.terms.indices, self.terms.indptr]
        return sum(part.nbytes for part in parts)


def unit_rows(embeddings: np.ndarray) -> np.ndarray:
    """Each row scaled to length one, as float32. A row of zeros stays."""
    rows = np.asarray(embeddings, np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    if (np.abs(lengths - 1) * lengths < 1e-4).all():
        return rows  # a copy for a large corpus would take hundreds of megabytes
    return rows / np.maximum(lengths, np.float32(1e-12))


def _principal_axes(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The largest squared singular values above rounding error, and their right vectors."""
    squares, axes = np.linalg.eigh((matrix.T @ matrix).astype(float))
    kept = np.flatnonzero(squares > 1e-6 * squares.max(initial=1e-6))[-N_DIRECTIONS:]
    return squares[kept].astype(np.float32), axes[:, kept].astype(np.float32)


def _main_span(terms: sparse.csr_array, draws: np.ndarray) -> np.ndarray:
    """(n_terms, up to N_DIRECTIONS) orthonormal columns near the main singular vectors.

    This is the randomized range finder of Halko, Martinsson and Tropp (2011), with one power step.
    """
    span = np.random.default_rng(SEED + 1).standard_normal(
        (terms.shape[0], N_DIRECTIONS), np.float32
    )
    span = span[np.argsort(np.argsort(draws))]
    span -= span.sum(axis=0) / max(len(span), 1)  # else the mean row would swamp the rest
    span = _orthonormal(terms.T @ span)
    scores = terms @ span
    return _orthonormal(terms.T @ (scores - scores.sum(axis=0) / max(len(scores), 1)))


def _orthonormal(columns: np.ndarray) -> np.ndarray:
    squares, axes = _principal_axes(columns)
    return columns @ (axes / np.sqrt(squares))
