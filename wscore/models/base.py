"""What every label model offers: fit to votes, then class probabilities and their reasons."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from wscore.errors import InputError
from wscore.factors.definitions import Dependency
from wscore.probabilities import predicted_classes, softmax
from wscore.votes import Votes, checked_gold, require_votes


class Contribution(NamedTuple):
    """One term of a row's class scores. Only the differences between classes matter."""

    kind: Literal["class", "lf", "dependency"]
    name: str
    scores: np.ndarray  # (n_classes,)


class Model(ABC):
    """A label model. Subclasses write `_fit`, `class_scores` and `explain`.

    Attributes
    ----------
    class_balance_ : (n_classes,) the share of each class.
    estimated_accuracy_ : (n_lfs,) the chance that each LF is right when it votes.
    dependencies_, dependency_weights_ : the dependencies in the order given, and each one's weight.
    notes_ : plain sentences on anything doubtful about the fit.
    """

    lf_names_: tuple[str, ...]
    n_classes_: int
    class_balance_: np.ndarray
    estimated_accuracy_: np.ndarray
    dependencies_: list[Dependency]
    dependency_weights_: np.ndarray
    notes_: list[str]

    @property
    def estimated_accuracy_interval_(self) -> np.ndarray | None:
        """(n_lfs, 2) the likely range of `estimated_accuracy_`, or None if the model gives none."""
        return None

    def fit(
        self, votes: Votes, gold: ArrayLike | None = None, counts: ArrayLike | None = None
    ) -> Self:
        """Learn from the votes.

        Parameters
        ----------
        gold : (n_rows,) a few known classes, with -1 elsewhere. A model may ignore them.
        counts : (n_rows,) how many rows each row stands for.
        """
        self._fit(votes, *self._begin(votes, gold, counts))
        return self

    def _begin(
        self, votes: Votes, gold: ArrayLike | None, counts: ArrayLike | None
    ) -> tuple[np.ndarray | None, np.ndarray]:
        """Note what the model is fitted on, and return the checked gold labels and counts."""
        require_votes(votes)
        gold = None if gold is None else checked_gold(gold, votes)
        counts = np.ones(votes.n_rows) if counts is None else _checked_counts(counts, votes)
        self.lf_names_, self.n_classes_, self.notes_ = votes.names, votes.n_classes, []
        return gold, counts

    @abstractmethod
    def _fit(self, votes: Votes, gold: np.ndarray | None, counts: np.ndarray) -> None:
        """Set the learned attributes from checked inputs."""

    @abstractmethod
    def class_scores(self, votes: Votes) -> np.ndarray:
        """(n_rows, n_classes) log probabilities, up to a constant in each row."""

    @abstractmethod
    def explain(self, votes: Votes, row: int) -> list[Contribution]:
        """The terms that add up to one row's `class_scores`."""

    def predict_proba(self, votes: Votes) -> np.ndarray:
        """(n_rows, n_classes) class probabilities."""
        return softmax(self.class_scores(votes))

    def predict(self, votes: Votes) -> np.ndarray:
        """(n_rows,) the likeliest class, or -1 on a tie or where no LF votes."""
        return predicted_classes(self.predict_proba(votes), votes.covered)

    def check_votes(self, votes: Votes) -> None:
        """Refuse votes that are not from the LFs and classes that the model was fitted on."""
        require_votes(votes)
        if not hasattr(self, "lf_names_"):
            raise InputError(
                f"This {type(self).__name__} is not fitted yet. Call fit(votes) first."
            )
        if (votes.n_lfs, votes.n_classes) != (len(self.lf_names_), self.n_classes_):
            raise InputError(
                f"The model was fitted on {len(self.lf_names_)} labeling functions and "
                f"{self.n_classes_} classes, but these votes have {votes.n_lfs} and "
                f"{votes.n_classes}. Apply the same labeling functions, or fit again."
            )
        if votes.names != self.lf_names_:
            fitted = set(self.lf_names_)
            for name, expected in zip(votes.names, self.lf_names_, strict=True):
                if name != expected and name in fitted:
                    raise InputError(
                        f"These votes have {name!r} where the model was fitted on {expected!r}. "
                        "Put the labeling functions in the same order, or fit again."
                    )


def distinct_rows(votes: Votes, counts: np.ndarray) -> tuple[Votes, np.ndarray]:
    """The distinct vote patterns, and the total of `counts` over the rows that show each."""
    patterns = votes.patterns
    totals = np.bincount(patterns.inverse, counts, patterns.votes.n_rows)
    return patterns.votes, totals.astype(float, copy=False)


def _checked_counts(counts: ArrayLike, votes: Votes) -> np.ndarray:
    array = np.asarray(counts)
    numeric = array.dtype.kind in "iuf" and array.shape == (votes.n_rows,)
    if not numeric or not (np.isfinite(array) & (array >= 0)).all():
        raise InputError(f"counts must be {votes.n_rows:,} numbers of 0 or more, one for each row.")
    return array.astype(float)


def implied_accuracy(votes: Votes, counts: np.ndarray, proba: np.ndarray) -> np.ndarray:
    """(n_lfs,) the mean probability of the classes that each LF votes for; NaN if it never does."""
    rows, lfs, classes = votes.entries
    n_right = np.bincount(lfs, counts[rows] * proba[rows, classes], votes.n_lfs)
    n_fired = np.bincount(lfs, counts[rows], votes.n_lfs)
    return n_right / np.where(n_fired > 0, n_fired, np.nan)
