from functools import cache

import numpy as np
import pytest
from nltk.corpus import wordnet, wordnet_ic
from nltk.corpus.reader import WordNetCorpusReader
from sklearn.feature_extraction.text import CountVectorizer

from semkern import order_terms, term_distances
from semkern.lexicon import DATA, ArrayFolder, Lexicon, bundled_lexicon
from semkern.lexicon.synsets import senses_of
from semkern.text.counts import TermCounter

from .corpora import split_of

SAMPLE = 3000  # pairs, for NLTK
runners = pytest.mark.parametrize("runner", ["semkern", "NLTK"])


@cache
def reuters_terms():
    """Those that WordNet has, in random order. The others cost NLTK next to nothing."""
    names = (
        TermCounter(bundled_lexicon().words).count(split_of("reuters", "train")[0])[1].names.take()
    )
    return (
        np.random.default_rng(0)
        .permutation(np.array(names)[senses_of(bundled_lexicon(), names).sizes > 0])
        .tolist()
    )


def nltk_sample(terms):
    ic, rng = wordnet_ic.ic("ic-brown.dat"), np.random.default_rng(0)
    senses = [
        [wordnet.synsets(term.replace(" ", "_"), pos) for pos in "nv"]
        for term in rng.choice(terms, 2 * SAMPLE)
    ]

    def nearest(first, second):
        pairs = (
            (a, b) for left, right in zip(first, second, strict=True) for a in left for b in right
        )
        return max((a.jcn_similarity(b, ic) for a, b in pairs), default=0)

    return lambda: list(map(nearest, senses[:SAMPLE], senses[SAMPLE:]))


@runners
def test_distances(race, runner):
    a, b = reuters_terms()[:5000], reuters_terms()[5000:10000]
    if runner == "semkern":
        race("term_distances, 5,000 x 5,000", runner, lambda: term_distances(a, b, n_jobs=1))
    else:
        race(
            "term_distances, 5,000 x 5,000", runner, nltk_sample(a + b), SAMPLE / 5000**2, rounds=2
        )


@runners
def test_ordering(race, runner):
    terms = reuters_terms()
    if runner == "semkern":
        race("order_terms, Reuters", runner, lambda: order_terms(terms))
    else:
        race(
            "order_terms, Reuters",
            runner,
            nltk_sample(terms),
            2 * SAMPLE / len(terms) ** 2,
            rounds=2,
        )


@pytest.mark.parametrize("runner", ["semkern", "ten times the terms"])
@pytest.mark.parametrize("tenth", [100, 10])
def test_ordering_scales(race, tenth, runner):
    size = bundled_lexicon().term_count // tenth
    rows = np.random.default_rng(0).permutation(bundled_lexicon().term_count)[
        : size if runner == "semkern" else 10 * size
    ]
    terms = bundled_lexicon().words.names(rows)
    race(f"order_terms, {size:,} terms", runner, lambda: order_terms(terms))


@pytest.mark.parametrize("runner", ["semkern", "CountVectorizer"])
@pytest.mark.parametrize("corpus", ["reuters", "20news"])
def test_counting(race, corpus, runner):
    texts = split_of(corpus, "train")[0]
    function = {
        "semkern": lambda: TermCounter(bundled_lexicon().words).count(texts, n_jobs=1),
        "CountVectorizer": lambda: CountVectorizer().fit_transform(texts),
    }
    race(f"text to counts, {corpus}", runner, function[runner])


@runners
def test_loading(race, runner):
    def ours():
        lexicon = Lexicon(ArrayFolder(DATA))
        for name in lexicon.arrays:
            lexicon.table(name)
        return senses_of(lexicon, ["dog"])

    def theirs():
        return WordNetCorpusReader(wordnet.root, wordnet._omw_reader).synsets("dog")

    race("loading the lexicon", runner, ours if runner == "semkern" else theirs, rounds=3)
