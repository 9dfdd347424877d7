import numpy as np
import pandas as pd
import pytest

from wscore.experiments.simulator import simulate
from wscore.factors.definitions import Dependency
from wscore.factors.ranking import rank_dependencies
from wscore.probabilities import softmax
from wscore.structure.evidence import dependency_evidence
from wscore.structure.excess import pair_tests
from wscore.votes import Votes

KEYS = ["lf_j", "lf_k", "factor"]


def test_it_has_the_rows_of_the_value_table():
    truth = simulate(300, 12, n_classes=3, coverage=0.08)
    values = rank_dependencies(truth.votes, truth.gold)
    evidence = dependency_evidence(truth.votes, truth.posterior)
    assert len(values.merge(evidence, on=KEYS, validate="1:1")) == len(values) == len(evidence)
    assert evidence["evidence"].is_monotonic_decreasing


def test_with_gold_and_no_dependency_evidence_is_standard_normal():
    truth = simulate(4000, 40, coverage=(0.1, 0.2))
    evidence = dependency_evidence(truth.votes, np.eye(2)[truth.gold])["evidence"]
    assert evidence.mean() == pytest.approx(0, abs=0.1)
    assert evidence.std() == pytest.approx(1, abs=0.15)


def test_counts_of_pairs_match_a_count_by_rows():
    truth = simulate(500, 4, n_classes=3, coverage=0.5)
    matrix, classes = truth.votes.to_snorkel(), np.eye(3)[truth.gold]
    tests = pair_tests(truth.votes, classes, np.ones(500))
    fired = matrix >= 0
    by_class = classes.T @ fired
    for j, k, n_both, n_expected, n_same in zip(*tests[:5], strict=True):
        assert n_both == (fired[:, j] & fired[:, k]).sum()
        assert n_same == (fired[:, j] & (matrix[:, j] == matrix[:, k])).sum()
        assert n_expected == pytest.approx((by_class[:, j] * by_class[:, k] / classes.sum(0)).sum())


@pytest.mark.parametrize(
    ("factor", "reason"),
    [("reinforcing", "more than the class explains"), ("negated", "mistakes are linked")],
)
def test_a_planted_pair_ranks_first_with_its_reason(factor, reason):
    truth = simulate(10_000, 12, coverage=0.3, dependencies={Dependency(2, 5, factor): 1.5})
    table = dependency_evidence(truth.votes, softmax(truth.votes.tally()))
    assert {table["lf_j"][0], table["lf_k"][0]} == {"lf_2", "lf_5"}
    assert reason in table["reason"][0]
    assert table["reason"][len(table) // 2] == "no more than chance"


def test_copies_rank_first_although_they_have_captured_the_posterior():
    matrix = simulate(2000, 4, coverage=1.0).votes.to_snorkel()[:, [0, 1, 2, 3, 1]]
    first = dependency_evidence(Votes.from_snorkel(matrix), np.eye(2)[matrix[:, 1]]).iloc[0]
    assert ({first.lf_j, first.lf_k}, first.reason) == ({"lf_1", "lf_4"}, "near-copies")


def test_one_shared_firing_of_two_rare_lfs_is_not_overrated():
    matrix = np.full((5000, 2), -1)
    matrix[:10, 0] = matrix[9:19, 1] = 1
    table = dependency_evidence(Votes.from_snorkel(matrix), np.full((5000, 2), 0.5))
    assert 0 < table["evidence"].max() < 3


def test_counts_stand_for_repeated_rows():
    truth = simulate(2000, 5, coverage=0.5)
    distinct, counts, _ = truth.votes.patterns
    merged = dependency_evidence(distinct, truth.model.predict_proba(distinct), counts)
    whole = dependency_evidence(truth.votes, truth.posterior)
    pd.testing.assert_frame_equal(
        *(t.sort_values(KEYS, ignore_index=True) for t in (merged, whole))
    )
