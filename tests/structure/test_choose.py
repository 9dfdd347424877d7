import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from wscore.experiments.simulator import simulate
from wscore.factors.definitions import FACTORS, Dependency
from wscore.probabilities import softmax
from wscore.structure.choose import choose_dependencies
from wscore.structure.evidence import dependency_evidence
from wscore.votes import Column, Votes

EIGHT = {"fixing": 2, "reinforcing": 2, "priority": 1, "bolstering": 2, "negated": 1}


def choose(votes, sharpness=1.0):
    return choose_dependencies(votes, softmax(sharpness * votes.tally()))


def pairs(dependencies):
    return {frozenset((dependency.lf_j, dependency.lf_k)) for dependency in dependencies}


def chosen_pairs(votes, sharpness=1.0):
    return pairs(pick.dependency for pick in choose(votes, sharpness))


@pytest.mark.parametrize("one_class", [False, True])
def test_planted_pairs_are_found(one_class):
    n_right = n_picked = 0
    for seed in range(4):
        truth = simulate(20_000, 30, one_class=one_class, dependencies=EIGHT, weight=1, seed=seed)
        picked = chosen_pairs(truth.votes)
        n_right += len(picked & pairs(truth.dependencies))
        n_picked += len(picked)
    assert n_right >= 0.9 * max(n_picked, 4 * 8)


@pytest.mark.parametrize("sharpness", [0.2, 20.0], ids=["timid", "too sure"])
@pytest.mark.parametrize("setting", [{}, {"one_class": True}, {"n_classes": 4}], ids=str)
def test_none_are_found_among_independent_lfs_whatever_the_posterior(setting, sharpness):
    assert choose(simulate(20_000, 30, **setting).votes, sharpness) == []


@pytest.mark.parametrize("factor", FACTORS)
def test_the_factor_and_its_direction_are_recovered(factor):
    planted = {Dependency("lf_3", "lf_1", factor): 1.5}
    truth = simulate(20_000, 12, coverage=[0.3, 0.2, 0.3, *[0.4] * 9], dependencies=planted)
    assert [pick.dependency for pick in choose(truth.votes)] == truth.dependencies


@pytest.mark.parametrize("links", [[(0, 1), (1, 2), (2, 3)], [(0, 1), (1, 2), (0, 2)]], ids=str)
def test_a_chains_ends_are_picked_only_if_they_depend_directly(links):
    planted = {Dependency(j, k, "reinforcing"): 2.0 for j, k in links}
    truth = simulate(20_000, 20, dependencies=planted)
    assert chosen_pairs(truth.votes) == pairs(truth.dependencies)


def test_long_texts_that_make_all_keywords_fire_are_no_dependency():
    matrix = simulate(20_000, 30, one_class=True, coverage=(0.2, 0.4)).votes.to_snorkel()
    rng = np.random.default_rng(0)
    length = rng.uniform(0.1, 1, size=(len(matrix), 1))
    assert choose(Votes.from_snorkel(np.where(rng.random(matrix.shape) < length, matrix, -1))) == []


@pytest.mark.parametrize("coverage", [0.2, 1.0])
@pytest.mark.parametrize("n_rows", [100, 5000])
def test_two_identical_columns_among_five_are_named_first(n_rows, coverage):
    matrix = simulate(n_rows, 4, coverage=coverage).votes.to_snorkel()
    first = choose(Votes.from_snorkel(matrix[:, [0, 1, 2, 3, 1]]))[0]
    assert pairs([first.dependency]) == {frozenset(("lf_1", "lf_4"))}
    assert "near-copies" in first.reason


@pytest.mark.parametrize(("vote", "factor"), [(0, "fixing"), (1, "reinforcing")])
def test_a_phrase_acts_on_the_word_that_it_contains(vote, factor):
    matrix = simulate(5000, 8, one_class=True).votes.to_snorkel()
    phrase = np.where((matrix[:, 1] == 1) & (np.arange(5000) % 10 == 0), vote, -1)
    names = ["a", "word", *"bcdefg", "phrase"]
    (pick,) = choose(Votes.from_snorkel(np.column_stack([matrix, phrase]), names=names))
    assert pick.dependency == Dependency("word", "phrase", factor)
    assert "“phrase” fires only where “word” does" in pick.reason


def test_the_order_of_rows_and_lfs_is_irrelevant():
    votes = simulate(5000, 16, one_class=True, dependencies=EIGHT).votes
    shuffled = votes.take(np.arange(5000)[::-1]).select(np.arange(16)[::-1])
    first, second = ([(p.dependency, p.reason) for p in choose(v)] for v in (votes, shuffled))
    assert len(first) > 4
    assert first == second


@pytest.mark.filterwarnings("error")
@given(data=st.data(), n_classes=st.integers(2, 4), repeats=st.sampled_from([1, 500]))
def test_any_small_matrix_gives_finite_evidence_and_distinct_pairs(data, n_classes, repeats):
    shape = st.tuples(st.integers(0, 10), st.integers(0, 6))
    matrix = data.draw(
        arrays(int, shape, elements=st.integers(-1, n_classes - 1), fill=st.nothing())
    )
    votes = Votes.from_snorkel(np.repeat(matrix, repeats, axis=0), n_classes)
    assert np.isfinite(dependency_evidence(votes, softmax(votes.tally()))["evidence"]).all()
    picks = choose(votes)
    assert len(pairs(pick.dependency for pick in picks)) == len(picks)


def test_a_rare_class_is_no_dependency():
    truth = simulate(20_000, 30, one_class=True, coverage=0.08, class_balance=[0.88, 0.12])
    assert choose(truth.votes) == []


def test_priority_is_not_given_to_an_lf_that_loses_most_disagreements():
    accuracy, planted = [0.97, 0.55, *[0.8] * 10], {Dependency(0, 1, "priority"): 0.5}
    truth = simulate(40_000, 12, accuracy=accuracy, coverage=0.5, dependencies=planted)
    (pick,) = choose(truth.votes)
    assert pairs([pick.dependency]) == pairs(truth.dependencies)
    assert pick.dependency.factor != "priority"


@pytest.mark.parametrize(
    ("n_rows", "n_lfs", "n_classes", "n_votes"), [(8_000, 380, 200, 8), (19_000, 2_280, 2, 40)]
)
def test_the_largest_hosted_projects_are_chosen_for_in_little_memory(
    n_rows, n_lfs, n_classes, n_votes
):
    random = np.random.default_rng(0)
    lengths = random.exponential(n_votes / n_lfs, n_rows)  # long texts double the classes
    fired = [np.flatnonzero(random.random(n_rows) < lengths) for _ in range(n_lfs)]
    fired[n_classes] = fired[0]
    columns = [Column(rows, np.full(len(rows), lf % n_classes)) for lf, rows in enumerate(fired)]
    votes = Votes.from_columns(columns, n_rows, n_classes)
    posterior = softmax(votes.tally())
    tracemalloc.start()
    picks = choose_dependencies(votes, posterior)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert pairs([picks[0].dependency]) == {frozenset(["lf_0", f"lf_{n_classes}"])}
    assert peak < 200 * 2**20
