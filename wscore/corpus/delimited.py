"""CSV, TSV and plain text, which Arrow parses a block at a time."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from wscore import limits
from wscore.corpus.cells import TEXT, as_text, text_bytes
from wscore.corpus.dialects import TABLE_SUFFIXES, Dialect, likely_dialects, separator_note
from wscore.corpus.formulas import unguard_formulas
from wscore.corpus.layout import SAMPLE_ROWS, Choices, Layout, find_layout, is_text_name
from wscore.corpus.opening import BLOCK, File, row_too_long
from wscore.corpus.parts import PART_BYTES, BadRow, Reading
from wscore.errors import InputError

# How wscore's own exports begin: a byte order mark, a header quoted throughout, a bare line feed.
_OWN_HEADER = re.compile(codecs.BOM_UTF8 + rb'(?:"[^"]*")++(?:([,\t])(?:"[^"]*")++)*+\n')
_PREAMBLE = re.compile(r'(?:"?sep=(.)"?[,;\t]*|```\w*)\s*')
_BLANK, _REPEAT = "Blank rows were skipped", "Repeats of the header were skipped"
_BREAK = "Line breaks inside quotation marks were kept in their cells"
_SHORT = "Rows with too few cells were filled with empty ones"
_QUOTE_NOTES = {
    "": "Quotation marks were read as ordinary characters.",
    "'": "Single quotation marks around a cell were left out.",
}
_OPEN_QUOTE = (
    "opens a quotation mark that does not close at the end of a cell. "
    "Close it, and double each quotation mark inside the cell."
)


def delimited_readings(file: File, choices: Choices, is_limited: bool) -> Iterator[Reading]:
    """The ways to read a text file, likeliest first. A pass that does not fit raises `BadRow`."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_ROW_CHARACTERS))
    head, own = file.first_lines(3 * SAMPLE_ROWS), _OWN_HEADER.match(file.head(BLOCK))
    if not own and "".join(head).count("\0") > sum(map(len, head)) / 1000 + 1:
        raise InputError(f"{file.name} is not a table or text. Save it as CSV, Excel or JSON.")
    hint = _PREAMBLE.fullmatch("".join(head[:1]))  # `sep=;`, or the fence of a code block
    lines = ["\n", *head[1:]] if hint else head
    stated = (own[1] or b",").decode() if own else hint and hint[1]
    separator = stated if choices.separator is None else choices.separator
    if separator and (len(separator) > 1 or separator in "\"'\\\r\n"):
        raise InputError(f"{separator!r} cannot separate cells. Give one character, such as ';'.")
    ways = [Dialect(separator or "")] if own else likely_dialects(lines, file.suffix, separator)
    for dialect in ways:
        if dialect.escape and not file.holds(dialect.escape + dialect.quote):
            continue
        well_formed = dialect.sample(lines, strict=True)
        sample = well_formed or dialect.sample(lines)
        rows, header = list(sample.values()), choices.header
        is_plain = not (dialect.separator or file.suffix in TABLE_SUFFIXES)
        if header is None and rows and (own or is_plain):  # neither has a title
            header = int(bool(own) or is_text_name(rows[0][0]))
        gaps = [not "".join(lines[end : end + 1]).strip() for end in sample]
        layout = find_layout(rows, file.name, replace(choices, header=header), gaps)
        # A faulty first row is not skipped as the header, so that the pass reports it.
        row_ends = [1 if hint else 0, *well_formed]
        top = head[: row_ends[min(layout.n_skipped, len(well_formed))]]
        # Uneven rows are slow to read, so too many of them are refused first.
        width = len(layout.header)
        if is_limited and any(len(row) != width for row in rows[layout.n_skipped :]):
            limits.check_shape(file.count_rows(dialect.quote) - layout.n_skipped, width, file.name)
        notes = [] if is_plain else [_QUOTE_NOTES.get(dialect.quote, "")]
        notes += [separator_note(rows)] if separator is None and not dialect.separator else []
        notes = [*layout.notes, *notes, file.encoding_note]
        parts = partial(_parts, file, dialect, layout, top, bool(own), choices.keeps_empty_rows)
        yield Reading(parts, layout.unnamed, notes)


