"""The rows of the Dependencies page: candidates, filtered and sorted, one for each function."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd

from wscore.factors.definitions import FACTORS, TWINS, Dependency
from wscore.factors.overlaps import MOST_PAIRS
from wscore.factors.slots import Slots
from wscore.project.cache import stage
from wscore.project.effects import EFFECTS, toggle_effects
from wscore.project.evaluation import Evaluation
from wscore.project.ranking import evidence_table, leaders, top, values_of

_KEY = ["lf_j", "lf_k", "factor"]
_NEVER_MEETS = {"value": 0, "n_rows": 0, "n_both": 0, "twin": "", "class_free": True}
# How many candidates are sorted by their effect: as many as the work allows, within these limits.
_FEWEST_SORTED, _MOST_SORTED = 40, 200
_SORTING_CELLS = 20_000_000
# The same where each takes a whole fit, which works on a matrix of LFs by LFs.
_FEWEST_REFITTED, _MOST_REFITTED = 10, 40


@dataclass(frozen=True)
class Query:
    """Which candidates to list, and in what order.

    Attributes
    ----------
    order : "value", "evidence" or one of `EFFECTS`.
    search : words, each of which must occur in the name of one of the two LFs.
    show : "promising" for those with a positive value (or evidence, in its order), "on" or "all".
    """

    order: str = "gain"
    search: str = ""
    factor: str | None = None
    show: str = "promising"


@stage(megabytes=64)
def candidates(evaluation: Evaluation, query: Query) -> pd.DataFrame:
    """The rows of the value table that `query` asks for, with the column that it sorts by.

    Those that act on no row are left out, unless they are on. In the order of an effect, only the
    leaders of each type by value have effects, and the others follow them by value.
    """
    words = [
        tuple(name for name in evaluation.votes.names if word in name.casefold())
        for word in query.search.casefold().split()
    ]
    chosen = _rows_of(evaluation, chosen_functions(evaluation))
    table = chosen.iloc[:0] if query.show == "on" else _listed(evaluation, query, words)
    missing = chosen[~np.isin(_keys(chosen), _keys(table))]
    if len(missing):
        table = pd.concat([missing, table], ignore_index=True)
    if query.factor:
        same = (table["twin"] == query.factor) & _merges_twins(evaluation)
        table = table[(table["factor"] == query.factor) | same]
    for names in words:
        table = table[table["lf_j"].isin(names) | table["lf_k"].isin(names)]
    if query.order in EFFECTS:
        return _by_effect(evaluation, table, query.order)
    if query.order == "evidence":
        table = table.assign(evidence=_evidence(evaluation, table))
    return table.sort_values(query.order, ascending=False, kind="stable")


def dependencies_in(rows: pd.DataFrame) -> list[Dependency]:
    """The dependency of each row."""
    return [Dependency(*key) for key in zip(*(rows[name].tolist() for name in _KEY), strict=True)]


@stage(megabytes=8)
def chosen_functions(evaluation: Evaluation) -> dict[Dependency, list[Dependency]]:
    """The rows that are on, each with the one dependency, or the two twins, that it stands for."""
    votes, rows = evaluation.train_votes, dict[Dependency, list[Dependency]]()
    castable, merges = Slots.cast_in(votes).castable, _merges_twins(evaluation)
    for one in evaluation.project.dependencies:
        row = one
        if merges and one.factor == "negated":
            can_agree = castable[votes.position(one.lf_j)] @ castable[votes.position(one.lf_k)]
            row = one if can_agree else Dependency(one.lf_j, one.lf_k, TWINS[one.factor])
        rows.setdefault(row, []).append(one)
    return rows


def row_effects(evaluation: Evaluation, rows: list[Dependency]) -> np.ndarray:
    """(n, 3) the `EFFECTS` of a click on each of these rows."""
    chosen = chosen_functions(evaluation)
    toggled = [chosen[row][-1] if row in chosen else row for row in rows]
    return toggle_effects(evaluation, toggled, with_twins=True)


def current_d(evaluation: Evaluation) -> int | None:
    """The d for which the chosen dependencies are the top d of each type, if there is one."""
    chosen = evaluation.project.dependencies
    factors = [dependency.factor for dependency in chosen]
    d = max(map(factors.count, FACTORS))
    return d if _top(evaluation, d) == set(chosen) else None


@stage(megabytes=4)
def _top(evaluation: Evaluation, d: int) -> set[Dependency]:
    return set(top(evaluation, d))


def _merges_twins(evaluation: Evaluation) -> bool:
    """In the paper's model any LF may cast any vote, so priority and negated always differ."""
    return evaluation.project.settings.model != "paper"


