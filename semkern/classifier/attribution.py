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
from ..core.arrays import csr
from ..core.blocks import slices
from ..core.ragged import Ragged, cells_of
from ..kernels.blend import Blend, Piece
from ..text._scan import PAIR
from ..text.vocabulary import Batch

CHUNK_CELLS = 2**19  # of the terms' dense features at a time, which stay in the cache
NEGATIONS = frozenset({"no", "not", "never", "without", "cannot"})  # and any word that ends in n't


@dataclass(frozen=True, eq=False)
class ClassWeights:
    """Weights for a blend's pieces. Class c has those of score `rows[c]`, times `factors[c]`.

    `dense` has a float32 matrix of scores by features for each kernel with a dense part. `sparse`
    is as `LinearModel` has it, with its scales, or None if those weights are all 0.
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
        if isinstance(features, Rows):
            if self.sparse is None:
                return np.zeros(len(terms))
            (steps, scales), cells = self.sparse, cells_of(np.asarray(features.indptr), terms)
            columns = np.asarray(features.indices)[cells.values] + piece.columns.start
            weights = steps[columns, rows[cells.rows]] * scales[columns].astype(np.float64)
            products = np.asarray(features.data)[cells.values] * weights
            return self.factors[classes] * np.bincount(cells.rows, products, len(terms))
        dense = self.dense[piece.kernel]
        indptr = Ragged.from_sizes(np.bincount(terms, minlength=len(features)), terms).indptr
        wanted = Rows(indptr, rows.astype(np.int32), np.empty(len(rows)), len(dense))
        return self.factors[classes] * wanted.sample(features, dense)


def values_of(
    blend: Blend, weights: ClassWeights, batch: Batch, columns: np.ndarray, classes: np.ndarray
) -> np.ndarray:
    """Pieces by uses, for uses that are sorted by column."""
    values = np.empty((len(blend.outline), len(columns)))
    terms, rows = np.unique(columns, return_inverse=True)
    for part in slices(len(terms), CHUNK_CELLS // (blend.width - blend.sparse_width + 1) + 1):
        uses = slice(*np.searchsorted(rows, [part.start, part.stop]))
        for p, piece in enumerate(blend.pieces(batch.alone(terms[part]))):
            values[p, uses] = weights.times(piece, rows[uses] - part.start, classes[uses])
    return values


class Wording(NamedTuple):
    """How a batch's columns are shown.

    A pair of neighbours is not shown: its weight goes to its words, or to the one that is no
    function word. The exception is a negation, which is shown as a phrase, such as "not good".
    """

    names: list[str]
    is_shown: np.ndarray
    credit: scipy.sparse.csr_array  # [i, j]: the share of column i's weight that goes to column j

    @classmethod
    def of(cls, batch: Batch) -> Wording:
        names, pairs = batch.terms.names.take(), np.flatnonzero(batch.terms.entries == PAIR)
        words = np.flatnonzero(batch.terms.entries != PAIR).tolist()
        column_of = {names[i]: i for i in words}
        halves = [names[i].partition(" + ") for i in pairs.tolist()]
        first = np.array([column_of.get(word, -1) for word, _, _ in halves], int)
        second = np.array([column_of.get(word, -1) for _, _, word in halves], int)

        is_content = np.append(batch.is_content, False)  # the last stands for the start of a text
        negates = np.zeros_like(is_content)
        negates[[i for name, i in column_of.items() if is_negation(name)]] = True
        is_phrase = negates[first] & is_content[second]
        for i in pairs[is_phrase].tolist():
            names[i] = names[i].replace(" + ", " ")
        is_shown = batch.is_content.copy()
        is_shown[pairs[is_phrase]] = True

        left = np.where(is_content[first], first, second)
        right = np.where(is_content[second], second, left)
        is_shared = ~is_phrase & (second >= 0)
        owners = np.repeat(np.arange(len(names), dtype=np.int32)[:, None], 2, axis=1)
        owners[pairs[is_shared]] = np.column_stack([left, right])[is_shared]
        starts = np.arange(0, owners.size + 1, 2)
        return cls(
            names, is_shown, csr(np.full(owners.size, 0.5), owners.ravel(), starts, len(names))
        )


def is_negation(word: str) -> bool:
    return word in NEGATIONS or word.endswith("n't")


@dataclass(frozen=True, eq=False)
class Attribution:
    """The scores of a batch's texts, each for its own class, by term."""

    batch: Batch
    classes: np.ndarray
    wording: Wording
    scales: np.ndarray  # pieces by texts
    uses: np.ndarray  # sorted, as column * the number of classes + class
    values: np.ndarray  # pieces by uses
    cells: np.ndarray  # pieces by the batch's cells: their parts of the scores

    @classmethod
    def of(
        cls, blend: Blend, weights: ClassWeights, batch: Batch, classes: np.ndarray
    ) -> Attribution:
        n_classes, texts = (
            len(weights.rows),
            np.repeat(np.arange(batch.tf.n), np.diff(batch.tf.indptr)),
        )
        keys = np.asarray(batch.tf.indices, np.int64) * n_classes + classes[texts]
        uses, use_of_cell = np.unique(keys, return_inverse=True)
        values = values_of(blend, weights, batch, *np.divmod(uses, n_classes))
        scales = np.array([piece.scale for piece in blend.pieces(batch)])
        cells = values.take(use_of_cell, axis=1) * scales.take(texts, axis=1) * batch.tf.data
        return cls(batch, classes, Wording.of(batch), scales, uses, values, cells)

    def credited(self, cells: np.ndarray) -> scipy.sparse.coo_array:
        """Texts by columns: a weight for each cell, with those of pairs moved to their words."""
        tf = self.batch.tf
        return (csr(cells, tf.indices, tf.indptr, tf.columns) @ self.wording.credit).tocoo()

    def totals(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The text, column and weight of each term that is shown, a text's largest first."""
        totals = self.credited(self.cells.sum(axis=0))
        kept = np.flatnonzero(self.wording.is_shown[totals.col])
        order = kept[np.lexsort((-np.abs(totals.data[kept]), totals.row[kept]))]
        return totals.row[order], totals.col[order].astype(np.int64), totals.data[order]
