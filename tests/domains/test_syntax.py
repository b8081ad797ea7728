import os
import pickle
import random
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from semkern.domains import linkgrammar, syntax
from semkern.domains.syntax import LinkGrammar, shared_parser

POPE = "The office of the Pope is called the Papacy"
HARD = "fish and " * 28 + "the of the"


@pytest.fixture(scope="module")
def parser():
    try:
        return shared_parser()
    except ImportError as error:
        if os.environ.get("SEMKERN_REQUIRE_ALL"):
            raise
        pytest.skip(str(error))


def tags(parser, sentence):
    words = parser.parse(sentence).words
    return [(sentence[w.start : w.end], max(w.pos, key=w.pos.get)) for w in words if w.pos]


def links(parser, sentence):
    parse = parser.parse(sentence)
    words = [sentence[word.start : word.end] for word in parse.words]
    return {(words[link.left], link.label, words[link.right]): link for link in parse.links}


def test_the_papers_sentence_has_three_nouns_and_a_passive_verb(parser):
    assert tags(parser, POPE) == [("office", "n"), ("Pope", "n"), ("called", "v"), ("Papacy", "n")]
    found = links(parser, POPE)
    assert found["office", "S", "is"].weight == found["called", "O", "Papacy"].weight == 1
    assert found["is", "P", "called"].subscript == "v"


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("They book a flight and read a book.", "book/v flight/n read/v book/n"),
        (
            "The happy people have eagerly flown to Zorblax.",
            "happy/a people/n eagerly/r flown/v Zorblax/n",
        ),
        ("Café owners sell “naïve” art.", "Café/n owners/n sell/v naïve/a art/n"),
        ("These algae grow in the US.", "algae/n grow/v US/n"),
    ],
)
def test_parts_of_speech_follow_the_syntax(parser, sentence, expected):
    assert " ".join(map("/".join, tags(parser, sentence))) == expected


@pytest.mark.parametrize(
    ("sentence", "link"),
    [
        ("It depends on the weather.", ("depends", "MV", "on")),
        ("She wants to leave.", ("wants", "TO", "to")),
        ("He said that it rains.", ("said", "TH", "that")),
    ],
)
def test_labels_tell_a_verbs_complements(parser, sentence, link):
    assert link in links(parser, sentence)


def test_rival_attachments_share_the_weight(parser):
    found = links(parser, "I saw the man with the telescope.")
    assert 0 < found["man", "M", "with"].weight < 1
    assert found["I", "S", "saw"].weight == 1


def test_words_that_the_grammar_skips_are_left_out(parser):
    assert [word.start for word in parser.parse("She reads books the").words] == [0, 4, 10]


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("", "empty"),
        (" \n\0“”", "empty"),
        ("dogs and " * 100, "too long"),
        ("a" * 1_000_000, "too long"),
        ("the the the the the the the the", "no linkage"),
    ],
    ids=range(5),
)
def test_unparsed_sentences_are_counted_by_reason(parser, sentence, reason):
    before = parser.unparsed.copy()
    assert parser.parse(sentence) is None
    assert parser.unparsed - before == {reason: 1}


def test_any_text_gives_a_well_formed_parse_or_none_whatever_came_before(parser):
    rng = random.Random(0)
    pieces = ["the", "dog", "runs", "and", "İ", "ß", "😀", "\0", "\ud800", "\n", ",", "(", "U.S."]
    pieces += ["LEFT-WALL", "dog.n", "isn't", "\\", "%s", "[", "3.5", "a\u0301", "\x03", "x" * 200]
    texts = [" ".join(rng.choices(pieces, k=rng.randint(1, 7))) for _ in range(150)]
    parses = [parser.parse(text) for text in texts]
    assert parses == [parser.parse(text) for text in reversed(texts)][::-1]
    for text, parse in zip(texts, parses, strict=True):
        if parse:
            bounds = [0, *(at for word in parse.words for at in (word.start, word.end)), len(text)]
            assert bounds == sorted(bounds), text
            assert all(sum(word.pos.values()) < 1.001 for word in parse.words)
            assert all(0 <= k.left < k.right < len(parse.words) for k in parse.links)
            assert all(0 < link.weight <= 1 for link in parse.links)


@pytest.mark.parametrize(
    ("limit", "reason"), [({"seconds": 0.1}, "timed out"), ({"memory": 80 << 20}, "crashed")]
)
def test_a_sentence_past_a_limit_silently_costs_only_itself(parser, capfd, limit, reason):
    with LinkGrammar(max_words=250, **limit) as limited:
        assert limited.parse(HARD * 4) is None
        assert limited.unparsed == {reason: 1}
        assert limited.parse(POPE) == parser.parse(POPE)
    assert capfd.readouterr() == ("", "")


def test_a_child_that_stops_answering_or_dies_is_replaced(parser):
    with LinkGrammar() as other:
        other._idle[0].patience = 0.05
        other._idle[0].process.send_signal(signal.SIGSTOP)
        assert other.parse(POPE) is None
        assert other.parse(POPE) == parser.parse(POPE)
        other._idle[0].process.kill()
        other._idle[0].process.wait()
        assert other.parse(POPE) == parser.parse(POPE)
        assert other.unparsed == {"timed out": 1}


def test_a_pickled_parser_starts_anew_and_closing_ends_its_child(parser):
    with pickle.loads(pickle.dumps(parser)) as copy:
        process = copy._idle[0].process
        assert copy.parse(POPE) == parser.parse(POPE)
        assert not copy.unparsed
    assert process.poll() is not None
    assert shared_parser() is parser


def test_threads_each_get_their_own_answers(parser):
    sentences = [f"The {'big ' * (i % 5)}dog sleeps." for i in range(40)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(parser.parse, sentences)) == list(map(parser.parse, sentences))


def test_daemonic_workers_forked_during_a_parse_use_their_own_child(parser):
    script = f"""
import multiprocessing
from semkern.domains.syntax import shared_parser

def parse(sentence):
    return shared_parser().parse(sentence)

expected, child = parse({POPE!r}), shared_parser()._idle[0]
with shared_parser()._lock, multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map(parse, [{POPE!r}] * 4) == [expected] * 4
assert parse({POPE!r}) == expected and shared_parser()._idle == [child]
"""
    root = Path(syntax.__file__).parents[2]
    run = subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True, timeout=120)
    assert (run.returncode, run.stdout, run.stderr) == (0, b"", b"")


def test_a_system_that_cannot_limit_memory_is_no_error(monkeypatch):
    resource, asked = pytest.importorskip("resource"), []

    def as_on_macos(kind, limits):
        asked.append(kind)
        if kind == resource.RLIMIT_AS:
            raise ValueError("current limit exceeds maximum limit")

    monkeypatch.setattr(resource, "setrlimit", as_on_macos)
    linkgrammar.limit_resources(1 << 20)
    assert resource.RLIMIT_AS in asked


def test_without_the_library_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(syntax, "_library_name", lambda: "libmissing.so")
    with pytest.raises(ImportError, match=r"libmissing.*apt-get install liblink-grammar5"):
        LinkGrammar()


@pytest.mark.parametrize("name", ["max_words", "seconds", "memory"])
def test_limits_must_be_positive(name):
    with pytest.raises(ValueError, match=name):
        LinkGrammar(**{name: 0})
