"""Excel workbooks."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time
from typing import Any
from xml.parsers.expat import ExpatError

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from wscore import limits
from wscore.corpus.cell_styles import format_key, kinds_metadata
from wscore.corpus.cells import TEXT, cell_text, typed_column
from wscore.corpus.layout import SAMPLE_ROWS, Choices, find_layout
from wscore.corpus.opening import File
from wscore.corpus.parts import ROWS_KEY, Reading
from wscore.corpus.sheet_scan import scan_sheet
from wscore.errors import InputError
from wscore.formats import spelled

WORKBOOK_MEMBER = "xl/workbook.xml"

Formats = dict[tuple[int, int], str]
"""Number formats, by the row's number and the position in it of a cell that has each."""
Grid = dict[int, Sequence[Any]]
"""Equally long rows by their number, in which an empty cell is an empty string. None is blank."""


def sheet_names(file: File) -> list[str]:
    """The names of a workbook's visible sheets."""
    with _workbook(file) as workbook:
        return _visible(workbook)


def sheet_reading(file: File, choices: Choices) -> Reading:
    """The chosen sheet, or else the largest."""
    chosen, grid, formats = "", Grid(), Formats()
    tops: dict[str, Sequence[Any]] = {}  # the first row of each sheet that has one
    with _workbook(file) as workbook:
        names = _visible(workbook)
        if choices.sheet is not None and choices.sheet not in names:
            raise InputError(f"{file.name} has no sheet {choices.sheet!r}, only {spelled(names)}.")
        for name in names if choices.sheet is None else [choices.sheet]:
            codes = scan_sheet(file, name) if file.head(2) == b"PK" else {}
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            top, left = sheet.start or (0, 0)
            numbered = enumerate(sheet.to_python(), top + 1)
            rows: Grid = {at: row for at, row in numbered if any(map(str.strip, map(str, row)))}
            tops |= {name: rows[min(rows)]} if rows else {}
            if len(rows) > len(grid):
                chosen, grid = name, rows
                formats = {(row, at - left - 1): code for (row, at), code in codes.items() if code}
    if len(alike := [name for name in tops if tops[name] == tops[chosen]]) > 1:
        raise InputError(
            f"The sheets {spelled(alike)} of {file.name} have the same columns. "
            "Choose one, or copy their rows into one sheet."
        )
    reading = grid_reading(grid, file.name, choices, formats)
    if len(tops) > 1:
        reading.notes.append(f"Of the sheets {spelled(tops)}, only {chosen!r} was read.")
    return reading


def grid_reading(
    grid: Grid, name: str, choices: Choices, formats: Formats | None = None
) -> Reading:
    """A grid as a table. A worksheet's, which has `formats`, keeps those and its row numbers."""
    numbers = list(grid)
    sample = [list(map(cell_text, grid[at])) for at in numbers[:SAMPLE_ROWS]]
    layout = find_layout(
        sample, name, choices, [at + 1 not in grid for at in numbers[:SAMPLE_ROWS]]
    )
    top = numbers[layout.n_skipped - 1] if layout.n_skipped else numbers[0] - 1
    # A lone column has no id, so its labels line up with the sheet only if its empty rows stay.
    if choices.keeps_empty_rows or all(len(row) - row.count("") == 1 for row in grid.values()):
        numbers = list(range(top + 1, numbers[-1] + 1))
    else:
        numbers = [at for at in numbers if at > top and grid[at] != grid.get(top)]
    empty = [""] * len(layout.header)
    columns = list(zip(*(grid.get(at, empty) for at in numbers), strict=True)) or [()] * len(empty)
    table = pa.table(list(map(_column, columns)), names=layout.names)
    if formats is not None:
        about: list[dict[bytes, bytes]] = list(map(kinds_metadata, columns, table.schema.types))
        for (row, at), code in sorted(formats.items()):
            if row > top and row in grid and 0 <= at < len(empty):
                about[at][format_key(type(grid[row][at]))] = code.encode()
        skips = [(at, n) for at, n in enumerate((np.diff([0, *numbers]) - 1).tolist()) if n]
        for metadata, cells in zip(about, columns, strict=True):
            metadata[ROWS_KEY] = json.dumps(skips).encode()
            if cells.count("") < len(cells):  # an empty column may be left out
                break
        table = table.cast(pa.schema(map(pa.Field.with_metadata, table.schema, about)))
    return Reading(lambda _: [table], layout.unnamed, layout.notes)


def _column(cells: Sequence[Any]) -> pa.Array:
    """Numbers, dates, times or booleans if every filled cell is one, and otherwise text."""
    values = [None if cell == "" else cell for cell in cells]
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {date, datetime}:  # midnight comes as a date
        return pa.array([datetime.combine(v, time()) if type(v) is date else v for v in values])
    if kinds and kinds <= {int, float}:
        is_whole = all(abs(number) < 2**53 and number % 1 == 0 for number in values if number)
        return pa.array(values).cast(pa.int64()) if is_whole else typed_column(values)
    if len(kinds) == 1 and kinds.isdisjoint({str, list, dict}):
        return pa.array(values)
    return pa.array(cells if kinds == {str} else map(cell_text, cells), TEXT)


def _visible(workbook: CalamineWorkbook) -> list[str]:
    wanted = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    return [one.name for one in workbook.sheets_metadata if (one.typ, one.visible) == wanted]


@contextmanager
def _workbook(file: File) -> Iterator[CalamineWorkbook]:
    if limits.in_force.measured_formats_only and file.head(2) != b"PK":
        raise InputError(f"This server does not read .xls files. Save {file.name} as .xlsx.")
    try:
        with file.open() as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            yield workbook
    except InputError:
        raise
    except (CalamineError, ExpatError, LookupError, ValueError) as error:
        raise InputError(
            f"Cannot read {file.name}: it is damaged or has a password. Save a plain .xlsx copy."
        ) from error
