"""Things that an LF's author should know: silent, useless, reversed or repeated LFs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from statistics import NormalDist
from typing import Any, Literal, NamedTuple

import numpy as np

from wscore.downstream.metrics import wilson_interval
from wscore.factors.products import gram
from wscore.formats import quoted
from wscore.models.label_model import LabelModel
from wscore.models.loglinear import LogLinearModel
from wscore.structure.copies import near_copies
from wscore.votes import ABSTAIN, Votes, checked_gold

MIN_GOLD = 20
"""With this many gold labels under its votes, an LF is judged by them and not by the other LFs."""
MIN_VOTES = 10
"""Fewer votes than this prove nothing about how an LF relates to the others."""
CHANCE_MARGIN = 0.2
"""An LF is at chance if it surely goes less than this part of the way from guessing to perfect."""


class Notice(NamedTuple):
    """One finding. `lfs` holds the names of the LFs that it concerns."""

    kind: Literal["no_lf", "copy", "wrong_class", "at_chance", "never_fires"]
    lfs: tuple[str, ...]
    message: str


def lf_notices(
    votes: Votes, classes: Sequence[str], model: LogLinearModel | None = None, gold: Any = None
) -> list[Notice]:
    """Everything worth pointing out, in the order of `Notice.kind`.

    Parameters
    ----------
    classes
        The classes' names.
    model
        A model fitted on these LFs, to find those whose weight opposes their own class. The
        default model has also found the near-copies.
    gold
        (n_rows,) class indices, with -1 for unknown.
    """
    if not votes.n_lfs:
        return []
    gold = np.full(votes.n_rows, ABSTAIN) if gold is None else checked_gold(gold, votes)
    cast = votes.cast()
    n_votes = cast.sum(axis=1)
    # The more LFs there are, the more of them look bad by luck. This keeps the chance of any
    # false alarm of one kind near 5%.
    z = NormalDist().inv_cdf(1 - 0.025 / votes.n_lfs)

    doubts = {} if model is None else dict(_against_weights(votes, cast, model))
    unjudged = (gold != ABSTAIN) @ votes.fired < MIN_GOLD
    if (n_votes[unjudged] >= MIN_VOTES).any():
        doubts |= {lf: notice for lf, notice in _against_other_lfs(votes, z) if unjudged[lf]}
    doubts |= dict(_against_gold(votes, classes, gold, z))
    notices = [*_missing_classes(cast, classes), *_copies(votes, n_votes, model)]
    for kind in ("wrong_class", "at_chance"):
        notices += [doubts[lf] for lf in sorted(doubts) if doubts[lf].kind == kind]
    for name in (votes.names[lf] for lf in np.flatnonzero(n_votes == 0)):
        message = f"“{name}” never fires. Check its spelling, or make it broader."
        notices.append(Notice("never_fires", (name,), message))
    return notices


def _missing_classes(cast: np.ndarray, classes: Sequence[str]) -> Iterator[Notice]:
    missing = [classes[label] for label in np.flatnonzero(~cast.any(axis=0)).tolist()]
    if missing:
        advice = "Add one for it." if len(missing) == 1 else "Add one for each."
        yield Notice(
            "no_lf", (), f"No labeling function votes for {quoted(missing, 'or')}. {advice}"
        )


def _copies(votes: Votes, n_votes: np.ndarray, model: LogLinearModel | None) -> list[Notice]:
    """One notice for each group of copies, with the identical groups first."""
    identical, alike = [], []
    for names in model.copies_ if isinstance(model, LabelModel) else near_copies(votes):
        fewest = min(n_votes[votes.position(name)] for name in names)
        columns = {np.concatenate(votes.column(name)).tobytes() for name in names}
        # Two rare words that share their one or two rows are a coincidence.
        if len(columns) == 1 and (fewest > 2 or 100 * fewest >= votes.n_rows):
            message = f"{quoted(names, 'and')} cast exactly the same votes. One of them is enough."
            identical.append(Notice("copy", names, message))
        elif fewest >= MIN_VOTES:
            message = (
                f"{quoted(names, 'and')} cast nearly the same votes, and add little to each other."
            )
            alike.append(Notice("copy", names, message))
    return identical + alike


def _against_gold(
    votes: Votes, classes: Sequence[str], gold: np.ndarray, z: float
) -> Iterator[tuple[int, Notice]]:
    """LFs whose precision is surely below, or surely near, that of guessing their class."""
    rows, lfs, voted = votes.entries
    truth = gold[rows]
    known = np.flatnonzero(truth != ABSTAIN)
    lfs, voted, truth = lfs[known].astype(np.intp), voted[known].astype(np.intp), truth[known]
    sizes = np.bincount(gold[gold != ABSTAIN], minlength=votes.n_classes)
    shares = (sizes + 1) / (sizes + 1).sum()
    found = np.bincount(lfs * votes.n_classes + truth, minlength=votes.n_lfs * votes.n_classes)
    found = found.reshape(votes.n_lfs, votes.n_classes)
    n_gold, n_correct = found.sum(axis=1), np.bincount(lfs, voted == truth, votes.n_lfs)
    chance = np.bincount(lfs, shares[voted], votes.n_lfs) / np.maximum(n_gold, 1)
    low, high = wilson_interval(n_correct, n_gold, z)
    margin = CHANCE_MARGIN * (1 - chance)
    # For a rare class, a precision that is low can still be many times that of guessing.
    at_chance = (high < chance + margin) & (low < chance + margin * chance) & (n_gold >= MIN_GOLD)
    for lf in np.flatnonzero((high < chance) | at_chance).tolist():
        name, best = votes.names[lf], (found[lf] / shares).argmax()
        record = (
            f"“{name}” is right on {n_correct[lf]:,.0f} of {n_gold[lf]:,} rows with a gold label"
        )
        guess = f"guessing would get {chance[lf]:.0%}"
        if high[lf] < chance[lf] and n_correct[lf] < (1 - CHANCE_MARGIN) * chance[lf] * n_gold[lf]:
            advice = f"Its class may be “{classes[best]}”."
            if len(set(voted[lfs == lf].tolist())) > 1:
                advice = "Its classes may be swapped."
            yield lf, Notice("wrong_class", (name,), f"{record}, and {guess}. {advice}")
        else:
            advice = "Make it narrower, or remove it."
            yield lf, Notice("at_chance", (name,), f"{record}, and {guess}. {advice}")


def _against_weights(
    votes: Votes, cast: np.ndarray, model: LogLinearModel
) -> Iterator[tuple[int, Notice]]:
    """LFs whose votes, by their fitted weights, count against the class that they name."""
    lfs, voted = np.nonzero(cast)
    scores = model.vote_scores(lfs, voted)
    support = scores[np.arange(len(lfs)), voted] - scores.mean(axis=1)
    totals = np.bincount(lfs, support * cast[lfs, voted], votes.n_lfs)
    # A dependency can carry an LF's support, and leave its own weight with any sign.
    totals[np.concatenate([model.graph_.j, model.graph_.k])] = 0
    for lf in np.flatnonzero((totals < -1e-9) & (cast.sum(axis=1) >= MIN_VOTES)).tolist():
        name = votes.names[lf]
        message = (
            f"The model counts the votes of “{name}” against the class they name. Check its class."
        )
        yield lf, Notice("wrong_class", (name,), message)


def _against_other_lfs(votes: Votes, z: float) -> Iterator[tuple[int, Notice]]:
    """LFs that the others contradict, leaving aside exceptions, which are meant to."""
    if not _opposed(votes, z):
        return
    rows, lfs, _ = votes.entries
    both = gram(np.ones(len(rows), np.float32), rows, lfs, (votes.n_rows, votes.n_lfs))
    n_votes = both.diagonal()
    inside = (both == n_votes[:, None]) & (n_votes[:, None] < n_votes)
    is_exception = inside[:, 2 * n_votes < votes.n_rows].any(axis=1) & (n_votes > 0)
    others = votes.select(np.flatnonzero(~is_exception))
    for name, agreement, chance in _opposed(others, z):
        message = (
            f"Where others vote too, {agreement:.0%} of them agree with “{name}”, and chance "
            f"would give {chance:.0%}. Check its class."
        )
        yield votes.position(name), Notice("wrong_class", (name,), message)


def _opposed(votes: Votes, z: float) -> list[tuple[str, float, float]]:
    """The LFs with which the others surely agree less than by chance, and both those rates."""
    patterns, counts, _ = votes.patterns
    rows, lfs, voted = patterns.entries
    n_others = patterns.n_votes - 1
    weights = counts / np.maximum(n_others, 1)
    agreeing = ((patterns.tally() - 1) * weights[:, None]).take(rows * votes.n_classes + voted)
    cast = patterns.cast(counts)
    others = cast.sum(axis=0) - cast
    habits = others / np.maximum(others.sum(axis=1, keepdims=True), 1)
    shared = patterns.cast(counts * (n_others > 0))
    n_shared, n_expected = shared.sum(axis=1), (shared * habits).sum(axis=1)
    n_agree = np.bincount(lfs, agreeing, votes.n_lfs)
    # Good LFs that suit different kinds of text can fall a little short of chance.
    opposed = wilson_interval(n_agree, n_shared, z)[1] * n_shared < 0.9 * n_expected
    return [
        (votes.names[lf], n_agree[lf] / n_shared[lf], n_expected[lf] / n_shared[lf])
        for lf in np.flatnonzero(opposed & (n_shared >= MIN_VOTES))
    ]
