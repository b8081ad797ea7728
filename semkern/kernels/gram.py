"""Texts against the training texts: their Gram matrix, or each one's nearest.

The L2 kernel's loops multiply the sparse parts and the rounded ones, clip the sum and mirror it, in
one pass. Any other dense parts are multiplied before that, by BLAS.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from .._l2kernel import Contents
from ..core._rows import Rows, chosen_variant
from ..core.arrays import as_rows
from ..core.blocks import run_blocks, slices
from ..core.rounded import RoundedRows
from ..core.state import State
from ..l2._best import Best
from ..l2.band import Layout, among_loose_columns
from ..l2.index import Index, split_for_any
from ..l2.neighbours import best_in_index, stack_ranked
from ..l2.operands import Operands
from ..l2.writing import mirrors, new_matrix, write_kernel, write_rows_of
from ..text.vocabulary import Batch
from .blend import Blend, Embedding
from .l2 import L2
from .space import FeatureSpace

TOO_MANY_TEXTS = "Use kneighbors, SemanticSVC or SemanticVectorizer."
PRODUCT_ROWS = 512  # in one BLAS call: whole panels, and little waste past the diagonal
QUERY_ROWS = 128  # against a shard at once; for more, an index made to suit them is worth building
FLOAT64 = np.dtype(np.float64)


def unsmoothed(blend: Blend, batch: Batch, n_jobs: int | None = 1) -> Embedding:
    """Texts as `TrainingTexts` takes them: it applies the L2 kernel's band itself."""
    return blend.embed(batch, np.float64, for_gram=True, n_jobs=n_jobs)


@dataclass(frozen=True, eq=False)
class TrainingTexts:
    """A feature space and the training texts in it, as `unsmoothed` gives them."""

    space: FeatureSpace
    embedding: Embedding

    def state(self) -> dict[str, Any]:
        texts = self.embedding
        rounded = {f"rounded/{i}": part for i, part in enumerate(texts.rounded)}
        return {"space": self.space, "sparse": texts.sparse, "dense": texts.dense, **rounded}

    @classmethod
    def from_state(cls, state: State) -> TrainingTexts:
        space, sparse = FeatureSpace.from_state(state.part("space")), state.sparse("sparse")
        state.require(sparse.columns == space.blend.sparse_width, "sparse", "has the wrong width")
        empty, n = unsmoothed(space.blend, Batch.empty()), len(sparse)
        dense = state.array("dense", np.float64, (n, empty.dense.shape[1]))
        rounded = tuple(
            RoundedRows.from_state(state.part(f"rounded/{i}"), (n, part.values.shape[1]))
            for i, part in enumerate(empty.rounded)
        )
        return cls(space, Embedding(sparse.matrix(), dense, rounded))

    def __len__(self) -> int:
        return len(self.embedding.dense)

    def embed(self, texts: list[str], n_jobs: int | None) -> Embedding:
        blocks = self.space.map_batches(partial(unsmoothed, self.space.blend), texts, n_jobs)
        return Embedding.stack(blocks, len(texts))

    @cached_property
    def rows(self) -> Rows:
        return as_rows(self.embedding.sparse, "the training texts")

    @cached_property
    def band(self) -> tuple[Layout, float, float | None]:
        """The order, width and decay that smooth the L2 kernel's columns, and leave the rest."""
        blend = self.space.blend
        for piece in blend.outline:
            if isinstance(kernel := blend.kernels[piece.kernel], L2):
                order = among_loose_columns(kernel.layout, piece.columns.start, blend.sparse_width)
                return order, kernel.width, kernel.decay
        nothing = Layout(np.empty((0, 3), np.int32))
        return among_loose_columns(nothing, 0, blend.sparse_width), 1, None

    @cached_property
    def index(self) -> Index:
        """Kept, so that a query costs only its own products."""
        line = self.operands(self.embedding, 1).line
        return Index(line, split_for_any(line, self.rows), self.rows, FLOAT64, 1)

    def operands(self, texts: Embedding, n_jobs: int | None) -> Operands:
        sparse = self.rows if texts is self.embedding else texts.sparse
        operands = Operands(sparse, self.rows, *self.band, normalize=False, n_jobs=n_jobs)
        operands.ceiling = 1.0  # the rows are normalised already
        operands.dense = list(zip(texts.rounded, self.embedding.rounded, strict=True))
        return operands

    def gram(self, texts: Embedding, n_jobs: int | None) -> np.ndarray:
        operands, dense = self.operands(texts, n_jobs), self.embedding.dense
        out, contents = new_matrix(operands.shape, FLOAT64, TOO_MANY_TEXTS)
        if dense.shape[1]:
            contents = Contents.ADDENDS
            for rows in slices(len(out), PRODUCT_ROWS):
                columns = slice(rows.stop if mirrors(operands, out) else None)
                np.matmul(texts.dense[rows], dense[columns].T, out=out[rows, columns])
        if texts is not self.embedding and len(out) <= QUERY_ROWS:
            return write_rows_of(self.index, operands, 0, out, contents)
        return write_kernel(operands, out, contents)

    def nearest(
        self,
        texts: Embedding,
        k: int,
        reshape: Callable[[np.ndarray], np.ndarray] | None,
        n_jobs: int | None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The k largest cells of each row of `gram`, after any `reshape`, and their columns."""
        operands, dense = self.operands(texts, n_jobs), self.embedding.dense
        index = self.index if operands.X.n <= QUERY_ROWS else operands.index(FLOAT64)
        if not dense.shape[1] and reshape is None:
            return best_in_index(index, operands, k)

        def best_of(rows: slice) -> tuple[np.ndarray, np.ndarray]:
            count = rows.stop - rows.start
            best = Best(count, k, math.inf, chosen_variant())
            for shard, columns in enumerate(index.stripes):
                cells = texts.dense[rows] @ dense[columns].T
                tiles = index.tiles(operands.X, operands.dense, rows, shard)
                tiles.write(cells.view(np.uint8), Contents.ADDENDS, operands.ceiling, False)
                best.take(reshape(cells) if reshape else cells, np.arange(count), columns.start)
            return best.ranked()

        blocks = run_blocks(best_of, slices(operands.X.n, QUERY_ROWS), n_jobs)
        return stack_ranked(blocks, k, FLOAT64)
