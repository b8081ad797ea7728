"""The distilled table's builder, with a made-up teacher in place of a transformer."""

import re
import zlib
from functools import cache

import numpy as np
import pytest
import scipy.sparse as sp

from scripts.distil.everyday import everyday
from scripts.distil.fitting import RIDGE, Course, centred, solve_ridge
from scripts.distil.glosses import read_glosses
from scripts.distil.inventory import choose_inventory
from scripts.distil.table import distil
from semkern.lexicon import bundled_lexicon

TEXTS = everyday(1500)
SHARES = {
    "good": 1e-3,
    "happy": 1e-4,
    "receive": 1e-4,
    "recieve": 5e-7,
    "asdf": 1e-6,
    "geese": 1e-5,
}
RATINGS = {"good": 2, "happy": 3, "bad": -2}
ANNOTATIONS = """<ldml><annotation cp="😊">face | happy</annotation>
<annotation cp="😊" type="tts">good face</annotation></ldml>"""


@cache
def vector(word):
    return len(word) * np.random.default_rng(zlib.crc32(word.encode())).normal(size=24)


def teacher(texts):
    """A sum of random vectors of words, in which longer words count for more."""
    sums = [sum(map(vector, re.findall(r"\w+", text.lower()) or ["?"])) for text in texts]
    return np.array(sums, np.float32)


@pytest.fixture(scope="module")
def words():
    return bundled_lexicon().words


@pytest.fixture(scope="module")
def glosses(words, tmp_path_factory):
    cldr = tmp_path_factory.mktemp("cldr")
    for folder in ("annotations", "annotationsDerived"):
        (cldr / folder).mkdir()
        (cldr / folder / "en.xml").write_text(ANNOTATIONS, "utf-8")
    return read_glosses(words, cldr)


def table_from(texts, words, glosses):
    shares = dict.fromkeys(re.findall("[a-z]+", " ".join(TEXTS).lower()), 1e-6) | SHARES
    courses = [Course(teacher, texts), Course(teacher, texts[:500])]
    return distil(words, shares, RATINGS, glosses, courses, dimensions=26)


@pytest.fixture(scope="module")
def table(words, glosses):
    return table_from(TEXTS, words, glosses)


def test_patterns_are_expanded_whole():
    assert not any(re.search(r"[{}()|]", text) for text in TEXTS)


def test_ridge_regression_agrees_with_a_direct_solution():
    random = np.random.default_rng(0)
    A = sp.random_array((60, 20), density=0.2, format="csr", random_state=random)
    targets, start = random.normal(size=(60, 3)), random.normal(size=(20, 3))
    gram = (A.T @ A).toarray() + RIDGE * np.eye(20)
    expected = np.linalg.solve(gram, A.T @ targets + RIDGE * start)
    np.testing.assert_allclose(solve_ridge(A, targets, start), expected, atol=1e-3)


def test_typos_and_mashed_keys_get_no_row_and_inflections_share_one(words):
    inventory = choose_inventory(words, SHARES, ["good"], [])
    assert inventory.words == ["good", "happy", "receive", "goose"]
    assert inventory.rows[inventory.names.find(["geese"])].tolist() == [3]


def test_more_texts_bring_the_table_nearer_to_the_teacher(words, glosses, table):
    unseen = everyday(len(TEXTS) + 200)[len(TEXTS) :]
    pairs = np.triu_indices(len(unseen), 1)

    def agreement(table):
        ours, theirs = table.embed(words, unseen), centred(teacher(unseen))
        return np.corrcoef((ours @ ours.T)[pairs], (theirs @ theirs.T)[pairs])[0, 1]

    assert agreement(table) > agreement(table_from(TEXTS[:50], words, glosses)) + 0.1


def test_an_emoji_means_its_keywords(words, glosses, table):
    assert glosses["😊"] == "happy good"
    emoji, keywords = table.embed(words, ["😊", "happy good"])
    assert emoji @ keywords > 0.9
