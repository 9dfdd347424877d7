"""The panel for a list of rules, which shows what would become of each line."""

from functools import partial
from typing import Any

import streamlit as st
from markupsafe import Markup

from wscore import formats
from wscore.errors import InputError
from wscore.lfs.lists.fates import Line
from wscore.lfs.slips import as_it_stands
from wscore.project.matching import matches_of
from wscore.project.names import is_among
from wscore.ui.actions import action, button
from wscore.ui.lfs.class_box import can_add_classes, complete_class
from wscore.ui.lfs.meanings import ask_meanings
from wscore.ui.lfs.pasted_list import PastedList, add, mend, new_classes_in_words, read_list
from wscore.ui.markup import caption, chip, join, note, show, table, tag
from wscore.ui.paging import paged
from wscore.ui.session import Session
from wscore.ui.widgets import bound, file_box, select_box, text_box

PAGE_SIZE = 12

_PLACEHOLDER = "great, positive\nnot worth, negative\n\nor\nnegative: dull, awful, waste"
_FATES = {"new": "to add", "repeat": "already there", "refused": "refused", "skipped": "skipped"}


def draw_pasting(session: Session) -> None:
    """Three ways in, and what would become of each line."""
    pasted, project = session.state(PastedList), session.project
    _draw_sources(session, pasted)
    try:
        meanings, lines = read_list(session)
    except InputError as error:
        meanings, lines = {}, []
        note(str(error), "warning")
    if meanings:
        new = [name for name, meaning in meanings.items() if meaning == name]
        created = f"Adding these creates {new_classes_in_words(new)}." if new else ""
        unknown = "Some names are not among your classes. Say what each one means."
        note(created if len(new) == len(meanings) else f"{unknown} {created}")
        if project.known_classes:
            ask_meanings(session, meanings, pasted.meanings, project.known_classes)
    n_new = sum(line.fate == "new" for line in lines)
    is_partly = n_new and any(line.fate == "refused" for line in lines)
    button(
        f"Add the {n_new:,} that can be read" if is_partly else "Add them all",
        add.call(),
        "primary",
    )
    if lines:
        _draw_lines(session, lines)


def _draw_sources(session: Session, pasted: PastedList) -> None:
    left, right = st.columns([3, 2])
    with left:
        look: dict[str, Any] = {"widget": st.text_area, "height": 175, "placeholder": _PLACEHOLDER}
        paste = partial(pasted.take, "text")
        text_box(session, "Paste your rules", pasted, "text", apply=paste, **look)
        _draw_other_projects(session, pasted)
    with right:
        _draw_class(session, pasted)
        label, upload = "Or a file: a table, a list or JSON", partial(pasted.take, "file")
        file_box(session, label, "lf-file", pasted.file, upload)
    if pasted.file:
        caption(f"The lines below are those of {pasted.file.name}.")


def _draw_class(session: Session, pasted: PastedList) -> None:
    known = session.project.known_classes

    def choose(label: str | None) -> None:
        label = (label or "").strip()
        pasted.label = label and (complete_class(label, known) or label)

    select_box(
        "Class of lines that give none",
        dict.fromkeys(filter(None, [*known, pasted.label])).keys(),
        bound(session, "pasted-class", pasted.label or None, choose),
        placeholder="Given on each line",
        accept_new_options=can_add_classes(session.project),
    )


def _draw_other_projects(session: Session, pasted: PastedList) -> None:
    others = {one.id: one.name for one in session.store.projects() if one.id != session.project_id}
    if pasted.other_project not in others:
        pasted.other_project = None
    if others:
        label, copy = "Or copy those of another project", partial(pasted.take, "other_project")
        binding = bound(session, "lf-project", pasted.other_project, copy)
        select_box(label, others, binding, placeholder=label, label_visibility="collapsed")


def _draw_lines(session: Session, lines: list[Line]) -> None:
    counts = ((sum(line.fate == fate for line in lines), title) for fate, title in _FATES.items())
    summary = ", ".join(f"{n:,} {title}" for n, title in counts if n) + "."
    lines = sorted(lines, key=lambda line: line.fate != "refused")
    body = st.container()
    lines = lines[paged(len(lines), PAGE_SIZE, summary, ("pasted", len(lines)))]
    rows = [_cells(session, line) for line in lines]
    with body:
        show(table([lines[0].place.split()[0], "Pattern", "Class", "Outcome"], rows), css="fates")


def _cells(session: Session, line: Line) -> list[Markup | str]:
    project, lf = session.project, line.lf
    outcome: Markup | str = tag("span", line.reason.removesuffix("."), css="muted")
    if line.fate == "new" and lf:
        outcome = _matches(session, lf.pattern) if lf.pattern else "A column of votes"
    elif line.fate == "refused":
        outcome = join([tag("span", "refused", css="badge bad"), _refusal(line)], " ")
    label = chip(lf.label, lf.label, project.classes) if lf and lf.label else ""
    if lf and lf.label and not is_among(lf.label, project.known_classes):
        label = join([label, tag("span", "new", css="badge")], " ")
    pattern = tag("span", (lf.pattern or lf.name if lf else line.text)[:200], css="pattern")
    return [line.place.split()[-1], pattern, label, outcome]


def _refusal(line: Line) -> Markup | str:
    """Why a line is refused, with a button for each way to mend it."""
    if not (lf := line.lf):
        return f"It {line.reason}"
    reason = line.reason.removeprefix(f"has {lf.name[:60]!r}. ")
    if not line.mended:
        return reason
    offers = [
        action(mend.call(lf.pattern, line.mended), f"Use {line.mended}", css="button primary")
    ]
    if literal := as_it_stands(lf.pattern):
        offers.append(action(mend.call(lf.pattern, literal), "Keep it as text", css="button"))
    return join([reason.partition(" (character ")[0], ".", tag("div", *offers, css="offers small")])


def _matches(session: Session, pattern: str) -> Markup | str:
    project = session.evaluation.project
    try:
        n_rows = len(matches_of(project.corpus, pattern, project.settings.embedding_model))
    except InputError as error:
        return str(error)
    if not n_rows:
        return tag("span", "never fires", css="badge warning")
    return f"Matches {formats.counted(n_rows, 'row')}"
