"""The evidence that a class's own words lend it: themselves, and the terms that are like them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import scipy

from ..core._strings import Strings
from ..core.blocks import slices
from ..core.ragged import Ragged
from ..lexicon import Lexicon
from ..lexicon.vectors import unit, unit_vectors_of
from ..text.counts import TermCounter

LEAST_COSINE = 0.1  # terms less like a seed than this say nothing
MOST_CLASSES = 8  # for one term: more gain nothing, and the table would grow with the classes
BLOCK_TERMS = 2048  # whose unpacked vectors stay in the cache


class SeedEvidence(NamedTuple):
    """`cells` is terms by classes. Its last rows are for `extra`, the seeds that WordNet lacks."""

    cells: scipy.sparse.csr_array
    extra: Strings


def seed_evidence(lexicon: Lexicon, phrases: list[list[str]]) -> SeedEvidence:
    """1 for each term of a class's phrases, and less for terms like them."""
    counts = TermCounter(lexicon.words).count_block(["\n\n".join(own) for own in phrases])
    entries, extra = counts.terms.entries, Strings()
    rows = entries.copy()
    unknown = np.flatnonzero(entries < 0)
    rows[unknown] = lexicon.term_count + extra.add(counts.terms.names.take(unknown))
    seeds = Ragged(counts.indptr, rows[counts.columns])

    shape = lexicon.term_count + len(extra), len(phrases)
    ones = np.ones(len(seeds.values), np.float32)
    exact = scipy.sparse.csr_array((ones, (seeds.values, seeds.rows)), shape)
    related = related_terms(lexicon, Ragged(counts.indptr, entries[counts.columns]), shape)
    return SeedEvidence(exact.maximum(related), extra)


def related_terms(
    lexicon: Lexicon, seeds: Ragged, shape: tuple[int, int]
) -> scipy.sparse.csr_array:
    """Terms by classes: the cosine with the nearest seed, or with their mean, less LEAST_COSINE."""
    has_vector = np.append(lexicon.table("has_vector"), False)  # the last is for the entry -1
    groups = {
        column: unit_vectors_of(lexicon, seeds[column][has_vector[seeds[column]]])
        for column in np.unique(seeds.rows[has_vector[seeds.values]]).tolist()
    }
    if not groups:
        return scipy.sparse.csr_array(shape, dtype=np.float32)
    targets = [np.vstack([own, unit(own.mean(axis=0, keepdims=True))]) for own in groups.values()]
    starts = np.cumsum([0, *map(len, targets[:-1])])
    stacked, columns, terms = np.vstack(targets), np.array(list(groups)), np.flatnonzero(has_vector)
    cells = []
    for block in slices(len(terms), BLOCK_TERMS):
        cosines = unit_vectors_of(lexicon, terms[block]) @ stacked.T
        strength = np.maximum.reduceat(cosines, starts, axis=1) - LEAST_COSINE
        if len(columns) > MOST_CLASSES:
            least = np.partition(strength, -MOST_CLASSES, axis=1)[:, -MOST_CLASSES, None]
            strength[strength < least] = 0
        rows, found = np.nonzero(strength > 0)
        cells.append((strength[rows, found], terms[block][rows], columns[found]))
    values, *places = map(np.concatenate, zip(*cells, strict=True))
    return scipy.sparse.csr_array((values, tuple(places)), shape)
