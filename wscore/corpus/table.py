"""The one reader of tables, for corpora, LF files and label matrices alike."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from wscore import limits
from wscore.corpus import sheets
from wscore.corpus.delimited import delimited_readings
from wscore.corpus.dialects import TABLE_SUFFIXES
from wscore.corpus.labeling_tools import fasttext_column, split_fasttext
from wscore.corpus.layout import Choices
from wscore.corpus.opening import (
    OLD_EXCEL_MAGIC,
    PARQUET_MAGIC,
    ZIP_MAGIC,
    File,
    as_file,
    as_path,
    open_zip,
    reading,
)
from wscore.corpus.parquet import parquet_parts
from wscore.corpus.parts import PART_ROWS, BadRow, Reading, conform, gather
from wscore.corpus.records import JSON_SUFFIXES, json_reading
from wscore.corpus.wrench import is_wrench, read_wrench
from wscore.errors import InputError
from wscore.formats import spelled

Progress = Callable[[int, int | None], None]
"""Called with the rows done so far, and their total if it is known."""

_ZIP_MAGICS = (ZIP_MAGIC, b"PK\x05\x06")  # the second begins an empty archive
_JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')
_MOST_FILES = 20_000
_GUESS = Choices()


def read_table(source: Any, name: str | None = None, choices: Choices = _GUESS) -> pa.Table:
    """Read CSV, TSV, plain text, Excel, JSON, JSON Lines, Parquet or its parts, or WRENCH.

    A file may be gzipped or zipped. Cells of CSV, TSV and plain text stay exact strings.
    `parts.reading_notes` tells what was guessed, and `choices` overrules it.

    Parameters
    ----------
    source
        A path, an open file, or the bytes of an upload.
    name
        What messages call the file. Its extension helps to tell the format.

    Examples
    --------
    >>> read_table(b"Survey\\n\\ntext;label\\nfine;NA\\n", "survey.csv").to_pylist()
    [{'text': 'fine', 'label': 'NA'}]
    """
    with ExitStack() as stack:
        return _read(source, name, choices, stack, is_whole=True)[0]


def iter_tables(
    path: str | Path, choices: Choices = _GUESS, progress: Progress | None = None
) -> Iterator[pa.Table]:
    """The table of `read_table` in one or more parts, with no limit on the number of rows.

    Memory does not grow with the file, unless it is a workbook or one JSON object. The file is
    read twice, so that any fault in it is reported before the first part.
    """
    n_done, marked = 0, None
    with ExitStack() as stack:
        shape, n_rows, way = _read(path, None, choices, stack, is_whole=False)
        for part in way.parts(Counter()) if n_rows else [shape]:
            part = conform(part, shape.schema)
            marked = marked if n_done else fasttext_column(part)
            part = split_fasttext(part, marked) if marked else part
            for start in range(0, part.num_rows if n_rows else 1, PART_ROWS):
                yield (rows := part.slice(start, PART_ROWS))
                n_done += rows.num_rows
                if progress:
                    progress(n_done, n_rows)


def sheet_names(source: str | Path | bytes, name: str | None = None) -> list[str]:
    """The sheets to choose from, which are none unless the file is a workbook."""
    file = as_file(source, name)
    with reading(file.name):
        return sheets.sheet_names(file) if _is_workbook(file) else []


def _read(
    source: Any, name: str | None, choices: Choices, stack: ExitStack, is_whole: bool
) -> tuple[pa.Table, int, Reading]:
    """What `gather` gives for the first way of reading that fits the whole file, and that way."""
    name, members = _members(source, name, stack)
    faults = []
    for way in _readings(members, name, choices, is_whole):
        try:
            return *gather(way, name, is_whole), way
        except BadRow as fault:
            faults.append(fault.args)
    line, problem = faults[0]
    raise InputError(f"Line {line:,} of {name} {problem}")


def _readings(
    members: Mapping[str, File] | File, name: str, choices: Choices, is_whole: bool
) -> Iterable[Reading]:
    if not isinstance(members, File) and is_wrench(members):
        table = read_wrench(members, name)
        return [Reading(lambda _: [table])]
    file, *others = [members] if isinstance(members, File) else _table_files(members, name)
    if others or file.head(4) == PARQUET_MAGIC:
        return [Reading(lambda _: parquet_parts([file, *others], is_whole))]
    if is_whole:
        file.check_size()
    if _is_workbook(file):
        return [sheets.sheet_reading(file, choices)]
    file = file.as_text(choices.encoding)
    is_unnamed = file.suffix not in (*JSON_SUFFIXES, *TABLE_SUFFIXES)
    if file.suffix in JSON_SUFFIXES or (is_unnamed and _JSON_START.match(file.head(1024))):
        return [json_reading(file, choices, is_whole)]
    return delimited_readings(file, choices, is_whole)


def _members(
    source: Any, name: str | None, stack: ExitStack
) -> tuple[str, Mapping[str, File] | File]:
    """A source's name, and its file or those in its folder or zip, open until `stack` closes."""
    if isinstance(source, str | Path) and os.path.isdir(folder := as_path(source)):  # noqa: PTH112
        name = name or folder.resolve().name
        stack.enter_context(reading(name))
        found = list(islice(folder.rglob("*"), _MOST_FILES + 1))
        limits.check_limit(len(found), _MOST_FILES, f"files in {name}", "Give one of them.")
        members = {
            path.relative_to(folder).as_posix(): as_file(path) for path in found if path.is_file()
        }
    else:
        file = as_file(source, name)
        stack.enter_context(reading(name := file.name))
        if file.head(4) not in _ZIP_MAGICS or _is_workbook(file):
            return name, file
        members = stack.enter_context(open_zip(file))
        if "wscore.json" in members:
            raise InputError(f"{name} is a project, not a table. Open it on the Projects page.")
        if "labeler.json" in members:
            raise InputError(f"{name} is a labeler, not a table. Give it first to `wscore label`.")
    return name, members


def _table_files(members: Mapping[str, File], name: str) -> list[File]:
    hidden = re.compile(r"(?i)(^|/)(\.[^./]|_|readme)")
    files = {path: file for path, file in members.items() if not hidden.search(path)}
    parts = [
        replace(file, name=path)
        for path, file in files.items()
        if file.head(4) == PARQUET_MAGIC or (file.suffix == "parquet" and file.head())
    ]
    if any("_delta_log/" in path for path in members):
        raise InputError(f"{name} is a Delta table, which keeps old rows. Export it as Parquet.")
    if len(files) == 1:
        return parts or list(files.values())
    if not parts or any(file.suffix in (*TABLE_SUFFIXES, "xlsx") for file in files.values()):
        raise InputError(
            f"{name} holds {spelled(files) or 'nothing'}, but must hold one table, the Parquet "
            "parts of one table, or one WRENCH data set. Choose a file from it."
        )
    return parts


def _is_workbook(file: File) -> bool:
    if file.head(4) not in _ZIP_MAGICS:
        return file.head(4) == OLD_EXCEL_MAGIC
    with open_zip(file) as members:
        return sheets.WORKBOOK_MEMBER in members
