import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import squareform
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from sklearn.svm import SVC
from sklearn.utils import get_tags

from semkern import SemanticKernel, SemanticVectorizer, l2_kernel, order_terms, term_distances
from semkern.kernels import KERNELS, gram
from semkern.l2 import index
from semkern.text import counts as text
from semkern.text.words import CoverageWarning

NAMES = ["blend", *(name for name in KERNELS if name != "vectors")]
SETTINGS = [
    *({"kernel": kernel} for kernel in NAMES),
    {"weights": {"graph": 1, "hypernym": 1, "l2": 2, "path": 1}, "decay": 0.3},
    {"kernel": "l2", "spacing": "even"},
    {"vectors": {"car": [1, 0], "Automobiles": [1, 0.1], "soup": [0, 1]}},
]
NOUNS = ["car truck car", "apple pear", "bus apple doctor", "nurse nurse nurse truck", "pear zzq"]


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_every_kernel_is_the_dot_product_of_its_features(
    settings, tickets, new_tickets, monkeypatch
):
    texts, new = tickets[0], [*new_tickets[0], "", "zzq the"]
    kernel, vectorizer = SemanticKernel(**settings), SemanticVectorizer(**settings)
    K, F = kernel.fit_transform(texts), vectorizer.fit_transform(texts)
    assert K.dtype == np.float64
    assert K.flags.c_contiguous
    assert np.linalg.eigvalsh(K).min() > -1e-10
    assert K.max() == pytest.approx(1)
    assert_allclose((F @ F.T).toarray(), K, atol=1e-12)
    assert_allclose(kernel.transform(texts), K, atol=1e-12)
    assert len(set(vectorizer.get_feature_names_out())) == F.shape[1]

    rows = kernel.transform(new)
    assert_allclose((vectorizer.transform(new) @ F.T).toarray(), rows, atol=1e-12)
    assert not rows[4].any()
    assert kernel.transform([]).shape == (0, len(texts))
    monkeypatch.setattr(text, "BLOCK_TEXTS", 1)  # each text alone
    assert_allclose(pickle.loads(pickle.dumps(kernel)).transform(new), rows, atol=1e-12)


@pytest.mark.parametrize("kernel", ["blend", "l2", "path", "hypernym", "domains", "graph"])
@pytest.mark.parametrize("training", [["car"], ["car", "doctor", "justice and freedom"]])
def test_a_new_word_matches_its_relatives(kernel, training):
    training = [*training, "pear"] if kernel == "path" else training  # one feature has one cosine
    automobile, banana = (
        SemanticKernel(kernel).fit(training).transform(["automobile", "banana"])[:, 0]
    )
    assert automobile > banana + 0.05


def oracle_tfidf():
    vectorizer = TfidfVectorizer(sublinear_tf=True)
    return vectorizer.fit_transform(NOUNS), vectorizer.get_feature_names_out()


def cosines(F):
    return normalize(F) @ normalize(F).T


@pytest.mark.parametrize(
    "settings", [{"kernel": "linear"}, {"kernel": "l2", "width": 1}, {"kernel": "lsi"}]
)
def test_the_plain_kernels_are_scikit_learns_tfidf(settings):
    assert_allclose(
        SemanticKernel(**settings).fit_transform(NOUNS),
        cosines(oracle_tfidf()[0].toarray()),
        atol=1e-6,
    )


@pytest.mark.parametrize("spacing", ["even", "similarity"])
@pytest.mark.parametrize("options", [{}, {"measure": "path", "max_gap": 6}], ids=str)
def test_l2_is_the_kernel_function_on_the_ordered_vocabulary(spacing, options):
    X, terms = oracle_tfidf()
    order = order_terms(terms, spacing=spacing, **options)
    assert_allclose(
        SemanticKernel("l2", spacing=spacing, decay=0.5, **options).fit_transform(NOUNS),
        l2_kernel(X, order=order, decay=0.5, normalize=True),
        atol=1e-12,
    )


