"""Which column holds what, and the questions that a table leaves open."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import streamlit as st

from wscore import formats
from wscore.corpus.classes import class_key
from wscore.corpus.columns import Columns, with_label_column
from wscore.corpus.corpus import Corpus
from wscore.corpus.gold import read_gold
from wscore.corpus.questions import Question, open_questions
from wscore.errors import InputError
from wscore.ui.actions import action
from wscore.ui.events import handler
from wscore.ui.markup import join, note, show, tag
from wscore.ui.session import Session
from wscore.ui.tables import class_counts, sample_grid
from wscore.ui.widgets import Binding, bound, select_box

_SEPARATORS = {None: "No", "|": "Yes: a list, or a|b", " ": "Yes: with spaces between"}


@dataclass
class Roles:
    """The roles as chosen so far, for the table with this `key`."""

    key: str
    columns: Columns
    label_stated: bool = False


@dataclass
class _Chosen:
    by_use: dict[str, Roles] = field(default_factory=dict)


def roles_of(session: Session, use: str) -> Roles | None:
    """What has been chosen under the name `use`."""
    return session.state(_Chosen).by_use.get(use)


def start_roles(session: Session, use: str, key: str, columns: Columns) -> Roles:
    """Begin choosing for another table."""
    roles = session.state(_Chosen).by_use[use] = Roles(key, columns)
    return roles


def draw_roles(session: Session, roles: Roles, table: pa.Table, use: str) -> None:
    """A box for each role."""
    columns = roles.columns

    def choose(label: str, role: str, options: list[str], explanation: str | None = None) -> None:
        value = getattr(columns, role) or ""
        binding = bound(session, f"{use}-{role}", value, partial(_give, roles, table, role))
        select_box(label, {name: name or "(none)" for name in options}, binding, help=explanation)

    names = table.column_names
    with st.container(horizontal=True, wrap=False):
        choose("Texts", "text", names)
        choose("Gold labels", "label", ["", *names], "True classes, if any rows have them.")
        choose("Split", "split", ["", *names], "Rows marked “test” are held out for scoring.")


def draw_label_options(session: Session, roles: Roles, table: pa.Table, use: str) -> None:
    """How to read the gold labels: which mean unknown, several in a cell, and their order."""
    columns = roles.columns

    def binding_of(name: str, value: Any) -> Binding:
        def apply(new: Any) -> None:
            changes: dict[str, Any] = {name: tuple(new) if isinstance(new, list) else new}
            roles.columns = replace(roles.columns, **changes)

        return bound(session, f"{use}-gold-{name}", value, apply)

    try:
        values = read_gold(table, replace(columns, unknown=None, renamed=())).classes
        as_class = read_gold(table, replace(columns, minus_one_is_class=True)).classes
    except InputError:  # the page shows it
        values = as_class = ()
    with st.container(horizontal=True):
        unknown = list(columns.unknown or ())
        options = list(dict.fromkeys([*values, *unknown]))
        st.multiselect(
            "Labels that mean unknown",
            options,
            unknown,
            format_func=lambda name: name or "(empty)",
            **binding_of("unknown", unknown),
        )
        marks = [*_SEPARATORS, *",;#/", columns.separator]
        titles = {mark: _SEPARATORS.get(mark, f"Yes: a{mark}b") for mark in marks}
        separator = binding_of("separator", columns.separator)
        select_box("Several labels in a cell", titles, separator, placeholder="No")
    order = list(columns.order)
    st.multiselect(
        "Order of the classes",
        list(dict.fromkeys([*values, *order])),
        order,
        placeholder=formats.listed(name for name in values if name not in unknown),
        help="Votes that are numbers count the classes from 0, in this order.",
        **binding_of("order", order),
    )
    is_class = columns.minus_one_is_class
    if is_class or ("-1" in map(class_key, as_class) and "-1" not in values):
        label = "The label -1 is a class, and does not mean “unknown”"
        st.checkbox(label, is_class, **binding_of("minus_one_is_class", is_class))


def ask_questions(roles: Roles, corpus: Corpus, use: str) -> list[Question]:
    """Draw each open question with its two answers."""
    questions = open_questions(corpus, roles.label_stated)
    for question in questions:
        names = formats.quoted(question.values, "and")
        text, yes, no = {
            "label": (f"Does the column {names} hold gold labels?", "Yes, use it", "No"),
            "unknown": (
                f"Some gold labels say {names}. What does that mean?",
                "Unknown",
                "A class",
            ),
            "empty": (
                "Some rows have an empty gold cell. What does that mean?",
                "Not labeled yet",
                "No tag",
            ),
        }[question.kind]
        answers = (
            action(answer.call(use, question.kind, values), label, css="control secondary")
            for label, values in ((yes, list(question.values)), (no, []))
        )
        note(tag("div", tag("span", text), *answers, css="question"), "warning")
    return questions


@handler
def answer(session: Session, use: str, kind: str, values: list[str]) -> None:
    """Say which labels mean unknown, or which column holds the gold labels. Either may be none."""
    if roles := roles_of(session, use):
        if kind != "label":
            roles.columns = replace(roles.columns, unknown=tuple(values))
        else:
            roles.columns = replace(roles.columns, label=next(iter(values), None))
            roles.label_stated = True


def draw_corpus(
    corpus: Corpus,
    classes: tuple[str, ...],
    height: int,
    link: str = "",
    hidden: np.ndarray | None = None,
) -> None:
    """Counts, then rows from all over the table, which may be sorted."""
    n_unlabeled = int((~corpus.has_gold).sum())
    remarks = [
        *["Some rows have several labels"] * corpus.multi_label,
        *[f"{n_unlabeled:,} with no gold label"] * bool(n_unlabeled),
    ]
    show(
        tag("b", formats.counted(corpus.n_rows, "row"), css="class-count"),
        class_counts(corpus.classes, corpus.tags.sum(axis=0), classes, link),
        join(tag("span", one, css="class-count") for one in remarks)
        if corpus.classes
        else "No gold labels, and none are needed to start.",
    )
    first = [name for name in (corpus.columns.label, corpus.columns.text) if name]
    sample_grid(corpus.table, first, corpus.columns.text, height, hidden, corpus.row_numbers)


def _give(roles: Roles, table: pa.Table, role: str, name: str) -> None:
    """Give a column a role. What was said about the old gold column does not hold for another."""
    old = roles.columns
    if role == "label":
        roles.columns = with_label_column(table, old, name or None)
        roles.label_stated = True
    else:
        changes: dict[str, Any] = {role: name or None}
        roles.columns = replace(old, **changes)
