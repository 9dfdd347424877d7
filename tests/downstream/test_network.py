import numpy as np
import pytest

from tests.downstream.planted import index_of, planted_texts
from wscore.downstream import network
from wscore.downstream.auc import roc_auc
from wscore.downstream.features import Features
from wscore.downstream.network import embed, network_scores


def run(texts, proba, covered=True, seed=0):
    train = np.arange(len(texts)) < len(proba)
    embedding = embed(Features(index_of(texts), train))
    return network_scores(embedding, train, proba, np.full(len(proba), covered), ~train, seed)


# Eight classes leave 125 rows for each, and runs then vary by about 0.02 with the seed.
@pytest.mark.parametrize(("n_classes", "margin"), [(2, 0.15), (8, 0.05)])
def test_the_network_sees_through_noisy_soft_labels(n_classes, margin):
    texts, gold = planted_texts(1500, np.full(n_classes, 1 / n_classes))
    rng = np.random.default_rng(0)
    noisy = np.where(rng.random(1000) < 0.4, rng.integers(0, n_classes, 1000), gold[:1000])
    labels = 0.7 * np.eye(n_classes)[noisy] + 0.3 / n_classes
    scores = run(texts, labels)
    assert scores.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert roc_auc(scores, gold[1000:]).value > roc_auc(labels, gold[:1000]).value + margin


def test_the_seed_alone_decides_a_run(monkeypatch):
    monkeypatch.setattr(network, "MIN_UPDATES", 1)
    texts, gold = planted_texts(30)
    first, again, other = (run(texts, np.eye(3)[gold[:20]], seed=seed) for seed in (1, 1, 2))
    assert first.shape == (10, 3)
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("covered", [True, False])
def test_labels_that_never_vary_rank_nothing(covered):
    texts, gold = planted_texts(60)
    scores = run(texts, np.tile([0.0, 1.0], (40, 1)), covered)
    assert roc_auc(scores, gold[40:]).value == 0.5


def test_texts_with_nothing_in_common_are_scored_alike(monkeypatch):
    monkeypatch.setattr(network, "MIN_UPDATES", 1)
    scores = run(["a", "b", "c", "d"], np.eye(2))
    assert scores[0] == pytest.approx(scores[1])


def test_drawn_copies_keep_each_class_weight_on_average():
    proba = np.tile(np.random.default_rng(0).dirichlet(np.ones(20)), (20_000, 1))
    rows, labels, weights = network._weighted_copies(proba, np.random.RandomState(0))
    assert np.bincount(labels, weights) / 20_000 == pytest.approx(proba[0], abs=0.003)
    assert len(rows) < 6 * 20_000
