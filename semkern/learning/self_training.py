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
from .mixture import Lesson
from .pool import Shares, members_of, shares_of
from .probabilities import fit_sharpness, matching_offsets, probabilities_of, softmax
from .seeds import best_of_each
from .svm import Solver, TrainingRows

ADOPTED_SHARES = (0.5, 0.7, 0.9)  # of each class's guesses, round by round
GUESS_WEIGHT = 0.15  # against a label's; a rare class's guesses get more, up to the next
MOST_GUESS_WEIGHT = 0.5
LEAST_POOL = 10  # fewer texts say nothing of their shares
# The share of the self-trained SVM in the result, and how stiffly its scores resist being centred,
# for a pool whose shares are unlike the labelled rows' and for one whose shares are like them.
SELF_TRAINED_SHARE, STIFFNESS = (0.5, 1.0), (0.05, 0.55)
DOUBTFUL_SCORE = -0.4  # with several labels a text, one that scores above this may well apply


def self_train(
    solver: Solver,
    labelled: TrainingRows,
    folds: Folds,
    first: Lesson,
    pool: np.ndarray,
    multilabel: bool,
) -> Lesson:
    """Improve on `first`, which was learnt from the `labelled` rows and any descriptions."""
    if len(labelled.rows) < 2:
        return first
    if len(pool) >= LEAST_POOL:
        pool = members_of(solver.features, labelled, pool, first.model.scores(pool).argmax(axis=1))
    if len(pool) < LEAST_POOL:
        return first

    held_rows, members = labelled.rows[folds.held], labelled.sides[folds.held] > 0
    sharpness = fit_sharpness(first.held_out, members, multilabel)
    sizes = (labelled.sides > 0).sum(axis=0) + 1
    scores, additions = first.model.scores(pool), first.model.additions(pool)
    errors = 1 - members[np.arange(len(members)), first.held_out.argmax(axis=1)].mean()
    shares = shares_of(softmax(sharpness * scores), sizes / sizes.sum(), errors)

    [solution] = first.model.solutions

    def with_guesses(scores: np.ndarray, share: float) -> TrainingRows:
        guessed = surest(pool, scores, sharpness, shares, share, multilabel)
        weights = guessed.weights * labelled.weights.mean()
        return first.examples.joined(guessed._replace(weights=weights))

    for share in ADOPTED_SHARES[:-1]:
        solution = solver.solve(with_guesses(scores, share), solution)
        scores = solution.scores(pool) + additions
    examples = with_guesses(scores, ADOPTED_SHARES[-1])
    solution, held_out = folds.solve(solver, examples, solution)

    held_out += first.model.additions(held_rows)
    new_sharpness = fit_sharpness(held_out, members, multilabel)
    totals = members.sum(axis=0)
    if multilabel or solver.member_costs.std():  # keep the favour that was shown on purpose
        totals = probabilities_of(sharpness * first.held_out, multilabel).sum(axis=0)
    stiffness = np.interp(shares.likeness, [0, 1], STIFFNESS)
    offsets = matching_offsets(new_sharpness * held_out, totals, multilabel, stiffness)
    offsets /= new_sharpness
    weight = float(np.interp(shares.likeness, [0, 1], SELF_TRAINED_SHARE))
    improved = replace(
        first.model, solutions={solution: 1.0}, offsets=first.model.offsets + offsets
    )
    return first._replace(model=first.model.toward(improved, weight), examples=examples)


def surest(
    pool: np.ndarray,
    scores: np.ndarray,
    sharpness: float,
    shares: Shares,
    share: float,
    multilabel: bool,
) -> TrainingRows:
    """Guesses in the pool's `shares`, and of those for each class, the surest `share`."""
    logits = sharpness * scores
    probabilities = softmax(
        logits + matching_offsets(logits, shares.of_class * len(pool), False, 0)
    )
    guesses, n_classes = probabilities.argmax(axis=1), scores.shape[1]
    chosen = best_of_each(guesses, probabilities.max(axis=1), share * np.bincount(guesses))
    if multilabel:
        chosen = chosen[scores[chosen, guesses[chosen]] > DOUBTFUL_SCORE]

    sides = np.full((len(chosen), n_classes), -1, np.int8)
    if multilabel:
        sides[scores[chosen] > DOUBTFUL_SCORE] = 0
        sides[scores[chosen] > 0] = 1
    sides[np.arange(len(chosen)), guesses[chosen]] = 1
    sizes = 1 + np.bincount(guesses[chosen], minlength=n_classes)
    weights = np.minimum(GUESS_WEIGHT * np.sqrt(sizes.mean() / sizes), MOST_GUESS_WEIGHT)
    return TrainingRows(pool[chosen], sides, weights[guesses[chosen]])
