"""From votes to labels: a majority against weights, learned and true."""

from dataclasses import dataclass

import numpy as np

from wscore.experiments.simulator import simulate
from wscore.formats import percent
from wscore.lessons.common import cached, label_accuracy, lead, points
from wscore.models.label_model import LabelModel
from wscore.models.loglinear import GivenModel, LogLinearModel
from wscore.models.majority import MajorityVote

N_ROWS = 10_000
NOISE = 0.5  # points: about one standard error of an accuracy on N_ROWS rows


@dataclass(frozen=True)
class Weighing:
    """Each LF's weight in log-odds, and the share of rows that each way of voting gets right."""

    true_weights: np.ndarray
    learned_weights: np.ndarray
    majority: float
    learned: float
    ideal: float

    @property
    def takeaway(self) -> str:
        """Whether weights helped, and why."""
        gain, room = lead(self.learned, self.majority), lead(self.ideal, self.majority)
        scores = f"{percent(self.learned)} against {percent(self.majority)}"
        ratio = self.true_weights[0] / self.true_weights[1]
        worth = f"A vote from LF 1 is worth {ratio:.1f} times any other, and a majority ignores it."
        if gain > NOISE and room > NOISE:
            return f"Weights learned with no labels beat the majority by {points(gain)}. {worth}"
        if room > NOISE:
            return (
                f"The true weights would gain {points(room)}, but the model did not learn them "
                f"from these votes: it scores {scores} for the majority. Try more LFs."
            )
        return (
            f"There is little to gain here: even the true weights score {percent(self.ideal)}, "
            f"against {percent(self.majority)} for the majority. Weights pay when LFs differ "
            "enough for a minority to be right."
        )


@cached
def weigh(first: float, others: float, n_others: int) -> Weighing:
    """Simulate LFs that always vote: one with the accuracy `first`, and some with `others`."""
    truth = simulate(N_ROWS, 1 + n_others, accuracy=[first] + [others] * n_others, coverage=1.0)
    learned, ideal = LabelModel(), GivenModel(truth.accuracy_weights)
    scores = [label_accuracy(m, truth.votes, truth.gold) for m in (MajorityVote(), learned, ideal)]
    return Weighing(_log_odds(ideal), _log_odds(learned), *scores)


def _log_odds(model: LogLinearModel) -> np.ndarray:
    """(n_lfs,) how far a vote moves the log-odds its way, on average over the two votes."""
    lfs = np.arange(len(model.lf_names_))
    against, towards = (np.diff(model.vote_scores(lfs, np.full_like(lfs, v))) for v in (0, 1))
    return (towards - against).ravel() / 2
