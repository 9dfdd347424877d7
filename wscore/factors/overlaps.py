"""Counts for the pairs of LFs that vote together: for all of them, or for the most interesting."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from wscore.factors.products import DENSE_SHARE, dense_product, from_entries
from wscore.factors.slots import Slots
from wscore.votes import Votes

MOST_PAIRS = 20_000
"""Ordered pairs that are all kept, as for 140 LFs. Of more, each measure keeps about this many."""

_BLOCK_CELLS = 2**19
_DENSE_ROWS = 2048


class Overlaps(NamedTuple):
    """Ordered pairs of LFs, by position, and the rows on which both vote."""

    j: np.ndarray
    k: np.ndarray
    n_both: np.ndarray
    n_same: np.ndarray  # rows on which they give the same vote
    k_right: np.ndarray  # rows on which k is right
    both_right: np.ndarray

    def take(self, pairs: np.ndarray) -> Overlaps:
        """Some of the pairs."""
        return Overlaps(*(column[pairs] for column in self))

    @property
    def j_right(self) -> np.ndarray:
        """Rows on which j is right. The pairs must be as `count_overlaps` returns them."""
        # Sorted by k, (j, k) stands where (k, j) did.
        return self.k_right[np.argsort(self.k, kind="stable")]


Interest = Callable[[Overlaps], Sequence[np.ndarray]]
"""Measures of how much each pair matters. Each must be the same for (j, k) and (k, j)."""


class Shortlist(NamedTuple):
    """The pairs that were kept, sorted by j and then k, and what is known about the others."""

    pairs: Overlaps
    n_pairs: int  # kept or not
    cutoffs: np.ndarray | None  # by measure, the most that any other has; None if there is none


def count_overlaps(
    votes: Votes,
    counts: np.ndarray,
    right: np.ndarray,
    interest: Interest,
    most: int | None = MOST_PAIRS,
) -> Shortlist:
    """Count every pair, a block at a time, and keep about `most` by each measure of `interest`.

    `counts` is how many rows each row stands for, and `right` is the chance that each of
    `votes.entries` is right. With no more than `most` pairs, or with None, all are kept.
    """
    parts: list[Overlaps] = []
    n_pairs, cutoffs = 0, None
    for block in _blocks(votes, counts, right):
        n_pairs += len(block.j)
        if most is None or n_pairs <= most:
            parts.append(block)
            continue
        if cutoffs is not None:
            block = block.take(_above(interest(block), cutoffs))
        pairs = _joined([*parts, block])
        measures = interest(pairs)
        highest = np.array([highest_after(measure, most) for measure in measures])
        cutoffs = highest if cutoffs is None else np.maximum(cutoffs, highest)
        parts = [pairs.take(_above(measures, cutoffs))]
    pairs = _joined(parts)
    return Shortlist(pairs.take(np.argsort(pairs.j * votes.n_lfs + pairs.k)), n_pairs, cutoffs)


def each_block(votes: Votes, right: np.ndarray) -> Iterator[tuple[Overlaps, np.ndarray]]:
    """All pairs, a block at a time, each block with its `j_right`. That costs a second product."""
    rows, lfs, _ = votes.entries
    rights = _Products(from_entries(1j * right + 1, rows, lfs, (votes.n_rows, votes.n_lfs)))
    for block in _blocks(votes, np.ones(votes.n_rows), right):
        if len(block.j):
            start, stop = block.j[0], block.j[-1] + 1
            yield block, rights.columns(start, stop).imag[block.k, block.j - start]


def highest_after(values: np.ndarray, most: int) -> float:
    """The highest value that is not among the `most` highest, and at least 0."""
    values = values[values > 0]
    return float(np.partition(values, -most - 1)[-most - 1]) if len(values) > most else 0.0


def _above(measures: Sequence[np.ndarray], cutoffs: np.ndarray) -> np.ndarray:
    above = [measure > cutoff for measure, cutoff in zip(measures, cutoffs, strict=True)]
    return np.flatnonzero(np.logical_or.reduce(above))


def _joined(parts: Sequence[Overlaps]) -> Overlaps:
    return Overlaps(*map(np.concatenate, zip(*parts, strict=True)))


def _blocks(votes: Votes, counts: np.ndarray, right: np.ndarray) -> Iterator[Overlaps]:
    rows, lfs, classes = votes.entries
    # The real part counts rows and the imaginary part right votes, so one product gives both.
    marks, n_lfs = counts[rows] * (1 + 1j * right), votes.n_lfs
    together = _Products(from_entries(marks, rows, lfs, (votes.n_rows, n_lfs)))
    castable = Slots.cast_in(votes).castable
    alike, vote = None, castable.argmax(axis=1)
    if castable.sum(axis=1).max(initial=0) > 1:
        cells = rows * votes.n_classes + classes
        alike = _Products(from_entries(marks, cells, lfs, (cells.max() + 1, n_lfs)))
    step = max(_BLOCK_CELLS // max(n_lfs, 1), 1)
    for start in range(0, max(n_lfs, 1), step):
        block = together.rows(start, start + step)
        np.fill_diagonal(block[:, start:], 0)
        met = np.flatnonzero(block.real > 0)
        j, k = np.divmod(met, max(n_lfs, 1))
        j, both = j + start, block.take(met)
        if alike is None:
            same = both * (vote[j] == vote[k])
        else:
            same = alike.rows(start, start + step).take(met)
        yield Overlaps(j, k, both.real, same.real, both.imag, same.imag)


class _Products:
    """For columns a and b of a sparse matrix, the sum of b over the rows where a has an entry."""

    def __init__(self, marked: sparse.csr_array) -> None:
        self._marked = marked
        ones = np.ones(marked.nnz, bool)
        self._by_column = sparse.csr_array((ones, marked.indices, marked.indptr), marked.shape).T
        self._dense = marked.nnz > DENSE_SHARE * marked.shape[0] * marked.shape[1]
        if not self._dense:
            self._by_column = self._by_column.tocsr()

    def rows(self, start: int, stop: int) -> np.ndarray:
        """The dense products for a from `start` up to `stop`, and every b."""
        if not self._dense:
            return dense_product(self._by_column[start:stop], self._marked)
        n_rows, width = self._marked.shape
        product = np.zeros((min(stop, width) - start, 2 * width))
        for first in range(0, n_rows, _DENSE_ROWS):
            block = self._marked[first : first + _DENSE_ROWS].toarray()
            product += (block[:, start:stop] != 0).T.astype(float) @ block.view(float)
        return product.view(complex)

    def columns(self, start: int, stop: int) -> np.ndarray:
        """The dense products for every a, and b from `start` up to `stop`."""
        part = self._marked[:, start:stop]
        return (
            self._by_column @ part.toarray()
            if self._dense
            else dense_product(self._by_column, part)
        )
