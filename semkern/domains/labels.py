"""What the categorizer scores: domains, rolled-up domains, or the user's classes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from ..core.checks import as_strings, check_count
from ..lexicon import Lexicon
from ..lexicon.domains import subtrees, synset_domains
from ..lexicon.synsets import find_synsets
from ..text._scan import fold_words

Listing = tuple[tuple[Any, tuple[str, ...]], ...]  # a dict of lists, frozen to be a cache's key


class DomainTable(NamedTuple):
    names: list[str]
    synsets: sp.csr_array  # synsets by domains
    under: np.ndarray  # [i, j]: domain i is j or lies under it


class Labels(NamedTuple):
    """`members` is domains by columns: the labels, then topics that no label covers."""

    names: list[Any]
    members: np.ndarray
    seeds: list[list[str]]


def freeze(listing: Any, name: str) -> Listing | None:
    if listing is None:
        return None
    if not isinstance(listing, Mapping):
        listing = {item: item for item in as_strings(listing, name)}
    return tuple(
        (key, (items,) if isinstance(items, str) else tuple(as_strings(items, f"{name}[{key!r}]")))
        for key, items in listing.items()
    )


def read_table(path: str | PathLike[str]) -> dict[str, list[str]]:
    """Lines of a synset and its domains, with spaces, tabs, commas or semicolons between."""
    rows: dict[str, list[str]] = {}
    for line in Path(path).read_text(encoding="utf-8-sig").splitlines():
        if (cells := re.findall(r'[^\s,;"]+', line)) and not line.startswith("#"):
            rows.setdefault(cells[0], []).extend(cells[1:])
    return rows


def domain_key(name: str) -> str:
    return "_".join(name.lower().split())


def spelled(lexicon: Lexicon, names: Sequence[str]) -> list[str]:
    """As the scanner would, so that "Computer-Science." is the domain and not a seed word."""
    return fold_words(names, lexicon.table("fold"))


def domain_table(lexicon: Lexicon, own: Listing | None) -> DomainTable:
    """The bundled table, or the user's. A bundled domain's name keeps its place in the tree."""
    names = lexicon.table("domain_names").tolist()
    if own is None:
        return DomainTable(names, synset_domains(lexicon), subtrees(lexicon))
    keys = [str(key).lower() for key, _ in own]
    offsets = zip(
        lexicon.table("synset_offset").tolist(), lexicon.table("synset_pos").tolist(), strict=True
    )
    by_offset = {
        f"{n:08d}-{pos.decode().replace('s', 'a')}": i for i, (n, pos) in enumerate(offsets)
    }
    synsets = np.maximum(
        find_synsets(lexicon, keys), [by_offset.get(k.replace("-s", "-a"), -1) for k in keys]
    )
    if not keys or (synsets < 0).any():
        problem = f"{keys[synsets.argmin()]!r:.60} is no synset" if keys else "it is empty"
        raise ValueError(
            f'in the domain table, {problem}. Keys are of WordNet 3.0, like "dog.n.01" or '
            '"02084071-n", with no header.'
        )
    index = {name: i for i, name in enumerate(names)}
    pairs = {
        (synset, index.setdefault(domain_key(name), len(index)))
        for synset, (_, row) in zip(synsets.tolist(), own, strict=True)
        for name in row
    }
    under = np.eye(len(index), dtype=bool)
    under[: len(names), : len(names)] = subtrees(lexicon)
    cells = np.array(sorted(pairs), np.int32).reshape(-1, 2).T
    matrix = sp.csr_array((np.ones(len(pairs), np.float32), cells), (len(by_offset), len(index)))
    used = np.flatnonzero(matrix.sum(axis=0) @ under)
    return DomainTable([list(index)[i] for i in used], matrix[:, used], under[np.ix_(used, used)])


def hierarchy_labels(domains: DomainTable, depth: int | None) -> Labels:
    """Every domain but factotum, with those below `depth` added to their ancestor."""
    check_count("depth", depth, optional=True)
    levels = domains.under.sum(axis=1)
    members = np.eye(len(levels), dtype=bool) | domains.under & (levels == depth)
    kept = np.flatnonzero((levels <= (depth or np.inf)) & (np.array(domains.names) != "factotum"))
    return Labels([domains.names[i] for i in kept], members[:, kept], [[] for _ in kept])


def class_labels(
    lexicon: Lexicon, domains: DomainTable, classes: Listing, seeds: Listing
) -> Labels:
    """An item of a class is a domain with its subtree, or failing that a seed word."""
    words: dict[Any, list[str]] = {name: [] for name, _ in classes + seeds}
    if not words:
        raise ValueError("classes is empty")
    members = np.zeros((len(domains.names), len(words)), bool)
    exact, loose = (
        {name: i for i, name in enumerate(names)}
        for names in (domains.names, spelled(lexicon, domains.names))
    )
    for column, (name, items) in enumerate(classes):
        for item, key, term in zip(
            items, spelled(lexicon, items), lexicon.words.terms(items), strict=True
        ):
            if (domain := exact.get(domain_key(item), loose.get(key))) is not None:
                members[:, column] |= domains.under[:, domain]
            elif term >= 0:
                words[name].append(item)
            else:
                raise unknown_domain(item, domains.names)
    for name, items in seeds:
        words[name] += items
    for name, has_domains in zip(words, members.sum(axis=0), strict=True):
        if not (has_domains or words[name]):
            raise ValueError(f"the class {name!r} has neither a domain nor a seed word")
    topics = hierarchy_labels(domains, 2)
    general = domains.under @ (np.array(domains.names) == "factotum")
    rest = topics.members & ~(members.any(axis=1) | general)[:, None]
    return Labels(
        list(words), np.hstack([members, rest[:, rest.any(axis=0)]]), list(words.values())
    )


def unknown_domain(name: str, names: Iterable[str]) -> ValueError:
    closest = get_close_matches(domain_key(name), list(names), cutoff=0)
    return ValueError(
        f"{name!r} is neither a domain nor a word in WordNet. The closest domains are "
        f"{', '.join(closest)}. To use it as a seed word all the same, give it under seeds."
    )
