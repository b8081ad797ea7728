"""The table from synsets to domains: the bundled one, or the user's."""

from __future__ import annotations

import re
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy

from ..lexicon import Lexicon
from ..lexicon.domains import subtrees, synset_domains
from ..lexicon.synsets import find_synsets
from .settings import Listing


class DomainTable(NamedTuple):
    names: list[str]
    synsets: scipy.sparse.csr_array  # synsets by domains
    under: np.ndarray  # [i, j]: domain i is j or lies under it
    is_bundled: bool


def read_domain_file(path: str | PathLike[str]) -> dict[str, list[str]]:
    """Lines of a synset and its domains, with spaces, tabs, commas or semicolons between."""
    rows: dict[str, list[str]] = {}
    for line in Path(path).read_text(encoding="utf-8-sig").splitlines():
        cells = re.findall(r'[^\s,;"]+', line)
        if cells and not line.startswith("#"):
            rows.setdefault(cells[0], []).extend(cells[1:])
    return rows


def domain_key(name: str) -> str:
    return "_".join(name.lower().split())


def synsets_keyed(lexicon: Lexicon, keys: list[str]) -> np.ndarray:
    """The synset for each name, such as "dog.n.01", or offset, such as "02084071-n"."""
    offsets, tags = lexicon.table("synset_offset").tolist(), lexicon.table("synset_pos").tolist()
    by_offset = {
        f"{offset:08d}-{tag.decode().replace('s', 'a')}": synset
        for synset, (offset, tag) in enumerate(zip(offsets, tags, strict=True))
    }
    at_offset = [by_offset.get(key.replace("-s", "-a"), -1) for key in keys]
    synsets = np.maximum(find_synsets(lexicon, keys), at_offset)
    if not keys or (synsets < 0).any():
        problem = f"{keys[synsets.argmin()]!r:.60} is no synset" if keys else "it is empty"
        raise ValueError(
            f'in the domain table, {problem}. Keys are of WordNet 3.0, like "dog.n.01" or '
            '"02084071-n", with no header.'
        )
    return synsets


def domain_table(lexicon: Lexicon, own: Listing | None) -> DomainTable:
    """In the user's `own` table, a bundled domain's name keeps its place in the hierarchy."""
    bundled = lexicon.table("domain_names").tolist()
    if own is None:
        return DomainTable(bundled, synset_domains(lexicon), subtrees(lexicon), is_bundled=True)
    synsets = synsets_keyed(lexicon, [str(key).lower() for key, _ in own])
    column = {name: i for i, name in enumerate(bundled)}
    pairs = {
        (synset, column.setdefault(domain_key(name), len(column)))
        for synset, (_, names) in zip(synsets.tolist(), own, strict=True)
        for name in names
    }
    cells = np.array(sorted(pairs), np.int32).reshape(-1, 2).T
    shape = len(lexicon.table("synset_pos")), len(column)
    labelled = scipy.sparse.csr_array((np.ones(len(pairs), np.float32), cells), shape)
    under = np.eye(len(column), dtype=bool)
    under[: len(bundled), : len(bundled)] = subtrees(lexicon)
    used = np.flatnonzero(labelled.sum(axis=0) @ under)
    names = list(column)
    return DomainTable(
        [names[i] for i in used], labelled[:, used], under[np.ix_(used, used)], is_bundled=False
    )
