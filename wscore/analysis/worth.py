"""What each LF is worth: what would change without it."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from wscore.factors.definitions import VALUES, situation
from wscore.factors.graph import FactorValues
from wscore.factors.slots import Slots
from wscore.models.loglinear import LogLinearModel
from wscore.probabilities import TIE, classes_first, leaders, relabeled, take_rows
from wscore.votes import ABSTAIN, Votes, checked_gold

_CELLS = 2**17
"""Votes times classes that are worked on at once."""


def lf_worth(model: LogLinearModel, votes: Votes, gold: Any = None) -> pd.DataFrame:
    """One row for each LF: the effect of taking away its votes and its dependencies.

    Every other weight stays as it was fitted. After a refit, an LF's near-copies would make up
    for it, so disabling the LF gives the final word.

    Returns
    -------
    DataFrame
        `lf`, its name. `n_sole`: rows that would lose their only vote. `n_flips`: other rows whose
        predicted class would change, to or from a tie too. With `gold`, also `gain`: how many more
        rows with a gold label are right with the LF than without it. A tie shares its row, and a
        row with no vote counts as a tie of all classes, so a coin toss gains nothing.

    Examples
    --------
    >>> from wscore.models.majority import MajorityVote
    >>> votes = Votes.from_snorkel([[1, -1], [1, 0], [0, 0]])
    >>> lf_worth(MajorityVote().fit(votes), votes, gold=[1, 1, 0]).gain.tolist()
    [1.0, -0.5]
    """
    model.check_votes(votes)
    patterns, counts, inverse = votes.patterns
    rows, lfs, _ = patterns.entries
    n_true = np.zeros((patterns.n_rows, votes.n_classes), np.float32)
    if gold is not None:
        known = np.flatnonzero((gold := checked_gold(gold, votes)) != ABSTAIN)
        np.add.at(n_true.ravel(), inverse[known] * votes.n_classes + gold[known], np.float32(1))
    slots = Slots.cast_in(patterns)
    places = slots.one_hot(patterns).indices
    n_true, scores, by_slot = map(
        classes_first,
        (n_true, model.row_scores(patterns), model.vote_scores(slots.lfs, slots.classes)),
    )
    before = leaders(scores.T)
    n_right = _n_right(before, n_true)

    linked, lifts = _dependency_scores(model, patterns)
    # Most votes are too weak to close their row's lead, and need no closer look.
    strength = np.ptp(by_slot, axis=0).take(places)
    np.add.at(strength, linked, np.ptp(classes_first(lifts), axis=0))
    leads = scores.max(axis=0) - np.where(before, -np.inf, scores).max(axis=0)
    leads[(before.sum(axis=0) > 1) | (patterns.n_votes == 1)] = 0
    is_close = leads.take(rows) <= strength + 2 * TIE
    close, matters = np.flatnonzero(is_close), is_close[linked]
    rows, lfs, places = rows[close], lfs[close], places[close]
    linked, lifts = close.searchsorted(linked[matters]), lifts[matters]
    sole = patterns.n_votes[rows] == 1

    flips, gain = np.zeros(len(rows), bool), np.zeros(len(rows))
    for start in range(0, len(rows), step := _CELLS // votes.n_classes):
        part = slice(start, start + step)
        without = take_rows(scores, rows[part]) - take_rows(by_slot, places[part])
        inside = (linked >= part.start) & (linked < part.stop)
        np.subtract.at(without.T, linked[inside] - start, lifts[inside])
        after = leaders(without.T) | sole[part]
        changed = np.flatnonzero((after != take_rows(before, rows[part])).any(axis=0))
        after, at = take_rows(after, changed), rows[part][changed]
        flips[start + changed] = relabeled(take_rows(before, at), after)
        gain[start + changed] = n_right[at] - _n_right(after, take_rows(n_true, at))

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(lfs, values, minlength=votes.n_lfs)

    columns = {
        "lf": pd.array(votes.names, dtype="str"),
        "n_sole": total(counts[rows] * sole).astype(int),
        "n_flips": total(counts[rows] * (flips & ~sole)).astype(int),
    }
    return pd.DataFrame(columns if gold is None else columns | {"gain": total(gain).round(6)})


def _n_right(leading: np.ndarray, n_true: np.ndarray) -> np.ndarray:
    """(n_patterns,) the rows that are right, given the `leaders` and the rows of each class."""
    return (leading * n_true).sum(axis=0) / leading.sum(axis=0)


def _dependency_scores(model: LogLinearModel, votes: Votes) -> tuple[np.ndarray, np.ndarray]:
    """Places in `votes.entries`, and the (n, n_classes) scores that a dependency on each adds."""
    graph = model.graph_
    owners, varying = FactorValues(graph, votes).varying()
    rows, lfs, classes = votes.entries
    keys = rows * votes.n_lfs + lfs
    j, k = (keys.searchsorted(varying * votes.n_lfs + side[owners]) for side in (graph.j, graph.k))
    situations = situation(classes[j, None], classes[k, None], np.arange(votes.n_classes))
    scores = model.graph_weights_[owners, None] * VALUES[graph.factors[owners, None], situations]
    return np.concatenate([j, k]), np.concatenate([scores, scores])
