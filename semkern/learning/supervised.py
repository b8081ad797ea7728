"""The first model: from the labelled rows and the prior, before any unlabelled text."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .features import Features
from .folds import Folds
from .mixture import Lesson, Mixture
from .prior import Prior, trust_in
from .svm import Solver, TrainingRows

# The prior's weight with no labels, and with some. That halves at so many labels a class.
PRIOR_ALONE, PRIOR_BESIDE_LABELS, PRIOR_FADES = 5.0, 1.1, 50
# How far `head_start` levels the classes, and the labels a class at which that halves.
LEVELLING, LEVELLING_FADES = 0.85, 30
ROWS_ALONE = 0.25  # the weight of a description as a row, which alone says less than the prior
JUDGING_ROWS = 3000  # enough to judge the prior or the sharpness by

# An SVM scores the unseen texts of a rare label too low. With several labels a text, a label's
# scores are raised by up to LENIENCY, and by half of that at RARE training texts.
LENIENCY, RARE = 0.6, 100


class Goal(NamedTuple):
    """`class_weights` multiply the penalty `C` for errors on each class's own texts."""

    C: float = 2.0
    class_weights: np.ndarray | None = None
    multilabel: bool = False
    lenient: bool = True  # toward rare classes, unless `class_weights` already see to that
    hold_out_all: bool = False  # and not only as many labelled rows as the calibration needs


def solver_for(features: Features, n_classes: int, goal: Goal, n_jobs: int | None) -> Solver:
    """As in LIBLINEAR, a class's weight counts in another's problem only if there are just two."""
    own = np.ones(n_classes) if goal.class_weights is None else goal.class_weights
    others = own[::-1] if n_classes == 2 and not goal.multilabel else np.ones(n_classes)
    return Solver(features, goal.C * own, goal.C * others, n_jobs)


def first_lesson(
    solver: Solver,
    labelled: TrainingRows,
    folds: Folds,
    prior: Prior,
    goal: Goal,
    are_stand_ins: bool = False,
) -> Lesson:
    """Learn from the labels, and from the prior as far as they bear it out."""
    judges = labelled.take(slice(None, None, len(labelled.rows) // JUDGING_ROWS + 1))
    prior_scores = prior.scores(judges.rows)
    trust = trust_in(prior_scores, judges.sides > 0)
    usual_weight = labelled.weights.mean() if len(labelled.rows) else ROWS_ALONE
    weights = prior.examples.weights * trust[prior.examples.sides.argmax(axis=1)] ** 2
    examples = labelled.joined(prior.examples._replace(weights=usual_weight * weights))
    solution, held_out = folds.solve(solver, examples)

    sizes = (labelled.sides > 0).sum(axis=0)
    strength = trust * (PRIOR_ALONE if are_stand_ins else prior_strength(sizes))
    offsets = np.zeros(len(sizes))
    if goal.lenient:
        offsets += leniency(labelled) if goal.multilabel else head_start(examples, sizes)
    if len(labelled.rows):  # the SVM has the classes' base rates, so the prior must add none
        offsets -= strength * prior_scores.mean(axis=0)
    model = Mixture({solution: 1.0}, prior.scores, strength, offsets)
    return Lesson(model, examples, held_out + model.additions(labelled.rows[folds.held]))


def prior_strength(sizes: np.ndarray) -> np.ndarray:
    """The prior's weight for classes with so many labelled rows.

    A class with none counts as having half of one once others have some, or it would outshout them.
    """
    rows = sizes + min(sizes.mean(), 0.5)
    strength = PRIOR_BESIDE_LABELS + (PRIOR_ALONE - PRIOR_BESIDE_LABELS) / (1 + 2 * rows)
    return strength / (1 + sizes / PRIOR_FADES)


def head_start(examples: TrainingRows, sizes: np.ndarray) -> np.ndarray:
    """With few rows, an SVM favours the classes that have more of them, far beyond their due.

    A class's scores lie around twice its share of the rows, less 1. This brings them level.
    """
    counts = (examples.sides > 0).sum(axis=0)
    shares = counts / max(counts.sum(), 1)
    level = shares[sizes > 0].mean() if sizes.any() else shares.mean()
    return LEVELLING * 2 * (level - shares) / (1 + sizes / LEVELLING_FADES)


def leniency(labelled: TrainingRows) -> np.ndarray:
    members = labelled.sides > 0
    share = labelled.weights @ members / max(labelled.weights.sum(), 1e-30)
    return LENIENCY * np.maximum(1 - 2 * share, 0) * RARE / (RARE + members.sum(axis=0))
