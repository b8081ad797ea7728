"""For the L2 kernel: the training terms that stand in for a word which no training text had."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..core._strings import Strings
from ..core.ragged import look_up
from ..core.state import State, fields_of
from ..l2.nearest import NearestVectors
from ..l2.term_vectors import LENGTH, TermVectors, as_similarity
from ..text.counts import Terms

STAND_INS = 4  # for each new word: one point more accurate than one, and more add nothing


class StandIns(NamedTuple):
    """For each new word: some positions, their relative weights, and its pull on them together.

    The pull is the cosine between the word and the weighted sum of its stand-ins.
    """

    positions: np.ndarray
    weights: np.ndarray
    pull: np.ndarray


@dataclass(frozen=True, eq=False)
class WordNetStandIns:
    """For each term of the lexicon, the position that is `nearest` or -1, and its `pull`."""

    nearest: np.ndarray
    pull: np.ndarray

    def state(self) -> dict[str, Any]:
        return fields_of(self)

    @classmethod
    def from_state(cls, state: State, size: int) -> WordNetStandIns:
        nearest = state.indices("nearest", size)
        return cls(nearest, state.array("pull", np.float32, nearest.shape))

    def of(self, words: Terms) -> StandIns:
        positions = look_up(self.nearest, words.entries)[:, None]
        pull = look_up(self.pull, words.entries, 0).astype(np.float64)
        return StandIns(positions.clip(0), (positions >= 0).astype(np.float64), pull)


@dataclass(frozen=True, eq=False)
class VectorStandIns:
    """The nearest by term vectors, among the `terms` at the first positions of the line.

    A new word overlaps them as if it stood beside them: by its similarity, times `beside`.
    """

    vectors: TermVectors
    terms: Strings
    beside: float

    def state(self) -> dict[str, Any]:
        return fields_of(self)

    @classmethod
    def from_state(cls, state: State, size: int) -> VectorStandIns:
        terms, beside = state.strings("terms"), state.value("beside", float)
        state.require(len(terms) <= size, "terms", "holds more terms than the line")
        state.require(0 <= beside <= 1, "beside", "must be from 0 to 1")
        return cls(TermVectors.from_state(state.part("vectors")), terms, beside)

    @cached_property
    def index(self) -> tuple[NearestVectors, np.ndarray]:
        """Of the terms that have a vector, and their positions. Built for the first new word."""
        vectors = self.vectors.of(self.terms.take())
        positions = np.flatnonzero(vectors.any(axis=1))
        return NearestVectors(vectors[positions]), positions

    def of(self, words: Terms) -> StandIns:
        nearest, positions = self.index
        products, found = nearest.search(self.vectors.of(words.names.take()), STAND_INS)
        similarities = as_similarity(products / LENGTH**2)
        return StandIns(
            look_up(positions, found, 0), similarities, self.beside * similarities[:, 0]
        )
