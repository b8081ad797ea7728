"""Training linear SVMs on explicit features, with scikit-learn's LIBLINEAR."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn import config_context
from sklearn.svm import LinearSVC

# A model is (features + 1, scores) weights; the last row is the intercept.

TOLERANCE = 0.1  # LIBLINEAR's own default. scikit-learn's 1e-4 costs 3x and gains nothing.

# An SVM scores the unseen texts of a rare label too low. With several labels a text, a label's
# scores are raised by up to LENIENCY, and by half of that at RARE training texts.
LENIENCY, RARE = 0.6, 100

# Self-training. docs/method.md gives the reasons.
ROUNDS = (0.3, 0.5, 0.7)  # the share of the unlabelled texts that each round adopts
CLASS_QUOTA = 0.3  # each class also gets this part of that share of its own texts
GUESS_WEIGHT = 0.1


def solve(
    F: sp.csr_array, y: np.ndarray, weights: np.ndarray, C: float, class_weight: Any
) -> np.ndarray:
    svm = LinearSVC(C=C, class_weight=class_weight, dual=True, tol=TOLERANCE, random_state=0)
    with config_context(assume_finite=True):
        svm.fit(F, y, weights)
    return np.vstack([svm.coef_.T, svm.intercept_])


def solve_multilabel(
    F: sp.csr_array, Y: np.ndarray, weights: np.ndarray, C: float, class_weight: Any
) -> np.ndarray:
    """An SVM for each column of Y. A dict of class weights is by column, for the positive texts."""
    model = np.zeros((F.shape[1] + 1, Y.shape[1]))
    for label, y in enumerate(Y.T):
        if y.all() or not y.any():
            model[-1, label] = 1 if y.all() else -1
            continue
        share = weights[y].sum() / weights.sum()
        boost = class_weight.get(label, 1) if isinstance(class_weight, Mapping) else 1
        boost = (1 - share) / share if class_weight == "balanced" else boost
        model[:, label] = solve(F, y, weights, C, {True: boost, False: 1})[:, 0]
        if class_weight != "balanced":
            model[-1, label] += LENIENCY * max(1 - 2 * share, 0) * RARE / (RARE + y.sum())
    return model


def both_sides(scores: np.ndarray) -> np.ndarray:
    """A column for each class, where two classes have only the second's score."""
    return np.hstack([-scores, scores]) if scores.shape[1] == 1 else scores


def surest(scores: np.ndarray, share: float, quota: float) -> np.ndarray:
    """The rows with the widest margins: `share` of all, and `quota` of each predicted class.

    The first lets a class that is common grow; the second lets no class starve.
    """
    guesses, top = scores.argmax(axis=1), np.partition(scores, -2)
    margins = top[:, -1] - top[:, -2]
    ranked = np.lexsort((-margins, guesses))
    classes = guesses[ranked]
    chosen = margins > np.quantile(margins, 1 - share) if share else np.zeros(len(margins), bool)
    rank = np.arange(1, len(ranked) + 1) - np.searchsorted(classes, classes)
    chosen[ranked[rank <= quota * np.bincount(guesses)[classes]]] = True
    return np.flatnonzero(chosen)


def self_train(
    F: sp.csr_array, y: np.ndarray, weights: np.ndarray, C: float, class_weight: Any
) -> np.ndarray:
    """Train on the first len(y) rows of F, then also on the surest guesses for the other rows."""
    n = len(y)
    if n == F.shape[0]:
        return solve(F, y, weights, C, class_weight)
    model, unlabeled = solve(F[:n], y, weights, C, class_weight), F[n:]
    for share in ROUNDS:
        scores = both_sides(unlabeled @ model[:-1] + model[-1])
        adopted = surest(scores, share, CLASS_QUOTA * share)
        guesses = scores[adopted].argmax(axis=1)
        sizes = 1 + np.bincount(guesses, minlength=scores.shape[1])
        trust = np.minimum(GUESS_WEIGHT * np.sqrt(sizes.mean() / sizes), 1) * weights.mean()
        rows = np.append(np.arange(n), n + adopted)
        model = solve(
            F[rows], np.append(y, guesses), np.append(weights, trust[guesses]), C, class_weight
        )
    return model
