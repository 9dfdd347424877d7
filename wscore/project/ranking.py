"""A project's candidate dependencies, ranked, and the two ways to pick several at once."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from wscore.errors import require
from wscore.factors.definitions import Dependency
from wscore.factors.overlaps import MOST_PAIRS
from wscore.factors.ranking import (
    Ranking,
    check_d,
    rank_leaders,
    rank_pairs,
    rank_top,
    top_dependencies,
)
from wscore.limits import MAX_DEPENDENCIES
from wscore.project.cache import stage
from wscore.project.evaluation import Evaluation
from wscore.project.fitting import build_model
from wscore.project.project import Project
from wscore.structure.choose import Pick, choose_dependencies, pair_reasons
from wscore.structure.evidence import dependency_evidence
from wscore.votes import ABSTAIN


def ranks_on_gold(evaluation: Evaluation) -> bool:
    """Whether values and gains use gold labels."""
    return evaluation.project.settings.rank_on_gold and evaluation.train_gold is not None


def value_table(evaluation: Evaluation) -> pd.DataFrame:
    """Every pair and factor type by its value v on the training rows: see `rank_dependencies`."""
    ranking = leaders(evaluation)
    return (ranking if ranking.cutoffs is None else leaders(evaluation, None)).table


def leaders(
    evaluation: Evaluation, most: int | None = MOST_PAIRS, involving: tuple[str, ...] = ()
) -> Ranking:
    """`value_table`, without the pairs of a long list of LFs that cannot be near its top."""
    return _leaders(reference(evaluation), ranks_on_gold(evaluation), most, involving)


def values_of(evaluation: Evaluation, pairs: tuple[tuple[str, str], ...]) -> pd.DataFrame:
    """The rows of `value_table` for these pairs of LFs, among others."""
    if (ranking := leaders(evaluation)).cutoffs is None:
        return ranking.table
    return _values_of(reference(evaluation), ranks_on_gold(evaluation), pairs)


def top(evaluation: Evaluation, d: int) -> list[Dependency]:
    """The `d` dependencies of each type with the highest positive value."""
    check_d(d)
    if not d:
        return []
    if (ranking := leaders(evaluation)).settles_top(d):
        return top_dependencies(ranking.table, d)
    most = max(d, MAX_DEPENDENCIES)  # so that one pass serves every d
    return top_dependencies(_top(reference(evaluation), ranks_on_gold(evaluation), most), d)


def evidence_table(evaluation: Evaluation) -> pd.DataFrame:
    """Pairs by the evidence, from the votes alone, that they depend on each other."""
    return _evidence_table(reference(evaluation))


def picks(evaluation: Evaluation) -> list[Pick]:
    """A small set of dependencies chosen from the votes alone, each with its reason."""
    return _picks(reference(evaluation))


def reasons_among(evaluation: Evaluation, lfs: tuple[str, ...]) -> dict[frozenset[str], str]:
    """Why some pairs of these LFs look dependent, from the votes alone."""
    return _reasons_among(reference(evaluation), lfs)


def with_top(project: Project, d: int, tag: str | None = None) -> Project:
    """The project with the `d` highest-valued dependencies of each type, and no others.

    In a multi-label project each tag gets that many, or only `tag` if it is given.
    """
    return _with_chosen(project, tag, lambda evaluation: top(evaluation, d))


def with_picks(project: Project, tag: str | None = None) -> Project:
    """The project with the dependencies that the votes give strong evidence for, and no others."""
    return _with_chosen(project, tag, lambda one: [pick.dependency for pick in picks(one)])


def reference(evaluation: Evaluation) -> Evaluation:
    """The independent default model, which no toggle, model switch or gold label changes."""
    return evaluation.independent.with_settings(model="default", fit_on_gold=False)


def _with_chosen(
    project: Project, tag: str | None, choose: Callable[[Evaluation], list[Dependency]]
) -> Project:
    require(project, Project, "The first argument")
    evaluation = Evaluation(project)
    parts, kept = [evaluation], set[Dependency]()
    if tag is not None:
        parts = [evaluation.for_tag(tag)]
        kept = set(project.dependencies) - set(parts[0].project.dependencies)
    elif project.multi_label:
        parts = evaluation.tags
    return project.with_dependencies([*kept, *(one for part in parts for one in choose(part))])


@stage(megabytes=24)
def _untaught_posterior(reference: Evaluation) -> np.ndarray:
    """(n_train, n_classes) the posterior with no label at all, not even the user's own."""
    if (reference.split.taught == ABSTAIN).all():
        return reference.posterior[reference.split.train]
    votes = reference.train_votes
    return build_model(reference.project).fit(votes).predict_proba(votes)


def _labels(reference: Evaluation, on_gold: bool) -> tuple[np.ndarray | None, np.ndarray | None]:
    """The gold labels that a ranking may use, and a posterior if some rows need one."""
    gold = reference.train_gold if on_gold else None
    return gold, None if gold is not None and gold.min() >= 0 else _untaught_posterior(reference)


# The example's table takes 4 MB, and each of a room's thirty visitors has their own.
@stage(megabytes=160)
def _leaders(
    reference: Evaluation, on_gold: bool, most: int | None, involving: tuple[str, ...]
) -> Ranking:
    return rank_leaders(reference.train_votes, *_labels(reference, on_gold), most, involving)


@stage(megabytes=16)
def _top(reference: Evaluation, on_gold: bool, d: int) -> pd.DataFrame:
    return rank_top(reference.train_votes, *_labels(reference, on_gold), d)


@stage(megabytes=16)
def _values_of(
    reference: Evaluation, on_gold: bool, pairs: tuple[tuple[str, str], ...]
) -> pd.DataFrame:
    votes = reference.train_votes
    lfs, places = np.unique([[*map(votes.position, pair)] for pair in pairs], return_inverse=True)
    return rank_pairs(votes.select(lfs), *_labels(reference, on_gold), places.reshape(-1, 2))


@stage(megabytes=32)
def _evidence_table(reference: Evaluation) -> pd.DataFrame:
    return dependency_evidence(reference.train_votes, _untaught_posterior(reference))


@stage(megabytes=4)
def _picks(reference: Evaluation) -> list[Pick]:
    return choose_dependencies(reference.train_votes, _untaught_posterior(reference))


@stage(megabytes=4)
def _reasons_among(reference: Evaluation, lfs: tuple[str, ...]) -> dict[frozenset[str], str]:
    votes = reference.train_votes
    part = votes.select([votes.position(name) for name in lfs])
    return pair_reasons(part, _untaught_posterior(reference))
