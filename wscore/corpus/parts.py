"""What every reader gives: a table in parts, with notes on how it was read."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wscore import limits
from wscore.corpus.cells import as_text, stack_tables

PART_ROWS = 20_000
PART_BYTES = 2**24
ROWS_KEY = b"wscore.rows"
"""In the first column's metadata: pairs of a row and the number of rows skipped before it."""
NOTES_KEY = b"wscore.notes"


class BadRow(Exception):
    """A row that does not fit one way of reading. The arguments are its line and its fault."""


@dataclass(frozen=True)
class Reading:
    """One way to read a file.

    `parts` starts a pass over the rows, which yields at least one table, and counts what it passes
    over. Columns may differ by part. The `unnamed` ones are left out if they are empty throughout.
    """

    parts: Callable[[Counter[str]], Iterable[pa.Table]]
    unnamed: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)


def gather(reading: Reading, name: str, keeps_rows: bool) -> tuple[pa.Table, int]:
    """The table, within the limits, or only its columns and notes; and its number of rows."""
    parts, n_rows, n_bytes, empty, counts = [], 0, 0, reading.unnamed, Counter[str]()
    names: set[str] = set()
    for part in reading.parts(counts):
        n_rows, n_bytes = n_rows + part.num_rows, n_bytes + part.nbytes
        names.update(part.column_names)
        if keeps_rows:
            limits.check_shape(n_rows, len(names), name)
            limits.check_unpacked(n_bytes, name)
        parts.append(part if keeps_rows else part.schema.empty_table())
        empty = {column for column in empty if _is_blank(part[column])}
    notes = [*filter(None, reading.notes), *(f"{what}: {n:,}." for what, n in counts.items() if n)]
    return with_notes(stack_tables(parts).drop_columns(list(empty)), notes), n_rows


def conform(part: pa.Table, schema: pa.Schema) -> pa.Table:
    """A part with the columns and notes that `gather` found."""
    full = stack_tables([schema.empty_table(), part]).select(schema.names)
    return full.cast(schema).combine_chunks()


def with_notes(table: pa.Table, notes: Sequence[str]) -> pa.Table:
    """The table, carrying sentences for `reading_notes`."""
    return table.replace_schema_metadata({NOTES_KEY: json.dumps(notes)} if notes else None)


def reading_notes(table: pa.Table) -> list[str]:
    """Plain sentences on what the reader guessed or passed over, to show beside a preview."""
    return json.loads((table.schema.metadata or {}).get(NOTES_KEY, "[]"))


def row_numbers(table: pa.Table) -> np.ndarray:
    """(n_rows,) each row's number in its worksheet, or else counting from 1."""
    steps = np.ones(table.num_rows, np.int64)
    about = table.field(0).metadata if table.num_columns else None
    for row, n_skipped in json.loads((about or {}).get(ROWS_KEY, "[]")):
        steps[row : row + 1] += n_skipped
    return steps.cumsum()


def _is_blank(column: pa.ChunkedArray) -> bool:
    return not pc.any(pc.match_substring_regex(as_text(column), r"[^\s\pZ]")).as_py()
