"""Term counts to tf-idf weights, with a vocabulary that stays open to new words."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..core._rows import Rows
from ..core._strings import Strings
from ..core.ragged import look_up
from ..core.state import State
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

    @classmethod
    def empty(cls) -> Batch:
        none = np.empty(0, np.int32)
        tf = Rows(np.zeros(1, np.int64), none, np.empty(0), 0)
        return cls(tf, np.empty(0), Terms(Strings(), none), none, np.empty(0, bool))

    def take(self, rows: slice) -> Batch:
        """This run of texts, with only the columns that they use."""
        indptr = np.asarray(self.tf.indptr)[rows.start : rows.stop + 1]
        cells = slice(indptr[0], indptr[-1])
        columns = np.asarray(self.tf.indices)[cells]
        is_used = np.zeros(self.tf.columns, bool)
        is_used[columns] = True
        used = np.flatnonzero(is_used)
        numbers = np.empty(self.tf.columns, np.int32)
        numbers[used] = np.arange(len(used))
        tf = Rows(indptr - indptr[0], numbers.take(columns), self.tf.data[cells], len(used))
        return self.with_columns(used, tf)

    def select(self, targets: np.ndarray, mask: np.ndarray, width: int) -> Rows:
        """The tf-idf of the columns in `mask`, moved to `targets`."""
        return self.tf.select(targets, self.idf * mask, width)[0]

    def alone(self, columns: np.ndarray) -> Batch:
        """A batch in which each of these distinct columns is a text of one word."""
        return self.with_columns(columns, identity_rows(len(columns)))

    def with_columns(self, columns: np.ndarray, tf: Rows) -> Batch:
        terms = self.terms.take(columns)
        return Batch(tf, self.idf[columns], terms, self.known[columns], self.is_content[columns])


def identity_rows(n: int) -> Rows:
    return Rows(np.arange(n + 1, dtype=np.int64), np.arange(n, dtype=np.int32), np.ones(n), n)


def damped(counts: np.ndarray) -> np.ndarray:
    """Term frequency: a word's tenth mention says less than its first."""
    return 1 + np.log(counts)


def smooth_idf(frequency: np.ndarray, texts: int) -> np.ndarray:
    return 1 + np.log((1 + texts) / (1 + frequency))


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The training terms. `idf` has one more value, for a term that no training text had.

    Only a model of format 1 has `muted` terms: its list of stop words, counted but given no weight.
    """

    counter: TermCounter
    terms: Terms
    idf: np.ndarray
    stop_weight: float
    muted: Strings = field(default_factory=Strings)

    @classmethod
    def fit(
        cls,
        counter: TermCounter,
        counts: Counts,
        labelled: int,
        stop_weight: float,
    ) -> Vocabulary:
        """The idf is of the first `labelled` texts: more would mute common, telling words."""
        entries = counts.terms.entries
        frequency = np.bincount(
            counts.columns[: counts.indptr[labelled]], minlength=len(entries) + 1
        )
        idf = smooth_idf(frequency, labelled)
        vocabulary = cls(counter, counts.terms, idf, stop_weight)
        words = np.bincount(counts.columns, counts.counts, len(entries)) * (entries != PAIR)
        if not words.any():
            raise ValueError("the texts hold no terms: they are empty, or have only stop words")
        warn_if_uncovered(words[entries >= 0].sum(), words.sum(), "words in these texts")
        return vocabulary

    def state(self) -> dict[str, Any]:
        return {
            "counter": self.counter,
            "terms": self.terms.names,
            "entries": self.terms.entries,
            "idf": self.idf,
            "stop_weight": self.stop_weight,
            "muted": self.muted,
        }

    @classmethod
    def from_state(cls, state: State) -> Vocabulary:
        counter, names = TermCounter.from_state(state.part("counter")), state.strings("terms")
        return cls(
            counter,
            Terms(names, state.indices("entries", len(counter.words.lemma), len(names))),
            state.array("idf", np.float64, (len(names) + 1,)),
            state.value("stop_weight", int | float),
            state.strings("muted"),
        )

    def weigh(self, counts: Counts) -> Batch:
        terms = counts.terms
        known = self.terms.names.find(terms.names)
        is_stop = look_up(self.counter.words.flags, terms.entries, 0) & STOP > 0
        idf = self.idf[known] * np.where(is_stop, self.stop_weight, 1)
        if len(self.muted):
            idf[self.muted.find(terms.names) >= 0] = 0
        tf = Rows(counts.indptr, counts.columns, damped(counts.counts), len(known))
        return Batch(tf, idf, terms, known, ~is_stop & (terms.entries != PAIR))

    def alone(self, indices: np.ndarray) -> Batch:
        """A batch in which each of these distinct training terms is a text."""
        n = len(indices)
        indptr, columns = np.arange(n + 1, dtype=np.int64), np.arange(n, dtype=np.int32)
        return self.weigh(Counts(indptr, columns, np.ones(n), self.terms.take(indices)))

    def last_terms(self) -> Batch:
        """A text of one term that is the last of both the vocabulary and the lexicon."""
        batch = self.alone(np.array([len(self.terms.names) - 1]))
        terms = Terms(batch.terms.names, self.counter.words.lemma.max(keepdims=True))
        return batch._replace(terms=terms, is_content=np.ones(1, bool))
