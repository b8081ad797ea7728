"""Which rows of one table are off topic, given how many of them seem to be, and in what way."""

from __future__ import annotations

import numpy as np

from .calibration import OFF_TOPIC_DEPTH
from .features import Features
from .pool import lean_of
from .probabilities import logit, sigmoid
from .svm import TrainingRows

# Before counting, so many rows are taken to be off topic, among so many more that are not.
STRAYS_ASSUMED, MEMBERS_ASSUMED = 2, 18
LEAST_DEPTH = 1.0  # in spreads of nearness: strays that lie less deep cannot be told from members
LEAN_SPREAD = 1.3  # of new members, which is more than that of the rows that it was measured on
LEAST_LABELLED = 8  # to measure the lean by


def belonging_among(
    features: Features,
    labelled: TrainingRows,
    rows: np.ndarray,
    guesses: np.ndarray,
    standing: np.ndarray,
) -> np.ndarray:
    """Each row's chance of being in some class, by EM on a mixture of members and strays.

    The clues are a row's `standing` in its class, and its lean toward the strays found so far.
    Among members each has mean 0 and spread 1. The strays' means and their share are estimated.
    """
    if len(rows) and not len(labelled.rows):  # so the usual row must do for the usual member
        low, middle, high = np.percentile(standing, [16, 50, 84])
        standing = (standing - middle) / max((high - low) / 2, 1e-6)
    clues = np.column_stack([standing, np.zeros(len(rows))])
    straying = stray_chances(clues, sigmoid(-OFF_TOPIC_DEPTH - 2 * standing))
    for _ in range(3 if len(labelled.rows) >= LEAST_LABELLED and len(rows) else 0):
        clues[:, 1] = lean_of(features, labelled, rows, guesses, straying) / LEAN_SPREAD
        straying = stray_chances(clues, straying)
    return 1 - straying


def stray_chances(clues: np.ndarray, straying: np.ndarray) -> np.ndarray:
    assumed = STRAYS_ASSUMED * np.array([-OFF_TOPIC_DEPTH, 0])
    for _ in range(20):
        strays = straying.sum() + STRAYS_ASSUMED
        standing, lean = (straying @ clues + assumed) / strays
        means = np.array([min(standing, -LEAST_DEPTH), max(lean, 0)])
        share = strays / (len(clues) + STRAYS_ASSUMED + MEMBERS_ASSUMED)
        straying = sigmoid(clues @ means - means @ means / 2 + logit(share))
    return straying
