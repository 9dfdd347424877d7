"""What must hold for labeling functions to enter a project, so that it can always be evaluated."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from wscore import limits
from wscore.corpus.classes import class_key, find_class, sorted_classes
from wscore.corpus.corpus import Corpus
from wscore.errors import InputError
from wscore.lfs.apply import check_labels, columns_read
from wscore.lfs.columns import cells_of, column_classes, confidences
from wscore.lfs.lf import LF
from wscore.project.cache import stage
from wscore.project.matching import check_blind, column_of
from wscore.votes import ABSTAIN


def check_lfs(
    lfs: Sequence[LF], changed: Sequence[LF], corpus: Corpus, classes: Sequence[str]
) -> None:
    """Refuse repeated names among `lfs`, and a bad class, pattern or column among `changed`."""
    limits.check_limit(len(classes), limits.MAX_CLASSES, "classes")
    for name, count in Counter(lf.name for lf in lfs).items():
        if count > 1:
            raise InputError(f"There is already a labeling function named {name!r}. Rename one.")
    for lf in changed:
        if lf.column is None and not lf.label.strip():
            raise InputError(f"The labeling function {lf.name!r} needs a class to vote for.")
    check_labels(changed, classes)
    for lf in changed:
        check_blind(columns_read(lf), corpus)
        if lf.confidence:
            confidences(corpus.table, lf.confidence)
        if not lf.needs_embeddings:  # a project opens even where its model is missing
            column_of(lf, corpus, tuple(classes))


def classes_of(lfs: Iterable[LF], corpus: Corpus) -> tuple[str, ...]:
    """The classes that these LFs vote for."""
    labels: dict[str, None] = {}
    for lf in lfs:
        own = _column_classes(replace(lf, name="", id=""), corpus) if lf.column else [lf.label]
        labels |= dict.fromkeys(own)
    return sorted_classes(label for label in labels if label.strip())


def map_classes(lfs: Iterable[LF], mapping: Mapping[str, str]) -> list[LF]:
    """The same LFs, voting for ``mapping[label]``. In a column of votes, "" abstains."""
    by_key = {class_key(old): new for old, new in mapping.items()}

    def mapped(lf: LF) -> LF:
        if lf.column is None:
            return replace(lf, label=by_key.get(class_key(lf.label), lf.label))
        taken = {class_key(value) for value, _ in lf.renamed}
        kept = [(value, by_key.get(class_key(label), label)) for value, label in lf.renamed]
        added = [(old, new) for old, new in mapping.items() if class_key(old) not in taken]
        return replace(lf, renamed=(*kept, *added))

    return list(map(mapped, lfs))


def gold_in(classes: Sequence[str], corpus: Corpus) -> np.ndarray:
    """(n_rows,) each row's gold label as a position in `classes`, or -1."""
    positions = [find_class(name, classes) for name in corpus.classes]
    return np.array([ABSTAIN if at is None else at for at in (*positions, None)])[corpus.gold]


@stage(megabytes=32)
def _column_classes(lf: LF, corpus: Corpus) -> tuple[str, ...]:
    return column_classes(lf, cells_of(corpus.table, lf)[0])
