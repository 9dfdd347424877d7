"""The marks that divide a text file into cells, as its first lines show them."""

import csv
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from wscore.corpus.layout import (
    SAMPLE_ROWS,
    how_to_choose,
    is_text_name,
    named_header,
    repeats,
    usual_width,
)

TABLE_SUFFIXES = ("csv", "tsv", "tab")
_SEPARATORS = "\t,;|"


@dataclass(frozen=True)
class Dialect:
    """The marks of a text file. Each may be empty. With `padded`, a space follows a separator."""

    separator: str
    quote: str = '"'
    escape: str = ""
    padded: bool = False

    def sample(self, head: list[str], strict: bool = False) -> dict[int, list[str]]:
        """The non-blank rows of a file's first lines, by the number of their last line."""
        reader = csv.reader(
            head,
            delimiter=self.separator or "\uffff",  # a code point that is no character
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape or None,
            skipinitialspace=self.padded,
            strict=strict,
        )
        rows: dict[int, list[str]] = {}
        with suppress(csv.Error):  # the lines may end inside a cell; the full pass reports a fault
            filled = ((reader.line_num, row) for row in reader if "".join(row).strip())
            rows.update(islice(filled, SAMPLE_ROWS))
        return rows


def likely_dialects(head: list[str], suffix: str, separator: str | None) -> list[Dialect]:
    """The dialects to try on the whole file, likeliest first. Prose has no separator."""
    text = "".join(head)
    n_double, n_single = (len(re.findall(_wrapped(quote), text)) for quote in "\"'")
    # Apostrophes wrap a cell by chance now and then, but not in most rows, nor doubled in a word.
    is_single = n_single > n_double and (2 * n_single >= len(head) or re.search(r"\w''\w", text))
    quotes = "'\"" if is_single else "\"'" if n_single > n_double else '"'
    ways = [Dialect("", quote, escape) for quote in quotes for escape in ("", "\\")]
    ways += [Dialect("", "")] * (2 * n_double <= len(head) or "\t" in text)
    if separator is None:
        shown = [way for way in ways if way.escape + way.quote in text or way is ways[0]]
        tried = [replace(way, separator=one) for one in _SEPARATORS if one in text for way in shown]
        fits = {way: _fit(head, way, suffix in TABLE_SUFFIXES) for way in tried}
        separator = max(fits, key=fits.__getitem__).separator if any(fits.values()) else ""
    if not separator and suffix not in TABLE_SUFFIXES:
        return [Dialect("", "")]
    has_bare_mark = re.search(r'(?m)(^|\t)[^"\s][^"\t\n]*+(?<!\\)"', text)
    if separator == "\t" and has_bare_mark and not is_single:
        ways.sort(key=lambda way: bool(way.quote))  # a program that quotes leaves no mark bare
    rows = list(Dialect(separator).sample(head).values())
    header = rows[max(named_header(rows) - 1, 0)][1:] if rows else []
    padded = bool(header) and all(cell.startswith(" ") for cell in header)
    return [replace(way, separator=separator, padded=padded) for way in ways]


def separator_note(rows: list[list[str]]) -> str:
    """A warning for a file read as one column, if a mark sets a word apart in most rows."""
    texts = [row[0] for row in rows if "__label__" not in row[0]]  # fastText marks its own labels
    for mark in _SEPARATORS:
        pieces = [text.split(mark) for text in texts if mark in text]
        is_common = len(pieces) >= max(0.9 * len(rows), 2)
        if is_common and any(all(len(one[at].split()) <= 1 for one in pieces) for at in (0, -1)):
            return (
                f"Each line was read as one text, though {mark!r} may set a label apart. "
                + how_to_choose("separator")
            )
    return ""


def _wrapped(quote: str) -> str:
    """A pattern for a whole cell between two of these marks."""
    edge = rf"[^{_SEPARATORS}\r\n]"
    return rf"(?<!{edge}){quote}(?:\\.|[^{quote}\n]|{quote * 2})++{quote}(?!{edge})"


def _fit(head: list[str], dialect: Dialect, is_table_file: bool) -> float:
    """How well a dialect fits: the share of rows that have the usual number of cells, or 0.

    A header with usual names adds 2, and a column of labels or numbers adds 0.5.
    """
    rows, is_tabbed = list(dialect.sample(head).values()), dialect.separator == "\t"
    width = usual_width(rows)
    even = [row for row in rows if len(row) == width]
    share = len(even) / max(len(rows), 1)
    if named_header(rows):
        return 2 + share
    if width < 2 or (len(rows[0]) == 1 and is_text_name(rows[0][0])):
        return 0
    # In prose a space follows a comma, the number of commas varies, and no clause repeats.
    is_spaced = not is_tabbed and 2 * sum(row[1].startswith(" ") for row in even) > len(even)
    if any(map(repeats, islice(zip(*even[1:], strict=True), 50))):
        return share + 0.5 if share >= 0.5 and (is_table_file or not is_spaced) else 0
    is_expected = is_table_file or is_tabbed or width < len(even)
    return share if share >= 0.75 and is_expected and not is_spaced else 0
