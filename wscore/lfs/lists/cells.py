"""From a cell to patterns: several keywords, a JSON list, or a spaCy token pattern."""

import ast
import json
import math
import re
from contextlib import suppress
from itertools import product
from typing import Any

from wscore import limits
from wscore.corpus.cells import cell_text
from wscore.errors import InputError
from wscore.lfs.pattern import any_of, as_keyword, literal

MAX_LINE_CHARACTERS = 40 * limits.MAX_LFS
MOST_PHRASES = 100
"""How many phrases a token pattern may stand for."""

_QUOTED = r"""(?<![^\s,;|])(?:"(?:[^"]|"")*+"|“[^“”]*+”|/(?:\\.|[^\\/])++/(?![^\s,;|]))"""
_KEYWORD_BREAK = r"(?<!\d),|,(?!\d)|(?<=[^\s;]);|[，；、\n]|(?<=[\w*])\s*\|\s*(?=\w)"
_IS_ONE_PATTERN = re.compile(r"^/.*/[ims]*$|\\[bwds]|\w\s?\([^()|]*+\|", re.DOTALL)
_STRING = re.compile(r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")(\s+(?=['"]))?""")
_WORD_KEYS = {"lower", "text", "orth", "norm"}


def split_outside_quotes(text: str, separator: str) -> list[str]:
    """The stripped parts of a text between matches of an expression. Quotes and slashes stay."""
    parts, start = [], 0
    for found in re.finditer(f"{_QUOTED}|(?P<separator>{separator})", text):
        if found["separator"]:
            parts.append(text[start : found.start()].strip())
            start = found.end()
    return [*parts, text[start:].strip()]


def unquoted(text: str) -> str:
    """A cell without the quotes that CSV or a programmer puts around it."""
    if re.fullmatch(r'"(?:[^"]|"")*"', text):
        return text[1:-1].replace('""', '"')
    return text[1:-1] if re.fullmatch(r"'[^']+'|“[^”]+”", text) else text


def keywords(cell: str) -> list[str]:
    """The patterns in a cell that may list several.

    >>> keywords("great, more or less; 10,000")
    ['great', '"more or less"', '10,000']
    """
    limits.check_limit(len(cell), MAX_LINE_CHARACTERS, "characters in a list of keywords")
    if (items := _listed(cell)) is not None:
        return _patterns(items)
    if _IS_ONE_PATTERN.search(cell):
        return [cell]
    parts = [part for part in split_outside_quotes(cell, _KEYWORD_BREAK) if part]
    limits.check_limit(len(parts), limits.MAX_LFS, "keywords in one line")
    return [as_keyword(part) for part in parts] if len(parts) > 1 else parts or [cell]


def pattern_in(cell: str) -> str:
    """The pattern in a cell. A list is its alternatives.

    >>> pattern_in('["great", "love"]'), pattern_in('[{"LOWER": "not"}, {}, {"LOWER": "good"}]')
    ('great OR love', 'not ~1 good')
    """
    items = _listed(cell)
    return cell if items is None else " OR ".join(dict.fromkeys(_patterns(items)))


def is_list(cell: str) -> bool:
    """Whether a cell is a list as JSON or Python writes one."""
    return _listed(cell) is not None


def _listed(cell: str) -> list[Any] | None:
    if len(cell) < MAX_LINE_CHARACTERS and re.match(r"""\[\s*["'{\[].*\]$""", cell, re.S):
        for read in (json.loads, _python_value):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                if isinstance(items := read(cell), list):
                    return items
    return None


def _python_value(text: str) -> Any:
    """NumPy writes no comma between strings, so Python would join them into one."""
    return ast.literal_eval(_STRING.sub(lambda found: found[1] + "," * bool(found[2]), text))


def _patterns(items: list[Any]) -> list[str]:
    limits.check_limit(len(items), limits.MAX_LFS, "keywords in one list")
    if all(isinstance(item, dict) for item in items):
        return [_token_pattern(items)]
    return [
        _token_pattern(item) if isinstance(item, list) else as_keyword(cell_text(item))
        for item in items
        if cell_text(item).strip()
    ]


def _token_pattern(tokens: list[Any]) -> str:
    """The phrases that a spaCy pattern of plain words, sets of words and wildcards stands for."""
    choices = list(map(_token_choices, tokens))
    limits.check_limit(math.prod(map(len, choices)), MOST_PHRASES, "phrases in a token pattern")
    phrases = (" ".join(filter(None, words)) for words in product(*choices))
    joined = (
        re.sub(r"~1(?: ~1)+", lambda run: f"~{run[0].count('~')}", phrase) for phrase in phrases
    )
    return any_of(re.sub(r"^~\d+ | ~\d+$", "", phrase) for phrase in joined)


def _token_choices(token: Any) -> list[str]:
    if not isinstance(token, dict):
        return [literal(cell_text(token))]
    # Arrow gives every token each key that any token has.
    given = {str(key).lower(): value for key, value in token.items() if value is not None}
    operator = given.pop("op", "")
    if not given and operator in ("", "?"):
        return ["~1"]
    if len(given) == 1 and given.keys() <= _WORD_KEYS and operator in ("", "?"):
        [value] = given.values()
        words = value.get("IN", value.get("in")) if isinstance(value, dict) else [value]
        if isinstance(words, list):
            return [*(literal(cell_text(word)) for word in words), *[""] * (operator == "?")]
    example = f"{given['lemma']}*" if isinstance(given.get("lemma"), str) else "not ~2 good"
    raise InputError(
        f"The token pattern {cell_text(token)[:60]} asks for more than plain words. "
        f"Write it as a pattern, such as `{example}`."
    )
