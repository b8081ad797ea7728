"""WordNet Domains: their hierarchy, and how strongly each term points to each."""

from __future__ import annotations

import numpy as np
import scipy

from ..core.sparse import canonical, matrix_of, scale_rows, unit_rows
from . import Lexicon, derived
from .relations import background_idf, definition_terms, sense_priors

OWN_SENSES = 0.25  # the least share of a term's evidence; the rest is from definitions that use it
NAME_WEIGHT = 0.6  # places and people set a text's scene more often than they are its subject
CUE_SHARE = 0.5  # of a cue word's evidence goes to its cued domains, as it keeps its other senses
FREQUENCY_POWER = 0.75  # so that a few very common words do not make up all of general English


@derived
def synset_domains(lexicon: Lexicon) -> scipy.sparse.csr_array:
    """Synsets by domains, 1 where a synset has the label."""
    return matrix_of(lexicon.ragged("domains"), len(lexicon.table("domain_names")))


@derived
def subtrees(lexicon: Lexicon) -> np.ndarray:
    """[i, j] says whether domain i is j or lies under it."""
    parents = lexicon.table("domain_parents")
    under = np.eye(len(parents), dtype=bool)
    for domain, ancestor in enumerate(parents):
        while ancestor >= 0:
            under[domain, ancestor], ancestor = True, parents[ancestor]
    under.flags.writeable = False
    return under


def topical_domains(lexicon: Lexicon) -> np.ndarray:
    """All but factotum, the label for no subject at all, and its children, such as number."""
    return ~subtrees(lexicon)[:, lexicon.table("domain_names").tolist().index("factotum")]


def evidence_of(lexicon: Lexicon, labelled: scipy.sparse.csr_array) -> scipy.sparse.csr_array:
    """Terms by domains: the domains of a term's senses, and of the synsets that it helps define."""
    labels = scale_rows(
        unit_rows(labelled, 2), np.where(lexicon.table("synset_is_instance"), NAME_WEIGHT, 1)
    )
    users = definition_terms(lexicon).T.tocsr()
    uses = np.diff(users.indptr)
    # With few uses a term's own senses count for more, and all its evidence for less.
    borrowed, trust = (1 - OWN_SENSES) * uses / (uses + 1), (uses + 1) / (uses + 2)
    by_senses = scale_rows(sense_priors(lexicon), trust * (1 - borrowed))
    by_definitions = scale_rows(users, trust * borrowed / np.maximum(uses, 1))
    return (by_senses + by_definitions) @ labels


@derived
def term_domains(lexicon: Lexicon) -> scipy.sparse.csr_array:
    """`evidence_of` the bundled labels, with the cue words of scripts/lexicon/cues.txt."""
    cues = unit_rows(matrix_of(lexicon.ragged("cues"), lexicon.term_count).T)
    evidence = evidence_of(lexicon, synset_domains(lexicon))
    return canonical(scale_rows(evidence, 1 - CUE_SHARE * cues.sum(axis=1)) + CUE_SHARE * cues)


def background_of(lexicon: Lexicon, evidence: scipy.sparse.csr_array) -> np.ndarray:
    """The mean evidence for each column in general English, kept above 0."""
    weights = lexicon.table("term_frequency") ** FREQUENCY_POWER * (background_idf(lexicon) > 0)
    return weights @ evidence / weights.sum() + 1e-6
