"""The text's first guess at each row's class, whatever the number of votes that each class has.

Rules may find most of one class and little of another, so the votes' shares are a poor guide to the
balance. The guess therefore compares a row with each class's mean text, with the rules' own words
hidden, and puts every class's scores on one scale. More rules only sharpen a class's mean.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from wscore.downstream.final_model import by_class, contrasts_with
from wscore.downstream.first_labels import FirstLabels
from wscore.downstream.shares import offsets_for, own_scores
from wscore.downstream.space import TextSpace
from wscore.factors.products import from_entries

GUESS_WEIGHT = 0.5
"""The standard deviation of the guess's scores, were the votes sure."""
MIN_KEYWORD_ROWS = 5
KEYWORD_SHARE = 0.98
"""A term is a rule's word if this share of its use comes with a vote for one and the same class."""
N_PLAIN_ROWS = 3
"""A class's mean text is shrunk as if this many more rows had said nothing."""
MIN_NEWS = 0.2
"""The text counts in full if it agrees with the votes this well without the rules' own words."""


class Guess(NamedTuple):
    """The first labels, extended to every row."""

    labels: np.ndarray  # (n_classes, n_sample)
    news: float  # from 0, if the text only repeats the rules' own words, to 1, if other words tell


def first_guess(
    space: TextSpace, first: FirstLabels, meaning_share: float, class_balance: np.ndarray | None
) -> Guess:
    """Guess from the terms, and from the embeddings as far as `meaning_share` says they count."""
    targets = _equal_targets(first)
    text = _standardised(_scores_without_keywords(space, first, targets), first)
    news = min(max(_best_agreement(text, first) / MIN_NEWS, meaning_share), 1.0)
    if meaning_share:
        text += meaning_share * _standardised(space.on_embeddings(targets).left_out, first)
        text /= 1 + meaning_share / 2  # the two agree in part, so their spreads do not quite add
    text *= GUESS_WEIGHT * first.sureness * news

    silence = first.silence_scores
    if first.default.any():  # the rules' classes may be rare, so a row must look half like theirs
        silence = silence - own_scores(text, first.labels) / 2
    silent = np.flatnonzero(~first.votes.covered)
    without_votes = text[:, silent] + silence[:, None]
    scores = np.add(text, first.evidence, out=text)
    scores[:, silent] = without_votes
    scores += first.class_scores[:, None]
    if class_balance is not None:
        scores += offsets_for(scores, class_balance)[:, None]
    return Guess(first.labels_from(scores), news)


def _equal_targets(first: FirstLabels) -> np.ndarray:
    """(n_classes - 1, n_sample) centred contrasts, in which every class weighs the same."""
    seen = (~first.unseen).astype(np.float32)
    weights = first.labels.max(axis=0) / (first.weights + np.float32(1e-9))
    scales = seen / (first.labels @ weights + N_PLAIN_ROWS)
    targets = contrasts_with(scales[:, None] * first.labels, seen / max(seen.sum(), 1))
    targets *= weights
    return _centred(targets)


def _scores_without_keywords(
    space: TextSpace, first: FirstLabels, targets: np.ndarray
) -> np.ndarray:
    """(n_classes - 1, n_sample) left-out scores from all terms but the rules' own words."""
    rows, _, classes = first.votes.entries
    voted = from_entries(np.ones(len(rows), bool), classes, rows, first.labels.shape)
    is_keyword = space.term_sums(voted).max(axis=0) >= KEYWORD_SHARE * space.term_totals
    return space.left_out_without(is_keyword & (space.term_rows >= MIN_KEYWORD_ROWS), targets)


def _standardised(scores: np.ndarray, first: FirstLabels) -> np.ndarray:
    """(n_classes, n_sample) from contrasts: each class's scores with mean 0 and variance 1."""
    scores = _centred(by_class(scores))
    spread = np.sqrt(np.einsum("ij,ij->i", scores, scores) / max(scores.shape[1], 1))
    scores *= (~first.unseen / (spread + np.float32(1e-9)))[:, None]
    return scores


def _best_agreement(text: np.ndarray, first: FirstLabels) -> float:
    """The correlation of standardised scores with the first labels, were the classes equal in size.

    Each class gets one standard error more, so that few rows have the benefit of the doubt.
    """
    own = own_scores(text, first.labels) + (first.labels.sum(axis=1) + 1) ** -0.5
    own = own[~first.unseen]
    return float(own.mean() / np.sqrt(len(own) - 1)) if len(own) > 1 else 1.0


def _centred(values: np.ndarray) -> np.ndarray:
    values -= values.sum(axis=1, keepdims=True) / max(values.shape[1], 1)
    return values
