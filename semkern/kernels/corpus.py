"""Kernels whose features come from the training texts, or from the user's term vectors."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from ..core._strings import Strings
from ..core.arrays import as_csr
from ..core.ragged import look_up, number_where
from ..core.sparse import SparseTable, unit_rows
from ..core.state import State
from ..l2.term_vectors import read_keyed
from ..text.vocabulary import Batch, smooth_idf
from .base import DenseMap, Kernel, NarrowMap, Training
from .term_rows import TermRows

GVSM_TEXTS = 2048  # each is a dense feature
LSI_TEXTS = 50_000  # more hardly move the leading axes
LSI_DIMENSIONS = 64
LSI_NOISE = 1e-4  # a singular value this small is rounding


def unit_texts(batch: Batch, mask: np.ndarray, most: int) -> scipy.sparse.csr_array:
    """The tf-idf of the terms in `mask`, at length 1, for a sample of at most `most` texts."""
    texts = as_csr(batch.select(number_where(mask), mask, mask.sum()))
    if texts.shape[0] > most:
        texts = texts[np.random.default_rng(0).choice(texts.shape[0], most, replace=False)]
    return unit_rows(texts, 2)


class GVSM(NarrowMap):
    """The generalised vector space model: a term is the training texts that it occurs in."""

    @classmethod
    def fit(cls, training: Training, options: Any) -> Kernel:
        batch = training.batch
        content = batch._replace(idf=batch.idf * batch.is_content)
        texts = unit_texts(content, np.ones_like(batch.is_content), GVSM_TEXTS)
        return cls(SparseTable.of(texts.T.tocsr().astype(np.float32)))

    def rows(self, batch: Batch) -> np.ndarray:
        return batch.known

    def term_rows(self) -> TermRows:
        return TermRows(self.matrix, "known")


@dataclass(frozen=True, eq=False)
class LSI(DenseMap):
    """Latent semantic indexing: the leading singular vectors of the training texts."""

    row_of_term: np.ndarray

    @classmethod
    def fit(cls, training: Training, options: Any) -> Kernel:
        from sklearn.utils.extmath import randomized_svd

        batch, n = training.batch, training.batch.tf.n
        frequency = np.bincount(batch.tf.indices, minlength=batch.tf.columns)
        # Among many texts, a term that occurs in just one says nothing of what goes with what.
        min_texts = 2 if n > 4 * LSI_DIMENSIONS else 1
        used = batch.is_content & (frequency >= min_texts) & (batch.idf > 0)
        idf = smooth_idf(frequency, n)  # of all the texts, the unlabelled too
        texts = unit_texts(batch._replace(idf=idf), used, LSI_TEXTS).astype(np.float32)
        if not texts.nnz:
            return cls(np.zeros((texts.shape[1], 0), np.float32), number_where(used))
        rank = min(LSI_DIMENSIONS, *texts.shape)
        _, values, axes = randomized_svd(texts, rank, n_iter=3, random_state=0)
        matrix = axes[values > LSI_NOISE].T * (idf[used] / batch.idf[used])[:, None]
        return cls(np.ascontiguousarray(matrix, np.float32), number_where(used))

    @classmethod
    def from_state(cls, state: State) -> Kernel:
        matrix = state.array("matrix", np.float32, (None, None))
        return cls(matrix, state.indices("row_of_term", len(matrix)))

    def rows(self, batch: Batch) -> np.ndarray:
        return look_up(self.row_of_term, batch.known)

    def term_rows(self) -> TermRows:
        return TermRows(self.matrix, "known", self.row_of_term)


@dataclass(frozen=True)
class VectorOptions:
    vectors: Any = None


@dataclass(frozen=True, eq=False)
class UserVectors(DenseMap):
    """The user's own term vectors, from a dict or gensim's KeyedVectors."""

    Options = VectorOptions
    counts_parts = True

    names: Strings

    @classmethod
    def fit(cls, training: Training, options: VectorOptions) -> UserVectors:
        if isinstance(options.vectors, UserVectors):
            return options.vectors
        return cls(*read_keyed(options.vectors, training.counter))

    @classmethod
    def from_state(cls, state: State) -> Kernel:
        names = state.strings("names")
        return cls(state.array("matrix", np.float32, (len(names), None)), names)

    def held_options(self) -> dict[str, Any]:
        return {"vectors": self}

    def rows(self, batch: Batch) -> np.ndarray:
        return self.names.find(batch.terms.names)