def _parts(
    file: File,
    dialect: Dialect,
    layout: Layout,
    top: list[str],
    is_own: bool,
    keeps_empty_rows: bool,
    counts: Counter[str],
) -> Iterator[pa.Table]:
    """The rows below the `top` lines."""
    names = unguard_formulas(pa.array(layout.names)).to_pylist() if is_own else layout.names
    yield pa.schema(dict.fromkeys(names, TEXT)).empty_table()
    start = "".join(top)
    counts.update(dict.fromkeys([_BLANK, _REPEAT, _BREAK, _SHORT], 0))
    for rows, marks, line, n_lines in _whole_rows(file, dialect, top):
        part = _table(rows, marks, len(names), line, counts, file.name).rename_columns(names)
        if n_lines > len(part):
            n_breaks = sum(_n_breaks(text_bytes(as_text(cells))[1]) for cells in part.columns)
            counts.update({_BREAK: n_breaks, _BLANK: max(n_lines - len(part) - n_breaks, 0)})
            if n_breaks and dialect.separator == "\t" and not start.startswith('"'):
                _check_merged(part, line)
        if is_own:
            yield pa.table(list(map(unguard_formulas, part.columns)), names=names)
        elif keeps_empty_rows:
            yield part
        else:
            yield _data_rows(part, layout.header, start.startswith("```"), counts)


