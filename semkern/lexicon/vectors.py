"""The bundled term vectors, four bits a value, as scripts/lexicon/vectors.py makes them."""

from __future__ import annotations

import numpy as np
import scipy

from ..core.arrays import as_rows
from ..core.blocks import slices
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
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-20)


@derived
def unit_vectors(lexicon: Lexicon) -> np.ndarray:
    """All the rows, unpacked: 100 MB."""
    rows = scipy.sparse.eye_array(len(vector_rows(lexicon)), format="csr")[
        lexicon.table("has_vector")
    ]
    return np.vstack(
        [
            unit(summed_vectors(lexicon, rows[part])).astype(np.float32)
            for part in slices(rows.shape[0], 4096)
        ]
    )


def likeness_to(lexicon: Lexicon, terms: np.ndarray) -> np.ndarray:
    """For every term, its cosine with the nearest of `terms` or with their mean."""
    likeness, rows = np.zeros(len(vector_rows(lexicon))), vector_rows(lexicon)[terms]
    if len(seeds := unit_vectors(lexicon)[rows[rows >= 0]]):
        seeds = np.vstack([seeds, unit(seeds.mean(axis=0, keepdims=True))])
        likeness[lexicon.table("has_vector")] = (seeds @ unit_vectors(lexicon).T).max(axis=0)
    return likeness
