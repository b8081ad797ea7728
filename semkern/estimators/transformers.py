"""Raw text to a Gram matrix, or to features of the same kernel."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.base import TransformerMixin

from ..core.checks import as_strings, check_amount, check_count
from ..kernels.blend import Embedding
from ..text.vocabulary import Batch
from .base import KernelEstimator, with_kernel_parameters


@with_kernel_parameters
@dataclass(eq=False, repr=False, kw_only=True)
class SemanticKernel(TransformerMixin, KernelEstimator):
    """Texts to their Gram matrix against the training texts, for `SVC(kernel="precomputed")`.

    A word that no training text had still matches its relatives.

    >>> kernel = SemanticKernel(kernel="l2").fit(["car"])
    >>> automobile, banana = kernel.transform(["automobile", "banana"])[:, 0]
    >>> bool(automobile > banana)
    True

    {parameters}
    degree, coef0 : above degree 1, the result is (K + coef0) ** degree.
    """

    degree: int = 1
    coef0: float = 1.0

    def fit(self, X: Iterable[str], y: Any = None) -> SemanticKernel:
        check_count("degree", self.degree)
        check_amount("coef0", self.coef0)  # below 0 the kernel would be indefinite
        batch = self._fit_kernels(as_strings(X))
        self.training_: Embedding = self.blend_.embed(batch)
        return self

    def embed(self, texts: Iterable[str]) -> Embedding:
        return Embedding.stack(self._map_batches(lambda batch: self.blend_.embed(batch), texts))

    def gram(self, texts: Embedding) -> np.ndarray:
        K = self.blend_.gram(texts, self.training_, self.n_jobs)
        if self.degree > 1:
            K += self.coef0
            K **= self.degree
        return K

    def transform(self, X: Iterable[str]) -> np.ndarray:
        """A C-ordered float64 array of shape (texts, training texts)."""
        return self.gram(self.embed(X))

    def fit_transform(self, X: Iterable[str], y: Any = None) -> np.ndarray:
        return self.fit(X).gram(self.training_)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        self._check_fitted()
        return np.array([f"text{i}" for i in range(len(self.training_.dense))], object)


@with_kernel_parameters
class SemanticVectorizer(TransformerMixin, KernelEstimator):
    """Texts to sparse features whose dot products are `SemanticKernel`'s, for any linear model.

    >>> features = SemanticVectorizer().fit_transform(["a red car", "a ripe pear"])
    >>> (features @ features.T).diagonal().round(6).tolist()
    [1.0, 1.0]

    {parameters}
    """

    def _fit(self, texts: Iterable[str]) -> Batch:
        batch = self._fit_kernels(as_strings(texts))
        self.factor_ = self.blend_.factor(self.blend_.embed(self._no_texts()).sparse.shape[1])
        return batch

    def _no_texts(self) -> Batch:
        return self.vocabulary_.alone(np.empty(0, int))

    def _features(self, batch: Batch) -> sp.csr_array:
        return self.blend_.features(self.blend_.embed(batch), self.factor_)

    def fit(self, X: Iterable[str], y: Any = None) -> SemanticVectorizer:
        self._fit(X)
        return self

    def fit_transform(self, X: Iterable[str], y: Any = None) -> sp.csr_array:
        return self._features(self._fit(X))

    def transform(self, X: Iterable[str]) -> sp.csr_array:
        blocks = self._map_batches(self._features, X)
        return blocks[0] if len(blocks) == 1 else sp.vstack(blocks, "csr")

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Such as "linear:car" or "graph:17"."""
        self._check_fitted()
        terms, names = self.vocabulary_.terms.names.take(), list[str]()
        for piece in self.blend_.pieces(self._no_texts()):
            own = self.blend_.kernels[piece.kernel].feature_names(terms)
            names += [
                f"{piece.kernel}:{name}"
                for name in own or range(len(names), len(names) + piece.width)
            ]
        return np.array(names, object)
