"""A weighted sum of cosine-normalised kernels, as features.

The features are each kernel's sparse part, in the kernels' order, and then each one's dense part.

A sum of four-bit rows becomes a feature only once it is rounded to 16 bits. That moves a cosine by
about 0.00001, far less than the four bits do, and makes a Gram matrix several times as fast.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy

from ..core._rows import Rows
from ..core.arrays import as_csr, csr, empty_matrix
from ..core.blocks import run_blocks, slices
from ..core.rounded import RoundedRows
from ..core.state import State
from ..text.vocabulary import Batch
from . import KERNELS
from ._rounding import rounded_sums
from .base import Image, Kernel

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
    def is_rounded(self) -> bool:
        return not isinstance(self.features, Rows) and self.features.dtype == np.int16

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
    """Texts in a blend's space. `rounded` has any dense parts that were kept out of `dense`."""

    sparse: scipy.sparse.csr_array
    dense: np.ndarray
    rounded: tuple[RoundedRows, ...] = ()

    @classmethod
    def stack(cls, blocks: Iterable[Embedding], texts: int) -> Embedding:
        """From consecutive blocks of so many texts. The dense part is never held twice."""
        sparse, rounded, dense, start = [], [], None, 0
        for block in blocks:
            size, width = block.dense.shape
            if size == texts:
                return block
            if dense is None:
                dense = empty_matrix(
                    (texts, width), "Use fewer texts at a time.", block.dense.dtype
                )
            dense[start : start + size] = block.dense
            sparse.append(block.sparse)
            rounded.append(block.rounded)
            start += size
        assert dense is not None, "even no texts make one block"
        parts = tuple(map(RoundedRows.stack, zip(*rounded, strict=True)))
        return cls(scipy.sparse.vstack(sparse, "csr"), dense, parts)

    def joined(self) -> scipy.sparse.csr_array:
        """Both parts as one sparse matrix."""
        n, width = self.dense.shape
        if not width:
            return self.sparse
        columns = np.tile(np.arange(width, dtype=np.int32), n)
        dense = csr(self.dense.ravel(), columns, width * np.arange(n + 1, dtype=np.int64), width)
        return scipy.sparse.hstack([self.sparse, dense], "csr")


def rounded_image(kernel: Kernel, batch: Batch) -> Image:
    """`kernel.apply`, but in int16 if the kernel is a table of four-bit rows."""
    rows = kernel.term_rows()
    if rows and isinstance(rows.table, np.ndarray) and rows.has_four_bits and rows.is_readable:
        return Image(None, *rounded_sums(batch.tf, rows.readings(batch), rows.table))
    return kernel.apply(batch)


@dataclass(frozen=True, eq=False)
class Blend:
    """Fitted kernels by name, and their weights, which sum to 1.

    One from model format 1 does not round, and so keeps its results.
    """

    kernels: dict[str, Kernel]
    weights: dict[str, float]
    rounds: bool = True

    def state(self) -> dict[str, Any]:
        weights = {name: self.weights[name] for name in self.kernels}
        return {"weights": weights, "rounds": self.rounds, **self.kernels}

    @classmethod
    def from_state(cls, state: State) -> Blend:
        weights = state.value("weights", dict)
        state.require(weights, "weights", "is empty")
        for name, weight in weights.items():
            state.require(name in KERNELS, "weights", f"names an unknown kernel, {name!r}")
            state.require(0 < weight <= 1, "weights", "must be above 0, and at most 1")
        kernels = {name: KERNELS[name].from_state(state.part(name)) for name in weights}
        return cls(kernels, weights, state.value("rounds", bool))

    def pieces(self, batch: Batch, rounded: bool = False) -> list[Piece]:
        """In the order of the features. A sparse part has not met its kernel's `factor` yet.

        Unless they are `rounded`, they are linear in the terms.
        """
        sparse: list[tuple[str, Any, np.ndarray, int]] = []
        dense: list[tuple[str, Any, np.ndarray, int]] = []
        for name, kernel in self.kernels.items():
            image = rounded_image(kernel, batch) if rounded else kernel.apply(batch)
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

    def sparse_features(self, piece: Piece, factored: bool = True) -> scipy.sparse.csr_array:
        """A sparse piece, scaled. It uses the piece up."""
        assert isinstance(piece.features, Rows)
        piece.features.scale = piece.scale
        if factored and piece.kernel in self.factors:
            return as_csr(piece.features) @ self.factors[piece.kernel]
        return as_csr(piece.features)

    def embed_block(self, batch: Batch, dtype: Any, for_gram: bool) -> Embedding:
        sparse, unrounded, rounded = [], [], []
        for piece in self.pieces(batch, self.rounds):
            if isinstance(piece.features, Rows):
                sparse.append(self.sparse_features(piece, factored=not for_gram))
            elif piece.is_rounded and for_gram:
                rounded.append(RoundedRows(piece.features, piece.scale))
            else:
                unrounded.append((piece.features, piece.scale))
        dense, start = np.empty((batch.tf.n, sum(part.shape[1] for part, _ in unrounded)), dtype), 0
        for part, scale in unrounded:
            own = dense[:, start : start + part.shape[1]]
            np.multiply(part, scale[:, None], out=own, dtype=dtype)
            start += part.shape[1]
        sparse = sparse or [scipy.sparse.csr_array((batch.tf.n, 0))]
        return Embedding(scipy.sparse.hstack(sparse, "csr"), dense, tuple(rounded))

    def embed_blocks(
        self, batch: Batch, dtype: Any = np.float32, for_gram: bool = False, n_jobs: int | None = 1
    ) -> Iterator[Embedding]:
        """`embed`, `EMBED_ROWS` texts at a time. No texts give one empty block."""
        if batch.tf.n <= EMBED_ROWS:
            return iter([self.embed_block(batch, dtype, for_gram)])
        return run_blocks(
            lambda rows: self.embed_block(batch.take(rows), dtype, for_gram),
            slices(batch.tf.n, EMBED_ROWS),
            n_jobs,
        )

    def embed(
        self, batch: Batch, dtype: Any = np.float32, for_gram: bool = False, n_jobs: int | None = 1
    ) -> Embedding:
        """Features of the texts, whose dot products are the blended kernel.

        The sparse part is float64, and the dense part has `dtype`. `for_gram` leaves the sparse
        part and the rounded ones as `pieces` has them.
        """
        return Embedding.stack(self.embed_blocks(batch, dtype, for_gram, n_jobs), batch.tf.n)

    def fold(self, weights: np.ndarray) -> np.ndarray:
        """Turn (features, n) weights for `embed`, in place, into weights for `pieces`."""
        for piece in self.outline:
            if piece.is_sparse and piece.kernel in self.factors:
                weights[piece.columns] = self.factors[piece.kernel] @ weights[piece.columns]
        return weights

    def only(self, kernel: str) -> Blend:
        return Blend({kernel: self.kernels[kernel]}, {kernel: 1.0})

    def unit_features(self, piece: Piece, batch: Batch) -> Any:
        """One piece of the outline for these texts, as if its kernel were the only one."""
        alone = self.only(piece.kernel)
        if piece.is_sparse:
            return self.sparse_features(alone.pieces(batch)[0]).astype(np.float32)
        return alone.embed(batch).dense
