"""What a kernel declares, and the two common shapes: a dense or a sparse table of terms."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
import scipy

from ..core._rows import Rows
from ..core.arrays import as_csr, as_rows
from ..core.sparse import SparseTable
from ..core.state import State, fields_of
from ..lexicon import Lexicon
from ..text.counts import TermCounter
from ..text.vocabulary import Batch
from .term_rows import TermRows

# The cosines under which two terms are not called relatives. Sparse features overlap only where
# terms are related, but the nearest of hundreds of dense vectors reaches 0.3 by chance.
LEAST_SPARSE_LIKENESS = 0.1
LEAST_DENSE_LIKENESS = 0.4


class Training(NamedTuple):
    """What a kernel is fitted on. The batch's columns are the vocabulary's own."""

    batch: Batch
    counter: TermCounter
    lexicon: Lexicon


class Image(NamedTuple):
    """Texts in one kernel's feature space, which may have a sparse and a dense part.

    `squares` are the squared lengths. They include words new to the vocabulary, which have a
    dimension of their own that no training text shares, and so no feature.
    """

    sparse: Rows | None
    dense: np.ndarray | None
    squares: np.ndarray


@dataclass(frozen=True)
class NoOptions:
    pass


class Kernel(ABC):
    """A term-to-feature map. A fitted one is a dataclass of every table that it needs."""

    # A dataclass whose fields are named as the estimators' parameters, and which checks them.
    Options: ClassVar[type] = NoOptions

    # How texts must be counted. A blend always counts stop words and the parts of phrases.
    counts_pairs: ClassVar[bool] = False
    counts_parts: ClassVar[bool] = False
    counts_stop_words: ClassVar[bool] = False

    # If not, a term can only speak for itself, and explanations do not ask `through`.
    relates_terms: ClassVar[bool] = True

    @classmethod
    @abstractmethod
    def fit(cls, training: Training, options: Any) -> Kernel: ...

    @abstractmethod
    def apply(self, batch: Batch) -> Image: ...

    def state(self) -> dict[str, Any]:
        return fields_of(self)

    @classmethod
    @abstractmethod
    def from_state(cls, state: State) -> Kernel: ...

    def held_options(self) -> dict[str, Any]:
        """Options that `state` holds in a better form than the user's, and what stands for each."""
        return {}

    def term_rows(self) -> TermRows | None:
        """What `apply` does, as a declaration. Without one, predicting is several times slower."""
        return None

    def factor(self) -> scipy.sparse.csr_array | None:
        """A square matrix that the sparse part must be multiplied by to become features, if any."""
        return None

    def feature_names(self, terms: list[str]) -> list[str] | None:
        """Given the training terms: the features' names, sparse ones first, if they have any."""
        return None

    def through(
        self, terms: Any, weights: np.ndarray, candidates: Any, names: np.ndarray
    ) -> list[str | None]:
        """For an explanation: by way of what each term speaks for a class.

        `terms` and `candidates` are dense or sparse features of unit length, a row for each term.
        The candidates are training terms of the class, called `names`. `weights` are the class's,
        if the features are dense.
        """
        if not len(names):
            return [None] * terms.shape[0]
        likeness, least = terms @ candidates.T, LEAST_DENSE_LIKENESS
        if not isinstance(likeness, np.ndarray):
            likeness, least = likeness.toarray(), LEAST_SPARSE_LIKENESS
        best = likeness.argmax(axis=1)
        nearest = names[best]
        nearest[likeness[np.arange(len(best)), best] <= least] = None
        return nearest.tolist()


def dense_image(dense: np.ndarray) -> Image:
    return Image(None, dense, np.einsum("ij,ij->i", dense, dense))


@dataclass(frozen=True, eq=False)
class SparseMap(Kernel):
    """A sparse row of features for each term of the lexicon."""

    matrix: SparseTable

    @classmethod
    def from_state(cls, state: State) -> Kernel:
        return cls(state.sparse("matrix"))

    def rows(self, batch: Batch) -> np.ndarray:
        """Each column's row of the matrix, or a number below 0."""
        return batch.terms.entries

    def apply(self, batch: Batch) -> Image:
        weights = batch.select(self.rows(batch), batch.is_content, len(self.matrix))
        features = as_csr(weights) @ self.matrix.matrix()
        return Image(as_rows(features, "features"), None, features.power(2).sum(axis=1))


class NarrowMap(SparseMap):
    """The same in float32, with so few features that a text's are dense."""

    def apply(self, batch: Batch) -> Image:
        matrix = self.matrix
        weights = batch.select(self.rows(batch), batch.is_content, len(matrix))
        return dense_image(
            weights.multiply_sparse(matrix.indptr, matrix.indices, matrix.data, matrix.columns)
        )


@dataclass(frozen=True, eq=False)
class DenseMap(Kernel):
    """A vector for each of some terms, in any format that `Rows.multiply` takes."""

    matrix: np.ndarray

    @abstractmethod
    def rows(self, batch: Batch) -> np.ndarray:
        """Each column's row of the matrix, or -1."""

    def apply(self, batch: Batch) -> Image:
        weights = batch.select(self.rows(batch), batch.is_content, len(self.matrix))
        return dense_image(weights.multiply(self.matrix))
