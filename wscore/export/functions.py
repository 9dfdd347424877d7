"""Running a project's Python labeling functions again, on new texts."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from wscore.corpus.classes import class_column
from wscore.corpus.columns import find_column
from wscore.errors import InputError, is_list
from wscore.formats import spelled
from wscore.lfs.external import function_columns
from wscore.lfs.lf import LF
from wscore.votes import ABSTAIN

Function = Callable[[Any], Any]
Functions = Iterable[Function] | Mapping[str, Function]


def matched_functions(functions: Functions, lfs: Sequence[LF]) -> dict[str, Function]:
    """Each function under the name of the LF that holds its votes."""
    if not is_list(functions):
        raise InputError("Give the labeling functions as a list, even if there is only one.")
    given = list(functions.values() if isinstance(functions, Mapping) else functions)
    if not given:
        return {}
    own_names = function_columns(pa.table({"text": pa.nulls(0)}), "text", given, ())
    voters = [lf for lf in lfs if lf.column]
    by_name = {lf.column: lf.name for lf in voters} | {lf.name: lf.name for lf in voters}
    names = list(functions if isinstance(functions, Mapping) else own_names)
    if strays := [str(name) for name in names if name not in by_name]:
        raise InputError(
            f"No enabled labeling function holds the votes of {spelled(strays)}. Those that hold "
            f"votes are {spelled(lf.name for lf in voters) or 'none'}. Leave it out, or state the "
            "match in a dict: {name: function}."
        )
    return {by_name[name]: function for name, function in zip(names, given, strict=True)}


def with_function_votes(
    table: pa.Table,
    text_column: str,
    functions: Mapping[str, Function],
    lfs: Sequence[LF],
    classes: Sequence[str],
) -> pa.Table:
    """The table with each function's votes in the column that its LF reads."""
    by_order: dict[Sequence[str], list[LF]] = {}
    for lf in (lf for lf in lfs if lf.name in functions):
        by_order.setdefault(lf.numbering or tuple(classes), []).append(lf)
    added = {}
    for order, group in by_order.items():
        columns = function_columns(table, text_column, [functions[lf.name] for lf in group], order)
        for lf, column in zip(group, columns.values(), strict=True):
            indices = np.full(table.num_rows, ABSTAIN, np.int16)
            indices[column.rows] = column.classes
            added[lf.column] = class_column(indices, order)
    table = table.drop_columns([name for name in added if name in table.column_names])
    for name, cells in added.items():
        table = table.append_column(name, cells)
    return table


def with_numbering(lf: LF, table: pa.Table, classes: Sequence[str]) -> LF:
    """The LF, knowing the class that each number from its function stands for.

    Projects of format 1 kept that order only in the categories of the function's column.
    """
    if not lf.column or lf.numbering:
        return lf
    column = table[find_column(table, lf.column)]
    if not pa.types.is_dictionary(column.type) or not column.num_chunks:
        return lf
    order = tuple(column.chunk(0).dictionary.to_pylist())
    return replace(lf, numbering=order) if len(order) > 1 and set(order) <= set(classes) else lf
