"""Text to term counts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import scipy.sparse as sp

from ._strings import Strings
from .blocks import run_blocks
from .lexicon.words import Words, bundled_words

BLOCK_CHARACTERS = 2**21
BLOCK_TEXTS = 4096
MAX_CHARACTERS = 10**8  # in one text: a hundred long books

Analyzer = Callable[[str], Iterable[str]]


def as_strings(strings: Any, name: str = "texts") -> list[str]:
    """Any iterable of strings as a list, or an error that says what is wrong, and where."""
    if isinstance(strings, str | bytes):
        raise ValueError(f"{name} must be a list of strings, not one string: put it in brackets")
    if len(getattr(strings, "shape", ())) > 1:
        raise ValueError(
            f"{name} must be a list or one column of strings, not a table of shape {strings.shape}"
        )
    if isinstance(strings, Mapping) or not isinstance(strings, Iterable):
        raise ValueError(f"{name} must be a list of strings, not {type(strings).__name__}")
    items = strings.tolist() if hasattr(strings, "tolist") else list(strings)
    for row, item in enumerate(items):
        if not isinstance(item, str):
            raise ValueError(f"{name} must be strings, but row {row} is {item!r:.50}")
        if len(item) > MAX_CHARACTERS:
            raise ValueError(
                f"row {row} of {name} has {len(item):,} characters; the limit is {MAX_CHARACTERS:,}"
            )
    return items


def text_blocks(items: Iterable[Any], size: Callable[[Any], int] = len) -> Iterator[list[Any]]:
    """Runs of texts that are worth a thread each. There is always at least one, perhaps empty."""
    block, characters = [], 0
    for item in items:
        if characters >= BLOCK_CHARACTERS or len(block) == BLOCK_TEXTS:
            yield block
            block, characters = [], 0
        block.append(item)
        characters += size(item)
    yield block


@dataclass(frozen=True, eq=False)
class Terms:
    """The columns of a batch of texts: each one's name, and its term in the lexicon or -1."""

    names: Strings
    entries: np.ndarray


def count_block(
    texts: list[str], words: Words, analyzer: Analyzer | None, stop_words: bool, parts: bool
) -> tuple[sp.csr_array, Terms]:
    if analyzer is None:
        indptr, columns, counts, names, entries = words.scanner.count(texts, stop_words, parts)
    else:
        tallies = [Counter(as_strings(analyzer(text), "the analyzer's result")) for text in texts]
        names = Strings()
        indptr = np.cumsum([0, *map(len, tallies)])
        columns = names.add(list(chain.from_iterable(tallies)))
        counts = np.fromiter(chain.from_iterable(map(Counter.values, tallies)), np.int32)
        entries = words.terms(names.take())
    matrix = sp.csr_array((counts, columns, indptr.astype(np.int32)), (len(texts), len(names)))
    return matrix, Terms(names, entries)


def count_terms(
    texts: Iterable[str],
    words: Words | None = None,
    analyzer: Analyzer | None = None,
    *,
    stop_words: bool = False,
    parts: bool = False,
    n_jobs: int | None = None,
) -> tuple[sp.csr_array, Terms]:
    """Count each text's terms: lemmas, multiword terms, and words that WordNet lacks.

    Columns are in order of first appearance. `stop_words` keeps function words; `parts` counts the
    words of a multiword term too. An `analyzer` replaces the scanner.

    >>> counts, terms = count_terms(["The geese's brand names", "A goose"])
    >>> terms.names.take(), counts.toarray().tolist()
    (['goose', 'brand name'], [[1, 1], [1, 0]])
    """
    lexicon = words or bundled_words()
    blocks = run_blocks(
        lambda block: count_block(block, lexicon, analyzer, stop_words, parts),
        text_blocks(as_strings(texts)),
        n_jobs if analyzer is None else 1,
    )
    first, terms = next(blocks)
    matrices, entries = [first], [terms.entries]
    for matrix, more in blocks:
        seen = len(terms.names)
        columns = terms.names.add(more.names)
        matrix.indices = columns[matrix.indices]
        matrices.append(matrix)
        entries.append(more.entries[columns >= seen])
    if len(matrices) == 1:
        return first, terms
    for matrix in matrices:
        matrix.resize(matrix.shape[0], len(terms.names))
    return sp.vstack(matrices, format="csr"), Terms(terms.names, np.concatenate(entries))
