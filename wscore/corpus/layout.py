"""Where a grid's header is, if it has one, and the choices that overrule a reader's guesses."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

from wscore import limits
from wscore.corpus.cells import unique_names
from wscore.corpus.classes import NUMBER, class_key
from wscore.corpus.columns import LABEL_NAMES, SPLIT_NAMES, TEXT_NAMES, name_words
from wscore.errors import InputError
from wscore.formats import spelled

SAMPLE_ROWS = 300
MOST_TITLE_ROWS = 20
_USUAL_NAMES = frozenset(
    {*TEXT_NAMES, *LABEL_NAMES, *SPLIT_NAMES, "id", "name", "pattern", "keyword", "enabled"}
    - {"spam"}  # more often a label than the name of a column
)
_SURVEY_NAMES = ("answer", "response", "remark", "note", "verbatim")
_TITLE = re.compile(r".{0,79}[^.!。！]")
_CODE = re.compile(r"[\w#/.-]*\d[\w#/.:+-]*( [\d:.]+)?", re.ASCII)  # an id, a date or a time
IF_WRONG = "If that is wrong"
"""Marks a note on a guess that may well be wrong. In Python, such a note is also a warning."""

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Choices:
    """What the user says about a file. Whatever is None is guessed.

    Attributes
    ----------
    header
        The row that names the columns, counting from 1 and skipping blank rows; 0 for none.
    separator
        The character between cells; empty for one text on each line.
    sheet
        The name of a workbook's sheet.
    encoding
        A name that Python knows, such as "gbk".
    columns
        Names that the user expects. A row near the top that holds one is the header.
    keeps_empty_rows
        Whether a row of empty cells is data.
    """

    header: int | None = None
    separator: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    columns: tuple[str, ...] = ()
    keeps_empty_rows: bool = False

    def __post_init__(self) -> None:
        texts = (self.separator, self.sheet, self.encoding)
        are_strings = all(isinstance(text, str | None) for text in texts)
        if not (are_strings and isinstance(self.header, Integral | None)):
            raise InputError("Give the header as a row's number, and the other choices as strings.")


@dataclass(frozen=True)
class Layout:
    """A grid's header cells (all empty if it has no header), and how many rows precede its data."""

    header: list[str]
    n_skipped: int
    notes: list[str]

    @property
    def names(self) -> list[str]:
        """A distinct name for each column."""
        return unique_names(self.header) if self.n_skipped or len(self.header) > 1 else ["text"]

    @property
    def unnamed(self) -> set[str]:
        """The columns that are not worth keeping if they turn out empty."""
        pairs = zip(self.names, self.header, strict=True)
        return {name for name, cell in pairs if not cell.strip()} - {"text"}


def find_layout(rows: Rows, name: str, choices: Choices, gaps: Sequence[bool]) -> Layout:
    """A grid's layout, from its first non-blank rows and whether a blank one follows each."""
    if not rows:
        raise InputError(f"{name} is empty. It needs at least one row.")
    limits.check_shape(0, max(map(len, rows)), name)
    header, is_sure = choices.header, True
    if header is None and not (header := named_header(rows, choices.columns)):
        header, is_sure = _unnamed_header(rows, gaps)
    if not 0 <= header <= len(rows):
        raise InputError(f"The header of {name} must be one of its first {len(rows)} rows.")
    notes = [] if header else ["No header was found, so the first row is data."]
    if header > 1:
        notes = [f"Row {header} was read as the header, and what is above it as a title."]
    if not is_sure:
        cells = spelled(filter(None, rows[max(header - 1, 0)]))
        role = "the header, but may be data" if header else "data, but may be the header"
        notes = [f"Row {header or 1} ({cells}) was read as {role}. {how_to_choose('header')}"]
    return Layout(list(rows[header - 1]) if header else [""] * usual_width(rows), header, notes)


def how_to_choose(choice: str) -> str:
    """The sentence that names the controls for one of the `Choices`."""
    return (
        f'{IF_WRONG}, choose the {choice} under "Read it another way", with --{choice}, or with '
        f"wscore.Choices({choice}=...)."
    )


def named_header(rows: Rows, expected: Sequence[str] = ()) -> int:
    """The first row with two usual names that do not recur, or an expected one, from 1; or 0."""
    top, keys = list(enumerate(rows[:MOST_TITLE_ROWS])), set(map(class_key, expected))
    for at, row in top:
        usual = [place for place, cell in enumerate(row) if _is_usual_name(cell)]
        if len(usual) > 1 and not any(_recurs(row[p], _below(rows, at, p)) for p in usual[:5]):
            return at + 1
    return next((at + 1 for at, row in top if keys and keys & set(map(class_key, row))), 0)


def usual_width(rows: Rows) -> int:
    """The commonest number of cells in a row; the larger on a tie."""
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def is_text_name(cell: str) -> bool:
    """Whether a cell, alone on its row, heads a column of texts."""
    return class_key(cell).removesuffix("s") in TEXT_NAMES


def repeats(cells: Sequence[str]) -> bool:
    """Whether cells are numbers, or are short and repeat, as labels do."""
    if all(_form(cell) == "number" for cell in cells):
        return True
    are_short = all(len(cell.strip()) <= 40 for cell in cells)
    return are_short and len(set(map(class_key, set(cells)))) <= 0.7 * len(cells)


