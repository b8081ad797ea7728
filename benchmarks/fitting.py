"""The time of `fit`, with its confidence, beside tf-idf + LinearSVC at the same tolerance."""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from semkern import SemanticSVC, SemanticVectorizer
from semkern.classifier.training import features_of
from semkern.learning.supervised import Goal, solver_for
from semkern.learning.svm import TOLERANCE, TrainingRows

from .corpora import print_table, single_label
from .protocol import CORPORA, task


def race(ours: Callable[[], Any], theirs: Callable[[], Any], rounds: int) -> list[Any]:
    """Each one's best time in turns, and the peer's over ours."""
    times = np.empty((rounds, 2))
    for turn in times:
        for i, job in enumerate((ours, theirs)):
            start = time.perf_counter()
            job()
            turn[i] = time.perf_counter() - start
    best = times.min(axis=0)
    return [*best, f"{best[1] / best[0]:.1f}x"]


def race_fits(texts: Any, labels: Any, rounds: int) -> list[Any]:
    peer = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC(dual=True, tol=TOLERANCE))
    return race(lambda: SemanticSVC().fit(texts, labels), lambda: peer.fit(texts, labels), rounds)


def race_solvers(texts: Any, labels: Any) -> list[Any]:
    """On one thread, with the same features."""
    classes, codes = np.unique(labels, return_inverse=True)
    vectorizer = SemanticVectorizer().fit(texts)
    matrix, space = vectorizer.transform(texts), vectorizer.model_
    solver = solver_for(features_of(space, space.batch(list(texts)), 1), len(classes), Goal(), 1)
    rows = TrainingRows.of(np.arange(len(codes)), codes, len(classes))
    liblinear = LinearSVC(C=Goal().C, dual=True, tol=TOLERANCE)
    return race(lambda: solver.solve(rows), lambda: liblinear.fit(matrix, codes), 1)


def many_classes() -> tuple[list[str], np.ndarray]:
    """2,000 classes, each a news story's opening words in two halves."""
    stories = [text.split() for text in task("agnews").texts[:2000]]
    texts = [" ".join(words[start : start + 10]) for words in stories for start in (0, 10)]
    return texts, np.arange(len(texts)) // 2


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--solver", action="store_true", help="race the solver and LIBLINEAR")
    options = parser.parse_args()
    corpora = {corpus: single_label(corpus, "train") for corpus in CORPORA}
    if options.solver:
        rows = [[name, *race_solvers(*data)] for name, data in corpora.items()]
        print_table("The solver alone, in seconds", ["", "semkern", "LIBLINEAR", "ratio"], rows)
    else:
        rows = [[name, *race_fits(*data, options.rounds)] for name, data in corpora.items()]
        rows.append(["2,000 classes", *race_fits(*many_classes(), options.rounds)])
        print_table("`fit`, in seconds", ["", "semkern", "tf-idf + LinearSVC", "ratio"], rows)
        with tempfile.TemporaryDirectory() as folder:
            SemanticSVC().fit(*many_classes()).save(path := Path(folder, "many.semkern"))
            print(f"\nThe model of 2,000 classes is a file of {path.stat().st_size / 1e6:.0f} MB.")
