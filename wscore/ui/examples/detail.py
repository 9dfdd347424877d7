"""One row: its text, its votes, and the user's own label for it."""

from functools import partial

from markupsafe import Markup

from wscore.lfs.conditions import column_cells
from wscore.lfs.lf import LF
from wscore.lfs.pattern import needed_columns
from wscore.project.evaluation import Evaluation
from wscore.project.project import Project
from wscore.project.rows import RowFilter, gold_tags, own_label_of
from wscore.ui.actions import action, option
from wscore.ui.events import handler
from wscore.ui.examples.address import show_only
from wscore.ui.examples.labels import NO_TAG, chips, names_of, relabeled, row_name, verdict
from wscore.ui.examples.listing import marked_lfs
from wscore.ui.examples.why import draw_reasons
from wscore.ui.excerpts import highlighted, voters
from wscore.ui.markup import chip, explained, join, show, tag
from wscore.ui.session import Session

MAX_CHARACTERS = 20_000

_PICKED = (
    "The row is exported with your label, and a training row's label also teaches the model. It "
    "stays out of every score, because a row that caught your eye is not a random one."
)


def draw_detail(session: Session, row: int, wanted: RowFilter) -> None:
    """The right-hand side of the page."""
    evaluation = session.evaluation
    title = tag("b", row_name(evaluation.corpus, row).capitalize())
    show(title, verdict(evaluation, row), _gold(evaluation, row), css="row-title")
    show(full_text(evaluation, row, marked_lfs(evaluation, row, wanted)), css="row-text")
    alike = action(show_only.call({"like": str(row + 1)}), "Rows like this one", css="link")
    show(
        _columns(evaluation, row),
        _fact("Votes", *_votes(evaluation, row), tag("span", alike, css="aside small")),
        _own_label(evaluation.project, row),
        css="row-facts",
    )
    draw_reasons(session, row)


def full_text(evaluation: Evaluation, row: int, lfs: list[LF]) -> Markup:
    """A row's text with the LFs' matches marked, cut only if it is very long."""
    text = evaluation.corpus.texts[row].as_py()
    if not text.strip():
        return tag("span", "This row has no text.", css="muted")
    width = MAX_CHARACTERS if len(text) > MAX_CHARACTERS else None
    return highlighted(text, lfs, evaluation.classes, width)


@handler
def pick(session: Session, row: int, label: str | None) -> None:
    """Give a row this class, or with None take its label back."""
    name = row_name(session.project.corpus, row)
    description = f"Label {name} as {label}" if label else f"Unlabel {name}"
    session.edit(partial(relabeled, rows=[row], label=label), description)


@handler
def pick_tag(session: Session, row: int, name: str | None) -> None:
    """Add a tag to the user's label for a row, or take it off. None says that it has no tag."""

    def change(project: Project) -> Project:
        own = own_label_of(project, row)
        tags = set(own.names if own else ()) ^ {name} if name else set()
        return relabeled(project, [row], sorted(tags))

    session.edit(change, f"Change the tags of {row_name(session.project.corpus, row)}")


def _fact(name: Markup | str, *parts: Markup | str) -> Markup:
    return join([tag("span", name, css="muted small"), tag("div", *parts)])


def _gold(evaluation: Evaluation, row: int) -> Markup:
    split, classes = evaluation.split, evaluation.classes
    role = "training row" if row in split.train else "held-out row"
    if row in split.final:
        return tag("span", "Gold label kept back for the final score", css="muted small")
    if not split.has_gold[row]:
        return tag("span", f"No gold label · {role}", css="muted small")
    gold = chips(names_of(gold_tags(evaluation)[row], classes), classes)
    return tag("span", "Gold ", gold, tag("span", f" · {role}", css="muted"), css="small")


def _columns(evaluation: Evaluation, row: int) -> Markup | str:
    """The row's other cells, for those columns that a labeling function's pattern reads."""
    patterns = (lf.pattern for lf in voters(evaluation, row) if lf.pattern)
    names = dict.fromkeys(name for pattern in patterns for name in needed_columns(pattern))
    table = evaluation.corpus.table.slice(row, 1)
    cells = [chip(f"{name}: {column_cells(table, name)[0].as_py()}", None, ()) for name in names]
    return _fact("Columns", *cells) if cells else ""


def _votes(evaluation: Evaluation, row: int) -> list[Markup | str]:
    votes, classes = evaluation.votes, evaluation.classes
    _, lfs, labels = votes.take([row]).entries
    links: list[Markup | str] = []
    for label, lf in sorted(zip(labels, lfs, strict=True)):
        name, voted = votes.names[lf], classes[label]
        vote = chip(name, voted, classes, f"Votes {voted}. Click for all its rows.")
        links.append(action(show_only.call({"lf": name}), vote, css="link"))
    return links or ["None"]


def _own_label(project: Project, row: int) -> Markup | str:
    if not project.known_classes:
        return ""
    own, choose = own_label_of(project, row), pick_tag if project.multi_label else pick
    offers = [
        (name, choose.call(row, name), bool(own and name in own.names)) for name in project.classes
    ]
    if project.multi_label:
        offers.append((NO_TAG, pick_tag.call(row, None), bool(own and own.label == ())))
    buttons = [option(call, f"✓ {name}" if given else name, given) for name, call, given in offers]
    if own and not own.sampled:
        buttons.append(action(pick.call(row, None), "Take back", css="link small"))
    return _fact(explained("Your label", _PICKED), *buttons)
