"""A column of gold labels: its classes, and which of them each row has."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pyarrow as pa

from wscore import limits
from wscore.corpus.cells import cell_text, distinct_cells
from wscore.corpus.classes import NUMBER, UNKNOWN, class_key, sorted_classes
from wscore.corpus.columns import Columns
from wscore.corpus.label_lists import is_list, label_parts
from wscore.errors import InputError

ORDER_KEY = b"wscore.classes"
"""In a column's metadata: the classes in the order in which the source numbers them."""


@dataclass(frozen=True)
class Gold:
    """Gold labels, kept for each distinct cell.

    Attributes
    ----------
    order
        The order of classes that the user or the source gave, if any.
    tags, known
        (n_cells, n_classes) the classes that a cell names, and (n_cells,) whether it is a label.
    cells
        (n_rows,) each row's cell.
    """

    classes: tuple[str, ...]
    order: tuple[str, ...]
    tags: np.ndarray
    known: np.ndarray
    cells: np.ndarray

    def only_class(self) -> np.ndarray:
        """(n_rows,) the class of each row that has exactly one, and -1 for the others."""
        position = self.tags @ np.arange(len(self.classes))
        return np.where(self.tags.sum(axis=1) == 1, position, UNKNOWN)[self.cells]

    def classes_in(self, rows: slice) -> list[str]:
        """The classes that some of these rows have."""
        return list(compress(self.classes, self.tags[np.unique(self.cells[rows])].any(axis=0)))

    def strata(self) -> np.ndarray:
        """(n_rows,) each row's rarest class; one past the last if it has none; -1 if unknown."""
        counts = np.bincount(self.cells, minlength=len(self.tags)) @ self.tags
        rarity = np.column_stack([self.tags / np.maximum(counts, 1), ~self.tags.any(axis=1)])
        return np.where(self.known, rarity.argmax(axis=1), UNKNOWN)[self.cells]


def read_gold(table: pa.Table, columns: Columns) -> Gold:
    """The gold labels of a table, which may have none.

    An empty cell is unknown. So is -1, unless it is one end of a signed scale (the only other
    label is 1, or another label is negative) or `columns` says otherwise. Where the classes come
    in a given order, a whole number that names no class is a position in that order. Among
    tags such as ``card|account``, an empty cell has no tag if the user says that none is unknown.
    """
    if not columns.label:
        no_cells = np.zeros(table.num_rows, np.int8)
        return Gold((), columns.order, np.zeros((1, 0), bool), np.zeros(1, bool), no_cells)
    cells, codes = distinct_cells(table[columns.label])
    what = f"classes in the column {columns.label!r}"
    advice = "Choose another label column, or none."
    if columns.separator is None and len(cells) > 20 * limits.MAX_CLASSES:  # free text, or ids
        limits.check_limit(len(cells), limits.MAX_CLASSES, what, advice)
    lists = [label_parts(cell, columns.separator) for cell in cells]
    _refuse_flags(lists, columns.label)
    counts: Counter[str] = Counter()
    for parts, n_rows in zip(lists, np.bincount(codes).tolist(), strict=True):
        counts.update(dict.fromkeys(parts, n_rows))

    given = source_order(table.field(columns.label))
    meaning = class_meanings([*counts, *given, *columns.order], given or columns.order, columns)
    found: Counter[str] = Counter()
    for part, n_rows in counts.items():
        found[meaning[part]] += n_rows
    order = sorted_classes((), first=[meaning[name] for name in columns.order or given])
    if not columns.order and order == sorted_classes(found):
        order = ()
    classes = sorted_classes(found, first=order) if any(found) else ()
    limits.check_limit(len(classes), limits.MAX_CLASSES, what, advice)

    positions = {class_key(name): at for at, name in enumerate(classes)}
    places = {part: positions[class_key(meaning[part])] for part in counts if meaning[part]}
    tags = np.zeros((len(cells), len(classes)), bool)
    for at, parts in enumerate(lists):
        tags[at, [places[part] for part in parts if part in places]] = True
    known = tags.sum(axis=1) > 0
    if (tags.sum(axis=1) > 1).any():  # where rows have several classes, an empty list has none
        known |= np.array([not parts for parts in lists])
        if columns.unknown == () and may_be_untagged(cells):
            known |= np.array([not cell.strip() for cell in cells])
    return Gold(classes, order, tags, known, codes)


def may_be_untagged(cells: Sequence[str]) -> bool:
    """Whether a column of tags has empty cells, and no lists that would say "no tag" otherwise."""
    return not all(map(str.strip, cells)) and not any(map(is_list, cells))


def source_order(field: pa.Field) -> tuple[str, ...]:
    """The classes in the order that a column's source gave them, if it gave one."""
    return tuple(json.loads((field.metadata or {}).get(ORDER_KEY, "[]")))


def order_metadata(names: Sequence[object]) -> dict[bytes, bytes]:
    """The metadata that `source_order` reads."""
    return {ORDER_KEY: json.dumps(list(map(cell_text, names))).encode()}


def class_meanings(names: list[str], numbered: Sequence[str], columns: Columns) -> dict[str, str]:
    """The class that each name stands for, which is empty if it means unknown."""
    keys = {name: class_key(name) for name in names}
    unknown = {"", *map(class_key, columns.unknown or ())}
    others = set(keys.values()) - unknown - {"-1"}
    is_signed = others == {"1"} or any(NUMBER.fullmatch(key) and float(key) < 0 for key in others)
    if not (columns.minus_one_is_class or is_signed or "-1" in map(class_key, numbered)):
        unknown.add("-1")
    named = not any(re.fullmatch(r"-?\d+", class_key(name)) for name in numbered)
    by_position = {str(at): name for at, name in enumerate(numbered) if named}
    renamed = {class_key(old): new for old, new in columns.renamed}

    def meaning(name: str) -> str:
        meant = by_position.get(keys[name], name)
        is_unknown = keys[name] in unknown or class_key(meant) in unknown
        return "" if is_unknown else renamed.get(class_key(meant), meant)

    return {name: meaning(name) for name in names}


def _refuse_flags(lists: list[list[str]], column: str) -> None:
    """Lists such as [0, 1, 0] have a place for each class, and do not say which."""
    for parts in lists:
        if len(parts) > 2 and set(map(class_key, parts)) <= {"0", "1"}:
            raise InputError(
                f"The column {column!r} holds lists of 0 and 1, which do not name their classes. "
                "List each row's classes by name, or choose another label column, or none."
            )
