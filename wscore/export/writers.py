"""Tables as CSV, TSV, Excel, Parquet, JSON Lines or JSON."""

import codecs
import io
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import csv

from wscore.corpus.cells import cell_text, is_number, is_text
from wscore.corpus.formulas import guard_formulas
from wscore.corpus.parts import PART_BYTES
from wscore.errors import InputError
from wscore.export.atomic import atomic_file, check_path
from wscore.export.cells import finite, padded_width, python_cells, slices, text_cells
from wscore.export.excel import write_excel
from wscore.formats import counted, listed, quoted

GUARDED_FORMATS = ("csv", "tsv")
"""The formats in which a cell that begins like a formula gets an apostrophe."""

Tables = Iterable[pa.Table]


def write_tables(tables: Tables, path: str | Path) -> list[str]:
    """Write tables with the same columns as one file, in the format that its extension names.

    Only one table is held at a time. The file appears whole or not at all. Returns the
    `guard_note`, if any cell got an apostrophe.
    """
    format, guarded = table_format(path), Counter[str]()

    def count_guarded(table: pa.Table) -> pa.Table:
        guarded.update(guarded_cells(table) if format in GUARDED_FORMATS else ())
        return table

    with atomic_file(path) as stream:
        _WRITERS[format](map(count_guarded, tables), stream)
    return [guard_note(guarded)] if guarded else []


def write_table(table: pa.Table, format: str, stream: IO[bytes]) -> None:
    """Write a file in one of `FORMATS`, copying only a few megabytes of the table at a time."""
    _WRITERS[format]([table], stream)


def table_bytes(table: pa.Table, format: str) -> bytes:
    """The content of a small file in one of `FORMATS`.

    >>> table_bytes(pa.table({"text": ["=1+1"], "p": [-0.5]}), "csv").decode("utf-8-sig")
    '"text","p"\\n"\\'=1+1",-0.5\\n'
    """
    stream = io.BytesIO()
    write_table(table, format, stream)
    return stream.getvalue()


def table_format(path: str | Path) -> str:
    """The one of `FORMATS` that a file's extension names."""
    check_path(path)
    format = Path(path).suffix.lower().removeprefix(".")
    if format not in FORMATS:
        endings = listed((f".{ending}" for ending in FORMATS), "or")
        raise InputError(f"Cannot write {path} as a table. End the name with {endings}.")
    return format


def guarded_cells(table: pa.Table) -> Counter[str]:
    """For each column that has any, the number of cells that get an apostrophe in CSV."""
    counts: Counter[str] = Counter()
    for part in slices(table, PART_BYTES):
        for column, field in zip(part.columns, part.schema, strict=True):
            if not is_number(field.type):
                cells = text_cells(column, field)
                cells = cells.filter(pc.match_substring_regex(cells, r"^\W"))
                counts[field.name] += pc.not_equal(guard_formulas(cells), cells).true_count
    return +counts


def guard_note(counts: Counter[str]) -> str:
    """What to tell the user about `guarded_cells`. Empty if there are none."""
    if not counts:
        return ""
    return (
        f"In CSV, an apostrophe goes before {counted(counts.total(), 'cell')} of "
        f"{quoted(counts, 'and')}, since a spreadsheet would run a cell that begins with =, +, - "
        "or @ as a formula. Excel and Parquet files keep them as they are."
    )


def _write_delimited(tables: Tables, stream: IO[bytes], separator: str) -> None:
    stream.write(codecs.BOM_UTF8)  # without it, Excel misreads all but ASCII
    for at, part in enumerate(chain.from_iterable(map(slices, tables))):
        names = guard_formulas(pa.array(part.column_names, pa.string())).to_pylist()
        guarded = pa.table(list(map(_delimited_column, part.columns, part.schema)), names=names)
        csv.write_csv(guarded, stream, csv.WriteOptions(include_header=not at, delimiter=separator))


def _delimited_column(column: pa.ChunkedArray, field: pa.Field) -> pa.Array | pa.ChunkedArray:
    if pa.types.is_floating(column.type):
        return pc.if_else(pc.is_nan(column), None, column)
    is_plain = is_number(column.type) and not padded_width(field)
    return column if is_plain else guard_formulas(text_cells(column, field))


def _write_parquet(tables: Tables, stream: IO[bytes]) -> None:
    parts = (part for table in tables for part in slices(table, PART_BYTES))
    first = next(parts, pa.table({}))
    try:
        with pq.ParquetWriter(stream, first.schema.remove_metadata(), compression="zstd") as writer:
            for part in chain([first], parts):
                writer.write_table(part.cast(first.schema))
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid) as error:
        reason = str(error).rstrip(".")
        raise InputError(f"Parquet cannot hold a column ({reason}). Choose JSON Lines.") from error


def _write_json_lines(tables: Tables, stream: IO[bytes]) -> None:
    stream.writelines(record + b"\n" for record in _json_records(tables))


def _write_json(tables: Tables, stream: IO[bytes]) -> None:
    records = _json_records(tables)
    stream.write(b"[\n" + next(records, b""))
    stream.writelines(b",\n" + record for record in records)
    stream.write(b"\n]\n")


def _json_records(tables: Tables) -> Iterator[bytes]:
    encode = json.JSONEncoder(ensure_ascii=False, default=cell_text).encode
    for part in chain.from_iterable(map(slices, tables)):
        names = part.column_names
        for row in zip(*map(_json_cells, part.columns), strict=True):
            text = encode(dict(zip(names, row, strict=True)))
            # Some readers end a line at these, even inside a string.
            for mark in "\x85\u2028\u2029":
                text = text.replace(mark, f"\\u{ord(mark):04x}") if mark in text else text
            yield text.encode()


def _json_cells(column: pa.ChunkedArray) -> list[object]:
    return python_cells(column) if is_text(column.type) else finite(python_cells(column))


_WRITERS: dict[str, Callable[[Tables, IO[bytes]], None]] = {
    "csv": partial(_write_delimited, separator=","),
    "tsv": partial(_write_delimited, separator="\t"),
    "xlsx": write_excel,
    "parquet": _write_parquet,
    "jsonl": _write_json_lines,
    "json": _write_json,
}
FORMATS = tuple(_WRITERS)
