import numpy as np
import pytest
from numpy.testing import assert_allclose

from semkern import disambiguate
from semkern.domains._windows import Window, weighted_cosines

POPE = "The office of the Pope is called the Papacy"


def synset_of(word, text, **options):
    return next(sense.synset for sense in disambiguate(text, **options) if sense.word == word)


def test_context_decides_the_sense():
    assert synset_of("bank", "She fished from the muddy bank of the river") == "bank.n.01"
    assert (
        synset_of("bank", "The bank raised the interest rate on loans and deposits")
        == "depository_financial_institution.n.01"
    )
    assert synset_of("Pope", POPE) == "pope.n.01"


def test_the_papers_sentence_with_the_parser(link_grammar):
    senses = disambiguate(POPE, parser=link_grammar)
    assert [sense.word for sense in senses if ".n." in sense.synset] == ["office", "Pope", "Papacy"]
    assert senses[1].synset == "pope.n.01"


def test_syntax_narrows_parts_of_speech_and_verbs_senses(link_grammar):
    assert ".n." in synset_of("walk", "The walk was long", parser=link_grammar)
    assert ".v." in synset_of("book", "They book a room", parser=link_grammar)
    transitive, bare = (
        disambiguate(text, parser=link_grammar)[0].weights for text in ("They grow it", "They grow")
    )
    assert transitive["grow.v.07"] > 1.5 * bare["grow.v.07"]  # to cultivate


def test_a_list_of_words_gives_one_sense_each():
    senses = disambiguate(
        ["the", "zzq", "fly", "fly", "geese", "pope", "", "trade_name"],
        pos=[None, "n", "n", "v", None, "v", None, None],
    )
    assert [sense.synset for sense in senses] == [
        "NO_WN_the",
        "NO_WN_zzq",
        "fly.n.01",
        "fly.v.01",
        "goose.n.01",
        "pope.n.01",
        "NO_WN_",
        "trade_name.n.01",
    ]
    assert [sum(sense.weights.values()) for sense in senses] == pytest.approx([1] * 8)
    assert disambiguate([]) == disambiguate("") == disambiguate("of the") == []
    with pytest.raises(ValueError, match="2 words but 1"):
        disambiguate(["a", "b"], pos=["n"])


def test_a_sense_depends_only_on_its_window(lexicon_terms):
    words = np.random.default_rng(0).choice(lexicon_terms, 4400).tolist()
    whole, part = disambiguate(words)[4086:4106], disambiguate(words[3950:4250])[136:156]
    assert [sense.weights for sense in whole] == [
        pytest.approx(sense.weights, rel=1e-4) for sense in part
    ]


def test_a_taggers_slip_gives_the_best_sense_in_another_part_of_speech():
    words = ["money", "bank", "deposit"]
    assert disambiguate(words, pos=[None, None, "a"]) == disambiguate(words)
    assert all(".v." in name for name in disambiguate(["deposit"], pos=["v"])[0].weights)


@pytest.mark.parametrize("tag", ["NOUN", 1, ["n"]])
def test_an_unknown_part_of_speech_is_named(tag):
    with pytest.raises(ValueError, match="a part of speech is"):
        disambiguate(["bank"], pos=[tag])


def test_weights_come_best_first():
    for sense in disambiguate("They run a light line past the bank and set the table"):
        assert list(sense.weights.values()) == sorted(sense.weights.values(), reverse=True)
        assert next(iter(sense.weights.items())) == (sense.synset, sense.weight)


@pytest.mark.parametrize("seed", range(20))
def test_sliding_windows_match_sums_taken_afresh(seed):
    rng = np.random.default_rng(seed)
    width, length, far, near = rng.integers(1, 40), rng.integers(1, 60), 9, 1
    table, meanings = rng.normal(size=(2, 5, width)).astype(np.float32)
    words = rng.integers(-1, 5, length)
    centres, rows = np.sort(rng.integers(0, length, 12)), rng.integers(0, 5, 12)

    def sums(reach):
        distances = abs(np.arange(length) - centres[:, None])
        return ((distances > 0) & (distances <= reach) & (words >= 0)) @ table[words].astype(float)

    def cosines(reach):
        lengths = np.linalg.norm(sums(reach), axis=1)
        return (sums(reach) * meanings[rows]).sum(axis=1) / np.where(lengths, lengths, 1)

    assert_allclose(Window(table, words, far).sums(centres), sums(far), atol=1e-4)
    found = weighted_cosines(
        Window(table, words, far), 2, Window(table, words, near), 3, centres, rows, meanings
    )
    assert_allclose(found, 2 * cosines(far) + 3 * cosines(near), atol=1e-3)
