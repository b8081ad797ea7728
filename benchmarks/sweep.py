"""Every public function and command on tiny, usual and odd input, to show the worst gaps."""

import contextlib
import io
import json
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import timeit
from typing import Any

import numpy as np
import scipy.sparse as sp

import semkern
from semkern.cli import semkern as command_line
from semkern.estimators.evaluation import Experiment, compare, cross_validation
from semkern.lexicon import bundled_lexicon
from semkern.text.counts import TermCounter

from .corpora import print_table, rows_of, single_label

CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопщрстувшжыз")


def seconds(function: Callable[[Any], Any], argument: Any) -> float:
    """The best of as many calls as fit in half a second, and of two if they are quick."""
    times: list[float] = []
    while sum(times) < 0.5 or (len(times) < 2 and times[0] < 3):
        started = time.perf_counter()
        function(argument)
        times.append(time.perf_counter() - started)
    return min(times)


def report(title: str, inputs: dict[str, Any], calls: dict[str, Callable[[Any], Any]]) -> None:
    rows = [
        [name, *(f"{1000 * seconds(call, x):,.2f}" for x in inputs.values())]
        for name, call in calls.items()
    ]
    print_table(f"{title}, ms", ["", *inputs], rows)


def texts() -> None:
    pages = [row["text"] for row in rows_of("wikischools")]
    queries, labels = single_label("banking77", "train")
    usual = [page[:1500] for page in pages[:1000]]
    few = queries[::10], labels[::10]
    model, kernel = semkern.SemanticSVC().fit(*few), semkern.SemanticKernel("l2").fit(usual)
    vectorizer = semkern.SemanticVectorizer().fit(usual)
    inputs = {
        "a query": queries[:1],
        "10,000 queries": queries[:10_000],
        "1,000 pages": usual,
        "10,000 pages": [page[i * 1500 :][:1500] for page in pages[:2000] for i in range(5)],
        "a 5 MB book": [" ".join(pages)[:5_000_000]],
        "1,000 not in English": [page.lower().translate(CYRILLIC) for page in usual],
    }
    report("Texts", inputs, {
        "SemanticSVC.predict": model.predict,
        "SemanticSVC.explain, first text": lambda X: model.explain(X[0]),
        "SemanticKernel.transform": kernel.transform,
        "SemanticVectorizer.transform": vectorizer.transform,
        "SemanticVectorizer.fit": semkern.SemanticVectorizer().fit,
        "SemanticKernel('l2').fit": semkern.SemanticKernel("l2").fit,
        "DomainCategorizer.predict": semkern.DomainCategorizer().predict,
        "the same, method='paper'": semkern.DomainCategorizer(method="paper").predict,
        "disambiguate, first text": lambda X: semkern.disambiguate(X[0]),
    })  # fmt: skip
    classes = {
        f"{n:,} classes": (
            [p[i * 300 :][:300] for p in pages[:n] for i in range(3)],
            np.arange(n).repeat(3),
        )
        for n in (2, 100, 1000)
    }
    report(
        "Three texts a class",
        classes,
        {"SemanticSVC.fit": lambda data: semkern.SemanticSVC().fit(*data)},
    )


