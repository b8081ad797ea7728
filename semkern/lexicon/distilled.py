"""Vectors of terms whose sum points at a sentence transformer's embedding of the text.

scripts/distil makes the table, and docs/data.md says from what. A row's length is the importance
of its term, so the sum needs no idf. The row of a pair or of a multiword term holds only what it
adds to its words, so the sum is over all the terms that `text_counter` counts.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..core._rows import Rows
from ..core._strings import Strings
from ..core.ragged import Ragged
from ..core.state import State, fields_of
from ..text.counts import TermCounter
from ..text.vocabulary import damped
from ..text.words import Words
from . import Lexicon, derived
from ._speller import Speller
from .vectors import unit

PAIRS_FITTED = 32  # the pairs from the start of each text that the table was fitted with


def text_counter(words: Words) -> TermCounter:
    """Counts the terms that the table was fitted with."""
    return TermCounter(words, stop_words=True, parts=True, pairs=PAIRS_FITTED)


@dataclass(frozen=True, eq=False)
class DistilledTable:
    """Row i is `scales[i]` times `values[i]`, which has four bits a value as in `Rows.multiply`.

    `rows` and `bits` give each of `names` its row and its rarity: see `Speller`.

    >>> from semkern.lexicon import bundled_lexicon
    >>> lexicon = bundled_lexicon()
    >>> texts = ["forgot my pasword", "cannot log in", "a netflix show"]
    >>> typo, login, show = distilled_table(lexicon).embed(lexicon.words, texts)
    >>> bool(typo @ login > typo @ show)
    True
    """

    names: Strings
    rows: np.ndarray
    bits: np.ndarray
    values: np.ndarray
    scales: np.ndarray
    speller: Speller = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "speller", Speller(self.names, self.rows, self.bits))

    def __reduce__(self) -> tuple[object, ...]:
        return DistilledTable, tuple(self.state().values())

    def state(self) -> dict[str, Any]:
        return fields_of(self)

    @classmethod
    def from_state(cls, state: State) -> DistilledTable:
        names, scales = state.strings("names"), state.array("scales", np.float32)
        rows = state.indices("rows", len(scales), len(names))
        state.require((rows >= 0).all(), "rows", "holds a negative index")
        values = state.array("values", np.uint8, (len(scales), None))
        return cls(names, rows, state.array("bits", np.uint8, rows.shape), values, scales)

    def term_rows(self, terms: Strings) -> Rows:
        """Each term's weights on `values`: none for gibberish, and several for some guesses."""
        indptr, rows, weights, _ = self.speller.read_all(terms)
        return Rows(indptr, rows, weights * self.scales[rows], len(self.values))

    def sums(self, weights: Rows, terms: Strings) -> np.ndarray:
        """A matrix with a column for each of `terms`, times their vectors."""
        readings = self.term_rows(terms)
        by_term = Ragged(np.asarray(readings.indptr), np.asarray(readings.indices))
        cells = by_term.cells(np.asarray(weights.indices))
        data = np.repeat(weights.data, cells.sizes) * np.asarray(readings.data)[cells.values]
        indptr, rows = cells.indptr[weights.indptr], by_term.values[cells.values]
        return Rows(indptr, rows, data, len(self.values)).multiply(self.values)

    def embed(self, words: Words, texts: Iterable[str]) -> np.ndarray:
        """A unit vector for each text, phrase or word, or zeros where nothing in it is known."""
        indptr, columns, counts, terms = text_counter(words).count_all(list(texts), n_jobs=1)
        weights = Rows(indptr, columns, damped(counts), len(terms.names))
        return unit(self.sums(weights, terms.names))


@derived
def distilled_table(lexicon: Lexicon) -> DistilledTable:
    names, *arrays = (
        lexicon.table(f"distilled_{name}") for name in ("names", "rows", "bits", "values", "scales")
    )
    return DistilledTable(Strings(names), *arrays)
