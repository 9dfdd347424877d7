"""Which classes are taken for which. Every count opens its rows."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from wscore.project.evaluation import Evaluation
from wscore.ui.actions import rows_link
from wscore.ui.markup import caption, chip, explained, heading, show, table, tag

MAX_CLASSES = 20
"""With more classes, a list of the commonest mistakes is easier to read than the matrix."""
_MAX_NAMED, _MAX_MISTAKES = 4, 20


def draw_confusion(evaluation: Evaluation, palette: Sequence[str]) -> None:
    """The confusion matrix of a project with one label a row, or of one tag.

    `palette` is the whole project's classes, which decide the colours.
    """
    if (scores := evaluation.class_scores) is None:
        return
    if len(evaluation.classes) <= MAX_CLASSES:
        heading(
            "Confusion matrix", "Held-out rows by their gold class and the label that they get."
        )
        show(_matrix(evaluation, scores.confusion, palette), css="confusion")
        caption("Gold classes run down, and the labels given run across. A count opens its rows.")
    else:
        heading("Commonest mistakes", "Held-out rows whose label is not their gold class.")
        show(_mistakes(evaluation, scores.confusion), css="mistakes")


def is_narrow(evaluation: Evaluation) -> bool:
    """Whether the matrix leaves room for a chart beside it."""
    return len(evaluation.classes) == 2


def _matrix(evaluation: Evaluation, counts: np.ndarray, palette: Sequence[str]) -> Markup:
    classes, numbered = evaluation.classes, len(evaluation.classes) > _MAX_NAMED
    counts = counts if counts[:, -1].any() else counts[:, :-1]
    header: list[Markup | str] = [
        chip(str(at + 1) if numbered else name, name, palette, tip=name)
        for at, name in enumerate(classes)
    ]
    header += [explained("blank", "Left without a label.")] * (counts.shape[1] - len(classes))
    rows = []
    for gold, name in enumerate(classes):
        cells = [
            tag(
                "div",
                _link(evaluation, gold, given, count) if count else "·",
                css="cell right" if gold == given else "cell",
                style=f"--share:{count / max(counts[gold].sum(), 1):.3f}",
            )
            for given, count in enumerate(counts[gold])
        ]
        rows.append([chip(f"{gold + 1} {name}" if numbered else name, name, palette, name), *cells])
    return table(["", *header], rows)


def _mistakes(evaluation: Evaluation, counts: np.ndarray) -> Markup | str:
    classes = evaluation.classes
    wrong = counts.copy()
    np.fill_diagonal(wrong, 0)
    cells = np.argsort(-wrong, axis=None, kind="stable")[: min(_MAX_MISTAKES, (wrong > 0).sum())]
    names = [*(chip(name, name, classes) for name in classes), "blank"]
    rows = [
        [names[gold], names[given], _link(evaluation, gold, given, wrong[gold, given])]
        for gold, given in zip(*np.unravel_index(cells, wrong.shape), strict=True)
    ]
    return table(["Gold class", "Label given", "Rows"], rows) if rows else "There are none."


def _link(evaluation: Evaluation, gold: int, given: int, count: int) -> Markup:
    classes = evaluation.classes
    label = classes[given] if given < len(classes) else None
    return rows_link(
        f"{count:,}",
        f"Show the rows that are {classes[gold]} and get {label or 'no label'}",
        gold=classes[gold],
        label=label,
        show=None if label else "blank",
        among="scored",
        tag=evaluation.project.tag,
    )
