"""Finding the rows behind a count."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from wscore.analysis.preview import example_rows
from wscore.analysis.summary import conflicting
from wscore.corpus.classes import find_class
from wscore.downstream.queue import doubtful_labels
from wscore.errors import InputError
from wscore.factors.definitions import SWING_AGREEING, SWING_DIFFERING, factor_index
from wscore.project.cache import stage
from wscore.project.drafts import preview_of
from wscore.project.evaluation import Evaluation
from wscore.project.matching import matches_of
from wscore.project.names import position_of
from wscore.project.own_labels import OwnLabel
from wscore.project.project import Project
from wscore.project.reads import whole
from wscore.project.search import rows_about, rows_like
from wscore.votes import ABSTAIN, Column, Votes

KINDS = (
    *("all", "uncovered", "overlapping", "conflicting", "shifted"),
    *("uncertain", "blank", "wrong", "doubtful", "yours"),
)
N_DOUBTFUL = 100
CLOSE_CALL = 0.2
"""A label is uncertain if its probability is within this much of the next class's."""
CLEAR_SHIFT = 0.05


@dataclass(frozen=True)
class RowFilter:
    """Conditions that a row must all meet.

    Attributes
    ----------
    show
        One of `KINDS`. "wrong" is about the vote of `lf`, or of the draft, if there is one, and
        "conflicting" is about the pair, or the draft. Otherwise both are about the whole row.
    search, vote, without
        A pattern. With `vote`, it is a draft LF for that class, which may replace the LF `without`.
    lf_j, lf_k, factor
        Two LFs that both vote; with `factor`, so that this dependency favours some class.
    decided_by
        An LF without whose vote the label model would give another class, a tie or no label.
    label, gold
        A class that the row is exported with, and one of its gold label outside the final rows.
    row
        One row alone.
    among
        "scored" keeps the held-out rows behind the scores on screen, and reads labels as those do.
        "exported" leaves out a separate test file's rows, and "blank" also those with a label.
    tag
        In a multi-label project, judge everything in this tag's two-class problem.
    about, like
        A description, or a row. These drop no row, but put the nearest in meaning first.
    low, high
        The range of the posterior shift, for "shifted". By default, anything over `CLEAR_SHIFT`.
    """

    show: str = "all"
    search: str = ""
    vote: str | None = None
    without: str | None = None
    lf: str | None = None
    lf_j: str | None = None
    lf_k: str | None = None
    factor: str | None = None
    decided_by: str | None = None
    label: str | None = None
    gold: str | None = None
    low: float | None = None
    high: float | None = None
    among: str | None = None
    tag: str | None = None
    about: str = ""
    like: int | None = None
    row: int | None = None


@stage(megabytes=16)
def find_rows(evaluation: Evaluation, wanted: RowFilter) -> np.ndarray:
    """The rows that pass, the most fitting first. Where none fits best, in a fixed random order."""
    if wanted.tag and evaluation.project.multi_label:
        evaluation = evaluation.for_tag(wanted.tag)
    problems = _problems(evaluation, wanted)
    keep = _of_kind(evaluation, problems, wanted)
    for condition in _conditions(evaluation, problems, wanted):
        keep = keep & condition
    rows = np.flatnonzero(keep)
    rows = example_rows(rows, len(rows))
    rank = similarity(evaluation, wanted)
    if rank is None and wanted.show in _RANKS:
        rank = np.max([_RANKS[wanted.show](problem) for problem in problems], axis=0)
    return rows if rank is None else rows[np.argsort(-rank[rows], kind="stable")]


@stage(megabytes=16)
def similarity(evaluation: Evaluation, wanted: RowFilter) -> np.ndarray | None:
    """(n_rows,) how near each row is to what `wanted` is `about` or `like`, if it says."""
    if wanted.like is not None:
        rows, values = rows_like(whole(evaluation.project), [wanted.like])
    elif wanted.about:
        rows, values = rows_about(whole(evaluation.project), wanted.about)
    else:
        return None
    return values[np.argsort(rows)]


