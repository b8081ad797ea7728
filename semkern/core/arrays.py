"""Checks on users' matrices, made once, so that the compiled loops need none."""

from __future__ import annotations

import math
import os
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from ._rows import Rows, check_compressed

CACHE_LINE = 64  # bytes
MAX_COLUMNS = 2**31 - 2**20  # 32-bit columns, with room for a window past the last
CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def as_rows(matrix: Any, name: str) -> Rows:
    """Any dense or sparse matrix as checked CSR arrays. The input is never changed."""
    if isinstance(matrix, Rows):
        return matrix
    if not scipy.sparse.issparse(matrix):
        matrix = np.asarray(matrix)
    if matrix.dtype.kind not in "biuf" or matrix.ndim not in (1, 2):
        raise ValueError(
            f"{name} must be a matrix of real numbers with a row for each document, not "
            f"{matrix.ndim}-dimensional {matrix.dtype}. For raw text, use SemanticKernel."
        )
    if matrix.shape[-1] > MAX_COLUMNS:
        raise ValueError(f"{name} has {matrix.shape[-1]:,} columns; the limit is {MAX_COLUMNS:,}")
    layout = getattr(matrix, "format", "dense")
    if layout != "csr" or matrix.ndim == 1:
        # SciPy's conversions trust their input as much as our loops do.
        if layout == "csc":
            check_indices(matrix, matrix.shape[1], matrix.shape[0], name)
        elif layout == "coo":
            matrix = scipy.sparse.coo_array((matrix.data, matrix.coords), matrix.shape)
        elif layout == "bsr":
            matrix.copy().check_format(full_check=True)
        matrix = matrix.reshape(1, -1) if matrix.ndim == 1 else matrix
        matrix = scipy.sparse.csr_array(matrix.astype(np.float64))
    indptr, indices = check_indices(matrix, matrix.shape[0], matrix.shape[1], name)
    data = np.ascontiguousarray(matrix.data[: len(indices)], np.float64)
    rows = Rows(indptr, indices.astype(np.int32, copy=False), data, matrix.shape[1])
    if not rows.is_finite():
        row = np.searchsorted(indptr, np.argmin(np.isfinite(data)), side="right") - 1
        raise ValueError(f"{name} holds NaN or infinity, first in row {row}")
    return rows


def check_indices(matrix: Any, major: int, minor: int, name: str) -> tuple[np.ndarray, np.ndarray]:
    indptr = np.ascontiguousarray(matrix.indptr, np.int64)
    indices = np.ascontiguousarray(matrix.indices, np.promote_types(matrix.indices.dtype, np.int32))
    if fault := check_compressed(indptr, indices[: len(matrix.data)], major, minor):
        raise ValueError(f"{name} is not a valid sparse matrix of shape {matrix.shape}: {fault}")
    return indptr, indices[: indptr[-1]]


def csr(data: Any, indices: Any, indptr: Any, columns: int) -> scipy.sparse.csr_array:
    """A SciPy matrix on these arrays, with the 32-bit indices that scikit-learn's solvers need."""
    starts = np.asarray(indptr, np.int32 if indptr[-1] < 2**31 else np.int64)
    return scipy.sparse.csr_array(
        (np.asarray(data), np.asarray(indices), starts), (len(starts) - 1, columns)
    )


def as_csr(rows: Rows) -> scipy.sparse.csr_array:
    """The rows, each times its factor, as a SciPy matrix."""
    data = np.repeat(rows.scale, np.diff(rows.indptr)) * rows.data
    return csr(data, np.array(rows.indices), rows.indptr, rows.columns)


@cache
def memory_size() -> float:
    """Bytes of physical memory, or a container's limit if that is lower."""
    if not hasattr(os, "sysconf"):
        return np.inf  # Windows refuses an oversized allocation by itself
    size = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    quotas = [path.read_text().strip() for path in map(Path, CGROUP_LIMITS) if path.exists()]
    return min([size, *(int(quota) for quota in quotas if quota.isdecimal())])


def check_memory(shape: tuple[int, int], way_round: str, dtype: Any = np.float64) -> None:
    """Refuse a matrix that memory cannot hold, rather than die slowly by paging."""
    size = np.dtype(dtype).itemsize * int(shape[0]) * int(shape[1])
    if size > memory_size():
        raise MemoryError(
            f"a {shape[0]:,} x {shape[1]:,} matrix needs {size / 1e9:,.1f} GB, and this machine "
            f"has {memory_size() / 1e9:,.1f} GB. {way_round}"
        )


def empty_matrix(shape: tuple[int, int], way_round: str, dtype: Any = np.float64) -> np.ndarray:
    check_memory(shape, way_round, dtype)
    return np.empty(shape, dtype)


def aligned_zeros(shape: tuple[int, ...]) -> np.ndarray:
    """float32 that starts on a cache line, as a vector that straddles two takes twice as long."""
    # Unlike np.zeros, this writes them: a page that is read first faults twice, on every core.
    memory = np.full(4 * math.prod(shape) + CACHE_LINE, 0, np.uint8)
    skipped = -memory.ctypes.data % CACHE_LINE
    return memory[skipped : len(memory) - CACHE_LINE + skipped].view(np.float32).reshape(shape)
