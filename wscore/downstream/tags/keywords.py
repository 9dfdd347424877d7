"""The rules' own words, and what the rest of a text says once they are hidden."""

import numpy as np
from scipy import sparse

from wscore.downstream.space import TextSpace
from wscore.votes import Votes

KEYWORD_SHARE = 0.95
MIN_KEYWORD_ROWS, MIN_RULE_ROWS = 3, 5
MIN_REST = 0.05
"""A text that is little more than a keyword is not stretched beyond this share of its square."""


def exclusive_terms(space: TextSpace, votes: Votes) -> np.ndarray:
    """(n_terms,) the terms that hardly occur without a vote. `votes` are the sample's."""
    with_vote = space.terms.T @ votes.covered.astype(np.float32)
    return (with_vote >= KEYWORD_SHARE * space.term_totals) & (space.term_rows >= MIN_KEYWORD_ROWS)


def needed_terms(space: TextSpace, votes: Votes) -> np.ndarray:
    """(n_terms,) the terms that some LF hardly fires without, such as the words of a phrase."""
    voted = np.flatnonzero(votes.covered)
    fired = votes.fired[voted].astype(np.float32)
    together = sparse.coo_array(fired.T @ space.terms[voted].sign())
    sizes = fired.sum(axis=0)[together.row]
    is_needed = (together.data >= KEYWORD_SHARE * sizes) & (sizes >= MIN_RULE_ROWS)
    return np.bincount(together.col[is_needed], minlength=space.terms.shape[1]) > 0


def context_scores(space: TextSpace, keywords: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """(n_sample,) left-out scores of the texts as they would be without the keywords."""
    rest = 1 - space.terms[:, keywords].power(2).sum(axis=1)
    return space.left_out_without(keywords, targets)[0] / np.sqrt(np.maximum(rest, MIN_REST))
