"""The synsets: their names, hypernyms, verb frames and the terms that define them."""

from typing import Any

import numpy as np

from semkern.core.ragged import Ragged
from semkern.text._scan import Scanner

from .tables import Tables, ragged


def terms_in(texts: list[str], scanner: Scanner, parts: bool) -> Ragged:
    """The lexicon's terms in each text, without stop words."""
    indptr, columns, _, _, entries = scanner.count(texts, False, parts, 0)
    found = Ragged(indptr, entries[columns])
    known = found.values >= 0
    return Ragged.from_pairs(found.rows[known], found.values[known], len(texts))


def synset_tables(synsets: list[Any], number: dict[Any, int], scanner: Scanner) -> Tables:
    names = [synset.name().rsplit(".", 2) for synset in synsets]
    parents = [{*s.hypernyms(), *s.instance_hypernyms()} for s in synsets]
    frames = [{f for lemma in s.lemmas() for f in lemma.frame_ids()} for s in synsets]
    pos_sizes = [sum(s.pos() in tags for s in synsets) for tags in ("n", "v", "as", "r")]
    definitions = terms_in([synset.definition() for synset in synsets], scanner, True)
    return {
        "pos_ends": np.cumsum(pos_sizes),
        "synset_pos": np.array([synset.pos() for synset in synsets], "S1"),
        "synset_offset": np.array([synset.offset() for synset in synsets], np.int32),
        "synset_entry": scanner.entries.find([name.replace("_", " ") for name, _, _ in names]),
        "synset_number": np.array([int(rank) for _, _, rank in names], np.uint8),
        "synset_min_depth": np.array([synset.min_depth() for synset in synsets], np.uint8),
        "synset_max_depth": np.array([synset.max_depth() for synset in synsets], np.uint8),
        "synset_is_instance": np.array([bool(s.instance_hypernyms()) for s in synsets]),
        "synset_frames": np.array([sum(1 << f for f in row) for row in frames], np.int64),
        **ragged("hypernyms", (sorted(number[parent] for parent in row) for row in parents)),
        **ragged("definitions", (sorted(definitions[i]) for i in range(len(synsets)))),
    }


def term_frequency(synsets: list[Any], scanner: Scanner, tables: Tables, terms: int) -> np.ndarray:
    """How often each term is tagged in SemCor, or used in a definition or an example."""
    examples = terms_in(["; ".join(synset.examples()) for synset in synsets], scanner, True)
    senses = Ragged.from_sizes(tables["senses_sizes"], tables["sense_tags"])
    counts = np.bincount(senses.rows, senses.values, len(senses))
    counts += np.bincount(np.append(examples.values, tables["definitions"]), minlength=len(senses))
    return np.minimum(counts[:terms], np.iinfo(np.uint16).max).astype(np.uint16)
