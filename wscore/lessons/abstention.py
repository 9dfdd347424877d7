"""The paper's Figure 1 on the IMDB example, with and without a model of abstention."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from wscore.downstream.auc import Auc, roc_auc
from wscore.downstream.linear import train_classifier
from wscore.factors.field import Field
from wscore.factors.slots import Slots
from wscore.formats import counted, score
from wscore.lessons.common import cached, fit_likelihood
from wscore.models.fitting.weights import FIXED, Weights
from wscore.models.paper import PaperModel
from wscore.project.evaluation import Evaluation
from wscore.project.examples import example_project
from wscore.project.ranking import with_top

DS = (0, 1, 3, 5, 10, 20, 40)
REGULARIZATIONS, REGULARIZATION = (0.1, 0.3, 1.0), 0.3
FLAT = 0.005  # the change in ROC-AUC that the paper calls marginal


@dataclass(frozen=True)
class Figure:
    """Downstream ROC-AUC for each d in `DS`, and how many votes there are on a review.

    Attributes
    ----------
    paper, with_firing : the paper's model, and the same with firing rates under the same priors.
    label_model : the default model, which has firing rates too.
    expected_votes : the mean that the paper's model expects once fitted, for each d.
    seen_votes : the mean on the training rows.
    """

    n_dependencies: np.ndarray
    paper: np.ndarray
    with_firing: np.ndarray
    label_model: np.ndarray
    expected_votes: np.ndarray
    seen_votes: float

    def takeaway(self, d: int) -> str:
        """What the top `d` dependencies of each type do to each model."""
        place = DS.index(d)
        silence = (
            f"The paper's model expects {self.expected_votes[place]:.0f} votes on a review where "
            f"there are {self.seen_votes:.1f}"
        )
        if not d:
            return (
                f"With no dependencies, the paper's model scores {score(self.paper[0])}, and "
                f"{score(self.with_firing[0])} with firing rates added. {silence}. Now raise d."
            )
        paper, firing = (_change(aucs[0], aucs[place]) for aucs in (self.paper, self.with_firing))
        chosen = counted(self.n_dependencies[place], "dependency", "dependencies")
        harmed = self.paper[0] - self.paper[place] >= FLAT
        cause = "and bends its dependency weights to explain the silence"
        ending = cause if harmed else "but its dependency weights have too little room to do harm"
        return (
            f"With {chosen}, ROC-AUC {paper} under the paper's model. Add firing rates, and it "
            f"{firing}. {silence}, {ending}."
        )


@cached
def figure_one(regularization: float) -> Figure:
    """Fit both models on the example's training rows, and score them on its held-out ones."""
    project = example_project("imdb").with_settings(regularization=regularization)
    evaluations = [Evaluation(with_top(project, d)) for d in DS]
    papers = [evaluation.with_settings(model="paper") for evaluation in evaluations]
    return Figure(
        np.array([len(paper.project.dependencies) for paper in papers]),
        _values(paper.roc_auc for paper in papers),
        _values(_with_firing_rates(paper) for paper in papers),
        _values(evaluation.roc_auc for evaluation in evaluations),
        np.array([_expected_votes(paper) for paper in papers]),
        float(evaluations[0].train_votes.n_votes.mean()),
    )


def _values(aucs: Iterable[Auc | None]) -> np.ndarray:
    return np.array([auc.value if auc else np.nan for auc in aucs])


def _with_firing_rates(paper: Evaluation) -> Auc | None:
    """`PaperModel`'s score with its firing weights set free, and its priors as they were."""
    votes, features, split = paper.train_votes, paper.features, paper.split
    pull = paper.project.settings.regularization * votes.n_rows
    priors = Weights(accuracy=pull, firing=0.01, confusion=FIXED, dependency=pull, balance=FIXED)
    model = fit_likelihood(votes, paper.project.dependencies, Weights(accuracy=1.0), priors)
    classifier = train_classifier(features, model.predict_proba(votes), votes.covered)
    return roc_auc(classifier.scores(features, split.live), split.gold[split.live])


def _expected_votes(evaluation: Evaluation) -> float:
    model = evaluation.model
    assert isinstance(model, PaperModel)
    slots = Slots(np.ones((len(model.lf_names_), 2), bool))
    unary = model.accuracy_weights_[slots.lfs, None] * slots.signs
    moments = Field(slots, model.graph_).moments(unary, model.graph_weights_)
    return float(moments.votes.sum(axis=0).mean())


def _change(before: float, after: float) -> str:
    change = round(round(after, 3) - round(before, 3), 3)
    if abs(change) < FLAT:
        return f"moves by under {FLAT}"
    return f"{'rises' if change > 0 else 'falls'} by {score(abs(change))}"
