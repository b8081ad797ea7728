"""A table with a row for each term, and the rows that texts mention."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy

from ..core._strings import Strings
from ..core.ragged import Ragged
from ..core.sparse import SparseTable
from ..core.state import State, fields_of
from ..lexicon import Lexicon
from ..lexicon.synsets import PARTS_OF_SPEECH, pos_of
from ..text.counts import Counts, TermCounter
from ..text.words import Words
from .roles import roles_in
from .syntax import LinkGrammar

ROLES = 1 + len(PARTS_OF_SPEECH)  # the first is "not known"


class Passages(NamedTuple):
    """Texts cut into passages, each text's title first. `omega` is each passage's weight."""

    texts: list[str]
    owners: np.ndarray
    omega: np.ndarray

    @classmethod
    def of(cls, titles: list[str], bodies: list[list[str]], title_weight: float) -> Passages:
        cut = [[title, *body] for title, body in zip(titles, bodies, strict=True)]
        sizes = np.array([len(passages) for passages in cut], int)
        omega = np.ones(sizes.sum())
        omega[np.cumsum(sizes) - sizes] = title_weight
        flat = [passage for passages in cut for passage in passages]
        return cls(flat, np.repeat(np.arange(len(cut)), sizes), omega)


class Mentions(NamedTuple):
    """For each text, `rows` of a `TermTable`. Each has a weight, and a term among `names`.

    `sizes` counts each text's terms, with those that the table lacks.
    """

    rows: Ragged
    weights: np.ndarray
    terms: np.ndarray
    names: Strings
    sizes: np.ndarray


@dataclass(frozen=True, eq=False)
class TermTable:
    """`cells` has a row for each of the lexicon's `terms`; for parsed text, four more such blocks,
    one for each part of speech, valid where `has_senses`; and then a row for each of `extra`.
    """

    words: Words
    cells: SparseTable
    terms: int
    has_senses: np.ndarray
    extra: Strings

    def state(self) -> dict[str, Any]:
        return fields_of(self)

    @classmethod
    def from_state(cls, state: State, dtype: Any) -> TermTable:
        words, terms = Words.from_state(state.part("words")), state.value("terms", int)
        has_senses, extra = state.array("has_senses", np.bool_), state.strings("extra")
        cells = state.sparse("cells", dtype)
        state.require(words.lemma.max() < terms, "terms", "is fewer than the words need")
        state.require(len(has_senses) in (terms, ROLES * terms), "has_senses", "does not fit terms")
        state.require(len(cells) == len(has_senses) + len(extra), "cells", "needs a row a term")
        return cls(words, cells, terms, has_senses, extra)

    def count(self, passages: Passages) -> Counts:
        return TermCounter(self.words).count_block(passages.texts)

    def mentions(
        self, passages: Passages, counts: Counts, weights: np.ndarray, parser: LinkGrammar | None
    ) -> Mentions:
        """Given a weight for each count. A parser divides it among the term's parts of speech."""
        extra = self.extra.find(counts.terms.names)
        rows = np.where(extra < 0, counts.terms.entries, len(self.has_senses) + extra)
        is_parsed = parser is not None and len(self.has_senses) > self.terms
        shares = self.role_shares(passages, counts, parser) if is_parsed else np.ones((1, 1))
        divided = weights[:, None] * shares * (rows[counts.columns, None] >= 0)
        cells, roles = np.nonzero(divided)
        terms = counts.columns[cells]
        owners = passages.owners[Ragged(counts.indptr, counts.columns).rows[cells]]
        sizes = np.bincount(passages.owners, np.diff(counts.indptr))
        mentioned = (rows[terms] + self.terms * roles).astype(np.int32)
        found = Ragged.from_pairs(owners, mentioned, len(sizes))
        return Mentions(found, divided[cells, roles], terms, counts.terms.names, sizes)

    def role_shares(
        self, passages: Passages, counts: Counts, parser: LinkGrammar | None
    ) -> np.ndarray:
        """For each count, how it divides among the ROLES."""
        shares = np.zeros((len(counts.columns), ROLES))
        is_possible = self.has_senses.reshape(ROLES, self.terms)[1:]
        for i, passage in enumerate(passages.texts):
            cells = range(counts.indptr[i], counts.indptr[i + 1])
            entries = counts.terms.entries[counts.columns[cells]].tolist()
            cell_of = dict(zip(entries, cells, strict=True))
            spans = self.words.scanner.spans(passage)
            parts_of_speech = roles_in(passage, spans, parser).pos
            for term, pos in zip(spans[:, 2].tolist(), parts_of_speech, strict=True):
                if term >= 0 and term in cell_of:
                    cell = cell_of[term]
                    shares[cell, 1:] += pos * is_possible[:, term] / counts.counts[cell]
        shares[:, 0] = np.maximum(1 - shares.sum(axis=1), 0)
        return shares

    def sums_by_term(self, mentions: Mentions, weights: np.ndarray) -> np.ndarray:
        """Terms by columns: the mentioned rows, times these weights."""
        shape = len(mentions.names), len(self.cells)
        by_term = scipy.sparse.csr_array((weights, (mentions.terms, mentions.rows.values)), shape)
        return (by_term @ self.cells.matrix()).toarray()


def by_part_of_speech(lexicon: Lexicon, senses: scipy.sparse.csr_array) -> scipy.sparse.csr_array:
    """Four copies of a terms-by-synsets matrix, stacked, each with one part of speech."""
    pos = pos_of(lexicon, np.arange(senses.shape[1]))
    masks = ((pos == i).astype(senses.dtype) for i in range(len(PARTS_OF_SPEECH)))
    return scipy.sparse.vstack([senses @ scipy.sparse.diags_array(mask) for mask in masks], "csr")
