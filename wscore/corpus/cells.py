"""A table's cells as text, whatever type the file gave them."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wscore.errors import InputError

TEXT = pa.large_string()


def is_text(kind: pa.DataType) -> bool:
    """Whether a column of this type holds strings."""
    if pa.types.is_dictionary(kind):
        kind = kind.value_type
    return kind in (pa.string(), TEXT, pa.string_view())


def is_number(kind: pa.DataType) -> bool:
    """Whether a column of this type holds numbers."""
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def cell_text(value: Any) -> str:
    """One cell as a person would type it: 1.0 is "1", and a missing value is empty."""
    if isinstance(value, str):
        return value
    if _is_missing(value):
        return ""
    if isinstance(value, np.ndarray):
        return cell_text(value.tolist())
    if isinstance(value, set | frozenset):
        return cell_text(sorted(value, key=cell_text))
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, bool | list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=cell_text)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _is_missing(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return bool(np.isnan(value))
    return value is None or type(value).__name__ in ("NAType", "NaTType")  # pandas loads slowly


def as_text(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """A column as one large_string array, with missing values empty."""
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    try:
        cells = column.cast(TEXT)
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # lists, records and raw bytes
        try:
            cells = pa.array(map(cell_text, column.to_pylist()), TEXT)
        except (OverflowError, ValueError) as error:
            raise InputError(f"A cell cannot be read ({error}). Correct or remove it.") from error
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    return cells.fill_null("") if cells.null_count else cells


def distinct_cells(column: pa.Array | pa.ChunkedArray) -> tuple[list[str], np.ndarray]:
    """A column's distinct cells as text, and the position among them of each row's cell."""
    encoded = as_text(column).dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()


def text_bytes(cells: pa.Array) -> tuple[np.ndarray, memoryview]:
    """The UTF-8 bytes of an `as_text` array, end to end, and the offsets that divide them."""
    if not len(cells):
        return np.zeros(1, np.int64), memoryview(b"")
    _, offsets, data = cells.buffers()
    bounds = np.frombuffer(offsets, np.int64, len(cells) + 1, 8 * cells.offset)
    return bounds - bounds[0], memoryview(data or b"")[bounds[0] : bounds[-1]]


def spread_rows(n_rows: int, most: int) -> np.ndarray:
    """Up to `most` rows from all over a table, which may be sorted."""
    return np.linspace(0, n_rows - 1, min(n_rows, most)).astype(int)


def digest_texts(digest: Any, cells: pa.Array) -> None:
    """Add an `as_text` array to a hash, in the same way on every machine."""
    offsets, data = text_bytes(cells)
    digest.update(offsets.astype("<i8", copy=False).data)
    digest.update(data)


def typed_column(values: Sequence[Any]) -> pa.Array:
    """Python values as a column: of their own type if they share one, and otherwise as text."""
    try:
        with suppress(pa.ArrowException, OverflowError):
            column = pa.array(values, from_pandas=True)
            if not _was_coerced(values, column):
                return column
        return pa.array([None if _is_missing(one) else cell_text(one) for one in values])
    except UnicodeError as error:
        raise InputError(
            f"The text {error.args[1][:40]!a} holds half of a character. Correct or remove it."
        ) from error


def _was_coerced(values: Sequence[Any], column: pa.Array) -> bool:
    """Whether Arrow made True 1.0, or dropped a time of day or a time zone, to fit one type."""
    if not (pa.types.is_floating(column.type) or pa.types.is_temporal(column.type)):
        return False
    kinds = {
        (isinstance(value, bool), isinstance(value, datetime), not getattr(value, "tzinfo", None))
        for value in compress(values, column.is_valid().to_pylist())
    }
    return len(kinds) > 1


def unique_names(names: Iterable[Any], taken: Iterable[str] = ()) -> list[str]:
    """Column names made usable: an empty one is ``column_3``, and a repeat is ``text_2``."""
    wanted = [cell_text(name).strip() or f"column_{at}" for at, name in enumerate(names, 1)]
    used, reserved, unique = set(taken), set(wanted), []
    for name in wanted:
        candidate, copy = name, 1
        while candidate in used or (copy > 1 and candidate in reserved):
            copy += 1
            candidate = f"{name}_{copy}"
        used.add(candidate)
        unique.append(candidate)
    return unique


def usable(table: pa.Table, schema: pa.Schema | None = None) -> pa.Table:
    """A table in `schema`'s types or its own, with distinct names and without views.

    Few of Arrow's functions accept views.
    """
    names = unique_names(table.column_names)
    fields = [
        field.with_name(name).with_type(_without_views(field.type))
        for name, field in zip(names, schema or table.schema, strict=True)
    ]
    return table.rename_columns(names).cast(pa.schema(fields, table.schema.metadata))


def _without_views(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_without_views(field.type)) for field in kind])
    if "_view" in str(kind) and isinstance(kind, pa.ListType | pa.LargeListType | pa.ListViewType):
        return pa.large_list(_without_views(kind.value_type))
    return {pa.string_view(): TEXT, pa.binary_view(): pa.large_binary()}.get(kind, kind)


def with_metadata(table: pa.Table, name: str, metadata: dict[bytes, bytes]) -> pa.Table:
    """The table, with more metadata on one of its columns."""
    at = table.schema.get_field_index(name)
    field = table.field(at)
    return table.set_column(at, field.with_metadata((field.metadata or {}) | metadata), table[at])


def stack_tables(tables: Sequence[pa.Table]) -> pa.Table:
    """Tables' rows one after another. A column whose types do not combine becomes text."""
    if tables and all(table.schema == tables[0].schema for table in tables):
        return pa.concat_tables(tables)
    fields: dict[str, pa.Field] = {}
    for table in tables:
        fields |= {field.name: field for field in table.schema if field.name not in fields}
    columns = []
    for name in fields:
        parts = [_column_or_nulls(table, name) for table in tables]
        try:
            columns.append(pa.concat_tables(parts, promote_options="permissive")[0])
        except (pa.ArrowTypeError, pa.ArrowInvalid, pa.ArrowNotImplementedError):
            columns.append(pa.chunked_array([as_text(part[0]) for part in parts]))
    pairs = zip(fields.values(), columns, strict=True)
    schema = pa.schema(pa.field(old.name, new.type, metadata=old.metadata) for old, new in pairs)
    return pa.table(columns, schema=schema)


def _column_or_nulls(table: pa.Table, name: str) -> pa.Table:
    is_there = table.schema.get_field_index(name) >= 0
    return table.select([name]) if is_there else pa.table({name: pa.nulls(len(table))})
