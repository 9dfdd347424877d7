"""What the chosen dependencies do: to ROC-AUC, to each row's posterior, and to the bounds."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from markupsafe import Markup

from wscore import formats
from wscore.charts.gains import value_against_gain
from wscore.charts.shifts import shift_histogram
from wscore.downstream.auc import auc_change
from wscore.errors import InputError
from wscore.factors.definitions import describe
from wscore.models.base import Model
from wscore.project.cache import stage
from wscore.project.candidates import Query, candidates, chosen_functions, dependencies_in
from wscore.project.changes import count_flips, safe_share
from wscore.project.evaluation import Evaluation
from wscore.ui.actions import button, rows_link
from wscore.ui.dependencies.edits import toggle
from wscore.ui.dependencies.rows import rows_listed
from wscore.ui.dependencies.verdict import draw_majority_warning
from wscore.ui.dependencies.view import sorted_evaluation
from wscore.ui.excerpts import highlighted, voters
from wscore.ui.markup import caption, chip, explained, heading, note, show, table, tag
from wscore.ui.session import Session
from wscore.ui.settings import use_model
from wscore.ui.strip import ROC_AUC, change_badge
from wscore.ui.tags import chosen_tag
from wscore.ui.widgets import chart, clickable_chart

N_MOVED = 4

_CHART_HEIGHT = 145
_VISIBLE_SHIFT = 0.005
_SHIFT = "A row's shift is the largest change in any class's probability, against no dependencies."
_LESSON = (
    "Each dot is a promising dependency that is off. The paper ranks them by v, which is high for "
    "any two LFs that are often right. If v foretold the gain, the dots would rise to the right."
)


def draw_effects(session: Session, evaluation: Evaluation) -> None:
    """The right-hand side of the page. Its parts keep their places from one toggle to the next."""
    with st.container(gap="xsmall"):
        _draw_roc_auc(evaluation)
        draw_majority_warning(evaluation)
    with st.container(horizontal=True, key="effect-charts"):
        with st.container(gap=None):
            _draw_shifts(session, evaluation)
        # The selection that the rows were sorted for may be one that the model refuses.
        with st.container(gap=None), suppress(InputError):
            _draw_gains(sorted_evaluation(session))
    _draw_bounds(evaluation)
    with st.container(gap="xsmall"):
        if evaluation.project.settings.model == "majority":
            note("Majority vote ignores dependencies, so no row moves.")
            button("Use the label model", use_model.call("default"))
        elif evaluation.project.dependencies:
            _draw_moved(evaluation, session.project.classes)
        else:
            _offer_first_toggle(evaluation)
    _draw_notes(evaluation.model)


def _draw_shifts(session: Session, evaluation: Evaluation) -> None:
    observed = evaluation.shift.observed
    moved = f"{(observed > 0.05).sum():,} over 0.05"
    link = rows_link(moved, show="shifted", tag=chosen_tag(session))
    _chart_title(explained("Posterior shifts", _SHIFT), link)
    figure = shift_histogram(observed, _CHART_HEIGHT)
    clickable_chart(session, figure, "shifts", partial(_open_shifted, session))


def _open_shifted(session: Session, bar: dict[str, Any]) -> None:
    low, high = bar["customdata"]
    of_tag = {} if (name := chosen_tag(session)) is None else {"tag": name}
    session.go_to("examples", show="shifted", low=low, high=high, **of_tag)


def _draw_gains(evaluation: Evaluation) -> None:
    figure, correlation = _gains(evaluation)
    tip = "The rank correlation of v with gain: 1 is the right order, and 0 is no guide."
    remark = explained(f"correlation {formats.signed(correlation)}", tip)
    _chart_title(
        explained("v against gain", _LESSON), Markup() if np.isnan(correlation) else remark
    )
    chart(figure, "gains")


@stage(megabytes=4)
def _gains(evaluation: Evaluation) -> tuple[go.Figure, float]:
    best, chosen = candidates(evaluation, Query()), chosen_functions(evaluation)
    rows = best[best["gain"].notna() & (best["value"] > 0)]
    rows = rows[np.array([one not in chosen for one in dependencies_in(rows)], bool)]
    ranks = rows[["value", "gain"]].rank()
    correlation = ranks["value"].corr(ranks["gain"]) if (ranks.nunique() > 2).all() else np.nan
    return value_against_gain(rows, _CHART_HEIGHT), correlation


def _chart_title(title: Markup, remark: Markup) -> None:
    show(tag("b", title), tag("span", remark, css="muted small"), css="chart-title")


def _draw_notes(model: Model) -> None:
    if model.notes_:
        doubtful = not (getattr(model, "exact_", True) and getattr(model, "converged_", True))
        title = f"{formats.counted(len(model.notes_), 'note')} on this fit"
        warning = tag("span", "approximate", css="badge bad") if doubtful else ""
        lines = (tag("div", text) for text in model.notes_)
        caption(tag("details", tag("summary", title, " ", warning), *lines))


def _draw_roc_auc(evaluation: Evaluation) -> None:
    auc, n_on = evaluation.roc_auc, len(chosen_functions(evaluation))
    if auc is None:
        heading("Classifier ROC-AUC", ROC_AUC)
        sample = rows_link("Label a sample", "Label random rows", view="label")
        caption("Scoring needs gold labels. ", sample, ": a few minutes is enough.")
        return
    title = f"With {formats.counted(n_on, 'dependency', 'dependencies')}"
    rows: list[list[Markup | str]] = [[tag("b", title), tag("b", f"{auc.value:.4f}"), ""]]
    for name, other in (
        ("Independent model", evaluation.independent.roc_auc),
        ("Majority vote", evaluation.majority.roc_auc),
    ):
        if other:
            rows.append([name, f"{other.value:.4f}", change_badge(auc_change(other, auc))])
    gain = "This selection's ROC-AUC minus the other's, with a paired 95% interval. Grey is noise."
    header = [tag("span", explained("Classifier ROC-AUC", ROC_AUC), css="title"), ""]
    show(table([*header, explained("Gain over it", gain)], rows))


def _draw_bounds(evaluation: Evaluation) -> None:
    shift = evaluation.shift

    def row(name: str, explanation: str, value: float | None, remark: Markup | str = "") -> list:
        if value is not None and value >= 1 and not remark and name.endswith("bound"):
            remark = tag("span", "vacuous", css="badge", tip="No probability can move by over 1.")
        return [explained(name, explanation), remark, formats.score(value)]

    terms = shift.terms
    parts = (
        f"{terms['accuracy']:.2f} from changed LF weights + {terms['dependencies']:.2f} from "
        f"dependency weights + {terms['class']:.2f} from the class term"
    )
    broken = tag("span", "exceeded", css="badge bad") if shift.paper_fails else ""
    rows = [
        row("Largest observed shift", _SHIFT, shift.observed.max()),
        row(
            "Largest per-row limit",
            "The corrected bound, counting only the terms that act on a row. It never exceeds 1.",
            shift.per_row.max(),
        ),
        row(
            "Paper's bound",
            "½‖μ₁ − θ‖₁ + ¼‖μ₂‖₁, as printed. It can fail for priority, bolstering and negated.",
            shift.paper,
            "two classes only" if shift.paper is None else broken,
        ),
        row(
            "Corrected bound",
            f"Counts each factor's full swing, and always holds. It is {parts}.",
            shift.corrected,
        ),
    ]
    show(table([], [_safe_labels(evaluation), *rows]), css="bounds")


def _safe_labels(evaluation: Evaluation) -> list[Markup | str]:
    n_rows = max(int(evaluation.train_votes.covered.sum()), 1)
    flipped = count_flips(evaluation.independent, evaluation) / n_rows
    why = (
        "Of the training rows with a vote, those whose label leads by more than all the changes "
        "against it add up to, so that no mix of them can flip it. Ties are not counted."
    )
    return [
        tag("b", explained("Labels that provably cannot flip", why)),
        tag("span", f"{formats.percent(flipped)} did flip", css="muted small"),
        tag("b", formats.percent(safe_share(evaluation))),
    ]


def _draw_moved(evaluation: Evaluation, palette: Sequence[str]) -> None:
    heading("Rows that moved most")
    observed, classes = evaluation.shift.observed, evaluation.classes
    before, after = evaluation.independent.posterior, evaluation.posterior
    linked = {name for link in evaluation.project.dependencies for name in (link.lf_j, link.lf_k)}
    top = np.argpartition(-observed, min(N_MOVED, len(observed)) - 1)[:N_MOVED]
    lines = []
    for row in sorted(top[observed[top] >= _VISIBLE_SHIFT], key=lambda row: (-observed[row], row)):
        label = int(np.argmax(after[row] - before[row]))
        # The excerpt centres on the first LF, and the longest name is likely the exception.
        lfs = sorted(voters(evaluation, row), key=lambda lf: (lf.name not in linked, -len(lf.name)))
        change = tag("div", f"{before[row, label]:.2f} → {after[row, label]:.2f}")
        excerpt = highlighted(evaluation.corpus.texts[row].as_py(), lfs, palette, width=120)
        gained = chip(classes[label], classes[label], palette)
        lines.append(tag("div", tag("div", gained, change), excerpt, css="moved"))
    unmoved = "" if lines else f"No row's probability moved by as much as {_VISIBLE_SHIFT}."
    show(*lines, unmoved, css="small")


def _offer_first_toggle(evaluation: Evaluation) -> None:
    best = candidates(evaluation, Query())
    text = "No dependency is on, so the model treats every labeling function as independent."
    rows = [row for row in rows_listed(evaluation, best.head(1), True) if row.gain >= 0.5]
    if not rows:
        note(f"{text} None of the promising ones would make more labels right on its own.")
        return
    one = rows[0].dependency
    note(f"{text} Try this one: {describe(one)} {rows[0].forecast}")
    call = toggle.call(str(one.lf_j), str(one.lf_k), one.factor, True)
    button("Turn it on", call, "primary", icon="toggle_on")
