"""The semantic order of a vocabulary (Wittek and Tan, section II.D.1)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import scipy.sparse as sp

from ..core.blocks import run_blocks, slices
from ..core.checks import as_strings, check_amount
from ..core.ragged import Ragged
from ..lexicon import Lexicon, bundled_lexicon
from ..lexicon._taxonomy import Formula
from ..lexicon.synsets import pos_of, senses_of
from ..lexicon.taxonomy import information_content
from ._order import LabelSearch, RowSearch, Search
from .band import Layout
from .distance import Measure, covered_senses

SHORTLIST = 64


class TermOrder(Layout):
    """Terms on a line, with related terms side by side.

    `order_terms` makes one, or make it from an order that you have.

    Parameters
    ----------
    terms : the terms, in semantic order.
    gaps : the n - 1 distances between neighbours, 0 by default. An `inf` is a break in the line:
        nothing is smoothed across it.
    columns : the same terms in the order of your matrix's columns, if that differs.
    max_gap : a gap above this is a break too.

    Attributes
    ----------
    terms, gaps, max_gap : as given.
    positions : for each column, its term's index in `terms`.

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
    ) -> None:
        self.terms = distinct(as_strings(terms, "terms"))
        n = len(self.terms)
        self.gaps = np.zeros(max(n - 1, 0)) if gaps is None else np.array(gaps, np.float64)
        if self.gaps.shape != (max(n - 1, 0),) or np.isnan(self.gaps).any():
            raise ValueError(f"{n} terms need {max(n - 1, 0)} gaps, none of them NaN")
        check_amount("max_gap", None if max_gap == np.inf else max_gap, optional=True)
        self.max_gap = max_gap
        position = dict(zip(self.terms, range(n), strict=True))
        names = self.terms if columns is None else as_strings(columns, "columns")
        at = np.array([position.get(name, -1) for name in names], np.int32)
        if len(at) != n or (np.sort(at) != np.arange(n)).any():
            odd = sorted(set(distinct(names)) ^ set(self.terms))[0]
            raise ValueError(
                f"columns and terms must hold the same terms, but only one has {odd!r}"
            )
        breaks = np.isinf(self.gaps) | (self.gaps > (np.inf if max_gap is None else max_gap))
        edges = np.concatenate([[0], np.flatnonzero(breaks) + 1, [n]])
        stretch = np.searchsorted(edges, at, side="right")
        self.places = np.column_stack([at, edges[stretch - 1], edges[stretch]]).astype(np.int32)
        self.places.flags.writeable = self.gaps.flags.writeable = False

    @property
    def positions(self) -> np.ndarray:
        return self.places[:, 0]

    def __repr__(self) -> str:
        shown = ", ".join(map(repr, self.terms[:5])) + ", ..." * (len(self) > 5)
        return f"<TermOrder of {len(self)} terms: {shown}>"


def distinct(terms: list[str]) -> list[str]:
    if len(set(terms)) < len(terms):
        term, count = Counter(terms).most_common(1)[0]
        raise ValueError(f"terms must be distinct, but {term!r} is given {count} times")
    return terms


def shallowest(lexicon: Lexicon, senses: Ragged) -> int:
    """Step 1. Verbs lie one below their virtual root; adjectives and adverbs have no depth."""
    depths = (
        lexicon.table("synset_min_depth")[senses.values]
        + np.array([0, 1, np.inf, np.inf])[pos_of(lexicon, senses.values)]
    )
    return int(senses.rows[depths.argmin()]) if np.isfinite(depths).any() else 0


def wordnet_search(measure: Measure) -> Search:
    senses, labels, n = measure.columns, measure.column_labels, len(measure.columns)
    if measure.formula == Formula.SUM:
        return LabelSearch(*labels, measure.postings)
    return RowSearch(
        n, lambda i: measure.fill(senses, labels, slice(i, i + 1), np.empty((1, n)))[0]
    )


def matrix_search(distances: Any, alphabetical: np.ndarray) -> Search:
    n, matrix = len(alphabetical), np.asarray(distances)
    if matrix.shape != (n, n) or matrix.dtype.kind not in "iuf":
        raise ValueError(
            f"distances must be a dense {n} x {n} matrix of numbers, not {matrix.shape}"
        )
    if np.isnan(matrix.min()):
        raise ValueError("distances holds NaN; use inf for terms that are unrelated")
    return RowSearch(n, lambda i: matrix[alphabetical[i]][alphabetical].astype(np.float64))


