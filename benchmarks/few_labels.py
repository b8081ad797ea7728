"""Accuracy with few labels: the table, the learning curves, and the blend's ablation.

Rows with one label, classes with 20 training rows or more, three draws, 1,000 random test rows.
The ablation, like all tuning, takes its 1,000 rows from the training split instead.
"""

import argparse
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from semkern import SemanticSVC
from semkern.kernels import BLEND

from .corpora import print_table, single_label
from .peers import ENCODERS, HAS_NEURAL, embedding_svm, tfidf

CORPORA = ["20news", "reuters", "agnews", "banking77"]
SIZES = [2, 5, 10, 50, None]
UNLABELED = "semkern + unlabeled"


@cache
def task(corpus: str, tuning: bool) -> tuple[np.ndarray, ...]:
    X, y = single_label(corpus, "train")
    names, counts = np.unique(y, return_counts=True)
    X, y = (a[np.isin(y, names[counts >= 20])] for a in (X, y))
    pool, answers = (X, y) if tuning else single_label(corpus, "test")
    rows = np.random.default_rng(0).permutation(np.flatnonzero(np.isin(answers, y)))[:1000]
    kept = np.setdiff1d(np.arange(len(y)), rows if tuning else [])
    return X[kept], y[kept], pool[rows], answers[rows]


def accuracy(
    make: Callable[[], Any],
    corpus: str,
    size: int | None,
    unlabeled: bool = False,
    tuning: bool = False,
) -> float:
    X, y, X_test, y_test = task(corpus, tuning)
    scores = []
    for seed in range(1 if size is None else 10 if tuning else 3):
        rng = np.random.default_rng(seed)
        rows = np.concatenate(
            [rng.permutation(np.flatnonzero(y == c))[:size] for c in np.unique(y)]
        )
        extra = {"unlabeled": np.delete(X, rows)} if unlabeled else {}
        scores.append(make().fit(X[rows], y[rows], **extra).score(X_test, y_test))
    return 100 * float(np.mean(scores))


def all_models(corpus: str, size: int | None) -> dict[str, float]:
    return {
        "tf-idf": max(
            accuracy(partial(tfidf, stop_words=s), corpus, size) for s in (None, "english")
        ),
        **{
            name: accuracy(partial(embedding_svm, name), corpus, size)
            for name in ENCODERS
            if HAS_NEURAL
        },
        "semkern": accuracy(SemanticSVC, corpus, size),
        UNLABELED: accuracy(SemanticSVC, corpus, size, unlabeled=True),
    }


def report(title: str, results: dict[str, list[float]]) -> None:
    rows = [[name, *scores, float(np.mean(scores))] for name, scores in results.items()]
    print_table(title, ["", *CORPORA, "mean"], rows, 1)


def measure(size: int | None) -> dict[str, list[float]]:
    scores = [all_models(corpus, size) for corpus in CORPORA]
    results = {name: [row[name] for row in scores] for name in scores[0]}
    report(f"{size or 'All'} labels a class", results)
    return results


def draw_curves(path: str) -> None:
    from matplotlib.figure import Figure

    results = [measure(size) for size in SIZES]
    styles = {
        "tf-idf": ("#777777", ":"), "WordLlama": ("#3b9c6b", ":"), "MiniLM": ("#d9730d", "--"),
        "semkern": ("#2a6fbb", "-"), UNLABELED: ("#123560", "-"),
    }  # fmt: skip
    figure = Figure((11, 3.3), layout="constrained")
    for i, axes in enumerate(figure.subplots(1, len(CORPORA))):
        for name in results[0]:
            colour, line = styles[name]
            axes.plot(
                [r[name][i] for r in results],
                line,
                color=colour,
                marker="o",
                markersize=3,
                label=name,
            )
        axes.set_xticks(range(len(SIZES)), [size or "all" for size in SIZES])
        axes.set(title=CORPORA[i], xlabel="labels a class", ylabel="" if i else "accuracy, %")
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside upper center", ncols=5, frameon=False
    )
    figure.savefig(path, dpi=110)


def ablate() -> None:
    blends = {
        "the default": BLEND,
        **{f"without {name}": BLEND | {name: 0} for name in BLEND if name != "linear"},
        "linear alone": {"linear": 1},
        "l2 in place of linear": BLEND | {"linear": 0, "l2": BLEND["linear"]},
        **{f"with {name} at 0.1": BLEND | {name: 0.1} for name in ("hypernym", "gvsm", "lsi")},
    }
    report("Ablation, 10 labels a class, on training rows", {
        name: [accuracy(partial(SemanticSVC, weights=w), c, 10, tuning=True) for c in CORPORA]
        for name, w in blends.items()
    })  # fmt: skip


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--curves", metavar="FILE", help="draw the learning curves")
    parser.add_argument("--ablate", action="store_true")
    arguments = parser.parse_args()
    if arguments.ablate:
        ablate()
    elif arguments.curves:
        draw_curves(arguments.curves)
    else:
        measure(10)
