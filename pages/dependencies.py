"""The candidate dependencies with their toggles, beside what the chosen ones do."""

import streamlit as st

from wscore.ui import state
from wscore.ui.dependencies.controls import draw_controls, draw_filters
from wscore.ui.dependencies.effects import draw_effects
from wscore.ui.dependencies.graph import draw_graph
from wscore.ui.dependencies.table import draw_table
from wscore.ui.dependencies.verdict import draw_verdict
from wscore.ui.dependencies.view import DependencyList
from wscore.ui.markup import note
from wscore.ui.tags import pick_tag
from wscore.ui.widgets import page_link

session = state.current()
evaluation = pick_tag(session)
if evaluation.train_votes.n_votes.max(initial=0) < 2 and not evaluation.project.dependencies:
    note("A dependency joins two labeling functions that vote on the same row. Write a few more.")
    page_link("labeling_functions", "Write labeling functions", ":material/edit:")
else:
    choices, effects = st.columns([7, 5], gap="small")
    with choices, st.container(key="choices", gap="xsmall"):
        draw_controls(session, evaluation)
        draw_verdict(session, evaluation)
        draw_filters(session)
        with st.container(gap="xsmall"), st.spinner("Working out what each would do…"):
            draw = draw_graph if session.state(DependencyList).view == "graph" else draw_table
            draw(session, evaluation)
    with effects, st.container(key="effects", gap="xsmall"):
        draw_effects(session, evaluation)
