"""Kernels whose features come from WordNet. They know words that no training text had."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from ..core.arrays import csr, empty_matrix
from ..core.blocks import slices
from ..core.ragged import Ragged, look_up, number_where
from ..core.sparse import matrix_of, unit_rows
from ..lexicon import Lexicon, bundled_lexicon, derived
from ..lexicon._taxonomy import Formula
from ..lexicon.domains import background_of, term_domains, topical_domains
from ..lexicon.matrices import sense_priors
from ..lexicon.synsets import senses_at
from ..lexicon.taxonomy import Taxonomy, each_alone, tag_count_ic, taxonomy_of
from ..lexicon.vectors import vector_rows
from ..text.vocabulary import Batch
from .base import DenseMap, Image, NarrowMap, Smoothing, SparseMap, dense_image

FAINT = 0.3  # domain features below this are a quarter of the table, and change nothing


@dataclass(frozen=True, eq=False)
class Graph(DenseMap):
    """Dense vectors that sum up WordNet's links and glosses: see scripts/lexicon/vectors.py."""

    row_of_term: np.ndarray

    @classmethod
    def fit(cls, training: Batch, settings: Any) -> Smoothing:
        lexicon = bundled_lexicon()
        return cls(lexicon.table("vectors"), vector_rows(lexicon))

    def rows(self, batch: Batch) -> np.ndarray:
        return look_up(self.row_of_term, batch.terms.entries)


class Hypernym(SparseMap):
    """A term's likely senses and their ancestors c, each weighted IC(c) exp(-offset / 8)."""

    @classmethod
    def fit(cls, training: Batch, settings: Any) -> Smoothing:
        lexicon = bundled_lexicon()
        return cls(term_ancestors(lexicon))


@derived
def term_ancestors(lexicon: Lexicon) -> sp.csr_array:
    taxonomy, ic = taxonomy_of(lexicon), tag_count_ic(lexicon)
    labels = taxonomy.labels(each_alone(np.arange(taxonomy.size - 1)), ic)
    weights = ic[labels.nodes] * np.exp(-labels.offsets / 8)
    ancestors = unit_rows(csr(weights, labels.nodes, labels.indptr, taxonomy.size), 2)
    borrowed = matrix_of(
        lexicon.ragged("borrowed").take(np.arange(lexicon.term_count)), taxonomy.size - 1
    )
    return unit_rows(
        (unit_rows(sense_priors(lexicon).power(3)) + unit_rows(borrowed)) @ ancestors, 2
    )


class Domains(NarrowMap):
    """A term's WordNet Domains, each divided by the root of how common it is."""

    @classmethod
    def fit(cls, training: Batch, settings: Any) -> Smoothing:
        lexicon = bundled_lexicon()
        return cls(domain_features(lexicon))

    def feature_names(self, terms: list[str]) -> list[str]:
        return bundled_lexicon().table("domain_names").tolist()


@derived
def domain_features(lexicon: Lexicon) -> sp.csr_array:
    evidence = term_domains(lexicon)
    factors = (topical_domains(lexicon) / np.sqrt(background_of(lexicon, evidence))).astype(
        np.float32
    )
    features = csr(
        evidence.data * factors[evidence.indices],
        evidence.indices.copy(),
        evidence.indptr.copy(),
        len(factors),
    )
    features.data[features.data < FAINT] = 0
    features.eliminate_zeros()
    return features


@dataclass(frozen=True, eq=False)
class PathLength(Smoothing):
    """The paper's linear semantic baseline (equation 3): S = 1 / (1 + links between two terms).

    The dense features are the training terms that WordNet has, `anchors`. S is worked out a strip
    at a time and never held whole. Other terms match only themselves, through `others`.
    """

    taxonomy: Taxonomy
    senses: Ragged
    anchors: np.ndarray
    others: np.ndarray

    @classmethod
    def fit(cls, training: Batch, settings: Any) -> Smoothing:
        lexicon = bundled_lexicon()
        senses, entries = senses_at(lexicon, np.arange(lexicon.term_count)), training.terms.entries
        placed = training.is_content & (look_up(senses.sizes, entries, 0) > 0)
        others = number_where(training.is_content & ~placed)
        return cls(taxonomy_of(lexicon), senses, entries[placed & (training.idf > 0)], others)

    def apply(self, batch: Batch) -> Image:
        placed = batch.is_content & (look_up(self.senses.sizes, batch.terms.entries, 0) > 0)
        sparse, kept, new = batch.tf.select(
            look_up(self.others, batch.known),
            batch.idf * (batch.is_content & ~placed),
            self.others.max(initial=-1) + 1,
        )
        weights = batch.select(number_where(placed), placed, placed.sum())
        labels = self.taxonomy.labels(self.senses.take(batch.terms.entries[placed]), None)
        dense = empty_matrix((weights.n, len(self.anchors)), 'Use kernel="hypernym" or "graph".')
        heights = np.zeros(self.taxonomy.size)
        for strip in slices(len(self.anchors), 256 if weights.columns > 512 else 2**14):
            anchors = self.taxonomy.labels(self.senses.take(self.anchors[strip]), None)
            links = np.empty((weights.columns, strip.stop - strip.start))
            self.taxonomy.postings(anchors).fill(*labels, Formula.SUM, heights, links)
            dense[:, strip] = weights.multiply(np.reciprocal(links + 1, dtype=np.float32))
        return Image(sparse, dense, dense_image(dense).squares + kept + new)
