"""Whether new texts differ from those that a labeler was fitted on."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from operator import add

import numpy as np

_MIN_ROWS = 20
_STANDARD_ERRORS = 3.3  # two samples of the same texts differ by more about once in 1,000 times
_MIN_DIFFERENCE, _MIN_RATIO = 0.1, 2.0
_MOST_CLASSES = 3


@dataclass(frozen=True)
class Counts:
    """Of `n_rows` rows, those with a vote, those with a label, and those with each class."""

    n_rows: int
    n_covered: int
    n_labeled: int
    by_class: tuple[int, ...]

    @classmethod
    def of(cls, covered: np.ndarray, answered: np.ndarray, tags: np.ndarray) -> Counts:
        """From (n_rows,) masks, and (n_rows, n_classes) whether each row has each class."""
        by_class = tuple(tags.sum(axis=0).tolist())
        return cls(len(covered), int(covered.sum()), int(answered.sum()), by_class)

    def __add__(self, other: Counts) -> Counts:
        return Counts(
            self.n_rows + other.n_rows,
            self.n_covered + other.n_covered,
            self.n_labeled + other.n_labeled,
            tuple(map(add, self.by_class, other.by_class)),
        )


def drift_notes(old: Counts, new: Counts, classes: Sequence[str]) -> list[str]:
    """A sentence on the coverage and one on the classes' shares, if they have clearly changed.

    A change is clear if chance does not explain it, and it is 10 points or a factor of two.
    """
    if min(old.n_rows, new.n_rows) < _MIN_ROWS:
        return []

    def shares(before: int, after: int) -> tuple[float, float]:
        return before / old.n_rows, after / new.n_rows

    def is_clear(before: int, after: int) -> bool:
        low, high = sorted(shares(before, after))
        # After the arcsine transform, a share's variance depends on the number of rows alone.
        apart = 2 * (math.asin(math.sqrt(high)) - math.asin(math.sqrt(low)))
        is_large = high - low >= _MIN_DIFFERENCE or high >= _MIN_RATIO * low
        return is_large and apart > _STANDARD_ERRORS * math.sqrt(1 / old.n_rows + 1 / new.n_rows)

    sentences = []
    if is_clear(old.n_covered, new.n_covered):
        before, after = map(_percent, shares(old.n_covered, new.n_covered))
        sentences.append(
            f"These texts differ from the project's: the rules vote on {after} of them, against "
            f"{before} there."
        )
    changed = [
        (name, *shares(before, after))
        for name, before, after in zip(classes, old.by_class, new.by_class, strict=True)
        if is_clear(before, after)
    ]
    if changed:
        changed.sort(key=lambda change: -abs(change[2] - change[1]))
        parts = [
            f"“{name}” has {_percent(after)} of the rows, against {_percent(before)}"
            for name, before, after in changed[:_MOST_CLASSES]
        ]
        sentences.append(f"The classes' shares differ from the project's: {'; '.join(parts)}.")
    return sentences


def _percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.1 else f"{share:.0%}"
