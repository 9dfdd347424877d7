"""What every label model promises."""

import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from wscore.errors import InputError
from wscore.experiments.simulator import simulate
from wscore.factors.definitions import Dependency
from wscore.models.inverse_covariance import InverseCovarianceModel
from wscore.models.label_model import LabelModel
from wscore.models.majority import MajorityVote
from wscore.models.paper import PaperModel
from wscore.models.triplet import TripletModel
from wscore.probabilities import softmax
from wscore.votes import Votes

WITH_BALANCE = [LabelModel, TripletModel, InverseCovarianceModel]
WITH_DEPENDENCIES = [PaperModel, *WITH_BALANCE]
DEPENDENCIES = [Dependency("lf_0", "lf_1", "fixing"), Dependency("lf_2", "lf_3", "bolstering")]
SOLVER_TOLERANCE = 1e-4  # iterative fits add up the same numbers in another order


@pytest.fixture(params=[MajorityVote, *WITH_DEPENDENCIES])
def make(request):
    return request.param


@pytest.fixture(
    scope="module",
    params=[{}, {"one_class": True}, {"n_classes": 3}],
    ids=["two-class", "keywords", "three-class"],
)
def truth(request):
    return simulate(3000, 10, accuracy=(0.7, 0.9), coverage=(0.2, 0.4), **request.param)


def fitted_proba(model, votes):
    return model.fit(votes).predict_proba(votes)


def test_outputs_have_their_shapes_and_ranges(make, truth):
    votes, model = truth.votes, make()
    assert model.fit(votes) is model
    proba = model.predict_proba(votes)
    assert proba.shape == (votes.n_rows, votes.n_classes)
    assert proba == pytest.approx(softmax(model.class_scores(votes)), abs=1e-12)
    assert model.class_balance_.sum() == pytest.approx(1)
    assert model.estimated_accuracy_.shape == (votes.n_lfs,)
    assert ((model.estimated_accuracy_ >= 0) & (model.estimated_accuracy_ <= 1)).all()
    assert all(isinstance(note, str) for note in model.notes_)


def test_labels_are_nearly_as_good_as_the_true_posteriors(make, truth):
    def accuracy(proba):
        return (proba.argmax(axis=1) == truth.gold)[truth.votes.covered].mean()

    assert accuracy(fitted_proba(make(), truth.votes)) > accuracy(truth.posterior) - 0.07


def test_inputs_survive_and_a_second_fit_agrees(make, truth):
    matrix, gold, counts = truth.votes.to_snorkel(), truth.gold.copy(), np.ones(len(truth.gold))
    model = make()
    first = model.fit(truth.votes, gold, counts).predict_proba(truth.votes)
    notes = copy.copy(model.notes_)
    model.fit(Votes.from_snorkel([[1, 0], [0, 0]]))
    assert np.array_equal(model.fit(truth.votes, gold, counts).predict_proba(truth.votes), first)
    assert model.notes_ == notes
    assert np.array_equal(truth.votes.to_snorkel(), matrix)
    assert np.array_equal(gold, truth.gold)
    assert (counts == 1).all()


def test_the_order_of_rows_and_lfs_is_irrelevant(make, truth):
    votes, rng = truth.votes, np.random.default_rng(0)
    rows, lfs = rng.permutation(votes.n_rows), rng.permutation(votes.n_lfs)
    shuffled = votes.take(rows).select(lfs)
    expected = fitted_proba(make(), votes)[rows]
    assert fitted_proba(make(), shuffled) == pytest.approx(expected, abs=SOLVER_TOLERANCE)


def test_renaming_the_classes_renames_the_answer(make, truth):
    matrix, n_classes = truth.votes.to_snorkel(), truth.votes.n_classes
    mirrored = Votes.from_snorkel(np.where(matrix < 0, -1, n_classes - 1 - matrix), n_classes)
    expected = fitted_proba(make(), truth.votes)[:, ::-1]
    assert fitted_proba(make(), mirrored) == pytest.approx(expected, abs=SOLVER_TOLERANCE)


def test_counts_stand_for_repeated_rows(make, truth):
    patterns = truth.votes.patterns
    merged = make().fit(patterns.votes, counts=patterns.counts).predict_proba(truth.votes)
    assert merged == pytest.approx(fitted_proba(make(), truth.votes), abs=SOLVER_TOLERANCE)