def terms() -> None:
    rng = np.random.default_rng(0)
    names = bundled_lexicon().words.names(rng.permutation(bundled_lexicon().term_count))
    names += [f"{name}zq{i}" for i in range(3) for name in names]
    inputs = {f"{n:,} terms": names[:n] for n in (10, 5000, 50_000, 500_000)}
    X = {
        len(v): sp.random_array(
            (1000, len(v)), density=min(50 / len(v), 0.5), random_state=rng, format="csr"
        )
        for v in inputs.values()
    }
    orders = {len(v): semkern.order_terms(v) for v in inputs.values()}
    report(
        "Terms, and 1,000 documents",
        inputs,
        {
            "order_terms": semkern.order_terms,
            "term_distances, 10 x all": lambda v: semkern.term_distances(names[:10], v),
            "l2_kernel": lambda v: semkern.l2_kernel(X[len(v)], order=orders[len(v)]),
            "paired_l2_kernel": lambda v: semkern.paired_l2_kernel(
                X[len(v)], X[len(v)], order=orders[len(v)]
            ),
            "l2_features": lambda v: semkern.l2_features(X[len(v)], order=orders[len(v)]),
        },
    )
    report("The quadratic orders", {f"{n:,} terms": names[:n] for n in (10, 1000, 10_000)}, {
        "lin": lambda v: semkern.order_terms(v, measure="lin"),
        "wup": lambda v: semkern.order_terms(v, measure="wup"),
        "vectors": lambda v: semkern.order_terms(v, vectors=rng.normal(size=(len(v), 100))),
    })  # fmt: skip


def commands(folder: Path) -> None:
    """In this process, so without imports. The library's side reads and writes files plainly."""

    def run(line: str) -> None:
        with contextlib.redirect_stdout(io.StringIO()):
            command_line(line.format(folder).split(), standalone_mode=False)

    def read() -> tuple[list[str], list[str]]:
        rows = [json.loads(line) for line in (folder / "data.jsonl").read_bytes().splitlines()]
        return [row["text"] for row in rows], [row["label"] for row in rows]

    def write(results: Any) -> None:
        lines = (json.dumps({"id": i, "result": result}) + "\n" for i, result in enumerate(results))
        (folder / "out.jsonl").write_text("".join(lines))

    def categorize() -> None:
        categorizer = semkern.DomainCategorizer(top_k=5)
        write(categorizer.rank(categorizer.transform(read()[0])))

    def evaluate() -> None:
        X, y = read()
        labels = [(label,) for label in y]
        compare(
            semkern.SemanticSVC(), Experiment(X, labels, False, [], cross_validation(labels, 2))
        )

    def order() -> None:
        ordered = semkern.order_terms(
            TermCounter(bundled_lexicon().words).count(read()[0])[1].names.take()
        )
        write(zip(ordered.terms, ordered.gaps.tolist(), strict=False))

    pairs = {
        "train {0}/data.jsonl -o {0}/model": lambda: (
            semkern.SemanticSVC().fit(*read()).save(folder / "model")
        ),
        "predict {0}/model {0}/data.jsonl": lambda: write(
            semkern.load(folder / "model").predict(read()[0])
        ),
        "evaluate {0}/data.jsonl --folds 2": evaluate,
        "order {0}/data.jsonl": order,
        "categorize {0}/data.jsonl": categorize,
        "gram {0}/data.jsonl -o {0}/gram.npy": lambda: np.save(
            folder / "gram.npy", semkern.SemanticKernel().fit_transform(read()[0])
        ),
        "collect {0}/data.jsonl -o {0}/pages.jsonl": lambda: semkern.build_collection(
            folder / "data.jsonl", folder / "pages.jsonl"
        ),
    }

    def afresh(call: Callable[[], Any]) -> float:
        (folder / "gram.npy").unlink(missing_ok=True)  # or the disk's speed is what gets timed
        return timeit(call, number=1)

    def ratio(line: str) -> float:
        rounds = [(afresh(lambda: run(line)), afresh(pairs[line])) for _ in range(5)]
        return float(np.divide(*np.min(rounds, axis=0)))

    corpora, ratios = ("agnews", "reuters"), []
    for corpus in corpora:
        rows = (
            {"text": text, "label": label}
            for text, label in zip(*single_label(corpus, "train"), strict=True)
        )
        (folder / "data.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        ratios.append(list(map(ratio, pairs)))
    rows = [
        [line.split()[0], *row] for line, row in zip(pairs, zip(*ratios, strict=True), strict=True)
    ]
    print_table("A command's time over its library call's", ["", *corpora], rows, 2)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    texts()
    terms()
    with TemporaryDirectory() as scratch:
        commands(Path(scratch))
