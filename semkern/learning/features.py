"""The texts that a model learns from, as a sparse matrix beside a compact dense one."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from ..core.arrays import csr
from ..core.blocks import slices
from ._descent import DENSE_ONE, WIDTH_STEP

BLOCK_ROWS = 256  # unpacked at a time, which stay in the cache


@dataclass(frozen=True, eq=False)
class Features:
    """A row for each text, at most 1 long. `dense` is laid out as _descent.pyx describes."""

    sparse: scipy.sparse.csr_array
    dense: np.ndarray
    dense_width: int  # without the padding

    @classmethod
    def from_blocks(
        cls, blocks: Iterable[tuple[scipy.sparse.csr_array, np.ndarray]], texts: int
    ) -> Features:
        """From consecutive blocks of rows, which are used up. The floats are never held whole."""
        sparse_blocks, dense, start = [], None, 0
        for sparse_block, dense_block in blocks:
            size, width = dense_block.shape
            if dense is None:
                dense = np.zeros((texts, width + -width % WIDTH_STEP), np.int16)
            dense_block *= DENSE_ONE
            np.rint(dense_block, out=dense[start : start + size, :width], casting="unsafe")
            data = sparse_block.data.astype(np.float32)  # the matrix's own `astype` would sort it
            sparse_blocks.append(
                csr(data, sparse_block.indices, sparse_block.indptr, sparse_block.shape[1])
            )
            start += size
        assert dense is not None, "even no texts make one block"
        sparse = scipy.sparse.vstack(sparse_blocks, "csr")
        sparse.indices = sparse.indices.astype(np.int32, copy=False)
        return cls(sparse, dense, width)

    def __len__(self) -> int:
        return len(self.dense)

    @cached_property
    def indptr(self) -> np.ndarray:
        """That of `sparse`, as the solver reads it."""
        return self.sparse.indptr.astype(np.int64)

    def values_in(self, rows: np.ndarray) -> int:
        """About how many values these rows hold, and at least 1."""
        return len(rows) * (self.dense.shape[1] + self.sparse.nnz // len(self)) + 1

    def dense_rows(self, rows: np.ndarray | slice) -> np.ndarray:
        return self.dense[rows, : self.dense_width] * np.float32(1 / DENSE_ONE)

    def dense_times(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """These rows' dense features times a matrix."""
        product = np.zeros((len(rows), weights.shape[1]), np.float32)
        for part in slices(len(rows), BLOCK_ROWS) if weights.any() else ():
            product[part] = self.dense_rows(rows[part]) @ weights
        return product

    def dense_only(self) -> Features:
        return replace(self, sparse=scipy.sparse.csr_array((len(self), 0), dtype=np.float32))
