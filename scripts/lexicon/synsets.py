"""The synsets: their names, hypernyms, verb frames and the terms that define them."""

from typing import Any

import numpy as np

from semkern._scan import Scanner

from .tables import Tables, ragged


def terms_in(texts: list[str], scanner: Scanner) -> list[list[int]]:
    """The lexicon's terms in each text, without stop words."""
    indptr, columns, _, _, entries = scanner.count(texts, False, False)
    return [sorted(row[row >= 0].tolist()) for row in np.split(entries[columns], indptr[1:-1])]


def synset_tables(synsets: list[Any], number: dict[Any, int], scanner: Scanner) -> Tables:
    names = [synset.name().rsplit(".", 2) for synset in synsets]
    parents = [{*s.hypernyms(), *s.instance_hypernyms()} for s in synsets]
    frames = [{f for lemma in s.lemmas() for f in lemma.frame_ids()} for s in synsets]
    return {
        "synset_pos": np.array([synset.pos() for synset in synsets], "S1"),
        "pos_ends": np.cumsum([sum(s.pos() in tags for s in synsets) for tags in ("n", "v", "as", "r")]),
        "synset_min_depth": np.array([synset.min_depth() for synset in synsets], np.uint8),
        "synset_max_depth": np.array([synset.max_depth() for synset in synsets], np.uint8),
        "synset_offset": np.array([synset.offset() for synset in synsets], np.int32),
        "synset_entry": scanner.entries.find([name.replace("_", " ") for name, _, _ in names]),
        "synset_number": np.array([int(rank) for _, _, rank in names], np.uint8),
        "synset_frames": np.array([sum(1 << f for f in row) for row in frames], np.int64),
        **ragged("hypernyms", (sorted(number[parent] for parent in row) for row in parents)),
        **ragged("definitions", terms_in([synset.definition() for synset in synsets], scanner)),
    }
