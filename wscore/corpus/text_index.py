"""The token index of one text, for highlighting."""

import numpy as np
import pyarrow as pa

from wscore.corpus.cells import TEXT
from wscore.corpus.index import TokenIndex
from wscore.corpus.tokens import character_spans, scan_text
from wscore.memo import cached_property


class TextIndex(TokenIndex):
    """What matching reads of a `TokenIndex`, without the set-up that pays off only on a corpus."""

    def __init__(self, text: str) -> None:
        self._text, self._scan = text, scan_text(text)
        self._terms = sorted(set(self._scan.tokens))
        ids = {term: at for at, term in enumerate(self._terms)}
        self.texts, self.vocabulary = pa.array([text], TEXT), pa.array(self._terms, pa.string())
        self.tokens = np.array([ids[token] for token in self._scan.tokens], np.int32)
        self.spaced = self._scan.spaced
        self.is_word = np.zeros(len(ids), bool)
        self.is_word[self.tokens] = self._scan.is_word
        self.n_rows, self.offsets = 1, np.array([0, len(self.tokens)])

    def positions(self, ids: range) -> np.ndarray:
        """Where any of the tokens occurs, ascending."""
        return np.flatnonzero((self.tokens >= ids.start) & (self.tokens < ids.stop))

    def frequency(self, ids: range) -> int:
        """How often the tokens occur in all."""
        return len(self.positions(ids))

    @cached_property
    def spans(self) -> np.ndarray:
        """(n_tokens, 2) where each token starts and ends in the text."""
        return character_spans(self._text, self._scan)
