"""The L2 kernel of Wittek and Tan, on matrices of term weights."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import scipy.sparse as sp

from .. import _l2kernel
from ..core import _rows
from ..core._rows import Rows
from ..core.arrays import as_csr, as_rows, empty_matrix, memory_size
from ..core.blocks import fill_blocks, run_blocks, slices
from ..core.checks import check_amount, check_count
from .ordering import Layout

MAX_WIDTH = 4096

# Tuning. _l2kernel.pyx explains head, tail and bands.
HEAD_SHARE = 0.12  # from this share of rows, a vector sum over all beats scattering to some
MAX_HEAD = 4096  # positions: a 1 MB panel
BAND_ROWS = 2048
MAX_BANDS = 16  # each has an index as long as the vocabulary
INDEX_COST = 3  # in direct products, for each entry and column
BLOCK_CELLS = 2**20  # the work of one task, and so the wait after Ctrl-C

TOO_LARGE = (
    "Use l2_kernel_blocks, pass a memory map as `out`, or train a linear model on l2_features."
)


@lru_cache(maxsize=32)
def band_weights(width: float, decay: float | None) -> np.ndarray:
    """g(d) for d = 0, 1, ... below `width`: the overlap of two terms' functions, d apart.

    g(d) = exp(-decay d²/2) erf(s (width - d)) / erf(s width), with s = sqrt(decay/2).
    """
    check_amount("width", width, zero=False)
    check_amount("decay", decay, optional=True)
    if width > MAX_WIDTH:
        raise ValueError(f"width must be at most {MAX_WIDTH}, not {width!r}")
    width, decay = float(width), float(width if decay is None else decay)
    s = math.sqrt(decay / 2) or 1e-100  # erf is linear there, which gives the flat window's limit
    weights = np.array(
        [
            math.exp(-decay * d * d / 2) * math.erf(s * (width - d)) / math.erf(s * width)
            for d in range(math.ceil(width))
        ]
    )
    weights = weights[weights > 1e-20]  # far below rounding; a steep decay makes a wide band cheap
    weights.flags.writeable = False
    return weights


def places_of(order: Layout | None, columns: int) -> np.ndarray | None:
    if order is None:
        return None
    if not isinstance(order, Layout):
        raise TypeError(f"order must be a TermOrder or None, not {type(order).__name__}")
    if len(order) != columns:
        raise ValueError(f"X has {columns} columns, but the order has {len(order)} terms")
    return order.places


class Gram:
    """The checked arguments of one kernel call."""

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
        columns = self.X.columns
        if columns != self.Y.columns:
            raise ValueError(f"X has {columns} columns, but Y has {self.Y.columns}")
        self.shape = (self.X.n, self.Y.n)
        self.line = _l2kernel.Line(columns, band_weights(width, decay), places_of(order, columns))
        self.n_jobs = n_jobs
        self.bands: list[_l2kernel.Band] = []
        for rows in {self.X, self.Y} if normalize else ():
            squares = self.paired(rows, rows)
            rows.scale = np.where(squares > 0, squares, np.inf) ** -0.5

    def paired(self, X: Rows, Y: Rows) -> np.ndarray:
        out = np.empty((X.n, 1))
        fill_blocks(
            lambda rows: _l2kernel.fill_directly(self.line, X, Y, rows.start, rows.stop, out, True),
            slices(X.n, 2048),
            self.n_jobs,
        )
        return out.ravel()

    def index(self) -> None:
        m = self.Y.n
        # For one panel of rows, sorting an entry into the tail costs more than it saves.
        share, most = (HEAD_SHARE, MAX_HEAD) if self.X.n > _l2kernel.PANEL else (0, 4 * MAX_HEAD)
        self.split = _l2kernel.Split(self.line, self.X, share, most * (m > 16))
        self.bands = list(
            run_blocks(
                lambda rows: _l2kernel.Band(self.line, self.split, self.Y, rows.start, rows.stop),
                slices(m, min(max(BAND_ROWS, m // MAX_BANDS), 2**16)),
                self.n_jobs,
            )
        )

    def fill(self, out: np.ndarray, start: int = 0) -> np.ndarray:
        """Write the Gram matrix's rows from `start` on into `out`."""
        n, m = out.shape
        whole = n == self.X.n
        few, many, cells = (self.X, self.Y, out) if n <= m else (self.Y, self.X, out.T)
        entries = many.indptr[many.n]
        if whole and few.n * (entries + many.n) <= INDEX_COST * (entries + many.columns):
            _l2kernel.fill_directly(self.line, few, many, 0, few.n, cells, False)
            if few is many:
                out[:] = (out + out.T) / 2
        elif n and m:
            if not self.bands:
                self.index()
            # Writing the mirror image of a map that memory cannot hold would thrash the disk.
            mirror = whole and self.X is self.Y and out.nbytes < memory_size() / 2
            variant = _rows.INSTRUCTION_SETS.index(_rows.INSTRUCTION_SET)

            def fill_rows(rows: slice) -> None:
                _l2kernel.fill_tiles(
                    self.line, self.split, self.bands, self.X, start + rows.start,
                    start + rows.stop, out if mirror else out[rows], mirror, variant,
                )  # fmt: skip

            panels = max(BLOCK_CELLS // (_l2kernel.PANEL * max(m, 4096)), 1)
            fill_blocks(fill_rows, slices(n, panels * _l2kernel.PANEL), self.n_jobs)
        return out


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
    n_jobs: int | None = None,
    out: np.ndarray | None = None,
) -> Any:
    """The L2 kernel between the rows of X and Y (Wittek and Tan, equations 5 to 8).

    K(x, y) = sum over k, l of x[k] y[l] g(|k - l|), where k and l are positions in `order`.

    Parameters
    ----------
    X, Y : sparse or dense matrices of term weights, (n, terms) and (m, terms). Y defaults to X.
    order : from `order_terms`, given the terms in column order. None: the columns are in order.
    width : the paper's b. Terms this many places apart no longer overlap; 1 is the linear kernel.
    decay : of each term's function, exp(-decay x²). Defaults to `width`, as in the paper.
    normalize : divide by the documents' lengths, giving a cosine. Empty documents give zeros.
    n_jobs : threads. None uses the cores available.
    out : a C-ordered float64 (n, m) array or memory map to write into.

    Returns
    -------
    A float64 array (n, m), or a float for two vectors.

    Examples
    --------
    >>> l2_kernel([[1, 0, 0], [0, 1, 0]], width=2, decay=0).tolist()
    [[1.0, 0.5], [0.5, 1.0]]
    """
    gram = Gram(X, Y, order, width, decay, normalize, n_jobs)
    if out is not None:
        fits = isinstance(out, np.ndarray) and out.shape == gram.shape and out.dtype == np.float64
        if not (fits and out.flags.carray):
            raise ValueError(
                f"out must be a writable, C-ordered float64 array of shape {gram.shape}"
            )
        return gram.fill(out)
    K = gram.fill(empty_matrix(gram.shape, TOO_LARGE))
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
    n_jobs: int | None = None,
) -> Iterator[np.ndarray]:
    """`l2_kernel`, `rows` rows at a time, for a Gram matrix that memory cannot hold."""
    check_count("rows", rows)
    gram = Gram(X, Y, order, width, decay, normalize, n_jobs)
    n, m = gram.shape
    return (
        gram.fill(empty_matrix((block.stop - block.start, m), "Ask for fewer rows."), block.start)
        for block in slices(n, rows)
    )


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
    """The diagonal of `l2_kernel`: row i of X with row i of Y."""
    gram = Gram(X, Y, order, width, decay, normalize, n_jobs)
    if gram.X.n != gram.Y.n:
        raise ValueError(f"X has {gram.X.n} rows, but Y has {gram.Y.n}")
    return gram.paired(gram.X, gram.Y)


