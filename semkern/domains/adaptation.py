"""Adapting the categorizer to unlabelled texts, by training on its own surest labels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from ..estimators.transformers import SemanticVectorizer
from ..learning.solver import both_sides, solve, surest
from ..text.counts import with_title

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

    vectorizer: SemanticVectorizer
    model: np.ndarray  # the last row is the intercept
    share: float

    @classmethod
    def fit(cls, weights: np.ndarray, texts: list[str], titles: list[str]) -> Adaptation | None:
        """Centroids come first, as they forgive wrong labels; then an SVM sharpens them."""
        rows = np.flatnonzero(weights.any(axis=1))
        if len(rows) < LEAST_TEXTS or len(np.unique(weights[rows].argmax(axis=1))) < 2:
            return None
        vectorizer = SemanticVectorizer("linear", n_jobs=1)
        F = vectorizer.fit_transform(map(with_title, titles, texts))[rows]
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
        return cls(vectorizer, spread(prior) * model, float(share))

    def adapt(self, weights: np.ndarray, texts: list[str], titles: list[str]) -> np.ndarray:
        """Each text's total weight, shared out anew. A text with no evidence keeps none."""
        learned = (
            self.vectorizer.transform(map(with_title, titles, texts)) @ self.model[:-1]
            + self.model[-1]
        )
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
    model = np.zeros((F.shape[1] + 1, labels))
    model[-1] = -1
    solved = solve(F, guesses, np.ones(len(guesses)), SVM_PENALTY, "balanced")
    model[:, np.unique(guesses)] = both_sides(solved)
    return model