def _whole_rows(
    file: File, dialect: Dialect, top: list[str]
) -> Iterator[tuple[memoryview, Dialect, int, int]]:
    """Blocks of whole rows, each with its marks, its first line's number and its count of lines.

    Arrow reads on past a stray quotation mark, and would merge rows. So a block is the longest run
    of rows in which each quoted cell closes at its end.
    """
    # Arrow neither skips a space nor splits at a character past ASCII, so those are rewritten.
    is_rewritten = dialect.padded or not dialect.separator.isascii()
    marks = replace(dialect, separator="\x1f") if is_rewritten else dialect
    whole, cell_start = _rows_expression(marks), _cell_expression(dialect)
    rest, line = b"", len(top) + 1
    for block in chain(file.utf8_blocks(PART_BYTES // 2, len("".join(top).encode())), [None]):
        rest += b"\n" * bool(rest) if block is None else block
        if is_rewritten:
            rest = cell_start.sub(lambda cell: b"\x1f" * bool(cell[1]) + cell[2], rest)
        if end := whole.match(rest).end():  # type: ignore[union-attr]
            rows, rest = memoryview(rest)[:end], rest[end:]
            yield rows, marks, line, (n_lines := _n_breaks(rows))
            line += n_lines
        if len(rest) > (0 if block is None else 4 * limits.MAX_ROW_CHARACTERS):
            raise BadRow(line, _OPEN_QUOTE) if _n_breaks(rest) else row_too_long(file.name)


def _open_cell(marks: Dialect) -> str:
    """An expression for a quoted cell, up to but without its closing mark."""
    if not (quote := marks.quote):
        return "(?!)"
    plain, escaped = f"[^{quote}{re.escape(marks.escape)}]", r"|\\." if marks.escape else ""
    return f"{quote}{plain}*+(?:(?:{quote * 2}{escaped}){plain}*+)*+"


def _rows_expression(marks: Dialect) -> re.Pattern[bytes]:
    """Matches whole rows, in which each quotation mark wraps a cell, is in one, or is escaped."""
    quote, in_cell = marks.quote, rf"[^{re.escape(marks.separator)}\r\n]"
    plain, escaped = f"[^{quote}{re.escape(marks.escape)}]", r"|\\." if marks.escape else ""
    wrapped = f"(?<!{in_cell}){_open_cell(marks)}{quote}(?!{in_cell})"
    row = f"(?:{plain}*+(?:{wrapped}|(?<={in_cell}){quote}{escaped}))*?{plain}*" if quote else ".*"
    # A carriage return at the end of a block may be half of a line end.
    return re.compile(rf"(?s)(?:{row}[\r\n](?<!\r\Z))*+".encode())


def _cell_expression(marks: Dialect) -> re.Pattern[bytes]:
    """Matches a cell's start, in two groups: the separator before it, and any quoted text."""
    gap = f"(?:{re.escape(marks.separator)}|\x1f){' *' * marks.padded}"
    quoted = f"{_open_cell(marks)}{marks.quote}?"
    return re.compile(rf"(?s)(?:({gap})|(?<![^\r\n]))({quoted}|)".encode())


def _table(
    rows: memoryview, marks: Dialect, width: int, line: int, counts: Counter[str], name: str
) -> pa.Table:
    """Rows as a table. Those that Arrow sets aside as uneven are filled up and put back."""
    if not marks.separator:  # Arrow needs one, so it gets a control character that no row holds
        absent = (chr(code) for code in range(31, 13, -1) if code not in bytes(rows))
        marks = replace(marks, separator=next(absent, "\x1f"))
    try:  # checks the UTF-8 without a copy
        buffers = [None, pa.py_buffer(np.array([0, len(rows)], np.int64)), pa.py_buffer(rows)]
        pa.Array.from_buffers(TEXT, 1, buffers).validate(full=True)
    except pa.ArrowInvalid as error:
        raise UnicodeError from error
    uneven: list[Any] = []
    table = _parse(rows, marks, width, uneven)
    if not uneven:
        return table
    widest = max(width, *(row.actual_columns for row in uneven))
    limits.check_shape(0, widest, name)
    limits.check_limit(len(uneven) * widest, limits.in_force.cells, f"cells in {name}")
    filled = (row.text + marks.separator * (widest - row.actual_columns) + "\n" for row in uneven)
    others = _parse("".join(filled).encode(), marks, widest, [])
    beyond = pc.binary_join_element_wise(*others.columns[width:], *[pa.scalar("", TEXT)] * 2)
    surplus = beyond.to_pylist() if widest > width else [""] * len(uneven)
    for row, extra in zip(uneven, surplus, strict=True):
        is_short = row.actual_columns < width and bool(row.text.strip(f" \t`{marks.separator}"))
        counts[_SHORT] += is_short
        if extra.strip() or (is_short and not marks.quote and '"' in row.text):
            raise BadRow(
                line + _n_breaks(rows[: bytes(rows).find(row.text.encode())]),
                f"has {row.actual_columns} cells, but the table has {width} columns. Put quotation "
                "marks around any text that holds the separator, or choose another separator.",
            )
    is_uneven = np.isin(np.arange(len(table) + len(others)), [row.number - 1 for row in uneven])
    order = is_uneven.argsort(kind="stable").argsort()
    return pa.concat_tables([table, others.select(range(width))]).take(order)


def _parse(rows: bytes | memoryview, marks: Dialect, width: int, uneven: list[Any]) -> pa.Table:
    """Rows as one block of Arrow's, in which a quoted line break needs no slower option."""

    def set_aside(row: Any) -> str:
        uneven.append(row)
        return "skip"

    names = list(map(str, range(width)))
    return arrow_csv.read_csv(
        pa.BufferReader(pa.py_buffer(rows)),
        arrow_csv.ReadOptions(use_threads=False, block_size=len(rows) + 1, column_names=names),
        arrow_csv.ParseOptions(
            delimiter=marks.separator,
            quote_char=marks.quote or False,
            escape_char=marks.escape or False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
    )


def _n_breaks(text: bytes | memoryview) -> int:
    codes = np.frombuffer(text, np.uint8)
    return int(np.count_nonzero(codes == ord("\n")) or np.count_nonzero(codes == ord("\r")))


def _check_merged(part: pa.Table, line: int) -> None:
    """Refuse a tab-separated cell that is really several rows, joined by stray quotation marks."""
    for cells in part.columns:
        n_breaks, n_tabs = (pc.count_substring(cells, mark).to_numpy() for mark in "\n\t")
        if (merged := (n_breaks > 0) & (n_tabs >= n_breaks * max(part.num_columns - 1, 1))).any():
            raise BadRow(
                line + int(merged.argmax() + n_breaks[: merged.argmax()].sum()), _OPEN_QUOTE
            )


def _data_rows(
    part: pa.Table, header: list[str], is_fenced: bool, counts: Counter[str]
) -> pa.Table:
    """A part without blank rows and repeats of the header. A lone `""` is an empty text."""
    blank, repeat = np.full(len(part), True), np.full(len(part), len(header) > 1)
    nothing = r"^([\s\pZ]" + "+*"[len(header) > 1] + "|```" * is_fenced + ")$"
    for cells, name in zip(part.columns, header, strict=True):
        if blank.any() or repeat.any():
            blank &= pc.match_substring_regex(cells, nothing).to_numpy()
            repeat &= pc.equal(cells, name).to_numpy()
    counts.update({_BLANK: int(blank.sum()), _REPEAT: int((repeat & ~blank).sum())})
    return part.filter(~(blank | repeat)) if (blank | repeat).any() else part
