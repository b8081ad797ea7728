"""Distances between terms in WordNet."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ..core.arrays import empty_matrix
from ..core.blocks import fill_blocks, slices
from ..core.checks import as_strings
from ..core.ragged import Ragged
from ..lexicon import Lexicon, bundled_lexicon, derived
from ..lexicon._taxonomy import Formula
from ..lexicon.synsets import senses_at, senses_of, synset_names
from ..lexicon.taxonomy import HubLabels, each_alone, information_content, tag_count_ic, taxonomy_of
from ..text.words import warn_if_uncovered

# measure: (how offsets and height combine, whether offsets are information content and not links)
MEASURES = {
    "jcn": (Formula.SUM, True),
    "res": (Formula.HEIGHT, False),
    "lin": (Formula.RATIO, True),
    "path": (Formula.SUM, False),
    "lch": (Formula.SUM, False),
    "wup": (Formula.RATIO, False),
}


def check_measure(name: str) -> None:
    if not isinstance(name, str) or name not in MEASURES:
        raise ValueError(f"measure must be one of {', '.join(MEASURES)}, not {name!r}")


class Measure:
    """One of the measures, set up to give distances from any terms to the fixed `columns`."""

    def __init__(self, lexicon: Lexicon, name: str, ic: np.ndarray, columns: Ragged) -> None:
        check_measure(name)
        self.lexicon, self.name, self.columns = lexicon, name, columns
        self.formula, self.by_ic = MEASURES[name]
        self.heights = wu_palmer_tables(lexicon)[0] if name == "wup" else ic
        self.column_labels = self.labels(columns)
        self.postings = taxonomy_of(lexicon).postings(self.column_labels)
        self.owners = columns.rows

    def labels(self, senses: Ragged) -> HubLabels:
        if self.name == "wup":
            return taxonomy_of(self.lexicon).labels(each_alone(senses.values), None, shortcuts=True)
        return taxonomy_of(self.lexicon).labels(senses, self.heights if self.by_ic else None)

    def fill(self, senses: Ragged, labels: HubLabels, rows: slice, out: np.ndarray) -> np.ndarray:
        """Write the distances from these `rows` of `senses`, whose labels are given, into `out`."""
        if self.name == "wup":
            tables = wu_palmer_tables(self.lexicon)
            self.postings.fill_ranked(
                senses.indptr[rows.start :], *labels, *tables, self.owners, out
            )
        else:
            self.postings.fill(
                labels.indptr[rows.start :], *labels[1:], self.formula, self.heights, out
            )
        return self.finish(out)

    def finish(self, sums: np.ndarray) -> np.ndarray:
        return np.log1p(sums, out=sums) if self.name == "lch" else sums

    def largest(self) -> float:
        """No finite distance is larger."""
        if self.formula != Formula.SUM:
            return 1.0
        deepest = self.heights.max() if self.by_ic else self.lexicon.table("synset_max_depth").max()
        return self.finish(np.array([2.0 * deepest]))[0]


@derived
def wu_palmer_tables(lexicon: Lexicon) -> tuple[np.ndarray, np.ndarray]:
    """Each ancestor's depth, and its rank as subsumer: by least depth, then name, as in NLTK."""
    names = np.array(
        [*synset_names(lexicon, np.arange(len(lexicon.table("synset_pos")))), "*ROOT*"]
    )
    by_name = len(names) - np.argsort(np.argsort(names))
    ranks = (np.append(lexicon.table("synset_min_depth"), 0).astype(np.int64) << 33) + by_name
    return np.append(lexicon.table("synset_max_depth"), 0) + 1.0, ranks


def covered_senses(lexicon: Lexicon, terms: list[str]) -> Ragged:
    """`senses_of`, with a warning if WordNet lacks most of the words. Numbers don't count."""
    senses = senses_of(lexicon, terms)
    lacking = sum(terms[i].isalpha() for i in np.flatnonzero(senses.sizes == 0).tolist())
    known = int(np.count_nonzero(senses.sizes))
    warn_if_uncovered(known, known + lacking, "terms")
    return senses


@derived
def lexicon_labels(lexicon: Lexicon) -> HubLabels:
    return taxonomy_of(lexicon).labels(
        senses_at(lexicon, np.arange(lexicon.term_count)), tag_count_ic(lexicon)
    )


