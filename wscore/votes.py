"""The sparse vote matrix, and the one place that knows how an abstention is stored."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from wscore import limits
from wscore.errors import InputError
from wscore.memo import cached_property

ABSTAIN = -1
"""An abstention in a dense matrix, an unknown gold label, and a row with no prediction."""


class Column(NamedTuple):
    """One LF's votes: the rows that it fires on, ascending, and the class it gives each."""

    rows: np.ndarray
    classes: np.ndarray


class Entries(NamedTuple):
    """Every vote, as three parallel arrays sorted by row and then by LF."""

    rows: np.ndarray
    lfs: np.ndarray
    classes: np.ndarray


class Patterns(NamedTuple):
    """The distinct rows of a vote matrix, in an order that does not depend on the rows' order."""

    votes: Votes
    counts: np.ndarray  # (n_patterns,) rows that show each pattern
    inverse: np.ndarray  # (n_rows,) each row's pattern


class Votes:
    """What each labeling function (LF) says about each row. Immutable.

    Build one with `from_snorkel` or `from_columns`. Classes are 0 to ``n_classes - 1``.

    >>> votes = Votes.from_snorkel([[1, -1], [0, 0], [-1, -1]], names=["good", "bad"])
    >>> votes.n_votes.tolist()
    [1, 2, 0]
    """

    def __init__(self, stored: sparse.csr_array, n_classes: int, names: Sequence[str]) -> None:
        # Class c is stored as c + 1, so that an unstored entry can only mean an abstention.
        self._stored = stored
        self.n_rows: int = stored.shape[0]
        self.n_lfs: int = stored.shape[1]
        self.n_classes = n_classes
        self.names = tuple(names)

    @classmethod
    def from_snorkel(
        cls, L: Any, n_classes: int | None = None, names: Sequence[str] | None = None
    ) -> Votes:
        """Read an (n_rows, n_lfs) matrix of class indices in which -1 abstains.

        A sparse matrix means what its dense form does. `n_classes` defaults to the highest vote
        plus one, and at least two; `names` to a DataFrame's columns, or ``lf_0, lf_1, ...``.
        """
        if names is None and hasattr(L, "columns"):
            names = [str(column) for column in L.columns]
        if not isinstance(n_classes, int | np.integer | None):
            raise InputError(f"n_classes must be a whole number, not {n_classes!r}.")
        matrix = _integer_matrix(L)
        fired = np.flatnonzero(matrix != ABSTAIN)
        cast = matrix.ravel()[fired]
        highest = int(cast.max(initial=ABSTAIN))
        n_classes = max(highest + 1, 2) if n_classes is None else int(n_classes)
        if cast.min(initial=ABSTAIN) < ABSTAIN or highest >= n_classes:
            row, lf = np.argwhere((matrix < ABSTAIN) | (matrix >= n_classes))[0]
            raise InputError(
                f"Row {row}, column {lf} of the label matrix holds {matrix[row, lf]}, but votes "
                f"must be -1 (abstain) or a class from 0 to {n_classes - 1}."
            )
        names = _checked_names(names, matrix.shape[1], n_classes)
        rows = fired // max(matrix.shape[1], 1)
        starts = np.bincount(rows + 1, minlength=len(matrix) + 1).cumsum()
        parts = cast.astype(np.int16) + 1, fired - rows * matrix.shape[1], starts
        return cls(sparse.csr_array(parts, shape=matrix.shape), n_classes, names)

    @classmethod
    def from_columns(
        cls,
        columns: Sequence[Column],
        n_rows: int,
        n_classes: int,
        names: Sequence[str] | None = None,
    ) -> Votes:
        """Put LFs' columns side by side, with nothing dense in rows × LFs."""
        names = _checked_names(names, len(columns), n_classes)
        starts = np.cumsum([0, *(len(column.rows) for column in columns)], dtype=np.int32)
        rows = np.concatenate([np.empty(0, np.int32), *(column.rows for column in columns)])
        classes = np.concatenate([np.empty(0, np.int16), *(column.classes for column in columns)])
        stored = sparse.csc_array(
            (classes.astype(np.int16) + 1, rows.astype(np.int32), starts), (n_rows, len(columns))
        )
        return cls(stored.tocsr(), n_classes, names)

    @classmethod
    def stack(cls, parts: Sequence[Votes]) -> Votes:
        """The rows of several matrices from the same LFs, one after another."""
        stored = sparse.vstack([part._stored for part in parts], format="csr")
        return cls(stored, parts[0].n_classes, parts[0].names)

    def to_snorkel(self) -> np.ndarray:
        """The dense (n_rows, n_lfs) matrix in which -1 abstains."""
        return self._stored.toarray() - 1

    def take(self, rows: np.ndarray | Sequence[int] | slice) -> Votes:
        """The given rows, by position, mask or slice."""
        return Votes(self._stored[rows], self.n_classes, self.names)

    def select(self, lfs: np.ndarray | Sequence[int]) -> Votes:
        """The given LFs, by position."""
        stored = self._by_lf[:, np.asarray(lfs, dtype=int)].tocsr()
        return Votes(stored, self.n_classes, [self.names[lf] for lf in lfs])

    def position(self, lf: str | int) -> int:
        """The column of an LF that is given by name or by position."""
        if isinstance(lf, str) and lf in self._positions:
            return self._positions[lf]
        if isinstance(lf, int | np.integer) and 0 <= lf < self.n_lfs:
            return int(lf)
        raise InputError(f"There is no labeling function {lf!r} among these {self.n_lfs}.")

    def column(self, lf: str | int) -> Column:
        """One LF's votes."""
        position, by_lf = self.position(lf), self._by_lf
        span = slice(by_lf.indptr[position], by_lf.indptr[position + 1])
        return Column(by_lf.indices[span], by_lf.data[span] - 1)

    @cached_property
    def entries(self) -> Entries:
        """Every vote."""
        rows = np.repeat(np.arange(self.n_rows), self.n_votes)
        return Entries(rows, self._stored.indices, self._stored.data - 1)

    @cached_property
    def n_votes(self) -> np.ndarray:
        """(n_rows,) how many LFs vote on each row."""
        return np.diff(self._stored.indptr)

    @property
    def covered(self) -> np.ndarray:
        """(n_rows,) whether any LF votes on each row."""
        return self.n_votes > 0

    @cached_property
    def fired(self) -> sparse.csr_array:
        """(n_rows, n_lfs) 1.0 where the LF votes."""
        stored = self._stored
        return sparse.csr_array((np.ones(stored.nnz), stored.indices, stored.indptr), stored.shape)

    @cached_property
    def one_hot(self) -> sparse.csr_array:
        """(n_rows, n_lfs * n_classes) 1.0 in column ``lf * n_classes + vote``."""
        _, lfs, classes = self.entries
        return sparse.csr_array(
            (self.fired.data, lfs * self.n_classes + classes, self._stored.indptr),
            shape=(self.n_rows, self.n_lfs * self.n_classes),
        )

    def tally(self, weights: np.ndarray | None = None) -> np.ndarray:
        """(n_rows, n_classes) votes for each class, each counting its LF's weight if given."""
        rows, lfs, classes = self.entries
        sums = np.bincount(
            rows * self.n_classes + classes,
            weights=np.ones(len(lfs)) if weights is None else weights[lfs],
            minlength=self.n_rows * self.n_classes,
        )
        return sums.reshape(self.n_rows, self.n_classes).astype(float, copy=False)

    def cast(self, counts: np.ndarray | None = None) -> np.ndarray:
        """(n_lfs, n_classes) how often each LF casts each vote, if rows stand for `counts` rows."""
        rows, lfs, classes = self.entries
        sums = np.bincount(
            lfs * self.n_classes + classes,
            weights=None if counts is None else counts[rows],
            minlength=self.n_lfs * self.n_classes,
        )
        return sums.reshape(self.n_lfs, self.n_classes).astype(float, copy=False)

    @cached_property
    def patterns(self) -> Patterns:
        """The distinct rows. Models work on these, so repeated rows cost nothing."""
        # A row's key is the sum of one random 64-bit number per (LF, vote), so two different rows
        # share a key with probability 2**-64.
        _, lfs, classes = self.entries
        salts = np.random.default_rng(0).bit_generator.random_raw(self.n_lfs * self.n_classes)
        running = np.zeros(len(lfs) + 1, np.uint64)
        np.cumsum(salts.take(lfs * self.n_classes + classes), out=running[1:])
        keys = np.diff(running.take(self._stored.indptr))
        _, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
        examples = np.empty(len(counts), int)
        examples[inverse] = np.arange(self.n_rows)
        return Patterns(self.take(examples), counts, inverse)

    @cached_property
    def _by_lf(self) -> sparse.csc_array:
        return self._stored.tocsc()

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    def __repr__(self) -> str:
        return f"Votes(n_rows={self.n_rows}, n_lfs={self.n_lfs}, n_classes={self.n_classes})"


