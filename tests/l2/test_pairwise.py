import multiprocessing
import os
import signal
import threading
import tracemalloc
from functools import partial

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import quad
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC

from semkern import (
    TermOrder,
    l2_features,
    l2_kernel,
    l2_kernel_blocks,
    l2_neighbors,
    paired_l2_kernel,
)
from semkern._l2kernel import Contents
from semkern.core import _rows, blocks
from semkern.l2 import index, writing
from semkern.l2.operands import Operands


def overlap(d, width, decay):
    """The integral of w(x) w(x - d), numerically."""
    if d >= width:
        return 0
    return quad(
        lambda x: np.exp(-decay * (x**2 + (x - d) ** 2)),
        d - width / 2,
        width / 2,
        epsabs=1e-14,
        epsrel=1e-13,
    )[0]


def reference(X, Y, order=None, width=4, decay=None, normalize=False):
    decay = width if decay is None else decay
    m = X.shape[1]
    at, stretch = np.arange(m), np.zeros(m)
    if order is not None:
        at = order.positions
        stretch = np.append(0, np.cumsum(np.isinf(order.gaps)))[at]
    g = np.array([overlap(d, width, decay) for d in range(m)]) / overlap(0, width, decay)
    G = g[abs(at[:, None] - at)] * (stretch[:, None] == stretch)
    X, Y = X.toarray(), Y.toarray()
    if normalize:
        X, Y = (A / np.sqrt(((A @ G) * A).sum(axis=1, keepdims=True) + 1e-300) for A in (X, Y))
    return X @ G @ Y.T


def documents(rng, n, m):
    """Zipf-like columns, so that there is both a head and a tail; some weights are negative."""
    density = rng.permutation(0.9 / np.arange(1, m + 1) ** 0.9)
    return sp.csr_array((rng.random((n, m)) < density) * rng.normal(0.3, 0.3, (n, m)))


def random_order(rng, m):
    names = [f"t{i}" for i in range(m)]
    return TermOrder(
        rng.permutation(names), np.where(rng.random(m - 1) < 0.1, np.inf, 1), columns=names
    )


def choose_a_route(rng, monkeypatch):
    for module, name, values in [
        (index, "SHARD_ROWS", [7, 40, 3072]),
        (index, "BLOCK_CELLS", [1, 2**20]),
        (index, "MAX_HEAD", [3, 4096]),
        (index, "HEAD_PRODUCTS", [0, 10**6]),
        (index, "MIRRORED_HEAD_PRODUCTS", [0, 10**6]),
        (writing, "INDEX_COST", [0, 0, 0, 3, 10**6]),
        (writing, "FRESH_BYTES", [0, 2**25]),
    ]:
        monkeypatch.setattr(module, name, rng.choice(values).item())
    monkeypatch.setitem(index.HEAD_SHARE, _rows.INSTRUCTION_SET, rng.choice([0, 0.12, 0.5]))


def close(actual, expected):
    assert_allclose(actual, expected, rtol=1e-12, atol=1e-12)


@pytest.fixture
def X():
    return documents(np.random.default_rng(0), 70, 200)


@pytest.mark.parametrize("width", [0.5, 1, 2, 2.5, 4, 9])
@pytest.mark.parametrize("decay", [0, 0.01, 0.5, 4, 30])
def test_weights_are_the_integral_of_two_terms_functions(width, decay):
    expected = [overlap(d, width, decay) / overlap(0, width, decay) for d in range(12)]
    close(l2_kernel(np.eye(12), width=width, decay=decay)[0], expected)


@pytest.mark.parametrize("seed", range(40))
def test_every_route_agrees_with_a_dense_reference(seed, instruction_set, monkeypatch):
    rng = np.random.default_rng(seed)
    choose_a_route(rng, monkeypatch)
    m = rng.choice([2, 5, 90, 300])
    X, Y = (documents(rng, rng.choice([2, 12, 31, 32, 33, 150]), m) for _ in range(2))
    options = {
        "order": random_order(rng, m) if seed % 2 else None,
        "width": rng.choice([1, 2, 3.5, 4, 16]),
        "decay": rng.choice([None, 0, 0.5]),
        "normalize": seed % 3 == 0,
    }
    n_jobs = rng.choice([1, 3])
    K, expected = l2_kernel(X, n_jobs=n_jobs, **options), reference(X, Y, **options)
    close(K, reference(X, X, **options))
    assert_array_equal(K, K.T)
    close(l2_kernel(X, Y, n_jobs=n_jobs, **options), expected)
    close(
        np.vstack(list(l2_kernel_blocks(X, Y, rows=rng.choice([1, 20, 64]), **options))), expected
    )
    close(np.vstack(list(l2_kernel_blocks(X, rows=20, **options))), K)
    close((l2_features(X, **options) @ l2_features(Y, **options).T).toarray(), expected)
    single = l2_kernel(X, dtype=np.float32, n_jobs=n_jobs, **options)
    assert single.dtype == np.float32
    assert_allclose(single, K, atol=2e-5)
    assert_array_equal(single, single.T)
    assert_allclose(l2_kernel(X, Y, dtype=np.float32, **options), expected, atol=2e-5)
    n = min(expected.shape)
    close(paired_l2_kernel(X[:n], Y[:n], **options), expected.diagonal())


