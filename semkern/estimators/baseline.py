"""The peer that `semkern evaluate` measures against: tf-idf and a linear SVM."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

SHARES_BY_ROUND = (0.1, 0.3, 0.5)  # of the unlabelled texts: the sure ones teach the rest


@dataclass
class TfidfBaseline:
    """It gets what semkern gets: descriptions as extra rows, unlabelled texts by self-training."""

    several: bool  # whether a text may have any number of labels
    C: float
    class_weight: Any

    def fit(
        self,
        texts: Sequence[str],
        labels: Sequence[tuple[str, ...]],
        descriptions: Mapping[str, Sequence[str]],
        unlabeled: Sequence[str],
    ) -> TfidfBaseline:
        texts = [*texts, *(text for listed in descriptions.values() for text in listed)]
        labels = [*labels, *((label,) for label, listed in descriptions.items() for _ in listed)]
        self.vectorizer_ = TfidfVectorizer(sublinear_tf=True)
        if not any(map(self.vectorizer_.build_tokenizer(), texts)):  # emoji or single letters
            self.vectorizer_.set_params(token_pattern=r"\S")
        self.binarizer_ = MultiLabelBinarizer()
        features = self.vectorizer_.fit_transform([*texts, *unlabeled])
        X, pool = features[: len(texts)], features[len(texts) :]
        Y = self.binarizer_.fit_transform(labels)
        self._train(X, Y)
        for share in SHARES_BY_ROUND if unlabeled else ():
            chosen, margins = self._decide(pool)
            adopted = surest_of_each_answer(chosen, margins, share)
            self._train(sp.vstack([X, pool[adopted]]), np.vstack([Y, chosen[adopted]]))
        return self

    def answers(self, texts: Sequence[str]) -> tuple[list[tuple[str, ...]], list[float]]:
        """Each text's labels, and how far its scores are from giving others."""
        chosen, margins = self._decide(self.vectorizer_.transform(texts))
        return self.binarizer_.inverse_transform(chosen), margins.tolist()

    def _train(self, X: Any, Y: np.ndarray) -> None:
        svm = LinearSVC(C=self.C, class_weight=self.class_weight, random_state=0)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the user cannot act on the peer's complaints
            self.svm_ = (
                OneVsRestClassifier(svm).fit(X, Y) if self.several else svm.fit(X, Y.argmax(1))
            )

    def _decide(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        scores = self.svm_.decision_function(X).reshape(X.shape[0], -1)
        if self.several:
            return (scores > 0).astype(int), abs(scores).min(axis=1)
        if scores.shape[1] == 1:  # two classes have one score, which favours the second
            scores = np.hstack([-scores, scores])
        chosen = np.zeros(scores.shape, int)
        chosen[np.arange(len(scores)), scores.argmax(axis=1)] = 1
        second, best = np.partition(scores, -2)[:, -2:].T
        return chosen, best - second


def surest_of_each_answer(chosen: np.ndarray, margins: np.ndarray, share: float) -> np.ndarray:
    """The same share of the rows that got each answer, so that no class swallows the others."""
    answers = np.unique(chosen, axis=0, return_inverse=True)[1].ravel()
    surest_first = np.argsort(-margins, kind="stable")
    groups = (surest_first[answers[surest_first] == answer] for answer in range(answers.max() + 1))
    return np.concatenate([rows[: round(share * len(rows))] for rows in groups])
