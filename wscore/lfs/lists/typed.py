"""Rules in lines of text: pasted, or in a CSV, TSV, Markdown or plain file."""

import csv
import re
from collections.abc import Iterator, Sequence

import pyarrow as pa

from wscore import limits
from wscore.corpus.classes import class_key
from wscore.corpus.columns import USUAL_CLASSES
from wscore.corpus.formulas import unguard_formulas
from wscore.corpus.layout import MOST_TITLE_ROWS
from wscore.lfs.lists.cells import MAX_LINE_CHARACTERS, keywords, split_outside_quotes, unquoted
from wscore.lfs.lists.entries import Entry, Row, rules
from wscore.lfs.lists.headers import header_roles
from wscore.lfs.lists.tables import class_place, table_entries

# What stands between cells, and the expression that finds it. The first wins a tie.
_SEPARATORS = {
    "\t": r"\t",
    " -> ": r"\s-+>|\s=>(?!\s*\d)|→",
    ";": r"[;；](?![-']?[()](?:[,;\s]|$))",
    ", ": r"[,，]",
    "|": r"\|",
    " = ": r"(?<![\]S])\s=\s",
    " - ": r"\s[-–—]\s",
}
_EXPORTED_HEADER = ["pattern", "label", "name", "enabled"]
_IGNORED = re.compile(r"(#+|//)\s.*|sep=.|[-|: ]*---[-|: ]*")
_HEADING = re.compile(r"#+\s+(.+?):?|\[([^][]+)\]|\*\*(.+?):?\*\*:?|([^\W_][^,;:\t]*)[:：]")
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)])\s+(?=[^,;|\s])")
_AFTER_COLON = re.compile(r"""(["']?[^\W_][^,;:：\t]*+)(?::\s+|：\s*)(\S.*)""")


def text_entries(
    text: str, classes: Sequence[str], default: str = "", is_csv: bool = False
) -> list[Entry]:
    """The rules in a text. `default` is the class of lines that give none.

    `is_csv` says that quotes around a cell are not part of its pattern.
    """
    all_lines = re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff"))
    limits.check_limit(max(map(len, all_lines)), MAX_LINE_CHARACTERS, "characters in one line")
    lines = [Row(at, [line.strip(" \xa0")]) for at, line in enumerate(all_lines, 1) if line.strip()]
    known = set(map(class_key, classes)) | USUAL_CLASSES
    separator = _header_separator(lines, needs_label=not default)
    if not separator and not default and _has_sections(lines, known):
        return list(_sections(lines))
    comments = [
        line for line in lines if _IGNORED.fullmatch(line.text) and not _is_rule(line, known)
    ]
    left_out = {line.number for line in comments}
    lines = [line for line in lines if line.number not in left_out]
    if separator:
        is_csv = separator in ("\t", ";", ", ") and (
            is_csv or not any('", ' in line.text for line in lines)
        )
    elif not is_csv:
        lines = [Row(number, [_BULLET.sub("", cells[0])]) for number, cells in lines]
    if not separator and not default and (paired := _around_colons(lines, known)):
        entries = paired
    elif not separator and default:
        entries = [entry for line in lines for entry in _with_default(line, known, default)]
    else:
        separator = separator or _commonest_separator(lines, known)
        rows = _csv_rows(all_lines, separator, left_out) if is_csv else None
        rows = rows or [Row(line.number, _cells(line.text, separator, is_csv)) for line in lines]
        entries = list(table_entries(tidy_rows(rows), classes, default, separator))
    entries += [Entry(line, skipped="Comment") for line in comments]
    return sorted(entries, key=lambda entry: entry.row.number)


def tidy_rows(rows: Sequence[Row]) -> list[Row]:
    """The rows without outer spaces, empty cells at their ends, empty rows and empty margins."""
    stripped = [Row(number, [cell.strip() for cell in cells]) for number, cells in rows]
    filled = [(row, [at for at, cell in enumerate(row.cells) if cell]) for row in stripped]
    margin = min((places[0] for _, places in filled if places), default=0)
    return [Row(row.number, row.cells[margin : places[-1] + 1]) for row, places in filled if places]


def _is_rule(line: Row, known: set[str]) -> bool:
    """Whether a line that starts like a comment ends in a class, as ``# 1, positive`` does."""
    cells = re.split("[,;\t]", line.text)
    return len(cells) > 1 and class_key(cells[-1]) in known


def _header_separator(lines: Sequence[Row], needs_label: bool) -> str:
    for line in lines[:MOST_TITLE_ROWS]:
        for separator, expression in _SEPARATORS.items():
            cells = re.split(expression, line.text)
            if len(cells) > 1 and header_roles(cells, needs_label):
                return separator
    return ""


