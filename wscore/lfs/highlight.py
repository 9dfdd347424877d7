"""Which characters of a text make a pattern match."""

from functools import lru_cache

from wscore.corpus.text_index import TextIndex
from wscore.lfs.match import match_mask
from wscore.lfs.pattern import parse
from wscore.lfs.phrases import find_words
from wscore.lfs.regex import regex_spans
from wscore.lfs.syntax import About, And, Compare, Has, Not, Or, Pattern, Regex, Words

Span = tuple[int, int]

# A row is highlighted for each of its LFs in turn, and a page's rows again on its next run.
_index = lru_cache(maxsize=16)(TextIndex)


def match_spans(pattern: str, text: str) -> list[Span]:
    """The start and end of each stretch of `text` to highlight, in order and not overlapping.

    There are none if the pattern does not match, or matches only by absence or length.
    Conditions on other columns and on meaning are taken to be met.

    >>> match_spans("excit* AND NOT dull", "So EXCITING!")
    [(3, 11)]
    """
    return merge_spans(_evidence(parse(pattern), text, wanted=True) or [])


def merge_spans(spans: list[Span]) -> list[Span]:
    """Spans in order, with overlapping ones joined and empty ones dropped."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        elif start < end:
            merged.append((start, end))
    return merged


def _evidence(pattern: Pattern, text: str, wanted: bool) -> list[Span] | None:
    """The spans that make the pattern's outcome be `wanted`, or None if it is not."""
    match pattern:
        case Compare() | Has() | About():
            return []
        case Not(part):
            return _evidence(part, text, not wanted)
        case And(parts) | Or(parts):
            found = [_evidence(part, text, wanted) for part in parts]
            met = [spans for spans in found if spans is not None]
            needed = len(parts) if isinstance(pattern, And) == wanted else 1
            return [span for spans in met for span in spans] if len(met) >= needed else None
        case Words():
            spans = _word_spans(pattern, text)
        case Regex():
            spans = regex_spans(pattern, text)
        case _:
            return [] if match_mask(pattern, _index(text), None)[0] == wanted else None
    return spans if bool(spans) == wanted else None


def _word_spans(words: Words, text: str) -> list[Span]:
    first, last = find_words(words, index := _index(text))
    if not len(first):
        return []
    return list(zip(index.spans[first, 0].tolist(), index.spans[last, 1].tolist(), strict=True))
