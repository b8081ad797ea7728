"""The default method: how strongly each term points to each class. _evidence.pyx weighs texts."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from ..core._strings import Strings
from ..core.sparse import SparseTable, scale_rows, unit_rows
from ..core.state import State, fields_of
from ..lexicon import Lexicon
from ..lexicon.domains import background_of, evidence_of, term_domains
from ..lexicon.relations import background_idf, sense_priors
from ._evidence import Weigher, emphases
from ._weights import Weighing
from .classes import Subjects
from .mentions import ROLES, Mentions, Passages, TermTable, by_part_of_speech
from .parts import Parts
from .resemblance import Resemblance, openings_of
from .seeds import seed_evidence
from .syntax import LinkGrammar
from .table import DomainTable
from .topics import other_topics

PARSED_SHARE = 0.25  # of a parsed term's evidence, which comes from its senses in that role alone


@dataclass(frozen=True, eq=False)
class EvidenceScorer:
    """`table` has a column for each class, and then for each other topic. `lift` is one over the
    root of each column's evidence in general English, so that a broad class does not win by size.
    """

    classes: list[Any]
    table: TermTable
    lift: np.ndarray
    resemblance: Resemblance | None
    has_seeds: bool

    FULL_WEIGHT = 1.0  # the total for a text that is surely about the classes

    @classmethod
    def build(
        cls, lexicon: Lexicon, domains: DomainTable, subjects: Subjects, is_parsed: bool
    ) -> EvidenceScorer:
        terms, members = lexicon.term_count, subjects.members
        by_domain = (
            term_domains(lexicon) if domains.is_bundled else evidence_of(lexicon, domains.synsets)
        )
        if subjects.is_listed:
            members = np.hstack([members, other_topics(lexicon, domains, subjects, by_domain)])
        columns = scipy.sparse.csr_array(members, dtype=np.float32)
        evidence, seeded, extra = by_domain @ columns, columns[:0], Strings()
        if any(subjects.seeds):  # beside them, the name of a domain is an everyday word too
            phrases = [a + b for a, b in zip(subjects.named, subjects.seeds, strict=True)]
            seeded, extra = seed_evidence(lexicon, phrases)
            seeded.resize(terms + len(extra), members.shape[1])
            evidence = evidence.maximum(seeded[:terms])

        blocks, has_senses = [evidence], np.ones(terms, bool)
        if is_parsed:
            priors = unit_rows(by_part_of_speech(lexicon, sense_priors(lexicon)))
            in_role = priors @ unit_rows(domains.synsets) @ columns
            in_any_role = scipy.sparse.vstack([evidence] * (ROLES - 1), "csr")
            blocks.append((1 - PARSED_SHARE) * in_any_role + PARSED_SHARE * in_role)
            has_senses = np.append(has_senses, np.diff(priors.indptr) > 0)
        table = term_table(lexicon, [*blocks, seeded[terms:]], has_senses, extra)

        # The names in the user's own table may be mere codes, so there the table alone speaks.
        has_words = domains.is_bundled or any(subjects.seeds)
        resemblance = Resemblance.build(lexicon, domains, subjects) if has_words else None
        lift = background_of(lexicon, evidence) ** -0.5
        return cls(subjects.classes, table, lift, resemblance, any(subjects.seeds))

    def __reduce__(self) -> tuple[object, ...]:
        return EvidenceScorer, tuple(fields_of(self).values())

    def state(self) -> dict[str, Any]:
        return fields_of(self)

    @classmethod
    def from_state(cls, state: State) -> EvidenceScorer:
        classes = state.value("classes", list)
        table = TermTable.from_state(state.part("table"), np.float32)
        state.require(0 < len(classes) <= table.cells.columns, "table", "needs a column a class")
        resemblance = None
        if "resemblance" in state:
            resemblance = Resemblance.from_state(state.part("resemblance"), len(classes))
        lift = state.array("lift", np.float64, (table.cells.columns,))
        return cls(classes, table, lift, resemblance, state.value("has_seeds", bool))

    @cached_property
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

    def weighing(
        self,
        texts: list[str],
        titles: list[str],
        title_weight: float,
        parser: LinkGrammar | None,
        out: np.ndarray,
    ) -> Weighing:
        """The steps that fill `out`, texts by classes, with their weights."""
        steps = Weighing(out)
        if parser is None:
            steps.by_evidence(self.weigher, texts, titles, title_weight)
        else:
            mentions = self.mentions(texts, titles, title_weight, parser)
            steps.by_given_evidence(*self.weigher.weigh_mentions(mentions)[:2])
        if self.resemblance is not None:
            steps.by_resemblance(self.resemblance, openings_of(texts, titles, title_weight))
        return steps

    def parts(
        self, text: str, title: str, title_weight: float, parser: LinkGrammar | None
    ) -> Parts:
        """How much each term of one text speaks for each class."""
        mentions = self.mentions([text], [title], title_weight, parser)
        [shares], [weighed], handed = self.weigher.weigh_mentions(mentions)
        sums = self.table.sums_by_term(mentions, handed)[:, : len(self.classes)]
        parts = Parts(mentions.names.take(), sums).dividing(np.sqrt(shares))
        if self.resemblance is None:
            return parts
        [opening] = openings_of([text], [title], title_weight)
        return parts.plus(self.resemblance.parts(weighed["peak"], opening))


def term_table(
    lexicon: Lexicon, blocks: list[scipy.sparse.csr_array], has_senses: np.ndarray, extra: Strings
) -> TermTable:
    """The blocks of rows, each row times the root of its term's rarity. `extra` are the rarest."""
    rarity = np.sqrt(background_idf(lexicon))
    factors = np.append(np.resize(rarity, len(has_senses)), np.full(len(extra), rarity.max()))
    cells = SparseTable.of(scale_rows(scipy.sparse.vstack(blocks, "csr", np.float32), factors))
    return TermTable(lexicon.words, cells, lexicon.term_count, has_senses, extra)
