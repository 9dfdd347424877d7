"""Conditions on a text's length and on other columns."""

import operator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wscore.corpus.cells import as_text
from wscore.corpus.classes import NUMBER
from wscore.corpus.columns import find_column
from wscore.corpus.index import TokenIndex
from wscore.errors import InputError
from wscore.lfs.syntax import DATE, Compare, Length

_OPERATORS = {
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_EXACT_FLOATS = 2**53


def length_mask(length: Length, index: TokenIndex) -> np.ndarray:
    """(n_rows,) whether each text's length meets the condition. Symbols are not words."""
    if length.unit == "WORDS":
        lengths = np.diff(index.words_before(index.offsets))
    else:
        lengths = pc.utf8_length(index.texts).to_numpy()
    return _OPERATORS[length.operator](lengths, length.value)


def compare_mask(compare: Compare, table: pa.Table | None) -> np.ndarray:
    """(n_rows,) whether each cell meets the condition.

    Cells are judged one by one as text, so the answer does not depend on the file's format or on
    which rows are read together.
    """
    encoded = column_cells(table, compare.column).dictionary_encode()
    cells = pc.utf8_trim_whitespace(encoded.dictionary)
    holds, value = _OPERATORS[compare.operator], compare.value
    ordered = compare.operator[0] in "<>"
    # Long identifiers that differ can round to one float, so they are compared as text.
    if NUMBER.fullmatch(value) and (ordered or abs(float(value)) < _EXACT_FLOATS):
        numbers = _shaped_like(cells, f"^(?:{NUMBER.pattern})$").cast(pa.float64())
        met = holds(numbers.to_numpy(zero_copy_only=False), float(value))
    elif DATE.fullmatch(value):
        dates = pc.utf8_slice_codeunits(_shaped_like(cells, r"^\d{4}-\d\d"), 0, len(value))
        met = holds(np.array(dates.fill_null(""), str), value)
        met &= np.array(dates.is_valid()) | (compare.operator == "!=")
    else:
        same = pc.equal(_caseless(cells), _caseless(pa.scalar(value, cells.type)))
        met = holds(np.array(same), True)
    return met[encoded.indices.to_numpy()]


def column_cells(table: pa.Table | None, name: str) -> pa.Array:
    """The cells, as text, of the column that a pattern names."""
    if table is None:
        raise InputError(f"A pattern reads the column {name!r}, but there is only text here.")
    return as_text(table[find_column(table, name)])


def _shaped_like(cells: pa.Array, expression: str) -> pa.Array:
    return pc.if_else(pc.match_substring_regex(cells, expression), cells, None)


def _caseless(cells: pa.Array | pa.Scalar) -> pa.Array | pa.Scalar:
    return pc.utf8_lower(pc.utf8_normalize(cells, "NFKD"))
