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
from semkern.learning import solver

from .test_transformers import SETTINGS


@pytest.fixture(scope="module")
def model(tickets):
    return SemanticSVC().fit(*tickets)


def test_it_labels_texts_that_share_no_telling_word_with_the_training_set(model, new_tickets):
    assert model.predict(new_tickets[0]).tolist() == new_tickets[1]


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
@pytest.mark.parametrize("rows", [24, 48], ids=["two classes", "four"])
def test_scores_are_a_linear_svms_and_explanations_add_up_to_them(
    settings, rows, tickets, new_tickets
):
    texts, labels, new = tickets[0][:rows], tickets[1][:rows], [*new_tickets[0], ""]
    model, vectorizer = SemanticSVC(**settings).fit(texts, labels), SemanticVectorizer(**settings)
    svm = LinearSVC(C=2, dual=True, tol=solver.TOLERANCE, random_state=0).fit(
        vectorizer.fit_transform(texts), labels
    )
    assert_allclose(
        model.decision_function(new), svm.decision_function(vectorizer.transform(new)), atol=1e-9
    )
    for text, scores in zip(new[::2], model.model_.class_scores(new)[::2], strict=True):
        assert_allclose(model.model_.class_scores([text])[0], scores, atol=1e-12)
        for label, score in zip(model.classes_[:2], scores, strict=False):
            explanation = model.explain(text, label)
            assert explanation.score == pytest.approx(score)
            assert sum(part.weight for part in explanation.contributions) == pytest.approx(
                score, abs=1e-10
            )


@pytest.mark.parametrize("weights", [None, {"l2": 3, "graph": 1}, {"linear": 99, "domains": 1}])
def test_many_texts_train_on_the_strong_axes_and_score_as_on_all(
    weights, lexicon_terms, tickets, new_tickets, monkeypatch
):
    rng = np.random.default_rng(0)
    texts = [f"{text} {rng.choice(lexicon_terms[::50])}" for text in tickets[0] * 40]

    def scores():
        model = SemanticSVC(weights=weights).fit(texts, tickets[1] * 40)
        return model.decision_function(new_tickets[0])

    reduced = scores()
    monkeypatch.setattr(solver, "MAX_AXES", 0)
    whole = scores()
    assert 1e-6 < abs(reduced - whole).max() < 0.15
    assert_array_equal(reduced.argmax(axis=1), whole.argmax(axis=1))


@pytest.mark.parametrize(("length", "kept"), [(1, 7), (0.1, 4), (0, 0)])
def test_the_axes_left_out_hold_little_of_the_kernel(length, kept):
    rng = np.random.default_rng(0)
    left, right = (np.linalg.qr(rng.normal(size=(n, 20)))[0] for n in (100, 20))
    shares = 0.4 * 0.6 ** np.arange(20)  # so 0.6 ** k is left after k axes
    dense = left * np.sqrt(100 * shares) * length @ right
    axes = solver.strong_axes(dense)
    assert_allclose(axes @ axes.T, right[:kept].T @ right[:kept], atol=1e-9)


def test_an_explanation_names_the_relative_and_the_domain(model):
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


@pytest.mark.parametrize(
    ("y", "weights", "message"),
    [
        (["a", None], None, "row 1 has no label"),
        (["a", np.nan], None, "row 1 has no label"),
        (pd.Series([pd.NA, 1], dtype="Int64"), None, "row 0 has no label"),
        (["a", "a"], None, "two classes"),
        (["a"], None, "2 texts, 1 labels"),
        ([0.5, 1.2], None, "fractions"),
        ([["a"], ["a", "b"]], None, "MultiLabelBinarizer"),
        ([["a", "c"], ["a", "b"]], None, "MultiLabelBinarizer"),
        ([0, 1], [1, -1], "not negative"),
        ([0, 1], [0, 0], "two classes"),
    ],
)
def test_bad_labels_and_weights_are_named(y, weights, message):
    with pytest.raises(ValueError, match=message):
        SemanticSVC().fit(["a car", "a pear"], y, weights)


@pytest.mark.parametrize("multilabel", [False, True])
def test_a_long_job_is_split_among_processes_to_the_same_end(multilabel, tickets, monkeypatch):
    y = LabelBinarizer().fit_transform(tickets[1]) if multilabel else tickets[1]
    weights = {1 if multilabel else "food": 5}

    def scores(n_jobs):
        model = SemanticSVC(class_weight=weights, n_jobs=n_jobs).fit(tickets[0], y)
        return model.decision_function(tickets[0])

    whole = scores(1)
    monkeypatch.setattr(solver, "LONG_JOB", 0)
    monkeypatch.setattr(solver, "CLASS_GROUP", 2)
    assert_array_equal(scores(2), scores(1))
    assert_allclose(scores(1), whole, atol=0.05)
