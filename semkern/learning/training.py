"""From labelled rows, unlabelled rows and a prior, to a linear model and the trust it deserves."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .calibration import Calibration, decide
from .clearest import choose_seeds, familiarity
from .features import Features
from .folds import ENOUGH_ROWS, Folds
from .mixture import Lesson, Mixture
from .nearness import class_centres
from .prior import Prior, trust_in
from .probabilities import matching_sharpness, sureness
from .self_training import self_train
from .svm import Solver, TrainingRows

# The prior's weight with no labels, and with some. That halves at so many labels a class.
PRIOR_ALONE, PRIOR_BESIDE_LABELS, PRIOR_FADES = 5.0, 1.1, 50
# How far `head_start` levels the classes, and the labels a class at which that halves.
LEVELLING, LEVELLING_FADES = 0.85, 30
ROWS_ALONE = 0.25  # the weight of a description as a row, which alone says less than the prior
SEEDING_POOL = 5  # texts a class: with fewer, seeds are no better than the prior that chose them
JUDGING_ROWS = 3000  # enough to judge the prior or the sharpness by
ERRORS_MENDED = 0.08  # by self-training, on most corpora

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
    if len(labelled.rows):
        last = self_train(solver, labelled, folds, first, pool, multilabel)
    else:
        last = seeded_lesson(solver, first, pool, prior, goal)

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
    sharpness = carried_sharpness(calibration.sharpness, first, last, multilabel)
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


def carried_sharpness(sharpness: float, first: Lesson, last: Lesson, multilabel: bool) -> float:
    """Self-training makes scores larger whether or not it makes them better.

    So the last model is made hardly surer of the guessed rows than the first was, each scoring
    them as if they were new.
    """
    guessed = np.setdiff1d(last.examples.rows, first.examples.rows)
    if not len(guessed):
        return sharpness
    guessed = guessed[:: len(guessed) // JUDGING_ROWS + 1]
    before = sureness(sharpness * first.model.scores(guessed), multilabel).mean()
    scores = last.model.scores(guessed) - last.model.own_parts(guessed)
    return matching_sharpness(scores, before + ERRORS_MENDED * (1 - before), multilabel)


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
    are_seeds: bool = False,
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
    strength = trust * (PRIOR_ALONE if are_seeds else prior_strength(sizes))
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


def seeded_lesson(
    solver: Solver, first: Lesson, pool: np.ndarray, prior: Prior, goal: Goal
) -> Lesson:
    """Improve on `first`, which is from the prior alone, as if the pool's seeds were labelled."""
    if prior.membership is not None:
        pool = pool[prior.membership[pool] > 0.5]
    if len(pool) < SEEDING_POOL * len(first.model.offsets):
        return first
    seeds, trust = choose_seeds(pool, first.model.scores(pool))
    if prior.membership is None:
        trust *= familiarity(prior.scores(pool))
    folds, rest = Folds.split(seeds.sides), np.setdiff1d(pool, seeds.rows)
    seeded = first_lesson(solver, seeds, folds, prior, goal, are_seeds=True)
    seeded = self_train(solver, seeds, folds, seeded, rest, goal.multilabel)
    return first._replace(model=first.model.toward(seeded.model, trust), examples=seeded.examples)


def leniency(labelled: TrainingRows) -> np.ndarray:
    members = labelled.sides > 0
    share = labelled.weights @ members / max(labelled.weights.sum(), 1e-30)
    return LENIENCY * np.maximum(1 - 2 * share, 0) * RARE / (RARE + members.sum(axis=0))
