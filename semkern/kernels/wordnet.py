"""Kernels whose features come from WordNet. They know words that no training text had."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arrays import csr, empty_matrix
from ..core.blocks import slices
from ..core.ragged import Ragged, look_up, number_where
from ..core.sparse import SparseTable, matrix_of, unit_rows
from ..core.state import State
from ..lexicon import Lexicon, derived
from ..lexicon._taxonomy import Formula
from ..lexicon.domains import background_of, term_domains, topical_domains
from ..lexicon.relations import sense_priors
from ..lexicon.synsets import senses_at
from ..lexicon.taxonomy import Taxonomy, each_alone, tag_count_ic, taxonomy_of
from ..lexicon.vectors import vector_rows
from ..text.vocabulary import Batch
from .base import DenseMap, Image, Kernel, NarrowMap, SparseMap, Training, dense_image
from .term_rows import TermRows

ANCESTOR_REACH = 8  # an ancestor's weight falls by e over this much information content
SENSE_SHARPNESS = 3  # the power of a sense's probability, as rare senses bring stray ancestors
LEAST_DOMAIN_FEATURE = 0.3  # those below are a quarter of the table, and change nothing
STRIP_CELLS = 2**18  # of the path kernel's similarities at a time, which stay in the cache


@dataclass(frozen=True, eq=False)
class Graph(DenseMap):
    """Dense vectors that sum up WordNet's links and glosses: see scripts/lexicon/vectors.py."""

    counts_parts = True

    row_of_term: np.ndarray

    @classmethod
    def fit(cls, training: Training, options: Any) -> Kernel:
        return cls(training.lexicon.table("vectors"), vector_rows(training.lexicon))

    @classmethod
    def from_state(cls, state: State) -> Kernel:
        matrix = state.array("matrix", np.uint8, (None, None))
        return cls(matrix, state.indices("row_of_term", len(matrix)))

    def rows(self, batch: Batch) -> np.ndarray:
        return look_up(self.row_of_term, batch.terms.entries)

    def term_rows(self) -> TermRows:
        return TermRows(self.matrix, "entry", self.row_of_term)


class Hypernym(SparseMap):
    """A term's likely senses and their ancestors, weighted by information content and nearness."""

    @classmethod
    def fit(cls, training: Training, options: Any) -> Kernel:
        return cls(term_ancestors(training.lexicon))


@derived
def term_ancestors(lexicon: Lexicon) -> SparseTable:
    taxonomy, ic = taxonomy_of(lexicon), tag_count_ic(lexicon)
    synsets = len(taxonomy.hypernyms)
    labels = taxonomy.labels(each_alone(np.arange(synsets)), ic)
    weights = ic[labels.nodes] * np.exp(-labels.offsets / ANCESTOR_REACH)
    ancestors = unit_rows(csr(weights, labels.nodes, labels.indptr, taxonomy.size), 2)
    borrowed = matrix_of(lexicon.ragged("borrowed").take(np.arange(lexicon.term_count)), synsets)
    senses = unit_rows(sense_priors(lexicon).power(SENSE_SHARPNESS)) + unit_rows(borrowed)
    return SparseTable.of(unit_rows(senses @ ancestors, 2))


@dataclass(frozen=True, eq=False)
class Domains(NarrowMap):
    """A term's WordNet Domains, each divided by the root of how common it is."""

    names: list[str]

    @classmethod
    def fit(cls, training: Training, options: Any) -> Kernel:
        lexicon = training.lexicon
        return cls(domain_features(lexicon), lexicon.table("domain_names").tolist())

    @classmethod
    def from_state(cls, state: State) -> Kernel:
        matrix, names = state.sparse("matrix", np.float32), state.value("names", list)
        state.require(len(names) == matrix.columns, "names", "does not fit the matrix")
        return cls(matrix, names)

    def feature_names(self, terms: list[str]) -> list[str]:
        return self.names

    def term_rows(self) -> TermRows:
        return TermRows(self.matrix, "entry")

    def through(
        self, terms: Any, weights: np.ndarray, candidates: Any, names: np.ndarray
    ) -> list[str | None]:
        strongest = (terms * weights).argmax(axis=1).tolist()
        return [self.names[i].replace("_", " ") for i in strongest]


@derived
def domain_features(lexicon: Lexicon) -> SparseTable:
    features = term_domains(lexicon).copy()
    factors = topical_domains(lexicon) / np.sqrt(background_of(lexicon, features))
    features.data = features.data * factors.astype(np.float32)[features.indices]
    features.data[features.data < LEAST_DOMAIN_FEATURE] = 0
    features.eliminate_zeros()
    return SparseTable.of(features)


@dataclass(frozen=True, eq=False)
class PathLength(Kernel):
    """The paper's linear semantic baseline (equation 3): S = 1 / (1 + links between two terms).

    The dense features are the training terms that WordNet has, `anchors`. S is worked out a strip
    at a time and never held whole. Other terms match only themselves, through `others`.
    """

    taxonomy: Taxonomy
    senses: Ragged
    anchors: np.ndarray
    others: np.ndarray

    @classmethod
    def fit(cls, training: Training, options: Any) -> Kernel:
        batch, lexicon = training.batch, training.lexicon
        senses, entries = senses_at(lexicon, np.arange(lexicon.term_count)), batch.terms.entries
        placed = batch.is_content & (look_up(senses.sizes, entries, 0) > 0)
        others = number_where(batch.is_content & ~placed)
        return cls(taxonomy_of(lexicon), senses, entries[placed & (batch.idf > 0)], others)

    @classmethod
    def from_state(cls, state: State) -> Kernel:
        taxonomy = Taxonomy.from_state(state.part("taxonomy"))
        senses, others = state.ragged("senses", len(taxonomy.hypernyms)), state.array("others")
        anchors = state.indices("anchors", len(senses))
        return cls(taxonomy, senses, anchors, state.indices("others", len(others)))

    def apply(self, batch: Batch) -> Image:
        placed = batch.is_content & (look_up(self.senses.sizes, batch.terms.entries, 0) > 0)
        sparse, kept, new = batch.tf.select(
            look_up(self.others, batch.known),
            batch.idf * (batch.is_content & ~placed),
            self.others.max(initial=-1) + 1,
        )
        weights = batch.select(number_where(placed), placed, placed.sum())
        labels = self.taxonomy.labels(self.senses.take(batch.terms.entries[placed]), None)
        dense = empty_matrix((weights.n, len(self.anchors)), "Use another kernel.")
        heights = np.zeros(self.taxonomy.size)
        for strip in slices(len(self.anchors), max(STRIP_CELLS // (weights.columns + 1), 256)):
            anchors = self.taxonomy.labels(self.senses.take(self.anchors[strip]), None)
            links = np.empty((weights.columns, strip.stop - strip.start))
            self.taxonomy.postings(anchors).fill(*labels, Formula.SUM, heights, links)
            dense[:, strip] = weights.multiply(np.reciprocal(links + 1, dtype=np.float32))
        return Image(sparse, dense, dense_image(dense).squares + kept + new)
