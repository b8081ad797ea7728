"""Scores to probabilities: among the classes, or for each label by itself."""

from __future__ import annotations

import numpy as np

WRONG_LABELS = 0.005  # the share of labels that are taken to be slips
SHARPNESS_OF_TWO, SHARPNESS_GROWTH = 2.8, 1.3  # see `usual_sharpness`
SHARPNESS_SPREAD = 0.5  # of its logarithm about `usual_sharpness`, among corpora
SHARPNESS_FACTORS = np.exp(np.linspace(-1.5, 1.5, 21))


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)  # never overflows


def logit(probabilities: np.ndarray) -> np.ndarray:
    bounded = np.clip(probabilities, 1e-6, 1 - 1e-6)
    return np.log(bounded / (1 - bounded))


def probabilities_of(logits: np.ndarray, multilabel: bool) -> np.ndarray:
    return sigmoid(logits) if multilabel else softmax(logits)


def evenness(amounts: np.ndarray) -> float:
    """The effective number of classes with these amounts, as a share of all. 0 if none has any."""
    shares = amounts[amounts > 0] / amounts.sum()
    return float(np.exp(-shares @ np.log(shares))) / len(amounts) if len(shares) else 0


def log_likelihood(logits: np.ndarray, members: np.ndarray, multilabel: bool) -> float:
    """Of the true classes, which `members` marks. A few wrong labels cannot dominate it."""
    probabilities = probabilities_of(logits, multilabel)
    if multilabel:
        right = np.where(members, probabilities, 1 - probabilities)
    else:
        right = probabilities[members]
    return float(np.log(right + WRONG_LABELS / members.shape[1]).sum())


def usual_sharpness(n_classes: int) -> float:
    """What scores are multiplied by to give logits, on most corpora. More rivals need more."""
    return SHARPNESS_OF_TWO + SHARPNESS_GROWTH * float(np.log(n_classes / 2))


def fit_sharpness(scores: np.ndarray, members: np.ndarray, multilabel: bool) -> float:
    """The factor that turns held-out scores into honest logits. Few rows move it little."""
    tried = usual_sharpness(members.shape[1]) * SHARPNESS_FACTORS
    fits = np.array([log_likelihood(float(s) * scores, members, multilabel) for s in tried])
    fits -= (np.log(SHARPNESS_FACTORS) / SHARPNESS_SPREAD) ** 2 / 2
    return float(softmax(fits[None])[0] @ tried)


def sureness(probabilities: np.ndarray, multilabel: bool) -> np.ndarray:
    """Each row's chance that its likeliest answer is right."""
    if multilabel:
        return np.maximum(probabilities, 1 - probabilities).prod(axis=1)
    return probabilities.max(axis=1)


def mean_sureness(logits: np.ndarray, multilabel: bool) -> float:
    return float(sureness(probabilities_of(logits, multilabel), multilabel).mean())


def matching_sharpness(scores: np.ndarray, wanted: float, multilabel: bool) -> float:
    """The factor that makes these scores so sure on average, by bisection."""
    low, high = 0.05, 50.0
    for _ in range(12):
        middle = (low * high) ** 0.5
        is_low = mean_sureness(middle * scores, multilabel) < wanted
        low, high = (middle, high) if is_low else (low, middle)
    return middle


def matching_offsets(logits: np.ndarray, totals: np.ndarray, stiffness: float) -> np.ndarray:
    """What to add to each class's logits so that its probabilities sum to about its total.

    `stiffness` holds the offsets near 0: at 1, they go half of the way.
    """
    offsets = np.zeros(logits.shape[1], np.float32)
    for _ in range(20):
        found = softmax(logits + offsets).sum(axis=0)
        offsets += (np.log((totals + 1) / (found + 1)) - stiffness * offsets) / (1 + stiffness)
    return offsets
