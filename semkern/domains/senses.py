"""Word sense disambiguation: tag counts, the context's domains and words, and syntax."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from ..core.blocks import slices
from ..core.checks import as_strings
from ..core.ragged import Ragged, look_up
from ..core.sparse import matrix_of, unit_rows
from ..lexicon import Lexicon, bundled_lexicon, derived
from ..lexicon.domains import background_of, synset_domains, term_domains, topical_domains
from ..lexicon.matrices import background_idf, definition_terms, sense_priors, sense_weights
from ..lexicon.synsets import PARTS_OF_SPEECH, pos_of, sense_rows, synset_names
from ..lexicon.vectors import summed_vectors, unit
from ..text._scan import STOP
from .phrases import COMPLEMENTS, Roles, as_parser, roles_in
from .syntax import LinkGrammar

# Each clue's weight in a sense's log-probability, fitted on SemCor: see docs/method.md.
CLUES = {"prior": 1.0, "domains": 0.5, "topic": 3.8, "neighbours": 3.5, "pos": 1.0, "frame": 0.9}
TOPIC_WINDOW, NEIGHBOUR_WINDOW = 100, 4  # words on each side

# WordNet's sentence frames that allow each of COMPLEMENTS.
FRAMES = {
    "object": [5, 8, 9, 10, 11, 14, 15, 16, 17, 18, 19, 20, 21, 24, 25, 30, 31],
    "clause": [26, 29, 34],
    "infinitive": [24, 28, 32, 35],
    "preposition": [1, 2, 4, 12, 13, 22, 27],
    "adjective": [5, 6, 7],
    "nothing": [1, 2, 3, 23],
}


class Sense(NamedTuple):
    """A word's likeliest sense, and its probability. `weights` has every sense's, best first.

    `synset` is a name such as "pope.n.01", or "NO_WN_" and the word if WordNet has none that fits.
    """

    word: str
    synset: str
    weight: float
    weights: dict[str, float]


class Context(NamedTuple):
    """A run of words: the term that each counts as, its candidate senses, and its roles."""

    terms: np.ndarray
    cells: Ragged  # of the sense table
    roles: Roles


@derived
def descriptions(lexicon: Lexicon) -> sp.csr_array:
    """Synsets by terms: a synset's words and definition, and more faintly its hypernyms'."""
    own = definition_terms(lexicon) + (sense_priors(lexicon) > 0).T
    own = unit_rows(own @ sp.diags_array(background_idf(lexicon).astype(np.float32)), 2)
    return own + 0.5 * unit_rows(matrix_of(lexicon.ragged("hypernyms"), own.shape[0])) @ own


def window_sums(values: np.ndarray, reach: int) -> np.ndarray:
    """For each row, the sum of the others within `reach` rows."""
    totals = np.vstack([np.zeros((1, values.shape[1])), np.cumsum(values, axis=0)])
    at = np.arange(len(values))
    return (
        totals[np.minimum(at + reach + 1, len(values))] - totals[np.maximum(at - reach, 0)] - values
    )


def clues_for(lexicon: Lexicon, context: Context, part: slice) -> dict[str, np.ndarray]:
    """Each of CLUES, for each candidate sense of the words in `part`."""
    start = max(part.start - TOPIC_WINDOW, 0)
    terms = context.terms[start : part.stop + TOPIC_WINDOW]
    rarity = look_up(background_idf(lexicon), terms, 0)
    around = matrix_of(
        Ragged(np.arange(len(terms) + 1), np.maximum(terms, 0)), lexicon.term_count, rarity
    )
    cells = context.cells.take(np.arange(part.start, part.stop))
    words, synsets = part.start + cells.rows, lexicon.table("senses")[cells.values]
    near = words - start

    # A domain's lift: its share of the context against its share of general English.
    usual = domain_background(lexicon)
    seen = window_sums((around @ term_domains(lexicon)).toarray(), TOPIC_WINDOW) * topical_domains(
        lexicon
    )
    lift = (seen + 20 * usual) / (seen.sum(axis=1, keepdims=True) + 20) / usual
    labels = unit_rows(synset_domains(lexicon)[synsets]).toarray()
    vectors, meanings = (
        summed_vectors(lexicon, around),
        unit(summed_vectors(lexicon, descriptions(lexicon)[synsets])),
    )
    masks = np.array([sum(1 << frame for frame in FRAMES[kind]) for kind in COMPLEMENTS])
    complements, pos = context.roles.complements[words], context.roles.pos[words]
    misfits = lexicon.table("synset_frames")[synsets, None] & masks == 0

    def likeness(reach: int) -> np.ndarray:
        return np.einsum("ij,ij->i", unit(window_sums(vectors, reach).round(6))[near], meanings)

    return {
        "prior": np.log(sense_weights(lexicon, cells)),
        "domains": (
            labels * np.where(topical_domains(lexicon), np.log(lift.clip(0.1)), 0)[near]
        ).sum(axis=1),
        "topic": likeness(TOPIC_WINDOW),
        "neighbours": likeness(NEIGHBOUR_WINDOW),
        "pos": np.log(0.02 + pos[np.arange(len(words)), pos_of(lexicon, synsets)]),
        "frame": -(complements * misfits).sum(axis=1) * (pos_of(lexicon, synsets) == 1),
    }


@derived
def domain_background(lexicon: Lexicon) -> np.ndarray:
    usual = background_of(lexicon, term_domains(lexicon))
    return usual / usual[topical_domains(lexicon)].sum()


def candidates(lexicon: Lexicon, entries: np.ndarray, pos: np.ndarray) -> Ragged:
    """The cells of each entry's senses, of the given part of speech where that is not -1."""
    cells = lexicon.ragged("senses").cells(sense_rows(lexicon, entries))
    wanted = pos[cells.rows]
    fits = (wanted < 0) | (pos_of(lexicon, lexicon.table("senses")[cells.values]) == wanted)
    return Ragged.from_pairs(cells.rows[fits], cells.values[fits], len(entries))


