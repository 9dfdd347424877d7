"""The token index: one pass over the texts that serves both LFs and the classifier's features."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse

from wscore.corpus.cells import as_text
from wscore.corpus.chunks import map_threads, split_texts
from wscore.corpus.pieces import Pieces, cut, read_pieces
from wscore.memo import cached_property

_MOST_LISTED = 200_000


class _Postings(NamedTuple):
    """Where each token stands in one chunk of rows."""

    ids: np.ndarray  # the chunk's distinct tokens, ascending
    starts: np.ndarray  # (len(ids) + 1,) where each token's run begins in `positions`
    positions: np.ndarray  # counted from the chunk's first token


class _Rows(NamedTuple):
    """What the index holds about some rows, in arrays that can be joined end to end."""

    tokens: np.ndarray
    spaced: np.ndarray
    n_tokens: np.ndarray  # in each row
    distinct: np.ndarray  # each row's distinct tokens, ascending
    counts: np.ndarray  # how often each of those occurs
    n_distinct: np.ndarray  # in each row


_Chunks = Iterator[tuple[_Rows, _Postings]]


class TokenIndex:
    """Every text's normalised tokens, and where each token occurs. Read-only and thread-safe.

    A *position* is an index into `tokens`.

    Attributes
    ----------
    vocabulary
        The distinct tokens, sorted.
    is_word
        (n_vocabulary,) False for symbols.
    tokens
        All rows' token ids, end to end.
    spaced
        Whether white space follows each position.
    offsets
        (n_rows + 1,) the position at which each row starts.
    counts
        (n_rows, n_vocabulary) how often each token occurs in each row.

    Examples
    --------
    >>> index = TokenIndex(pa.array(["Good, GOOD film", "bad film"]))
    >>> index.vocabulary.to_pylist()
    [',', 'bad', 'film', 'good']
    >>> index.counts.toarray().tolist()
    [[1, 0, 1, 2], [0, 1, 1, 0]]
    """

    def __init__(self, texts: pa.Array) -> None:
        self.texts = as_text(texts)
        self.vocabulary, self.is_word, chunks = _index_chunks(self.texts)
        rows, postings = _join(chunks)
        self.n_rows, self._postings = len(self.texts), postings
        self._chunk_starts = _offsets([len(chunk.positions) for chunk in postings[:-1]])
        self.tokens, self.spaced, self.offsets = rows.tokens, rows.spaced, _offsets(rows.n_tokens)
        starts = _offsets(rows.n_distinct).astype(sparse.get_index_dtype(maxval=len(rows.counts)))
        shape = (self.n_rows, len(self.vocabulary))
        self.counts = sparse.csr_array((rows.counts, rows.distinct, starts), shape)
        self.counts.has_canonical_format = True
        for array in self._arrays():
            array.flags.writeable = False

    @property
    def nbytes(self) -> int:
        """The memory that the index holds, apart from the texts."""
        return self.vocabulary.nbytes + sum(array.nbytes for array in self._arrays())

    def ids(self, terms: Sequence[str] | pa.Array) -> np.ndarray:
        """Each normalised term's id in the vocabulary, or -1."""
        return np.array([next(iter(self.id_range(str(term))), -1) for term in terms], int)

    def id_range(self, term: str, prefix: bool = False) -> range:
        """The id of a normalised term, or the ids of all that start with it. May be empty."""
        after = term + ("\U0010ffff" if prefix else "\0")
        first = bisect_left(self._terms, term, key=str)
        return range(first, bisect_left(self._terms, after, first, key=str))

    def symbol_ids(self, symbols: str) -> list[int]:
        """The ids of those of the symbols that occur."""
        return [self._symbol_ids[symbol] for symbol in symbols if symbol in self._symbol_ids]

    def positions(self, ids: range) -> np.ndarray:
        """Where any of the tokens occurs, ascending."""
        bounds = np.array([ids.start, ids.stop], np.int32)
        parts = []
        for postings, chunk_start in zip(self._postings, self._chunk_starts, strict=True):
            start, stop = postings.starts[postings.ids.searchsorted(bounds)]
            parts.append(postings.positions[start:stop] + chunk_start)
        return np.sort(np.concatenate(parts)) if len(ids) > 1 else np.concatenate(parts)

    def frequency(self, ids: range) -> int:
        """How often the tokens occur in all."""
        return int(self._occurrences_before[ids.stop] - self._occurrences_before[ids.start])

    def rows_at(self, positions: np.ndarray) -> np.ndarray:
        """The row that holds each of some ascending positions."""
        if len(positions) < self.n_rows:
            return self.offsets.searchsorted(positions, side="right") - 1
        # For a common word it is quicker to search for the rows among the positions.
        return np.repeat(np.arange(self.n_rows), np.diff(positions.searchsorted(self.offsets)))

    def words_before(self, positions: np.ndarray) -> np.ndarray:
        """How many words, not counting symbols, come before each position."""
        return positions - self._symbol_positions.searchsorted(positions)

    @cached_property
    def _terms(self) -> Sequence[object]:
        """The vocabulary for searching: a list is much quicker, but takes ten times the memory."""
        if len(self.vocabulary) > _MOST_LISTED:
            return self.vocabulary
        return self.vocabulary.to_numpy(zero_copy_only=False).tolist()

    @cached_property
    def _symbol_ids(self) -> dict[str, int]:
        ids = np.flatnonzero(~self.is_word)
        return dict(zip(self.vocabulary.take(ids).to_pylist(), ids.tolist(), strict=True))

    @cached_property
    def _symbol_positions(self) -> np.ndarray:
        return np.flatnonzero((~self.is_word)[self.tokens])

    @cached_property
    def _occurrences_before(self) -> np.ndarray:
        occurrences = np.zeros(len(self.vocabulary) + 1, np.int64)
        for postings in self._postings:
            occurrences[postings.ids + 1] += np.diff(postings.starts)
        return np.cumsum(occurrences)

    def _arrays(self) -> list[np.ndarray]:
        counts = [self.counts.data, self.counts.indices, self.counts.indptr]
        postings = [array for chunk in self._postings for array in chunk]
        return [self.is_word, self.tokens, self.spaced, self.offsets, *counts, *postings]


