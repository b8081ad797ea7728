"""The domain categorizer as a scikit-learn estimator."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.base import TransformerMixin

from ..core.state import fields_of
from ..domains.categorizer import Categorizer, as_categorizer, with_titles
from ..domains.ranking import Ranking
from ..domains.settings import CategorizerSettings
from .base import TextEstimator


class DomainCategorizer(CategorizerSettings, TransformerMixin, TextEstimator):
    """Label texts with WordNet Domains, or with your own classes, with no training data.

    Parameters
    ----------
    classes : dict of label to list of str, or list of str, optional
        What each class is about: domains, which include those under them, and any other words or
        phrases. A list gives a class for each of its items. None scores every domain.
    seeds : dict of label to list of str, optional
        Words or phrases for each class, which are never taken for the names of domains.
    method : {"evidence", "paper"}, default="evidence"
        The best that we measured, or the density function of Addis et al., for domains only.
    depth : int, optional
        Without classes, roll the domains up to this level: 1 gives the five broadest.
    top_k : int, optional
        Keep at most this many labels for a text.
    threshold : float, default=0.0
        Keep only the labels of at least this weight.
    multilabel : bool, default=False
        Make `predict` give all the labels that are kept, as an indicator matrix.
    title_weight : float, default=2.0
        The weight of a title, as a phrase, against a phrase of the body.
    table : dict of str to list of str, or path-like, optional
        Your own table from synsets to domains. A file has a synset and its domains on each line.
    parser : "link-grammar" or LinkGrammar, optional
        Narrow each term to the senses of its part of speech.
    n_jobs : int, optional
        The number of threads. None uses the cores available.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, in the order of the columns of `transform`. It needs no `fit`.

    Examples
    --------
    >>> DomainCategorizer().categorize("The striker scored twice in the cup final")[0][0]
    'soccer'
    >>> classes = {"health": ["medicine"], "money": ["economy", "commerce"]}
    >>> DomainCategorizer(classes).predict(["a bad cough", "shares fell", "and so on"]).tolist()
    ['health', 'money', None]
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags

    def _fitted(self) -> Categorizer:
        """It follows the parameters as they are now, whether or not `fit` was called."""
        return as_categorizer(self)

    def _saved_parameters(self) -> dict[str, Any]:
        return {}  # the model holds them

    @classmethod
    def _around(cls, model: Categorizer, parameters: dict[str, Any]) -> TextEstimator:
        return super()._around(model, fields_of(model.settings))

    @property
    def classes_(self) -> np.ndarray:
        """The labels, in the order of the columns of `transform`."""
        return self._fitted().classes_

    def fit(
        self, X: Iterable[str], y: Any = None, titles: Iterable[str] | None = None
    ) -> DomainCategorizer:
        """Learn which words go with each class in these texts.

        Parameters
        ----------
        X : iterable of str
            The texts.
        y : array-like of shape (n_texts,), optional
            Each text's class, or a list of them. None, NaN or "" marks an unlabelled text.
        titles : iterable of str, optional
            A title for each text.

        Returns
        -------
        DomainCategorizer
            This estimator.
        """
        self.model_ = Categorizer.build(**self.get_params(deep=False)).fit(X, y, titles)
        return self

    def fit_transform(
        self, X: Iterable[str], y: Any = None, titles: Iterable[str] | None = None
    ) -> np.ndarray:
        """Call `fit` and then `transform`.

        Parameters
        ----------
        X : iterable of str
            The texts.
        y : array-like of shape (n_texts,), optional
            Not used: in a pipeline it is for a later step, and must not leak into the features.
        titles : iterable of str, optional
            A title for each text.

        Returns
        -------
        ndarray of shape (n_texts, n_classes)
            The weights.
        """
        texts, heads = with_titles(X, titles)
        return self.fit(texts, titles=heads).model_.transform(texts, heads)

    def transform(self, X: Iterable[str], titles: Iterable[str] | None = None) -> np.ndarray:
        """Weigh each class for each text.

        Parameters
        ----------
        X : iterable of str
            The texts.
        titles : iterable of str, optional
            A title for each text.

        Returns
        -------
        ndarray of shape (n_texts, n_classes)
            With the default method a row sums to at most 1, and to much less if the text is about
            none of the classes. It is all 0 for a text with no evidence.
        """
        return self._fitted().transform(X, titles)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the columns of `transform`.

        Parameters
        ----------
        input_features : array-like of str, optional
            Not used.

        Returns
        -------
        ndarray of str
            Each label as a string.
        """
        return np.array([str(label) for label in self.classes_], object)

    def predict(self, X: Iterable[str], titles: Iterable[str] | None = None) -> np.ndarray:
        """Label each text.

        Parameters
        ----------
        X : iterable of str
            The texts.
        titles : iterable of str, optional
            A title for each text.

        Returns
        -------
        ndarray
            Each text's best label, or None if it has no evidence or none reaches `threshold`.
            With `multilabel`, an indicator matrix whose columns are `classes_`.
        """
        return self._fitted().predict(X, titles)

    def categorize(self, text: str, title: str = "") -> Ranking:
        """Rank the labels of one text.

        Parameters
        ----------
        text : str
            The text.
        title : str, default=""
            Its title.

        Returns
        -------
        list of (label, float)
            Labels and weights, best first, cut at `top_k` and `threshold`.
        """
        return self._fitted().categorize(text, title)

    def rank(self, weights: np.ndarray, digits: int | None = None) -> list[Ranking]:
        """Rank the labels of many texts.

        Parameters
        ----------
        weights : array-like of shape (n_texts, n_classes)
            As `transform` gives them.
        digits : int, optional
            Round the weights to so many digits.

        Returns
        -------
        list of list of (label, float)
            For each text, what `categorize` gives.
        """
        return self._fitted().rank(np.asarray(weights, float), digits)

    def explain(self, text: str, title: str = "", words: int | None = 10) -> dict[Any, Ranking]:
        """Find the words behind each label that `categorize` gives.

        Parameters
        ----------
        text : str
            The text.
        title : str, default=""
            Its title.
        words : int or None, default=10
            The most words to list for a label. None lists all, whose parts add up to its weight.

        Returns
        -------
        dict of label to list of (str, float)
            The words and their parts of the label's weight, largest first.
        """
        return self._fitted().explain(text, title, words)

    def score(self, X: Iterable[str], y: Any) -> float:
        """Measure the share of texts whose prediction is exactly right.

        Parameters
        ----------
        X : iterable of str
            The texts.
        y : array-like
            Each text's class, or None if it is in no class. With `multilabel`, an indicator matrix.

        Returns
        -------
        float
            The accuracy.
        """
        guesses, truth = self.predict(X), np.asarray(y, object)
        if guesses.shape != truth.shape:
            raise ValueError(f"y has shape {truth.shape}, but the predictions have {guesses.shape}")
        return float((guesses == truth).reshape(len(truth), -1).all(axis=1).mean())
