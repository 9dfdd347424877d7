"""The default estimator against its own equations."""

import numpy as np
import pytest

from benchmarks.label_quality import Matrix, score
from benchmarks.vote_simulations import KINDS, simulation
from wscore.experiments.simulator import simulate
from wscore.models.base import distinct_rows
from wscore.models.default.constants import Constants
from wscore.models.default.estimator import estimate
from wscore.models.default.keywords import as_written
from wscore.models.label_model import LabelModel
from wscore.models.majority import MajorityVote
from wscore.structure.copies import Similarity
from wscore.votes import Votes


@pytest.mark.parametrize("n_classes", [2, 3])
def test_full_trust_gives_dawid_and_skenes_maximum(n_classes):
    votes = simulate(20_000, 5, n_classes=n_classes, coverage=(0.6, 0.9)).votes
    cast = (votes.to_snorkel()[:, :, None] == range(n_classes)).astype(float)
    proba = (cast.sum(axis=1) + 1) / (cast.sum(axis=1) + 1).sum(axis=1, keepdims=True)
    for _ in range(100):
        confusion = np.tensordot(cast, proba, (0, 0))
        confusion /= confusion.sum(axis=1, keepdims=True)
        proba = proba.mean(axis=0) * np.exp(np.tensordot(cast, np.log(confusion)))
        proba /= proba.sum(axis=1, keepdims=True)
    model = LabelModel().fit(votes)
    assert model.trust_ > 0.98
    assert model.predict_proba(votes) == pytest.approx(proba, abs=0.02)


@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize("skill", [0.4, 0.8])
def test_conflicts_reveal_the_keywords_skill(n_classes, skill):
    rng = np.random.default_rng(0)
    gold, labels = rng.integers(n_classes, size=100_000), np.arange(20) % n_classes
    rates = 0.03 * (skill * n_classes * (gold[:, None] == labels) + 1 - skill)
    votes = Votes.from_snorkel(np.where(rng.random(rates.shape) < rates, labels, -1))
    plain = Constants(keyword_skill=skill, boldness=1, per_class=0, breadth=0)
    similarity = Similarity(votes, np.ones(votes.n_rows))
    planted = np.log(rates.max() / rates.min())
    assert as_written(similarity, votes.n_rows, plain).weights.mean() == pytest.approx(
        planted, 0.06
    )
    misled = Constants(keyword_skill=1.2 - skill, boldness=1, per_class=0, breadth=0)
    assert as_written(similarity, votes.n_rows, misled).weights.mean() == pytest.approx(
        planted, 0.2
    )


def test_trust_falls_as_keywords_fire_together_for_other_reasons():
    def trust(spread):
        rng = np.random.default_rng(0)
        gold, labels = rng.integers(2, size=20_000), np.arange(12) % 2
        rates = np.where(gold[:, None] == labels, 0.2, 0.05) * rng.lognormal(0, spread, (20_000, 1))
        votes = Votes.from_snorkel(np.where(rng.random(rates.shape) < rates, labels, -1))
        patterns, counts = distinct_rows(votes, np.ones(20_000))
        return estimate(patterns, counts, Similarity(patterns, counts)).trust

    assert trust(0) > 0.8
    assert trust(0.8) == 0


@pytest.mark.parametrize("kind", KINDS)
def test_no_kind_of_simulation_falls_far_below_majority_vote(kind):
    matrices = [Matrix(kind, *simulation(kind, seed)) for seed in range(10)]
    gains = [(score(LabelModel(), m) - score(MajorityVote(), m)).macro_f1 for m in matrices]
    assert min(gains) > -5
    assert np.mean(gains) > 0


@pytest.mark.parametrize("one_class", [False, True])
def test_the_single_precision_of_a_large_fit_changes_little(monkeypatch, one_class):
    votes = simulate(20_000, 40, n_classes=8, one_class=one_class, coverage=(0.03, 0.1)).votes
    exact = LabelModel().fit(votes).predict_proba(votes)
    monkeypatch.setattr("wscore.models.default.expectation._MANY_CELLS", 0)
    assert 0 < np.abs(LabelModel().fit(votes).predict_proba(votes) - exact).max() < 1e-3