def require_votes(votes: object) -> None:
    """Refuse a bare label matrix, or anything else, where `Votes` are needed."""
    if not isinstance(votes, Votes):
        raise InputError(
            f"This takes Votes, not {type(votes).__name__}. "
            "Wrap a label matrix with Votes.from_snorkel(L)."
        )


def checked_gold(gold: Any, votes: Votes) -> np.ndarray:
    """Gold labels as an (n_rows,) array of class indices, with -1 for unknown."""
    require_votes(votes)
    labels = np.asarray(gold)
    if labels.shape != (votes.n_rows,):
        raise InputError(
            f"The votes have {votes.n_rows:,} rows, but the gold labels have shape {labels.shape}. "
            "Give one label for each row, with -1 where it is unknown."
        )
    valid = np.isin(labels, np.arange(ABSTAIN, votes.n_classes))
    if not valid.all():
        raise InputError(
            f"The gold label of row {valid.argmin()} is {labels.tolist()[valid.argmin()]!r}, but "
            f"gold labels must be -1 (unknown) or a class from 0 to {votes.n_classes - 1}."
        )
    return labels.astype(np.intp, copy=False)


def _integer_matrix(L: Any) -> np.ndarray:
    if sparse.issparse(L) and L.nnz < L.shape[0] * L.shape[1] and not (L < 0).nnz:
        raise InputError(
            "This sparse label matrix holds no -1, so its empty cells could be abstentions or "
            "class 0. If they abstain and classes count from 1, pass L.toarray() - 1; if they are "
            "class 0, pass L.toarray()."
        )
    try:
        matrix = np.asarray(L.toarray() if sparse.issparse(L) else L)
        matrix = matrix if matrix.dtype.kind == "i" else matrix.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError("A label matrix must be a rectangle of whole numbers.") from error
    if matrix.ndim != 2:
        raise InputError(f"A label matrix has shape (n_rows, n_lfs); this one has {matrix.shape}.")
    if matrix.dtype.kind == "f":
        whole = (np.abs(matrix) < 2**53) & (matrix == np.round(matrix))
        if not whole.all():
            row, lf = np.argwhere(~whole)[0]
            raise InputError(
                f"Row {row}, column {lf} of the label matrix holds {matrix[row, lf]}, but votes "
                "must be whole numbers, with -1 to abstain."
            )
        return matrix.astype(np.int64)
    return matrix


def _checked_names(names: Sequence[str] | None, n_lfs: int, n_classes: int) -> list[str]:
    limits.check_limit(n_lfs, limits.MAX_LFS, "labeling functions")
    limits.check_limit(n_classes, limits.MAX_CLASSES, "classes")
    if n_classes < 2:
        raise InputError(f"Votes need at least two classes, not {n_classes}.")
    if names is None:
        return [f"lf_{position}" for position in range(n_lfs)]
    if isinstance(names, str) or not np.iterable(names):
        raise InputError(f"Give the labeling functions' names as a list, not as {names!r:.60}.")
    names = [str(name) for name in names]
    if len(names) != n_lfs:
        raise InputError(f"There are {len(names)} names for {n_lfs} labeling functions.")
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{count} labeling functions are named {name!r}. Rename all but one.")
    return names
