"""Class names and descriptions, from no labelled text upward."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from semkern import SemanticSVC
from semkern.classifier.descriptions import (
    RIDGE,
    RIDGE_GROWTH,
    contrasted,
    description_texts,
    name_as_text,
)

CLASSES = {
    "motoring": "cars and driving",
    "health": "illness and doctors",
    "billing": ["an invoice or a payment", "a refund"],
    "food": "meals and cooking",
}


@pytest.mark.parametrize(
    ("label", "texts"),
    [
        ("comp.sys.ibm", ["comp sys ibm"]),
        ("Sci/Tech", ["Sci Tech"]),
        ("AddToPlaylist", ["Add To Playlist"]),
        ("iPhone", ["iPhone"]),
        ("c++", ["c++"]),
        ("😍", ["😍"]),
        *[(label, []) for label in ("007", "A", "T1", "-1", 3, True)],
    ],
)
def test_a_name_is_read_as_its_words(label, texts):
    assert name_as_text(label) == texts


def test_a_description_replaces_the_name_of_its_class_alone():
    given = {"a_b": "", "cc": ["one", " "], 3: "three"}
    assert description_texts(["a_b", "cc", "dd_ee", 3], given) == [
        [],
        ["one"],
        ["dd ee"],
        ["three"],
    ]
    assert description_texts(["cc"], None) == [[]]


def test_contrasts_are_ridge_regressions_of_the_descriptions_length():
    vectors = np.random.default_rng(0).normal(1, 1, (6, 20))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    ridge = Ridge(RIDGE + 6 * RIDGE_GROWTH, fit_intercept=False).fit(vectors, np.eye(6)).coef_
    expected = ridge / np.linalg.norm(ridge, axis=1, keepdims=True)
    assert contrasted(vectors) == pytest.approx(expected, abs=1e-6)


def test_descriptions_alone_classify(tickets):
    assert SemanticSVC(descriptions=CLASSES).fit([]).score(*tickets) > 0.8


def test_names_add_to_one_example_a_class(tickets):
    texts, labels = (np.array(column) for column in tickets)
    named, plain = (
        np.mean([model.fit(texts[i::12], labels[i::12]).score(*tickets) for i in range(6)])
        for model in (SemanticSVC(), SemanticSVC(descriptions=None))
    )
    assert named > plain + 0.05


def test_a_described_class_competes_with_labelled_ones(tickets):
    texts, labels = (np.array(column) for column in tickets)
    kept = labels != "food"
    model = SemanticSVC(descriptions={"food": "meals and cooking"}).fit(texts[kept], labels[kept])
    assert model.classes_.tolist() == ["billing", "food", "health", "motoring"]
    assert model.score(texts[~kept], labels[~kept]) > 0.7


def test_swapped_names_are_muted(tickets):
    texts, labels = (np.array(column) for column in tickets)
    swapped, given = np.roll(labels, 12), np.arange(48) % 12 < 3
    weights = {}
    for name, y in ("right", labels), ("swapped", swapped):
        model = SemanticSVC().fit(texts[given], y[given])
        weights[name] = model.model_.descriptions.weights
    assert weights["swapped"].max() < 0.2 * weights["right"].min()
    numbered = SemanticSVC(descriptions=None).fit(texts[given], labels[given])
    assert model.score(texts, swapped) >= numbered.score(texts, labels) - 0.05


def test_an_analyzer_is_not_handed_the_names():
    def tags(text):
        return [word.split("/")[1] for word in text.split()]

    model = SemanticSVC(analyzer=tags).fit(["a/car b/bus", "c/pear"], ["motoring", "food"])
    assert model.predict(["x/pear"]).tolist() == ["food"]


def test_lists_of_labels_take_names_descriptions_and_unlabelled_texts(tickets):
    texts, labels = tickets
    y = [[label] if row % 12 < 5 else None for row, label in enumerate(labels)]
    both = f"{texts[0]}. {texts[12]}"
    model = SemanticSVC(descriptions={"sport": "football and tennis"})
    model.fit([*texts, both], [*y, [labels[0], labels[12]]])
    assert model.predict([both, "The tennis match and the football final"]) == [
        sorted([labels[0], labels[12]]),
        ["sport"],
    ]
    assert model.score(texts, [[label] for label in labels]) > 0.8


@pytest.mark.parametrize(
    ("descriptions", "y", "message"),
    [
        ("names", ["a", "b"], "descriptions must be"),
        (["aa", "bb"], ["a", "b"], "descriptions must be"),
        ({"a": 5}, ["a", "b"], r"descriptions\['a'\]"),
        ({"c": ""}, ["a", "b"], "'c' needs a labelled text"),
        ("labels", None, "two classes"),
        ("labels", ["a", None], "two classes"),
    ],
)
def test_bad_descriptions_are_named(descriptions, y, message):
    with pytest.raises(ValueError, match=message):
        SemanticSVC(descriptions=descriptions).fit(["a car", "a pear"], y)
