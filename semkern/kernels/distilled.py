"""The kernel that copies a sentence transformer, with one vector for each term."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..core.state import State
from ..lexicon.distilled import DistilledTable, distilled_table
from ..text.vocabulary import Batch
from .base import Image, Kernel, Training, dense_image
from .term_rows import TermKind, TermRows


@dataclass(frozen=True, eq=False)
class Distilled(Kernel):
    """The sum of a text's rows of the distilled table. Their lengths take the place of the idf."""

    table: DistilledTable

    counts_pairs = counts_parts = counts_stop_words = True

    @classmethod
    def fit(cls, training: Training, options: Any) -> Kernel:
        return cls(distilled_table(training.lexicon))

    @classmethod
    def from_state(cls, state: State) -> Kernel:
        return cls(DistilledTable.from_state(state.part("table")))

    def term_rows(self) -> TermRows:
        table, reads = self.table, TermKind.CONTENT | TermKind.STOP_WORD | TermKind.PAIR
        return TermRows(table.values, table.speller, None, table.scales, reads, has_idf=False)

    def apply(self, batch: Batch) -> Image:
        return dense_image(self.table.sums(batch.tf, batch.terms.names))
