"""Labeling a file of any size, one part at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from wscore.corpus.layout import Choices
from wscore.corpus.parts import reading_notes
from wscore.corpus.table import Progress, iter_tables
from wscore.errors import InputError, require
from wscore.export.drift import Counts, drift_notes
from wscore.export.label_columns import renaming_notes
from wscore.export.new_texts import column_name
from wscore.export.writers import (
    write_tables,
)

if TYPE_CHECKING:
    from wscore.export.labeler import Labeler


@dataclass
class Written:
    """What the rows that were labeled so far got, and what the user should know about them."""

    counts: Counts
    notes: list[str] = field(default_factory=list)

    @property
    def n_rows(self) -> int:
        """All the rows."""
        return self.counts.n_rows

    @property
    def n_labeled(self) -> int:
        """The rows that got a label."""
        return self.counts.n_labeled


def label_file(
    labeler: Labeler,
    source: str | Path,
    target: str | Path,
    text_column: str | None,
    choices: Choices | None,
    progress: Progress | None,
) -> Written:
    """See `Labeler.label_file`."""
    if not isinstance(source, str | Path):
        raise InputError("label_file takes a path. Give rows in memory to label(rows).")
    choices = Choices() if choices is None else choices
    require(choices, Choices, "`choices`", "Give it as in wscore.Choices(header=2).")
    if progress is not None and not callable(progress):
        raise InputError("`progress` must be a function of the rows done and their total.")
    choices = replace(choices, columns=(column_name(text_column) or labeler.text_column,))
    parts, written = labeled_parts(labeler, iter_tables(source, choices, progress), text_column)
    notes = write_tables(parts, target)
    return replace(written, notes=written.notes + notes)


def labeled_parts(
    labeler: Labeler, tables: Iterable[pa.Table], text_column: str | None
) -> tuple[Iterator[pa.Table], Written]:
    """The tables, labeled one at a time, and an account that is complete after the last."""
    written = Written(Counts(0, 0, 0, (0,) * len(labeler.classes)))

    def label(table: pa.Table) -> pa.Table:
        labeled = labeler.apply(table, text_column)
        rows = labeler.with_labels(table, labeled)
        written.counts += labeled.counts
        written.notes = [
            *reading_notes(table),
            *labeled.texts.notes,
            *drift_notes(labeler.fitted_on, written.counts, labeler.classes),
            *renaming_notes(table, rows),
        ]
        return rows

    return map(label, tables), written
