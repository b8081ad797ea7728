import io

import joblib
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import LabelBinarizer
from sklearn.svm import LinearSVC

from semkern import SemanticSVC, SemanticVectorizer

from .test_transformers import SETTINGS


@pytest.fixture(scope="module")
def model(tickets):
    return SemanticSVC().fit(*tickets)


def test_it_labels_texts_that_share_no_telling_word_with_the_training_set(model, new_tickets):
    assert model.predict(new_tickets[0]).tolist() == new_tickets[1]


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_scores_are_those_of_liblinear_on_the_kernels_features(settings, tickets, new_tickets):
    texts, labels, new = tickets[0][:24], tickets[1][:24], [*new_tickets[0], ""]
    model = SemanticSVC(**settings, descriptions=None).fit(texts, labels)
    vectorizer = SemanticVectorizer(**settings)
    svm = LinearSVC(C=model.C).fit(vectorizer.fit_transform(texts), labels)
    expected = svm.decision_function(vectorizer.transform(new))
    assert_allclose(model.decision_function(new), expected, atol=0.04)


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
@pytest.mark.parametrize("rows", [24, 48], ids=["two classes", "four"])
def test_explanations_add_up_to_the_scores(settings, rows, tickets, new_tickets):
    model = SemanticSVC(**settings).fit(tickets[0][:rows], tickets[1][:rows])
    new = [*new_tickets[0], ""]
    for text, scores in zip(new[::2], model.model_.answers(new).scores[::2], strict=True):
        for label, score in zip(model.classes_[:2], scores, strict=False):
            explanation = model.explain(text, label)
            assert explanation.score == pytest.approx(score)
            assert sum(part.weight for part in explanation.contributions) == pytest.approx(
                score, abs=1e-10
            )


def test_an_explanation_names_the_relative_and_the_domain(tickets):
    blend = {"linear": 6, "graph": 2, "domains": 0.3}
    model = SemanticSVC(weights=blend, descriptions=None).fit(*tickets)
    explanation = model.explain("An automobile")
    through = {
        part.kernel: part.through for part in explanation.contributions if part.term == "automobile"
    }
    assert explanation.label == "motoring"
    assert (through["graph"], through["domains"]) == ("car", "vehicles")
    assert explanation.reasons(1) == ["automobile (through car)"]
    assert model.explain("soup").reasons() == ["soup"]


def test_a_weight_of_zero_is_the_same_as_leaving_the_row_out(tickets, new_tickets):
    texts, labels = map(np.array, tickets)
    weights = np.random.default_rng(0).integers(0, 3, 48) * (labels != "food")
    kept = weights > 0
    assert_array_equal(
        SemanticSVC().fit(texts, labels, weights).decision_function(new_tickets[0]),
        SemanticSVC()
        .fit(texts[kept], labels[kept], weights[kept])
        .decision_function(new_tickets[0]),
    )


def test_class_and_sample_weights_raise_a_class(model, tickets):
    def food(model):
        return model.decision_function(["something else"])[0, 1]

    assert food(SemanticSVC(class_weight={"food": 10}).fit(*tickets)) > food(model) + 0.01
    assert (
        food(SemanticSVC().fit(*tickets, np.where(np.array(tickets[1]) == "food", 1, 0.05)))
        > food(model) + 0.01
    )


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array, pd.DataFrame, np.ndarray.tolist])
def test_several_labels_a_text(form, tickets):
    Y = LabelBinarizer().fit_transform(tickets[1])
    texts = [
        *tickets[0],
        *(f"{a}. {b}" for a, b in zip(tickets[0][:36], tickets[0][12:], strict=True)),
    ]
    Y = np.column_stack(
        [np.vstack([Y, Y[:36] | Y[12:]]), np.zeros(84, int)]
    )  # the last label is unused
    model = SemanticSVC().fit(texts, form(Y))
    guesses = model.predict(
        ["The doctor treated my fever. The truck engine stalls", "The soup and the bread", ""]
    )
    assert guesses[:2].tolist() == [[0, 0, 1, 1, 0], [0, 1, 0, 0, 0]]
    assert guesses[2].any()


def test_a_text_may_get_no_label_if_training_texts_had_none(tickets):
    Y = LabelBinarizer().fit_transform(tickets[1])[:, :2]
    assert SemanticSVC().fit(tickets[0], Y).predict(["The truck engine stalls"]).tolist() == [
        [0, 0]
    ]


@pytest.mark.filterwarnings("ignore::semkern.text.words.CoverageWarning")
@pytest.mark.parametrize("classes", [2, 3])
def test_unlabelled_texts_teach_words_that_wordnet_lacks(classes):
    rng = np.random.default_rng(0)
    jargon = [[f"zq{c}x{i}" for i in range(12)] for c in range(classes)]
    unlabeled = [" ".join(rng.choice(words, 4)) for words in jargon for _ in range(100)]
    labelled, new = (
        [" ".join(words[part]) for words in jargon] for part in (slice(2), slice(9, 12))
    )
    y = np.arange(classes)
    assert SemanticSVC().fit(labelled, y).score(new, y) <= 0.5
    assert SemanticSVC().fit(labelled, y, unlabeled=iter(unlabeled)).score(new, y) == 1


@pytest.mark.parametrize("unlabeled", [[], [""], ["the"], ["one more car"]])
def test_next_to_no_unlabelled_text_does_no_harm(unlabeled, tickets, new_tickets):
    assert SemanticSVC().fit(*tickets, unlabeled=unlabeled).score(*new_tickets) == 1


def test_it_works_inside_scikit_learn_and_joblib(tickets, new_tickets, model):
    calibrated = CalibratedClassifierCV(SemanticSVC(), cv=3).fit(*tickets)
    assert_allclose(calibrated.predict_proba(new_tickets[0]).sum(axis=1), 1)
    joblib.dump(model, buffer := io.BytesIO())
    search = GridSearchCV(SemanticSVC(), {"kernel": ["linear", "blend"]}, cv=3, error_score="raise")
    for other in (
        calibrated,
        joblib.load(io.BytesIO(buffer.getvalue())),
        search.fit(*tickets),
        OneVsRestClassifier(SemanticSVC()).fit(*tickets),
    ):
        assert other.score(*new_tickets) == 1


@pytest.mark.parametrize(
    "y",
    [
        [7, -1],
        [True, False],
        pd.Series(["007", "NA"], index=[1, 0]),
        pd.Series([2, 1], dtype=object),
        pd.Categorical(["b", "a"]),
    ],
)
def test_labels_come_back_as_they_were_given(y):
    assert SemanticSVC().fit(["a car", "a pear"], y).predict(["a car", "a pear"]).tolist() == list(
        y
    )
