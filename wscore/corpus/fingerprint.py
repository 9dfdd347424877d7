"""A table's fingerprint, which is the same on every machine and after a round trip to Parquet."""

import json
from typing import Any

import numpy as np
import pyarrow as pa
from xxhash import xxh3_128

from wscore.corpus.cells import as_text, digest_texts, is_number, is_text
from wscore.corpus.gold import ORDER_KEY
from wscore.corpus.parts import NOTES_KEY


def fingerprint(table: pa.Table, texts: pa.Array, roles: dict[str, Any], source: Any) -> str:
    """A digest of a corpus's table, of the `roles` of its columns, and of its `source`."""
    kinds = [(column.name, is_number(column.type)) for column in table.schema]
    digest = xxh3_128(json.dumps([roles, source, kinds]).encode())
    for name in table.column_names:
        digest_texts(digest, texts if name == roles["text"] else _stable_text(table[name]))
        digest.update(_beyond_text(table, name, name == roles["label"]))
    return digest.hexdigest()


def _beyond_text(table: pa.Table, name: str, is_label: bool) -> bytes:
    """What a column's cells do not say as text: its type, its missing cells and its metadata."""
    column, about = table[name], lasting_metadata(table.field(name))
    about = [item for item in about if not is_label or item[0] != ORDER_KEY]  # the roles hold it
    kind = _stable_type(column.type)
    said = b"" if kind in ("text", "int64") and not about else repr((name, kind, about)).encode()
    return said + (np.packbits(column.is_null().to_numpy()).tobytes() if column.null_count else b"")


def lasting_metadata(column: pa.Field) -> list[tuple[bytes, bytes]]:
    """A column's metadata in a fixed order, without any notes on reading."""
    return sorted(item for item in (column.metadata or {}).items() if item[0] != NOTES_KEY)


def _stable_type(kind: pa.DataType) -> str:
    """A type's name, without what Parquet may change: units, offsets and the names of items."""
    if pa.types.is_dictionary(kind):
        return _stable_type(kind.value_type)
    if pa.types.is_timestamp(kind):
        return f"timestamp {kind.tz}"
    if pa.types.is_temporal(kind) and not pa.types.is_duration(kind):
        return "date" if pa.types.is_date(kind) else "time"
    if kind.num_fields:
        return repr([_stable_type(kind.field(at).type) for at in range(kind.num_fields)])
    return "text" if is_text(kind) else str(kind)


def _stable_text(column: pa.ChunkedArray) -> pa.Array:
    """A column's cells as text that survives Parquet, which has no unit of whole seconds."""
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("us"), safe=False).cast(pa.int64())
    elif pa.types.is_time(column.type):
        column = column.cast(pa.time64("ns"))
    return as_text(column)
