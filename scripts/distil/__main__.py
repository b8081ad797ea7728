"""Rebuild the distilled table. docs/data.md says how to get the sources."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from wordfreq import get_frequency_dict

from semkern.core.state import flatten
from semkern.lexicon import DATA, bundled_lexicon

from . import texts
from .everyday import everyday
from .fitting import Course
from .glosses import read_glosses
from .sentiment import vader_ratings
from .table import distil
from .teachers import E5, MINILM, MPNET, embed

parser = argparse.ArgumentParser(prog="python -m scripts.distil", description=__doc__)
parser.add_argument("packages", type=Path, help="Debian 12's index of packages, `Packages`")
parser.add_argument("cldr", type=Path, help="CLDR's folder `common`")
parser.add_argument("--cache", type=Path, default="build/teachers", help="for the embeddings")
arguments = parser.parse_args()

# Each source's texts, how many of them MiniLM reads, and how many the slower teachers read.
sources = [
    (texts.shuffled(texts.examples()), 50_000, 16_000),
    (texts.shuffled(texts.definitions()), 40_000, 4_000),
    (texts.shuffled(texts.framenet()), 30_000, 4_000),
    (texts.shuffled(texts.masc()), 25_000, 8_000),
    (texts.shuffled(texts.software(arguments.packages)), 25_000, 8_000),
    (list(dict.fromkeys(everyday(150_000))), 70_000, 16_000),
]
many = [text for source, n, _ in sources for text in source[:n]]
few = [text for source, _, n in sources for text in source[:n]]
courses = [
    Course(partial(embed, teacher, cache_folder=arguments.cache), read)
    for teacher, read in [(MINILM, many), (MPNET, few), (E5, few)]
]

words = bundled_lexicon().words
glosses = read_glosses(words, arguments.cldr)
table = distil(words, get_frequency_dict("en"), vader_ratings(), glosses, courses)
for name, array in flatten(table.state()).items():
    np.save(DATA / f"distilled_{name}.npy", array)
