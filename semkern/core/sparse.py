"""Making and scaling SciPy's sparse matrices."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy

from .arrays import csr
from .ragged import Ragged


@dataclass(frozen=True, eq=False)
class SparseTable:
    """The arrays of a CSR matrix, which can be loaded and used without importing SciPy's."""

    indptr: np.ndarray
    indices: np.ndarray
    data: np.ndarray
    columns: int

    @classmethod
    def of(cls, matrix: scipy.sparse.csr_array) -> SparseTable:
        indices = matrix.indices.astype(np.int32, copy=False)
        return cls(matrix.indptr, indices, matrix.data, int(matrix.shape[1]))

    def __len__(self) -> int:
        return len(self.indptr) - 1

    def matrix(self) -> scipy.sparse.csr_array:
        return csr(self.data, self.indices, self.indptr, self.columns)


def canonical(matrix: scipy.sparse.csr_array) -> scipy.sparse.csr_array:
    """Sorted now, as SciPy would do in place later: a shared table must not change with its use."""
    matrix.sum_duplicates()
    return matrix


def matrix_of(
    rows: Ragged, width: int, weights: np.ndarray | None = None
) -> scipy.sparse.csr_array:
    data = np.ones(len(rows.values), np.float32) if weights is None else weights.astype(np.float32)
    return canonical(csr(data, rows.values.astype(np.int32), rows.indptr, width))


def scale_rows(matrix: scipy.sparse.csr_array, factors: np.ndarray) -> scipy.sparse.csr_array:
    data = matrix.data * np.repeat(factors.astype(matrix.dtype), np.diff(matrix.indptr))
    return canonical(csr(data, matrix.indices.copy(), matrix.indptr.copy(), matrix.shape[1]))


def unit_rows(matrix: scipy.sparse.csr_array, power: int = 1) -> scipy.sparse.csr_array:
    """Rows scaled to sum to 1, or with `power=2` to have length 1. Empty rows stay empty."""
    matrix = matrix.tocsr()
    norms = (matrix if power == 1 else matrix.power(2)).sum(axis=1) ** (1 / power)
    return scale_rows(matrix, 1 / np.maximum(norms, 1e-30))
