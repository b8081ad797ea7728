"""Terms on a line, as users make them and pass them to the kernel."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..core.checks import as_strings, check_amount
from .band import Layout


def checked_distinct(terms: list[str]) -> list[str]:
    if len(set(terms)) < len(terms):
        term, count = Counter(terms).most_common(1)[0]
        raise ValueError(f"terms must be distinct, but {term!r} is given {count} times")
    return terms


def check_max_gap(max_gap: float | None) -> None:
    check_amount("max_gap", None if max_gap == np.inf else max_gap, optional=True)


def between_neighbours(values: Any, name: str, terms: int) -> np.ndarray:
    array, count = np.array(values, np.float64), max(terms - 1, 0)
    if array.shape != (count,) or np.isnan(array).any():
        raise ValueError(f"{terms} terms need {count} {name}, none of them NaN")
    array.flags.writeable = False
    return array


class TermOrder(Layout):
    """Terms on a line, with related terms side by side.

    `order_terms` makes one, or make it from an order that you have.

    Parameters
    ----------
    terms : iterable of str
        The terms, in semantic order.
    gaps : array-like of shape (n - 1,), optional
        The distances between neighbours, 0 by default. An `inf` is a break in the line: nothing
        is smoothed across it.
    columns : iterable of str, optional
        The same terms in the order of your matrix's columns, if that differs.
    max_gap : float, optional
        A gap above this is a break too.
    similarities : array-like of shape (n - 1,), optional
        How alike neighbours are, from 0 to 1, which spaces the terms. By default they are evenly
        spaced, as in the paper.

    Attributes
    ----------
    terms : list of str
        In semantic order.
    gaps : ndarray of shape (n - 1,)
        As given.
    max_gap : float or None
        As given.
    similarities : ndarray of shape (n - 1,) or None
        As given.
    positions : ndarray of shape (n,)
        For each column, its term's index in `terms`.

    Examples
    --------
    >>> TermOrder(["car", "bus", "pear"], columns=["bus", "car", "pear"]).positions.tolist()
    [1, 0, 2]
    """

    def __init__(
        self,
        terms: Iterable[str],
        gaps: Any = None,
        *,
        columns: Iterable[str] | None = None,
        max_gap: float | None = None,
        similarities: Any = None,
    ) -> None:
        self.terms = checked_distinct(as_strings(terms, "terms"))
        n = len(self.terms)
        self.gaps = between_neighbours(np.zeros(n)[1:] if gaps is None else gaps, "gaps", n)
        check_max_gap(max_gap)
        self.max_gap = max_gap
        position = dict(zip(self.terms, range(n), strict=True))
        names = self.terms if columns is None else as_strings(columns, "columns")
        at = np.array([position.get(name, -1) for name in names], np.int32)
        if len(at) != n or (np.sort(at) != np.arange(n)).any():
            odd = sorted(set(checked_distinct(names)) ^ set(self.terms))[0]
            raise ValueError(
                f"columns and terms must hold the same terms, but only one has {odd!r}"
            )
        breaks = np.isinf(self.gaps) | (self.gaps > (np.inf if max_gap is None else max_gap))
        if similarities is not None:
            similarities = between_neighbours(similarities, "similarities", n)
            breaks |= similarities == 0
        edges = np.concatenate([[0], np.flatnonzero(breaks) + 1, [n]])
        stretch = np.searchsorted(edges, at, side="right")
        places = np.column_stack([at, edges[stretch - 1], edges[stretch]]).astype(np.int32)
        places.flags.writeable = False
        super().__init__(places, similarities)

    @property
    def positions(self) -> np.ndarray:
        """For each column, its term's index in `terms`."""
        return self.places[:, 0]

    def __repr__(self) -> str:
        shown = ", ".join(map(repr, self.terms[:5])) + ", ..." * (len(self) > 5)
        return f"<TermOrder of {len(self)} terms: {shown}>"
