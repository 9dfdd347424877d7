"""A second layout of the features, whose products with dense arrays take less time."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

COMMON_SHARE = 1 / 4
"""A column is held dense if this share of the rows has an entry in it."""
ENTRIES = range(200_000, 8_000_000)
"""With fewer entries, products are quick anyway. With more, a copy takes too much memory."""
_AT_A_TIME = 2**18  # numbers, so that they stay in the processor's cache


@dataclass(frozen=True, eq=False)
class SplitMatrix:
    """A sparse matrix with its common columns held apart.

    A hundred words make up a third of the entries of ordinary text, and BLAS reads a dense column
    several times as fast as SciPy reads a sparse one.
    """

    rest: sparse.csr_array  # the whole matrix, but empty in the common columns
    common: np.ndarray  # (n_common,) their positions
    dense: np.ndarray  # (n_rows, n_common)

    @classmethod
    def whole(cls, matrix: sparse.csr_array) -> SplitMatrix:
        """The matrix as it is, with no copy."""
        return cls(matrix, np.zeros(0, int), np.zeros((matrix.shape[0], 0), matrix.dtype))

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> SplitMatrix:
        """The matrix, split if that is worth a copy."""
        if matrix.nnz not in ENTRIES:
            return cls.whole(matrix)
        n_rows, n_columns = matrix.shape
        is_common = np.bincount(matrix.indices, minlength=n_columns) >= COMMON_SHARE * n_rows
        if not is_common.any():
            return cls.whole(matrix)
        common, rare = np.flatnonzero(is_common), np.flatnonzero(~is_common).astype(np.int32)
        part = matrix[:, rare]
        rest = sparse.csr_array((part.data, rare[part.indices], part.indptr), matrix.shape)
        return cls(rest, common, matrix[:, common].toarray())

    def dot(self, by_column: np.ndarray) -> np.ndarray:
        """``matrix @ by_column``."""
        product = self.rest @ by_column
        if len(common := by_column[self.common]):
            step = _AT_A_TIME // common[0].size
            for start in range(0, len(product), step):
                product[start : start + step] += self.dense[start : start + step] @ common
        return product

    def transposed_dot(self, by_row: np.ndarray) -> np.ndarray:
        """``matrix.T @ by_row``."""
        product = self.rest.T @ by_row
        product[self.common] = self.dense.T @ by_row
        return product

    @property
    def nbytes(self) -> int:
        """Memory held, apart from the matrix that was given."""
        parts = self.rest.data, self.rest.indices, self.rest.indptr, self.dense
        return sum(part.nbytes for part in parts) if len(self.common) else 0
