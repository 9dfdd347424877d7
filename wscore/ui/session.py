"""One browser tab's state: the open project, and the only way to change it.

Nothing here calls Streamlit. A newer click can interrupt a run at any Streamlit call, so a handler
that only uses `Session` always runs to its end, and no edit is lost.
"""

from __future__ import annotations

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeVar

from wscore.errors import InputError
from wscore.project.evaluation import Evaluation
from wscore.project.project import Project
from wscore.project.store import Head, NoSuchProject, Store
from wscore.project.unsaved import UNSAVED, WithUnsaved
from wscore.project.versions import DamagedVersion
from wscore.ui.embedding_jobs import usable

T = TypeVar("T")


class Message(NamedTuple):
    """Plain text to show once."""

    text: str
    kind: Literal["info", "success", "warning", "error"] = "info"


class Damage(NamedTuple):
    """Why a project did not open, and the version to go back to, if any can be read."""

    text: str
    last_good: int | None


class Change(NamedTuple):
    """A widget's new value, waiting for its turn."""

    key: str
    apply: Callable[[], object]


@dataclass
class Inbox:
    """How far `events.dispatch` has come with what the user did.

    Attributes
    ----------
    done, refused
        The serial numbers of the browser's last call that was carried out, and the last that ended
        in an error message. `done` is None until the browser has been heard from.
    destination
        The page and the query that a handler asked to go to.
    """

    changes: list[Change] = field(default_factory=list)
    done: int | None = None
    refused: int = 0
    destination: tuple[str, dict[str, object]] | None = None


class Session:
    """The open project of one tab.

    Attributes
    ----------
    project, evaluation
        The latest version that this tab has seen, and its results. Until its embeddings are ready,
        the results are those of a stand-in without them, so only `project` may be saved.
    before
        The version that was on screen before that, to show changes against.
    page, link
        The page that is showing, and the query with which the user came to it.
    damaged
        The projects that had to be passed over to open this one, by id.
    """

    project_id: str
    head: Head
    project: Project
    evaluation: Evaluation
    before: Project | None
    page: str | None
    link: dict[str, str]
    damaged: dict[str, Damage]
    _states: dict[type, Any]

    def __init__(
        self, store: Store, first_project: Callable[[], Project], wanted: str = ""
    ) -> None:
        self.store, self._first_project = store, first_project
        self.messages: list[Message] = []
        self.inbox = Inbox()
        self.widgets: dict[str, tuple[int, Any]] = {}  # see `widgets.bound`
        # After a restart, the browser's widgets must give way to what was saved.
        self.first_generation = secrets.randbelow(10**9)
        self.open(wanted)

    def open(self, project_id: str = "") -> None:
        """Open one of the owner's projects; failing that the latest that opens, or a new one."""
        known = [listing.id for listing in self.store.projects()]
        if project_id and project_id not in known:
            self.say("That project has been deleted, or is not one of yours.", "warning")
        self.damaged = {}
        readable = filter(self._can_open, sorted(known, key=lambda one: one != project_id))
        project_id = next(readable, None) or self._first_project_id()
        if project_id in known[1:]:
            with suppress(InputError):  # as on a full disk; only the order of the list is at stake
                self.store.touch(project_id)
        self.project_id, self.before = project_id, None
        self._states, self.page, self.link = {}, None, {}
        self.inbox.changes.clear()  # they were made to the project that was open before
        self._adopt(self.store.head(project_id))

    def state(self, kind: type[T]) -> T:
        """A page's state: the one instance of a dataclass whose fields all have defaults.

        It lasts from run to run and across pages, until another project is opened.
        """
        if kind not in self._states:
            self._states[kind] = kind()
        return self._states[kind]

    def forget(self, kind: type) -> None:
        """Put a page's state back to its defaults."""
        self._states.pop(kind, None)

    def go_to(self, page: str, **query: object) -> None:
        """Switch to a file in `pages/`, once the waiting events have been carried out."""
        self.inbox.destination = (page, query)

    def create(self, project: Project) -> bool:
        """Keep a new project and open it. False, with a message, if that failed."""
        with self.reporting():
            self.open(self.store.create(project))
            return True
        return False

    def edit(self, change: Callable[[Project], Project], description: str) -> bool:
        """Save `change` of the latest version. False, with a message, if it was refused."""
        with self.reporting():
            self.refresh()
            self.store.edit(self.project_id, change, description)
            self._follow()
            return True
        return False

    def move(self, version: int | None) -> None:
        """Undo or redo, to `head.undo` or `head.redo`."""
        with self.reporting():
            if version is not None:
                self.store.move(self.project_id, self.head.number, version)
                self._follow()

    def refresh(self) -> None:
        """Catch up with what other tabs did, and say so."""
        if self._follow():
            self.say("This project was changed in another tab. You now see those changes too.")

    def say(self, text: str, kind: Literal["info", "success", "warning", "error"] = "info") -> None:
        """Show plain text on the next run."""
        self.messages.append(Message(text, kind))

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Turn an `InputError` in the block into a message."""
        try:
            yield
        except InputError as error:
            self.say(str(error), "error")

    def _can_open(self, project_id: str) -> bool:
        with self.reporting():
            try:
                self.store.load(project_id)
            except DamagedVersion as error:
                self.damaged[project_id] = Damage(str(error), self.store.last_good(project_id))
                return False
            return True
        return False

    def _first_project_id(self) -> str:
        project = self._first_project()
        try:
            return self.store.create(project)
        except InputError as error:
            self.say(f"{error} Meanwhile you can look around, and take the lessons.", "warning")
            self.store = WithUnsaved(self.store, project, str(error))
            return UNSAVED

    def _follow(self) -> bool:
        head = self.store.head(self.project_id)
        moved = head.number != self.head.number
        if moved:
            self.before = self.project
            self._adopt(head)
        self.head = head
        return moved

    def _adopt(self, head: Head) -> None:
        self.project = self.store.load(self.project_id, head.number)
        self.head, self.evaluation = head, Evaluation(usable(self.project))


def resume(session: Session) -> None:
    """Bring a session up to date at the start of a run, even if its project is gone."""
    try:
        session.refresh()
    except (NoSuchProject, DamagedVersion):
        session.open(session.project_id)
    project = usable(session.project)  # embeddings may have become ready, or gone missing
    if project.settings != session.evaluation.project.settings:
        session.evaluation = Evaluation(project)
