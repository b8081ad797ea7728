"""Training linear SVMs on explicit features, with scikit-learn's LIBLINEAR."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from joblib import Parallel, delayed
from sklearn import config_context
from sklearn.svm import LinearSVC

from ..core.blocks import worker_count

# A model is (features + 1, scores) weights; the last row is the intercept.

TOLERANCE = 0.1  # LIBLINEAR's own default. scikit-learn's 1e-4 takes more passes.
LONG_JOB = 4e8  # entries times classes: several seconds
CLASS_GROUP = 16  # in one task of a long job

FAINT = 0.03  # of a text's squared length, which is 1
MAX_AXES = 1024  # finding more would cost more than it saves

# An SVM scores the unseen texts of a rare label too low. With several labels a text, a label's
# scores are raised by up to LENIENCY, and by half of that at RARE training texts.
LENIENCY, RARE = 0.6, 100

# Self-training. docs/method.md gives the reasons.
ROUNDS = (0.3, 0.5, 0.7)  # the share of the unlabelled texts that each round adopts
CLASS_QUOTA = 0.3  # each class also gets this part of that share of its own texts
GUESS_WEIGHT = 0.1


class Solver(NamedTuple):
    C: float
    class_weight: Any
    n_jobs: int | None = 1

    def run(self, jobs: list[Any], work: float) -> np.ndarray:
        """In processes if they would pay for their start: LIBLINEAR's threads share one RNG."""
        n_jobs = worker_count(self.n_jobs) if work > LONG_JOB else 1
        return np.hstack(Parallel(n_jobs)(jobs))

    def single_label(self, F: sp.csr_array, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Classes are 0, 1, ... and `class_weight` is an array. Two classes get one score."""
        classes = len(self.class_weight)
        if F.nnz * classes <= LONG_JOB or classes < 2 * CLASS_GROUP:
            return solve(F, y, weights, self.C, dict(enumerate(self.class_weight)))
        groups = np.array_split(np.arange(classes), classes // CLASS_GROUP)
        return self.run([delayed(self.against_rest)(F, y, weights, g) for g in groups], np.inf)

    def against_rest(
        self, F: sp.csr_array, y: np.ndarray, weights: np.ndarray, group: np.ndarray
    ) -> np.ndarray:
        by_class = {label: self.class_weight[label] for label in group.tolist()}
        return solve(F, np.where(np.isin(y, group), y, -1), weights, self.C, by_class | {-1: 1})[
            :, 1:
        ]

    def multilabel(self, F: sp.csr_array, Y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """An SVM for each column of Y. A dict of class weights is by column, for its positives."""
        jobs = [delayed(self.one_label)(F, y, weights, label) for label, y in enumerate(Y.T)]
        return self.run(jobs, F.nnz * len(jobs))

    def one_label(
        self, F: sp.csr_array, y: np.ndarray, weights: np.ndarray, label: int
    ) -> np.ndarray:
        if y.all() or not y.any():
            return np.append(np.zeros(F.shape[1]), 1 if y.all() else -1)[:, None]
        share = weights[y].sum() / weights.sum()
        if self.class_weight == "balanced":
            return solve(F, y, weights, self.C, {True: (1 - share) / share, False: 1})
        model = solve(
            F, y, weights, self.C, {True: (self.class_weight or {}).get(label, 1), False: 1}
        )
        model[-1] += LENIENCY * max(1 - 2 * share, 0) * RARE / (RARE + y.sum())
        return model


def solve(
    F: sp.csr_array, y: np.ndarray, weights: np.ndarray, C: float, class_weight: Any
) -> np.ndarray:
    svm = LinearSVC(C=C, class_weight=class_weight, dual=True, tol=TOLERANCE, random_state=0)
    with config_context(assume_finite=True), warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", "The number of unique classes"
        )  # few labels are the point
        svm.fit(F, y, weights)
    return np.vstack([svm.coef_.T, svm.intercept_])


def strong_axes(dense: np.ndarray) -> np.ndarray | None:
    """The principal axes of dense features, less the weakest, which together hold FAINT at most.

    Dense features are most of the solver's time and memory. None if the texts are too few to tell.
    """
    texts, width = dense.shape
    if not 0 < width <= min(texts // 4, MAX_AXES):
        return None
    squares, axes = np.linalg.eigh(dense.T @ dense / texts)
    return axes[:, np.cumsum(squares) > min(FAINT, squares.sum() / 5)]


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


def self_train(solver: Solver, F: sp.csr_array, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Train on the first len(y) rows of F, then also on the surest guesses for the other rows."""
    n = len(y)
    if n == F.shape[0]:
        return solver.single_label(F, y, weights)
    model = solver.single_label(F[:n], y, weights)
    for share in ROUNDS:
        scores = both_sides((F @ model[:-1])[n:] + model[-1])
        adopted = surest(scores, share, CLASS_QUOTA * share)
        guesses = scores[adopted].argmax(axis=1)
        sizes = 1 + np.bincount(guesses, minlength=scores.shape[1])
        trust = np.minimum(GUESS_WEIGHT * np.sqrt(sizes.mean() / sizes), 1) * weights.mean()
        rows = np.append(np.arange(n), n + adopted)
        model = solver.single_label(
            F[rows], np.append(y, guesses), np.append(weights, trust[guesses])
        )
    return model
