"""Predicting from raw text on one core: semkern, model2vec with a linear head, and fastText.

Each is trained on the same rows. fastText gets its words already cleaned. model2vec gets a table
of 256 columns over MiniLM's word pieces, the shape of its potion-base-8M, whose values are random
since they do not change the time. It reads only the first 512 pieces of a text, as by default.

semkern and model2vec both remember the words that they have met. So in each round a fresh copy
predicts the training texts, and then its first pass over the test texts is shown apart from its
second. A figure is the best of the rounds.

--instruction-set holds back only semkern. With avx2, set OPENBLAS_CORETYPE=Haswell for the head.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from copy import deepcopy
from typing import Any

os.environ.update(RAYON_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")

import numpy as np

from .corpora import print_table, single_label
from .peers import cleaned
from .protocol import CORPORA

COLUMNS = 256
SINGLE_TEXTS = 500
REPEATS = 5
NEW, AGAIN, SINGLY = "A batch of new texts", "The same batch again", "One text a call"

Predict = Callable[[list[str]], Any]


def model2vec(labels: np.ndarray) -> Predict:
    """The head is bare NumPy, which is quicker than any of scikit-learn's."""
    from model2vec import StaticModel
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    tokenizer.no_padding()
    tokenizer.no_truncation()
    shape = (tokenizer.get_vocab_size(), COLUMNS)
    table = np.random.default_rng(0).standard_normal(shape, np.float32)
    model, classes = StaticModel(table, tokenizer, normalize=True), np.unique(labels)
    head = np.random.default_rng(0).standard_normal((COLUMNS, len(classes)), np.float32)
    return lambda texts: classes[(model.encode(texts) @ head).argmax(axis=1)]


def fasttext(texts: list[str], labels: np.ndarray) -> Predict:
    import fasttext

    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        for text, label in zip(map(cleaned, texts), labels, strict=True):
            print(f"__label__{label} {text}", file=file)
        file.flush()
        # With fewer threads, fastText 0.9.3 leaves part of its table uninitialised.
        return fasttext.train_supervised(file.name, epoch=1, thread=11, verbose=0).predict


def categorizer(labels: np.ndarray) -> Predict:
    """From the classes' names alone. Its peer is model2vec with the nearest name."""
    from semkern import DomainCategorizer

    seeds = {label: [label] for label in np.unique(labels).tolist()}
    return deepcopy(DomainCategorizer(seeds=seeds, n_jobs=1).fit([])).predict


def microseconds(predict: Predict, batches: list[list[str]]) -> float:
    """CPU time for a text."""
    started = time.process_time()
    for batch in batches:
        predict(batch)
    return 1e6 * (time.process_time() - started) / sum(map(len, batches))


def race(corpus: str, rows: int) -> dict[str, list[float]]:
    """For each way of calling: the times of semkern, model2vec, fastText and the categorizer."""
    from semkern import SemanticSVC

    texts, labels = single_label(corpus, "train")
    chosen = np.random.default_rng(0).permutation(len(texts))[:rows]
    texts, labels = texts[chosen].tolist(), labels[chosen]
    test = single_label(corpus, "test")[0].tolist()
    model, fast = SemanticSVC(n_jobs=1).fit(texts, labels), fasttext(texts, labels)
    seen_words, new_words = [*map(cleaned, texts)], [*map(cleaned, test)]
    rounds = []
    for _ in range(REPEATS):
        runners = [
            (deepcopy(model).predict, texts, test),
            (model2vec(labels), texts, test),
            (fast, seen_words, new_words),
            (categorizer(labels), texts, test),
        ]
        for predict, seen, _ in runners:
            predict(seen)
        new_and_again = [
            [microseconds(predict, [new]) for predict, _, new in runners] for _ in range(2)
        ]
        singly = [
            microseconds(predict, [[text] for text in new[:SINGLE_TEXTS]])
            for predict, _, new in runners
        ]
        rounds.append([*new_and_again, singly])
    return dict(zip((NEW, AGAIN, SINGLY), np.min(rounds, axis=0).tolist(), strict=True))


def main() -> None:
    from semkern.core import _rows

    parser = argparse.ArgumentParser(prog="python -m benchmarks.predicting", description=__doc__)
    parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=CORPORA)
    parser.add_argument("--rows", type=int, default=5000, help="the most to train on")
    parser.add_argument(
        "--instruction-set", choices=_rows.INSTRUCTION_SETS, default=_rows.INSTRUCTION_SET
    )
    arguments = parser.parse_args()
    _rows.INSTRUCTION_SET = arguments.instruction_set
    results = {corpus: race(corpus, arguments.rows) for corpus in arguments.corpora}
    header = [
        "Corpus",
        "semkern",
        "model2vec",
        "fastText",
        "model2vec / semkern",
        "fastText / semkern",
        "DomainCategorizer",
    ]
    for way in NEW, AGAIN, SINGLY:
        rows = []
        for corpus, times in results.items():
            ours, *peers, unlabelled = times[way]
            rows.append([corpus, ours, *peers, *(peer / ours for peer in peers), unlabelled])
        print_table(f"{way}: µs a text, {arguments.instruction_set}", header, rows, digits=2)


if __name__ == "__main__":
    main()
