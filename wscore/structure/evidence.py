"""How strongly the votes alone speak for each dependency, and why."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import kl_div

from wscore.factors.definitions import FACTORS
from wscore.factors.ranking import name_ranks
from wscore.structure.copies import COPY_CORRELATION
from wscore.structure.excess import PairTests, pair_products, pair_tests
from wscore.votes import Votes

NESTED_SHARE = 0.95  # of the narrower LF's votes that fall on the broader one's rows


class Reason(IntEnum):
    """What is unusual about a pair."""

    NONE = 0
    COPIES = 1
    NESTED = 2
    MORE_TOGETHER = 3
    LESS_TOGETHER = 4
    LINKED_ERRORS = 5


REASON_TEXTS = (
    "no more than chance",
    "near-copies",
    "one fires only where the other does",
    "fire together more than the class explains",
    "fire together less than the class explains",
    "mistakes are linked",
)


class Findings(NamedTuple):
    """The tests of every ordered pair, with copies and nested LFs recognised."""

    tests: PairTests
    reason: np.ndarray  # (n_pairs,) a `Reason`, should the pair's evidence be significant
    n_fired: np.ndarray  # (n_lfs,) rows on which each LF votes


def dependency_evidence(
    votes: Votes, posterior: np.ndarray, counts: np.ndarray | None = None
) -> pd.DataFrame:
    """Score every factor type on every pair of LFs that ever vote together.

    Among hundreds of LFs, only the 30,000 or so pairs that are furthest from chance are listed.

    Parameters
    ----------
    posterior
        (n_rows, n_classes) class probabilities from a model with no dependencies, or gold labels
        as zeros and ones.
    counts
        (n_rows,) how many rows each row of `votes` stands for.

    Returns
    -------
    DataFrame
        ``lf_j, lf_k, factor, evidence, reason``, strongest first. Evidence is in standard errors:
        above 4 is rarely chance (a little more among many LFs), and
        below 0 the votes depart the other way than the factor says.
    """
    tests, reason, _ = examine_pairs(*merged_rows(votes, posterior, counts))
    rank = name_ranks(votes.names)
    listed = np.ones(tests.evidence.shape, bool)
    listed[FACTORS.index("bolstering")] = rank[tests.j] < rank[tests.k]
    factor, pair = np.nonzero(listed)
    order = np.argsort(-tests.evidence[listed])
    factor, pair = factor[order], pair[order]
    evidence = tests.evidence[factor, pair]
    reason = np.where(evidence >= tests.significant, reason[pair], Reason.NONE)
    names = pd.CategoricalDtype(sorted(votes.names))
    return pd.DataFrame(
        {
            "lf_j": pd.Categorical.from_codes(rank[tests.j[pair]], dtype=names),
            "lf_k": pd.Categorical.from_codes(rank[tests.k[pair]], dtype=names),
            "factor": pd.Categorical.from_codes(factor, FACTORS),
            "evidence": evidence,
            "reason": pd.Categorical.from_codes(reason, REASON_TEXTS),
        },
        copy=False,
    )


def merged_rows(
    votes: Votes, posterior: np.ndarray, counts: np.ndarray | None
) -> tuple[Votes, np.ndarray, np.ndarray]:
    """The distinct vote patterns, with each one's mean posterior and its number of rows."""
    if counts is not None:
        return votes, posterior, np.asarray(counts, float)
    distinct, n_rows, inverse = votes.patterns
    sums = [np.bincount(inverse, column, len(n_rows)) for column in posterior.T]
    return distinct, (np.array(sums) / n_rows).T, n_rows.astype(float)


def examine_pairs(votes: Votes, posterior: np.ndarray, counts: np.ndarray) -> Findings:
    """Test every pair, and put the factor that fits first where a pair is copied or nested."""
    tests = pair_tests(votes, posterior, counts)
    j, k, n_both, n_expected, n_same, evidence, *_ = tests
    cast = votes.cast(counts)
    n_fired = cast.sum(axis=1)

    inside = n_both >= NESTED_SHARE * np.minimum(n_fired[j], n_fired[k])
    steady = np.maximum(n_same, n_both - n_same) >= NESTED_SHARE * n_both  # as keywords are
    nested = inside & steady & (n_both > 1.5 * n_expected)
    as_copies = _copy_evidence(tests, cast, counts.sum())
    copies = as_copies > 0
    shift = (n_both - n_expected) / np.sqrt(n_expected + 1)
    reason = np.select(
        [copies, nested, shift > 3, shift < -3],
        [Reason.COPIES, Reason.NESTED, Reason.MORE_TOGETHER, Reason.LESS_TOGETHER],
        Reason.LINKED_ERRORS,
    )

    # Fixing and reinforcing both say that k seldom votes without j, so k is the narrower LF.
    fits = np.flatnonzero((copies | nested) & (n_fired[j] >= n_fired[k]))
    strongest = np.maximum(tests.strongest(), as_copies)
    evidence[tests.plain_factors()[fits], fits] = strongest[fits] + 1e-3
    return Findings(tests, reason, n_fired)


def _copy_evidence(tests: PairTests, cast: np.ndarray, n_rows: float) -> np.ndarray:
    """(n_pairs,) standard errors by which near-copies agree beyond chance; 0 for other pairs.

    The class is left out: copies outvote other LFs, so any posterior "explains" their agreement.
    """
    j, k, n_fired = tests.j, tests.k, cast.sum(axis=1)
    by_chance = pair_products(cast, cast, j, k) / n_rows
    differ = n_fired[j] + n_fired[k] - tests.n_both - tests.n_same
    differ_by_chance = n_fired[j] + n_fired[k] - n_fired[j] * n_fired[k] / n_rows - by_chance
    # LFs given the same batch of rows abstain alike, so their votes are also checked on their own.
    clash, clash_by_chance = (
        1 - tests.n_same / tests.n_both,
        1 - by_chance * n_rows / (n_fired[j] * n_fired[k]),
    )
    copies = (differ + 1e-6 < (1 - COPY_CORRELATION) * differ_by_chance) & (
        clash < (1 - COPY_CORRELATION) * clash_by_chance + 1e-6
    )
    deviance = kl_div(tests.n_same, by_chance) + kl_div(differ, differ_by_chance)
    return np.sqrt(2 * np.where(copies, deviance, 0))
