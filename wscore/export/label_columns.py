"""The columns that labeling adds to a table, for a project's own rows and for new texts alike."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wscore.corpus.cells import distinct_cells, unique_names
from wscore.corpus.classes import class_key, sorted_classes
from wscore.corpus.columns import Columns, find_column
from wscore.corpus.gold import class_meanings, source_order
from wscore.corpus.label_lists import label_parts
from wscore.export.cells import tags_field
from wscore.formats import listed
from wscore.project.decision import Decision


def label_cells(
    classes: Sequence[str], tags: np.ndarray, answered: np.ndarray, multi_label: bool
) -> pa.Array:
    """Each row's class, or its list of classes. Rows that are not `answered` are empty.

    `tags` is (n_rows, n_classes) whether the row has the class.
    """
    names = pa.array(classes, pa.string())
    if not multi_label:
        return names.take(pa.array(tags.argmax(axis=1), mask=~answered))
    tags = tags & answered[:, None]
    offsets = np.append(0, np.cumsum(tags.sum(axis=1))).astype(np.int32)
    return pa.ListArray.from_arrays(
        offsets, names.take(tags.nonzero()[1]), mask=pa.array(~answered)
    )


def gold_or_predicted(
    table: pa.Table, columns: Columns, classes: Sequence[str], decision: Decision, multi_label: bool
) -> pa.Array:
    """New rows' final labels: the gold ones, where the table has the project's column of them."""
    predicted = label_cells(classes, decision.tags, decision.answered, multi_label)
    if not columns.label or class_key(columns.label) not in map(class_key, table.column_names):
        return predicted
    field = table.field(find_column(table, columns.label))
    cells, codes = distinct_cells(table[field.name])
    labels = _gold_labels(cells, source_order(field), columns, classes, multi_label)
    return pc.coalesce(pa.array(labels, predicted.type).take(codes), predicted)


def _gold_labels(
    cells: list[str],
    numbered: Sequence[str],
    columns: Columns,
    classes: Sequence[str],
    multi_label: bool,
) -> list[str | list[str] | None]:
    """Each cell's class or tags, or None if it gives no label.

    Everything is settled by the project, so that no cell's meaning depends on the other cells.
    Among tags, an empty cell has no tag if `columns.unknown` is empty and not None.
    """
    is_class, empty_has_no_tag = "-1" in classes, columns.unknown == ()
    unknown = (*(columns.unknown or ()), *(() if is_class else ("-1",)))
    columns = replace(columns, minus_one_is_class=is_class, unknown=unknown)
    separator = columns.separator or ("|" if multi_label else None)
    lists = [label_parts(cell, separator) for cell in cells]
    meanings = class_meanings([*chain.from_iterable(lists)], numbered or columns.order, columns)
    positions = {class_key(name): at for at, name in enumerate(classes)}

    def label(parts: list[str]) -> str | list[str] | None:
        names = sorted_classes(meanings[part] for part in parts)
        places = [positions.get(class_key(name)) for name in names]
        tags = [classes[at] for at in sorted(at for at in places if at is not None)]
        tags += [name for name, at in zip(names, places, strict=True) if at is None]
        if not multi_label:
            return tags[0] if len(tags) == 1 else None
        are_flags = len(parts) > 2 and set(names) <= {"0", "1"}
        has_no_tag = not parts or (empty_has_no_tag and not "".join(parts).strip())
        return tags if (tags or has_no_tag) and not are_flags else None

    return list(map(label, lists))


def with_labels(
    table: pa.Table,
    classes: Sequence[str],
    proba: np.ndarray,
    decision: Decision,
    n_votes: np.ndarray,
    final_label: pa.Array,
) -> pa.Table:
    """Append ``p_<class>``, ``predicted``, ``n_votes``, ``confidence`` and ``final_label``.

    A column of the input that has one of those names is kept under a new name.
    """
    multi_label = pa.types.is_list(final_label.type)
    added = {f"p_{name}": pa.array(proba[:, at], pa.float64()) for at, name in enumerate(classes)}
    added["predicted"] = label_cells(classes, decision.tags, decision.answered, multi_label)
    added["n_votes"] = pa.array(n_votes, pa.int64())
    added["confidence"] = pa.array(decision.confidence, pa.float64(), from_pandas=True)
    added["final_label"] = final_label
    names = unique_names(table.column_names, taken=added)
    fields = [field.with_name(name) for field, name in zip(table.schema, names, strict=True)]
    fields += [label_field(name, column) for name, column in added.items()]
    return pa.table([*table.columns, *added.values()], schema=pa.schema(fields))


def renaming_notes(source: pa.Table, labeled: pa.Table) -> list[str]:
    """A sentence on the columns of `source` that `with_labels` gave a new name, if it did."""
    pairs = zip(source.column_names, labeled.column_names, strict=False)
    renamed = [f"“{old}” is now “{new}”" for old, new in pairs if old != new]
    sentence = f"To make way for the added columns, the file's own {listed(renamed, 'and')}."
    return [sentence] if renamed else []


def label_field(name: str, column: pa.Array) -> pa.Field:
    """The field for an added column."""
    return (tags_field if pa.types.is_list(column.type) else pa.field)(name, column.type)
