"""What the Examples page shows. It is all in the address, so any page can link to any rows."""

from dataclasses import dataclass, fields
from typing import Any

from wscore.errors import InputError
from wscore.project.rows import RowFilter
from wscore.ui.events import handler
from wscore.ui.session import Session

_BELONG_TO = {
    "search": ("vote", "without"),
    "show": ("low", "high"),
    "lf_j": ("lf_k", "factor"),
    "tag": ("label", "gold"),
}
"""The parameters that lose their meaning when another one is dropped."""


@dataclass
class Address:
    """The view, and the fields of a `RowFilter` as text. `row` and `like` count from 1."""

    view: str = "browse"
    show: str = "all"
    search: str = ""
    about: str = ""
    like: str = ""
    lf: str = ""
    label: str = ""
    vote: str = ""
    without: str = ""
    lf_j: str = ""
    lf_k: str = ""
    factor: str = ""
    decided_by: str = ""
    gold: str = ""
    among: str = ""
    tag: str = ""
    low: str = ""
    high: str = ""
    row: str = ""

    def wanted(self, n_rows: int) -> RowFilter:
        """The filter that this asks for, in a corpus of `n_rows`."""
        given: dict[str, Any] = {one.name: getattr(self, one.name) for one in fields(RowFilter)}
        given |= {name: given[name].strip() for name in ("search", "about")}
        given = {name: text for name, text in given.items() if text}
        if not self.search.strip():
            given = {name: given[name] for name in given.keys() - _BELONG_TO["search"]}
        given |= {name: _number(name, given[name]) for name in ("low", "high") if name in given}
        given |= {
            name: _row(name, given[name], n_rows) for name in ("row", "like") if name in given
        }
        return RowFilter(**given)

    def choose(self, name: str, text: str | None) -> None:
        """Set one filter, or with no text drop it. Either also drops the filter on one row."""
        setattr(self, name, text or getattr(Address, name))
        self.row = ""
        if name == "about":
            self.like = ""
        if not text or name == "show":
            vars(self).update(dict.fromkeys(_BELONG_TO.get(name, ()), ""))


@handler
def drop_filter(session: Session, name: str) -> None:
    """Take one condition off the list."""
    session.state(Address).choose(name, None)


@handler
def show_only(session: Session, filters: dict[str, str]) -> None:
    """Browse the rows that these filters find, and drop all others."""
    vars(session.state(Address)).update(vars(Address(**filters)))


def _number(name: str, text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"In this page's address, {name!r} must be a number.") from None


def _row(name: str, text: str, n_rows: int) -> int:
    row = _number(name, text)
    if not 1 <= row <= n_rows:
        raise InputError(f"There is no row {row:.0f}: the rows go from 1 to {n_rows:,}.")
    return int(row) - 1
