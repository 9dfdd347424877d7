"""The words and short phrases that could become LFs, and the training rows that hold each."""

from __future__ import annotations

import re
from itertools import pairwise, starmap
from statistics import mode
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from scipy import sparse

from wscore.corpus.index import TokenIndex
from wscore.downstream.features import commonest, row_positions, unspaced

MAX_TOKENS_READ = 8_000_000
"""A longer corpus is sampled. What is worth suggesting is common enough to show in a sample."""
MAX_OF_EACH_LENGTH = 15_000
MAX_CHARACTERS = 4
"""The longest candidate in a script without spaces. In other scripts it has two words."""
FILLERS = (
    "a", "about", "all", "also", "am", "an", "and", "any", "are", "as", "at", "be", "been", "but",
    "by", "can", "did", "do", "does", "for", "from", "get", "got", "had", "has", "have", "he",
    "her", "here", "him", "his", "if", "ill", "im", "in", "into", "is", "it", "its", "ive", "just",
    "me", "my", "not", "of", "on", "or", "our", "she", "so", "some", "than", "that", "the", "their",
    "them", "then", "there", "these", "they", "this", "to", "up", "us", "was", "we", "were", "what",
    "which", "will", "with", "would", "you", "your", "youre",
)  # fmt: skip
"""English words that are there for the grammar, and so make poor first guesses."""


class _Level(NamedTuple):
    """The candidates of one length."""

    keys: np.ndarray  # ascending; each is (its beginning's place one level down, its last token)
    rows: sparse.csr_array  # (n_keys, n_rows) 1.0 where the row holds the candidate


