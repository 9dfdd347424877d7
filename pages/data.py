"""The open project's texts, and the ways to bring in others."""

import streamlit as st

from wscore.ui import state
from wscore.ui.data.current import draw_current
from wscore.ui.data.review import draw_review
from wscore.ui.data.sources import draw_sources
from wscore.ui.mistakes import refusals_in_place

session = state.current()
sources, table = st.columns([1, 2], gap="large")
with sources:
    pending = draw_sources(session)
with table, refusals_in_place():
    if pending:
        draw_review(session, pending)
    else:
        draw_current(session)
