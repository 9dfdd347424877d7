"""The value v of every pair and factor: the factor summed over rows."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from wscore.errors import InputError
from wscore.factors.definitions import (
    APART_WRONG,
    BOTH_RIGHT,
    FACTORS,
    J_RIGHT,
    K_RIGHT,
    ONLY_K,
    SAME_WRONG,
    SWING_AGREEING,
    SWING_DIFFERING,
    VALUES,
    Dependency,
)
from wscore.factors.overlaps import MOST_PAIRS, Overlaps, count_overlaps, each_block, highest_after
from wscore.factors.slots import Slots
from wscore.votes import ABSTAIN, Votes, checked_gold

_PRIORITY, _BOLSTERING, _NEGATED = map(FACTORS.index, ("priority", "bolstering", "negated"))


class Ranking(NamedTuple):
    """The table of `rank_dependencies`, perhaps without the pairs that cannot be near its top.

    `cutoffs` is, for each factor, the highest value that a missing row can have, or None if no row
    is missing. `n_pairs` counts the ordered pairs that vote together, missing or not.
    """

    table: pd.DataFrame
    cutoffs: np.ndarray | None
    n_pairs: int

    def settles_top(self, d: int) -> bool:
        """Whether `top_dependencies` is the same as from the whole table."""
        if self.cutoffs is None:
            return True
        factors = self.table["factor"].array.codes
        certain = factors[self.table["value"].to_numpy() > self.cutoffs[factors]]
        return bool(
            ((np.bincount(certain, minlength=len(FACTORS)) >= d) | ~(self.cutoffs > 0)).all()
        )


def rank_dependencies(
    votes: Votes, gold: ArrayLike | None = None, posterior: np.ndarray | None = None
) -> pd.DataFrame:
    """Every factor on every pair of LFs that ever vote together, highest value first.

    Parameters
    ----------
    gold : (n_rows,) class indices, with -1 for unknown.
    posterior : (n_rows, n_classes) class probabilities, used on the rows with no gold label.
        Without it those rows are left out.

    Returns
    -------
    One row for each ordered pair and factor (one for each unordered pair for bolstering), with
    ``lf_j``, ``lf_k``, ``factor``, ``value``, ``n_rows`` (rows on which the factor varies with the
    class), ``n_both`` (rows on which both vote), ``twin`` (the other factor that is the same
    function on this pair, or "") and ``class_free`` (it varies on no row). Ties go by LF name.
    """
    return rank_leaders(votes, gold, posterior, most=None).table


def rank_leaders(
    votes: Votes,
    gold: ArrayLike | None,
    posterior: np.ndarray | None,
    most: int | None = MOST_PAIRS,
    involving: Sequence[str] = (),
) -> Ranking:
    """`rank_dependencies` for the `most` pairs that could have the highest value of each factor.

    Thousands of LFs have millions of pairs. Those `involving` one of the named LFs come first.
    """
    votes, right = _judged(votes, gold, posterior)
    n_fired = np.bincount(votes.entries.lfs, minlength=votes.n_lfs)
    named = np.isin(votes.names, involving) if len(involving) else None
    interest = partial(_highest_values, n_fired, named)
    found, n_pairs, cutoffs = count_overlaps(votes, np.ones(votes.n_rows), right, interest, most)
    table = _table(_situations(votes, found, found.j_right), is_whole=posterior is None)
    return Ranking(table, None if cutoffs is None else cutoffs[: len(FACTORS)], n_pairs)


def rank_top(
    votes: Votes, gold: ArrayLike | None, posterior: np.ndarray | None, d: int
) -> pd.DataFrame:
    """Rows of `rank_dependencies`, among them its top `d` of each factor.

    Unlike `rank_leaders` it works out every value, but it holds only a block of them at a time.
    """
    votes, right = _judged(votes, gold, posterior)
    ranks, best = name_ranks(votes.names), [np.zeros(0, int)] * (len(Overlaps._fields) + 1)
    for block, j_right in each_block(votes, right):
        *counts, j_right = map(np.concatenate, zip(best, (*block, j_right), strict=True))
        pairs = Overlaps(*counts)
        by_name, kept = ranks[pairs.j] * votes.n_lfs + ranks[pairs.k], []
        for values in _values(_expected_rows(votes, pairs, j_right)).T:
            # Twice d, since bolstering is listed for only one of a pair's two orders.
            high = np.flatnonzero((values >= highest_after(values, 2 * d)) & (values > 0))
            kept.append(high[np.lexsort((by_name[high], -values[high]))[: 2 * d]])
        best = [column[np.unique(np.concatenate(kept))] for column in (*pairs, j_right)]
    return _table(_situations(votes, Overlaps(*best[:-1]), best[-1]), is_whole=posterior is None)


def rank_pairs(
    votes: Votes, gold: ArrayLike | None, posterior: np.ndarray | None, pairs: np.ndarray
) -> pd.DataFrame:
    """Rows of `rank_dependencies`, among them those of some (n, 2) pairs of LFs, by position."""
    votes, right = _judged(votes, gold, posterior)
    wanted = np.zeros((votes.n_lfs, votes.n_lfs), bool)
    wanted[pairs[:, 0], pairs[:, 1]] = wanted[pairs[:, 1], pairs[:, 0]] = True
    found = count_overlaps(
        votes, np.ones(votes.n_rows), right, lambda met: [wanted[met.j, met.k]], 2 * len(pairs)
    ).pairs
    return _table(_situations(votes, found, found.j_right), is_whole=posterior is None)


def top_dependencies(table: pd.DataFrame, d: int) -> list[Dependency]:
    """The `d` dependencies of each factor with the highest positive value, highest first."""
    if not {"lf_j", "lf_k", "factor", "value"} <= set(getattr(table, "columns", ())):
        raise InputError("top_dependencies takes the table that rank_dependencies returns.")
    check_d(d)
    values = table["value"].to_numpy()
    order = np.flatnonzero(values > 0)
    order = order[np.argsort(-values[order], kind="stable")]
    factors = pd.Categorical(table["factor"]).codes[order]
    best = np.concatenate([np.flatnonzero(factors == code)[:d] for code in range(len(FACTORS))])
    chosen = order[np.sort(best)]
    columns = (table[name].array[chosen].tolist() for name in ("lf_j", "lf_k", "factor"))
    return [Dependency(*fields) for fields in zip(*columns, strict=True)]


def check_d(d: object) -> None:
    """Refuse anything but a number of dependencies."""
    if not isinstance(d, int | np.integer) or d < 0:
        raise InputError(f"d must be a whole number, 0 or more, not {d!r}.")


def name_ranks(names: Sequence[str]) -> np.ndarray:
    """(n_lfs,) each LF's place in the order of names, which settles ties."""
    return np.argsort(sorted(range(len(names)), key=names.__getitem__))


