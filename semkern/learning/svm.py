"""Linear SVMs, each class against the rest, threaded over the classes."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..core.blocks import fill_blocks, run_blocks, slices, worker_count
from ._descent import FEW_LANES, LANES, Descent
from .features import Features

TOLERANCE = 0.1  # LIBLINEAR's own default
# The intercept is the weight of a constant feature. At LIBLINEAR's 1 it is half of every row's
# squared length, which doubles the sweeps. Many rows pin it down with a far smaller feature, since
# it starts from the best constant score.
BIAS_ROWS = 100
STEP_WORK = 10**9  # feature values swept between looks for Ctrl-C: a fraction of a second
GATHERED_CELLS = 2**20  # weights copied in one task
THREAD_WORK = 10**5  # feature values in a sweep; below this, threads cost more than they save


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
class LinearModels:
    """One for each class, in groups of consecutive classes."""

    features: Features
    groups: list[Descent]
    n_jobs: int | None

    def scores(self, rows: np.ndarray) -> np.ndarray:
        n_jobs = threads_for(self.features, rows, self.n_jobs)
        return np.hstack(list(run_blocks(lambda group: group.scores(rows), self.groups, n_jobs)))

    def coef(self) -> np.ndarray:
        """Features by classes, the sparse features first."""
        n_sparse, width = self.features.sparse.shape[1], self.features.dense_width
        dense = np.hstack([group.dense_weights[:width] for group in self.groups])
        coef = np.empty((n_sparse + width, dense.shape[1]), np.float32)
        coef[n_sparse:] = dense

        def gather(rows: slice) -> None:
            np.concatenate([g.sparse_weights[rows] for g in self.groups], axis=1, out=coef[rows])

        fill_blocks(gather, slices(n_sparse, GATHERED_CELLS // dense.shape[1] + 1), self.n_jobs)
        return coef

    def intercepts(self) -> np.ndarray:
        return np.concatenate([group.intercepts for group in self.groups])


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
        is_free = (weights == 0)[:, None]

        def begin_group(group: int) -> Descent:
            sides = examples.sides[:, classes[group]].copy()
            costs = self.member_costs[classes[group]], self.other_costs[classes[group]]
            sides[is_free | (sides > 0) & (costs[0] == 0) | (sides < 0) & (costs[1] == 0)] = 0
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


def threads_for(features: Features, rows: np.ndarray, n_jobs: int | None) -> int | None:
    return n_jobs if features.values_in(rows) > THREAD_WORK else 1


@dataclass(frozen=True, eq=False)
class Sums(LinearModels):
    """Models whose weights are sums of rows. `squares` has the squared length of each row."""

    squares: np.ndarray


def weighted_sums(features: Features, rows: np.ndarray, amounts: np.ndarray) -> Sums:
    """For each column of `amounts`, a linear model whose weights are that sum of the rows.

    An SVM's weights are such a sum, so the solver's loops serve. A group reads only the rows that
    it has an amount of, and the first also those that no group has.
    """
    groups, squares = [], np.empty(len(rows), np.float32)
    is_unused = np.count_nonzero(amounts, axis=1) == 0
    for part in np.split(amounts, range(LANES, amounts.shape[1], LANES), axis=1):
        used = np.flatnonzero(part.any(axis=1) | is_unused)
        own = part[used]
        groups.append(Descent(features, rows[used], np.sign(own), abs(own), 0))
        squares[used] = groups[-1].squares
        is_unused[used] = False
    return Sums(features, groups, 1, squares)
