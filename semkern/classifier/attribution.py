"""Splitting the scores of a batch of texts by term. Every kernel is linear in the terms.

A cell of the batch, term j in text t, adds tf[t, j] * scale[p, t] * value[p, j, c] to the score for
class c by way of piece p of the blend. The value does not depend on the text, so it is worked out
once for each *use*: a distinct term and class that occur together.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from ..core._rows import Rows
from ..core._strings import Strings
from ..core.arrays import csr
from ..core.blocks import slices
from ..core.ragged import Ragged, cells_of, number_where
from ..kernels.blend import Blend, Piece
from ..kernels.term_rows import TermRows
from ..lexicon._speller import Speller
from ..text._names import halves_of
from ..text._scan import PAIR
from ..text.vocabulary import Batch

CHUNK_CELLS = 2**19  # of the terms' dense features at a time, which stay in the cache
NEGATIONS = (
    "no not never without cannot ain't aren't can't couldn't didn't doesn't don't hadn't hasn't "
    "haven't isn't mustn't shouldn't wasn't weren't won't wouldn't"
)


@dataclass(frozen=True, eq=False)
class ClassWeights:
    """Weights for a blend's pieces. Class c has those of score `rows[c]`, times `factors[c]`.

    `dense` has a float32 matrix of scores by features for each kernel with a dense part. `sparse`
    is as `LinearModel` has it, with its scales. Weights that are left out are all 0.
    """

    dense: dict[str, np.ndarray]
    rows: np.ndarray
    factors: np.ndarray
    sparse: tuple[np.ndarray, np.ndarray] | None = None

    @staticmethod
    def by_kernel(blend: Blend, dense: np.ndarray) -> dict[str, np.ndarray]:
        """Cut up a matrix with a column for each dense feature."""
        columns = np.arange(blend.width) - blend.sparse_width
        return {
            piece.kernel: np.ascontiguousarray(dense[:, columns[piece.columns]], np.float32)
            for piece in blend.outline
            if not piece.is_sparse
        }

    def of(self, piece: Piece, index: int) -> np.ndarray:
        """One class's weights for a dense piece. There are none for a sparse one."""
        if piece.is_sparse:
            return np.empty(0)
        return self.factors[index] * self.dense[piece.kernel][self.rows[index]]

    def times(self, piece: Piece, terms: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """For each of `terms`, which are sorted rows of the piece: features times weights."""
        features, rows = piece.features, self.rows[classes]
        if isinstance(features, Rows) and self.sparse is not None:
            (steps, scales), cells = self.sparse, cells_of(np.asarray(features.indptr), terms)
            columns = np.asarray(features.indices)[cells.values] + piece.columns.start
            weights = steps[columns, rows[cells.rows]] * scales[columns].astype(np.float64)
            products = np.asarray(features.data)[cells.values] * weights
            return self.factors[classes] * np.bincount(cells.rows, products, len(terms))
        if isinstance(features, Rows):
            return np.zeros(len(terms))
        by_term = Ragged.from_sizes(np.bincount(terms, minlength=len(features)), classes)
        return self.dense_products(piece.kernel, features, by_term)

    def dense_products(self, kernel: str, vectors: np.ndarray, classes: Ragged) -> np.ndarray:
        """Each of the vectors times the weights of each class in its row of `classes`."""
        if kernel not in self.dense:
            return np.zeros(len(classes.values))
        dense, rows = self.dense[kernel], self.rows[classes.values].astype(np.int32)
        wanted = Rows(classes.indptr, rows, np.empty(len(rows)), len(dense))
        return self.factors[classes.values] * wanted.sample(vectors, dense)


def values_of(
    blend: Blend,
    weights: list[ClassWeights],
    batch: Batch,
    columns: np.ndarray,
    classes: np.ndarray,
) -> np.ndarray:
    """For each of `weights`, pieces by uses. The uses are sorted, and cover every column."""
    values = np.empty((len(weights), len(blend.outline), len(columns)))
    uses_of = Ragged.from_sizes(np.bincount(columns, minlength=batch.tf.columns), classes)
    for name, kernel in blend.kernels.items():
        places = [p for p, piece in enumerate(blend.outline) if piece.kernel == name]
        if (rows := kernel.term_rows()) and rows.has_four_bits:
            values[:, places[0]] = table_values(name, rows, weights, batch, uses_of)
            continue
        width = sum(blend.outline[p].width for p in places if not blend.outline[p].is_sparse)
        for part in slices(batch.tf.columns, CHUNK_CELLS // (width + 1) + 1):
            uses = slice(uses_of.indptr[part.start], uses_of.indptr[part.stop])
            pieces = blend.only(name).pieces(batch.alone(np.arange(part.start, part.stop)))
            for p, alone in zip(places, pieces, strict=True):
                piece = blend.outline[p]._replace(features=alone.features)
                for own, out in zip(weights, values, strict=True):
                    out[p, uses] = own.times(piece, columns[uses] - part.start, classes[uses])
    return values


def table_values(
    kernel: str, rows: TermRows, weights: list[ClassWeights], batch: Batch, uses_of: Ragged
) -> list[np.ndarray]:
    """The same for a four-bit table, straight from its rows. `uses_of` has each term's classes."""
    assert isinstance(rows.table, np.ndarray)
    readings = rows.readings(batch)
    uses = uses_of.cells(np.repeat(np.arange(readings.n), np.diff(readings.indptr)))
    classes = Ragged(uses.indptr, uses_of.values[uses.values])
    vectors, amounts = rows.table.take(readings.indices, 0), np.repeat(readings.data, uses.sizes)
    products = [amounts * own.dense_products(kernel, vectors, classes) for own in weights]
    return [np.bincount(uses.values, own, len(uses_of.values)) for own in products]


def without_idle_pairs(blend: Blend, batch: Batch) -> Batch:
    """Most of a batch's columns are pairs that no kernel knows, and that add to no score."""
    is_active = (batch.terms.entries != PAIR) | (batch.known >= 0)
    for kernel in blend.kernels.values():
        if (rows := kernel.term_rows()) and isinstance(rows.found_by, Speller):
            is_active |= rows.found_by.names.find(batch.terms.names) >= 0
    active = np.flatnonzero(is_active)
    tf = batch.tf.select(number_where(is_active), np.ones(len(is_active)), len(active))[0]
    return batch.with_columns(active, tf)


class Wording(NamedTuple):
    """How a batch's columns are shown.

    A pair of neighbours is not shown: its weight goes to its words, or to the one that is no
    function word. The exception is a negation, which is shown as a phrase, such as "not good".
    """

    names: Strings
    is_shown: np.ndarray
    credit: scipy.sparse.csr_array  # [i, j]: the share of column i's weight that goes to column j

    @classmethod
    def of(cls, batch: Batch) -> Wording:
        names, pairs = batch.terms.names, np.flatnonzero(batch.terms.entries == PAIR)
        first, second = halves_of(names, pairs)

        is_content = np.append(batch.is_content, False)  # the last stands for the start of a text
        is_negated = np.isin(first, names.find(NEGATIONS.split())) & (first >= 0)
        is_phrase = is_negated & is_content[second]
        is_shown = batch.is_content.copy()
        is_shown[pairs[is_phrase]] = True

        left = np.where(is_content[first], first, second)
        right = np.where(is_content[second], second, left)
        is_shared = ~is_phrase & (second >= 0)
        owners = np.repeat(np.arange(len(names), dtype=np.int32)[:, None], 2, axis=1)
        owners[pairs[is_shared]] = np.column_stack([left, right])[is_shared]
        shares, starts = np.full(owners.size, 0.5), np.arange(0, owners.size + 1, 2)
        return cls(names, is_shown, csr(shares, owners.ravel(), starts, len(names)))

    def captions(self, columns: np.ndarray) -> list[str]:
        return [name.replace(" + ", " ") for name in self.names.take(columns)]


@dataclass(frozen=True, eq=False)
class Attribution:
    """The scores of a batch's texts, each for its own class, by term and source.

    The sources are the blend's pieces, and lastly the likeness to the class's descriptions.
    """

    batch: Batch
    classes: np.ndarray
    n_classes: int
    wording: Wording
    scales: np.ndarray  # pieces by texts
    uses: np.ndarray  # sorted, as column * n_classes + class
    values: np.ndarray  # pieces by uses
    described: np.ndarray  # the part of `values` that is the likeness to descriptions
    cells: np.ndarray  # each cell's part of its text's score

    @classmethod
    def of(
        cls,
        blend: Blend,
        weights: ClassWeights,
        description_weights: ClassWeights,
        batch: Batch,
        scales: np.ndarray,
        classes: np.ndarray,
    ) -> Attribution:
        batch, n_classes = without_idle_pairs(blend, batch), len(weights.rows)
        texts = np.repeat(np.arange(batch.tf.n), np.diff(batch.tf.indptr))
        keys = np.asarray(batch.tf.indices, np.int64) * n_classes + classes[texts]
        uses, use_of_cell = np.unique(keys, return_inverse=True)
        both = [weights, description_weights]
        values, described = values_of(blend, both, batch, *np.divmod(uses, n_classes))
        by_piece = values.take(use_of_cell, axis=1) * scales.take(texts, axis=1)
        cells, wording = by_piece.sum(axis=0) * batch.tf.data, Wording.of(batch)
        return cls(batch, classes, n_classes, wording, scales, uses, values, described, cells)

    def totals(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The text, column and weight of each term that is shown, in no order within a text."""
        tf = self.batch.tf
        totals = (csr(self.cells, tf.indices, tf.indptr, tf.columns) @ self.wording.credit).tocoo()
        kept = self.wording.is_shown[totals.col]
        return totals.row[kept], totals.col[kept].astype(np.int64), totals.data[kept]

    def by_source(self, texts: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Sources by cells, for these cells as if their term occurred once."""
        uses = np.searchsorted(self.uses, columns * self.n_classes + self.classes[texts])
        scales = self.scales[:, texts]
        described = self.described[:, uses] * scales
        return np.vstack([self.values[:, uses] * scales - described, described.sum(axis=0)])

    def parts_of_one_text(self) -> np.ndarray:
        """Sources by columns, with the weights of pairs moved to their words."""
        tf = self.batch.tf
        once = self.by_source(np.zeros(tf.columns, int), np.arange(tf.columns))
        return (once * np.bincount(tf.indices, tf.data, tf.columns)) @ self.wording.credit
