"""Texts in, labels out."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin

from ..classifier.contributions import Explanation
from ..classifier.descriptions import described_classes, description_texts
from ..classifier.model import Classifier
from ..classifier.suggestions import suggest, suggest_first
from ..classifier.training import train
from ..core.checks import as_strings, as_texts, check_amount, check_count
from ..learning.supervised import Goal
from .base import KernelEstimator, with_kernel_parameters
from .validation import check_examples


@with_kernel_parameters
@dataclass(eq=False, repr=False, kw_only=True)
class SemanticSVC(ClassifierMixin, KernelEstimator):
    """A support vector classifier for texts, which knows related words.

    It learns from whatever you have: the classes' names, labelled texts and unlabelled ones. It
    needs no tuning, and its time and memory are linear in the text.

    Parameters
    ----------
    {parameters}
    descriptions : "labels", dict or None, default="labels"
        What the classes are about. "labels" reads labels that are strings as words. A dict gives
        a text, or a list of texts, in place of the name of some or all classes; such a class needs
        no labelled text. None uses neither. With an `analyzer`, only a dict is used.
    C : float, default=2
        The penalty for training errors.
    class_weight : "balanced" or dict, optional
        A factor for `C` on each class's texts, as in `LinearSVC`. For an indicator matrix, the
        keys are the columns' numbers.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, in the order of the columns of `decision_function` and `predict_proba`.
    coef_ : ndarray of shape (n_classes, n_features), or (1, n_features) for two classes
        The weights of the kernel's features.
    intercept_ : ndarray of shape (n_classes,), or (1,) for two classes
        The scores of an empty text.

    Examples
    --------
    >>> model = SemanticSVC().fit(["my car broke down", "a ripe pear"], ["motoring", "food"])
    >>> model.predict(["the automobile", "an apple"]).tolist()
    ['motoring', 'food']
    >>> model = SemanticSVC(descriptions={"vet": "a sick pet", "bank": "money and loans"}).fit([])
    >>> model.predict(["my dog is coughing"]).tolist()
    ['vet']
    """

    descriptions: str | Mapping[Any, str | Iterable[str]] | None = "labels"
    C: float = 2.0
    class_weight: str | Mapping[Any, float] | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def fit(
        self,
        X: Iterable[str],
        y: Any = None,
        sample_weight: Any = None,
        unlabeled: Iterable[str] | None = None,
    ) -> SemanticSVC:
        """Learn from texts, labelled or not, and from the classes' names and descriptions.

        Parameters
        ----------
        X : iterable of str
            The texts. There may be none if `descriptions` is a dict.
        y : array-like, optional
            A label for each text; or for several labels a text, a list of them or a row of an
            indicator matrix. None, NaN, pd.NA or "" marks a text as unlabelled, and so does -1
            among strings. Without `y`, all the texts are unlabelled.
        sample_weight : array-like of shape (n_texts,), optional
            A labelled text's weight. A text of weight 0 is left out altogether.
        unlabeled : iterable of str, optional
            More unlabelled texts. Cross-validation splits them like `X` if there are exactly as
            many; marks in `y` have no such catch.

        Returns
        -------
        SemanticSVC
            This estimator.
        """
        check_amount("C", self.C, zero=False)
        described = described_classes(self.descriptions)
        examples = check_examples(X, y, sample_weight, self.class_weight, described)
        more = [] if unlabeled is None else as_strings(unlabeled, "unlabeled")
        # An analyzer may expect texts of a form that a class's name does not have.
        source = self.descriptions if self.analyzer is None or described else None
        descriptions = description_texts(examples.classes.tolist(), source)
        goal = Goal(
            self.C,
            examples.class_weights,
            multilabel=examples.form != "single",
            lenient=self.class_weight != "balanced",
        )
        trained = train(examples, descriptions, more, self._settings(), goal, self.n_jobs)
        self.model_: Classifier = trained.classifier
        return self

    @property
    def classes_(self) -> np.ndarray:
        return self._fitted().classes

    @property
    def coef_(self) -> np.ndarray:
        return self._fitted().linear.coef().T

    @property
    def intercept_(self) -> np.ndarray:
        return self._fitted().linear.intercepts

    def predict(self, X: Iterable[str]) -> Any:
        """Label texts.

        With several labels a text, a text gets each label whose probability is above a half. If
        every training text had a label, every text gets at least its best one.

        Parameters
        ----------
        X : iterable of str
            The texts.

        Returns
        -------
        ndarray or list
            In the form of `y`: a label for each text, a list of labels, or an indicator matrix.
        """
        return self._fitted().predict(X, self.n_jobs)

    def decision_function(self, X: Iterable[str]) -> np.ndarray:
        """Score texts for each class.

        Parameters
        ----------
        X : iterable of str
            The texts.

        Returns
        -------
        ndarray of shape (n_texts, n_classes)
            The scores. For two classes the shape is (n_texts,), and the score favours the second.
        """
        scores = self._fitted().linear.scores(as_texts(X), self.n_jobs)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict_proba(self, X: Iterable[str]) -> np.ndarray:
        """Give each class's probability, for texts that are in one of the classes.

        Parameters
        ----------
        X : iterable of str
            The texts.

        Returns
        -------
        ndarray of shape (n_texts, n_classes)
            A row sums to 1, and its largest is the predicted label's. With several labels a text,
            each label has a probability of its own.
        """
        return self._fitted().probabilities(X, self.n_jobs)

    def confidence(self, X: Iterable[str]) -> np.ndarray:
        """Give the chance that `predict` is right, allowing that a text may be in no class.

        Parameters
        ----------
        X : iterable of str
            The texts.

        Returns
        -------
        ndarray of shape (n_texts,)
            From 0, as for an empty text or gibberish, to 1. With several labels a text, it is the
            chance that all of them are right and none is missing.
        """
        return self._fitted().answers(X, self.n_jobs).confidence

    def score(self, X: Iterable[str], y: Any, sample_weight: Any = None) -> float:
        """Measure the accuracy on the texts that `y` has labels for.

        Parameters
        ----------
        X : iterable of str
            The texts.
        y : array-like
            Their labels, as for `fit`.
        sample_weight : array-like of shape (n_texts,), optional
            Each text's weight.

        Returns
        -------
        float
            The share of those texts whose prediction is exactly right.
        """
        truth = check_examples(X, y, sample_weight)
        if not truth.is_labelled.any():
            raise ValueError("y has no labels to score against")
        chosen = self._fitted().answers(truth.texts, self.n_jobs).chosen
        column_of = {label: i for i, label in enumerate(self.classes_.tolist())}
        columns = np.array([column_of.get(label, -1) for label in truth.classes.tolist()], int)
        members = truth.members()
        given = chosen[:, columns] & (columns >= 0)
        is_right = (given == members).all(axis=1) & (chosen.sum(axis=1) == members.sum(axis=1))
        return float(np.average(is_right, weights=truth.weights * truth.is_labelled))

    def suggest(self, X: Iterable[str], n: int = 10) -> np.ndarray:
        """Choose the texts most worth labelling next.

        They are those that the model is least sure of, and unlike each other. Before `fit`, they
        are typical of as many different kinds of text.

        Parameters
        ----------
        X : iterable of str
            The unlabelled texts.
        n : int, default=10
            How many to choose.

        Returns
        -------
        ndarray of int
            Indices into `X`, best first. There are fewer than `n` if `X` has fewer distinct texts.
        """
        check_count("n", n)
        texts = as_texts(X)
        if not hasattr(self, "model_"):
            return suggest_first(self._settings(), texts, n)
        answers = self.model_.answers(texts, self.n_jobs)
        return suggest(self.model_, texts, answers, n, np.arange(len(texts)))

    def explain(self, text: str, label: Any = None) -> Explanation:
        """Show which words gave a text its score for a class.

        Parameters
        ----------
        text : str
            One text.
        label : object, optional
            The class. By default it is the best one.

        Returns
        -------
        Explanation
            The `label`, its `score`, and the `contributions` that add up to it.
        """
        return self._fitted().explainer.explain(text, label)

    def top_terms(self, label: Any, n: int = 10) -> list[tuple[str, float]]:
        """List the training terms that speak most for a class.

        Parameters
        ----------
        label : object
            The class.
        n : int, default=10
            How many terms.

        Returns
        -------
        list of (str, float)
            Terms and their weights, largest first.
        """
        return self._fitted().explainer.top_terms(label, n)