def _unnamed_header(rows: Rows, gaps: Sequence[bool]) -> tuple[int, bool]:
    """The row whose cells are least like those below them, from 1, or 0; and whether that is sure.

    A title is narrower than the table, so the header is no later than the first full row. In one
    column, only a blank row or a usual name tells where a title ends.
    """
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    if max(map(len, filled)) > 1:
        full = max(usual_width(filled), 2)
        last = next(at for at, cells in enumerate(filled) if len(cells) >= full)
        score, at = max((_score(rows, at), at) for at in range(min(last, MOST_TITLE_ROWS) + 1))
        is_data = score < 0 and not any(map(_is_usual_name, rows[at]))
        return (at + 1) * (score > 0), is_data or score > 1
    cells = ["".join(cells) for cells in filled]
    for at, cell in enumerate(cells[:4]):
        if is_text_name(cell) or class_key(cell).removesuffix("s") in _SURVEY_NAMES:
            return at + 1, True
    at = next((at for at, is_gap in enumerate(gaps[:3], 1) if is_gap), len(cells))
    if at < len(cells) and _TITLE.fullmatch(cells[0]) and _vote(cells[at], cells[at + 1 :]) > 0:
        return at + 1, False
    # "Antwort" and "Customer feedback" head a column, whereas "Great movie" may be a text.
    vote, is_name = _vote(cells[0], cells[1:]), _is_usual_name(cells[0], " ")
    return int(vote > 0 and (vote > 2 or is_name or _form(cells[0]) == "word")), not 0 < vote < 3


def _score(rows: Rows, at: int) -> int:
    """The votes of a row's cells on whether it is the header."""
    row = [cell.strip() for cell in rows[at]]
    columns = [_below(rows, at, place) for place in range(min(max(len(row), 2), 50))]
    # pandas numbers the columns of a table that has no names, after an empty cell for its index.
    numbers = row[1:] if row[:1] == [""] else row
    if len(numbers) > 1 and numbers == [str(place) for place in range(len(numbers))]:
        cells = {cell for column in columns for cell in column}
        if row[0] == "" or numbers[-1] not in cells or set(map(_form, cells)) != {"number"}:
            return 2
    return sum(map(_vote, [*row, ""], columns)) + (row[:1] == [""] and bool(columns[0]))


def _vote(cell: str, below: list[str]) -> int:
    """From 3, if a cell surely names those below it, to -3, if it is surely one of them."""
    form, forms = _form(cell), Counter(map(_form, below))
    if not cell:
        return -bool(below)
    if cell.startswith("__label__") or _recurs(cell, below):
        return -3
    if set(forms) == {"number"}:
        return -1 if form == "number" else 3
    if len(below) > 1 and all(_CODE.fullmatch(one[:40]) for one in below):
        return -1 if _CODE.fullmatch(cell[:40]) else 3
    if _is_usual_name(cell) or (form == "word" and "_" in cell and "_" not in "".join(below)):
        return 3
    # If few of a column's labels occur just once, one more that does is a name.
    if below and repeats(below):
        return 2 * (list(Counter(below).values()).count(1) <= len(below) / 20)
    is_rare = forms[form] <= len(below) / 5
    if form in ("sentence", "number") or (form == "question" and not is_rare):
        return -2
    return int(is_rare and bool(below or _is_usual_name(cell, " ")))


def _form(cell: str) -> str:
    """A "number", a "word", a "phrase" of a few words, a survey's "question", or a "sentence"."""
    cell = cell.strip()
    if NUMBER.fullmatch(cell):
        return "number"
    if cell.endswith(("?", ":", "？")) and len(cell) <= 80:
        return "question"
    if len(cell.encode()) > 30 or len(cell.split()) > 3 or re.search(r"^\d|[,!，。！]|\.$", cell):
        return "sentence"
    # Scripts without capitals may not mark where words end.
    return "word" if cell.isidentifier() and cell.lower() != cell.upper() else "phrase"


def _below(rows: Rows, at: int, place: int) -> list[str]:
    """The filled cells under one cell, apart from those in repeats of its row."""
    cells = (row[place].strip() for row in rows[at + 1 :] if place < len(row) and row != rows[at])
    return [cell for cell in cells if cell]


def _recurs(cell: str, below: list[str]) -> bool:
    """Whether a cell is one of a column's values. A lone copy of a usual name may be a text."""
    may_recur = not _is_usual_name(cell) or repeats([cell, *below])
    return may_recur and class_key(cell) in map(class_key, set(below))


def _is_usual_name(cell: str, space: str = "") -> bool:
    """Whether a cell is a name such as `text` or `v1`; or, with `space`, `Review text`."""
    if len(cell) > 30 or re.fullmatch(r"(?i)(column|col|lf|v)[ _]?[0-9]+", cell.strip()):
        return len(cell) <= 30
    words = name_words(cell) if space or " " not in cell.strip() else []
    return 0 < len(words) <= 2 and words[-1] in _USUAL_NAMES and _form(cell) != "sentence"
