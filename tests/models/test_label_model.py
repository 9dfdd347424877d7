import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from wscore.errors import InputError
from wscore.experiments.simulator import simulate
from wscore.factors.definitions import FACTORS, Dependency
from wscore.models.label_model import LabelModel
from wscore.models.majority import MajorityVote
from wscore.structure.copies import Similarity, near_copies
from wscore.votes import Votes

PLANTED = {"fixing": 1, "reinforcing": 1, "bolstering": 2, "priority": 1}


def fitted_proba(votes, gold=None, **settings):
    return LabelModel(**settings).fit(votes, gold).predict_proba(votes)


def distance(proba, other):
    """The mean over rows of the largest difference in any class's probability."""
    return np.abs(proba - other).max(axis=1).mean()


def brier(proba, truth):
    errors = proba - np.eye(proba.shape[1])[truth.gold]
    return (errors**2).sum(axis=1)[truth.votes.covered].mean()


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("seed", range(3))
def test_planted_accuracies_and_balance_are_recovered(n_classes, seed):
    balance = np.arange(1, n_classes + 1) / sum(range(n_classes + 1))
    truth = simulate(
        10_000, 10, n_classes=n_classes, coverage=(0.3, 0.7), class_balance=balance, seed=seed
    )
    model = LabelModel().fit(truth.votes)
    # Three standard errors of an accuracy seen on 3,000 votes are 0.027.
    assert model.estimated_accuracy_ == pytest.approx(truth.accuracy, abs=0.03)
    assert model.class_balance_ == pytest.approx(balance, abs=0.02)
    assert model.balance_identified_
    assert model.notes_ == []
    assert distance(model.predict_proba(truth.votes), truth.posterior) < 0.02


def test_keywords_are_ranked_by_their_planted_weights():
    truth = simulate(20_000, 30, one_class=True, coverage=(0.05, 0.15))
    model = LabelModel().fit(truth.votes)
    assert np.corrcoef(model.accuracy_weights_, truth.accuracy_weights)[0, 1] > 0.9
    assert brier(model.predict_proba(truth.votes), truth) < brier(truth.posterior, truth) + 0.015


def test_keywords_leave_the_balance_open():
    model = LabelModel().fit(simulate(2000, 10, one_class=True).votes)
    assert not model.balance_identified_
    assert model.class_balance_ == pytest.approx(0.5)
    assert model.notes_ == []


def test_the_balance_is_asked_for_where_it_would_settle_many_rows():
    rng = np.random.default_rng(0)
    gold, labels = (rng.random(4000) < 0.5).astype(int), np.array([1, 1, 1, 1, 0, 0])
    rates = np.where(gold[:, None] == labels, 1, 0.6) * [0.4, 0.4, 0.3, 0.3, 0.05, 0.05]
    votes = Votes.from_snorkel(np.where(rng.random(rates.shape) < rates, labels, -1))
    unaided, told = LabelModel().fit(votes), LabelModel(class_balance=[1, 1]).fit(votes)
    assert any("class balance" in note for note in unaided.notes_)
    assert not any("class balance" in note for note in told.notes_)
    assert (unaided.predict(votes) != told.predict(votes)).mean() > 0.1


def test_a_broad_lf_loses_to_a_narrow_one():
    rng = np.random.default_rng(0)
    gold = rng.integers(4, size=4000)
    narrow = np.where((gold[:, None] == range(4)) & (rng.random((4000, 4)) < 0.4), range(4), -1)
    votes = Votes.from_snorkel(np.column_stack([narrow, np.where(rng.random(4000) < 0.6, 0, -1)]))
    decided = (narrow >= 0).any(axis=1)
    assert np.array_equal(LabelModel().fit(votes).predict(votes)[decided], gold[decided])


@pytest.mark.parametrize("seed", range(3))
def test_lfs_that_fire_together_on_long_texts_do_not_turn_length_into_a_class(seed):
    rng = np.random.default_rng(seed)
    gold, is_long, labels = rng.integers(2, size=3000), rng.random(3000) < 0.4, np.arange(16) % 2
    rates = np.where(gold[:, None] == labels, 0.8, 0.4) * np.where(is_long, 1, 0.1)[:, None]
    votes = Votes.from_snorkel(np.where(rng.random(rates.shape) < rates, labels, -1))
    ours, majority = (model.fit(votes).predict(votes) for model in (LabelModel(), MajorityVote()))
    assert (ours == gold).mean() > (majority == gold).mean()


@pytest.mark.parametrize("one_class", [False, True])
def test_copying_an_lf_five_times_changes_little(one_class):
    votes = simulate(3000, 10, one_class=one_class).votes
    copied = Votes.from_snorkel(votes.to_snorkel()[:, [*range(10), 0, 0, 0, 0, 0]])
    assert near_copies(votes) == []
    assert near_copies(copied) == [("lf_0", *copied.names[10:])]
    assert distance(fitted_proba(copied), fitted_proba(votes)) < 0.02


@pytest.mark.parametrize("coverage", [0.02, 0.9], ids=["sparse", "dense"])
def test_pair_statistics_equal_direct_counts(coverage):
    votes = simulate(2000, 20, n_classes=3, coverage=coverage).votes
    counts = np.random.default_rng(0).integers(1, 4, votes.n_rows)
    matrix = np.repeat(votes.to_snorkel(), counts, axis=0)
    both = (matrix[:, :, None] >= 0) & (matrix[:, None] >= 0)
    alike = both & (matrix[:, :, None] == matrix[:, None])
    similarity = Similarity(votes, counts)
    assert similarity.together == pytest.approx(both.mean(axis=0))
    assert similarity.agree == pytest.approx(alike.mean(axis=0))


