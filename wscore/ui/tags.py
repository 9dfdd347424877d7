"""The tag picker, for pages that show one two-class problem of a project with several labels."""

from dataclasses import dataclass
from functools import partial

from wscore.project.evaluation import Evaluation
from wscore.ui.session import Session
from wscore.ui.widgets import bound, select_box


@dataclass
class TagChoice:
    """The tag that was last picked, on any page."""

    tag: str = ""


def chosen_tag(session: Session) -> str | None:
    """The picked tag, or else the first. None if the project has one label a row, or no tag yet."""
    tags, picked = session.project.known_classes, session.state(TagChoice).tag
    if not session.project.multi_label or not tags:
        return None
    return picked if picked in tags else tags[0]


def tag_evaluation(session: Session) -> Evaluation:
    """The results for the picked tag, or for the whole project if it has one label a row."""
    evaluation = session.evaluation
    if not session.project.multi_label:
        return evaluation
    return evaluation.for_tag(chosen_tag(session) or evaluation.classes[0])


def pick_tag(session: Session) -> Evaluation:
    """Draw the picker if the project has tags, and return `tag_evaluation`."""
    if (tag := chosen_tag(session)) is not None:
        titles = {name: f"Tag: {name}" for name in session.project.known_classes}
        binding = bound(session, "tag", tag, partial(setattr, session.state(TagChoice), "tag"))
        select_box("Tag", titles, binding, label_visibility="collapsed", width=200)
    return tag_evaluation(session)