@pytest.mark.parametrize("seed", range(40))
def test_neighbours_are_the_first_of_a_stable_sort(seed, instruction_set, monkeypatch):
    """Small integers and halves add up exactly, so there are many true ties."""
    rng = np.random.default_rng(seed)
    choose_a_route(rng, monkeypatch)
    n, m, terms = rng.choice([1, 40, 70]), rng.choice([1, 9, 300]), rng.choice([5, 400])
    density = rng.choice([0.004, 0.3])
    X, Y = (
        sp.csr_array((rng.random((rows, terms)) < density) * rng.integers(-2, 3, (rows, terms)))
        for rows in (n, m)
    )
    k, dtype = min(rng.choice([1, 4, 10, 300]), m), [np.float64, np.float32][seed % 2]
    K = reference(X, Y, width=2, decay=0).round(6)
    values, found = l2_neighbors(X, Y, k, width=2, decay=0, dtype=dtype, n_jobs=rng.choice([1, 3]))
    assert values.dtype == dtype
    assert_array_equal(found, np.argsort(-K, kind="stable")[:, :k])
    assert_allclose(values, np.take_along_axis(K, found, axis=1))


def test_a_row_finds_itself_or_an_earlier_copy(X):
    X = sp.vstack([X[:30], X[:30]])
    values, found = l2_neighbors(X, k=2, normalize=True)
    assert_array_equal(found, np.tile([[i, i + 30] for i in range(30)], (2, 1)))
    assert 1 - 1e-12 < values.min() <= values.max() <= 1


@pytest.mark.parametrize(("k", "message"), [(0, "positive integer"), (71, "only 70 documents")])
def test_an_impossible_number_of_neighbours_is_refused(X, k, message):
    with pytest.raises(ValueError, match=message):
        l2_neighbors(X, k=k)


