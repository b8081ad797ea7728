"""The files in tests/data were written by semkern 0.1.0, on a lexicon of a few words.

Between them they hold every kernel and estimator. Never regenerate them.
"""

import json
import pickle
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

from semkern import SemanticSVC, l2_kernel, load, load_pickle

from .test_models import results

DATA = Path(__file__).parents[1] / "data"
RECORDED = json.loads((DATA / "format-1/results.json").read_bytes())
TEXTS = RECORDED.pop("texts")


def assert_recorded(model, expected, texts=TEXTS):
    found = results(model, texts)
    is_features = type(model).__name__ == "SemanticVectorizer"
    assert_allclose(found @ found.T if is_features else found, expected, atol=1e-9)


@pytest.mark.parametrize("name", ["classifier", "categorizer"])
def test_files_with_every_kernel_give_their_recorded_results(name):
    recorded = json.loads((DATA / "format-1.json").read_text())
    assert_recorded(load(DATA / f"format-1-{name}.semkern"), recorded[name], recorded["texts"])


@pytest.mark.parametrize("name", [name for name in RECORDED if name.endswith(".semkern")])
def test_files_read_markup_and_emoji_as_they_did_also_when_saved_again(name, tmp_path):
    model = load(DATA / "format-1" / name)
    assert_recorded(model, RECORDED[name])
    model.save(tmp_path / "again")
    assert_recorded(load(tmp_path / "again"), RECORDED[name])


@pytest.mark.parametrize("name", ["analyzer.pickle", "classifier.joblib", "categorizer.joblib"])
def test_pickles_give_their_recorded_results_also_when_pickled_again(name):
    model = load_pickle(DATA / "format-1" / name)
    assert_recorded(model, RECORDED[name])
    assert_recorded(pickle.loads(pickle.dumps(model)), RECORDED[name])


def test_a_pickle_may_hold_estimators_among_other_things():
    found = load_pickle(DATA / "format-1/nested.joblib")
    assert_recorded(found["model"], RECORDED["nested.joblib"])
    same = SemanticSVC(C=5, spacing="even", measure="jcn")
    assert found["unfitted"].get_params() == same.get_params()
    assert l2_kernel([1, 0], [0, 1], order=found["order"], width=2, decay=0) == 0.5
    categorizer = load_pickle(DATA / "format-1/unfitted-categorizer.pickle")
    assert len(categorizer.categorize("The striker scored in the cup final")) == 2


def test_a_file_of_the_other_kind_is_refused():
    with pytest.raises(ValueError, match="not a pickle"):
        load_pickle(DATA / "format-1.json")
    with pytest.raises(ValueError, match="load_pickle"):
        load(DATA / "format-1/analyzer.pickle")


def test_an_old_classifier_explains_itself_and_can_be_fitted_again(tickets):
    model = load(DATA / "format-1-classifier.semkern")
    explanation = model.explain("my truck")
    assert explanation.score == pytest.approx(model.decision_function(["my truck"]).max())
    assert explanation.reasons() == ["truck"]
    assert model.fit(*tickets).score(*tickets) == 1


def test_an_old_classifier_names_its_domains():
    parts = load(DATA / "format-1-classifier.semkern").explain("an automobile").contributions
    assert [part.through for part in parts if part.kernel == "domains"] == ["transport"]
