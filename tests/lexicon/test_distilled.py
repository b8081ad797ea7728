import numpy as np
import pytest

from semkern.core._strings import Strings
from semkern.core.state import State, flatten
from semkern.lexicon import bundled_lexicon
from semkern.lexicon.distilled import DistilledTable, distilled_table, text_counter


@pytest.fixture(scope="module")
def table():
    return distilled_table(bundled_lexicon())


def embed(*texts):
    return distilled_table(bundled_lexicon()).embed(bundled_lexicon().words, texts)


def nearest(text, choices):
    return choices[np.argmax(embed(*choices) @ embed(text)[0])]


def test_a_text_is_the_weighted_sum_of_its_terms_rows(table):
    text = "my credit card, my credit card was not working in ecofashion shops"
    counts, terms = text_counter(bundled_lexicon().words).count([text])
    indptr, rows, weights, _ = table.speller.read_all(terms.names)
    values = np.hstack([table.values[rows] & 15, table.values[rows] >> 4]) - 8.0
    frequency = np.repeat(1 + np.log(counts.toarray()[0]), np.diff(indptr))
    total = (frequency * weights * table.scales[rows]) @ values
    np.testing.assert_allclose(embed(text)[0], total / np.linalg.norm(total), atol=1e-6)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("pasword", "password"),
        ("refnd", "refund"),
        ("terible", "terrible"),
        ("recieve", "receive"),
        ("paymnets", "payment"),
        ("delivary", "delivery"),
        ("goooood", "good"),
    ],
)
def test_a_typo_is_read_as_the_word_meant(table, typed, meant):
    terms = Strings()
    terms.add([typed, meant])
    typed_row, meant_row = table.term_rows(terms).indices
    assert typed_row == meant_row


SUBJECTS = ["money", "television", "radio", "biology", "clothes", "software", "disease", "sport"]


@pytest.mark.parametrize(
    ("word", "subject"),
    [
        ("bitcoin", "money"),
        ("ethereum", "money"),
        ("netflix", "television"),
        ("podcast", "radio"),
        ("#ecofashion", "clothes"),
        ("photoshop", "software"),
        ("covid", "disease"),
        ("👗", "clothes"),
        ("🏀", "sport"),
    ],
)
def test_new_words_and_emoji_are_near_their_subjects(word, subject):
    assert nearest(word, SUBJECTS) == subject


@pytest.mark.parametrize("text", ["😍", "😊", "👍", "❤️", ":)", ":-D", "superb"])
def test_signs_of_pleasure(text):
    assert nearest(text, ["good", "bad"]) == "good"


@pytest.mark.parametrize("text", ["😡", "😢", "👎", "🤮", ":(", "dreadful", "not happy"])
def test_signs_of_displeasure(text):
    assert nearest(text, ["good", "bad"]) == "bad"


def test_gibberish_comes_to_nothing():
    assert not embed("", "asdf qwer", "sdfsdf jkljkl", "8273645", "LVLghZyOnr", "aaaaaa").any()


def test_few_random_strings_are_read_as_words(table):
    random, strings = np.random.default_rng(0), Strings()
    letters = list("abcdefghijklmnopqrstuvwxyz")
    strings.add(["".join(random.choice(letters, random.integers(5, 13))) for _ in range(2000)])
    assert np.mean(np.diff(table.term_rows(strings).indptr) > 0) < 0.02


@pytest.mark.parametrize("row", [-1, 10**7])
def test_a_saved_row_outside_the_table_is_refused(table, row):
    entries = flatten(table.state()) | {"rows": np.full_like(table.rows, row)}
    with pytest.raises(ValueError, match="rows holds"):
        DistilledTable.from_state(State(entries))
