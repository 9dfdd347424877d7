"""Small statistics of scores. The rows are on the last axis."""

import numpy as np


def mean_on(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The mean over the rows of a mask, or 0 if it has none."""
    return (values * rows).sum(axis=-1) / np.maximum(rows.sum(axis=-1, dtype=np.float32), 1)


def unit_scale(scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """One over the scores' standard deviation on these rows, or 0 if they do not vary."""
    spread = np.sqrt(mean_on(np.square(scores - mean_on(scores, rows)[..., None]), rows))
    return (spread > 1e-5) / np.maximum(spread, 1e-5)


def standardised(scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """With a mean of 0 and a standard deviation of 1 on these rows."""
    return (scores - mean_on(scores, rows)[..., None]) * unit_scale(scores, rows)[..., None]


def cut_for(scores: np.ndarray, n_above: float) -> float:
    """The value that this many scores exceed. For less than one, it lies above them all.

    >>> cut_for(np.array([1.0, 2.0, 3.0, 4.0]), 2)
    2.5
    """
    if n_above < 1 or len(scores) < 2:
        return float(scores.max(initial=0) - np.log(np.clip(n_above, 1e-3, 1)))
    place = max(len(scores) - 0.5 - n_above, 0)
    below = int(place)
    ordered = np.partition(scores, below + 1)
    return float(np.interp(place - below, (0, 1), (ordered[: below + 1].max(), ordered[below + 1])))
