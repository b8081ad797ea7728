"""A weighted sum of cosine-normalised kernels, as features.

The features are each kernel's sparse part, in the kernels' order, and then each one's dense part.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy

from ..core._rows import Rows
from ..core.arrays import as_csr, csr, empty_matrix
from ..core.blocks import run_blocks, slices
from ..core.state import State
from ..text.vocabulary import Batch
from . import KERNELS
from .base import Kernel

EMBED_ROWS = 1024  # at a time: the float64 scratch stays in the cache, and threads share the work


class Piece(NamedTuple):
    """One kernel's sparse or dense part for some texts, and the factor that gives each its share.

    `columns` is where the part lies among the blend's features.
    """

    kernel: str
    features: Rows | np.ndarray
    scale: np.ndarray
    columns: slice

    @property
    def is_sparse(self) -> bool:
        return isinstance(self.features, Rows)

    @property
    def width(self) -> int:
        return self.columns.stop - self.columns.start

    def times(self, weights: np.ndarray) -> np.ndarray:
        """The part times its rows of a (features, n) matrix, before scaling."""
        if isinstance(self.features, Rows):
            return self.features.multiply(weights[self.columns])
        return self.features @ weights[self.columns]


@dataclass(frozen=True, eq=False)
class Embedding:
    """Texts in a blend's space."""

    sparse: scipy.sparse.csr_array
    dense: np.ndarray

    @classmethod
    def stack(cls, blocks: list[Embedding]) -> Embedding:
        if len(blocks) == 1:
            return blocks[0]
        sparse = scipy.sparse.vstack([block.sparse for block in blocks], "csr")
        return cls(sparse, np.vstack([block.dense for block in blocks]))

    def joined(self) -> scipy.sparse.csr_array:
        """Both parts as one sparse matrix."""
        n, width = self.dense.shape
        if not width:
            return self.sparse
        columns = np.tile(np.arange(width, dtype=np.int32), n)
        dense = csr(self.dense.ravel(), columns, width * np.arange(n + 1, dtype=np.int64), width)
        return scipy.sparse.hstack([self.sparse, dense], "csr")


