"""The bundled term vectors, four bits a value, as scripts/lexicon/vectors.py makes them."""

from functools import cache

import numpy as np
import scipy.sparse as sp

from ..core.arrays import as_rows
from ..core.blocks import slices
from .tables import number_where, table


@cache
def vector_rows() -> np.ndarray:
    """Each term's row of the table, or -1."""
    return number_where(table("has_vector"))


def summed_vectors(weights: sp.csr_array) -> np.ndarray:
    """A matrix with a column for each term, times the terms' vectors."""
    vectors = table("vectors")
    moved = as_rows(weights, "weights").select(
        vector_rows(), np.ones(weights.shape[1]), len(vectors)
    )
    return moved[0].multiply(vectors)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-20)


@cache
def unit_vectors() -> np.ndarray:
    """All the rows, unpacked: 100 MB."""
    rows = sp.eye_array(len(vector_rows()), format="csr")[table("has_vector")]
    return np.vstack(
        [
            unit(summed_vectors(rows[part])).astype(np.float32)
            for part in slices(rows.shape[0], 4096)
        ]
    )


def likeness_to(terms: np.ndarray) -> np.ndarray:
    """For every term, its cosine with the nearest of `terms` or with their mean."""
    likeness, rows = np.zeros(len(vector_rows())), vector_rows()[terms]
    if len(seeds := unit_vectors()[rows[rows >= 0]]):
        seeds = np.vstack([seeds, unit(seeds.mean(axis=0, keepdims=True))])
        likeness[table("has_vector")] = (seeds @ unit_vectors().T).max(axis=0)
    return likeness
