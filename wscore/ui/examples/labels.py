"""A row's predicted, gold and own labels, whether it may have one class or several."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from wscore import formats
from wscore.corpus.corpus import Corpus
from wscore.project.evaluation import Evaluation
from wscore.project.project import Project
from wscore.ui.markup import chip, colored, join, tag

NO_TAG = "no tag"


def row_name(corpus: Corpus, row: int) -> str:
    """A row as its file numbers it, such as ``row 1,204``."""
    return f"row {corpus.row_numbers[row]:,}"


def names_of(tags: np.ndarray, classes: Sequence[str]) -> tuple[str, ...]:
    """The classes that one row of a table of tags has."""
    return tuple(classes[at] for at in np.flatnonzero(tags).tolist())


def in_words(names: Sequence[str]) -> str:
    """A label's classes, as text."""
    return ", ".join(names) or NO_TAG


def chips(names: Sequence[str], classes: Sequence[str]) -> Markup:
    """A label's classes, in their colours."""
    return join([chip(name, name, classes) for name in names] or [chip(NO_TAG, None, ())], " ")


def confidence(probability: float) -> str:
    """A probability, which rounding never turns into certainty."""
    if 0 < probability < 0.001:
        return "<0.1%"
    return ">99.9%" if 0.999 < probability < 1 else formats.percent(probability)


def chances(proba: np.ndarray, classes: Sequence[str], palette: Sequence[str], most: int) -> Markup:
    """A bar for each of the likeliest classes, in its colour among the `palette`."""
    cells = []
    for at in np.argsort(-proba, kind="stable")[:most]:
        bar = tag("span", style=f"{colored(classes[at], palette)};width:{proba[at]:.1%}")
        cells += [
            tag("span", classes[at]),
            tag("span", bar, css="track"),
            tag("span", confidence(proba[at])),
        ]
    return tag("div", *cells, css="chances")


def verdict(evaluation: Evaluation, row: int) -> Markup:
    """A row's predicted label with its confidence, or why it has none."""
    sure = evaluation.confidence[row]
    if not evaluation.labeled[row]:
        return tag("span", "No label", css="verdict muted")
    if not evaluation.answered[row]:
        doubtful = sure < evaluation.project.settings.min_confidence
        return tag("span", f"Blank, {confidence(sure)}" if doubtful else "Tie", css="verdict muted")
    names = names_of(evaluation.predicted_tags[row], evaluation.classes)
    label = tag("span", chips(names, evaluation.classes))
    return tag("span", label, tag("span", confidence(sure)), css="verdict")


def relabeled(project: Project, rows: Sequence[int], label: str | Sequence[str] | None) -> Project:
    """Give rows a label of the user's own.

    A corrected row stays in the random sample, since dropping such rows would raise the scores.
    """
    sample = {own.row for own in project.own_labels if own.sampled}
    project = project.label_rows([row for row in rows if row not in sample], label)
    return project.label_rows([row for row in rows if row in sample], label, sampled=True)
