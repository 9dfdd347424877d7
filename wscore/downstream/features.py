"""TF-IDF features, made from the token index without another pass over the text."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from wscore.corpus.index import TokenIndex
from wscore.corpus.tokens import tokenize
from wscore.memo import cached_property

MIN_ROWS = 2
"""A term must occur in this many training rows."""
MAX_TERMS = 20_000
"""The most tokens, and the most pairs, that become features. The commonest are kept."""
_FEW_COLUMNS = 8
_TOKENS_AT_A_TIME = 2**21


@dataclass(frozen=True, eq=False)
class Terms:
    """What the feature columns stand for: first the tokens, then pairs of them.

    Scripts written without spaces have one token per character, and a character says little
    alone, so there each pair of neighbours is a term too.
    """

    tokens: pa.Array
    pairs: np.ndarray  # (n_pairs, 2) positions in `tokens`, sorted
    idf: np.ndarray  # (n_tokens + n_pairs,) float32

    def read(self, index: TokenIndex) -> tuple[sparse.csr_array, np.ndarray]:
        """(n_rows, n_terms) features of any indexed text, and (n_rows,) its familiarity.

        Familiarity runs from 0 to 1. It is the length that a row would keep if each unknown token
        were a feature too, as rare as the rarest.
        """
        found = pc.index_in(index.vocabulary, self.tokens.cast(index.vocabulary.type))
        columns = found.fill_null(-1).to_numpy()
        blocks = [self._read_rows(index, columns, rows) for rows in _blocks(index)]
        if len(blocks) == 1:
            return blocks[0]
        matrices, familiarity = zip(*blocks, strict=True)
        return sparse.vstack(matrices, "csr"), np.concatenate(familiarity)

    def name(self, column: int) -> str:
        """The token, or the pair of tokens, that a feature column stands for."""
        if column < len(self.tokens):
            return str(self.tokens[column].as_py())
        return "".join(self.tokens.take(self.pairs[column - len(self.tokens)]).to_pylist())

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Arrays of numbers. The tokens are UTF-8, each followed by a line break."""
        text = "\n".join([*self.tokens.to_pylist(), ""])
        tokens = np.frombuffer(text.encode(), np.uint8)
        return {"tokens": tokens, "pairs": self.pairs, "idf": self.idf}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Terms:
        """The inverse of `to_arrays`. Raises ValueError or KeyError if they do not fit together."""
        tokens = pa.array(arrays["tokens"].tobytes().decode().split("\n")[:-1], pa.large_string())
        pairs, idf = np.array(arrays["pairs"], np.int64), np.array(arrays["idf"], np.float32)
        if pairs.shape != (len(pairs), 2) or ((pairs < 0) | (pairs >= len(tokens))).any():
            raise ValueError("The pairs do not fit the tokens.")
        if idf.shape != (len(tokens) + len(pairs),) or not (np.isfinite(idf) & (idf >= 1)).all():
            raise ValueError("The weights do not fit the terms.")
        return cls(tokens, pairs, idf)

    def _read_rows(
        self, index: TokenIndex, columns: np.ndarray, rows: slice
    ) -> tuple[sparse.csr_array, np.ndarray]:
        tokens = index.counts if rows == slice(0, index.n_rows) else index.counts[rows]
        counts = _relabel(tokens, columns, len(self.tokens))
        n_unknown = np.diff(tokens.indptr) - np.diff(counts.indptr)
        if len(self.pairs):
            paired = np.where(self._in_a_pair[columns], columns, -1)
            places, keys = _neighbours(index, rows, paired, len(self.tokens))
            counts = _with_pairs(counts, places, keys, self._pair_keys)
        matrix, lengths = _weighted(counts, self.idf)
        whole = np.hypot(lengths, self.idf.max(initial=1) * np.sqrt(n_unknown))
        return matrix, (lengths / np.maximum(whole, 1)).astype(np.float32)

    @cached_property
    def _pair_keys(self) -> np.ndarray:
        return self.pairs[:, 0] * len(self.tokens) + self.pairs[:, 1]

    @cached_property
    def _in_a_pair(self) -> np.ndarray:
        return np.bincount(self.pairs.ravel(), minlength=len(self.tokens)) > 0


