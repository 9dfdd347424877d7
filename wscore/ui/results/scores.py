"""The steps to the final labels, and each class's scores."""

import numpy as np
from markupsafe import Markup

from wscore import formats
from wscore.export.labels import label_counts
from wscore.project.evaluation import Evaluation
from wscore.project.results import Step, steps
from wscore.ui.actions import exported_rows, rows_link
from wscore.ui.markup import caption, chip, colored, explained, heading, show, table, tag
from wscore.ui.strip import MACRO_F1

_BY_CLASS = {
    "Precision": "Of the held-out rows that get this label, the share that truly have it.",
    "Recall": "Of the held-out rows that truly have this label, the share that get it.",
    "F1": "Precision and recall in one figure, which is high only if both are.",
}


def draw_steps(evaluation: Evaluation) -> None:
    """What each step adds, from majority vote to the labels that are exported."""
    heading("From votes to final labels")
    found = steps(evaluation)
    header = ["Step", explained("Rows labeled", "The share of rows that are not left blank.")]
    rows: list[list[Markup | str]] = [
        [explained(step.name, meaning), formats.percent(step.labeled)]
        for step, meaning in zip(found, _meanings(evaluation, len(found)), strict=True)
    ]
    if quality := evaluation.quality:
        right = "has all its tags right" if evaluation.project.multi_label else "is right"
        header += [
            explained("Right where labeled", f"How often a row that is not blank {right}."),
            explained("Right of all rows", f"How often a row {right}. A blank counts as wrong."),
            explained("Macro-F1", MACRO_F1),
        ]
        rows = [[*row, *_step_scores(step)] for row, step in zip(rows, found, strict=True)]
    show(table(header, rows), css="steps scored" if quality else "steps")
    if quality:
        n_rows = rows_link(formats.counted(quality.n_rows, "held-out row"), among="scored")
        caption(
            "Scores are from ",
            n_rows,
            " that no model learns from. Ranges are 95% intervals.",
            " A row is right only if all its tags are." if evaluation.project.multi_label else "",
        )


def draw_class_scores(evaluation: Evaluation) -> None:
    """How many rows get each class or tag and, with gold labels, how many of them rightly."""
    classes, scores = evaluation.classes, evaluation.class_scores
    multi = evaluation.project.multi_label
    heading("Each tag" if multi else "Each class")
    n_rows, among = evaluation.corpus.n_source_rows, exported_rows(evaluation.corpus)
    counts = label_counts(evaluation)
    header = ["Tag" if multi else "Class", explained("Rows", "How many rows get this label.")]
    rows: list[list[Markup | str]] = [
        [chip(name, name, classes), rows_link(f"{count:,}", label=name, among=among)]
        for name, count in zip(classes, counts.by_class, strict=True)
    ]
    if scores is None:
        header.append("Share of rows")
        for row, name, count in zip(rows, classes, counts.by_class, strict=True):
            row.append(_bar(count / n_rows, None, colored(name, classes)))
    else:
        header += [explained("Held out", "The scored rows that truly have this label.")]
        header += [explained(name, meaning) for name, meaning in _BY_CLASS.items()]
        for at, (row, name) in enumerate(zip(rows, classes, strict=True)):
            color = colored(name, classes)
            row += [
                f"{scores.n_true[at]:,}",
                _bar(scores.precision[at], scores.precision_interval[at], color),
                _bar(scores.recall[at], scores.recall_interval[at], color),
                _bar(scores.f1[at], scores.f1_interval[at], color),
            ]
    show(table(header, rows), css="by-class")
    if counts.n_blank:
        link = rows_link(formats.counted(counts.n_blank, "row"), show="blank", among=among)
        caption("Left blank: ", link, ".")


def _meanings(evaluation: Evaluation, n_steps: int) -> list[str]:
    sources = "the votes, the text and your labels"
    sources = sources if evaluation.project.settings.refine else "the votes alone"
    counted = ["Every vote counts the same.", "Each vote is weighed by how reliable it seems."]
    return [*counted[: n_steps - 1], f"What you export, from {sources}."]


def _step_scores(step: Step) -> list[Markup | str]:
    if (quality := step.quality) is None:
        return [formats.MISSING] * 3
    return [
        formats.percent(step.accuracy_if_labeled),
        _bar(quality.accuracy, quality.interval, ""),
        formats.percent(quality.macro_f1),
    ]


def _bar(
    share: float, interval: np.ndarray | tuple[float, float] | None, color: str
) -> Markup | str:
    """A share and its interval, above a bar of that length."""
    if np.isnan(share):
        return formats.MISSING
    span = "" if interval is None else f"{100 * interval[0]:.0f}–{100 * interval[1]:.0f}"
    parts = tag("span", formats.percent(share)), tag("span", span, css="muted small")
    return tag("div", *parts, css="score-bar", style=f"--share:{share:.1%};{color}")
