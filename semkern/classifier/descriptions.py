"""Classes' names and descriptions, as knowledge of what their texts are like."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.blas import one_blas_thread
from ..core.checks import as_strings
from ..learning.features import Features
from ..learning.linear import weighted_sums
from ..learning.prior import Prior
from ..learning.svm import TrainingRows
from ..lexicon.vectors import unit

# Between a name's words: punctuation but for "C++" and "C#", or a change to upper case.
NAME_BREAK = re.compile(r"[_./\\|:-]+|(?<=\w[a-z])(?=[A-Z][a-z])")
WORD = re.compile(r"[^\W\d_]{2}|[^\x00-\x7f]|[A-Za-z][+#]")  # which "7", "A" and "T1" lack

RIDGE, RIDGE_GROWTH = 2.0, 0.025  # see `contrasted`; it grows with the number of classes


class Likeness(NamedTuple):
    """A text's prior scores are its dense features @ `weights`."""

    prior: Prior
    weights: np.ndarray


def name_as_text(label: Any) -> list[str]:
    """What a label says of its class, if anything.

    >>> [name_as_text(label) for label in ("card_arrival", "PlayMusic", "T1", 3)]
    [['card arrival'], ['Play Music'], [], []]
    """
    if not (isinstance(label, str) and WORD.search(label)):
        return []
    return [" ".join(NAME_BREAK.sub(" ", label).split())]


def described_classes(descriptions: Any) -> list[Any]:
    """Check the parameter `descriptions`, and list the classes that it adds."""
    if isinstance(descriptions, Mapping):
        return list(descriptions)
    if not (descriptions is None or (isinstance(descriptions, str) and descriptions == "labels")):
        raise ValueError(
            'descriptions must be "labels", None, or a dict from classes to texts, '
            f"not {descriptions!r:.60}"
        )
    return []


def description_texts(classes: Sequence[Any], descriptions: Any) -> list[list[str]]:
    """For each class, the texts that `descriptions` gives it, or else its name."""
    if descriptions is None:
        return [[] for _ in classes]
    given = descriptions if isinstance(descriptions, Mapping) else {}
    found = []
    for label in classes:
        texts = given.get(label)
        texts = [texts] if isinstance(texts, str) else () if texts is None else texts
        texts = as_strings(texts, f"descriptions[{label!r}]")
        found.append(
            [text for text in texts if text.strip() and text != label] or name_as_text(label)
        )
    return found


def likeness_to(features: Features, descriptions: TrainingRows) -> Likeness:
    """How like each class's descriptions a text is, by the dense features."""
    members = descriptions.sides > 0
    amounts = members / np.maximum(members.sum(axis=0, dtype=np.float32), 1)
    means = weighted_sums(features.dense_only(), descriptions.rows, amounts).coef().T
    weights = contrasted(means).T
    return Likeness(Prior(lambda rows: features.dense_times(rows, weights), descriptions), weights)


@one_blas_thread()
def contrasted(vectors: np.ndarray) -> np.ndarray:
    """The classes' descriptions, a row each, with less of what many of them share.

    Among "alarm set" and "alarm remove", "alarm" tells little. Each row becomes the ridge
    regression that picks its class out from the others, and all are made as long as the longest.
    """
    length = np.linalg.norm(vectors, axis=1).max()
    if not length:
        return vectors
    left, values, right = np.linalg.svd(unit(vectors.astype(np.float64)), full_matrices=False)
    ridge = RIDGE + RIDGE_GROWTH * len(vectors)
    picks = unit(left * (values / (values**2 + ridge)) @ right)
    return (length * picks * vectors.any(axis=1, keepdims=True)).astype(np.float32)
