"""The labels that a user gives to rows by hand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from wscore.corpus.classes import class_key
from wscore.errors import InputError, is_list
from wscore.formats import counted
from wscore.project.names import check_among, class_names, is_among

Label = str | tuple[str, ...]


@dataclass(frozen=True)
class OwnLabel:
    """A label that the user gave a row: a class, or a tuple of tags. "" means "I can't tell".

    A `sampled` row came up in the random queue, so it evaluates the models. Any other was picked
    because it looked interesting, so it informs the fit and stays out of every score.
    """

    row: int
    label: Label
    sampled: bool

    @property
    def known(self) -> bool:
        """Whether the user could tell. Having no tag is an answer too."""
        return self.label != ""

    @property
    def names(self) -> tuple[str, ...]:
        """The row's classes."""
        return _names(self.label)


Labels = tuple[OwnLabel, ...]


def row_positions(rows: Any, n_rows: int) -> dict[int, None]:
    """The distinct rows in the order given, if each is a position in the corpus."""
    if not is_list(rows):
        raise InputError(f"Give the rows as a list of positions, not as {rows!r:.80}.")
    positions: dict[int, None] = {}
    for row in rows:
        if not isinstance(row, Integral) or isinstance(row, bool):
            raise InputError(f"A row is given by its position, a whole number, not {row!r:.80}.")
        if not 0 <= int(row) < n_rows:
            raise InputError(f"There is no row {row}: the corpus has {n_rows:,}.")
        positions[int(row)] = None
    return positions


def checked_label(label: Any, classes: Sequence[str], multi_label: bool) -> Label:
    """What a user passed as a row's label, in the form that is stored."""
    one = not is_list(label)
    names = class_names([label] if one else label)
    check_among(names, classes)
    if one and not names:
        return ""
    if multi_label:
        return tuple(name for name in classes if is_among(name, names))
    if len(names) != 1:
        raise InputError(f"A row takes one class, not {len(names)}, unless multi_label is set.")
    return names[0]


def rename_labels(labels: Labels, old: str, new: str) -> Labels:
    """With the class `old` called `new`."""

    def renamed(label: Label) -> Label:
        names = class_names(new if is_among(name, [old]) else name for name in _names(label))
        return names[0] if isinstance(label, str) else names

    return _changed(labels, renamed)


def without_class(labels: Labels, name: str) -> Labels:
    """Without the labels that are this class, and with this tag taken off the others."""
    gone = class_key(name)

    def kept(label: Label) -> Label | None:
        names = tuple(other for other in _names(label) if class_key(other) != gone)
        return names if isinstance(label, tuple) else label if names else None

    return _changed(labels, kept)


def labels_for_tag(labels: Labels, classes: tuple[str, str]) -> Labels:
    """As answers to whether each row has one tag. `classes` are the names for no and yes."""
    return _changed(labels, lambda label: classes[is_among(classes[1], _names(label))])


def as_tags(labels: Labels, rest: str | None) -> Labels:
    """For a multi-label project, in which the class `rest` is to have no tag."""
    return _changed(
        labels,
        lambda label: tuple(name for name in _names(label) if not is_among(name, [rest or ""])),
    )


def as_classes(labels: Labels, rest: str | None) -> Labels:
    """For a project with one label a row, in which to have no tag is the class `rest`."""
    if n_unfit := sum(own.known and len(own.names) not in (1, 0 if rest else 1) for own in labels):
        raise InputError(
            f"You have given {counted(n_unfit, 'row')} several tags or none, which one label a row "
            "cannot hold. Change those labels first."
        )
    return _changed(labels, lambda label: (*_names(label), rest)[0])


def _names(label: Label) -> tuple[str, ...]:
    return label if isinstance(label, tuple) else (label,) if label else ()


def _changed(labels: Labels, change: Callable[[Label], Label | None]) -> Labels:
    """Each known label changed, or dropped where `change` gives None."""
    new = {label: change(label) for label in {own.label for own in labels} - {""}}
    pairs = ((own, new.get(own.label, "")) for own in labels)
    return tuple(OwnLabel(own.row, label, own.sampled) for own, label in pairs if label is not None)
