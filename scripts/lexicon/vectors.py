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
from semkern.lexicon.matrices import background_idf, sense_priors

from .synsets import terms_in
from .tables import Tables

DIMENSIONS = 256
COMMON = 4  # terms this frequent are the contexts that profiles are made of
STEP, RARE_STEP = 1, 2  # of quantisation, in standard deviations; unused words get fewer bits


def links(synsets: list[Any], neighbours: Callable[[Any], list[Any]]) -> sp.csr_array:
    number = {synset: i for i, synset in enumerate(synsets)}
    pairs = sorted({(i, number[o]) for i, synset in enumerate(synsets) for o in neighbours(synset)})
    return sp.csr_array((np.ones(len(pairs), np.float32), np.transpose(pairs)), (len(synsets),) * 2)


def neighbourhood(lexicon: Lexicon, synsets: list[Any]) -> sp.csr_array:
    up = matrix_of(lexicon.ragged("hypernyms"), len(synsets))
    derived = links(synsets, lambda s: [
        other.synset()
        for lemma in s.lemmas()
        for other in lemma.derivationally_related_forms() + lemma.pertainyms()
    ])  # fmt: skip
    alike = links(
        synsets,
        lambda s: [
            *s.similar_tos(),
            *s.also_sees(),
            *s.verb_groups(),
            *s.attributes(),
            *s.entailments(),
            *s.causes(),
        ],
    )
    wholes = links(
        synsets, lambda s: s.part_holonyms() + s.member_holonyms() + s.substance_holonyms()
    )
    return (
        links(synsets, lambda s: s.topic_domains())
        + 0.5 * (unit_rows(up) + unit_rows(derived + derived.T + alike))
        + 0.3 * (unit_rows(up.T) + unit_rows(wholes))
    )


def positive_pmi(counts: sp.csr_array) -> sp.csr_array:
    contexts = counts.sum(axis=0) ** 0.75
    pmi = unit_rows(counts)
    pmi.data = np.maximum(np.log(pmi.data * contexts.sum() / contexts[pmi.indices]), 0)
    return unit_rows(pmi, 2)


def whiten(vectors: np.ndarray, weights: np.ndarray, power: float) -> np.ndarray:
    """Centre the vectors, and flatten their spectrum part of the way."""
    centred = vectors - np.average(vectors, 0, weights)
    values, axes = np.linalg.eigh((centred.T * weights) @ centred)
    axes *= np.sign(axes[np.abs(axes).argmax(0), range(len(axes))])
    return normalize(centred @ (axes * values**-power)[:, ::-1])


def vector_tables(lexicon: Lexicon, synsets: list[Any]) -> Tables:
    words, idf, frequency = lexicon.words, background_idf(lexicon), lexicon.table("term_frequency")

    def mentions(text_of: Callable[[Any], str], parts: bool) -> sp.csr_array:
        return matrix_of(terms_in([text_of(s) for s in synsets], words.scanner, parts), len(idf))

    own = (
        mentions(lambda s: s.definition(), True)
        + mentions(lambda s: "; ".join(s.lemma_names()), False)
        + 0.5 * mentions(lambda s: "; ".join(s.examples()), True)
    )
    own = unit_rows(own @ sp.diags_array(idf.astype(np.float32)), 2)
    described = unit_rows(own + neighbourhood(lexicon, synsets) @ own, 2)
    mixing = 0.4 * sense_priors(lexicon) + 0.6 * unit_rows(own.T)

    common = np.flatnonzero((frequency >= COMMON) & (idf > 0))
    topical = np.flatnonzero(lexicon.table("domain_names") != "factotum")
    n_domains = len(lexicon.table("domain_names"))
    domains = unit_rows(matrix_of(lexicon.ragged("domains"), n_domains)[:, topical], 2)
    cues = unit_rows(matrix_of(lexicon.ragged("cues"), len(idf)).T)[:, topical]
    cued = unit_rows(unit_rows(cues.T) @ mixing @ described[:, common])
    profiles = mixing @ sp.hstack([described[:, common], 0.5 * domains], format="csr")
    profiles = positive_pmi(
        unit_rows(profiles) + 0.1 * cues @ sp.hstack([cued, sp.eye_array(len(topical))])
    )

    weights = np.sqrt(frequency + 0.1) * (idf > 0)
    sample = scale_rows(profiles[common], np.sqrt(weights[common]))
    axes = randomized_svd(sample, DIMENSIONS, n_iter=4, random_state=0)[2]
    vectors = normalize(profiles @ axes.T)
    vectors = normalize(vectors + normalize(mixing @ normalize(described @ vectors)))
    vectors = whiten(vectors, weights, 0.2)

    # Multiword terms that no gloss uses are mostly species and names; their words stand for them.
    phrase = np.array([" " in name for name in words.names(np.arange(len(idf)))])
    kept = (idf > 0) & (np.diff(profiles.indptr) > 0) & (~phrase | (frequency > 0))
    step = np.where(frequency[kept] > 0, STEP, RARE_STEP)[:, None]
    levels = np.round(vectors[kept] * DIMENSIONS**0.5 / step) * step
    nibbles = (np.clip(levels, -7, 7) + 8).astype(np.uint8)
    return {
        "vectors": nibbles[:, : DIMENSIONS // 2] | nibbles[:, DIMENSIONS // 2 :] << 4,
        "has_vector": kept,
    }
