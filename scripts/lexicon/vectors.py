"""Dense term vectors from WordNet's own text and links, by counting and one SVD.

A synset is described by its words, definition and examples, its neighbours' and its domains. A
term's profile is that of its senses and of the synsets that mention it. The profiles are weighted
by positive pointwise mutual information, and reduced by an SVD that favours common terms.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from semkern.core.sparse import matrix_of, scale_rows, unit_rows
from semkern.lexicon import Lexicon
from semkern.lexicon.relations import background_idf, sense_priors

from .synsets import terms_in
from .tables import Tables

DIMENSIONS = 256
COMMON = 4  # terms this frequent are the contexts that profiles are made of

# What each source counts for in a synset's description, where its own definition counts 1.
EXAMPLES = 0.5  # they show a use, and much in them is by the way
NEAR_LINKS = 0.5  # hypernyms, derived forms and similar synsets
FAR_LINKS = 0.3  # hyponyms, and the wholes that it is a part of
DOMAINS = 0.5
# In a term's profile:
OWN_SENSES = 0.4  # the rest is from the synsets that mention it, which tell more of its subject
CUES = 0.1

CONTEXT_POWER = 0.75  # the usual damping of PMI, without which rare contexts dominate
FLATTENING = 0.2  # a power of the spectrum: 0 leaves it as it is, and 0.5 whitens it fully
STEP, RARE_STEP = 1, 2  # of quantisation, in standard deviations; unused words get fewer bits


def links(synsets: list[Any], neighbours: Callable[[Any], list[Any]]) -> sp.csr_array:
    """Synsets by synsets: 1 where the second is among the first's `neighbours`."""
    number = {synset: i for i, synset in enumerate(synsets)}
    pairs = {
        (i, number[other])
        for i, synset in enumerate(synsets)
        for other in neighbours(synset)
        if other in number
    }
    cells = np.array(sorted(pairs), int).reshape(-1, 2).T
    return sp.csr_array((np.ones(len(pairs), np.float32), cells), (len(synsets), len(synsets)))


def derived_from(synset: Any) -> list[Any]:
    return [
        other.synset()
        for lemma in synset.lemmas()
        for other in lemma.derivationally_related_forms() + lemma.pertainyms()
    ]


def similar_to(synset: Any) -> list[Any]:
    adjectives = synset.similar_tos() + synset.also_sees() + synset.attributes()
    return adjectives + synset.verb_groups() + synset.entailments() + synset.causes()


def wholes_of(synset: Any) -> list[Any]:
    return synset.part_holonyms() + synset.member_holonyms() + synset.substance_holonyms()


def neighbourhood(lexicon: Lexicon, synsets: list[Any]) -> sp.csr_array:
    """Synsets by synsets: how much of each neighbour's description a synset takes."""
    hypernyms = matrix_of(lexicon.ragged("hypernyms"), len(synsets))
    derived = links(synsets, derived_from)
    near = unit_rows(hypernyms) + unit_rows(derived + derived.T + links(synsets, similar_to))
    far = unit_rows(hypernyms.T) + unit_rows(links(synsets, wholes_of))
    topics = links(synsets, lambda synset: synset.topic_domains())
    return topics + NEAR_LINKS * near + FAR_LINKS * far


def mentioned_terms(lexicon: Lexicon, synsets: list[Any]) -> sp.csr_array:
    """Synsets by terms: the terms of a synset's definition, words and examples, by their idf."""

    def mentions(texts: list[str], parts: bool) -> sp.csr_array:
        return matrix_of(terms_in(texts, lexicon.words.scanner, parts), lexicon.term_count)

    counts = (
        mentions([synset.definition() for synset in synsets], parts=True)
        + mentions(["; ".join(synset.lemma_names()) for synset in synsets], parts=False)
        + EXAMPLES * mentions(["; ".join(synset.examples()) for synset in synsets], parts=True)
    )
    idf = np.maximum(background_idf(lexicon), 0).astype(np.float32)
    return unit_rows(counts @ sp.diags_array(idf), 2)


