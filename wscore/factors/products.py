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


def gram(
    values: np.ndarray, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]
) -> np.ndarray:
    """AᵀA as a dense array, for the matrix A that has these entries."""
    if len(values) >= DENSE_SHARE * shape[0] * shape[1] or shape[0] * shape[1] < _SMALL_CELLS:
        dense = np.zeros(shape, values.dtype)
        dense[rows, columns] = values
        return dense.T @ dense
    matrix = from_entries(values, rows, columns, shape)
    return dense_product(matrix.T.tocsr(), matrix)


def masked_dot(mask: np.ndarray, weights: np.ndarray, *matrices: np.ndarray) -> np.ndarray:
    """``(mask * matrices[0] * ...) @ weights``, with no temporary as large as the mask."""
    step, parts = max(_AT_A_TIME // max(len(weights), 1), 1), []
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
