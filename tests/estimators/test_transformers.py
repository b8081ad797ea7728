import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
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
from semkern.kernels import KERNELS
from semkern.text import counts as text
from semkern.text.words import CoverageWarning

NAMES = ["blend", *(name for name in KERNELS if name != "vectors")]
SETTINGS = [
    *({"kernel": kernel} for kernel in NAMES),
    {"weights": {"graph": 1, "hypernym": 1, "l2": 2, "path": 1}, "decay": 0.3},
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


def test_l2_is_the_kernel_function_on_the_ordered_vocabulary():
    X, terms = oracle_tfidf()
    expected = l2_kernel(
        X, order=order_terms(terms, measure="path", max_gap=6), decay=0.5, normalize=True
    )
    assert_allclose(
        SemanticKernel("l2", decay=0.5, measure="path", max_gap=6).fit_transform(NOUNS),
        expected,
        atol=1e-12,
    )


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
