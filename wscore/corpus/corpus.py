"""The rows being labeled, with their gold labels and their held-out part."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wscore import limits
from wscore.corpus.cells import as_text, cell_text, text_bytes
from wscore.corpus.classes import sorted_classes
from wscore.corpus.columns import Columns, guess_columns
from wscore.corpus.fingerprint import fingerprint
from wscore.corpus.gold import Gold, read_gold
from wscore.corpus.labeling_tools import with_tool_labels
from wscore.corpus.layout import Choices
from wscore.corpus.opening import file_name
from wscore.corpus.parts import row_numbers
from wscore.corpus.questions import GuessWarning, open_questions
from wscore.corpus.sources import append_test, source_table
from wscore.corpus.splits import marked_as_test, stratified_fifth
from wscore.errors import InputError
from wscore.formats import spelled
from wscore.memo import cached_property

_ANSWERS = {
    "empty": "It was read as unlabeled. Give unknown=[''] if it is, or unknown=[] for no tag.",
    "label": "Give label_column={values[0]!r} if it does, or label_column=''.",
    "unknown": "It was read as a class. Give unknown={values!r} if it is none, or unknown=[].",
}


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """A table of texts. Immutable, and equal to any corpus with the same content.

    Attributes
    ----------
    table
        Every row, with its own columns.
    example
        The slug of the packaged example that this is, if it is one.
    source
        If the rows of a test file follow: the number of rows before them, and those rows' columns.
    texts
        (n_rows,) large_string array with no nulls.
    classes, gold
        The gold classes, which may be none, and each row's position among them. That is -1 for a
        row with no label or with several.
    """

    table: pa.Table
    columns: Columns
    name: str = ""
    example: str | None = None
    source: tuple[int, Sequence[str]] | None = None
    texts: pa.Array = field(init=False)
    classes: tuple[str, ...] = field(init=False)
    gold: np.ndarray = field(init=False)
    _labels: Gold = field(init=False)

    def __post_init__(self) -> None:
        table, columns, name = self.table, self.columns, self.name or "the corpus"
        _check_table(table, columns, name)
        texts = as_text(table[columns.text])
        check_text_lengths(texts, name)
        labels = read_gold(table, columns)
        gold = _read_only(labels.only_class())
        vars(self).update(texts=texts, classes=labels.classes, gold=gold, _labels=labels)

    @property
    def class_order(self) -> tuple[str, ...]:
        """The classes as the user or the source numbers them. If empty, classes are sorted."""
        return self._labels.order

    @cached_property
    def multi_label(self) -> bool:
        """Whether some row has several gold classes."""
        return bool((self._labels.tags.sum(axis=1) > 1).any())

    @cached_property
    def tags(self) -> np.ndarray:
        """(n_rows, n_classes) whether the row's gold labels include the class."""
        return _read_only(self._labels.tags[self._labels.cells])

    @cached_property
    def has_gold(self) -> np.ndarray:
        """(n_rows,) whether the row's classes are known. With `multi_label`, they may be none."""
        return _read_only(self._labels.known[self._labels.cells])

    @cached_property
    def row_numbers(self) -> np.ndarray:
        """(n_rows,) what to call each row: its number in the worksheet, or else counting from 1."""
        return _read_only(row_numbers(self.table))

    @property
    def n_rows(self) -> int:
        """The number of rows, a test file's included."""
        return self.table.num_rows

    @property
    def n_source_rows(self) -> int:
        """The number of rows, a test file's excluded."""
        return self.source[0] if self.source else self.n_rows

    @property
    def source_table(self) -> pa.Table:
        """The first file's rows, with exactly its own columns."""
        if not self.source:
            return self.table
        return self.table.slice(0, self.source[0]).select(list(self.source[1]))

    @cached_property
    def held_out(self) -> np.ndarray:
        """(n_rows,) whether the row is kept for scoring.

        These are a test file's rows; or else the split column's test rows, if some have gold labels
        and other rows remain; or else a stratified fifth of the rows with gold labels.
        """
        return _read_only(self._choose_held_out())

    def _choose_held_out(self) -> np.ndarray:
        if self.source or not self.classes:
            return np.arange(self.n_rows) >= self.n_source_rows
        if self.columns.split:
            test = marked_as_test(self.table[self.columns.split])
            if self.has_gold[test].any() and not test.all():
                return test
        return stratified_fifth(self.texts, self._labels.strata())

    @cached_property
    def key(self) -> str:
        """A fingerprint of all that an export or a page can show, the same on every machine."""
        # A setting that is not in use leaves no trace, so that stored corpora keep their keys.
        roles = asdict(self.columns) | {"order": self.class_order}
        always = ("text", "label", "split", "minus_one_is_class")
        roles = {name: value for name, value in roles.items() if value or name in always}
        if self.columns.unknown == () and self.multi_label:  # an empty cell may then have no tag
            roles["unknown"] = ()
        return fingerprint(self.table, self.texts, roles, self.source)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Corpus) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return f"Corpus({self.name!r}, n_rows={self.n_rows}, classes={self.classes})"


