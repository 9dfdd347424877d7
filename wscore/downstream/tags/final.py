"""Every tag's final labels, from the tags' own fits. Nothing here reads a text or fits one again.

log-odds of a tag = slope · (its score − a part of its rivals' scores) + an offset, which is one
for the rows with a vote for the tag and another for the rest
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from wscore.downstream.final import FinalLabels
from wscore.downstream.final_model import FinalModel, contrasts, vote_evidence
from wscore.downstream.space import TextSpace
from wscore.downstream.tags.cuts import Line, line_for
from wscore.downstream.tags.missed_rows import rows_to_add
from wscore.downstream.tags.ranks import unit_scale
from wscore.downstream.tags.text import TagText

RIVAL_WEIGHT = 0.4
MAX_RIVAL_LIFT = 1.5
"""Tags that share more rows than this many times chance go together, and are not rivals."""

_SIGNS = np.array([-0.5, 0.5], np.float32)  # from log-odds to the two classes' scores
_VOTED = np.array([False, True])
_VOTE_LOG_ODDS = float(np.diff(vote_evidence(np.eye(2)[1:], _VOTED)[:, 0])[0])


def fit_tags(
    space: TextSpace, texts: Sequence[TagText], shares: Sequence[float | None]
) -> tuple[FinalLabels, ...]:
    """Each tag's two-class final labels. `shares` are the tags' shares of the rows, where given."""
    mixing = rivalry(texts)
    scores = mixing @ np.stack([text.scores for text in texts])
    left_out = mixing @ np.stack([text.linear.left_out for text in texts])
    terms = mixing @ np.stack([text.linear.terms for text in texts])
    embeddings = mixing @ np.stack([text.linear.embeddings for text in texts])
    finals = []
    for at, (text, n_added) in enumerate(zip(texts, rows_to_add(texts), strict=True)):
        unbiased = scores[at].copy()
        unbiased[space.sample] = left_out[at]
        line = line_for(text, unbiased, space.sample, n_added, shares[at])
        offsets = np.where(text.covered, line.with_vote, line.without_vote)
        log_odds = line.slope * scores[at] + offsets
        n_tagged = np.count_nonzero(log_odds[space.train_rows] > 0)
        share = shares[at] or (n_tagged + 1) / (len(space.train_rows) + 2)
        by_class = _SIGNS * np.float32(line.slope)
        final = FinalLabels(
            model=_model(space, terms[at], embeddings[at], line, share),
            proba=expit(np.column_stack([-log_odds, log_odds])),
            labeled=np.ones(len(log_odds), bool),
            covered=text.covered,
            n_unseen=int(not text.found.any()),
            known=text.known,
            fitted_text=np.outer(by_class, scores[at]).T,
            left_out=[(space.sample, np.outer(by_class, left_out[at]).T)],
        )
        finals.append(final)
    return tuple(finals)


def rivalry(texts: Sequence[TagText]) -> np.ndarray:
    """(n_tags, n_tags) what makes each tag's score from all the tags' own, at a unit scale."""
    found = np.stack([text.found for text in texts])
    together = found.astype(np.float32) @ found.T.astype(np.float32)
    sizes, is_own = together.diagonal(), np.eye(len(texts), dtype=bool)
    by_chance = np.outer(sizes, sizes) / max(found.shape[1], 1)
    rivals = (together <= MAX_RIVAL_LIFT * by_chance + 1) & (by_chance > 0) & ~is_own
    n_rivals = np.maximum(rivals.sum(axis=1, keepdims=True), 1)
    mixing = (is_own - RIVAL_WEIGHT * rivals / np.sqrt(n_rivals)).astype(np.float32)
    mixed = mixing @ np.stack([text.linear.left_out for text in texts])
    return mixing * unit_scale(mixed, ~found)[:, None]


def _model(
    space: TextSpace, terms: np.ndarray, embeddings: np.ndarray, line: Line, share: float
) -> FinalModel:
    contrast = contrasts(2) @ _SIGNS * np.float32(line.slope)
    terms, embeddings = np.outer(terms, contrast), np.outer(embeddings, contrast)
    return FinalModel(
        terms=space.features.terms,
        term_weights=terms[:-1],
        term_intercept=terms[-1],
        embedding_weights=embeddings[: -1 if embeddings.any() else 0],
        embedding_intercept=embeddings[-1],
        class_scores=_SIGNS * line.without_vote,
        silence_scores=np.zeros(2),
        voted=_VOTED,
        confidence_lines=np.zeros((0, 4)),
        class_balance=np.array([1 - share, share]),
        vote_weight=(line.with_vote - line.without_vote) / _VOTE_LOG_ODDS,
        text_trust=0.0,
        has_default=True,
    )