def gold_tags(evaluation: Evaluation) -> np.ndarray:
    """(n_rows, n_classes) whether each row's gold label has each class, outside the final rows."""
    tags = evaluation.split.gold_tags
    if tags is None:
        return evaluation.split.visible_gold[:, None] == np.arange(len(evaluation.classes))
    return tags & evaluation.split.has_visible_gold[:, None]


def own_label_of(project: Project, row: int) -> OwnLabel | None:
    """The user's answer for a row, if there is one."""
    return next((own for own in project.own_labels if own.row == row), None)


def _problems(evaluation: Evaluation, wanted: RowFilter) -> list[Evaluation]:
    """The evaluation itself, or those of its tags that the filter's LFs vote for."""
    if not evaluation.project.multi_label:
        return [evaluation]
    if wanted.search and wanted.vote and find_class(wanted.vote, evaluation.classes) is not None:
        return [evaluation.for_tag(wanted.vote)]
    named = wanted.lf or wanted.decided_by or wanted.lf_j
    return [tag for tag in evaluation.tags if named in tag.votes.names] or evaluation.tags


def _conditions(
    evaluation: Evaluation, problems: list[Evaluation], wanted: RowFilter
) -> Iterator[np.ndarray]:
    classes = evaluation.classes
    if wanted.search:
        model = evaluation.project.settings.embedding_model
        yield _mask(evaluation, matches_of(evaluation.corpus, wanted.search, model))
    if wanted.lf:
        said = _votes_of(evaluation.votes, wanted.lf)
        yield said != ABSTAIN
        if wanted.show == "conflicting" and wanted.search and wanted.vote:
            yield said != find_class(wanted.vote, classes)
    if wanted.lf_j and wanted.lf_k:
        yield _of_pair(evaluation.votes, wanted.lf_j, wanted.lf_k, wanted)
    if wanted.decided_by:
        decided = [_decided(problem, wanted.decided_by) for problem in problems]
        yield _mask(evaluation, np.concatenate(decided))
    if wanted.label:
        yield _labels(evaluation, wanted)[0][:, position_of(wanted.label, classes)]
    if wanted.gold:
        yield gold_tags(evaluation)[:, position_of(wanted.gold, classes)]
    if wanted.row is not None:
        yield _mask(evaluation, np.array([wanted.row]))
    if wanted.among:
        yield _among(evaluation, wanted)


def _among(evaluation: Evaluation, wanted: RowFilter) -> np.ndarray:
    is_exported = np.arange(evaluation.corpus.n_rows) < evaluation.corpus.n_source_rows
    match wanted.among:
        case "scored":
            return _mask(evaluation, evaluation.split.live)
        case "exported":
            return is_exported
        case "blank":
            return is_exported & ~_labels(evaluation, wanted)[1]
    raise InputError(f"There are no {wanted.among!r} rows. Choose from scored, exported, blank.")


def _labels(evaluation: Evaluation, wanted: RowFilter) -> tuple[np.ndarray, np.ndarray]:
    """`predicted_tags` and `answered`. The user's own labels overrule them, except in a score."""
    tags, answered = evaluation.predicted_tags.copy(), evaluation.answered.copy()
    for own in () if wanted.among == "scored" else evaluation.project.own_labels:
        if own.known:
            tags[own.row], answered[own.row] = False, True
            tags[own.row, [position_of(name, evaluation.classes) for name in own.names]] = True
    return tags, answered


def _of_kind(evaluation: Evaluation, problems: list[Evaluation], wanted: RowFilter) -> np.ndarray:
    match wanted.show:
        case "all":
            return np.ones(evaluation.corpus.n_rows, bool)
        case "uncovered" if not (wanted.search and (wanted.vote or wanted.without)):
            return ~evaluation.votes.covered
        case "overlapping":
            return evaluation.votes.n_votes > 1
        case "blank":
            return ~_labels(evaluation, wanted)[1]
        case "yours":
            labeled = [own.row for own in evaluation.project.own_labels]
            return _mask(evaluation, np.array(labeled, int))
    return np.any([_of_kind_in(problem, wanted) for problem in problems], axis=0)


