"""From a tag's scores to its log-odds."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from wscore.downstream.tags.ranks import cut_for
from wscore.downstream.tags.text import TagText
from wscore.votes import ABSTAIN

SLOPE = 1.2
"""Log-odds for each standard deviation of the scores, until known labels say otherwise."""
VOTE_MARGIN = 2.0
"""The cut for rows with a vote lies this far below the lowest of their scores."""
LEAN = 1.0
"""F1 is best if a row gets the tag from a chance of F1 / 2 (Lipton et al. 2014). So the log-odds
are this much above those of the known labels."""
VARIANCES = (0.3, 4.0, 1.0)
"""Of the normal priors on the changes that known labels make to each part of a `Line`."""
MAX_STEPS, TOLERANCE = 30, 0.01


class Line(NamedTuple):
    """A tag's log-odds are `slope` times the row's score, plus one of two offsets."""

    slope: float
    without_vote: float
    with_vote: float


def line_for(
    text: TagText, scores: np.ndarray, sample: np.ndarray, n_added: float, share: float | None
) -> Line:
    """The line that keeps the votes and adds so many of the sample's rows, or gives a `share`.

    `scores` are (n_rows,), without the rows' own labels. The known labels then move the line.
    """
    covered, sampled = text.covered[sample], scores[sample]
    n_spare = np.inf if share is None else share * len(sample) - covered.sum()
    cut = cut_for(sampled[~covered], n_added if share is None else n_spare)
    vote_cut = float(sampled[covered].min(initial=min(cut, 0))) - VOTE_MARGIN
    if n_spare < 0:
        vote_cut = cut_for(sampled[covered], covered.sum() + n_spare)
    line = Line(SLOPE, -SLOPE * cut, -SLOPE * vote_cut)
    rows = np.flatnonzero(text.known != ABSTAIN)
    return _taught(line, scores[rows], text.covered[rows], text.known[rows]) if len(rows) else line


def _taught(line: Line, scores: np.ndarray, covered: np.ndarray, truth: np.ndarray) -> Line:
    """A logistic regression on the known rows, with `line` as its prior.

    It holds however the rows were chosen, as long as that was not by their labels.
    """
    cut = -line.without_vote / line.slope
    inputs = np.stack([scores - cut, ~covered, covered], dtype=float)
    start = line.slope * scores + np.where(covered, line.with_vote, line.without_vote) - LEAN
    change = _logistic(inputs, start, truth, 1 / np.array(VARIANCES))
    offsets = np.array(line[1:]) + change[1:] - change[0] * cut
    return Line(float(line.slope + change[0]), *offsets.tolist())


def _logistic(
    inputs: np.ndarray, start: np.ndarray, truth: np.ndarray, precisions: np.ndarray
) -> np.ndarray:
    """The likeliest weights for log-odds of `start + weights @ inputs`, by Newton's method."""

    def loss(weights: np.ndarray) -> float:
        log_odds = start + weights @ inputs
        return np.logaddexp(0, log_odds).sum() - truth @ log_odds + precisions @ weights**2 / 2

    weights = np.zeros(len(inputs))
    for _ in range(MAX_STEPS):
        chances = expit(start + weights @ inputs)
        curvature = (inputs * chances * (1 - chances)) @ inputs.T + np.diag(precisions)
        step = np.linalg.solve(curvature, inputs @ (truth - chances) - precisions * weights)
        before = loss(weights)
        while loss(weights + step) > before:
            step /= 2
        weights += step
        if np.abs(step).max() < TOLERANCE:
            break
    return weights
