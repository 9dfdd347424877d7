"""The settings that label models share, in the forms in which people write them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import numpy as np

from wscore.errors import InputError
from wscore.factors.definitions import Dependency

Dependencies = Iterable[Dependency] | Literal["auto"] | None
"""The dependencies to model, or "auto" to choose them from the votes."""

Balance = Sequence[float] | np.ndarray | Mapping[int, float]
"""Each class's share of the rows, in the order of the classes or by their indices."""


def checked_dependencies(dependencies: Dependencies) -> list[Dependency] | Literal["auto"]:
    """The setting as a list that every later fit can read again, or "auto"."""
    if dependencies is None:
        return []
    if isinstance(dependencies, str):
        if dependencies == "auto":
            return "auto"
    elif np.iterable(dependencies):
        return list(dependencies)
    raise InputError(f"Give a list of dependencies or 'auto', not {dependencies!r}.")


def checked_balance(shares: Balance, n_classes: int) -> np.ndarray:
    """(n_classes,) the shares, scaled to sum to 1."""
    # A Series counts as a mapping, since `value_counts` puts the commonest class first.
    by_class = dict(shares.items()) if hasattr(shares, "items") else {}
    is_keyed = by_class.keys() == set(range(n_classes))
    if by_class and not is_keyed:
        raise InputError(
            f"class_balance has shares for {list(by_class)}, but the classes are 0 to "
            f"{n_classes - 1}. Give one for each."
        )
    balance = np.asarray([by_class[at] for at in range(n_classes)] if is_keyed else shares)
    numeric = balance.dtype.kind in "iuf" and balance.shape == (n_classes,)
    if not numeric or not (np.isfinite(balance) & (balance > 0)).all():
        raise InputError(f"class_balance must be {n_classes} shares above 0, not {shares!r}.")
    return balance / balance.sum()
