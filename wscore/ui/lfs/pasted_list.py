"""A list of rules that was pasted, uploaded or copied, and adding it to the project."""

from dataclasses import dataclass, field
from typing import Literal

from streamlit.runtime.uploaded_file_manager import UploadedFile

from wscore import formats
from wscore.errors import InputError
from wscore.hosting.turns import turn
from wscore.lfs.files import pasted_entries, read_entries
from wscore.lfs.lists.entries import Entry
from wscore.lfs.lists.fates import Line, entries_of
from wscore.project.names import is_among
from wscore.project.project import Project
from wscore.project.rule_lists import fates_in, new_names
from wscore.ui.events import handler
from wscore.ui.lfs.class_box import complete_class
from wscore.ui.session import Session


@dataclass
class PastedList:
    """The list, from the one source that was used last, and what the user has said about it.

    Attributes
    ----------
    label
        The class of the lines that give none.
    read
        The classes and the `label` with which `file` was read, its entries, and what one is called.
    """

    text: str = ""
    file: UploadedFile | None = None
    other_project: str | None = None
    label: str = ""
    meanings: dict[str, str] = field(default_factory=dict)
    mended: dict[str, str] = field(default_factory=dict)
    read: tuple[object, list[Entry], str] | None = None

    def take(self, source: Literal["text", "file", "other_project"], value: object) -> None:
        """Take the list from one source. Typed text waits behind a file or a project."""
        self.file = self.other_project = self.read = None
        setattr(self, source, value)


def read_list(session: Session) -> tuple[dict[str, str | None], list[Line]]:
    """What each class that the project lacks is taken to mean, and each line's fate."""
    pasted, project = session.state(PastedList), session.project
    entries, unit = _entries(session)
    meanings: dict[str, str | None] = {}
    for name in new_names(project, entries):
        guess = complete_class(name, project.known_classes) or (
            None if project.corpus.classes else name
        )
        answer = pasted.meanings.get(name)
        meanings[name] = answer if answer in (name, *project.known_classes) else guess
    return meanings, fates_in(project, entries, unit, meanings, pasted.mended)


def new_classes_in_words(names: list[str]) -> str:
    """Such as ``the new class “spam”``."""
    return f"the new {'class' if len(names) == 1 else 'classes'} {formats.quoted(names, 'and')}"


@handler
def mend(session: Session, pattern: str, mended: str) -> None:
    """Read a refused pattern as another."""
    session.state(PastedList).mended[pattern] = mended


@handler
def add(session: Session) -> None:
    """Add the lines that can be read. The list stays while any line is refused."""
    session.refresh()
    before = session.project.known_classes
    _, lines = read_list(session)
    lfs = [line.lf for line in lines if line.lf and line.fate == "new"]
    n_refused, n_repeats = (
        sum(line.fate == fate for line in lines) for fate in ("refused", "repeat")
    )
    if not lfs and not n_repeats:
        advice = "No line can be read. The table says why."
        raise InputError(
            advice if lines else "Paste some lines, or choose a file or a project first."
        )

    def change(project: Project) -> Project:
        return project.with_classes(set(project.unknown_classes(lfs)) - {""}).add_lfs(lfs)

    some = formats.counted(len(lfs), "labeling function")
    if lfs and not session.edit(change, f"Add {some}"):
        return
    new = [name for name in session.project.known_classes if not is_among(name, before)]
    classes = f", and {new_classes_in_words(new)}" if new else ""
    said = [f"Added {some}{classes}." if lfs else "Nothing was added."]
    said += [f"You already had {n_repeats:,}."] if n_repeats else []
    said += [f"{formats.counted(n_refused, 'line')} could not be added."] if n_refused else []
    session.say(" ".join(said), "warning" if n_refused else "success")
    if not n_refused:
        session.forget(PastedList)


def _entries(session: Session) -> tuple[list[Entry], str]:
    pasted, classes = session.state(PastedList), session.project.known_classes
    if file := pasted.file:
        given = (classes, pasted.label)
        if not pasted.read or pasted.read[0] != given:
            with turn(session.store.owner):
                pasted.read = (given, *read_entries(file.getvalue(), file.name, *given))
        return pasted.read[1:]
    if pasted.other_project:
        source = session.store.load(pasted.other_project)
        return entries_of(lf for lf in source.lfs if lf.pattern), "Rule"
    return pasted_entries(pasted.text, classes, pasted.label)