def band_factor(
    order: Layout | None, columns: int, width: float, decay: float | None
) -> sp.csr_array:
    """The banded Cholesky factor L, with a row for each column: L @ L.T holds g(|k - l|)."""
    from scipy.linalg import cholesky_banded  # slow to import, and needed only here

    weights, places = band_weights(width, decay)[: max(columns, 1)], places_of(order, columns)
    at, stop = (np.arange(columns), columns) if places is None else (places[:, 0], places[:, 2])
    lags = np.arange(len(weights))
    band = np.empty((len(weights), columns))
    band[:, at] = weights[:, None] * (at + lags[:, None] < stop)
    # A wide, smooth band is singular to rounding; this keeps the pivots positive.
    band[0] += 8 * np.finfo(float).eps * weights[1:].sum() * math.sqrt(len(weights))
    factor = sp.dia_array((cholesky_banded(band, lower=True), -lags), (columns, columns))
    return factor.tocsr()[at]


def l2_features(
    X: Any,
    *,
    order: Layout | None = None,
    width: float = 4,
    decay: float | None = None,
    normalize: bool = False,
    n_jobs: int | None = None,
) -> sp.csr_array:
    """Sparse features F, with `F @ F.T` equal to `l2_kernel(X)`, for any linear model.

    F has the shape of X and at most `width` times its entries. Its columns follow the order.
    """
    rows = Gram(X, None, order, width, decay, normalize, n_jobs).X
    return times_factor(as_csr(rows), band_factor(order, rows.columns, width, decay), n_jobs)


def times_factor(X: sp.csr_array, factor: sp.csr_array, n_jobs: int | None) -> sp.csr_array:
    blocks = slices(X.shape[0], 4096)
    if len(blocks) < 2:
        return X @ factor
    return sp.vstack(list(run_blocks(lambda rows: X[rows] @ factor, blocks, n_jobs)), "csr")
