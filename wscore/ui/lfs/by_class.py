"""Each class's rules, coverage and recall, to show which class needs work."""

import math
from typing import Any

import streamlit as st
from markupsafe import Markup

from wscore import formats
from wscore.export.labels import label_counts
from wscore.project.rule_statistics import class_statistics
from wscore.ui.actions import action, exported_rows, rows_link
from wscore.ui.events import handler
from wscore.ui.lfs import draft as drafting
from wscore.ui.lfs import figures, tabs
from wscore.ui.lfs.rule_list import list_class
from wscore.ui.markup import chip, explained, join, note, show, table, tag
from wscore.ui.paging import paged
from wscore.ui.session import Session

PAGE_SIZE = 18

_TITLES = {
    "n_rules": ("Rules", "The enabled labeling functions that vote for it."),
    "coverage": ("Coverage", "The share of all rows on which one of them votes for it."),
    "n_found": ("Rules find", "Of the rows whose gold label it is, those with a vote for it."),
    "n_labeled": ("Final labels", "The rows that get this class in the end."),
    "recall": (
        "Recall",
        "Of the held-out rows whose gold label it is, the share that get it in the end, with a "
        "95% interval.",
    ),
}


def draw_by_class(session: Session) -> None:
    """A line for each class, the one that needs work most first."""
    if not session.project.known_classes:
        note("There are no classes yet. Write a rule, or name some under “Classes”.")
        return
    n_labeled = label_counts(session.evaluation).by_class
    statistics = class_statistics(session.evaluation).assign(n_labeled=n_labeled)
    has_recall = "recall" in statistics
    order = statistics.sort_values("recall" if has_recall else "coverage", kind="stable")
    columns = [name for name in _TITLES if name in statistics]
    body = st.container()
    summary = "The class with the lowest recall comes first."
    if not has_recall:
        summary = "The least covered class comes first. For recall, label a sample on Examples."
    order = order[paged(len(order), PAGE_SIZE, summary, "classes")]
    rows = [
        _line(session, str(name), record, columns)
        for name, record in order.to_dict("index").items()
    ]
    header = ["Class", *(explained(*_TITLES[name]) for name in columns), ""]
    with body:
        show(table(header, rows), css="class-table")


def _line(
    session: Session, name: str, record: dict[Any, Any], columns: list[str]
) -> list[Markup | str]:
    project = session.project
    is_default = not project.multi_label and project.classes.index(name) == project.rest_position
    among = exported_rows(project.corpus)
    cells: dict[str, Markup | str] = {
        "n_rules": _rules(name, record["n_rules"], is_default),
        "coverage": figures.share(record["coverage"]),
        "n_labeled": rows_link(f"{record['n_labeled']:,}", label=name, among=among),
        "n_found": figures.out_of(record["n_found"], record["n_gold"])
        if record.get("n_gold")
        else formats.MISSING,
        "recall": _recall(record),
    }
    write = action(write_for.call(name), "Write a rule", css="button small")
    is_known = name in project.known_classes
    return [
        chip(name, name, project.classes),
        *map(cells.__getitem__, columns),
        write if is_known else "",
    ]


def _rules(name: str, n_rules: int, is_default: bool) -> Markup:
    if n_rules:
        return action(show_rules.call(name), f"{n_rules:,}", css="link", tip="List them")
    if is_default:
        return tag("span", "everything else", css="badge")
    return tag("span", "none", css="badge bad")


def _recall(record: dict[Any, Any]) -> Markup | str:
    if math.isnan(record.get("recall", math.nan)):
        return formats.MISSING
    ends = record["recall_low"], record["recall_high"]
    span = tag("span", figures.percent_range(*ends), css="range muted")
    return join([f"{record['recall']:.0%}", span, figures.range_bar(*ends)])


@handler
def show_rules(session: Session, name: str) -> None:
    """List the rules of one class."""
    list_class(session, name)
    tabs.open_tab(session, tabs.TABLE)


@handler
def write_for(session: Session, name: str) -> None:
    """Start a new rule for a class."""
    drafting.try_out(session, "", name)
