"""What each keyword is worth as it was written, before any model is fitted.

A keyword is an LF that votes for one class. It is taken to know the class on a share of its
votes, its skill, and to guess on the rest. Guesses conflict, so conflicts measure skill.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from wscore.factors.products import compact, masked_dot
from wscore.models.default.constants import Constants
from wscore.structure.copies import Similarity

_TINY = 1e-300
# Rules can avoid each other by design, so conflicts never decide the typical skill alone.
_MAX_RELIANCE = 0.85
# Without a floor, a class's lone rule would outvote any number of rules for another class.
_MIN_CROWDING = 0.6


class Keywords(NamedTuple):
    """Arrays are (n_lfs,).

    Attributes
    ----------
    weights : the log-odds that an LF's firing adds to the classes that it can vote for.
    discount : the share of its weight that an LF keeps, for repeating others.
    """

    weights: np.ndarray
    discount: np.ndarray


def as_written(similarity: Similarity, n_rows: float, constants: Constants) -> Keywords:
    """Weigh each LF's firing by its skill, its breadth, and how many rules its class has."""
    cast, coverage, is_keyword = similarity.cast, similarity.coverage, similarity.n_own == 1

    # Another LF repeats this one by the variance that they share: their squared correlation.
    correlation, alike = similarity.correlation, (similarity.correlation > 0) & ~similarity.copies
    shared = masked_dot(alike, similarity.share, correlation, correlation)
    novelty = 1 / (1 + is_keyword * shared)
    discount = similarity.share * novelty

    # An LF that fires on more rows than an average class holds cannot be precise, and one that
    # fires on every row says nothing.
    n_classes = cast.shape[1]
    room = np.maximum(similarity.n_own, 1) / n_classes
    selective = np.sqrt(np.maximum(1 - coverage, 1e-6))
    narrowness = selective / (1 + constants.breadth * coverage / room)
    witnesses = is_keyword * similarity.share * narrowness
    skill = _skill(similarity, witnesses, novelty, n_rows, constants)

    # That a class has more rules is partly their author's habit, and only partly evidence.
    habits = cast / (coverage[:, None] + _TINY)
    n_rules = (discount * np.where(is_keyword, selective, 1)) @ habits
    crowding = habits @ n_rules * np.count_nonzero(n_rules) / (n_rules.sum() + _TINY)

    weights = np.log1p(skill / (1 - skill) / room) * narrowness * (coverage > 0)
    weights *= constants.boldness * (n_classes - 1) ** constants.per_class
    return Keywords(weights / np.maximum(crowding, _MIN_CROWDING) ** constants.crowding, discount)


def _skill(
    similarity: Similarity,
    witnesses: np.ndarray,
    novelty: np.ndarray,
    n_rows: float,
    constants: Constants,
) -> np.ndarray:
    """Each keyword's skill, from 0 to 1. `witnesses` weighs the LFs.

    LFs of skills s and t conflict 1 - s t times as often as two that guess, which would
    conflict `n_checks` times. Related LFs are left out, since exceptions are meant to conflict.
    """
    together, coverage, cast = similarity.together, similarity.coverage, similarity.cast
    unrelated = ~similarity.related
    met = masked_dot(unrelated, witnesses, together)
    n_conflicts = n_rows * (met - masked_dot(unrelated, witnesses, similarity.agree))
    by_class = masked_dot(unrelated, compact((witnesses[:, None] * cast).astype(together.dtype)))
    expected, alike = coverage * by_class.sum(axis=1), np.einsum("jy,jy->j", cast, by_class)
    # Long texts set off many LFs at once, which is no fault of theirs.
    n_checks = n_rows * (expected - alike).clip(0) * np.maximum(met / (expected + _TINY), 1)

    n_all = witnesses @ n_checks
    typical = np.sqrt(np.clip(1 - witnesses @ n_conflicts / (n_all + _TINY), 0, 1))
    reliance = _MAX_RELIANCE * n_all / (n_all + 2 * constants.prior_votes)
    typical = constants.keyword_skill + reliance * (typical - constants.keyword_skill)

    own = np.clip((1 - n_conflicts / (n_checks + _TINY)) / typical, -1, 1)
    reliance = constants.own_conflicts * novelty**2 * n_checks / (n_checks + constants.prior_votes)
    return np.maximum(typical + reliance * (own - typical), 0.01)
