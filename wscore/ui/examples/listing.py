"""The list of rows that pass the filter, a page at a time."""

from collections.abc import Iterator

import numpy as np
import streamlit as st
from markupsafe import Markup

from wscore import formats
from wscore.lfs.lf import LF
from wscore.lfs.pattern import PatternError
from wscore.project.cache import stage
from wscore.project.evaluation import Evaluation
from wscore.project.reasons import support
from wscore.project.rows import RowFilter, gold_tags, similarity
from wscore.ui.actions import action, tick_box
from wscore.ui.examples.address import show_only
from wscore.ui.examples.bulk import bulk_offer
from wscore.ui.examples.cursor import Cursor, listed, open_row, step, tick, turn_page
from wscore.ui.examples.filters import described
from wscore.ui.examples.labels import in_words, names_of, verdict
from wscore.ui.excerpts import highlighted, voters
from wscore.ui.markup import join, note, show, tag
from wscore.ui.mistakes import pointed_at
from wscore.ui.session import Session
from wscore.ui.widgets import page_link


def draw_list(session: Session, wanted: RowFilter) -> int | None:
    """Draw the list, and return the row to explain."""
    evaluation = session.evaluation
    try:
        rows, cursor = listed(session)
    except PatternError as error:
        note(pointed_at(wanted.search, error), "warning")
        return None
    count = tag("b", formats.counted(len(rows), "row"))
    show(count, described(wanted), _remark(evaluation, rows, wanted))
    if not len(rows):
        _draw_way_forward(evaluation, wanted)
        return None
    shown, several = rows[cursor.page].tolist(), session.project.multi_label
    with st.container(key="rows"):
        show(*_lines(evaluation, shown, wanted, cursor), css=f"row-list ticking {'tags' * several}")
    offer = bulk_offer(session.project, cursor) if session.project.known_classes else ""
    show(tag("div", offer, css="bulk"), _pager(cursor, len(rows)), css="list-footer small")
    return cursor.row


def marked_lfs(evaluation: Evaluation, row: int, wanted: RowFilter) -> list[LF]:
    """What to highlight in a row, beginning with what was asked for, then what weighs most."""
    asked: list[str | int | None] = [wanted.lf, wanted.decided_by, wanted.lf_k, wanted.lf_j]
    if wanted.show == "shifted":
        links = evaluation.project.dependencies
        asked += [*(link.lf_k for link in links), *(link.lf_j for link in links)]
    lfs = voters(evaluation, row)
    weights = support(evaluation, row) if len(lfs) > 1 else {}
    lfs.sort(key=lambda lf: ((*asked, lf.name).index(lf.name), -weights.get(lf.name, 0)))
    return [LF(wanted.search, wanted.vote or ""), *lfs] if wanted.search else lfs


def _lines(
    evaluation: Evaluation, shown: list[int], wanted: RowFilter, cursor: Cursor
) -> Iterator[Markup]:
    excerpts, remarks = _excerpts(evaluation, shown, wanted), _remarks(evaluation, shown, wanted)
    for row, excerpt, remark in zip(shown, excerpts, remarks, strict=True):
        side = tag("span", verdict(evaluation, row), remark, css="side")
        ticked, chosen = row in cursor.ticked, row == cursor.row
        yield tag(
            "div",
            tick_box(tick.call(row), ticked, "this row"),
            action(open_row.call(row), side, excerpt, css="chosen" if chosen else ""),
            css="in-view" if chosen else "",
        )


@stage(megabytes=4)
def _excerpts(evaluation: Evaluation, shown: list[int], wanted: RowFilter) -> list[Markup]:
    """Marking the matches is most of a page's cost, and moving down the list changes none."""
    texts, classes = evaluation.corpus.texts, evaluation.classes
    return [
        highlighted(texts[row].as_py(), marked_lfs(evaluation, row, wanted), classes, width=170)
        for row in shown
    ]


def _remarks(evaluation: Evaluation, shown: list[int], wanted: RowFilter) -> Iterator[Markup]:
    """For each row the user's label, or else what the list is sorted by, or else its gold label."""
    classes, nearness = evaluation.classes, similarity(evaluation, wanted)
    own = {one.row: one.names for one in evaluation.project.own_labels if one.known}
    gold, has_gold = gold_tags(evaluation), evaluation.split.has_visible_gold

    def compared(row: int, source: str, names: tuple[str, ...]) -> Markup:
        predicted = names_of(evaluation.predicted_tags[row], classes)
        wrong = bool(evaluation.answered[row]) and set(names) != set(predicted)
        text = f"{'✗ ' * wrong}{source}: {in_words(names)}"
        return tag("span", text, css="wrong" if wrong else "muted", tip=text)

    for row in shown:
        if row in own:
            yield compared(row, "yours", own[row])
        elif nearness is not None:
            yield tag("span", f"similarity {nearness[row]:.2f}", css="muted")
        elif wanted.show == "shifted" and not evaluation.project.multi_label:
            yield tag("span", f"moved by {evaluation.shift.observed[row]:.3f}", css="muted")
        else:
            yield compared(row, "gold", names_of(gold[row], classes)) if has_gold[row] else Markup()


def _pager(cursor: Cursor, n_rows: int) -> Markup:
    start, stop = cursor.page.start, min(cursor.page.stop, n_rows)
    shortcuts = (
        action(step.call(-1), "↑", css="link", key="ArrowUp", tip="The row above"),
        action(step.call(1), "↓", css="link", key="ArrowDown", tip="The row below"),
        action(tick.call(), "x", css="link", key="x", tip="Tick the row"),
    )
    up, down, cross = (tag("kbd", shortcut) for shortcut in shortcuts)
    return tag(
        "div",
        tag("span", up, down, "move ", cross, "tick", css="muted keys"),
        action(turn_page.call(-1), "‹", css="button", tip="Previous page", disabled=not start),
        tag("span", f"{start + 1:,}–{stop:,}"),
        action(turn_page.call(1), "›", css="button", tip="Next page", disabled=stop == n_rows),
        css="pager",
    )


def _remark(evaluation: Evaluation, rows: np.ndarray, wanted: RowFilter) -> Markup | str:
    """Dependencies and suggestions count training rows, so say how many of these there are."""
    if wanted.among == "scored":
        return tag("span", " · among the held-out rows behind the scores", css="muted")
    if wanted.gold and len(evaluation.split.final):
        return tag("span", " · without those kept back for the final score", css="muted")
    n_train = int(np.isin(rows, evaluation.split.train, kind="table").sum())
    if n_train == len(rows):
        return ""
    return tag("span", f" · {n_train:,} training, {len(rows) - n_train:,} held out", css="muted")


def _draw_way_forward(evaluation: Evaluation, wanted: RowFilter) -> None:
    if wanted.show in ("wrong", "doubtful") and not evaluation.split.has_gold.any():
        link = action(show_only.call({"view": "label"}), "Label a random sample", css="link")
        note(join(["This needs gold labels. ", link, " to make some."]))
    elif wanted.show == "shifted" and not evaluation.project.dependencies:
        note("No dependency is on, so nothing has shifted.")
        page_link("dependencies", "Turn on a dependency", ":material/toggle_on:")
    else:
        note("No row fits. Loosen a filter, or press “Clear all”.")
