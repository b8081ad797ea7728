import ctypes.util
import os
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils.extmath import safe_sparse_dot

from semkern import l2_kernel
from semkern.l2.band import band_weights

from .corpora import split_of

SHAPES = {
    "train": lambda X, T: (X, X),
    "test x train": lambda X, T: (T, X),
    "1 x train": lambda X, T: (T[:1], X),
    "10 x train": lambda X, T: (T[:10], X),
    "100 x train": lambda X, T: (T[:100], X),
    **{f"{n} documents": lambda X, T, n=n: (X[:n],) * 2 for n in (1, 10, 100)},
}


@cache
def matrices(corpus):
    """Training and test tf-idf, and the band matrix, which the peers get ready-made."""
    vectorizer = TfidfVectorizer()
    X = vectorizer.fit_transform(split_of(corpus, "train")[0])
    lags = range(-3, 4)
    G = sp.diags([band_weights(4, 0.5)[abs(d)] for d in lags], lags, (X.shape[1],) * 2, "csr")
    return X, vectorizer.transform(split_of(corpus, "test")[0]), G


def mkl(A, B, G):
    libraries = [*Path(sys.prefix).glob("lib/libmkl_rt.so*"), ctypes.util.find_library("mkl_rt")]
    os.environ.setdefault("MKL_RT", str(libraries[0]))
    dot = pytest.importorskip("sparse_dot_mkl", exc_type=ImportError).dot_product_mkl
    return lambda: dot(dot(A, G), B.T.tocsr(), dense=True)


def soft_cosine(A, B, G):
    gensim = pytest.importorskip("gensim")
    matrix = gensim.similarities.SparseTermSimilarityMatrix(G.tocsc())
    a, b = (list(gensim.matutils.Sparse2Corpus(M, documents_columns=False)) for M in (A, B))
    return lambda: matrix.inner_product(a, b, normalized=(False, False)).toarray()


PEERS = {
    "scikit-learn": lambda A, B, G: lambda: safe_sparse_dot(A @ G, B.T, dense_output=True),
    "sparse_dot_mkl": mkl,
    "gensim": soft_cosine,
}


@pytest.mark.parametrize("runner", ["semkern", *PEERS])
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("corpus", ["reuters", "20news"])
def test_gram(race, corpus, shape, threads, runner):
    X, T, G = matrices(corpus)
    A, B = SHAPES[shape](X, T)
    large = A.shape[0] > 100
    if (threads > 1 and not large) or (runner == "gensim" and (shape, threads) != ("train", 1)):
        pytest.skip("adds nothing")

    def ours():
        return l2_kernel(A, B, width=4, decay=0.5, n_jobs=threads)

    function = ours if runner == "semkern" else PEERS[runner](A, B, G)
    rounds = 1 if runner == "gensim" else 4 if large else 25
    result = race(f"l2_kernel, {corpus}, {shape}", runner, function, threads=threads, rounds=rounds)
    expected = l2_kernel(A[:20], B, width=4, decay=0.5)
    np.testing.assert_allclose(result[:20], expected, atol=1e-4)  # gensim works in float32
