"""What a draft LF would do, before it is saved."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from wscore.downstream.metrics import wilson_interval
from wscore.votes import ABSTAIN, Column, Votes, checked_gold

N_EXAMPLES = 8


@dataclass(frozen=True, eq=False)
class Preview:
    """A draft's votes against the other LFs' votes. Rows are ascending places among the votes."""

    n_rows: int  # in all
    matches: np.ndarray  # rows on which the draft votes
    new: np.ndarray  # matches on which no other LF votes
    conflicts: np.ndarray  # matches on which another LF votes differently
    wrong: np.ndarray  # matches whose gold label is another class
    n_gold: int  # matches that have a gold label
    n_lost: int  # rows whose only vote came from the replaced LF
    rivals: list[tuple[str, int]]  # the LFs that it conflicts with and on how many rows, most first

    @property
    def coverage(self) -> float:
        """The share of all rows that the draft matches."""
        return len(self.matches) / max(self.n_rows, 1)

    @property
    def new_coverage(self) -> float:
        """The change in the share of rows that have a vote. Replacing an LF can lower it."""
        return (len(self.new) - self.n_lost) / max(self.n_rows, 1)

    @property
    def n_correct(self) -> int:
        """Matches whose gold label is the draft's class."""
        return self.n_gold - len(self.wrong)

    @property
    def precision(self) -> float | None:
        """`n_correct` out of `n_gold`, or None if no match has a gold label."""
        return self.n_correct / self.n_gold if self.n_gold else None

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of `precision`."""
        low, high = wilson_interval(self.n_correct, self.n_gold)
        return float(low), float(high)

    @property
    def examples(self) -> np.ndarray:
        """A few of the matches."""
        return example_rows(self.matches)


def preview(
    draft: Column, votes: Votes, gold: Any = None, replacing: str | int | None = None
) -> Preview:
    """Set a draft LF's column beside the votes on the same rows.

    Parameters
    ----------
    gold
        (n_rows,) class indices, with -1 for unknown.
    replacing
        The LF that the draft is an edit of, by name or position. Its own votes are left out of
        `new`, `conflicts` and `rivals`.
    """
    replaced = -1 if replacing is None else votes.position(replacing)
    places, lfs, classes = votes.take(draft.rows).entries
    differs = (classes != draft.classes[places]) & (lfs != replaced)
    n_conflicts = np.bincount(lfs[differs], minlength=votes.n_lfs)
    rivals = np.argsort(-n_conflicts, kind="stable")[: np.count_nonzero(n_conflicts)]

    old_rows = votes.entries.rows[votes.entries.lfs == replaced]
    n_lost = int((votes.n_votes[old_rows] == 1).sum())
    truth = np.full(len(draft.rows), ABSTAIN)
    if gold is not None:
        truth = checked_gold(gold, votes)[draft.rows]
    return Preview(
        n_rows=votes.n_rows,
        matches=draft.rows,
        new=draft.rows[np.bincount(places[lfs != replaced], minlength=len(draft.rows)) == 0],
        conflicts=draft.rows[np.bincount(places[differs], minlength=len(draft.rows)) > 0],
        wrong=draft.rows[(truth != ABSTAIN) & (truth != draft.classes)],
        n_gold=int((truth != ABSTAIN).sum()),
        n_lost=n_lost,
        rivals=[(votes.names[lf], int(n_conflicts[lf])) for lf in rivals],
    )


def example_rows(rows: np.ndarray, n: int = N_EXAMPLES) -> np.ndarray:
    """Up to `n` of `rows`, as if drawn at random: files are often sorted by class.

    A row's turn depends on its number alone, so examples stay put while a pattern is refined.
    """
    turns = (rows.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    return rows[np.argsort(turns)[:n]]
