"""The controls above the table: choose many dependencies at once, switch models, and filter."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from wscore.factors.definitions import FACTORS
from wscore.project.candidates import current_d
from wscore.project.evaluation import Evaluation
from wscore.project.settings import MODELS
from wscore.ui.actions import button
from wscore.ui.dependencies.edits import (
    choose_for_me,
    choose_top,
)
from wscore.ui.dependencies.view import current_listing, show_only, sort_by
from wscore.ui.session import Session
from wscore.ui.settings import setting
from wscore.ui.widgets import bound, button_row, kept, select_box, text_box

TOP_D = (0, 1, 3, 5, 10, 20, 40)
_TYPES = {"": "All types"} | {factor: factor for factor in FACTORS}
_SHOWN = {"promising": "Promising", "on": "Turned on", "all": "All pairs"}
_ORDERS = {
    "gain": "By gain",
    "n_flips": "By flips",
    "max_shift": "By shift",
    "value": "By v",
    "evidence": "By evidence",
}
_VIEWS = {"table": "Table", "graph": "Graph"}


def draw_controls(session: Session, evaluation: Evaluation) -> None:
    """The top d of each type, "Choose for me", and the model."""
    model = session.project.settings.model

    def choose(d: int | None) -> None:
        if d is not None:
            choose_top(session, d)

    with st.container(
        horizontal=True, vertical_alignment="bottom", key="dependency-controls", gap="xsmall"
    ):
        button_row(
            "Top d of each type",
            {d: str(d) for d in TOP_D},
            bound(session, "top-d", current_d(evaluation), choose),
            help="Turns on only the d dependencies of each type with the highest value v.",
        )
        button(
            "Choose for me",
            choose_for_me.call(),
            tip="Turns on only a small set that the votes alone give strong evidence for.",
        )
        button_row(
            "Model",
            {name: MODELS[name] for name in ("default", "paper", model)},
            setting(session, "model"),
            help="The paper's model has no way to say that an LF usually abstains, so it spends "
            "dependency weights on explaining silence. The default label model has one.",
        )


def draw_filters(session: Session) -> None:
    """Table or graph; and for the table a search, the type, which rows, and their order."""
    listing = current_listing(session)

    def select(
        label: str, options: Mapping[str, str], field: str, apply: Callable[[str], object]
    ) -> None:
        binding = bound(session, f"dependencies-{field}", getattr(listing, field), apply)
        select_box(label, options, binding, label_visibility="collapsed", width=128)

    with st.container(horizontal=True, gap="xsmall", key="dependency-filters"):
        button_row("View", _VIEWS, kept(session, listing, "view"), label_visibility="collapsed")
        text_box(
            session,
            "Search dependencies",
            listing,
            "search",
            placeholder="Search, e.g. worth",
            type="search",
            live=True,
            label_visibility="collapsed",
        )
        select("Factor type", _TYPES, "factor", partial(setattr, listing, "factor"))
        if listing.view == "table":
            select("Show", _SHOWN, "show", partial(show_only, session))
            select("Sort by", _ORDERS, "order", partial(sort_by, session))
