"""Probabilities, confidence, and the texts to label next."""

from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import cross_val_score

import semkern
from semkern import SemanticSVC
from semkern.classifier.triage import triage


def half_labelled(tickets, mark=None):
    return [label if row % 12 < 4 else mark for row, label in enumerate(tickets[1])]


@pytest.fixture(scope="module", params=["labels", "two classes", "half", "names", "linear"])
def model(request, tickets):
    texts, labels = tickets
    return {
        "labels": lambda: SemanticSVC().fit(texts, labels),
        "two classes": lambda: SemanticSVC().fit(texts[:24], labels[:24]),
        "half": lambda: SemanticSVC().fit(texts, half_labelled(tickets)),
        "names": lambda: SemanticSVC(descriptions={label: label for label in labels}).fit(texts),
        "linear": lambda: SemanticSVC("linear").fit(texts, labels),
    }[request.param]()


def test_probabilities_sum_to_one_and_agree_with_predict(model, tickets):
    texts = [*tickets[0], "", "the weather in Leeds"]
    probabilities = model.predict_proba(texts)
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(model.classes_[probabilities.argmax(axis=1)], model.predict(texts))
    assert model.predict_proba([]).shape == (0, len(model.classes_))


def test_confidence_falls_from_clear_texts_to_foreign_ones_to_gibberish(model, tickets):
    foreign = ["The senate passed the treaty", "A sonata for two violins", "Glaciers are melting"]
    assert model.confidence(tickets[0][:24]).mean() > model.confidence(foreign).mean() + 0.15
    assert model.confidence(["", "asdf qwer", "  ...  "]).max() < 0.05


def test_the_confidence_is_saved(model, tickets, tmp_path):
    model.save(tmp_path / "m.semkern")
    loaded = semkern.load(tmp_path / "m.semkern")
    assert_array_equal(loaded.confidence(tickets[0]), model.confidence(tickets[0]))
    assert loaded.get_params() == model.get_params()


def test_each_of_several_labels_has_a_probability(tickets):
    model = SemanticSVC().fit([*tickets[0], "Thanks"], [*([label] for label in tickets[1]), []])
    texts = [f"{tickets[0][0]}. {tickets[0][12]}", "Thanks", tickets[0][30]]
    likely = [model.classes_[row > 0.5].tolist() for row in model.predict_proba(texts)]
    assert likely == model.predict(texts) and likely[1:] == [[], [tickets[1][30]]]


@pytest.mark.parametrize("mark", [np.nan, pd.NA, "", -1])
def test_each_mark_of_a_missing_label_is_an_unlabelled_text(mark, tickets):
    texts, y = np.array(tickets[0]), np.array(half_labelled(tickets))
    given = y != None  # noqa: E711
    apart = SemanticSVC().fit(texts[given], y[given], unlabeled=texts[~given])
    marked = SemanticSVC().fit(texts, half_labelled(tickets, mark))
    assert_array_equal(marked.decision_function(texts), apart.decision_function(texts))


def test_the_score_counts_only_labelled_texts(tickets):
    model = SemanticSVC().fit(*tickets)
    y = [None, "no such class", *tickets[1][2:5]]
    assert model.score(tickets[0][:5], y) == 0.75
    assert model.score(tickets[0][:5], y, [9, 3, 1, 1, 1]) == 0.5
    assert cross_val_score(SemanticSVC(), tickets[0], tickets[1], cv=2).min() > 0.7


def test_a_fit_is_the_same_in_threads_and_workers(tickets):
    def scores(_):
        return SemanticSVC().fit(tickets[0], half_labelled(tickets)).predict_proba(tickets[0])

    with ThreadPoolExecutor(3) as threads:
        found = list(threads.map(scores, range(3)))
    found += joblib.Parallel(2)(joblib.delayed(scores)(i) for i in range(2))
    for other in found:
        assert_array_equal(other, scores(0))


def test_before_any_label_the_suggestions_cover_the_subjects(tickets):
    chosen = SemanticSVC().suggest(["", "qqzzxx", *tickets[0]], 8) - 2
    assert chosen.min() >= 0 and {tickets[1][i] for i in chosen} == set(tickets[1])


def test_suggestions_are_doubtful_and_never_repeat(tickets):
    texts, labels = (np.array(column) for column in tickets)
    model = SemanticSVC(descriptions=None).fit(texts[::12], labels[::12])
    repeated = [*texts, *(text.upper() + "!" for text in texts), ""]
    chosen = model.suggest(repeated, 4)
    assert model.confidence(texts[chosen]).mean() < model.confidence(texts).mean() - 0.05
    assert sorted(model.suggest(repeated, 500)) == list(range(48))
    assert model.suggest([], 3).tolist() == []


def test_one_text_a_class_is_neither_hopeless_nor_contradicted(tickets):
    texts, labels = (np.array(column) for column in tickets)
    model = SemanticSVC(descriptions=None).fit(texts[::12], labels[::12])
    assert model.confidence(texts).mean() == pytest.approx(model.score(*tickets), abs=0.3)
    result = triage(["my car broke", "a pear", "a bus"], [("a",), ("b",), ()], {}, 0.9)
    assert result.predicted == [("a",), ("b",), ("a",)] and result.review[:2] == ["", ""]
