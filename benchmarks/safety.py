"""Can unlabelled texts or class names hurt? The change in accuracy that each kind brings."""

import argparse
from collections import defaultdict
from typing import Any

import numpy as np

from semkern import SemanticSVC

from .corpora import print_table
from .protocol import CORPORA, POOLS, pool, task

SIZES = (3, 10)


def pool_changes(corpus: str, size: int, seed: int, options: Any) -> dict[str, float]:
    rows = task(corpus, options.tuning)
    rows = rows.numbered() if options.numbered else rows
    drawn = rows.draw(size, seed)
    rest = np.delete(rows.texts, drawn), np.delete(rows.labels, drawn)

    def accuracy(unlabeled: list[str]) -> float:
        model = SemanticSVC().fit(rows.texts[drawn], rows.labels[drawn], unlabeled=unlabeled)
        return 100 * model.score(rows.test_texts, rows.test_labels)

    alone = accuracy([])
    return {kind: accuracy(pool(kind, corpus, *rest, seed)) - alone for kind in POOLS}


def name_changes(corpus: str, size: int, seed: int, options: Any) -> dict[str, float]:
    """Against numbers. Neighbours in the alphabet are often related, so harder to tell apart."""
    names, rows = np.unique(task(corpus).labels), task(corpus, options.tuning).numbered()
    drawn, shuffled = rows.draw(size, seed), np.random.default_rng(seed).permutation(len(names))

    def accuracy(labels: np.ndarray) -> float:
        model = SemanticSVC().fit(rows.texts[drawn], labels[rows.labels[drawn]])
        return 100 * model.score(rows.test_texts, labels[rows.test_labels])

    kinds = {
        "right": names,
        "swapped at random": names[np.roll(shuffled, 1)[shuffled.argsort()]],
        "swapped with a neighbour": np.roll(names, 1),
        "meaningless": np.array([f"group {i:02d}" for i in range(len(names))]),
    }
    numbered = accuracy(np.arange(len(names)))
    return {f"{kind}, {size} labels": accuracy(labels) - numbered for kind, labels in kinds.items()}


def report(title: str, changes_for: Any, options: Any) -> None:
    found: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for corpus in CORPORA:
        for size in SIZES:
            for seed in range(options.draws):
                for kind, change in changes_for(corpus, size, seed, options).items():
                    found[kind][corpus].append(change)
    rows = []
    for kind, by_corpus in found.items():
        changes = np.array(list(by_corpus.values()))
        rows.append([kind, *changes.mean(axis=1), changes.mean(), changes.min()])
    print_table(title, ["", *CORPORA, "mean", "worst draw"], rows, 1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--tuning", action="store_true", help="test on training rows")
    parser.add_argument("--numbered", action="store_true", help="give the pools no class names")
    options = parser.parse_args()
    report("Pools, against no pool", pool_changes, options)
    if not options.numbered:
        report("Names, against numbers", name_changes, options)
