import string

import numpy as np
import pytest

from semkern.core._strings import Strings
from semkern.lexicon._speller import NO_PART, Speller

BITS = {
    "password": 15, "refund": 15, "card": 12, "cart": 16, "so": 8, "good": 9, "god": 11, "my": 8,
    "eco": 17, "fashion": 14, "platypus": 22, "plant": 13, "plans": 14, "top + up": NO_PART,
}  # fmt: skip


def strings(items):
    table = Strings()
    table.add(items)
    return table


SPELLER = Speller(
    strings(list(BITS)), np.arange(len(BITS), dtype=np.int32), np.array([*BITS.values()], np.uint8)
)


def read(term):
    _, rows, _, is_guess = SPELLER.read_all(strings([term]))
    return set(SPELLER.names.take(rows)), is_guess[0]


def slips(word):
    """Every string one slip away, with the first letter kept, as in Norvig's corrector."""
    cuts = [(word[:i], word[i:]) for i in range(1, len(word) + 1)]
    letters = string.ascii_lowercase
    return {
        *(left + right[1:] for left, right in cuts),
        *(left + right[1] + right[0] + right[2:] for left, right in cuts if len(right) > 1),
        *(left + letter + right[1:] for left, right in cuts for letter in letters),
        *(left + letter + right for left, right in cuts for letter in letters),
    } - {word}


def test_a_name_is_no_guess():
    assert read("card") == ({"card"}, False)
    assert read("top + up") == ({"top + up"}, False)


@pytest.mark.parametrize("word", ["password", "refund", "fashion"])
def test_every_single_slip_is_corrected(word):
    for typo in slips(word):
        assert read(typo) == ({word}, True), typo


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("pland", {"plant"}),  # the commoner of two
        ("crad", {"card"}),
        ("refund15", {"refund"}),
        ("soooo", {"so"}),
        ("goooood", {"good"}),
        ("ecofashion", {"eco", "fashion"}),
        ("mypassword", {"password"}),
        ("cardrefundpassword", {"card", "refund", "password"}),
    ],
)
def test_guesses(typed, meant):
    assert read(typed) == (meant, True)


@pytest.mark.parametrize(
    "term",
    [
        "",
        "carf",
        "psswrd",
        "15card",
        "platipus",
        "card + refund",
        "refund x",
        "日本語",
        "card" * 11,
    ],
)
def test_what_is_too_short_far_rare_or_long_is_not_guessed(term):
    assert read(term)[0] == set()


def test_any_term_gets_a_few_rows_of_the_table():
    random, parts = np.random.default_rng(0), [*BITS, *"aos1é' "]
    terms = strings(["".join(random.choice(parts, random.integers(1, 9))) for _ in range(3000)])
    indptr, rows, weights, _ = SPELLER.read_all(terms)
    assert np.diff(indptr).max() == 4
    assert 0 <= rows.min() <= rows.max() < len(BITS)
    assert 0 < weights.min() <= weights.max() <= 1


def test_tables_of_different_lengths_are_refused():
    with pytest.raises(ValueError, match="do not fit"):
        Speller(strings(["a", "b"]), np.zeros(1, np.int32), np.zeros(2, np.uint8))
