"""Word sense disambiguation: each word's WordNet senses, weighed by the clues in its context."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..core.blocks import run_blocks, slices
from ..core.checks import as_strings
from ..core.ragged import Ragged, look_up
from ..lexicon import Lexicon, bundled_lexicon
from ..lexicon.synsets import PARTS_OF_SPEECH, pos_of, sense_rows, synset_names
from ..text._scan import STOP
from .clues import Candidates, Clues
from .roles import roles_in
from .syntax import LinkGrammar, as_parser

BLOCK_WORDS = 4096  # enough to hide the overhead of NumPy, and few enough to stay in the cache
ANY_POS = -1
POS_OF_TAG = {None: ANY_POS, "s": PARTS_OF_SPEECH.index("a")} | {
    tag: index for index, tag in enumerate(PARTS_OF_SPEECH)
}


class Sense(NamedTuple):
    """A word's likeliest sense.

    Attributes
    ----------
    word : str
        The word as it was written.
    synset : str
        A name such as "pope.n.01", or "NO_WN_" and the word if WordNet lacks it.
    weight : float
        The probability of that sense.
    weights : dict of str to float
        The probability of every sense, best first.
    """

    word: str
    synset: str
    weight: float
    weights: dict[str, float]


class Passage(NamedTuple):
    """A text, and for each of its words the spelling, the span and the given part of speech."""

    text: str
    spellings: list[str]  # each once, as a long text repeats most of them
    words: np.ndarray  # as indices into `spellings`
    spans: np.ndarray
    pos: np.ndarray


def disambiguate(
    text_or_words: str | Iterable[str],
    *,
    pos: Iterable[str | None] | None = None,
    parser: str | LinkGrammar | None = None,
) -> list[Sense]:
    """Find the WordNet sense of each term in its context.

    Parameters
    ----------
    text_or_words : str or iterable of str
        A text, or its words in order.
    pos : iterable of {"n", "v", "a", "r", None}, optional
        With a list of words, each one's part of speech. A word that has no sense in the given
        part of speech gets its best sense in another.
    parser : "link-grammar" or LinkGrammar, optional
        Lets syntax narrow the parts of speech and the senses of verbs.

    Returns
    -------
    list of Sense
        For a text, one for each term but the stop words. For a list, one for each word.

    Examples
    --------
    >>> disambiguate("The office of the Pope is called the Papacy")[1].synset
    'pope.n.01'
    """
    lexicon, parser = bundled_lexicon(), as_parser(parser)
    if not isinstance(text_or_words, str):
        passage = passage_of_words(text_or_words, pos)
    elif pos is None:
        passage = passage_of_text(lexicon, text_or_words)
    else:
        raise ValueError("pos goes with a list of words, not with a text")
    entries = lexicon.words.find(passage.spellings)[passage.words]
    terms = look_up(lexicon.words.lemma, entries)
    is_stop_word = (look_up(lexicon.words.flags, terms, 0) & STOP > 0) & (passage.pos == ANY_POS)
    cells = candidate_cells(lexicon, np.where(is_stop_word, -1, entries), passage.pos)
    roles = roles_in(passage.text, passage.spans, parser) if parser else None
    clues = Clues(lexicon, terms, lexicon.table("senses")[cells.values], roles)
    is_listed = ~is_stop_word if isinstance(text_or_words, str) else np.ones(len(terms), bool)
    return list(senses_in(passage, np.flatnonzero(is_listed), cells, clues))


def passage_of_text(lexicon: Lexicon, text: str) -> Passage:
    [text] = as_strings([text])
    spans = lexicon.words.scanner.spans(text)[:, :2]
    starts, stops = spans.T.tolist()
    words = (text[start:stop] for start, stop in zip(starts, stops, strict=True))
    return Passage(text, *spelled_once(words), spans, np.full(len(spans), ANY_POS))


def passage_of_words(words: Iterable[str], pos: Iterable[str | None] | None) -> Passage:
    words = as_strings(words, "words")
    tags = [None] * len(words) if pos is None else list(pos)
    if len(tags) != len(words):
        raise ValueError(f"there are {len(words)} words but {len(tags)} parts of speech")
    if odd := [tag for tag in tags if not isinstance(tag, str | None) or tag not in POS_OF_TAG]:
        raise ValueError(f'a part of speech is "n", "v", "a", "r" or None, not {odd[0]!r}')
    lengths = np.array([len(word) for word in words], np.int64)
    stops = np.cumsum(lengths + 1) - 1  # a space follows each word
    return Passage(
        " ".join(words).replace("_", " "),
        *spelled_once(words),
        np.column_stack([stops - lengths, stops]),
        np.array([POS_OF_TAG[tag] for tag in tags], np.int64),
    )


def spelled_once(words: Iterable[str]) -> tuple[list[str], np.ndarray]:
    numbers: dict[str, int] = {}
    numbered = np.array([numbers.setdefault(word, len(numbers)) for word in words], np.int64)
    return list(numbers), numbered


def candidate_cells(lexicon: Lexicon, entries: np.ndarray, pos: np.ndarray) -> Ragged:
    """Each entry's cells of the sense table: those of its part of speech, if it has any."""
    cells = lexicon.ragged("senses").cells(sense_rows(lexicon, entries))
    if (pos == ANY_POS).all():
        return cells
    rows = cells.rows
    fits = pos_of(lexicon, lexicon.table("senses")[cells.values]) == pos[rows]
    any_fits = np.bincount(rows[fits], minlength=len(entries)) > 0
    kept = fits | ~any_fits[rows]
    return Ragged.from_pairs(rows[kept], cells.values[kept], len(entries))


def senses_in(passage: Passage, places: np.ndarray, cells: Ragged, clues: Clues) -> Iterator[Sense]:
    """The senses of the words at these places."""
    names = np.array(synset_names(clues.lexicon, clues.synsets), object)

    def rank(block: slice) -> tuple[Candidates, np.ndarray, np.ndarray]:
        """The candidates, then their synsets and probabilities with each word's best first."""
        own = cells.take(places[block])
        candidates = Candidates(places[block], own, clues.lexicon.table("senses")[own.values])
        odds, rows = np.exp(clues.log_odds(candidates)), own.rows
        shares = odds / np.bincount(rows, odds)[rows]
        order = np.argsort(2 * rows - shares, kind="stable")  # by word, then by falling share
        return candidates, candidates.synsets[order], shares[order]

    for candidates, synsets, shares in run_blocks(rank, slices(len(places), BLOCK_WORDS), None):
        ranked = zip(names[clues.synset_rows[synsets]].tolist(), shares.tolist(), strict=True)
        numbers, sizes = passage.words[candidates.places].tolist(), candidates.cells.sizes.tolist()
        for number, size in zip(numbers, sizes, strict=True):
            word = passage.spellings[number]
            weights = dict(islice(ranked, size)) if size else {f"NO_WN_{word}": 1.0}
            best = next(iter(weights))
            yield Sense(word, best, weights[best], weights)
