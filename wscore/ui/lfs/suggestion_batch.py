"""The suggestions that are on screen, and the user's decisions on them."""

from dataclasses import dataclass, field
from functools import partial

from wscore import formats
from wscore.analysis.suggestions import Suggestion
from wscore.project.evaluation import Evaluation
from wscore.project.insights import accept, suggest
from wscore.project.project import Project
from wscore.project.reads import fingerprint
from wscore.ui.events import handler
from wscore.ui.session import Session
from wscore.ui.tags import tag_evaluation

BATCH_SIZE = 8
WORDS, EXCEPTIONS = "Words and phrases", "Exceptions"


@dataclass
class Batch:
    """The suggestions on screen. They keep their places while the user decides on them."""

    kind: str = WORDS
    only: str = ""  # the class
    suggestions: list[Suggestion] = field(default_factory=list)
    classes: tuple[str, ...] = ()
    valid_for: object = None  # what they were made from, or what deciding on them has led to
    ticked: set[str] = field(default_factory=set)
    passed: list[str] = field(default_factory=list)

    def find(self, pattern: str) -> Suggestion | None:
        """The suggestion with that pattern, if it is still on screen."""
        return next((one for one in self.suggestions if one.pattern == pattern), None)

    def label(self, one: Suggestion, project: Project) -> str | None:
        """A suggestion's class, unless the user must choose one."""
        label = None if one.label is None else self.classes[one.label]
        return label if label in project.known_classes else None

    def undecided(self, project: Project) -> list[Suggestion]:
        """Those that are neither accepted nor rejected."""
        decided = {*project.rejected, *(lf.pattern for lf in project.lfs)}
        return [one for one in self.suggestions if one.pattern not in decided]


def is_stale(evaluation: Evaluation, batch: Batch) -> bool:
    """Whether the project has changed, other than by decisions on this batch."""
    return batch.valid_for != _basis(evaluation, batch)


def _basis(evaluation: Evaluation, batch: Batch) -> object:
    project = evaluation.project
    lfs = [(lf.pattern, lf.column, lf.label) for lf in project.active_lfs]
    labels = project.classes, project.own_labels, project.settings
    return fingerprint((project.corpus.key, lfs, labels, batch.kind, batch.only))


def renew(evaluation: Evaluation, batch: Batch) -> None:
    """Fill the batch with the best suggestions that were not passed over, or else start again."""
    find = partial(
        suggest, evaluation, BATCH_SIZE, batch.kind == EXCEPTIONS, label=batch.only or None
    )
    found = find(passed=batch.passed)
    if batch.passed and not found:
        batch.passed, found = [], find()
    batch.suggestions, batch.classes, batch.ticked = found, evaluation.classes, set()
    batch.valid_for = _basis(evaluation, batch)


@handler
def tick(session: Session, pattern: str) -> None:
    """Tick a suggestion, or untick it."""
    session.state(Batch).ticked ^= {pattern}


@handler
def accept_one(session: Session, pattern: str, label: str) -> None:
    """Add a suggestion as an LF of this class."""
    if one := session.state(Batch).find(pattern):
        _accept(session, [(one, label)], f"Accept {pattern}")


@handler
def accept_many(session: Session, patterns: list[str]) -> None:
    """Add those of these suggestions that are still open, in one edit."""
    batch, project = session.state(Batch), tag_evaluation(session).project
    wanted = [one for one in batch.undecided(project) if one.pattern in patterns]
    if chosen := [(one, label) for one in wanted if (label := batch.label(one, project))]:
        _accept(session, chosen, f"Accept {formats.counted(len(chosen), 'suggestion')}")


@handler
def reject(session: Session, pattern: str) -> None:
    """Never suggest the pattern again."""
    session.edit(lambda project: project.reject(pattern), f"Reject {pattern}")
    _keep_unless_decided(session)


@handler
def pass_over(session: Session) -> None:
    """Set the batch aside without rejecting it."""
    batch = session.state(Batch)
    batch.passed += [one.pattern for one in batch.suggestions]
    batch.valid_for = None


def _accept(session: Session, chosen: list[tuple[Suggestion, str]], description: str) -> None:
    def change(project: Project) -> Project:
        for one, label in chosen:
            project = accept(project, one, label)
        return project

    session.edit(change, description)
    _keep_unless_decided(session)


def _keep_unless_decided(session: Session) -> None:
    """Keep the batch on screen for as long as any of it is undecided."""
    batch, evaluation = session.state(Batch), tag_evaluation(session)
    batch.valid_for = _basis(evaluation, batch) if batch.undecided(evaluation.project) else None
