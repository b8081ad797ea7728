"""Classes' names and descriptions, as knowledge of what their texts are like."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.checks import as_strings
from ..learning.features import Features
from ..learning.prior import Prior
from ..learning.svm import TrainingRows, weighted_sums

# Between a name's words: punctuation but for "C++" and "C#", or a change to upper case.
NAME_BREAK = re.compile(r"[_./\\|:-]+|(?<=\w[a-z])(?=[A-Z][a-z])")
WORD = re.compile(r"[^\W\d_]{2}|[^\x00-\x7f]|[A-Za-z][+#]")  # which "7", "A" and "T1" lack

# Some descriptions are like every text. Their likeness to the other descriptions shows which, but
# overstates it, as all are phrased alike.
LIKENESS_OF_OTHERS = 0.3


class Likeness(NamedTuple):
    """A text's prior scores are its dense features @ `weights`, less `usual`."""

    prior: Prior
    weights: np.ndarray
    usual: np.ndarray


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
    """How like each class's descriptions a text is, beyond what is usual for any text."""
    members = descriptions.sides > 0
    sizes = members.sum(axis=0)
    means = weighted_sums(features.dense_only(), descriptions.rows, members / np.maximum(sizes, 1))
    to_others = (means.scores(descriptions.rows) * ~members).sum(axis=0)
    usual = LIKENESS_OF_OTHERS * to_others / np.maximum(len(members) - sizes, 1)
    prior = Prior(lambda rows: means.scores(rows) - usual, descriptions)
    return Likeness(prior, means.coef(), usual)
