"""Snorkel label matrices in files: .npy, .npz (dense or sparse), or a table."""

import re
from numbers import Integral
from tokenize import TokenError
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from wscore import limits
from wscore.corpus.cells import as_text, distinct_cells
from wscore.corpus.classes import NUMBER, class_key
from wscore.corpus.layout import Choices
from wscore.corpus.opening import ZIP_MAGIC, File, as_file, is_file, open_zip, reading
from wscore.corpus.table import read_table
from wscore.errors import InputError, true_or_false
from wscore.formats import spelled
from wscore.votes import ABSTAIN, Column, Votes

_SPLIT_ARRAYS = ("L_train", "L_valid", "L_dev", "L_test")
_NOT_VOTES = frozenset(
    {"id", "index", "unnamed: 0", "text", "label", "gold", "y", "split", "notes", "remarks"}
)


def read_label_matrix(
    source: Any,
    name: str | None = None,
    *,
    n_rows: int | None = None,
    zero_abstains: bool | None = None,
) -> Votes:
    """Read an (n_rows, n_lfs) matrix of class indices in which -1 abstains.

    Parameters
    ----------
    n_rows
        Picks the matrix with this many rows from an .npz file that holds several. Otherwise
        `L_train`, `L_valid` and `L_test` are joined in that order.
    zero_abstains
        Whether 0 abstains and classes count from 1. A sparse matrix with no -1 needs an answer.
    """
    if not is_file(source):
        raise InputError(
            f"This reads a file, not {type(source).__name__}. For an array or a DataFrame, use "
            "Votes.from_snorkel(L)."
        )
    if not isinstance(name, str | None) or not isinstance(n_rows, Integral | None):
        raise InputError("`name` must be text, and `n_rows` a whole number.")
    if zero_abstains is not None:
        zero_abstains = true_or_false(zero_abstains, "`zero_abstains`")
    file = as_file(source, name)
    names = None
    with reading(file.name):
        if _is_numpy(file):
            matrix = _load_arrays(file, n_rows)
        else:
            matrix, names = _table_matrix(file)
    if matrix.ndim != 2 or 0 in matrix.shape or matrix.dtype.kind not in "iuf":
        raise InputError(
            f"{file.name} holds {matrix.dtype.name} values of shape {matrix.shape}, but a label "
            "matrix holds whole numbers, with a row for each text and a column for each LF."
        )
    limits.check_limit(matrix.shape[1], limits.MAX_LFS, f"labeling functions in {file.name}")
    limits.check_shape(matrix.shape[0], matrix.shape[1], file.name)
    if zero_abstains:
        return _counted_from_one(sparse.csc_array(matrix), names, file.name)
    if sparse.issparse(matrix):
        matrix = _dense(matrix, file.name, is_settled=zero_abstains is not None)
    return Votes.from_snorkel(matrix, names=names)


def _is_numpy(file: File) -> bool:
    if not file.head().startswith(ZIP_MAGIC):
        return file.head().startswith(b"\x93NUMPY")
    with open_zip(file) as members:
        return all(member.suffix == "npy" for member in members.values())


def _load_arrays(file: File, n_rows: int | None) -> Any:
    file.check_size()
    try:
        with file.open() as stream:
            loaded = np.load(stream, allow_pickle=False)
            if isinstance(loaded, np.ndarray):
                return loaded
            if "format" not in loaded:
                return _choose(dict(loaded), n_rows, file.name)
            stream.seek(0)
            matrix = sparse.load_npz(stream)
        if hasattr(matrix, "check_format"):
            matrix.check_format()  # indices out of range would corrupt memory
        return matrix
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, TokenError) as error:
        raise InputError(
            f"{file.name} is damaged, or holds Python objects, which are never loaded. "
            "Save an array of whole numbers with numpy.save or scipy.sparse.save_npz."
        ) from error


def _choose(arrays: dict[str, np.ndarray], n_rows: int | None, name: str) -> np.ndarray:
    matrices = {key: array for key, array in arrays.items() if array.ndim == 2}
    fitting = [array for array in matrices.values() if len(array) == n_rows or len(matrices) == 1]
    if len(fitting) == 1:
        return fitting[0]
    splits = [matrices[key] for key in _SPLIT_ARRAYS if key in matrices]
    if not splits:
        raise InputError(
            f"{name} holds the arrays {spelled(arrays)}, and not one clear label matrix. "
            "Save the matrix by itself."
        )
    return np.concatenate(splits)


def _dense(matrix: Any, name: str, is_settled: bool) -> np.ndarray:
    if not is_settled and matrix.nnz < np.prod(matrix.shape) and matrix.tocoo().min() >= 0:
        raise InputError(
            f"The sparse matrix in {name} holds no -1, so its empty cells could be abstentions or "
            "class 0. Say whether 0 abstains, or state the coding."
        )
    narrow = matrix.astype(np.int16)
    return (matrix if (narrow != matrix).nnz else narrow).toarray()


def _counted_from_one(matrix: sparse.csc_array, names: list[str] | None, name: str) -> Votes:
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if not np.isin(matrix.data, np.arange(1, limits.MAX_CLASSES + 1)).all():
        raise InputError(f"If 0 abstains, every other cell of {name} must be a class from 1 up.")
    ends = matrix.indptr[1:-1]
    columns = list(map(Column, np.split(matrix.indices, ends), np.split(matrix.data - 1, ends)))
    return Votes.from_columns(columns, matrix.shape[0], int(matrix.data.max(initial=2)), names)


def _table_matrix(file: File) -> tuple[np.ndarray, list[str] | None]:
    table, name = read_table(file), file.name
    if table.num_columns == 1 and table.num_rows and " " in as_text(table[0])[0].as_py().strip():
        table = read_table(file, choices=Choices(separator=" "))  # as numpy.savetxt writes it
    columns = [column for column in table.column_names if not _is_no_lf(table, column)]
    if any("" in distinct_cells(table[column])[0] for column in columns):
        # Where an empty cell abstains, an empty row is a text with no vote.
        table = read_table(file, choices=Choices(keeps_empty_rows=True))
    matrix = np.empty((table.num_rows, len(columns)), np.int16)
    for at, column in enumerate(columns):
        cells, codes = distinct_cells(table[column])
        matrix[:, at] = np.array([_vote(cell, column, name) for cell in cells], np.int16)[codes]
    is_named = not all(re.fullmatch(r"(column_)?[0-9]+|text", column) for column in columns)
    return matrix, columns if is_named else None


def _is_no_lf(table: pa.Table, column: str) -> bool:
    """Whether a column holds ids, texts or gold labels, or numbers the rows as pandas does."""
    if column != "column_1":
        return class_key(column) in _NOT_VOTES and table.num_columns > 1
    is_only_unnamed = "column_2" not in table.column_names
    return (is_only_unnamed or table.num_rows > 5) and len(table[column].unique()) == table.num_rows


def _vote(cell: str, column: str, name: str) -> int:
    text = class_key(cell).replace("−", "-")
    if text in ("", "abstain", "na", "nan"):  # as R and NumPy write a missing value
        return ABSTAIN
    if not NUMBER.fullmatch(text) or float(text) not in range(ABSTAIN, limits.MAX_CLASSES):
        raise InputError(
            f"The column {column!r} of {name} holds {cell[:40]!r}, but a vote must be a class "
            "index from 0 up, or -1 to abstain. Correct it, or remove the column."
        )
    return int(float(text))
