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

from .fitting import Course, taught_rows, text_weights
from .inventory import Inventory, choose_inventory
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


def with_completions(inventory: Inventory, rows: np.ndarray) -> np.ndarray:
    """Turn a short, rare word, such as "veg", half way to the common words that start with it."""
    bits, completions = inventory.word_bits, defaultdict(list)
    for row in np.flatnonzero(bits <= COMMON_BITS):
        word = inventory.words[row]
        for length in ABBREVIATION_LENGTHS:
            if length + 2 <= len(word):
                completions[word[:length]].append(row)
    units, rows = normalize(rows[: len(bits)]), rows.copy()
    for row in np.flatnonzero(bits >= ABBREVIATION_BITS):
        longer = completions[inventory.words[row]]
        longer = [other for other in longer if bits[other] <= bits[row] - COMPLETION_BITS]
        if longer:
            turned = units[row] + np.average(units[longer], axis=0, weights=0.5 ** bits[longer])
            rows[row] = turned * np.linalg.norm(rows[row]) / np.linalg.norm(turned)
    return rows


def with_glosses(
    words: Words, inventory: Inventory, rows: np.ndarray, glosses: dict[str, str]
) -> np.ndarray:
    """Turn each of these terms' rows toward the vector of its gloss."""
    chosen = inventory.names.find(list(glosses))
    share = np.array([[WORD_GLOSS_SHARE if term.isalnum() else 1] for term in glosses])
    meanings = normalize(text_weights(words, inventory, list(glosses.values())) @ rows)
    mixed = (1 - share) * normalize(rows[chosen]) + share * meanings
    rows = rows.copy()
    rows[chosen] = GLOSS_LENGTH * normalize(mixed)
    return rows


def packed(inventory: Inventory, rows: np.ndarray) -> DistilledTable:
    """Four bits a value. A rotation changes no cosine, and gives all columns the same spread."""
    width = rows.shape[1]
    rows = rows @ ortho_group.rvs(width, random_state=0).astype(np.float32)
    spread = np.maximum(np.linalg.norm(rows, axis=1) / width**0.5, 1e-9)
    steps = np.full(len(rows), RARE_STEP)
    steps[np.flatnonzero(inventory.word_bits < RARE_BITS)] = STEP
    scales = (steps * spread).astype(np.float32)
    nibbles = (np.clip(np.round(rows / scales[:, None]), -8, 7) + 8).astype(np.uint8)
    values = nibbles[:, : width // 2] | nibbles[:, width // 2 :] << 4
    return DistilledTable(inventory.names, inventory.rows, inventory.bits, values, scales)


def distil(
    words: Words,
    shares: Mapping[str, float],
    ratings: dict[str, float],
    glosses: dict[str, str],
    courses: list[Course],
    dimensions: int = DIMENSIONS,
) -> DistilledTable:
    """`shares` are words' shares of running English, and `ratings` their sentiment."""
    inventory = choose_inventory(
        words, shares, courses[0].texts, wanted=[*glosses, *negated_pairs(ratings, shares)]
    )
    rows = taught_rows(words, inventory, *courses)
    texts = normalize(text_weights(words, inventory, courses[-1].texts) @ rows)
    rows = with_completions(inventory, rows @ main_axes(texts, dimensions - 1))
    rows = np.column_stack([rows, SENTIMENT_WEIGHT * valences(inventory, rows, ratings)])
    return packed(inventory, with_glosses(words, inventory, rows, glosses))
