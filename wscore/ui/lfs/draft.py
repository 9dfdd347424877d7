"""The labeling function that is being written or edited, until it is saved."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wscore.lfs.lf import LF
from wscore.lfs.pattern import PatternError, about, parse
from wscore.lfs.syntax import About
from wscore.project.meaning import similarities
from wscore.project.names import is_among
from wscore.project.project import Project
from wscore.ui.events import handler
from wscore.ui.session import Session

LEAST_THRESHOLD = 0.25
FIRST_SHARE = 0.03
"""A rule by meaning starts with about this share of the rows, since scores vary with the corpus."""
_NEW = ""  # in place of an id, for the LF that is not saved yet


@dataclass
class Draft:
    """What the editor's boxes hold.

    Attributes
    ----------
    threshold
        Set while the rule goes by meaning. `pattern` is then a description.
    is_threshold_chosen
        Until the user moves the slider, the threshold follows the description.
    typed_class
        The name that was typed into the class box, if it was not a class, until the rule is saved.
    original
        The LF that it edits, if it is not a new one.
    """

    pattern: str = ""
    label: str = ""
    name: str = ""
    threshold: float | None = None
    is_threshold_chosen: bool = False
    typed_class: str = ""
    original: LF | None = None

    @classmethod
    def of(cls, lf: LF) -> "Draft":
        """An untouched copy. A name that is only the pattern is left blank."""
        draft = cls(label=lf.label, name="" if lf.name == lf.pattern else lf.name, original=lf)
        draft.write(lf.pattern)
        return draft

    def write(self, pattern: str) -> None:
        """Take a whole pattern. One that is only ABOUT becomes a description and a threshold."""
        self.pattern, self.threshold = pattern, None
        with suppress(PatternError):
            if isinstance(parsed := parse(pattern), About) and parsed.threshold >= 0:
                self.pattern, self.threshold = parsed.description, parsed.threshold
        self.is_threshold_chosen = self.threshold is not None

    def choose_threshold(self, threshold: float) -> None:
        """Keep this threshold, whatever is typed."""
        self.threshold, self.is_threshold_chosen = threshold, True

    def class_options(self, project: Project) -> list[str]:
        """The project's classes, and the one that this draft would create."""
        known, label = project.known_classes, self.label
        is_new = label and label == self.typed_class and not is_among(label, known)
        return [*known, label] if is_new else list(known)

    @property
    def widget_name(self) -> str:
        """Each draft has its own widgets, so that late typing cannot end up in another."""
        return f"lf-{self.original.id if self.original else 'new'}"

    @property
    def rule(self) -> str:
        """The pattern that would be saved."""
        text = self.pattern.strip()
        return about(text, self.threshold) if text and self.threshold is not None else text

    @property
    def changes(self) -> dict[str, Any]:
        """The fields that differ from the original's."""
        start = Draft.of(self.original or LF())._fields
        return {name: text for name, text in self._fields.items() if text != start[name]}

    @property
    def _fields(self) -> dict[str, str]:
        return {"pattern": self.rule, "label": self.label, "name": self.name.strip()}


@dataclass
class Drafts:
    """A draft for each LF, so that looking at another loses nothing typed."""

    by_id: dict[str, Draft] = field(default_factory=lambda: {_NEW: Draft()})
    editing: str = _NEW


def current(session: Session) -> Draft:
    """The open draft. Its class is one that exists, or one that was typed for it."""
    drafts, project = session.state(Drafts), session.project
    lf = by_id(project, drafts.editing)
    draft = drafts.by_id.get(lf.id if lf else _NEW)
    if draft is None or (lf and draft.original != lf and not draft.changes):
        assert lf is not None  # the new LF's draft is always there
        draft = drafts.by_id[lf.id] = Draft.of(lf)
    if not (lf and lf.column) and not is_among(draft.label, draft.class_options(project)):
        default = project.settings.default_class or ""
        others = [name for name in project.known_classes if not is_among(name, [default])]
        draft.label = lf.label if lf else next(iter(others), "")
    return draft


def settle_threshold(session: Session, draft: Draft) -> None:
    """Give a rule by meaning a threshold that suits its description, unless the user chose one."""
    project, description = session.evaluation.project, draft.pattern.strip()
    model = project.settings.embedding_model
    if model and description and draft.threshold is not None and not draft.is_threshold_chosen:
        nearness = similarities(project.corpus, model, description)
        top = float(np.quantile(nearness, 1 - FIRST_SHARE, method="lower"))
        draft.threshold = round(min(max(top, LEAST_THRESHOLD), 0.9), 2)


def by_id(project: Project, lf_id: str) -> LF | None:
    """The LF with this id, unless it has been deleted."""
    return next((lf for lf in project.lfs if lf.id == lf_id), None)


def follow_class(session: Session, old: str, new: str) -> None:
    """Keep the drafts with a class that has been renamed."""
    for draft in session.state(Drafts).by_id.values():
        if draft.label == old:
            draft.label = new


@handler
def open_lf(session: Session, lf_id: str) -> None:
    """Open an LF in the editor."""
    session.state(Drafts).editing = lf_id


@handler
def close(session: Session) -> None:
    """Drop the open edit, and go back to writing a new LF."""
    drafts = session.state(Drafts)
    if drafts.editing != _NEW:
        drafts.by_id.pop(drafts.editing, None)
    drafts.editing = _NEW


@handler
def try_out(session: Session, pattern: str, label: str | None) -> None:
    """Put a pattern in the editor as a new LF."""
    session.state(Drafts).editing = _NEW
    draft = current(session)
    draft.write(pattern)
    draft.label = label or draft.label


@handler
def rewrite(session: Session, pattern: str) -> None:
    """Put another pattern in the open draft."""
    current(session).write(pattern)


@handler
def match_by(session: Session, meaning: bool) -> None:
    """Make the box hold a description of what texts are about, or a pattern again."""
    draft = current(session)
    if meaning != (draft.threshold is not None):
        draft.threshold = LEAST_THRESHOLD if meaning else None
        draft.is_threshold_chosen = False
