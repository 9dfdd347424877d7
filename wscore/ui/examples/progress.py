"""Beside each queue: how many rows are labeled, and what those labels have changed."""

from collections import Counter

import streamlit as st
from markupsafe import Markup

from wscore import formats
from wscore.downstream.auc import Auc
from wscore.downstream.metrics import LabelQuality
from wscore.project.evaluation import Evaluation
from wscore.project.own_labels import OwnLabel
from wscore.project.teaching import TeachingEffect, teaching_effect
from wscore.ui.actions import action, button
from wscore.ui.events import handler
from wscore.ui.examples.address import show_only
from wscore.ui.examples.labels import NO_TAG
from wscore.ui.examples.queues import answers
from wscore.ui.markup import caption, chip, explained, heading, note, show, table, tag
from wscore.ui.session import Session
from wscore.ui.settings import change_setting
from wscore.ui.strip import ACCURACY, MACRO_F1, ROC_AUC, points_badge
from wscore.ui.widgets import page_link

MILESTONE = 100


def draw_sample_progress(evaluation: Evaluation) -> None:
    """How precisely the random sample lets the scores be known."""
    sample = answers(evaluation.project, sampled=True)
    _draw_tally(evaluation, sample, len(evaluation.split.queue))
    widths = [[explained("Accuracy", ACCURACY), _width(evaluation.quality, "{:.1%}")]]
    if not evaluation.project.multi_label:
        widths += [[explained("Classifier ROC-AUC", ROC_AUC), _width(evaluation.roc_auc, "{:.3f}")]]
    show(table(["", "Known to within (95%)"], widths))
    caption(
        "Rows come in random order and are held out from training, so they score the models "
        f"fairly. {MILESTONE} rows give a rough score. Four times as many halve its interval."
    )
    if not evaluation.project.active_lfs:
        page_link("labeling_functions", "Scores also need a labeling function", ":material/edit:")


def draw_teaching_progress(evaluation: Evaluation) -> None:
    """The final labels with the user's labels, against what they would be without."""
    taught = answers(evaluation.project, sampled=False)
    _draw_tally(evaluation, taught, len(evaluation.split.train))
    if taught:
        _draw_effect(teaching_effect(evaluation))
    caption(
        "These are the rows that the model can learn most from, so expect hard ones. Their labels "
        "teach it, and never enter a score."
    )
    if not evaluation.project.settings.refine:
        note(
            "This project's labels come from the votes alone, so they can learn little.", "warning"
        )
        button("Let the labels use the text", _use_text.call())


@handler
def _use_text(session: Session) -> None:
    change_setting(session, "refine", True)


def _draw_tally(evaluation: Evaluation, given: list[OwnLabel], n_left: int) -> None:
    classes = evaluation.classes
    counts = Counter(name for own in given for name in own.names)
    tallies = [tag("span", chip(name, name, classes), f" {counts[name]:,}") for name in classes]
    for name, label in ((NO_TAG, ()), ("can't tell", "")):
        if count := sum(own.label == label for own in given):
            tallies.append(tag("span", f"{name} {count:,}"))
    heading(f"{formats.counted(len(given), 'row')} labeled")
    goal = min((len(given) // MILESTONE + 1) * MILESTONE, len(given) + n_left)
    st.progress(len(given) / goal)
    show(*tallies, css="tallies small")


def _draw_effect(effect: TeachingEffect) -> None:
    changed = formats.counted(effect.n_changed, "other row")
    show("Because of your labels, the prediction changed for ", tag("b", changed), ".")
    now, without = effect.now, effect.without
    if now is None:
        link = action(show_only.call({"view": "label"}), "label a random sample", css="link")
        caption("To measure the gain, ", link, " too.")
        return
    lines = [
        _line(explained("Accuracy", ACCURACY), without.accuracy if without else None, now.accuracy),
        _line(explained("Macro-F1", MACRO_F1), without.macro_f1 if without else None, now.macro_f1),
    ]
    show(table([f"On {formats.counted(now.n_rows, 'held-out row')}", "Without", "With", ""], lines))


def _line(name: Markup, without: float | None, now: float) -> list[Markup | str]:
    gain = "" if without is None else points_badge(now - without, "What your labels have changed.")
    return [name, formats.percent(without), formats.percent(now), gain]


def _width(score: Auc | LabelQuality | None, style: str) -> str:
    if score is None:
        return "not yet"
    low, high = score.interval
    return f"± {style.format((high - low) / 2)}"
