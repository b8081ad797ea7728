"""The L2 kernel of Wittek and Tan, on matrices of term weights."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._l2kernel import Contents
from ..core.blocks import slices
from ..core.checks import check_count
from .band import Layout
from .operands import Operands, as_float_type, paired_products
from .writing import new_matrix, write_kernel, write_rows_of

TOO_LARGE = (
    "Use l2_neighbors or l2_kernel_blocks, pass a memory map as `out`, or train a linear model on "
    "l2_features."
)


class Cell(np.ndarray):
    """A 1 x 1 Gram matrix that is a number too: `pairwise_kernels` passes sparse rows for one."""

    def __float__(self) -> float:
        return float(self.item())


def l2_kernel(
    X: Any,
    Y: Any = None,
    *,
    order: Layout | None = None,
    width: float = 4,
    decay: float | None = None,
    normalize: bool = False,
    dtype: Any = np.float64,
    n_jobs: int | None = None,
    out: np.ndarray | None = None,
) -> Any:
    """The L2 kernel between the rows of X and Y (Wittek and Tan, equations 5 to 8).

    K(x, y) = sum over k, l of x[k] y[l] g(|k - l|), where k and l are positions in `order`. If the
    order is spaced by similarity, g is multiplied by the similarities of the neighbours between.

    Parameters
    ----------
    X : {sparse matrix, array-like} of shape (n, terms)
        Term weights, such as tf-idf.
    Y : {sparse matrix, array-like} of shape (m, terms), optional
        The same for other documents. Defaults to X.
    order : TermOrder, optional
        From `order_terms`, given the terms in column order. By default the columns are in order.
    width : float, default=4
        The paper's b. Terms this many places apart no longer overlap; 1 is the linear kernel.
    decay : float, optional
        Of each term's function, exp(-decay x²). Defaults to `width`, as in the paper, or to 0 if
        the order is spaced by similarity.
    normalize : bool, default=False
        Divide by the documents' lengths, giving a cosine that never exceeds 1. Empty documents
        give zeros.
    dtype : {np.float64, np.float32}, default=np.float64
        Of the sums and the result. float32 is faster, and good to about six digits.
    n_jobs : int, optional
        Threads. By default, the cores available.
    out : ndarray of shape (n, m), optional
        A C-ordered array or memory map of `dtype` to write into.

    Returns
    -------
    ndarray of shape (n, m) or float
        The Gram matrix, or a float for two vectors.

    Examples
    --------
    >>> l2_kernel([[1, 0, 0], [0, 1, 0]], width=2, decay=0).tolist()
    [[1.0, 0.5], [0.5, 1.0]]
    """
    dtype, operands = as_float_type(dtype), Operands(X, Y, order, width, decay, normalize, n_jobs)
    if out is not None:
        fits = isinstance(out, np.ndarray) and out.shape == operands.shape and out.dtype == dtype
        if not (fits and out.flags.carray):
            raise ValueError(
                f"out must be a writable, C-ordered {dtype} array of shape {operands.shape}"
            )
        return write_kernel(operands, out, Contents.JUNK)
    K = write_kernel(operands, *new_matrix(operands.shape, dtype, TOO_LARGE))
    if K.shape == (1, 1):
        return K.item() if np.ndim(X) == 1 else K.view(Cell)
    return K


def l2_kernel_blocks(
    X: Any,
    Y: Any = None,
    *,
    rows: int = 1024,
    order: Layout | None = None,
    width: float = 4,
    decay: float | None = None,
    normalize: bool = False,
    dtype: Any = np.float64,
    n_jobs: int | None = None,
) -> Iterator[np.ndarray]:
    """The L2 kernel some rows at a time, for a Gram matrix that memory cannot hold.

    Parameters
    ----------
    X, Y : {sparse matrix, array-like}
        As in `l2_kernel`.
    rows : int, default=1024
        Of X in each block.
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
    iterator of ndarray of shape (rows, m)
        The blocks from top to bottom. The last may be shorter.
    """
    check_count("rows", rows)
    dtype, operands = as_float_type(dtype), Operands(X, Y, order, width, decay, normalize, n_jobs)
    index, (n, m) = operands.index(dtype), operands.shape

    def block(part: slice) -> np.ndarray:
        out, contents = new_matrix((part.stop - part.start, m), dtype, "Ask for fewer rows.")
        return write_rows_of(index, operands, part.start, out, contents)

    return map(block, slices(n, rows))


def paired_l2_kernel(
    X: Any,
    Y: Any,
    *,
    order: Layout | None = None,
    width: float = 4,
    decay: float | None = None,
    normalize: bool = False,
    n_jobs: int | None = None,
) -> np.ndarray:
    """The diagonal of `l2_kernel`: row i of X with row i of Y.

    Parameters
    ----------
    X, Y : {sparse matrix, array-like} of shape (n, terms)
        Term weights, such as tf-idf.
    order : TermOrder, optional
        As in `l2_kernel`.
    width, decay : float
        As in `l2_kernel`.
    normalize : bool, default=False
        As in `l2_kernel`.
    n_jobs : int, optional
        Threads. By default, the cores available.

    Returns
    -------
    ndarray of shape (n,)
        The kernel for each pair.
    """
    operands = Operands(X, Y, order, width, decay, normalize, n_jobs)
    if operands.X.n != operands.Y.n:
        raise ValueError(f"X has {operands.X.n} rows, but Y has {operands.Y.n}")
    products = paired_products(operands.line, operands.X, operands.Y, n_jobs)
    return products.clip(-operands.ceiling, operands.ceiling)
