"""The Examples page's controls, and a chip for each filter that came from a link."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from wscore.project.rows import CLEAR_SHIFT, CLOSE_CALL, RowFilter
from wscore.ui.actions import action
from wscore.ui.examples.address import Address, drop_filter, show_only
from wscore.ui.examples.labels import row_name
from wscore.ui.markup import show
from wscore.ui.session import Session
from wscore.ui.widgets import bound, button_row, kept, select_box, text_box

VIEWS = {"browse": "Browse", "teach": "Label to teach", "label": "Label to score"}

_KINDS = {
    "all": ("All rows", ""),
    "uncovered": ("No vote", "no labeling function votes"),
    "overlapping": ("Several votes", "two or more labeling functions vote"),
    "conflicting": ("Conflicting votes", "the votes disagree"),
    "shifted": ("Shifted", f"the dependencies moved a probability by over {CLEAR_SHIFT}"),
    "uncertain": ("Uncertain", f"the two likeliest classes are within {CLOSE_CALL}"),
    "blank": ("Left blank", "the label is left blank"),
    "wrong": ("Wrong labels", "the label differs from the gold label"),
    "doubtful": ("Doubtful gold", "the model most doubts the gold label"),
    "yours": ("Labeled by you", "you gave a label"),
}
_ORDERS = {"shifted": "most first", "uncertain": "closest first", "doubtful": "surest first"}
_UNLABELED: dict[str, Any] = {"label_visibility": "collapsed"}


@dataclass
class Searching:
    """Whether the search box takes a description, and not a pattern."""

    by_meaning: bool = False


def draw_view(session: Session, address: Address) -> str:
    """The switch between browsing rows and the two queues."""
    if address.view not in VIEWS:
        address.view = "browse"
    with st.container(key="view", width="content"):
        return button_row("View", VIEWS, kept(session, address, "view"), **_UNLABELED)


def draw_filters(session: Session, address: Address) -> None:
    """The search box, and the choice of a kind of row, an LF and a label."""
    evaluation = session.evaluation
    if address.tag in evaluation.classes and evaluation.project.multi_label:
        evaluation = evaluation.for_tag(address.tag)
    _draw_search(session, address)
    select = partial(_select, session, address)
    select("Show", "show", {kind: title for kind, (title, _) in _KINDS.items()}, 160)
    lfs, labels = (
        {name: name for name in names} for names in (evaluation.votes.names, evaluation.classes)
    )
    select("Labeling function", "lf", {"": "Any LF"} | lfs, 140)
    select("Label", "label", {"": "Any label"} | labels, 140)


def draw_chips(session: Session, address: Address, wanted: RowFilter) -> None:
    """The filters that have no control of their own, each with a way to drop it."""
    corpus, by_meaning = session.project.corpus, session.state(Searching).by_meaning
    texts = {
        "row": wanted.row is not None and f"Only {row_name(corpus, wanted.row)}",
        "like": wanted.like is not None and f"Like {row_name(corpus, wanted.like)}",
        "search": by_meaning and wanted.search and f"Matches “{wanted.search}”",
        "about": not by_meaning and wanted.about and f"About “{wanted.about}”",
        "tag": wanted.tag and f"For the tag “{wanted.tag}”",
        "vote": wanted.vote and f"As a rule for “{wanted.vote}”",
        "without": wanted.without and f"In place of “{wanted.without}”",
        "lf_j": wanted.lf_j and f"“{wanted.lf_j}” with “{wanted.lf_k}”",
        "factor": wanted.factor and wanted.factor.capitalize(),
        "decided_by": wanted.decided_by and f"Decided by “{wanted.decided_by}”",
        "gold": wanted.gold and f"Gold “{wanted.gold}”",
        "among": wanted.among and f"{wanted.among.capitalize()} rows",
        "low": wanted.low is not None and f"Shift from {wanted.low:.3g}",
        "high": wanted.high is not None and f"Shift up to {wanted.high:.3g}",
    }
    chips = [
        action(drop_filter.call(name), text, css="button filter", tip="Drop this filter")
        for name, text in texts.items()
        if text
    ]
    if address != Address():
        chips.append(action(show_only.call({}), "Clear all", css="link"))
    show(*chips, css="tallies small filters")


def described(wanted: RowFilter) -> str:
    """The filter in words, to follow "12 rows"."""
    clauses = [
        wanted.search and f"“{wanted.search}” matches",
        wanted.lf and f"“{wanted.lf}” votes",
        wanted.lf_j and wanted.lf_k and f"“{wanted.lf_j}” and “{wanted.lf_k}” both vote",
        wanted.lf_j and wanted.factor and f"their {wanted.factor} dependency favours a class",
        wanted.decided_by and f"the label depends on “{wanted.decided_by}”",
        wanted.label and f"the label is “{wanted.label}”",
        wanted.gold and f"the gold label is “{wanted.gold}”",
        _kind(wanted),
    ]
    where = f" where {' and '.join(filter(None, clauses))}" if any(clauses) else ""
    by_meaning = wanted.about or wanted.like is not None
    order = "nearest in meaning first" if by_meaning else _ORDERS.get(wanted.show)
    return f"{where}, {order}" if order else where


def _kind(wanted: RowFilter) -> str:
    match wanted.show:
        case "wrong" if wanted.search and wanted.vote:
            return f"the gold label is not “{wanted.vote}”"
        case "wrong" if wanted.lf:
            return "its vote differs from the gold label"
        case "conflicting" if wanted.search and wanted.vote:
            return f"a labeling function votes against “{wanted.vote}”"
        case "shifted" if wanted.low is not None or wanted.high is not None:
            span = f"{wanted.low or 0:.3g} to {1 if wanted.high is None else wanted.high:.3g}"
            return f"the dependencies moved a probability by {span}"
    return _KINDS[wanted.show][1]


def _draw_search(session: Session, address: Address) -> None:
    searching = session.state(Searching)
    if bool(address.about) != bool(address.search):
        searching.by_meaning = bool(address.about)
    field = "about" if searching.by_meaning else "search"
    with st.container(key="search", horizontal=True, wrap=False, gap="xxsmall"):
        text_box(
            session,
            "Search rows",
            address,
            field,
            apply=partial(address.choose, field),
            placeholder="Describe the texts"
            if searching.by_meaning
            else "Search for a word or pattern",
            type="search",
            live=True,
            **_UNLABELED,
        )
        binding = bound(session, "search-by", searching.by_meaning, partial(_search_by, session))
        ways = {False: "by words", True: "by meaning"}
        select_box("Search by", ways, binding, width=130, **_UNLABELED)


def _search_by(session: Session, by_meaning: bool) -> None:
    """What was typed stays in the box, and is read the other way."""
    address, searching = session.state(Address), session.state(Searching)
    old, new = ("search", "about") if by_meaning else ("about", "search")
    text, searching.by_meaning = getattr(address, old), by_meaning
    address.choose(old, None)
    address.choose(new, text)


def _select(
    session: Session, address: Address, label: str, name: str, titles: dict[str, str], width: int
) -> None:
    """A link may name something that is gone. It stays on offer, so that it can be taken off."""
    value = getattr(address, name)
    titles.setdefault(value, value)
    binding = bound(session, f"rows-{name}", value, partial(address.choose, name))
    select_box(label, titles, binding, width=width, **_UNLABELED)
