"""How one label model's labels differ from another's, and whether that is more than noise."""

from typing import NamedTuple

import numpy as np

from wscore.downstream.auc import Z_95
from wscore.probabilities import predicted_classes, winners
from wscore.project.cache import stage
from wscore.project.evaluation import Evaluation


class Gap(NamedTuple):
    """A difference in accuracy, with half the width of its paired 95% interval."""

    change: float
    margin: float
    n_rows: int

    @property
    def significant(self) -> bool:
        """Whether the interval leaves out zero."""
        return abs(self.change) > self.margin


def accuracy_gap(before: Evaluation, after: Evaluation) -> Gap | None:
    """The change in `vote_quality`'s accuracy. The two must have the same votes and gold labels.

    Only rows on which they differ carry noise, as in McNemar's test with a continuity correction.
    """
    differences = _credit(after) - _credit(before)
    if not (n_rows := len(differences)):
        return None
    spread = np.sqrt(differences @ differences)
    margin = Z_95 * spread + np.abs(differences).max()
    return Gap(float(differences.mean()), float(margin / n_rows), n_rows)


def below_majority(evaluation: Evaluation) -> Gap | None:
    """The gap to majority vote, if the label model is less accurate by more than noise."""
    gap = accuracy_gap(evaluation.majority, evaluation)
    return gap if gap and gap.significant and gap.change < 0 else None


def count_flips(before: Evaluation, after: Evaluation) -> int:
    """The training rows with a vote that the two label models label differently."""
    return int(np.count_nonzero(vote_labels(before) != vote_labels(after)))


def safe_share(evaluation: Evaluation) -> float:
    """The share of training rows with a vote whose label the dependencies provably cannot flip."""
    covered = evaluation.train_votes.covered
    return float(
        evaluation.shift.safe[evaluation.split.train][covered].sum() / max(covered.sum(), 1)
    )


@stage(megabytes=16)
def vote_labels(evaluation: Evaluation) -> np.ndarray:
    """(n_train,) the posterior's class, or -1 on a tie or with no vote."""
    posterior = evaluation.posterior.take(evaluation.split.train, axis=0)
    return predicted_classes(posterior, evaluation.train_votes.covered).astype(np.int16)


@stage(megabytes=16)
def _credit(evaluation: Evaluation) -> np.ndarray:
    """For each live held-out row with a vote, 1 if it is right, and a share of that on a tie."""
    rows = evaluation.split.live[evaluation.votes.covered[evaluation.split.live]]
    shares = winners(evaluation.posterior.take(rows, axis=0))
    return shares[np.arange(len(rows)), evaluation.split.gold[rows]]
