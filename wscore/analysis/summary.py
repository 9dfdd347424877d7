"""Coverage, overlap, conflict and precision, by LF and by pair of LFs."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from wscore.downstream.metrics import wilson_interval
from wscore.factors.overlaps import MOST_PAIRS, Overlaps, count_overlaps
from wscore.votes import ABSTAIN, Votes, checked_gold, require_votes


def lf_summary(votes: Votes, gold: Any = None) -> pd.DataFrame:
    """One row of statistics for each LF, in the order of the votes.

    Parameters
    ----------
    votes
        The LFs' votes.
    gold
        (n_rows,) class indices, with -1 for unknown.

    Returns
    -------
    DataFrame
        `lf`, its name. `n_votes` and `coverage`: rows on which it votes. `n_overlap` and
        `overlap`: rows on which another LF votes too. `n_conflict` and `conflict`: rows on which
        another LF votes differently. The three shares are of all rows. With `gold`, also `n_gold`
        (its votes on rows with a gold label), `n_correct`, and their ratio `precision` with its
        95% interval `precision_low` to `precision_high`, which are NaN where `n_gold` is 0.

    Examples
    --------
    >>> lf_summary(Votes.from_snorkel([[1, -1], [1, 0], [-1, -1], [0, 0]])).coverage.tolist()
    [0.75, 0.5]
    """
    require_votes(votes)
    rows, lfs, classes = votes.entries
    labels = np.full(votes.n_rows, ABSTAIN) if gold is None else checked_gold(gold, votes)
    kinds = [votes.covered, votes.n_votes > 1, conflicting(votes), labels != ABSTAIN]
    n_votes, n_overlap, n_conflict, n_gold = (np.array(kinds, float) @ votes.fired).astype(int)
    n_rows = max(votes.n_rows, 1)
    columns = {
        "lf": pd.array(votes.names, dtype="str"),
        "n_votes": n_votes,
        "coverage": n_votes / n_rows,
        "overlap": n_overlap / n_rows,
        "conflict": n_conflict / n_rows,
        "n_overlap": n_overlap,
        "n_conflict": n_conflict,
    }
    if gold is not None:
        n_correct = np.bincount(lfs, labels.take(rows) == classes, votes.n_lfs).astype(int)
        n_scored = np.where(n_gold > 0, n_gold, np.nan)
        low, high = wilson_interval(n_correct, n_scored)
        columns |= {
            "n_correct": n_correct,
            "n_gold": n_gold,
            "precision": n_correct / n_scored,
            "precision_low": low,
            "precision_high": high,
        }
    return pd.DataFrame(columns)


def conflicting(votes: Votes) -> np.ndarray:
    """(n_rows,) whether each row has votes for more than one class."""
    rows, _, classes = votes.entries
    differs = (rows[1:] == rows[:-1]) & (classes[1:] != classes[:-1])
    return np.bincount(rows[1:], differs, minlength=votes.n_rows) > 0


def pair_counts(votes: Votes) -> pd.DataFrame:
    """Each pair of LFs that ever vote together, once, with the most conflicts first.

    `overlap` is the number of rows on which both vote, and `conflict` the number on which they
    differ. `lf_j` comes before `lf_k` among the votes.
    """
    require_votes(votes)
    return leading_pairs(votes, most=None)


def leading_pairs(
    votes: Votes, focus: str | None = None, most: int | None = MOST_PAIRS
) -> pd.DataFrame:
    """The first rows of `pair_counts`, or those with the LF `focus`. All pairs may be millions."""
    is_wanted = np.array([focus in (None, name) for name in votes.names], bool)

    def interest(pairs: Overlaps) -> list[np.ndarray]:
        place = np.minimum(pairs.j, pairs.k) * votes.n_lfs + np.maximum(pairs.j, pairs.k)
        order = (pairs.n_both - pairs.n_same) * votes.n_rows + pairs.n_both - place / votes.n_lfs**2
        return [order * (is_wanted[pairs.j] | is_wanted[pairs.k])]

    patterns, counts, _ = votes.patterns
    unjudged = np.zeros(len(patterns.entries.rows))
    pairs = count_overlaps(patterns, counts, unjudged, interest, most).pairs
    pairs = pairs.take((pairs.j < pairs.k) & (is_wanted[pairs.j] | is_wanted[pairs.k]))
    overlap, conflict = pairs.n_both.astype(int), (pairs.n_both - pairs.n_same).astype(int)
    order, names = np.lexsort((-overlap, -conflict)), pd.array(votes.names, dtype="str")
    return pd.DataFrame(
        {
            "lf_j": names[pairs.j[order]],
            "lf_k": names[pairs.k[order]],
            "overlap": overlap[order],
            "conflict": conflict[order],
        }
    )
