"""The cost of explaining a batch of texts, beside that of predicting it, on one core.

`predict` remembers the words that it has met, so it is timed on new texts and on repeated ones.
"""

import argparse
import time
from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from semkern import SemanticSVC

from .corpora import print_table, single_label

CORPORA = ["20news", "reuters", "agnews", "banking77", "hwu64", "tweets"]
TEST_TEXTS = 3000
SINGLE_TEXTS = 20
ROUNDS = 5


def microseconds(function: Callable[[list[str]], Any], texts: list[str]) -> float:
    """CPU time for each text."""
    start = time.process_time()
    function(texts)
    return 1e6 * (time.process_time() - start) / len(texts)


def measure(corpus: str, labels_a_class: int) -> list[Any]:
    texts, labels = single_label(corpus, "train")
    rows = np.concatenate([np.flatnonzero(labels == c)[:labels_a_class] for c in np.unique(labels)])
    model = SemanticSVC(n_jobs=1).fit(texts[rows], labels[rows])
    test = single_label(corpus, "test")[0][:TEST_TEXTS].tolist()
    explainer, best = model.model_.explainer, model.model_.answers(test).best
    rounds = []
    for _ in range(ROUNDS):
        fresh = deepcopy(model)
        fresh.predict(texts[rows])
        rounds.append(
            [
                microseconds(fresh.predict, test),
                microseconds(fresh.predict, test),
                microseconds(lambda batch: explainer.reasons(batch, best, n_jobs=1), test),
                microseconds(lambda batch: list(map(model.explain, batch)), test[:SINGLE_TEXTS]),
            ]
        )
    new, repeated, reasons, single = np.min(rounds, axis=0).tolist()
    return [corpus, reasons, new, reasons / new, repeated, reasons / repeated, single]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.explaining", description=__doc__)
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    parser.add_argument("--labels", type=int, default=50, help="training texts a class")
    arguments = parser.parse_args()
    with threadpool_limits(1):
        table = [measure(corpus, arguments.labels) for corpus in arguments.corpora]
    header = ["corpus", "reasons", "predict, new", "ratio", "repeated", "ratio", "one explain"]
    print_table("Microseconds a text", header, table, digits=1)
