"""Words and phrases to accept or reject, and exceptions to the LFs that there are."""

import streamlit as st

from wscore.project.evaluation import Evaluation
from wscore.project.project import Project
from wscore.ui.actions import action, button, open_page
from wscore.ui.lfs.rule_list import draw_class_filter
from wscore.ui.lfs.suggestion_batch import (
    EXCEPTIONS,
    WORDS,
    Batch,
    accept_many,
    is_stale,
    pass_over,
    renew,
)
from wscore.ui.lfs.suggestion_card import suggestion_card
from wscore.ui.markup import caption, note, show
from wscore.ui.session import Session
from wscore.ui.tags import pick_tag
from wscore.ui.widgets import button_row, kept


def draw_suggestions(session: Session) -> None:
    """A batch of suggestions, each with examples."""
    batch = session.state(Batch)
    evaluation = _draw_choices(session, batch)
    if evaluation.project.multi_label:
        note("Suggestions are made for one tag at a time. Write a first rule to name a tag.")
        return
    if is_stale(evaluation, batch):
        with st.spinner("Looking for telling words…"):
            renew(evaluation, batch)
    project = evaluation.project
    if batch.suggestions:
        if batch.kind == EXCEPTIONS:
            caption("Phrases that reverse one of your words. Each comes with its dependency.")
        elif any(batch.label(one, project) is None for one in batch.suggestions):
            note("These are first guesses. They get far better once each class has a rule.")
        classes = session.project.classes
        show(*(suggestion_card(evaluation, batch, one, classes) for one in batch.suggestions))
    elif batch.kind == EXCEPTIONS:
        note("No exception stands out. They are found for one-word LFs, once each class has votes.")
    else:
        note("No word has enough evidence. Write another rule or label a few rows, and look again.")
    _draw_decisions(session, project, batch)


def _draw_choices(session: Session, batch: Batch) -> Evaluation:
    with st.container(horizontal=True, vertical_alignment="center"):
        kinds = {kind: kind for kind in (WORDS, EXCEPTIONS)}
        button_row(
            "Kind of suggestion", kinds, kept(session, batch, "kind"), label_visibility="collapsed"
        )
        evaluation = pick_tag(session)
        if len(session.project.known_classes) > 1 and not session.project.multi_label:
            draw_class_filter(session, "Class of the suggestions", batch, "only", 200)
        else:
            batch.only = ""
    return evaluation


def _draw_decisions(session: Session, project: Project, batch: Batch) -> None:
    ready = [one.pattern for one in batch.undecided(project) if batch.label(one, project)]
    ticked = [pattern for pattern in ready if pattern in batch.ticked]
    with st.container(horizontal=True, vertical_alignment="center"):
        if ticked:
            button(f"Accept {len(ticked)} ticked", accept_many.call(ticked), "primary")
        elif len(ready) > 1:
            button(f"Accept all {len(ready)}", accept_many.call(ready))
        if batch.suggestions:
            button("Next ones", pass_over.call(), "tertiary", icon="refresh")
            caption("Ranked by what they would add. Figures are from the training rows.")
    if batch.kind == WORDS and session.project.settings.embeddings is None:
        link = action(open_page.call("results", {}), "turn on embeddings", css="link")
        caption("To find words that mean the same as yours too, ", link, ".")
