"""From the teachers' embeddings to the bundled arrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.stats import ortho_group
from sklearn.preprocessing import normalize

from semkern.lexicon.distilled import DistilledTable
from semkern.text.words import Words

from .entries import Entries
from .fitting import centred, fitted_rows, main_axes, regression, starting_rows, text_weights
from .sentiment import valences

DIMENSIONS = 256
TEACHER_DIMENSIONS = 384  # a wider teacher is cut to this
SENTIMENT_WEIGHT = 0.3  # more helps no more with opinions, and blurs topics
GLOSS_LENGTH = 1.3  # that of a telling word's row
# Steps between the levels of a value, in root mean squares of its row. Rare words' rows are most
# of the table, and a coarser step lets the wheel's compression shrink them.
STEP, RARE_STEP = 0.36, 0.6
RARE_BITS = 20


class Lesson(NamedTuple):
    """A teacher, as a function from texts to embeddings, and the texts that it is to embed."""

    teacher: Callable[[list[str]], np.ndarray]
    texts: list[str]


def taught_rows(words: Words, entries: Entries, quick: Lesson, slow: Lesson) -> np.ndarray:
    """The rows that each teacher gives, side by side.

    The slow teacher reads fewer texts. Its rows start from the changes that the quick teacher's
    texts brought, carried into its own space by a linear map.
    """
    quick_start = starting_rows(entries, centred(quick.teacher(entries.words)))
    weights = text_weights(words, entries, quick.texts)
    quick_rows = fitted_rows(weights, centred(quick.teacher(quick.texts)), quick_start)

    targets, word_vectors = centred(slow.teacher(slow.texts)), centred(slow.teacher(entries.words))
    axes = main_axes(np.vstack([targets, word_vectors]), TEACHER_DIMENSIONS)
    targets = normalize(targets @ axes)
    carry = regression(centred(quick.teacher(slow.texts)), targets, ridge=1)
    start = starting_rows(entries, normalize(word_vectors @ axes))
    start += (quick_rows - quick_start) @ carry
    slow_rows = fitted_rows(text_weights(words, entries, slow.texts), targets, start)
    return np.hstack([quick_rows, slow_rows]) / np.float32(2**0.5)


def reduced(
    words: Words, entries: Entries, rows: np.ndarray, texts: list[str], n: int
) -> np.ndarray:
    """The n columns that keep most of these texts' vectors, and of the words' own."""
    sums = normalize(text_weights(words, entries, texts) @ rows)
    return rows @ main_axes(np.vstack([sums, normalize(rows[: len(entries.words)])]), n)


def with_sentiment(entries: Entries, rows: np.ndarray, ratings: dict[str, float]) -> np.ndarray:
    words = rows[: len(entries.words)]
    capped = words / np.maximum(np.linalg.norm(words, axis=1, keepdims=True), 1)
    return np.column_stack([rows, SENTIMENT_WEIGHT * valences(entries, capped, ratings)])


def with_glosses(
    words: Words, entries: Entries, rows: np.ndarray, glosses: dict[str, str], share: float
) -> np.ndarray:
    """Turn each of these terms' rows by `share` of the way to the vector of its gloss."""
    chosen = entries.rows[entries.names.find(list(glosses))]
    meanings = normalize(text_weights(words, entries, list(glosses.values())) @ rows)
    rows = rows.copy()
    rows[chosen] = GLOSS_LENGTH * normalize(
        (1 - share) * normalize(rows[chosen]) + share * meanings
    )
    return rows


def packed(entries: Entries, rows: np.ndarray) -> DistilledTable:
    """Four bits a value. A rotation changes no cosine, and gives all columns the same spread."""
    width = rows.shape[1]
    rows = rows @ ortho_group.rvs(width, random_state=0).astype(np.float32)
    spread = np.maximum(np.linalg.norm(rows, axis=1) / width**0.5, 1e-9)
    steps = np.where(entries.bits[: len(rows)] >= RARE_BITS, RARE_STEP, STEP)
    scales = (steps * spread).astype(np.float32)
    nibbles = (np.clip(np.round(rows / scales[:, None]), -8, 7) + 8).astype(np.uint8)
    values = nibbles[:, : width // 2] | nibbles[:, width // 2 :] << 4
    return DistilledTable(entries.names, entries.rows, entries.bits, values, scales)
