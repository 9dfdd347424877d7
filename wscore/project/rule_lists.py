"""What each line of a list of rules would do in a project."""

from collections.abc import Mapping, Sequence

from wscore.corpus.classes import class_key, sorted_classes
from wscore.errors import InputError
from wscore.lfs.lf import LF
from wscore.lfs.lists.entries import Entry
from wscore.lfs.lists.fates import Line, judge
from wscore.lfs.pattern import needed_columns
from wscore.lfs.repeats import Roster
from wscore.project.admission import check_written
from wscore.project.matching import check_blind
from wscore.project.names import is_among
from wscore.project.project import Project


def new_names(project: Project, entries: Sequence[Entry]) -> tuple[str, ...]:
    """The classes in a list that the project does not have."""
    labels = sorted_classes((entry.fields or {}).get("label", "") for entry in entries)
    return tuple(name for name in labels if not is_among(name, project.known_classes))


def fates_in(
    project: Project,
    entries: Sequence[Entry],
    unit: str,
    meanings: Mapping[str, str | None],
    mended: Mapping[str, str],
) -> list[Line]:
    """Each line's fate, with its class read through `meanings` and its pattern through `mended`."""
    by_key = {class_key(name): meaning for name, meaning in meanings.items()}

    def settled(entry: Entry) -> Entry:
        if entry.fields is None:
            return entry
        pattern, label = entry.fields["pattern"].strip(), entry.fields["label"]
        meaning = by_key.get(class_key(label), label)
        if meaning is None:
            return Entry(
                entry.row, problem=f"votes for {label!r}, which is no class. Say what it means."
            )
        name = "" if entry.fields.get("name") == pattern else entry.fields.get("name", "")
        fields = {"pattern": mended.get(pattern, pattern), "label": meaning, "name": name}
        return Entry(entry.row, entry.fields | fields)

    def check(pattern: str) -> None:
        check_written(pattern, project.corpus)
        check_blind(needed_columns(pattern), project.corpus)
        check_embeddings(project, pattern)

    return judge(map(settled, entries), unit, Roster(project.lfs, project.multi_label), check)


def check_embeddings(project: Project, pattern: str) -> None:
    """Refuse a rule by meaning while there are no embeddings, since no page could be drawn."""
    if project.settings.embedding_model is None and LF(pattern).needs_embeddings:
        raise InputError("A rule by meaning needs embeddings. Turn them on under “Meaning” first.")
