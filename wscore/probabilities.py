"""From class scores to probabilities, and from those to labels."""

import numpy as np

from wscore.votes import ABSTAIN

TIE = 1e-9
"""Probabilities closer than this are equal."""

_FEW_CLASSES = 32


def classes_first(values: np.ndarray) -> np.ndarray:
    """(n_rows, n_classes) values transposed. NumPy is slow to reduce a short last axis."""
    return np.ascontiguousarray(values.T) if values.shape[1] <= _FEW_CLASSES else values.T


def empty_by_class(shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """An unfilled (n_classes, ...) array in the layout that `classes_first` gives."""
    return np.empty(shape, dtype, "C" if shape[0] <= _FEW_CLASSES else "F")


def take_rows(by_class: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """``by_class[:, rows]``, for an array in the layout that `classes_first` gives."""
    if len(by_class) <= _FEW_CLASSES:
        return by_class.take(rows, axis=1)
    return by_class.T.take(rows, axis=0).T


def product_by_class(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """``left @ right``, an (n_classes, n_rows) array, in the layout that `classes_first` gives."""
    return np.dot(left, right) if len(left) <= _FEW_CLASSES else (right.T @ left.T).T


def normalised(scores: np.ndarray, dtype: type | None = None) -> np.ndarray:
    """Probabilities from (n_classes, n_rows) scores, in their layout and by default their type."""
    odds = np.subtract(scores, scores.max(axis=0), dtype=dtype)
    np.exp(odds, out=odds)
    odds /= odds.sum(axis=0)
    return odds


def with_log_totals(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(n_rows,) the log of each row's sum of exp(score), and the `normalised` scores."""
    proba = normalised(scores)
    return scores.max(axis=0) - np.log(proba.max(axis=0)), proba


def softmax(scores: np.ndarray) -> np.ndarray:
    """Turn (n_rows, n_classes) scores into probabilities."""
    return np.ascontiguousarray(normalised(classes_first(scores), float).T)


def leaders(proba: np.ndarray) -> np.ndarray:
    """(n_classes, n_rows) true for each row's likeliest classes, which are several on a tie."""
    by_class = classes_first(proba)
    return by_class >= by_class.max(axis=0) - TIE


def relabeled(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """(n_rows,) whether the label differs between two sets of `leaders`. A tie is no label."""
    return (before != after).any(axis=0) & ((before.sum(axis=0) == 1) | (after.sum(axis=0) == 1))


def winners(proba: np.ndarray) -> np.ndarray:
    """(n_rows, n_classes) each row's prediction, shared equally between classes that tie."""
    best = leaders(proba)
    return (best / best.sum(axis=0)).T


def predicted_classes(proba: np.ndarray, covered: np.ndarray) -> np.ndarray:
    """(n_rows,) the likeliest class, or -1 on a tie or where a row is not covered."""
    alone = leaders(proba).sum(axis=0) == 1
    return np.where(alone & covered, proba.argmax(axis=1), ABSTAIN)
