"""Adapting the categorizer to unlabelled texts, by training on its own surest labels."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from ..core.state import State, fields_of
from ..kernels.settings import KernelSettings
from ..kernels.space import FeatureSpace
from ..lexicon import bundled_lexicon

ROUNDS = 4
ADOPTED = 0.8  # of each label's texts
LEAST_TEXTS = 100  # fewer teach nothing reliable
# Trust grows with the texts of a typical label, and is half-grown at these numbers.
LEARNED_SHARE, LEARNED_HALFWAY = 0.8, 20
SVM_HALFWAY = 300
SVM_PENALTY = 0.3


def roots(weights: np.ndarray) -> np.ndarray:
    return np.sqrt(weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300))


def spread(scores: np.ndarray) -> float:
    return scores.std(axis=1).mean() + 1e-12


def mix(prior: np.ndarray, learned: np.ndarray, share: float) -> np.ndarray:
    centred = learned - learned.mean(axis=1, keepdims=True) + prior.mean(axis=1, keepdims=True)
    return (1 - share) * prior + share * centred


@dataclass(frozen=True, eq=False)
class Adaptation:
    """A linear model on tf-idf, whose scores are mixed with the roots of the WordNet weights."""

    space: FeatureSpace
    coef: np.ndarray
    intercept: np.ndarray
    share: float

    def state(self) -> dict[str, Any]:
        return fields_of(self)

    @classmethod
    def from_state(cls, state: State, classes: int) -> Adaptation:
        space = FeatureSpace.from_state(state.part("space"))
        coef = state.array("coef", np.floating, (space.blend.width, classes))
        intercept = state.array("intercept", np.floating, (classes,))
        return cls(space, coef, intercept, state.value("share", float))

    @classmethod
    def fit(cls, weights: np.ndarray, texts: list[str]) -> Adaptation | None:
        """Centroids come first, as they forgive wrong labels; then an SVM sharpens them."""
        from ..learning.solver import surest

        rows = np.flatnonzero(weights.any(axis=1))
        if len(rows) < LEAST_TEXTS or len(np.unique(weights[rows].argmax(axis=1))) < 2:
            return None
        space, batch = FeatureSpace.fit(bundled_lexicon(), KernelSettings("linear"), texts)
        F = space.blend.embed(batch, rows).sparse
        scores = prior = roots(weights[rows])
        sizes = np.bincount(prior.argmax(axis=1))
        typical = np.median(sizes[sizes > 0])
        share = LEARNED_SHARE * typical / (typical + LEARNED_HALFWAY)
        for _ in range(ROUNDS):
            adopted = surest(scores, 0, ADOPTED)
            guesses = scores[adopted].argmax(axis=1)
            model, cosines = centroids(F, adopted, guesses, weights.shape[1])
            scores = mix(prior, cosines * spread(prior) / spread(cosines), share)
        model /= spread(F @ model[:-1])
        if len(set(guesses)) > 1:
            svm = support_vectors(F[adopted], guesses, weights.shape[1])
            model += (
                typical / (typical + SVM_HALFWAY) * (svm / spread(F @ svm[:-1] + svm[-1]) - model)
            )
        model *= spread(prior)
        return cls(space, model[:-1], model[-1], float(share))

    def adapt(self, weights: np.ndarray, texts: list[str]) -> np.ndarray:
        """Each text's total weight, shared out anew. A text with no evidence keeps none."""
        learned = self.space.blend.scores(self.space.batch(texts), self.coef) + self.intercept
        shares = np.maximum(mix(roots(weights), learned, self.share), 0) ** 2
        return roots(shares) ** 2 * weights.sum(axis=1, keepdims=True)


def centroids(
    F: sp.csr_array, adopted: np.ndarray, guesses: np.ndarray, labels: int
) -> tuple[np.ndarray, np.ndarray]:
    """Unit centroids as a model, and each text's cosines with them as if it had been left out."""
    members = np.zeros((F.shape[0], labels))
    members[adopted, guesses] = 1
    sums = F.T @ members
    # Most of a small class's length is each text's product with itself, which would shrink it.
    dots, squares = F @ sums, (sums**2).sum(axis=0) - 0.9 * members.sum(axis=0)
    cosines = (dots - members) / np.sqrt(np.maximum(squares - (2 * dots - 1.9) * members, 0.01))
    return np.vstack([sums / np.sqrt(np.maximum(squares, 0.01)), np.zeros(labels)]), cosines


def support_vectors(F: sp.csr_array, guesses: np.ndarray, labels: int) -> np.ndarray:
    from ..learning.solver import both_sides, solve

    model = np.zeros((F.shape[1] + 1, labels))
    model[-1] = -1
    solved = solve(F, guesses, np.ones(len(guesses)), SVM_PENALTY, "balanced")
    model[:, np.unique(guesses)] = both_sides(solved)
    return model
