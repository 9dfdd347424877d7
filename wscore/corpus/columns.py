"""Which columns hold the text, the gold labels and the split."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wscore import limits
from wscore.corpus.cells import TEXT, as_text, is_text, spread_rows
from wscore.corpus.classes import NUMBER, class_key
from wscore.corpus.label_lists import guess_separator, label_parts
from wscore.errors import InputError
from wscore.formats import spelled

# Each list runs from the most to the least telling name.
TEXT_NAMES = (
    *("text", "review", "sentence", "message", "content", "comment", "tweet", "body", "document"),
    *("feedback", "question", "utterance", "description", "sms", "bio", "abstract", "headline"),
    *("title", "texte", "texto", "testo", "tekst", "satz", "kommentar", "commentaire"),
    *("comentario", "comentário", "текст", "文本", "内容", "评论", "テキスト", "本文", "النص"),
)
LABEL_NAMES = (
    *("label", "labels", "gold", "class", "target", "y", "sentiment", "category", "polarity"),
    *("intent", "topic", "emotion", "choice", "cats", "truth", "spam", "klasse", "kategorie"),
    *("wertung", "classe", "catégorie", "étiquette", "clase", "categoría", "categoria"),
    *("etiqueta", "sentimiento", "sentimento", "etichetta", "rótulo", "метка", "класс", "标签"),
    *("类别", "ラベル", "التصنيف"),
)
USUAL_CLASSES = frozenset({"positive", "negative", "neutral", "pos", "neg", "spam", "ham"})
SPLIT_NAMES = ("split", "set", "subset", "partition", "fold")
TEST_SPLITS = frozenset({"test", "testing", "holdout", "held out", "held-out", "heldout"})
_SPLITS = TEST_SPLITS | {"train", "training", "valid", "validation", "val", "dev", "unlabeled"}
# Words in the names of columns that repeat their values as labels do, but are no gold labels.
_NOT_GOLD = frozenset(
    {"suggestion", "status", "annotator", "agent", "exported", "predicted", "prediction", "pred"}
    | {"p", "lf", "vote", "weak", "id", "author", "user", "source", "date", "year", "lang"}
    | {"language", "country"}
)
_SAMPLE_ROWS = 2_000


@dataclass(frozen=True)
class Columns:
    """The roles of a table's columns.

    Attributes
    ----------
    minus_one_is_class
        Makes the label -1 a class where it would be read as unknown.
    separator
        What sets several labels apart in one cell, which may also be a list. None if a cell is
        one label.
    order
        The classes in the order that the user states.
    unknown
        The labels that mean unknown, besides an empty one. None if the user has not said.
    renamed
        Pairs of a label in the column and the name of its class.
    """

    text: str
    label: str | None = None
    split: str | None = None
    minus_one_is_class: bool = False
    separator: str | None = None
    order: tuple[str, ...] = ()
    unknown: tuple[str, ...] | None = None
    renamed: tuple[tuple[str, str], ...] = ()

    @property
    def names(self) -> list[str]:
        """The columns that have a role."""
        return [name for name in (self.text, self.label, self.split) if name]


def guess_columns(
    table: pa.Table, text: str | None = None, label: str | None = None, split: str | None = None
) -> Columns:
    """Fill in the roles that are not given. An empty `label` or `split` says there is none."""
    if not table.num_columns:
        raise InputError("The table is empty. It needs a column that holds the texts.")
    text, label, split = (name and find_column(table, name) for name in (text, label, split))
    free = _sample(table.drop_columns(list({name for name in (text, label, split) if name})))
    if not text:
        text = _guess_text(free, table)
        del free[text]
    if split is None:
        split = _guess_split(free)
        free.pop(split or "", None)
    if label is None:
        label = _guess_label(table, list(free))
    if label == text:
        raise InputError(f"The column {text!r} cannot hold both the texts and the labels.")
    return with_label_column(table, Columns(text, split=split or None), label or None)


def with_label_column(table: pa.Table, columns: Columns, label: str | None) -> Columns:
    """The roles with another gold column, and a guess at how its cells are written."""
    cells = _distinct(table[label]) if label else []
    keys = set(map(class_key, cells))
    # "ham." beside "ham" is a slip of the pen.
    slips = {cell: cell.strip()[:-1] for cell in cells if cell.strip().endswith((".", "。"))}
    renamed = sorted(pair for pair in slips.items() if pair[1] and class_key(pair[1]) in keys)
    separator = guess_separator(cells)
    return Columns(columns.text, label, columns.split, separator=separator, renamed=tuple(renamed))


def possible_labels(table: pa.Table, columns: Columns) -> list[str]:
    """The columns without a role that hold a few repeating values, as gold labels would."""
    names = [name for name in table.column_names if name not in columns.names]
    return [name for name in names if _may_be_gold(table, name) and _repeats(table[name])]


def find_column(table: pa.Table, name: str) -> str:
    """The table's own spelling of a column's name."""
    names = table.column_names
    if name in names:
        return name
    alike = [other for other in names if class_key(other) == class_key(name)]
    alike = alike or [other for other in names if other.endswith(f".{name}")]  # a nested field
    if len(alike) != 1:
        raise InputError(f"There is no column {name!r}. The columns are {spelled(names)}.")
    return alike[0]


def name_words(name: str) -> list[str]:
    """The lower-case words of a column's name, such as ``reviewText`` or ``gold_label``."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _by_name(names: Iterable[str], known: Sequence[str]) -> list[str]:
    """The names that are or end in a known one, the most telling first."""
    ranked = [
        (len(words) > 1, known.index(words[-1]), at, name)
        for at, name in enumerate(names)
        if (words := name_words(name)) and words[-1] in known
    ]
    return [name for *_, name in sorted(ranked)]