def test_l2_relates_synonyms_and_nothing_else():
    words = ["car", "automobile", "banana", "truck", "physician", "doctor"]
    K = SemanticKernel("l2").fit_transform(words)
    assert K[5, 4] >= 0.5
    assert K[5, 2] < 0.02


def test_l2_places_new_words_by_their_nearest_training_terms():
    fitted = SemanticVectorizer("l2").fit(["nurse", "surgeon", "banana", "password", "car"])
    F = fitted.transform(["doctor", "physician", "banana", "pasword", "password"])
    K = (F @ F.T).toarray()
    assert K[0, 1] > 0.15 > 0.02 > K[0, 2]
    assert K[3, 4] > 0.4


@pytest.mark.parametrize(
    "settings",
    [{}, {"kernel": "l2"}, {"kernel": "graph"}, {"kernel": "linear", "degree": 2}],
    ids=str,
)
@pytest.mark.parametrize("query_rows", [2, 256])
def test_neighbours_are_the_largest_cells_of_the_gram_matrix(
    settings, query_rows, tickets, new_tickets, monkeypatch
):
    monkeypatch.setattr(gram, "QUERY_ROWS", query_rows)
    monkeypatch.setattr(index, "SHARD_ROWS", 20)
    kernel, queries = SemanticKernel(**settings).fit(tickets[0]), [*new_tickets[0], ""]
    K = kernel.transform(queries)
    similarities, indices = kernel.kneighbors(queries, 5)
    assert_allclose(similarities, -np.sort(-K)[:, :5], atol=1e-12)
    assert_allclose(similarities, np.take_along_axis(K, indices, axis=1), atol=1e-12)
    assert indices[-1].tolist() == [0, 1, 2, 3, 4]
    assert kernel.kneighbors([], 5)[1].shape == (0, 5)
    with pytest.raises(ValueError, match="n_neighbors is 49, but there are only 48"):
        kernel.kneighbors(queries, 49)


def test_a_query_does_not_rebuild_the_index(tickets, monkeypatch):
    kernel = SemanticKernel().fit(tickets[0])
    expected = kernel.kneighbors(["a bus"])[1]
    monkeypatch.delattr(index, "Shard")
    assert kernel.kneighbors(["a bus"])[1].tolist() == expected.tolist()


@pytest.mark.parametrize("kernel", ["blend", "l2", "graph"])
def test_one_minus_the_gram_matrix_serves_as_distances(kernel, tickets, monkeypatch):
    monkeypatch.setattr(gram, "PRODUCT_ROWS", 32)
    texts, fitted = 3 * tickets[0], SemanticKernel(kernel)
    K = fitted.fit_transform(texts)
    squareform(1 - K)  # which insists on symmetry, and on a diagonal of zeros
    assert_allclose(fitted.transform(texts), K, atol=1e-12)
    assert K.max() == 1 >= fitted.transform(texts).max()


def test_a_gram_matrix_larger_than_memory_is_refused_before_fitting():
    kernel = SemanticKernel()
    with pytest.raises(MemoryError, match="kneighbors"):
        kernel.fit_transform(["a car"] * 2_000_000)
    assert not hasattr(kernel, "model_")


def test_path_and_gvsm_are_the_papers_equation_three():
    X, terms = oracle_tfidf()
    for kernel, S in (
        ("path", 1 / (1 + term_distances(terms, measure="path"))),
        ("gvsm", X.T.toarray()),
    ):
        assert_allclose(SemanticKernel(kernel).fit_transform(NOUNS), cosines(X @ S), atol=1e-6)


def test_your_own_vectors_from_a_dict_or_keyed_vectors():
    X, terms = oracle_tfidf()
    V = np.random.default_rng(0).normal(size=(len(terms), 5))
    keyed = type("KeyedVectors", (), {"index_to_key": list(terms), "vectors": V})()
    for vectors in dict(zip(terms, V, strict=True)), keyed:
        assert_allclose(
            SemanticKernel("vectors", vectors=vectors).fit_transform(NOUNS),
            cosines(X @ V),
            atol=1e-6,
        )


