"""The L2 kernel's speed beside its peers, on six corpora, with stop words kept and dropped.

Each call is whole, with its checks and set-up. The peers compute X @ G @ Y.T and get the band
matrix G ready-made. A ratio is the peer's time over semkern's, by the best of each one's rounds,
which alternate. Needs Linux; all the default sections take about two minutes.
"""

import argparse
import ctypes.util
import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import linear_kernel
from sklearn.utils.extmath import safe_sparse_dot
from threadpoolctl import threadpool_limits

from semkern import SemanticKernel, l2_kernel, l2_neighbors, order_terms
from semkern.l2.band import band_weights
from semkern.lexicon import bundled_lexicon

from .conftest import cores
from .corpora import print_table, split_of
from .protocol import CORPORA

LONG = ("20news", "reuters")
BAND = {"width": 4, "decay": 0.5}
LEAST_ROUNDS, MOST_ROUNDS, SECONDS = 2, 30, 1.0  # rounds go on until the seconds are up

Row = list[Any]


def race(*functions: Callable[[], Any], threads: int = 1) -> np.ndarray:
    """Each function's best time, in milliseconds."""
    times: list[list[float]] = []
    with threadpool_limits(threads), cores(threads):
        while len(times) < LEAST_ROUNDS or (len(times) < MOST_ROUNDS and np.sum(times) < SECONDS):
            times.append([timed(function) for function in functions])
    return 1000 * np.min(times, axis=0)


def timed(function: Callable[[], Any]) -> float:
    start = time.perf_counter()
    result = function()  # noqa: F841, so that freeing it is not timed
    return time.perf_counter() - start


@cache
def matrices(corpus: str, stop_words: str) -> tuple[Any, Any, Any]:
    """Training and test tf-idf, and the band matrix."""
    options = {"stop_words": "english", "min_df": 2} if stop_words == "dropped" else {}
    vectorizer = TfidfVectorizer(**options)
    X = vectorizer.fit_transform(split_of(corpus, "train")[0])
    weights, lags = band_weights(**BAND), range(-3, 4)
    G = sp.diags([weights[abs(d)] for d in lags], lags, (X.shape[1],) * 2, "csr")
    return X, vectorizer.transform(split_of(corpus, "test")[0]), G


def inputs(corpora: list[str]) -> Iterator[tuple[Row, Any, Any, Any]]:
    for corpus, stop_words in product(corpora, ("kept", "dropped")):
        yield [corpus, stop_words], *matrices(corpus, stop_words)


@cache
def mkl_product() -> Callable[..., Any]:
    libraries = [*Path(sys.prefix).glob("lib/libmkl_rt.so*"), ctypes.util.find_library("mkl_rt")]
    os.environ.setdefault("MKL_RT", str(libraries[0]))
    from sparse_dot_mkl import dot_product_mkl

    return dot_product_mkl


def by_mkl(A: Any, B: Any, G: Any) -> np.ndarray:
    return mkl_product()(mkl_product()(A, G), B.T.tocsr(), dense=True)


def by_sklearn(A: Any, B: Any, G: Any) -> np.ndarray:
    return safe_sparse_dot(A @ G, B.T, dense_output=True)


def by_topn(A: Any, B: Any, G: Any) -> Any:
    from sparse_dot_topn import sp_matmul_topn

    return sp_matmul_topn(A @ G, B.T.tocsr(), 10, sort=True)


def report(title: str, header: list[str], rows: list[Row]) -> None:
    """The table, and the range of each ratio over long and short texts."""
    print_table(title, ["corpus", "stop words", "shape", *header], rows, 2)
    ratios = defaultdict(list)
    for corpus, _, shape, *values in rows:
        for name, value in zip(header[1:], values[1:], strict=True):
            ratios[name, "long" if corpus in LONG else "short", shape].append(value)
    print()
    for (name, length, shape), values in sorted(ratios.items()):
        print(f"{name}, {length} texts, {shape}: {min(values):.2f} to {max(values):.2f}")


