"""Rebuild the distilled table. docs/data.md says how to get the sources."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from wordfreq import get_frequency_dict

from semkern.core.state import flatten
from semkern.lexicon import DATA, bundled_lexicon

from . import texts
from .entries import choose_entries
from .everyday import everyday
from .glosses import definitions_of, read_glosses
from .sentiment import negated_pairs, vader_ratings
from .table import DIMENSIONS, Lesson, packed, reduced, taught_rows, with_glosses, with_sentiment
from .teachers import MINILM, MPNET, embed

NEGATED_WORDS = 3000  # the commonest words, among which those with a strong rating get such pairs
DEFINED_BITS = 22  # the teachers know little of rarer words, so WordNet's definitions help
DEFINITION_SHARE = 0.4

parser = argparse.ArgumentParser(prog="python -m scripts.distil", description=__doc__)
parser.add_argument("packages", type=Path, help="Debian 12's index of packages, `Packages`")
parser.add_argument("cldr", type=Path, help="CLDR's folder `common`")
parser.add_argument("--cache", type=Path, default="build/teachers", help="for the embeddings")
arguments = parser.parse_args()

# Each source's texts, and how many of them MiniLM and MPNet read.
sources = [
    (texts.shuffled(texts.examples()), 50_000, 16_000),
    (texts.shuffled(texts.definitions()), 40_000, 8_000),
    (texts.shuffled(texts.framenet()), 30_000, 8_000),
    (texts.shuffled(texts.masc()), 25_000, 8_000),
    (texts.shuffled(texts.software(arguments.packages)), 25_000, 8_000),
    (list(dict.fromkeys(everyday(150_000))), 70_000, 32_000),
]
quick = Lesson(
    partial(embed, MINILM, cache_folder=arguments.cache),
    [text for source, n, _ in sources for text in source[:n]],
)
slow = Lesson(
    partial(embed, MPNET, cache_folder=arguments.cache),
    [text for source, _, n in sources for text in source[:n]],
)

words, shares, ratings = bundled_lexicon().words, get_frequency_dict("en"), vader_ratings()
glosses = read_glosses(words, arguments.cldr)
wanted = [*glosses, *negated_pairs(ratings, list(shares)[:NEGATED_WORDS])]
entries = choose_entries(words, shares, quick.texts, wanted)

rows = taught_rows(words, entries, quick, slow)
rows = with_sentiment(entries, reduced(words, entries, rows, slow.texts, DIMENSIONS - 1), ratings)
rare = [w for w, bits in zip(entries.words, entries.bits, strict=False) if bits >= DEFINED_BITS]
rows = with_glosses(words, entries, rows, definitions_of(rare), DEFINITION_SHARE)
rows = with_glosses(words, entries, rows, glosses, share=1)
for name, array in flatten(packed(entries, rows).state()).items():
    np.save(DATA / f"distilled_{name}.npy", array)