class TestWhatTheUserKnows:
    @pytest.fixture(scope="class")
    @classmethod
    def skewed(cls):
        return simulate(
            5000, 10, one_class=True, class_balance=[0.8, 0.2], accuracy=[0.95, 0.55] * 5
        )

    def test_a_given_balance_is_met_and_helps(self, skewed):
        model = LabelModel(class_balance=[4, 1]).fit(skewed.votes)
        assert model.class_balance_ == pytest.approx([0.8, 0.2])
        assert model.implied_balance_ == pytest.approx([0.8, 0.2], abs=1e-3)
        assert model.notes_ == []
        proba = model.predict_proba(skewed.votes)
        assert brier(proba, skewed) < brier(fitted_proba(skewed.votes), skewed)

    def test_more_gold_labels_come_closer_to_the_true_posterior(self, skewed):
        golds = [np.where(np.arange(5000) < n, skewed.gold, -1) for n in (0, 50, 5000)]
        none, few, full = (distance(fitted_proba(skewed.votes, g), skewed.posterior) for g in golds)
        assert none > few > full
        assert full < 0.02

    @pytest.mark.parametrize("label", [0, 1])
    def test_one_label_moves_the_model_by_one_labels_worth(self, skewed, label):
        before = fitted_proba(skewed.votes)
        for row in np.argsort(-skewed.votes.n_votes)[:2000:400]:
            after = fitted_proba(skewed.votes, np.where(np.arange(5000) == row, label, -1))
            assert np.abs(after - before).max() < 0.01

    def test_gold_that_is_all_unknown_changes_nothing(self, skewed):
        unknown = np.full(5000, -1)
        assert np.array_equal(fitted_proba(skewed.votes, unknown), fitted_proba(skewed.votes))

    def test_gold_overturns_a_lone_lf_that_is_always_wrong(self):
        votes = Votes.from_snorkel([[1], [0]] * 50)
        assert LabelModel().fit(votes, [0, 1] * 50).predict(votes).tolist() == [0, 1] * 50


class TestDependencies:
    @pytest.mark.parametrize("one_class", [False, True])
    @pytest.mark.parametrize("automatic", [False, True])
    def test_planted_dependencies_bring_the_posterior_closer(self, one_class, automatic):
        truth = simulate(8000, 12, one_class=one_class, dependencies=PLANTED)
        proba = fitted_proba(truth.votes, dependencies="auto" if automatic else truth.dependencies)
        independent = distance(fitted_proba(truth.votes), truth.posterior)
        assert distance(proba, truth.posterior) < (0.95 if one_class else 0.7) * independent

    @pytest.mark.parametrize("one_class", [False, True])
    @pytest.mark.parametrize("factor", FACTORS)
    def test_a_dependency_that_is_not_there_moves_next_to_nothing(self, one_class, factor):
        votes = simulate(8000, 12, one_class=one_class).votes
        absent = [Dependency(0, 1, factor), Dependency(2, 4, factor)]
        assert distance(fitted_proba(votes, dependencies=absent), fitted_proba(votes)) < 0.005

    def test_a_word_other_than_auto_is_refused(self):
        with pytest.raises(InputError, match="'all'"):
            LabelModel(dependencies="all")


@pytest.mark.filterwarnings("error")
@given(data=st.data(), n_classes=st.integers(2, 4), n_rows=st.integers(0, 12))
def test_any_mix_of_settings_gives_probabilities(data, n_classes, n_rows):
    def integers(shape, low, high):
        return data.draw(arrays(int, shape, elements=st.integers(low, high)))

    votes = Votes.from_snorkel(integers((n_rows, 4), -1, n_classes - 1), n_classes)
    pairs = st.sampled_from([(0, 1), (1, 0), (1, 2), (2, 0)])
    dependency = st.builds(lambda pair, f: Dependency(*pair, f), pairs, st.sampled_from(FACTORS))
    model = LabelModel(
        data.draw(st.lists(dependency, max_size=4) | st.just("auto")),
        integers(n_classes, 1, 100) if data.draw(st.booleans()) else None,
    )
    gold = integers(n_rows, -1, n_classes - 1) if data.draw(st.booleans()) else None
    model.fit(votes, gold, integers(n_rows, 0, 1000))
    assert model.predict_proba(votes).sum(axis=1) == pytest.approx(1)
    assert model.implied_balance_.sum() == pytest.approx(1)


def test_a_fit_from_the_independent_one_equals_a_whole_fit():
    rng = np.random.default_rng(0)
    votes = Votes.from_snorkel(np.where(rng.random((400, 6)) < 0.4, np.arange(6) % 2, -1))
    gold = np.where(np.arange(400) < 30, rng.integers(2, size=400), -1)
    settings = {"dependencies": [Dependency(0, 1, "priority")], "class_balance": [0.3, 0.7]}
    independent = LabelModel(class_balance=[0.3, 0.7]).fit_independent(votes)
    for _ in range(2):  # the first must leave it as it was
        reused = LabelModel(**settings).fit_from(independent, votes, gold).predict_proba(votes)
        assert np.array_equal(reused, LabelModel(**settings).fit(votes, gold).predict_proba(votes))


def test_a_lone_rule_does_not_outvote_three_equally_good_rules_of_a_crowded_class():
    rng, classes = np.random.default_rng(0), np.r_[0, np.ones(30, int)]
    right = rng.integers(2, size=(20_000, 1)) == classes
    votes = Votes.from_snorkel(
        np.where(rng.random(right.shape) < np.where(right, 0.08, 0.02), classes, -1)
    )
    row = Votes.from_snorkel([np.where(np.arange(31) < 4, classes, -1)])
    assert LabelModel().fit(votes).predict(row).tolist() == [1]
