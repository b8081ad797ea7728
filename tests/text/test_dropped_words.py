"""A word in a `stop_words` list has no effect anywhere."""

import numpy as np
import pytest

from semkern import SemanticVectorizer
from semkern.lexicon import bundled_lexicon
from semkern.text.counts import TermCounter


def counted(text, dropped=(), analyzer=None):
    counter = TermCounter(bundled_lexicon().words, analyzer, stop_words=True, parts=True, pairs=5)
    counts, terms = counter.dropping(dropped).count([text])
    return list(zip(terms.names.take(), counts.toarray()[0].tolist(), strict=True))


@pytest.mark.parametrize("analyzer", [None, str.split])
def test_a_text_is_counted_as_if_the_words_were_not_in_it(analyzer):
    rng = np.random.default_rng(0)
    dropped = ["urgent", "york", "zzq", "the", "😍"]
    words = [*dropped, "credit", "card", "new", "city", "car", ",", "qqz"]
    for _ in range(100):
        text = rng.choice(words, 12).tolist()
        bare = ["," if word == "😍" and not analyzer else word for word in text]
        bare = " ".join(word for word in bare if word not in dropped)
        assert counted(" ".join(text), dropped, analyzer) == counted(bare, (), analyzer)


def test_inflections_and_whole_phrases_are_dropped():
    assert counted("my Brand Names, geese", ["brand", "goose"]) == counted("my names")
    assert counted("my credit cards and card", ["credit card"]) == counted("my and card")


def test_the_features_are_those_of_texts_without_the_word():
    texts, bare = ["urgent car repair", "a pear, urgent"], ["car repair", "a pear"]
    features = SemanticVectorizer(stop_words=["urgent"]).fit_transform(texts)
    assert (features != SemanticVectorizer(stop_words=[]).fit_transform(bare)).nnz == 0


@pytest.mark.parametrize("kernel", ["distilled", "blend"])
def test_english_stop_words_have_no_weight_after_an_analyzer(kernel):
    model = SemanticVectorizer(kernel, analyzer=str.split, stop_words="english")
    model.fit(["the car is in the garage", "a banana"])
    features = model.transform(["car garage", "the car is in the garage", "of the"])
    plain, padded, none = features.toarray()
    assert plain.any() and (plain == padded).all()
    assert not none.any()
