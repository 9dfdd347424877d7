"""The votes that each LF can cast. Weights and counts have one row for each."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from wscore.memo import cached_property
from wscore.votes import Votes


class Slots:
    """The (LF, vote) pairs that a model allows, sorted by LF and then by vote.

    A keyword LF has one slot however many classes there are, which keeps models small.

    Attributes
    ----------
    castable : (n_lfs, n_classes) whether each LF can cast each vote.
    lfs, classes : (n_slots,) each slot's LF and vote.
    index : (n_lfs, n_classes) the slot of each (LF, vote), or -1.
    """

    def __init__(self, castable: np.ndarray) -> None:
        self.castable = castable
        self.n_lfs, self.n_classes = castable.shape
        self.lfs, self.classes = np.nonzero(castable)
        self.index = np.full(castable.shape, -1)
        self.index[castable] = np.arange(len(self.lfs))

    @classmethod
    def cast_in(cls, votes: Votes) -> Slots:
        """The votes that each LF casts at least once."""
        castable = np.zeros(votes.n_lfs * votes.n_classes, bool)
        castable[votes.one_hot.indices] = True
        return cls(castable.reshape(votes.n_lfs, votes.n_classes))

    def __len__(self) -> int:
        return len(self.lfs)

    @cached_property
    def signs(self) -> np.ndarray:
        """(n_slots, n_classes) the accuracy factor: 1 where the vote is right and -1 elsewhere."""
        return accuracy_factor(self.classes, self.n_classes)

    def can_agree(self, j: np.ndarray, k: np.ndarray) -> np.ndarray:
        """For pairs of LFs, whether there is a vote that both can cast."""
        castable = np.packbits(self.castable, axis=1)
        return (castable[j] & castable[k]).any(axis=1)

    def per_lf(self, values: np.ndarray) -> np.ndarray:
        """Sum (n_slots, ...) values over each LF's slots, giving (n_lfs, ...)."""
        if len(self) == self.n_lfs and self._one_each:
            return values.copy()
        return self._owners @ values

    def one_hot(self, votes: Votes) -> sparse.csr_array:
        """(n_rows, n_slots) 1.0 for each vote. A vote that has no slot is left out."""
        full = votes.one_hot
        slots = self.index.ravel()[full.indices]
        if slots.min(initial=0) < 0:
            return full[:, np.flatnonzero(self.castable)]
        return sparse.csr_array((full.data, slots, full.indptr), shape=(votes.n_rows, len(self)))

    @cached_property
    def _one_each(self) -> bool:
        return bool(self.castable.any(axis=1).all())

    @cached_property
    def _owners(self) -> sparse.csr_array:
        starts = np.searchsorted(self.lfs, np.arange(self.n_lfs + 1))
        return sparse.csr_array(
            (np.ones(len(self)), np.arange(len(self)), starts), shape=(self.n_lfs, len(self))
        )


def accuracy_factor(classes: np.ndarray, n_classes: int) -> np.ndarray:
    """(n, n_classes) for n votes: 1 under the class voted for, and -1 under the others."""
    return np.where(classes[:, None] == np.arange(n_classes), 1.0, -1.0)
