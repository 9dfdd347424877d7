"""The error that users are meant to read, and checks on what a program passes in."""

from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


class InputError(ValueError):
    """A mistake in what the user gave us.

    The message is one line of plain text that says what is wrong and how to put it
    right. Pages show it as it is, and the CLI prints it and exits with status 2.
    """


def require(value: object, kind: type, what: str, advice: str = "") -> None:
    """Refuse a `value` that is not a `kind`. `what` names its place, to begin a sentence."""
    if not isinstance(value, kind):
        found = type(value).__name__
        raise InputError(f"{what} must be of type {kind.__name__}, not {found}. {advice}".strip())


def true_or_false(value: object, name: str) -> bool:
    """The argument `name` as a bool, if it is True, False, 1 or 0, from Python or NumPy."""
    if not (isinstance(value, int) or getattr(value, "ndim", None) == 0) or value not in (0, 1):
        raise InputError(f"{name} must be True or False, not {value!r:.40}.")
    return bool(value)


def is_list(value: object) -> bool:
    """Whether `value` holds several values, as a list, an array or a generator does."""
    is_one = isinstance(value, str | bytes) or getattr(value, "ndim", None) == 0
    return isinstance(value, Iterable) and not is_one


def list_of(values: Iterable[T], kind: type[T], what: str) -> list[T]:
    """`values` as a list, if each is a `kind`. `what` names them, in the plural."""
    if isinstance(values, kind) or not is_list(values):
        found = type(values).__name__
        raise InputError(f"Give the {what} as a list, not as one {found}.")
    listed = list(values)
    for value in listed:
        require(value, kind, f"Each of the {what}")
    return listed