@dataclass(frozen=True, eq=False)
class Blend:
    """Fitted kernels by name, and their weights, which sum to 1."""

    kernels: dict[str, Kernel]
    weights: dict[str, float]

    def state(self) -> dict[str, Any]:
        return {"weights": {name: self.weights[name] for name in self.kernels}, **self.kernels}

    @classmethod
    def from_state(cls, state: State) -> Blend:
        weights = state.value("weights", dict)
        state.require(weights, "weights", "is empty")
        for name, weight in weights.items():
            state.require(name in KERNELS, "weights", f"names an unknown kernel, {name!r}")
            state.require(0 < weight <= 1, "weights", "must be above 0, and at most 1")
        return cls({name: KERNELS[name].from_state(state.part(name)) for name in weights}, weights)

    def pieces(self, batch: Batch) -> list[Piece]:
        """In the order of the features. A sparse part has not met its kernel's `factor` yet."""
        sparse: list[tuple[str, Any, np.ndarray, int]] = []
        dense: list[tuple[str, Any, np.ndarray, int]] = []
        for name, kernel in self.kernels.items():
            image = kernel.apply(batch)
            scale = np.sqrt(self.weights[name] / np.where(image.squares > 0, image.squares, np.inf))
            if image.sparse is not None:
                sparse.append((name, image.sparse, scale, image.sparse.columns))
            if image.dense is not None:
                dense.append((name, image.dense, scale, image.dense.shape[1]))
        pieces, start = [], 0
        for name, features, scale, width in [*sparse, *dense]:
            pieces.append(Piece(name, features, scale, slice(start, start + width)))
            start += width
        return pieces

    def scales(self, batch: Batch) -> np.ndarray:
        """(pieces, texts): each piece's `scale`."""
        return np.array([piece.scale for piece in self.pieces(batch)])

    @cached_property
    def outline(self) -> list[Piece]:
        """The pieces of no texts, which say where each kernel's features lie."""
        return self.pieces(Batch.empty())

    @property
    def width(self) -> int:
        return self.outline[-1].columns.stop

    @property
    def sparse_width(self) -> int:
        return sum(piece.width for piece in self.outline if piece.is_sparse)

    @cached_property
    def factors(self) -> dict[str, scipy.sparse.csr_array]:
        factors = {name: kernel.factor() for name, kernel in self.kernels.items()}
        return {name: factor for name, factor in factors.items() if factor is not None}

    def features_of(self, piece: Piece, factored: bool = True) -> Any:
        """A piece, scaled, as a SciPy or NumPy matrix. It uses the piece up."""
        if not isinstance(piece.features, Rows):
            return np.multiply(piece.features, piece.scale[:, None], out=piece.features)
        piece.features.scale = piece.scale
        if factored and piece.kernel in self.factors:
            return as_csr(piece.features) @ self.factors[piece.kernel]
        return as_csr(piece.features)

    def embed_blocks(
        self,
        batch: Batch,
        rows: np.ndarray | None = None,
        dtype: Any = np.float32,
        factored: bool = True,
        n_jobs: int | None = 1,
    ) -> Iterator[Embedding]:
        """`embed`, a few thousand texts at a time. No texts give one empty block."""

        def embed_block(block: Batch) -> Embedding:
            sparse, dense = list[Any](), [np.empty((block.tf.n, 0))]
            for piece in self.pieces(block):
                (sparse if piece.is_sparse else dense).append(self.features_of(piece, factored))
            sparse = sparse or [scipy.sparse.csr_array((block.tf.n, 0))]
            return Embedding(scipy.sparse.hstack(sparse, "csr"), np.hstack(dense, dtype=dtype))

        if rows is None and batch.tf.n <= EMBED_ROWS:
            return iter([embed_block(batch)])
        chosen = np.arange(batch.tf.n) if rows is None else rows
        parts = slices(len(chosen), EMBED_ROWS) or [slice(0)]
        return run_blocks(lambda part: embed_block(batch.take(chosen[part])), parts, n_jobs)

    def embed(
        self,
        batch: Batch,
        rows: np.ndarray | None = None,
        dtype: Any = np.float32,
        factored: bool = True,
        n_jobs: int | None = 1,
    ) -> Embedding:
        """Features of the texts, or of these `rows`, whose dot products are the blended kernel.

        The sparse part is float64, and the dense part has `dtype`. Without `factored`, the sparse
        part is as `pieces` has it, which is what weights that went through `fold` expect.
        """
        shape = (batch.tf.n if rows is None else len(rows), self.width - self.sparse_width)
        dense, sparse, start = empty_matrix(shape, "Use fewer texts at a time.", dtype), [], 0
        for block in self.embed_blocks(batch, rows, dtype, factored, n_jobs):
            dense[start : start + len(block.dense)] = block.dense
            sparse.append(block.sparse)
            start += len(block.dense)
        return Embedding(scipy.sparse.vstack(sparse, "csr"), dense)

    def fold(self, weights: np.ndarray) -> np.ndarray:
        """Turn (features, n) weights for `embed`, in place, into weights for `pieces`."""
        for piece in self.outline:
            if piece.is_sparse and piece.kernel in self.factors:
                weights[piece.columns] = self.factors[piece.kernel] @ weights[piece.columns]
        return weights

    def unit_features(self, piece: Piece, batch: Batch) -> Any:
        """One piece of the outline for these texts, as if its kernel were the only one."""
        alone = Blend({piece.kernel: self.kernels[piece.kernel]}, {piece.kernel: 1.0})
        pieces = alone.pieces(batch)
        return self.features_of(pieces[0] if piece.is_sparse else pieces[-1]).astype(np.float32)

    def scores(self, batch: Batch, weights: np.ndarray) -> np.ndarray:
        """The texts times folded weights."""
        scores = np.zeros((batch.tf.n, weights.shape[1]))
        for piece in self.pieces(batch):
            scores += piece.times(weights) * piece.scale[:, None]
        return scores
