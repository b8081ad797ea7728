"""The density function of Addis et al., section 2.2. Their phrase is a sentence, or the title."""

from __future__ import annotations

from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np
import scipy

from ..core._strings import Strings
from ..core.arrays import csr
from ..core.ragged import Ragged
from ..core.sparse import SparseTable, scale_rows
from ..core.state import State, fields_of
from ..lexicon import Lexicon
from ..lexicon.relations import sense_priors
from ._weights import Weighing
from .classes import Subjects
from .mentions import Mentions, Passages, TermTable, by_part_of_speech
from .parts import Parts
from .roles import sentences
from .syntax import LinkGrammar
from .table import DomainTable, domain_key


@dataclass(frozen=True, eq=False)
class DensityScorer:
    """A cell of `table` is the sum of W(s | t) over the term's senses that lie in the class."""

    classes: list[Any]
    table: TermTable

    FULL_WEIGHT = 0.2  # about the total for a text on the classes, as most senses lie elsewhere

    @classmethod
    def build(
        cls, lexicon: Lexicon, domains: DomainTable, subjects: Subjects, is_parsed: bool
    ) -> DensityScorer:
        """W(s | t) = 1 / (senses + 1): the extra share is the sense that WordNet lacks, NO_WN_t."""
        if seeds := [seed for own in subjects.seeds for seed in own]:
            closest = get_close_matches(domain_key(seeds[0]), domains.names, cutoff=0)
            raise ValueError(
                f'method="paper" takes domains only, and {seeds[0]!r} is not one. The closest '
                f"domains are {', '.join(closest)}"
            )
        senses = (sense_priors(lexicon) > 0).astype(np.float64)
        if is_parsed:
            senses = scipy.sparse.vstack([senses, by_part_of_speech(lexicon, senses)], "csr")
        sizes = np.diff(senses.indptr)
        in_class = domains.synsets @ scipy.sparse.csr_array(subjects.members, dtype=np.float32) > 0
        cells = SparseTable.of(scale_rows(senses, 1 / (sizes + 1)) @ in_class)
        table = TermTable(lexicon.words, cells, lexicon.term_count, sizes > 0, Strings())
        return cls(subjects.classes, table)

    def state(self) -> dict[str, Any]:
        return fields_of(self)

    @classmethod
    def from_state(cls, state: State) -> DensityScorer:
        classes = state.value("classes", list)
        table = TermTable.from_state(state.part("table"), np.floating)
        state.require(len(classes) == table.cells.columns, "table", "needs a column a class")
        return cls(classes, table)

    def mentions(
        self, texts: list[str], titles: list[str], title_weight: float, parser: LinkGrammar | None
    ) -> Mentions:
        """A term weighs W(t | P) W(P | D), for each phrase P of the document D that has it."""
        phrases = Passages.of(titles, [sentences(text) for text in texts], title_weight)
        counts = self.table.count(phrases)
        phrase_of = Ragged(counts.indptr, counts.counts).rows
        sizes = np.bincount(phrase_of, counts.counts, len(phrases.texts))  # card(P)
        omega = phrases.omega * (sizes > 0)
        totals = np.bincount(phrases.owners, omega)[phrases.owners]
        in_document = omega / np.where(totals > 0, totals, 1)
        weights = counts.counts / sizes[phrase_of] * in_document[phrase_of]
        return self.table.mentions(phrases, counts, weights, parser)

    def weighing(
        self,
        texts: list[str],
        titles: list[str],
        title_weight: float,
        parser: LinkGrammar | None,
        out: np.ndarray,
    ) -> Weighing:
        """Fill `out`, texts by classes, with their weights. That leaves no step to take."""
        rows, weights, *_ = self.mentions(texts, titles, title_weight, parser)
        cells = self.table.cells
        out[:] = (csr(weights, rows.values, rows.indptr, len(cells)) @ cells.matrix()).toarray()
        return Weighing(out)

    def parts(
        self, text: str, title: str, title_weight: float, parser: LinkGrammar | None
    ) -> Parts:
        """Each term's part of one text's weights."""
        mentions = self.mentions([text], [title], title_weight, parser)
        sums = self.table.sums_by_term(mentions, mentions.weights)
        return Parts(mentions.names.take(), sums)
