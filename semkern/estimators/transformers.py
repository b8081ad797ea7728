"""Raw text to a Gram matrix, or to features of the same kernel."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy
from sklearn.base import TransformerMixin

from ..core.arrays import check_memory
from ..core.checks import as_texts, check_amount, check_count
from ..kernels.gram import TOO_MANY_TEXTS, TrainingTexts, unsmoothed
from ..l2.neighbours import check_neighbour_count
from ..text.vocabulary import Batch
from .base import KernelEstimator, with_kernel_parameters


@with_kernel_parameters
@dataclass(eq=False, repr=False, kw_only=True)
class SemanticKernel(TransformerMixin, KernelEstimator):
    """Texts to their Gram matrix against the training texts, for `SVC(kernel="precomputed")`.

    A word that no training text had still matches its relatives. At degree 1, no value exceeds 1.

    Parameters
    ----------
    {parameters}
    degree : int, default=1
        Above 1, the result is (K + coef0) ** degree.
    coef0 : float, default=1.0
        See `degree`. It must not be negative.

    Attributes
    ----------
    model_ : object
        The fitted kernels, and the training texts in their space.

    Examples
    --------
    >>> kernel = SemanticKernel(kernel="l2").fit(["a ripe banana", "a red car"])
    >>> similarities, indices = kernel.kneighbors(["an automobile"], n_neighbors=1)
    >>> indices.tolist()
    [[1]]
    """

    degree: int = 1
    coef0: float = 1.0

    def fit(self, X: Iterable[str], y: Any = None) -> SemanticKernel:
        """Learn the vocabulary and the kernels, and keep the texts to compare others with.

        Parameters
        ----------
        X : iterable of str
            The training texts.
        y : None
            Ignored.

        Returns
        -------
        SemanticKernel
            This estimator.
        """
        self._check_polynomial()
        space, batch = self._fit_space(as_texts(X))
        self.model_ = TrainingTexts(space, unsmoothed(space.blend, batch, self.n_jobs))
        return self

    def _check_polynomial(self) -> None:
        """These two apply after `fit`, so they may have come from `set_params` or from a file."""
        check_count("degree", self.degree)
        check_amount("coef0", self.coef0)  # below 0 the kernel would be indefinite

    def _to_degree(self, K: np.ndarray) -> np.ndarray:
        if self.degree > 1:
            K += self.coef0
            K **= self.degree
        return K

    def transform(self, X: Iterable[str]) -> np.ndarray:
        """The kernel between these texts and the training texts.

        Parameters
        ----------
        X : iterable of str
            The texts.

        Returns
        -------
        ndarray of shape (texts, training texts)
            C-ordered, in float64.
        """
        self._check_polynomial()
        training, texts = self._fitted(), as_texts(X)
        check_memory((len(texts), len(training)), TOO_MANY_TEXTS)
        return self._to_degree(training.gram(training.embed(texts, self.n_jobs), self.n_jobs))

    def fit_transform(self, X: Iterable[str], y: Any = None) -> np.ndarray:
        """Fit, and give the kernel among the training texts.

        Parameters
        ----------
        X : iterable of str
            The training texts.
        y : None
            Ignored.

        Returns
        -------
        ndarray of shape (texts, texts)
            Symmetric and positive semi-definite, in float64.
        """
        texts = as_texts(X)
        check_memory((len(texts), len(texts)), TOO_MANY_TEXTS)
        training = self.fit(texts).model_
        return self._to_degree(training.gram(training.embedding, self.n_jobs))

    def kneighbors(self, X: Iterable[str], n_neighbors: int = 10) -> tuple[np.ndarray, np.ndarray]:
        """For each text, the training texts with the largest kernel.

        No Gram matrix is formed, and the index of the training texts is kept between calls.

        Parameters
        ----------
        X : iterable of str
            The queries.
        n_neighbors : int, default=10
            For each query; at most the number of training texts.

        Returns
        -------
        similarities : ndarray of shape (queries, n_neighbors)
            The values that `transform` would give, best first.
        indices : ndarray of shape (queries, n_neighbors)
            Which training texts they belong to. Ties go to the lower index.
        """
        self._check_polynomial()
        training, texts = self._fitted(), as_texts(X)
        check_neighbour_count("n_neighbors", n_neighbors, len(texts), len(training))
        reshape = self._to_degree if self.degree > 1 else None
        queries = training.embed(texts, self.n_jobs)
        return training.nearest(queries, n_neighbors, reshape, self.n_jobs)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The names of the columns, one for each training text.

        Parameters
        ----------
        input_features : None
            Ignored.

        Returns
        -------
        ndarray of str
            "text0", "text1" and so on.
        """
        return np.array([f"text{i}" for i in range(len(self._fitted()))], object)


@with_kernel_parameters
class SemanticVectorizer(TransformerMixin, KernelEstimator):
    """Texts to sparse features whose dot products are `SemanticKernel`'s, for any linear model.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    model_ : object
        The vocabulary and the fitted kernels.

    Examples
    --------
    >>> features = SemanticVectorizer().fit_transform(["a red car", "a ripe pear"])
    >>> (features @ features.T).diagonal().round(6).tolist()
    [1.0, 1.0]
    """

    def fit(self, X: Iterable[str], y: Any = None) -> SemanticVectorizer:
        """Learn the vocabulary and the kernels.

        Parameters
        ----------
        X : iterable of str
            The training texts.
        y : None
            Ignored.

        Returns
        -------
        SemanticVectorizer
            This estimator.
        """
        self.model_ = self._fit_space(as_texts(X))[0]
        return self

    def fit_transform(self, X: Iterable[str], y: Any = None) -> scipy.sparse.csr_array:
        """Fit, and give the features of the training texts.

        Parameters
        ----------
        X : iterable of str
            The training texts.
        y : None
            Ignored.

        Returns
        -------
        csr_array of shape (texts, features)
            In float64.
        """
        self.model_, batch = self._fit_space(as_texts(X))
        return self._as_configured(self._features(batch), X)

    def _features(self, batch: Batch) -> scipy.sparse.csr_array:
        return self.model_.blend.embed(batch, dtype=np.float64).joined()

    def transform(self, X: Iterable[str]) -> scipy.sparse.csr_array:
        """The features of these texts.

        Parameters
        ----------
        X : iterable of str
            The texts.

        Returns
        -------
        csr_array of shape (texts, features)
            In float64.
        """
        blocks = self._fitted().map_batches(self._features, X, self.n_jobs)
        features = blocks[0] if len(blocks) == 1 else scipy.sparse.vstack(blocks, "csr")
        return self._as_configured(features, X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The names of the features.

        Parameters
        ----------
        input_features : None
            Ignored.

        Returns
        -------
        ndarray of str
            Such as "linear:car" or "graph:17".
        """
        return self._fitted().feature_names()
