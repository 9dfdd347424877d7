"""How alike the LFs' votes are, and which LFs are near-copies of each other."""

from __future__ import annotations

import numpy as np

from wscore.factors.products import compact, shared_weight
from wscore.votes import Votes

COPY_CORRELATION = 0.9
"""Independent LFs would each have to be over 97% accurate to agree this well."""

# With more LFs than this, the pairs' statistics are kept in single precision, to halve their size.
_MANY = 1000


class Similarity:
    """Pairwise statistics of the votes, with no reference to the true class.

    Attributes
    ----------
    cast : (n_lfs, n_classes) the share of rows on which each LF casts each vote.
    coverage, n_own : (n_lfs,) the share of rows on which each LF votes, and for how many classes.
    together, agree : (n_lfs, n_lfs) the share of rows on which both vote, and vote alike.
    correlation : (n_lfs, n_lfs) of the votes, from -1 to 1.
    copies : (n_lfs, n_lfs) whether two LFs are near-copies. Each LF is one of itself.
    related : (n_lfs, n_lfs) whether one mostly fires with the other, as "not good" with "good".
    share : (n_lfs,) how much of an LF each one counts as: 1 / m among m near-copies.
    """

    def __init__(self, votes: Votes, counts: np.ndarray) -> None:
        rows, lfs, classes = votes.entries
        n_lfs, n_classes = votes.n_lfs, votes.n_classes
        weights = counts / (counts.sum() or 1)
        self.cast = votes.cast(weights)
        self.coverage, self.n_own = self.cast.sum(axis=1), np.count_nonzero(self.cast, axis=1)
        by_vote = weights.astype(np.float32 if n_lfs > _MANY else float)[rows]
        self.together = shared_weight(by_vote, rows, lfs, (votes.n_rows, n_lfs))
        voiced = self.cast > 0
        if self.n_own.max(initial=0) <= 1:
            vote = voiced.argmax(axis=1)
            self.agree = self.together * (vote == vote[:, None])
        else:
            shape = votes.n_rows * n_classes, n_lfs
            self.agree = shared_weight(by_vote, rows * n_classes + classes, lfs, shape)
        narrow = self.cast.astype(by_vote.dtype)
        by_chance = compact(narrow) @ narrow.T.copy()  # NumPy is slow to mirror a symmetric product
        self.correlation = _correlation(np.subtract(self.agree, by_chance, out=by_chance))
        self.copies = self.correlation >= COPY_CORRELATION - 1e-9
        np.fill_diagonal(self.copies, True)
        half = (self.coverage / 2).astype(by_vote.dtype)
        self.related = self.together >= half
        self.related |= self.together >= half[:, None]
        self._n_copies = self.copies.sum(axis=1, dtype=np.int16)
        self.share = 1 / self._n_copies

    def groups(self) -> list[list[int]]:
        """The positions in each group of near-copies, largest group first."""
        members = np.flatnonzero(self._n_copies > 1)
        if not len(members):
            return []
        n_groups, group = linked_groups(self.copies[np.ix_(members, members)])
        groups = (members[group == number].tolist() for number in range(n_groups))
        return sorted(groups, key=len, reverse=True)


def near_copies(votes: Votes) -> list[tuple[str, ...]]:
    """The names in each group of LFs that vote almost identically, largest group first.

    >>> near_copies(Votes.from_snorkel([[1, 0, 1], [-1, 0, -1], [0, 1, 0]], names=list("abc")))
    [('a', 'c')]
    """
    similarity = Similarity(votes.patterns.votes, votes.patterns.counts)
    return [tuple(votes.names[lf] for lf in group) for group in similarity.groups()]


def linked_groups(edges: np.ndarray) -> tuple[int, np.ndarray]:
    """How many groups the symmetric (m, m) edges join the LFs into, and (m,) each LF's group."""
    # Each LF takes the lowest label among its neighbours, until none changes. SciPy's function for
    # this takes longer to import than a fit takes.
    labels = np.arange(len(edges), dtype=np.int16)
    while True:
        lowest = np.where(edges, labels, labels[:, None]).min(axis=1, initial=len(labels))
        if (lowest >= labels).all():
            firsts, group = np.unique(labels, return_inverse=True)
            return len(firsts), group
        lowest = np.minimum(lowest, labels)
        labels = lowest[lowest]


def _correlation(covariance: np.ndarray) -> np.ndarray:
    """Scale a covariance matrix in place. What never varies is correlated with nothing."""
    variances = covariance.diagonal()
    scales = (variances > 1e-12) / np.sqrt(np.maximum(variances, 1e-12))
    covariance *= scales
    covariance *= scales[:, None]
    return covariance
