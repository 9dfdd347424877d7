from itertools import combinations

import numpy as np
import pytest

import wscore
from wscore.errors import InputError
from wscore.experiments.simulator import simulate
from wscore.factors.definitions import Dependency
from wscore.models.inverse_covariance import (
    InverseCovarianceModel,
    blocking_edges,
    class_covariances,
    solve_log_sizes,
)
from wscore.structure.moments import known_part, missing_edges


def edge_matrix(size, pairs):
    edges = np.zeros((size, size), bool)
    for j, k in pairs:
        edges[j, k] = edges[k, j] = True
    return edges


def fit(n_lfs, pairs):
    votes = simulate(2000, n_lfs, coverage=0.8).votes
    return InverseCovarianceModel([Dependency(j, k, "fixing") for j, k in pairs]).fit(votes)


def test_a_gaussian_graph_is_solved_exactly_even_where_a_good_lf_has_negative_z():
    edges = edge_matrix(6, [(0, 1), (1, 2), (3, 4)])
    within = np.eye(6) - 0.6 * edges
    u = np.array([0.9, 0.5, 0.9, 0.6, 0.7, 0.4])
    assert (within @ u).min() < 0
    covariance = np.linalg.inv(within) + np.outer(u, u)
    assert class_covariances(covariance, edges) == pytest.approx(u, abs=2e-3)


def test_the_equations_in_logarithms_give_the_sizes():
    z = np.array([0.5, -0.2, 1.5, 0.8])
    missing = missing_edges(4, edge_matrix(4, [(0, 1)]))
    precision = np.where(missing, -np.outer(z, z), 7.0)
    assert solve_log_sizes(precision, missing) == pytest.approx(np.abs(z))


@pytest.mark.parametrize("size", [3, 4, 5])
def test_a_graph_is_refused_exactly_when_its_equations_or_signs_are_not_unique(size):
    pairs = list(combinations(range(size), 2))
    for code in range(2 ** len(pairs)):
        edges = edge_matrix(size, [pair for bit, pair in enumerate(pairs) if code >> bit & 1])
        missing = missing_edges(size, edges).astype(int)
        degrees = np.diag(missing.sum(axis=1))
        ranks = np.linalg.matrix_rank([degrees + missing, degrees - missing]).tolist()
        blocking = blocking_edges(edges)
        assert (not blocking) == (ranks == [size, size - 1])
        assert all(edges[pair] for pair in blocking)


def test_the_refusal_names_the_edges_that_cause_it():
    with pytest.raises(InputError, match="“lf_0” with “lf_1”, “lf_2” with “lf_3”"):
        fit(4, [(0, 1), (2, 3)])
    with pytest.raises(InputError, match="“lf_0” with “lf_4”") as refusal:
        fit(5, [(1, 2), *((0, k) for k in range(1, 5))])
    assert "“lf_1” with “lf_2”" not in str(refusal.value)


def test_a_chain_gets_a_note_and_a_triangle_does_not():
    assert any("“lf_0” with “lf_2”" in note for note in fit(7, [(0, 1), (1, 2)]).notes_)
    assert not any("approximate" in note for note in fit(7, [(0, 1), (1, 2), (0, 2)]).notes_)


def test_a_nested_pair_among_rare_keywords_does_not_pass_for_the_class():
    evaluation = wscore.Evaluation(wscore.example_project("rotten-tomatoes"))
    votes, gold = evaluation.votes, evaluation.split.gold
    model = wscore.InverseCovarianceModel().fit(votes)
    assert model.class_balance_ == pytest.approx([0.5, 0.5], abs=0.1)
    assert (model.predict(votes) == gold)[votes.covered].mean() > 0.65


@pytest.mark.parametrize("share", [0.01, 0.5])
def test_products_with_the_known_entries_leave_out_the_others(share):
    rng = np.random.default_rng(0)
    matrix, vector = rng.normal(size=(200, 200)), rng.normal(size=200)
    known = rng.random(matrix.shape) > share
    assert known_part(matrix, known)(vector) == pytest.approx(matrix * known @ vector)
    assert known_part(None, known)(vector) == pytest.approx(known @ vector)
