"""Linear SVMs, each class against the rest, threaded over the classes."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..core.blocks import run_blocks, worker_count
from ._descent import FEW_LANES, LANES, Descent
from .features import Features
from .linear import LinearModels, threads_for

TOLERANCE = 0.1  # LIBLINEAR's own default
# The intercept is the weight of a constant feature. At LIBLINEAR's 1 it is half of every row's
# squared length, which doubles the sweeps. Many rows pin it down with a far smaller feature, since
# it starts from the best constant score.
BIAS_ROWS = 100
LEAST_COST = 1e-18  # a smaller weight or penalty counts as 0, as the solver divides by them
STEP_WORK = 10**9  # feature values swept between looks for Ctrl-C: a fraction of a second


class TrainingRows(NamedTuple):
    """Rows of the features with their weights, and `sides`: rows by classes, in int8.

    A side is 1 for a member of the class, -1 for a text outside it, and 0 where that is unknown.
    """

    rows: np.ndarray
    sides: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(
        cls, rows: np.ndarray, labels: np.ndarray, n_classes: int, weights: Any = 1.0
    ) -> TrainingRows:
        """`labels` has each row's class, or is a boolean matrix of rows by classes."""
        members = labels if labels.ndim == 2 else labels[:, None] == np.arange(n_classes)
        return cls(rows, 2 * members.astype(np.int8) - 1, weights * np.ones(len(rows)))

    def take(self, chosen: np.ndarray | slice) -> TrainingRows:
        return TrainingRows(*(part[chosen] for part in self))

    def joined(self, others: TrainingRows) -> TrainingRows:
        return TrainingRows(*map(np.concatenate, zip(self, others, strict=True)))


@dataclass(frozen=True, eq=False)
class Solution(LinearModels):
    """The SVMs that were trained on `rows`."""

    rows: np.ndarray

    @cached_property
    def places(self) -> np.ndarray:
        """Each row of the features' place among `rows`, or -1."""
        places = np.full(len(self.features), -1)
        places[self.rows] = np.arange(len(self.rows))
        return places

    def amounts(self, rows: np.ndarray, group: Descent) -> np.ndarray:
        """How much of each of these rows is in a group's weights: its dual, signed by its side."""
        places = self.places[rows]
        amounts = np.zeros((len(rows), group.duals.shape[1]), np.float32)
        own = places[places >= 0]
        amounts[places >= 0] = group.duals[own] * group.sides[own]
        return amounts


@dataclass(frozen=True, eq=False)
class Solver:
    """Each class's penalties for an error on one of its members, and on another text."""

    features: Features
    member_costs: np.ndarray
    other_costs: np.ndarray
    n_jobs: int | None = None
    tolerance: float = TOLERANCE

    def solve(self, examples: TrainingRows, start: Solution | None = None) -> Solution:
        """`start` is this solver's solution for similar examples, which saves sweeps."""
        solution = self.begin(examples, start)
        self.finish([solution])
        return solution

    def begin(
        self, examples: TrainingRows, start: Solution | None, waiting: np.ndarray | None = None
    ) -> Solution:
        """A solution that is still to be finished. Rows marked as `waiting` take no part yet."""
        rows, classes = examples.rows, self.class_groups()
        waiting = np.zeros(len(rows), bool) if waiting is None else waiting
        bias = BIAS_ROWS / max(examples.weights.sum(), BIAS_ROWS)
        weights = examples.weights.astype(np.float32)

        def begin_group(group: int) -> Descent:
            sides = examples.sides[:, classes[group]].copy()
            costs = self.member_costs[classes[group]], self.other_costs[classes[group]]
            sides[weights < LEAST_COST] = 0
            for side, own in zip((1, -1), costs, strict=True):
                sides[(sides == side) & (own < LEAST_COST)] = 0
            duals: Any = 0
            if start is not None:  # a row that has changed sides starts again from 0
                duals = np.maximum(start.amounts(rows, start.groups[group]) * sides, 0)
                duals[waiting] = 0
            descent = Descent(self.features, rows, sides, duals, bias)
            descent.charge(weights, *costs)
            descent.aim(self.tolerance, waiting)
            return descent

        n_jobs = threads_for(self.features, rows, self.n_jobs)
        groups = list(run_blocks(begin_group, range(len(classes)), n_jobs))
        return Solution(self.features, groups, self.n_jobs, rows)

    def admit(self, solution: Solution) -> None:
        """Take a solution on to this solver's tolerance, with the rows that were waiting."""
        for group in solution.groups:
            group.aim(self.tolerance, np.zeros(len(solution.rows), bool))
        self.finish([solution])

    def finish(self, solutions: list[Solution]) -> None:
        """Solve them side by side."""
        rows = np.concatenate([solution.rows for solution in solutions])
        groups = [group for solution in solutions for group in solution.groups]
        sweeps = STEP_WORK // self.features.values_in(rows) + 1
        n_jobs = threads_for(self.features, rows, self.n_jobs)
        while not all(list(run_blocks(lambda group: group.advance(sweeps), groups, n_jobs))):
            pass

    @property
    def has_few_classes(self) -> bool:
        """Then reading the rows is most of the work, and a second thread would only repeat it."""
        return len(self.member_costs) <= FEW_LANES

    def class_groups(self) -> list[slice]:
        """As few groups as give each thread the same number of them."""
        classes = len(self.member_costs)
        workers = 1 if self.has_few_classes else worker_count(self.n_jobs)
        count = min(workers * math.ceil(classes / (LANES * workers)), classes)
        return [slice(classes * i // count, classes * (i + 1) // count) for i in range(count)]
