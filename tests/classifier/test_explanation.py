"""The models here are class centroids, so that the tests do not depend on how training goes."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from semkern.classifier.descriptions import contrasted
from semkern.classifier.explanation import Descriptions, Explainer, telling_terms
from semkern.kernels import KERNELS
from semkern.kernels.linear_model import LinearModel
from semkern.kernels.settings import KernelSettings
from semkern.kernels.space import FeatureSpace
from semkern.lexicon import bundled_lexicon

from ..kernels.test_linear_model import exact_model

TRAINING = {
    "billing": ["I want my money back", "the invoice is wrong", "my card was charged twice"],
    "food": ["a ripe pear", "the soup is cold", "the bread was not good"],
    "motoring": ["my car broke down", "the engine will not start", "a flat tyre on the road"],
}
NEW = ["the automobile needs petrol", "an apple, and not good", "a refund of my payment", "", "zzq"]
EVERY_KERNEL = {"weights": dict.fromkeys(KERNELS.keys() - {"vectors"}, 1)}


def explainer_for(descriptions=None, binary=False, make=LinearModel.compact, **settings):
    texts, codes = [t for group in TRAINING.values() for t in group], np.repeat(np.arange(3), 3)
    space, batch = FeatureSpace.fit(bundled_lexicon(), KernelSettings(**settings), texts)

    def mean_features(group):
        return space.blend.embed(space.batch(group)).joined().toarray().mean(axis=0)

    weights = np.column_stack([mean_features(group) for group in TRAINING.values()])
    weights -= weights.mean(axis=1, keepdims=True)
    for index, group in enumerate(descriptions.texts if descriptions else ()):
        dense = slice(space.blend.sparse_width, None)
        if group:
            weights[dense, index] += descriptions.weights[index] * mean_features(group)[dense]
    classes, intercepts = np.array(list(TRAINING)), np.array([-0.01, 0.02, 0.03])
    if binary:
        weights, intercepts, classes = (
            weights[:, [1]] - weights[:, [0]],
            intercepts[:1],
            classes[:2],
        )
        codes = np.where(codes < 2, codes, -1)
    model = make(space, space.blend.fold(weights), intercepts)
    return Explainer(model, classes, telling_terms(batch, codes, len(classes)), descriptions)


DESCRIBED = Descriptions([["Billing"], [], ["ships and boats", "a ferry"]], np.array([1.0, 0, 2]))
CASES = {
    "default": {},
    "binary": {"binary": True, "make": exact_model},
    "described": {"descriptions": DESCRIBED},
    "every kernel": {"descriptions": DESCRIBED, **EVERY_KERNEL},
    "analyzer": {"analyzer": str.split},
}


@pytest.fixture(scope="module", params=CASES)
def any_explainer(request):
    return explainer_for(**CASES[request.param])


@pytest.fixture(scope="module")
def explainer():
    return explainer_for()


def test_the_words_leave_only_the_intercept_to_explain(any_explainer):
    model = any_explainer.model
    for text, scores in zip(NEW, model.scores(NEW), strict=True):
        both_sides = (np.append(-x, x) if len(x) == 1 else x for x in (scores, model.intercepts))
        for label, score, intercept in zip(any_explainer.classes, *both_sides, strict=True):
            found = any_explainer.explain(text, label)
            assert found.score == pytest.approx(score, abs=1e-6)
            assert sum(part.weight for part in found.contributions) == pytest.approx(found.score)
            assert found.lines()[-1][1] == pytest.approx(intercept, abs=1e-4)


def test_a_batch_gives_the_reasons_of_each_text_alone(any_explainer, monkeypatch):
    monkeypatch.setattr("semkern.text.counts.BLOCK_TEXTS", 9)
    monkeypatch.setattr("semkern.classifier.attribution.CHUNK_CELLS", 5000)
    rng, words = np.random.default_rng(0), " ".join([*NEW, *TRAINING["food"], "yacht"]).split()
    texts = [" ".join(rng.choice(words, rng.integers(9))) for _ in range(20)]
    classes = rng.integers(len(any_explainer.classes), size=len(texts))
    labels = any_explainer.classes[classes]
    expected = [any_explainer.explain(*pair).reasons(3) for pair in zip(texts, labels, strict=True)]
    assert any_explainer.reasons(texts, classes, 3, n_jobs=2) == expected
    assert sum(map(len, expected)) > 5
    assert any_explainer.reasons([], []) == []


def test_under_tf_idf_a_word_adds_its_feature_times_its_weight():
    explainer = explainer_for(kernel="linear")
    space, text = explainer.model.space, "cold cold soup and a car"
    products = space.blend.embed(space.batch([text])).sparse * explainer.model.coef()[:, 1]
    expected = dict(zip(space.feature_names(), products.toarray()[0], strict=True))
    found = explainer.explain(text, "food").by_term()
    assert [total.term for total in found] == ["cold", "soup", "car"]
    assert_allclose([t.weight for t in found], [expected[f"linear:{t.term}"] for t in found])


def test_the_printed_figures_add_up(explainer):
    long = "my automobile " + " ".join(text for group in TRAINING.values() for text in group)
    for text in [*NEW, long]:
        head, *lines = str(explainer.explain(text)).splitlines()
        thousandths = [round(1000 * float(line.split()[0])) for line in lines]
        assert sum(thousandths) == round(1000 * float(head.split()[-1]))
    assert [line[10:] for line in lines[10:]] == ["(other words)", "(baseline for any text)"]


def test_reasons_are_plain_words(explainer):
    assert explainer.explain("It is my automobile").reasons() == ["automobile (through car)"]
    assert explainer.explain("my car").reasons() == ["car"]
    assert explainer.explain("it is my").reasons() == []
    by_pairs = explainer_for(weights={"linear": 1, "pairs": 1})
    assert "not good" in by_pairs.explain("not good").reasons()
    terms = {part.term for part in explainer.explain("my car broke").contributions}
    assert terms == {"my", "car", "break", "(intercept)"}


def test_a_word_is_never_explained_through_itself():
    explainer = explainer_for(kernel="domains")
    untaught = replace(explainer, telling_terms=explainer.telling_terms.take(np.array([1, 2, 0])))
    assert untaught.explain("money", "billing").reasons() == ["money"]
    assert untaught.explain("cash", "billing").reasons() == ["cash (through money)"]


@pytest.mark.parametrize("settings", [{}, EVERY_KERNEL], ids=["default", "every kernel"])
def test_the_likeness_to_a_description_is_split_off(settings):
    explainer = explainer_for(DESCRIBED, **settings)
    space, text = explainer.model.space, "my car is on a yacht"
    features, means = space.blend.embed(space.batch([text])).dense[0], DESCRIBED.features(space)
    parts = [
        p for p in explainer.explain(text, "motoring").contributions if p.kernel == "description"
    ]
    expected = 2 * contrasted(means)[2] @ features
    assert sum(part.weight for part in parts) == pytest.approx(expected, rel=1e-4)
    assert explainer.explain("yacht").reasons() == ["yacht (through the class description)"]
    assert explainer.explain("billing").reasons() == ["billing (through the class name)"]


def test_top_terms_are_the_training_words_that_alone_score_highest(explainer):
    top = explainer.top_terms("food", 3)
    assert len(top) == 3
    assert {term for term, _ in top} <= {"ripe", "pear", "soup", "cold", "bread", "good"}
    assert [weight for _, weight in top] == sorted((weight for _, weight in top), reverse=True)
    single = explainer_for(kernel="graph")
    for term, weight in single.top_terms("food", 3):
        assert single.model.scores([term])[0, 1] - 0.02 == pytest.approx(weight, abs=1e-5)


def test_bad_arguments_say_what_is_wrong(explainer):
    with pytest.raises(ValueError, match="no class is called 'fod'"):
        explainer.top_terms("fod")
    with pytest.raises(ValueError, match="one text"):
        explainer.explain(["a car"])
    with pytest.raises(ValueError, match="index of a class"):
        explainer.reasons(["a car"], [3])


def test_a_word_is_not_explained_through_one_that_is_merely_the_nearest():
    explainer = explainer_for(kernel="distilled")
    parts = explainer.explain("automobile giraffe violin").by_term()
    through = {part.term: part.through for part in parts}
    assert through == {"automobile": "car", "giraffe": None, "violin": None}


def test_a_phrase_and_a_word_in_it_give_one_reason():
    explainer = explainer_for(weights={"linear": 1, "pairs": 1})
    explanation = explainer.explain("not good", "food")
    assert {part.term for part in explanation.by_term() if part.weight > 0} == {"good", "not good"}
    assert explanation.reasons() == ["not good"]
    assert explainer.reasons(["not good"], [explainer.index_of("food")]) == [["not good"]]
