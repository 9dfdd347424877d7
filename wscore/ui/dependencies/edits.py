"""Everything that the page does to the project."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from wscore.factors.definitions import Dependency
from wscore.hosting.turns import turn
from wscore.project.candidates import chosen_functions
from wscore.project.evaluation import Evaluation
from wscore.project.project import Project
from wscore.project.ranking import picks, with_picks, with_top
from wscore.project.size import is_large
from wscore.ui.dependencies.view import DependencyList, LastEdit, last_edit, show_only
from wscore.ui.events import handler
from wscore.ui.session import Session
from wscore.ui.settings import change_setting
from wscore.ui.tags import chosen_tag, tag_evaluation


@handler
def toggle(session: Session, lf_j: str, lf_k: str, factor: str, on: bool) -> None:
    """Turn a row's dependency on, or turn it off along with its twin."""
    row, sorted_for = Dependency(lf_j, lf_k, factor), last_edit(session).sorted_for
    toggled = [row] if on else chosen_functions(tag_evaluation(session)).get(row, [row])
    sorted_for = sorted_for or session.project

    def change(project: Project) -> Project:
        for dependency in toggled:
            project = project.toggle(dependency, on)
        return project

    if session.edit(change, f"Turn {'on' if on else 'off'} {lf_j} / {lf_k} ({factor})"):
        _record(session, sorted_for=sorted_for)


@handler
def choose_top(session: Session, d: int) -> None:
    """Turn on the `d` dependencies of each type with the highest value, and no others."""
    change = partial(with_top, d=d, tag=chosen_tag(session))
    if session.edit(change, f"Choose the top {d} dependencies of each type"):
        _record(session, f"Top {d} of each type")
        _list_chosen(session)


def _picked(shown: Evaluation, project: Project, tag: str | None) -> Sequence[Dependency] | None:
    """All the project's dependencies after "Choose for me", or None if it finds none."""
    return with_picks(project, tag).dependencies if picks(shown) else None


@handler
def choose_for_me(session: Session) -> None:
    """Turn on the dependencies that the votes give strong evidence for, and no others."""
    session.refresh()
    choose = partial(_picked, tag_evaluation(session), session.project, chosen_tag(session))
    if is_large(session.evaluation):
        with turn(session.store.owner, large=True) as worker:
            chosen = worker.run(choose)
    else:
        chosen = choose()
    if chosen is None:
        session.say("The votes give no strong evidence for any dependency, so nothing changed.")
        return
    version, change = session.head.number, partial(Project.with_dependencies, dependencies=chosen)
    if session.edit(change, "Choose dependencies from the votes"):
        if session.head.number == version:
            session.say("The dependencies that the votes give strong evidence for are on already.")
        else:
            _record(session, "Chosen from the votes, with no gold label")
        _list_chosen(session)


@handler
def use_gold(session: Session, allowed: bool) -> None:
    """Let values and gains use the training rows' gold labels, or not."""
    change_setting(session, "rank_on_gold", allowed)


@handler
def take_back(session: Session, version: int) -> None:
    """Return to the dependencies and the label model that came before `version`."""
    if (before := session.before) and session.head.number == version:
        sorted_for = last_edit(session).sorted_for

        def change(project: Project) -> Project:
            restored = replace(project, links=before.links).checked()
            return restored.with_settings(model=before.settings.model)

        if session.edit(change, "Take back a change of dependencies or model"):
            _record(session, "Taken back", sorted_for)


def _record(session: Session, opening: str = "", sorted_for: Project | None = None) -> None:
    edit = session.state(LastEdit)
    edit.version, edit.opening, edit.sorted_for = session.head.number, opening, sorted_for


def _list_chosen(session: Session) -> None:
    session.state(DependencyList).factor = ""
    show_only(session, "on")
    session.state(DependencyList).follows_choice = True
