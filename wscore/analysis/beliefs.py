"""The best guess at each training row's class: a view of the final labels, or else topics."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from wscore.downstream.features import Features
from wscore.downstream.final import FinalLabels
from wscore.probabilities import softmax
from wscore.votes import ABSTAIN

N_TOPICS = 8


class Beliefs(NamedTuple):
    """Rows shared out among groups. A group is a class, or rows that only the user can name."""

    proba: np.ndarray  # (n_train, n_groups)
    from_text: np.ndarray  # the same with no regard to the row's own votes
    labels: list[int | None]  # each group's class
    measured: bool  # whether every class has evidence, so that `proba` estimates probabilities


def final_beliefs(
    final: FinalLabels, train: np.ndarray, gold: np.ndarray, unseen: np.ndarray
) -> Beliefs:
    """Gold labels where they are known, and elsewhere the final labels.

    Parameters
    ----------
    train, gold
        The training rows, and their gold labels with -1 for unknown.
    unseen
        The classes with no vote and no gold label. They become one group.
    """
    known, n_classes = gold != ABSTAIN, final.proba.shape[1]
    seen = np.setdiff1d(np.arange(n_classes), unseen)
    labels: list[int | None] = [*seen.tolist()]
    groups = np.eye(n_classes)[:, seen]
    if len(unseen):
        labels.append(int(unseen[0]) if len(unseen) == 1 else None)
        groups = np.column_stack([groups, 1 - groups.sum(axis=1)])

    def grouped(proba: np.ndarray) -> np.ndarray:
        proba = np.where(known[:, None], gold[:, None] == np.arange(n_classes), proba)
        return (proba @ groups).astype(np.float32)

    from_text = softmax(final.text_scores[train] + final.model.class_scores)
    return Beliefs(
        grouped(final.left_out_proba[train]), grouped(from_text), labels, not len(unseen)
    )


def gold_beliefs(gold: np.ndarray, n_classes: int) -> Beliefs:
    """For training rows that all have a gold label."""
    proba = np.eye(n_classes, dtype=np.float32)[gold]
    return Beliefs(proba, proba, list(range(n_classes)), True)


def topic_beliefs(features: Features) -> Beliefs:
    """For a project with no vote and no gold label."""
    topics = _topics(features)
    return Beliefs(topics, topics, [None] * N_TOPICS, False)


def _topics(features: Features) -> np.ndarray:
    """(n_train, N_TOPICS) one-hot clusters, from a few rounds of spherical k-means."""
    matrix, one_hot = features.train, np.eye(N_TOPICS, dtype=np.float32)
    if not matrix.nnz:
        return one_hot[np.zeros(matrix.shape[0], int)]
    centres = np.random.default_rng(0).standard_normal((matrix.shape[1], N_TOPICS), np.float32)
    for _ in range(4):
        closeness = matrix @ centres
        members = one_hot[(closeness - closeness.mean(axis=0)).argmax(axis=1)]
        # Measured from the average row and in each term's own scale, so that filler words,
        # which every row has, do not make the topics.
        centres = matrix.T @ (members - members.mean(axis=0)) / (features.squares[:, None] + 1)
        centres /= np.linalg.norm(centres, axis=0) + np.float32(1e-12)
    return members