def _of_kind_in(problem: Evaluation, wanted: RowFilter) -> np.ndarray:
    """The kinds of row that are judged for one label, or one tag, at a time."""
    votes = problem.votes
    match wanted.show:
        case "uncovered":
            return _mask(problem, preview_of(problem, wanted.search, "", wanted.without).new)
        case "conflicting" | "wrong" if wanted.search and wanted.vote:
            draft = preview_of(problem, wanted.search, wanted.vote, wanted.without)
            return _mask(problem, draft.wrong if wanted.show == "wrong" else draft.conflicts)
        case "conflicting":
            return conflicting(votes)
        case "wrong":
            gold = problem.split.visible_gold
            said = _votes_of(votes, wanted.lf) if wanted.lf else problem.predicted
            return (gold != ABSTAIN) & (said != ABSTAIN) & (said != gold)
        case "uncertain":
            return problem.labeled & (_margins(problem.proba) < CLOSE_CALL)
        case "shifted":
            return _within(problem.shift.observed, wanted.low, wanted.high)
        case "doubtful":
            return _gold_error_ranks(problem) > 0
    raise InputError(f"There are no {wanted.show!r} rows. Choose from {', '.join(KINDS)}.")


def _gold_error_ranks(problem: Evaluation) -> np.ndarray:
    """(n_rows,) higher where a gold label is likelier to be wrong, and 0 where none is in doubt.

    A row that the user has picked a label for has been checked, and so is left out.
    """
    split, fit = problem.split, problem.final_fit
    gold = np.where(fit.labeled & (split.picked == ABSTAIN), split.visible_gold, ABSTAIN)
    rows, ranks = doubtful_labels(fit.left_out_proba, gold, N_DOUBTFUL), np.zeros(len(gold))
    ranks[rows] = N_DOUBTFUL - np.arange(len(rows))
    return ranks


_RANKS: dict[str, Callable[[Evaluation], np.ndarray]] = {
    "uncertain": lambda problem: -_margins(problem.proba),
    "shifted": lambda problem: problem.shift.observed,
    "doubtful": _gold_error_ranks,
}


def _of_pair(votes: Votes, lf_j: str, lf_k: str, wanted: RowFilter) -> np.ndarray:
    first, second = _votes_of(votes, lf_j), _votes_of(votes, lf_k)
    keep = (first != ABSTAIN) & (second != ABSTAIN)
    if wanted.factor:
        factor = factor_index(wanted.factor)
        keep &= np.where(first == second, SWING_AGREEING[factor], SWING_DIFFERING[factor]) > 0
    return keep & (first != second) if wanted.show == "conflicting" else keep


def _decided(evaluation: Evaluation, lf: str) -> np.ndarray:
    rows = evaluation.votes.column(lf).rows
    votes, silent = evaluation.votes.take(rows), Column(rows[:0], rows[:0])
    columns = [silent if name == lf else votes.column(name) for name in votes.names]
    without = Votes.from_columns(columns, len(rows), votes.n_classes, votes.names)
    changes = evaluation.model.predict(votes) != evaluation.model.predict(without)
    return rows[changes | ~without.covered]


def _within(shifts: np.ndarray, low: float | None, high: float | None) -> np.ndarray:
    """Like a histogram's bin, the range leaves out its upper end unless nothing lies beyond."""
    keep = shifts > CLEAR_SHIFT if low is None and high is None else shifts >= (low or 0)
    return keep if high is None or high >= shifts.max() else keep & (shifts < high)


def _margins(proba: np.ndarray) -> np.ndarray:
    top = np.partition(proba, -2, axis=1)
    return top[:, -1] - top[:, -2]


def _votes_of(votes: Votes, lf: str) -> np.ndarray:
    column, dense = votes.column(lf), np.full(votes.n_rows, ABSTAIN)
    dense[column.rows] = column.classes
    return dense


def _mask(evaluation: Evaluation, rows: np.ndarray) -> np.ndarray:
    return np.bincount(rows, minlength=evaluation.corpus.n_rows) > 0
