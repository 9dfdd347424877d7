"""Where a fit starts: the labels that the votes, the default class and the known labels give."""

from __future__ import annotations

import numpy as np

from wscore.downstream.final_model import vote_evidence
from wscore.downstream.shares import SHARPNESS
from wscore.downstream.space import TextSpace
from wscore.probabilities import normalise, normalised
from wscore.votes import ABSTAIN, Votes

CAUTION = 8.0
"""To move a row from the default class to one with n rows, the text needs this lead over √n."""
DOUBT_POWER = 3
"""How heavily doubt counts against a row on which no one-class rule speaks."""


class FirstLabels:
    """What is known of the sample's rows before the text is read. See `fit_final` for arguments.

    Attributes
    ----------
    votes, evidence
        The sample's votes, and their (n_classes, n_sample) smoothed log posterior.
    default, voted, unseen
        (n_classes,) the default class, the classes with a vote, and those with nothing at all.
    labels, weights
        (n_classes, n_sample) the labels, and each row's total, which is 0 if it has none.
    given
        The positions in the sample of the rows with a known label.
    sureness
        The mean probability that these labels are right, by the posterior.
    class_scores, silence_scores
        (n_classes,) the scores before any text or vote, for every row and for one with no vote.
    """

    def __init__(
        self,
        space: TextSpace,
        votes: Votes,
        posterior: np.ndarray,
        known: np.ndarray,
        default_class: int | None,
    ) -> None:
        classes = np.arange(votes.n_classes)
        self.default = classes == (ABSTAIN if default_class is None else default_class)
        cast = votes.entries.classes[space.features.is_train[votes.entries.rows]]
        self.voted = np.bincount(cast, minlength=len(classes)) > 0
        self.unseen = ~(self.voted | self.default | np.isin(classes, known[known != ABSTAIN]))
        self.votes = votes.take(space.sample)
        self.evidence = vote_evidence(posterior.take(space.sample, axis=0), self.voted)
        self.given = np.flatnonzero(known[space.sample] != ABSTAIN)
        self._truth = classes[:, None] == known[space.sample[self.given]]

        covered, sureness = self.votes.covered, normalised(self.evidence).max(axis=0)
        spoken = normalise(SHARPNESS * self.evidence)
        spoken *= _row_weights(self.votes, sureness)
        spoken[:, np.flatnonzero(~covered)] = self.default[:, None]
        self.labels = self._with_known(spoken)
        self.weights = np.einsum("cr->r", self.labels)
        sureness[~covered] = sureness[self.given] = 1
        self.sureness = float(sureness @ self.weights / (self.weights.sum() + 1e-9))

        # Among two or more other classes, one that nothing speaks for is as rare as one row.
        is_rare = self.unseen & ((~self.unseen).sum() > 1)
        self.class_scores = -np.log1p(self.weights.sum()) * is_rare
        leaves_default = ~self.default & self.default.any()
        self.silence_scores = -CAUTION / np.sqrt(self.labels.sum(axis=1) + 1) * leaves_default

    def labels_from(self, scores: np.ndarray) -> np.ndarray:
        """(n_classes, n_sample) the known labels, and elsewhere those that the scores give.

        They take the place of the scores in memory.
        """
        scores *= SHARPNESS
        return self._with_known(normalise(scores))

    def _with_known(self, labels: np.ndarray) -> np.ndarray:
        labels[:, self.given] = self._truth
        return labels


def _row_weights(votes: Votes, sureness: np.ndarray) -> np.ndarray:
    """(n_rows,) from 0 to 1, how much each row's votes teach the text in the first round.

    A source that chooses among the classes, such as another model, may speak on every row and be
    wrong in ways that the text would learn. Its word alone counts only as far as it is sure.
    """
    is_cast = np.zeros((votes.n_lfs, votes.n_classes), bool)
    is_cast[votes.entries.lfs, votes.entries.classes] = True
    is_rule = is_cast.sum(axis=1) <= 1
    if is_rule.all():
        return np.ones(votes.n_rows, np.float32)
    lead = np.maximum(sureness - 1 / votes.n_classes, 1e-3)
    weights = (lead / lead.max(initial=1e-3, where=votes.covered)) ** DOUBT_POWER
    return np.where(votes.fired @ is_rule > 0, 1, weights)
