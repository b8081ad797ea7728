"""Every public function and command on tiny, usual and odd input, to show the worst gaps.

A time that grows faster than `--size` does is a fault, but for the quadratic orders and Gram
matrices.
"""

import argparse
import csv
import io
import time
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import timeit
from typing import Any

import numpy as np
import scipy.sparse as sp

import semkern
from semkern.cli import semkern as command_line
from semkern.lexicon import bundled_lexicon

from .corpora import print_table, rows_of, single_label

CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопщрстувшжыз")
CHINESE = {code: chr(0x4E00 + 37 * code) for code in range(128)}
QUICK = 0.1  # seconds


def seconds(function: Callable[[Any], Any], argument: Any) -> float:
    """CPU time: the best of three calls, or of one that is slow."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < QUICK:
        times.append(timeit(lambda: function(argument), timer=time.process_time, number=1))
    return min(times)


def report(title: str, inputs: dict[str, Any], calls: dict[str, Callable[[Any], Any]]) -> None:
    def cell(call: Callable[[Any], Any], argument: Any) -> str:
        try:
            return f"{1000 * seconds(call, argument):,.2f}"
        except ValueError:  # such as fitting on texts that hold no terms
            return "refused"

    rows = [[name, *(cell(call, x) for x in inputs.values())] for name, call in calls.items()]
    print_table(f"{title}, ms of CPU time", ["", *inputs], rows)


def pages() -> list[str]:
    return [row["text"] for row in rows_of("wikischools")]


def texts(size: int) -> None:
    queries, labels = single_label("banking77", "train")
    usual, many = [page[:1500] for page in pages()[:200]], 10_000 * size
    book = " ".join(pages()[: 200 * size])[: 500_000 * size]
    inputs = {
        "a query": list(queries[:1]),
        f"{1000 * size:,} queries": list(queries[: 1000 * size]),
        f"{100 * size:,} pages": [page[:1500] for page in pages()[: 100 * size]],
        f"a {size / 2:g} MB book": [book],
        "the same in Cyrillic": [book.lower().translate(CYRILLIC)],
        "in Chinese characters": [book[: len(book) // 3].translate(CHINESE)],
        "as one word": ["".join(filter(str.isalpha, book))],
        f"{many:,} empty": [""] * many,
        f"{many:,} the same": [queries[0]] * many,
    }
    few = list(queries[::50]), list(labels[::50])
    model, categorizer = semkern.SemanticSVC().fit(*few), semkern.DomainCategorizer()
    kernel, l2 = semkern.SemanticKernel().fit(usual), semkern.SemanticKernel("l2").fit(usual)
    topics = ["sport", "politics", "money and banking"]
    report("Texts", inputs, {
        "SemanticSVC.predict": model.predict,
        "SemanticSVC.predict_proba": model.predict_proba,
        "SemanticSVC.confidence": model.confidence,
        "SemanticSVC.suggest": model.suggest,
        "SemanticSVC.explain, first text": lambda X: model.explain(X[0]),
        "predict --explain's reasons": lambda X: model.model_.explainer.reasons(X, [0] * len(X)),
        "SemanticSVC.fit, as unlabelled": lambda X: semkern.SemanticSVC().fit(
            usual[:20], ["science", "history"] * 10, unlabeled=X
        ),
        "SemanticKernel.transform": kernel.transform,
        "SemanticKernel.kneighbors": kernel.kneighbors,
        "SemanticKernel('l2').fit": semkern.SemanticKernel("l2").fit,
        "SemanticKernel('l2').transform": l2.transform,
        "SemanticKernel('l2').kneighbors": l2.kneighbors,
        "SemanticVectorizer.fit_transform": semkern.SemanticVectorizer().fit_transform,
        "DomainCategorizer.predict": categorizer.predict,
        "the same, method='paper'": semkern.DomainCategorizer(method="paper").predict,
        "DomainCategorizer.confidence": categorizer.confidence,
        "DomainCategorizer.explain, first text": lambda X: categorizer.explain(X[0]),
        "DomainCategorizer.fit": semkern.DomainCategorizer(topics).fit,
        "disambiguate, first text": lambda X: semkern.disambiguate(X[0]),
    })  # fmt: skip


class Task:
    """Three passages from each of `n` pages, whose titles name the classes."""

    def __init__(self, n: int) -> None:
        rows = rows_of("wikischools")[:n]
        self.names = [row["title"] for row in rows]
        self.texts = [row["text"][i * 300 :][:300] for row in rows for i in range(3)]
        self.labels = np.repeat(self.names, 3)
        self.model = semkern.SemanticSVC().fit(self.texts, self.labels)


def classes(size: int) -> None:
    fit, inputs = semkern.SemanticSVC().fit, {f"{n:,} classes": Task(n) for n in (2, 100 * size)}
    with TemporaryDirectory() as folder:
        report("Three texts a class", inputs, {
            "SemanticSVC.fit, numbered": lambda t: fit(t.texts, np.arange(len(t.texts)) // 3),
            "SemanticSVC.fit, named": lambda t: fit(t.texts, t.labels),
            "SemanticSVC.fit, descriptions alone": lambda t: semkern.SemanticSVC(
                descriptions={name: f"about {name}" for name in t.names}
            ).fit(t.texts),
            "SemanticSVC.predict_proba": lambda t: t.model.predict_proba(t.texts),
            "SemanticSVC.suggest": lambda t: t.model.suggest(t.texts),
            "SemanticSVC.explain, first text": lambda t: t.model.explain(t.texts[0]),
            "SemanticSVC.top_terms, first class": lambda t: t.model.top_terms(t.names[0]),
            "save": lambda t: t.model.save(Path(folder, str(len(t.names)))),
            "load": lambda t: semkern.load(Path(folder, str(len(t.names)))),
            "DomainCategorizer.predict, with set-up": lambda t: semkern.DomainCategorizer(
                t.names
            ).predict(t.texts),
        })  # fmt: skip


def terms(size: int) -> None:
    rng = np.random.default_rng(0)
    names = bundled_lexicon().words.names(rng.permutation(bundled_lexicon().term_count))
    names += [f"{name}zq{i}" for i in range(3) for name in names]
    inputs = {f"{n:,} terms": names[:n] for n in (10, 500 * size, 20_000 * size)}
    documents = {
        n: sp.random_array((1000, n), density=min(50 / n, 0.5), random_state=rng, format="csr")
        for n in map(len, inputs.values())
    }
    orders = {len(v): semkern.order_terms(v) for v in inputs.values()}

    def all_blocks(X: Any, order: semkern.TermOrder) -> list[np.ndarray]:
        return list(semkern.l2_kernel_blocks(X, order=order))

    def paired(X: Any, order: semkern.TermOrder) -> np.ndarray:
        return semkern.paired_l2_kernel(X, X, order=order)

    def on_documents(function: Callable[..., Any]) -> Callable[[list[str]], Any]:
        return lambda v: function(documents[len(v)], order=orders[len(v)])

    report("Terms, and 1,000 documents", inputs, {
        "order_terms": semkern.order_terms,
        "the same, spacing='similarity'": partial(semkern.order_terms, spacing="similarity"),
        "TermOrder": semkern.TermOrder,
        "term_distances, 10 x all": partial(semkern.term_distances, names[:10]),
        "l2_kernel": on_documents(semkern.l2_kernel),
        "l2_kernel_blocks": on_documents(all_blocks),
        "paired_l2_kernel": on_documents(paired),
        "l2_features": on_documents(semkern.l2_features),
        "l2_neighbors": on_documents(semkern.l2_neighbors),
    })  # fmt: skip
    report("The quadratic orders", {f"{n:,} terms": names[:n] for n in (10, 1000 * size)}, {
        "lin": partial(semkern.order_terms, measure="lin"),
        "wup": partial(semkern.order_terms, measure="wup"),
        "vectors": lambda v: semkern.order_terms(v, vectors=rng.normal(size=(len(v), 100))),
    })  # fmt: skip


def commands(size: int) -> None:
    """In this process, so without imports."""
    news, labels = single_label("agnews", "train")
    lines = [
        "train data.csv -o model",
        "predict model data.csv",
        "predict model data.csv --explain",
        "label some.csv -o labelled.csv",
        "evaluate data.csv --folds 2",
        "categorize data.csv",
        "collect data.csv -o pages.jsonl",
        "order data.csv",
        "gram data.csv -o gram.npy",
    ]

    def run(line: str, folder: Path) -> None:
        words = [str(folder / w) if "." in w or w == "model" else w for w in line.split()]
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            command_line(words, standalone_mode=False)

    with TemporaryDirectory() as scratch:
        inputs = {}
        for n in (40, 400 * size):
            folder = inputs[f"{n:,} news items"] = Path(scratch, str(n))
            folder.mkdir()
            write_csv(folder / "data.csv", news[:n], labels[:n])
            write_csv(folder / "some.csv", news[:n], np.where(np.arange(n) < 30, labels[:n], ""))
        report("Commands", inputs, {line: partial(run, line) for line in lines})


def write_csv(path: Path, texts: np.ndarray, labels: np.ndarray) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "label"), *zip(texts, labels, strict=True)])


if __name__ == "__main__":
    sections = {section.__name__: section for section in (texts, classes, terms, commands)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sweep", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=sections, default=sections)
    parser.add_argument("--size", type=int, default=1, help="try 10 for large inputs")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in arguments.only:
        sections[name](arguments.size)