def kernel(corpora: list[str]) -> None:
    rows = []
    for names, X, T, G in inputs(corpora):
        for peer in by_mkl, by_sklearn:
            np.testing.assert_allclose(peer(T[:50], X, G), l2_kernel(T[:50], X, **BAND), atol=1e-12)
        shapes = {"train x train": X, "test x train": T}
        shapes |= {"100 queries": T[:100], "5 queries": T[:5], "1 query": T[:1]}
        for shape, A in shapes.items():
            ours = partial(l2_kernel, A, X, **BAND, n_jobs=1)
            double, single, writing, *peers = race(
                ours,
                partial(ours, dtype=np.float32),
                partial(np.ones, (A.shape[0], X.shape[0])),
                partial(by_sklearn, A, X, G),
                partial(by_mkl, A, X, G),
            )
            ratios = [min(peers) / double, writing / double, double / single]
            rows.append([*names, shape, double, *ratios])
    header = ["ms", "the faster peer", "only writing the output", "float32 over float64"]
    report("l2_kernel on one thread, against scikit-learn and MKL", header, rows)


def threads(corpora: list[str]) -> None:
    rows = []
    for names, X, T, _ in inputs(corpora):
        jobs = {"train x train": partial(l2_kernel, X), "neighbours": partial(l2_neighbors, T, X)}
        for shape, job in jobs.items():
            one, two = race(*(partial(job, **BAND, n_jobs=n) for n in (1, 2)), threads=2)
            rows.append([*names, shape, two, one / two])
    report("Two threads", ["ms", "over one thread"], rows)


def neighbours(corpora: list[str]) -> None:
    rows = []
    for names, X, T, G in inputs(corpora):
        expected = by_topn(T[:50], X, G).sum()
        np.testing.assert_allclose(l2_neighbors(T[:50], X, **BAND)[0].sum(), expected)
        ours, peer = race(partial(l2_neighbors, T, X, **BAND, n_jobs=1), partial(by_topn, T, X, G))
        rows.append([*names, "test x train", ours, peer / ours])
    report("l2_neighbors on one thread, k = 10", ["ms", "sparse_dot_topn"], rows)


def by_tfidf(texts: np.ndarray) -> np.ndarray:
    return linear_kernel(TfidfVectorizer().fit_transform(texts))


def from_text(corpora: list[str]) -> None:
    rows = []
    for corpus, name in product(corpora, ("blend", "l2")):
        texts = split_of(corpus, "train")[0]
        fit = partial(SemanticKernel(name, n_jobs=2).fit_transform, texts)
        ours, peer = race(fit, partial(by_tfidf, texts), threads=2)
        rows.append([corpus, "auto", name, ours, peer / ours])
    report("SemanticKernel.fit_transform on two cores", ["ms", "tf-idf and linear_kernel"], rows)


def ordering(corpora: list[str]) -> None:
    lexicon = bundled_lexicon()
    terms = lexicon.words.names(np.random.default_rng(0).permutation(lexicon.term_count))
    rows = [
        [size, *race(partial(order_terms, terms[:size], spacing="similarity")).tolist()]
        for size in (len(terms) // 100, len(terms) // 10, len(terms))
    ]
    print_table('order_terms(spacing="similarity") on one thread', ["terms", "ms"], rows, 0)


def soft_cosine(corpora: list[str]) -> None:
    from gensim.matutils import Sparse2Corpus
    from gensim.similarities import SparseTermSimilarityMatrix

    rows = []
    for names, X, _, G in inputs(corpora):
        bags = list(Sparse2Corpus(X, documents_columns=False))
        gensim = partial(SparseTermSimilarityMatrix(G.tocsc()).inner_product, bags, bags)
        ours, peer = race(partial(l2_kernel, X, **BAND, n_jobs=1), gensim)
        rows.append([*names, "train x train", ours, peer / ours])
    report("l2_kernel on one thread, against gensim's soft cosine", ["ms", "gensim"], rows)


DEFAULT_SECTIONS = [kernel, threads, neighbours, from_text, ordering]
SECTIONS = {section.__name__: section for section in [*DEFAULT_SECTIONS, soft_cosine]}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    defaults = [section.__name__ for section in DEFAULT_SECTIONS]
    parser.add_argument("--sections", nargs="+", choices=SECTIONS, default=defaults)
    parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=CORPORA)
    arguments = parser.parse_args()
    for name in arguments.sections:
        SECTIONS[name](arguments.corpora)
