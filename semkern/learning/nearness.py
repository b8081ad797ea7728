"""How similar a text is to the texts of each class, by the dense features."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .features import Features
from .linear import weighted_sums
from .svm import TrainingRows

USUAL_PAIRS = 3  # a class's own cohesion counts for half when it has this many pairs of texts
LEAST_COHESION = 0.02


class Centres(NamedTuple):
    """`weights` is dense features by classes. `of_held_out` is those rows' nearness to each."""

    weights: np.ndarray
    of_held_out: np.ndarray


def class_centres(features: Features, examples: TrainingRows, held: np.ndarray) -> Centres:
    """Each class's mean text, over the root of the mean similarity between two of its texts.

    That is the length that the mean would have with endless texts, so nearness is a cosine that
    does not grow with the size of the class. The rows at the places `held` are each measured with
    itself left out.
    """
    members = examples.sides > 0
    sums = weighted_sums(features.dense_only(), examples.rows, members.astype(np.int8))
    sizes, squares, totals = members.sum(axis=0), sums.squares, sums.coef()
    rows, classes = members.nonzero()
    own = np.bincount(classes, squares[rows], len(sizes))
    pairs, products = sizes * (sizes - 1), (totals**2).sum(axis=0) - own
    usual = products.sum() / pairs.sum() if pairs.any() else squares.mean() / 3
    cohesion = (products + 2 * USUAL_PAIRS * usual) / (pairs + 2 * USUAL_PAIRS)
    length = np.sqrt(np.maximum(cohesion, LEAST_COHESION) * max(squares.mean(), 1e-9))

    others = sums.scores(examples.rows[held]) - members[held] * squares[held, None]
    of_held_out = others / np.maximum(sizes - members[held], 1) / length
    return Centres(totals / np.maximum(sizes, 1) / length, of_held_out)