@pytest.mark.parametrize("seed", range(12))
def test_a_normalised_kernel_never_exceeds_one(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    choose_a_route(rng, monkeypatch)
    X = documents(rng, 40, 50)
    X = sp.vstack([X, 3 * X, -7 * X])
    options = {"normalize": True, "dtype": [np.float64, np.float32][seed % 2]}
    K = l2_kernel(X, **options)
    assert set(K.diagonal()) <= {0, 1}
    for cells in K, l2_kernel(X, X.copy(), **options), *l2_kernel_blocks(X, **options):
        assert abs(cells).max() == 1
    assert paired_l2_kernel(X, 3 * X, normalize=True).max() == 1


def test_memory_follows_the_entries_of_hashed_rows(X):
    """Half of the columns lie at each end of 2**30."""
    apart = np.where(X.indices < 100, 0, 1)
    near = sp.csr_array((X.data, X.indices + 10 * apart, X.indptr), (70, 210))
    far = sp.csr_array((X.data, X.indices + (2**30 - 200) * apart, X.indptr), (70, 2**30))
    options = {"decay": 0.5, "normalize": True}
    expected = reference(near, near, **options)
    tracemalloc.start()
    K, F = l2_kernel(far, **options), l2_features(far, **options)
    close(l2_kernel(far[:9], far, **options), expected[:9])
    close(l2_neighbors(far, k=3, **options)[0], -np.sort(-expected)[:, :3])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6
    close(K, expected)
    F = sp.csr_array((F.data, np.unique(F.indices, return_inverse=True)[1], F.indptr))
    close((F @ F.T).toarray(), expected)


@pytest.mark.parametrize("width", [2, 3, 6])
def test_scattering_both_halves_is_symmetric_to_the_last_bit(width, instruction_set, monkeypatch):
    monkeypatch.setattr(index, "MIRRORED_HEAD_PRODUCTS", np.inf)
    rng = np.random.default_rng(width)
    X = sp.csr_array((rng.random((300, 80)) < 0.12) * rng.normal(size=(300, 80)))
    K = l2_kernel(X, order=random_order(rng, 80), width=width, decay=0.1)
    assert_array_equal(K, K.T)


def test_many_rows_and_positions_past_sixteen_bits():
    rng = np.random.default_rng(1)
    X = documents(rng, 5000, 60)
    wide = sp.csr_array((X.data, X.indices + 65_500, X.indptr), (5000, 70_000))
    close(l2_kernel(wide, wide[:200], decay=0.5), reference(X, X[:200], decay=0.5))
    close(l2_kernel(wide[:200], wide, decay=0.5), reference(X[:200], X, decay=0.5))
    close((l2_features(X)[::50] @ l2_features(X[:9]).T).toarray(), reference(X[::50], X[:9]))


def test_width_one_is_the_linear_kernel(X):
    close(l2_kernel(X, width=1), (X @ X.T).toarray())


@pytest.mark.parametrize("width", [1, 1.5, 2, 8, 64])
@pytest.mark.parametrize("decay", [None, 0, 1e-3, 0.05, 100])
def test_the_kernel_is_positive_semidefinite_and_has_features(width, decay):
    identity = sp.eye_array(200)
    K = l2_kernel(identity, width=width, decay=decay)
    assert np.linalg.eigvalsh(K).min() > -1e-12
    F = l2_features(identity, width=width, decay=decay)
    close((F @ F.T).toarray(), K)


def with_int64(X):
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    return X


def read_only(X):
    for array in X.data, X.indices, X.indptr:
        array.flags.writeable = False
    return X


@pytest.mark.parametrize(
    "convert",
    [
        with_int64,
        read_only,
        sp.csr_matrix,
        sp.csc_array,
        sp.coo_array,
        sp.lil_array,
        sp.bsr_array,
        lambda X: X.astype(np.float32),
        lambda X: X.astype(np.int8),
        lambda X: X.toarray(),
        lambda X: X.toarray().astype(np.float16),
        lambda X: X.toarray().tolist(),
        lambda X: np.asfortranarray(X.toarray()),
    ],
)
def test_the_input_format_does_not_matter(X, convert):
    X.data = np.round(10 * X.data)
    close(l2_kernel(convert(X.copy())), reference(X, X))


def test_unsorted_repeated_and_zero_entries_are_taken_as_they_are_and_left_unchanged(X):
    rng = np.random.default_rng(0)
    data, indices = rng.normal(size=3000).round(), rng.integers(0, 200, 3000).astype(np.int32)
    messy = sp.csr_array((data.copy(), indices.copy(), np.arange(0, 3001, 30)), (100, 200))
    K, F = l2_kernel(messy, normalize=True), l2_features(messy, normalize=True)
    assert_array_equal(K, K.T)
    assert_array_equal(messy.data, data)
    assert_array_equal(messy.indices, indices)
    close(K, reference(messy, messy, normalize=True))
    close((F @ F.T).toarray(), K)


@pytest.mark.parametrize("layout", ["csr", "csc"])
@pytest.mark.parametrize(
    ("array", "at", "value"),
    [
        ("indices", 3, 200),
        ("indices", 3, -1),
        ("indices", 3, 2**32 + 1),
        ("indptr", 0, 1),
        ("indptr", 5, 10**6),
        ("indptr", -1, 10**6),
        ("data", 3, np.nan),
        ("data", -1, -np.inf),
    ],
)
def test_a_broken_matrix_is_refused(X, layout, array, at, value):
    broken = with_int64(X.asformat(layout, copy=True))
    getattr(broken, array)[at] = value
    for function in l2_kernel, paired_l2_kernel:
        with pytest.raises(ValueError, match=r"^Y (is not a valid|holds NaN)"):
            function(X, broken)


def test_an_empty_document_is_a_row_of_zeros(X):
    X = sp.vstack([sp.csr_array((1, 200)), X])
    K = l2_kernel(X, normalize=True)
    assert not K[0].any()
    close(K.diagonal()[1:], 1)


@pytest.mark.parametrize("shape", [(0, 5), (3, 0), (0, 0), (40, 5)])
def test_matrices_with_nothing_in_them(shape):
    X = sp.csr_array(shape)
    assert_array_equal(l2_kernel(X), np.zeros((shape[0], shape[0])))
    assert l2_kernel(np.ones((50, shape[1])), X).shape == (50, shape[0])
    assert l2_features(X).shape == shape
    assert l2_neighbors(X, np.ones((4, shape[1])), k=2)[1].shape == (shape[0], 2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"Y": np.ones((2, 7))}, "200 columns, but Y has 7"),
        ({"order": TermOrder(["a", "b"])}, "200 columns, but the order has 2"),
        ({"width": 0}, "width"),
        ({"width": 10**6}, "at most 4096"),
        ({"decay": -1}, "decay"),
        ({"decay": np.nan}, "decay"),
        ({"dtype": int}, "float64 or float32"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"Y": ["a text"]}, "SemanticKernel"),
        ({"out": np.empty((70, 70), np.float32)}, "float64"),
        ({"out": np.empty((70, 70), order="F")}, "C-ordered"),
    ],
)
def test_bad_arguments_are_named(X, options, message):
    with pytest.raises(ValueError, match=message):
        l2_kernel(X, **options)


