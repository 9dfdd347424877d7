"""Rules in JSON, or in Python's lists and dicts."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from wscore.corpus.cells import cell_text
from wscore.errors import InputError
from wscore.lfs.lists.cells import keywords
from wscore.lfs.lists.entries import Row
from wscore.lfs.lists.headers import header_roles


def record_rows(data: Any) -> list[Row]:
    """The rows, numbered by rule, of records, pairs, columns, or classes with their keywords."""
    if isinstance(data, Mapping):
        return _from_mapping(data)
    if isinstance(data, list | tuple) and all(isinstance(item, Mapping) for item in data):
        names = list(dict.fromkeys(key for item in data for key in item))
        return _numbered(names, [[item.get(name) for name in names] for item in data])
    if isinstance(data, list | tuple) and all(isinstance(item, list | tuple) for item in data):
        return _numbered([], data)
    raise InputError(
        'Rules are records such as {"pattern": "great", "label": "positive"}, or classes with '
        'their keywords, such as {"positive": ["great", "love"]}.'
    )


def _from_mapping(data: Mapping[Any, Any]) -> list[Row]:
    values = list(data.values())
    if roles := header_roles(list(map(str, data))):
        if not isinstance(values[roles["label"]], list | tuple | Mapping):
            return record_rows([data])
        columns = [list(one.values()) if isinstance(one, Mapping) else one for one in values]
        if all(isinstance(one, list | tuple) and len(one) == len(columns[0]) for one in columns):
            return _numbered(list(data), list(zip(*columns, strict=True)))
    for value in values:  # as in {"version": 1, "rules": [...]}
        first = value[0] if isinstance(value, list) and value else None
        if isinstance(first, Mapping) and header_roles(list(map(str, first))):
            return record_rows(value)
    if values and all(isinstance(value, Mapping) for value in values):
        if len(values) == 1 and not header_roles(list(map(str, values[0])), needs_label=False):
            return record_rows(values[0])
        has_label = header_roles(list(map(str, values[0])))
        return record_rows([{"name" if has_label else "label": key, **data[key]} for key in data])
    if not any(isinstance(value, list | tuple | set | np.ndarray) for value in values):
        return _numbered([], list(data.items()))
    pairs = [
        [pattern, label]
        for label, value in data.items()
        if (cell := cell_text(value)) not in ("", "[]")
        for pattern in keywords(cell)
    ]
    return _numbered(["pattern", "label"], pairs)


def _numbered(header: list[Any], records: Any) -> list[Row]:
    rows = [Row(at, list(map(cell_text, cells))) for at, cells in enumerate(records, 1)]
    return [Row(0, list(map(cell_text, header))), *rows]
