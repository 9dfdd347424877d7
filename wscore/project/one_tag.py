"""One tag of a multi-label project as a two-class project."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from wscore.corpus.classes import class_key, find_class
from wscore.errors import InputError
from wscore.formats import spelled
from wscore.lfs.lf import LF
from wscore.project.checks import classes_of, map_classes
from wscore.project.names import is_among, rest_of
from wscore.project.own_labels import labels_for_tag
from wscore.project.reads import remembered

if TYPE_CHECKING:
    from wscore.project.project import Project

_SET_MULTI = "It has one label a row, until you set multi_label=True."


def project_for_tag(project: Project, tag: str) -> Project:
    """See `Project.for_tag`."""
    position = find_class(tag, project.classes) if project.multi_label else None
    if position is None:
        tags = f"Its tags are {spelled(project.classes)}." if project.multi_label else _SET_MULTI
        raise InputError(f"The project has no tag {tag!r}. {tags}")
    tag = project.classes[position]
    rest = rest_of(tag)
    lfs = _lfs_by_tag(project).get(class_key(tag), [])
    ids = {lf.id for lf in lfs}
    shares = (share for name, share in project.settings.class_balance if is_among(name, [tag]))
    share = next(shares, 1.0)
    balance = {rest: 1 - share, tag: share} if share < 1 else {}
    return replace(
        project,
        lfs=tuple(lfs),
        links=tuple(link for link in project.links if ids >= {link.lf_j, link.lf_k}),
        settings=project.settings.changed(
            multi_label=False, default_class=rest, class_balance=balance
        ),
        own_labels=labels_for_tag(project.own_labels, (rest, tag)),
        named_classes=(rest, tag),
        class_order=(rest, tag),
        tag=tag,
        n_tags=len(project.classes),
    )


@remembered
def _lfs_by_tag(project: Project) -> dict[str, list[LF]]:
    """Each tag's LFs, by its key. A column of votes abstains where it names another tag."""
    groups: dict[str, list[LF]] = {}
    for lf in project.lfs:
        voted = classes_of([lf], project.corpus) if lf.column else (lf.label,)
        for tag in voted:
            others = {name: "" for name in voted if name != tag}
            groups.setdefault(class_key(tag), []).extend(
                map_classes([lf], others) if others else [lf]
            )
    return groups
