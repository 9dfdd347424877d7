"""Which labeling functions the table lists, in which order, and changing them all."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from wscore import formats
from wscore.corpus.classes import class_key
from wscore.corpus.tokens import fold
from wscore.errors import InputError
from wscore.lfs.lf import LF
from wscore.project.cache import digest
from wscore.project.checks import classes_of
from wscore.project.project import Project
from wscore.project.rule_lists import check_embeddings
from wscore.ui.actions import action
from wscore.ui.events import handler
from wscore.ui.markup import show
from wscore.ui.session import Session
from wscore.ui.widgets import kept, select_box, text_box


@dataclass
class RuleList:
    """What the table lists, and in which order.

    Attributes
    ----------
    ranks
        Each LF's place, by id, when the table was last sorted. Edits leave it alone.
    listed
        The LFs on all its pages, on which "Change all" acts.
    """

    search: str = ""
    label: str = ""
    sort: tuple[str, bool] | None = None  # the column, and whether it ascends
    ranks: dict[str, float] | None = None
    listed: list[LF] = field(default_factory=list)


def list_class(session: Session, label: str) -> None:
    """Make the table list just the rules of one class."""
    listing = session.state(RuleList)
    listing.search, listing.label = "", label


def draw_filters(session: Session) -> None:
    """The search box, and the choice of one class."""
    listing = session.state(RuleList)
    look: dict[str, Any] = {"width": 150, "label_visibility": "collapsed"}
    title = "Search labeling functions"
    text_box(
        session, title, listing, "search", placeholder="Search", type="search", live=True, **look
    )
    draw_class_filter(session, "Rules of one class", listing, "label", 150)


def draw_class_filter(session: Session, label: str, state: object, field: str, width: int) -> None:
    """A select box for a field that holds one of the project's classes, or "" for all."""
    classes = session.project.known_classes
    if getattr(state, field) not in classes:
        setattr(state, field, "")
    options = {"": "All classes"} | {name: name for name in classes}
    select_box(
        label, options, kept(session, state, field), label_visibility="collapsed", width=width
    )


def listed_lfs(session: Session, statistics: pd.DataFrame) -> list[LF]:
    """The LFs that pass the filters, in the table's order."""
    listing = session.state(RuleList)
    listing.listed = _found(session.project, _ordered(session, statistics), listing)
    return listing.listed


def _ordered(session: Session, statistics: pd.DataFrame) -> list[LF]:
    """Newest first, or as sorted. An edit leaves the order alone, so no row slides away."""
    lfs, listing = session.project.lfs[::-1], session.state(RuleList)
    if listing.sort is None:
        return list(lfs)
    if listing.ranks is None:
        column, ascending = listing.sort
        if column in statistics:
            values = statistics[column].reindex([lf.name for lf in lfs])
        else:
            values = pd.Series([getattr(lf, column, "").casefold() for lf in lfs])
        places = values.rank(method="first", ascending=ascending, na_option="bottom")
        listing.ranks = dict(zip((lf.id for lf in lfs), places, strict=True))
    ranks = listing.ranks
    return sorted(lfs, key=lambda lf: ranks.get(lf.id, 0))


def _found(project: Project, lfs: list[LF], listing: RuleList) -> list[LF]:
    """The search reads names and patterns. Only the filter goes by class."""
    for word in fold(listing.search).split():
        lfs = [lf for lf in lfs if word in fold(f"{lf.name} {lf.pattern}")]
    if not listing.label:
        return lfs
    key = class_key(listing.label)
    return [lf for lf in lfs if key in map(class_key, classes_of([lf], project.corpus))]


def draw_change_all(listed: list[LF]) -> None:
    """The menu that enables, disables or deletes all of the listed LFs."""
    some, fingerprint = formats.counted(len(listed), "labeling function"), _fingerprint(listed)
    menu = [
        action(change_all.call(verb, fingerprint), f"{verb} {some}", css="menu-item")
        for verb in ("Enable", "Disable", "Delete")
    ]
    with st.popover("Change all", disabled=not listed):
        show(*menu)


def _fingerprint(lfs: list[LF]) -> str:
    return digest(sorted(lf.id for lf in lfs))


@handler
def change_all(session: Session, verb: str, fingerprint: str) -> None:
    """Enable, disable or delete what was listed when the menu was drawn."""
    listed = session.state(RuleList).listed
    if fingerprint != _fingerprint(listed):
        raise InputError("The list has just changed. Look at it again, then repeat your choice.")
    for lf in listed if verb == "Enable" else ():
        check_embeddings(session.project, lf.pattern)
    if verb == "Delete":
        change = partial(Project.remove_lfs, lfs=listed)
    else:
        change = partial(Project.switch_lfs, lfs=listed, enabled=verb == "Enable")
    some = formats.counted(len(listed), "labeling function")
    if session.edit(change, f"{verb} {some}"):
        session.say(f"{verb}d {some}. Undo takes that back.")


@handler
def sort(session: Session, column: str) -> None:
    """Sort by a column, or reverse the order if it is sorted so already."""
    listing, ascends = session.state(RuleList), column in ("name", "label")
    listing.sort, listing.ranks = (column, ascends != (listing.sort == (column, ascends))), None
