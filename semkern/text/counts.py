"""Text to term counts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
import scipy

from ..core._lists import runs_of
from ..core._strings import Strings
from ..core.arrays import csr
from ..core.blocks import Result, run_blocks
from ..core.checks import as_strings
from ..core.ragged import Ragged
from ..core.state import State, fields_of
from ._scan import PAIR, fold_words
from .words import Words

# A block takes a thread some milliseconds: enough to pay for its NumPy calls, and quick to stop.
BLOCK_LENGTH = 2**21  # characters
BLOCK_TEXTS = 2500

Analyzer = Callable[[str], Iterable[str]]


def text_blocks(
    items: Iterable[Any], size: Callable[[Any], int] = len, hurry: Callable[[], bool] | None = None
) -> Iterator[list[Any]]:
    """Runs of texts worth a thread each, or cut short by `hurry`. No items give one empty run."""
    block: list[Any] = []
    characters, any_yet = 0, False
    try:
        for item in items:
            block.append(item)
            characters += size(item)
            if characters >= BLOCK_LENGTH or len(block) == BLOCK_TEXTS or (hurry and hurry()):
                yield block
                block, characters, any_yet = [], 0, True
    except ValueError:  # a reader has met damage, and what it gave before is good
        yield block
        raise
    if block or not any_yet:
        yield block


def with_title(title: str, text: str) -> str:
    return f"{title}\n\n{text}" if title else text


@dataclass(frozen=True, eq=False)
class Terms:
    """The columns of a batch of texts: each one's name, and its term in the lexicon, -1 or PAIR."""

    names: Strings
    entries: np.ndarray

    def take(self, columns: np.ndarray) -> Terms:
        """These distinct columns."""
        return Terms(self.names.subset(columns), self.entries[columns])


class Counts(NamedTuple):
    """A CSR matrix of texts by terms."""

    indptr: np.ndarray
    columns: np.ndarray
    counts: np.ndarray
    terms: Terms

    @classmethod
    def stack(cls, blocks: Iterable[Counts]) -> Counts:
        """One matrix of all the blocks' texts. It takes over the first block's names."""
        first, *others = blocks
        if not others:
            return first
        names, columns, entries = first.terms.names, [first.columns], [first.terms.entries]
        for block in others:
            seen = len(names)
            moved = names.add(block.terms.names)
            columns.append(moved[block.columns])
            entries.append(block.terms.entries[moved >= seen])
        sizes = np.concatenate([np.diff(block.indptr) for block in (first, *others)])
        counts = np.concatenate([block.counts for block in (first, *others)])
        rows = Ragged.from_sizes(sizes, np.concatenate(columns))
        return cls(rows.indptr, rows.values, counts, Terms(names, np.concatenate(entries)))


@dataclass(frozen=True, eq=False)
class TermCounter:
    """Counts each text's terms: lemmas, multiword terms, and words that WordNet lacks.

    `stop_words` keeps function words. `parts` counts the words of a multiword term too, and
    `pairs` that many pairs of neighbours from the start of a text. An `analyzer` replaces the
    scanner. The words in `dropped` are skipped. Columns are in order of first appearance, and so
    are each row's entries.

    >>> from semkern.lexicon import bundled_lexicon
    >>> counter = TermCounter(bundled_lexicon().words)
    >>> counts, terms = counter.count(["The geese's brand names", "A goose"])
    >>> terms.names.take(), counts.toarray().tolist()
    (['goose', 'brand name'], [[1, 1], [1, 0]])
    """

    words: Words
    analyzer: Analyzer | None = None
    stop_words: bool = False
    parts: bool = False
    pairs: int = 0
    dropped: Strings = field(default_factory=Strings)

    def state(self) -> dict[str, Any]:
        return fields_of(self)

    @classmethod
    def from_state(cls, state: State) -> TermCounter:
        state.require(0 <= state.value("pairs", int) < 2**31, "pairs", "is out of range")
        return cls(
            Words.from_state(state.part("words")),
            state.value("analyzer", Callable | None),
            state.value("stop_words", bool),
            state.value("parts", bool),
            state.value("pairs", int),
            state.strings("dropped") if "dropped" in state else Strings(),
        )

    def dropping(self, words: Iterable[str]) -> TermCounter:
        """A counter that reads texts as if these words, in any inflection, were not in them."""
        dropped = Strings()
        dropped.add(self.spellings(words))
        return replace(self, dropped=dropped)

    def count_block(self, texts: list[str]) -> Counts:
        if self.analyzer is not None:
            return self.count_tokens(map(self.analyzer, texts))
        indptr, columns, counts, names, entries = self.words.scanner.count(
            texts, self.stop_words, self.parts, self.pairs, self.dropped
        )
        return Counts(indptr, columns, counts, Terms(names, entries))

    def count_tokens(self, texts: Iterable[Iterable[str]]) -> Counts:
        """What the scanner does, for texts that an analyzer has split."""
        tallies, paired, dropped = [], set(), set(self.dropped.take())
        for text in texts:
            tokens = as_strings(text, "the analyzer's result")
            tokens = [token for token in tokens if token not in dropped]
            pairs = [f"{a} + {b}" for a, b in pairwise(["^", *tokens[: self.pairs]])]
            tallies.append(Counter(tokens + pairs))
            paired.update(pairs)
        names = Strings()
        columns = names.add(list(chain.from_iterable(tallies)))
        counts = np.fromiter(chain.from_iterable(map(Counter.values, tallies)), np.int32)
        entries = self.words.terms(names.take())
        entries[names.find(list(paired))] = PAIR
        indptr = np.cumsum([0, *map(len, tallies)], dtype=np.int64)
        return Counts(indptr, columns, counts, Terms(names, entries))

    def spellings(self, words: Iterable[str]) -> list[str]:
        """The name that each word gets when it is counted: "geese" is counted as "goose"."""
        names = as_strings(words, "words")
        if self.analyzer is not None:
            return names
        terms = self.words.terms(names)
        lemmas = iter(self.words.names(terms[terms >= 0]))
        folded = fold_words(names, self.words.fold)
        return [
            next(lemmas) if term >= 0 else name for term, name in zip(terms, folded, strict=True)
        ]

    def map_blocks(
        self, function: Callable[[Counts], Result], texts: list[str], n_jobs: int | None
    ) -> Iterator[Result]:
        """`function` of the counts of each block of texts. A user's analyzer gets no threads."""
        return run_blocks(
            lambda block: function(self.count_block(texts[block])),
            runs_of(texts, BLOCK_LENGTH, BLOCK_LENGTH // BLOCK_TEXTS) or [slice(0)],
            n_jobs if self.analyzer is None else 1,
        )

    def count_all(self, texts: list[str], n_jobs: int | None) -> Counts:
        return Counts.stack(self.map_blocks(lambda counts: counts, texts, n_jobs))

    def count(
        self, texts: Iterable[str], n_jobs: int | None = None
    ) -> tuple[scipy.sparse.csr_array, Terms]:
        indptr, columns, counts, terms = self.count_all(as_strings(texts), n_jobs)
        return csr(counts, columns, indptr, len(terms.names)), terms
