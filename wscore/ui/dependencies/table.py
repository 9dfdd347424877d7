"""The table of candidates, a page at a time.

Each row has a checkbox of its own, keyed by its dependency and not by its position. A click
therefore reaches the server at once, and means the same whatever has happened to the table since.
"""

import math
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from markupsafe import Markup

from wscore import formats
from wscore.errors import InputError
from wscore.factors.definitions import Dependency, describe
from wscore.project.cache import digest
from wscore.project.candidates import chosen_functions
from wscore.project.effects import EFFECTS, gain_is_exact
from wscore.project.evaluation import Evaluation
from wscore.project.ranking import ranks_on_gold, reasons_among
from wscore.ui.actions import action, rows_link
from wscore.ui.dependencies.edits import toggle, use_gold
from wscore.ui.dependencies.rows import Row, lf_chip, listed, rows_listed
from wscore.ui.dependencies.view import DependencyList, sort_by, sorted_evaluation
from wscore.ui.markup import caption, explained, join, show, tag
from wscore.ui.paging import paged
from wscore.ui.session import Session
from wscore.ui.tables import records
from wscore.ui.tags import chosen_tag
from wscore.ui.widgets import bound

PAGE_SIZE = 10

_COLUMNS = {
    "value": ("v", "The paper's value: the factor summed over the training rows."),
    "n_flips": ("Flips", "Training rows whose label a click would change."),
    "max_shift": ("Shift", "The largest change in any row's probability that a click would make."),
    "gain": (
        "Gain",
        "How many more training rows would be right after a click. It is coloured if it is more "
        "than luck would give.",
    ),
}


def draw_table(session: Session, evaluation: Evaluation) -> None:
    """One page of the rows that the user asked for, with what a click on each would do now."""
    query, earlier = session.state(DependencyList).query, sorted_evaluation(session)
    table, body = listed(earlier, query), st.container(key="dependency-table")
    held = query.order in EFFECTS and earlier.project.links != evaluation.project.links
    summary = _summary(evaluation, table, query.order, held)
    shown = table.iloc[paged(len(table), PAGE_SIZE, summary, (query, chosen_tag(session)))]
    rows = rows_listed(evaluation, shown, is_current=not held)
    linked = {
        str(lf) for row in rows if row.on for lf in (row.dependency.lf_j, row.dependency.lf_k)
    }
    reasons = reasons_among(evaluation, tuple(sorted(linked))) if linked else {}
    weights = _weights(evaluation)
    with body:
        _draw_titles(query.order)
        for row, facts in zip(rows, records(shown), strict=True):
            pair = frozenset([str(row.dependency.lf_j), str(row.dependency.lf_k)])
            sentence = _sentence(row, facts, reasons.get(pair, "") if row.on else "")
            details = _details(session, row, facts, weights.get(row.dependency))
            _draw_row(session, evaluation, row, facts, tag("span", sentence, details, css="about"))
        if not len(table):
            caption("No dependency fits. Clear the search, or choose “All pairs”.")


def _summary(evaluation: Evaluation, table: pd.DataFrame, order: str, held: bool) -> Markup:
    n_sorted = table[order].count() if order in EFFECTS and order in table else len(table)
    counts: list[Markup | str] = [f"{len(table):,} listed"]
    if n_sorted < len(table):
        tip = "Those with the highest v of each type. The others follow by v. A search reaches all."
        counts.append(explained(f"the best {n_sorted:,} sorted", tip))
    counts.append(f"{len(chosen_functions(evaluation)):,} on. ")
    tip = "Rows stay in place while you toggle them."
    again = action(sort_by.call(order), "Sort again", css="link", tip=tip) + ". " if held else ""
    return join([join(counts, ", "), again, _source(evaluation)])


def _source(evaluation: Evaluation) -> Markup:
    """Where values and gains come from, and the way to change that."""
    expected = explained("expected", "Judged by the votes and the text together. It is a guess.")
    if ranks_on_gold(evaluation):
        partly = "" if gain_is_exact(evaluation) else join([", and are ", expected, " elsewhere"])
        switch = action(use_gold.call(False), "Ignore them", css="link")
        return join(["Gain and v use the training gold labels", partly, ". ", switch])
    switch = action(use_gold.call(True), "Use them", css="link")
    offer = "" if evaluation.train_gold is None else switch
    return join(["Gain and v are ", expected, ", with no gold labels. ", offer])


