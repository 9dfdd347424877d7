"""Choosing the class that the draft votes for, which may be a new one."""

from wscore.corpus.classes import class_key, find_class
from wscore.project.names import is_among
from wscore.project.project import Project
from wscore.ui.actions import action, key_handlers
from wscore.ui.events import handler
from wscore.ui.lfs.draft import Draft, current
from wscore.ui.markup import show
from wscore.ui.session import Session
from wscore.ui.widgets import bound, select_box


def draw_class_box(session: Session, draft: Draft) -> None:
    """A select box that also takes a typed name."""

    def choose(label: str | None) -> None:
        if label and draft is current(session):
            vote_for(session, label)

    options = draft.class_options(session.project)
    position = find_class(draft.label, options) if draft.label else None
    chosen = None if position is None else options[position]
    with key_handlers("class-box", {"leave": vote_for}):
        select_box(
            "Class",
            options,
            bound(session, f"{draft.widget_name}-label", chosen, choose),
            placeholder="Name a class",
            accept_new_options=can_add_classes(session.project),
            label_visibility="collapsed",
        )


def draw_class_remark(project: Project, draft: Draft) -> None:
    """Say what became of a typed name that is no class."""
    typed, remark = draft.typed_class, []
    if typed and typed != draft.label:
        keep = action(keep_typed_class.call(), f"Make “{typed}” a new class", css="link")
        remark = [f"“{typed}” was taken for “{draft.label}”. ", keep]
    elif typed and project.known_classes and not is_among(typed, project.known_classes):
        remark = [f"“{typed}” will be a new class."]
    if remark:
        show(*remark, css="small")


def can_add_classes(project: Project) -> bool:
    """Whether a class may be missing, as it cannot be if every row has a gold label."""
    return not project.corpus.has_gold.all()


def complete_class(name: str, classes: tuple[str, ...]) -> str | None:
    """The class with this name, or else the first whose name begins so."""
    if (position := find_class(name, classes)) is not None:
        return classes[position]
    words = (one for one in classes if not class_key(one)[:1].isdigit())
    return next((one for one in words if class_key(one).startswith(class_key(name))), None)


@handler
def vote_for(session: Session, label: str) -> None:
    """Give the draft a class. The beginning of a class's name means that class."""
    draft, project, label = current(session), session.project, label.strip()
    if not label or label == draft.label:
        return
    found = complete_class(label, project.known_classes)
    is_new = can_add_classes(project) and not is_among(label, project.known_classes)
    draft.typed_class = label if is_new else ""
    draft.label = found or draft.typed_class or draft.label


@handler
def keep_typed_class(session: Session) -> None:
    """Make a new class of what was typed, although another's name begins so."""
    draft = current(session)
    draft.label = draft.typed_class or draft.label


@handler
def next_class(session: Session, _text: str) -> None:
    """Vote for the class after this one."""
    _step_class(session, 1)


@handler
def previous_class(session: Session, _text: str) -> None:
    """Vote for the class before this one."""
    _step_class(session, -1)


def _step_class(session: Session, step: int) -> None:
    draft = current(session)
    if classes := draft.class_options(session.project):
        draft.label = classes[((find_class(draft.label, classes) or 0) + step) % len(classes)]
        draft.typed_class = draft.label if draft.label == draft.typed_class else ""