def vector_search(vectors: Any, alphabetical: np.ndarray) -> Search:
    """Cosine distance. Matrix products shortlist each term's nearest, which spares most rows."""
    from sklearn.preprocessing import normalize
    from sklearn.utils import check_array
    from sklearn.utils.extmath import row_norms, safe_sparse_dot

    n = len(alphabetical)
    unit = check_array(vectors, accept_sparse="csr", dtype=np.float64, input_name="vectors")
    if unit.shape[0] != n:
        raise ValueError(f"vectors has {unit.shape[0]} rows, but there are {n} terms")
    unit = normalize(unit[alphabetical])
    columns = unit.T.tocsr() if sp.issparse(unit) else unit.T
    empty = row_norms(unit) == 0

    def distances(rows: slice) -> np.ndarray:
        cells = safe_sparse_dot(unit[rows], columns, dense_output=True)
        # Rounded so that the order of a sum cannot decide a tie.
        np.round(np.subtract(1, cells, out=cells), 10, out=cells)
        cells[:, empty] = cells[empty[rows]] = np.inf
        return cells

    def shortlist(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        cells, k = distances(rows), min(SHORTLIST, n)
        near = np.sort(np.argpartition(cells, k - 1)[:, :k])
        near = np.take_along_axis(
            near, np.take_along_axis(cells, near, 1).argsort(kind="stable"), 1
        )
        return near, np.take_along_axis(cells, near, 1)

    lists = zip(*run_blocks(shortlist, slices(n, 2**23 // n + 1), 1), strict=True)
    return RowSearch(n, lambda i: distances(slice(i, i + 1))[0], *map(np.concatenate, lists))


def order_terms(
    terms: Iterable[str],
    *,
    measure: str = "jcn",
    ic: Mapping[str, Any] | None = None,
    distances: Any = None,
    vectors: Any = None,
    max_gap: float | None = None,
) -> TermOrder:
    """Put related terms side by side, by the paper's greedy two-ended Hamiltonian path.

    The path starts at the term highest in WordNet, and grows at whichever end has the nearer free
    term. Ties go to the alphabetically first term, so the order of the input does not matter.
    Terms that WordNet lacks follow the path, each behind a break.

    Parameters
    ----------
    terms : the vocabulary, in the order of your matrix's columns.
    measure, ic : as in `term_distances`. "jcn", "path" and "lch" take near-linear time; the other
        measures take quadratic time. None needs an n x n matrix.
    distances : your own (n, n) distances, in place of WordNet's.
    vectors : a dense or sparse row for each term, compared by cosine, in place of WordNet.
    max_gap : neighbours further apart than this are not smoothed into each other.

    Examples
    --------
    >>> order_terms(["apple", "bus", "car", "pear"]).terms
    ['pear', 'apple', 'car', 'bus']
    """
    columns = distinct(as_strings(terms, "terms"))
    if distances is not None and vectors is not None:
        raise ValueError("give distances or vectors, not both")
    if not columns:
        return TermOrder([], max_gap=max_gap)
    lexicon = bundled_lexicon()
    alphabetical = np.array(sorted(range(len(columns)), key=columns.__getitem__))
    if distances is None and vectors is None:
        senses = covered_senses(lexicon, columns)
        known = senses.sizes[alphabetical] > 0
        on_path, lacking = alphabetical[known], alphabetical[~known]
        scale = Measure(lexicon, measure, information_content(lexicon, ic), senses.take(on_path))
        path, gaps = on_path, np.empty(0)
        if len(on_path):
            steps, gaps = wordnet_search(scale).path(shallowest(lexicon, scale.columns))
            path, gaps = on_path[steps], scale.finish(gaps)
        path = np.concatenate([path, lacking])
        gaps = np.concatenate([gaps, np.full(len(path) - 1 - len(gaps), np.inf)])
    else:
        search = (
            matrix_search(distances, alphabetical)
            if vectors is None
            else vector_search(vectors, alphabetical)
        )
        steps, gaps = search.path(
            shallowest(lexicon, senses_of(lexicon, columns).take(alphabetical))
        )
        path = alphabetical[steps]
    return TermOrder([columns[i] for i in path.tolist()], gaps, columns=columns, max_gap=max_gap)
