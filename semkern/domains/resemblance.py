"""How a text resembles the classes' names and seeds, by the distilled vectors.

That knows the words that WordNet lacks, and reads a phrase as a whole. WordNet's evidence is the
better guide where there is much of it, and this where there is little.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from ..classifier.explanation import Descriptions
from ..core.state import State, fields_of
from ..kernels import RESEMBLANCE_KERNEL
from ..kernels.linear_model import LinearModel
from ..kernels.settings import KernelSettings
from ..kernels.space import FeatureSpace
from ..lexicon import Lexicon, derived
from ..lexicon.vectors import unit
from ._weights import cosine_weight
from .classes import Subjects, descriptions_of
from .parts import Parts, linear_parts
from .table import DomainTable

OPENING_CHARACTERS = 600  # the start of a text tells its subject as well as the whole does
MOST_TITLE_REPEATS = 4  # counts are damped, so more would add little
DOMAIN_DISCOUNT = 0.75  # the nearest of many domains is nearer by chance; this matches it to a seed


@derived
def distilled_space(lexicon: Lexicon) -> FeatureSpace:
    """The distilled kernel learns nothing from its training texts, so any will do."""
    space, _ = FeatureSpace.fit(lexicon, KernelSettings(RESEMBLANCE_KERNEL), ["text"])
    return space


@dataclass(frozen=True, eq=False)
class Resemblance:
    """`model` gives a text's cosine with each description. A class's own begin at its `starts`,
    and the nearest of them counts."""

    model: LinearModel
    starts: np.ndarray

    @classmethod
    def build(cls, lexicon: Lexicon, domains: DomainTable, subjects: Subjects) -> Resemblance:
        by_class, space = descriptions_of(lexicon, domains, subjects), distilled_space(lexicon)
        descriptions, seeds = list(chain(*by_class)), set(chain(*subjects.seeds))
        weights = np.array(
            [1 if seeds.issuperset(own) else DOMAIN_DISCOUNT for own in descriptions]
        )
        vectors = unit(Descriptions(descriptions, weights).features(space)) * weights[:, None]
        model = LinearModel.compact(space, vectors.T, np.zeros(len(descriptions)))
        starts = np.cumsum([0, *map(len, by_class[:-1])], dtype=np.int32)
        return cls(model, starts)

    def state(self) -> dict[str, Any]:
        return fields_of(self)

    @classmethod
    def from_state(cls, state: State, classes: int) -> Resemblance:
        model = LinearModel.from_state(state.part("model"))
        starts = state.indices("starts", len(model.intercepts), classes)
        state.require((np.diff(starts, prepend=-1) > 0).all(), "starts", "must rise")
        state.require(model.scorer, "model", "does not fit the compiled pass")
        return cls(model, starts)

    def parts(self, peak: float, opening: str) -> Parts:
        """What each term of one text adds to the scores that are shared out. `peak` is WordNet's
        evidence for its likeliest class."""
        terms, values = linear_parts(self.model, self.model.dense, opening)
        cosines = np.split(values.sum(axis=0), self.starts[1:])
        nearest = self.starts + [own.argmax() for own in cosines]
        return Parts(terms, cosine_weight(peak) * values[:, nearest]).centred()


def openings_of(texts: list[str], titles: list[str], title_weight: float) -> list[str]:
    """Each text's first words, after its title, which is repeated to give it its weight."""
    repeats = min(math.ceil(title_weight), MOST_TITLE_REPEATS)
    bodies = [text if len(text) <= OPENING_CHARACTERS else first_words(text) for text in texts]
    if not any(titles):
        return bodies
    return [f"{title}\n\n" * repeats + body for title, body in zip(titles, bodies, strict=True)]


def first_words(text: str) -> str:
    opening = text[:OPENING_CHARACTERS]
    whole_words, _, _ = opening.rpartition(" ")
    return whole_words or opening
