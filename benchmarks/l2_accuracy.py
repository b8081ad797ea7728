"""The L2 kernel's accuracy against the linear kernel, the paper's spacing and random orders.

Labels are numbered, so class names play no part. Both controls shuffle the terms along the line,
and still place a new word by its true nearest terms. One keeps the line's steps. The other spaces
the shuffled terms by their own similarities, which parts nearly all of them.
"""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np

from semkern import SemanticSVC, TermOrder, order_terms
from semkern.l2.term_vectors import TermVectors, as_similarity, neighbour_cosines
from semkern.lexicon import bundled_lexicon

from .corpora import print_table
from .protocol import CORPORA, task

DRAWS = 3


def shuffled_order(terms: list[str], respace: bool, **options: Any) -> TermOrder:
    shuffled = np.random.default_rng(0).permutation(terms).tolist()
    if respace:
        vectors = TermVectors.bundled(bundled_lexicon()).of(shuffled)
        similarities = as_similarity(neighbour_cosines(vectors))
    else:
        similarities = order_terms(terms, **options).similarities
    return TermOrder(shuffled, columns=terms, similarities=similarities)


def fit_shuffled(texts: Any, labels: Any, respace: bool) -> SemanticSVC:
    with patch("semkern.kernels.l2.order_terms", partial(shuffled_order, respace=respace)):
        return SemanticSVC("l2").fit(texts, labels)


FITS: dict[str, Callable[[Any, Any], SemanticSVC]] = {
    "linear": SemanticSVC("linear").fit,
    "l2": SemanticSVC("l2").fit,
    'l2, spacing="even"': SemanticSVC("l2", spacing="even").fit,
    "l2, random order": partial(fit_shuffled, respace=False),
    "l2, random order, spaced anew": partial(fit_shuffled, respace=True),
}


def accuracy(fit: Callable[[Any, Any], Any], corpus: str, size: int | None, tuning: bool) -> float:
    data, scores = task(corpus, tuning).numbered(), []
    for seed in range(DRAWS if size else 1):
        rows = data.draw(size, seed)
        model = fit(data.texts[rows], data.labels[rows])
        scores.append(model.score(data.test_texts, data.test_labels))
    return 100 * float(np.mean(scores))


def report(names: list[str], size: int | None, tuning: bool) -> None:
    rows = []
    for name in names:
        scores = [accuracy(FITS[name], corpus, size, tuning) for corpus in CORPORA]
        rows.append([name, *scores, float(np.mean(scores))])
    print_table(f"{size or 'All'} labels a class", ["", *CORPORA, "mean"], rows, 1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="score on held-out training rows")
    tuning = parser.parse_args().tuning
    report(list(FITS), 10, tuning)
    report(["linear", "l2"], None, tuning)
