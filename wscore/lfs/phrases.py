"""Finding words, phrases and gapped phrases in the token index."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wscore.corpus.index import TokenIndex
from wscore.lfs.spellings import Spellings, spellings
from wscore.lfs.syntax import Phrase, Term, Words
from wscore.lfs.wholes import stands_alone

SOFT_MARKS = "-\"'*_"
"""One of these may stand between two words of a phrase, if it touches either of them."""


class Hits(NamedTuple):
    """Occurrences, as the positions of their first and last tokens. Both ascend."""

    first: np.ndarray
    last: np.ndarray

    def take(self, which: np.ndarray) -> "Hits":
        """The given occurrences, by position or mask."""
        return Hits(self.first[which], self.last[which])


_NO_HITS = Hits(np.empty(0, np.int64), np.empty(0, np.int64))


def find_words(words: Words, index: TokenIndex) -> Hits:
    """Where the phrases occur in order, within one row and no further apart than the gaps allow."""
    hits = _find_phrase(words.phrases[0], index)
    for gap, phrase in zip(words.gaps, words.phrases[1:], strict=True):
        if len(hits.first):
            hits = _join(hits, gap, _find_phrase(phrase, index), index)
    return hits


def _join(left: Hits, gap: int, right: Hits, index: TokenIndex) -> Hits:
    """Pair each hit on the right with the nearest one on its left, if that is near enough."""
    nearest = left.last.searchsorted(right.first) - 1
    left, right = left.take(nearest[nearest >= 0]), right.take(nearest >= 0)
    between = index.words_before(right.first) - index.words_before(left.last + 1)
    return _within_rows(Hits(left.first, right.last).take(between <= gap), index)


def _find_phrase(phrase: Phrase, index: TokenIndex) -> Hits:
    """Look up the rarest word, and check its neighbours outwards."""
    words = [_occurring(word, index) for word in spellings(phrase)]
    if not all(words):
        return _NO_HITS
    rarest = 0
    if len(words) > 1:
        rarest = min(range(len(words)), key=lambda at: _frequency(words[at], index))
    hits = _either([_find_run(run, index) for run in words[rarest]])
    for before, word in pairwise(words[rarest:]):
        hits = _either([_extend(hits, +1, run, before[0][-1], index) for run in word])
    for after, word in pairwise(words[rarest::-1]):
        hits = _either([_extend(hits, -1, run, after[0][0], index) for run in word])
    if len(phrase) > 1:
        hits = _within_rows(hits, index)
    hits = hits.take(stands_alone(phrase, hits.first, -1, index))
    return hits.take(stands_alone(phrase, hits.last, +1, index))


def _occurring(word: Spellings, index: TokenIndex) -> list[Phrase]:
    return [run for run in word if all(_ids(term, index) for term in run)]


def _ids(term: Term, index: TokenIndex) -> range:
    return index.id_range(term.text, term.prefix)


def _frequency(runs: list[Phrase], index: TokenIndex) -> int:
    return sum(index.frequency(_ids(run[0], index)) for run in runs)


def _either(found: list[Hits]) -> Hits:
    if len(found) == 1:
        return found[0]
    first, last = (np.concatenate(side) for side in zip(*found, strict=True))
    return Hits(np.sort(first, kind="stable"), np.sort(last, kind="stable"))


def _find_run(run: Phrase, index: TokenIndex) -> Hits:
    positions = index.positions(_ids(run[0], index))
    return _extend(Hits(positions, positions), +1, run[1:], run[0], index)


def _extend(hits: Hits, direction: int, run: Phrase, edge: Term, index: TokenIndex) -> Hits:
    """The hits that `run` continues to their left (-1) or right (+1), beyond their term `edge`."""
    first, last = hits
    for near, far in pairwise((edge, *run[::direction])):
        if direction > 0:
            kept, last = _step(last, +1, _ids(far, index), near, far, index)
            first = first[kept]
        else:
            kept, first = _step(first, -1, _ids(far, index), far, near, index)
            last = last[kept]
    return Hits(first, last)


def _step(
    origins: np.ndarray, direction: int, ids: range, left: Term, right: Term, index: TokenIndex
) -> tuple[np.ndarray, np.ndarray]:
    """Which origins have one of `ids` as their neighbour, and those neighbours' positions."""
    # Clipping can only invent a neighbour outside the corpus, which `_within_rows` discards.
    near = origins + direction
    neighbours = index.tokens.take(near, mode="clip")
    found = (neighbours >= ids.start) & (neighbours < ids.stop)
    if not left.spaced:
        found &= ~index.spaced.take(np.minimum(origins, near), mode="clip")
    elif left.ends_word and right.is_word:
        marks = np.flatnonzero(~index.is_word.take(neighbours))
        marks = marks[_is_soft(near[marks], index)]
        near[marks] += direction
        beyond = index.tokens.take(near[marks], mode="clip")
        found[marks] = (beyond >= ids.start) & (beyond < ids.stop)
    kept = np.flatnonzero(found)
    return kept, near[kept]


def _is_soft(positions: np.ndarray, index: TokenIndex) -> np.ndarray:
    soft = np.isin(index.tokens.take(positions, mode="clip"), index.symbol_ids(SOFT_MARKS))
    space_before, space_after = index.spaced.take([positions - 1, positions], mode="clip")
    return soft & ~(space_before & space_after)


def _within_rows(hits: Hits, index: TokenIndex) -> Hits:
    inside = slice(hits.first.searchsorted(0), hits.last.searchsorted(len(index.tokens)))
    first, last = hits.first[inside], hits.last[inside]
    return Hits(first, last).take(last < index.offsets.take(index.rows_at(first) + 1))
