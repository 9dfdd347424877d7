"""A project's rules, dependencies and votes, in forms that other tools read."""

from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa

from wscore import limits
from wscore.export.writers import write_table
from wscore.project.evaluation import Evaluation, require_evaluation
from wscore.project.ranking import leaders, value_table

_KEY = ["lf_j", "lf_k", "factor"]
_CELLS_AT_A_TIME = 2**20
_CELLS_A_PAIR = 45  # ten columns, in five rows for one order of the pair and four for the other


def chosen_table(evaluation: Evaluation) -> pd.DataFrame:
    """The dependencies that are on, with their fitted `weight` if the model gives them one."""
    model = evaluation.model
    weights = dict(zip(model.dependencies_, model.dependency_weights_, strict=True))
    chosen = evaluation.project.dependencies
    rows = [(*vars(one).values(), weights.get(one, np.nan)) for one in chosen]
    return pd.DataFrame(rows, columns=[*_KEY, "weight"]).astype({"weight": float})


def dependency_table(evaluation: Evaluation) -> pd.DataFrame:
    """The whole ranking by v, with `on` and the fitted `weight` for the chosen dependencies."""
    require_evaluation(evaluation)
    if evaluation.project.multi_label:
        by_tag = {tag: dependency_table(evaluation.for_tag(tag)) for tag in evaluation.classes}
        return pd.concat(by_tag, names=["tag"]).reset_index("tag").reset_index(drop=True)
    as_text = dict.fromkeys(_KEY, "str")
    ranking = value_table(evaluation).astype(as_text | {"twin": "str"})
    table = ranking.merge(chosen_table(evaluation).astype(as_text), "outer", _KEY, indicator="on")
    table["on"] = table["on"] != "left_only"
    return table.sort_values("value", ascending=False, kind="stable", ignore_index=True)


def write_dependencies(evaluation: Evaluation, stream: IO[bytes]) -> None:
    """`dependency_table` as a CSV file, if it is within the limits on a table."""
    parts = evaluation.tags if evaluation.project.multi_label else [evaluation]
    n_cells = sum(leaders(part).n_pairs for part in parts) * _CELLS_A_PAIR
    what = "cells in the table of all dependencies"
    limits.check_limit(n_cells, limits.in_force.cells, what, "Turn off some labeling functions.")
    write_table(pa.table(dependency_table(evaluation)), "csv", stream)


def write_matrix(evaluation: Evaluation, stream: IO[bytes]) -> None:
    """The votes as a .npy file in which -1 abstains.

    Rows are as in the labels, LFs as in their list, and classes as in the project's `classes`.
    """
    votes, n_rows = evaluation.votes, evaluation.corpus.n_source_rows
    limits.check_shape(n_rows, votes.n_lfs, "the label matrix")
    header = {"descr": "<i2", "fortran_order": False, "shape": (n_rows, votes.n_lfs)}
    np.lib.format.write_array_header_1_0(stream, header)
    step = max(_CELLS_AT_A_TIME // max(votes.n_lfs, 1), 1)
    for start in range(0, n_rows, step):
        part = votes.take(slice(start, min(start + step, n_rows))).to_snorkel()
        stream.write(part.astype("<i2").tobytes())
