"""WordNet's synsets: which a word has, and what they are called."""

import re
from collections.abc import Sequence

import numpy as np

from ..core.ragged import Ragged
from . import Lexicon

PARTS_OF_SPEECH = "nvar"
SYNSET_NAME = re.compile(r"(.+)\.([nvasr])\.(\d\d)")


def pos_of(lexicon: Lexicon, synsets: np.ndarray) -> np.ndarray:
    """Each synset's part of speech, as an index into PARTS_OF_SPEECH."""
    return np.searchsorted(lexicon.table("pos_ends"), synsets, side="right")


def sense_rows(lexicon: Lexicon, entries: np.ndarray) -> np.ndarray:
    """The row of the sense table for each entry: most inflections share their lemma's."""
    indptr = lexicon.ragged("senses").indptr
    own = (entries < 0) | (indptr[entries + 1] > indptr[entries])
    return np.where(own, entries, lexicon.table("lemma")[entries])


def synset_names(lexicon: Lexicon, synsets: np.ndarray) -> list[str]:
    """Names as NLTK gives them, such as "pope.n.01"."""
    lemmas = lexicon.words.names(lexicon.table("synset_entry")[synsets])
    tags, numbers = (
        lexicon.table("synset_pos")[synsets].tolist(),
        lexicon.table("synset_number")[synsets].tolist(),
    )
    return [
        f"{lemma.replace(' ', '_')}.{tag.decode()}.{number:02d}"
        for lemma, tag, number in zip(lemmas, tags, numbers, strict=True)
    ]


def find_synsets(lexicon: Lexicon, names: Sequence[str]) -> np.ndarray:
    """The synset for each name such as "dog.n.01", or -1."""
    found = np.full(len(names), -1, np.int32)
    dotted = ((i, SYNSET_NAME.fullmatch(name)) for i, name in enumerate(names) if "." in name)
    parsed = [(i, *match.groups()) for i, match in dotted if match]
    if not parsed:
        return found
    at, lemmas, letters, digits = map(np.array, zip(*parsed, strict=True))
    entries, numbers = lexicon.words.find(lemmas.tolist()), digits.astype(int)
    pos = np.array([PARTS_OF_SPEECH.index(letter.replace("s", "a")) for letter in letters])
    cells = lexicon.ragged("senses").cells(entries)
    rows, synsets = cells.rows, lexicon.table("senses")[cells.values]
    fitting = (pos_of(lexicon, synsets) == pos[rows]) & ~lexicon.table("sense_inflected")[
        cells.values
    ]
    rows, synsets = rows[fitting], synsets[fitting]
    # Any lemma's n-th sense names a synset, but NLTK's own name wins: it counts satellites apart.
    counted = np.arange(len(rows)) - np.searchsorted(rows, rows) + 1 == numbers[rows]
    own = (
        (lexicon.table("synset_entry")[synsets] == entries[rows])
        & (lexicon.table("synset_pos")[synsets] == letters.astype("S1")[rows])
        & (lexicon.table("synset_number")[synsets] == numbers[rows])
    )
    for chosen in counted, own:
        found[at[rows[chosen]]] = synsets[chosen]
    return found


def senses_at(lexicon: Lexicon, entries: np.ndarray, named: np.ndarray | None = None) -> Ragged:
    """The synsets to measure each entry by: its own, and the nouns that an adjective borrows.

    Where `named` is not -1, that synset stands alone.
    """
    named = np.full(len(entries), -1, np.int32) if named is None else named
    rows = np.where(named < 0, sense_rows(lexicon, entries), -1)
    own, borrowed = lexicon.ragged("senses").take(rows), lexicon.ragged("borrowed").take(rows)
    return Ragged.from_pairs(
        np.concatenate([own.rows, borrowed.rows, np.flatnonzero(named >= 0)]),
        np.concatenate([own.values, borrowed.values, named[named >= 0]]),
        len(entries),
    )


def senses_of(lexicon: Lexicon, words: Sequence[str]) -> Ragged:
    """`senses_at` for words, or for synsets' names."""
    return senses_at(lexicon, lexicon.words.find(words), find_synsets(lexicon, words))
