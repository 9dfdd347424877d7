"""Class names, as a project takes and compares them."""

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any

import numpy as np

from wscore.corpus.cells import cell_text
from wscore.corpus.classes import class_key, find_class
from wscore.errors import InputError, is_list
from wscore.formats import spelled


def rest_of(name: str) -> str:
    """What everything but one class is called, until the user names it."""
    return f"not {name}"


def is_among(name: str, classes: Sequence[str]) -> bool:
    """Whether `name` is one of `classes`, however it is spelled."""
    return find_class(name, classes) is not None


def position_of(name: str, classes: Sequence[str]) -> int:
    """Where `name` stands among `classes`. Refuses a name that is not one of them."""
    if (position := find_class(name, classes)) is None:
        raise InputError(f"{name!r} is not one of the classes, {spelled(classes)}.")
    return position


def check_among(names: Iterable[str], classes: Sequence[str]) -> None:
    """Refuse a name that is not one of `classes`."""
    for name in names:
        position_of(name, classes)


def class_name(value: Any) -> str:
    """A class's name, which may be given as a number."""
    value = value.item() if isinstance(value, np.generic) else value
    if not isinstance(value, str | Real):
        raise InputError(f"A class is named by a word or a number, not by {value!r:.80}.")
    return cell_text(value).strip()


def class_names(values: Any) -> tuple[str, ...]:
    """A list of classes in the order given, without repeats and empty names."""
    if not is_list(values):
        raise InputError(f"Give the classes as a list of names, not as {values!r:.80}.")
    names: dict[str, str] = {}
    for name in filter(None, map(class_name, values)):
        names.setdefault(class_key(name), name)
    return tuple(names.values())
