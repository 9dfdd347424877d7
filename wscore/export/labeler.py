"""Applying a project's rules and fitted models to new texts."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa

from wscore.corpus.cells import as_text
from wscore.corpus.classes import class_key
from wscore.corpus.columns import Columns
from wscore.corpus.corpus import check_text_lengths
from wscore.corpus.labeling_tools import with_tool_labels
from wscore.corpus.layout import Choices
from wscore.corpus.sources import source_table
from wscore.corpus.table import Progress
from wscore.errors import InputError
from wscore.export.drift import Counts
from wscore.export.functions import (
    Function,
    Functions,
    matched_functions,
    with_function_votes,
)
from wscore.export.label_columns import gold_or_predicted, with_labels
from wscore.export.label_stream import Written, label_file
from wscore.export.new_texts import NewTexts, find_texts
from wscore.export.predictor import Prediction, Predictor
from wscore.lfs.lf import LF
from wscore.lfs.pattern import needed_columns
from wscore.memo import cached_property
from wscore.models.base import Model
from wscore.project.decision import Decision, by_tag, decide
from wscore.votes import Votes

if TYPE_CHECKING:
    from wscore.embeddings.embedder import Embedder
    from wscore.project.project import Project


class MissingVotesWarning(UserWarning):
    """The input lacks a column of votes that the labeler was fitted with."""


class Labeled(NamedTuple):
    """A labeler's results for a table."""

    texts: NewTexts
    votes: Votes
    predictions: list[Prediction]  # one for each predictor
    proba: np.ndarray
    decision: Decision

    @property
    def counts(self) -> Counts:
        """How many rows have a vote, a label and each class."""
        return Counts.of(self.votes.covered, self.decision.answered, self.decision.tags)


