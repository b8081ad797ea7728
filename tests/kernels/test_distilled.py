import pickle

import numpy as np
import pytest

import semkern
from semkern import SemanticKernel, SemanticSVC
from semkern.lexicon import bundled_lexicon
from semkern.lexicon.distilled import distilled_table

TEXTS = ["I forgot my password", "please refund my order", "the movie was terrible"]
LONG = "I have to go to the shop. " * 3 + "It is not good that my card does not work, and I want it"
LABELS = ["access", "money", "opinion"]


@pytest.fixture(scope="module")
def model():
    return SemanticSVC("distilled").fit(TEXTS, LABELS)


def test_the_kernel_is_the_cosine_of_the_tables_vectors():
    lexicon = bundled_lexicon()
    texts = [*TEXTS, "can't top up, top up fails", "ecofashion on netflix 😍", LONG]
    vectors = distilled_table(lexicon).embed(lexicon.words, texts)
    gram = SemanticKernel("distilled").fit(TEXTS).transform(texts)
    np.testing.assert_allclose(gram, vectors @ vectors[:3].T, atol=5e-5)


def test_typos_are_classified_as_the_words_meant(model):
    assert model.predict(["pasword", "refnd", "terible"]).tolist() == LABELS


def test_the_default_model_knows_typos_new_words_and_unseen_emoji():
    texts = [*TEXTS, "a series on television", "what a wonderful day", "investing in currencies"]
    model = SemanticSVC(descriptions=None).fit(texts, [*LABELS, "shows", "joy", "markets"])
    new = ["pasword", "refnd", "terible", "netflix", "bitcoin", "🥰"]
    assert model.predict(new).tolist() == [*LABELS, "shows", "markets", "joy"]


def test_saved_and_pickled_models_hold_the_table(model, tmp_path):
    texts = ["pasword", "my moneyback", "boring film 😡"]
    model.save(tmp_path / "model.semkern")
    for copy in (semkern.load(tmp_path / "model.semkern"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(copy.decision_function(texts), model.decision_function(texts))
