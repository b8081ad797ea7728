"""A weighted sum of cosine-normalised kernels: as features, a Gram matrix or class scores."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.linalg.blas import dgemm

from ..core._rows import Rows
from ..core.arrays import as_csr, csr, empty_matrix
from ..core.blocks import slices
from ..l2.ordering import Layout
from ..l2.pairwise import band_factor, l2_kernel, times_factor
from ..text.vocabulary import Batch
from .base import Smoothing
from .terms import L2


class Piece(NamedTuple):
    """One kernel's sparse or dense features, and the factor that gives each text its share."""

    kernel: str
    features: Rows | np.ndarray
    scale: np.ndarray

    @property
    def width(self) -> int:
        return self.features.columns if isinstance(self.features, Rows) else self.features.shape[1]

    def times(self, weights: np.ndarray) -> np.ndarray:
        """The features times a matrix, before scaling."""
        if isinstance(self.features, Rows):
            return self.features.multiply(weights)
        return self.features @ weights


@dataclass(frozen=True, eq=False)
class Embedding:
    """Texts in a blend's space. The L2 kernel's columns are still to be smoothed by its band."""

    sparse: sp.csr_array
    dense: np.ndarray

    @classmethod
    def stack(cls, blocks: list[Embedding]) -> Embedding:
        if len(blocks) == 1:
            return blocks[0]
        return cls(
            sp.vstack([b.sparse for b in blocks], "csr"), np.vstack([b.dense for b in blocks])
        )


@dataclass(frozen=True, eq=False)
class Blend:
    """Fitted kernels by name, and their weights, which sum to 1."""

    kernels: dict[str, Smoothing]
    weights: dict[str, float]

    def pieces(self, batch: Batch) -> list[Piece]:
        """In the order of the features: sparse before dense, and the L2 kernel's first of all."""
        sparse, dense = [], []
        for name in sorted(self.kernels, key=lambda name: name != "l2"):
            image = self.kernels[name].apply(batch)
            scale = np.sqrt(self.weights[name] / np.where(image.squares > 0, image.squares, np.inf))
            if image.sparse is not None:
                sparse.append(Piece(name, image.sparse, scale))
            if image.dense is not None:
                dense.append(Piece(name, image.dense, scale))
        return sparse + dense

    def embed(self, batch: Batch) -> Embedding:
        sparse, dense = [], []
        for _, features, scale in self.pieces(batch):
            if isinstance(features, Rows):
                features.scale = scale
                sparse.append(as_csr(features))
            else:
                dense.append(np.multiply(features, scale[:, None], out=features))
        n = batch.tf.n
        return Embedding(
            sparse[0] if len(sparse) == 1 else sp.hstack([sp.csr_array((n, 0)), *sparse], "csr"),
            dense[0] if len(dense) == 1 else np.hstack([np.empty((n, 0)), *dense]),
        )

    def band(self, columns: int) -> tuple[Layout | None, float, float | None]:
        """The order, width and decay that smooth the L2 kernel's columns and leave the rest."""
        l2 = self.kernels.get("l2")
        if not isinstance(l2, L2):
            return None, 1, None
        places = Layout.apart(columns).places
        places[: l2.size] = l2.layout.places
        return Layout(places), l2.width, l2.decay

    def factor(self, columns: int) -> sp.csr_array | None:
        """The matrix that turns an embedding's sparse columns into features, if one is needed."""
        order, width, decay = self.band(columns)
        return None if order is None else band_factor(order, columns, width, decay)

    def features(self, texts: Embedding, factor: sp.csr_array | None) -> sp.csr_array:
        sparse = texts.sparse if factor is None else times_factor(texts.sparse, factor, None)
        n, width = texts.dense.shape
        if not width:
            return sparse
        columns = np.tile(np.arange(width, dtype=np.int32), n)
        return sp.hstack(
            [sparse, csr(texts.dense.ravel(), columns, width * np.arange(n + 1), width)], "csr"
        )

    def gram(self, X: Embedding, Y: Embedding, n_jobs: int | None) -> np.ndarray:
        order, width, decay = self.band(X.sparse.shape[1])
        out = empty_matrix((len(X.dense), len(Y.dense)), "Use SemanticSVC or SemanticVectorizer.")
        l2_kernel(X.sparse, Y.sparse, order=order, width=width, decay=decay, n_jobs=n_jobs, out=out)
        for rows in slices(len(out), 2048) if X.dense.size and Y.dense.size else ():
            dgemm(1, Y.dense.T, X.dense[rows].T, 1, out[rows].T, trans_a=True, overwrite_c=True)
        return out


def split_weights(pieces: list[Piece], weights: np.ndarray) -> list[np.ndarray]:
    """A linear model's (features, classes) weights, cut into each piece's rows."""
    ends = np.cumsum([piece.width for piece in pieces]).tolist()
    if ends[-1] != len(weights):
        raise ValueError(f"there are {len(weights)} weights for {ends[-1]} features")
    return [weights[end - piece.width : end] for piece, end in zip(pieces, ends, strict=True)]
