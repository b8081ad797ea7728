"""DomainCategorizer as a scikit-learn estimator: fitting, changing its parameters, and saving."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import FeatureUnion, make_pipeline

from semkern import DomainCategorizer, load

CLASSES = {
    "motoring": ["transport"],
    "health": ["medicine"],
    "billing": ["economy", "commerce"],
    "food": ["food"],
}
JARGON = dict(zip(CLASSES, ["zqxv", "qqzk", "xkcq", "vvqz"], strict=True))


@pytest.fixture(scope="module")
def pool(tickets):
    """Each class's texts have a word of their own, which no table knows."""
    pairs = list(zip(*tickets, strict=True))
    return [f"{text} {JARGON[label]} {i}0" for text, label in pairs for i in range(5)]


@pytest.fixture(scope="module")
def fitted(pool):
    return DomainCategorizer(CLASSES).fit(pool)


@pytest.mark.parametrize("method", ["evidence", "paper"])
def test_fit_learns_the_words_that_go_with_each_class(method, pool):
    fitted = DomainCategorizer(CLASSES, method=method).fit(pool)
    assert clone(fitted).predict(JARGON.values()).tolist() == [None] * 4
    assert fitted.predict(JARGON.values()).tolist() == list(CLASSES)
    assert fitted.predict(["", "and so on", "asdf qwer"]).tolist() == [None] * 3


@pytest.mark.parametrize(
    "texts",
    [[], [""] * 200, ["the soup"] * 200, [f"zq{i}x" for i in range(200)], ["soup", "car", "pill"]],
    ids=["none", "empty", "repeated", "gibberish", "few"],
)
def test_texts_that_teach_nothing_change_nothing(texts, tickets):
    plain = DomainCategorizer(CLASSES)
    assert_array_equal(clone(plain).fit(texts).transform(tickets[0]), plain.transform(tickets[0]))


@pytest.mark.parametrize("form", ["single", "series", "lists", "matrix"])
def test_labels_are_learned_and_may_be_missing(form, tickets):
    taught = ["my dog barks", "a barking puppy", "the dog bit me", "walking the dog"] * 2
    texts, labels = [*taught, *tickets[0]], ["billing"] * 8 + [None, *tickets[1][1:]]
    y = {
        "single": labels,
        "series": pd.Series(labels, dtype="string"),
        "lists": [label and [label] for label in labels],
        "matrix": np.array([[label == name for name in CLASSES] for label in labels]),
    }[form]
    categorizer = DomainCategorizer(CLASSES, threshold=0.2)
    assert categorizer.predict(["the dog"]).tolist() != ["billing"]
    assert categorizer.fit(texts, y).predict(["the dog", "soup"]).tolist() == ["billing", "food"]
    assert categorizer.predict(["The pope prayed in church"]).tolist() == [None]
    assert_array_equal(clone(categorizer).fit_transform(texts, y), categorizer.transform(texts))


def test_labels_for_one_class_leave_the_others_working(tickets):
    texts, labels = tickets
    y = [label if label == "food" else None for label in labels]
    plain = DomainCategorizer(CLASSES)
    assert clone(plain).fit(texts, y).score(texts, labels) >= plain.score(texts, labels) - 0.05


def test_labels_that_are_no_classes_are_named(tickets):
    with pytest.warns(UserWarning, match="not among the classes, such as 'BILLING'"):
        DomainCategorizer(CLASSES).fit(tickets[0], [label.upper() for label in tickets[1]])


def test_after_fit_the_parts_add_up_and_credit_what_decided(fitted):
    for each in "the thing zqxv", "My doctor drove the car to get some soup", "qqzk":
        totals = {k: sum(w for _, w in v) for k, v in fitted.explain(each, words=None).items()}
        assert totals == pytest.approx(dict(fitted.categorize(each)))
    by_wordnet = clone(fitted).predict(["the thing"])[0]
    for label in CLASSES.keys() - {by_wordnet}:
        text = f"the thing {JARGON[label]} {JARGON[label]}"
        assert fitted.explain(text)[label][0][0] == JARGON[label]


