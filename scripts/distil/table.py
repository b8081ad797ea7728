"""The steps from teachers and texts to the packed table."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from scipy.stats import ortho_group
from sklearn.preprocessing import normalize

from semkern.lexicon._speller import COMMON_BITS
from semkern.lexicon.distilled import DistilledTable
from semkern.text.words import Words

from .entries import Entries, choose_entries
from .fitting import Lesson, taught_rows, text_weights
from .sentiment import negated_pairs, valences

DIMENSIONS = 256  # 384 add nothing to the blend's accuracy, and cost time
SENTIMENT_WEIGHT = 0.2  # more helps no more with opinions, and blurs topics
ABBREVIATION_LENGTHS = range(3, 6)
ABBREVIATION_BITS = 16  # a commoner word, such as "car", is a word of its own
COMPLETION_BITS = 2  # a word is cut short only from one that is this much commoner
GLOSS_LENGTH = 0.9  # that of a telling word's row
WORD_GLOSS_SHARE = 0.6  # the teachers may know something of a new word, but nothing of a symbol
# Steps between the levels of a value, in root mean squares of its row. Rare rows are most of the
# table, and a coarser step lets the wheel's compression shrink them.
STEP, RARE_STEP = 0.36, 0.6
RARE_BITS = 21


def main_axes(vectors: np.ndarray, n: int) -> np.ndarray:
    """The n directions that hold most of the vectors' squared length, as columns."""
    return np.linalg.eigh(vectors.T @ vectors)[1][:, -n:]


def with_completions(entries: Entries, rows: np.ndarray) -> np.ndarray:
    """Turn a short, rare word, such as "veg", half way to the common words that start with it."""
    bits, completions = entries.word_bits, defaultdict(list)
    for row in np.flatnonzero(bits <= COMMON_BITS):
        word = entries.words[row]
        for length in ABBREVIATION_LENGTHS:
            if length + 2 <= len(word):
                completions[word[:length]].append(row)
    units, rows = normalize(rows[: len(bits)]), rows.copy()
    for row in np.flatnonzero(bits >= ABBREVIATION_BITS):
        longer = completions[entries.words[row]]
        longer = [other for other in longer if bits[other] <= bits[row] - COMPLETION_BITS]
        if longer:
            turned = units[row] + np.average(units[longer], axis=0, weights=0.5 ** bits[longer])
            rows[row] = turned * np.linalg.norm(rows[row]) / np.linalg.norm(turned)
    return rows


def with_glosses(
    words: Words, entries: Entries, rows: np.ndarray, glosses: dict[str, str]
) -> np.ndarray:
    """Turn each of these terms' rows toward the vector of its gloss."""
    chosen = entries.names.find(list(glosses))
    share = np.array([[WORD_GLOSS_SHARE if term.isalnum() else 1] for term in glosses])
    meanings = normalize(text_weights(words, entries, list(glosses.values())) @ rows)
    mixed = (1 - share) * normalize(rows[chosen]) + share * meanings
    rows = rows.copy()
    rows[chosen] = GLOSS_LENGTH * normalize(mixed)
    return rows


def packed(entries: Entries, rows: np.ndarray) -> DistilledTable:
    """Four bits a value. A rotation changes no cosine, and gives all columns the same spread."""
    width = rows.shape[1]
    rows = rows @ ortho_group.rvs(width, random_state=0).astype(np.float32)
    spread = np.maximum(np.linalg.norm(rows, axis=1) / width**0.5, 1e-9)
    steps = np.full(len(rows), RARE_STEP)
    steps[np.flatnonzero(entries.word_bits < RARE_BITS)] = STEP
    scales = (steps * spread).astype(np.float32)
    nibbles = (np.clip(np.round(rows / scales[:, None]), -8, 7) + 8).astype(np.uint8)
    values = nibbles[:, : width // 2] | nibbles[:, width // 2 :] << 4
    return DistilledTable(entries.names, entries.rows, entries.bits, values, scales)


def distil(
    words: Words,
    shares: Mapping[str, float],
    ratings: dict[str, float],
    glosses: dict[str, str],
    lessons: list[Lesson],
    dimensions: int = DIMENSIONS,
) -> DistilledTable:
    """`shares` are words' shares of running English, and `ratings` their sentiment."""
    entries = choose_entries(
        words, shares, lessons[0].texts, wanted=[*glosses, *negated_pairs(ratings, shares)]
    )
    rows = taught_rows(words, entries, *lessons)
    texts = normalize(text_weights(words, entries, lessons[-1].texts) @ rows)
    rows = with_completions(entries, rows @ main_axes(texts, dimensions - 1))
    rows = np.column_stack([rows, SENTIMENT_WEIGHT * valences(entries, rows, ratings)])
    return packed(entries, with_glosses(words, entries, rows, glosses))
