"""Adding to a project's texts, replacing them, and attaching a test file.

The LFs, dependencies and settings stay, and the hand labels follow their rows.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wscore.corpus.cells import as_text, stack_tables
from wscore.corpus.columns import Columns, find_column
from wscore.corpus.corpus import Corpus
from wscore.errors import InputError, require
from wscore.formats import counted, quoted, spelled
from wscore.lfs.apply import columns_read
from wscore.project.column_matching import merged_roles, renamed_like
from wscore.project.names import is_among
from wscore.project.project import Project
from wscore.project.row_matching import UNMATCHED, match, match_tables, rows_differ
from wscore.project.text_change import TextChange, follow_labels


def add_texts(project: Project, corpus: Corpus, id_column: str | None = None) -> TextChange:
    """Append the rows of `corpus` that the project lacks, and update those that it has.

    A row is one that the project has if its `id_column` is equal. With none, its text and its other
    columns must be, apart from the gold label and the split.
    """
    _check(project, corpus, id_column)
    old, own = project.corpus, corpus.columns
    # A column to which the project gives no role has none in the new rows either.
    plain = set(old.source_table.column_names) - set(old.columns.names)
    label, split = (None if name in plain else name for name in (own.label, own.split))
    own = replace(own, label=label, split=split)
    columns = merged_roles(old.columns, own, taken=old.table.column_names)
    ours, theirs = _main_rows(project), renamed_like(corpus.table, own, columns, old.table)
    gold = columns.label if columns.label in theirs.column_names else None
    _check_shared_classes(old, Corpus(theirs, replace(columns, label=gold, split=None)))
    shared = [name for name in theirs.column_names if name in ours.column_names]
    compared = [name for name in shared if name not in (columns.label, columns.split)]
    found = match_tables(ours, theirs, id_column, compared, id_is_final=True)

    # Rows are picked from the two tables, one above the other.
    both, is_new = stack_tables([ours, theirs]), found == UNMATCHED
    kept = np.concatenate([np.arange(len(ours)), len(ours) + np.flatnonzero(is_new)])
    updated = kept.copy()
    updated[found[~is_new]] = len(ours) + np.flatnonzero(~is_new)
    texts = both.select([columns.text])
    rewritten = rows_differ(texts.take(kept), texts.take(updated), [columns.text])
    cells, votes = [], _vote_columns(project)
    for name, column in zip(both.column_names, both.columns, strict=True):
        rows = updated if name in theirs.column_names else kept
        if name in (columns.label, columns.split):  # an empty cell erases nothing
            rows = np.where(_is_empty(column)[rows], kept, rows)
        stale = name not in theirs.column_names and name in votes
        cells.append(column.take(pa.array(rows, mask=rewritten & stale)))
    table = pa.table(cells, schema=both.schema)

    n_changed = int(rows_differ(ours, table.slice(0, len(ours)), table.column_names).sum())
    notes = _notes_on_columns(project, theirs)
    return _change(project, table, columns, old.name, np.arange(len(ours)), found, n_changed, notes)


def replace_texts(project: Project, corpus: Corpus, id_column: str | None = None) -> TextChange:
    """Put `corpus` in place of the project's texts. A test file stays.

    Rows are matched by `id_column`, and otherwise by equal text. If the new file lacks the gold
    labels or a column that an LF reads, the matched rows keep theirs.
    """
    _check(project, corpus, id_column)
    old, table = project.corpus, corpus.table
    columns = merged_roles(
        corpus.columns, replace(old.columns, split=None), taken=table.column_names
    )
    ours = renamed_like(_main_rows(project), old.columns, columns, table)
    found = match_tables(ours, table, id_column, [columns.text], id_is_final=False)
    rows = np.flatnonzero(found != UNMATCHED)
    before, after = ours.take(found[rows]), table.take(rows)
    shared = [name for name in table.column_names if name in ours.column_names]
    n_changed = int(rows_differ(before, after, shared).sum())
    rewritten = np.zeros(len(table), bool)
    rewritten[rows] = rows_differ(before, after, [columns.text])

    notes = _notes_on_columns(project, table)
    if columns.label in ours.column_names and columns.label not in table.column_names:
        notes.append("The file has no gold labels, so the rows that stay keep those they had.")
    votes = _vote_columns(project)
    for name in dict.fromkeys([columns.label, *_read_columns(project)]):
        if name in ours.column_names and name not in table.column_names:
            empty = (found == UNMATCHED) | (rewritten & (name in votes))
            table = table.append_column(
                ours.field(name), ours[name].take(pa.array(found, mask=empty))
            )
    moves = np.full(len(ours), UNMATCHED)
    moves[found[rows]] = rows
    return _change(project, table, columns, corpus.name, moves, found, n_changed, notes)


def attach_test(project: Project, corpus: Corpus) -> TextChange:
    """Score the project on the rows of `corpus` from now on, in place of any earlier test rows."""
    _check(project, corpus, None)
    if not corpus.classes:
        raise InputError("A test file needs gold labels. Choose the column that holds them.")
    old, main = project.corpus, _main_rows(project)
    columns = merged_roles(old.columns, corpus.columns, taken=old.table.column_names)
    columns = replace(columns, split=None)
    test = renamed_like(corpus.table, corpus.columns, columns, old.table)
    _check_shared_classes(old, Corpus(test, columns))
    new = _joined(main, test, columns, old.name)

    n_main = len(main)
    found = match(old.texts[n_main:], corpus.texts)
    rows = np.flatnonzero(found != UNMATCHED)
    moves = np.concatenate([np.arange(n_main), np.full(old.n_rows - n_main, UNMATCHED)])
    moves[n_main + found[rows]] = n_main + rows
    shared = [name for name in test.column_names if name in old.table.column_names]
    n_changed = int(
        rows_differ(old.table.take(n_main + found[rows]), test.take(rows), shared).sum()
    )
    notes = _notes_on_columns(project, test)
    if n_freed := int(old.held_out[:n_main].sum()):
        notes.append(f"The {counted(n_freed, 'row')} held out until now will train the models.")
    if n_seen := pc.is_in(corpus.texts, old.texts[:n_main]).true_count:
        seen = counted(n_seen, "test row")
        notes.append(f"Training rows have the text of {seen} too, which may flatter the scores.")
    return _account(project, new, moves, found, n_changed, notes)


def _check(project: Project, corpus: Corpus, id_column: str | None) -> None:
    require(project, Project, "The first argument")
    require(corpus, Corpus, "The new texts", "Read them with load_corpus.")
    require("" if id_column is None else id_column, str, "id_column")
    if corpus.source:
        raise InputError("Give one file at a time: first the texts, and then the test file.")


def _check_shared_classes(old: Corpus, new: Corpus) -> None:
    if (
        len(old.classes) > 1
        and len(new.classes) > 1
        and not any(is_among(name, old.classes) for name in new.classes)
    ):
        raise InputError(
            f"The project's gold labels are {spelled(old.classes)}, but the file's are "
            f"{spelled(new.classes)}. Use the same class names in both, or choose no gold column."
        )


def _main_rows(project: Project) -> pa.Table:
    """The rows before a test file's, with their own columns and those that LFs read."""
    corpus = project.corpus
    names = dict.fromkeys([*corpus.source_table.column_names, *_read_columns(project)])
    return corpus.table.slice(0, corpus.n_source_rows).select(list(names))


