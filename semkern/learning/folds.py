"""Scores for labelled rows from models that never saw them: the picture of a new text."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .svm import Solution, Solver, TrainingRows

MOST_FOLDS = 5
FOLD_TOLERANCE = 0.3  # a fold's scores only feed averages, so they can be rough
# The tolerance bounds the worst row, which among thousands says little of a usual one. So it can
# rise to this, unless the fold starts from a model that has seen its rows and must forget them.
MANY_ROWS, UNSEEN_TOLERANCE = (1000, 3000), 1.0
ENOUGH_ROWS = 600  # to fit a few numbers on; more would only make `fit` slower


class Folds(NamedTuple):
    """Each labelled row's fold, or -1 for a row that is never held out."""

    of_row: np.ndarray

    @classmethod
    def split(cls, sides: np.ndarray, enough: int = ENOUGH_ROWS) -> Folds:
        """Deal each class's rows out in turn, and keep folds until they hold `enough` rows.

        With as many folds as a class has rows, every class loses a row at once. Otherwise a
        held-out row's own class would be the weakest, and its scores too low.
        """
        classes, n = sides.argmax(axis=1), len(sides)
        if n == 0:
            return cls(np.empty(0, int))
        sizes = np.bincount(classes)
        count = max(int(np.clip(np.median(sizes[sizes > 0]), 2, MOST_FOLDS)), n // enough)
        of_row = np.empty(n, int)
        of_row[np.argsort(classes, kind="stable")] = np.arange(n) % count
        return cls(np.where(of_row * (n // count) < enough, of_row, -1))

    @property
    def held(self) -> np.ndarray:
        """The places, among the labelled rows, of those that are held out."""
        return np.flatnonzero(self.of_row >= 0)

    def solve(
        self, solver: Solver, examples: TrainingRows, start: Solution | None = None
    ) -> tuple[Solution, np.ndarray]:
        """The solution for all the `examples`, and scores for `held`. Labelled rows come first."""
        of_example = np.full(len(examples.rows), -1)
        of_example[: len(self.of_row)] = self.of_row
        of_held = self.of_row[self.held]
        folds = np.unique(of_held)
        rough = replace(solver, tolerance=FOLD_TOLERANCE)
        loose = np.interp(len(of_example), MANY_ROWS, (FOLD_TOLERANCE, UNSEEN_TOLERANCE))
        first = replace(solver, tolerance=loose) if start is None else rough
        scores = np.empty((len(of_held), examples.sides.shape[1]), np.float32)

        def score(fold: int, rest: Solution) -> None:
            scores[of_held == fold] = rest.scores(examples.rows[of_example == fold])

        if solver.has_few_classes:  # threads cannot share those, so they share the folds
            whole = solver.begin(examples, start)
            rests = [first.begin(examples.take(of_example != fold), start) for fold in folds]
            solver.finish([whole, *rests])
            for fold, rest in zip(folds, rests, strict=True):
                score(fold, rest)
            return whole, scores

        if not len(folds):
            return solver.solve(examples, start), scores
        # The first fold's model is a step on the way to the whole one. The others start from that.
        whole = first.begin(examples, start, waiting=of_example == folds[0])
        first.finish([whole])
        score(folds[0], whole)
        solver.admit(whole)
        for fold in folds[1:]:
            score(fold, rough.solve(examples.take(of_example != fold), whole))
        return whole, scores
