"""A table's cells in the forms that files need: as text, and as Python values."""

import math
from collections.abc import Iterator
from datetime import timedelta
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from wscore.corpus.cell_styles import number_format
from wscore.corpus.cells import TEXT, as_text, cell_text
from wscore.corpus.parts import PART_ROWS

_PART_BYTES = 2**21
_TAGS = {b"wscore.tags": b""}
_TAG_SEPARATOR = "|"


def slices(table: pa.Table, n_bytes: int = _PART_BYTES) -> Iterator[pa.Table]:
    """One or more views of about `n_bytes`, so that a writer never copies the whole table."""
    n_rows = min(max(n_bytes * table.num_rows // max(table.nbytes, 1), 1), PART_ROWS)
    return (table.slice(start, n_rows) for start in range(0, max(table.num_rows, 1), n_rows))


def tags_field(name: str, kind: pa.DataType) -> pa.Field:
    """A column of lists of class names, which a spreadsheet shows as ``card|account``."""
    return pa.field(name, kind, metadata=_TAGS)


def text_cells(column: pa.ChunkedArray, field: pa.Field) -> pa.Array:
    """A column as a spreadsheet's user would type it."""
    kind = column.type
    if field.metadata == _TAGS:
        return _tag_cells(column)
    if width := padded_width(field):
        return as_text(pc.utf8_zero_fill(column.cast(TEXT), width))
    if pa.types.is_duration(kind):
        return pa.array(map(_clock_text, python_cells(column)), TEXT)
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        return pc.replace_substring_regex(as_text(column), r"\.0+(\D|$)", r"\1")
    return as_text(column)


def padded_width(field: pa.Field) -> int:
    """The digits of a column of ids that a workbook showed as ``00001``. 0 for other columns."""
    code = number_format(field, float)
    is_padded = pa.types.is_integer(field.type) and code.startswith("00") and not code.strip("0")
    return len(code) if is_padded else 0


def python_cells(column: pa.ChunkedArray) -> list[Any]:
    """A column as Python values. A decimal is a float if that loses nothing."""
    if column.type == pa.float32():  # widened directly, 0.1 would become 0.10000000149
        column = column.cast(TEXT).cast(pa.float64())
    try:
        values = column.to_pylist()
    except (OverflowError, ValueError):  # Python's dates end with the year 9999
        return [_python_cell(column, at) for at in range(len(column))]
    return list(map(_exact_float, values)) if pa.types.is_decimal(column.type) else values


def finite(value: Any) -> Any:
    """A value with None for the numbers that JSON lacks, however deep they lie."""
    if isinstance(value, dict):
        return {key: finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _python_cell(column: pa.ChunkedArray, at: int) -> Any:
    try:
        return column[at].as_py()
    except (OverflowError, ValueError):
        return as_text(column.slice(at, 1))[0].as_py()


def _tag_cells(column: pa.ChunkedArray) -> pa.Array:
    """A row with no tag is ``[]``, which tells it from one that was left blank."""
    if pc.any(pc.match_substring(pc.list_flatten(column), _TAG_SEPARATOR)).as_py():
        return as_text(column)
    joined = pc.binary_join(column, _TAG_SEPARATOR)
    return as_text(pc.if_else(pc.equal(joined, ""), "[]", joined))


def _exact_float(value: Decimal | None) -> float | Decimal | None:
    return float(value) if value is not None and Decimal(repr(float(value))) == value else value


def _clock_text(duration: Any) -> str:
    if not isinstance(duration, timedelta):
        return cell_text(duration)
    minutes, seconds = divmod(abs(duration.total_seconds()), 60)
    clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".removesuffix(".000000")
    return f"-{clock}" if duration < timedelta() else clock