def _weights(evaluation: Evaluation) -> dict[Dependency, float]:
    """The fitted weight of each row that is on, if this model gives factors weights."""
    if evaluation.project.settings.model not in ("default", "paper"):
        return {}
    try:
        model = evaluation.model
    except InputError:
        return {}
    weights = dict(zip(model.dependencies_, model.dependency_weights_, strict=True))
    return {
        row: sum(weights[one] for one in on) for row, on in chosen_functions(evaluation).items()
    }


def _draw_titles(order: str) -> None:
    sortable = (
        action(
            sort_by.call(name), title, css="sorted" * (name == order), tip=f"{tip} Click to sort."
        )
        for name, (title, tip) in _COLUMNS.items()
    )
    show(
        explained("LF j", "The labeling function that is acted on."),
        explained("LF k", "The labeling function that acts on it."),
        explained("Type", "The paper's five factors. The Learn page has a lesson on them."),
        *sortable,
        css="dependency titles muted",
    )


def _draw_row(
    session: Session, evaluation: Evaluation, row: Row, facts: dict[Any, Any], about: Markup
) -> None:
    one, classes = row.dependency, session.project.classes
    identity = digest(vars(one))[:12]
    click = partial(toggle, session, str(one.lf_j), str(one.lf_k), one.factor)
    unknown = math.isnan(row.n_flips)
    with st.container(
        horizontal=True,
        wrap=False,
        vertical_alignment="center",
        key=f"row-{identity}",
        gap="xsmall",
    ):
        st.checkbox(
            f"Use this {one.factor} dependency",
            value=row.on,
            label_visibility="collapsed",
            **bound(session, f"use-{identity}", row.on, click),
        )
        gain = tag("span", row.gain_text, css=f"badge {row.quality}")
        show(
            lf_chip(evaluation, one.lf_j, classes),
            lf_chip(evaluation, one.lf_k, classes),
            _factor(evaluation, one, facts["twin"]),
            tag("span", _number(facts["value"])),
            tag("span", formats.MISSING if unknown else f"{row.n_flips:,.0f}", tip=row.forecast),
            tag("span", formats.MISSING if unknown else f"{row.max_shift:.2f}"),
            tag("span", gain, tip=row.forecast),
            about,
            css="dependency",
        )


def _factor(evaluation: Evaluation, dependency: Dependency, twin: str) -> Markup:
    if not twin or evaluation.project.settings.model == "paper":
        return tag("span", dependency.factor)
    tip = f"These two never agree, so {dependency.factor} and {twin} are the same function."
    same = tag("span", explained(f"= {twin}", tip), css="muted small")
    return tag("span", dependency.factor, " ", same)


def _sentence(row: Row, facts: dict[Any, Any], reason: str) -> Markup:
    """Why the pair looks dependent, or what the dependency says. All of it is under the pointer."""
    idle = ""
    if not facts["n_both"]:
        idle = "These two never vote on the same row, so it acts on none."
    elif not facts["n_rows"]:
        idle = "It never depends on the class, so it only moves other weights."
    sentences = [part for part in (reason, idle, describe(row.dependency)) if part]
    return tag("span", sentences[0], tip=" ".join(sentences))


def _details(session: Session, row: Row, facts: dict[Any, Any], weight: float | None) -> Markup:
    parts = []
    if not math.isnan(facts.get("evidence", math.nan)):
        tip = "How far the pair is from independent, in standard errors. Above 4 is rarely chance."
        parts.append(explained(f"evidence {_number(facts['evidence'])}", tip))
    if weight is not None:
        tip = "Its fitted weight. Below zero, the model found the opposite of what it says."
        parts.append(explained(f"weight {formats.signed(weight)}", tip))
    if facts["n_rows"]:
        tip = "Show the rows on which it favours one class over another"
        count = formats.counted(facts["n_rows"], "row")
        parts.append(rows_link(count, tip, **vars(row.dependency)))
    if row.on:
        parts.append(tag("b", "↑ effect of turning it off", tip=row.forecast))
    return tag("span", join(parts, " · "))


def _number(value: float) -> str:
    text = f"{value:,.0f}" if value == round(value, 0) or abs(value) >= 100 else f"{value:.1f}"
    return text.replace("-", "−")
