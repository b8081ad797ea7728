"""Rows of different lengths, and index arrays in which -1 means "none"."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Ragged:
    """Rows of integers of different lengths: row i is `values[indptr[i]:indptr[i + 1]]`."""

    indptr: np.ndarray
    values: np.ndarray

    def __post_init__(self) -> None:
        if self.indptr[0] != 0 or self.indptr[-1] != len(self.values) or (self.sizes < 0).any():
            raise ValueError("a table's rows do not fit its values")

    @classmethod
    def from_sizes(cls, sizes: np.ndarray, values: np.ndarray) -> Ragged:
        indptr = np.zeros(len(sizes) + 1, np.int64)
        np.cumsum(sizes, out=indptr[1:])
        return cls(indptr, values)

    @classmethod
    def from_pairs(cls, rows: np.ndarray, values: np.ndarray, n_rows: int) -> Ragged:
        by_row = np.argsort(rows, kind="stable")
        return cls.from_sizes(np.bincount(rows, minlength=n_rows), values[by_row])

    def __len__(self) -> int:
        return len(self.indptr) - 1

    def __getitem__(self, row: int) -> np.ndarray:
        return self.values[self.indptr[row] : self.indptr[row + 1]]

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.indptr)

    @property
    def rows(self) -> np.ndarray:
        """The row of each value."""
        return np.repeat(np.arange(len(self)), self.sizes)

    def cells(self, rows: np.ndarray) -> Ragged:
        """For each of `rows`, where its values are. Row -1 is empty."""
        return cells_of(self.indptr, rows)

    def take(self, rows: np.ndarray) -> Ragged:
        cells = self.cells(rows)
        return Ragged(cells.indptr, self.values[cells.values])


def cells_of(indptr: np.ndarray, rows: np.ndarray) -> Ragged:
    """`Ragged.cells` for any compressed rows."""
    starts = indptr[rows]
    sizes = np.where(rows < 0, 0, indptr[rows + 1] - starts)
    shift = np.repeat(starts + sizes - np.cumsum(sizes), sizes)
    return Ragged.from_sizes(sizes, np.arange(len(shift)) + shift)


def look_up(table: np.ndarray, rows: np.ndarray, missing: int = -1) -> np.ndarray:
    """table[rows], with `missing` where a row is below 0."""
    return np.where(rows < 0, missing, table[rows] if len(table) else missing).astype(table.dtype)


def number_where(mask: np.ndarray) -> np.ndarray:
    """0, 1, 2, ... where `mask` holds, and -1 elsewhere."""
    return np.where(mask, np.cumsum(mask) - 1, -1).astype(np.int32)
