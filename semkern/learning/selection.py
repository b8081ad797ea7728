"""Picking rows: the best of each class, those worth labelling, and labels that may be wrong."""

from __future__ import annotations

import warnings

import numpy as np

CANDIDATES = 5  # for each text to suggest: the most doubtful are shortlisted, and then varied
CAUTION = 1.4  # standard errors, by which an expected accuracy must clear the one asked for
ROWS_ASSUMED = 10  # what the calibration's usual values are worth, beside the labelled rows


def best_of_each(classes: np.ndarray, merit: np.ndarray, quota: int | np.ndarray) -> np.ndarray:
    """The places of each class's best rows, by class and then from the best.

    `quota` is the most to take of a class: one number, or one for each class up to the last seen.
    """
    order = np.lexsort((-merit, classes))
    sizes = np.bincount(classes)
    ranks = np.arange(1, len(order) + 1) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return order[ranks <= np.repeat(np.broadcast_to(quota, sizes.shape), sizes)]


def most_doubtful(scores: np.ndarray, belonging: np.ndarray, multilabel: bool) -> np.ndarray:
    """All the rows, those nearest to a change of answer first, and those off topic last."""
    if multilabel:
        margins = abs(scores).min(axis=1)
    else:
        margins = np.diff(np.partition(scores, -2)[:, -2:])[:, 0]
    return np.lexsort((margins, belonging < 0.5))


def surest_at(confidence: np.ndarray, accuracy: float, labelled: int) -> np.ndarray:
    """The places of the most rows that can be relied on to be right at this rate.

    The confidence was calibrated on so many `labelled` rows, so their mean must clear the rate by
    a margin. None is more likely wrong than right, unless the rate asks for no more.
    """
    order = np.argsort(-confidence, kind="stable")
    expected = np.cumsum(confidence[order]) / np.arange(1, len(order) + 1)
    share = np.arange(1, len(order) + 1) / max(len(order), 1)
    error = np.sqrt(expected * (1 - expected) / (share * labelled + ROWS_ASSUMED))
    return order[
        (expected - CAUTION * error >= accuracy) & (confidence[order] >= min(accuracy, 0.5))
    ]


def varied(vectors: np.ndarray, n: int) -> np.ndarray:
    """The places of `n` rows that stand for all of them, those for the most rows first.

    Each is the row nearest to the centre of a cluster by k-means.
    """
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    if n >= len(vectors) or not vectors.size:
        return np.arange(min(n, len(vectors)))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # fewer distinct rows than clusters
        clusters = KMeans(n, n_init=1, max_iter=20, random_state=0).fit(vectors)
    labels = clusters.labels_
    distances = np.linalg.norm(vectors - clusters.cluster_centers_[labels], axis=1)
    nearest_first = np.argsort(distances, kind="stable")
    central = nearest_first[np.unique(labels[nearest_first], return_index=True)[1]]
    central = central[np.argsort(-np.bincount(labels)[labels[central]], kind="stable")]
    return np.append(central, np.setdiff1d(np.arange(len(vectors)), central))[:n]


def label_support(probabilities: np.ndarray, members: np.ndarray, multilabel: bool) -> np.ndarray:
    """For each labelled row, how likely its labels are by held-out probabilities, from 0 to 1.

    With one label it is that label's probability against the likeliest other's, so 0.5 is a tie.
    With several it is the probability of the row's least likely cell. The lowest are suspect.
    """
    if multilabel:
        return np.where(members, probabilities, 1 - probabilities).min(axis=1)
    own, rival = probabilities[members], np.where(members, 0, probabilities).max(axis=1)
    return own / (own + rival)
