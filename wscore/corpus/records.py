"""JSON and JSON Lines."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from wscore import limits
from wscore.corpus.cells import cell_text, typed_column, unique_names
from wscore.corpus.json_shapes import checked_grid, object_rows
from wscore.corpus.layout import Choices
from wscore.corpus.opening import BLOCK, File, row_too_long
from wscore.corpus.parts import PART_BYTES, PART_ROWS, Reading
from wscore.corpus.sheets import grid_reading
from wscore.errors import InputError

_LINE_SUFFIXES = ("jsonl", "ndjson")
JSON_SUFFIXES = ("json", *_LINE_SUFFIXES)
_AS_BRACKETS = bytes.maketrans(b"{}", b"[]")
_NO_MARKS = bytes(set(range(256)) - set(b'[]{}",'))
_GAP = re.compile(r"[\s,]*")


def json_reading(file: File, choices: Choices, is_limited: bool) -> Reading:
    """Records or texts (in a list, one on each line, or inside an object), columns, or a grid."""
    with file.open_text() as stream:
        head = stream.read(16 * BLOCK).lstrip()
    is_list = head.startswith("[")
    is_lines = not head or _is_one_per_line(head) or (file.suffix in _LINE_SUFFIXES and not is_list)
    if is_limited and (is_lines or is_list):
        limits.check_shape(file.count_rows() if is_lines else _count_items(file), 1, file.name)

    def rows() -> Iterable[Any]:
        if is_lines:
            lines = enumerate(file.lines(), 1)
            return (_parse(line.rstrip(), file.name, at) for at, line in lines if line.strip())
        if is_list:
            return _list_values(file)
        listed = object_rows(load_json(file), file.name)
        limits.check_shape(len(listed) * is_limited, 1, file.name)
        return listed

    if is_list and (is_lines or head[1:].lstrip()[:1] == "["):
        return grid_reading(dict(enumerate(checked_grid(rows(), file.name))), file.name, choices)
    return Reading(lambda _: record_parts(rows(), file.name), notes=[file.encoding_note])


def load_json(file: File) -> Any:
    """A whole JSON document."""
    with file.open_text() as stream:
        # Parsed JSON takes several times the room of its text.
        text = stream.read(limits.MAX_UPLOAD_BYTES + 1)
    what = f"characters in the JSON object in {file.name}"
    limits.check_limit(len(text), limits.MAX_UPLOAD_BYTES, what, "Save it as JSON Lines.")
    return _parse(text, file.name, 1)


def record_parts(rows: Iterable[Any], name: str) -> Iterator[pa.Table]:
    """Records as tables, with nested fields as ``outer.inner``. A bare value is a text."""
    records: list[dict[str, Any]] = []
    keys: dict[str, Any] = {}
    size = 0
    for row in rows:
        record = _flat(row) if isinstance(row, dict) else {"text": cell_text(row)}
        records.append(record)
        keys |= record
        size += 8 * len(keys) + sum(len(cell) for cell in record.values() if type(cell) is str)
        if size > PART_BYTES or len(records) == PART_ROWS:
            yield _table(records, list(keys), name)
            records, size = [], 0
    yield _table(records, list(keys), name)


def _table(records: list[dict[str, Any]], keys: list[str], name: str) -> pa.Table:
    limits.check_shape(len(records), len(keys), name)
    columns = [typed_column([record.get(key) for record in records]) for key in keys]
    return pa.table(columns, names=unique_names(keys))


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict) and list(value) == ["choices"]:  # Label Studio's several labels
            flat[key] = cell_text(value["choices"])
        elif isinstance(value, dict):
            for inner, cell in _flat(value).items():
                flat[unique_names([f"{key}.{inner}"], taken=record)[0]] = cell
        elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
            flat[key] = cell_text(value)
        else:
            flat[key] = value
    return flat


def _is_one_per_line(head: str) -> bool:
    first, _, rest = re.sub("\r", "\n", head).partition("\n")
    try:
        json.loads(first, strict=False)
    except ValueError:
        return False
    return bool(rest.strip())


def _count_items(file: File) -> int:
    """The items of a JSON list, counted without parsing them; or 0 if they cannot be too many."""
    if sum(block.count(b",") for block in file.blocks()) < limits.in_force.rows:
        return 0
    n_items, n_quotes, depth, escape = 1, 0, 0, b""
    for block in file.utf8_blocks(16 * BLOCK):
        block = (escape + block).replace(b"\\\\", b"").replace(b'\\"', b"")
        escape = b"\\" * block.endswith(b"\\")
        marks = np.frombuffer(block.translate(_AS_BRACKETS, _NO_MARKS), "S1")
        marks, quotes = marks[(n_quotes + np.cumsum(marks == b'"')) % 2 == 0], (marks == b'"').sum()
        steps = (marks == b"[").astype(int) - (marks == b"]")
        n_items += int(((marks == b",") & (depth + steps.cumsum() == 1)).sum())
        n_quotes, depth = n_quotes + int(quotes), depth + int(steps.sum())
    return n_items


def _list_values(file: File) -> Iterator[Any]:
    """The items of a JSON list of any length, with the longest possible row always read ahead."""
    with file.open_text() as stream:
        text = stream.read(ahead := limits.MAX_ROW_CHARACTERS)
        at, line = text.index("[") + 1, 1
        while True:
            at = _GAP.match(text, at).end()  # type: ignore[union-attr]
            if len(text) - at < ahead and (more := stream.read(ahead // 4)):
                text, at, line = text[at:] + more, 0, line + text.count("\n", 0, at)
            elif text.startswith("]", at) and not text[at + 1 :].strip():
                return
            else:
                value, at = _decode(text, at, file.name, line)
                yield value


def _parse(text: str, name: str, first_line: int) -> Any:
    value, end = _decode(text, len(text) - len(text.lstrip()), name, first_line)
    if rest := text[end:].lstrip():
        raise _invalid(text, len(text) - len(rest), "more follows the end", name, first_line)
    return value


def _decode(text: str, at: int, name: str, first_line: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, at)
    except json.JSONDecodeError as error:
        raise _invalid(text, error.pos, error.msg.removesuffix(" at"), name, first_line) from error
    except ValueError as error:
        raise _invalid(text, at, str(error), name, first_line) from error


def _invalid(text: str, at: int, reason: str, name: str, first_line: int) -> InputError:
    if reason.startswith("Unterminated") and len(text) - at > 0.9 * limits.MAX_ROW_CHARACTERS:
        return row_too_long(name)
    line, found = first_line + text.count("\n", 0, at), text[at : at + 30]
    return InputError(
        f"{name} is not valid JSON in line {line:,}, at {repr(found) if found else 'its end'} "
        f"({reason}). Correct it: JSON has no comments, code fences or single quotation marks."
    )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An object's fields. A parser would keep the last of two with one key, and lose a row."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        ((repeated, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {repeated[:40]!r} occurs twice in one object")
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)
