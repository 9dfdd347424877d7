"""The editor, beside the table of labeling functions and the tools for finding more."""

import streamlit as st

from wscore.ui import state
from wscore.ui.default_class import ask_for_default
from wscore.ui.lfs import suggestions, tabs
from wscore.ui.lfs.by_class import draw_by_class
from wscore.ui.lfs.editor import draw_editor
from wscore.ui.lfs.importing import draw_importing
from wscore.ui.lfs.notices import draw_notices
from wscore.ui.lfs.pairs import draw_pairs
from wscore.ui.lfs.preview import draw_preview
from wscore.ui.lfs.table import draw_table
from wscore.ui.markup import note

TABS = {
    tabs.TABLE: draw_table,
    "By class": draw_by_class,
    "Suggestions": suggestions.draw_suggestions,
    tabs.NOTICES: draw_notices,
    "Conflicts and overlaps": draw_pairs,
    "Add many": draw_importing,
}

session = state.current()
with st.container(key="lf-page"):
    writing, reviewing = st.columns([5, 8], gap="small")
with writing, st.container(key="writing", gap="xsmall"):
    draw_editor(session)
    draw_preview(session)
with reviewing:
    with st.container(gap="xsmall"):  # always there, so that the tabs keep their place
        if mismatch := session.project.gold_mismatch:
            note(mismatch, "warning")
        ask_for_default(session)
    tabs.draw_tabs(session, TABS)
