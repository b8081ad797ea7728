"""Gram matrices of texts against the training texts."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from ..core.arrays import empty_matrix
from ..core.blocks import slices
from ..core.state import State
from ..l2.band import Layout
from ..l2.pairwise import l2_kernel
from ..text.vocabulary import Batch
from .blend import Blend, Embedding
from .l2 import L2
from .space import FeatureSpace

PRODUCT_ROWS = 2048  # of the dense parts in one BLAS call, and so the wait after Ctrl-C


@dataclass(frozen=True, eq=False)
class TrainingTexts:
    """A feature space and the training texts in it, as `unsmoothed` gives them."""

    space: FeatureSpace
    embedding: Embedding

    def state(self) -> dict[str, Any]:
        return {"space": self.space, "sparse": self.embedding.sparse, "dense": self.embedding.dense}

    @classmethod
    def from_state(cls, state: State) -> TrainingTexts:
        space, sparse = FeatureSpace.from_state(state.part("space")), state.sparse("sparse")
        state.require(sparse.columns == space.blend.sparse_width, "sparse", "has the wrong width")
        dense = state.array("dense", np.float64, (len(sparse), space.blend.width - sparse.columns))
        return cls(space, Embedding(sparse.matrix(), dense))

    def embed(self, texts: Iterable[str], n_jobs: int | None) -> Embedding:
        blend = self.space.blend
        return Embedding.stack(
            self.space.map_batches(lambda batch: unsmoothed(blend, batch), texts, n_jobs)
        )


def unsmoothed(blend: Blend, batch: Batch) -> Embedding:
    """Texts as `gram` takes them: it applies the L2 kernel's band itself."""
    return blend.embed(batch, dtype=np.float64, factored=False)


def band_of(blend: Blend) -> dict[str, Any]:
    """Arguments for `l2_kernel` that smooth the L2 kernel's columns, and leave the rest."""
    for piece in blend.outline:
        if isinstance(kernel := blend.kernels[piece.kernel], L2):
            places = Layout.apart(blend.sparse_width).places
            places[piece.columns] = kernel.layout.places + piece.columns.start
            return {"order": Layout(places), "width": kernel.width, "decay": kernel.decay}
    return {"width": 1}


def gram(blend: Blend, X: Embedding, Y: Embedding, n_jobs: int | None) -> np.ndarray:
    out = empty_matrix((len(X.dense), len(Y.dense)), "Use SemanticSVC or SemanticVectorizer.")
    l2_kernel(X.sparse, Y.sparse, **band_of(blend), n_jobs=n_jobs, out=out)
    for rows in slices(len(out), PRODUCT_ROWS) if X.dense.size and Y.dense.size else ():
        scipy.linalg.blas.dgemm(
            1, Y.dense.T, X.dense[rows].T, 1, out[rows].T, trans_a=True, overwrite_c=True
        )
    return out
