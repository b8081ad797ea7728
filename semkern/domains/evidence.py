"""The default method: how strongly each term points to each class. _evidence.pyx weighs texts."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from ..core._strings import Strings
from ..core.sparse import SparseTable, scale_rows, unit_rows
from ..core.state import State, fields_of
from ..lexicon import Lexicon
from ..lexicon.domains import background_of, evidence_of, term_domains
from ..lexicon.matrices import background_idf, sense_priors
from ..lexicon.vectors import likeness_to
from ..text.counts import TermCounter
from ._evidence import Weigher, emphases
from .classes import ClassColumns
from .mentions import ROLES, Mentions, Passages, TermTable, by_part_of_speech
from .syntax import LinkGrammar
from .table import DomainTable

PARSED_SHARE = 0.25  # of a parsed term's evidence, which comes from its senses in that role alone
SEED_LIKENESS = 0.1  # terms less like a seed than this say nothing


@dataclass(frozen=True, eq=False)
class EvidenceScorer:
    """`table` has a column for each class, and then for each other topic. `lift` is one over the
    root of each column's evidence in general English, so that a broad class does not win by size.
    """

    classes: list[Any]
    table: TermTable
    lift: np.ndarray

    @classmethod
    def build(
        cls, lexicon: Lexicon, domains: DomainTable, columns: ClassColumns, is_parsed: bool
    ) -> EvidenceScorer:
        terms, members = lexicon.term_count, scipy.sparse.csr_array(columns.members, dtype="f4")
        by_domain = (
            term_domains(lexicon) if domains.is_bundled else evidence_of(lexicon, domains.synsets)
        )
        seeded, extra = seed_evidence(lexicon, columns)
        evidence = by_domain @ members + seeded[:terms]
        blocks, has_senses = [evidence], np.ones(terms, bool)
        if is_parsed:
            priors = unit_rows(by_part_of_speech(lexicon, sense_priors(lexicon)))
            in_role = priors @ unit_rows(domains.synsets) @ members
            in_any_role = scipy.sparse.vstack([evidence] * (ROLES - 1), "csr")
            blocks.append((1 - PARSED_SHARE) * in_any_role + PARSED_SHARE * in_role)
            has_senses = np.append(has_senses, np.diff(priors.indptr) > 0)
        rarity = np.sqrt(background_idf(lexicon))
        rarity = np.append(np.resize(rarity, len(has_senses)), np.full(len(extra), rarity.max()))
        rows = scipy.sparse.vstack([*blocks, seeded[terms:]], "csr", np.float32)
        cells = SparseTable.of(scale_rows(rows, rarity))
        table = TermTable(lexicon.words, cells, terms, has_senses, extra)
        return cls(columns.names, table, background_of(lexicon, evidence) ** -0.5)

    def state(self) -> dict[str, Any]:
        return fields_of(self)

    @classmethod
    def from_state(cls, state: State) -> EvidenceScorer:
        classes = state.value("classes", list)
        table = TermTable.from_state(state.part("table"), np.float32)
        state.require(0 < len(classes) <= table.cells.columns, "table", "needs a column a class")
        return cls(classes, table, state.array("lift", np.float64, (table.cells.columns,)))

    def weigher(self) -> Weigher:
        table = self.table
        return Weigher(table.words.scanner, table.cells, table.extra, self.lift, len(self.classes))

    def mentions(
        self, texts: list[str], titles: list[str], title_weight: float, parser: LinkGrammar | None
    ) -> Mentions:
        passages = Passages.of(titles, [[text] for text in texts], title_weight)
        counts = self.table.count(passages)
        omega = np.repeat(passages.omega, np.diff(counts.indptr))
        weights = omega * emphases(counts.indptr, counts.counts)
        return self.table.mentions(passages, counts, weights, parser)

    def weights(
        self, texts: list[str], titles: list[str], title_weight: float, parser: LinkGrammar | None
    ) -> np.ndarray:
        """Texts by classes."""
        if parser is None:
            return self.weigher().weigh_texts(texts, titles, title_weight)
        mentions = self.mentions(texts, titles, title_weight, parser)
        weights, _ = self.weigher().weigh_mentions(mentions.rows, mentions.weights)
        return weights

    def parts(
        self, text: str, title: str, title_weight: float, parser: LinkGrammar | None
    ) -> dict[str, np.ndarray]:
        """Each term's part of one text's weights."""
        mentions = self.mentions([text], [title], title_weight, parser)
        weights, handed = self.weigher().weigh_mentions(mentions.rows, mentions.weights)
        sums = self.table.sums_by_term(mentions, handed)[:, : len(self.classes)]
        totals = sums.sum(axis=0)
        parts = weights * sums / np.where(totals > 0, totals, 1)
        return dict(zip(mentions.names.take(), parts, strict=True))


def seed_evidence(
    lexicon: Lexicon, columns: ClassColumns
) -> tuple[scipy.sparse.csr_array, Strings]:
    """Terms by columns: 1 for a seed, less for terms like it. Seeds not in WordNet add rows."""
    extra, cells = Strings(), [(np.empty(0), np.empty(0, int), np.empty(0, int))]
    for column, words in enumerate(columns.seeds):
        if words:
            terms = lexicon.words.terms(words)
            strength = np.maximum(likeness_to(lexicon, terms[terms >= 0]) - SEED_LIKENESS, 0)
            strength[terms[terms >= 0]] = 1
            new = extra.add(
                TermCounter(lexicon.words).spellings(
                    [w for w, t in zip(words, terms, strict=True) if t < 0]
                )
            )
            rows = np.append(np.flatnonzero(strength), lexicon.term_count + np.unique(new))
            values = np.append(strength[strength > 0], np.ones(len(np.unique(new))))
            cells.append((values, rows, np.full(len(rows), column)))
    values, rows, indices = map(np.concatenate, zip(*cells, strict=True))
    shape = (lexicon.term_count + len(extra), columns.members.shape[1])
    return scipy.sparse.csr_array((values.astype(np.float32), (rows, indices)), shape), extra
