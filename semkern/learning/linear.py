"""Linear models on the training features, as the solver's compiled groups hold them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..core.blocks import fill_blocks, run_blocks, slices
from ._descent import LANES, Descent
from .features import Features

GATHERED_CELLS = 2**20  # weights copied in one task
THREAD_WORK = 10**5  # feature values in a sweep; below this, threads cost more than they save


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
