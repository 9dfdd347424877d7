"""Labeling functions in files: read from any table, text or JSON, and written back."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from wscore import limits
from wscore.corpus.cells import as_text, cell_text
from wscore.corpus.classes import sorted_classes
from wscore.corpus.layout import Choices
from wscore.corpus.opening import (
    OLD_EXCEL_MAGIC,
    PARQUET_MAGIC,
    ZIP_MAGIC,
    as_file,
    file_name,
    is_file,
    reading,
)
from wscore.corpus.parts import row_numbers
from wscore.corpus.sources import source_table
from wscore.corpus.table import read_table
from wscore.errors import InputError
from wscore.lfs.lf import LF
from wscore.lfs.lists.entries import Entry, Row
from wscore.lfs.lists.fates import RuleList, judge
from wscore.lfs.lists.records import record_rows
from wscore.lfs.lists.tables import table_entries
from wscore.lfs.lists.typed import text_entries, tidy_rows
from wscore.lfs.repeats import Roster

MAX_CHARACTERS = 2 * limits.MAX_LFS * limits.MAX_PATTERN_CHARACTERS
_MAX_LINES = 3 * limits.MAX_LFS
_JSON_START = re.compile(r"""((?:\s*+(?:#|//).*+)*+)\s*+(\[\s*[\[\]]|(\[\s*)?\{\s*["}])""")


def read_lfs(
    source: Any, name: str | None = None, classes: Sequence[str] | None = None
) -> list[LF]:
    """Read LFs from a file, a DataFrame, records, or a dict of classes and their keywords.

    A table has the columns `pattern` and `label`, and may have `name` and `enabled`. Where there
    is no header, the `classes` help to tell a class from a keyword. Repeats are read once.

    >>> [lf.pattern for lf in read_lfs({"spam": ["win", "free prize"]})]
    ['win', 'free prize']
    """
    return read_rules(source, name, classes).lfs


def read_rules(
    source: Any,
    name: str | None = None,
    classes: Sequence[str] | None = None,
    multi_label: bool = False,
) -> RuleList:
    """The reading behind `read_lfs`, with each line's fate."""
    if not isinstance(name, str | None):
        raise InputError("`name` is what messages call the list. Give classes as classes=[...].")
    if isinstance(classes, str) or not isinstance(classes, Iterable | None):
        raise InputError("Give the classes as a list of names.")
    known = () if classes is None else sorted_classes((), first=classes)
    name = name or file_name(source) or "the list"
    entries, unit = read_entries(source, name, known)
    return RuleList(judge(entries, unit, Roster(multi_label=multi_label)), name)


def read_entries(
    source: Any, name: str, classes: Sequence[str], default: str = ""
) -> tuple[list[Entry], str]:
    """What a source says, and the word for its numbered parts: Line, Row or Rule."""
    if isinstance(source, Mapping | list | tuple):
        return _from_rows(record_rows(source), classes, default), "Rule"
    if not is_file(source):
        return _from_rows(_rows(source_table(source), has_header=True), classes, default), "Row"
    file = as_file(source, name)
    with reading(name):
        if file.head(4) in (PARQUET_MAGIC, ZIP_MAGIC, OLD_EXCEL_MAGIC):
            table = read_table(file, choices=Choices(header=0))
            has_header = not all(
                re.fullmatch(r"column_\d+|text", one) for one in table.column_names
            )
            return _from_rows(_rows(table, has_header), classes, default), "Row"
        with file.as_text().open_text() as stream:
            text = stream.read(MAX_CHARACTERS + 1)
    if not text.strip() and file.suffix != "jsonl":
        raise InputError(f"{name} is empty. It needs a line for each labeling function.")
    return pasted_entries(text, classes, default, name, is_csv=file.suffix in ("csv", "tsv"))


def pasted_entries(
    text: str,
    classes: Sequence[str],
    default: str = "",
    name: str = "the list",
    is_csv: bool = False,
) -> tuple[list[Entry], str]:
    """`read_entries` for a text. `default` is the class of lines that give none."""
    limits.check_limit(len(text), MAX_CHARACTERS, f"characters in {name}")
    text = re.sub(r"(?m)^```\w*[ \t]*(?=\r?$)", "", text).replace("\xa0", " ")
    if start := _JSON_START.match(text):
        records = record_rows(_from_json(text, start.end(1), name))
        return _from_rows(records, classes, default), "Rule"
    limits.check_limit(text.count("\n") or text.count("\r"), _MAX_LINES, f"lines in {name}")
    return text_entries(text, classes, default, is_csv), "Line"


def lfs_table(lfs: Sequence[LF]) -> pa.Table:
    """The table that `read_lfs` reads back. Columns about outside votes are there if needed."""
    columns = {
        "pattern": pa.array([lf.pattern for lf in lfs], pa.string()),
        "label": pa.array([lf.label for lf in lfs], pa.string()),
        "name": pa.array([lf.name for lf in lfs], pa.string()),
        "enabled": pa.array([lf.enabled for lf in lfs], pa.bool_()),
    }
    for field in ("column", "confidence", "numbering", "renamed"):
        cells = [cell_text(getattr(lf, field) or None) for lf in lfs]
        if any(cells):
            columns[field] = pa.array(cells)
    return pa.table(columns)


def _from_json(text: str, position: int, name: str) -> Any:
    decoder, values = json.JSONDecoder(), []
    try:
        while start := re.compile(r"\S").search(text, position):
            value, position = decoder.raw_decode(text, start.start())
            values.append(value)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The JSON in {name} is not valid: {error}.") from error
    return values[0] if len(values) == 1 else values


def _rows(table: pa.Table, has_header: bool) -> list[Row]:
    limits.check_limit(table.num_rows, _MAX_LINES, "rows of labeling functions")
    cells = zip(*(as_text(column).to_pylist() for column in table.columns), strict=True)
    header = [Row(0, table.column_names)] if has_header else []
    return [*header, *map(Row, row_numbers(table).tolist(), map(list, cells))]


def _from_rows(rows: list[Row], classes: Sequence[str], default: str) -> list[Entry]:
    rows = tidy_rows(rows)
    if rows and rows[0].number == 0 and all(map(str.isdecimal, rows[0].cells)):
        del rows[0]  # a DataFrame's numbered columns
    entries = table_entries(rows, classes, default, "\t")
    return [entry for entry in entries if entry.row.number or not entry.skipped]