def _read_columns(project: Project) -> list[str]:
    """The columns that the project's LFs read."""
    table = project.corpus.table
    return [find_column(table, name) for lf in project.lfs for name in columns_read(lf)]


def _vote_columns(project: Project) -> set[str]:
    """The columns whose cells judge a text, and so do not hold once it is rewritten."""
    return set(_read_columns(replace(project, lfs=tuple(lf for lf in project.lfs if lf.column))))


def _notes_on_columns(project: Project, table: pa.Table) -> list[str]:
    needed = dict.fromkeys(_read_columns(project))
    missing = [name for name in needed if not is_among(name, table.column_names)]
    note = f"Labeling functions read {quoted(missing, 'and')}, which the file lacks."
    return [f"{note} Its new rows will be empty there."] if missing else []


def _is_empty(column: pa.ChunkedArray) -> np.ndarray:
    return pc.equal(pc.utf8_trim_whitespace(as_text(column)), "").to_numpy(zero_copy_only=False)


def _joined(main: pa.Table, test: pa.Table, columns: Columns, name: str) -> Corpus:
    source = (len(main), tuple(main.column_names))
    return Corpus(stack_tables([main, test]), replace(columns, split=None), name, source=source)


def _change(
    project: Project,
    main: pa.Table,
    columns: Columns,
    name: str,
    moves: np.ndarray,
    found: np.ndarray,
    n_changed: int,
    notes: list[str],
) -> TextChange:
    """The change to these `main` rows, which the project's test rows follow as before."""
    old = project.corpus
    if not old.source:
        return _account(project, Corpus(main, columns, name), moves, found, n_changed, notes)
    test = old.table.slice(old.n_source_rows)
    filled = [name for name in test.column_names if test[name].null_count < len(test)]
    test = renamed_like(test.select(filled), old.columns, columns, main)
    moves = np.concatenate([moves, len(main) + np.arange(len(test))])
    return _account(project, _joined(main, test, columns, name), moves, found, n_changed, notes)


def _account(
    project: Project,
    corpus: Corpus,
    moves: np.ndarray,
    found: np.ndarray,
    n_changed: int,
    notes: list[str],
) -> TextChange:
    """`moves` has each old row's new position, and `found` each of the file's rows' old one."""
    if corpus == project.corpus:
        corpus = project.corpus
    labels, lost, remarks = follow_labels(project, corpus, moves)
    changed = replace(project.ready_for(corpus.classes), own_labels=()).with_corpus(corpus)
    changed = replace(changed, own_labels=labels).checked()
    if added := [name for name in changed.known_classes if not is_among(name, project.classes)]:
        remarks.append(f"The file brings new classes: {quoted(added, 'and')}.")
    n_new = int((found == UNMATCHED).sum())
    if n_new and not corpus.source and any(own.sampled for own in labels):
        remarks.append(
            "Your random sample has none of the new rows, so scores leave them out so far."
        )
    n_same, n_gone = len(found) - n_new - n_changed, int((moves == UNMATCHED).sum())
    return TextChange(changed, n_new, n_changed, n_same, n_gone, lost, (*notes, *remarks))
