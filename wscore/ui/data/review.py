"""Checking a table that was just read, and choosing what to do with it."""

from dataclasses import dataclass
from functools import partial

import pyarrow as pa
import streamlit as st

from wscore.corpus.columns import Columns, guess_columns
from wscore.corpus.corpus import Corpus
from wscore.corpus.labeling_tools import with_tool_labels
from wscore.corpus.parts import reading_notes
from wscore.errors import InputError
from wscore.hosting.turns import turn
from wscore.lfs.finding import column_lfs, guess_vote_columns
from wscore.project.project import Project
from wscore.ui.actions import button
from wscore.ui.data.changes import CHANGES, draw_change
from wscore.ui.data.gold_question import ask_about_learning, has_partial_gold
from wscore.ui.data.roles import (
    ask_questions,
    draw_corpus,
    draw_label_options,
    draw_roles,
    roles_of,
    start_roles,
)
from wscore.ui.data.upload import PendingTable, drop_upload, upload_of
from wscore.ui.events import handler
from wscore.ui.markup import caption, heading
from wscore.ui.mistakes import refusals_in_place
from wscore.ui.session import Session
from wscore.ui.widgets import bound, go_to, kept, text_box

USE = "texts"
_NEW = "Start a new project"


@dataclass
class Plan:
    """What the table is for. The page creates a `wanted` project, so that it can show progress."""

    purpose: str = _NEW
    name: str = ""
    learns: bool = True
    voting: list[str] | None = None
    wanted: bool = False


def draw_review(session: Session, pending: PendingTable) -> None:
    """The guessed columns, open to correction, what to do with the table, and a preview."""
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        heading(f"Does {pending.name} look right?")
        button("Cancel", drop_upload.call(USE), "tertiary")
    table = pending.result("table", None, lambda: with_tool_labels(pending.table))
    roles = roles_of(session, USE)
    if not roles or roles.key != pending.key:
        roles = start_roles(session, USE, pending.key, _guess(table))
        session.forget(Plan)
        session.state(Plan).name = pending.name.rsplit(".", 1)[0] or pending.name
    with st.container():
        if notes := reading_notes(table):
            caption(" ".join(notes))
    draw_roles(session, roles, table, USE)
    with st.container():
        if roles.columns.label:
            with st.expander("How to read the gold labels"):
                draw_label_options(session, roles, table, USE)
    corpus = pending.result(
        "corpus", roles.columns, lambda: Corpus(table, roles.columns, pending.name)
    )
    with st.container():
        is_ready = all(one.kind == "label" for one in ask_questions(roles, corpus, USE))
    draw_corpus(corpus, corpus.classes, 212)
    with st.container(border=True), refusals_in_place():
        plan = session.state(Plan)
        purposes = [_NEW, *CHANGES]
        st.radio(
            "What to do with it",
            purposes,
            purposes.index(plan.purpose),
            horizontal=True,
            label_visibility="collapsed",
            **kept(session, plan, "purpose"),
        )
        if plan.purpose == _NEW:
            _draw_new_project(session, pending, corpus, is_ready)
        else:
            draw_change(session, pending, corpus, plan.purpose, USE, is_ready)


def _draw_new_project(
    session: Session, pending: PendingTable, corpus: Corpus, is_ready: bool
) -> None:
    plan = session.state(Plan)
    ask_about_learning(session, corpus, "learn-new", plan.learns, partial(setattr, plan, "learns"))
    others = [name for name in corpus.table.column_names if name not in corpus.columns.names]
    guessed = pending.result("voting", corpus.columns, lambda: guess_vote_columns(corpus))
    voting = [name for name in (guessed if plan.voting is None else plan.voting) if name in others]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text_box(session, "Project name", plan, "name", max_chars=100)
        if others:
            st.multiselect(
                "Columns of votes",
                others,
                voting,
                placeholder="None",
                help="Annotators' or models' labels. Each column becomes a labeling function.",
                **bound(session, "voting", voting, partial(setattr, plan, "voting")),
            )
        tip = "" if is_ready else "Answer the question above first."
        button("Create the project", _create.call(), "primary", disabled=not is_ready, tip=tip)
    if plan.wanted:
        with st.spinner("Saving the texts…"):
            plan.wanted = False
            with turn(session.store.owner):
                upload = upload_of(session, USE)
                if created := session.create(_new_project(session, corpus, voting)):
                    upload.clear()  # Streamlit's callbacks would keep it for as long as the tab
        if created:
            go_to("labeling_functions")


def _new_project(session: Session, corpus: Corpus, voting: list[str]) -> Project:
    plan = session.state(Plan)
    project = Project(corpus, session.store.unused_name(plan.name.strip() or corpus.name))
    if has_partial_gold(corpus):
        project = project.with_settings(fit_on_gold=plan.learns)
    try:
        return project.add_lfs(column_lfs(corpus, voting)) if voting else project
    except InputError as error:
        session.say(f"The columns of votes were not added. {error}", "warning")
        return project


@handler
def _create(session: Session) -> None:
    session.state(Plan).wanted = True


def _guess(table: pa.Table) -> Columns:
    """The reader's guess or, if it has none, the first column, which the user can correct."""
    try:
        return guess_columns(table)
    except InputError:
        if not table.num_columns:
            raise
        return Columns(table.column_names[0])
