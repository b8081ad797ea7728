"""From weights to labels in order, and to how sure the first is."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ..learning.probabilities import sigmoid

Ranking = list[tuple[Any, float]]

FEW = 8  # for up to this many columns, finding the largest again and again beats sorting

# The log-odds that the best label is right: a constant, the factors of the root of the runner-up's
# share beside its own and of the log of the text's total weight, and what is added if the classes
# are all domains. They are from a logistic regression on training rows of five corpora, before and
# after `fit`, with one text in thirteen from another corpus.
BASE_LOG_ODDS, BY_RUNNER_UP, BY_TOTAL, BY_DOMAINS = 2.0, -2.9, 0.8, 1.1


class Verdicts(NamedTuple):
    """A row for each text. `best` and `runner_up` are columns, or -1 if none has any weight."""

    weights: np.ndarray
    probabilities: np.ndarray  # the weights as shares that sum to 1; even if there are none
    confidence: np.ndarray  # the chance that `best` is right
    best: np.ndarray
    runner_up: np.ndarray
    has_evidence: np.ndarray

    @classmethod
    def of(cls, weights: np.ndarray, by_domains: bool) -> Verdicts:
        totals = weights.sum(axis=1)
        has_evidence = totals > 0
        filled = np.where(has_evidence[:, None], weights, 1)
        shares = filled / filled.sum(axis=1, keepdims=True)
        padded = np.pad(shares * has_evidence[:, None], [(0, 0), (0, 1)])  # for a single class
        columns = best_columns(padded, 2)
        first, second = np.take_along_axis(padded, columns, axis=1).T
        closeness = np.sqrt(second / np.where(has_evidence, first, 1))
        base = BASE_LOG_ODDS + BY_DOMAINS * by_domains
        confidence = sigmoid(base + BY_RUNNER_UP * closeness + BY_TOTAL * np.log(totals + 1e-4))
        best, runner_up = np.where([first > 0, second > 0], columns.T, -1)
        return cls(weights, shares, confidence * has_evidence, best, runner_up, has_evidence)


def best_columns(weights: np.ndarray, most: int | None) -> np.ndarray:
    """Each row's columns by falling weight, with ties in column order."""
    if most is None or most > min(weights.shape[1], FEW):
        return np.argsort(-weights, kind="stable")[:, :most]
    left, best = weights.copy(), np.empty((len(weights), most), int)
    for place in range(most):
        best[:, place] = left.argmax(axis=1)
        left[np.arange(len(left)), best[:, place]] = -np.inf
    return best
