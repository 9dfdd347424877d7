"""The five dependency factors, written once as functions of two votes and the class."""

from __future__ import annotations

from dataclasses import dataclass
from functools import total_ordering

import numpy as np
from numpy.typing import ArrayLike

from wscore.errors import InputError
from wscore.votes import ABSTAIN

FACTORS = ("fixing", "reinforcing", "priority", "bolstering", "negated")

TWINS = {"priority": "negated", "negated": "priority"}
"""The factors that are one function on two LFs that can never give the same vote."""

# A factor only sees which of these situations LFs j and k are in.
K_SILENT, ONLY_K, BOTH_RIGHT, SAME_WRONG, K_RIGHT, J_RIGHT, APART_WRONG = range(7)

VALUES = np.array(
    [
        # k        only k   they agree:     they differ:
        # abstains  votes   right  wrong    k right  j right  neither
        [0,         -1,      0,     0,       1,       0,       0],  # fixing
        [0,         -1,      1,     0,       0,       0,       0],  # reinforcing
        [0,          0,      0,     0,       1,      -1,       0],  # priority
        [0,          0,      1,    -1,      -1,      -1,      -1],  # bolstering
        [0,          0,     -1,    -1,       1,      -1,       0],  # negated
    ]
)  # fmt: skip
"""(factor, situation): appendix 3.3 of Rühling Cachay et al. 2020, for any number of classes."""

SWING_AGREEING = np.ptp(VALUES[:, [BOTH_RIGHT, SAME_WRONG]], axis=1)
SWING_DIFFERING = np.ptp(VALUES[:, [K_RIGHT, J_RIGHT, APART_WRONG]], axis=1)
SWING = np.maximum(SWING_AGREEING, SWING_DIFFERING)
"""(factor,) the most that a change of class can change each factor."""

_SENTENCES = {
    "fixing": "“{k}” corrects “{j}”: it fires along with it, and is right where the two disagree.",
    "reinforcing": "“{k}” backs up “{j}”: it fires along with it, and then both tend to be right.",
    "priority": "Where “{j}” and “{k}” disagree, trust “{k}”.",
    "bolstering": "“{j}” and “{k}” tend to agree, and are more often right when they do.",
    "negated": "“{k}” reverses “{j}”: the two rarely agree, and “{k}” is the one to trust.",
}


@total_ordering
@dataclass(frozen=True)
class Dependency:
    """LF k acts on LF j through one of `FACTORS`. LFs are given by name or by position."""

    lf_j: str | int
    lf_k: str | int
    factor: str

    def __post_init__(self) -> None:
        factor_index(self.factor)
        for lf in (self.lf_j, self.lf_k):
            if not isinstance(lf, str | int | np.integer):
                raise InputError(f"Give an LF by its name or position, not as {lf!r:.60}.")
        if self.lf_j == self.lf_k:
            raise InputError(
                f"A dependency joins two labeling functions, but both are {self.lf_j!r}."
            )

    def canonical(self) -> Dependency:
        """The same dependency, with the pair in order if the factor is symmetric."""
        if self.factor == "bolstering" and _lf_key(self.lf_k) < _lf_key(self.lf_j):
            return Dependency(self.lf_k, self.lf_j, self.factor)
        return self

    def __lt__(self, other: Dependency) -> bool:
        return self._key() < other._key()

    def _key(self) -> tuple:
        return _lf_key(self.lf_j), _lf_key(self.lf_k), self.factor


def describe(dependency: Dependency) -> str:
    """What a positive weight on the dependency says, as a plain sentence."""
    return _SENTENCES[dependency.factor].format(j=dependency.lf_j, k=dependency.lf_k)


def factor_index(factor: str) -> int:
    """A factor's position in `FACTORS`."""
    if not isinstance(factor, str) or factor not in FACTORS:
        raise InputError(f"There is no factor {factor!r}. Choose one of {', '.join(FACTORS)}.")
    return FACTORS.index(factor)


def factor_value(factor: str, vote_j: ArrayLike, vote_k: ArrayLike, y: ArrayLike) -> np.ndarray:
    """The factor's value (-1, 0 or 1) for votes and classes that broadcast. A vote of -1 abstains.

    >>> factor_value("priority", 0, 1, [0, 1]).tolist()
    [-1, 1]
    """
    return VALUES[factor_index(factor), situation(vote_j, vote_k, y)]


def situation(vote_j: ArrayLike, vote_k: ArrayLike, y: ArrayLike) -> np.ndarray:
    """The column of `VALUES` that applies to two votes when the class is `y`."""
    j, k = np.asarray(vote_j), np.asarray(vote_k)
    agreeing = np.where(k == y, BOTH_RIGHT, SAME_WRONG)
    differing = np.where(k == y, K_RIGHT, np.where(j == y, J_RIGHT, APART_WRONG))
    both = np.where(j == k, agreeing, differing)
    return np.where(k == ABSTAIN, K_SILENT, np.where(j == ABSTAIN, ONLY_K, both))


def _lf_key(lf: str | int) -> tuple[bool, str | int]:
    return isinstance(lf, str), lf
