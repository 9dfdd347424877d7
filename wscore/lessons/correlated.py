"""Correlated LFs: double counting, the zeros of an inverse covariance, and rank-one completion."""

from dataclasses import dataclass

import numpy as np

from wscore.experiments.simulator import simulate
from wscore.factors.definitions import Dependency
from wscore.formats import counted, percent, signed
from wscore.lessons.common import cached, label_accuracy, lead, points
from wscore.models.inverse_covariance import class_covariances, complete_rank_one
from wscore.models.label_model import LabelModel
from wscore.models.loglinear import GivenModel
from wscore.structure.moments import class_views, inverse
from wscore.structure.sparse_low_rank import learn_structure
from wscore.votes import Votes

GOOD_ACCURACIES = (0.8, 0.75, 0.7)
COPIES = (1, 2, 3, 4, 5, 6, 7, 8)
NOISE = 0.5  # points
ACCURACIES = (0.7, 0.7, 0.8, 0.75, 0.65)
GRAPHS = ("Known", "Ignored", "Learned")
# Below 1, where the entry for x₁ and x₂, which is c − 1, would vanish although they are joined.
LINKS = (0.0, 0.2, 0.4, 0.6, 0.8)
CLOSE = 2.0  # points


@dataclass(frozen=True)
class Copying:
    """The share of rows labeled right, for each number in `COPIES`.

    Attributes
    ----------
    every_copy : each copy has the weight that its true accuracy earns.
    once : the copies have that weight between them, whatever their number.
    label_model : the default model, which is told nothing.
    """

    every_copy: np.ndarray
    once: float
    label_model: np.ndarray

    def takeaway(self, n_copies: int) -> str:
        """What counting `n_copies` copies as independent costs."""
        if n_copies == 1:
            return f"Counted once, these LFs get {percent(self.once)} of rows right. Add copies."
        place = COPIES.index(n_copies)
        naive = self.every_copy[place]
        loss = lead(self.once, naive)
        closing = f"The label model, told nothing, scores {percent(self.label_model[place])}."
        if loss > NOISE:
            return (
                f"{n_copies} copies know no more than one, but counting them all costs "
                f"{points(loss)}, even with every accuracy known exactly. {closing}"
            )
        return (
            f"{n_copies} copies are not yet enough to do harm: {percent(naive)}, against "
            f"{percent(self.once)} when counted once. {closing}"
        )


@cached
def count_copies(accuracy: float) -> Copying:
    """Simulate three good LFs and one with this accuracy, and then repeat the last one's votes."""
    truth = simulate(5000, 4, accuracy=[*GOOD_ACCURACIES, accuracy], coverage=1.0)
    every_copy, label_model = [], []
    for n_copies in COPIES:
        lfs = [0, 1, 2] + [3] * n_copies
        votes = Votes.from_columns([truth.votes.column(lf) for lf in lfs], truth.votes.n_rows, 2)
        naive = GivenModel(truth.accuracy_weights[lfs])
        every_copy.append(label_accuracy(naive, votes, truth.gold))
        label_model.append(label_accuracy(LabelModel(), votes, truth.gold))
    return Copying(np.array(every_copy), every_copy[0], np.array(label_model))


@dataclass(frozen=True)
class Gaussians:
    """The covariance of the variables that are seen, and its inverse. x₂ and x₃ come last."""

    names: tuple[str, ...]
    covariance: np.ndarray
    precision: np.ndarray

    @property
    def takeaway(self) -> str:
        """What the entry for x₂ and x₃ says."""
        entry = self.precision[-2, -1]
        if len(self.names) == 2:
            return (
                f"With x₁ hidden, the entry for x₂ and x₃ is {signed(entry)}. It is not zero, "
                "with or without an edge. That is our problem: the class is hidden too."
            )
        if abs(entry) < 1e-9:
            return (
                f"x₂ and x₃ have a covariance of {self.covariance[1, 2]:.2f}, yet their entry in "
                "the inverse is exactly 0. The inverse shows the graph: no edge, no entry."
            )
        return (
            f"x₂ now acts on x₃ directly, and their entry in the inverse is {signed(entry)}. "
            "An edge in the graph is an entry that is not zero."
        )


def three_gaussians(link: float, hidden: bool) -> Gaussians:
    """The notes' x₂ = x₁ + ε₂ and x₃ = x₁ + ε₃, with `link` times x₂ added to x₃."""
    noises = np.array([[1, 0, 0], [1, 1, 0], [1 + link, link, 1]])  # each x from x₁, ε₂ and ε₃
    seen = slice(int(hidden), None)
    covariance = (noises @ noises.T)[seen, seen]
    names = ["x₁", "x₂", "x₃"][seen]
    return Gaussians(tuple(names), covariance, np.linalg.inv(covariance))


@dataclass(frozen=True)
class Completion:
    """The LFs' inverse covariance Σ⁻¹, the zzᵀ that completes it, and the accuracies that follow.

    Attributes
    ----------
    edges : (m, m) the pairs that were allowed to depend on each other.
    dependent : whether LFs 1 and 2 really do.
    """

    precision: np.ndarray
    rank_one: np.ndarray
    edges: np.ndarray
    dependent: bool
    truth: np.ndarray
    estimate: np.ndarray

    @property
    def takeaway(self) -> str:
        """How near the estimates came under this graph."""
        misses = [abs(lead(*pair)) for pair in zip(self.estimate, self.truth, strict=True)]
        miss, n_edges = points(max(misses)), int(self.edges.sum()) // 2
        if self.dependent and not self.edges[0, 1]:
            return (
                "The graph lacks the edge between LFs 1 and 2, so their extra agreement is put "
                f"down to the class. LF {np.argmax(misses) + 1} is furthest off, by {miss}."
            )
        n_pairs = len(misses) * (len(misses) - 1) // 2
        equations = f"{counted(n_pairs - n_edges, 'missing edge')} give as many equations for z"
        if max(misses) <= CLOSE:
            return f"{equations}, and z gives every accuracy to within {miss}, with no labels."
        return f"{equations}, but this sample is noisy: an accuracy is off by {miss}."


@cached
def complete(strength: float, graph: str, n_rows: int) -> Completion:
    """Simulate LFs of which the first two bolster each other, and solve under one of `GRAPHS`."""
    planted = {Dependency(0, 1, "bolstering"): strength} if strength else {}
    n_lfs = len(ACCURACIES)
    truth = simulate(n_rows, n_lfs, accuracy=list(ACCURACIES), coverage=1.0, dependencies=planted)
    votes = truth.votes
    edges = np.zeros((n_lfs, n_lfs), bool)
    if graph == "Known":
        edges[0, 1] = bool(planted)
    elif graph == "Learned":
        for edge in learn_structure(votes).edges:
            edges[votes.position(edge.lf_j), votes.position(edge.lf_k)] = True
    edges |= edges.T
    view = next(class_views(votes.patterns.votes, votes.patterns.counts))
    covariance = view.correlation * np.outer(view.sd, view.sd)
    precision = inverse(covariance)
    z = complete_rank_one(precision, edges)
    # With even classes, a vote's covariance with the class is a = 2p − 1.
    estimate = (1 + class_covariances(covariance, edges)) / 2
    return Completion(precision, np.outer(z, z), edges, bool(planted), truth.accuracy, estimate)
