import math
import warnings
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest
from nltk.stem import PorterStemmer
from numpy.testing import assert_allclose, assert_array_equal

from semkern import order_terms, term_distances
from semkern.l2.distance import MEASURES
from semkern.lexicon import bundled_lexicon
from semkern.lexicon.synsets import find_synsets, synset_names
from semkern.text.words import CoverageWarning


def distance(a, b, **options):
    return term_distances([a], [b], **options).item()


def nltk_distance(measure, a, b, ic):
    """NLTK's similarity of two senses, converted as `term_distances` documents."""
    if a == b:
        return 0
    if measure == "lch":
        return a.lch_similarity(a) - a.lch_similarity(b)
    return {
        "jcn": lambda: 1 / a.jcn_similarity(b, ic),
        "res": lambda: 1 / (1 + a.res_similarity(b, ic)),
        "lin": lambda: 1 - a.lin_similarity(b, ic),
        "path": lambda: 1 / a.path_similarity(b) - 1,
        "wup": lambda: 1 - max(a.wup_similarity(b), b.wup_similarity(a)),
    }[measure]()


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("pos", "nv")
def test_senses_agree_with_nltk(measure, pos, wordnet, brown):
    rng = np.random.default_rng(0)
    offsets = rng.choice(
        sorted(offset for offset, count in brown[pos].items() if offset and count), 25
    )
    senses = [wordnet.synset_from_pos_and_offset(pos, int(offset)) for offset in offsets]
    senses += [above for sense in senses[:4] for above in sense.hypernym_paths()[-1][1:]]
    expected = [[nltk_distance(measure, a, b, brown) for b in senses] for a in senses]
    names = [sense.name() for sense in senses]
    assert_allclose(term_distances(names, measure=measure, ic=brown), expected, atol=1e-6)


@pytest.mark.parametrize("measure", MEASURES)
def test_terms_are_as_near_as_their_nearest_senses_in_nltk(measure, wordnet):
    from nltk.corpus import wordnet_ic

    ic = wordnet_ic.ic("ic-brown-add1.dat")
    words = ["bank", "geese", "money", "ran", "devour", "trade_name", "banana", "Paris", "saws"]
    expected = [
        min(
            (
                nltk_distance(measure, a, b, ic)
                for pos in "nv"
                for a, b in product(wordnet.synsets(x, pos), wordnet.synsets(y, pos))
            ),
            default=math.inf,
        )
        for x, y in product(words, words)
    ]
    assert_allclose(term_distances(words, measure=measure, ic=ic).ravel(), expected, atol=1e-6)


def test_the_lexicon_has_nltks_names_and_senses(wordnet, lexicon_terms):
    for term in lexicon_terms[::97]:
        names = list(
            dict.fromkeys(lemma.synset().name() for lemma in wordnet.lemmas(term.replace(" ", "_")))
        )
        names = [name for name in names if ".s." not in name]  # NLTK's versions number these apart
        assert synset_names(bundled_lexicon(), find_synsets(bundled_lexicon(), names)) == names
        assert not term_distances([term], names, measure="path").any()


def test_recorded_nltk_values():
    """Similarities of dog.n.01 and cat.n.01 in NLTK, and the counts in ic-brown behind them."""
    nouns = {
        0: 1915712, 15388: 13624, 2083346: 265, 2075296: 702, 2121620: 227,
        1466257: 10384, 2084071: 235, 1317541: 851, 1740: 1915712, 2120997: 331,
        4258: 208268, 1861778: 8602, 2684: 527326, 4475: 207202, 1930: 859272,
        1886756: 8533, 1471682: 10384, 3553: 414060,
    }  # fmt: skip
    ic = {"n": nouns, "v": {0: 1}}
    for measure, expected in {
        "jcn": 1 / 0.4497755285516739,
        "res": 1 / (1 + 7.911666509036577),
        "lin": 1 - 0.8768009843733973,
        "path": 1 / 0.2 - 1,
        "lch": math.log(38) - 2.0281482472922856,
        "wup": 1 - 0.8571428571428571,
    }.items():
        assert distance("dog.n.01", "cat.n.01", measure=measure, ic=ic) == pytest.approx(
            expected, abs=1e-6
        )


