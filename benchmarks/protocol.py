"""The few-label tasks that the accuracy benchmarks share.

A task has the rows with one label, the classes with 20 training rows or more, and 1,000 random test
rows. All tuning takes those 1,000 rows from the training split instead.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from .corpora import single_label

CORPORA = ["20news", "reuters", "agnews", "banking77", "hwu64", "tweets"]
POOLS = ["good", "skewed", "narrow", "foreign", "half", "junk"]
POOL_SIZE = 1200
LEAST_ROWS, TEST_ROWS = 20, 1000


class Task(NamedTuple):
    texts: np.ndarray
    labels: np.ndarray
    test_texts: np.ndarray
    test_labels: np.ndarray

    def numbered(self) -> "Task":
        classes, labels = np.unique(self.labels, return_inverse=True)
        return self._replace(labels=labels, test_labels=classes.searchsorted(self.test_labels))

    def draw(self, size: int | None, seed: int) -> np.ndarray:
        """`size` training rows of each class. A smaller draw is part of a larger one."""
        rng = np.random.default_rng(seed)
        by_class = (np.flatnonzero(self.labels == label) for label in np.unique(self.labels))
        return np.concatenate([rng.permutation(rows)[:size] for rows in by_class])


@cache
def task(corpus: str, tuning: bool = False) -> Task:
    texts, labels = single_label(corpus, "train")
    names, counts = np.unique(labels, return_counts=True)
    common = np.isin(labels, names[counts >= LEAST_ROWS])
    texts, labels = texts[common], labels[common]
    test_texts, answers = (texts, labels) if tuning else single_label(corpus, "test")
    rows = np.random.default_rng(0).permutation(np.flatnonzero(np.isin(answers, labels)))
    rows = rows[:TEST_ROWS]
    kept = np.setdiff1d(np.arange(len(labels)), rows if tuning else [])
    return Task(texts[kept], labels[kept], test_texts[rows], answers[rows])


def foreign_texts(corpus: str, size: int, seed: int) -> np.ndarray:
    """Training texts of another corpus, which changes with the seed."""
    others = [name for name in CORPORA if name != corpus]
    start = CORPORA.index(corpus) if corpus in CORPORA else 0
    texts = task(others[(start + 2 * seed) % len(others)]).texts
    return np.random.default_rng(seed).permutation(texts)[:size]


def pool(kind: str, corpus: str, texts: np.ndarray, labels: np.ndarray, seed: int) -> list[str]:
    """Unlabelled texts of one of the kinds in POOLS, from the corpus's unused training rows."""
    rng = np.random.default_rng(seed)
    classes = rng.permutation(np.unique(labels))
    by_class = [rng.permutation(texts[labels == label]) for label in classes]
    good = rng.permutation(texts)[:POOL_SIZE]
    if kind == "skewed":
        shares = np.arange(1, len(classes) + 1) ** -1.5
        sizes = np.rint(POOL_SIZE * shares / shares.sum()).astype(int)
        return [text for rows, size in zip(by_class, sizes, strict=True) for text in rows[:size]]
    if kind == "narrow":
        quarter = np.concatenate(by_class[: max(len(classes) // 4, 1)])
        return list(rng.permutation(quarter)[:POOL_SIZE])
    if kind == "foreign":
        return list(foreign_texts(corpus, POOL_SIZE, seed))
    if kind == "half":
        return [*good[: POOL_SIZE // 2], *foreign_texts(corpus, POOL_SIZE // 2, seed)]
    if kind == "junk":
        words = rng.choice(list("abcdefghijklmnopqrstuvwxyz"), (POOL_SIZE, 8, 6))
        gibberish = [" ".join(map("".join, text)) for text in words]
        return [gibberish, [good[0]] * POOL_SIZE, [""] * POOL_SIZE][seed % 3]
    return list(good)
