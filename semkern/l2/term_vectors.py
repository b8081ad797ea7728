"""The vectors by which terms are ordered and spaced: the bundled ones, or the user's."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core._rows import Rows
from ..core._strings import Strings
from ..core.blocks import slices
from ..core.checks import as_strings
from ..core.ragged import look_up
from ..core.state import State, fields_of
from ..lexicon import Lexicon
from ..lexicon.distilled import DistilledTable, distilled_table
from ..lexicon.vectors import unit, vector_rows
from ..text.counts import TermCounter
from ..text.words import Words

# Vectors are whole numbers at this length. Their products are then exact, so an order or a
# neighbour never depends on the processor or on the other terms in a batch.
LENGTH = 127
TERMS_AT_ONCE = 512  # in float64, which stays in cache
LEAST_SIMILARITY = 0.15  # a cosine below this is what unrelated terms have by chance


def rounded(vectors: np.ndarray) -> np.ndarray:
    """The same directions as int8, at about `LENGTH`."""
    return np.rint(LENGTH * unit(vectors.astype(np.float64, copy=False))).astype(np.int8)


def as_similarity(cosines: np.ndarray) -> np.ndarray:
    return np.where(cosines >= LEAST_SIMILARITY, np.minimum(cosines, 1), 0)


def neighbour_cosines(vectors: np.ndarray) -> np.ndarray:
    """Of each `rounded` vector with the next; -inf beside one that is all zeros."""
    squares = np.einsum("ij,ij->i", vectors, vectors, dtype=np.int64)
    products = np.einsum("ij,ij->i", vectors[:-1], vectors[1:], dtype=np.int64)
    lengths = np.sqrt(squares[:-1] * squares[1:])
    return np.divide(products, lengths, out=np.full(len(products), -np.inf), where=lengths > 0)


@dataclass(frozen=True, eq=False)
class TermVectors:
    """A term's distilled vector and its graph vector side by side, each at the same length.

    The first knows usage, names and misspellings, and the second knows rare words.
    """

    words: Words
    distilled: DistilledTable
    graph: np.ndarray
    graph_rows: np.ndarray

    @classmethod
    def bundled(cls, lexicon: Lexicon) -> TermVectors:
        graph = lexicon.table("vectors")
        return cls(lexicon.words, distilled_table(lexicon), graph, vector_rows(lexicon))

    def state(self) -> dict[str, Any]:
        return fields_of(self)

    @classmethod
    def from_state(cls, state: State) -> TermVectors:
        graph = state.array("graph", np.uint8, (None, None))
        words, rows = Words.from_state(state.part("words")), state.indices("graph_rows", len(graph))
        state.require(len(rows) > words.lemma.max(), "graph_rows", "needs a row for each term")
        return cls(words, DistilledTable.from_state(state.part("distilled")), graph, rows)

    def of(self, terms: list[str]) -> np.ndarray:
        """A `rounded` row for each word or phrase: zeros if neither table knows it."""
        parts = slices(len(terms), TERMS_AT_ONCE) or [slice(0)]
        return np.vstack([self.of_few(terms[part]) for part in parts])

    def of_few(self, terms: list[str]) -> np.ndarray:
        counter = TermCounter(self.words, stop_words=True, parts=True)
        indptr, columns, _, found = counter.count_block(terms)
        # A word that is read only in pieces is mostly a name or a code, which should match itself
        # alone: with thousands of them, look-alikes blur what tells texts apart.
        is_whole = np.diff(self.distilled.term_rows(found.names).indptr) <= 1
        weights = (is_whole | (found.entries >= 0))[columns].astype(np.float64)
        held = Rows(indptr, columns, weights, len(found.names))
        graph_rows = look_up(self.graph_rows, found.entries)
        in_graph = held.select(graph_rows, np.ones(held.columns), len(self.graph))[0]
        halves = self.distilled.sums(held, found.names), in_graph.multiply(self.graph)
        return rounded(np.hstack([unit(half) for half in halves]))


def is_keyed(vectors: Any) -> bool:
    """Whether these are vectors by name. SciPy's `dok_array` is a dict, but of cells."""
    is_dict = isinstance(vectors, Mapping) and not hasattr(vectors, "shape")
    return is_dict or hasattr(vectors, "index_to_key")


def read_keyed(source: Any, counter: TermCounter) -> tuple[np.ndarray, Strings]:
    """A dict or gensim's KeyedVectors as a float32 matrix, and the name of each row.

    A term takes the vector under its own spelling, or failing that an inflection's.
    """
    from sklearn.utils import check_array

    if not is_keyed(source):
        raise ValueError(
            "vectors must be a dict from terms to vectors, or gensim's KeyedVectors, "
            f"not {type(source).__name__}"
        )
    if isinstance(source, Mapping):
        keys, vectors = list(source), list(source.values())
    else:
        keys, vectors = source.index_to_key, source.vectors
    matrix = check_array(vectors, dtype=np.float32, input_name="vectors")
    keys = [plain_key(key) for key in as_strings(keys, "the keys of vectors")]
    names = Strings()
    numbers = names.add(keys + counter.spellings(keys))
    first_spelling = np.unique(numbers, return_index=True)[1]
    return matrix[first_spelling % len(keys)], names


def plain_key(key: str) -> str:
    return key.lower().replace("_", " ")


def keyed_rows(source: Any, terms: list[str], words: Words) -> tuple[np.ndarray, np.ndarray]:
    """Which of the terms have a vector in `source`, in any inflection, and a row for each term."""
    counter = TermCounter(words)
    matrix, names = read_keyed(source, counter)
    rows = names.find([plain_key(term) for term in terms])
    rows = np.where(rows >= 0, rows, names.find(counter.spellings(terms)))
    return rows >= 0, matrix[rows]
