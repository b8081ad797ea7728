"""With no labels at all: the pool's clearest texts of each class stand in for labelled ones."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .probabilities import softmax
from .svm import TrainingRows

FEWEST_SEEDS, MOST_SEEDS = 2, 15  # of a class
SEED_SHARE = 0.25  # of the texts that a class would have if all had as many
SEED_SHARPNESS = 8.0  # for guessing the pool's shares

# Nothing can check the seeds, and those of a class that the pool lacks are wrong. So a model from
# them counts for little where the pool seems to have few of the classes, and never for all.
UNEVEN, EVEN = 0.45, 0.75  # the effective number of classes in the pool, as a share of all
LEAST_TRUST, MOST_TRUST = 0.2, 0.7
# A pool on other subjects has wrong seeds too. These are usual texts' best prior scores.
UNFAMILIAR, FAMILIAR, UNFAMILIAR_TRUST = 0.075, 0.105, 0.2


class Seeds(NamedTuple):
    rows: TrainingRows
    trust: float  # the share that a model from them should have, beside the prior's own


def choose_seeds(pool: np.ndarray, scores: np.ndarray) -> Seeds:
    """`scores` are the prior's. A class's seeds score high for it, and far above any other."""
    n_texts, n_classes = scores.shape
    # Some descriptions are like every text. The median measures that, however common the class.
    centred = scores - np.median(scores, axis=0)
    second, best = np.partition(centred, -2)[:, -2:].T
    guesses = centred.argmax(axis=1)
    count = int(np.clip(SEED_SHARE * n_texts / n_classes, FEWEST_SEEDS, MOST_SEEDS))
    chosen = best_of_each(guesses, best + (best - second), np.full(n_classes, count))

    shares = softmax(SEED_SHARPNESS * scores).mean(axis=0) + 1e-12
    evenness = np.exp(-shares @ np.log(shares)) / n_classes
    trust = np.interp(evenness, [UNEVEN, EVEN], [LEAST_TRUST, MOST_TRUST])
    return Seeds(TrainingRows.of(pool[chosen], guesses[chosen], n_classes), float(trust))


def familiarity(prior_scores: np.ndarray) -> float:
    """A factor on the trust in a pool, which is low if its usual text is like no description."""
    usual = np.median(prior_scores.max(axis=1))
    return float(np.interp(usual, [UNFAMILIAR, FAMILIAR], [UNFAMILIAR_TRUST, 1]))


def best_of_each(classes: np.ndarray, merit: np.ndarray, quotas: np.ndarray) -> np.ndarray:
    """The places of each class's best rows, up to its quota."""
    ranked = np.lexsort((-merit, classes))
    by_class = classes[ranked]
    rank = np.arange(1, len(ranked) + 1) - np.searchsorted(by_class, by_class)
    return ranked[rank <= quotas[by_class]]
