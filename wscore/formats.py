"""How numbers and lists are written, on every page, chart, report and terminal."""

import math
from collections.abc import Iterable
from itertools import islice

MISSING = "–"


def percent(share: float | None) -> str:
    """A share from 0 to 1, such as ``86.4%``."""
    return MISSING if share is None or math.isnan(share) else f"{share:.1%}"


def score(value: float | None) -> str:
    """A ROC-AUC, a probability or a shift, such as ``0.904``."""
    return MISSING if value is None or math.isnan(value) else f"{value:.3f}"


def signed(value: float, digits: int = 2) -> str:
    """A change or a weight, such as ``+0.25``, with a true minus sign and no negative zero."""
    return MISSING if math.isnan(value) else f"{value:+z,.{digits}f}".replace("-", "−")


def counted(n: int, noun: str, plural: str = "") -> str:
    """A count with its noun, such as ``1,204 rows``."""
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def ago(seconds: float) -> str:
    """A time in the past, such as ``3 hours ago``, which needs no time zone."""
    for unit, length in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= length:
            return f"{counted(int(seconds // length), unit)} ago"
    return "just now"


def listed(
    items: Iterable[str], word: str = "", most: int = 6, separator: str = ", ", total: int = 0
) -> str:
    """The first few items and how many more there are; or all, with `word` before the last.

    Given the `total` number of items, only those that are shown are read.

    >>> listed("abc"), listed("abc", "or"), listed("abcd", most=2)
    ('a, b, c', 'a, b or c', 'a, b and 2 more')
    >>> listed(map(str, range(10**12)), most=2, total=10**12), listed("ab", total=2)
    ('0, 1 and 999,999,999,998 more', 'a, b')
    """
    shown = list(islice(items, most) if total else items)
    if (n_more := (total or len(shown)) - most) > 0:
        shown[most:], word = [f"{n_more:,} more"], word or "and"
    if word and len(shown) > 1:
        return f"{separator.join(shown[:-1])} {word} {shown[-1]}"
    return separator.join(shown)


def quoted(names: Iterable[str], word: str = "") -> str:
    """Names in a sentence, such as ``“good” and “great”``."""
    return listed((f"“{name}”" for name in names), word)


def spelled(names: Iterable[str]) -> str:
    """Names in an error message, with any stray space or line break in plain sight."""
    return listed((repr(name[:40]) for name in names), most=12)
