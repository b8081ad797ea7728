"""Choosing what gets a row of the table, and under which names."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from semkern.core._strings import Strings
from semkern.lexicon._speller import COMMON_BITS, NO_PART, Speller
from semkern.lexicon.distilled import text_counter
from semkern.text.words import Words

# The rarest words that get a row, in bits: -log2 of their share of running English. Past this,
# the teachers know little of a word, and most that WordNet lacks are surnames.
RAREST_WORD = 23.3
RAREST_WORDNET_WORD = 24.7
MIN_TEXTS = 4  # for any other word, or a multiword term, to get a row
MIN_PAIR_TEXTS = 12  # a pair starts at zero, so a few texts would hardly move it
TYPO_BITS = 6  # a word that is this much rarer than one a slip away is a typo of it
RAREST_MEANT = 17  # a rarer word has no typos among the listed words
SHORTEST_DROPPED_TYPO = 6  # shorter ones are mostly names: "scala" is not "scale"
KEYBOARD = "qwertyuiop asdfghjkl zxcvbnm"
FRAGMENTS = 3000
FRAGMENT_BITS = COMMON_BITS + 1  # so that no typo is corrected to a fragment
FRAGMENT_LENGTHS = range(3, 8)
MIN_FRAGMENT_WORDS = 10


class Inventory(NamedTuple):
    """The table's rows in order, and every name that leads to one."""

    words: list[str]  # and symbols
    phrases: list[str]  # multiword terms and pairs
    fragments: dict[str, list[int]]  # the rows of the words that start or end with each
    names: Strings
    rows: np.ndarray  # for each name. The first names are those of the rows, in order
    bits: np.ndarray  # for each name

    @property
    def size(self) -> int:
        return len(self.words) + len(self.phrases) + len(self.fragments)

    @property
    def word_bits(self) -> np.ndarray:
        """Each word's rarity, with all its inflections."""
        shares = np.bincount(self.rows, 0.5**self.bits)
        return -np.log2(shares[: len(self.words)]).astype(np.float32)

    @property
    def speller(self) -> Speller:
        return Speller(self.names, self.rows, self.bits)


def is_mashed(word: str) -> bool:
    """Keys pressed in a row, which word lists hold because people test forms with them."""
    return len(word) > 3 and (word in KEYBOARD or len(set(word)) == 1)


def is_typo(word: str, meant: str, rarity: Mapping[str, float]) -> bool:
    """A word with another start or end than its neighbour is mostly a name, such as "directx"."""
    is_stretched = re.search(r"(.)\1\1", word) is not None
    is_slip = len(word) >= SHORTEST_DROPPED_TYPO and abs(len(meant) - len(word)) <= 1
    has_same_ends = (word[0], word[-1]) == (meant[0], meant[-1])
    is_rare = rarity[word] - rarity[meant] >= TYPO_BITS
    return has_same_ends and is_rare and (is_stretched or is_slip)


def typos_among(rarity: Mapping[str, float], suspects: list[str]) -> set[str]:
    """Word lists hold common misspellings. Left out, they are read as the words that were meant."""
    common = [word for word, bits in rarity.items() if bits <= RAREST_MEANT]
    names, typed = Strings(), Strings()
    numbers = names.add(common)
    typed.add(suspects)
    bits = np.array([rarity[word] for word in common], np.uint8)
    indptr, rows, _, _ = Speller(names, numbers, bits).read_all(typed)
    typos = set()
    for word, start, size in zip(suspects, indptr[:-1], np.diff(indptr), strict=True):
        if size == 1 and is_typo(word, common[rows[start]], rarity):
            typos.add(word)
    return typos


def fragments_of(words: list[str], taken: set[str]) -> dict[str, list[int]]:
    """The starts and ends, such as "cardi" and "mycin", that most words share."""
    holders = defaultdict(list)
    for row, word in enumerate(words):
        for length in FRAGMENT_LENGTHS:
            if len(word) >= length + 3 and word.isalpha():
                holders[word[:length]].append(row)
                holders[word[-length:]].append(row)
    shared = [
        f for f, rows in holders.items() if len(rows) >= MIN_FRAGMENT_WORDS and f not in taken
    ]
    shared.sort(key=lambda fragment: -len(fragment) * len(holders[fragment]) ** 0.5)
    return {fragment: holders[fragment] for fragment in shared[:FRAGMENTS]}


def listed_forms(words: Words, shares: Mapping[str, float], seen: Counter[str]) -> dict[str, float]:
    """The spellings in the word list that deserve a name, with their rarity in bits."""
    rarity = {
        form: -np.log2(share)
        for form, share in shares.items()
        # The scanner drops "'s", and the list writes all longer numbers with zeros.
        if re.fullmatch(r"[a-z\d']+", form) and not form.endswith("'s") and "00" not in form
    }
    in_wordnet = dict(zip(rarity, words.terms(list(rarity)) >= 0, strict=True))
    forms = [
        form
        for form, bits in rarity.items()
        if bits <= (RAREST_WORDNET_WORD if in_wordnet[form] else RAREST_WORD)
    ]
    suspects = [form for form in forms if not in_wordnet[form] and seen[form] < MIN_TEXTS]
    typos = typos_among(rarity, suspects)
    return {form: rarity[form] for form in forms if form not in typos and not is_mashed(form)}


def choose_inventory(
    words: Words, shares: Mapping[str, float], texts: list[str], wanted: list[str]
) -> Inventory:
    """`shares` are words' shares of running English. The terms in `wanted` get rows in any case."""
    counter = text_counter(words)
    counts = counter.count_all(texts, n_jobs=1)
    holders = np.bincount(counts.columns).tolist()
    seen = Counter(dict(zip(counts.terms.names.take(), holders, strict=True)))
    forms = listed_forms(words, shares, seen)
    term_of = dict(zip(forms, counter.spellings(list(forms)), strict=True))

    frequent = [t for t, n in seen.items() if n >= (MIN_PAIR_TEXTS if " + " in t else MIN_TEXTS)]
    terms = list(dict.fromkeys([*term_of.values(), *frequent, *wanted]))
    terms = [term for term in terms if not is_mashed(term)]
    singles, phrases = [t for t in terms if t and " " not in t], [t for t in terms if " " in t]
    fragments = fragments_of(singles, {*terms, *forms})

    row_of = {name: row for row, name in enumerate([*singles, *phrases, *fragments])}
    inflections = {form: row_of[term] for form, term in term_of.items() if term in row_of}
    row_of = row_of | {form: row for form, row in inflections.items() if form not in row_of}
    bits_of = dict.fromkeys(singles, RAREST_WORDNET_WORD) | dict.fromkeys(fragments, FRAGMENT_BITS)
    bits_of |= forms
    names = Strings()
    names.add(list(row_of))
    rows = np.array(list(row_of.values()), np.int32)
    bits = np.array([round(bits_of.get(name, NO_PART)) for name in row_of], np.uint8)
    return Inventory(singles, phrases, fragments, names, rows, bits)
