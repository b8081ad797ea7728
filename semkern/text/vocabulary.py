"""Term counts to tf-idf weights, with a vocabulary that stays open to new words."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..core._rows import Rows
from ..core._strings import Strings
from ..core.ragged import look_up
from ._scan import PAIR, STOP
from .counts import Counts, TermCounter, Terms
from .words import warn_if_uncovered


class Batch(NamedTuple):
    """Texts as tf-idf: `tf`, with each column times its `idf`. The rest describes the columns."""

    tf: Rows
    idf: np.ndarray
    terms: Terms
    known: np.ndarray  # the index in the training vocabulary, or -1
    is_content: np.ndarray  # neither a stop word nor a pair

    def select(self, targets: np.ndarray, mask: np.ndarray, width: int) -> Rows:
        """The tf-idf of the columns in `mask`, moved to `targets`."""
        return self.tf.select(targets, self.idf * mask, width)[0]

    def each_term(self, weights: np.ndarray) -> Batch:
        """A row for each column, which holds that term alone."""
        n = len(weights)
        return self._replace(tf=Rows(np.arange(n + 1), np.arange(n, dtype=np.int32), weights, n))


def smooth_idf(frequency: np.ndarray, texts: int) -> np.ndarray:
    return 1 + np.log((1 + texts) / (1 + frequency))


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The training terms. `idf` has one more value, for a term that no training text had."""

    counter: TermCounter
    terms: Terms
    idf: np.ndarray
    stop_weight: float
    dropped: Strings

    @classmethod
    def fit(
        cls,
        counter: TermCounter,
        counts: Counts,
        labelled: int,
        stop_weight: float,
        dropped: Iterable[str],
    ) -> Vocabulary:
        """The idf is of the first `labelled` texts: more would mute common, telling words."""
        entries = counts.terms.entries
        frequency = np.bincount(
            counts.columns[: counts.indptr[labelled]], minlength=len(entries) + 1
        )
        idf = smooth_idf(frequency, labelled)
        names = Strings()
        names.add(counter.spellings(dropped))
        vocabulary = cls(counter, counts.terms, idf, stop_weight, names)
        words = np.bincount(counts.columns, counts.counts, len(entries)) * (entries != PAIR)
        if not words.any():
            raise ValueError("the texts hold no terms: they are empty, or have only stop words")
        warn_if_uncovered(words[entries >= 0].sum(), words.sum(), "words in these texts")
        return vocabulary

    def weigh(self, counts: Counts) -> Batch:
        """Term frequency is 1 + log(count)."""
        terms = counts.terms
        known = self.terms.names.find(terms.names)
        is_stop = look_up(self.counter.words.flags, terms.entries, 0) & STOP > 0
        idf = self.idf[known] * np.where(is_stop, self.stop_weight, 1)
        if len(self.dropped):
            idf[self.dropped.find(terms.names) >= 0] = 0
        tf = Rows(counts.indptr, counts.columns, 1 + np.log(counts.counts), len(known))
        return Batch(tf, idf, terms, known, ~is_stop & (terms.entries != PAIR))

    def alone(self, indices: np.ndarray) -> Batch:
        """A batch in which each of these distinct training terms is a text."""
        names = Strings()
        columns = names.add(self.terms.names.take(indices))
        terms = replace(self.terms, names=names, entries=self.terms.entries[indices])
        return self.weigh(
            Counts(np.arange(len(columns) + 1), columns, np.ones(len(columns)), terms)
        )
