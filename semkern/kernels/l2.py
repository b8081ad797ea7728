"""The first paper's kernel on texts: terms in semantic order, smoothed by a band."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from .._l2kernel import Line
from ..core._rows import Rows
from ..core.arrays import as_csr, as_rows
from ..core.ragged import look_up, number_where
from ..core.state import State
from ..l2.band import Layout, among_loose_columns, band_factor, band_weights, line_of
from ..l2.distance import check_measure, nearest_terms
from ..l2.operands import paired_products
from ..l2.ordering import check_spacing, order_terms
from ..l2.term_order import check_max_gap
from ..l2.term_vectors import TermVectors
from ..text.vocabulary import Batch
from .base import Image, Kernel, Training
from .stand_ins import VectorStandIns, WordNetStandIns
from .terms import TermKernel

PULL_DISTANCE = 4  # evenly spaced, a new word's pull falls by e over this Jiang-Conrath distance


@dataclass(frozen=True)
class L2Options:
    spacing: str = "similarity"
    width: float = 4
    decay: float | None = None
    measure: str | None = None
    ic: Mapping[str, Any] | None = None
    max_gap: float | None = None

    def __post_init__(self) -> None:
        check_spacing(self.spacing)
        band_weights(self.width, self.decay)
        check_max_gap(self.max_gap)
        check_measure("jcn" if self.measure is None else self.measure)
        if not isinstance(self.ic, Mapping | None):
            raise ValueError(f"ic must be None or a dict, not {type(self.ic).__name__}")

    def wordnet_measure(self) -> str | None:
        """The measure to order by, or None for term vectors. `max_gap` is a WordNet distance."""
        by_wordnet = self.spacing == "even" or self.ic is not None or self.max_gap is not None
        return self.measure or ("jcn" if by_wordnet else None)


def fit_stand_ins(
    training: Training, options: L2Options, by_position: np.ndarray
) -> WordNetStandIns | VectorStandIns:
    """`by_position` has the training terms that are in the order, from left to right."""
    terms = training.batch.terms.take(by_position)
    if options.spacing == "similarity":
        beside = float(band_weights(options.width, options.decay or 0)[1:2].sum())
        return VectorStandIns(TermVectors.bundled(training.lexicon), terms.names, beside)
    nearest, distances = nearest_terms(training.lexicon, terms.entries, options.ic)
    beside = band_weights(options.width, options.decay)[1:2].sum()
    pull = beside * np.exp(-distances / PULL_DISTANCE)
    if options.max_gap is not None and options.wordnet_measure() == "jcn":
        pull[distances > options.max_gap] = 0
    return WordNetStandIns(nearest, pull.astype(np.float32))


@dataclass(frozen=True, eq=False)
class L2(TermKernel):
    """Features are positions in the order, which the band then smooths.

    A new word has no position. Part of its weight goes to its stand-ins, and the rest to a
    dimension of its own.
    """

    Options = L2Options

    layout: Layout
    width: float
    decay: float | None
    stand_ins: WordNetStandIns | VectorStandIns

    @classmethod
    def fit(cls, training: Training, options: L2Options) -> Kernel:
        batch, measure = training.batch, options.wordnet_measure()
        used = cls.mask(batch) & (batch.idf > 0)
        is_ordered = used & batch.is_content & ((batch.terms.entries >= 0) | (measure is None))
        ordered = np.flatnonzero(is_ordered)
        order = order_terms(
            batch.terms.names.take(ordered),
            spacing=options.spacing,
            measure=measure,
            ic=options.ic,
            max_gap=options.max_gap,
        )
        features = np.where(used, number_where(used & ~is_ordered) + len(order), -1)
        features[ordered] = order.positions
        columns = np.argsort(order.positions)
        size = int(used.sum())
        return cls(
            features.astype(np.int32),
            size,
            among_loose_columns(Layout(order.places[columns], order.similarities), 0, size),
            options.width,
            options.decay,
            fit_stand_ins(training, options, ordered[columns]),
        )

    def state(self) -> dict[str, Any]:
        return {
            "features": self.features,
            "size": self.size,
            "layout": self.layout.places,
            "similarities": self.layout.similarities,
            "width": self.width,
            "decay": self.decay,
            **self.stand_ins.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Kernel:
        size, is_spaced = state.value("size", int), "similarities" in state
        similarities = state.array("similarities", np.float64) if is_spaced else None
        return cls(
            state.indices("features", size),
            size,
            Layout(state.array("layout", np.int32, (size, 3)), similarities),
            state.value("width"),
            state.value("decay"),
            (VectorStandIns if is_spaced else WordNetStandIns).from_state(state, size),
        )

    @cached_property
    def line(self) -> Line:
        return line_of(self.layout, self.size, self.width, self.decay)

    def apply(self, batch: Batch) -> Image:
        own, weights = look_up(self.features, batch.known), batch.idf * self.mask(batch)
        is_new = (own < 0) & batch.is_content & (weights > 0)
        rows, _, apart = batch.tf.select(own, weights, self.size)
        if is_new.any() and self.size:
            placed, pull = self.place(batch, np.flatnonzero(is_new))
            new = as_csr(batch.select(number_where(is_new), is_new, len(pull)))
            rows = as_rows(as_csr(rows) + new @ placed, "features")
            apart -= new.power(2) @ pull**2
        return Image(rows, None, paired_products(self.line, rows, rows, n_jobs=1) + apart)

    def place(self, batch: Batch, new: np.ndarray) -> tuple[scipy.sparse.csr_array, np.ndarray]:
        """A row of features for each of these columns, and its length once smoothed."""
        positions, weights, pull = self.stand_ins.of(batch.terms.take(new))
        indptr = np.arange(len(new) + 1, dtype=np.int64) * positions.shape[1]
        rows = Rows(indptr, positions.astype(np.int32).ravel(), weights.ravel(), self.size)
        lengths = np.sqrt(paired_products(self.line, rows, rows, n_jobs=1))
        rows.scale = pull / np.where(lengths > 0, lengths, np.inf)
        return as_csr(rows), np.where(lengths > 0, pull, 0)

    def factor(self) -> scipy.sparse.csr_array:
        return band_factor(self.layout, self.size, self.width, self.decay)
