"""Each document's nearest others by the L2 kernel, with no Gram matrix."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..core._rows import chosen_variant
from ..core.arrays import check_memory
from ..core.blocks import run_blocks
from ..core.checks import check_count
from ._best import Best
from .band import Layout
from .index import Index
from .operands import Operands, as_float_type


def check_neighbour_count(name: str, k: int, n: int, candidates: int) -> None:
    check_count(name, k)
    if k > candidates:
        raise ValueError(f"{name} is {k}, but there are only {candidates} documents to choose from")
    check_memory((n, k), f"Use a smaller {name}, or fewer rows at a time.", "f8, i8")


def stack_ranked(
    blocks: Iterable[tuple[np.ndarray, np.ndarray]], k: int, dtype: Any
) -> tuple[np.ndarray, np.ndarray]:
    values, columns = zip((np.empty((0, k)), np.empty((0, k), np.int64)), *blocks, strict=True)
    return np.concatenate(values, dtype=dtype), np.concatenate(columns)


def best_in_index(index: Index, operands: Operands, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The k largest cells of each row of the kernel between X and the index, and their columns."""

    def best_of(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        best = Best(rows.stop - rows.start, k, operands.ceiling, chosen_variant())
        index.tiles(operands.X, operands.dense, rows).select(best)
        return best.ranked()

    blocks = run_blocks(best_of, index.blocks(operands.X.n), operands.n_jobs)
    return stack_ranked(blocks, k, index.dtype)


def l2_neighbors(
    X: Any,
    Y: Any = None,
    k: int = 10,
    *,
    order: Layout | None = None,
    width: float = 4,
    decay: float | None = None,
    normalize: bool = False,
    dtype: Any = np.float64,
    n_jobs: int | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """For each row of X, the k rows of Y with the largest L2 kernel.

    The Gram matrix is never formed, so memory follows the inputs and the result.

    Parameters
    ----------
    X : {sparse matrix, array-like} of shape (n, terms)
        Term weights, such as tf-idf.
    Y : {sparse matrix, array-like} of shape (m, terms), optional
        The documents to choose from. Defaults to X, and a row then finds itself too.
    k : int, default=10
        Neighbours for each row, at most m.
    order : TermOrder, optional
        As in `l2_kernel`.
    width, decay : float
        As in `l2_kernel`.
    normalize : bool, default=False
        As in `l2_kernel`.
    dtype : {np.float64, np.float32}, default=np.float64
        As in `l2_kernel`.
    n_jobs : int, optional
        Threads. By default, the cores available.

    Returns
    -------
    similarities : ndarray of shape (n, k)
        The kernel's values, best first.
    indices : ndarray of shape (n, k)
        Their rows in Y. Ties go to the lower index.

    Examples
    --------
    >>> similarities, indices = l2_neighbors([[0, 1, 0]], np.eye(3), k=2, width=2, decay=0)
    >>> similarities.tolist(), indices.tolist()
    ([[1.0, 0.5]], [[1, 0]])
    """
    dtype, operands = as_float_type(dtype), Operands(X, Y, order, width, decay, normalize, n_jobs)
    check_neighbour_count("k", k, *operands.shape)
    return best_in_index(operands.index(dtype), operands, k)
