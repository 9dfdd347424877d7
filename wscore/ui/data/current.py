"""The open project's data: what it is, and its columns' roles."""

from dataclasses import replace
from functools import partial

import streamlit as st

from wscore import formats
from wscore.corpus.corpus import Corpus
from wscore.errors import InputError
from wscore.project.project import Project
from wscore.ui.actions import action, button
from wscore.ui.data.gold_question import ask_about_learning
from wscore.ui.data.roles import (
    ask_questions,
    draw_corpus,
    draw_label_options,
    draw_roles,
    roles_of,
    start_roles,
)
from wscore.ui.events import handler
from wscore.ui.lfs.importing import choose_source
from wscore.ui.lfs.tabs import open_tab
from wscore.ui.markup import caption, heading
from wscore.ui.mistakes import refusals_in_place
from wscore.ui.session import Session
from wscore.ui.settings import change_setting

_USE = "project"


def draw_current(session: Session) -> None:
    """A preview, with the rarer changes below it."""
    project, split = session.project, session.evaluation.split
    heading(f"This project's texts: {project.corpus.name or project.name}")
    draw_corpus(project.corpus, project.classes, 387, link="gold", hidden=split.final)
    kept_back = f", and {len(split.final):,} wait for the final score" if len(split.final) else ""
    caption(
        f"The models learn from {formats.counted(len(split.train), 'row')}. "
        + (f"{len(split.live):,} held-out rows score them{kept_back}." if len(split.live) else "")
    )

    learn = partial(change_setting, session, "fit_on_gold")
    with st.container():
        ask_about_learning(session, project.corpus, "learn", project.learns_from_gold, learn)
    with st.expander("Change which column holds what"), refusals_in_place():
        _draw_roles(session, project.corpus)
    caption(
        "To add texts, replace them or attach a test file, drop the file on the left. "
        "For votes made elsewhere, add ",
        action(_add_votes.call("Columns of votes"), "columns of this table", css="link"),
        " or ",
        action(_add_votes.call("A label matrix"), "a label matrix", css="link"),
        ".",
    )


@handler
def _add_votes(session: Session, source: str) -> None:
    open_tab(session, "Add many")
    choose_source(session, source)
    session.go_to("labeling_functions")


def _draw_roles(session: Session, corpus: Corpus) -> None:
    roles = roles_of(session, _USE)
    if not roles or roles.key != corpus.key:
        roles = start_roles(session, _USE, corpus.key, corpus.columns)
    draw_roles(session, roles, corpus.table, _USE)
    if roles.columns.label:
        draw_label_options(session, roles, corpus.table, _USE)
    is_changed = roles.columns != corpus.columns
    if roles.columns.label != corpus.columns.label:
        ask_questions(roles, replace(corpus, columns=roles.columns), _USE)
    button("Use these columns", _change_roles.call(), disabled=not is_changed)


@handler
def _change_roles(session: Session) -> None:
    roles = roles_of(session, _USE)

    def change(project: Project) -> Project:
        if not roles or roles.key != project.corpus.key:
            raise InputError("The project's texts have changed. Choose the columns again.")
        return project.with_corpus(replace(project.corpus, columns=roles.columns, example=None))

    session.edit(change, "Change the columns' roles")
