"""The simulator's form: choose a truth, and open a sample of it as a project."""

from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

import streamlit as st

from wscore.experiments.synthetic import BOUNDS, MAX_PLANTED, Recipe, simulated_project, truth_of
from wscore.factors.definitions import FACTORS
from wscore.project.evaluation import Evaluation
from wscore.ui.actions import button
from wscore.ui.events import handler
from wscore.ui.experiments.truth import draw_truth
from wscore.ui.markup import heading, note
from wscore.ui.session import Session
from wscore.ui.widgets import Binding, bound, button_row, select_box

_KINDS = {True: "One class, as keywords", False: "Either class"}


@dataclass
class RecipeChanges:
    """What the user has changed in the form, by the name of a `Recipe` field or of a factor."""

    values: dict[str, Any] = field(default_factory=dict)


def draw_simulator(session: Session, evaluation: Evaluation) -> None:
    """The form, and beside it the truth behind the open project, if that is a simulation."""
    truth = truth_of(session.project.corpus)
    form, results = st.columns([5, 6], gap="medium")
    with form:
        _draw_form(session)
    with results:
        if truth:
            draw_truth(evaluation, truth)
        else:
            note(
                "On real data nobody knows the true accuracies or dependencies. Here you set them, "
                "and the votes are drawn exactly from that model. The sample opens as a new "
                "project that works on every page, and this tab then shows how much of the truth "
                "the label model recovers. Your present project stays under Projects."
            )


def _chosen(session: Session) -> dict[str, Any]:
    truth = truth_of(session.project.corpus)
    values = asdict(truth.recipe if truth else Recipe())
    planted = dict(zip(FACTORS, values.pop("planted"), strict=True))
    return values | planted | session.state(RecipeChanges).values


@handler
def _simulate(session: Session) -> None:
    chosen = _chosen(session)
    planted = tuple(chosen.pop(factor) for factor in FACTORS)
    project = simulated_project(Recipe(planted=planted, **chosen))
    if session.create(replace(project, name=session.store.unused_name(project.name))):
        session.say("The simulation is now your open project.", "success")


def _draw_form(session: Session) -> None:
    chosen, changes = _chosen(session), session.state(RecipeChanges).values

    def binding(name: str) -> Binding:
        return bound(session, f"simulate-{name}", chosen[name], partial(changes.__setitem__, name))

    def entry(name: str) -> dict[str, Any]:
        return {"value": chosen[name], **binding(name)}

    with st.container(horizontal=True, wrap=False):
        st.number_input("Rows", *BOUNDS["n_rows"], step=1000, **entry("n_rows"))
        st.number_input("Labeling functions", *BOUNDS["n_lfs"], **entry("n_lfs"))
        st.number_input("Seed", *BOUNDS["seed"], **entry("seed"))
    button_row("Each LF votes for", _KINDS, binding("keywords"))
    share: dict = {"step": 0.01, "format": "percent"}
    spread = "Each LF's is drawn evenly from this range."
    with st.container(horizontal=True, wrap=False, gap="medium"):
        right = f"How often an LF is right when it votes. {spread}"
        st.slider("Accuracy", 0.3, 0.99, help=right, **share, **entry("accuracy"))
        votes = f"The share of rows on which an LF votes. {spread}"
        st.slider("Coverage", 0.01, 1.0, help=votes, **share, **entry("coverage"))
    with st.container(horizontal=True, wrap=False, gap="medium"):
        st.slider("Positive rows", 0.02, 0.98, **share, **entry("positive_share"))
        strength = "The weight μ of every planted dependency."
        st.slider("Dependency weight", 0.25, 4.0, step=0.25, help=strength, **entry("weight"))
    heading("Dependencies to plant", "Each goes on a random pair of LFs on which it can act.")
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        for name in FACTORS:
            select_box(name.capitalize(), range(MAX_PLANTED + 1), binding(name))
    button("Simulate, and open as a project", _simulate.call(), "primary", icon="casino")