def test_a_matrix_larger_than_memory_is_refused_with_a_way_round():
    with pytest.raises(
        MemoryError, match=r"2,000,000 x 2,000,000 .* 32,000.0 GB.*l2_kernel_blocks"
    ):
        l2_kernel(sp.csr_array((2_000_000, 3)))


def test_cells_past_two_to_the_31_are_addressed(tmp_path, monkeypatch):
    """Only the last panel of a 47,000-square map is written, so the file stays sparse."""
    n = 47_008
    X = sp.csr_array((np.arange(1.0, n + 1), np.zeros(n, int), np.arange(n + 1)), (n, 1))
    out = np.memmap(tmp_path / "gram", np.float64, "w+", shape=(n, n))
    monkeypatch.setattr(index, "HEAD_PRODUCTS", 0)
    operands = Operands(X, None, None, 4, None, False, 1)
    tiles = operands.index(out.dtype).tiles(operands.X, (), slice(n - 32, n))
    tiles.write(out.view(np.uint8), Contents.JUNK, np.inf, True)
    assert (out[-1, -2], out[-1, 0], out[n - 100, -1]) == (n * (n - 1), n, (n - 99) * n)


def test_the_result_can_be_written_into_a_memory_map(X, tmp_path):
    out = np.lib.format.open_memmap(tmp_path / "gram.npy", "w+", np.float64, (70, 70))
    out[:] = np.nan
    assert l2_kernel(X, out=out) is out
    out.flush()
    close(np.load(tmp_path / "gram.npy"), reference(X, X))


@pytest.mark.parametrize("dense", [False, True])
def test_it_serves_as_scikit_learns_callable(X, dense):
    K, y = l2_kernel(X), np.arange(70) % 2
    data = X.toarray() if dense else X
    close(pairwise_kernels(data[:6], metric=l2_kernel), K[:6, :6])
    expected = SVC(kernel="precomputed").fit(K, y).decision_function(K[:9])
    assert_allclose(
        SVC(kernel=l2_kernel).fit(data, y).decision_function(data[:9]), expected, atol=1e-9
    )


def threaded_sum(seed):
    return l2_kernel(documents(np.random.default_rng(seed), 700, 50), n_jobs=2).sum()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_use_threads_after_its_parent():
    expected = threaded_sum(0)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(threaded_sum, (0,)).get(60) == expected


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_stops_a_call_before_its_end(n_jobs, monkeypatch, request):
    # A job started in the background inherits an order to ignore the signal.
    request.addfinalizer(partial(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT)))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    fill, once = index.Index.tiles, threading.Lock()

    def interrupted(*arguments):
        if once.acquire(blocking=False):
            os.kill(os.getpid(), signal.SIGINT)
        return fill(*arguments)

    monkeypatch.setattr(index.Index, "tiles", interrupted)
    monkeypatch.setattr(index, "BLOCK_CELLS", 1)
    X = documents(np.random.default_rng(0), 3000, 20)
    out = np.full((3000, 100), np.nan)
    with pytest.raises(KeyboardInterrupt):
        l2_kernel(X, X[:100], out=out, n_jobs=n_jobs)
    assert np.isnan(out[-1]).all()


def test_the_default_thread_count_respects_joblibs_limit(monkeypatch):
    monkeypatch.setattr(blocks, "available_cores", lambda: 8)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert [blocks.worker_count(n) for n in (None, 5, -1, -2)] == [3, 5, 8, 7]
