"""Recording what a cached function reads, so that its key need not be written by hand.

The function gets a `Reader` in place of its evaluation. Each value that it takes from there, such
as ``evaluation.project.settings.refine``, is noted as a path and a fingerprint of the content. It
has no other way to the project, so any evaluation with the same fingerprints has the same result.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, fields
from functools import reduce, wraps
from os import PathLike, fspath
from types import FunctionType, MethodType
from typing import Any, ClassVar, TypeVar, cast

import msgspec
import numpy as np
from xxhash import xxh3_128_digest

from wscore.corpus.corpus import Corpus
from wscore.errors import InputError
from wscore.project.memories import recalled

F = TypeVar("F", bound=Callable[..., Any])


class Tracked:
    """A value that is read one attribute at a time, so a result depends only on those it used.

    If `computes` is set, the class's properties and methods are followed to what they read in
    turn. Its remembered properties and `remembered` methods still count by their content.
    """

    computes: ClassVar[bool] = False


@dataclass(frozen=True)
class _Call:
    """A step of a path that calls a method."""

    name: str
    key: Hashable
    args: tuple[Any, ...] = field(compare=False)
    keywords: dict[str, Any] = field(compare=False)


Path = tuple[str | _Call, ...]
Reads = dict[Path, Hashable]
"""The fingerprint found at each path, in the order of first reading."""


class Reader:
    """Stands for the `Tracked` value at `path` under `root`, and notes what is read from it."""

    __slots__ = ("_path", "_recording", "_value")

    def __init__(self, recording: Recording, value: Tracked, path: Path = ()) -> None:
        self._recording, self._value, self._path = recording, value, path

    def __getattr__(self, name: str) -> Any:
        kind = type(self._value)
        member = getattr(kind, name, None)
        if kind.computes and isinstance(member, property) and member.fget:
            return member.fget(self)
        if not isinstance(member, FunctionType):
            return self._read(name)
        if kind.computes and not hasattr(member, "remembered"):
            return MethodType(member, self)

        def call(*args: Any, **keywords: Any) -> Any:
            args = tuple(map(whole, args))
            return self._read(_Call(name, fingerprint((args, keywords)), args, keywords))

        return call

    def __eq__(self, other: object) -> bool:
        return bool(whole(self) == whole(other))

    def __hash__(self) -> int:
        return hash(whole(self))

    def __repr__(self) -> str:
        return repr(whole(self))

    def _read(self, step: str | _Call) -> Any:
        path = (*self._path, step)
        try:
            value = _follow(self._value, step)
        except InputError:  # the function may catch this, and so depend on it
            self._recording.note(path)
            raise
        if isinstance(value, Tracked):
            return Reader(self._recording, value, path)
        self._recording.note(path)
        return value


class Recording:
    """What one run of a function has read from `root`."""

    def __init__(self, root: Tracked) -> None:
        self.root, self.open = root, True
        self.reads: Reads = {}

    def note(self, path: Path) -> None:
        """Count the value at `path` as read."""
        if not self.open:
            raise RuntimeError("A cached result may not keep its evaluation, to read it later.")
        if path not in self.reads:
            self.reads[path] = fingerprint_at(self.root, path)


def opened(value: Any) -> tuple[Any, Callable[[Reads], None]]:
    """What `value` stands for, and a function that counts reads from that as reads from it."""
    if not isinstance(value, Reader):
        return value, lambda reads: None

    def pass_on(reads: Reads) -> None:
        noted, start = value._recording.reads, value._path
        noted.update({start + path: found for path, found in reads.items()} if start else reads)

    if not value._recording.open:
        value._recording.note(())
    return value._value, pass_on


def whole(value: Any) -> Any:
    """`value` itself, even for a `Reader`. Its function then depends on all of the value."""
    if not isinstance(value, Reader):
        return value
    value._recording.note(value._path)
    return value._value


def remembered(method: F) -> F:
    """Keep a method's results on its instance. For a `Reader`, calling it is one step of a path."""

    @wraps(method)
    def look_up(self: object, *args: Any, **keywords: Any) -> Any:
        key = method, fingerprint((args, keywords))
        return recalled(self, key, lambda: method(self, *args, **keywords))

    vars(look_up)["remembered"] = True
    return cast(F, look_up)


def fingerprint_at(root: Tracked, path: Path) -> Hashable:
    """The fingerprint of the value at `path`, or of the refusal to give one."""

    def follow() -> Hashable:
        try:
            return fingerprint(reduce(_follow, path, root))
        except InputError as error:
            return InputError, str(error)

    return recalled(root, path, follow)


def fingerprint(value: Any) -> Hashable:
    """A small value that is equal only for equal content, and that keeps nothing large alive."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Corpus):
        return value.key
    if isinstance(value, np.ndarray):
        if value.dtype.hasobject:
            return fingerprint(value.tolist())
        return value.dtype.str, value.shape, xxh3_128_digest(np.ascontiguousarray(value).data)
    if isinstance(value, Reader):
        return fingerprint(whole(value))
    if isinstance(value, Tracked):
        parts = ["project"] if value.computes else [one.name for one in fields(cast(Any, value))]
        return tuple(fingerprint(getattr(value, name)) for name in parts)
    if isinstance(value, tuple | list | dict | set | frozenset) or _compares_fields(value):
        return xxh3_128_digest(_ENCODER.encode(value))
    return cast(Hashable, value)


def _compares_fields(value: object) -> bool:
    return bool(getattr(getattr(value, "__dataclass_params__", None), "eq", False))


def _follow(value: Any, step: str | _Call) -> Any:
    if isinstance(step, str):
        return getattr(value, step)
    return getattr(value, step.name)(*step.args, **step.keywords)


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, PathLike):
        return fspath(value)
    if isinstance(value, np.ndarray | Reader):
        return fingerprint(value)
    if hasattr(value, "items"):
        return list(value.items())
    raise InputError(f"A value of type {type(value).__name__} cannot be used here.")


_ENCODER = msgspec.msgpack.Encoder(enc_hook=_plain)
