"""A model while it is being learnt: some SVMs, the prior and offsets, added up."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .svm import Solution, TrainingRows

# Of a text's squared length, about this much is its own: no other text could make up for its loss.
OWN_SHARE = 0.7


@dataclass(frozen=True, eq=False)
class Mixture:
    """scores = the weighted sum of the solutions' + `prior_weights` x the prior's + `offsets`."""

    solutions: dict[Solution, float]
    prior: Callable[[np.ndarray], np.ndarray]
    prior_weights: np.ndarray
    offsets: np.ndarray

    def scores(self, rows: np.ndarray) -> np.ndarray:
        learnt = sum(weight * solution.scores(rows) for solution, weight in self.solutions.items())
        return learnt + self.additions(rows)

    def additions(self, rows: np.ndarray) -> np.ndarray:
        """All of the scores that is not from the SVMs."""
        return (self.prior_weights * self.prior(rows) + self.offsets).astype(np.float32)

    def own_parts(self, rows: np.ndarray) -> np.ndarray:
        """About how much of these rows' scores comes from having been trained on themselves."""
        parts = np.zeros((len(rows), len(self.offsets)), np.float32)
        for solution, weight in self.solutions.items():
            parts += weight * np.hstack([solution.amounts(rows, g) for g in solution.groups])
        return OWN_SHARE * parts

    def toward(self, other: Mixture, share: float) -> Mixture:
        """The weighted mean of two models on one prior, with this `share` for `other`."""
        solutions = {solution: (1 - share) * weight for solution, weight in self.solutions.items()}
        for solution, weight in other.solutions.items():
            solutions[solution] = solutions.get(solution, 0) + share * weight
        return Mixture(
            solutions,
            self.prior,
            (1 - share) * self.prior_weights + share * other.prior_weights,
            (1 - share) * self.offsets + share * other.offsets,
        )

    def coef(self) -> np.ndarray:
        """Features by classes, without the prior."""
        (first, share), *others = self.solutions.items()
        total = first.coef()
        if others:
            total *= share
        for solution, weight in others:
            total += weight * solution.coef()
        return total

    def intercepts(self) -> np.ndarray:
        parts = (weight * solution.intercepts() for solution, weight in self.solutions.items())
        return sum(parts, self.offsets)


class Lesson(NamedTuple):
    """A model, and the rows that it was trained on.

    `held_out` scores the held-out labelled rows as they were before any self-training. Later
    scores would flatter them, as the guesses were made with their help. With no labelled rows,
    `estimate` may hold a guess at the model's accuracy on the pool, and that guess's weight.
    """

    model: Mixture
    examples: TrainingRows
    held_out: np.ndarray
    estimate: tuple[float, float] = (0.0, 0.0)
