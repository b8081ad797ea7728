"""`disambiguate` on a book, against NLTK's Lesk and, if you name its folder, another semkern.

Set SEMKERN_BASELINE to a built checkout of another version to race that too. Each semkern is timed
in a new process, with its imports and the loading of its tables.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from .corpora import rows_of

BOOK_CHARACTERS = 5_000_000
LESK_SHARE = 0.01  # of the book, as Lesk would take minutes over all of it
SCRIPT = "import sys, semkern; semkern.disambiguate(sys.stdin.buffer.read().decode())"


@pytest.fixture(scope="module")
def book():
    return "\n\n".join(row["text"] for row in rows_of("wikischools"))[:BOOK_CHARACTERS]


@pytest.mark.parametrize("runner", ["semkern", "baseline"])
@pytest.mark.parametrize("threads", [1, 2])
def test_book(race, book, threads, runner):
    folder = Path(__file__).parents[1] if runner == "semkern" else os.getenv("SEMKERN_BASELINE")
    if folder is None:
        pytest.skip("set SEMKERN_BASELINE")

    def run():
        subprocess.run([sys.executable, "-c", SCRIPT], input=book.encode(), cwd=folder, check=True)

    race("disambiguate, a 5 MB book", runner, run, threads=threads, rounds=2)


def test_lesk(race, book):
    lesk = pytest.importorskip("nltk.wsd").lesk
    lesk(["load"], "load")
    sample = book[: int(LESK_SHARE * len(book))]
    sentences = [sentence.split() for sentence in sample.split(". ")]

    def run():
        return [lesk(words, word) for words in sentences for word in words]

    race("disambiguate, a 5 MB book", "NLTK's Lesk", run, LESK_SHARE, rounds=1)
