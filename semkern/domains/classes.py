"""What the categorizer scores: domains, rolled-up domains, or the user's classes."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any, NamedTuple

import numpy as np

from ..text._scan import fold_words
from ..text.words import Words
from .settings import Definition, Listing
from .table import DomainTable, domain_key

TOPIC_DEPTH = 2  # the level of the hierarchy that has subjects such as sport, law and medicine


class ClassColumns(NamedTuple):
    """`members` is domains by columns: the classes, and then the topics that no class covers."""

    names: list[Any]
    members: np.ndarray
    seeds: list[list[str]]


def class_columns(words: Words, domains: DomainTable, definition: Definition) -> ClassColumns:
    if definition.classes is None and definition.seeds is None:
        return rolled_up(domains, definition.depth)
    return listed_classes(words, domains, definition.classes or (), definition.seeds or ())


def rolled_up(domains: DomainTable, depth: int | None) -> ClassColumns:
    """Every domain but factotum, with those below `depth` added to their ancestor."""
    levels = domains.under.sum(axis=1)
    members = np.eye(len(levels), dtype=bool) | (domains.under & (levels == depth))
    kept = np.flatnonzero((levels <= (depth or np.inf)) & (np.array(domains.names) != "factotum"))
    return ClassColumns([domains.names[i] for i in kept], members[:, kept], [[] for _ in kept])


def listed_classes(
    words: Words, domains: DomainTable, classes: Listing, seeds: Listing
) -> ClassColumns:
    """An item of a class is a domain with its subtree, or failing that a seed word."""
    own_seeds: dict[Any, list[str]] = {name: [] for name, _ in classes + seeds}
    if not own_seeds:
        raise ValueError("classes is empty")
    members = np.zeros((len(domains.names), len(own_seeds)), bool)
    # Spelled as the scanner would, "Computer-Science." is the domain and not a seed word.
    by_spelling = {key: i for i, key in enumerate(fold_words(domains.names, words.fold))}
    by_name = {name: i for i, name in enumerate(domains.names)}
    for column, (name, items) in enumerate(classes):
        for item, spelling in zip(items, fold_words(items, words.fold), strict=True):
            domain = by_name.get(domain_key(item), by_spelling.get(spelling))
            if domain is not None:
                members[:, column] |= domains.under[:, domain]
            elif words.terms([item])[0] >= 0:
                own_seeds[name].append(item)
            else:
                raise unknown_domain(item, domains.names)
    for name, items in seeds:
        own_seeds[name] += items
    for name, has_domains in zip(own_seeds, members.any(axis=0), strict=True):
        if not (has_domains or own_seeds[name]):
            raise ValueError(f"the class {name!r} has neither a domain nor a seed word")
    members = np.hstack([members, other_topics(domains, members.any(axis=1))])
    return ClassColumns(list(own_seeds), members, list(own_seeds.values()))


def other_topics(domains: DomainTable, is_taken: np.ndarray) -> np.ndarray:
    """Domains by topics: what is left of the hierarchy without the taken ones and factotum's."""
    is_general = domains.under @ (np.array(domains.names) == "factotum")
    members = rolled_up(domains, TOPIC_DEPTH).members & ~(is_taken | is_general)[:, None]
    return members[:, members.any(axis=0)]


def unknown_domain(name: str, names: Iterable[str]) -> ValueError:
    closest = get_close_matches(domain_key(name), list(names), cutoff=0)
    return ValueError(
        f"{name!r} is neither a domain nor a word in WordNet. The closest domains are "
        f"{', '.join(closest)}. To use it as a seed word all the same, give it under seeds."
    )
