"""The bundled term vectors, four bits a value, as scripts/lexicon/vectors.py makes them."""

from __future__ import annotations

import numpy as np
import scipy

from ..core.arrays import as_rows
from ..core.ragged import number_where
from . import Lexicon, derived


@derived
def vector_rows(lexicon: Lexicon) -> np.ndarray:
    """Each term's row of the table, or -1."""
    return number_where(lexicon.table("has_vector"))


def summed_vectors(lexicon: Lexicon, weights: scipy.sparse.csr_array) -> np.ndarray:
    """A matrix with a column for each term, times the terms' vectors."""
    vectors = lexicon.table("vectors")
    moved = as_rows(weights, "weights").select(
        vector_rows(lexicon), np.ones(weights.shape[1]), len(vectors)
    )
    return moved[0].multiply(vectors)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None], 1e-20)


def unit_vectors_of(lexicon: Lexicon, terms: np.ndarray) -> np.ndarray:
    """In float32, for terms that have a vector."""
    packed = lexicon.table("vectors")[vector_rows(lexicon)[terms]]
    vectors = np.hstack([packed & 15, packed >> 4]) - np.float32(8)
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + np.float32(1e-20)
    return vectors
