"""From class scores to probabilities, and from those to labels."""

import numpy as np

from wscore.votes import ABSTAIN

TIE = 1e-9
"""Probabilities closer than this are equal."""

FEW_CLASSES = 32
"""With more, arrays of rows × classes are large, and are quicker with each row in one piece."""


def classes_first(values: np.ndarray) -> np.ndarray:
    """(n_rows, n_classes) values transposed. NumPy is slow to reduce a short last axis."""
    return np.ascontiguousarray(values.T) if values.shape[1] <= FEW_CLASSES else values.T


def empty_by_class(shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """An unfilled (n_classes, ...) array in the layout that `classes_first` gives."""
    return np.empty(shape, dtype, "C" if shape[0] <= FEW_CLASSES else "F")


def take_rows(by_class: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """``by_class[:, rows]``, for an array in the layout that `classes_first` gives."""
    if len(by_class) <= FEW_CLASSES:
        return by_class.take(rows, axis=1)
    return by_class.T.take(rows, axis=0).T


def product_by_class(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """``left @ right``, an (n_classes, n_rows) array, in the layout that `classes_first` gives."""
    return np.dot(left, right) if len(left) <= FEW_CLASSES else (right.T @ left.T).T


def normalise(scores: np.ndarray) -> np.ndarray:
    """Turn (n_classes, n_rows) scores into probabilities in place, and return them."""
    scores -= scores.max(axis=0)
    np.exp(scores, out=scores)
    scores /= np.einsum("c...->...", scores)
    return scores


def normalised(scores: np.ndarray) -> np.ndarray:
    """Probabilities from (n_classes, n_rows) scores, in their layout and type."""
    return normalise(scores.copy("K"))


def with_log_totals(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(n_rows,) the log of each row's sum of exp(score), and the `normalised` scores."""
    proba = normalised(scores)
    return scores.max(axis=0) - np.log(proba.max(axis=0)), proba


def softmax(scores: np.ndarray, overwrite: bool = False) -> np.ndarray:
    """Turn (n_rows, n_classes) scores into probabilities. `overwrite` lets it use their memory."""
    return np.ascontiguousarray(
        normalise(classes_first(scores.astype(float, copy=not overwrite))).T
    )


def leaders(proba: np.ndarray) -> np.ndarray:
    """(n_classes, n_rows) true for each row's likeliest classes, which are several on a tie."""
    by_class = classes_first(proba)
    return by_class >= by_class.max(axis=0) - TIE


def relabeled(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """(n_rows,) whether the label differs between two sets of `leaders`. A tie is no label."""
    return (before != after).any(axis=0) & ((before.sum(axis=0) == 1) | (after.sum(axis=0) == 1))


def winners(proba: np.ndarray) -> np.ndarray:
    """(n_rows, n_classes) each row's prediction, shared equally between classes that tie."""
    best = leaders(proba).astype(float)
    best /= np.einsum("cr->r", best)
    return best.T


def predicted_classes(proba: np.ndarray, covered: np.ndarray) -> np.ndarray:
    """(n_rows,) the likeliest class, or -1 on a tie or where a row is not covered."""
    alone = leaders(proba).sum(axis=0) == 1
    return np.where(alone & covered, proba.argmax(axis=1), ABSTAIN)
