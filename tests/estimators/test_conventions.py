"""What scikit-learn's users expect of every estimator."""

import inspect
from functools import wraps

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline, make_union
from sklearn.utils.estimator_checks import estimator_checks_generator
from sklearn.utils.validation import validate_data

from semkern import DomainCategorizer, SemanticKernel, SemanticSVC, SemanticVectorizer

NOUNS = "car pear doctor bank rain song horse stone letter island knife planet"
METHODS = "fit fit_transform transform predict predict_proba decision_function score"
WORDS = np.array(NOUNS.split())


def as_words(estimator, X, reset):
    """A word for each cell, which says its column and roughly its value."""
    if isinstance(X, list) and isinstance(X[0], str):  # one method has called another
        return X
    X = validate_data(estimator, X, reset=reset)
    levels = np.floor(2 * X).astype(int) + 5 * np.arange(X.shape[1])
    return [" ".join(row) for row in WORDS[levels % len(WORDS)]]


def on_words(method):
    @wraps(method)
    def call(self, X, *arguments, **options):
        words = as_words(self, X, reset=method.__name__.startswith("fit"))
        return method(self, words, *arguments, **options)

    return call


class OnNumbers:
    """scikit-learn's checks skip an estimator of texts, so these subclasses take matrices."""

    def __init_subclass__(cls):
        for name in METHODS.split():
            if callable(method := getattr(cls, name, None)):
                setattr(cls, name, on_words(method))
        super().__init_subclass__()

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = False, True
        return tags


class Classifying(OnNumbers, SemanticSVC):
    pass


class Comparing(OnNumbers, SemanticKernel):
    pass


class Vectorizing(OnNumbers, SemanticVectorizer):
    pass


class Categorizing(OnNumbers, DomainCategorizer):
    """As a transformer only: the checks' y and predictions are numbers, which are no domains."""

    predict = score = property()

    def fit(self, X, y=None, titles=None):
        return super().fit(X, titles=titles)


NOT_APPLICABLE = {
    "check_array_api_input": "the input is texts",
    "check_transformer_preserve_dtypes": "the input is texts",
    "check_requires_y_none": "descriptions can take the place of y",
    "check_fit2d_1sample": "it wants other words for the error that one class is too few",
    "check_sample_weight_equivalence_on_dense_data": "the idf counts texts, not their weights",
    "check_supervised_y_2d": "a one-column y is taken without a warning",
}


def applicable_checks():
    for estimator in Classifying(), Comparing(), Vectorizing(), Categorizing(depth=1):
        for instance, check in estimator_checks_generator(estimator):
            if (name := getattr(check, "func", check).__name__) not in NOT_APPLICABLE:
                yield pytest.param(instance, check, id=f"{type(estimator).__name__}-{name}")


@pytest.mark.parametrize(("estimator", "check"), list(applicable_checks()))
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


ESTIMATORS = [SemanticSVC, SemanticKernel, SemanticVectorizer, DomainCategorizer]


def results(model, texts):
    found = (getattr(model, "decision_function", None) or model.transform)(texts)
    return found.toarray() if hasattr(found, "toarray") else found


@pytest.mark.parametrize("cls", ESTIMATORS[:3])
@pytest.mark.parametrize(
    "mistake",
    [
        {"width": -5},
        {"measure": "nonsense"},
        {"decay": "x"},
        {"max_gap": -1},
        {"ic": 3},
        {"n_jobs": 0},
    ],
    ids=str,
)
def test_a_bad_option_is_an_error_even_if_its_kernel_is_not_in_use(cls, mistake, tickets):
    with pytest.raises(ValueError, match=next(iter(mistake))):
        cls(**mistake).fit(*tickets)


@pytest.mark.parametrize("cls", ESTIMATORS)
def test_a_fit_that_fails_leaves_the_model_as_it_was(cls, tickets):
    model = cls().fit(*tickets)
    before = results(model, ["an automobile"])
    with pytest.raises(ValueError, match="row 1"):
        model.fit(["a pear", None], ["a", "b"])
    if cls is not DomainCategorizer:
        with pytest.raises(ValueError, match="vectors must be"):  # after the vocabulary is fitted
            model.set_params(vectors=3).fit(["a pear", "a bus"], ["a", "b"])
    assert_array_equal(results(model, ["an automobile"]), before)


@pytest.mark.parametrize("cls", ESTIMATORS[1:])
def test_pandas_output_has_the_features_names_and_the_texts_index(cls, tickets):
    texts = pd.Series(tickets[0][::6], index=range(100, 108))
    expected = results(cls().fit(texts), texts)
    model = cls().set_output(transform="pandas")
    for frame in model.fit_transform(texts), model.transform(texts):
        assert frame.columns.tolist() == model.get_feature_names_out().tolist()
        assert frame.index.equals(texts.index)
        assert_allclose(frame.to_numpy(), expected, atol=1e-6)


@pytest.mark.filterwarnings("ignore:pandas.DataFrame with sparse columns")
def test_everything_works_with_pandas_output_set_globally(tickets):
    union = make_union(SemanticVectorizer("linear"), SemanticKernel(), DomainCategorizer(depth=1))
    with config_context(transform_output="pandas"):
        assert make_pipeline(union, LogisticRegression(C=100)).fit(*tickets).score(*tickets) == 1
        assert SemanticSVC().fit(*tickets).score(*tickets) == 1


@pytest.mark.parametrize("cls", ESTIMATORS)
def test_an_estimator_shows_only_the_methods_that_users_call(cls):
    public = (
        "fit fit_transform transform predict predict_proba decision_function score confidence "
        "suggest explain top_terms categorize rank kneighbors get_feature_names_out save"
    )
    methods = inspect.getmembers(cls, inspect.isfunction)
    ours = {name for name, method in methods if method.__module__.startswith("semkern")}
    assert {name for name in ours if not name.startswith("_")} <= set(public.split())


@pytest.mark.parametrize("method", ["transform", "kneighbors"])
@pytest.mark.parametrize("setting", [{"degree": "2"}, {"degree": 1.5}, {"coef0": None}], ids=str)
def test_a_bad_polynomial_that_comes_after_fit_is_named(setting, method):
    kernel = SemanticKernel("linear").fit(WORDS).set_params(**setting)
    with pytest.raises(ValueError, match=min(setting)):
        getattr(kernel, method)(["car"])


def test_descriptions_by_name_with_labels_that_scikit_learn_numbered_say_what_to_do(tickets):
    def probabilities(descriptions):
        model = SemanticSVC(descriptions=descriptions)
        return cross_val_predict(model, *tickets, cv=2, method="predict_proba")

    with pytest.raises(ValueError, match="under each class's number"):
        probabilities({"food": "meals"})
    assert probabilities({1: "meals"}).shape == (48, 4)
