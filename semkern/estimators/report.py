"""What a model's answers on held-out texts show, as small tables."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

Table = list[dict[str, Any]]

CONFIDENCE_BINS = 10
ANSWERED_SHARES = (1.0, 0.9, 0.8, 0.7, 0.6, 0.5, 0.25)


class Guess(NamedTuple):
    """A model's answer for a text that it was not trained on."""

    row: int
    fold: int
    truth: tuple[str, ...]
    predicted: tuple[str, ...]
    confidence: float  # for a model with no probabilities, anything that ranks its answers
    support: float = np.nan  # for `truth`, as `label_support` has it; NaN if the model cannot say

    @property
    def is_right(self) -> bool:
        return set(self.truth) == set(self.predicted)


def by_class(guesses: Sequence[Guess]) -> Table:
    """Precision, recall and F1 for each class that is true or predicted, the worst first."""
    true = Counter(label for guess in guesses for label in guess.truth)
    predicted = Counter(label for guess in guesses for label in guess.predicted)
    found = Counter(label for g in guesses for label in g.truth if label in g.predicted)
    table: Table = [
        {
            "label": label,
            "texts": true[label],
            "precision": ratio(found[label], predicted[label]),
            "recall": ratio(found[label], true[label]),
            "f1": ratio(2 * found[label], true[label] + predicted[label]),
        }
        for label in true | predicted
    ]
    return sorted(table, key=lambda row: (row["f1"], row["label"]))


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def totals(guesses: Sequence[Guess]) -> dict[str, Any]:
    """Accuracy, for which all of a text's labels must be right, and F1 over labels and classes."""
    found = sum(len(set(guess.truth) & set(guess.predicted)) for guess in guesses)
    named = sum(len(guess.truth) + len(guess.predicted) for guess in guesses)
    f1 = [row["f1"] for row in by_class(guesses)]
    return {
        "texts": len(guesses),
        "accuracy": ratio(sum(guess.is_right for guess in guesses), len(guesses)),
        "micro_f1": ratio(2 * found, named),
        "macro_f1": ratio(sum(f1), len(f1)),
    }


def by_fold(guesses: Sequence[Guess]) -> Table:
    folds: dict[int, list[Guess]] = {}
    for guess in guesses:
        folds.setdefault(guess.fold, []).append(guess)
    return [{"fold": fold, **totals(folds[fold])} for fold in sorted(folds)]


def fold_spread(guesses: Sequence[Guess]) -> float | None:
    """The standard deviation of accuracy over the folds, or None if there is only one."""
    accuracies = [row["accuracy"] for row in by_fold(guesses)]
    return float(np.std(accuracies, ddof=1)) if len(accuracies) > 1 else None


def accuracy_curve(confidence: np.ndarray, is_right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The confidences from the highest down, and the accuracy of the answers up to each."""
    surest_first = np.argsort(-confidence, kind="stable")
    answered = np.arange(1, len(confidence) + 1)
    return confidence[surest_first], np.cumsum(is_right[surest_first]) / answered


def by_share_answered(guesses: Sequence[Guess]) -> Table:
    """How accurate the model is if it answers only the texts that it is surest of."""
    confidence, accuracy = accuracy_curve(*confidence_and_rightness(guesses))
    counts = [max(round(share * len(guesses)), 1) for share in ANSWERED_SHARES]
    return [
        {
            "answered": share,
            "texts": count,
            "least_confidence": float(confidence[count - 1]),
            "accuracy": float(accuracy[count - 1]),
        }
        for share, count in zip(ANSWERED_SHARES, counts, strict=True)
    ]


def confidence_and_rightness(guesses: Sequence[Guess]) -> tuple[np.ndarray, np.ndarray]:
    return np.array([g.confidence for g in guesses]), np.array([g.is_right for g in guesses])


class Reliability(NamedTuple):
    """For each bin of confidence that has texts: their number, mean confidence and accuracy."""

    texts: np.ndarray
    confidence: np.ndarray
    accuracy: np.ndarray

    @property
    def error(self) -> float:
        """The calibration error: the mean gap between confidence and accuracy."""
        return float(np.average(abs(self.confidence - self.accuracy), weights=self.texts))


def reliability(confidence: np.ndarray, is_right: np.ndarray) -> Reliability:
    bins = np.minimum(confidence * CONFIDENCE_BINS, CONFIDENCE_BINS - 1).astype(int)
    _, bins, texts = np.unique(bins, return_inverse=True, return_counts=True)
    return Reliability(
        texts, np.bincount(bins, confidence) / texts, np.bincount(bins, is_right) / texts
    )


def confusions(guesses: Sequence[Guess]) -> Table:
    """Each missed label with what was wrongly given in its place, the commonest first.

    None stands for no label, which only a model of several labels a text can miss or give.
    """
    true = Counter(label for guess in guesses for label in guess.truth)
    pairs: Counter[tuple[str | None, str | None]] = Counter()
    for guess in guesses:
        if not guess.is_right:
            missed: list[Any] = [label for label in guess.truth if label not in guess.predicted]
            extra: list[Any] = [label for label in guess.predicted if label not in guess.truth]
            pairs.update((one, other) for one in missed or [None] for other in extra or [None])
    return [
        {
            "label": label,
            "mistaken_for": other,
            "texts": count,
            "share_of_label": None if label is None else count / true[label],
        }
        for (label, other), count in pairs.most_common()
    ]


def disputed(guesses: Sequence[Guess]) -> list[Guess]:
    """The texts whose labels the model disputes, from the least supported label up."""
    wrong = [g for g in guesses if not g.is_right and not np.isnan(g.support)]
    return sorted(wrong, key=lambda guess: guess.support)
