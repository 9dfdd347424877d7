"""The pattern language: reading a pattern, and writing one for a given text."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache

from wscore import limits
from wscore.lfs.lexer import lex, phrase, quoted
from wscore.lfs.slips import RowCount, check_meant
from wscore.lfs.syntax import About, Compare, Has, Pattern, PatternError, Regex, Words, parts_of

CHEAT_SHEET = (
    ("great", "The whole word, in any case"),
    ("not worth", "These words in a row"),
    ("10/10", "Symbols and emoji match as typed"),
    ("excit*", "A word that starts this way"),
    ("not ~2 special", "Up to two words in between"),
    ("plot AND twist", "Both, anywhere in the text"),
    ("dull OR boring", "Either one"),
    ("good AND NOT (not good)", "The first without the second; parentheses group"),
    ('"5*"', "Quotes take their contents literally"),
    (r"/\bso+ good/", "A regular expression, in any case"),
    ("WORDS < 5", "The text's length; also CHARACTERS"),
    ("[stars] >= 4", "Another column's value, with =, !=, <, <=, > or >="),
    ("[title] HAS refund", "A pattern in another column"),
    ('ABOUT "late delivery" > 0.3', "Texts that are near this in meaning"),
)
"""An example of each part of the language, and what it matches."""


@lru_cache(maxsize=2 * limits.MAX_LFS)
def parse(pattern: str) -> Pattern:
    """Read a pattern, or raise `PatternError`.

    >>> parse("not ~2 special").gaps
    (2,)
    """
    _check_characters(pattern)
    lexemes = lex(pattern)
    if all(lexeme.kind in ("WORD", "QUOTED") for lexeme in lexemes):
        return Words((phrase(lexemes),))
    # Loading the parser takes a tenth of a second, which a list of keywords need not pay.
    from wscore.lfs.grammar import parse_lexemes

    return parse_lexemes(lexemes)


def literal(text: str) -> str:
    """A pattern that matches `text` as it stands. It has quotes only if it needs them.

    >>> literal("not bad :)"), literal("NOT bad")
    ('not bad :)', '"NOT bad"')
    """
    with suppress(PatternError):
        if not _may_be_slip(text) and parse(text) == parse(quoted(text)):
            return text
    return quoted(text)


def any_of(keywords: Iterable[str]) -> str:
    """A pattern that matches any of the keywords, which may be patterns themselves."""
    return " OR ".join(dict.fromkeys(as_keyword(word) for word in keywords if word.strip()))


def as_keyword(text: str) -> str:
    """One item of a list of keywords, as a pattern. A list has no need of "or", so that is text.

    >>> as_keyword("excit*"), as_keyword("more or less")
    ('excit*', '"more or less"')
    """
    text = text.strip()
    with suppress(PatternError):
        check_pattern(text)
        return quoted(text) if _may_be_slip(text) else text
    return text if any(map(str.isalpha, text)) else quoted(text)


def _may_be_slip(text: str) -> bool:
    """Whether the pattern would be refused if no row held it."""
    try:
        check_pattern(text, count=lambda _pattern: 0)
    except PatternError:
        return True
    return False


def about(description: str, threshold: float) -> str:
    """A pattern for the texts whose meaning is near a description's.

    >>> about("late delivery", 0.35)
    'ABOUT "late delivery" > 0.35'
    """
    return f"ABOUT {quoted(description)} > {round(threshold, 3):g}"


def needed_columns(pattern: str) -> tuple[str, ...]:
    """The columns that a pattern reads besides the text, each once.

    >>> needed_columns("[stars] > 3 AND NOT [title] HAS refund")
    ('stars', 'title')
    """
    parts = parts_of(parse(pattern))
    return tuple(dict.fromkeys(part.column for part in parts if isinstance(part, Compare | Has)))


def descriptions(pattern: str) -> tuple[str, ...]:
    """What a pattern asks texts to be about. One that does not parse asks nothing."""
    with suppress(PatternError):
        parts = parts_of(parse(pattern))
        return tuple(dict.fromkeys(part.description for part in parts if isinstance(part, About)))
    return ()


def check_pattern(pattern: str, columns: Sequence[str] = (), count: RowCount | None = None) -> None:
    """Raise `PatternError` for a new pattern that is a slip (see `slips`) or does not parse."""
    _check_characters(pattern)
    check_meant(pattern, columns, count)
    for part in parts_of(parse(pattern)):
        if isinstance(part, Regex) and (error := part.mistake):
            raise PatternError(error.problem, error.position, error.suggestion)


def _check_characters(pattern: str) -> None:
    limit = limits.MAX_PATTERN_CHARACTERS
    if len(pattern) > limit:
        problem = f"The pattern is longer than {limit:,} characters"
        raise PatternError(problem, limit, "Split it into several labeling functions.")
    if surrogate := re.search("[\ud800-\udfff]", pattern):
        raise PatternError("This is half of a character", surrogate.start(), "Type it again.")
