"""The nearest of many term vectors, in a time that does not grow with their number.

The vectors are grouped around centres, and a search looks only in the groups whose centres are
nearest. The centres are searched in the same way. Nothing is random, and all sums are exact.
"""

from __future__ import annotations

import math

import numpy as np

from ..core._rows import chosen_variant
from ..core.blocks import slices
from ._best import Best
from ._products import dot_products
from .term_vectors import rounded

ONE_GROUP = 2048  # up to this many vectors, a search is exact
GROUP_SIZE = 192  # on average
LARGEST_GROUP = 4096  # only near copies fill one; those past it are not found
GROUPS_SEARCHED = 6
CENTRING_ROUNDS = 2  # of k-means; more find hardly more neighbours
CENTRING_STEP = 4  # one vector in this many is enough to move the centres
QUERIES_AT_ONCE = 512


def grouped(numbers: np.ndarray, count: int) -> list[np.ndarray]:
    """For each number below `count`, the places where it occurs."""
    ends = np.bincount(numbers, minlength=count).cumsum()
    return np.split(np.argsort(numbers, kind="stable"), ends[:-1])


def paired(vectors: np.ndarray) -> np.ndarray:
    """As int16 of an even width, which is how they are multiplied."""
    return (np.pad(vectors, ((0, 0), (0, 1))) if vectors.shape[1] % 2 else vectors).astype(np.int16)


class NearestVectors:
    """An index of `rounded` vectors."""

    def __init__(self, vectors: np.ndarray) -> None:
        self.centres: NearestVectors | None = None
        groups = [np.arange(len(vectors))]
        if len(vectors) > ONE_GROUP:
            centres, sample = vectors[::GROUP_SIZE], vectors[::CENTRING_STEP]
            for _ in range(CENTRING_ROUNDS):
                groups = NearestVectors(centres).groups_of(sample)
                centres = rounded(np.array([sample[group].sum(axis=0) for group in groups]))
            self.centres = NearestVectors(centres)
            groups = [group[:LARGEST_GROUP] for group in self.centres.groups_of(vectors)]
        self.size, self.members = len(vectors), np.concatenate(groups)
        self.vectors = vectors[self.members]
        self.starts = np.cumsum([0, *map(len, groups)])

    def groups_of(self, queries: np.ndarray) -> list[np.ndarray]:
        """For each vector of the index, the queries to which it is the nearest."""
        return grouped(self.search(queries, 1)[1].ravel().clip(0), self.size)

    def search(self, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Each query's k largest products, and their vectors; -inf and -1 where there are fewer."""
        best = Best(len(queries), k, math.inf, chosen_variant())
        for group, asking in self.visits(queries):
            start, stop = self.starts[group : group + 2]
            members = paired(self.vectors[start:stop])
            for part in slices(len(asking), QUERIES_AT_ONCE):
                products = dot_products(paired(queries[asking[part]]), members, chosen_variant())
                best.take(products, asking[part], start)
        products, places = best.ranked()
        return products, np.append(self.members, -1)[np.minimum(places, len(self.members))]

    def visits(self, queries: np.ndarray) -> list[tuple[int, np.ndarray]]:
        """The groups to look in, in order, each with the queries that look there."""
        if self.centres is None:
            return [(0, np.arange(len(queries), dtype=np.int64))]
        chosen = self.centres.search(queries, GROUPS_SEARCHED)[1].ravel()
        places = grouped(chosen + 1, self.centres.size + 1)[1:]
        return [(group, at // GROUPS_SEARCHED) for group, at in enumerate(places) if len(at)]
