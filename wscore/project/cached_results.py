"""Holding cached results within a budget of bytes."""

from collections.abc import Hashable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache

from wscore.memo import cached_property

MAPPED = "_is_mapped"
"""The attribute that marks a value whose arrays are mapped from disk."""

_ENTRY_BYTES = 4096  # charged for each entry, so that tiny values are bounded in number too
_MANY_CELLS = 10_000  # a table with fewer is not worth weighing exactly
_N_SMALL_RESULTS = 400  # a result is small if this many like it fit in the budget for such


class Entry(NamedTuple):
    """A result, and the most bytes that it is charged for."""

    value: Any
    most: int


class Results(LRUCache[Hashable, Entry]):
    """Results within a byte budget. Some grow with use, as `Votes` do when they work out views of
    themselves, so those used since the last addition are weighed again."""

    def __init__(self, budget: int) -> None:
        super().__init__(
            budget, lambda kept: min(_ENTRY_BYTES + _size(kept.value, set()), kept.most)
        )
        self._used: dict[Hashable, None] = {}  # in order of use

    def __getitem__(self, key: Hashable) -> Entry:
        entry = super().__getitem__(key)
        if _can_grow(entry.value.__class__):
            self._used.pop(key, None)
            self._used[key] = None
        return entry

    def keep(self, key: Hashable, value: Any, n_together: int) -> None:
        """Add a result, charged so little that `n_together` such results fit."""
        for used in list(self._used):
            if used in self:
                self[used] = self[used]
        self[key] = Entry(value, int(self.maxsize) // n_together)
        self._used = {key: None}


class SharedResults:
    """The results of all stages. Most that are slow to make, such as fits and scores, are small.

    Those have a budget of their own. Otherwise a room whose large results no longer fit would lose
    every visitor's fits between one edit and the next, and do four times the work.
    """

    def __init__(self, budget: int) -> None:
        self._small, self._large = Results(budget // 5), Results(budget * 4 // 5)

    def get(self, key: Hashable) -> Entry | None:
        return self._small.get(key) or self._large.get(key)

    def keep(self, key: Hashable, value: Any, n_together: int) -> None:
        is_small = _size(value, set()) * _N_SMALL_RESULTS < self._small.maxsize
        # Room for two, whatever the stage asks for, so that no one result drives out all others.
        (self._small if is_small else self._large).keep(key, value, 2)

    def forget(self, n_bytes: int) -> None:
        """Drop the oldest large results. A quarter of their budget stays, for the pages at work."""
        left = max(self._large.currsize - n_bytes, self._large.maxsize // 4)
        while self._large.currsize > left and len(self._large) > 1:
            self._large.popitem()

    def clear(self) -> None:
        self._small.clear()
        self._large.clear()


@cache
def _can_grow(kind: type) -> bool:
    return any(isinstance(getattr(kind, name, None), cached_property) for name in dir(kind))


def _size(value: Any, seen: set[int], depth: int = 6) -> int:
    """Roughly the bytes of the arrays and tables that `value` holds, counting each once."""
    if isinstance(value, np.ndarray) and isinstance(value.base, np.ndarray):
        value = value.base  # a view keeps the whole array alive
    if id(value) in seen:
        return 0
    seen.add(id(value))
    # The system can take a mapped array's pages back. A quarter stands for those that are in use.
    share = 4 if MAPPED in getattr(value, "__dict__", ()) else 1
    if hasattr(value, "nbytes"):
        return int(value.nbytes) // share
    if hasattr(value, "memory_usage"):
        return int(np.sum(value.memory_usage())) if value.size > _MANY_CELLS else 8 * value.size
    if isinstance(value, str | bytes):
        return len(value)
    attributes = value if isinstance(value, dict) else getattr(value, "__dict__", {})
    parts = value if isinstance(value, tuple | list) else list(attributes.values())
    if depth == 0 or len(parts) > 64:
        return 200 * len(parts)
    return sum(_size(part, seen, depth - 1) for part in parts) // share
