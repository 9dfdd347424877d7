"""Adding, saving, switching and deleting labeling functions."""

from dataclasses import replace
from functools import partial

from wscore import formats
from wscore.errors import InputError
from wscore.lfs.lf import LF
from wscore.lfs.repeats import Roster
from wscore.project.admission import check_written
from wscore.project.names import is_among
from wscore.project.project import Project
from wscore.project.rule_lists import check_embeddings
from wscore.ui.events import handler
from wscore.ui.lfs.draft import Draft, by_id, close, current, settle_threshold
from wscore.ui.session import Session


@handler
def submit(session: Session, pattern: str | None = None) -> None:
    """Add or save the draft. `pattern` is the box's text, which the draft may not have yet."""
    draft = current(session)
    _submit(session, draft if pattern is None else replace(draft, pattern=pattern))


@handler
def submit_name(session: Session, name: str) -> None:
    """Save the draft, with the text of its name box."""
    _submit(session, replace(current(session), name=name))


@handler
def delete(session: Session, lf_id: str) -> None:
    """Delete an LF."""
    lf = by_id(session.project, lf_id)
    if lf and session.edit(partial(Project.remove_lfs, lfs=[lf]), f"Delete {lf.name}"):
        session.say(f"Deleted “{lf.name}”. Undo brings it back.")


@handler
def switch(session: Session, lf_id: str) -> None:
    """Disable an LF that is enabled, or the reverse."""
    if lf := by_id(session.project, lf_id):
        if not lf.enabled:
            check_embeddings(session.project, lf.pattern)
        change = partial(Project.edit_lf, lf=lf, enabled=not lf.enabled)
        session.edit(change, f"{'Disable' if lf.enabled else 'Enable'} {lf.name}")


@handler
def disable(session: Session, ids: list[str]) -> None:
    """Disable some LFs."""
    lfs = [lf for lf in session.project.lfs if lf.id in ids]
    what = formats.counted(len(lfs), "labeling function")
    session.edit(partial(Project.switch_lfs, lfs=lfs, enabled=False), f"Disable {what}")


def _submit(session: Session, typed: Draft) -> None:
    if not typed.original and not typed.rule:
        return
    settle_threshold(session, typed)
    if "pattern" in typed.changes:
        check_written(typed.rule, session.project.corpus)  # reported as the editor shows it
        check_embeddings(session.project, typed.rule)
    if not typed.label and not typed.original:
        raise InputError("Name the class that this pattern votes for, in the class box.")
    session.refresh()  # another tab's edits must not be counted as this one's
    is_new = bool(typed.label) and not is_among(typed.label, session.project.known_classes)
    saved = _save(session, typed, typed.original) if typed.original else _add(session, typed)
    if saved and is_new:
        session.say(f"“{typed.label}” is a new class.")


def _with_class(project: Project, label: str) -> Project:
    """With gold labels, a new class must be added before a rule can vote for it."""
    is_missing = label and project.corpus.classes and not is_among(label, project.known_classes)
    return project.with_classes([label]) if is_missing else project


def _add(session: Session, typed: Draft) -> bool:
    lf = LF(typed.rule, typed.label)
    if twin := Roster(session.project.lfs).twin(lf):
        session.say(f"You already have “{twin.name}”.")
        return False
    if not session.edit(lambda now: _with_class(now, lf.label).add_lfs([lf]), f"Add {lf.name}"):
        return False
    current(session).typed_class = ""  # so that Undo takes a new class away for good
    session.say(f"Added “{lf.name}”, which votes {lf.label}.", "success")
    return True


def _save(session: Session, typed: Draft, original: LF) -> bool:
    def change(project: Project) -> Project:
        return _with_class(project, typed.label).edit_lf(original, **typed.changes)

    if saved := session.edit(change, f"Edit {original.name}"):
        close(session)
    else:
        # If it was changed elsewhere, the user has now been told, and may save over that.
        current(session).original = by_id(session.project, original.id)
    return saved
