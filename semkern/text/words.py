"""WordNet's words: lemmas, their inflections, and multiword terms."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..core._strings import Strings
from ..core.state import State, fields_of
from ._scan import STOP, Scanner, fold_words

FEW_UNKNOWN = 5  # words: fewer say nothing about the texts' language


class CoverageWarning(UserWarning):
    """WordNet lacks most of the words, so it can add little."""


@dataclass(frozen=True, eq=False)
class Words:
    """The lexicon's entries. Terms come first; `lemma` says which term an entry counts as."""

    entries: np.ndarray
    lemma: np.ndarray
    flags: np.ndarray
    fold: np.ndarray
    scanner: Scanner = field(init=False, repr=False)

    def __post_init__(self) -> None:
        scanner = Scanner(Strings(self.entries), self.lemma, self.flags, self.fold)
        object.__setattr__(self, "scanner", scanner)
        fold_words([], self.fold)  # which checks the table

    def __reduce__(self) -> tuple[object, ...]:
        return Words, (self.entries, self.lemma, self.flags, self.fold)

    def state(self) -> dict[str, Any]:
        return fields_of(self)

    @classmethod
    def from_state(cls, state: State) -> Words:
        lemma = state.array("lemma", np.int32)
        return cls(
            state.array("entries", np.uint8),
            lemma,
            state.array("flags", np.uint8, lemma.shape),
            state.array("fold", np.uint32),
        )

    def find(self, words: Sequence[str]) -> np.ndarray:
        """Each word's entry or -1, whatever its case, accents and underscores."""
        found = self.scanner.entries.find([word.lower().replace("_", " ") for word in words])
        missing = np.flatnonzero(found < 0)
        found[missing] = self.scanner.entries.find(
            fold_words([words[i] for i in missing.tolist()], self.fold)
        )
        return found

    def terms(self, words: Sequence[str]) -> np.ndarray:
        """The term that each word counts as, or -1."""
        found = self.find(words)
        return np.where(found < 0, -1, self.lemma[found])

    def names(self, entries: np.ndarray) -> list[str]:
        return self.scanner.entries.take(entries)

    def function_words(self) -> list[str]:
        return self.names(np.flatnonzero(self.flags[self.lemma] & STOP))


def warn_if_uncovered(known: float, total: float, what: str) -> None:
    if total - known >= FEW_UNKNOWN and known < total / 2:
        warnings.warn(
            f"WordNet covers only {known / total:.0%} of the {what}, and the rest can match only "
            "themselves. It knows English words, not stems or other languages.",
            CoverageWarning,
            stacklevel=4,
        )
