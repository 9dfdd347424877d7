"""What the page lists, and what it remembers of the latest change."""

from dataclasses import dataclass, replace

from wscore.factors.definitions import Dependency
from wscore.project.candidates import Query
from wscore.project.evaluation import Evaluation
from wscore.project.project import Project
from wscore.project.reads import remembered
from wscore.ui.events import handler
from wscore.ui.session import Session
from wscore.ui.tags import chosen_tag, tag_evaluation


@dataclass
class DependencyList:
    """What the user has asked to see. The first four are as in `Query`; "" is every factor.

    `follows_choice` is true if the rows that are on are shown only because many were just chosen.
    """

    search: str = ""
    factor: str = ""
    show: str = "promising"
    order: str = "gain"
    view: str = "table"
    follows_choice: bool = False

    @property
    def query(self) -> Query:
        """The rows that the table lists."""
        return Query(self.order, self.search, self.factor or None, self.show)


@dataclass
class LastEdit:
    """What led to the project's `version`. It is forgotten once there is a newer one.

    Attributes
    ----------
    opening : the words with which to report it, if the change alone would not say.
    sorted_for : the project before a run of toggles. Rows keep its order, so that none slides
        under the pointer.
    """

    version: int = -1
    opening: str = ""
    sorted_for: Project | None = None


def last_edit(session: Session) -> LastEdit:
    """What this page knows about the latest change."""
    if session.state(LastEdit).version != session.head.number:
        session.forget(LastEdit)
    return session.state(LastEdit)


def sorted_evaluation(session: Session) -> Evaluation:
    """The results that decide the order of the rows."""
    earlier = last_edit(session).sorted_for
    if earlier is None or replace(earlier, links=session.project.links) != session.project:
        return tag_evaluation(session)
    return other_version(session, earlier)


def other_version(session: Session, project: Project) -> Evaluation:
    """The picked tag's results with another version's dependencies and label model."""
    whole = _with_choices(session.evaluation, project.links, project.settings.model)
    return whole if (tag := chosen_tag(session)) is None else whole.for_tag(tag)


@remembered
def _with_choices(evaluation: Evaluation, links: tuple[Dependency, ...], model: str) -> Evaluation:
    return Evaluation(replace(evaluation.project, links=links).with_settings(model=model))


@handler
def sort_by(session: Session, order: str) -> None:
    """Sort the rows afresh."""
    session.state(DependencyList).order, last_edit(session).sorted_for = order, None


def show_only(session: Session, show: str) -> None:
    """List other rows."""
    listing, last_edit(session).sorted_for = session.state(DependencyList), None
    listing.show, listing.follows_choice = show, False


def current_listing(session: Session) -> DependencyList:
    """The page's state. It returns to the promising rows if the choice that it showed is undone."""
    listing = session.state(DependencyList)
    if listing.follows_choice and not sorted_evaluation(session).project.dependencies:
        listing.show, listing.follows_choice = "promising", False
    return listing
