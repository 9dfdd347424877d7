"""The project: one immutable value from which every result follows. An edit makes a new one."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import Any

from wscore import limits
from wscore.corpus.classes import class_key, find_class, sorted_classes
from wscore.corpus.corpus import Corpus
from wscore.errors import InputError, list_of, require, true_or_false
from wscore.factors.definitions import Dependency
from wscore.formats import spelled
from wscore.lfs.lf import LF
from wscore.memo import cached_property
from wscore.project.admission import admitted, check_no_votes_against, edited_lf, numbered
from wscore.project.checks import check_lfs, classes_of
from wscore.project.names import check_among, class_names, is_among, rest_of
from wscore.project.one_tag import project_for_tag
from wscore.project.own_labels import (
    OwnLabel,
    as_classes,
    as_tags,
    checked_label,
    rename_labels,
    row_positions,
)
from wscore.project.reads import Tracked, remembered
from wscore.project.settings import Settings, check_balance

_PARTS: dict[str, type] = {"lfs": LF, "links": Dependency, "own_labels": OwnLabel}
_PARTS |= dict.fromkeys(("named_classes", "rejected", "class_order"), str)


@dataclass(frozen=True)
class Project(Tracked):
    """A corpus with its labeling functions (LFs), chosen dependencies, settings and own labels.

    Start from ``Project(corpus)`` and use the methods, which check what they are given and return
    a new project. `links` holds the dependencies by LF id, so that they survive a rename;
    `dependencies` gives the active ones by name.
    """

    corpus: Corpus
    name: str = "Untitled"
    lfs: tuple[LF, ...] = ()
    links: tuple[Dependency, ...] = ()
    settings: Settings = field(default_factory=Settings)
    own_labels: tuple[OwnLabel, ...] = ()
    named_classes: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()  # suggested patterns that the user turned down
    class_order: tuple[str, ...] = ()  # as the user stated it; otherwise the corpus's holds
    tag: str | None = None  # set only on what `for_tag` returns, which is never stored
    n_tags: int = 0  # there, the number of tags of the whole project

    def __post_init__(self) -> None:
        require(self.corpus, Corpus, "A project's corpus", "Read your texts with load_corpus.")
        require(self.name, str, "A project's name")
        require(self.settings, Settings, "A project's settings", "Change them with with_settings.")
        for name, kind in _PARTS.items():
            part = getattr(self, name)
            if not isinstance(part, tuple) or not all(isinstance(one, kind) for one in part):
                raise InputError(
                    f"Do not give a project its {name} directly. Start from Project(corpus, name), "
                    "and use its methods, such as add_lfs."
                )
        if self.corpus.multi_label and not self.settings.multi_label and self.tag is None:
            vars(self)["settings"] = replace(self.settings, multi_label=True)
        if not all(lf.id for lf in self.lfs):  # they come from the caller, not from add_lfs
            vars(self)["lfs"] = replace(self, lfs=()).add_lfs(self.lfs).checked().lfs

    @property
    def multi_label(self) -> bool:
        """Whether a row may have several classes, which are then called tags."""
        return self.settings.multi_label

    @cached_property
    def known_classes(self) -> tuple[str, ...]:
        """The gold classes, or with no gold those of the LFs, and any that the user named."""
        if self.tag is not None:
            return self.class_order
        default = None if self.multi_label else self.settings.default_class
        corpus = self.corpus
        given = corpus.classes or (*corpus.class_order, *classes_of(self.lfs, corpus))
        named = sorted_classes([*given, *self.named_classes])
        others = {default or "", *(name for own in self.own_labels for name in own.names)}
        if len(named) == 1 and not default and not self.multi_label:
            others = {name for name in others if class_key(name) != class_key(rest_of(named[0]))}
        return self._ordered([*named, *(name for name in others if not is_among(name, named))])

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """The classes that the models choose between: the known ones, filled up to two."""
        known = self.known_classes
        if len(known) == 1 and not self.multi_label:
            return self._ordered([known[0], rest_of(known[0])])
        return known or ("class 1", "class 2")

    @property
    def needs_default_class(self) -> bool:
        """Whether there is one class so far, and everything else has no name yet."""
        unnamed = self.settings.default_class is None and not self.multi_label
        return unnamed and len(self.known_classes) == 1

    @cached_property
    def rest_position(self) -> int | None:
        """The class of most rows that no LF reaches, if that is known.

        It is the default class or, of two classes, the one that no LF votes for.
        """
        if self.multi_label:
            return None
        if self.settings.default_class is not None:
            return find_class(self.settings.default_class, self.classes)
        voted = classes_of(self.active_lfs, self.corpus) if len(self.classes) == 2 else ()
        return int(is_among(self.classes[0], voted)) if len(voted) == 1 else None

    @property
    def default_position(self) -> int | None:
        """The final labels' default class. Votes alone have one only if the user named it."""
        return self.rest_position if self.settings.refine or self.settings.default_class else None

    @property
    def learns_from_gold(self) -> bool:
        """Whether the training rows' gold labels teach. Unless the user says, partial ones do."""
        if self.settings.fit_on_gold is not None:
            return self.settings.fit_on_gold
        has_gold = self.corpus.has_gold[~self.corpus.held_out]
        return bool(has_gold.any() and not has_gold.all())

    @cached_property
    def active_lfs(self) -> tuple[LF, ...]:
        """The enabled LFs, which are the columns of the vote matrix."""
        return tuple(lf for lf in self.lfs if lf.enabled)

    @cached_property
    def dependencies(self) -> tuple[Dependency, ...]:
        """The chosen dependencies, by LF name, without those that a disabled LF suspends."""
        names: dict[Any, str] = {lf.id: lf.name for lf in self.active_lfs}
        return tuple(
            sorted(
                Dependency(names[link.lf_j], names[link.lf_k], link.factor).canonical()
                for link in self.links
                if link.lf_j in names and link.lf_k in names
            )
        )

    def lf(self, name: str | int) -> LF:
        """The LF of that name."""
        if not isinstance(name, str | int) or name not in self._by_name:
            raise InputError(f"The project has no labeling function named {name!r}.")
        return self._by_name[name]

    @remembered
    def for_tag(self, tag: str) -> Project:
        """One tag of a multi-label project as a two-class problem, whose default is not to have it.

        It has the same corpus and rows, and that tag's LFs, dependencies and labels.
        """
        return project_for_tag(self, tag)

    def unknown_classes(self, lfs: Iterable[LF]) -> tuple[str, ...]:
        """The labels of these LFs that gold labels rule out, and so need `map_classes` first."""
        labels = sorted_classes(lf.label for lf in lfs) if self.corpus.classes else ()
        return tuple(label for label in labels if find_class(label, self.classes) is None)

    def add_lfs(self, lfs: Iterable[LF]) -> Project:
        """Append LFs. One that the project already has is passed over."""
        given = list_of(lfs, LF, "labeling functions")
        new = admitted(given, self.lfs, self.corpus, self.named_classes, self.multi_label)
        keywords = tuple(lf for lf in new if not lf.column)
        classes = replace(self, lfs=self.lfs + keywords).known_classes
        if self.multi_label:
            check_no_votes_against(keywords, classes, self.known_classes)
        return self._with_lfs([*self.lfs, *numbered(new, self.corpus, classes)])

    def edit_lf(self, lf: LF, **changes: Any) -> Project:
        """Change an LF's `pattern`, `label`, `name` or `enabled`, keeping its dependencies.

        A name that was just the pattern follows the pattern. The edit is refused if one of those
        fields no longer holds what `lf` says, as after an edit in another tab.
        """
        edited = edited_lf(lf, changes, self.lfs, self.corpus)
        return self._with_lfs([edited if other.id == lf.id else other for other in self.lfs])

    def switch_lfs(self, lfs: Iterable[LF], enabled: bool) -> Project:
        """Enable or disable several LFs."""
        ids = {lf.id for lf in list_of(lfs, LF, "labeling functions")}
        switched = (replace(lf, enabled=enabled) if lf.id in ids else lf for lf in self.lfs)
        return replace(self, lfs=tuple(switched))

    def remove_lfs(self, lfs: Iterable[LF]) -> Project:
        """Delete LFs, and their dependencies with them."""
        gone = {lf.id for lf in list_of(lfs, LF, "labeling functions")}
        return replace(
            self,
            lfs=tuple(lf for lf in self.lfs if lf.id not in gone),
            links=tuple(link for link in self.links if gone.isdisjoint((link.lf_j, link.lf_k))),
        )

    def with_dependencies(self, dependencies: Iterable[Dependency]) -> Project:
        """Choose exactly these dependencies, given by LF name. Suspended ones stay suspended."""
        active = {lf.id for lf in self.active_lfs}
        suspended = [link for link in self.links if not active >= {link.lf_j, link.lf_k}]
        chosen = list_of(dependencies, Dependency, "dependencies")
        return self._with_links({*suspended, *map(self._link, chosen)})

    def toggle(self, dependency: Dependency, on: bool = True) -> Project:
        """Turn one dependency, given by LF name, on or off."""
        link, on = {self._link(dependency)}, true_or_false(on, "on")
        return self._with_links({*self.links} | link if on else {*self.links} - link)

    def with_settings(self, **changes: Any) -> Project:
        """Change some fields of `Settings`. Naming a `default_class` adds that class."""
        settings = self.settings.changed(**changes)
        if self.corpus.multi_label and not settings.multi_label and self.tag is None:
            raise InputError(
                f"The gold column {self.corpus.columns.label!r} gives some rows several labels, so "
                "multi_label stays on. To turn it off, choose another gold column, or none."
            )
        labels = self.own_labels
        if settings.multi_label != self.multi_label:
            rest = settings.default_class
            if rest is None and len(self.known_classes) == 1:
                rest = rest_of(self.known_classes[0])
            labels = (as_tags if settings.multi_label else as_classes)(labels, rest)
        elif self.needs_default_class and settings.default_class:
            labels = rename_labels(labels, rest_of(self.known_classes[0]), settings.default_class)
        project = replace(self, settings=settings, own_labels=labels)
        if changes.keys() & {"default_class", "multi_label"}:
            project = project.ready_for(self.corpus.classes)
        if "class_balance" in changes and len(project.known_classes) > 1:
            check_balance(settings, project.classes)
        return project

    def with_classes(self, names: Iterable[str]) -> Project:
        """Name classes that no gold label or LF has yet. Listing them all also sets their order."""
        listed = class_names(names)
        project = replace(self, named_classes=sorted_classes([*self.named_classes, *listed]))
        limits.check_limit(len(project.classes), limits.MAX_CLASSES, "classes")
        complete = len(listed) == len(project.known_classes) > 1
        in_order = complete and not isinstance(names, Set)
        return replace(project, class_order=listed) if in_order else project

    def ready_for(self, gold_classes: Sequence[str]) -> Project:
        """With the classes in use named, where gold labels with these classes would lack them."""
        own = {name for own in self.own_labels for name in own.names}
        used = {*classes_of(self.lfs, self.corpus), *own} if gold_classes else ()
        return self.with_classes({name for name in used if not is_among(name, gold_classes)})

    def with_class_order(self, names: Iterable[str]) -> Project:
        """Put these classes first, in this order. Class indices, in and out, count in it."""
        listed = class_names(names)
        check_among(listed, self.classes)
        return replace(self, class_order=listed)

    def with_corpus(self, corpus: Corpus) -> Project:
        """Put the same LFs on another corpus. Own labels stay only if the texts are the same."""
        require(corpus, Corpus, "A project's corpus", "Read your texts with load_corpus.")
        if self.own_labels and not corpus.texts.equals(self.corpus.texts):
            raise InputError(
                f"This project holds {len(self.own_labels):,} labels of your own, which belong to "
                "its present texts. Replace the texts instead, and the labels follow their rows."
            )
        project = replace(self, corpus=corpus)
        if corpus.classes != self.corpus.classes and (mismatch := project.gold_mismatch):
            raise InputError(mismatch)
        return project.checked()

    @cached_property
    def gold_mismatch(self) -> str | None:
        """What to tell the user if the gold labels and the LFs have no class in common."""
        gold = self.corpus.classes
        voted = classes_of(self.lfs, self.corpus) if gold and self.tag is None else ()
        if not voted or any(is_among(name, gold) for name in voted):
            return None
        return (
            f"The gold column {self.corpus.columns.label!r} holds {spelled(gold)}, but the "
            f"labeling functions vote for {spelled(voted)}, so no vote could be right. Rename the "
            "classes to match, or choose another gold column, or none."
        )

    def label_row(self, row: int, label: Any, sampled: bool = False) -> Project:
        """Give a row a label of the user's own (see `OwnLabel`), or with None take it back."""
        return self.label_rows([row], label, sampled)

    def label_rows(self, rows: Iterable[int], label: Any, sampled: bool = False) -> Project:
        """Give many rows one label: a class, or in a multi-label project a list of tags."""
        chosen = row_positions(rows, self.corpus.n_rows)
        labels = [own for own in self.own_labels if own.row not in chosen]
        if label is not None:
            given = checked_label(label, self.classes, self.multi_label)
            sampled = true_or_false(sampled, "sampled")
            labels += [OwnLabel(row, given, sampled) for row in chosen]
        return replace(self, own_labels=tuple(labels))

    def reject(self, pattern: str) -> Project:
        """Never suggest this pattern again."""
        require(pattern, str, "A pattern")
        return replace(self, rejected=tuple(sorted({*self.rejected, pattern})))

    def checked(self) -> Project:
        """This project, once it is known to be one that the methods could have made."""
        ids = {lf.id for lf in self.lfs}
        if len(ids) < len(self.lfs) or not all(ids >= {one.lf_j, one.lf_k} for one in self.links):
            raise InputError("The project's dependencies do not match its labeling functions.")
        if not all(0 <= own.row < self.corpus.n_rows for own in self.own_labels):
            raise InputError("The project has labels for rows that its corpus lacks.")
        if not self.multi_label and any(isinstance(own.label, tuple) for own in self.own_labels):
            raise InputError("The project has lists of tags, but is set to one label a row.")
        return replace(self, lfs=())._with_lfs(self.lfs)._with_links({*self.links})

    @cached_property
    def _by_name(self) -> Mapping[str | int, LF]:
        return {lf.name: lf for lf in self.lfs}

    def _ordered(self, names: Iterable[str]) -> tuple[str, ...]:
        order = [class_key(name) for name in (*self.class_order, *self.corpus.class_order)]
        classes = {class_key(name): name for name in sorted_classes(names)}
        return tuple(classes[key] for key in dict.fromkeys([*order, *classes]) if key in classes)

    def _link(self, dependency: Dependency) -> Dependency:
        require(dependency, Dependency, "A dependency")
        first, second = self.lf(dependency.lf_j), self.lf(dependency.lf_k)
        return Dependency(first.id, second.id, dependency.factor).canonical()

    def _with_links(self, links: set[Dependency]) -> Project:
        limits.check_limit(len(links), limits.MAX_DEPENDENCIES, "dependencies")
        return replace(self, links=tuple(sorted(links)))

    def _with_lfs(self, lfs: Sequence[LF]) -> Project:
        limits.check_limit(len(lfs), limits.MAX_LFS, "labeling functions")
        project = replace(self, lfs=tuple(lfs))
        unchanged = {id(lf) for lf in self.lfs}
        changed = [lf for lf in lfs if id(lf) not in unchanged]
        check_lfs(lfs, changed, self.corpus, project.classes)
        return project
