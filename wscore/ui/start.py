"""The Start page: one real row followed from rules to final label, and what to try next."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import streamlit as st
from markupsafe import Markup

from wscore.analysis.preview import example_rows
from wscore.analysis.summary import conflicting
from wscore.models.base import Model
from wscore.project.evaluation import Evaluation
from wscore.project.project import Project
from wscore.project.reasons import reasons_in_text
from wscore.ui.actions import action, button, open_page
from wscore.ui.events import handler
from wscore.ui.examples.labels import chances
from wscore.ui.excerpts import highlighted, voters
from wscore.ui.markup import chip, note, show, tag
from wscore.ui.session import Session
from wscore.ui.tags import pick_tag, tag_evaluation
from wscore.ui.telling_words import text_share

_MOST_LISTED = 4


@dataclass
class Walkthrough:
    """How many rows have been shown, and whether this is one that no rule reaches."""

    n_shown: int = 0
    uncovered: bool = False


def draw_walkthrough(session: Session) -> None:
    """The four steps of the job, on a row of the open project."""
    evaluation, walkthrough = tag_evaluation(session), session.state(Walkthrough)
    if not session.evaluation.votes.covered.any():
        note("No labeling function votes on this project's texts yet. Write the first one.")
        return
    covered, unreached = _telling_rows(evaluation), _unreached_rows(evaluation)
    rows = unreached if walkthrough.uncovered and len(unreached) else covered
    row = int(rows[walkthrough.n_shown % len(rows)]) if len(rows) else None
    if row is None:
        note("No labeling function votes for this on a training row yet.")
    else:
        show(*_steps(evaluation, row, session.project.classes), css="walkthrough")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        pick_tag(session)
        if row is not None:
            button("Show another row", _next.call(False), icon="refresh")
            if len(unreached):
                button("Show one that no rule reaches", _next.call(True))
            in_full = open_page.call("examples", {"row": row + 1})
            button("See this row in full", in_full, "tertiary", icon="search")


def draw_next_steps(session: Session) -> None:
    """The way from texts to a labeler, with a page for each step."""
    on_reviews = session.project.corpus.example == "imdb"
    word = "Type a word, say “insult”," if on_reviews else "Type a word"
    steps: list[tuple[str, dict[str, str], str, str]] = [
        ("data", {}, "Bring your texts", "Upload a spreadsheet. It needs no labels."),
        ("labeling_functions", {}, "Write a rule", f"{word} and see what it matches as you type."),
        ("examples", {"view": "teach"}, "Teach it", "Label the rows that it can learn most from."),
        ("examples", {"view": "label"}, "Score it", "A hundred random rows tell how good it is."),
        ("results", {}, "Find the weak class", "Scores for each class, and the rows behind them."),
        ("export", {}, "Take it away", "A label for every row, and a labeler for new texts."),
        ("dependencies", {}, "Link two rules", _dependency_idea(session.project)),
        ("learn", {}, "See why it works", "Six short lessons, on live numbers."),
    ]
    st.subheader("What to try", anchor=False)
    cards = (
        action(open_page.call(page, query), tag("b", title), tag("div", words, css="muted small"))
        for page, query, title, words in steps
    )
    show(*cards, css="next-steps")


@handler
def _next(session: Session, uncovered: bool) -> None:
    walkthrough = session.state(Walkthrough)
    walkthrough.n_shown, walkthrough.uncovered = walkthrough.n_shown + 1, uncovered


def _dependency_idea(project: Project) -> str:
    """It names a phrase and its last word, if the project has such rules for different classes."""
    labels = {lf.pattern: lf.label for lf in project.active_lfs}
    for pattern, label in labels.items():
        words = pattern.split()
        if len(words) == 2 and labels.get(words[1], label) != label:
            return f"“{pattern}” should overrule “{words[1]}”. Say so, and watch the scores move."
    return "Say that one rule overrules or repeats another, and watch the scores move."


def _steps(evaluation: Evaluation, row: int, palette: Sequence[str]) -> list[Markup]:
    classes, text = evaluation.classes, evaluation.corpus.texts[row].as_py()
    reasons = reasons_in_text(evaluation, row)
    steps = {
        "Rules match the text": highlighted(text, voters(evaluation, row), palette, width=380),
        "Their votes are weighed": _votes(evaluation, row, palette),
        "The whole text counts too": tag("div", text_share(reasons, classes, palette), css="small")
        if reasons
        else tag("div", "Not in this project: its labels come from the votes alone.", css="muted"),
        "The final label": chances(evaluation.proba[row], classes, palette, 3),
    }
    return [
        tag("div", tag("div", f"{number}. {title}", css="step"), body)
        for number, (title, body) in enumerate(steps.items(), 1)
    ]


def _unreached_rows(evaluation: Evaluation) -> np.ndarray:
    """Training rows that have a label but no vote, as far as possible short ones."""
    rows = evaluation.split.train
    rows = rows[~evaluation.votes.covered[rows] & evaluation.answered[rows]]
    short = np.diff(evaluation.index.offsets)[rows] < 75
    return example_rows(rows[short] if short.sum() >= 5 else rows, 100)


def _telling_rows(evaluation: Evaluation) -> np.ndarray:
    """Covered training rows, as far as possible short ones on which a few LFs disagree."""
    votes, rows = evaluation.votes, evaluation.split.train
    lengths = np.diff(evaluation.index.offsets)
    rows = rows[votes.covered[rows]]
    for wish in (conflicting(votes), lengths < 75, (votes.n_votes >= 3) & (votes.n_votes <= 4)):
        rows = rows[wish[rows]] if wish[rows].sum() >= 5 else rows
    return rows


def _votes(evaluation: Evaluation, row: int, palette: Sequence[str]) -> Markup:
    classes, names = evaluation.classes, evaluation.votes.names
    _, lfs, votes = evaluation.votes.take([row]).entries
    if not len(lfs):
        return tag("div", "No rule votes on this row.", css="muted")
    lines = [
        tag(
            "div",
            chip(names[lf], classes[vote], palette),
            f" → {classes[vote]}",
            tag("div", _trust(evaluation.model, lf), css="muted small"),
            css="vote",
        )
        for lf, vote in zip(lfs[:_MOST_LISTED], votes, strict=False)
    ]
    more = len(lfs) - _MOST_LISTED
    return tag("div", *lines, f"and {more:,} more" if more > 0 else "")


def _trust(model: Model, lf: int) -> str:
    accuracy, interval = model.estimated_accuracy_[lf], model.estimated_accuracy_interval_
    if interval is not None and np.isnan(interval[lf]).any():
        return "shares too few rows with other rules to judge"
    return f"right about {accuracy:.0%} of the time" if np.isfinite(accuracy) else ""
