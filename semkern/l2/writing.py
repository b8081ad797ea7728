"""Writing out the L2 kernel's cells, by whichever method suits the operands."""

from __future__ import annotations

from copy import copy

import numpy as np

from .._l2kernel import Contents, copy_across, fill_directly
from ..core._rows import Rows
from ..core.arrays import as_csr, as_rows, check_memory, csr, memory_size
from ..core.blocks import fill_blocks
from .index import Index, split_for
from .operands import Operands

INDEX_COST = 4  # in direct products, for each entry and column
ROUNDING = 1e-4  # more than a float32 sum is off by
# Memory of this size comes straight from the system, so its zeros are free. But older NumPy gives
# zeros no huge pages, which costs more than clearing.
FRESH_BYTES = 2**25 if np.lib.NumpyVersion(np.__version__) >= "2.2.0" else np.inf


def new_matrix(
    shape: tuple[int, int], dtype: np.dtype, way_round: str
) -> tuple[np.ndarray, Contents]:
    check_memory(shape, way_round, dtype)
    if shape[0] * shape[1] * dtype.itemsize >= FRESH_BYTES:
        return np.zeros(shape, dtype), Contents.FRESH_ZEROS
    return np.empty(shape, dtype), Contents.JUNK


def mirrors(operands: Operands, out: np.ndarray) -> bool:
    """Writing across the diagonal of a map that memory cannot hold would thrash the disk."""
    return operands.X is operands.Y and out.nbytes < memory_size() / 2


def write_kernel(operands: Operands, out: np.ndarray, contents: Contents) -> np.ndarray:
    """Write the whole kernel into `out`. That of X with itself is symmetric to the last bit.

    Addends must be there in every cell, unless `mirrors`: then those up to the diagonal and a
    panel's rows past it will do.
    """
    X, Y = operands.X, operands.Y
    few, many = (X, Y) if X.n <= Y.n else (Y, X)
    entries = len(many.indices)
    is_small = few.n * (entries + many.n) <= INDEX_COST * (entries + many.columns)
    if is_small and not operands.dense:
        write_directly(operands, few, many, out if few is X else out.T, contents)
    elif mirrors(operands, out):
        write_symmetric(operands, out, contents)
    else:
        write_rows_of(operands.index(out.dtype), operands, 0, out, contents)
    if X is Y and operands.ceiling == 1:
        ones = np.flatnonzero(out.diagonal() > 1 - ROUNDING)
        out[ones, ones] = 1  # so that 1 - K is 0 there
    return out


def write_directly(
    operands: Operands, few: Rows, many: Rows, out: np.ndarray, contents: Contents
) -> None:
    cells = np.empty(out.shape)
    fill_directly(operands.line, few, many, 0, few.n, cells, False)
    if contents == Contents.ADDENDS:
        cells += out
    if few is many:
        cells = np.where(np.tri(few.n, dtype=bool), cells, cells.T)
    out[:] = cells.clip(-1, 1) if operands.ceiling == 1 else cells


def write_rows_of(
    index: Index, operands: Operands, start: int, out: np.ndarray, contents: Contents
) -> np.ndarray:
    """Fill `out` with the kernel between the index and the rows of X from `start` on."""

    def write_block(rows: slice) -> None:
        among_all = slice(start + rows.start, start + rows.stop)
        tiles = index.tiles(operands.X, operands.dense, among_all)
        tiles.write(out[rows].view(np.uint8), contents, operands.ceiling, False)

    if out.size:
        fill_blocks(write_block, index.blocks(len(out)), operands.n_jobs)
    return out


def write_symmetric(operands: Operands, out: np.ndarray, contents: Contents) -> None:
    """With a head, compute half and mirror it. Without, scattering again is the cheaper."""
    X, line, ceiling, n_jobs = operands.X, operands.line, operands.ceiling, operands.n_jobs
    split = split_for(line, X, X, out.dtype, mirrored=True)
    if not (split.heads or operands.dense or contents == Contents.ADDENDS):
        in_order = copy(operands)
        in_order.X, rows, positions = along_the_line(operands)
        write_rows_of(Index(line, split, in_order.X, out.dtype, n_jobs), in_order, 0, out, contents)
        copy_across(out, rows, positions.searchsorted(positions + line.reach, "right"))
        return
    index = Index(line, split, X, out.dtype, n_jobs)

    def write_block(rows: slice) -> None:
        index.tiles(X, operands.dense, rows).write(out.view(np.uint8), contents, ceiling, True)
        for first in range(rows.start, rows.stop, index.panel_rows):
            square = np.arange(first, min(first + index.panel_rows, rows.stop), dtype=np.int64)
            copy_across(out, square, np.full_like(square, len(square)))

    fill_blocks(write_block, index.blocks(X.n), n_jobs)


def along_the_line(operands: Operands) -> tuple[Rows, np.ndarray, np.ndarray]:
    """X with each row's entries in order of position, and its crowded entries' rows and positions.

    An entry is crowded if its window overlaps that of the next; they come in order of position.
    K[i, j] and K[j, i] add the same products in the same order, unless a crowded entry of one row
    reaches a crowded entry of the other.
    """
    X, size = as_csr(operands.X), operands.line.size
    positions = np.arange(size) if operands.order is None else operands.order.places[:, 0]
    placed = csr(X.data, positions[X.indices], X.indptr, size)
    placed.sum_duplicates()
    owners = np.repeat(np.arange(X.shape[0], dtype=np.int64), np.diff(placed.indptr))
    is_crowded = (np.diff(owners) == 0) & (np.diff(placed.indices) < 2 * operands.line.reach)
    columns = np.empty(size, np.int32)
    columns[positions] = np.arange(size)
    rows = as_rows(csr(placed.data, columns[placed.indices], placed.indptr, size), "X")
    crowded = np.flatnonzero(is_crowded)
    crowded = crowded[placed.indices[crowded].argsort(kind="stable")]
    return rows, owners[crowded], placed.indices[crowded]
