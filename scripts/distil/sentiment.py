"""A column for how good or bad a term is. The teachers put "great" and "awful" close together."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from nltk.sentiment.vader import SentimentIntensityAnalyzer

from .fitting import regression
from .inventory import Inventory

NEGATIONS = {"not", "no", "never", "without", "cannot", "hardly"}
COMMON_NEGATIONS = ["not", "no", "never", "don't", "isn't"]
NEGATION = -1.5  # times a word's valence, added by its pair with a negation: it ends at -0.5
RATED_SHARE, GUESSED_SHARE = 0.7, 0.6  # a guess is about half as large as a rating
NEUTRAL_BITS = 16  # a word this common that has no rating was left out as neutral
GUESS_RIDGE = 3  # keeps the guesses from leaning on directions that few words use
STRONG, NEGATED_BITS = 1.5, 15  # a word with such a rating, and this common, has negated pairs


def vader_ratings() -> dict[str, float]:
    """People's ratings of words, from -4 to 4."""
    return SentimentIntensityAnalyzer().lexicon


def valences(inventory: Inventory, rows: np.ndarray, ratings: dict[str, float]) -> np.ndarray:
    """A value for each row: the word's rating, mixed with what its vector suggests."""
    rated = np.array([ratings.get(word, 0) for word in inventory.words], np.float32)
    word_vectors = rows[: len(rated)]
    is_example = (rated != 0) | (inventory.word_bits <= NEUTRAL_BITS)
    guessed = word_vectors @ regression(word_vectors[is_example], rated[is_example], GUESS_RIDGE)
    of_word = dict(zip(inventory.words, RATED_SHARE * rated + GUESSED_SHARE * guessed, strict=True))

    def of_phrase(phrase: str) -> float:
        first, _, second = phrase.partition(" + ")
        is_negated = first in NEGATIONS or first.endswith("n't")
        return NEGATION * of_word.get(second, 0) if is_negated else 0

    fragments = [0] * len(inventory.fragments)
    return np.array([*of_word.values(), *map(of_phrase, inventory.phrases), *fragments], np.float32)


def negated_pairs(ratings: dict[str, float], shares: Mapping[str, float]) -> list[str]:
    """Pairs such as "not + happy", which must have rows though few of the texts hold them."""
    common = [word for word, share in shares.items() if share >= 0.5**NEGATED_BITS]
    strong = [word for word in common if abs(ratings.get(word, 0)) >= STRONG]
    return [f"{negation} + {word}" for negation in COMMON_NEGATIONS for word in strong]