class Features:
    """Every row's features, with terms and weights that come from the training rows alone.

    Counts are sublinear (1 + log), weighted by smoothed inverse document frequency, and scaled so
    that each row has length one.

    Parameters
    ----------
    index
        All rows of the corpus, the held-out ones too.
    train_rows
        The training rows, as positions or as a mask. Labels are later given in this order.
    """

    def __init__(self, index: TokenIndex, train_rows: np.ndarray) -> None:
        self.n_rows: int = index.n_rows
        self.train_rows = row_positions(train_rows, self.n_rows)
        self.is_train = np.zeros(self.n_rows, bool)
        self.is_train[self.train_rows] = True
        self._other_rows = np.flatnonzero(~self.is_train)
        self.terms = _learn_terms(index, self.is_train)
        matrix, self.familiarity = self.terms.read(index)
        self.train: sparse.csr_array = matrix[self.train_rows]
        self._other = matrix[self._other_rows]
        del matrix  # the next step needs as much memory again
        self.squares = sparse.csr_array(
            (np.square(self.train.data), self.train.indices, self.train.indptr), self.train.shape
        ).sum(axis=0)
        """(n_terms,) each feature's sum of squares over the training rows."""

    def dot(self, weights: np.ndarray, rows: np.ndarray | slice | None = None) -> np.ndarray:
        """The features of `rows` (all by default) times the weights."""
        picked = slice(None) if rows is None else rows
        # For a few columns, picking rows out of a sparse matrix costs more than multiplying all.
        if weights.shape[1] > _FEW_COLUMNS and not self.is_train[picked].any():
            places = self._other_rows.searchsorted(row_positions(picked, self.n_rows))
            return self._other[places] @ weights
        product = np.empty((self.n_rows, weights.shape[1]), np.float32)
        if self.is_train[picked].any():
            product[self.train_rows] = self.train @ weights
        if not self.is_train[picked].all():
            product[self._other_rows] = self._other @ weights
        return product[picked]

    @property
    def nbytes(self) -> int:
        """Memory held."""
        arrays = [self.train_rows, self.is_train, self._other_rows]
        arrays += [self.squares, self.familiarity]
        for matrix in (self.train, self._other):
            arrays += [matrix.data, matrix.indices, matrix.indptr]
        arrays += [self.terms.tokens, self.terms.pairs, self.terms.idf]
        return sum(array.nbytes for array in arrays)


def row_positions(rows: Any, n_rows: int) -> np.ndarray:
    """Rows that are given as positions, a mask or a slice, as positions."""
    return np.arange(n_rows)[rows]


def unspaced(index: TokenIndex) -> np.ndarray:
    """(n_vocabulary,) whether each token is a character of a script written without spaces."""
    found = index.is_word & (pc.utf8_length(index.vocabulary).to_numpy() == 1)
    # Written twice, a letter makes one longer word, and such a character makes two tokens.
    found[found] = [len(tokenize(2 * one)) == 2 for one in index.vocabulary.filter(found).tolist()]
    return found


def commonest(counts: np.ndarray, at_least: int, at_most: int) -> np.ndarray:
    """Positions of no more than `at_most` counts that reach `at_least`. Equals share one fate."""
    if len(counts) > at_most:
        at_least = max(at_least, np.partition(counts, -at_most - 1)[-at_most - 1] + 1)
    return np.flatnonzero(counts >= at_least)


def _learn_terms(index: TokenIndex, is_train: np.ndarray) -> Terms:
    counts = index.counts
    seen = counts.indices[np.repeat(is_train, np.diff(counts.indptr))]
    frequency = np.bincount(seen, minlength=len(index.vocabulary))
    kept = commonest(frequency, MIN_ROWS, MAX_TERMS)
    columns = np.full(len(index.vocabulary), -1)
    columns[kept] = np.arange(len(kept))

    paired = np.where(unspaced(index), columns, -1)
    known, pair_frequency = _pair_frequencies(index, is_train, paired, len(kept))
    kept_pairs = commonest(pair_frequency, MIN_ROWS, MAX_TERMS)

    frequency = np.concatenate([frequency[kept], pair_frequency[kept_pairs]])
    idf = 1 + np.log((1 + is_train.sum()) / (1 + frequency))
    pairs = np.column_stack(np.divmod(known[kept_pairs].astype(np.int64), max(len(kept), 1)))
    return Terms(index.vocabulary.take(kept), pairs, idf.astype(np.float32))


