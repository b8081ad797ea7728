"""The cost of explaining a batch of texts, beside that of predicting it, on one core."""

import argparse
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from semkern import SemanticSVC

from .corpora import print_table, single_label

CORPORA = ["20news", "reuters", "agnews", "banking77", "hwu64", "tweets"]
TEST_TEXTS = 3000
SINGLE_TEXTS = 50
ROUNDS = 5


def microseconds(function: Callable[[], Any], texts: int) -> float:
    """CPU time for each text, in the best round."""
    times = []
    for _ in range(ROUNDS):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return 1e6 * min(times) / texts


def measure(corpus: str, labels_a_class: int) -> list[Any]:
    texts, labels = single_label(corpus, "train")
    rows = np.concatenate([np.flatnonzero(labels == c)[:labels_a_class] for c in np.unique(labels)])
    model = SemanticSVC(n_jobs=1).fit(texts[rows], labels[rows])
    test = single_label(corpus, "test")[0][:TEST_TEXTS].tolist()
    explainer, best = model.model_.explainer, model.model_.answers(test).best
    predict = microseconds(lambda: model.predict(test), len(test))
    reasons = microseconds(lambda: explainer.reasons(test, best, n_jobs=1), len(test))
    single = microseconds(lambda: list(map(model.explain, test[:SINGLE_TEXTS])), SINGLE_TEXTS)
    return [corpus, predict, reasons, reasons / predict, single]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.explaining", description=__doc__)
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    parser.add_argument("--labels", type=int, default=50, help="training texts a class")
    arguments = parser.parse_args()
    with threadpool_limits(1):
        table = [measure(corpus, arguments.labels) for corpus in arguments.corpora]
    header = ["corpus", "predict", "reasons, in a batch", "ratio", "explain, one at a time"]
    print_table("Microseconds a text", header, table, digits=1)
