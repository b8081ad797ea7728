"""How far to trust a model's answers, as measured on labelled rows that it never saw."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..core.state import State, fields_of
from .probabilities import (
    fit_sharpness,
    logit,
    probabilities_of,
    sigmoid,
    sureness,
    usual_sharpness,
)

# A text's nearness is its similarity to the texts of its class. These are the usual mean and
# spread, which count as so many rows beside those measured.
USUAL_NEARNESS, USUAL_SPREAD, USUAL_ROWS = 0.3, 0.12, 2
# Off-topic texts lie this many spreads below the mean, and are this common unless counted.
OFF_TOPIC_DEPTH, OFF_TOPIC_SHARE = 3.0, 0.02
# With descriptions alone: the sharpness as a share of the usual, and the rest of `Calibration`.
UNCHECKED_SHARPNESS, UNCHECKED_NEARNESS, UNCHECKED_SPREAD = 0.8, 0.5, 0.3
UNCHECKED_SLOPE_AND_SHIFT = 0.9, 0.1
NEARNESS_LOGIT = 0.35  # what a spread of nearness adds to the log-odds of being right
SLOPE_AND_SHIFT, THEIR_SPREADS = np.array([0.85, 0.1]), np.array([0.2, 0.3])  # see `Calibration`


class Chances(NamedTuple):
    """For each text: of each class, of being in any class at all, and of a right answer."""

    probabilities: np.ndarray
    belonging: np.ndarray
    confidence: np.ndarray
    standing: np.ndarray  # its nearness, in spreads above that of a usual member


@dataclass(frozen=True)
class Calibration:
    """`sharpness` turns scores into logits. `nearness` and `spread` are those of true members.

    For a text that is in some class, the log-odds of a right answer are `slope` times (those by
    its probabilities, plus a bonus for nearness), plus `shift`.
    """

    sharpness: float = 5.0
    nearness: float = 0.0
    spread: float = 1.0
    slope: float = 1.0
    shift: float = 0.0

    @classmethod
    def fit(
        cls,
        scores: np.ndarray,
        nearness: np.ndarray | None,
        members: np.ndarray,
        chosen: np.ndarray,
        multilabel: bool,
    ) -> Calibration:
        """From held-out rows by classes: scores, nearness, the true classes and the answers."""
        sharpness = fit_sharpness(scores, members, multilabel)
        mean, spread, to_best = 0.0, 1.0, np.zeros(len(scores))
        if nearness is not None:
            to_best = nearness[np.arange(len(scores)), scores.argmax(axis=1)]
            rows = len(scores) + USUAL_ROWS
            mean = (to_best.sum() + USUAL_ROWS * USUAL_NEARNESS) / rows
            spread = ((((to_best - mean) ** 2).sum() + USUAL_ROWS * USUAL_SPREAD**2) / rows) ** 0.5
        plain = cls(sharpness, float(mean), float(spread))
        _, odds = plain.clues(plain.probabilities(scores, multilabel), to_best, multilabel)
        slope, shift = fit_logistic(odds, (chosen == members).all(axis=1))
        return cls(sharpness, float(mean), float(spread), max(slope, 0.1), shift)

    @classmethod
    def usual(cls, n_classes: int, has_nearness: bool) -> Calibration:
        """For a model from descriptions alone, which no label can check."""
        sharpness = UNCHECKED_SHARPNESS * usual_sharpness(n_classes)
        if not has_nearness:
            return cls(sharpness)
        return cls(sharpness, UNCHECKED_NEARNESS, UNCHECKED_SPREAD, *UNCHECKED_SLOPE_AND_SHIFT)

    def state(self) -> dict[str, Any]:
        return fields_of(self)

    @classmethod
    def from_state(cls, state: State) -> Calibration:
        values = {name: state.value(name, float) for name in fields_of(cls())}
        for name, value in values.items():
            is_scale = name in ("sharpness", "spread")
            state.require(np.isfinite(value) and (value > 0 or not is_scale), name, "is invalid")
        return cls(**values)

    def probabilities(self, scores: np.ndarray, multilabel: bool) -> np.ndarray:
        return probabilities_of(self.sharpness * scores, multilabel)

    def clues(
        self, probabilities: np.ndarray, nearness: np.ndarray, multilabel: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """Nearness in spreads above the mean, and raw log-odds of being right."""
        right = sureness(probabilities, multilabel)
        standing = (nearness - self.nearness) / self.spread
        return standing, logit(right) + NEARNESS_LOGIT * standing

    def chances(
        self, scores: np.ndarray, nearness: np.ndarray, chosen: np.ndarray, multilabel: bool
    ) -> Chances:
        """`nearness` is each text's to its best class."""
        probabilities = self.probabilities(scores, multilabel)
        standing, odds = self.clues(probabilities, nearness, multilabel)
        # The log-ratio of two normal densities of one spread, OFF_TOPIC_DEPTH apart.
        evidence = OFF_TOPIC_DEPTH * (standing + OFF_TOPIC_DEPTH / 2)
        belonging = sigmoid(evidence + np.log((1 - OFF_TOPIC_SHARE) / OFF_TOPIC_SHARE))
        # A text with no label is rightly answered whether it is on topic or not.
        on_topic = np.where(chosen.any(axis=1), belonging, 1)
        confidence = on_topic * sigmoid(self.slope * odds + self.shift)
        return Chances(probabilities, belonging, confidence, standing)


def fit_logistic(odds: np.ndarray, is_right: np.ndarray) -> tuple[float, float]:
    """The slope and shift, by Newton's method, drawn toward their usual values."""
    inputs = np.column_stack([odds, np.ones(len(odds))])
    precision, values = THEIR_SPREADS**-2.0, np.array([0.0, 0.0])
    for _ in range(12):
        chances = sigmoid(inputs @ values)
        gradient = (is_right - chances) @ inputs - precision * (values - SLOPE_AND_SHIFT)
        curvature = (inputs.T * chances * (1 - chances)) @ inputs + np.diag(precision)
        values += np.linalg.solve(curvature, gradient)
    return float(values[0]), float(values[1])


def decide(scores: np.ndarray, multilabel: bool, at_least_one: bool) -> np.ndarray:
    """Texts by classes: whether the text gets that label."""
    chosen = scores > 0 if multilabel else np.zeros(scores.shape, bool)
    chosen[np.arange(len(scores)), scores.argmax(axis=1)] |= at_least_one
    return chosen
