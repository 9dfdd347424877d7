"""The lessons on the packaged IMDB reviews."""

import re

import pytest

from wscore.factors.definitions import FACTORS
from wscore.factors.ranking import rank_dependencies
from wscore.lessons.abstention import DS, figure_one
from wscore.lessons.factors import N_EXAMPLES, PAIRS, example_rows, reviews, table_one, tally
from wscore.lfs.apply import apply_lfs
from wscore.project.matching import index_of


def ranked_value(result):
    corpus, lfs = reviews(), [result.lf_j, result.lf_k]
    votes = apply_lfs(lfs, index_of(corpus), corpus.table, corpus.classes)
    table = rank_dependencies(votes, corpus.gold).set_index(["lf_j", "lf_k", "factor"])
    return table["value"].to_dict()[result.lf_j.name, result.lf_k.name, result.factor]


@pytest.mark.parametrize("factor", FACTORS)
def test_truth_table_counts_every_review_and_adds_up_to_the_ranked_value(factor):
    result = tally(factor, *PAIRS[factor])
    assert result.counts.sum(axis=(1, 2)).tolist() == [12_500, 12_500]
    assert result.value == result.row_values.sum() == ranked_value(result)
    assert f"+{result.value}" in result.takeaway and "that supports" in result.takeaway


def test_priority_truth_table_is_laid_out_as_minus_abstain_plus():
    negative, positive = tally("priority", *PAIRS["priority"]).values.tolist()
    assert positive == [[0, 0, 1], [0, 0, 0], [-1, 0, 0]]
    assert negative == [[0, 0, -1], [0, 0, 0], [1, 0, 0]]


@pytest.mark.parametrize("factor", FACTORS)
def test_examples_hold_both_keywords_and_differ_in_score(factor):
    result, (best, worst) = tally(factor, *PAIRS[factor]), example_rows(factor)
    assert len(best) == len(worst) == N_EXAMPLES
    assert (result.row_values[best] == 1).all() and (result.row_values[worst] < 1).all()
    for row in [*best, *worst]:
        text = reviews().texts[row].as_py().lower()
        assert all(lf.name in text for lf in PAIRS[factor])


@pytest.mark.parametrize("gap", [0, 1, 2])
def test_table_one_is_counted_live_and_is_near_the_printed_values(gap):
    result = table_one(gap)
    values = [row.value for row in result.live]
    assert values == [ranked_value(row) for row in result.live]
    assert result.printed == (801, 327, 8, 7)
    largest = max(abs(a - b) for a, b in zip(values, result.printed, strict=True))
    assert largest < 10 and f"within {largest} " in result.takeaway and min(values) < 10


@pytest.mark.parametrize("regularization", [0.1, 0.3, 1.0])
def test_figure_one_takeaway_follows_both_curves(regularization):
    result = figure_one(regularization)
    assert result.expected_votes[0] >= 135 * 2 / 3
    assert result.expected_votes.min() > 10 * result.seen_votes
    for place, d in enumerate(DS[1:], 1):
        claims = re.findall(r"(rises|falls|moves) by (?:under )?(0\.\d+)", result.takeaway(d))
        for (verb, size), aucs in zip(claims, (result.paper, result.with_firing), strict=True):
            change = aucs[place] - aucs[0]
            if verb == "moves":
                assert abs(change) < float(size)
            else:
                assert change == pytest.approx(float(size) * (verb == "rises" or -1), abs=0.001)


def test_firing_rates_alone_remove_the_fall():
    result = figure_one(0.3)
    assert result.paper[-1] < result.paper[0] - 0.02
    assert result.with_firing.min() > result.with_firing[0] - 0.005
