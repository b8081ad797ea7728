"""The band of the L2 kernel: how much two terms overlap, given their places on a line."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy

from .._l2kernel import Line
from ..core.arrays import empty_matrix
from ..core.checks import check_amount

MAX_WIDTH = 4096
NEGLIGIBLE = 1e-20  # far below rounding; dropping such overlaps makes a wide, steep band cheap


@dataclass(eq=False)
class Layout:
    """Columns on a line.

    A row of `places` is a column's position, and the start and stop of its unbroken stretch.
    `similarities` are of each position to the next, from 0 to 1. Without them the terms are
    evenly spaced.
    """

    places: np.ndarray
    similarities: np.ndarray | None = None

    def __post_init__(self) -> None:
        at, start, stop = self.places.T
        if not ((start >= 0) & (start <= at) & (at < stop) & (stop <= len(at))).all():
            raise ValueError("a column lies off the line")
        if self.similarities is not None:
            count, values = max(len(at) - 1, 0), self.similarities
            if values.shape != (count,) or not ((values >= 0) & (values <= 1)).all():
                raise ValueError(f"{len(at)} terms need {count} similarities, each from 0 to 1")

    def __len__(self) -> int:
        return len(self.places)


def among_loose_columns(layout: Layout, start: int, columns: int) -> Layout:
    """A layout for so many columns: this one from `start` on, and the rest overlap nothing."""
    at = np.arange(columns, dtype=np.int32)
    places = np.column_stack([at, at, at + 1])
    places[start : start + len(layout)] = layout.places + start
    if layout.similarities is None:
        return Layout(places)
    similarities = np.zeros(max(columns - 1, 0))
    similarities[start : start + len(layout.similarities)] = layout.similarities
    return Layout(places, similarities)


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
    weights = weights[weights > NEGLIGIBLE]
    weights.flags.writeable = False
    return weights


@lru_cache(maxsize=4)
def spaced_overlaps(order: Layout, width: float, decay: float | None) -> np.ndarray:
    """Each position's overlaps with those around it: g(d) times the d similarities between.

    The products are exp(-|s - t|) on a line where neighbours are -log(similarity) apart, which is
    positive semi-definite. So is g, and by Schur's theorem their product is too.
    """
    assert order.similarities is not None
    weights, size = band_weights(width, decay or 0)[: max(len(order), 1)], len(order)
    reach = len(weights) - 1
    overlaps = empty_matrix((size, 2 * reach + 1), "Use a smaller width.")
    overlaps[:] = 0
    overlaps[:, reach] = chain = np.ones(size)
    for d in range(1, reach + 1):
        chain = chain[:-1] * order.similarities[d - 1 :]
        chain[chain < NEGLIGIBLE] = 0
        overlaps[:-d, reach + d] = overlaps[d:, reach - d] = weights[d] * chain
    return overlaps


def overlaps_of(
    order: Layout | None, columns: int, width: float, decay: float | None
) -> np.ndarray:
    """A row for each position, or one for all, with the position itself in the middle."""
    weights = band_weights(width, decay)
    if order is not None:
        if not isinstance(order, Layout):
            raise TypeError(f"order must be a TermOrder or None, not {type(order).__name__}")
        if len(order) != columns:
            raise ValueError(f"X has {columns} columns, but the order has {len(order)} terms")
        if order.similarities is not None:
            return spaced_overlaps(order, width, decay)
    return np.concatenate([weights[:0:-1], weights])[None]


def line_of(order: Layout | None, columns: int, width: float, decay: float | None) -> Line:
    """The band as the compiled loops take it."""
    overlaps = overlaps_of(order, columns, width, decay)
    return Line(columns, overlaps, None if order is None else order.places)


def band_factor(
    order: Layout | None, columns: int, width: float, decay: float | None
) -> scipy.sparse.csr_array:
    """The banded Cholesky factor L, with a row for each column: L @ L.T holds the overlaps."""
    overlaps = overlaps_of(order, columns, width, decay)
    onward = overlaps[:, overlaps.shape[1] // 2 :][:, : max(columns, 1)].T
    at, stop = (np.arange(columns), columns) if order is None else order.places.T[::2]
    lags = np.arange(len(onward))
    band = empty_matrix((len(lags), columns), "Use a smaller width.")
    band[:, at] = at + lags[:, None] < stop
    band *= onward
    # A wide, smooth band is singular to rounding; this keeps the pivots positive.
    band[0] += 8 * np.finfo(float).eps * onward[1:].sum(axis=0).max(initial=0) * len(lags) ** 0.5
    factor = scipy.linalg.cholesky_banded(band, lower=True)
    return scipy.sparse.dia_array((factor, -lags), (columns, columns)).tocsr()[at]
