"""Texts to weighted terms to label weights. A scorer holds every table that it needs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from ..core._rows import Rows
from ..core._strings import Strings
from ..core.ragged import Ragged
from ..text.counts import Counts, TermCounter
from .phrases import roles_in, sentences
from .syntax import LinkGrammar

REPEAT_POWER = 0.8  # a term's count is damped a little
OPENING = 15  # the first terms count double, and the bonus falls by e over this many


class Mentions(NamedTuple):
    """Texts by columns, where a column is a row of the evidence and has a term's name."""

    weights: Rows
    evidence: np.ndarray  # dense, columns by labels
    names: Strings
    name_of_column: np.ndarray


@dataclass(frozen=True, eq=False)
class Scorer(ABC):
    """`evidence` has a row for each of the lexicon's `terms`; for parsed text, four more such
    blocks, one for each part of speech, valid where `has_senses`; then a row for each of `extra`.
    """

    counter: TermCounter
    labels: list[Any]
    evidence: sp.csr_array
    terms: int
    has_senses: np.ndarray
    extra: Strings

    @abstractmethod
    def phrases(self, text: str) -> list[str]: ...

    @abstractmethod
    def weigh(self, counts: Counts, omega: np.ndarray, texts: Ragged) -> np.ndarray:
        """A weight for each count, given each phrase's coefficient and each text's phrases."""

    @abstractmethod
    def shares(self, mentions: Mentions) -> tuple[Rows, np.ndarray]:
        """Final weights W and factors F, such that the label weights are (W @ evidence) * F."""

    def mentions(
        self, texts: list[str], titles: list[str], title_weight: float, parser: LinkGrammar | None
    ) -> Mentions:
        by_text = [[title, *self.phrases(text)] for title, text in zip(titles, texts, strict=True)]
        phrases = [phrase for row in by_text for phrase in row]
        layout = Ragged.from_sizes(
            np.array([len(row) for row in by_text], int), np.arange(len(phrases))
        )
        omega = np.ones(len(phrases))
        omega[layout.indptr[:-1]] = title_weight
        counts = self.counter.count_block(phrases)
        weights, indptr, columns = self.weigh(counts, omega, layout), counts.indptr, counts.columns
        seeded = self.extra.find(counts.terms.names)
        rows = np.where(seeded < 0, counts.terms.entries, len(self.has_senses) + seeded)
        named = np.arange(len(rows))
        if parser is not None:
            roles = np.where((rows >= 0) & (seeded < 0), self.terms, 0)[:, None] * np.arange(5)
            split = self.role_shares(phrases, counts, parser)
            weights, columns = (
                (weights[:, None] * split).ravel(),
                (5 * columns[:, None] + np.arange(5)).ravel(),
            )
            indptr, rows, named = 5 * indptr, (rows[:, None] + roles).ravel(), named.repeat(5)
        evidence = self.evidence[np.maximum(rows, 0)].toarray()
        evidence[rows < 0] = 0
        matrix = Rows(
            indptr[layout.indptr], columns.astype(np.int32, copy=False), weights, len(rows)
        )
        return Mentions(matrix, evidence, counts.terms.names, named)

    def role_shares(self, phrases: list[str], counts: Counts, parser: LinkGrammar) -> np.ndarray:
        """For each count, how it divides among no known role and the four parts of speech."""
        shares = np.zeros((len(counts.columns), 5))
        for i, phrase in enumerate(phrases):
            spans = self.counter.words.scanner.spans(phrase)
            pos = roles_in(phrase, spans, parser).pos
            entries = counts.terms.entries[counts.columns[counts.indptr[i] : counts.indptr[i + 1]]]
            cell_of = {
                term: counts.indptr[i] + k for k, term in enumerate(entries.tolist()) if term >= 0
            }
            for term, row in zip(spans[:, 2].tolist(), pos, strict=True):
                if term in cell_of:
                    possible = self.has_senses[term + self.terms * np.arange(1, 5)]
                    shares[cell_of[term], 1:] += row * possible / counts.counts[cell_of[term]]
        shares[:, 0] = np.maximum(1 - shares.sum(axis=1), 0)
        return shares

    def scores(self, mentions: Mentions) -> np.ndarray:
        weights, factors = self.shares(mentions)
        return (weights.multiply(mentions.evidence) * factors)[:, : len(self.labels)]

    def scores_by_term(self, mentions: Mentions) -> np.ndarray:
        """For one text, names by labels: each term's part of `scores`."""
        weights, factors = self.shares(mentions)
        columns = np.bincount(weights.indices, weights.data, weights.columns)
        parts = np.zeros((len(mentions.names), mentions.evidence.shape[1]))
        np.add.at(parts, mentions.name_of_column, columns[:, None] * mentions.evidence * factors)
        return parts[:, : len(self.labels)]


class DensityScorer(Scorer):
    """The density function of Addis et al., section 2.2. A phrase is a sentence, or the title."""

    def phrases(self, text: str) -> list[str]:
        return sentences(text)

    def weigh(self, counts: Counts, omega: np.ndarray, texts: Ragged) -> np.ndarray:
        phrase_of = Ragged(counts.indptr, counts.counts).rows
        size = np.bincount(phrase_of, counts.counts, len(omega))  # card(P)
        omega = omega * (size > 0)
        total = np.bincount(texts.rows, omega, len(texts))[texts.rows]
        in_document = omega / np.where(total > 0, total, 1)  # W(P | D)
        return counts.counts / size[phrase_of] * in_document[phrase_of]

    def shares(self, mentions: Mentions) -> tuple[Rows, np.ndarray]:
        return mentions.weights, np.ones(1)


@dataclass(frozen=True, eq=False)
class EvidenceScorer(Scorer):
    """The default. `lift` is one over the root of each column's evidence in general English."""

    lift: np.ndarray

    def phrases(self, text: str) -> list[str]:
        return [text]

    def weigh(self, counts: Counts, omega: np.ndarray, texts: Ragged) -> np.ndarray:
        sizes = np.diff(counts.indptr)
        rank = np.arange(len(counts.counts)) - np.repeat(counts.indptr[:-1], sizes)
        opening = 1 + np.exp(-np.arange(sizes.max(initial=0)) / OPENING)
        repeats = np.arange(counts.counts.max(initial=0) + 1) ** REPEAT_POWER
        return repeats[counts.counts] * opening[rank] * np.repeat(omega, sizes)

    def shares(self, mentions: Mentions) -> tuple[Rows, np.ndarray]:
        weights, evidence, n = mentions.weights, mentions.evidence, len(self.labels)
        profile = weights.multiply(evidence) * self.lift
        # How far the text is about the labels at all, and not the topics beyond them.
        cubes = profile**3
        coverage = cubes[:, :n].sum(axis=1) / np.maximum(cubes.sum(axis=1), 1e-300)
        profile[:, n:] = 0
        # Each term hands its evidence out again, in proportion to the text's own profile.
        mass = evidence[:, :n].sum(axis=1, dtype=np.float64)[weights.indices]
        agreement = weights.sample(profile, evidence)
        data = weights.data * mass / np.where(agreement > 0, agreement, np.inf)
        final = Rows(weights.indptr, weights.indices, data, weights.columns)
        totals = (final.multiply(evidence) * profile * self.lift).sum(axis=1)
        return final, profile * self.lift * (coverage / np.where(totals > 0, totals, np.inf))[
            :, None
        ]
