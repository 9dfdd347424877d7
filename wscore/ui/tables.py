"""A glimpse of a large table, and of how its rows divide among the classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import streamlit as st
from markupsafe import Markup

from wscore.corpus.cells import as_text, is_number
from wscore.ui.actions import rows_link
from wscore.ui.markup import chip, join, tag

_ROWS, _COLUMNS, _CHARACTERS, _CLASSES = 100, 30, 500, 20
_ROW_HEIGHT = 35


def sample_grid(
    table: pa.Table,
    first: Sequence[str],
    text: str,
    height: int,
    hidden: np.ndarray | None = None,
    numbers: np.ndarray | None = None,
) -> None:
    """Rows from all over the table, which may be sorted, with the columns `first` leading.

    `hidden` rows, such as those kept back for the final score, are never shown. `numbers` are what
    the rows are called, if not their positions from 1.
    """
    names = list(dict.fromkeys([*first, *table.column_names]))[:_COLUMNS]
    rows = np.setdiff1d(np.arange(table.num_rows), [] if hidden is None else hidden, True)
    rows = rows[_spread(len(rows))]
    cells = [
        column
        if is_number(column.type)
        else pc.utf8_slice_codeunits(as_text(column), 0, _CHARACTERS)
        for column in table.select(names).take(rows).columns
    ]
    frame = pa.table(cells, names=names).to_pandas(types_mapper=pd.ArrowDtype)
    shown = frame.set_axis(pd.Index(rows + 1 if numbers is None else numbers[rows], name="Row"))
    # Beside other columns a long text is cut short, so that it does not push them out of sight.
    widths = {text: st.column_config.Column(width=320)} if len(names) > 3 else None
    height = min(height, _ROW_HEIGHT * (len(rows) + 1) + 2)
    st.dataframe(shown, height=height, column_config=widths)


def class_counts(
    names: Sequence[str],
    counts: np.ndarray,
    classes: Sequence[str],
    link: str = "",
    among: str | None = None,
) -> Markup:
    """Each class in its colour, with its count. `link` is the filter that finds a class's rows."""
    parts = []
    for name, count in zip(names[:_CLASSES], counts, strict=False):
        figure = rows_link(f"{count:,}", among=among, **{link: name}) if link else f"{count:,}"
        parts.append(tag("span", chip(name, name, classes), " ", figure, css="class-count"))
    if len(names) > _CLASSES:
        parts.append(tag("span", f"and {len(names) - _CLASSES} more classes", css="class-count"))
    return join(parts)


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """``table.to_dict("records")``, which is several times slower for a page of rows."""
    names = table.columns.tolist()
    return [dict(zip(names, row, strict=True)) for row in table.to_numpy(object).tolist()]


def _spread(n_rows: int) -> np.ndarray:
    """All of a few rows. Of many, a sample in which each screenful spans the whole table."""
    if n_rows <= _ROWS:
        return np.arange(n_rows)
    return np.linspace(0, n_rows - 1, _ROWS).astype(int).reshape(10, -1).T.ravel()
