"""Asking whether to learn from gold labels that only some rows have."""

from collections.abc import Callable

import streamlit as st

from wscore.corpus.corpus import Corpus
from wscore.project.project import Project
from wscore.ui.session import Session
from wscore.ui.widgets import bound

_ANSWERS = {True: "Yes, learn from them", False: "No, only score with them"}


def has_partial_gold(corpus: Corpus) -> bool:
    """Whether only some training rows have a gold label. A new project learns from those."""
    return Project(corpus).learns_from_gold


def ask_about_learning(
    session: Session, corpus: Corpus, name: str, learns: bool, apply: Callable[[bool], object]
) -> None:
    """Draw the question, if the corpus raises it."""
    if has_partial_gold(corpus):
        n_gold, n_held = corpus.has_gold.sum(), corpus.has_gold[corpus.held_out].sum()
        st.radio(
            f"{n_gold:,} of {corpus.n_rows:,} rows have a gold label. Should the models learn from "
            f"them? Either way, {n_held:,} are held out for an honest score.",
            list(_ANSWERS),
            int(not learns),
            format_func=_ANSWERS.__getitem__,
            horizontal=True,
            **bound(session, name, learns, apply),
        )
