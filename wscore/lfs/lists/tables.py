"""Rules in rows of cells, whether or not a header says which cell is what."""

from collections import Counter
from collections.abc import Iterator, Sequence

from wscore.corpus.classes import class_key
from wscore.corpus.columns import USUAL_CLASSES
from wscore.corpus.layout import MOST_TITLE_ROWS
from wscore.errors import InputError
from wscore.lfs.lists.cells import is_list, keywords, pattern_in, unquoted
from wscore.lfs.lists.entries import Entry, Row, rules
from wscore.lfs.lists.fates import SWITCHES
from wscore.lfs.lists.headers import PATTERN_ROLES, columns_like, header_roles, names_label_column

_TOO_WIDE = "has more cells than the header. Put quotes around its pattern."
NEEDS_HEADER = "The list needs a header that names the columns 'pattern' and 'label'."


def table_entries(
    rows: Sequence[Row], classes: Sequence[str], default: str = "", joiner: str = ", "
) -> Iterator[Entry]:
    """The rules in non-blank rows. `joiner` puts a pattern back together that a comma has cut."""
    known = set(map(class_key, classes)) | USUAL_CLASSES
    for at, row in enumerate(rows[:MOST_TITLE_ROWS]):
        roles = header_roles(row.cells, needs_label=not default)
        if roles or (_names_classes(row, known) and not any(len(r.cells) > 1 for r in rows[:at])):
            yield from (Entry(title, skipped="Title") for title in rows[:at])
            yield Entry(row, skipped="Header")
            if roles:
                yield from _under_header(row, roles, rows[at + 1 :], known, default, joiner)
            else:
                yield from _class_columns(row, rows[at + 1 :])
            return
    yield from _headerless(rows, known, default, joiner)


def _names_classes(row: Row, known: set[str]) -> bool:
    return len(row.cells) > 1 and len(known & set(map(class_key, row.cells))) == len(row.cells)


def _class_columns(header: Row, rows: Sequence[Row]) -> Iterator[Entry]:
    """A column for each class, with its keywords below."""
    for row in rows:
        if len(row.cells) > len(header.cells):
            yield Entry(row, problem="has more cells than there are classes above it.")
        for label, cell in zip(header.cells, row.cells, strict=False):
            yield from rules(row, keywords(cell), label) if cell else ()


def _under_header(
    header: Row,
    roles: dict[str, int],
    rows: Sequence[Row],
    known: set[str],
    default: str,
    joiner: str,
) -> Iterator[Entry]:
    width = len(header.cells)
    main = next(role for role in PATTERN_ROLES if role in roles)
    wide, more = roles[main], columns_like(header.cells, roles[main])
    fitting = (row for row in rows if roles.get("label", width) < len(row.cells) <= width)
    known = known | {class_key(row.cells[roles["label"]]) for row in fitting}
    for row in rows:
        cells, surplus = row.cells + [""] * (width - len(row.cells)), len(row.cells) - width
        if surplus > 0:  # the pattern holds the separator, and has no quotes around it
            cells[wide : wide + surplus + 1] = [joiner.join(cells[wide : wide + surplus + 1])]
        fields = {role: cells[at] for role, at in roles.items()}
        label = fields["label"] = unquoted(fields.get("label", "")) or default
        if row.cells == header.cells:
            yield Entry(row, skipped="Header")
        elif surplus > 0 and not (default or "keywords" in roles or class_key(label) in known):
            yield Entry(row, problem=_TOO_WIDE)
        else:
            first, *rest = [cells[at] for at in (wide, *more) if cells[at]] or [""]
            yield from _entries(row, fields | {main: first})
            for cell in rest:
                yield from _entries(row, fields | {main: cell, "name": ""})


