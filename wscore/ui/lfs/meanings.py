"""Asking which class a name in a list or a column means."""

from collections.abc import Mapping, MutableMapping, Sequence
from functools import partial

import streamlit as st

from wscore.project.cache import digest
from wscore.project.names import is_among
from wscore.ui.markup import caption, chip, show
from wscore.ui.session import Session
from wscore.ui.widgets import bound, select_box

MOST_ASKED = 40


def ask_meanings(
    session: Session,
    meanings: Mapping[str, str | None],
    answers: MutableMapping[str, str],
    classes: Sequence[str],
    may_abstain: bool = False,
) -> None:
    """A select box for each name, which shows its present meaning and writes to `answers`.

    A name that means itself is a new class, "" abstains, and None has no answer yet.
    """
    with st.container(horizontal=True, gap="xsmall"):
        for name, meaning in list(meanings.items())[:MOST_ASKED]:
            options = {one: one for one in classes}
            options |= {} if is_among(name, classes) else {name: "A new class"}
            options |= {"": "No vote"} if may_abstain else {}
            answer = partial(answers.__setitem__, name)
            with st.container(horizontal=True, vertical_alignment="center", wrap=False, width=330):
                show(chip(name, None, ()), " means", css="meaning")
                select_box(
                    "Means",
                    options,
                    bound(session, f"means-{digest(name)}", meaning, answer),
                    placeholder="Choose a class",
                    label_visibility="collapsed",
                    width=180,
                )
    if len(meanings) > MOST_ASKED:
        caption(f"There are {len(meanings) - MOST_ASKED:,} more such names.")
