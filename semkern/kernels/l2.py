"""The paper's kernel on texts: terms in semantic order, smoothed by a band."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from ..core.checks import check_amount
from ..core.ragged import look_up, number_where
from ..core.state import State, fields_of
from ..l2.band import Layout, band_factor, band_weights
from ..l2.distance import MEASURES, nearest_terms
from ..l2.ordering import order_terms
from ..l2.pairwise import paired_l2_kernel
from ..text.vocabulary import Batch
from .base import Image, Kernel, Training
from .terms import TermKernel

REACH = 4  # a new word's pull on its nearest term falls by e over this Jiang-Conrath distance


@dataclass(frozen=True)
class L2Options:
    width: float = 4
    decay: float | None = None
    measure: str = "jcn"
    ic: Mapping[str, Any] | None = None
    max_gap: float | None = None

    def __post_init__(self) -> None:
        band_weights(self.width, self.decay)
        check_amount("max_gap", None if self.max_gap == np.inf else self.max_gap, optional=True)
        if self.measure not in MEASURES:
            raise ValueError(f"measure must be one of {', '.join(MEASURES)}, not {self.measure!r}")
        if not isinstance(self.ic, Mapping | None):
            raise ValueError(f"ic must be None or a dict, not {type(self.ic).__name__}")


@dataclass(frozen=True, eq=False)
class L2(TermKernel):
    """Features are positions in the order, which the band then smooths.

    A new word has no position. It counts as if it stood beside its nearest training term, and
    less the further that is: `nearest` and `pull` hold both for each term of the lexicon.
    """

    Options = L2Options

    layout: Layout
    width: float
    decay: float | None
    nearest: np.ndarray
    pull: np.ndarray

    @classmethod
    def fit(cls, training: Training, options: L2Options) -> Kernel:
        batch, weights = training.batch, band_weights(options.width, options.decay)
        used = cls.mask(batch) & (batch.idf > 0)
        related = np.flatnonzero(used & batch.is_content & (batch.terms.entries >= 0))
        order = order_terms(
            batch.terms.names.take(related),
            measure=options.measure,
            ic=options.ic,
            max_gap=options.max_gap,
        )
        size = int(used.sum())
        used[related] = False
        features = np.where(used, number_where(used) + len(order), -1).astype(np.int32)
        features[related] = order.positions
        places = Layout.apart(size).places
        places[order.positions] = order.places

        by_position = batch.terms.entries[related[np.argsort(order.positions)]]
        nearest, distances = nearest_terms(training.lexicon, by_position, options.ic)
        pull = weights[1:2].sum() * np.exp(-distances / REACH)
        if options.max_gap is not None and options.measure == "jcn":
            pull[distances > options.max_gap] = 0
        return cls(
            features, size, Layout(places), options.width, options.decay, nearest,
            pull.astype(np.float32),
        )  # fmt: skip

    def state(self) -> dict[str, Any]:
        return fields_of(self) | {"layout": self.layout.places}

    @classmethod
    def from_state(cls, state: State) -> Kernel:
        size = state.value("size", int)
        nearest = state.indices("nearest", size)
        return cls(
            state.indices("features", size),
            size,
            Layout(state.array("layout", np.int32, (size, 3))),
            state.value("width"),
            state.value("decay"),
            nearest,
            state.array("pull", np.float32, nearest.shape),
        )

    def apply(self, batch: Batch) -> Image:
        own = look_up(self.features, batch.known)
        entries = np.where(batch.is_content, batch.terms.entries, -1)
        targets = np.where(own < 0, look_up(self.nearest, entries), own)
        share = np.where(own < 0, look_up(self.pull, entries, 0).astype(np.float64), 1)
        weights = batch.idf * self.mask(batch)
        rows = batch.tf.select(targets, weights * share, self.size)[0]
        new = batch.tf.select(np.full_like(own, -1), weights * np.sqrt(1 - share**2), 0)[2]
        squares = paired_l2_kernel(
            rows, rows, order=self.layout, width=self.width, decay=self.decay, n_jobs=1
        )
        return Image(rows, None, squares + new)

    def factor(self) -> scipy.sparse.csr_array:
        return band_factor(self.layout, self.size, self.width, self.decay)
