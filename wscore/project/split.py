"""Which rows train, which score, and which gold labels each part of the engine may see."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from wscore.corpus.classes import find_class
from wscore.corpus.corpus import Corpus
from wscore.project.cache import stage
from wscore.project.checks import gold_in
from wscore.project.own_labels import Label, OwnLabel
from wscore.project.project import Project
from wscore.project.reads import Tracked
from wscore.votes import ABSTAIN

MIN_GOLD_FOR_FINAL = 2_000
"""With this many held-out gold labels, half of them can be spared for a final score."""


@dataclass(frozen=True)
class Split(Tracked):
    """The roles of a project's rows. All arrays of rows are ascending positions in the corpus.

    Attributes
    ----------
    train
        Rows that the models learn from.
    live, final
        Held-out rows with a gold label: those behind the scores on screen, and those kept back.
    gold
        (n_rows,) the file's labels and the user's sampled ones, as positions in the project's
        classes, with -1 for unknown. A multi-label project has `gold_tags` instead.
    has_gold
        (n_rows,) whether the row has such a label.
    picked
        (n_rows,) the labels of rows that the user picked out; they never enter a score.
    taught
        (n_rows,) the labels that the models learn from: on the training rows, the picked ones, and
        the gold ones if the project learns from those.
    queue
        The rows with no gold label that the user has not been asked about, in random order.
    gold_tags
        In a multi-label project, (n_rows, n_tags) whether the row's gold label holds each tag.
    """

    train: np.ndarray
    live: np.ndarray
    final: np.ndarray
    gold: np.ndarray
    has_gold: np.ndarray
    picked: np.ndarray
    taught: np.ndarray
    queue: np.ndarray
    gold_tags: np.ndarray | None

    @property
    def visible_gold(self) -> np.ndarray:
        """(n_rows,) `gold` without the final rows' labels: what pages and statistics may show."""
        gold = self.gold.copy()
        gold[self.final] = ABSTAIN
        return gold

    @property
    def has_visible_gold(self) -> np.ndarray:
        """(n_rows,) `has_gold` without the final rows."""
        visible = self.has_gold.copy()
        visible[self.final] = False
        return visible


@stage(megabytes=32, per_tag=True)
def split_rows(project: Project) -> Split:
    """Give each row its role. Rows with equal texts always share one."""
    corpus, classes = project.corpus, project.classes
    gold, has_gold = _file_gold(project), corpus.has_gold.copy()
    tags = _file_tags(project) if project.multi_label else None
    picked, asked = np.full(corpus.n_rows, ABSTAIN), np.zeros(corpus.n_rows, bool)
    for (label, sampled), rows in _by_label(project.own_labels).items():
        given = OwnLabel(0, label, sampled)
        positions = [find_class(name, classes) for name in given.names]
        scores = ~corpus.has_gold[rows] & sampled
        asked[rows[scores]], has_gold[rows[scores]] = True, given.known
        if tags is not None:
            tags[np.ix_(rows[scores], np.array(positions, int))] = True
        elif positions:
            gold[rows[scores]], picked[rows[~scores]] = positions[0], positions[0]

    order = _random_order(corpus)
    held_out = corpus.held_out | _reserved(corpus, order, asked)
    scored = np.flatnonzero(held_out & has_gold)
    kept_back = np.zeros(len(scored), bool)
    if project.settings.keep_final and corpus.has_gold[scored].sum() >= MIN_GOLD_FOR_FINAL:
        kept_back = _final_half(corpus, scored)
    taught = np.where(picked != ABSTAIN, picked, gold) if project.learns_from_gold else picked
    return Split(
        train=np.flatnonzero(~held_out),
        live=scored[~kept_back],
        final=scored[kept_back],
        gold=gold,
        has_gold=has_gold,
        picked=picked,
        taught=np.where(held_out, ABSTAIN, taught),
        queue=order[~asked[order]],
        gold_tags=tags,
    )


def _file_gold(project: Project) -> np.ndarray:
    """(n_rows,) the gold column as positions in the project's classes."""
    corpus = project.corpus
    if project.multi_label:
        return np.full(corpus.n_rows, ABSTAIN)
    if project.tag is not None:
        position = find_class(project.tag, corpus.classes)
        return np.where(
            corpus.has_gold, 0 if position is None else corpus.tags[:, position], ABSTAIN
        )
    return gold_in(project.classes, corpus)


def _file_tags(project: Project) -> np.ndarray:
    corpus, classes = project.corpus, project.classes
    tags = np.zeros((corpus.n_rows, len(classes)), bool)
    tags[:, np.array([find_class(name, classes) for name in corpus.classes], int)] = corpus.tags
    return tags


def _by_label(labels: Iterable[OwnLabel]) -> dict[tuple[Label, bool], np.ndarray]:
    rows = defaultdict(list)
    for own in labels:
        rows[own.label, own.sampled].append(own.row)
    return {label: np.array(some) for label, some in rows.items()}


@stage(megabytes=8)
def _final_half(corpus: Corpus, scored: np.ndarray) -> np.ndarray:
    texts = corpus.texts.take(scored).dictionary_encode().indices.to_numpy()
    return _random_numbers(len(scored))[texts] % 2 == 1


def _reserved(corpus: Corpus, order: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """(n_rows,) the user's random sample, and the rows that the queue will ask about next.

    Holding rows out a block at a time keeps the training rows, and so the classifier's features,
    the same from one key press to the next.
    """
    if not asked.any():
        return asked
    block = max(corpus.n_rows // 200, 1)
    rows = asked.copy()
    rows[order[~asked[order]][: -asked.sum() % block]] = True
    groups = _groups(corpus)
    return np.isin(groups, groups[rows])


@stage(megabytes=32)
def _groups(corpus: Corpus) -> np.ndarray:
    """(n_rows,) a number that rows with equal texts share."""
    return corpus.texts.dictionary_encode().indices.to_numpy()


@stage(megabytes=32)
def _random_order(corpus: Corpus) -> np.ndarray:
    rows = np.flatnonzero(~corpus.has_gold)
    return rows[np.argsort(_random_numbers(len(rows)))]


def _random_numbers(n: int) -> np.ndarray:
    # A bit generator's raw stream, unlike a shuffle, is the same in every NumPy version.
    return np.random.PCG64(0).random_raw(n)