def _pair_frequencies(
    index: TokenIndex, is_train: np.ndarray, columns: np.ndarray, n_columns: int
) -> tuple[np.ndarray, np.ndarray]:
    """The keys of the training rows' `_neighbours`, ascending, and how many rows hold each."""
    held = sparse.csr_array((1, max(n_columns**2, 1)), dtype=np.int32)
    for rows in _blocks(index):
        places, keys = _neighbours(index, rows, columns, n_columns)
        cells = np.sort((keys * index.n_rows + places)[is_train[rows][places]])
        keys, counts = np.unique(
            cells[np.diff(cells, prepend=-1) > 0] // index.n_rows, return_counts=True
        )
        held += sparse.csr_array((counts.astype(np.int32), keys, [0, len(keys)]), held.shape)
    return held.indices, held.data


def _blocks(index: TokenIndex) -> list[slice]:
    """One or more runs of rows, few enough that working on a run takes little memory."""
    starts = np.flatnonzero(np.diff(index.offsets[:-1] // _TOKENS_AT_A_TIME)) + 1
    return [slice(start, stop) for start, stop in pairwise([0, *starts, index.n_rows])]


def _neighbours(
    index: TokenIndex, rows: slice, columns: np.ndarray, n_columns: int
) -> tuple[np.ndarray, np.ndarray]:
    """Place in `rows` and key (first * n_columns + second) of neighbours that have columns."""
    eligible = columns >= 0
    if not eligible.any():
        return np.empty(0, np.int64), np.empty(0, np.int64)
    begin, end = index.offsets[[rows.start, rows.stop]]
    inside = eligible[index.tokens[begin:end]]
    starts = np.flatnonzero(inside[:-1] & inside[1:]) + begin
    found = index.rows_at(starts)
    one_row = starts + 1 < index.offsets[found + 1]
    first, second = (columns[index.tokens[starts[one_row] + step]] for step in (0, 1))
    return found[one_row] - rows.start, first.astype(np.int64) * n_columns + second


def _with_pairs(
    counts: sparse.csr_array, rows: np.ndarray, keys: np.ndarray, known: np.ndarray
) -> sparse.csr_array:
    columns = np.searchsorted(known, keys).clip(max=len(known) - 1)
    found = known[columns] == keys
    pairs = _counted(rows[found], columns[found], (counts.shape[0], len(known)))
    return sparse.hstack([counts, pairs], format="csr")


def _counted(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    cells = (rows.astype(np.int32), columns.astype(np.int32))
    return sparse.csr_array((np.ones(len(rows), np.float32), cells), shape=shape)


def _relabel(counts: sparse.csr_array, columns: np.ndarray, n_columns: int) -> sparse.csr_array:
    """Move each column of `counts` to its place in `columns`, dropping those marked -1."""
    kept = np.flatnonzero(columns >= 0)
    picked = counts[:, kept]
    places = columns[kept].astype(np.int32)[picked.indices]
    # 32-bit indices and values halve the memory that each product has to read.
    parts = (picked.data.astype(np.float32), places, picked.indptr.astype(np.int32))
    return sparse.csr_array(parts, shape=(counts.shape[0], n_columns))


def _weighted(counts: sparse.csr_array, idf: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    """TF-IDF rows of length one, made in place, and their lengths before that."""

    def filled(values: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((values, counts.indices, counts.indptr), counts.shape)

    values = np.log(counts.data, out=counts.data)
    values += 1
    values *= idf[counts.indices]
    lengths = np.sqrt(filled(np.square(values)).sum(axis=1))
    values /= np.repeat(lengths, np.diff(counts.indptr))
    return filled(values), lengths
