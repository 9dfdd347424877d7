"""What the text says of one tag, learned from that tag's votes and known labels alone."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from wscore.downstream.space import Regression, TextSpace
from wscore.downstream.tags.keywords import context_scores, exclusive_terms, needed_terms
from wscore.downstream.tags.ranks import cut_for, standardised, unit_scale
from wscore.downstream.tags.recapture import clearly_missed, roughly_missed
from wscore.votes import ABSTAIN, Votes

N_ROUNDS = 3
MAX_GUESSED_SHARE = 0.25
GUESS_WEIGHT = 0.6
"""A guessed row's target, beside 1 for a row with a vote."""
CONTEXT_WEIGHT = 0.4
"""The first regression leans on the keywords, so the first guesses add this much of the context."""
KNOWN_WEIGHT = 2.0
"""How many rows a known label counts for."""
MEANING_RATIOS = (0.45, 0.65)
"""Embeddings are left out at the first ratio of their agreement with the votes to the terms', and
count as much as the terms from the second."""


class Linear(NamedTuple):
    """Scores that are linear in the text. Each array ends in an intercept."""

    terms: np.ndarray  # (n_terms + 1,)
    embeddings: np.ndarray  # (n_dimensions + 1,)
    left_out: np.ndarray  # (n_sample,) each row's score without its own label


@dataclass(frozen=True, eq=False)
class TagText:
    """One tag's fit. Its scores have a standard deviation of 1 on the rows that are not found."""

    linear: Linear
    scores: np.ndarray  # (n_rows,)
    covered: np.ndarray  # (n_rows,) whether the row has a vote for the tag
    known: np.ndarray  # (n_rows,) the labels that it learned from, and -1 elsewhere
    found: np.ndarray  # (n_sample,) whether a known label, or else a vote, gives the row the tag
    context: np.ndarray  # (n_sample,) standardised left-out scores from all words but the keywords
    n_clearly_missed: float  # of the sample's rows
    top_share: float  # of the rows with a vote, the most that one LF or one keyword accounts for


def fit_tag_text(space: TextSpace, votes: Votes, known: np.ndarray) -> TagText:
    """Learn a tag's words by self-training. `known` is (n_rows,), and -1 but on training rows."""
    sampled, given = votes.take(space.sample), known[space.sample]
    found = np.where(given != ABSTAIN, given == 1, sampled.covered)
    is_open = (given == ABSTAIN) & ~found
    weights = np.where(given != ABSTAIN, KNOWN_WEIGHT, 1)

    def targets(labels: np.ndarray) -> np.ndarray:
        centred = labels - labels @ weights / max(weights.sum(), 1)
        return (centred * weights)[None].astype(np.float32)

    first, exclusive = targets(found), exclusive_terms(space, sampled)
    keywords = exclusive | needed_terms(space, sampled)
    context = standardised(context_scores(space, keywords, first), ~found)
    fits = _regressions(space, first)
    meaning_weight = _suitability(fits, first[0])

    n_guesses = min(roughly_missed(context, found), MAX_GUESSED_SHARE * is_open.sum())
    linear = _summed(fits, found, meaning_weight)
    guide = standardised(linear.left_out + CONTEXT_WEIGHT * context, ~found)
    for _ in range(N_ROUNDS if n_guesses else 0):
        guesses = GUESS_WEIGHT * expit(guide - cut_for(guide[is_open], n_guesses))
        labels = np.where(is_open, guesses, found)
        linear = _summed(_regressions(space, targets(labels)), found, meaning_weight)
        guide = linear.left_out

    sizes = [*np.bincount(sampled.entries.lfs), *space.term_rows[exclusive]]
    return TagText(
        linear=linear,
        scores=_scores(space, linear),
        covered=votes.covered,
        known=known,
        found=found,
        context=context,
        n_clearly_missed=clearly_missed(context, found),
        top_share=min(max(sizes, default=0) / max(sampled.covered.sum(), 1), 1),
    )


def _regressions(space: TextSpace, targets: np.ndarray) -> list[Regression]:
    return [space.on_terms(targets), space.on_embeddings(targets)]


def _suitability(fits: list[Regression], targets: np.ndarray) -> float:
    """From 0 to 1, how much the embeddings count. Those of another language do not."""
    rows = np.ones(len(targets), bool)
    by_terms, by_meaning = (standardised(fit.left_out[0], rows) @ targets for fit in fits)
    return float(np.interp(by_meaning / max(by_terms, 1e-9), MEANING_RATIOS, (0, 1)))


def _summed(fits: list[Regression], found: np.ndarray, meaning_weight: float) -> Linear:
    """The sum of the regressions on the terms and on the embeddings, each at a unit scale."""
    left_out = np.concatenate([fit.left_out for fit in fits], dtype=np.float32)
    factors = unit_scale(left_out, ~found) * np.array([1, meaning_weight], np.float32)
    factors *= unit_scale(factors @ left_out, ~found)
    terms, embeddings = (np.append(fit.weights, fit.intercept) for fit in fits)
    return Linear(factors[0] * terms, factors[1] * embeddings, factors @ left_out)


def _scores(space: TextSpace, linear: Linear) -> np.ndarray:
    """(n_rows,) as `FinalModel.text_scores` gives them."""
    sums = space.features.dot(linear.terms[:-1, None])[:, 0]
    scores = (sums + linear.terms[-1]) * space.features.familiarity
    if linear.embeddings.any():
        sums = space.embeddings @ linear.embeddings[:-1]
        scores += (sums + linear.embeddings[-1]) * (sums != 0)
    return scores
