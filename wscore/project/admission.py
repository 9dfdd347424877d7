"""What is asked of labeling functions when they are written, beyond what a stored one must meet."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from wscore.corpus.classes import NUMBER, class_key, find_class, sorted_classes
from wscore.corpus.corpus import Corpus
from wscore.errors import InputError, require
from wscore.formats import spelled
from wscore.lfs.apply import about_lf
from wscore.lfs.codings import check_coding, vote_tables
from wscore.lfs.columns import ABSTENTIONS, HOW_TO_MAP, cell_classes, cells_of, column_votes
from wscore.lfs.lf import LF
from wscore.lfs.pattern import PatternError, check_pattern
from wscore.lfs.repeats import Roster
from wscore.lfs.strays import stray_values
from wscore.project.cache import digest
from wscore.project.checks import classes_of, gold_in
from wscore.project.matching import matches_of
from wscore.project.names import is_among, rest_of


def admitted(
    lfs: Iterable[LF],
    present: Sequence[LF],
    corpus: Corpus,
    named: Sequence[str] = (),
    multi_label: bool = False,
) -> list[LF]:
    """The LFs to add beside those `present`, without repeats and each with its id.

    Refuses a pattern that cannot be what was meant, and votes that are probably misread. `named`
    are the user's classes.
    """
    roster = Roster(present, multi_label)
    lfs = one_tag_each(lfs, (*corpus.classes, *named)) if multi_label else lfs
    new = [kept for lf in lfs if (kept := roster.enter(lf))]
    for lf in new:
        _check_meant(lf, corpus)
    if columns := [lf for lf in new if lf.column]:
        others = [*present, *(lf for lf in new if not lf.column)]
        _check_strays(columns, others, corpus, named)
    return list(_with_ids(new, {lf.id for lf in present}))


def edited_lf(lf: LF, changes: dict[str, Any], present: Sequence[LF], corpus: Corpus) -> LF:
    """The one of `present` that `lf` stands for, with `changes`. See `Project.edit_lf`."""
    require(lf, LF, "The labeling function to edit", "Find it with project.lf(name).")
    if unknown := changes.keys() - ({field.name for field in fields(LF)} - {"id"}):
        raise InputError(f"A labeling function has no {spelled(sorted(unknown))} to change.")
    current = next((other for other in present if other.id == lf.id), None)
    wanted = replace(lf, **changes)
    if current is None or any(
        getattr(current, key) not in (getattr(lf, key), getattr(wanted, key)) for key in changes
    ):
        raise InputError(
            f"The labeling function {lf.name!r} has been changed or deleted in the meantime. "
            "Look at it again, then repeat your edit."
        )
    if current.name == current.pattern == changes.get("name", current.name):
        changes = changes | {"name": ""}
    edited = replace(current, **changes)
    if edited.pattern != current.pattern:
        _check_meant(edited, corpus)
    return edited


def check_no_votes_against(lfs: Sequence[LF], tags: Sequence[str], known: Sequence[str]) -> None:
    """Refuse an LF for "not card" beside the tag "card", unless that is a `known` tag itself."""
    denied = {class_key(rest_of(tag)): tag for tag in tags}
    for lf in lfs:
        if (tag := denied.get(class_key(lf.label))) and not is_among(lf.label, known):
            raise InputError(
                f"With several labels a row, a rule can only give a tag, so none can vote for "
                f"{lf.label!r}. Add the exception to the rules for {tag!r} with AND NOT."
            )


def _with_ids(lfs: Iterable[LF], taken: set[str]) -> Iterator[LF]:
    """An id follows from the LF's content, so that equal edits give equal projects."""
    for lf in lfs:
        new_id = digest(lf.name, lf.pattern, lf.column)[:8]
        while new_id in taken:
            new_id = digest(new_id)[:8]
        taken.add(new_id)
        yield replace(lf, id=new_id)


