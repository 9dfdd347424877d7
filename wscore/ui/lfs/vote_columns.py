"""VoteColumns columns of annotators' or models' votes as labeling functions."""

from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from wscore import formats
from wscore.corpus.classes import class_key
from wscore.errors import InputError
from wscore.lfs.columns import HOW_TO_MAP, cell_classes, cells_of
from wscore.lfs.finding import column_lfs, guess_vote_columns
from wscore.lfs.lf import LF
from wscore.project.admission import doubtful_votes, numbered
from wscore.project.cache import stage
from wscore.project.checks import classes_of
from wscore.project.names import is_among
from wscore.project.project import Project
from wscore.ui.actions import button
from wscore.ui.events import handler
from wscore.ui.lfs.meanings import ask_meanings
from wscore.ui.markup import caption, note
from wscore.ui.session import Session
from wscore.ui.widgets import bound, select_box

_found_columns = stage(megabytes=1)(guess_vote_columns)


@dataclass
class VoteColumns:
    """The chosen columns, or None for those that were found, and what their values mean."""

    chosen: list[str] | None = None
    meanings: dict[str, str] = field(default_factory=dict)


def draw_vote_columns(session: Session) -> None:
    """The columns that could vote, and a question for each value that is not plainly a class."""
    state, project = session.state(VoteColumns), session.project
    free = _free_columns(project)
    caption(
        "A column with an annotator's or a model's label for each row can vote like a rule. An "
        "empty cell abstains."
    )
    if not free:
        note("Your table has no column left that could hold votes.")
        return
    chosen = _chosen(session)
    choose = partial(setattr, state, "chosen")
    st.multiselect(
        "Columns of votes", free, chosen, **bound(session, "vote-columns", chosen, choose)
    )
    meanings, classes = _meanings(session, chosen)
    if meanings:
        note("Say which class each of these values means, or that it is no vote.")
        ask_meanings(session, meanings, state.meanings, classes, may_abstain=True)
    lfs = column_lfs(project.corpus, chosen)
    for lf in lfs:
        if lf.confidence:
            caption(f"“{lf.confidence}” says how sure each vote in “{lf.column}” is.")
    if any(map(str.isdecimal, meanings)) and state.meanings.keys().isdisjoint(meanings):
        _warn_of_coding(project, lfs)
    button("Add the columns", add.call(), "primary")


def draw_confidence(session: Session, lf: LF) -> None:
    """For a column of votes that is being edited, the choice of its column of confidences."""
    columns = filter(None, [lf.confidence, *_free_columns(session.project)])

    def choose(column: str) -> None:
        change = partial(Project.edit_lf, lf=lf, confidence=column or None)
        session.edit(change, f"Set the confidence of {lf.name}")

    select_box(
        "Column that says how sure each vote is",
        {"": "None"} | {name: name for name in columns},
        bound(session, f"confidence-{lf.id}", lf.confidence or "", choose),
        help="Numbers from 0 to 1, or percentages. Sure votes count for more in the final labels.",
    )


def _free_columns(project: Project) -> list[str]:
    used = {*project.corpus.columns.names, *(lf.column for lf in project.lfs)}
    return [name for name in project.corpus.table.column_names if name not in used]


def _chosen(session: Session) -> list[str]:
    chosen, free = session.state(VoteColumns).chosen, set(_free_columns(session.project))
    found = _found_columns(session.project.corpus) if chosen is None else chosen
    return [name for name in found if name in free]


def _meanings(session: Session, chosen: list[str]) -> tuple[dict[str, str | None], list[str]]:
    """The values to ask about, being numbers or no class's name, and the classes on offer."""
    project, lfs = session.project, [LF(column=name) for name in chosen]
    known, answers = project.known_classes, session.state(VoteColumns).meanings
    guesses = doubtful_votes(lfs, project.lfs, project.corpus, project.named_classes)
    cells = {class_key(cell) for lf in lfs for cell in cells_of(project.corpus.table, lf)[0]} - {""}
    numbers = sorted((cell for cell in cells if cell.removeprefix("-").isdecimal()), key=int)
    if len(known) > 1 and numbers:
        read = dict(zip(numbers, cell_classes(LF(), numbers, known), strict=True))
        guesses |= {
            cell: name if is_among(name, [*known, ""]) else None for cell, name in read.items()
        }
    own = [name for name in classes_of(lfs, project.corpus) if name not in guesses]
    classes = [*known, *(name for name in own if not is_among(name, known))]
    return {value: answers.get(value, guess) for value, guess in guesses.items()}, classes


def _warn_of_coding(project: Project, lfs: list[LF]) -> None:
    try:
        numbered(lfs, project.corpus, project.known_classes)
    except InputError as error:
        note(str(error).removesuffix(HOW_TO_MAP), "warning")


@handler
def add(session: Session) -> None:
    """Add the chosen columns, with their values read as the panel shows."""
    chosen = _chosen(session)
    meanings, _ = _meanings(session, chosen)
    if not chosen:
        raise InputError("Choose the columns first.")
    if unanswered := [value for value, meaning in meanings.items() if meaning is None]:
        raise InputError(f"Say what {formats.quoted(unanswered, 'and')} should mean first.")
    new = {value for value, meaning in meanings.items() if meaning == value}

    def change(project: Project) -> Project:
        lfs = column_lfs(project.corpus, chosen, mapping=meanings)
        return project.with_classes(new).add_lfs(lfs)

    some = formats.counted(len(chosen), "column")
    if session.edit(change, f"Add {some} of votes"):
        session.forget(VoteColumns)
        session.say(f"Added {some} of votes.", "success")
