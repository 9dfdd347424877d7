"""Votes made elsewhere. They live in columns of the corpus, each read by an LF."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence, Sized
from typing import Any

import numpy as np
import pyarrow as pa

from wscore import limits
from wscore.corpus.cells import as_text, unique_names
from wscore.corpus.classes import class_column, class_key
from wscore.corpus.corpus import Corpus, with_columns
from wscore.corpus.parts import PART_ROWS
from wscore.errors import InputError
from wscore.formats import spelled
from wscore.lfs.columns import vote_keys
from wscore.lfs.lf import LF
from wscore.votes import ABSTAIN, Column, Votes


class Row(dict[str, Any]):
    """A row as a Python LF gets it: ``row.text`` and ``row["text"]`` both work."""

    def __getattr__(self, column: str) -> Any:
        try:
            return self[column]
        except KeyError:
            raise AttributeError(f"the row has no column {column!r}") from None

    __setattr__ = dict.__setitem__  # Snorkel's preprocessors add fields to a copy of the row


def attach_votes(corpus: Corpus, votes: Votes, classes: Sequence[str]) -> tuple[Corpus, list[LF]]:
    """Add a label matrix to a corpus. Vote ``i`` is for ``classes[i]``.

    The matrix has a row for each of the corpus's rows, with or without those of a test file.
    """
    if votes.n_rows not in (corpus.n_rows, corpus.n_source_rows):
        raise InputError(
            f"The label matrix has {votes.n_rows:,} rows, but the corpus has {corpus.n_rows:,}. "
            "Give one row of votes for each text, in the same order."
        )
    highest = int(votes.entries.classes.max(initial=ABSTAIN))
    if highest >= len(classes):
        advice = " If its classes count from 1, state the coding 'from-one'."
        error = _no_class("The label matrix holds", highest, classes)
        raise InputError(f"{error}{advice if highest == len(classes) else ''}")
    return _attach(corpus, votes.names, map(votes.column, range(votes.n_lfs)), classes)


def attach_functions(
    corpus: Corpus, functions: Sequence[Callable[[Any], Any]], classes: Sequence[str]
) -> tuple[Corpus, list[LF]]:
    """Run plain functions or Snorkel labeling functions on every row, and keep their votes.

    Each gets a `Row`, and returns a class's name or index, or -1 or None to abstain.
    """
    columns = function_columns(corpus.table, corpus.columns.text, functions, classes)
    return _attach(corpus, list(columns), columns.values(), classes)


def function_columns(
    table: pa.Table,
    text_column: str,
    functions: Sequence[Callable[[Any], Any]],
    classes: Sequence[str],
) -> dict[str, Column]:
    """Each function's votes on the rows of a table, under the function's name."""
    if not isinstance(functions, Sized):
        raise InputError("Give the labeling functions as a list, even if there is only one.")
    limits.check_limit(len(functions), limits.MAX_LFS, "labeling functions")
    names = unique_names(map(_function_name, functions))
    meanings = vote_keys(classes)
    fired: list[list[tuple[int, int]]] = [[] for _ in functions]
    for number, row in enumerate(_rows(table, text_column)):
        for function, name, votes in zip(functions, names, fired, strict=True):
            try:
                answer = function(row)
            except Exception as error:
                error.add_note(f"The labeling function {name!r} failed on row {number}.")
                raise
            if (vote := _vote(answer, name, classes, meanings)) != ABSTAIN:
                votes.append((number, vote))
    columns = (Column(*np.array(votes, np.int32).reshape(-1, 2).T) for votes in fired)
    return dict(zip(names, columns, strict=True))


def _attach(
    corpus: Corpus, names: Sequence[str], columns: Iterable[Column], classes: Sequence[str]
) -> tuple[Corpus, list[LF]]:
    limits.check_shape(corpus.n_rows, corpus.table.num_columns + len(names), "the corpus")
    added = {}
    free_names = unique_names(names, taken=corpus.table.column_names)
    for name, column in zip(free_names, columns, strict=True):
        indices = np.full(corpus.n_rows, ABSTAIN, np.int16)
        indices[column.rows] = column.classes
        added[name] = class_column(indices, classes)
    lfs = [LF(column=name, numbering=tuple(classes)) for name in added]
    return with_columns(corpus, added), lfs


def _vote(answer: Any, name: str, classes: Sequence[str], meanings: dict[str, int]) -> int:
    if answer is None:
        return ABSTAIN
    if isinstance(answer, int | np.integer) and not isinstance(answer, bool):
        vote = int(answer) if ABSTAIN <= answer < len(classes) else None
    else:
        vote = meanings.get(class_key(answer))
    if vote is None:
        raise _no_class(f"The labeling function {name!r} returned", answer, classes)
    return vote


def _no_class(subject: str, value: Any, classes: Sequence[str]) -> InputError:
    return InputError(
        f"{subject} {repr(value)[:60]}, but the classes are {spelled(classes) or 'not known yet'}. "
        "A vote must be one of those, or -1 to abstain."
    )


def _rows(table: pa.Table, text: str) -> Iterable[Row]:
    """Every row, whose text is also under `text` if no column has that name."""
    texts = as_text(table[text])
    table = table.set_column(table.column_names.index(text), text, texts)
    if "text" not in table.column_names:
        table = table.append_column("text", texts)
    return (Row(row) for batch in table.to_batches(PART_ROWS) for row in batch.to_pylist())


def _function_name(function: Callable[[Any], Any]) -> str:
    if not callable(function):
        raise InputError(f"A labeling function must be callable, but one is {function!r:.60}.")
    name = getattr(function, "name", None) or getattr(function, "__name__", "lf")
    return str(name).strip("<>")
