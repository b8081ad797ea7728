"""The clues to a word's sense: tag counts, the domains and words around it, and its syntax."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import scipy

from ..core.blocks import slices
from ..core.ragged import Ragged, look_up
from ..core.sparse import matrix_of, scale_rows, unit_rows
from ..lexicon import Lexicon, derived
from ..lexicon.domains import background_of, synset_domains, term_domains, topical_domains
from ..lexicon.relations import background_idf, definition_terms, sense_priors, sense_weights
from ..lexicon.synsets import PARTS_OF_SPEECH, pos_of
from ..lexicon.vectors import summed_vectors, unit
from ._windows import Window, weighted_cosines
from .roles import COMPLEMENTS, Roles

# Each clue's weight in a sense's log-probability, beside 1 for the log of its tag count. They were
# fitted on SemCor, except that of the part of speech: see docs/method.md.
DOMAIN_WEIGHT, TOPIC_WEIGHT, NEIGHBOUR_WEIGHT, POS_WEIGHT, FRAME_WEIGHT = 0.5, 3.8, 3.5, 1.0, 0.9
TOPIC_WINDOW, NEIGHBOUR_WINDOW = 100, 4  # words on each side

HYPERNYM_SHARE = 0.5  # a definition is short, so its hypernyms' words describe the sense too
GENERAL_EVIDENCE = 20  # of general English, added to each window so that few words say little
MIN_LIFT = 0.1  # that a domain is absent from the window does not rule its senses out
MIN_POS_SHARE = 0.02  # the parser errs, so no part of speech is ruled out
BLOCK_VECTORS = 4096  # worked out at a time, as each is twice its final size meanwhile

# WordNet's sentence frames that allow each of COMPLEMENTS.
FRAMES = {
    "object": [5, 8, 9, 10, 11, 14, 15, 16, 17, 18, 19, 20, 21, 24, 25, 30, 31],
    "clause": [26, 29, 34],
    "infinitive": [24, 28, 32, 35],
    "preposition": [1, 2, 4, 12, 13, 22, 27],
    "adjective": [5, 6, 7],
    "nothing": [1, 2, 3, 23],
}
FRAME_MASKS = np.array([sum(1 << frame for frame in FRAMES[kind]) for kind in COMPLEMENTS])


class Candidates(NamedTuple):
    """Some words of a text, and the senses that they may have."""

    places: np.ndarray  # of the words in the text, in rising order
    cells: Ragged  # for each word, its cells of the lexicon's sense table
    synsets: np.ndarray  # for each cell


class Clues:
    """One text's clues. Each method gives a value for each of the candidates' senses.

    What depends only on a term or a synset is worked out here once, however often it occurs.
    `terms` has each word's term or -1, and `synsets` has every sense that a word may have.
    """

    def __init__(
        self, lexicon: Lexicon, terms: np.ndarray, synsets: np.ndarray, roles: Roles | None
    ) -> None:
        self.lexicon, self.roles = lexicon, roles
        rarity = background_idf(lexicon)
        is_telling = look_up(rarity, terms, 0) > 0
        distinct, term_rows = numbered(terms[is_telling], lexicon.term_count)
        self.word_rows = np.full(len(terms), -1, np.int64)  # in the two tables of terms
        self.word_rows[is_telling] = term_rows[terms[is_telling]]
        each_alone = Ragged(np.arange(len(distinct) + 1), distinct)
        weighted = matrix_of(each_alone, lexicon.term_count, rarity[distinct])
        self.term_vectors = summed_vectors(lexicon, weighted).astype(np.float32)
        evidence = (weighted @ term_domains(lexicon)).toarray() * topical_domains(lexicon)
        self.term_domains = np.ascontiguousarray(evidence, np.float32)

        self.synsets, self.synset_rows = numbered(synsets, len(lexicon.table("synset_pos")))
        self.meanings = np.empty((len(self.synsets), self.term_vectors.shape[1]), np.float32)
        for part in slices(len(self.synsets), BLOCK_VECTORS):
            described = descriptions(lexicon)[self.synsets[part]]
            self.meanings[part] = unit(summed_vectors(lexicon, described))

    def log_odds(self, candidates: Candidates) -> np.ndarray:
        prior = np.log(sense_weights(self.lexicon, candidates.cells))
        total = prior + self.domain_fit(candidates) + self.likeness(candidates)
        return total if self.roles is None else total + self.syntax_fit(candidates, self.roles)

    def domain_fit(self, candidates: Candidates) -> np.ndarray:
        """By its domains' lifts: their shares of the window over their shares of English."""
        seen = Window(self.term_domains, self.word_rows, TOPIC_WINDOW).sums(candidates.places)
        labels = topical_labels(self.lexicon)[candidates.synsets].tocoo()
        words, usual = candidates.cells.rows[labels.row], domain_shares(self.lexicon)[labels.col]
        evidence = seen[words, labels.col] + GENERAL_EVIDENCE * usual
        lift = evidence / (seen.sum(axis=1)[words] + GENERAL_EVIDENCE) / usual
        parts = labels.data * np.log(np.maximum(lift, MIN_LIFT))
        return DOMAIN_WEIGHT * np.bincount(labels.row, parts, len(candidates.synsets))

    def likeness(self, candidates: Candidates) -> np.ndarray:
        """By the cosines of its description with the words far around, and with those near."""
        return weighted_cosines(
            Window(self.term_vectors, self.word_rows, TOPIC_WINDOW),
            TOPIC_WEIGHT,
            Window(self.term_vectors, self.word_rows, NEIGHBOUR_WINDOW),
            NEIGHBOUR_WEIGHT,
            candidates.places[candidates.cells.rows],
            self.synset_rows[candidates.synsets],
            self.meanings,
        )

    def syntax_fit(self, candidates: Candidates, roles: Roles) -> np.ndarray:
        """By the linkages that give its part of speech, and a complement that its frames allow."""
        places = candidates.places[candidates.cells.rows]
        pos = pos_of(self.lexicon, candidates.synsets)
        frames = self.lexicon.table("synset_frames")[candidates.synsets, None]
        disallowed = (frames & FRAME_MASKS) == 0
        is_verb = pos == PARTS_OF_SPEECH.index("v")
        misfit = (roles.complements[places] * disallowed).sum(axis=1) * is_verb
        return POS_WEIGHT * np.log(MIN_POS_SHARE + roles.pos[places, pos]) - FRAME_WEIGHT * misfit


