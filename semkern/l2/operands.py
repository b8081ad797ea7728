"""The checked arguments of one call to the L2 kernel."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .._l2kernel import Line, fill_directly
from ..core._rows import Rows
from ..core.arrays import as_rows
from ..core.blocks import fill_blocks, slices
from .band import Layout, band_weights, line_of
from .index import DensePairs, Index, split_for

# Past both, as after hashing, a table by column would dwarf the entries.
MANY_COLUMNS = 2**18
COLUMNS_PER_ENTRY = 16
PAIRED_ROWS = 2048  # in one task


def is_mostly_unused(columns: int, entries: int) -> bool:
    return columns > max(MANY_COLUMNS, COLUMNS_PER_ENTRY * entries)


def without_unused_columns(X: Rows, Y: Rows, width: int) -> tuple[Rows, Rows]:
    """Shorten each run of unused columns to what still keeps its two sides from overlapping."""
    used, ranks = np.unique(np.concatenate([X.indices, Y.indices]), return_inverse=True)
    closer = np.minimum(np.diff(used, prepend=0), width).cumsum().astype(np.int32)
    columns = int(closer.max(initial=0)) + 1
    of_x, of_y = np.split(closer[ranks], [len(X.indices)])
    left, right = Rows(X.indptr, of_x, X.data, columns), Rows(Y.indptr, of_y, Y.data, columns)
    left.scale, right.scale = X.scale, Y.scale
    return left, left if Y is X else right


def paired_products(line: Line, X: Rows, Y: Rows, n_jobs: int | None) -> np.ndarray:
    """The kernel between row i of X and row i of Y, for each i."""
    out = np.empty((X.n, 1))
    fill_blocks(
        lambda rows: fill_directly(line, X, Y, rows.start, rows.stop, out, True),
        slices(X.n, PAIRED_ROWS),
        n_jobs,
    )
    return out.ravel()


def as_float_type(dtype: Any) -> np.dtype:
    if np.dtype(dtype) not in (np.float64, np.float32):
        raise ValueError(f"dtype must be float64 or float32, not {np.dtype(dtype)}")
    return np.dtype(dtype)


class Operands:
    """X and Y as rows on a line. No cell lies further from 0 than `ceiling`, even by rounding.

    `dense` has more features of X and Y, in pairs of matrices whose products join the kernel.
    """

    dense: DensePairs = ()

    def __init__(
        self,
        X: Any,
        Y: Any,
        order: Layout | None,
        width: float,
        decay: float | None,
        normalize: bool,
        n_jobs: int | None,
    ) -> None:
        self.X = as_rows(X, "X")
        self.Y = self.X if Y is None or Y is X else as_rows(Y, "Y")
        if self.X.columns != self.Y.columns:
            raise ValueError(f"X has {self.X.columns} columns, but Y has {self.Y.columns}")
        entries = len(self.X.indices) + len(self.Y.indices)
        if order is None and is_mostly_unused(self.X.columns, entries):
            self.X, self.Y = without_unused_columns(self.X, self.Y, len(band_weights(width, decay)))
        self.shape = (self.X.n, self.Y.n)
        self.order, self.line = order, line_of(order, self.X.columns, width, decay)
        self.n_jobs, self.ceiling = n_jobs, 1.0 if normalize else math.inf
        for rows in {self.X, self.Y} if normalize else ():
            squares = paired_products(self.line, rows, rows, n_jobs)
            rows.scale = np.where(squares > 0, squares, np.inf) ** -0.5

    def index(self, dtype: np.dtype) -> Index:
        split = split_for(self.line, self.X, self.Y, dtype)
        return Index(self.line, split, self.Y, dtype, self.n_jobs)
