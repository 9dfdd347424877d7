"""What has been worked out about an immutable value, kept with it until memory runs short."""

import time
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

T = TypeVar("T")

_MISSING: Any = object()


class _Memory(dict[Hashable, Any]):
    """Left behind when its owner is copied or sent to another process."""

    def __init__(self) -> None:
        self.last_used = time.monotonic()
        _memories[id(self)] = self

    def __reduce__(self) -> tuple[Any, ...]:
        return _Memory, ()


_memories: WeakValueDictionary[int, _Memory] = WeakValueDictionary()


def memory(value: object) -> dict[Hashable, Any]:
    """The place that belongs to `value`. Another thread may empty it at any moment."""
    if (found := vars(value).get("_memory")) is None:
        found = vars(value).setdefault("_memory", _Memory())
    found.last_used = time.monotonic()
    return found


def recalled(value: object, key: Hashable, work_out: Callable[[], T]) -> T:
    """What is under `key` in the value's memory, after working it out if need be."""
    known = memory(value)
    found = known.get(key, _MISSING)
    return known.setdefault(key, work_out()) if found is _MISSING else found


class remembered_property(Generic[T]):
    """A cached property that is kept in its instance's memory, and so can be forgotten."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        return recalled(instance, self, lambda: self._compute(instance))


def forget_idle(seconds: float) -> None:
    """Empty the memories that have not been used for that long, such as an open tab's."""
    for reference in _memories.valuerefs():
        if (found := reference()) and time.monotonic() - found.last_used >= seconds:
            found.clear()
