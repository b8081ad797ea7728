"""What the categorizer scores: domains, rolled-up domains, or the user's classes."""

from __future__ import annotations

from difflib import get_close_matches
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from ..classifier.descriptions import name_as_text
from ..lexicon import Lexicon
from ..lexicon.distilled import distilled_table
from ..text._scan import fold_words
from ..text.counts import TermCounter
from .settings import Definition, Listing
from .table import DomainTable, domain_key

MISSPELT_DOMAIN = 0.85  # the least of difflib's ratio: one wrong letter in seven

Description = list[str]  # texts about one thing


class Subjects(NamedTuple):
    """What each class is about. `members` is domains by classes.

    `named` has the domains that were given for each class, and `seeds` all else that was, both in
    plain words. With `is_listed` the user chose the classes, so a text may be in none of them.
    """

    classes: list[Any]
    members: np.ndarray
    named: list[list[str]]
    seeds: list[list[str]]
    is_listed: bool


def subjects_of(lexicon: Lexicon, domains: DomainTable, definition: Definition) -> Subjects:
    if definition.classes is None and definition.seeds is None:
        return rolled_up(domains, definition.depth)
    return listed_subjects(lexicon, domains, definition.classes or (), definition.seeds or ())


def rolled_up(domains: DomainTable, depth: int | None) -> Subjects:
    """Every domain but factotum, with those below `depth` added to their ancestor."""
    levels = domains.under.sum(axis=1)
    members = np.eye(len(levels), dtype=bool) | (domains.under & (levels == depth))
    kept = np.flatnonzero((levels <= (depth or np.inf)) & (np.array(domains.names) != "factotum"))
    names = [domains.names[i] for i in kept]
    nothing: list[list[str]] = [[] for _ in kept]
    return Subjects(names, members[:, kept], nothing, nothing, is_listed=False)


def listed_subjects(
    lexicon: Lexicon, domains: DomainTable, classes: Listing, seeds: Listing
) -> Subjects:
    """An item of `classes` that names a domain brings that domain's subtree with it."""
    named: dict[Any, list[str]] = {label: [] for label, _ in classes + seeds}
    others: dict[Any, list[str]] = {label: [] for label in named}
    if not named:
        raise ValueError("classes is empty")
    members = np.zeros((len(domains.names), len(named)), bool)
    for column, (label, items) in enumerate(classes):
        for item, domain in zip(items, domains_named(lexicon, domains, items), strict=True):
            if domain is None:
                check_spelling(lexicon, domains, item)
                others[label].append(item)
            else:
                members[:, column] |= domains.under[:, domain]
                named[label].append(in_plain_words(domains.names[domain]))
    for label, items in seeds:
        others[label] += items
    own_seeds = [[in_plain_words(item) for item in own if item.strip()] for own in others.values()]
    for label, own in zip(named, own_seeds, strict=True):
        if not (own or named[label]):
            raise ValueError(f"the class {label!r} has neither a domain nor a seed word")
    return Subjects(list(named), members, list(named.values()), own_seeds, is_listed=True)


def descriptions_of(
    lexicon: Lexicon, domains: DomainTable, subjects: Subjects
) -> list[list[Description]]:
    """For each class: the name and any cue words of each of its domains, and each of its seeds."""
    cues = lexicon.ragged("cues")
    cue_words = {
        name: [", ".join(lexicon.words.names(cues[i]))]
        for i, name in enumerate(lexicon.table("domain_names").tolist())
        if len(cues[i])
    }
    of_domain = [[in_plain_words(name), *cue_words.get(name, [])] for name in domains.names]
    return [
        [*compress(of_domain, members), *([seed] for seed in seeds)]
        for members, seeds in zip(subjects.members.T, subjects.seeds, strict=True)
    ]


def in_plain_words(name: str) -> str:
    """A name such as "card_arrival" is split into its words, and all else is left as it is."""
    words = name_as_text(name) if "_" in name else []
    return words[0] if words else name


def domains_named(
    lexicon: Lexicon, domains: DomainTable, items: tuple[str, ...]
) -> list[int | None]:
    """Spelled as the scanner would, "Computer-Science." is a domain too."""
    fold = lexicon.words.fold
    by_name = {name: i for i, name in enumerate(domains.names)}
    by_spelling = {spelling: i for i, spelling in enumerate(fold_words(domains.names, fold))}
    return [
        by_name.get(domain_key(item), by_spelling.get(spelling))
        for item, spelling in zip(items, fold_words(items, fold), strict=True)
    ]


def check_spelling(lexicon: Lexicon, domains: DomainTable, item: str) -> None:
    """Refuse what is nearly a domain's name, and is no word: as a seed it would do far less."""
    terms = TermCounter(lexicon.words).count_block([item]).terms
    is_known = (terms.entries >= 0) | (distilled_table(lexicon).names.find(terms.names) >= 0)
    if is_known.all():
        return
    if closest := get_close_matches(domain_key(item), domains.names, cutoff=MISSPELT_DOMAIN):
        raise ValueError(f"{item!r} looks misspelt. The closest domains are {', '.join(closest)}")
