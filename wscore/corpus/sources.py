"""The things that a corpus can be made from, as one table."""

import warnings
from collections.abc import Mapping
from contextlib import suppress
from itertools import zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wscore.corpus.cells import (
    TEXT,
    is_text,
    stack_tables,
    typed_column,
    unique_names,
    usable,
    with_metadata,
)
from wscore.corpus.classes import class_key
from wscore.corpus.columns import Columns, guess_columns
from wscore.corpus.gold import order_metadata, source_order
from wscore.corpus.layout import IF_WRONG, Choices
from wscore.corpus.opening import is_file
from wscore.corpus.parquet import with_class_orders
from wscore.corpus.parts import PART_ROWS, reading_notes
from wscore.corpus.questions import GuessWarning
from wscore.corpus.records import record_parts
from wscore.corpus.table import read_table
from wscore.errors import InputError
from wscore.formats import spelled


def source_table(source: Any, choices: Choices | None = None) -> pa.Table:
    """A path or open file, a table of any kind, a dict of columns, or texts, rows or records."""
    if is_file(source):
        return _from_file(source, choices or Choices())
    if hasattr(source, "__arrow_c_stream__") and hasattr(source, "schema"):
        return with_class_orders(usable(pa.table(source)))
    if isinstance(source, Mapping) or (hasattr(source, "columns") and hasattr(source, "items")):
        return with_class_orders(_from_columns(list(source.items())), from_pandas=True)
    if hasattr(source, "with_format") and hasattr(source, "features"):
        parts = source.with_format("arrow").iter(PART_ROWS)
        return stack_tables([plain_columns(part, source.features or {}) for part in parts])
    if np.iterable(source):
        return _from_items(list(source))
    raise InputError(
        f"A table cannot be made from a {type(source).__name__}. "
        "Give a path, a DataFrame, an Arrow table or a list of texts."
    )


def plain_columns(part: pa.Table, features: Any) -> pa.Table:
    """Rows from `datasets` without their media, and with class names for class indices."""
    table = part.replace_schema_metadata()
    for name in part.column_names:
        feature = features.get(name)
        listed = getattr(feature, "feature", None)
        if names := getattr(feature, "names", None):
            positions = pc.index_in(part[name], pa.array(range(len(names)), part[name].type))
            at = table.schema.get_field_index(name)
            table = table.set_column(at, name, pa.array(names, TEXT).take(positions))
        if names := names or getattr(listed, "names", None):
            table = with_metadata(table, name, order_metadata(names))
        elif hasattr(feature, "decode"):
            table = table.drop_columns(name)
    return table


def append_test(
    source: pa.Table, test: pa.Table, text: str | None, label: str | None
) -> tuple[pa.Table, Columns]:
    """The rows of `source` and then of `test`, whose text and label columns may be named apart."""
    for table, role in ((source, "training"), (test, "test")):
        if not table.num_rows:
            raise InputError(f"There are no rows in the {role} data. It needs at least one text.")
    only_in_test = bool(label) and not _has(source, label) and _has(test, label)
    ours = guess_columns(source, text, "" if only_in_test else label, "")
    wanted = ours.label or label
    theirs = guess_columns(
        test,
        ours.text if _has(test, ours.text) else None,
        wanted if wanted == "" or _has(test, wanted) else None,
        "",
    )
    label = ours.label or theirs.label
    if label and not ours.label:
        label = unique_names([label], taken=source.column_names)[0]
    if ours.label and theirs.label and not is_text(test[theirs.label].type):
        orders = source_order(source.field(ours.label)), source_order(test.field(theirs.label))
        if all(orders) and orders[0] != orders[1]:
            raise InputError(
                f"The training data numbers its classes as {spelled(orders[0])}, but the test data "
                f"as {spelled(orders[1])}. Give the test labels by name."
            )
    cells = dict(zip(test.column_names, test.columns, strict=True))
    cells[ours.text] = cells.pop(theirs.text)
    if label and theirs.label:
        cells[label] = cells.pop(theirs.label)
    joined = stack_tables([source, pa.table(cells)])
    if label and theirs.label and not source_order(joined.field(label)):
        joined = with_metadata(joined, label, test.field(theirs.label).metadata or {})
    return joined, guess_columns(joined, ours.text, label or "", "")


def _from_file(source: Any, choices: Choices) -> pa.Table:
    table = read_table(source, choices=choices)
    for note in reading_notes(table):
        if IF_WRONG in note:
            warnings.warn(note, GuessWarning, stacklevel=4)
    return table


def _from_items(items: list[Any]) -> pa.Table:
    if items and isinstance(items[0], dict):
        return stack_tables(list(record_parts(items, "the list")))
    if items and all(isinstance(item, list | tuple | np.ndarray) for item in items):
        return _from_columns([("", cells) for cells in zip_longest(*items)])
    return _from_columns([("text", items)])


def _from_columns(named: list[tuple[Any, Any]]) -> pa.Table:
    for name, values in named:
        if hasattr(values, "features"):
            raise InputError(f"This data set has several splits. Give one, as in data[{name!r}].")
        if isinstance(values, str | Mapping) or not np.iterable(values):
            raise InputError(f"The column {name!r} must be a list, with a value for every row.")
    columns = [_column(values) for _, values in named]
    if len({len(column) for column in columns}) > 1:
        raise InputError("The columns differ in length. Give each one value for every row.")
    return pa.table(columns, names=unique_names(name for name, _ in named))


def _column(values: Any) -> pa.Array:
    if str(getattr(values, "dtype", "")).startswith("period"):  # Arrow would keep only a count
        values = values.astype("string")
    if getattr(values, "dtype", object) != object:  # noqa: E721
        with suppress(pa.ArrowException, TypeError):  # complex numbers, or a sparse column
            return pa.array(values, from_pandas=True)
    return typed_column(list(values))


def _has(table: pa.Table, name: str | None) -> bool:
    return name is not None and class_key(name) in map(class_key, table.column_names)
