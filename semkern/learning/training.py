"""From labelled rows, unlabelled rows and a prior, to a linear model and the trust it deserves."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.blas import one_blas_thread
from .calibration import Calibration, decide
from .clearest import learn_from_clearest
from .features import Features
from .folds import ENOUGH_ROWS, Folds
from .mixture import Lesson
from .nearness import class_centres
from .prior import Prior
from .probabilities import matching_sharpness, mean_sureness
from .self_training import self_train
from .supervised import JUDGING_ROWS, Goal, first_lesson, solver_for
from .svm import TrainingRows

ERRORS_MENDED = 0.08  # by self-training, on most corpora


class Learnt(NamedTuple):
    """A text's scores are its features @ `coef` + `intercepts` + `prior_weights` x its prior's.

    Its nearness to each class is its dense features @ `centres`. `examples` are all the rows that
    were trained on, guesses too. `held_out` has scores for the labelled rows at the places `held`,
    each from a model that never saw it. `own_parts` is what each row of the pool added to its own
    scores, by being trained on.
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
    own_parts: np.ndarray


@one_blas_thread()
def learn(
    features: Features,
    labelled: TrainingRows,
    pool: np.ndarray,
    prior: Prior,
    goal: Goal,
    n_jobs: int | None = None,
) -> Learnt:
    """`pool` has the unlabelled rows. Without labelled rows, the prior must say something."""
    n_classes, multilabel = labelled.sides.shape[1], goal.multilabel
    solver = solver_for(features, n_classes, goal, n_jobs)
    folds = Folds.split(labelled.sides, len(labelled.rows) if goal.hold_out_all else ENOUGH_ROWS)
    first = first_lesson(solver, labelled, folds, prior, goal)
    if len(labelled.rows):
        last = self_train(solver, labelled, folds, first, pool, multilabel)
    else:
        last = learn_from_clearest(solver, first, pool, prior, goal)

    at_least_one = not multilabel or bool((labelled.sides > 0).any(axis=1).all())
    centres, nearness = np.empty((features.dense_width, 0)), None
    if features.dense_width and len(first.examples.rows):
        centres, nearness = class_centres(features, first.examples, folds.held)
    members = labelled.sides[folds.held] > 0
    has_peers = ~(members & ((labelled.sides > 0).sum(axis=0) == 1)).any(axis=1)
    calibration = Calibration.usual(n_classes, nearness is not None)
    if len(folds.held):
        # A class's only row is nearly always missed when it is held out. A few such rows stand for
        # the classes that no label shows, but where they are the rule they stand for nothing.
        used = has_peers | (has_peers.mean() > 0.5)
        held_out, nearness = first.held_out[used], None if nearness is None else nearness[used]
        chosen = decide(held_out, multilabel, at_least_one)
        calibration = Calibration.fit(held_out, nearness, members[used], chosen, multilabel)
    sharpness = carried_sharpness(calibration.sharpness, first, last, pool, multilabel)
    return Learnt(
        last.model.coef(),
        last.model.intercepts(),
        last.model.prior_weights,
        centres,
        replace(calibration, sharpness=sharpness),
        at_least_one,
        last.examples,
        folds.held[has_peers],
        first.held_out[has_peers] * (calibration.sharpness / sharpness),
        last.model.own_parts(pool),
    )


def carried_sharpness(
    sharpness: float, first: Lesson, last: Lesson, pool: np.ndarray, multilabel: bool
) -> float:
    """Self-training makes scores larger whether or not it makes them better.

    So the last model is made hardly surer of the guessed rows than the first was, each scoring
    them as if they were new. Where it has its own estimate of its accuracy, that counts too.
    """
    if last is first or not len(guessed := np.setdiff1d(last.examples.rows, first.examples.rows)):
        return sharpness
    estimate, weight = last.estimate
    rows = pool if weight else guessed
    rows = rows[:: len(rows) // JUDGING_ROWS + 1]
    before = mean_sureness(sharpness * first.model.scores(rows), multilabel)
    expected = weight * estimate + (1 - weight) * (before + ERRORS_MENDED * (1 - before))
    scores = last.model.scores(rows) - last.model.own_parts(rows)
    return matching_sharpness(scores, expected, multilabel)
