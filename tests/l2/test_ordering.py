import pickle

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from semkern import TermOrder, l2_kernel, order_terms, term_distances
from semkern.l2 import ordering
from semkern.l2.distance import MEASURES, neighbour_distances
from semkern.lexicon import bundled_lexicon
from semkern.lexicon.synsets import senses_of


def paper_path(terms, D, seed):
    """Steps 2 to 4 as printed. `terms` is alphabetical, and min takes the first of equals."""
    path, free = [seed], [i for i in range(len(terms)) if i != seed]
    while free:
        left = min(free, key=lambda i: D[path[0], i])
        right = min((i for i in free if i != left), key=lambda i: D[path[-1], i], default=None)
        if right is None or D[path[0], left] < D[path[-1], right]:
            path.insert(0, left)
            free.remove(left)
        else:
            path.append(right)
            free.remove(right)
    return [terms[i] for i in path], D[path[:-1], path[1:]]


def vocabulary(rng, lexicon_terms, size):
    """Known terms, with "entity", the top of WordNet, as the seed."""
    terms = sorted({"entity", *rng.choice(lexicon_terms, size).tolist()})
    return [
        term for term, n in zip(terms, senses_of(bundled_lexicon(), terms).sizes, strict=True) if n
    ]


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("size", [1, 2, 3, 20, 400])
def test_the_order_is_the_papers_path_whatever_the_input_order(measure, size, lexicon_terms):
    rng = np.random.default_rng(size)
    terms = vocabulary(rng, lexicon_terms, size)
    D = term_distances(terms, measure=measure)
    path, gaps = paper_path(terms, D, terms.index("entity"))
    shuffle = rng.permutation(len(terms))
    columns = [terms[i] for i in shuffle]
    for order in (
        order_terms(columns, measure=measure),
        order_terms(columns, distances=D[np.ix_(shuffle, shuffle)]),
    ):
        assert order.terms == path
        assert_array_equal(order.gaps, gaps)
        assert [order.terms[i] for i in order.positions] == columns


def test_the_path_follows_the_given_information_content(lexicon_terms, brown):
    terms = vocabulary(np.random.default_rng(0), lexicon_terms, 300)
    expected, _ = paper_path(terms, term_distances(terms, ic=brown), terms.index("entity"))
    assert order_terms(terms, ic=brown).terms == expected


@pytest.mark.parametrize("shortlist", [2, 64])
@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_vectors_give_the_path_of_their_cosine_distances(shortlist, form, monkeypatch):
    monkeypatch.setattr(ordering, "SHORTLIST", shortlist)
    vectors = np.random.default_rng(0).integers(-1, 2, (150, 4)).astype(float)  # ties, and zeros
    terms = [f"zq{i:03d}" for i in range(150)]
    D = np.nan_to_num(cdist(vectors, vectors, "cosine").round(10), nan=np.inf)
    path, gaps = paper_path(terms, D, 0)
    order = order_terms(terms[::-1], vectors=form(vectors[::-1]))
    assert order.terms == path
    assert_allclose(order.gaps, gaps, atol=1e-9)


def test_the_path_starts_at_the_shallowest_term():
    """With two terms, the last one goes to the left of the seed."""
    assert order_terms(["animal", "poodle"]).terms == ["poodle", "animal"]
    assert order_terms(["airedale", "organism"]).terms == ["airedale", "organism"]


def test_unknown_terms_follow_the_path_and_match_only_themselves():
    order = order_terms(["zzb", "car", "zza", "automobile"])
    assert order.terms[2:] == ["zza", "zzb"]
    assert order.gaps.tolist() == [0, np.inf, np.inf]
    assert np.argwhere(np.triu(l2_kernel(np.eye(4), order=order), 1)).tolist() == [[1, 3]]


def test_nothing_is_smoothed_across_a_gap_above_max_gap():
    terms = ["car", "automobile", "banana"]
    assert l2_kernel(np.eye(3), order=order_terms(terms))[2, :2].all()
    K = l2_kernel(np.eye(3), order=order_terms(terms, max_gap=1))
    assert K[0, 1] > 0 == K[2, :2].max()


def test_neighbour_distances_are_normalised_term_distances(lexicon_terms):
    terms = vocabulary(np.random.default_rng(0), lexicon_terms, 600)
    assert_allclose(
        neighbour_distances([*terms, "zzq"]), term_distances(terms, normalize=True).diagonal(1)
    )


def test_an_order_of_your_own():
    order = pickle.loads(
        pickle.dumps(TermOrder(["b", "c", "a"], [1, np.inf], columns=["a", "b", "c"]))
    )
    assert l2_kernel(np.eye(3), order=order, width=2, decay=0).tolist() == [
        [1, 0, 0],
        [0, 1, 0.5],
        [0, 0.5, 1],
    ]


@pytest.mark.parametrize("terms", [[], ["car"], ["zzq"]])
def test_no_terms_or_one(terms):
    order = order_terms(terms)
    assert (order.terms, len(order.gaps)) == (terms, 0)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: order_terms(["car", "bus", "car"]), "'car' is given 2 times"),
        (lambda: order_terms(["a", "b"], distances=np.ones((3, 3))), "2 x 2"),
        (lambda: order_terms(["a", "b"], distances=np.full((2, 2), np.nan)), "NaN"),
        (lambda: order_terms(["a", "b"], vectors=np.ones((3, 2))), "3 rows, but there are 2"),
        (lambda: order_terms(["a"], vectors=[[1]], distances=[[0]]), "not both"),
        (lambda: TermOrder(["a", "b"], [1, 2]), "2 terms need 1 gaps"),
        (lambda: TermOrder(["a", "b"], columns=["a", "c"]), "only one has 'b'"),
    ],
)
def test_bad_arguments_are_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()
