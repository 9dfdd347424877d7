"""Which rows of a new file are rows that a project has already."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wscore.corpus.cells import TEXT, as_text
from wscore.corpus.columns import find_column, name_words
from wscore.corpus.corpus import Corpus
from wscore.errors import InputError

UNMATCHED = -1


def match(old: pa.Array, new: pa.Array) -> np.ndarray:
    """(n_new,) the position in `old` of each value of `new`, or -1. A null matches nothing.

    Repeats are paired in their order, so no position is used twice.

    >>> match(pa.array(["a", "b", "a"]), pa.array(["a", "c", "a", "a"])).tolist()
    [0, -1, 2, -1]
    """
    both = pa.concat_arrays([old, new]).dictionary_encode()
    codes = both.indices.fill_null(UNMATCHED).to_numpy().astype(np.int64)
    ours, theirs = (
        np.where(part < 0, UNMATCHED, part * len(both) + _n_earlier(part))
        for part in np.split(codes, [len(old)])
    )
    found = pc.index_in(theirs, pa.array(ours)).fill_null(UNMATCHED).to_numpy()
    return np.where(theirs == UNMATCHED, UNMATCHED, found)


def match_rest(found: np.ndarray, old: pa.Array, new: pa.Array) -> np.ndarray:
    """`found`, with the rows that it leaves over on both sides matched by these values."""
    if not len(waiting := np.flatnonzero(found == UNMATCHED)):
        return found
    free = np.setdiff1d(np.arange(len(old)), found)
    more = match(old.take(free), new.take(waiting))
    found = found.copy()
    found[waiting] = np.append(free, UNMATCHED)[more]
    return found


def match_tables(
    old: pa.Table, new: pa.Table, id_column: str | None, compared: list[str], id_is_final: bool
) -> np.ndarray:
    """(n_new,) each new row's position in `old`, or -1: by id, and then by the `compared` columns.

    If `id_is_final`, two rows with different ids are different rows, whatever else they share.
    """
    ours, theirs = _row_keys(old, compared), _row_keys(new, compared)
    if not id_column:
        return match(ours, theirs)
    new_ids = _ids(new, id_column, "the new file")
    found = match(_ids(old, id_column, "the project"), new_ids)
    if id_is_final:
        theirs = pc.if_else(new_ids.is_null(), theirs, None)
    return match_rest(found, ours, theirs)


def rows_differ(old: pa.Table, new: pa.Table, names: Sequence[str]) -> np.ndarray:
    """(n_rows,) whether two tables differ in these columns. One that `old` lacks is empty."""
    differs = np.zeros(len(new), bool)
    for name in names:
        before = as_text(old[name]) if name in old.column_names else ""
        differs |= pc.not_equal(as_text(new[name]), before).to_numpy(zero_copy_only=False)
    return differs


def _row_keys(table: pa.Table, names: Sequence[str]) -> pa.Array:
    """A value for each row that is equal where these columns are."""
    cells = [as_text(table[name]) for name in names]
    return (
        cells[0] if len(cells) == 1 else pc.binary_join_element_wise(*cells, pa.scalar("\0", TEXT))
    )


def _ids(table: pa.Table, column: str, what: str) -> pa.Array:
    """A column's ids, null where it is empty. Refused if two rows of `what` share one."""
    try:
        cells = pc.utf8_trim_whitespace(as_text(table[find_column(table, column)]))
    except InputError as error:
        raise InputError(f"The id column must be in {what} too. {error}") from None
    cells = pc.if_else(pc.equal(cells, ""), None, cells)
    counts = cells.drop_null().value_counts()
    if len(repeated := counts.field("values").filter(pc.greater(counts.field("counts"), 1))):
        raise InputError(
            f"Several rows of {what} have {repeated[0].as_py()[:40]!r} in the column {column!r}, "
            "so it does not identify them. Choose another id column, or match rows by their text."
        )
    return cells


def id_columns(old: Corpus, new: Corpus) -> list[str]:
    """The columns that tell the rows apart in both corpora, the likeliest id first."""
    agreement = _agreements(old, new)
    return sorted(agreement, key=lambda name: (-agreement[name], "id" not in name_words(name)))


def guess_id_column(old: Corpus, new: Corpus) -> str | None:
    """A column named as an id, unless most rows that it pairs have different texts.

    That would be a count of rows that starts again in each file.
    """
    agreement = _agreements(old, new)
    named = [name for name in agreement if "id" in name_words(name) and agreement[name] >= 0.5]
    return max(named, key=agreement.__getitem__, default=None)


def _agreements(old: Corpus, new: Corpus) -> dict[str, float]:
    """For each possible id column, the share of the rows that it pairs whose texts are equal."""
    ours, theirs, shares = old.source_table, new.source_table, {}
    roles = {*old.columns.names, *new.columns.names}
    for name in (name for name in ours.column_names if name not in roles):
        try:
            old_ids, new_ids = _ids(ours, name, "the project"), _ids(theirs, name, "the file")
        except InputError:
            continue
        if 2 * old_ids.null_count < len(old_ids) and 2 * new_ids.null_count < len(new_ids):
            found = match(old_ids, new_ids)
            rows = np.flatnonzero(found != UNMATCHED)
            same = pc.equal(old.texts.take(found[rows]), new.texts.take(rows))
            shares[name] = same.true_count / len(rows) if len(rows) else 0.5
    return shares


def _n_earlier(codes: np.ndarray) -> np.ndarray:
    """How many times each value has occurred before."""
    order = np.argsort(codes, kind="stable")
    ordered, counts = codes[order], np.empty(len(codes), np.int64)
    counts[order] = np.arange(len(codes)) - ordered.searchsorted(ordered)
    return counts
