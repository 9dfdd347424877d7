"""The settings that decide how the final labels are made."""

from functools import partial

import streamlit as st

from wscore import formats
from wscore.project.settings import TITLES
from wscore.ui.default_class import draw_default_class
from wscore.ui.embeddings import draw_embeddings
from wscore.ui.markup import heading
from wscore.ui.results.balance import draw_balance
from wscore.ui.session import Session
from wscore.ui.settings import change_setting, setting
from wscore.ui.widgets import bound


def draw_settings(session: Session, fitted: bool) -> None:
    """Every setting of the final labels. Their estimates are shown only if they were `fitted`."""
    project = session.project
    heading("How the labels are made")
    st.toggle(
        TITLES["refine"],
        project.settings.refine,
        help="The model learns which other words go with your rules' votes, and so labels the rows "
        "that no rule reaches. Without it, the votes alone decide.",
        **setting(session, "refine"),
    )
    _draw_gold(session)
    st.toggle(
        TITLES["multi_label"],
        project.multi_label,
        disabled=project.corpus.multi_label,
        help="Each class becomes a tag that a row has or has not. It stays on while the gold "
        "labels give some rows several.",
        **setting(session, "multi_label"),
    )
    if not project.multi_label:
        draw_default_class(session)
    draw_balance(session, fitted)
    draw_embeddings(session)


def _draw_gold(session: Session) -> None:
    project, corpus = session.project, session.project.corpus
    if not (n_rows := int((corpus.has_gold & ~corpus.held_out).sum())):
        return
    st.toggle(
        TITLES["fit_on_gold"],
        project.learns_from_gold,
        help=f"There are gold labels for {formats.counted(n_rows, 'training row')}. Held-out "
        "rows are never learned from, so the scores stay honest.",
        **bound(
            session,
            "fit_on_gold",
            project.learns_from_gold,
            partial(change_setting, session, "fit_on_gold"),
        ),
    )
