"""Kernels whose features come from the training texts, or from the user's term vectors."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.utils import check_array
from sklearn.utils.extmath import randomized_svd

from ..core._strings import Strings
from ..core.arrays import as_csr
from ..core.checks import as_strings
from ..core.ragged import look_up, number_where
from ..core.sparse import unit_rows
from ..text.vocabulary import Batch, smooth_idf
from .base import DenseMap, NarrowMap, Smoothing

GVSM_TEXTS = 2048
LSI_TEXTS = 50_000
LSI_DIMENSIONS = 64


def unit_texts(training: Batch, mask: np.ndarray, most: int) -> sp.csr_array:
    """The tf-idf of the terms in `mask`, at length 1, for a sample of at most `most` texts."""
    texts = as_csr(training.select(number_where(mask), mask, mask.sum()))
    if texts.shape[0] > most:
        texts = texts[np.random.default_rng(0).choice(texts.shape[0], most, replace=False)]
    return unit_rows(texts, 2)


class GVSM(NarrowMap):
    """The generalised vector space model: a term is the training texts that it occurs in."""

    @classmethod
    def fit(cls, training: Batch, settings: Any) -> Smoothing:
        content = training._replace(idf=training.idf * training.is_content)
        return cls(
            unit_texts(content, np.ones_like(training.is_content), GVSM_TEXTS)
            .T.tocsr()
            .astype(np.float32)
        )

    def rows(self, batch: Batch) -> np.ndarray:
        return batch.known


@dataclass(frozen=True, eq=False)
class LSI(DenseMap):
    """Latent semantic indexing: the leading singular vectors of the training texts."""

    row_of_term: np.ndarray

    @classmethod
    def fit(cls, training: Batch, settings: Any) -> Smoothing:
        # Among many texts, a term that occurs in just one says nothing of what goes with what.
        frequency = np.bincount(training.tf.indices, minlength=training.tf.columns)
        used = training.is_content & (frequency > (training.tf.n > 4 * LSI_DIMENSIONS))
        used &= training.idf > 0
        idf = smooth_idf(frequency, training.tf.n)  # of all the texts, the unlabelled too
        texts = unit_texts(training._replace(idf=idf), used, LSI_TEXTS).astype(np.float32)
        if not texts.nnz:
            return cls(np.zeros((texts.shape[1], 0), np.float32), number_where(used))
        rank = min(LSI_DIMENSIONS, *texts.shape)
        _, values, axes = randomized_svd(texts, rank, n_iter=3, random_state=0)
        matrix = axes[values > 1e-4].T * (idf[used] / training.idf[used])[:, None]
        return cls(np.ascontiguousarray(matrix, np.float32), number_where(used))

    def rows(self, batch: Batch) -> np.ndarray:
        return look_up(self.row_of_term, batch.known)


@dataclass(frozen=True, eq=False)
class UserVectors(DenseMap):
    """The user's own term vectors, from a dict or gensim's KeyedVectors."""

    names: Strings

    @classmethod
    def fit(cls, training: Batch, settings: Any) -> UserVectors:
        source = settings.vectors
        if isinstance(source, UserVectors):
            return source
        if isinstance(source, Mapping):
            keys, vectors = list(source), list(source.values())
        elif hasattr(source, "index_to_key"):
            keys, vectors = source.index_to_key, source.vectors
        else:
            raise ValueError(
                "vectors must be a dict from terms to vectors, or gensim's KeyedVectors, "
                f"not {type(source).__name__}"
            )
        matrix = check_array(vectors, dtype=np.float32, input_name="vectors")
        # A term takes the vector under its own spelling, or failing that an inflection's.
        keys = [key.lower().replace("_", " ") for key in as_strings(keys, "the keys of vectors")]
        names = Strings()
        numbers = names.add(keys + settings.counter().spellings(keys))
        return cls(matrix[np.unique(numbers, return_index=True)[1] % len(keys)], names)

    def rows(self, batch: Batch) -> np.ndarray:
        return self.names.find(batch.terms.names)