def positive_pmi(counts: sp.csr_array) -> sp.csr_array:
    contexts = counts.sum(axis=0) ** CONTEXT_POWER
    pmi = unit_rows(counts)
    pmi.data = np.maximum(np.log(pmi.data * contexts.sum() / contexts[pmi.indices]), 0)
    return unit_rows(pmi, 2)


def term_profiles(lexicon: Lexicon, mixing: sp.csr_array, contexts: sp.csr_array) -> sp.csr_array:
    """Terms by context words and domains. `mixing` is terms by synsets, and `contexts` is synsets
    by context words."""
    names = lexicon.table("domain_names")
    topical = np.flatnonzero(names != "factotum")
    domains = unit_rows(matrix_of(lexicon.ragged("domains"), len(names))[:, topical], 2)
    profiles = unit_rows(mixing @ sp.hstack([contexts, DOMAINS * domains], format="csr"))
    # A cue word takes its domain, and the contexts of that domain's other cue words.
    cues = unit_rows(matrix_of(lexicon.ragged("cues"), lexicon.term_count).T)[:, topical]
    cued = unit_rows(unit_rows(cues.T) @ mixing @ contexts)
    return positive_pmi(profiles + CUES * cues @ sp.hstack([cued, sp.eye_array(len(topical))]))


def flattened(vectors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Centre the vectors, and flatten their spectrum part of the way."""
    centred = vectors - np.average(vectors, 0, weights)
    values, axes = np.linalg.eigh((centred.T * weights) @ centred)
    axes *= np.sign(axes[np.abs(axes).argmax(0), range(len(axes))])  # the same with any LAPACK
    return normalize(centred @ (axes * values**-FLATTENING)[:, ::-1])


def packed(vectors: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Values from -7 to 7, offset by 8, two in a byte: the low halves are a row's left half."""
    deviations = vectors * vectors.shape[1] ** 0.5
    levels = np.round(deviations / steps[:, None]) * steps[:, None]
    left, right = np.hsplit((np.clip(levels, -7, 7) + 8).astype(np.uint8), 2)
    return left | right << 4


def vector_tables(lexicon: Lexicon, synsets: list[Any], dimensions: int = DIMENSIONS) -> Tables:
    frequency, is_content = lexicon.table("term_frequency"), background_idf(lexicon) > 0
    mentioned = mentioned_terms(lexicon, synsets)
    described = unit_rows(mentioned + neighbourhood(lexicon, synsets) @ mentioned, 2)
    mixing = OWN_SENSES * sense_priors(lexicon) + (1 - OWN_SENSES) * unit_rows(mentioned.T)
    common = np.flatnonzero((frequency >= COMMON) & is_content)
    profiles = term_profiles(lexicon, mixing, described[:, common])

    weights = np.sqrt(frequency + 0.1) * is_content  # a term that no gloss uses counts a little
    sample = scale_rows(profiles[common], np.sqrt(weights[common]))
    _, _, axes = randomized_svd(sample, dimensions, n_iter=4, random_state=0)
    vectors = normalize(profiles @ axes.T)
    # Once more along the same paths, which gives a rare term the company of its neighbours.
    vectors = normalize(vectors + normalize(mixing @ normalize(described @ vectors)))
    vectors = flattened(vectors, weights)

    # Multiword terms that no gloss uses are mostly species and names; their words stand for them.
    names = lexicon.words.names(np.arange(lexicon.term_count))
    is_unused_phrase = np.array([" " in name for name in names]) & (frequency == 0)
    kept = is_content & (np.diff(profiles.indptr) > 0) & ~is_unused_phrase
    steps = np.where(frequency[kept] > 0, STEP, RARE_STEP)
    return {"vectors": packed(vectors[kept], steps), "has_vector": kept}
