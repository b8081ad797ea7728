"""What is known of the classes before any text has a label, and how far the labels bear it out."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .probabilities import softmax
from .svm import TrainingRows

# How far a class's members stand out on its own prior score, in standard deviations of the other
# texts: the mean and spread for a name that says something, and for one that does not.
TELLING, IDLE = (1.5, 1.2), (0.3, 1.2)
# How often a class's members stand out more on its own score than on any other class's. A name that
# is another's may well be related, and this is what shows it up.
FIRST_IF_TELLING, FIRST_IF_IDLE = 0.65, 0.05
# The share of a user's names that say something, and how often each share is met. Mostly it is all.
TELLING_SHARES, THEIR_ODDS = np.array([0.01, 0.5, 0.9, 0.99]), np.array([0.1, 0.05, 0.25, 0.6])


class Prior(NamedTuple):
    """`scores` gives, for any rows of the features, a score for each class on the SVMs' scale.

    `examples` are rows that describe the classes, and are trained on like labelled texts.
    `membership`, if known, is each row's chance of being in any class.
    """

    scores: Callable[[np.ndarray], np.ndarray]
    examples: TrainingRows
    membership: np.ndarray | None = None


def trust_in(scores: np.ndarray, members: np.ndarray) -> np.ndarray:
    """For each class, the chance that its prior score says something, given labelled rows' scores.

    The classes vouch for each other, so that a few rows of each can mute names that are all
    wrong, and many rows can mute one name alone. A class with no labelled rows is trusted.
    """
    inside, outside = members.sum(axis=0), (~members).sum(axis=0)
    judged = (inside > 0) & (outside > 0)
    trust = np.ones(members.shape[1])
    if not (judged.any() and scores.any()):
        return trust
    means = np.array([scores[rows].mean(axis=0) for rows in members.T[judged]])
    is_first = (means - scores.mean(axis=0)).argmax(axis=1) == np.flatnonzero(judged)
    first_by_chance = max(FIRST_IF_IDLE, 0.7 / members.shape[1])
    scores, members = scores[:, judged], members[:, judged]
    own, others = (np.average(scores, 0, rows) for rows in (members, ~members))
    deviation = np.sqrt(np.mean((scores - np.where(members, own, others)) ** 2)) + 1e-6
    lead, noise = (own - others) / deviation, 1 / inside[judged] + 1 / outside[judged]

    def likelihood(mean: float, spread: float, first: float) -> np.ndarray:
        variance = spread**2 + noise
        density = np.exp(-((lead.clip(-3, 3) - mean) ** 2) / (2 * variance)) / np.sqrt(variance)
        return density * np.where(is_first, first, 1 - first)

    telling = TELLING_SHARES[:, None] * likelihood(*TELLING, FIRST_IF_TELLING)
    either = telling + (1 - TELLING_SHARES[:, None]) * likelihood(*IDLE, first_by_chance)
    belief = softmax((np.log(THEIR_ODDS) + np.log(either).sum(axis=1))[None])[0]
    trust[judged] = belief @ (telling / either)
    return trust
