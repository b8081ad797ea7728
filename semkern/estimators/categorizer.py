"""The domain categorizer as a scikit-learn estimator."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sized
from typing import Any

import numpy as np
from sklearn.base import TransformerMixin

from ..core.checks import as_list
from ..core.state import fields_of
from ..domains.categorizer import Categorizer, as_categorizer, with_titles
from ..domains.ranking import Ranking
from ..domains.settings import CategorizerSettings
from .base import TextEstimator
from .validation import check_targets, is_missing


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
        texts, heads = with_titles(X, titles)
        unfitted = Categorizer.build(**self.get_params(deep=False))
        members, strangers = members_of_classes(y, unfitted.classes_.tolist(), len(texts))
        if strangers and (self.classes is not None or self.seeds is not None):
            warnings.warn(
                f"y has labels that are not among the classes, such as {strangers[0]!r}: "
                "their texts count as unlabelled",
                stacklevel=2,
            )
        self.model_ = unfitted.fit(texts, members, heads)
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
            As in `fit`, if all its labels are classes. Any other is taken to be meant for a later
            step of a pipeline, and is not used.
        titles : iterable of str, optional
            A title for each text.

        Returns
        -------
        ndarray of shape (n_texts, n_classes)
            The weights.
        """
        texts, heads = with_titles(X, titles)
        labels = y if is_about(y, self.classes_.tolist(), len(texts)) else None
        return self.fit(texts, labels, heads).model_.transform(texts, heads)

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

    def predict_proba(self, X: Iterable[str], titles: Iterable[str] | None = None) -> np.ndarray:
        """Give each class's share of each text.

        Parameters
        ----------
        X : iterable of str
            The texts.
        titles : iterable of str, optional
            A title for each text.

        Returns
        -------
        ndarray of shape (n_texts, n_classes)
            The weights, scaled so that each row sums to 1. A text with no evidence has even shares.
        """
        return self._fitted().answers(X, titles).probabilities

    def confidence(self, X: Iterable[str], titles: Iterable[str] | None = None) -> np.ndarray:
        """Estimate the chance that each text's best label is right.

        Parameters
        ----------
        X : iterable of str
            The texts.
        titles : iterable of str, optional
            A title for each text.

        Returns
        -------
        ndarray of shape (n_texts,)
            From 0, for a text with no evidence, to 1. It is a rough guide, as it is not calibrated
            on your own texts.
        """
        return self._fitted().answers(X, titles).confidence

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
            Each text's class, or None if it is in no class. With `multilabel`, an indicator
            matrix, or a list of classes for each text.

        Returns
        -------
        float
            The accuracy.
        """
        guesses = self.predict(X)
        if self.multilabel:
            truth, _ = members_of_classes(y, self.classes_.tolist(), len(guesses))
            return float((guesses == truth).all(axis=1).mean())
        labels = as_list(y, "y", "labels")
        check_length(labels, len(guesses))
        truth = np.fromiter((None if is_missing(label) else label for label in labels), object)
        return float((guesses == truth).mean())


def members_of_classes(y: Any, classes: list[Any], texts: int) -> tuple[np.ndarray, list[Any]]:
    """`y` as a boolean matrix of texts by `classes`, and its labels that are none of them."""
    members = np.zeros((texts, len(classes)), bool)
    if y is None:
        return members, []
    found, codes, _, form = check_targets(y)
    check_length(codes, texts)
    if form == "matrix":
        if codes.shape != members.shape:
            raise ValueError(f"y has {len(found)} columns, but there are {len(classes)} classes")
        return codes, []
    strangers, column_of = [], {label: column for column, label in enumerate(classes)}
    for code, label in enumerate(found.tolist()):
        if label in column_of:
            members[:, column_of[label]] = codes[:, code] if form == "lists" else codes == code
        else:
            strangers.append(label)
    return members, strangers


def is_about(y: Any, classes: list[Any], texts: int) -> bool:
    try:
        _, strangers = members_of_classes(y, classes, texts)
    except ValueError:  # such as the targets of a regression
        return False
    return not strangers


def check_length(labels: Sized, texts: int) -> None:
    if len(labels) != texts:
        raise ValueError(f"there are {texts} texts but {len(labels)} labels")
