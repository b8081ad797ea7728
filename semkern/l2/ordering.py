"""The semantic order of a vocabulary (Wittek and Tan, section II.D.1)."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import scipy

from ..core.blocks import run_blocks, slices
from ..core.checks import as_strings
from ..core.ragged import Ragged
from ..lexicon import Lexicon, bundled_lexicon
from ..lexicon._taxonomy import Formula
from ..lexicon.synsets import pos_of, senses_of
from ..lexicon.taxonomy import information_content
from ._order import LabelSearch, RowSearch, Search
from .distance import Measure, check_measure, covered_senses
from .stringing import strung_together
from .term_order import TermOrder, checked_distinct
from .term_vectors import TermVectors, as_similarity, is_keyed, keyed_rows, neighbour_cosines

SPACINGS = ("even", "similarity")
SHORTLIST = 64  # of each term's nearest by the user's vectors; few steps need more
SHORTLIST_CELLS = 2**23  # of distances at a time


class Route(NamedTuple):
    """The numbers of the terms that could be placed, from left to right, and the gaps between."""

    terms: np.ndarray
    gaps: np.ndarray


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


def vector_search(vectors: Any, terms: int, placed: np.ndarray) -> Search:
    """Cosine distance. Matrix products shortlist each term's nearest, which spares most rows."""
    from sklearn.preprocessing import normalize
    from sklearn.utils import check_array
    from sklearn.utils.extmath import row_norms, safe_sparse_dot

    n = len(placed)
    unit = check_array(vectors, accept_sparse="csr", dtype=np.float64, input_name="vectors")
    if unit.shape[0] != terms:
        raise ValueError(f"vectors has {unit.shape[0]} rows, but there are {terms} terms")
    unit = normalize(unit[placed])
    columns = unit.T.tocsr() if scipy.sparse.issparse(unit) else unit.T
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

    lists = zip(*run_blocks(shortlist, slices(n, SHORTLIST_CELLS // n + 1), 1), strict=True)
    return RowSearch(n, lambda i: distances(slice(i, i + 1))[0], *map(np.concatenate, lists))


def paper_route(search: Search, lexicon: Lexicon, terms: list[str], placed: np.ndarray) -> Route:
    """The paper's path through the `placed` terms, which `search` numbers from 0."""
    steps, gaps = search.path(shallowest(lexicon, senses_of(lexicon, terms).take(placed)))
    return Route(placed[steps], gaps)


def wordnet_route(
    lexicon: Lexicon,
    senses: Ragged,
    alphabetical: np.ndarray,
    measure: str,
    ic: Mapping[str, Any] | None,
) -> Route:
    placed = alphabetical[senses.sizes[alphabetical] > 0]
    scale = Measure(lexicon, measure, information_content(lexicon, ic), senses.take(placed))
    if not len(placed):
        return Route(placed, np.empty(0))
    steps, gaps = wordnet_search(scale).path(shallowest(lexicon, scale.columns))
    return Route(placed[steps], scale.finish(gaps))


def user_vector_route(
    lexicon: Lexicon, terms: list[str], alphabetical: np.ndarray, vectors: Any
) -> Route:
    placed = alphabetical
    if is_keyed(vectors):
        is_known, vectors = keyed_rows(vectors, terms, lexicon.words)
        placed = alphabetical[is_known[alphabetical]]
    if not len(placed):
        return Route(placed, np.empty(0))
    return paper_route(vector_search(vectors, len(terms), placed), lexicon, terms, placed)


def bundled_vector_route(lexicon: Lexicon, terms: list[str], alphabetical: np.ndarray) -> Route:
    vectors = TermVectors.bundled(lexicon).of(terms)
    placed = alphabetical[np.any(vectors[alphabetical], axis=1)]
    path = placed[strung_together(vectors[placed])]
    return Route(path, np.maximum(1 - neighbour_cosines(vectors[path]), 0))


def check_spacing(spacing: str) -> None:
    if spacing not in SPACINGS:
        raise ValueError(f'spacing must be "even" or "similarity", not {spacing!r}')


def order_terms(
    terms: Iterable[str],
    *,
    spacing: str = "even",
    measure: str | None = None,
    ic: Mapping[str, Any] | None = None,
    distances: Any = None,
    vectors: Any = None,
    max_gap: float | None = None,
) -> TermOrder:
    """Put related terms side by side, for `l2_kernel`.

    By default this is the paper's greedy two-ended Hamiltonian path. It starts at the term highest
    in WordNet, and grows at whichever end has the nearer free term. Ties go to the alphabetically
    first term, so the order of the input does not matter. Terms that have no distances follow the
    path, each behind a break.

    Parameters
    ----------
    terms : iterable of str
        The vocabulary, in the order of your matrix's columns.
    spacing : {"even", "similarity"}, default="even"
        "even" puts neighbours one step apart, as in the paper. With "similarity" they overlap as
        much as they are alike, which classifies better. Unless you give one of the next four, the
        order is then by the bundled term vectors too, in near-linear time.
    measure : str, optional
        Order by this WordNet measure, as in `term_distances`. The paper's is "jcn". It, "path"
        and "lch" take near-linear time, and the others quadratic time.
    ic : dict, optional
        Information content for the measure, as in `term_distances`.
    distances : array-like of shape (n, n), optional
        Order by your own distances. The similarity at distance d is exp(-d).
    vectors : {array-like, sparse matrix} of shape (n, dimensions), dict or KeyedVectors, optional
        Order by the cosine of your own vectors, in quadratic time.
    max_gap : float, optional
        Neighbours further apart than this are not smoothed into each other. Between vectors, the
        gap is 1 - cosine.

    Returns
    -------
    TermOrder
        The terms in order, and where each column lies.

    Examples
    --------
    >>> order_terms(["apple", "bus", "car", "pear"]).terms
    ['pear', 'apple', 'car', 'bus']
    >>> order_terms(["banana", "doctor", "physician"], spacing="similarity").similarities > 0.5
    array([False,  True])
    """
    columns = checked_distinct(as_strings(terms, "terms"))
    check_spacing(spacing)
    check_measure("jcn" if measure is None else measure)
    if distances is not None and vectors is not None:
        raise ValueError("give distances or vectors, not both")
    if not columns:
        return TermOrder([], max_gap=max_gap, similarities=None if spacing == "even" else [])
    lexicon = bundled_lexicon()
    alphabetical = np.array(sorted(range(len(columns)), key=columns.__getitem__))
    by_wordnet = False
    if distances is not None:
        route = paper_route(matrix_search(distances, alphabetical), lexicon, columns, alphabetical)
    elif vectors is not None:
        route = user_vector_route(lexicon, columns, alphabetical, vectors)
    elif by_wordnet := spacing == "even" or measure is not None or ic is not None:
        senses = covered_senses(lexicon, columns)
        route = wordnet_route(lexicon, senses, alphabetical, measure or "jcn", ic)
    else:
        route = bundled_vector_route(lexicon, columns, alphabetical)

    lacking = alphabetical[np.isin(alphabetical, route.terms, invert=True)]
    ordered = [columns[i] for i in np.concatenate([route.terms, lacking]).tolist()]
    gaps = np.append(route.gaps, np.full(len(ordered) - 1 - len(route.gaps), np.inf))
    if spacing == "even":
        similarities = None
    elif distances is not None:
        similarities = np.exp(-np.maximum(gaps, 0))
    elif by_wordnet:  # its own gaps serve badly: rare senses put many unrelated words at 0
        similarities = as_similarity(neighbour_cosines(TermVectors.bundled(lexicon).of(ordered)))
    else:
        similarities = as_similarity(1 - gaps)
    return TermOrder(ordered, gaps, columns=columns, max_gap=max_gap, similarities=similarities)