@pytest.mark.parametrize("route", ["fitted", "loaded", "unpickled"])
def test_new_parameters_are_honoured(route, fitted, tmp_path):
    fitted.save(tmp_path / "model")
    categorizer = {
        "fitted": lambda: DomainCategorizer._around(fitted.model_, {}),
        "loaded": lambda: load(tmp_path / "model"),
        "unpickled": lambda: pickle.loads(pickle.dumps(fitted)),
    }[route]()
    assert categorizer.get_params() == fitted.get_params()
    assert len(categorizer.set_params(top_k=1).categorize("soup and a doctor")) == 1
    assert categorizer.predict(["zqxv"]).tolist() == ["motoring"]  # what it learned is kept
    categorizer.set_params(classes={"faith": ["religion"], "games": ["sport"]})
    assert categorizer.predict(["the pope", "zqxv"]).tolist() == ["faith", None]
    categorizer.save(tmp_path / "model")
    assert load(tmp_path / "model").classes_.tolist() == ["faith", "games"]


def test_a_fitted_model_outlives_the_file_of_its_table(tmp_path):
    path = tmp_path / "table"
    path.write_text("dog.n.01 pets")
    categorizer = DomainCategorizer(table=path).fit([])
    path.unlink()
    categorizer.save(tmp_path / "model")
    for each in categorizer, pickle.loads(pickle.dumps(categorizer)), load(tmp_path / "model"):
        assert each.predict(["a dog"]).tolist() == ["pets"]


@pytest.mark.parametrize("arguments", [(["a", None],), (["a"], ["food", "food"]), (["a"], {1: 2})])
def test_a_failed_fit_changes_nothing(arguments, fitted):
    before = fitted.transform(["zqxv soup"])
    with pytest.raises(ValueError):
        fitted.fit(*arguments)
    assert_array_equal(fitted.transform(["zqxv soup"]), before)


def test_score_takes_a_missing_label_for_no_class():
    texts, categorizer = ["soup", "and so on", "", "a pill"], DomainCategorizer(CLASSES)
    assert categorizer.score(texts, pd.Series(["food", None, "food", None], dtype="string")) == 0.5
    categorizer.set_params(multilabel=True, threshold=0.2)
    assert categorizer.score(texts, [["food"], [], [], ["food"]]) == 0.75


def test_it_is_a_step_in_pipelines_and_unions(tickets):
    texts, labels = tickets
    union = FeatureUnion([("words", TfidfVectorizer()), ("domains", DomainCategorizer(depth=2))])
    assert make_pipeline(union, LogisticRegression()).fit(texts, labels).score(*tickets) > 0.9
    assert "domains__medicine" in union.get_feature_names_out()
    make_pipeline(DomainCategorizer(CLASSES), Ridge()).fit(texts, np.linspace(0, 1, len(texts)))


def test_pandas_output_names_the_classes_and_keeps_the_index():
    texts, categorizer = pd.Series(["soup", "a pill"], [7, 9]), DomainCategorizer(CLASSES)
    with config_context(transform_output="pandas"):
        for frame in categorizer.transform(texts), categorizer.fit_transform(texts):
            assert frame.idxmax(axis=1).to_dict() == {7: "food", 9: "health"}
            assert categorizer.rank(frame)[0][0][0] == "food"
        assert categorizer.predict(texts).tolist() == ["food", "health"]


def test_shares_confidence_and_runner_up():
    categorizer = DomainCategorizer(CLASSES).fit([])
    texts = ["The doctor cured her fever", "a doctor's soup", "The band played a song", "asdf qwer"]
    shares = categorizer.predict_proba(texts)
    assert_allclose(shares.sum(axis=1), 1)
    assert_array_equal(
        categorizer.classes_[shares.argmax(axis=1)][:3], categorizer.predict(texts)[:3]
    )
    clear, mixed, foreign, gibberish = categorizer.confidence(texts)
    assert clear > max(mixed, 0.9)
    assert mixed > 0.2 > foreign > gibberish == 0
    answers = categorizer.model_.answers(texts)
    assert {answers.best[1], answers.runner_up[1]} == {1, 3}
    assert (answers.best[3], answers.runner_up[3]) == (-1, -1)
    assert DomainCategorizer(["food"]).fit([]).model_.answers(["soup"]).runner_up.tolist() == [-1]
