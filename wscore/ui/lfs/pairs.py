"""The picture of conflicts and overlaps by pair."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from wscore.charts.pairs import pair_grid
from wscore.project.cache import digest
from wscore.project.insights import most_involved
from wscore.ui.markup import caption, note
from wscore.ui.session import Session
from wscore.ui.tags import pick_tag
from wscore.ui.widgets import clickable_chart, kept, select_box

MAX_SHOWN = 14


@dataclass
class Pairing:
    """The LF around which the picture is drawn, if any."""

    focus: str | None = None


def draw_pairs(session: Session) -> None:
    """The LFs that conflict most, or those around one LF. A click leads to a pair's rows."""
    evaluation = pick_tag(session)
    if evaluation.votes.n_votes.max(initial=0) < 2:
        note("No two labeling functions vote on the same row yet, so none overlap or conflict.")
        return
    pairing = session.state(Pairing)
    pairing.focus = pairing.focus if pairing.focus in evaluation.votes.names else None
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        caption("The labeling functions that conflict most. Click a square to see its rows.")
        select_box(
            "Around one labeling function",
            evaluation.votes.names,
            kept(session, pairing, "focus"),
            placeholder="Around one LF",
            label_visibility="collapsed",
            width=220,
        )
    with st.spinner("Counting the pairs…"):
        names, pairs = most_involved(evaluation, MAX_SHOWN, pairing.focus)
    names = sorted(names, key=lambda name: (name != pairing.focus, session.project.lf(name).label))

    def show_rows(point: dict[str, Any]) -> None:
        first, second, is_conflict = point["customdata"][:3]
        show = "conflicting" if is_conflict else "all"
        session.go_to("examples", lf_j=names[first], lf_k=names[second], show=show)

    clickable_chart(session, pair_grid(pairs, names), f"pairs-{digest(names)}", show_rows)