def test_synsets_that_the_corpus_never_saw_are_apart_but_not_infinitely(wordnet, brown):
    unseen = [
        s.name() for s in wordnet.synset("terrier.n.01").hyponyms() if not brown["n"][s.offset()]
    ]
    apart = term_distances(unseen, ic=brown)[np.triu_indices(len(unseen), 1)]
    assert len(apart) > 3
    assert (np.isfinite(apart) & (apart > 0)).all()


def test_counts_of_another_wordnet_are_refused():
    with pytest.raises(ValueError, match=r"WordNet 3\.0"):
        distance("dog", "cat", ic={"n": defaultdict(float, {0: 5, 17: 5}), "v": {0: 1}})


def test_a_term_that_is_common_in_your_corpus_tells_less():
    assert distance("dog", "animal", ic={"dogs": 10_000}) < distance(
        "dog", "animal", ic={"cats": 10_000}
    )


@pytest.mark.parametrize("measure", MEASURES)
def test_distances_are_symmetric_and_zero_between_synonyms(measure, lexicon_terms):
    words = ["car", "automobile", "xyzzy", "quickly", "big", "large", *lexicon_terms[::400]]
    D = term_distances(words, measure=measure)
    assert_array_equal(D, D.T)
    assert not D.diagonal().any()
    assert D[0, 1] == D[4, 5] == 0 == D.min()
    assert_array_equal(term_distances(words[:9], words, measure=measure), D[:9])
    scaled = term_distances(words, measure=measure, normalize=True)
    assert (scaled[np.isinf(D)] == 2).all()
    ratios = (scaled / np.where(D > 0, D, np.nan))[np.isfinite(D) & (D > 0)]
    assert_allclose(ratios, ratios[0])


@pytest.mark.parametrize(
    ("a", "b"),
    [("banana", "devour"), ("car", "xyzzy"), ("car", ""), ("car", "dog.n.99"), ("dog.v.00", "dog")],
)
def test_with_no_path_the_distance_is_infinite(a, b):
    assert distance(a, b) == math.inf


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Trade Names", "trade_name"),
        ("trade name", "brand"),
        ("geese", "goose"),
        ("companies", "company"),
        ("lunar", "moon"),
        ("Café", "coffeehouse"),
        ("was", "be"),
    ],
)
def test_spellings_inflections_and_adjectives_are_found(a, b):
    assert distance(a, b) == 0


@pytest.mark.parametrize(("verb", "noun"), [("was", "wa"), ("has", "ha"), ("does", "doe")])
def test_auxiliaries_are_no_plurals(verb, noun):
    assert distance(verb, noun) > 0


@pytest.mark.parametrize("function", [term_distances, order_terms])
def test_stems_and_other_languages_get_one_warning(function):
    english = "company business economy security industry policy analysis police revenue dollar"
    stems = [PorterStemmer().stem(word) for word in english.split()]
    for words in stems, ["haus", "katze", "strasse", "vogel", "baum", "wasser"]:
        with pytest.warns(CoverageWarning, match=r"covers only \d+%") as caught:
            function(words)
        assert len(caught) == 1
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        function([*english.split(), "xyzzy", *map(str, range(1000, 1100))])


def test_threads_get_the_same_answers_from_tables_that_cannot_change(lexicon_terms):
    words = lexicon_terms[::30]
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(lambda n: term_distances(words, n_jobs=n), [1, 2, 3, 1])
    assert all(np.array_equal(first, other) for other in others)
    assert not bundled_lexicon().table("senses").flags.writeable


def test_no_terms_and_bad_arguments():
    assert term_distances([], ["car"]).shape == (0, 1)
    assert term_distances(["car"], [], measure="wup").shape == (1, 0)
    with pytest.raises(ValueError, match="jcn, res"):
        distance("a", "b", measure="cosine")
    with pytest.raises(ValueError, match="not negative"):
        distance("a", "b", ic={"dog": -1})
