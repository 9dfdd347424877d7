import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import Ridge

from benchmarks.reference import Reference
from tests.downstream.planted import index_of, planted_texts, soft_vote
from wscore.downstream import linear
from wscore.downstream.auc import roc_auc
from wscore.downstream.features import Features
from wscore.downstream.linear import train_classifier
from wscore.errors import InputError
from wscore.votes import Votes


def trained(texts, proba, covered=None):
    features = Features(index_of(texts), np.arange(len(proba)))
    covered = np.ones(len(proba), bool) if covered is None else covered
    return features, train_classifier(features, proba, covered)


def test_the_solver_converges_to_ridge_regression(monkeypatch):
    monkeypatch.setattr(linear, "N_STEPS", 20)
    rng = np.random.default_rng(0)
    matrix = sparse.random_array((60, 15), density=0.3, rng=rng, dtype=np.float32, format="csr")
    rows, targets = np.arange(10, 60), rng.random((60, 3))
    weights = linear._ridge(matrix, rows, matrix[rows], targets, 2.0, np.ones(15, np.float32))
    exact = Ridge(2.0).fit(matrix[rows].toarray(), targets[rows]).coef_
    assert pytest.approx(exact, abs=1e-4) == weights.T


@pytest.mark.parametrize("balance", [(0.5, 0.5), (0.95, 0.05), (0.6, 0.3, 0.1), (0.02,) * 50])
def test_planted_classes_are_learned_with_calibrated_probabilities(balance):
    texts, gold = planted_texts(3000, balance)
    features, classifier = trained(texts, np.eye(len(balance))[gold[:2000]])
    proba = np.exp(classifier.scores(features, np.arange(2000, 3000)))
    assert roc_auc(proba, gold[2000:]).value > 0.97
    accuracy = (proba.argmax(axis=1) == gold[2000:]).mean()
    assert proba.max(axis=1).mean() == pytest.approx(accuracy, abs=0.1)


def test_the_one_step_of_a_very_large_fit_ranks_many_classes_nearly_as_well(monkeypatch):
    texts, gold = planted_texts(3000, (0.02,) * 50)
    aucs = []
    for most in (linear.MAX_PRODUCTS, 0):
        monkeypatch.setattr(linear, "MAX_PRODUCTS", most)
        features, classifier = trained(texts, np.eye(50)[gold[:2000]])
        aucs.append(roc_auc(classifier.scores(features, np.arange(2000, 3000)), gold[2000:]).value)
    assert 0 < abs(aucs[0] - aucs[1]) < 0.005


def test_labels_that_are_noise_give_no_confidence():
    texts, _ = planted_texts(600)
    noise = np.eye(2)[np.random.default_rng(1).integers(0, 2, 300)]
    features, classifier = trained(texts, noise)
    assert np.exp(classifier.scores(features)[300:]).max(axis=1).mean() < 0.6


def test_labels_of_uncovered_rows_are_ignored():
    texts, gold = planted_texts(200)
    covered = np.arange(200) % 2 == 0
    _, first = trained(texts, np.eye(2)[gold], covered)
    _, second = trained(texts, np.eye(2)[np.where(covered, gold, 1 - gold)], covered)
    assert np.array_equal(first.weights, second.weights)
    assert np.array_equal(first.intercept, second.intercept)


@pytest.mark.parametrize("covered", [True, False])
def test_labels_that_never_vary_rank_nothing(covered):
    texts, gold = planted_texts(90)
    features, classifier = trained(texts, np.tile([0.3, 0.7], (90, 1)), np.full(90, covered))
    assert roc_auc(classifier.scores(features), gold).value == 0.5


@given(
    st.lists(st.text("ab 好吃!", max_size=8), min_size=1, max_size=12), st.integers(2, 4), st.data()
)
def test_new_text_gets_the_same_probabilities(texts, n_classes, data):
    n_train = data.draw(st.integers(0, len(texts)))
    rng = np.random.default_rng(n_train)
    proba = np.eye(n_classes)[rng.integers(0, n_classes, n_train)]
    features, classifier = trained(texts, proba, rng.random(n_train) < 0.8)
    found = classifier.predict_proba(index_of(["unseen 词", *texts]))[1:]
    assert found == pytest.approx(np.exp(classifier.scores(features)), abs=1e-5)
    assert found.sum(axis=1) == pytest.approx(1)


def test_mistakes_are_named():
    features = Features(index_of(["a", "a"]), np.arange(2))
    with pytest.raises(InputError, match="2 training rows, but 3 labels"):
        train_classifier(features, np.full((3, 2), 0.5), np.ones(3, bool))


@pytest.mark.parametrize("name", ["youtube", "sms", "trec"])
def test_auc_is_near_or_above_logistic_regression(shared, name):
    table = pd.read_parquet(shared / "text" / f"{name}.parquet")
    arrays = np.load(shared / "votes" / f"{name}.npz")
    votes = Votes.from_snorkel(arrays["L_train"])
    gold = np.concatenate([arrays["y_valid"], arrays["y_test"]])
    texts, proba = table.text.tolist(), soft_vote(votes)
    features, classifier = trained(texts, proba, votes.covered)
    ours = roc_auc(classifier.scores(features)[votes.n_rows :], gold).value
    reference = Reference(texts[: votes.n_rows], texts[votes.n_rows :], gold)
    assert ours > reference.auc(proba, votes.covered) - 0.01


def test_the_sparse_step_is_the_dense_one_for_labels_with_few_classes_a_row(monkeypatch):
    texts, gold = planted_texts(2000, (0.02,) * 50)
    proba = 0.7 * np.eye(50)[gold] + 0.3 * np.eye(50)[gold[::-1]]
    covered = np.arange(2000) % 3 > 0
    proba[~covered] = np.nan
    monkeypatch.setattr(linear, "MAX_PRODUCTS", 0)
    quick = trained(texts, proba, covered)[1]
    assert not trained(texts, np.tile(proba[1], (2000, 1)))[1].weights.any()
    monkeypatch.setattr(linear, "MANY_CLASSES", 50)
    assert quick.weights == pytest.approx(trained(texts, proba, covered)[1].weights, abs=1e-3)
