"""The text's first guess at each row's class, whatever the number of votes that each class has.

Rules may find most of one class and little of another, so the votes' shares are a poor guide to the
balance. The guess therefore compares a row with each class's mean text, with the rules' own words
hidden, and puts every class's scores on one scale. More rules only sharpen a class's mean.
"""

from __future__ import annotations

import numpy as np

from wscore.downstream.final_model import by_class, contrasts
from wscore.downstream.first_labels import FirstLabels
from wscore.downstream.space import TextSpace
from wscore.probabilities import product_by_class

MIN_KEYWORD_ROWS = 5
KEYWORD_SHARE = 0.98
"""A term is a rule's word if this share of its use comes with a vote for one and the same class."""
N_PLAIN_ROWS = 3
"""A class's mean text is shrunk as if this many more rows had said nothing."""


def equal_targets(first: FirstLabels) -> np.ndarray:
    """(n_classes - 1, n_sample) centred contrasts, in which every class weighs the same."""
    seen, basis = ~first.unseen, contrasts(len(first.labels))
    basis = (basis - (basis @ seen)[:, None] / max(int(seen.sum()), 1)) * seen
    weights = first.labels.max(axis=0) / (first.weights + np.float32(1e-9))
    targets = product_by_class(basis / (first.labels @ weights + N_PLAIN_ROWS), first.labels)
    targets *= weights
    return _centred(targets)


def scores_without_keywords(
    space: TextSpace, first: FirstLabels, targets: np.ndarray
) -> np.ndarray:
    """(n_classes - 1, n_sample) left-out scores from all terms but the rules' own words."""
    voted = space.terms.T @ (first.votes.tally() > 0).astype(np.float32)
    is_keyword = voted.max(axis=1) >= KEYWORD_SHARE * space.term_totals
    return space.left_out_without(is_keyword & (space.term_rows >= MIN_KEYWORD_ROWS), targets)


def standardised(scores: np.ndarray, first: FirstLabels) -> np.ndarray:
    """(n_classes, n_sample) from contrasts: each class's scores with mean 0 and variance 1."""
    scores = _centred(by_class(scores))
    spread = np.sqrt(np.einsum("ij,ij->i", scores, scores) / max(scores.shape[1], 1))
    scores *= (~first.unseen / (spread + np.float32(1e-9)))[:, None]
    return scores


def _centred(values: np.ndarray) -> np.ndarray:
    values -= values.sum(axis=1, keepdims=True) / max(values.shape[1], 1)
    return values
