"""The lexicon's relations as sparse matrices, for weights to flow along."""

from __future__ import annotations

import numpy as np
import scipy

from ..core.ragged import Ragged
from ..core.sparse import matrix_of, unit_rows
from ..text._scan import STOP
from . import Lexicon, derived

INFLECTED_WEIGHT = 0.3  # a word more often means what it is listed as than another's inflection
UNSEEN_USES = 5.0  # added to each term's count, as the glosses are too few to show how rare it is


def sense_weights(lexicon: Lexicon, cells: Ragged) -> np.ndarray:
    """How likely each of these cells of the sense table is, up to a factor for each row.

    That is its tag count, and a share of one more that falls with WordNet's ranking. A word's
    senses as another's inflection ("building" as a verb) count less than its own.
    """
    rank = np.arange(1, len(cells.values) + 1) - cells.indptr[cells.rows]
    counts = lexicon.table("sense_tags")[cells.values] + rank**-0.5
    return np.where(lexicon.table("sense_inflected")[cells.values], INFLECTED_WEIGHT, 1) * counts


@derived
def sense_priors(lexicon: Lexicon) -> scipy.sparse.csr_array:
    """Terms by synsets: the probability of each sense, out of context."""
    cells = lexicon.ragged("senses").cells(np.arange(lexicon.term_count))
    senses = Ragged(cells.indptr, lexicon.table("senses")[cells.values])
    return unit_rows(
        matrix_of(senses, len(lexicon.table("synset_pos")), sense_weights(lexicon, cells))
    )


def definition_terms(lexicon: Lexicon) -> scipy.sparse.csr_array:
    """Synsets by terms: the terms that each definition uses."""
    return matrix_of(lexicon.ragged("definitions"), lexicon.term_count)


@derived
def background_idf(lexicon: Lexicon) -> np.ndarray:
    """Each term's rarity in WordNet's glosses and tag counts; 0 for stop words."""
    idf = np.log(len(lexicon.table("synset_pos")) / (lexicon.table("term_frequency") + UNSEEN_USES))
    return np.where(lexicon.table("flags")[: len(idf)] & STOP, 0, idf)