def read_context(
    lexicon: Lexicon,
    text_or_words: str | Iterable[str],
    pos: Iterable[str | None] | None,
    parser: LinkGrammar | None,
) -> tuple[list[str], np.ndarray, Context]:
    """The words, which of them are stop words with no part of speech given, and their context."""
    if isinstance(text_or_words, str):
        if pos is not None:
            raise ValueError("pos goes with a list of words, not with a text")
        text = as_strings([text_or_words])[0]
        spans = lexicon.words.scanner.spans(text)
        words = [text[start:stop] for start, stop, _ in spans.tolist()]
    else:
        words = as_strings(text_or_words, "words")
        text = " ".join(word.replace("_", " ") for word in words)
        stops = np.cumsum([len(word) + 1 for word in words], dtype=int) - 1
        spans = np.column_stack([stops - [len(word) for word in words], stops])
    tags = [None] * len(words) if pos is None else list(pos)
    if len(tags) != len(words):
        raise ValueError(f"there are {len(words)} words but {len(tags)} parts of speech")
    if odd := [tag for tag in tags if tag not in (None, "s", *PARTS_OF_SPEECH)]:
        raise ValueError(f'a part of speech is "n", "v", "a", "r" or None, not {odd[0]!r}')
    given = np.array([PARTS_OF_SPEECH.index(t.replace("s", "a")) if t else -1 for t in tags], int)
    entries = lexicon.words.find(words)
    terms = look_up(lexicon.words.lemma, entries)
    idle = (look_up(lexicon.words.flags, terms, 0) & STOP > 0) & (given < 0)
    roles = roles_in(text, spans, parser)
    return (
        words,
        idle,
        Context(terms, candidates(lexicon, np.where(idle, -1, entries), given), roles),
    )


def disambiguate(
    text_or_words: str | Iterable[str],
    *,
    pos: Iterable[str | None] | None = None,
    parser: str | LinkGrammar | None = None,
) -> list[Sense]:
    """The WordNet sense of each term in its context.

    Parameters
    ----------
    text_or_words : a text gives a `Sense` for each term but stop words; a list, one a word.
    pos : with a list, each word's part of speech: "n", "v", "a", "r" or None.
    parser : "link-grammar" lets syntax narrow the parts of speech and the senses of verbs.

    Examples
    --------
    >>> disambiguate("The office of the Pope is called the Papacy")[1].synset
    'pope.n.01'
    """
    lexicon = bundled_lexicon()
    words, idle, context = read_context(lexicon, text_or_words, pos, as_parser(parser))
    senses = []
    for part in slices(len(words), 2048):
        cells = context.cells.take(np.arange(part.start, part.stop))
        odds = np.exp(
            sum(CLUES[name] * clue for name, clue in clues_for(lexicon, context, part).items())
        )
        shares = odds / np.bincount(cells.rows, odds)[cells.rows]
        ranked = np.lexsort((-shares, cells.rows))
        pairs = list(
            zip(
                synset_names(lexicon, lexicon.table("senses")[cells.values[ranked]]),
                shares[ranked].tolist(),
                strict=True,
            )
        )
        ends = cells.indptr.tolist()
        for word, start, stop in zip(words[part], ends, ends[1:], strict=False):
            weights = pairs[start:stop] or [(f"NO_WN_{word}", 1.0)]
            senses.append(Sense(word, *weights[0], dict(weights)))
    return [
        s
        for s, skip in zip(senses, idle, strict=True)
        if not (skip and isinstance(text_or_words, str))
    ]