def _commonest_separator(lines: Sequence[Row], known: set[str]) -> str:
    """The separator that divides most lines, and on a tie sets most known classes apart."""

    def evidence(separator: str) -> tuple[int, int]:
        rows = [split_outside_quotes(line.text, _SEPARATORS[separator]) for line in lines]
        divided = [cells for cells in rows if len(cells) > 1]
        return len(divided), sum(not known.isdisjoint(map(class_key, cells)) for cells in divided)

    return max(_SEPARATORS, key=evidence)


def _cells(line: str, separator: str, is_csv: bool) -> list[str]:
    """A line's cells. Its quotes are CSV's if the list is, or if every cell has them."""
    if "\t" not in line and separator == "\t":
        separator = ", "
    cells = split_outside_quotes(line, r"\t" if "\t" in line else _SEPARATORS[separator])
    if is_csv or (len(cells) > 1 and all(cell[:1] in "\"'" for cell in cells)):
        return list(map(unquoted, cells))
    return cells


def _csv_rows(lines: Sequence[str], separator: str, left_out: set[int]) -> list[Row] | None:
    """The rows of well-formed CSV, whose cells may span lines; otherwise None."""
    if separator not in ("\t", ";", ", "):
        return None
    kept = ("\n" if at in left_out else line + "\n" for at, line in enumerate(lines, 1))
    reader = csv.reader(kept, delimiter=separator[0], strict=True, skipinitialspace=True)
    rows, number = [], 1
    try:
        for cells in reader:
            rows.append(Row(number, cells))
            number = reader.line_num + 1
    except csv.Error:
        return None
    if rows and rows[0].cells[:4] == _EXPORTED_HEADER:
        unguarded = (unguard_formulas(pa.array(row.cells, pa.string())).to_pylist() for row in rows)
        return [Row(row.number, cells) for row, cells in zip(rows, unguarded, strict=True)]
    return rows if any(len(row.cells) > 1 for row in rows) else None


def _with_default(line: Row, known: set[str], default: str) -> list[Entry]:
    """A line's own class counts only after a tab, or if it is a class already."""
    may_be_header = class_key(line.text).startswith(("pattern", "keyword"))
    if may_be_header and header_roles(line.cells, needs_label=False):
        return [Entry(line, skipped="Header")]
    cells = [cell for cell in _cells(line.text, ", ", is_csv=False) if cell] or [line.text]
    if len(cells) > 1 and "\t" in line.text:
        return rules(line, cells[:1], unquoted(cells[1]))
    if len(cells) > 1 and class_key(cells[-1]) in known | {class_key(default)}:
        return rules(line, keywords(", ".join(cells[:-1])), cells[-1])
    return rules(line, keywords(line.text), default)


def _has_sections(lines: Sequence[Row], known: set[str]) -> bool:
    """Whether the list has a heading for each class, and not a class on each line."""
    if not lines or not _HEADING.fullmatch(lines[0].text):
        return False
    body = [line for line in lines if not _HEADING.fullmatch(line.text)]
    separator = _commonest_separator(body, known)
    cells = [_cells(line.text, separator, is_csv=False) for line in body]
    have_classes = all(len(row) > 1 for row in cells) and class_place(cells, known) is not None
    return bool(body) and not have_classes and not _around_colons(body, known)


def _sections(lines: Sequence[Row]) -> Iterator[Entry]:
    label = ""
    for line in lines:
        if heading := _HEADING.fullmatch(line.text):
            label = unquoted(next(filter(None, heading.groups())).strip())
            yield Entry(line, skipped="Heading")
        else:
            yield from rules(line, keywords(_BULLET.sub("", line.text.strip())), label)


def _around_colons(lines: Sequence[Row], known: set[str]) -> list[Entry]:
    """Lines such as ``positive: great, love`` or ``great: positive``, if most are."""
    found = [_AFTER_COLON.fullmatch(line.text) for line in lines]
    pairs = [(pair[1].strip(), pair[2]) for pair in found if pair]
    if 2 * len(pairs) <= len(lines):
        return []
    is_class_first = class_place(pairs, known) in (0, None)
    entries = []
    for line, pair in zip(lines, found, strict=True):
        if not pair:
            entries += rules(line, line.cells, "")
        elif is_class_first:
            listed = re.sub(r"^\[([^\"'].*)\]$", r"\1", pair[2])  # as YAML writes a list
            entries += rules(line, keywords(listed), unquoted(pair[1].strip()))
        else:
            entries += rules(line, [pair[1]], unquoted(pair[2].rstrip(",")))
    return entries
