import re
import unicodedata
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from semkern.core.checks import as_strings
from semkern.lexicon import bundled_lexicon
from semkern.text import counts as text
from semkern.text._scan import fold_words
from semkern.text.counts import TermCounter


def terms(string, **options):
    return TermCounter(bundled_lexicon().words, **options).count([string])[1].names.take()


def tallies(texts, counter=None, n_jobs=None):
    counts, found = (counter or TermCounter(bundled_lexicon().words)).count(texts, n_jobs)
    names = found.names.take()
    return [{names[j]: row[j] for j in np.flatnonzero(row)} for row in counts.toarray()]


@pytest.mark.parametrize(
    ("string", "expected"),
    [
        ("The geese and the COMPANIES", ["goose", "company"]),
        ("She was, he has, it does", []),
        ("a brand name", ["brand name"]),
        ("Trade\n   Names", ["trade name"]),
        ("trade_name trade-name trade–name", ["trade name"]),
        ("trade, name", ["trade", "name"]),
        ("trade\n\nname", ["trade", "name"]),
        ("trade\r\nname", ["trade name"]),
        ("New York City's mayor", ["new york city", "mayor"]),
        ("New York pizza", ["new york", "pizza"]),
        ("they gave up", ["give up"]),
        ("the U.S. and e-mail", ["u.s.", "e-mail"]),
        ("don’t 'quote' the dog’s", ["quote", "dog"]),
        ("Café cafe\u0301 ＣＡＦＥ ca\u00adfe", ["cafe"]),
        ("ﬁnance\u00a0Straße", ["finance", "strasse"]),
        ("ΟΔΟΣ οδός Москва", ["οδοσ", "москва"]),
        ("北京 हिन्दी", ["北", "京", "हिन्दी"]),
        ("dog😀cat\0bird\ud800fish", ["dog", "😀", "cat", "bird", "fish"]),
        ("", []),
    ],
)
def test_terms(string, expected):
    assert terms(string) == expected


def test_stop_words_parts_and_pairs_on_request():
    assert terms("not a credit card", stop_words=True, parts=True, pairs=2) == [
        "not", "a", "credit card", "credit", "card", "^ + not", "not + a",
    ]  # fmt: skip


def plain_words(string):
    """Unicode's own rules, for an alphabet with no apostrophes or ideographs."""
    folded = unicodedata.normalize("NFKD", string).casefold()
    return re.findall(r"[^\W_]+", "".join(c for c in folded if not unicodedata.combining(c)))


@pytest.mark.parametrize("alphabet", ["abZ09 .,-_\n\t", "aÉéßñ ,\u00a0", "aЖωǅﬃ –", "a𐐀𝐀é 𝄞"])
def test_folding_agrees_with_unicodedata_in_every_string_width(alphabet):
    rng = np.random.default_rng(0)
    strings = ["".join(rng.choice(list(alphabet), rng.integers(0, 40))) for _ in range(300)]
    assert fold_words(strings, bundled_lexicon().table("fold")) == [
        " ".join(plain_words(s)) for s in strings
    ]


@pytest.mark.parametrize("seed", range(3))
def test_the_scanner_takes_the_longest_term(seed, lexicon_terms):
    words = bundled_lexicon().words
    lemma = dict(zip(words.scanner.entries.take(), words.lemma.tolist(), strict=True))
    phrases = [term for term in lexicon_terms if " " in term]
    rng = np.random.default_rng(seed)
    tokens = plain_words(
        " ".join(
            rng.permutation([*rng.choice(phrases, 300), *rng.choice(lexicon_terms, 300), "zzq"])
        )
    )
    expected, at = Counter(), 0
    while at < len(tokens):
        size = max(
            n for n in range(1, 10) if n == 1 or lemma.get(" ".join(tokens[at : at + n]), -1) >= 0
        )
        term = lemma.get(" ".join(tokens[at : at + size]), -1)
        expected[words.names([term])[0] if term >= 0 else tokens[at]] += 1
        at += size
    assert tallies([" ".join(tokens)], TermCounter(bundled_lexicon().words, stop_words=True)) == [
        expected
    ]


def test_any_characters_give_spans_that_lie_in_order_inside_the_text():
    rng = np.random.default_rng(0)
    for top in 0x100, 0x3000, 0x10000, 0x110000:
        string = "".join(map(chr, rng.integers(0, top, 3000)))
        edges = bundled_lexicon().words.scanner.spans(string)[:, :2]
        assert (np.diff([0, *edges.ravel(), len(string)]) >= 0).all()
        assert (
            TermCounter(bundled_lexicon().words, stop_words=True).count([string])[0].sum()
            >= len(edges)
            > 0
        )


def test_blocks_and_threads_change_nothing(tickets, monkeypatch):
    counter = TermCounter(bundled_lexicon().words, stop_words=True, parts=True, pairs=3)
    alone = [tallies([string], counter)[0] for string in tickets[0]]
    monkeypatch.setattr(text, "BLOCK_TEXTS", 5)
    with ThreadPoolExecutor(4) as pool:
        assert all(
            result == alone
            for result in pool.map(lambda n: tallies(tickets[0], counter, n), [1, 2, 3, 4])
        )


def test_an_analyzer_replaces_the_scanner_and_its_terms_are_looked_up():
    counts, found = TermCounter(bundled_lexicon().words, analyzer=lambda s: s.split("/")).count(
        ["Geese/c++/Geese"]
    )
    assert (found.names.take(), counts.toarray().tolist()) == (["Geese", "c++"], [[2, 1]])
    assert bundled_lexicon().words.names(found.entries[:1]) == ["goose"]


@pytest.mark.parametrize(
    "texts",
    [
        pd.Series(["a", "é"], index=[7, 0]),
        (s for s in "aé"),
        np.array(["a", "é"]),
        [b"a", "é".encode()],
    ],
)
def test_any_sequence_of_texts_is_a_list(texts):
    assert as_strings(texts) == ["a", "é"]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("one text", "not one string"),
        (["a", None], "row 1 is None"),
        (pd.Series(["a", "b", np.nan]), "row 2 is nan"),
        (pd.DataFrame({"text": ["a"], "title": ["b"]}), "not a table"),
        (None, "not NoneType"),
        ([b"\xff"], "row 0 .* not UTF-8"),
        (["a", "b" * 11], "row 1 of texts has 11 characters; the limit is 10"),
    ],
)
def test_what_is_not_texts_is_refused_with_the_row(texts, message, monkeypatch):
    monkeypatch.setattr("semkern.core.checks.MAX_CHARACTERS", 10)
    with pytest.raises(ValueError, match=message):
        as_strings(texts)
