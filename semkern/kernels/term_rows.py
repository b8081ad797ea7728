"""How a kernel declares what each term adds to a text's features, for the compiled pass."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from enum import IntFlag
from typing import Literal

import numpy as np

from ..core._rows import Rows
from ..core.ragged import look_up
from ..core.sparse import SparseTable
from ..lexicon._speller import Speller
from ..text._scan import PAIR
from ..text.vocabulary import Batch, identity_rows
from ._sums import NIBBLE_BLOCK


class TermKind(IntFlag):
    CONTENT = 1
    STOP_WORD = 2
    PAIR = 4


@dataclass(frozen=True, eq=False)
class TermRows:
    """A text's features are the sum of its terms' rows of `table`, each times the term's tf-idf.

    The table is as `Rows.multiply` takes it, or sparse, in float32. With no table each row is a
    sparse feature, and a term without one still adds to the text's length.

    A term's row is `found_by` its entry in the lexicon, its index in the training vocabulary, or a
    speller that reads its name. `row_of` then maps that number to another, and `scales` has a
    factor for each row.
    """

    table: np.ndarray | SparseTable | None
    found_by: Literal["entry", "known"] | Speller
    row_of: np.ndarray | None = None
    scales: np.ndarray | None = None
    reads: TermKind = TermKind.CONTENT
    has_idf: bool = True

    @property
    def has_four_bits(self) -> bool:
        return isinstance(self.table, np.ndarray) and self.table.dtype == np.uint8

    @property
    def is_readable(self) -> bool:
        """Whether the loops of _sums.pyx can read the table."""
        if sys.byteorder != "little":
            return False
        if not isinstance(self.table, np.ndarray):
            return True
        if self.has_four_bits:
            return 2 * self.table.shape[1] % NIBBLE_BLOCK == 0
        return self.table.dtype == np.float32

    def readings(self, batch: Batch) -> Rows:
        """For one mention of each of the batch's terms, the weights of the table's rows."""
        assert self.table is not None, "sparse features have no rows"
        entries, size = batch.terms.entries, len(self.table)
        kinds = np.where(entries == PAIR, TermKind.PAIR, TermKind.STOP_WORD)
        kinds[batch.is_content] = TermKind.CONTENT
        factors = (kinds & self.reads > 0) * (batch.idf if self.has_idf else 1.0)
        if isinstance(self.found_by, Speller):
            indptr, rows, weights, _ = self.found_by.read_all(batch.terms.names)
            weights *= np.repeat(factors, np.diff(indptr))
            found = Rows(indptr, rows, weights, size)
        else:
            numbers = entries if self.found_by == "entry" else batch.known
            rows = numbers if self.row_of is None else look_up(self.row_of, numbers)
            found = identity_rows(len(rows)).select(rows, factors, size)[0]
        if self.scales is None:
            return found
        return Rows(found.indptr, found.indices, found.data * self.scales[found.indices], size)