def _listed(evaluation: Evaluation, query: Query, words: list[tuple[str, ...]]) -> pd.DataFrame:
    table, cutoffs, _ = leaders(evaluation)
    if cutoffs is not None and words:
        table = leaders(evaluation, MOST_PAIRS, min(words, key=len)).table
    kept = table["n_rows"].to_numpy() > 0
    if _merges_twins(evaluation):
        kept &= (table["twin"] != "priority").to_numpy()
    if query.show == "promising":
        by_evidence = query.order == "evidence"
        kept &= (_evidence(evaluation, table) if by_evidence else table["value"].to_numpy()) > 0
    return table[kept]


def _rows_of(evaluation: Evaluation, dependencies: Collection[Dependency]) -> pd.DataFrame:
    """The value table's rows for these dependencies, with zeros for a pair that never meets."""
    if not dependencies:
        return leaders(evaluation).table.iloc[:0]
    pairs = tuple(sorted({(str(one.lf_j), str(one.lf_k)) for one in dependencies}))
    leading, table = leaders(evaluation).table, values_of(evaluation, pairs)
    types = {name: leading[name].dtype for name in _KEY}
    if table is not leading:
        table = table.astype(types)
    columns = {
        name: pd.Categorical([getattr(one, name) for one in dependencies], dtype=types[name])
        for name in _KEY
    }
    wanted = _keys(pd.DataFrame(columns))
    near = table[np.isin(_keys(table), wanted)]
    places = pd.Index(_keys(near)).get_indexer(pd.Index(wanted))
    for name, zero in _NEVER_MEETS.items():
        columns[name] = near[name].array.take(places, allow_fill=True, fill_value=zero)
    return pd.DataFrame(columns).sort_values("value", ascending=False, kind="stable")


def _keys(table: pd.DataFrame) -> np.ndarray:
    """A number for each row's dependency. All tables of a project code their LFs alike."""
    j, k, factor = (cast(pd.Categorical, table[name].array) for name in _KEY)
    return (j.codes.astype(np.int64) * len(j.categories) + k.codes) * len(FACTORS) + factor.codes


def _evidence(evaluation: Evaluation, table: pd.DataFrame) -> np.ndarray:
    """Each row's evidence, or NaN for a pair that was not tested."""
    tested = evidence_table(evaluation)
    return pd.Series(tested["evidence"].to_numpy(), _keys(tested)).reindex(_keys(table)).to_numpy()


def _by_effect(evaluation: Evaluation, table: pd.DataFrame, order: str) -> pd.DataFrame:
    votes = evaluation.train_votes
    if evaluation.project.settings.model in ("triplet", "inverse-covariance"):
        n_cells, bounds = votes.n_lfs**2, (_FEWEST_REFITTED, _MOST_REFITTED)
    else:
        n_cells = votes.patterns.votes.n_rows * votes.n_classes
        bounds = _FEWEST_SORTED, _MOST_SORTED
    n_sorted = int(np.clip(_SORTING_CELLS // max(n_cells, 1), *bounds))
    place_in_type = table.groupby("factor", observed=True).cumcount().to_numpy()
    first = np.sort(np.argsort(place_in_type, kind="stable")[:n_sorted])
    effects = np.full((len(table), len(EFFECTS)), np.nan)
    effects[first] = row_effects(evaluation, dependencies_in(table.iloc[first]))
    table = table.assign(**dict(zip(EFFECTS, effects.T, strict=True)))
    return table.sort_values(order, ascending=False, kind="stable")
