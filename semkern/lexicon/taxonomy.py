"""WordNet's hypernym hierarchy, and the information content of its synsets."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..core.ragged import Ragged
from ..core.state import State, fields_of
from . import Lexicon, _taxonomy, derived
from .synsets import sense_rows

RESOLUTION = 2.0**-30  # IC is a multiple of this, so sums are exact and equal distances tie


class HubLabels(NamedTuple):
    """For each term, its ancestors and its least offset below each. See _taxonomy.pyx."""

    indptr: np.ndarray
    nodes: np.ndarray
    offsets: np.ndarray


@dataclass(frozen=True, eq=False)
class Taxonomy:
    """Synsets are numbered nouns, verbs, adjectives, adverbs; the verbs' virtual root is last."""

    hypernyms: Ragged
    pos_ends: np.ndarray

    def __post_init__(self) -> None:
        self.check(self.hypernyms.values)

    def state(self) -> dict[str, Any]:
        return fields_of(self)

    @classmethod
    def from_state(cls, state: State) -> Taxonomy:
        return cls(state.ragged("hypernyms"), state.array("pos_ends", np.integer, (4,)))

    def check(self, synsets: np.ndarray) -> None:
        if synsets.size and not 0 <= synsets.min() <= synsets.max() < len(self.hypernyms):
            raise ValueError("a table names a synset that does not exist")

    @property
    def size(self) -> int:
        return len(self.hypernyms) + 1

    def labels(self, senses: Ragged, ic: np.ndarray | None, shortcuts: bool = False) -> HubLabels:
        """Offsets are in information content, or in links if `ic` is None."""
        self.check(senses.values)
        if ic is not None and len(ic) != self.size:
            raise ValueError("the information content does not fit the hierarchy")
        up, (first_verb, verbs_end) = self.hypernyms, self.pos_ends[:2]
        return HubLabels(
            *_taxonomy.label_rows(
                senses.indptr, senses.values, up.indptr, up.values, ic, first_verb, verbs_end - 1,
                shortcuts,
            )
        )  # fmt: skip

    def postings(self, labels: HubLabels) -> _taxonomy.Postings:
        return _taxonomy.Postings(*labels, self.size)


@derived
def taxonomy_of(lexicon: Lexicon) -> Taxonomy:
    return Taxonomy(lexicon.ragged("hypernyms"), lexicon.table("pos_ends"))


def each_alone(synsets: np.ndarray) -> Ragged:
    return Ragged(np.arange(len(synsets) + 1, dtype=np.int64), synsets.astype(np.int32))


def information_content(lexicon: Lexicon, source: Mapping[str, Any] | None) -> np.ndarray:
    """-log p for each synset: from WordNet's tag counts, an NLTK IC dict, or term counts."""
    if source is None:
        return tag_count_ic(lexicon)
    if not isinstance(source, Mapping):
        raise TypeError(
            "ic must be None, a dict from nltk.corpus.wordnet_ic, or a dict of term counts, "
            f"not {type(source).__name__}"
        )
    if isinstance(source.get("n"), Mapping):
        return ic_from_nltk(lexicon, source)
    counts = checked_counts(np.array(list(source.values()), np.float64))
    senses = lexicon.ragged("senses").take(sense_rows(lexicon, lexicon.words.find(list(source))))
    return ic_from_counts(
        lexicon, senses.values, (counts / np.maximum(senses.sizes, 1))[senses.rows]
    )


@derived
def tag_count_ic(lexicon: Lexicon) -> np.ndarray:
    own = ~lexicon.table("sense_inflected")
    return ic_from_counts(lexicon, lexicon.table("senses")[own], lexicon.table("sense_tags")[own])


def checked_counts(counts: np.ndarray) -> np.ndarray:
    if not (np.isfinite(counts) & (counts >= 0)).all():
        raise ValueError("the counts in ic must be finite and not negative")
    return counts


def ic_from_counts(lexicon: Lexicon, synsets: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """A synset counts for itself and each ancestor, and starts at one, so that none is at zero."""
    taxonomy = taxonomy_of(lexicon)
    nouns, verbs = taxonomy.pos_ends[:2]
    own = 1 + np.bincount(synsets, counts, taxonomy.size)[:verbs]
    labels = taxonomy.labels(each_alone(np.arange(verbs)), None)
    below = np.bincount(labels.nodes, np.repeat(own, np.diff(labels.indptr)))[:verbs]
    return ic_from_shares(
        lexicon,
        np.concatenate([below[:nouns] / own[:nouns].sum(), below[nouns:] / own[nouns:].sum()]),
    )


def ic_from_nltk(lexicon: Lexicon, source: Mapping[str, Mapping[int, float]]) -> np.ndarray:
    """A synset with no count gets half its rarest parent's, or half the smallest count if less."""
    taxonomy, parts = taxonomy_of(lexicon), []
    for pos, offsets in zip(
        "nv", np.split(lexicon.table("synset_offset"), taxonomy.pos_ends), strict=False
    ):
        by_offset = source.get(pos, {})
        seen = [offset for offset, count in by_offset.items() if offset and count]
        if not by_offset.get(0) or not np.isin(seen, offsets).all():
            raise ValueError(f"ic[{pos!r}] does not hold counts for the synsets of WordNet 3.0")
        counts = np.array([by_offset.get(offset, 0) for offset in offsets.tolist()], np.float64)
        parts.append(checked_counts(counts) / by_offset[0])
    shares = np.concatenate(parts)
    ceiling = np.concatenate([np.full(len(part), part[part > 0].min(initial=1)) for part in parts])
    depth = lexicon.table("synset_max_depth")[: len(shares)]
    for level in range(depth.max() + 1):
        unseen = np.flatnonzero((shares == 0) & (depth == level))
        parents = taxonomy.hypernyms.take(unseen)
        np.minimum.at(ceiling, unseen[parents.rows], shares[parents.values])
        shares[unseen] = ceiling[unseen] / 2
    return ic_from_shares(lexicon, shares)


def ic_from_shares(lexicon: Lexicon, shares: np.ndarray) -> np.ndarray:
    ic = np.zeros(taxonomy_of(lexicon).size)
    ic[: len(shares)] = np.round(-np.log(shares) / RESOLUTION) * RESOLUTION + 0.0
    ic.flags.writeable = False
    return ic
