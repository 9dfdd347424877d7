"""The settings that decide how the final labels are made."""

from functools import partial

import streamlit as st

from wscore import formats
from wscore.project.names import is_among
from wscore.project.settings import TITLES
from wscore.ui.actions import button
from wscore.ui.embeddings import draw_embeddings
from wscore.ui.events import handler
from wscore.ui.markup import caption, heading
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
        _draw_default_class(session)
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


def _draw_default_class(session: Session) -> None:
    project = session.project
    classes = project.known_classes
    position = project.rest_position if project.settings.default_class else None
    chosen = None if position is None else project.classes[position]
    st.selectbox(
        TITLES["default_class"],
        classes,
        classes.index(chosen) if chosen in classes else None,
        placeholder="Choose or type a class",
        accept_new_options=True,
        help="The class of most rows that no rule reaches, such as “other”. Name it if your rules "
        "only pick out the rows of interest. The model still finds those that the rules miss.",
        **bound(session, "default_class", chosen, partial(_name_default, session)),
    )
    if chosen:
        button("No default class", _forget_default.call(), "tertiary", icon="close")
    elif project.needs_default_class:
        caption(f"Your rules name one class, {classes[0]}. Type what everything else is called.")
    elif project.default_position is not None:
        rest = project.classes[project.default_position]
        caption(f"No rule votes for {rest}, so for now it counts as everything else.")


def _name_default(session: Session, name: str | None) -> None:
    is_new = name and not is_among(name, session.project.classes)
    if change_setting(session, "default_class", name) and is_new:
        session.say(f"Added the class “{name}”.")


@handler
def _forget_default(session: Session) -> None:
    change_setting(session, "default_class", None)