def nearest_terms(
    lexicon: Lexicon, entries: np.ndarray, ic: Mapping[str, Any] | None
) -> tuple[np.ndarray, np.ndarray]:
    """For each lexicon term, the nearest of `entries` or -1, and its Jiang-Conrath distance."""
    scale = Measure(lexicon, "jcn", information_content(lexicon, ic), senses_at(lexicon, entries))
    labels = (
        lexicon_labels(lexicon)
        if ic is None
        else scale.labels(senses_at(lexicon, np.arange(lexicon.term_count)))
    )
    return scale.postings.nearest(*labels)


def term_distances(
    terms: Iterable[str],
    others: Iterable[str] | None = None,
    *,
    measure: str = "jcn",
    ic: Mapping[str, Any] | None = None,
    normalize: bool = False,
    n_jobs: int | None = None,
) -> np.ndarray:
    """WordNet distances from each of `terms` to each of `others`, as a float64 array.

    Two terms are as far apart as their closest senses of one part of speech: 0 if they share a
    sense, `inf` if no path joins them. With c the senses' common ancestor:

    ====  ================  =============================  ===============================
    jcn   Jiang-Conrath     IC(a) + IC(b) - 2 IC(c)        1 / similarity
    res   Resnik            1 / (1 + IC(c))                1 / (1 + similarity)
    lin   Lin               1 - 2 IC(c) / (IC(a) + IC(b))  1 - similarity
    path  path              links between a and b          1 / similarity - 1
    lch   Leacock-Chodorow  log(links + 1)                 log(2 x depth) - similarity
    wup   Wu-Palmer         links / (links + 2 depth(c))   1 - similarity
    ====  ================  =============================  ===============================

    Parameters
    ----------
    terms : iterable of str
        Words in any case or inflection, multiword terms, or senses such as "dog.n.01".
    others : iterable of str, optional
        The same. Defaults to `terms`.
    measure : str, default="jcn"
        One of those in the table.
    ic : dict, optional
        Information content: a dict from NLTK's `wordnet_ic`, or of term counts from your corpus.
        By default it comes from WordNet's tag counts.
    normalize : bool, default=False
        Scale to the paper's [0, 2]. The largest possible distance, and `inf`, become 2.
    n_jobs : int, optional
        Threads. By default, the cores available.

    Returns
    -------
    ndarray of shape (len(terms), len(others))
        The distances.

    Examples
    --------
    >>> term_distances(["car"], ["automobile", "truck", "devour"], measure="path").tolist()
    [[0.0, 2.0, inf]]
    """
    lexicon = bundled_lexicon()
    rows = as_strings(terms, "terms")
    columns = rows if others is None else as_strings(others, "others")
    out = empty_matrix((len(rows), len(columns)), "Ask for a part of the terms at a time.")
    senses = covered_senses(lexicon, rows + columns if others is not None else rows)
    scale = Measure(
        lexicon,
        measure,
        information_content(lexicon, ic),
        senses.take(np.arange(len(senses) - len(columns), len(senses))),
    )
    labels = (
        scale.column_labels if others is None else scale.labels(senses.take(np.arange(len(rows))))
    )
    factor = 2 / scale.largest() if normalize else 1

    def fill(block: slice) -> None:
        cells = scale.fill(senses, labels, block, out[block])
        if normalize:
            np.minimum(cells * factor, 2, out=cells)

    fill_blocks(fill, slices(len(rows), 2**19 // (len(columns) + 1) + 1), n_jobs)

    # A word that WordNet lacks is still at 0 from itself.
    twins: dict[str, list[int]] = {}
    for j in np.flatnonzero(scale.columns.sizes == 0).tolist():
        twins.setdefault(columns[j].lower(), []).append(j)
    for i in np.flatnonzero(senses.sizes[: len(rows)] == 0).tolist():
        out[i, twins.get(rows[i].lower(), [])] = 0
    return out


def neighbour_distances(
    terms: Iterable[str], *, measure: str = "jcn", ic: Mapping[str, Any] | None = None
) -> np.ndarray:
    """From each term that WordNet has to the next such, on the paper's scale of 0 to 2."""
    lexicon = bundled_lexicon()
    senses = senses_of(lexicon, as_strings(terms, "terms"))
    information = information_content(lexicon, ic)
    known, gaps = np.flatnonzero(senses.sizes), [np.empty(0)]
    for part in slices(len(known) - 1, 256):
        run = senses.take(known[part.start : part.stop + 1])
        scale = Measure(lexicon, measure, information, run)
        cells = scale.fill(run, scale.column_labels, slice(0, len(run)), np.empty((len(run),) * 2))
        gaps.append(np.minimum(cells.diagonal(1) * 2 / scale.largest(), 2))
    return np.concatenate(gaps)