class Candidates:
    """Common words and phrases of the training rows. Build it once for a corpus and split.

    Attributes
    ----------
    rows
        (n_read,) which training rows were read, as places among the training rows.
    occurs
        (n_candidates, n_read) 1.0 where the row holds the candidate.
    n_rows
        (n_candidates,) the number of those rows.
    parts
        (n_candidates, 2) the candidate without its last token, and without its first; or -1.
    first_tokens
        (n_candidates,) the id of the token that it starts with.
    whole
        (n_candidates,) False for what is only a piece of a word, in a script without spaces.
    fillers
        (n_candidates,) True for what has only filler words in it, such as "of" or "what is".
    """

    def __init__(self, index: TokenIndex, train_rows: np.ndarray) -> None:
        self.index = index
        self.train_rows = row_positions(train_rows, index.n_rows)
        lengths = np.diff(index.offsets)[self.train_rows]
        stride = max(-(-int(lengths.sum()) // MAX_TOKENS_READ), 1)
        self.rows = np.arange(0, len(lengths), stride)
        self._unspaced = unspaced(index)
        levels = _levels(index, self.train_rows[self.rows], self._unspaced)
        self.occurs: sparse.csr_array = sparse.vstack([level.rows for level in levels], "csr")
        self.n_rows = np.diff(self.occurs.indptr)
        self._keys = _joined_keys(levels, len(index.vocabulary))
        heads, self._last_tokens = np.divmod(self._keys, max(len(index.vocabulary), 1))
        heads -= 1
        tails, self.first_tokens = np.full_like(heads, -1), self._last_tokens.copy()
        ends = np.cumsum([len(level.keys) for level in levels])
        for length, span in enumerate(starmap(slice, pairwise(ends)), 2):
            self.first_tokens[span] = self.first_tokens[heads[span]]
            middles = tails[heads[span]]
            found = self._extended(middles, self._last_tokens[span])
            tails[span] = np.where((middles >= 0) | (length == 2), found, -1)
        self.parts = np.column_stack([heads, tails])
        self.whole = ~self._fragments()
        is_filler = _is_filler(index)
        self.fillers = is_filler[self.first_tokens] & is_filler[self._last_tokens]

    def find(self, tokens: tuple[int, ...]) -> int:
        """The place of the candidate that has these token ids, or -1."""
        place = -1
        for token in tokens:
            if token < 0 or (place := int(self._extended(place, token))) < 0:
                return -1
        return place

    def text(self, place: int) -> str:
        """A candidate's tokens, as the index has them."""
        head, last = self.parts[place, 0], self.index.vocabulary[self._last_tokens[place]].as_py()
        if head < 0:
            return last
        return self.text(head) + ("" if self._unspaced[self.first_tokens[place]] else " ") + last

    def spelling(self, place: int) -> str:
        """`text` with the apostrophes that its rows mostly give it: "wouldn't", not "wouldnt"."""
        text = self.text(place)
        loose = re.compile(r"\b" + "'?".join(map(re.escape, text)) + r"\b")
        cells = self.index.texts.take(self.train_rows[self.rows[self.holders(place)[:5]]])
        spellings = loose.findall("\n".join(cells.to_pylist()).casefold().replace("’", "'"))
        # Beside a space an apostrophe is a quotation mark, and no part of the word.
        spellings = [one for one in spellings if " '" not in one and "' " not in one]
        return mode(spellings) if spellings else text

    def holders(self, place: int) -> np.ndarray:
        """The rows that hold a candidate, as places in `rows`."""
        return self.occurs.indices[self.occurs.indptr[place] : self.occurs.indptr[place + 1]]

    @property
    def nbytes(self) -> int:
        """Memory held, apart from the index."""
        parts = (self.occurs.data, self.occurs.indices, *vars(self).values())
        return sum(part.nbytes for part in parts if isinstance(part, np.ndarray))

    def _extended(self, places: np.ndarray | int, tokens: np.ndarray | int) -> np.ndarray:
        """The candidates that add a token to those at `places` (or to nothing, at -1), or -1."""
        keys = (places + 1) * len(self.index.vocabulary) + tokens
        found = self._keys.searchsorted(keys)
        return np.where(found < self._keys.searchsorted(keys, side="right"), found, -1)

    def _fragments(self) -> np.ndarray:
        """Lone characters, and runs that hardly occur outside one longer run."""
        pieces = self.parts[:, 0] < 0
        bound = (self.parts >= 0) & (self.n_rows[:, None] >= 0.9 * self.n_rows[self.parts])
        pieces[self.parts[bound]] = True
        return pieces & self._unspaced[self.first_tokens]


def _is_filler(index: TokenIndex) -> np.ndarray:
    """(n_vocabulary,) `FILLERS`, lone letters and short numbers."""
    short = pc.match_substring_regex(index.vocabulary, r"^(\p{Ll}|\d\d?)$")
    fillers, ids = short.to_numpy(zero_copy_only=False), index.ids(FILLERS)
    fillers[ids[ids >= 0]] = True
    return fillers


def _levels(index: TokenIndex, read: np.ndarray, is_character: np.ndarray) -> list[_Level]:
    """The candidates in rows `read`, by length. Only a common one can begin a longer one."""
    n_rows, n_vocabulary = len(read), len(index.vocabulary)
    shape = (index.n_rows, n_vocabulary)
    offsets = index.offsets.astype(np.int32)  # or else SciPy would copy all tokens to 64 bits
    picked = sparse.csr_array((index.spaced, index.tokens, offsets), shape)[read]
    tokens = picked.indices
    rows = np.repeat(np.arange(n_rows, dtype=np.int32), np.diff(picked.indptr))
    in_run = _both(is_character[tokens], rows) & ~picked.data
    in_pair = in_run | _both((index.is_word & ~is_character)[tokens], rows)
    # Punctuation makes poor LFs, but a currency sign or an emoji can make a good one.
    signs = pc.match_substring_regex(index.vocabulary, r"^[\p{Sc}\p{So}]")
    starts = np.flatnonzero((index.is_word | signs.to_numpy(zero_copy_only=False))[tokens])
    starts = starts.astype(np.int32)
    keys = tokens[starts]
    levels = [_level(keys, rows[starts], n_rows)]
    for length in range(1, MAX_CHARACTERS):
        # A hash table is several times quicker than a search for each of millions of keys.
        keys = pd.Index(levels[-1].keys.astype(keys.dtype)).get_indexer(keys)
        grows = (keys >= 0) & (in_pair if length == 1 else in_run)[length - 1 :][starts]
        starts, keys = starts[grows], keys[grows]
        keys *= n_vocabulary
        keys += tokens[length:][starts]
        levels.append(_level(keys, rows[starts], n_rows))
    return levels


def _both(is_so: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Whether that holds of each token and of the next in its row."""
    return np.append(is_so[:-1] & is_so[1:] & (rows[:-1] == rows[1:]), False)[: len(rows)]


def _level(keys: np.ndarray, rows: np.ndarray, n_rows: int) -> _Level:
    """Group occurrences by key with one sort, and keep the keys that enough rows hold."""
    cells = keys.astype(np.int64)  # there are millions, so all that follows is done in place
    cells *= n_rows
    cells += rows
    cells.sort()
    cells = cells[_is_first(cells)]
    rows = np.empty(len(cells), np.int32)
    keys, rows = np.divmod(cells, max(n_rows, 1), out=(cells, rows), casting="unsafe")
    firsts = np.flatnonzero(_is_first(keys))
    bounds = np.append(firsts, len(keys)).astype(np.int32)
    kept = commonest(np.diff(bounds), 2 if n_rows < 500 else 4, MAX_OF_EACH_LENGTH)
    parts = (np.ones(len(rows), np.float32), rows, bounds)
    return _Level(keys[firsts[kept]], sparse.csr_array(parts, (len(firsts), n_rows))[kept])


def _is_first(values: np.ndarray) -> np.ndarray:
    """Whether each value differs from the one before it."""
    return np.append(True, values[1:] != values[:-1])[: len(values)]


def _joined_keys(levels: list[_Level], n_vocabulary: int) -> np.ndarray:
    """All levels' keys, ascending. A beginning is now its place among all candidates, plus one."""
    starts = np.cumsum([1, *(len(level.keys) for level in levels[:-2])])
    shifts = zip(levels, [0, *starts], strict=True)
    return np.concatenate([level.keys + start * n_vocabulary for level, start in shifts])
