"""Time and peak memory as the input grows. Each job runs in a process of its own. Linux only."""

import argparse
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from semkern import (
    DomainCategorizer,
    SemanticKernel,
    SemanticSVC,
    build_collection,
    l2_kernel,
    l2_neighbors,
)

from .corpora import print_table, repeated_dump, single_label, split_of


def megabytes(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) * 1024 / 1e6


def gram(corpus: str, folder: Path) -> Callable[[], Any]:
    X = TfidfVectorizer().fit_transform(split_of(corpus, "train")[0])
    return lambda: l2_kernel(X, width=4, decay=0.5)


def neighbors(size: int, folder: Path) -> Callable[[], Any]:
    X = TfidfVectorizer(stop_words="english").fit_transform(postings(size)[0])
    return lambda: l2_neighbors(X, width=4, decay=0.5)[0]


def blend_gram(corpus: str, folder: Path) -> Callable[[], Any]:
    texts = split_of(corpus, "train")[0]
    return lambda: SemanticKernel().fit_transform(texts)


def postings(size: int) -> tuple[list[str], np.ndarray]:
    """Each text joins halves of two postings to one newsgroup, so that no two are alike."""
    (X, y), rng = single_label("20news", "train"), np.random.default_rng(0)
    members = {label: X[y == label] for label in np.unique(y)}
    labels = rng.choice(y, size)
    pairs = (rng.choice(members[label], 2) for label in labels)
    return [a[: len(a) // 2] + b[len(b) // 2 :] for a, b in pairs], labels


def fit_and_predict(size: int, folder: Path) -> Callable[[], Any]:
    texts, labels = postings(size)
    return lambda: SemanticSVC().fit(texts, labels).predict(texts)


def with_unlabeled(size: int, folder: Path) -> Callable[[], Any]:
    texts, labels = postings(size)
    return lambda: SemanticSVC().fit(texts[:200], labels[:200], unlabeled=texts[200:])


def names_alone(size: int, folder: Path) -> Callable[[], Any]:
    texts, labels = postings(size)
    return lambda: SemanticSVC(descriptions={name: name for name in np.unique(labels)}).fit(texts)


def categorize(size: int, folder: Path) -> Callable[[], Any]:
    texts, classes = postings(size)[0], ["sport", "religion", "computers", "politics"]
    return lambda: DomainCategorizer(classes).fit_transform(texts)


def collect(copies: int, folder: Path) -> Callable[[], Any]:
    (folder / "dump.xml").write_bytes(repeated_dump(copies))
    return lambda: build_collection(
        folder / "dump.xml", folder / "out.jsonl", text="lead", n_jobs=1
    )


def measure(prepare: Callable[[Any, Path], Callable[[], Any]], size: Any) -> list[Any]:
    with TemporaryDirectory() as folder:
        job = prepare(size, Path(folder))
        Path("/proc/self/clear_refs").write_text("5")  # forget the peak so far
        before, started = megabytes("VmRSS"), time.perf_counter()
        result = job()
        seconds, peak = time.perf_counter() - started, megabytes("VmHWM")
    output = getattr(result, "nbytes", 0) / 1e6
    return [
        prepare.__name__,
        size,
        seconds,
        *(f"{mb:,.0f}" for mb in (output, peak - before, peak)),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    parser.add_argument("--texts", type=int, default=50_000, help="in the largest jobs")
    n = parser.parse_args().texts
    jobs = [
        (gram, "reuters"), (blend_gram, "reuters"), (neighbors, n // 5),
        (fit_and_predict, n // 10), (fit_and_predict, n),
        (with_unlabeled, n), (names_alone, n), (categorize, n),
        (collect, 5), (collect, 50),
    ]  # fmt: skip
    rows = []
    for job in jobs:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            rows.append(process.submit(measure, *job).result())
    print_table(
        "Scale",
        ["job", "input", "seconds", "output, MB", "added at peak, MB", "process peak, MB"],
        rows,
        2,
    )
