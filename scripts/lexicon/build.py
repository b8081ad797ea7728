"""All the tables that come from WordNet, in the order in which they depend on each other."""

from pathlib import Path
from typing import Any

import numpy as np

from semkern.lexicon import Lexicon

from .characters import fold_table
from .domains import domain_tables, read_cues
from .synsets import synset_tables, term_frequency
from .tables import Tables, ragged
from .words import word_tables


def lexicon_tables(
    wordnet: Any, synsets: list[Any], multiwordnet: Path, spacy_wordnet: Path
) -> Tables:
    """All but the vectors. `synsets` are NLTK's: nouns, verbs, adjectives and adverbs, in that
    order, with the hypernyms of each among them."""
    number = {synset: i for i, synset in enumerate(synsets)}
    cues = read_cues()
    tables, terms = word_tables(wordnet, number, fold_table(), set().union(*cues.values()))
    words = Lexicon(tables).words
    tables |= synset_tables(synsets, number, words.scanner)
    tables["term_frequency"] = term_frequency(synsets, words.scanner, tables, terms)
    tables |= domain_tables(synsets, multiwordnet, spacy_wordnet)
    cue_terms = (np.unique(words.terms(cues.get(name, []))) for name in tables["domain_names"])
    return tables | ragged("cues", cue_terms)
