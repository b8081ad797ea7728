"""Sentences, and the grammatical role of each term in them."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ..lexicon.synsets import PARTS_OF_SPEECH
from .syntax import LinkGrammar, Parse

# After a full stop, unless it ends an initial or a title, or a small letter follows.
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b[MD]r)(?<!\bMrs)(?<!\bSt)[.!?][\"')\]”’]{0,3}\s+(?![\sa-z])|\n[ \t\r]*\n"
)

COMPLEMENTS = ("object", "clause", "infinitive", "preposition", "adjective", "nothing")
OBJECT, CLAUSE, INFINITIVE, PREPOSITION, ADJECTIVE, NOTHING = range(len(COMPLEMENTS))


class Roles(NamedTuple):
    """A row for each term: the shares of linkages that give it each part of speech and, as a verb,
    each kind of complement. A row of zeros says nothing."""

    pos: np.ndarray
    complements: np.ndarray


def sentence_spans(text: str) -> list[tuple[int, int]]:
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    return list(zip([0, *ends], [*ends, len(text)], strict=True))


def sentences(text: str) -> list[str]:
    return [text[start:stop] for start, stop in sentence_spans(text)]


def complements_in(parse: Parse) -> dict[int, np.ndarray]:
    """For each word, the weight of its links to each of COMPLEMENTS."""
    found: dict[int, np.ndarray] = defaultdict(lambda: np.zeros(len(COMPLEMENTS)))
    for link in parse.links:
        kind = link.label + link.subscript[:1]
        if kind in ("Pv", "Mv") or link.label == "B":  # a passive, or an object that comes first
            found[link.right][OBJECT] += link.weight
        elif link.label == "O":
            found[link.left][OBJECT] += link.weight
        elif link.label in ("TH", "C", "CV", "QI"):
            found[link.left][CLAUSE] += link.weight
        elif link.label in ("TO", "IV"):
            found[link.left][INFINITIVE] += link.weight
        elif kind == "MVp":
            found[link.left][PREPOSITION] += link.weight
        elif kind == "Pa":
            found[link.left][ADJECTIVE] += link.weight
    return found


def roles_in(text: str, spans: np.ndarray, parser: LinkGrammar | None) -> Roles:
    """`spans` has each term's start and stop, in order. A multiword term is left alone."""
    roles = Roles(
        np.zeros((len(spans), len(PARTS_OF_SPEECH))), np.zeros((len(spans), len(COMPLEMENTS)))
    )
    if parser is None:
        return roles
    row_at = {span: row for row, span in enumerate(map(tuple, spans[:, :2].tolist()))}
    for start, stop in sentence_spans(text):
        if text[start:stop].strip() and (parse := parser.parse(text[start:stop])):
            complements = complements_in(parse)
            for i, word in enumerate(parse.words):
                if (row := row_at.get((start + word.start, start + word.end))) is not None:
                    roles.pos[row] = [word.pos.get(pos, 0) for pos in PARTS_OF_SPEECH]
                    shares = np.minimum(complements[i], 1)
                    shares[PREPOSITION] *= 1 - shares[OBJECT]  # after an object, it says little
                    shares[NOTHING] = max(word.pos.get("v", 0) - shares.sum(), 0)
                    roles.complements[row] = shares
    return roles
