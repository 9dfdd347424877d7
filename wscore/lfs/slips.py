"""Patterns that cannot be what was meant, and how to mend them.

Most of these parse, as a search for text that no row holds. They are refused when a rule is
written, but a stored project that already has one still opens.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from wscore.errors import InputError
from wscore.lfs.lexer import quoted
from wscore.lfs.syntax import PatternError

RowCount = Callable[[str], int]
"""The number of rows that a pattern matches."""

SET_PHRASE_SHARE = 0.1
"""`more or less` is meant as it stands if it is in this share of the rows with its rarer side."""

_PROTECTED = re.compile(
    r"""(?<![^\s(\[,;|])(?: "(?:[^"]|"")*+" | “[^”]*” | '[^']+'(?![^\s)\],;|])
    | /(?![\s\d])(?:\\.|[^\\])+?/[a-z]{0,4}(?![^\s)])
    | /(?:\\.|[^\\])+?/[ims]*(?=[\s)]*(?:$|(?<=[\s)])(?:AND|OR|NOT)\b)) )
    | \[[^][]+\](?=\s*(?:[<>=!]|HAS))""",
    re.VERBOSE | re.DOTALL,
)
_PART = re.compile(r"(?:^|\b(?:AND|OR|NOT|HAS)\b)[\s(]*+((?:(?!\b(?:AND|OR|NOT|HAS)\b).)*)", re.S)
_PLAIN_WORDS = re.compile(
    r"(?:(?!(?i:and|or|ou|oder|или|或者?|but|is|has|contains|near)\b)\w++\*?(?: OR | AND | |$))++"
)
_LEFT, _RIGHT = r"""(?<=[\w*"'”)])""", r"""(?=[\w"'“(\[/])"""
_COLUMN = r"(\[[^][]+\])"
_START = r"(?:^|(?<=\()|(?<=AND )|(?<=OR )|(?<=NOT ))"
_NUMBER = r"-?[0-9][0-9.-]*"
_REGEX_SIGNS = re.compile(
    r"\\[bdswBDSW]|\\[.$?(]|(?<![.\s])\.[*+]|\s\.[*+]\S|^\.[*+]\w|\[\^?\w-\w[^]]*\]|\w\[\w+\]\w"
    r"|[\w)\]]\{\d*,?\d+,?\}|\(\?[:i]|^\^\w\w|\w\s?\(\w[\w ]*\|[\w |]+\)|\(\w[\w ]*\|[\w |]+\)\s?\w"
)


class _Slip(NamedTuple):
    """What is found, and what takes its place, where {1} stands for the first group."""

    found: str
    mended: str
    problem: str


_ALTERNATIVES = "Alternatives are joined by OR"
_BOTH = "Both parts are asked for with AND"
_WITHOUT = "A word is ruled out with NOT"
_BRACKETS = "A column's name goes in square brackets"
_SLASHES = "A regular expression goes between slashes"
_CAPITALS = "AND, OR and NOT are operators only in capitals"
_CONDITION = "This is not how a condition is written"
_GAP = "Words in between are written with ~ and their number"
_PREFIX = "A word's beginning is written with a * after it"

# These are never meant as text.
_SURE = (
    _Slip(r"^[\[{]([^][{}\"']+,[^][{}\"']+)[\]}]$", "{1}", "A list is written with OR"),
    _Slip(rf"{_LEFT}[ \t\r]*\n\s*{_RIGHT}", " OR ", _ALTERNATIVES),
    _Slip(r"(?<=\))\s*[Aa]nd\s+(?=[\w(])|(?<=\w)\s+[Aa]nd\s+(?=\(\w)", " AND ", _CAPITALS),
    _Slip(r"(?<=\))\s*[Oo]r\s+(?=[\w(])|(?<=\w)\s+[Oo]r\s+(?=\(\w)", " OR ", _CAPITALS),
    _Slip(rf"\[(\w[\w ]*?)\s*([<>=!]=?)\s*({_NUMBER})\]", "[{1}] {2} {3}", _CONDITION),
    _Slip(r"\{(\w[\w ]*)\}(?=\s*[<>=!])", "[{1}]", _BRACKETS),
    _Slip(r"\blen\(\w+\)(?=\s*[<>=!])", "CHARACTERS", _CONDITION),
    _Slip(rf"{_COLUMN}\s+(?i:in)\s*[(\[]([^][()]+)[)\]]", "{1} = {2}", _CONDITION),
    _Slip(r"""^\[\s*(["'].*["'])\s*,?\s*\]$""", "{1}", "A list is written with OR"),
    _Slip(r"""(?<=["'”])\s*[,;]\s*(?=["'“])""", " OR ", _ALTERNATIVES),
    _Slip(
        r"(?<![^\s(])(/[^/]{2,}/)(?=[ims]*[guy][gimsuy]{0,2}(?![^\s)]))[guy]*([ims]*)[guy]*([ims]*)",
        "{1}{2}{3}",
        "A regular expression takes only the flags i, m and s",
    ),
    _Slip(r"(?<![^\s(])(\w\w+)(?:\.[*+]|\\w[*+])(?=$|\)|\s+(?:AND|OR|NOT))", "{1}*", _PREFIX),
    _Slip(r"(?<![^\s(])([^\W\d]{3,})%(?![^\s)])", "{1}*", _PREFIX),
    _Slip(r"(?<=[^\W\d])\s+(?:\.?\*|~|_|NEAR)\s+(?=[^\W\d])", " ~2 ", _GAP),
    _Slip(r"(?<=\w)\s+(?:NEAR|[wW])/([0-9]+)\s+(?=\w)", " ~{1} ", _GAP),
    _Slip(r'"(\w+) (\w+)"~([0-9]+)', "{1} ~{3} {2}", _GAP),
    _Slip(rf"{_COLUMN}\s*(?:=>|≥)\s*", "{1} >= ", _CONDITION),
    _Slip(rf"{_COLUMN}\s*(?:=<|≤)\s*", "{1} <= ", _CONDITION),
    _Slip(rf"{_COLUMN}\s*(?:<>|≠|!==|=!|\s(?i:is not|not equals?)\s)\s*", "{1} != ", _CONDITION),
    _Slip(rf"{_COLUMN}\s*(?:===|\s(?i:is|equals)\s)\s*", "{1} = ", _CONDITION),
    _Slip(rf"{_COLUMN}\s+(?:[Hh]as|(?i:contains?|includes?|matches))\s+", "{1} HAS ", _CONDITION),
    _Slip(
        rf"{_START}(?!(?i:WORDS|CHARACTERS|chars|len|length)\b)([^\W\d]\w*)"
        rf"\s*([<>=!]=|>|<(?!3+(?![^\s)])))\s*(?={_NUMBER})",
        "[{1}] {2} ",
        _BRACKETS,
    ),
    _Slip(r"\s+(?i:and|&&?)\s+(?=(?:\[[^][]+\]|WORDS|CHARACTERS)\s*[<>=!H])", " AND ", _CAPITALS),
    _Slip(r"\s+(?i:or)\s+(?=(?:\[[^][]+\]|WORDS|CHARACTERS)\s*[<>=!H])", " OR ", _CAPITALS),
    _Slip(
        rf"{_COLUMN}\s*==?\s*({_NUMBER})\s+OR\s+({_NUMBER})(?=$|\))",
        "{1} = {2} OR {1} = {3}",
        "Each value needs its own condition",
    ),
    _Slip(rf"{_LEFT}\s*&&\s*{_RIGHT}", " AND ", _BOTH),
    _Slip(rf"{_LEFT}\s*\\?[|｜]\|?\s*{_RIGHT}", " OR ", _ALTERNATIVES),
    _Slip(r"""\b(AND|OR)\s+(?:not\s+(?=\()|[-!](?=[^\W\d]{2}))""", "{1} NOT ", _CAPITALS),
    _Slip(rf"""{_LEFT}\s+[-!](?=[^\W\d]{{2}}|["(])""", " NOT ", _WITHOUT),
    _Slip(r"^!(?=[^\W\d]{2})", "NOT ", _WITHOUT),
    _Slip(r"^(?:\+(\w\w+))\s+\+(?=\w)", "{1} AND ", _BOTH),
    _Slip(
        r"""(?<![^\s(])[aA]bout\s+(["“'].*?["”'])\s*>=?\s*(?=0?\.[0-9])""",
        "ABOUT {1} > ",
        "ABOUT is written in capitals",
    ),
    _Slip(
        r"""(?<![^\s(])ABOUT\s+(["“'][^"”]*["”'])(?!\s*>=?\s*-?[0-9.])""",
        "ABOUT {1} > 0.3",
        "ABOUT needs a threshold",
    ),
)
# These are sometimes a set phrase, such as "more or less" or "Barnes & Noble".
_LIKELY = (
    _Slip(rf"{_LEFT},?\s+(?:or|Or|and/or)\s+{_RIGHT}", " OR ", _CAPITALS),
    _Slip(
        rf"{_LEFT}(?<!\d)(?:\s*[,;，；、]\s*|\s+/\s+){_RIGHT}|(?<=\d)[,;]\s+{_RIGHT}",
        " OR ",
        _ALTERNATIVES,
    ),
    _Slip(rf"{_LEFT}(?<!\d)\s+[&+]\s+{_RIGHT}", " AND ", _BOTH),
)
# These are usually text, and a slip only if they match nothing and their mended form does.
_POSSIBLE = (
    _Slip(r"(?<=[^\W\d]{3})[&+](?=[^\W\d]{3})", " AND ", _BOTH),
    _Slip(r"(?<=\w)\s+-\s+(?=[^\W\d])", " NOT ", _WITHOUT),
    _Slip(rf"{_LEFT}\s+(?:[Aa]nd|but)\s+[Nn]ot\s+{_RIGHT}", " AND NOT ", _CAPITALS),
    _Slip(rf"{_LEFT}\s+[Aa]nd\s+{_RIGHT}", " AND ", _CAPITALS),
    _Slip(r"(?<=\w)\s+(?:ou|oder|или|或|或者)\s+(?=\w)", " OR ", _ALTERNATIVES),
    _Slip(r"(?<=\w)\s*(?:\.{3}|…)\s*(?=\w)", " ~2 ", _GAP),
    _Slip(r"^[*%](\w+)[*%]$", r"/{1}/", "Part of a word is found by a regular expression"),
    _Slip(r"^(\w+)\*(\w+)$", r"/\b{1}\w*{2}\b/", "A * can stand only for the end of a word"),
    _Slip(r"^(\w[\w ]*[?+$][\w ?+$]*)$", r"/\b{1}/", _SLASHES),
    _Slip(r"^([^\W\d]{2,})/([^\W\d]{2,})$", "{1} OR {2}", _ALTERNATIVES),
)


class _Mending:
    """A pattern that is mended step by step, and the first problem that was met."""

    def __init__(self, pattern: str) -> None:
        self.text, self.problem, self.position = pattern, "", 0

    def replace(self, start: int, end: int, text: str, problem: str) -> None:
        if not self.problem or (problem == self.problem and start < self.position):
            found = self.text[start:end]
            self.problem, self.position = problem, end - len(found.lstrip() or found)
        self.text = self.text[:start] + text + self.text[end:]

    def apply(self, slips: Sequence[_Slip]) -> "_Mending":
        for slip in slips:
            text = self.text
            # Only a slip that begins with a quote may look inside quotes.
            searched = text if slip.found.startswith('"') else _masked(text)
            for found in reversed(list(re.finditer(slip.found, searched))):
                groups = (text[start:end] for start, end in found.regs)
                mended = slip.mended.format(*groups)
                if mended.split() != text[found.start() : found.end()].split():
                    self.replace(*found.span(), mended, slip.problem)
        return self


def check_meant(pattern: str, columns: Sequence[str] = (), count: RowCount | None = None) -> None:
    """Raise a `PatternError` that holds the mended rule, if the pattern is a slip.

    Without `count`, only what is never meant as text is refused.

    >>> try: check_meant("dull|boring")
    ... except PatternError as error: print(error.mended)
    dull OR boring
    """
    if _PLAIN_WORDS.fullmatch(pattern):
        return
    mending = _Mending(pattern)
    if re.search("[=<>:]|HAS|has|contains| is ", pattern):
        mending.apply(_column_slips(columns))
    _mend_regex(mending)
    mending.apply(_SURE)
    if count:
        _mend_by_evidence(mending, count)
    if mending.problem:
        advice = f"Write `{mending.text}`, or put quotes around text that is meant as it stands."
        raise PatternError(mending.problem, mending.position, advice, mending.text)


@lru_cache(maxsize=8)
def _masked(pattern: str) -> str:
    """The pattern with letters in place of what quotes, slashes and a column's brackets enclose."""

    def mask(found: re.Match[str]) -> str:
        end = found[0].rindex("/") if found[0][0] == "/" else len(found[0]) - 1
        return found[0][0] + "x" * (end - 1) + found[0][end:]

    return _PROTECTED.sub(mask, pattern)


def _column_slips(columns: Sequence[str]) -> list[_Slip]:
    """A known column's name makes a condition even of `city = Paris` and `title: refund`."""
    if not columns:
        return []
    name = rf"{_START}((?i:{'|'.join(map(re.escape, columns))}))"
    return [
        _Slip(rf"(?!WORDS|CHARACTERS){name}\s*([<>=]+|!=)\s*(?=[\w\"'-])", "[{1}] {2} ", _BRACKETS),
        _Slip(rf"{name}\s+(?:HAS|contains)\s+", "[{1}] HAS ", _BRACKETS),
        _Slip(rf"{name}(?::\s*|\s+is\s+)(?={_NUMBER}(?![^\s)]))", "[{1}] = ", _BRACKETS),
        _Slip(rf"{name}:(?=[^\W\d]{{2}})", "[{1}] HAS ", _BRACKETS),
    ]


def _mend_regex(mending: _Mending) -> None:
    """Put slashes around an expression that has none."""
    if raw := re.fullmatch(r"""r(["'])(.+)\1""", mending.text):
        mending.replace(0, len(mending.text), f"/{raw[2]}/", _SLASHES)
        return
    simpler = _Mending(mending.text).apply([slip for slip in _SURE if slip.problem == _PREFIX])
    if simpler.problem and not _REGEX_SIGNS.search(_masked(simpler.text)):
        return
    masked = _masked(mending.text)
    for start, end in _parts(masked):
        if _REGEX_SIGNS.search(masked[start:end]) and masked[start] != "/":
            mending.replace(start, end, f"/{mending.text[start:end]}/", _SLASHES)


def _parts(masked: str) -> Iterator[tuple[int, int]]:
    """Where each part between operators starts and ends, with its own parentheses; last first."""
    for part in reversed(list(_PART.finditer(masked))):
        start, end = part.start(1), part.start(1) + len(part[1].rstrip())
        for _ in range(part[1].count(")") - part[1].count("(")):
            if (before := masked[:start].rstrip()).endswith("("):
                start = len(before) - 1
            elif masked[end - 1] == ")":
                end -= 1
        yield start, end


def _mend_by_evidence(mending: _Mending, count: RowCount) -> None:
    """Mend each doubtful part, unless the texts show that people write it so."""

    def rows(pattern: str) -> int:
        try:
            return count(pattern)
        except InputError:
            return 0

    masked = _masked(mending.text)
    for start, end in _parts(masked):
        text = mending.text[start:end]
        if (mended := _Mending(text.rstrip(",;")).apply(_LIKELY)).problem:
            sides = re.split(" (?:AND|OR) ", mended.text)
            if condition := re.match(rf"{_COLUMN}\s*==?\s*", text):
                mended.text = mended.text.replace(" OR ", f" OR {condition[0]}")
            needed = 0 if text[0] == "[" else SET_PHRASE_SHARE * min(map(rows, sides))
            is_slip = rows(text) < max(needed, 1)
        else:
            mended = _Mending(text).apply(_POSSIBLE)
            is_slip = bool(mended.problem) and not rows(text) and rows(mended.text) > 0
        if is_slip:
            is_beside_others = bool(re.search(r"\b(AND|NOT|HAS)\b", masked))
            needs_parentheses = is_beside_others and " OR " in mended.text and text[0] != "("
            is_first, new = not mending.problem, mended.text
            mending.replace(start, end, f"({new})" if needs_parentheses else new, mended.problem)
            mending.position += mended.position * is_first


def as_it_stands(pattern: str) -> str:
    """A pattern for the text of a slip, or nothing if it has operators or quotes of its own."""
    return "" if re.search(r'\b(AND|OR|NOT|HAS|ABOUT)\b|"', pattern) else quoted(pattern)
