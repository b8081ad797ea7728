"""From weights to labels in order."""

from __future__ import annotations

from typing import Any

import numpy as np

Ranking = list[tuple[Any, float]]

FEW = 8  # for up to this many columns, finding the largest again and again beats sorting


def best_columns(weights: np.ndarray, most: int | None) -> np.ndarray:
    """Each row's columns by falling weight, with ties in column order."""
    if most is None or most > min(weights.shape[1], FEW):
        return np.argsort(-weights, kind="stable")[:, :most]
    left, best = weights.copy(), np.empty((len(weights), most), int)
    for place in range(most):
        best[:, place] = left.argmax(axis=1)
        left[np.arange(len(left)), best[:, place]] = -np.inf
    return best
