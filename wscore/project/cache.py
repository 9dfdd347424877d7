"""The bounded caches that every visitor shares, one for each stage of an evaluation."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import is_dataclass
from functools import wraps
from itertools import count
from typing import Any, ClassVar, TypeVar, cast
from weakref import WeakValueDictionary

import numpy as np
import xxhash

from wscore.project.cached_results import Results, SharedResults
from wscore.project.memories import forget_idle, memory
from wscore.project.reads import (
    Path,
    Reader,
    Reads,
    Recording,
    Tracked,
    fingerprint,
    fingerprint_at,
    opened,
    whole,
)

F = TypeVar("F", bound=Callable[..., Any])

_IDLE_SECONDS = 3
_CLAIMED, _WAITED = object(), object()
_caches: list["_Cache"] = []
_numbers = count()
_changed = threading.Condition()  # one for all stages, since they may share their results' budget


class _Node:
    """A point in a stage's tree of reads. Runs that have read equal values so far share it.

    `path` is what they read next. Where they read no more, the node is the key of their result,
    and `branch` keeps the nodes above it alive for as long as that result is cached.
    """

    __slots__ = ("__weakref__", "branch", "number", "path")

    def __init__(self) -> None:
        self.number = next(_numbers)
        self.path: Path | None = None
        self.branch: list[_Node] = []


class _Cache:
    """One function's results, each found by the values that the function read to make it."""

    together: ClassVar[SharedResults | None] = None
    """If set, it holds the results of all stages, in place of a budget for each."""

    def __init__(
        self, function: Callable[..., Any], budget: int, per_tag: bool, is_apart: bool
    ) -> None:
        self._function, self._own, self._per_tag = function, Results(budget), per_tag
        self._is_apart = is_apart
        self._nodes: WeakValueDictionary[Hashable, _Node] = WeakValueDictionary()
        self._running: dict[Hashable, int] = {}  # the thread that works on each key
        _caches.append(self)

    @property
    def _results(self) -> Results | SharedResults:
        return self._own if self._is_apart or self.together is None else self.together

    def clear(self) -> None:
        with _changed:
            self._results.clear()

    def by_key(self, key: Hashable, args: tuple[Any, ...]) -> Any:
        """The result for plain arguments."""
        while (value := self._take_or_claim(key)) is _WAITED:
            pass
        if value is not _CLAIMED:
            return value
        try:
            return self._keep(key, self._function(*args))
        finally:
            self._release(key)

    def by_reads(self, key: Hashable, subject: Tracked, args: list[Any], reads: Reads) -> Any:
        """The result for `subject`. What it depends on is added to `reads`, even if it fails."""
        while True:
            node, found = memory(subject).pop((self, key), None) or self._search(key, subject)
            if (value := self._take_or_claim(node)) is not _WAITED:
                break
        if value is _CLAIMED:
            claimed, recording = node, Recording(subject)
            found = recording.reads
            try:
                value = self._function(Reader(recording, subject), *args)
                node = self._grow(key, found)
                self._keep(node, value, cast(Any, subject).n_tags if self._per_tag else 0)
            finally:
                recording.open = False
                reads.update(found)
                self._release(claimed)
        reads.update(found)
        memory(subject)[self, key] = node, found
        return value

    def _search(self, key: Hashable, subject: Tracked) -> tuple[_Node, Reads]:
        """Repeat the reads of earlier runs, for as long as one of them found the same values."""
        node = self._child(None, key)
        found: Reads = {}
        while (path := node.path) is not None:
            found[path] = fingerprint_at(subject, path)
            node = self._child(node, (path, found[path]))
        return node, found

    def _grow(self, key: Hashable, reads: Reads) -> _Node:
        """Add a run's reads to the tree, and return the node at their end."""
        node, branch = self._child(None, key), []
        for path, found in reads.items():
            branch.append(node)
            node.path = path
            node = self._child(node, (path, found))
        node.branch = branch
        return node

    def _child(self, parent: _Node | None, edge: Hashable) -> _Node:
        key = (parent and parent.number, edge)
        if (node := self._nodes.get(key)) is None:
            with _changed:
                node = self._nodes.setdefault(key, _Node())
        return node

    def _take_or_claim(self, key: Hashable) -> Any:
        """The result; or `_CLAIMED`, to compute it; or `_WAITED`, once another thread has tried."""
        with _changed:
            if entry := self._results.get(key):
                return entry.value
            if self._running.setdefault(key, threading.get_ident()) == threading.get_ident():
                return _CLAIMED
            _changed.wait_for(lambda: key not in self._running)
            return _WAITED

    def _keep(self, key: Hashable, value: Any, n_tags: int = 0) -> Any:
        _read_only(value)
        n_together = n_tags + 2 if n_tags else 1  # with the whole project's, and one just replaced
        with _changed:
            self._results.keep(key, value, n_together)
        return value

    def _release(self, key: Hashable) -> None:
        with _changed:
            self._running.pop(key, None)
            _changed.notify_all()


def stage(
    *,
    megabytes: int,
    apart: Callable[..., object] | None = None,
    per_tag: bool = False,
) -> Callable[[F], F]:
    """Cache a pure function, keeping the latest results within a byte budget.

    The key is the content of the arguments. If the first is an evaluation or a project, only what
    the function reads from it counts (see `reads.py`), and the result must not hold on to it.

    Threads that ask for the same key wait for one computation. A result that exceeds the whole
    budget is still kept, alone, since otherwise large projects would redo it on every click.
    With `per_tag`, so is one result for each tag of a multi-label project.
    Results for which `apart(*args)` is true have a budget of their own, so others never evict them.
    """

    def decorate(function: F) -> F:
        usual, reserved = (
            _Cache(function, megabytes * 2**20, per_tag, is_apart) for is_apart in (False, True)
        )

        @wraps(function)
        def look_up(*given: Any) -> Any:
            subject, pass_on = opened(given[0] if given else None)
            args = [whole(arg) for arg in given[1:]]
            if not (isinstance(subject, Tracked) and hasattr(subject, "corpus")):
                plain = (*map(whole, given[:1]), *args)
                cache = reserved if apart and apart(*plain) else usual
                return cache.by_key((cache, *map(fingerprint, plain)), plain)
            cache = reserved if apart and apart(subject, *args) else usual
            reads: Reads = {}
            try:
                # With the corpus in the key, nobody waits to learn what a run on another reads.
                start = (subject.corpus.key, *map(fingerprint, args))
                return cache.by_reads(start, subject, args, reads)
            finally:
                pass_on(reads)

        return cast(F, look_up)

    return decorate


def always(*_: object) -> bool:
    """For `apart`: the stage keeps its own budget, even where the others share one."""
    return True


def digest(*parts: object) -> str:
    """A short key for plain values, which holds on to none of them."""
    return xxhash.xxh3_128_hexdigest(repr(parts).encode())


def limit_caches(n_bytes: int | None) -> None:
    """Keep the results of all stages within one budget, or with None each within its own."""
    with _changed:
        clear_caches()
        _Cache.together = None if n_bytes is None else SharedResults(n_bytes)


def forget_results(n_bytes: int) -> None:
    """Drop about that many bytes of the shared results, and what idle evaluations hold on to."""
    forget_idle(_IDLE_SECONDS)
    with _changed:
        if _Cache.together:
            _Cache.together.forget(n_bytes)


def clear_caches() -> None:
    """Forget every cached result."""
    for cache in _caches:
        cache.clear()


def _read_only(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        value.setflags(write=False)
    elif isinstance(value, tuple) or is_dataclass(value):
        for part in value if isinstance(value, tuple) else vars(value).values():
            _read_only(part)
    return value
