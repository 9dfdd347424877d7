"""What becomes of each line of a list of rules."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from wscore import limits
from wscore.corpus.classes import class_key
from wscore.errors import InputError
from wscore.formats import counted
from wscore.lfs.lf import LF
from wscore.lfs.lists.entries import Entry, Row
from wscore.lfs.pattern import PatternError, check_pattern
from wscore.lfs.repeats import Roster

SWITCHES = {
    **dict.fromkeys(("", "true", "t", "yes", "y", "on", "1", "x", "✓", "enabled"), True),
    **dict.fromkeys(("wahr", "vrai", "verdadero", "ja", "oui", "sí", "si", "是"), True),
    **dict.fromkeys(("false", "f", "no", "n", "off", "0", "disabled"), False),
    **dict.fromkeys(("falsch", "faux", "falso", "nein", "non", "否"), False),
}


class Line(NamedTuple):
    """A rule that was read from a line, or a line that gave none.

    `place` is such as "Line 3". `mended` is the pattern that a refused one probably meant.
    """

    place: str
    text: str
    fate: Literal["new", "repeat", "skipped", "refused"]
    reason: str = ""
    lf: LF | None = None
    mended: str = ""


@dataclass(frozen=True)
class RuleList:
    """A list of rules as it was read. `name` is its file's."""

    lines: Sequence[Line]
    name: str = ""

    @property
    def lfs(self) -> list[LF]:
        """The LFs, without repeats. Raises `InputError` if a line was refused."""
        if refused := [line for line in self.lines if line.fate == "refused"]:
            source = f" of {self.name}" if self.name else ""
            reasons = [f"{line.place}{source} {line.reason}" for line in refused[:5]]
            if others := refused[5:]:
                reasons.append(f"{counted(len(others), 'more line')} cannot be read.")
            raise InputError(" ".join(reasons))
        return [line.lf for line in self.lines if line.lf and line.fate == "new"]

    @property
    def notes(self) -> list[str]:
        """What the user should know about this reading."""
        repeats = (line for line in self.lines if line.fate == "repeat")
        return [f"{line.place} {line.reason} It was read once." for line in repeats]


def judge(
    entries: Iterable[Entry],
    unit: str,
    roster: Roster,
    check: Callable[[str], None] = check_pattern,
) -> list[Line]:
    """Each entry's fate. `check` raises `InputError` for a pattern that must be refused."""
    entries = list(entries)
    n_rules = sum(entry.fields is not None for entry in entries)
    limits.check_limit(n_rules, limits.MAX_LFS, "labeling functions in the list")
    labels = {class_key(entry.fields["label"]) for entry in entries if entry.fields}
    entries = [_without_full_stop(entry, labels) for entry in entries]
    return [_judged(entry, f"{unit} {entry.row.number:,}", roster, check) for entry in entries]


def entries_of(lfs: Iterable[LF]) -> list[Entry]:
    """Rules that exist already, as a list to be judged."""
    return [
        Entry(
            Row(at, [lf.pattern, lf.label]),
            {"pattern": lf.pattern, "label": lf.label, "name": lf.name, "enabled": str(lf.enabled)},
        )
        for at, lf in enumerate(lfs, 1)
    ]


def _without_full_stop(entry: Entry, labels: set[str]) -> Entry:
    """A line that ends "positive." votes for the class that other lines call "positive"."""
    label = (entry.fields or {}).get("label", "").strip().rstrip(".。")
    if entry.fields and label and class_key(label) in labels:
        return entry._replace(fields=entry.fields | {"label": label})
    return entry


def _judged(entry: Entry, place: str, roster: Roster, check: Callable[[str], None]) -> Line:
    text = entry.row.text
    if entry.fields is None:
        fate: Literal["refused", "skipped"] = "refused" if entry.problem else "skipped"
        return Line(place, text, fate, entry.problem or entry.skipped)
    try:
        lf = _lf(entry.fields)
    except InputError as error:
        return Line(place, text, "refused", str(error))
    try:
        if lf.column is None:
            check(lf.pattern)
        if twin := roster.twin(lf):
            return Line(place, text, "repeat", f"repeats {twin.name[:60]!r}.", lf)
        return Line(place, text, "new", lf=roster.enter(lf))
    except InputError as error:
        mended = error.mended if isinstance(error, PatternError) else ""
        return Line(place, text, "refused", f"has {lf.name[:60]!r}. {error}", lf, mended)


def _lf(fields: dict[str, str]) -> LF:
    pattern, label, name, switch, column, confidence = (
        fields.get(role, "").strip()
        for role in ("pattern", "label", "name", "enabled", "column", "confidence")
    )
    enabled = SWITCHES.get(class_key(switch))
    if enabled is None:
        raise InputError(f"has {switch[:40]!r} under 'enabled'. Write true or false.")
    if column and not pattern:
        try:
            lists = {
                role: json.loads(fields.get(role) or "[]") for role in ("numbering", "renamed")
            }
        except ValueError as error:
            raise InputError("has no JSON list under 'numbering' or 'renamed'.") from error
        return LF(name=name, enabled=enabled, column=column, confidence=confidence, **lists)
    if not pattern:
        raise InputError("has no pattern. Give it one, or remove it.")
    if not label:
        raise InputError(
            f"gives no class for {pattern[:40]!r}. Add one after the pattern and a comma."
        )
    return LF(pattern, label, name, enabled)
