from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest

from tests.factors.brute_force import phi
from wscore.errors import InputError
from wscore.factors.definitions import FACTORS
from wscore.factors.ranking import (
    rank_dependencies,
    rank_leaders,
    rank_pairs,
    rank_top,
    top_dependencies,
)
from wscore.votes import Votes


def by_key(table):
    return {(row.lf_j, row.lf_k, row.factor): row for row in table.itertuples()}


def test_table_1_of_the_paper_comes_out_exactly(shared):
    data = np.load(shared / "votes" / "imdb136.npz")
    names = pd.read_csv(shared / "lfs" / "imdb136.csv").iloc[:, 0]
    table = rank_dependencies(Votes.from_snorkel(data["L_train"], names=names), data["y_train"])
    rows = by_key(table)
    assert rows["best", "great", "bolstering"].value == 801
    assert rows["original", "bad", "priority"].value == 327
    assert rows["special", "not special", "negated"].value == 8
    assert rows["bad", "absolutely horrible", "reinforcing"].value == 7
    assert len(top_dependencies(table, 40)) == 173


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("known", [0, 0.5, 1])
@pytest.mark.parametrize("coverage", [0.1, 0.8])
def test_values_equal_sums_over_rows(n_classes, known, coverage):
    rng, names = np.random.default_rng(0), list("dbca")
    dense = np.where(rng.random((150, 4)) < coverage, rng.integers(n_classes, size=(150, 4)), -1)
    gold = np.where(rng.random(150) < known, rng.integers(n_classes, size=150), -1)
    posterior = rng.dirichlet(np.ones(n_classes), 150)
    chance = np.where(gold[:, None] < 0, posterior, np.eye(n_classes)[gold])
    rows = by_key(rank_dependencies(Votes.from_snorkel(dense, n_classes, names), gold, posterior))
    for (j, k), factor in product(permutations(range(4), 2), FACTORS):
        n_both = (dense[:, [j, k]] >= 0).all(axis=1).sum()
        if n_both and (factor != "bolstering" or names[j] < names[k]):
            pairs = dense[:, [j, k]].tolist()
            values = np.array([[phi(factor, a, b, y) for y in range(n_classes)] for a, b in pairs])
            row = rows.pop((names[j], names[k], factor))
            assert row.value == pytest.approx((values * chance).sum(), abs=1e-6)
            assert (row.n_both, row.n_rows) == (n_both, np.count_nonzero(np.ptp(values, axis=1)))
    assert not rows


def test_unknown_rows_are_left_out_without_a_posterior():
    table = rank_dependencies(Votes.from_snorkel([[1, 1], [1, 1], [-1, 1]]), [1, -1, -1])
    assert by_key(table)["lf_0", "lf_1", "reinforcing"].value == 1


def test_opposed_keywords_make_twins_and_class_free_factors():
    rows = by_key(rank_dependencies(Votes.from_snorkel([[1, 0, 1]], names=list("abc")), [0]))
    assert {key: row.twin for key, row in rows.items() if key[0] == "a" and row.twin} == {
        ("a", "b", "priority"): "negated",
        ("a", "b", "negated"): "priority",
    }
    assert [f for f in FACTORS if rows["a", "b", f].class_free] == ["reinforcing", "bolstering"]


def test_top_takes_positive_values_and_breaks_ties_by_name():
    table = rank_dependencies(Votes.from_snorkel([[1, 1, 1]], names=list("cab")), [1])
    top = [(d.lf_j, d.lf_k, d.factor) for d in top_dependencies(table, 1)]
    assert top == [("a", "b", "reinforcing"), ("a", "b", "bolstering")]
    assert len(top_dependencies(table, 100)) == 9
    assert top_dependencies(table, 0) == []
    with pytest.raises(InputError, match="0 or more"):
        top_dependencies(table, -1)


@pytest.mark.parametrize("dense", [np.empty((2, 0), int), [[-1, -1], [-1, -1]], [[1, -1], [-1, 0]]])
def test_no_overlap_gives_an_empty_table(dense):
    table = rank_dependencies(Votes.from_snorkel(dense), [0, 1])
    assert table.empty and top_dependencies(table, 3) == []


@pytest.mark.parametrize("keywords", [True, False])
@pytest.mark.parametrize("block_cells", [2**19, 200])
def test_leaders_hold_every_row_above_their_cutoffs(keywords, block_cells, monkeypatch):
    monkeypatch.setattr("wscore.factors.overlaps._BLOCK_CELLS", block_cells)
    rng = np.random.default_rng(0)
    gold = rng.integers(3, size=400)
    cast = np.where(rng.random((400, 40)) < 0.6, gold[:, None], rng.integers(3, size=(400, 40)))
    leaning = np.where(gold[:, None] == np.arange(40) % 3, rng.uniform(1, 8, 40), 1)
    fires = rng.random((400, 40)) < rng.uniform(0.01, 0.12, 40) * leaning
    fires[:, 1] &= fires[:, 0]
    votes = Votes.from_snorkel(np.where(fires, np.arange(40) % 3 if keywords else cast, -1))
    whole, ranking = rank_dependencies(votes, gold), rank_leaders(votes, gold, None, most=300)
    kept, cutoffs = by_key(ranking.table), dict(zip(FACTORS, ranking.cutoffs, strict=True))
    assert len(kept) < 0.8 * len(whole)
    for key, row in by_key(whole).items():
        assert kept[key][1:] == row[1:] if key in kept else row.value <= cutoffs[row.factor]
    settled = [d for d in range(1, 200, 7) if ranking.settles_top(d)]
    assert 0 < len(settled) < 29
    assert all(top_dependencies(ranking.table, d) == top_dependencies(whole, d) for d in settled)


def overlapping_votes(seed, density):
    """Votes that say nothing of the gold labels, so that values are far below their bounds."""
    rng = np.random.default_rng(seed)
    matrix = np.where(rng.random((150, 30)) < density, rng.integers(3, size=(150, 30)), -1)
    votes = Votes.from_snorkel(matrix, 3, [f"lf {number}" for number in rng.permutation(30)])
    gold, posterior = rng.integers(-1, 3, size=150), rng.dirichlet(np.ones(3), 150)
    return votes, gold, posterior if seed % 2 else None


@pytest.mark.parametrize("density", [0, 0.08, 0.6])
@pytest.mark.parametrize("seed", range(4))
def test_the_top_is_found_a_block_at_a_time_with_the_same_ties(seed, density, monkeypatch):
    monkeypatch.setattr("wscore.factors.overlaps._BLOCK_CELLS", 100)
    given = overlapping_votes(seed, density)
    whole = rank_dependencies(*given)
    for d in (1, 4, 25, 1000):
        found = rank_top(*given, d)
        assert top_dependencies(found, d) == top_dependencies(whole, d)
        assert len(found) <= 2 * d * len(FACTORS) ** 2


@pytest.mark.parametrize("seed", range(2))
def test_chosen_pairs_are_ranked_without_all_the_others(seed, monkeypatch):
    monkeypatch.setattr("wscore.factors.overlaps._BLOCK_CELLS", 100)
    votes, *labels = overlapping_votes(seed, 0.6)
    pairs = np.arange(30).reshape(-1, 2)
    wanted = {frozenset(votes.names[lf] for lf in pair) for pair in pairs}
    whole = by_key(rank_dependencies(votes, *labels))
    expected = {key: row[1:] for key, row in whole.items() if frozenset(key[:2]) in wanted}
    found = by_key(rank_pairs(votes, *labels, pairs))
    assert {key: row[1:] for key, row in found.items()} == expected
