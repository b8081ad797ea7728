"""Which texts to label next."""

from __future__ import annotations

import numpy as np

from ..kernels.settings import KernelSettings
from ..kernels.space import FeatureSpace
from ..learning.selection import CANDIDATES, most_doubtful, varied
from ..lexicon import bundled_lexicon
from .model import Answers, Classifier
from .training import informative

FIRST_SAMPLE = 5000  # texts to choose among, when no model tells which are doubtful
SPARSE_FEATURES = 1024  # that stand for texts where the kernel has no dense ones


def suggest(
    classifier: Classifier, texts: list[str], answers: Answers, n: int, among: np.ndarray
) -> np.ndarray:
    """The places of at most `n` texts from `among`: doubtful, on topic, and unlike each other."""
    places = distinct(texts, among)
    with_evidence = places[answers.has_evidence[places]]
    order = most_doubtful(
        answers.scores[with_evidence], answers.belonging[with_evidence], classifier.multilabel
    )
    candidates = with_evidence[order[: CANDIDATES * n]]
    chosen = spread_over(classifier.space, texts, candidates, n)
    return np.append(chosen, np.setdiff1d(places, with_evidence))[:n]


def suggest_first(settings: KernelSettings, texts: list[str], n: int) -> np.ndarray:
    """Before there is a model: texts that are typical of as many kinds as there are to label."""
    places = distinct(texts, np.arange(len(texts)))
    if len(places) <= n:
        return places
    places = np.random.default_rng(0).permutation(places)[: max(FIRST_SAMPLE, CANDIDATES * n)]
    space, batch = FeatureSpace.fit(bundled_lexicon(), settings, [texts[i] for i in places])
    useful = places[informative(batch, np.arange(len(places)))]
    return np.append(spread_over(space, texts, useful, n), np.setdiff1d(places, useful))[:n]


def distinct(texts: list[str], places: np.ndarray) -> np.ndarray:
    """The first of each text, whatever its case, spaces and last stop. Blank ones are left out."""
    first: dict[str, int] = {}
    for place in places.tolist():
        first.setdefault(" ".join(texts[place].casefold().split()).rstrip(".!? "), place)
    first.pop("", None)
    return np.fromiter(first.values(), np.int64, len(first))


def spread_over(space: FeatureSpace, texts: list[str], places: np.ndarray, n: int) -> np.ndarray:
    if len(places) <= n:
        return places
    embedded = space.blend.embed(space.batch([texts[i] for i in places]))
    vectors = embedded.dense
    if not vectors.shape[1]:
        commonest = np.argsort(-(embedded.sparse != 0).sum(axis=0), kind="stable")
        vectors = embedded.sparse[:, commonest[:SPARSE_FEATURES]].toarray()
    return places[varied(vectors, n)]
