"""Does semkern help on these texts? The same splits, beside plain tf-idf."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from ..core.blocks import progress_bar
from .svm import SemanticSVC

Splits = list[tuple[np.ndarray, np.ndarray]]


class Outcome(NamedTuple):
    truth: np.ndarray
    guesses: np.ndarray

    def scores(self) -> dict[str, float]:
        f1 = {
            f"{mean}_f1": f1_score(*self, average=mean, zero_division=0)
            for mean in ("micro", "macro")
        }
        scores = {"accuracy": accuracy_score(*self), **f1}
        return {"texts": len(self.truth)} | {
            name: round(float(value), 4) for name, value in scores.items()
        }


def held_out(training: int, test: int) -> Splits:
    return [(np.arange(training), training + np.arange(test))]


def cross_validation(y: np.ndarray, folds: int) -> Splits:
    """Stratified where some class has a text for every fold."""
    if len(y) < folds:
        raise ValueError(f"{len(y)} texts are too few for {folds} folds")
    stratify = y.ndim == 1 and np.unique(y, return_counts=True)[1].max() >= folds
    return list(
        (StratifiedKFold if stratify else KFold)(folds, shuffle=True, random_state=0).split(y, y)
    )


def tfidf_svm(multilabel: bool, C: float, class_weight: Any) -> Any:
    svm = LinearSVC(C=C, class_weight=class_weight, random_state=0)
    return make_pipeline(
        TfidfVectorizer(sublinear_tf=True), OneVsRestClassifier(svm) if multilabel else svm
    )


def compare(
    model: SemanticSVC, texts: list[str], y: np.ndarray, splits: Splits, unlabeled: list[str] | None
) -> dict[str, Outcome]:
    """Both models' guesses for all the test rows of `splits`."""
    X, ours, theirs = np.array(texts, object), [], []
    baseline = tfidf_svm(y.ndim == 2, model.C, model.class_weight)
    for train, test in progress_bar(None, splits, unit=" folds"):
        ours.append(model.fit(X[train], y[train], unlabeled=unlabeled).predict(X[test]))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Label .* is present in all training examples")
            theirs.append(baseline.fit(X[train], y[train]).predict(X[test]))
    truth = y[np.concatenate([test for _, test in splits])]
    return {
        "semkern": Outcome(truth, np.concatenate(ours)),
        "tf-idf": Outcome(truth, np.concatenate(theirs)),
    }
