import csv
import os
from pathlib import Path

import pytest

from semkern.lexicon import bundled_lexicon

ROOT = Path(__file__).parents[1]


def need(available, what):
    """Skip without an optional program or data set, except in CI, which installs them all."""
    if not available:
        (pytest.fail if os.environ.get("SEMKERN_REQUIRE_ALL") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def tickets():
    with (ROOT / "tests/data/tickets.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    return [row["text"] for row in rows], [row["label"] for row in rows]


@pytest.fixture(scope="session")
def new_tickets():
    texts = (ROOT / "tests/data/new.csv").read_text().splitlines()[1:]
    return texts, ["motoring", "health", "billing", "food"]


@pytest.fixture(scope="session")
def wordnet():
    from nltk.corpus import wordnet, wordnet_ic

    try:
        wordnet.ensure_loaded()
        wordnet_ic.ensure_loaded()
    except LookupError:
        need(False, "NLTK's wordnet and wordnet_ic")
    return wordnet


@pytest.fixture(scope="session")
def brown(wordnet):
    from nltk.corpus import wordnet_ic

    return wordnet_ic.ic("ic-brown.dat")


@pytest.fixture(scope="session")
def link_grammar():
    from semkern.domains.syntax import shared_parser

    try:
        shared_parser()
    except ImportError:
        need(False, "Link Grammar")
    return "link-grammar"


@pytest.fixture(scope="session")
def lexicon_terms():
    """The lexicon's terms that WordNet's own glosses use, for drawing vocabularies."""
    import numpy as np

    return bundled_lexicon().words.names(
        np.flatnonzero(bundled_lexicon().table("term_frequency") > 2)
    )


def pytest_generate_tests(metafunc):
    if "instruction_set" in metafunc.fixturenames:
        from semkern.core import _rows

        metafunc.parametrize("instruction_set", _rows.INSTRUCTION_SETS, indirect=True)


@pytest.fixture
def instruction_set(request, monkeypatch):
    """Each variant of the vector loops that this CPU can run."""
    monkeypatch.setattr("semkern.core._rows.INSTRUCTION_SET", request.param)
