"""The lexicon's relations as sparse matrices, for weights to flow along."""

from functools import cache

import numpy as np
import scipy.sparse as sp

from ..core.arrays import csr
from ..text._scan import STOP
from .tables import Ragged, ragged, table


def term_count() -> int:
    return len(table("term_frequency"))


def settled(matrix: sp.csr_array) -> sp.csr_array:
    """Sorted now, as SciPy would do in place later: a shared table must not change with its use."""
    matrix.sum_duplicates()
    return matrix


def matrix_of(rows: Ragged, width: int, weights: np.ndarray | None = None) -> sp.csr_array:
    data = np.ones(len(rows.values), np.float32) if weights is None else weights.astype(np.float32)
    return settled(csr(data, rows.values.astype(np.int32), rows.indptr, width))


def scale_rows(matrix: sp.csr_array, factors: np.ndarray) -> sp.csr_array:
    data = matrix.data * np.repeat(factors.astype(matrix.dtype), np.diff(matrix.indptr))
    return settled(csr(data, matrix.indices.copy(), matrix.indptr.copy(), matrix.shape[1]))


def unit_rows(matrix: sp.csr_array, power: int = 1) -> sp.csr_array:
    """Rows scaled to sum to 1, or with `power=2` to have length 1. Empty rows stay empty."""
    matrix = matrix.tocsr()
    norms = (matrix if power == 1 else matrix.power(2)).sum(axis=1) ** (1 / power)
    return scale_rows(matrix, 1 / np.maximum(norms, 1e-30))


def sense_weights(cells: Ragged) -> np.ndarray:
    """How likely each of these cells of the sense table is, up to a factor for each row.

    That is its tag count, and a share of one more that falls with WordNet's ranking. A word's
    senses as another's inflection ("building" as a verb) count less than its own.
    """
    rank = np.arange(1, len(cells.values) + 1) - cells.indptr[cells.rows]
    counts = table("sense_tags")[cells.values] + rank**-0.5
    return np.where(table("sense_inflected")[cells.values], 0.3, 1) * counts


@cache
def sense_priors() -> sp.csr_array:
    """Terms by synsets: the probability of each sense, out of context."""
    cells = ragged("senses").cells(np.arange(term_count()))
    senses = Ragged(cells.indptr, table("senses")[cells.values])
    return unit_rows(matrix_of(senses, len(table("synset_pos")), sense_weights(cells)))


def definition_terms() -> sp.csr_array:
    """Synsets by terms: the terms that each definition uses."""
    return matrix_of(ragged("definitions"), term_count())


@cache
def background_idf() -> np.ndarray:
    """Each term's rarity in WordNet's glosses and tag counts; 0 for stop words."""
    idf = np.log(len(table("synset_pos")) / (table("term_frequency") + 5.0))
    return np.where(table("flags")[: len(idf)] & STOP, 0, idf)