def one_tag_each(lfs: Iterable[LF], tags: Sequence[str]) -> Iterator[LF]:
    """An LF for ``card|account`` as one for each, unless that is the name of one of `tags`."""
    for lf in lfs:
        if "|" not in lf.label.strip("|") or find_class(lf.label, tags) is not None:
            yield lf
            continue
        for tag in sorted_classes((), first=lf.label.split("|")):
            yield replace(lf, label=tag, name=f"{lf.name} ({tag})")


def _check_meant(lf: LF, corpus: Corpus) -> None:
    """Refuse a new or changed pattern that cannot be what was meant."""
    try:
        if lf.column is None:
            check_written(lf.pattern, corpus)
    except PatternError as error:
        raise about_lf(error, lf) from None


def check_written(pattern: str, corpus: Corpus) -> None:
    """Raise `PatternError`, with the mended rule if there is one, for a mistake in a pattern."""
    columns = [name for name in corpus.table.column_names if name != corpus.columns.text]
    check_pattern(pattern, columns, lambda part: len(matches_of(corpus, part)))


def doubtful_votes(
    lfs: Sequence[LF], others: Sequence[LF], corpus: Corpus, named: Sequence[str] = ()
) -> dict[str, str | None]:
    """The values in these LFs' columns that are probably no class: see `stray_values`."""
    known = sorted_classes(
        [*corpus.classes, *corpus.class_order, *named, *classes_of(others, corpus)],
        first=corpus.class_order,
    )
    counts: Counter[str] = Counter()
    stated = [name for lf in lfs for name in (*lf.numbering, *dict(lf.renamed).values()) if name]
    for lf in lfs:
        cells, codes = cells_of(corpus.table, lf)
        for name, n in zip(cell_classes(lf, cells, known), np.bincount(codes), strict=True):
            counts[name] += int(n)
    del counts[""]
    is_settled = bool(corpus.classes) or len({*named, *corpus.class_order}) > 1
    return stray_values(counts, known if corpus.classes else (*known, *stated), is_settled)


def _check_strays(
    lfs: Sequence[LF], others: Sequence[LF], corpus: Corpus, named: Sequence[str]
) -> None:
    strays = doubtful_votes(lfs, others, corpus, named)
    for lf in lfs if strays else ():
        if own := [cell for cell in cells_of(corpus.table, lf)[0] if cell in strays]:
            guesses = [f"{cell[:40]!r} may mean {strays[cell]!r}" for cell in own if strays[cell]]
            raise InputError(
                f"The column {lf.column!r} holds {spelled(own)}, which may be no class"
                f"{f' ({guesses[0]})' if guesses else ''}. {HOW_TO_MAP}"
            )


def numbered(lfs: Sequence[LF], corpus: Corpus, classes: tuple[str, ...]) -> list[LF]:
    """Fix what columns of class indices mean, so that a class added later cannot shift them.

    Refuses columns that, by the gold labels, use another coding or order.
    """
    unstated = {lf.column for lf in lfs if _holds_numbers(lf, corpus)}
    are_names = any(map(NUMBER.fullmatch, classes))
    if not unstated or len(classes) < 2:
        return list(lfs)
    columns = (column_votes(corpus.table, lf, classes) for lf in lfs if lf.column in unstated)
    check_coding(
        vote_tables(columns, gold_in(classes, corpus), len(classes)),
        classes,
        f"The votes in {spelled(sorted(map(str, unstated)))}",
        coding="" if "-1" in classes else HOW_TO_MAP,
        order="" if are_names else HOW_TO_MAP,
    )
    numbering = () if are_names else classes
    return [replace(lf, numbering=numbering) if lf.column in unstated else lf for lf in lfs]


def _holds_numbers(lf: LF, corpus: Corpus) -> bool:
    """Whether an LF's votes are whole numbers, with nothing yet to say what they stand for."""
    if not lf.column or lf.numbering:
        return False
    names = set(map(class_key, cell_classes(lf, cells_of(corpus.table, lf)[0]))) - ABSTENTIONS
    return bool(names) and all(map(str.isdecimal, names))
