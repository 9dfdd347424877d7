"""The live classifier: ridge regression on probabilistic labels, then a sigmoid for each class."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from wscore.corpus.index import TokenIndex
from wscore.downstream.features import Features, Terms
from wscore.downstream.space import SEED
from wscore.downstream.split_matrix import SplitMatrix
from wscore.errors import InputError
from wscore.factors.products import dense_product, from_entries

N_STEPS = 3
"""Conjugate-gradient steps. A fixed number keeps the answer smooth in the labels."""
MAX_PRODUCTS = 100_000_000
"""If the features' entries times the classes pass this, over two classes get only one step."""
MANY_CLASSES = 32
"""With more classes, that step takes a probability under twice the even share for 0."""
N_CALIBRATION_ROWS = 2_000


@dataclass(frozen=True, eq=False)
class Classifier:
    """Each class's log-odds against the rest, linear in the TF-IDF features."""

    terms: Terms
    weights: np.ndarray  # (n_terms, n_classes) float32; for two classes, the second's column only
    intercept: np.ndarray  # one for each column of `weights`

    def scores(self, features: Features, rows: np.ndarray | None = None) -> np.ndarray:
        """(n_rows, n_classes) log-probabilities of `rows` (positions or a mask; all by default).

        `features` must be those that the classifier was trained on.
        """
        return log_proba(features.dot(self.weights, rows) + self.intercept)

    def predict_proba(self, index: TokenIndex) -> np.ndarray:
        """(n_rows, n_classes) probabilities for any indexed text."""
        return np.exp(log_proba(self.terms.read(index)[0] @ self.weights + self.intercept))

    @property
    def nbytes(self) -> int:
        """Memory held, apart from the terms, which the features share."""
        return self.weights.nbytes + self.intercept.nbytes


def train_classifier(
    features: Features, proba: np.ndarray, covered: np.ndarray, quick: SplitMatrix | None = None
) -> Classifier:
    """Fit the text of the covered training rows to their probabilistic labels.

    Parameters
    ----------
    features
        The corpus's features.
    proba
        (n_train, n_classes) the labels of `features.train_rows`, in their order.
    covered
        (n_train,) which of those rows to learn from. With none, or with labels that are all the
        same, every text gets the same probabilities.
    quick
        `features.train` in a layout that saves time, for a caller who trains again and again.
    """
    n_train, n_classes = features.train.shape[0], proba.shape[1]
    if not len(proba) == len(covered) == n_train:
        raise InputError(
            f"There are {n_train:,} training rows, but {len(proba):,} labels and {len(covered):,} "
            "coverage flags. Give one of each for every training row."
        )
    targets = proba[:, 1:] if n_classes == 2 else proba
    rows = np.flatnonzero(covered := np.asarray(covered, bool))
    if not len(rows):
        weights = np.zeros((features.train.shape[1], targets.shape[1]), np.float32)
        return Classifier(features.terms, weights, np.zeros(targets.shape[1]))

    # Errors in weak labels follow the words, so they do not average out as rows are added. The
    # penalty therefore keeps growing with the rows, though more slowly than the evidence does.
    penalty = max(len(rows) ** 0.5 / 8, 1.0)
    diagonal = features.squares * np.float32(len(rows) / n_train) + np.float32(penalty)
    sample = np.random.default_rng(SEED).random(len(rows)) * len(rows) < N_CALIBRATION_ROWS
    sampled, seen = features.train[rows[sample]], targets.take(rows[sample], axis=0)
    weights = _ridge(features.train, rows, sampled, targets, penalty, diagonal, quick)

    unseen = _left_out(sampled, sampled @ weights, seen, diagonal)
    by_row = sparse.csr_array((np.ones(len(rows)), rows, [0, len(rows)]), (1, n_train))
    balance = (by_row @ targets)[0] / len(rows)  # with no copy of the rows
    slope, intercept = _sigmoids(unseen, seen, balance)
    return Classifier(features.terms, weights * slope.astype(np.float32), intercept)


def log_proba(log_odds: np.ndarray) -> np.ndarray:
    """(n_rows, n_classes) log-probabilities from each class's log-odds against the rest."""
    if log_odds.shape[1] == 1:
        log_odds = np.column_stack([-log_odds[:, 0], log_odds[:, 0]])
    logs = np.minimum(log_odds, 0) - np.log1p(np.exp(-np.abs(log_odds)))
    if logs.shape[1] == 2:
        return logs
    return logs - np.log(np.exp(logs).sum(axis=1, keepdims=True))


