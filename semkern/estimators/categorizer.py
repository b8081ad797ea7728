"""The domain categorizer as a scikit-learn estimator."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..domains.adaptation import Adaptation
from ..domains.labeller import Labeller, with_titles
from .base import TextEstimator


class DomainCategorizer(Labeller, TextEstimator):
    """Labels texts with WordNet Domains, or with your own classes, with no training data.

    >>> DomainCategorizer().categorize("The striker scored twice in the cup final")[0][0]
    'soccer'
    >>> classes = {"health": ["medicine"], "money": ["economy", "commerce"]}
    >>> DomainCategorizer(classes).predict(["a bad cough", "shares fell", "and so on"]).tolist()
    ['health', 'money', None]

    Parameters
    ----------
    classes : a dict from each class to its domains, or a list of domains. A domain includes those
        under it, and an ordinary word in its place is a seed. None scores every domain.
    seeds : a dict from each class to a few words, which are never taken for domains' names.
    method : "evidence", the best that we measured, or "paper", the density of Addis et al.
    depth : without classes, roll the domains up to this level: 1 gives the five broadest.
    top_k, threshold : keep at most this many labels, of at least this weight.
    multilabel : make `predict` give all the labels that are kept, as an indicator matrix.
    title_weight : of a title, as a phrase, against a phrase of the body.
    table : your own synset-to-domain table: a dict, or a file with a synset and its domains a line.
    parser : "link-grammar" narrows each term to the senses of its part of speech.
    n_jobs : threads. None uses the cores available.
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags

    def fit(
        self, X: Iterable[str], y: Any = None, titles: Iterable[str] | None = None
    ) -> DomainCategorizer:
        """Learn the words of these unlabelled texts. Under 100 change nothing; y is ignored."""
        texts, heads = with_titles(X, titles)
        scorer = self.new_scorer()
        adaptation = Adaptation.fit(self._weights(scorer, None, texts, heads), texts, heads)
        self.scorer_, self.adaptation_ = scorer, adaptation
        return self

    def fit_transform(
        self, X: Iterable[str], y: Any = None, titles: Iterable[str] | None = None
    ) -> np.ndarray:
        texts, heads = with_titles(X, titles)
        return self.fit(texts, titles=heads).transform(texts, heads)

    def score(self, X: Iterable[str], y: Any) -> float:
        """The share of texts whose prediction is exactly right."""
        guesses, truth = self.predict(X), np.asarray(y, object)
        if guesses.shape != truth.shape:
            raise ValueError(f"y has shape {truth.shape}, but the predictions have {guesses.shape}")
        return float((guesses == truth).reshape(len(truth), -1).all(axis=1).mean())

    def stored_state(self) -> dict[str, Any]:
        state = super().stored_state() | {"scorer_": self.scorer()}
        return state | {"table": self.own_table(), "parser": self.parser and "link-grammar"}

    def try_out(self) -> None:
        self.rank(self._weights(self.scorer(), vars(self).get("adaptation_"), ["a dog"], [""]))
