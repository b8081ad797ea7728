import pickle

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal

from semkern import TermOrder, l2_features, l2_kernel, l2_neighbors, order_terms
from semkern.core._rows import chosen_variant
from semkern.l2 import nearest
from semkern.l2._products import dot_products
from semkern.l2.nearest import NearestVectors
from semkern.l2.stringing import strung_together
from semkern.l2.term_vectors import LEAST_SIMILARITY, LENGTH, rounded

from .test_pairwise import choose_a_route, close, documents, reference

WORDS = ["car", "automobile", "banana", "truck", "physician", "doctor"]


def spaced_order(rng, m):
    names = [f"t{i}" for i in range(m)]
    similarities = np.where(rng.random(m - 1) < 0.3, rng.choice([0, 1], m - 1), rng.random(m - 1))
    gaps = np.where(rng.random(m - 1) < 0.05, np.inf, 1)
    return TermOrder(rng.permutation(names), gaps, columns=names, similarities=similarities)


@pytest.mark.parametrize("seed", range(24))
def test_terms_overlap_by_the_product_of_the_similarities_between(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    choose_a_route(rng, monkeypatch)
    m = rng.choice([1, 2, 5, 60])
    order, X = spaced_order(rng, m), documents(rng, 70, m)
    width, decay = rng.choice([1, 2.5, 4, 80]), rng.choice([None, 0.3])
    at, identity = order.positions, sp.eye_array(m)
    chain = [[order.similarities[min(a, b) : max(a, b)].prod() for b in at] for a in at]
    G = chain * reference(identity, identity, order, width, decay or 0)
    assert np.linalg.eigvalsh(G).min() > -1e-12

    options = {"order": pickle.loads(pickle.dumps(order)), "width": width, "decay": decay}
    K, F, expected = l2_kernel(X, **options), l2_features(X, **options), X @ G @ X.T
    close(K, expected)
    assert_array_equal(K, K.T)
    close(l2_kernel(X[:40], X, **options), expected[:40])
    close((F @ F.T).toarray(), expected)
    close(l2_neighbors(X, k=3, **options)[0], -np.sort(-expected)[:, :3])
    assert F.nnz <= np.ceil(width) * X.nnz


def test_synonyms_overlap_and_unrelated_words_do_not():
    K = l2_kernel(np.eye(6), order=order_terms(WORDS, spacing="similarity"))
    assert min(K[5, 4], K[0, 1]) >= 0.5
    assert K[5, 2] < 0.02


def test_a_misspelling_overlaps_its_word_but_names_that_share_a_piece_do_not():
    terms = ["password", "pasword", "davidbrook", "davidstone"]
    K = l2_kernel(np.eye(4), order=order_terms(terms, spacing="similarity"))
    assert K[0, 1] > 0.3
    assert K[2, 3] == 0


def test_a_measure_keeps_the_papers_order_and_changes_only_the_steps():
    order = order_terms(WORDS, spacing="similarity", measure="jcn")
    assert order.terms == order_terms(WORDS).terms
    K = l2_kernel(np.eye(6), order=order)
    assert K[0, 1] >= 0.5
    assert K[5, 2] < 0.02


def test_the_order_of_the_input_does_not_matter(lexicon_terms, monkeypatch):
    monkeypatch.setattr(nearest, "ONE_GROUP", 300)
    rng = np.random.default_rng(0)
    terms = [*set(rng.choice(lexicon_terms, 1500).tolist()), "12345", ""]
    first, second = (order_terms(rng.permutation(terms), spacing="similarity") for _ in range(2))
    assert first.terms == second.terms
    assert_array_equal(first.similarities, second.similarities)
    assert np.median(first.similarities) > 0.3
    assert first.gaps[first.terms.index("") - 1] == np.inf


@pytest.mark.parametrize("terms", [[], ["car"], ["", "?"]])
def test_orders_with_nothing_to_space(terms):
    order = order_terms(terms, spacing="similarity")
    assert_array_equal(l2_kernel(np.eye(len(terms)), order=order), np.eye(len(terms)))


def test_your_own_vectors_and_distances_give_the_similarities():
    by_vectors = order_terms(["a", "b"], spacing="similarity", vectors=[[1, 0], [3, 4]])
    by_distances = order_terms(["a", "b"], spacing="similarity", distances=[[0, 2], [2, 0]])
    assert_allclose([*by_vectors.similarities, *by_distances.similarities], [0.6, np.exp(-2)])


def test_terms_that_named_vectors_lack_follow_the_path():
    vectors = {"car": [1, 0], "Bus_Stop": [1, 0.2], "pears": [0, 1], "unused": [1, 1]}
    keyed = type("KeyedVectors", (), {"index_to_key": [*vectors], "vectors": [*vectors.values()]})
    for source in vectors, keyed():
        order = order_terms(["zzq", "pear", "entity", "cars", "bus stop"], vectors=source)
        assert sorted(order.terms[:3]) == ["bus stop", "cars", "pear"]
        assert order.terms[3:] == ["entity", "zzq"]
        assert np.isinf(order.gaps).tolist() == [False, False, True, True]
    assert order_terms(["b", "a"], vectors=vectors).terms == ["a", "b"]


@pytest.mark.parametrize("similarities", [[0.5], [0.5, 1.5], [-0.1, 1], [np.nan, 1]])
def test_bad_similarities_are_refused(similarities):
    with pytest.raises(ValueError, match="3 terms need 2 similarities"):
        TermOrder(["a", "b", "c"], similarities=similarities)


def clusters(rng, n):
    return rounded(rng.normal(size=(n // 10, 48)).repeat(10, axis=0) + rng.normal(0, 0.5, (n, 48)))


def test_a_small_index_is_exact():
    vectors = clusters(np.random.default_rng(0), 300)
    products = vectors.astype(int) @ vectors.astype(int).T
    values, found = NearestVectors(vectors).search(vectors, 5)
    assert_array_equal(found, np.argsort(-products, kind="stable")[:, :5])
    assert_array_equal(values, -np.sort(-products)[:, :5])
    assert NearestVectors(vectors[:1]).search(vectors[:1], 2)[1].tolist() == [[0, -1]]


def test_a_large_index_finds_most_neighbours_whatever_the_batch(monkeypatch):
    monkeypatch.setattr(nearest, "ONE_GROUP", 60)  # the centres need centres too
    monkeypatch.setattr(nearest, "GROUP_SIZE", 20)
    rng = np.random.default_rng(0)
    vectors, queries = np.split(rng.permutation(clusters(rng, 2200)), [2000])
    index = NearestVectors(vectors)
    found = index.search(queries, 3)[1]
    assert (
        found[:, 0] == (queries.astype(int) @ vectors.astype(int).T).argmax(axis=1)
    ).mean() > 0.9
    assert_array_equal(index.search(queries[7:8], 3)[1], found[7:8])


@pytest.mark.parametrize("seed", range(5))
def test_a_path_takes_each_term_once_and_keeps_the_best_pairs_together(seed):
    vectors = clusters(np.random.default_rng(seed), 200)
    path = strung_together(vectors)
    assert sorted(path) == list(range(200))
    products = vectors.astype(int) @ vectors.astype(int).T
    np.fill_diagonal(products, 0)
    best, at = products.argmax(axis=1), np.argsort(path)
    mutual = (best[best] == np.arange(200)) & (products.max(axis=1) > LEAST_SIMILARITY * LENGTH**2)
    assert mutual.any()
    assert (abs(at - at[best])[mutual] == 1).all()


@pytest.mark.parametrize(("n", "m", "width"), [(0, 5, 2), (5, 0, 2), (9, 33, 6), (17, 70, 512)])
def test_dot_products_of_whole_numbers_are_exact(n, m, width, instruction_set):
    rng = np.random.default_rng(n)
    queries, members = (rng.integers(-2000, 2000, (size, width), np.int16) for size in (n, m))
    assert np.array_equal(
        dot_products(queries, members, chosen_variant()), queries * 1.0 @ members.T
    )
