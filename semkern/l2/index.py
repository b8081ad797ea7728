"""The right-hand side of the L2 kernel, indexed. _l2kernel.pyx explains head, tail and shards."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from .._l2kernel import PANEL_BYTES, Line, Shard, Split, Tiles
from ..core import _rows
from ..core._rows import Rows, chosen_variant
from ..core.blocks import run_blocks, slices
from ..core.rounded import RoundedRows
from ._products import Products

# From this share of X's rows, a float64 vector sum over all of them beats scattering to some.
HEAD_SHARE = {"baseline": 0.16, "avx2": 0.1, "avx512": 0.07}
SINGLE_HEAD_SHARE = 0.6  # of that in float32, whose vectors hold more rows
MAX_HEAD = 4096  # positions: a 1 MB panel
MIN_HEAD_ROWS = 16  # fewer rows of Y do not repay the filling of a panel
HEAD_PRODUCTS = 1.5  # with fewer products a cell, turning the panels costs more than they save
MIRRORED_HEAD_PRODUCTS = 1.1  # the same where they fill two cells at once
SCANT_PANEL = 16  # rows; a panel with fewer costs as much, and so needs more products
SHARD_ROWS = 16384  # long lists of postings hide the wait for memory; a row of cells still fits L2
MAX_SHARDS = 16  # each has an index as long as the vocabulary
MAX_SHARD_ROWS = 2**16  # postings number their rows in 16 bits
BLOCK_CELLS = 2**20  # the work of one task, and so the wait after Ctrl-C

DensePairs = Sequence[tuple[RoundedRows, RoundedRows]]


def split_for(line: Line, X: Rows, Y: Rows, dtype: np.dtype, mirrored: bool = False) -> Split:
    """The head and tail that make X against Y quickest."""
    if X.n <= PANEL_BYTES // dtype.itemsize:  # one panel: sorting an entry costs more than it saves
        share, most = 0.0, 4 * MAX_HEAD
    else:
        share, most = HEAD_SHARE[_rows.INSTRUCTION_SET], MAX_HEAD
        share *= SINGLE_HEAD_SHARE if dtype == np.float32 else 1
    products = MIRRORED_HEAD_PRODUCTS if mirrored else HEAD_PRODUCTS
    products *= max(SCANT_PANEL / max(X.n, 1), 1)
    return Split(line, X, Y, share, most if Y.n > MIN_HEAD_ROWS else 0, products, False)


def split_for_any(line: Line, Y: Rows) -> Split:
    """All tail, for an index that is kept to meet a few rows at a time."""
    return Split(line, Y, Y, 1, 0, math.inf, True)


class Index:
    """The rows of Y, in shards."""

    def __init__(
        self, line: Line, split: Split, Y: Rows, dtype: np.dtype, n_jobs: int | None
    ) -> None:
        self.line, self.split, self.size, self.dtype = line, split, Y.n, dtype
        self.single = dtype == np.float32
        self.panel_rows = PANEL_BYTES // dtype.itemsize

        def index_shard(rows: slice) -> Shard:
            return Shard(line, self.split, Y, rows.start, rows.stop, self.single)

        shard_rows = min(max(SHARD_ROWS, Y.n // MAX_SHARDS), MAX_SHARD_ROWS)
        self.stripes = slices(Y.n, shard_rows)
        self.shards = list(run_blocks(index_shard, self.stripes, n_jobs))

    def blocks(self, n: int) -> list[slice]:
        """Cut n rows of X into tasks of whole panels."""
        panels = max(BLOCK_CELLS // (self.panel_rows * max(self.size, 4096)), 1)
        return slices(n, panels * self.panel_rows)

    def tiles(self, X: Rows, dense: DensePairs, rows: slice, shard: int | None = None) -> Tiles:
        """These rows of X against one shard, or all. `dense` is as in `Operands`."""
        shards = self.shards if shard is None else [self.shards[shard]]
        products = Products(dense, (X.n, self.size), chosen_variant()) if dense else None
        return Tiles(
            self.line,
            self.split,
            shards,
            X,
            rows.start,
            rows.stop,
            self.single,
            chosen_variant(),
            products,
        )
