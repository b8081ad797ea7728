"""Floors under the accuracy, on NLTK's Reuters and TREC questions. Only training rows are used."""

import numpy as np
import pytest
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer

from semkern import SemanticSVC
from semkern.estimators.report import reliability

from .conftest import need

TOPICS = ["acq", "coffee", "crude", "gold", "interest", "money-fx", "ship", "sugar", "trade", "gnp"]


def corpus(name):
    import nltk

    try:
        getattr(nltk.corpus, name).ensure_loaded()
    except LookupError:
        need(False, f"NLTK's {name}")
    return getattr(nltk.corpus, name)


@pytest.fixture(scope="module")
def reuters():
    """Texts and their lists of labels, shuffled."""
    reader = corpus("reuters")
    names = [name for name in reader.fileids() if name.startswith("training")]
    names = np.random.default_rng(0).permutation(names).tolist()
    return [reader.raw(name) for name in names], [reader.categories(name) for name in names]


@pytest.fixture(scope="module")
def news(reuters):
    """By topic, texts with that one label: 10 to learn from, 20 to test, and up to 60 more."""
    return {
        topic: [text for text, labels in zip(*reuters, strict=True) if labels == [topic]][:90]
        for topic in TOPICS
    }


@pytest.fixture(scope="module")
def questions():
    labels, texts = zip(*corpus("qc").tuples("train.txt"), strict=True)
    return list(texts), [label.split(":")[0] for label in labels]


def rows_of(news, start, stop, topics=TOPICS):
    pairs = [(text, topic) for topic in topics for text in news[topic][start:stop]]
    return [text for text, _ in pairs], [topic for _, topic in pairs]


def accuracy(news, size, unlabeled=(), named=False):
    model = SemanticSVC(descriptions=dict(zip(TOPICS, TOPICS, strict=True)) if named else None)
    model.fit(*rows_of(news, 0, size), unlabeled=unlabeled)
    return model.score(*rows_of(news, 10, 30))


@pytest.mark.parametrize(
    ("size", "named", "floor"),
    [(0, True, 0.4), (2, False, 0.62), (2, True, 0.77), (10, False, 0.83)],
)
def test_few_labels(news, size, named, floor):
    assert accuracy(news, size, named=named) > floor


@pytest.mark.parametrize(("size", "named", "draws"), [(0, True, 1), (1, False, 10)])
def test_a_good_pool_helps(news, size, named, draws):
    """With one label a class, the gain swings by 0.15 from draw to draw."""
    pool, gains = rows_of(news, 30, 90)[0], []
    for draw in range(draws):
        drawn = {topic: [texts[draw], *texts[1:]] for topic, texts in news.items()}
        gains.append(accuracy(drawn, size, pool, named) - accuracy(drawn, size, named=named))
    assert np.mean(gains) > 0.04


@pytest.mark.parametrize(("size", "named"), [(0, True), (3, False)])
@pytest.mark.parametrize("kind", ["narrow", "foreign", "repeated"])
def test_a_bad_pool_does_not_hurt(news, questions, kind, size, named):
    pool = {
        "narrow": rows_of(news, 30, 90, ["crude", "trade"])[0],
        "foreign": questions[0][:600],
        "repeated": news["acq"][40:41] * 600,
    }[kind]
    assert accuracy(news, size, pool, named) > accuracy(news, size, named=named) - 0.04


def test_short_texts_and_their_confidence(questions):
    texts, labels = questions
    model = SemanticSVC().fit(texts[:600], labels[:600])
    is_right = model.predict(texts[600:]) == labels[600:]
    assert reliability(model.confidence(texts[600:]), is_right).error < 0.05
    assert reliability(model.predict_proba(texts[600:]).max(axis=1), is_right).error < 0.05
    assert is_right.mean() > 0.72


def test_several_labels_a_text_with_many_rare_ones(reuters):
    texts, labels = reuters
    model = SemanticSVC().fit(texts[:3000], labels[:3000])
    binarizer = MultiLabelBinarizer().fit(labels)
    truth, guesses = map(binarizer.transform, (labels[3000:], model.predict(texts[3000:])))
    micro, macro = (
        f1_score(truth, guesses, average=m, zero_division=0) for m in ("micro", "macro")
    )
    assert micro > 0.865 and macro > 0.52


def test_unlabelled_texts_help_several_labels_a_text(news):
    def pairs(start, stop):
        """Every third text is joined to one on another topic."""
        texts, topics = rows_of(news, start, stop)
        others = [
            (row + len(texts) // 2) % len(texts) if row % 3 == 0 else row
            for row in range(len(texts))
        ]
        rows = [sorted({row, other}) for row, other in enumerate(others)]
        return [" ".join(texts[i] for i in row) for row in rows], [
            [topics[i] for i in row] for row in rows
        ]

    alone, helped = (
        SemanticSVC().fit(*pairs(0, 3), unlabeled=pool).score(*pairs(10, 30))
        for pool in ([], pairs(30, 90)[0])
    )
    assert helped > alone + 0.01
