"""The default method: how strongly each term points to each class. _evidence.pyx weighs texts."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import chain
from operator import add
from typing import Any

import numpy as np
import scipy

from ..core._strings import Strings
from ..core.ragged import look_up
from ..core.sparse import SparseTable, scale_rows, unit_rows
from ..core.state import State, fields_of
from ..lexicon import Lexicon
from ..lexicon.domains import background_of, evidence_of, term_domains
from ..lexicon.matrices import background_idf, sense_priors
from ..text.counts import TermCounter
from ._evidence import Weigher, emphases
from .classes import Subjects, rolled_up
from .mentions import ROLES, Mentions, Passages, TermTable, by_part_of_speech
from .parts import Parts
from .resemblance import Resemblance, Weighed, openings_of
from .seeds import SeedEvidence, seed_evidence
from .syntax import LinkGrammar
from .table import DomainTable

PARSED_SHARE = 0.25  # of a parsed term's evidence, which comes from its senses in that role alone
TOPIC_DEPTH = 2  # the level of the hierarchy that has subjects such as sport, law and medicine
CLAIMED_SHARE = 0.7  # a seed claims each topic that it points to this strongly, beside its first


@dataclass(frozen=True, eq=False)
class EvidenceScorer:
    """`table` has a column for each class, and then for each other topic. `lift` is one over the
    root of each column's evidence in general English, so that a broad class does not win by size.
    """

    classes: list[Any]
    table: TermTable
    lift: np.ndarray
    resemblance: Resemblance | None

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
        seeded, extra = SeedEvidence(columns[:0], Strings())
        evidence = by_domain @ columns
        if any(subjects.seeds):  # beside them, the name of a domain is an everyday word too
            seeded, extra = seed_evidence(lexicon, list(map(add, subjects.named, subjects.seeds)))
            seeded.resize(terms + len(extra), members.shape[1])
            evidence = evidence.maximum(seeded[:terms])

        blocks, has_senses = [evidence], np.ones(terms, bool)
        if is_parsed:
            priors = unit_rows(by_part_of_speech(lexicon, sense_priors(lexicon)))
            in_role = priors @ unit_rows(domains.synsets) @ columns
            in_any_role = scipy.sparse.vstack([evidence] * (ROLES - 1), "csr")
            blocks.append((1 - PARSED_SHARE) * in_any_role + PARSED_SHARE * in_role)
            has_senses = np.append(has_senses, np.diff(priors.indptr) > 0)
        rarity = np.sqrt(background_idf(lexicon))
        rarity = np.append(np.resize(rarity, len(has_senses)), np.full(len(extra), rarity.max()))
        rows = scipy.sparse.vstack([*blocks, seeded[terms:]], "csr", np.float32)
        # The names in the user's own table may be mere codes, so there the table alone speaks.
        has_words = domains.is_bundled or any(subjects.seeds)
        return cls(
            subjects.classes,
            TermTable(
                lexicon.words, SparseTable.of(scale_rows(rows, rarity)), terms, has_senses, extra
            ),
            background_of(lexicon, evidence) ** -0.5,
            Resemblance.build(lexicon, domains, subjects) if has_words else None,
        )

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
        return cls(classes, table, lift, resemblance)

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
            weighed = Weighed(*self.weigher().weigh_texts(texts, titles, title_weight))
        else:
            weighed, _ = self.weigh(self.mentions(texts, titles, title_weight, parser))
        if self.resemblance is None:
            return weighed.shares * weighed.coverage[:, None]
        return self.resemblance.refine(weighed, openings_of(texts, titles, title_weight))

    def weigh(self, mentions: Mentions) -> tuple[Weighed, np.ndarray]:
        """Also returns the mentions' weights after handing out."""
        results, handed = self.weigher().weigh_mentions(mentions)
        return Weighed(*results), handed

    def parts(
        self, text: str, title: str, title_weight: float, parser: LinkGrammar | None
    ) -> Parts:
        """How much each term of one text speaks for each class."""
        mentions = self.mentions([text], [title], title_weight, parser)
        weighed, handed = self.weigh(mentions)
        sums = self.table.sums_by_term(mentions, handed)[:, : len(self.classes)]
        parts = Parts(mentions.names.take(), sums).dividing(np.sqrt(weighed.shares[0]))
        if self.resemblance is None:
            return parts
        [opening] = openings_of([text], [title], title_weight)
        return parts.plus(self.resemblance.parts(weighed, opening))


def other_topics(
    lexicon: Lexicon, domains: DomainTable, subjects: Subjects, by_domain: scipy.sparse.csr_array
) -> np.ndarray:
    """Domains by topics: the parts of the hierarchy that speak against all of the classes.

    The seed "car" claims transport as the domain would, so a text on cars is not off topic.
    """
    is_general = domains.under @ (np.array(domains.names) == "factotum")
    topics = rolled_up(domains, TOPIC_DEPTH).members & ~is_general[:, None]
    is_taken = subjects.members.any(axis=1)
    if seeds := list(chain(*subjects.seeds)):
        counts, terms = TermCounter(lexicon.words).count(seeds, n_jobs=1)
        rarity = np.sqrt(look_up(background_idf(lexicon), terms.entries, 0))
        profiles = counts @ (rarity[:, None] * by_domain[terms.entries].toarray()) @ topics
        profiles /= np.sqrt(background_of(lexicon, by_domain) @ topics + 1e-6)
        is_claimed = profiles > CLAIMED_SHARE * profiles.max(axis=1, keepdims=True)
        is_taken |= topics @ is_claimed.any(axis=0)
    topics &= ~is_taken[:, None]
    return topics[:, topics.any(axis=0)]
