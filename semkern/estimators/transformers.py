"""Raw text to a Gram matrix, or to features of the same kernel."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.base import TransformerMixin

from ..core.checks import as_texts, check_amount, check_count
from ..kernels.blend import Embedding
from ..kernels.gram import TrainingTexts, gram, unsmoothed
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

    Parameters
    ----------
    {parameters}
    degree, coef0 : above degree 1, the result is (K + coef0) ** degree.
    """

    degree: int = 1
    coef0: float = 1.0

    def fit(self, X: Iterable[str], y: Any = None) -> SemanticKernel:
        check_count("degree", self.degree)
        check_amount("coef0", self.coef0)  # below 0 the kernel would be indefinite
        space, batch = self._fit_space(as_texts(X))
        self.model_ = TrainingTexts(space, unsmoothed(space.blend, batch))
        return self

    def _gram(self, texts: Embedding) -> np.ndarray:
        K = gram(self.model_.space.blend, texts, self.model_.embedding, self.n_jobs)
        if self.degree > 1:
            K += self.coef0
            K **= self.degree
        return K

    def transform(self, X: Iterable[str]) -> np.ndarray:
        """A C-ordered float64 array of shape (texts, training texts)."""
        return self._gram(self._fitted().embed(X, self.n_jobs))

    def fit_transform(self, X: Iterable[str], y: Any = None) -> np.ndarray:
        return self.fit(X)._gram(self.model_.embedding)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array([f"text{i}" for i in range(len(self._fitted().embedding.dense))], object)


@with_kernel_parameters
class SemanticVectorizer(TransformerMixin, KernelEstimator):
    """Texts to sparse features whose dot products are `SemanticKernel`'s, for any linear model.

    >>> features = SemanticVectorizer().fit_transform(["a red car", "a ripe pear"])
    >>> (features @ features.T).diagonal().round(6).tolist()
    [1.0, 1.0]

    Parameters
    ----------
    {parameters}
    """

    def fit(self, X: Iterable[str], y: Any = None) -> SemanticVectorizer:
        self.model_ = self._fit_space(as_texts(X))[0]
        return self

    def fit_transform(self, X: Iterable[str], y: Any = None) -> sp.csr_array:
        self.model_, batch = self._fit_space(as_texts(X))
        return self._as_configured(self._features(batch), X)

    def _features(self, batch: Batch) -> sp.csr_array:
        return self.model_.blend.embed(batch, dtype=np.float64).joined()

    def transform(self, X: Iterable[str]) -> sp.csr_array:
        blocks = self._fitted().map_batches(self._features, X, self.n_jobs)
        return self._as_configured(blocks[0] if len(blocks) == 1 else sp.vstack(blocks, "csr"), X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Such as "linear:car" or "graph:17"."""
        return self._fitted().feature_names()
