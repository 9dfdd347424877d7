"""Products of sparse matrices whose result is dense, such as the rows that two LFs share."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
from scipy import sparse

# Above this density, dense multiplication is faster and takes little more memory.
DENSE_SHARE = 1 / 8
_SMALL_CELLS = 30_000
_AT_A_TIME = 2**18  # numbers, so that they stay in the processor's cache


def dense_product(left: sparse.csr_array, right: sparse.csr_array) -> np.ndarray:
    """``(left @ right).toarray()``, with no sparse result, which is faster for long rows.

    Each entry of `left` picks a row of `right`. Those of one row are laid end to end, and SciPy
    adds up the entries that share a cell. A boolean `left` saves the multiplications.
    """
    product = np.empty((left.shape[0], right.shape[1]), right.dtype)
    lengths = np.diff(right.indptr)[left.indices]
    starts = np.append(0, np.cumsum(lengths))[left.indptr]
    firsts = np.unique(starts[:-1] // _AT_A_TIME, return_index=True)[1]
    for first, stop in pairwise([*firsts, left.shape[0]]):
        entries = slice(left.indptr[first], left.indptr[stop])
        picked = right[left.indices[entries]]
        if left.dtype != bool:
            picked.data *= np.repeat(left.data[entries], lengths[entries])
        ends = (starts[first : stop + 1] - starts[first]).astype(picked.indices.dtype)
        block = sparse.csr_array((picked.data, picked.indices, ends), product[first:stop].shape)
        block.toarray(out=product[first:stop])
    return product


def compact(matrix: np.ndarray) -> np.ndarray | sparse.csr_array:
    """The matrix as it is quickest to multiply by: sparse, if it is large and mostly zero."""
    n_entries = int(np.count_nonzero(matrix))
    return matrix if _is_dense(n_entries, matrix.size) else sparse.csr_array(matrix)


def gram(
    values: np.ndarray, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]
) -> np.ndarray:
    """AᵀA as a dense array, for the matrix A that has these entries."""
    if _is_dense(len(values), shape[0] * shape[1]):
        dense = np.zeros(shape, values.dtype)
        dense[rows, columns] = values
        return dense.T @ dense
    matrix = from_entries(values, rows, columns, shape)
    return dense_product(matrix.T.tocsr(), matrix)


def shared_weight(
    weights: np.ndarray, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]
) -> np.ndarray:
    """For each two columns, the weight of the rows on which both have one of these entries.

    Each entry comes with its row's weight.
    """
    if _is_dense(len(weights), shape[0] * shape[1]):
        return gram(np.sqrt(weights), rows, columns, shape)
    matrix = from_entries(weights, rows, columns, shape)
    return dense_product(from_entries(np.ones(len(rows), bool), columns, rows, shape[::-1]), matrix)


def masked_dot(
    mask: np.ndarray, weights: np.ndarray | sparse.csr_array, *matrices: np.ndarray
) -> np.ndarray:
    """``(mask * matrices[0] * ...) @ weights``, with no temporary as large as the mask."""
    step, parts = max(_AT_A_TIME // max(mask.shape[1], 1), 1), []
    for start in range(0, max(len(mask), 1), step):
        block = mask[start : start + step].astype(weights.dtype)
        for matrix in matrices:
            block *= matrix[start : start + step]
        parts.append(block @ weights)
    return np.concatenate(parts)


def from_entries(
    values: np.ndarray, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]
) -> sparse.csr_array:
    """The matrix with these entries, and with 32-bit indices, which are quicker to read."""
    return sparse.csr_array((values, (rows.astype(np.int32), columns.astype(np.int32))), shape)


def _is_dense(n_entries: int, n_cells: int) -> bool:
    return n_cells < _SMALL_CELLS or n_entries >= DENSE_SHARE * n_cells
