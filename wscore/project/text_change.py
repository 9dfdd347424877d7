"""The account of a change to a project's texts, for the user to read before it happens."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from wscore.corpus.corpus import Corpus
from wscore.formats import counted
from wscore.project.own_labels import Labels, OwnLabel
from wscore.project.project import Project
from wscore.project.row_matching import UNMATCHED, match_rest


class LostLabel(NamedTuple):
    """A hand label that cannot follow its row."""

    text: str
    label: str
    reason: str


@dataclass(frozen=True)
class TextChange:
    """A project with other texts, and how it differs from the one before.

    `n_new`, `n_changed` and `n_same` count the new file's rows, and `n_gone` the project's.
    """

    project: Project
    n_new: int
    n_changed: int
    n_same: int
    n_gone: int
    lost_labels: tuple[LostLabel, ...]
    notes: tuple[str, ...]

    @property
    def n_labels_kept(self) -> int:
        """How many hand labels follow their rows."""
        return len(self.project.own_labels)

    def lines(self) -> list[str]:
        """The account in plain sentences."""
        lines = [
            f"{counted(self.n_new, 'row')} new, {self.n_changed:,} changed, {self.n_gone:,} gone "
            f"and {self.n_same:,} the same."
        ]
        if self.lost_labels:
            lost = counted(len(self.lost_labels), "hand label")
            lines.append(f"{lost} cannot follow, and {self.n_labels_kept:,} can.")
        elif self.n_labels_kept:
            lines.append(f"Every hand label follows its row ({self.n_labels_kept:,} in all).")
        return [*lines, *self.notes]


def follow_labels(
    project: Project, corpus: Corpus, moves: np.ndarray
) -> tuple[Labels, tuple[LostLabel, ...], list[str]]:
    """The hand labels at their rows in `corpus`, those that are lost, and anything to remark on.

    `moves` holds each old row's new position, or -1. If a row is gone but a copy of its text is
    there without a label, the label goes to the copy.
    """
    old, labels = project.corpus, project.own_labels
    rows = np.array([own.row for own in labels], int)
    texts = old.texts.take(rows)
    targets = match_rest(moves[rows], corpus.texts, texts)
    follows = targets != UNMATCHED
    kept = tuple(replace(labels[at], row=int(targets[at])) for at in np.flatnonzero(follows))
    gone = texts.filter(~follows)
    has_copy = pc.is_in(gone, corpus.texts).to_pylist() if len(gone) else []
    lost = map(_lost, compress(labels, ~follows), gone.to_pylist(), has_copy)
    n_changed = pc.equal(texts.filter(follows), corpus.texts.take(targets[follows])).false_count
    changed = counted(n_changed, "hand label")
    notes = [f"The text has changed under {changed}, which may need another look."]
    return kept, tuple(lost), notes if n_changed else []


def _lost(own: OwnLabel, text: str, has_copy: bool) -> LostLabel:
    label = ", ".join(own.names) or ("no tag" if own.known else "can't tell")
    copies = "Its row is gone, and the copies of its text have labels of their own."
    return LostLabel(text, label, copies if has_copy else "Its text is gone.")