class _Pairs(NamedTuple):
    """Ordered pairs of LFs that vote together, sorted by name. LFs are ranks among the names."""

    names: list[str]
    j: np.ndarray
    k: np.ndarray
    situations: np.ndarray  # (7, n_pairs) expected rows in each column of VALUES
    n_agree: np.ndarray
    n_differ: np.ndarray
    can_agree: np.ndarray


def _highest_values(
    n_fired: np.ndarray, named: np.ndarray | None, pairs: Overlaps
) -> list[np.ndarray]:
    """The value of each factor if every row's class suited it, in the better direction."""
    n_same, n_differ = pairs.n_same, pairs.n_both - pairs.n_same
    n_alone = np.minimum(n_fired[pairs.j], n_fired[pairs.k]) - pairs.n_both
    best = np.column_stack(
        [
            VALUES[:, [BOTH_RIGHT, SAME_WRONG]].max(axis=1),
            VALUES[:, [K_RIGHT, J_RIGHT, APART_WRONG]].max(axis=1),
            VALUES[:, ONLY_K],
        ]
    )
    highest = list(best.astype(float) @ np.array([n_same, n_differ, n_alone]))
    return (
        highest if named is None else [*highest, pairs.n_both * (named[pairs.j] | named[pairs.k])]
    )


