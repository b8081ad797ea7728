"""What a pool of unlabelled texts holds: which texts belong, and in what shares."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .features import Features
from .linear import weighted_sums
from .svm import TrainingRows

# Of texts like the labelled ones, this share leans toward the pool by less than this many standard
# deviations. Foreign texts hardly ever do, so counting below the line counts the members.
LEAN_LINE, BELOW_LINE = 0.5, 0.6
LEAST_MEMBERS = 0.25  # a smaller share is as likely to be foreign texts that look familiar
# How like the expected shares a pool's must be, from not at all to fully: see `Shares.likeness`.
UNLIKE, ALIKE = 0.35, 0.7
FULL_PULL_ERRORS = 0.4  # the error rate from which a like pool's own shares count for nothing


class Shares(NamedTuple):
    """Each class's share of a pool, and how like the labelled rows' shares they are, 0 to 1."""

    of_class: np.ndarray
    likeness: float


def lean_of(
    features: Features,
    labelled: TrainingRows,
    pool: np.ndarray,
    guesses: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """How far each text of the pool leans toward the pool, away from the labelled rows.

    That is its mean similarity to the pool's texts, which have `weights`, less that to the labelled
    rows. It is given in standard deviations above the labelled rows of the class guessed for it.
    Foreign texts resemble each other, so they lean further than any labelled row does.
    """
    rows, n = np.append(labelled.rows, pool), len(labelled.rows)
    groups = np.zeros((len(rows), 2))
    groups[:n, 0], groups[n:, 1] = 1, weights
    sums = weighted_sums(features, rows, groups)
    others = np.maximum(groups.sum(axis=0) - groups, 1)
    means = (sums.scores(rows) - groups * sums.squares[:, None]) / others  # without the text itself
    own, theirs = np.split(means[:, 1] - means[:, 0], [n])

    classes = labelled.sides.argmax(axis=1)
    sizes = np.bincount(classes, minlength=labelled.sides.shape[1])
    usual = (np.bincount(classes, own, len(sizes)) + own.mean()) / (sizes + 1)
    spread = np.sqrt(((own - usual[classes]) ** 2).sum() / (n - (sizes / (sizes + 1)).sum()))
    return (theirs - usual[guesses]) / (spread + 1e-9)


def members_of(
    features: Features, labelled: TrainingRows, pool: np.ndarray, guesses: np.ndarray
) -> np.ndarray:
    """The rows of the pool that could have been labelled rows of the class guessed for them."""
    lean = lean_of(features, labelled, pool, guesses, np.ones(len(pool)))
    count = int((lean < LEAN_LINE).sum() / BELOW_LINE)
    if count < LEAST_MEMBERS * len(pool):
        return pool[:0]
    return np.sort(pool[np.argsort(lean, kind="stable")[:count]])


def shares_of(probabilities: np.ndarray, expected: np.ndarray, error_rate: float) -> Shares:
    """By the EM of Saerens et al. (2002), from a model that learnt with the `expected` shares.

    A model with few labels favours some classes by chance, and EM takes that for a skew. So
    shares that are near the expected ones are drawn toward them, which undoes the favour. A
    model that seldom errs has little favour to undo.
    """
    likelihoods, shares = probabilities / expected.astype(np.float32), expected
    for _ in range(20):
        posteriors = likelihoods * shares.astype(np.float32)
        shares = (posteriors / posteriors.sum(axis=1, keepdims=True)).mean(axis=0) + 1e-9
    divergence = shares @ np.log(shares / expected)
    likeness = float(np.interp(np.exp(-divergence), [UNLIKE, ALIKE], [0, 1]))
    drawn = shares * (expected / shares) ** (likeness * min(error_rate / FULL_PULL_ERRORS, 1))
    return Shares(drawn / drawn.sum(), likeness)
