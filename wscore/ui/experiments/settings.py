"""The chosen label model's own setting, and what it has to say about its fit."""

from collections.abc import Sequence

import streamlit as st

from wscore import formats
from wscore.experiments.comparison import implied_balance
from wscore.project.evaluation import Evaluation
from wscore.project.settings import MODELS
from wscore.ui.markup import chip, explained, heading, note, show, table
from wscore.ui.session import Session
from wscore.ui.settings import setting
from wscore.ui.widgets import page_link

R_VALUES = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)


def draw_settings(session: Session, evaluation: Evaluation, refusal: str) -> None:
    """The class balance, the regularization, and notes. `refusal` is why there is no fit."""
    settings = session.project.settings
    heading(MODELS[settings.model])
    if not refusal:
        _draw_balance(evaluation, session.project.classes)
    if settings.model == "paper":
        st.select_slider(
            "Regularization r",
            sorted({*R_VALUES, settings.regularization}),
            settings.regularization,
            help="How hard the fit pulls LF weights towards 1 and dependency weights towards 0. "
            "The lower it is, the more dependencies can hurt.",
            **setting(session, "regularization"),
        )
    elif settings.model != "majority":
        page_link("results", "Give the class balance", ":material/tune:")
    for sentence in [] if refusal else evaluation.model.notes_:
        note(sentence)


def _draw_balance(evaluation: Evaluation, palette: Sequence[str]) -> None:
    classes, columns = evaluation.classes, {}
    if evaluation.project.settings.model != "majority":  # it only counts votes
        assumed = "Each class's share before the model looks at a row's votes."
        columns[explained("Assumed", assumed)] = evaluation.model.class_balance_
    implied = "The mean of the model's probabilities over the training rows."
    columns[explained("Implied", implied)] = implied_balance(evaluation)
    rows = [
        [chip(name, name, palette), *map(formats.percent, shares)]
        for name, *shares in zip(classes, *columns.values(), strict=True)
    ]
    show(table(["Class balance", *columns], rows), css="balance")
