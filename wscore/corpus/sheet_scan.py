"""What calamine does not tell of a worksheet: the memory that it would take, and its formats."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any
from xml.parsers import expat

from wscore import limits
from wscore.corpus.opening import File, open_zip

_BYTES_PER_CELL = 32  # what calamine sets aside for each cell of a sheet's rectangle


def scan_sheet(file: File, sheet: str) -> dict[tuple[int, int], str]:
    """Each column's number formats, by the row and column (from 1) of the last cell with each.

    A format is a code such as "00000", or "builtin 14" for one of Excel's own.

    A small workbook that would fill the memory is refused first, since calamine would crash.
    It lays out the whole rectangle around a sheet's values, and copies a shared string into every
    cell that uses it.
    """
    row = column = height = width = size = 0
    cell: dict[str, str] = {}
    last_rows: dict[tuple[int, str], int] = {}
    lengths: list[int] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal cell, row, column, height, width
        if tag == "c":
            cell, letters = attributes, (address := attributes.get("r", "")).rstrip("0123456789")
            column = _column_number(letters) or column + 1
            row = int(address[len(letters) :] or row)
        elif tag in ("v", "is", "f"):  # a cell that only has a format takes no room
            height, width = row if row > height else height, column if column > width else width
            if "s" in cell and cell.get("t", "n") in ("n", "d"):
                last_rows[column, cell["s"]] = row
        elif tag == "row":
            row, column, cell = int(attributes.get("r") or row + 1), 0, {}
        elif tag == "si":
            lengths.append(0)
        elif ":" in tag:
            start(tag.rpartition(":")[2], attributes)

    def text(content: str) -> None:
        nonlocal size
        if cell.get("t") == "s" and content.strip().isdigit():
            size += lengths[int(content)]
        elif lengths and not width:  # still among the shared strings
            lengths[-1] += len(content)

    with open_zip(file) as members:
        _scan(members, "sharedStrings.xml", start, text)
        _scan(members, _part_name(members, sheet), start, text)
        limits.check_unpacked(size + _BYTES_PER_CELL * height * width, file.name)
        formats = _formats(members)
    return {(row, column): formats.get(style, "") for (column, style), row in last_rows.items()}


def _formats(members: Mapping[str, File]) -> dict[str, str]:
    """The number format of each cell style, by its position."""
    tags = _tags(members, "styles.xml")
    first = next((at for at, (tag, _) in enumerate(tags) if tag == "cellXfs"), 0)
    codes = {"0": ""} | {
        one["numFmtId"]: one["formatCode"] for tag, one in tags[:first] if tag == "numFmt"
    }
    ids = [one.get("numFmtId", "0") for tag, one in tags[first:] if tag == "xf"]
    return {str(at): codes.get(number, f"builtin {number}") for at, number in enumerate(ids)}


def _part_name(members: Mapping[str, File], sheet: str) -> str:
    targets = {
        one.get("Id"): one.get("Target", "") for _, one in _tags(members, "workbook.xml.rels")
    }
    entries = (one for tag, one in _tags(members, "workbook.xml") if tag == "sheet")
    (entry,) = (entry for entry in entries if entry.get("name") == sheet)
    (link,) = (value for key, value in entry.items() if key.endswith(":id"))
    return targets[link].rpartition("/")[2]


def _tags(members: Mapping[str, File], name: str) -> list[tuple[str, dict[str, str]]]:
    tags: list[tuple[str, dict[str, str]]] = []
    _scan(
        members, name, lambda tag, attributes: tags.append((tag.split(":")[-1], attributes)), None
    )
    return tags


def _scan(members: Mapping[str, File], name: str, start: Callable[..., Any], text: Any) -> None:
    """Call `start` for each tag of a part of the workbook, and `text` for what is between them."""
    for path, member in members.items():
        if path.replace("\\", "/").rpartition("/")[2].lower() == name.lower():
            parser = expat.ParserCreate()
            parser.StartElementHandler, parser.CharacterDataHandler = start, text
            parser.buffer_text = True
            with member.open() as stream:
                parser.ParseFile(stream)


@lru_cache(2**14)
def _column_number(letters: str) -> int:
    return sum((ord(mark) - 64) * 26**place for place, mark in enumerate(letters.upper()[:-9:-1]))
