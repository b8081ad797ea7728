"""Gram matrices on disk: NumPy's format, and LIBSVM's as `svm-train -t 4` reads it."""

import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ..core.blocks import slices
from .outputs import FileKind, FilePath, begins_with, check_room, lacks_seal

BLOCK_BYTES = 2**25  # of a matrix, computed at a time
MIN_BLOCK_ROWS = 32  # fewer would not repay a pass over the training texts
CORNER_ROWS = 64  # of a matrix, enough to see whether it is symmetric


def holds_gram_matrix(path: Path) -> bool:
    """Tell a Gram matrix from the user's other arrays: semkern wrote it, or it is symmetric."""
    try:
        matrix = np.lib.format.open_memmap(path, "r")
    except ValueError:
        return False
    if matrix.ndim != 2 or matrix.dtype.kind != "f":
        return False
    corner = matrix[:CORNER_ROWS, :CORNER_ROWS]
    is_symmetric = len(matrix) == matrix.shape[1] and np.allclose(corner, corner.T, atol=1e-6)
    return is_symmetric or not lacks_seal(path)


NPY_FILE = FileKind("a Gram matrix as semkern left it", holds_gram_matrix)
LIBSVM_FILE = FileKind("a precomputed kernel for LIBSVM", begins_with(rb"-?\d+ 0:1 1:"))


def row_blocks(shape: tuple[int, int]) -> list[slice]:
    return slices(shape[0], max(BLOCK_BYTES // (8 * shape[1] + 1), MIN_BLOCK_ROWS))


def npy_header(shape: tuple[int, int], dtype: Any) -> bytes:
    fields = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header := io.BytesIO(), fields)
    return header.getvalue()


def check_npy_room(path: FilePath, shape: tuple[int, int], dtype: Any = np.float64) -> None:
    rows, columns = shape
    check_room(path, rows * columns * np.dtype(dtype).itemsize, f"a {rows:,} x {columns:,} matrix")


def write_npy(blocks: Iterable[np.ndarray], shape: tuple[int, int], path: Path) -> None:
    """Write a matrix, given as blocks of rows, from start to end, so that a pipe will do."""
    with path.open("wb") as file:
        file.write(npy_header(shape, np.float64))
        for block in blocks:
            file.write(np.ascontiguousarray(block, np.float64).data)


def label_numbers(labels: Iterable[str]) -> dict[str, int]:
    """LIBSVM's labels are integers. Labels that are distinct integers stay; others count from 1."""
    names = sorted(set(labels))
    numbers = {name: int(name) for name in names if re.fullmatch(r"[+-]?[0-9]{1,9}", name)}
    if len(set(numbers.values())) == len(names):
        return numbers
    return {name: number for number, name in enumerate(names, 1)}


def check_libsvm_room(path: FilePath, shape: tuple[int, int]) -> None:
    """Refuse a matrix that would not fit even if every cell were 0."""
    rows, columns = shape
    shortest_row = sum(len(f" {column}:0") for column in range(1, columns + 1))
    check_room(path, rows * shortest_row, f"a {rows:,} x {columns:,} matrix of zeros alone")


def write_libsvm(blocks: Iterable[np.ndarray], labels: Sequence[int], path: Path) -> None:
    """Write a matrix, given as blocks of rows. Column 0 numbers the rows from 1."""
    with path.open("wb") as file:
        template = b""
        for number, (label, row) in enumerate(
            zip(labels, chain.from_iterable(blocks), strict=True), 1
        ):
            # Nine digits are exact for the single precision in which LIBSVM keeps a kernel.
            template = template or b"".join(b" %d:%%.9g" % (j + 1) for j in range(len(row))) + b"\n"
            file.write(b"%d 0:%d" % (label, number) + template % tuple(row.tolist()))