def test_a_rows_probabilities_do_not_depend_on_the_rows_beside_it(make, truth):
    model = make().fit(truth.votes)
    alone = model.predict_proba(truth.votes.take([7]))
    assert alone[0] == pytest.approx(model.predict_proba(truth.votes)[7])


def test_contributions_add_up_to_the_class_scores(make, truth):
    model = (make(DEPENDENCIES) if make in WITH_DEPENDENCIES else make()).fit(truth.votes)
    scores = model.class_scores(truth.votes)
    for row in range(20):
        total = sum(term.scores for term in model.explain(truth.votes, row))
        assert total == pytest.approx(scores[row])


@pytest.mark.parametrize("make", WITH_DEPENDENCIES)
def test_the_order_of_dependencies_is_irrelevant(make, truth):
    model, backwards = (
        make(DEPENDENCIES).fit(truth.votes),
        make(DEPENDENCIES[::-1]).fit(truth.votes),
    )
    assert model.dependencies_ == DEPENDENCIES
    assert np.array_equal(model.dependency_weights_, backwards.dependency_weights_[::-1])
    assert np.array_equal(model.predict_proba(truth.votes), backwards.predict_proba(truth.votes))


@pytest.mark.parametrize(
    "matrix",
    [
        [[1], [-1], [1]],
        [[1, -1], [-1, 0], [1, 1], [0, 0]],
        [[1, -1, -1], [-1, 0, -1], [-1, -1, 1]] * 50,
        [[1, 0, 1]] * 100 + [[0, 1, 0]] * 100,
        [[1, -1, 1], [0, -1, 0], [1, -1, -1]] * 20,
    ],
    ids=["one LF", "two LFs", "no overlap", "two against one", "a silent LF"],
)
def test_votes_are_followed_where_accuracies_cannot_be_known(make, matrix):
    votes = Votes.from_snorkel(matrix)
    assert np.array_equal(
        make().fit(votes).predict(votes), MajorityVote().fit(votes).predict(votes)
    )


def test_a_row_with_no_vote_has_probabilities_but_no_class(make, truth):
    silent = Votes.from_snorkel(np.full((1, truth.votes.n_lfs), -1), truth.votes.n_classes)
    model = make().fit(truth.votes)
    assert model.predict_proba(silent).sum() == pytest.approx(1)
    assert model.predict(silent).tolist() == [-1]


def test_a_vote_that_the_fit_never_saw_still_counts_for_its_class(make):
    model = make().fit(Votes.from_snorkel([[1, 0, -1], [1, -1, -1], [-1, 0, -1]] * 10))
    silent, voted = model.predict_proba(Votes.from_snorkel([[-1, -1, -1], [-1, -1, 1]]))
    assert voted[1] > silent[1]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("make", [MajorityVote, *WITH_DEPENDENCIES])
@settings(max_examples=40)
@given(data=st.data(), n_classes=st.integers(2, 4))
def test_any_small_matrix_gives_probabilities(make, data, n_classes):
    shape = st.tuples(st.integers(0, 12), st.integers(0, 6))
    matrix = data.draw(
        arrays(int, shape, elements=st.integers(-1, n_classes - 1), fill=st.nothing())
    )
    proba = fitted_proba(make(), Votes.from_snorkel(matrix, n_classes))
    assert proba.shape == (len(matrix), n_classes)
    assert (proba >= 0).all()
    assert proba.sum(axis=1) == pytest.approx(1)


def test_misuse_is_named(make):
    votes = Votes.from_snorkel([[1, 0, 1], [0, 0, -1]])
    with pytest.raises(InputError, match="not fitted"):
        make().predict_proba(votes)
    with pytest.raises(InputError, match="from_snorkel"):
        make().fit(votes.to_snorkel())
    with pytest.raises(InputError, match="fitted on 3 labeling functions"):
        make().fit(votes).predict_proba(votes.select([0, 1]))


@pytest.mark.parametrize("make", WITH_DEPENDENCIES)
def test_a_dependency_on_an_unknown_lf_is_named(make):
    with pytest.raises(InputError, match="'typo'"):
        make([Dependency("lf_0", "typo", "fixing")]).fit(Votes.from_snorkel([[1, 0, 1]]))


@pytest.mark.parametrize("make", WITH_BALANCE)
@pytest.mark.parametrize("balance", [[1.0], [0.5, -0.5], [0.5, float("nan")], "even"])
def test_a_bad_class_balance_is_refused(make, balance):
    with pytest.raises(InputError, match="balance"):
        make(class_balance=balance).fit(Votes.from_snorkel([[1, 0, 1]]))