def numbered(values: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values, all below `count`, and a table from each value to its place in them."""
    occurs = np.zeros(count, bool)
    occurs[values] = True
    distinct, places = np.flatnonzero(occurs), np.empty(count, np.int64)
    places[distinct] = np.arange(len(distinct))
    return distinct, places


@derived
def descriptions(lexicon: Lexicon) -> scipy.sparse.csr_array:
    """Synsets by terms: a synset's words and definition, and more faintly its hypernyms'."""
    own = definition_terms(lexicon) + (sense_priors(lexicon) > 0).T
    own = unit_rows(own @ scipy.sparse.diags_array(background_idf(lexicon).astype(np.float32)), 2)
    hypernyms = unit_rows(matrix_of(lexicon.ragged("hypernyms"), own.shape[0]))
    return own + HYPERNYM_SHARE * hypernyms @ own


@derived
def topical_labels(lexicon: Lexicon) -> scipy.sparse.csr_array:
    """Synsets by domains: each label's share of the synset, or 0 if it names no subject."""
    by_domain = unit_rows(synset_domains(lexicon)).T.tocsr()
    return scale_rows(by_domain, topical_domains(lexicon)).T.tocsr()


@derived
def domain_shares(lexicon: Lexicon) -> np.ndarray:
    """Each domain's share of the topical evidence in general English."""
    usual = background_of(lexicon, term_domains(lexicon))
    return usual / usual[topical_domains(lexicon)].sum()
