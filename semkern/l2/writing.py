"""Writing out the L2 kernel's cells, by whichever method suits the operands."""

from __future__ import annotations

import numpy as np

from .._l2kernel import copy_across, fill_directly
from ..core._rows import Rows
from ..core.arrays import as_csr, as_rows, check_memory, csr, memory_size
from ..core.blocks import fill_blocks, slices
from .index import Index, split_for
from .operands import Operands

INDEX_COST = 3  # in direct products, for each entry and column
ACROSS_ROWS = 64  # copied across the diagonal at once, so that both sides stay in cache
# Memory of this size comes straight from the system, so its zeros are free. But older NumPy gives
# zeros no huge pages, which costs more than clearing.
FRESH_BYTES = 2**25 if np.lib.NumpyVersion(np.__version__) >= "2.2.0" else np.inf


def new_matrix(shape: tuple[int, int], dtype: np.dtype, way_round: str) -> tuple[np.ndarray, bool]:
    """The matrix, and whether it is cleared."""
    check_memory(shape, way_round, dtype)
    if shape[0] * shape[1] * dtype.itemsize >= FRESH_BYTES:
        return np.zeros(shape, dtype), True
    return np.empty(shape, dtype), False


def write_kernel(operands: Operands, out: np.ndarray, cleared: bool) -> np.ndarray:
    """Write the whole kernel into `out`. That of X with itself is symmetric to the last bit."""
    X, Y = operands.X, operands.Y
    few, many = (X, Y) if X.n <= Y.n else (Y, X)
    entries = len(many.indices)
    if few.n * (entries + many.n) <= INDEX_COST * (entries + many.columns):
        write_directly(operands, few, many, out if few is X else out.T)
    # Writing across the diagonal of a map that memory cannot hold would thrash the disk.
    elif X is Y and out.nbytes < memory_size() / 2:
        write_symmetric(operands, out, cleared)
    else:
        index = operands.index(out.dtype)
        write_rows_of(index, X, 0, out, cleared, operands.ceiling, operands.n_jobs)
    if X is Y and operands.ceiling == 1:
        np.fill_diagonal(out, out.diagonal().round())  # so that 1 - K is 0 there
    return out


def write_directly(operands: Operands, few: Rows, many: Rows, out: np.ndarray) -> None:
    cells = np.empty(out.shape)
    fill_directly(operands.line, few, many, 0, few.n, cells, False)
    if few is many:
        cells = (cells + cells.T) / 2
    out[:] = cells.clip(-1, 1) if operands.ceiling == 1 else cells


def write_rows_of(
    index: Index,
    X: Rows,
    start: int,
    out: np.ndarray,
    cleared: bool,
    ceiling: float,
    n_jobs: int | None,
) -> np.ndarray:
    """Fill `out` with the kernel between the index and the rows of X from `start` on."""

    def write_block(rows: slice) -> None:
        tiles = index.tiles(X, start + rows.start, start + rows.stop)
        tiles.write(out[rows].view(np.uint8), ceiling, False, cleared)

    if out.size:
        fill_blocks(write_block, index.blocks(len(out)), n_jobs)
    return out


def write_symmetric(operands: Operands, out: np.ndarray, cleared: bool) -> None:
    """With a head, compute half and mirror it. Without, scattering again is the cheaper."""
    X, line, ceiling, n_jobs = operands.X, operands.line, operands.ceiling, operands.n_jobs
    split = split_for(line, X, X, out.dtype, mirrored=True)
    if not split.heads:
        X, crowded = along_the_line(operands)
        write_rows_of(Index(line, split, X, out.dtype, n_jobs), X, 0, out, cleared, ceiling, n_jobs)
        fill_blocks(
            lambda part: copy_across(out, crowded[: part.stop], part.start),
            slices(len(crowded), ACROSS_ROWS),
            n_jobs,
        )
        return
    index = Index(line, split, X, out.dtype, n_jobs)

    def write_block(rows: slice) -> None:
        index.tiles(X, rows.start, rows.stop).write(out.view(np.uint8), ceiling, True, cleared)
        for first in range(rows.start, rows.stop, index.panel_rows):
            last = min(first + index.panel_rows, rows.stop)
            copy_across(out, np.arange(first, last, dtype=np.int64), 0)

    fill_blocks(write_block, index.blocks(X.n), n_jobs)


def along_the_line(operands: Operands) -> tuple[Rows, np.ndarray]:
    """X with each row's entries in order of position, and the rows in which two windows meet.

    K[i, j] and K[j, i] then add the same products in the same order, unless both rows are crowded.
    """
    X, size = as_csr(operands.X), operands.line.size
    positions = np.arange(size) if operands.order is None else operands.order.places[:, 0]
    placed = csr(X.data, positions[X.indices], X.indptr, size)
    placed.sum_duplicates()
    owners = np.repeat(np.arange(X.shape[0], dtype=np.int64), np.diff(placed.indptr))
    meet = (np.diff(owners) == 0) & (np.diff(placed.indices) < 2 * operands.line.reach)
    columns = np.empty(size, np.int32)
    columns[positions] = np.arange(size)
    rows = as_rows(csr(placed.data, columns[placed.indices], placed.indptr, size), "X")
    return rows, np.unique(owners[1:][meet])
