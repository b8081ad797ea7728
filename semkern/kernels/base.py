"""What every kernel shares."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from ..core._rows import Rows
from ..core.arrays import as_csr, as_rows
from ..text.vocabulary import Batch


class Image(NamedTuple):
    """Texts in one kernel's feature space, which may have a sparse and a dense part.

    `squares` are the squared lengths. They include words new to the vocabulary, which have a
    dimension of their own that no training text shares, and so no feature.
    """

    sparse: Rows | None
    dense: np.ndarray | None
    squares: np.ndarray


class Smoothing(ABC):
    """A term-to-feature map. A fitted one holds every table that it needs, and nothing else."""

    @classmethod
    @abstractmethod
    def fit(cls, training: Batch, settings: Any) -> Smoothing:
        """`training` has the vocabulary's own columns; `settings` is the estimator."""

    @abstractmethod
    def apply(self, batch: Batch) -> Image: ...

    def feature_names(self, terms: list[str]) -> list[str] | None:
        """Given the training terms: the features' names, sparse ones first, if they have any."""
        return None


def dense_image(dense: np.ndarray) -> Image:
    return Image(None, dense, np.einsum("ij,ij->i", dense, dense))


@dataclass(frozen=True, eq=False)
class SparseMap(Smoothing):
    """A sparse row of features for each term of the lexicon."""

    matrix: sp.csr_array

    def rows(self, batch: Batch) -> np.ndarray:
        return batch.terms.entries

    def apply(self, batch: Batch) -> Image:
        weights = batch.select(self.rows(batch), batch.is_content, self.matrix.shape[0])
        features = as_csr(weights) @ self.matrix
        rows = as_rows(features, "features")
        features.data = features.data**2
        return Image(rows, None, features.sum(axis=1))


class NarrowMap(SparseMap):
    """The same in float32, with so few features that a text's are dense."""

    def apply(self, batch: Batch) -> Image:
        matrix = self.matrix
        weights = batch.select(self.rows(batch), batch.is_content, matrix.shape[0])
        return dense_image(
            weights.multiply_sparse(matrix.indptr, matrix.indices, matrix.data, matrix.shape[1])
        )


@dataclass(frozen=True, eq=False)
class DenseMap(Smoothing):
    """A vector for each of some terms, in any format that `Rows.multiply` takes."""

    matrix: np.ndarray

    @abstractmethod
    def rows(self, batch: Batch) -> np.ndarray:
        """Each column's row of the matrix, or -1."""

    def apply(self, batch: Batch) -> Image:
        weights = batch.select(self.rows(batch), batch.is_content, len(self.matrix))
        return dense_image(weights.multiply(self.matrix))