def load_corpus(
    source: Any,
    *,
    test: Any = None,
    text_column: str | None = None,
    label_column: str | None = None,
    split_column: str | None = None,
    classes: Sequence[str] | None = None,
    unknown: Sequence[str] | None = None,
    label_separator: str | None = None,
    choices: Choices | None = None,
) -> Corpus:
    """Read a file, a WRENCH folder or zip, a DataFrame, an Arrow table or a list of texts.

    Columns that are not named are guessed; an empty `label_column` or `split_column` says that
    there is none. The rows of `test` follow those of `source`, and are the held-out ones.
    `choices` overrules what the reader guesses about both files, such as their encoding.

    `classes` states the order of the classes, which labels and votes may then give by number.
    `unknown` lists the labels that mean unknown, such as "NA". `label_separator` sets several
    labels apart in a cell; an empty one says that each cell is one label. What is left open, and
    cannot be guessed, gives a `GuessWarning`.

    >>> load_corpus({"text": ["good", "bad"], "label": ["Yes", "no"]}).classes
    ('no', 'Yes')
    """
    named = (text_column, label_column, split_column)
    if not all(isinstance(name, str | None) for name in (*named, label_separator)):
        raise InputError("Give each column's name, and label_separator, as a string.")
    if not isinstance(choices, Choices | None):
        raise InputError("Give choices as in wscore.Choices(header=2, separator=';').")
    choices = replace(choices or Choices(), columns=tuple(filter(None, named)))
    table = with_tool_labels(source_table(source, choices))
    if test is None:
        own, columns = None, guess_columns(table, *named)
    else:
        own = (table.num_rows, tuple(table.column_names))
        table, columns = append_test(
            table, with_tool_labels(source_table(test, choices)), text_column, label_column
        )
    columns = replace(columns, order=_stated_order(classes), unknown=_unknown_labels(unknown))
    if label_separator is not None:
        columns = replace(columns, separator=label_separator or None)
    corpus = Corpus(table, columns, file_name(source), source=own)
    _check_classes(corpus)
    for question in open_questions(corpus, label_stated=label_column is not None):
        answer = _ANSWERS[question.kind].format(values=list(question.values))
        warnings.warn(f"{question.text} {answer}", GuessWarning, stacklevel=2)
    return corpus


def with_columns(corpus: Corpus, added: dict[str, pa.Array]) -> Corpus:
    """The corpus with more columns, whose names must be new."""
    fields = [*corpus.table.schema, *(pa.field(name, cells.type) for name, cells in added.items())]
    table = pa.table([*corpus.table.columns, *added.values()], schema=pa.schema(fields))
    return replace(corpus, table=table, example=None)


def check_text_lengths(texts: pa.Array, name: str) -> None:
    """Refuse a text that is past the limit."""
    # A text has no more characters than bytes, and its bytes are already counted.
    if np.diff(text_bytes(texts)[0]).max(initial=0) > limits.MAX_TEXT_CHARACTERS:
        lengths = pc.utf8_length(texts).to_numpy()
        row = int(lengths.argmax())
        what = f"characters in row {row + 1:,} of {name}"
        advice = f"Split that text, which begins {texts[row].as_py()[:30]!r}."
        limits.check_limit(lengths[row], limits.MAX_TEXT_CHARACTERS, what, advice)


def _stated_order(classes: Any) -> tuple[str, ...]:
    if classes is None:
        return ()
    if isinstance(classes, str | set | frozenset | Mapping) or not np.iterable(classes):
        raise InputError("Give classes as a list of names, in the order of their numbers.")
    return sorted_classes((), first=classes)


def _unknown_labels(labels: Any) -> tuple[str, ...] | None:
    if labels is None:
        return None
    labels = list(labels) if np.iterable(labels) and not isinstance(labels, str) else [labels]
    return sorted_classes((), first=labels) + ("",) * ("" in map(cell_text, labels))


def _check_classes(corpus: Corpus) -> None:
    """Refuse labels beyond the stated classes, and a test file that shares no class."""
    columns, n_own = corpus.columns, corpus.n_source_rows
    if columns.order and (others := corpus.classes[len(corpus.class_order) :]):
        raise InputError(
            f"The column {columns.label!r} has {spelled(others)}, but the classes are given as "
            f"{spelled(columns.order)}, numbered from 0. List every class, or mark those unknown."
        )
    ours, theirs = map(corpus._labels.classes_in, (slice(n_own), slice(n_own, None)))
    if len(ours) > 1 and theirs and set(ours).isdisjoint(theirs):
        raise InputError(
            f"The training labels are {spelled(ours)}, but the test labels are {spelled(theirs)}. "
            "Use the same class names in both."
        )


def _read_only(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array


def _check_table(table: pa.Table, columns: Columns, name: str) -> None:
    if not table.num_rows:
        raise InputError(f"There are no rows in {name}. It needs at least one text.")
    limits.check_shape(table.num_rows, table.num_columns, name)
    for column in (columns.text, columns.label, columns.split):
        if column is not None and table.column_names.count(column) != 1:
            raise InputError(f"There must be exactly one column named {column!r} in {name}.")
