"""The statistics of every labeling function, a page at a time."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st
from markupsafe import Markup

from wscore import formats
from wscore.analysis.preview import example_rows
from wscore.errors import InputError
from wscore.lfs.lf import LF
from wscore.project.cache import always, stage
from wscore.project.evaluation import Evaluation
from wscore.project.rule_statistics import rule_statistics
from wscore.ui.actions import action, open_page, rows_link
from wscore.ui.excerpts import highlighted
from wscore.ui.lfs import draft as drafting
from wscore.ui.lfs import edits, figures
from wscore.ui.lfs.notices import draw_headline
from wscore.ui.lfs.rule_list import RuleList, draw_change_all, draw_filters, listed_lfs, sort
from wscore.ui.markup import caption, chip, join, note, show, tag
from wscore.ui.paging import paged
from wscore.ui.session import Session
from wscore.ui.tables import records

PAGE_SIZE = 18

_COLUMNS = {
    "name": ("Labeling function", "Click one to edit it."),
    "label": ("Votes", "The class that it votes for."),
    "coverage": ("Coverage", figures.COVERAGE),
    "overlap": ("Overlap", figures.OVERLAP),
    "conflict": ("Conflict", figures.CONFLICT),
    "precision": ("Precision", figures.PRECISION),
    "estimated_accuracy": ("Est. acc.", figures.ESTIMATE),
    "n_decided": ("Decides", figures.DECIDES),
    "gain": ("Worth", figures.WORTH),
}


def draw_table(session: Session) -> None:
    """The search box and the class filter, and one page of the LFs that they find."""
    project, listing = session.project, session.state(RuleList)
    if not project.lfs:
        _draw_first_steps(session)
        return
    statistics = _statistics(session.evaluation)
    with st.container(horizontal=True, wrap=False, gap="xsmall", vertical_alignment="center"):
        draw_filters(session)
        listed = listed_lfs(session, statistics)
        with session.reporting():
            draw_headline(session)
        draw_change_all(listed)
    body = st.container()
    summary = f"{len(project.active_lfs):,} of {len(project.lfs):,} enabled"
    summary += f", {len(listed):,} listed." if listing.search or listing.label else "."
    identity = (listing.search, listing.label, listing.sort, project.lfs[-1].id)
    shown = listed[paged(len(listed), PAGE_SIZE, summary, identity)]
    known = {"name", "label", *statistics.columns.tolist()}
    columns = [name for name in _COLUMNS if name in known]
    if project.multi_label:
        columns.remove("conflict")  # a row may have any two tags
    original = drafting.current(session).original
    editing = original.id if original else None
    lines = _lines(session.evaluation, shown, columns[2:], project.classes, editing)
    with body:
        show(tag("table", _titles(session, columns), lines, css="numbers"), css="lf-table")
        if not listed:
            caption("No labeling function fits this search.")


def _draw_first_steps(session: Session) -> None:
    """With no LFs to list, some texts to find the first words in."""
    project = session.project
    naming = "choose its class" if project.known_classes else "type its class's name below it"
    note(
        f"No labeling functions yet. Type a telling word on the left, {naming}, and click Add. "
        "“Suggestions” has ideas, and “Add many” takes a list of rules or columns of votes."
    )
    rows = example_rows(session.evaluation.split.train).tolist()
    lines = [
        action(
            open_page.call("examples", {"row": row + 1}),
            highlighted(project.corpus.texts[row].as_py(), [], (), width=220),
        )
        for row in rows
    ]
    caption("Some of your texts")
    show(*lines, css="row-list previewed")


def _statistics(evaluation: Evaluation) -> pd.DataFrame:
    try:
        return rule_statistics(evaluation)
    except InputError:  # the table must still be there, to change what the model refuses
        return evaluation.summary.set_index("lf")


def _titles(session: Session, columns: Sequence[str]) -> Markup:
    sorted_by, ascending = session.state(RuleList).sort or (None, False)
    cells = [tag("th")]
    for column in columns:
        title, tip = _COLUMNS[column]
        arrow = (" ↑" if ascending else " ↓") if column == sorted_by else ""
        cells.append(
            tag("th", action(sort.call(column), title, arrow, tip=f"{tip} Click here to sort."))
        )
    return tag("tr", *cells, tag("th"))


@stage(megabytes=2, apart=always)
def _lines(
    evaluation: Evaluation,
    lfs: list[LF],
    columns: list[str],
    classes: Sequence[str],
    editing: str | None,
) -> Markup:
    """The table's body, which stays the same while a pattern is typed."""
    statistics = _statistics(evaluation)
    places = statistics.index.get_indexer(pd.Index([lf.name for lf in lfs]))
    found = statistics.take(places[places >= 0])
    by_name = dict(zip(found.index.tolist(), records(found), strict=True))
    return join(_line(lf, by_name.get(lf.name), columns, classes, lf.id == editing) for lf in lfs)


def _line(
    lf: LF,
    record: dict[Any, Any] | None,
    columns: Sequence[str],
    classes: Sequence[str],
    is_edited: bool,
) -> Markup:
    verb = "Disable" if lf.enabled else "Enable"
    cells = [
        action(
            edits.switch.call(lf.id),
            css="switch on" if lf.enabled else "switch",
            tip=f"{verb} {lf.name}",
        ),
        action(
            drafting.open_lf.call(lf.id),
            lf.name,
            css="lf-name",
            tip=f"Edit {lf.pattern or lf.name}",
        ),
        chip(lf.label or "column", lf.label, classes),
        *(_cell(lf, record, column) if record else "" for column in columns),
        action(edits.delete.call(lf.id), "✕", css="remove", tip=f"Delete {lf.name}"),
    ]
    css = f"{'chosen' if is_edited else ''} {'' if lf.enabled else 'off'}"
    return tag("tr", *(tag("td", cell) for cell in cells), css=css.strip())


def _cell(lf: LF, record: dict[Any, Any], column: str) -> Markup | str:
    def share(count: str, kind: str | None) -> Markup:
        tip = f"Show {formats.counted(record[count], 'row')}"
        return rows_link(figures.share(record[column]), tip, lf=lf.name, show=kind)

    match column:
        case "coverage":
            return (
                share("n_votes", None)
                if record["n_votes"]
                else tag("span", "never fires", css="badge bad")
            )
        case "overlap":
            return share("n_overlap", "overlapping")
        case "conflict":
            return share("n_conflict", "conflicting")
        case "precision" if record["n_gold"]:
            counts = record["n_correct"], record["n_gold"]
            tip = f"Show the {formats.counted(counts[1] - counts[0], 'row')} that it gets wrong"
            link = rows_link(figures.out_of(*counts), tip, lf=lf.name, show="wrong")
            return join(
                [
                    link,
                    tag("span", figures.interval(*counts), css="range muted"),
                    figures.interval_bar(*counts),
                ]
            )
        case "estimated_accuracy" if record["n_votes"]:
            if pd.isna(record["estimate_low"]):
                return tag("span", "unknown", css="muted", tip=figures.NO_ESTIMATE)
            if record["estimate_low"] < record["estimate_high"]:
                return figures.percent_range(record["estimate_low"], record["estimate_high"])
        case "n_decided":
            sole = formats.counted(record["n_sole"], "row")
            tip = (
                f"It is the only vote on {sole}, and the deciding one on {record['n_flips']:,} more"
            )
            return rows_link(f"{record[column]:,}", tip, decided_by=lf.name)
        case "gain":
            gain = round(record[column])
            return tag("span", formats.signed(gain, 0), css="wrong" if gain < 0 else "")
    return formats.percent(record[column])