def _judged(
    votes: Votes, gold: ArrayLike | None, posterior: np.ndarray | None
) -> tuple[Votes, np.ndarray]:
    """The votes on the rows that count, and the chance that each of them is right."""
    if gold is None and posterior is None:
        raise InputError("Ranking dependencies needs gold labels or class probabilities.")
    labels = np.full(votes.n_rows, ABSTAIN) if gold is None else checked_gold(gold, votes)
    if posterior is None and (labels == ABSTAIN).any():
        votes, labels = votes.take(labels != ABSTAIN), labels[labels != ABSTAIN]
    rows, _, classes = votes.entries
    right = (labels[rows] == classes).astype(float)
    if posterior is not None:
        right = np.where(labels[rows] == ABSTAIN, posterior[rows, classes], right)
    return votes, right


def _expected_rows(votes: Votes, found: Overlaps, j_right: np.ndarray) -> np.ndarray:
    """(7, n_pairs) each pair's expected rows in each column of VALUES."""
    _, k, n_both, n_agree, k_right, both_right = found
    situations = np.zeros((VALUES.shape[1], len(k)))
    situations[ONLY_K] = np.bincount(votes.entries.lfs, minlength=votes.n_lfs)[k] - n_both
    situations[BOTH_RIGHT] = both_right
    situations[SAME_WRONG] = n_agree - both_right
    situations[K_RIGHT] = k_right - both_right
    situations[J_RIGHT] = j_right - both_right
    situations[APART_WRONG] = n_both - n_agree - situations[K_RIGHT] - situations[J_RIGHT]
    return situations


def _values(situations: np.ndarray) -> np.ndarray:
    """(n_pairs, n_factors). Rounding lets equal values tie, however they were summed."""
    return (situations.T @ VALUES.T).round(8) + 0.0


def _situations(votes: Votes, found: Overlaps, j_right: np.ndarray) -> _Pairs:
    """The pairs in the order of their names."""
    ranks = name_ranks(votes.names)
    order = np.argsort(ranks[found.j] * votes.n_lfs + ranks[found.k])
    j, k, n_both, n_agree, *_ = found = found.take(order)
    situations = _expected_rows(votes, found, j_right[order])
    can_agree = Slots.cast_in(votes).can_agree(j, k)
    ranks = ranks.astype(np.min_scalar_type(-max(votes.n_lfs, 1)))
    n_agree, n_differ = n_agree.astype(np.int32), (n_both - n_agree).astype(np.int32)
    return _Pairs(sorted(votes.names), ranks[j], ranks[k], situations, n_agree, n_differ, can_agree)


def _table(pairs: _Pairs, is_whole: bool) -> pd.DataFrame:
    """A row for each pair and factor. Values are whole numbers if they count gold labels."""
    values = _values(pairs.situations).astype(np.int64 if is_whole else float, copy=False)
    listed = np.ones(values.shape, bool)
    listed[:, _BOLSTERING] = pairs.j < pairs.k
    cells = np.flatnonzero(listed)
    cells = cells[_highest_first(values.take(cells))]
    pair = cells // len(FACTORS)
    n_varying = np.outer(pairs.n_agree, SWING_AGREEING > 0)
    n_varying += np.outer(pairs.n_differ, SWING_DIFFERING > 0)
    n_rows = n_varying.take(cells)
    factors = np.tile(np.arange(len(FACTORS), dtype=np.int8), len(values))
    # Priority and negated differ only where the two LFs agree.
    twins = np.full(values.shape, len(FACTORS), np.int8)
    twins[~pairs.can_agree, _PRIORITY], twins[~pairs.can_agree, _NEGATED] = _NEGATED, _PRIORITY
    names = pd.CategoricalDtype(pairs.names)
    columns = {
        "lf_j": pd.Categorical.from_codes(pairs.j[pair], dtype=names),
        "lf_k": pd.Categorical.from_codes(pairs.k[pair], dtype=names),
        "factor": pd.Categorical.from_codes(factors[cells], FACTORS),
        "value": values.take(cells),
        "n_rows": n_rows,
        "n_both": (pairs.n_agree + pairs.n_differ)[pair],
        "twin": pd.Categorical.from_codes(twins.take(cells), [*FACTORS, ""]),
        "class_free": n_rows == 0,
    }
    return pd.DataFrame(columns, copy=False)


def _highest_first(values: np.ndarray) -> np.ndarray:
    """A stable order. Values repeat a lot, and NumPy sorts their small ranks in linear time."""
    ranks, distinct = pd.factorize(-values, sort=True, size_hint=1024)
    return np.argsort(ranks.astype(np.min_scalar_type(len(distinct))), kind="stable")
