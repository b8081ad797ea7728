import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose

from semkern.core._strings import Strings
from semkern.core.arrays import as_csr, as_rows


@pytest.mark.parametrize("width", [0, 1, 3, 8, 37])
def test_products_agree_with_scipy(width, instruction_set):
    rng = np.random.default_rng(width)
    X = sp.random_array((30, 50), density=0.2, random_state=rng, format="csr")
    rows, matrix = as_rows(X, "X"), rng.normal(size=(50, width))
    single, packed = matrix.astype(np.float32), rng.integers(0, 256, (50, width), np.uint8)
    assert_allclose(rows.multiply(matrix), X @ matrix, atol=1e-12)
    assert_allclose(rows.multiply(single), X @ single, atol=1e-12)
    assert_allclose(
        rows.multiply(packed), X @ (np.hstack([packed % 16, packed // 16]) - 8.0), atol=1e-12
    )
    assert_allclose(rows.multiply(packed.view(np.int8)), X @ packed.view(np.int8), atol=1e-12)
    sparse = sp.csr_array(single * (single > 0))
    product = rows.multiply_sparse(sparse.indptr, sparse.indices, sparse.data, width)
    assert_allclose(product, (X @ sparse).toarray(), atol=1e-12)
    left = rng.normal(size=(30, width))
    assert_allclose(rows.sample(left, single), (left @ single.T)[X.nonzero()], atol=1e-12)
    left, right = packed[:30], np.hstack([single, -2 * single])
    unpacked = np.hstack([left % 16, left // 16]) - 8.0
    assert_allclose(rows.sample(left, right), (unpacked @ right.T)[X.nonzero()], atol=1e-12)


def test_select_moves_scales_and_accounts_for_what_it_drops():
    rows = as_rows([[1, 2, 3], [0, 4, 0]], "X")
    moved, kept, lost = rows.select(np.array([1, -1, 0], np.int32), np.array([2.0, 1, 1]), 2)
    assert as_csr(moved).toarray().tolist() == [[3, 2], [0, 0]]
    assert (kept.tolist(), lost.tolist()) == ([13, 0], [4, 16])
    with pytest.raises(ValueError, match="out of range"):
        rows.select(np.array([0, 1, 2], np.int32), np.ones(3), 2)


@pytest.mark.parametrize("seed", range(5))
def test_strings_behave_as_a_dict(seed):
    rng = np.random.default_rng(seed)
    letters = ["a", "b", "\0", "ÿ", "北", "\ud800"]
    words = [
        "".join(letters[i] for i in rng.integers(0, 6, rng.integers(0, 12))) for _ in range(3000)
    ]
    numbers, table = {}, Strings()
    assert table.add(words[:2000]).tolist() == [
        numbers.setdefault(w, len(numbers)) for w in words[:2000]
    ]
    for copy in table, Strings(table.packed()):
        assert copy.take() == list(numbers)
        assert copy.find(words).tolist() == [numbers.get(word, -1) for word in words]
    chosen = rng.permutation(len(table))[:300]
    assert table.subset(chosen).take() == table.take(chosen)
    with pytest.raises(IndexError):
        table.subset([len(table)])


def test_packed_strings_must_be_distinct():
    with pytest.raises(ValueError, match="twice"):
        Strings(np.frombuffer(b"a\xffb\xffb\xff", np.uint8))