def _sample(table: pa.Table) -> dict[str, list[str]]:
    """Each column's filled cells in a sample of the rows."""
    most = min(_SAMPLE_ROWS, max(50, 100_000 // max(table.num_columns, 1)))
    rows = table.take(spread_rows(table.num_rows, most))
    return {
        name: [cell for cell in pc.utf8_trim_whitespace(as_text(rows[name])).to_pylist() if cell]
        for name in table.column_names
    }


def _guess_text(sample: dict[str, list[str]], table: pa.Table) -> str:
    if not sample:
        raise InputError("No column is left for the texts. Name the text column.")
    prose = {name: _prose(cells) * _holds_text(table[name]) for name, cells in sample.items()}
    richest = max(prose, key=lambda name: (class_key(name) != "label", prose[name]))
    for name in _by_name(sample, TEXT_NAMES):
        if class_key(name) == "text" or prose[name] >= prose[richest] / 5:
            return name
    return richest


def _holds_text(column: pa.ChunkedArray) -> bool:
    """Whether a column holds strings, or bytes in UTF-8, as some writers of Parquet give them."""
    try:
        return is_text(column.type) or ("binary" in str(column.type) and bool(column.cast(TEXT)))
    except pa.ArrowException:
        return False


def _prose(cells: list[str]) -> float:
    """How much language a column holds. Repeats count once; ids, dates and links count little."""
    return sum(
        len(cell.encode()) * (0.1 if cell.isascii() and not _is_wordy(cell[:200]) else 1)
        for cell in set(cells)
        if not (NUMBER.fullmatch(cell) or cell.startswith(('[{"', '{"', '[["', '["')))
    )


def _is_wordy(cell: str) -> bool:
    return cell.isalpha() or (" " in cell and cell.upper() != cell.lower())


def _guess_split(sample: dict[str, list[str]]) -> str | None:
    for name in [*_by_name(sample, SPLIT_NAMES), *sample]:
        values = {class_key(cell) for cell in set(sample[name])}
        named = class_key(name) in SPLIT_NAMES
        if (values & _SPLITS and named) or (len(values) > 1 and values <= _SPLITS):
            return name
    return None


def _guess_label(table: pa.Table, names: list[str]) -> str | None:
    """A column named like a label; or one that repeats, and has no name or has usual classes."""
    names = [name for name in names if _may_be_gold(table, name)]
    if {"predicted", "n_votes"} <= set(table.column_names):  # an export's own labels are no gold
        names = [name for name in names if not name.startswith("final_label")]
    for name in _by_name(names, LABEL_NAMES):
        if class_key(name) == "label" or 0 < len(_values(table[name])) <= limits.MAX_CLASSES:
            return name
    # A column with any other name, such as stars or channel, is no label by repeating alone.
    unnamed = [name for name in names if re.fullmatch(r"(?i)(column_|col|v)?[0-9]+", name)]
    usual = len(names) == 1 and len(_values(table[names[0]]) & USUAL_CLASSES) > 1
    if {"annotation_id", "lead_time"} <= set(table.column_names):  # Label Studio's short exports
        usual, names = True, [name for name in names if not name.endswith(("_at", "_time"))]
    repeating = [name for name in (names if usual else unnamed) if _repeats(table[name])]
    return repeating[0] if len(repeating) == 1 else None


def _may_be_gold(table: pa.Table, name: str) -> bool:
    """Whether neither a column's name nor its holding records or spans rules it out."""
    nested = pc.match_substring_regex(as_text(table[name][:_SAMPLE_ROWS]), r"^\[[\[{]")
    return _NOT_GOLD.isdisjoint(name_words(name)) and not pc.any(nested).as_py()


def _distinct(column: pa.ChunkedArray) -> list[str]:
    return as_text(column).unique()[: 20 * limits.MAX_CLASSES].to_pylist()


def _values(column: pa.ChunkedArray) -> set[str]:
    cells = _distinct(column)
    separator = guess_separator(cells)
    return {class_key(part) for cell in cells for part in label_parts(cell, separator)} - {""}


def _repeats(column: pa.ChunkedArray) -> bool:
    """Whether a column holds a few short values, each on several rows."""
    values = _values(column)
    n_filled = int(np.count_nonzero(pc.binary_length(as_text(column))))
    few = 2 <= len(values) <= min(limits.MAX_CLASSES, max(n_filled / 2, 2), n_filled - 1)
    return few and all(len(value) <= 60 for value in values)
