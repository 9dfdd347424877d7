"""A glimpse of labeled rows, with the label and the text first."""

import numpy as np
import pyarrow as pa

from wscore.export.cells import text_cells
from wscore.ui.tables import sample_grid


def draw_labeled_rows(
    labeled: pa.Table, source: pa.Table, text: str, height: int, **rows: np.ndarray
) -> None:
    """`labeled` is `source` with columns added. `rows` are as in `sample_grid`."""
    names = labeled.column_names
    text, added = names[source.column_names.index(text)], names[source.num_columns :]
    first = ["predicted", "confidence", text]
    if pa.types.is_list(labeled["predicted"].type):
        first = [text, "predicted", "confidence"]  # a list of tags would push the text out of sight
    for at, field in enumerate(labeled.schema):
        if at >= source.num_columns and pa.types.is_list(field.type):
            labeled = labeled.set_column(at, field.name, text_cells(labeled[at], field))
    sample_grid(labeled, [*first, "final_label", *added], text, height, **rows)
