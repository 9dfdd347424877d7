"""The lessons in order, the way between them, and the layout that they share."""

import re
from dataclasses import dataclass
from functools import partial

import streamlit as st

from wscore.ui.actions import button
from wscore.ui.address import addressed_state
from wscore.ui.events import handler
from wscore.ui.lessons import bound, correlated, factors, structure, triplets, weights
from wscore.ui.lessons.ahead import work_ahead
from wscore.ui.lessons.parts import Lesson, Step
from wscore.ui.markup import note, show, tag
from wscore.ui.session import Session
from wscore.ui.widgets import bound as mirrored
from wscore.ui.widgets import button_row

LESSONS = {
    module.LESSON.slug: module.LESSON
    for module in (weights, triplets, correlated, factors, bound, structure)
}
_ROUTE = [(slug, step) for slug, lesson in LESSONS.items() for step in range(len(lesson.steps))]


@dataclass
class Place:
    """The lesson, by slug or number, and the step from 1. Anything else is the first."""

    lesson: str = ""
    step: str = ""


def draw_course(session: Session) -> None:
    """The step that the URL names."""
    slug, step = _found(addressed_state(session, Place))
    with st.container(key="learn", gap="xsmall"):
        _draw_menu(session, slug, step)
        _draw_question(session, LESSONS[slug], step)
        _draw_step(LESSONS[slug].steps[step])
    work_ahead(slug == structure.LESSON.slug)


def _found(place: Place) -> tuple[str, int]:
    numbered = {str(number): slug for number, slug in enumerate(LESSONS, 1)}
    slug = place.lesson if place.lesson in LESSONS else numbered.get(place.lesson, numbered["1"])
    steps = {str(step + 1): step for step in range(len(LESSONS[slug].steps))}
    return slug, steps.get(place.step, 0)


def _go(session: Session, slug: str, step: int = 0) -> None:
    place = session.state(Place)
    place.lesson, place.step = slug, str(step + 1)


@handler
def _advance(session: Session, by: int) -> None:
    position = _ROUTE.index(_found(session.state(Place))) + by
    _go(session, *_ROUTE[min(max(position, 0), len(_ROUTE) - 1)])


def _draw_menu(session: Session, slug: str, step: int) -> None:
    titles = {one.slug: f"{number} · {one.title}" for number, one in enumerate(LESSONS.values(), 1)}
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="learn-menu"):
        binding = mirrored(session, "lesson", slug, partial(_go, session))
        button_row("Lesson", titles, binding, label_visibility="collapsed", width="stretch")
        # The shortcuts are the keys that a presenter's remote sends.
        first, last = ((slug, step) == _ROUTE[end] for end in (0, -1))
        button("Previous", _advance.call(-1), key="PageUp", disabled=first)
        button("Next", _advance.call(1), "primary", key="PageDown", disabled=last)


def _draw_question(session: Session, lesson: Lesson, step: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="learn-question"):
        show(tag("h1", lesson.question))
        if len(lesson.steps) > 1:
            st.pills(
                "Step",
                range(len(lesson.steps)),
                default=step,
                required=True,
                format_func=lambda step: lesson.steps[step].title,
                label_visibility="collapsed",
                **mirrored(session, lesson.slug, step, partial(_go, session, lesson.slug)),
            )


def _draw_step(step: Step) -> None:
    left, right = st.container(key="learn-body").columns([3, 7], gap="medium")
    with right:
        picture = st.container(key="learn-picture", gap="xsmall")
        st.latex(_wrapping(step.equation))
        show(step.remark, css="remark")
    closing = st.container(key="learn-takeaway")
    with left:
        show(step.introduction, css="introduction")
        controls = st.container(key="learn-controls", gap="xsmall")
    with st.container(key="learn-progress"), st.spinner("Working it out…"), controls:
        takeaway = step.draw(picture)
    with closing:
        note(takeaway)


def _wrapping(equation: str) -> str:
    """LaTeX that breaks on a narrow screen between its formulas, and inside one only if alone."""
    formulas = re.split(r"\\q?quad", equation)
    if len(formulas) == 1:
        return equation
    return r"\qquad\allowbreak".join(f"{{{formula}}}" for formula in formulas)
