"""Renaming, merging and removing classes, wherever their names come from."""

from dataclasses import replace

from wscore.corpus.classes import class_key, sorted_classes
from wscore.corpus.corpus import Corpus
from wscore.errors import InputError, require
from wscore.project.checks import map_classes
from wscore.project.names import check_among, class_name, class_names, is_among
from wscore.project.own_labels import rename_labels, without_class
from wscore.project.project import Project


def rename_class(project: Project, old: str, new: str) -> Project:
    """Rename a class everywhere. The name of another class merges the two.

    The file's own cells stay as they are, and are read as the new name.
    """
    old, new = _checked(project, old), class_name(new)
    if not new:
        raise InputError(f"Type the new name for the class {old!r}.")
    if project.needs_default_class and not is_among(old, project.known_classes):
        return project.with_settings(default_class=new)
    others = [name for name in project.classes if class_key(name) != class_key(old)]
    new = next((name for name in others if class_key(name) == class_key(new)), new)
    changed = replace(
        _with_name(project, old, new), own_labels=rename_labels(project.own_labels, old, new)
    )
    # A class keeps its place, and with it its index and its colour.
    in_place = [name if name in others else new for name in project.classes]
    order = others if new in others else in_place
    if len(project.known_classes) > 1 and tuple(order) != changed.classes:
        changed = replace(changed, class_order=tuple(order))
    return changed.checked()


def remove_class(project: Project, name: str) -> Project:
    """Remove a class, with the LFs that vote for it and the user's labels that name it.

    Where a column of the file names it, the gold label becomes unknown and the vote an abstention.
    """
    name = _checked(project, name)
    project = project.remove_lfs(lf for lf in project.lfs if is_among(lf.label, [name]))
    labels = without_class(project.own_labels, name)
    return replace(_with_name(project, name, ""), own_labels=labels).checked()


def _checked(project: Project, name: str) -> str:
    require(project, Project, "The first argument")
    check_among([name := class_name(name)], project.classes)
    return name


def _with_name(project: Project, old: str, new: str) -> Project:
    """The class `old` called `new`, or gone if that is empty, in all but the user's labels."""

    def renamed(name: str) -> str:
        return new if class_key(name) == class_key(old) else name

    shares: dict[str, float] = {}
    for name, share in project.settings.class_balance:
        if renamed(name):
            shares[renamed(name)] = shares.get(renamed(name), 0) + share
    default = renamed(project.settings.default_class or "")
    return replace(
        project,
        corpus=_with_gold_name(project.corpus, old, new),
        lfs=tuple(map_classes(project.lfs, {old: new})),
        settings=project.settings.changed(class_balance=shares, default_class=default),
        named_classes=sorted_classes(map(renamed, project.named_classes)),
        class_order=class_names(map(renamed, project.class_order)),
    )


def _with_gold_name(corpus: Corpus, old: str, new: str) -> Corpus:
    if not is_among(old, (*corpus.classes, *corpus.class_order)):
        return corpus
    columns = corpus.columns
    if not columns.label:  # the classes were only stated
        order = class_names(new if is_among(name, [old]) else name for name in columns.order)
        return replace(corpus, columns=replace(columns, order=order), example=None)
    pairs = [(cell, new if is_among(name, [old]) else name) for cell, name in columns.renamed]
    if not is_among(old, [cell for cell, _ in pairs]):
        pairs.append((old, new))
    renamed = tuple((cell, name) for cell, name in pairs if cell != name)
    return replace(corpus, columns=replace(columns, renamed=renamed), example=None)