@dataclass(frozen=True, eq=False, repr=False)
class Labeler:
    """The LFs and the fitted models of a project, without its texts.

    A row's label depends on that row alone, so it is the same however the input is cut into parts.

    Attributes
    ----------
    columns
        Where the project had its texts and gold labels, and how it read those.
    predictors
        One, or with `multi_label` one for each class.
    fitted_on
        What the labeler gives for the project's own rows, to compare new texts with.
    percent_columns
        The columns of confidences that ran from 0 to 100 in the project.
    functions
        By the name of its LF, each Python function that is run on new texts.
    """

    lfs: tuple[LF, ...]
    classes: tuple[str, ...]
    columns: Columns
    predictors: tuple[Predictor, ...]
    multi_label: bool
    min_confidence: float
    embedder: Embedder | None
    fitted_on: Counts
    percent_columns: tuple[str, ...]
    functions: Mapping[str, Function] = field(default_factory=dict)

    @classmethod
    def from_project(cls, project: Project, functions: Functions = ()) -> Labeler:
        """Fit the project's models on its training rows. See `with_functions` for `functions`."""
        # Imported here, so that a labeler from a file opens without the code that fits one.
        from wscore.export.fitted_labeler import labeler_of
        from wscore.project.evaluation import Evaluation

        return labeler_of(Evaluation(project)).with_functions(functions)

    def with_functions(self, functions: Functions) -> Labeler:
        """The labeler that runs the functions given to `wscore.with_functions` on new texts too.

        They are matched to their LFs by name. A dict from LF name to function states the match.
        """
        return replace(self, functions={**self.functions, **matched_functions(functions, self.lfs)})

    @property
    def classes_(self) -> np.ndarray:
        """The classes, in the order of `predict_proba`'s columns."""
        return np.array(self.classes)

    @property
    def text_column(self) -> str:
        """The column that held the project's texts."""
        return self.columns.text

    @property
    def model(self) -> Model:
        """The label model."""
        if self.multi_label:
            raise InputError("A multi-label labeler has a label model for each tag.")
        return self.predictors[0].model

    def label(self, rows: Any, text_column: str | None = None) -> pa.Table:
        """A table or a list of texts, with the columns of `labels_table` added."""
        table = source_table(rows)
        table = with_tool_labels(table) if isinstance(rows, str | Path) else table
        return self.with_labels(table, self._apply_and_warn(table, text_column))

    def predict(self, rows: Any, text_column: str | None = None) -> np.ndarray:
        """(n_rows,) each row's class, which is "" where `label` leaves it blank.

        With `multi_label`, (n_rows, n_classes) 1 for each class of the row and 0 for the others.
        """
        decision = self._apply_and_warn(_table_of(rows), text_column).decision
        if self.multi_label:
            return decision.tags.astype(int)
        return np.array([*self.classes, ""])[decision.predicted]

    def predict_proba(self, rows: Any, text_column: str | None = None) -> np.ndarray:
        """(n_rows, n_classes) probabilities. With `multi_label`, each class has its own."""
        return self._apply_and_warn(_table_of(rows), text_column).proba

    def label_file(
        self,
        source: str | Path,
        target: str | Path,
        text_column: str | None = None,
        choices: Choices | None = None,
        progress: Progress | None = None,
    ) -> Written:
        """Stream a file of any size through `label`. The target appears whole or not at all."""
        return label_file(self, source, target, text_column, choices, progress)

    def read(
        self, table: pa.Table, text_column: str | None = None, texts_only: bool = False
    ) -> NewTexts:
        """A table as the LFs see it. An LF whose column of votes is missing abstains.

        With `texts_only`, so does one with a condition on a missing column.
        """
        text_column = find_texts(table, text_column, self.text_column)
        texts = as_text(table[text_column])
        check_text_lengths(texts, "this part of the input")
        table = with_function_votes(table, text_column, self.functions, self.lfs, self.classes)
        present = set(map(class_key, table.column_names))
        silent = [
            lf.name
            for lf, needed in self._reading_columns
            if (lf.column or texts_only) and not needed <= present
        ]
        return NewTexts(texts, table, self.embedder, dict.fromkeys(silent), self.percent_columns)

    def apply(
        self, table: pa.Table, text_column: str | None = None, texts_only: bool = False
    ) -> Labeled:
        """Every stage's results for a table. The arguments are those of `read`."""
        texts = self.read(table, text_column, texts_only)
        predictions = [predictor.predict(texts) for predictor in self.predictors]
        if self.multi_label:
            votes = texts.votes(self.lfs, self.classes)
            proba, labeled = by_tag([(one.proba, one.labeled) for one in predictions])
        else:
            votes, _, proba, labeled = predictions[0]
        decision = decide(proba, labeled, self.min_confidence, self.multi_label)
        return Labeled(texts, votes, predictions, proba, decision)

    def with_labels(self, table: pa.Table, labeled: Labeled) -> pa.Table:
        """The table with the columns that hold `apply`'s results for it."""
        decision, n_votes = labeled.decision, labeled.votes.n_votes
        # A tool's answers are not added as columns, since those would differ from part to part.
        gold = with_tool_labels(table) if self.columns.label and table.num_columns > 1 else table
        final = gold_or_predicted(gold, self.columns, self.classes, decision, self.multi_label)
        return with_labels(table, self.classes, labeled.proba, decision, n_votes, final)

    def __sklearn_tags__(self) -> Any:
        """What scikit-learn's scorers and plots ask of a classifier."""
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            "classifier",
            TargetTags(required=False),
            classifier_tags=ClassifierTags(multi_label=self.multi_label),
            requires_fit=False,
            input_tags=InputTags(two_d_array=False, string=True),
        )

    def __repr__(self) -> str:
        return f"Labeler(classes={self.classes}, n_lfs={len(self.lfs)})"

    @cached_property
    def _reading_columns(self) -> list[tuple[LF, set[str]]]:
        """The LFs that read other columns than the text, each with those columns' keys."""
        names = ([lf.column] if lf.column else needed_columns(lf.pattern) for lf in self.lfs)
        keys = (set(map(class_key, columns)) for columns in names)
        return [(lf, needed) for lf, needed in zip(self.lfs, keys, strict=True) if needed]

    def _apply_and_warn(self, table: pa.Table, text_column: str | None) -> Labeled:
        labeled = self.apply(table, text_column)
        for note in labeled.texts.notes:
            advice = "Give Python functions again with labeler.with_functions(functions)."
            warnings.warn(f"{note} {advice}", MissingVotesWarning, stacklevel=3)
        return labeled


def _table_of(rows: Any) -> pa.Table:
    return source_table([rows] if isinstance(rows, str) else rows)
