"""What a workbook showed of a column, kept in its Arrow field so that an export shows it too."""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time
from typing import Any

import pyarrow as pa

from wscore.corpus.cells import cell_text, is_text

_TEXTS_KEY = b"wscore.text_cells"
_LONGEST_TYPED_CELL = len("2024-02-29T13:05:09.000001")


def format_key(kind: type) -> bytes:
    """Where a column's metadata holds the number format for its cells of one type."""
    name = "date" if kind is datetime else "float" if kind is int else kind.__name__
    return f"wscore.excel_format.{name}".encode()


def number_format(field: pa.Field, kind: type) -> str:
    """The format that a column's cells of one type had in their workbook, if any."""
    return (field.metadata or {}).get(format_key(kind), b"").decode(errors="replace")


def kinds_metadata(cells: Sequence[Any], kind: pa.DataType) -> dict[bytes, bytes]:
    """Metadata for a column of several types, which is kept as text.

    It lists the cells that were text in the workbook but look like a number or a date. "2:17" is
    the second cell that says 17. Row numbers would go wrong once some rows are left out.
    """
    if not is_text(kind) or set(map(type, cells)) <= {str}:
        return {}
    seen, listed = Counter[str](), []
    for cell in cells:
        seen[text := cell_text(cell)] += 1
        if isinstance(cell, str) and _typed(text) is not text:
            listed.append(f"{seen[text]}:{text}")
    return {_TEXTS_KEY: " ".join(["mixed", *listed]).encode()}


def is_mixed(field: pa.Field) -> bool:
    """Whether a column is text only because its cells had several types in a workbook."""
    return _TEXTS_KEY in (field.metadata or {})


class CellRestorer:
    """Turns the texts of a mixed column, given in order, back into the workbook's values."""

    def __init__(self, field: pa.Field) -> None:
        self._texts = set((field.metadata or {}).get(_TEXTS_KEY, b"").split())
        self._seen = Counter[str]()

    def __call__(self, text: str) -> Any:
        """The next cell's value."""
        if (value := _typed(text)) is text:
            return text
        self._seen[text] += 1
        return text if f"{self._seen[text]}:{text}".encode() in self._texts else value


def _typed(text: str) -> Any:
    """The number, truth value, date or time that `cell_text` writes like this; else the text."""
    parsers = (json.loads, date.fromisoformat, datetime.fromisoformat, time.fromisoformat)
    if text and len(text) <= _LONGEST_TYPED_CELL:
        for parse in parsers:
            with suppress(ValueError):
                value = parse(text)
                is_plain = isinstance(value, int | float | date | time)
                if is_plain and not getattr(value, "tzinfo", None) and cell_text(value) == text:
                    return value
    return text
