"""Why a row has its label: the terms that add up to its odds, and the telling words."""

import math
from dataclasses import dataclass

import streamlit as st

from wscore import formats
from wscore.charts.waterfall import waterfall
from wscore.project.cache import digest
from wscore.project.evaluation import Evaluation
from wscore.project.reasons import Reasons, ranked_classes, reasons_for
from wscore.ui.examples.labels import confidence
from wscore.ui.markup import caption, heading, show
from wscore.ui.session import Session
from wscore.ui.telling_words import text_share
from wscore.ui.widgets import chart, kept, page_link, select_box

_LOG_ODDS = "Log-odds are the log of one class's probability over another's. The terms add up."
_HIGHEST_ODDS = 1_000_000


@dataclass
class Comparison:
    """The rival class, or the tag, that the user chose for one row."""

    row: int | None = None
    name: str = ""


def draw_reasons(session: Session, row: int) -> None:
    """Explain a row's label against a rival class, or one of its tags against not having it."""
    evaluation, rival = session.evaluation, None
    if not evaluation.labeled[row]:
        caption("No labeling function votes here. Is there a telling word in the text?")
        page_link("labeling_functions", "Write a labeling function", ":material/edit:")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        heading("Why this label", _LOG_ODDS)
        ranked = ranked_classes(evaluation, row)
        if evaluation.project.multi_label:
            position = _choose(session, row, ranked, "the tag")
            evaluation = evaluation.for_tag(evaluation.classes[position])
        elif len(ranked) > 2:
            rival = _choose(session, row, ranked[1:], "against")
    if evaluation.final is None and not evaluation.votes.covered[row]:
        caption("No labeling function votes here, so the row has the default class.")
        return
    reasons = reasons_for(evaluation, row, rival)
    if reasons.text:
        show(text_share(reasons.text, evaluation.classes, session.project.classes), css="small")
    chart(waterfall(reasons, evaluation.classes, session.project.classes), "waterfall")
    if not reasons.in_votes:
        caption(_odds(evaluation, reasons))


def _choose(session: Session, row: int, positions: list[int], prefix: str) -> int:
    evaluation, comparison = session.evaluation, session.state(Comparison)
    shares = {evaluation.classes[at]: evaluation.proba[row, at] for at in positions}
    names = list(shares)
    if comparison.row != row or comparison.name not in names:
        comparison.row, comparison.name = row, names[0]
    titles = {name: f"{prefix} {name} ({confidence(share)})" for name, share in shares.items()}
    # The browser knows its choice by the title, so new titles need a new widget.
    binding = kept(session, comparison, "name", f"compare-{row}-{digest(list(titles.values()))}")
    select_box("Compare", titles, binding, label_visibility="collapsed", width=260)
    return evaluation.classes.index(comparison.name)


def _odds(evaluation: Evaluation, reasons: Reasons) -> str:
    label, rival = (evaluation.classes[at] for at in (reasons.label, reasons.rival))
    if reasons.total > math.log(_HIGHEST_ODDS):
        odds = "over a million"
    else:
        ratio = math.exp(reasons.total)
        odds = f"{ratio:.1f}" if ratio < 10 else f"{float(f'{ratio:.2g}'):,.0f}"
    total = formats.signed(reasons.total)
    return f"A total of {total} makes “{label}” {odds} times as likely as “{rival}”."