def test_a_blend_is_the_weighted_sum_and_a_degree_applies_on_top():
    linear, graph = (SemanticKernel(kernel).fit_transform(NOUNS) for kernel in ("linear", "graph"))
    K = SemanticKernel(weights={"linear": 3, "graph": 1}, degree=3, coef0=0.5).fit_transform(NOUNS)
    assert_allclose(K, (0.75 * linear + 0.25 * graph + 0.5) ** 3, atol=1e-12)


def test_stop_words_and_an_analyzer_of_your_own():
    def names(**settings):
        return (
            SemanticVectorizer("linear", **settings)
            .fit(["the Geese and a cat"])
            .get_feature_names_out()
            .tolist()
        )

    assert names() == ["linear:goose", "linear:cat"]
    assert names(stop_words=["geese", "A", "and"]) == ["linear:the", "linear:cat"]
    assert len(names(stop_words=None)) == 5
    assert names(analyzer=str.split)[:2] == ["linear:the", "linear:Geese"]
    assert names(analyzer=str.split, stop_words="english") == ["linear:Geese", "linear:cat"]


def test_they_work_inside_scikit_learn(tickets):
    texts, labels = pd.Series(tickets[0], index=range(48, 0, -1)), tickets[1]
    l2 = make_pipeline(SemanticKernel(kernel="l2"), OneVsRestClassifier(SVC(kernel="precomputed")))
    assert l2.fit(texts, labels).score(texts, labels) == 1
    search = GridSearchCV(
        l2, {"semantickernel__kernel": ["linear", "blend"]}, cv=3, error_score="raise"
    )
    assert search.fit(texts, labels).best_params_ == {"semantickernel__kernel": "blend"}
    assert (
        cross_val_score(
            make_pipeline(SemanticVectorizer(), LogisticRegression()), texts, labels, cv=3
        ).min()
        > 0.7
    )
    assert not get_tags(SemanticKernel()).input_tags.pairwise
    with pytest.raises(NotFittedError):
        clone(search.best_estimator_[0]).transform(texts)


def test_texts_in_another_language_get_one_warning_and_still_match():
    texts = ["Der Hund läuft durch den Garten", "Eine Katze schläft auf dem Sofa"]
    with pytest.warns(CoverageWarning) as caught:
        kernel = SemanticKernel("l2").fit(texts)
    assert len(caught) == 1
    assert kernel.transform(["die KATZE"]).argmax() == 1


@pytest.mark.parametrize(
    ("settings", "texts", "message"),
    [
        ({"kernel": "rbf"}, NOUNS, "no kernel is called 'rbf'"),
        ({"weights": {"linear": -1}}, NOUNS, "0 or more"),
        ({"weights": {"linear": 0}}, NOUNS, "above 0"),
        ({"kernel": "l2", "weights": {}}, NOUNS, "blend"),
        ({"kernel": "vectors"}, NOUNS, "must be a dict"),
        ({"kernel": "l2", "vectors": {"a": [1]}}, NOUNS, "unused"),
        ({"spacing": "wide"}, NOUNS, "spacing"),
        ({"degree": 0.5}, NOUNS, "degree"),
        ({"coef0": -1}, NOUNS, "coef0"),
        ({"stop_words": "german"}, NOUNS, "stop_words"),
        ({"analyzer": "char"}, NOUNS, "analyzer"),
        ({"analyzer": str.lower}, NOUNS, "analyzer's result"),
        ({}, [], "no terms"),
        ({"kernel": "l2"}, ["the", ""], "no terms"),
        ({}, "a text", "not one string"),
    ],
)
def test_bad_settings_and_texts_are_named(settings, texts, message):
    with pytest.raises(ValueError, match=message):
        SemanticKernel(**settings).fit(texts)
