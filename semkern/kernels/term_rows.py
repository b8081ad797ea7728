"""How a kernel declares what each term adds to a text's features, for the compiled pass."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntFlag
from typing import Literal

import numpy as np

from ..core.sparse import SparseTable
from ..lexicon._speller import Speller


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