def _ridge(
    matrix: sparse.csr_array,
    rows: np.ndarray,
    sampled: sparse.csr_array,
    targets: np.ndarray,
    penalty: float,
    diagonal: np.ndarray,
    quick: SplitMatrix | None = None,
) -> np.ndarray:
    """Weights w that lower ‖X w + b − targets‖² + penalty ‖w‖² over `rows`.

    Conjugate gradients from zero, for all columns at once, scaled by the system's `diagonal`.
    Centring the residuals stands in for the intercept b. The last step leaves no residuals to
    update, so its length is measured on `sampled`, which is some of those rows of the matrix.
    """

    def inner(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return _column_dots(a, b) + np.float32(1e-30)

    n_columns, operator = targets.shape[1], quick or SplitMatrix.whole(matrix)
    n_steps = 1 if n_columns > 1 and matrix.nnz * n_columns > MAX_PRODUCTS else N_STEPS
    if n_steps == 1 and n_columns > MANY_CLASSES:
        downhill = _sparse_gradient(matrix, rows, targets)
    else:
        targets = targets.take(rows, axis=0)
        residuals = np.empty(targets.shape, np.float32)
        np.subtract(targets, targets.mean(axis=0), out=residuals)
        residuals[:, inner(residuals, residuals) < 1e-18] = 0  # rounding error is not a signal
        downhill = _gradient(operator, rows, residuals)
    direction = downhill / diagonal[:, None]
    size, weights = inner(downhill, direction), np.zeros_like(direction)
    for n_left in reversed(range(n_steps)):
        moved = operator.dot(direction).take(rows, axis=0) if n_left else sampled @ direction
        centred = moved - moved.mean(axis=0)
        curvature = inner(centred, centred) * np.float32(len(rows) / len(moved))
        step = size / (curvature + penalty * inner(direction, direction))
        weights += step * direction
        if n_left:
            residuals -= step * centred
            downhill = _gradient(operator, rows, residuals) - penalty * weights
            scaled = downhill / diagonal[:, None]
            previous, size = size, inner(downhill, scaled)
            direction = scaled + size / previous * direction
    return weights


def _gradient(matrix: SplitMatrix, rows: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    everywhere = np.zeros((matrix.rest.shape[0], residuals.shape[1]), np.float32)
    everywhere[rows] = residuals
    return matrix.transposed_dot(everywhere)


def _sparse_gradient(matrix: sparse.csr_array, rows: np.ndarray, proba: np.ndarray) -> np.ndarray:
    """`_gradient` of the centred probabilities, from the few in each row that stand out."""
    n_classes = proba.shape[1]
    at, classes = np.divmod(np.flatnonzero((proba > 2 / n_classes)[rows]), n_classes)
    labels = from_entries(proba[rows[at], classes], classes, rows[at], (n_classes, len(proba)))
    mean, square = labels.sum(axis=1) / len(rows), labels.power(2).sum(axis=1) / len(rows)
    gradient = np.ascontiguousarray(dense_product(labels.astype(np.float32), matrix).T)
    totals = _gradient(SplitMatrix.whole(matrix), rows, np.ones((len(rows), 1)))
    gradient -= totals * mean.astype(np.float32)
    gradient[:, square - mean**2 < 1e-10 * square] = 0  # rounding error is not a signal
    return gradient


def _left_out(
    matrix: sparse.csr_array, fitted: np.ndarray, targets: np.ndarray, diagonal: np.ndarray
) -> np.ndarray:
    """About what each training row would score had it been left out of the fit.

    A row pulls its own score towards its label, so calibrating on `fitted` would be overconfident.
    The pull is its residual times x'A⁻¹x, with the system A taken to be its diagonal.
    """
    squares = sparse.csr_array((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape)
    pull = squares @ (1 / diagonal)
    residuals = targets - fitted
    return fitted - pull[:, None] * (residuals - residuals.mean(axis=0))


def _sigmoids(
    scores: np.ndarray, targets: np.ndarray, balance: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Slope and intercept of a logistic regression of each column of `targets` on its score."""
    centre = scores.mean(axis=0, dtype=float)
    scores = scores - centre
    # A ridge score is a probability, and a sigmoid of slope 4 is what matches it at one half. A
    # weak pull towards that, and one extra row of each outcome, keep tiny samples finite.
    usual, pull = 4.0, 0.01
    targets = (targets * len(targets) + 1) / (len(targets) + 2)
    slope = np.full(len(centre), usual)
    intercept = np.log(balance + 1 / len(scores)) - np.log(1 - balance + 1 / len(scores))
    sums, squares = targets.sum(axis=0), scores**2
    products = _column_dots(targets, scores)
    for _ in range(8):
        signed = scores * (slope / 2)
        signed += intercept / 2
        np.tanh(signed, out=signed)  # 2p - 1, and the scores add up to 0
        error = sums - (len(scores) + np.einsum("ij->j", signed)) / 2
        spread = 0.25 + 1e-9 - signed**2 / 4
        total = np.einsum("ij->j", spread)
        mean = _column_dots(spread, scores) / total
        change = products - _column_dots(signed, scores) / 2 - error * mean + pull * (usual - slope)
        change /= _column_dots(spread, squares) - total * mean**2 + pull
        change = np.clip(change, 1 - slope, slope)  # a positive slope keeps the ranking
        slope += change
        intercept += np.clip(error / total, -2, 2) - change * mean
    return slope, intercept - slope * centre


def _column_dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", first, second)