def _offsets(lengths: Sequence[int] | np.ndarray) -> np.ndarray:
    return np.append(0, np.cumsum(lengths, dtype=np.int64))


def _join(chunks: _Chunks) -> tuple[_Rows, list[_Postings]]:
    # A bytearray grows in place, whereas concatenating would hold everything twice.
    buffers = [bytearray() for _ in _Rows._fields]
    all_postings = []
    for rows, postings in chunks:
        all_postings.append(postings)
        for buffer, array in zip(buffers, rows, strict=True):
            buffer += array.data
    arrays = (
        np.frombuffer(buffer, array.dtype) for buffer, array in zip(buffers, rows, strict=True)
    )
    return _Rows(*arrays), all_postings


def _index_chunks(texts: pa.Array) -> tuple[pa.Array, np.ndarray, _Chunks]:
    """The vocabulary, which of its entries are words, and an index of each chunk of rows."""
    cuts = dict(enumerate(map_threads(cut, split_texts(texts))))
    distinct = pa.chunked_array([pieces.distinct for pieces in cuts.values()]).dictionary_encode()
    starts = _offsets([len(pieces.distinct) for pieces in cuts.values()])
    distinct = distinct.combine_chunks()
    lexicon = read_pieces(distinct.dictionary)

    def index_chunk(number: int) -> tuple[_Rows, _Postings]:
        codes = lexicon.codes.take(distinct.indices[starts[number] : starts[number + 1]])
        return _index_chunk(cuts.pop(number), codes)

    return lexicon.vocabulary, lexicon.is_word, map_threads(index_chunk, list(cuts))


def _index_chunk(pieces: Pieces, piece_codes: pa.ListArray) -> tuple[_Rows, _Postings]:
    # Tokens are numbered within the chunk, so that its cost does not grow with the vocabulary.
    codes = piece_codes.values.to_numpy()
    ids, local = np.unique(codes >> 1, return_inverse=True)
    local_codes = (2 * local + (codes & 1)).astype(np.int32)
    expanded = pa.ListArray.from_arrays(piece_codes.offsets, local_codes).take(pieces.ids)
    codes, offsets = expanded.values.to_numpy(), expanded.offsets.to_numpy()[pieces.offsets]
    tokens, spaced, n_rows = codes >> 1, (codes & 1).astype(bool), len(offsets) - 1

    # Transposing is a counting sort by token. It groups the positions, and it leaves a token's
    # repeats in one row side by side, where they are summed without a comparison sort.
    positions = np.arange(len(tokens), dtype=np.int32)
    by_token = sparse.csr_array((positions, tokens, offsets), (n_rows, len(ids))).tocsc()
    postings = _Postings(ids, by_token.indptr.copy(), by_token.data)
    by_token.data = np.ones(len(tokens), np.int32)
    by_token.sum_duplicates()
    by_row = by_token.tocsr()
    counts = ids.take(by_row.indices), by_row.data, np.diff(by_row.indptr)
    return _Rows(ids.take(tokens), spaced, np.diff(offsets), *counts), postings
