"""Each class's share of the rows, as the model estimates it or as the user gives it."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from wscore import formats
from wscore.project.cache import digest
from wscore.project.fitting import given_balance, uses_balance
from wscore.project.settings import TITLES
from wscore.ui.actions import button
from wscore.ui.events import handler
from wscore.ui.markup import caption, chip, heading, show, table
from wscore.ui.session import Session
from wscore.ui.settings import change_setting
from wscore.ui.widgets import bound

_LEAST, _MOST = 0.01, 99.99


@dataclass
class BalanceForm:
    """The percentages being typed, by class, or None while the form is closed."""

    percentages: dict[str, float] | None = None


def draw_balance(session: Session, fitted: bool) -> None:
    """The balance in use, or the form for giving one."""
    project, form = session.project, session.state(BalanceForm)
    classes = project.classes
    if not project.known_classes or not uses_balance(project):
        return
    heading(TITLES["class_balance"], "The share of all rows that truly have each class.")
    if form.percentages is not None and tuple(form.percentages) == classes:
        _draw_form(session, form.percentages)
        return
    stated = bool(project.settings.class_balance)
    given = stated and (project.multi_label or given_balance(project) is not None)
    shares = (
        session.evaluation.class_balance.tolist() if fitted else [1 / len(classes)] * len(classes)
    )
    if fitted:
        rows = zip(classes, shares, strict=True)
        cells = [[chip(name, name, classes), formats.percent(share)] for name, share in rows]
        show(table(["", "As you gave it" if given else "Estimated"], cells), css="shares")
    if stated and not given:
        caption("The balance that you gave leaves out some of today's classes, so it is not used.")
    with st.container(horizontal=True, gap="xsmall"):
        button("Change it" if given else "Give it myself", _open.call(shares))
        if stated:
            button("Estimate it", _estimate.call())


def _draw_form(session: Session, percentages: dict[str, float]) -> None:
    classes = session.project.classes
    for position, (name, value) in enumerate(percentages.items(), 1):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            show(chip(name, name, classes))
            st.number_input(
                f"Percentage of class {position}",
                _LEAST,
                _MOST,
                value,
                step=1.0,
                label_visibility="collapsed",
                width=130,
                **bound(
                    session, f"share-{digest(name)}", value, partial(percentages.__setitem__, name)
                ),
            )
    multi = session.project.multi_label
    caption(
        "Percentages of all rows." if multi else "Percentages. They are scaled to add up to 100."
    )
    with st.container(horizontal=True, gap="xsmall"):
        button("Use this balance", _use.call(), "primary")
        button("Cancel", _close.call())


@handler
def _open(session: Session, shares: list[float]) -> None:
    percentages = (min(max(round(100.0 * share, 2), _LEAST), _MOST) for share in shares)
    typed = dict(zip(session.project.classes, percentages, strict=False))
    session.state(BalanceForm).percentages = typed


@handler
def _use(session: Session) -> None:
    typed = session.state(BalanceForm).percentages or {}
    shares = tuple((name, percentage / 100) for name, percentage in typed.items())
    if shares and change_setting(session, "class_balance", shares):
        _close(session)


@handler
def _estimate(session: Session) -> None:
    change_setting(session, "class_balance", None)


@handler
def _close(session: Session) -> None:
    session.forget(BalanceForm)
