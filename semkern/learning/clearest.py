"""With no labels at all: the pool's clearest texts of each class stand in for labelled ones."""

from __future__ import annotations

import numpy as np

from .folds import Folds
from .mixture import Lesson, Mixture
from .prior import Prior
from .probabilities import evenness, softmax
from .selection import best_of_each
from .self_training import self_train
from .supervised import Goal, first_lesson
from .svm import Solver, TrainingRows

TEXTS_A_CLASS = 5  # with fewer, stand-ins are no better than the prior that chose them
FEWEST_STAND_INS, MOST_STAND_INS = 2, 15  # of a class
STAND_IN_SHARE = 0.25  # of the texts that a class would have if all had as many
SHARES_SHARPNESS = 8.0  # for guessing the pool's shares

# Nothing can check the stand-ins, and those of a class that the pool lacks are wrong. So a model
# from them counts for little where the pool seems to have few of the classes, and never for all.
UNEVEN, EVEN = 0.45, 0.75  # the effective number of classes in the pool, as a share of all
LEAST_TRUST, MOST_TRUST = 0.2, 0.7
# A pool on other subjects has wrong stand-ins too. These are its usual text's best prior score.
UNFAMILIAR, FAMILIAR, UNFAMILIAR_TRUST = 0.075, 0.105, 0.2
MOST_AGREEMENT = 0.98  # the two models that agree share their features, and so some errors


def learn_from_clearest(
    solver: Solver, first: Lesson, pool: np.ndarray, prior: Prior, goal: Goal
) -> Lesson:
    """Improve on `first`, which is from the prior alone."""
    if prior.membership is not None:
        pool = pool[prior.membership[pool] > 0.5]
    if len(pool) < TEXTS_A_CLASS * len(first.model.offsets):
        return first
    scores = first.model.scores(pool)
    shares = softmax(SHARES_SHARPNESS * scores).mean(axis=0)
    trust = float(np.interp(evenness(shares), [UNEVEN, EVEN], [LEAST_TRUST, MOST_TRUST]))
    if prior.membership is None:
        usual = np.median(prior.scores(pool).max(axis=1))
        trust *= float(np.interp(usual, [UNFAMILIAR, FAMILIAR], [UNFAMILIAR_TRUST, 1]))

    stand_ins = clearest(pool, scores)
    folds, rest = Folds.split(stand_ins.sides), np.setdiff1d(pool, stand_ins.rows)
    lesson = first_lesson(solver, stand_ins, folds, prior, goal, are_stand_ins=True)
    lesson = self_train(solver, stand_ins, folds, lesson, rest, goal.multilabel)
    estimate = min(agreement(lesson.model, rest), MOST_AGREEMENT), trust / MOST_TRUST
    model = first.model.toward(lesson.model, trust)
    return Lesson(model, lesson.examples, first.held_out, estimate)


def clearest(pool: np.ndarray, scores: np.ndarray) -> TrainingRows:
    """For each class, the rows that score high for it, and far above any other class."""
    n_texts, n_classes = scores.shape
    centred = less_median(scores)
    second, best = np.partition(centred, -2)[:, -2:].T
    guesses = centred.argmax(axis=1)
    count = int(np.clip(STAND_IN_SHARE * n_texts / n_classes, FEWEST_STAND_INS, MOST_STAND_INS))
    chosen = best_of_each(guesses, best + (best - second), count)
    return TrainingRows.of(pool[chosen], guesses[chosen], n_classes)


def less_median(scores: np.ndarray) -> np.ndarray:
    """Some classes score high on every text. The median measures that, also for a common class."""
    return scores - np.median(scores, axis=0)


def agreement(model: Mixture, rows: np.ndarray) -> float:
    """How often the SVMs alone pick the prior's class, which is about how often both are right."""
    learnt = model.scores(rows) - model.own_parts(rows) - model.additions(rows)
    by_prior = less_median(model.prior(rows)).argmax(axis=1)
    return float(np.mean((learnt - learnt.mean(axis=0)).argmax(axis=1) == by_prior))
