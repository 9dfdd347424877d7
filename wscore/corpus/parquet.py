"""Parquet files."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wscore import limits
from wscore.corpus.cells import TEXT, is_text, usable, with_metadata
from wscore.corpus.gold import order_metadata
from wscore.corpus.layout import is_text_name
from wscore.corpus.opening import BLOCK, File
from wscore.corpus.parts import PART_BYTES, PART_ROWS
from wscore.errors import InputError
from wscore.formats import spelled


def read_parquet(stream: Any, name: str) -> pa.Table:
    """A whole file, with its own types and metadata, within the limits."""
    plain = pq.ParquetFile(stream)
    about = plain.metadata
    limits.check_shape(about.num_rows, about.num_columns, name)
    groups = [about.row_group(at) for at in range(about.num_row_groups)]
    chunks = [group.column(at) for group in groups for at in range(about.num_columns)]
    limits.check_unpacked(sum(chunk.total_uncompressed_size for chunk in chunks), name)
    limits.check_unpacked(sum(chunk.num_values * _width(chunk) for chunk in chunks), name)
    # A long string may be stored once and used by every row, so it is measured before it is copied.
    shared = {chunk.path_in_schema for chunk in chunks if chunk.has_dictionary_page}
    table = pq.ParquetFile(stream, read_dictionary=shared, page_checksum_verification=True).read()
    limits.check_unpacked(
        sum(_size(chunk) for column in table.columns for chunk in column.chunks), name
    )
    table.validate(full=True)
    return usable(table, plain.schema_arrow).replace_schema_metadata(table.schema.metadata)


def with_class_orders(table: pa.Table, from_pandas: bool = False) -> pa.Table:
    """Mark the columns whose classes have an order: categories, and a `datasets` ClassLabel."""
    about = table.schema.metadata or {}
    features = {}
    with suppress(ValueError, KeyError, TypeError):
        features = dict(json.loads(about[b"huggingface"])["info"]["features"])
    # Other writers list a dictionary's values as they first appear, which says nothing.
    has_categories = from_pandas or b"pandas" in about or b"r" in about
    for field in table.schema:
        feature = features.get(field.name)
        feature = feature.get("feature", feature) if isinstance(feature, dict) else None
        names = feature.get("names") if isinstance(feature, dict) else None
        is_category = pa.types.is_dictionary(field.type) and (has_categories or field.type.ordered)
        if is_category and table.num_rows and is_text(field.type):
            names = table[field.name].chunk(0).dictionary[: limits.MAX_CLASSES + 1].to_pylist()
            names = None if names == sorted(names) else names  # sorted is the default, not a choice
        if isinstance(names, list) and 0 < len(names) <= limits.MAX_CLASSES:
            table = with_metadata(table, field.name, order_metadata(names))
    return table.replace_schema_metadata()


def parquet_parts(files: Sequence[File], is_whole: bool) -> Iterator[pa.Table]:
    """The rows of one file or of several: each whole and within the limits, or in parts."""
    for file, labels in _in_order(files):
        with file.open() as stream:
            for table in [read_parquet(stream, file.name)] if is_whole else _streamed(stream):
                inner = table.flatten()  # a text inside a record is `outer.inner`, as in JSON
                table = inner if _has_text(inner) and not _has_text(table) else table
                for name in (name for name in labels if name not in table.column_names):
                    value = None if labels[name] == "__HIVE_DEFAULT_PARTITION__" else labels[name]
                    table = table.append_column(name, pa.repeat(pa.scalar(value, TEXT), len(table)))
                yield with_class_orders(table) if is_whole else table


def _in_order(files: Sequence[File]) -> list[tuple[File, dict[str, str]]]:
    """Part files by number, each with the columns that its path gives: `year=2024/`, `train-`."""
    parts, names = [], set()
    for file in sorted(files, key=lambda one: re.sub(r"\d+", lambda n: n[0].zfill(20), one.name)):
        labels = {key: unquote(value) for key, value in re.findall(r"([^/=]+)=([^/]*)/", file.name)}
        splits = re.findall(r"(?<![a-z])(train|test|valid(?:ation)?)(?![a-z])", file.name)
        parts.append((file, ({"split": splits[-1]} if splits else {}) | labels))
        with file.open() as stream:
            names.add(frozenset(pq.read_schema(stream).names))
    if not any(all(other <= one for other in names) for one in names):
        listed = spelled(file.name for file in files)
        raise InputError(f"The files {listed} have different columns. Choose a file from them.")
    if len({labels.get("split") for _, labels in parts}) == 1:
        for _, labels in parts:
            labels.pop("split", None)
    return parts


def _has_text(table: pa.Table) -> bool:
    return any(is_text(one.type) and is_text_name(one.name.split(".")[-1]) for one in table.schema)


def _streamed(stream: Any) -> Iterator[pa.Table]:
    reader = pq.ParquetFile(stream, buffer_size=16 * BLOCK, pre_buffer=False)
    yield usable(reader.schema_arrow.empty_table())
    for at in range(reader.num_row_groups):
        group = reader.metadata.row_group(at)
        fitting = PART_BYTES * group.num_rows // max(group.total_byte_size, 1)
        for batch in reader.iter_batches(min(max(fitting, 1), PART_ROWS), row_groups=[at]):
            yield usable(pa.table(batch))


def _width(chunk: pq.ColumnChunkMetaData) -> int:
    """The bytes that each of a column's values takes at the least."""
    return 8 if chunk.physical_type in ("INT64", "DOUBLE") else 4


def _size(array: pa.Array) -> int:
    """An array's bytes once every use of a dictionary's entry is a copy."""
    if pa.types.is_dictionary(array.type) and not pa.types.is_primitive(array.type.value_type):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if pa.types.is_struct(array.type):
        return sum(map(_size, array.flatten()))
    return _size(array.values) if hasattr(array, "values") else array.nbytes