def _entries(row: Row, fields: dict[str, str]) -> list[Entry]:
    """The rules of a row. Its keywords are one rule each, unless they are a list or have a name."""
    role = next((role for role in PATTERN_ROLES if fields.get(role)), "pattern")
    cell = fields.get(role, "")
    try:
        if role == "regex" and not is_list(cell):
            patterns = [cell if cell.startswith("/") and cell.endswith("/") else f"/{cell}/"]
        elif role == "keywords" and not is_list(cell):
            patterns = [" OR ".join(keywords(cell))] if fields.get("name") else keywords(cell)
        else:
            patterns = [pattern_in(cell)]
        if cell and (exceptions := fields.get("exceptions", "")) not in ("", "[]"):
            patterns = [_unless(pattern, exceptions) for pattern in patterns]
    except InputError as error:
        return [Entry(row, problem=f"cannot be read. {error}")]
    return [Entry(row, fields | {"pattern": pattern}) for pattern in patterns]


def _unless(pattern: str, exceptions: str) -> str:
    """The pattern, but not on the texts that hold one of a cell's keywords."""
    if class_key(exceptions) in SWITCHES:
        raise InputError(f"Its exceptions must be keywords, not {exceptions!r}.")
    return f"({pattern}) AND NOT ({' OR '.join(keywords(exceptions))})"


def _headerless(rows: Sequence[Row], known: set[str], default: str, joiner: str) -> Iterator[Entry]:
    full = [row.cells for row in rows if len(row.cells) > 1]
    place = class_place(full, known)
    if place is None and any("" in cells for cells in full[1:]) and all(full[0]):
        yield Entry(rows[0], skipped="Header")
        yield from _class_columns(rows[0], rows[1:])
        return
    if place is None and not default and len(full) > 1 and min(map(len, full)) > 2:
        raise InputError(f"It is not clear which cell of each line is the class. {NEEDS_HEADER}")
    if place is None:
        place = 0 if _ends_in_lists(full) else 1 if joiner == "\t" else -1
    labels = Counter(class_key(unquoted(cells[place])) for cells in full)
    others_repeat = len(labels) > 1 and len(full) - 1 >= max(2 * (len(labels) - 1), 3)
    for row in rows:
        cells = row.cells
        label = unquoted(cells[place]) if len(cells) > 1 else default
        is_alone = labels[class_key(label)] == 1 and class_key(label) not in known
        # Among many rules, a class that only the first has is more likely a column's name.
        if row is rows[0] and is_alone and (others_repeat or names_label_column(label)):
            yield Entry(row, problem=f"may be a header or a rule. {NEEDS_HEADER}")
        elif len(cells) == 1:
            yield from rules(row, keywords(cells[0]) if default else cells, label)
        elif place == 0 and labels.total() == len(labels):  # each class with its keywords
            words = [word for cell in cells[1:] if cell for word in keywords(cell)]
            yield from rules(row, words, label)
        else:
            pattern = cells[1] if place == 0 else cells[0]
            if place == -1 and len(cells) > 2:  # a first cell of digits numbers the rule
                own = cells[cells[0].isdecimal() and joiner != ", " : -1]
                pattern = own[0] if joiner == "\t" else joiner.join(own)
            yield from _entries(row, {"pattern": pattern, "label": label or default})


def _ends_in_lists(rows: Sequence[Sequence[str]]) -> bool:
    """Whether most rows list keywords in their second cell, and none does in its first."""
    n_first, n_second = (sum("," in cells[at] for cells in rows) for at in (0, 1))
    return not n_first and 2 * n_second > len(rows)


def class_place(rows: Sequence[Sequence[str]], known: set[str]) -> int | None:
    """The class is last (-1), first (0) or second (1), by known classes and then by repeats."""

    def evidence(place: int) -> tuple[int, bool, bool]:
        keys = [class_key(unquoted(cells[place])) for cells in rows]
        n_known, distinct = sum(key in known for key in keys), set(keys) - {""}
        repeats = len(distinct) < len(keys) - keys.count("")
        # A note may be the same on every line, which says less than a few values that repeat.
        return n_known, repeats and 1 < len(distinct) <= 0.7 * len(keys), repeats

    # With three cells on every line, the last is more likely a note than the class.
    places = (1, 0, -1) if all(len(cells) > 2 for cells in rows) else (-1, 1, 0)
    place = max(places, key=evidence)
    return place if any(evidence(place)) else None
