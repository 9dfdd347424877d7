"""Majority vote: the baseline that every other model is shown beside."""

from __future__ import annotations

import numpy as np

from wscore.factors.graph import Graph
from wscore.models.loglinear import LogLinearModel
from wscore.probabilities import winners
from wscore.votes import Votes

# One vote's lead is then odds of e**40, which is certainty to the precision of a float.
_WEIGHT = 20.0


class MajorityVote(LogLinearModel):
    """The classes with the most votes share all the probability; with no vote, all classes do.

    `estimated_accuracy_` is how often each LF agrees with the majority, and `class_balance_` is
    the majority's share among covered rows.

    >>> votes = Votes.from_snorkel([[1, 1, 0], [1, 0, -1]])
    >>> MajorityVote().fit(votes).predict(votes).tolist()
    [1, -1]
    """

    def _fit(self, votes: Votes, gold: np.ndarray | None, counts: np.ndarray) -> None:
        n_classes = votes.n_classes
        self._set_weights(
            np.zeros(n_classes), np.full(votes.n_lfs, _WEIGHT), Graph(votes), np.zeros(0)
        )
        self._set_implied_rates(votes, counts)

    def _row_proba(self, votes: Votes) -> np.ndarray:
        return winners(votes.tally())
