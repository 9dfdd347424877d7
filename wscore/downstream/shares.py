"""How (n_classes, n_rows) labels and scores are shared among the classes."""

import numpy as np

from wscore.probabilities import normalised

SHARPNESS = 4.0
"""Probabilities are raised to this power to make labels. Left as they are, they fade each round."""


def shares_of(labels: np.ndarray) -> np.ndarray:
    """(n_classes,) each class's share of the labels, with one more row for each."""
    sizes = labels.sum(axis=1) + 1
    return sizes / sizes.sum()


def own_scores(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(n_classes,) each class's mean score on its own rows, and at least 0."""
    return np.maximum(np.einsum("ij,ij->i", scores, labels) / (labels.sum(axis=1) + 1), 0)


def offsets_for(scores: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """(n_classes,) what to add to the scores for labels in these shares, by Sinkhorn's scaling."""
    odds, factors = normalised(SHARPNESS * scores.astype(float)) + 1e-30, np.ones(len(scores))
    for _ in range(20):
        factors = (shares + 1e-6) / (odds @ (1 / (factors @ odds)) + 1e-30)
    return (np.log(factors / factors.max()) / SHARPNESS).astype(np.float32)
