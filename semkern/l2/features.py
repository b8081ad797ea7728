"""Sparse features whose dot products are the L2 kernel."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy

from ..core.arrays import as_csr, as_rows, csr
from ..core.blocks import run_blocks, slices
from .band import Layout, band_factor
from .operands import Operands

# On an even line the factor's rows settle, mostly by the first of these. Past the last, they
# differ by 1e-12 at the most.
SETTLED_ROWS = (2**10, 2**15, 2**20)
SETTLED_WITHIN = 1e-13  # rounding keeps settled rows a little apart
FACTOR_ROWS = 4096  # in one task


def times_factor(
    X: scipy.sparse.csr_array, factor: scipy.sparse.csr_array, n_jobs: int | None
) -> scipy.sparse.csr_array:
    blocks = slices(X.shape[0], FACTOR_ROWS)
    if len(blocks) < 2:
        return X @ factor
    products = run_blocks(lambda rows: X[rows] @ factor, blocks, n_jobs)
    return scipy.sparse.vstack(list(products), "csr")


def settled_factor(width: float, decay: float | None) -> scipy.sparse.csr_array:
    """The first rows of an even line's factor. All later ones are the last, moved along."""
    for rows in SETTLED_ROWS:
        factor = band_factor(None, rows, width, decay)
        before, last = factor[-2:].toarray()
        if abs(last - np.roll(before, 1)).max() <= SETTLED_WITHIN:
            break
    return factor


def times_settled_factor(
    X: scipy.sparse.csr_array, width: float, decay: float | None
) -> scipy.sparse.csr_array:
    """`times_factor` on an even line, in memory that does not grow with the columns."""
    factor = settled_factor(width, decay)
    settled = np.minimum(X.indices, factor.shape[0] - 1)
    spread = factor[settled]  # a row for each entry
    sizes = np.diff(spread.indptr)
    features = csr(
        spread.data * np.repeat(X.data, sizes),
        spread.indices + np.repeat(X.indices - settled, sizes),
        spread.indptr[X.indptr],
        X.shape[1],
    )
    features.sum_duplicates()
    return features


def l2_features(
    X: Any,
    *,
    order: Layout | None = None,
    width: float = 4,
    decay: float | None = None,
    normalize: bool = False,
    n_jobs: int | None = None,
) -> scipy.sparse.csr_array:
    """Sparse features F, with `F @ F.T` equal to `l2_kernel(X)`, for any linear model.

    Parameters
    ----------
    X : {sparse matrix, array-like} of shape (n, terms)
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
    csr_array of shape (n, terms)
        With at most `width` times the entries of X. Its columns follow the order.
    """
    rows = as_rows(X, "X")
    rows.scale = Operands(rows, None, order, width, decay, normalize, n_jobs).X.scale
    if order is None and rows.columns > SETTLED_ROWS[-1]:
        return times_settled_factor(as_csr(rows), width, decay)
    return times_factor(as_csr(rows), band_factor(order, rows.columns, width, decay), n_jobs)
