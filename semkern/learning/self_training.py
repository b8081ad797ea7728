"""Training on the model's own surest guesses for unlabelled texts, without letting them hurt.

Three things go wrong with plain self-training, and each has its guard here. Foreign texts get
labels, so only the pool's likely members are used. A class that the pool lacks is handed texts
of other classes, so the guesses follow the pool's estimated shares. And a class that gains many
texts outscores one that gains none, so each class is centred again on held-out labelled rows.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .folds import Folds
from .mixture import Lesson, Mixture
from .pool import Shares, members_of, shares_of
from .probabilities import fit_sharpness, matching_offsets, softmax
from .selection import best_of_each
from .svm import Solver, TrainingRows

ADOPTED_SHARES = (0.5, 0.7, 0.9)  # of each class's guesses, round by round
GUESS_WEIGHT, MOST_GUESS_WEIGHT = 0.15, 0.5  # against a label's; a rare class's guesses get more
LEAST_POOL = 10  # fewer texts say nothing of their shares
# Each pair is for a pool whose shares are unlike the labelled rows', and for one like them.
SELF_TRAINED_SHARE = (0.5, 1.0)  # of the result, beside the model from the labels alone
STIFFNESS = (0.05, 0.55)  # with which the scores resist being centred, as that adds noise too
MULTILABEL_SHARE = 0.5  # a factor on the first pair: a guess may well lack some of its labels
ENOUGH_LABELS = 30  # in all. Fewer centre the classes badly, so the first pair shrinks with them


def self_train(
    solver: Solver,
    labelled: TrainingRows,
    folds: Folds,
    first: Lesson,
    pool: np.ndarray,
    multilabel: bool,
) -> Lesson:
    """Improve on `first`, which was learnt from the `labelled` rows and any descriptions."""
    if len(labelled.rows) < 2 or len(pool) < LEAST_POOL:
        return first
    pool = members_of(solver.features, labelled, pool, first.model.scores(pool).argmax(axis=1))
    if len(pool) < LEAST_POOL:
        return first

    members = labelled.sides[folds.held] > 0
    sharpness = fit_sharpness(first.held_out, members, multilabel=False)
    error_rate = 1 - members[np.arange(len(members)), first.held_out.argmax(axis=1)].mean()
    sizes, scores = (labelled.sides > 0).sum(axis=0) + 1, first.model.scores(pool)
    shares = shares_of(softmax(sharpness * scores), sizes / sizes.sum(), error_rate)

    def with_guesses(model: Mixture, share: float) -> TrainingRows:
        guessed = surest(pool, sharpness * model.scores(pool), shares, share, multilabel)
        weights = guessed.weights * labelled.weights.mean()
        return first.examples.joined(guessed._replace(weights=weights))

    model, [solution] = first.model, first.model.solutions
    for share in ADOPTED_SHARES[:-1]:
        solution = solver.solve(with_guesses(model, share), solution)
        model = replace(model, solutions={solution: 1.0})
    examples = with_guesses(model, ADOPTED_SHARES[-1])
    solution, held_out = folds.solve(solver, examples, solution)

    totals = members.sum(axis=0)
    if multilabel or solver.member_costs.std():  # keep the favour that was shown on purpose
        totals = softmax(sharpness * first.held_out).sum(axis=0)
    held_out += model.additions(labelled.rows[folds.held])
    offsets = model.offsets + centring(held_out, members, totals, shares.likeness)
    model = replace(model, solutions={solution: 1.0}, offsets=offsets)

    weight = float(np.interp(shares.likeness, [0, 1], SELF_TRAINED_SHARE))
    weight *= min(len(labelled.rows) / ENOUGH_LABELS, 1)
    model = first.model.toward(model, weight * MULTILABEL_SHARE if multilabel else weight)
    if multilabel:
        shift = as_many_labels(scores, model.scores(pool) - model.own_parts(pool))
        model = replace(model, offsets=model.offsets + shift)
    return first._replace(model=model, examples=examples)


def surest(
    pool: np.ndarray, logits: np.ndarray, shares: Shares, share: float, multilabel: bool
) -> TrainingRows:
    """Guesses in the pool's `shares`, and of those for each class, the surest `share`."""
    probabilities = softmax(logits + matching_offsets(logits, shares.of_class * len(pool), 0))
    guesses, n_classes = probabilities.argmax(axis=1), logits.shape[1]
    chosen = best_of_each(guesses, probabilities.max(axis=1), share * np.bincount(guesses))
    if multilabel:
        chosen = chosen[logits[chosen, guesses[chosen]] > 0]
    sizes = 1 + np.bincount(guesses[chosen], minlength=n_classes)
    weights = np.minimum(GUESS_WEIGHT * np.sqrt(sizes.mean() / sizes), MOST_GUESS_WEIGHT)
    labels = logits[chosen] > 0 if multilabel else guesses[chosen]
    return TrainingRows.of(pool[chosen], labels, n_classes, weights[guesses[chosen]])


def centring(
    held_out: np.ndarray, members: np.ndarray, totals: np.ndarray, likeness: float
) -> np.ndarray:
    """Offsets with which each class gets about its total of the held-out rows."""
    sharpness = fit_sharpness(held_out, members, multilabel=False)
    stiffness = float(np.interp(likeness, [0, 1], STIFFNESS))
    return matching_offsets(sharpness * held_out, totals, stiffness) / sharpness


def as_many_labels(before: np.ndarray, after: np.ndarray) -> float:
    """What to add to the scores `after`, for them to give as many labels as those `before`."""
    share = np.mean(before <= 0)
    return float(np.quantile(before, share) - np.quantile(after, share))
