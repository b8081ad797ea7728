"""From labelled rows, unlabelled rows and a prior, to a linear model and the trust it deserves."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .calibration import Calibration, decide
from .features import Features
from .folds import ENOUGH_ROWS, Folds
from .mixture import Lesson, Mixture
from .nearness import class_centres
from .prior import Prior, trust_in
from .self_training import self_train
from .svm import Solver, TrainingRows

# The prior's weight with no labels, and the labels a class at which it has fallen halfway to its
# weight with few; and those at which that has halved again, as the labels say it all by then.
PRIOR_ALONE, PRIOR_BESIDE_LABELS, PRIOR_FADES = 3.0, 1.0, 30
JUDGING_ROWS = 5000  # labelled rows that the prior is checked against

# An SVM scores the unseen texts of a rare label too low. With several labels a text, a label's
# scores are raised by up to LENIENCY, and by half of that at RARE training texts.
LENIENCY, RARE = 0.6, 100


class Goal(NamedTuple):
    """`class_weights` multiply the penalty `C` for errors on each class's own texts."""

    C: float = 2.0
    class_weights: np.ndarray | None = None
    multilabel: bool = False
    lenient: bool = True  # toward rare labels, where there are several a text
    hold_out_all: bool = False  # and not only as many labelled rows as the calibration needs


class Learnt(NamedTuple):
    """A text's scores are its features @ `coef` + `intercepts` + `prior_weights` x its prior's.

    Its nearness to each class is its dense features @ `centres`. `examples` are all the rows that
    were trained on, guesses too. `held_out` has scores and nearness for the labelled rows at the
    places `held`, each from a model that never saw it.
    """

    coef: np.ndarray
    intercepts: np.ndarray
    prior_weights: np.ndarray
    centres: np.ndarray
    calibration: Calibration
    at_least_one: bool
    examples: TrainingRows
    held: np.ndarray
    held_out: np.ndarray


def learn(
    features: Features,
    labelled: TrainingRows,
    pool: np.ndarray,
    prior: Prior | None,
    goal: Goal,
    n_jobs: int | None = None,
) -> Learnt:
    """`pool` has the unlabelled rows. There must be labelled rows or a prior."""
    n_classes, multilabel = labelled.sides.shape[1], goal.multilabel
    solver = solver_for(features, n_classes, goal, n_jobs)
    folds = Folds.split(labelled.sides, len(labelled.rows) if goal.hold_out_all else ENOUGH_ROWS)
    if prior is None:
        prior = Prior(lambda rows: np.zeros((len(rows), n_classes)), labelled.take(slice(0)))
    first = first_lesson(solver, labelled, folds, prior, goal)
    model, examples, held_out = self_train(
        solver, labelled, folds, first, pool, prior.membership, multilabel
    )

    members = labelled.sides[folds.held] > 0
    at_least_one = not multilabel or bool((labelled.sides > 0).any(axis=1).all())
    centres, nearness = np.empty((features.dense_width, 0)), None
    if features.dense_width and len(first.examples.rows):
        centres, nearness = class_centres(features, first.examples, folds.held)
    chosen = decide(held_out, multilabel, at_least_one)
    calibration = Calibration.fit(held_out, nearness, members, chosen, multilabel)
    return Learnt(
        model.coef(),
        model.intercepts(),
        model.prior_weights,
        centres,
        calibration,
        at_least_one,
        examples,
        folds.held,
        held_out,
    )


def solver_for(features: Features, n_classes: int, goal: Goal, n_jobs: int | None) -> Solver:
    """As in LIBLINEAR, a class's weight counts in another's problem only if there are just two."""
    own = np.ones(n_classes) if goal.class_weights is None else goal.class_weights
    others = own[::-1] if n_classes == 2 and not goal.multilabel else np.ones(n_classes)
    return Solver(features, goal.C * own, goal.C * others, n_jobs)


def first_lesson(
    solver: Solver, labelled: TrainingRows, folds: Folds, prior: Prior, goal: Goal
) -> Lesson:
    """Learn from the labels, and from the prior as far as they bear it out."""
    judges = labelled.take(slice(None, None, len(labelled.rows) // JUDGING_ROWS + 1))
    trust = trust_in(prior.scores(judges.rows), judges.sides > 0)
    usual_weight = labelled.weights.mean() if len(labelled.rows) else 1
    weights = (
        prior.examples.weights * usual_weight * trust[prior.examples.sides.argmax(axis=1)] ** 2
    )
    examples = labelled.joined(prior.examples._replace(weights=weights))
    solution = solver.solve(examples)

    sizes = (labelled.sides > 0).sum(axis=0)
    strength = np.where(sizes, PRIOR_BESIDE_LABELS / (1 + sizes / PRIOR_FADES), PRIOR_ALONE)
    offsets = leniency(labelled) if goal.multilabel and goal.lenient else np.zeros(len(sizes))
    model = Mixture({solution: 1.0}, prior.scores, trust * strength, offsets)
    additions = model.additions(labelled.rows[folds.held])
    return Lesson(model, examples, folds.scores(solver, examples, solution) + additions)


def leniency(labelled: TrainingRows) -> np.ndarray:
    members = labelled.sides > 0
    share = labelled.weights @ members / max(labelled.weights.sum(), 1e-30)
    return LENIENCY * np.maximum(1 - 2 * share, 0) * RARE / (RARE + members.sum(axis=0))
