"""How strongly each term points to each label, by either method."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
import scipy.sparse as sp

from ..core._strings import Strings
from ..core.sparse import scale_rows, unit_rows
from ..lexicon import Lexicon
from ..lexicon.domains import background_of, evidence_of, term_domains
from ..lexicon.matrices import background_idf, sense_priors
from ..lexicon.synsets import pos_of
from ..lexicon.vectors import likeness_to
from ..text.counts import TermCounter
from .labels import DomainTable, Labels, Listing, class_labels, domain_table, hierarchy_labels
from .scoring import DensityScorer, EvidenceScorer, Scorer

PARSED_SHARE = 0.25  # of a parsed term's evidence, which comes from its senses in that role alone
SEED_LIKENESS = 0.1  # terms less like a seed than this say nothing


@lru_cache(maxsize=8)
def make_scorer(
    lexicon: Lexicon,
    method: str,
    classes: Listing | None,
    seeds: Listing | None,
    depth: int | None,
    table: Listing | None,
    parsed: bool,
) -> Scorer:
    if method not in ("evidence", "paper"):
        raise ValueError(f'method must be "evidence" or "paper", not {method!r}')
    domains = domain_table(lexicon, table)
    if classes is None and seeds is None:
        labels = hierarchy_labels(domains, depth)
    elif depth is None:
        labels = class_labels(lexicon, domains, classes or (), seeds or ())
    else:
        raise ValueError("depth rolls up the domains, so it cannot be combined with classes")
    if method == "paper":
        return density_scorer(lexicon, domains, labels, parsed)
    return evidence_scorer(lexicon, domains, labels, table is None, parsed)


def by_part_of_speech(lexicon: Lexicon, senses: sp.csr_array) -> sp.csr_array:
    """Four copies of a terms-by-synsets matrix, stacked, each with one part of speech."""
    pos = pos_of(lexicon, np.arange(senses.shape[1]))
    return sp.vstack(
        [senses @ sp.diags_array((pos == i).astype(senses.dtype)) for i in range(4)], "csr"
    )


def density_scorer(lexicon: Lexicon, domains: DomainTable, labels: Labels, parsed: bool) -> Scorer:
    """W(s | t) = 1 / (senses + 1): the extra share is the sense that WordNet lacks, NO_WN_t."""
    if any(labels.seeds):
        word = next(word for words in labels.seeds for word in words)
        raise ValueError(f'method="paper" takes domains only, and {word!r} is not one')
    senses = (sense_priors(lexicon) > 0).astype(np.float64)
    senses = sp.vstack([senses, by_part_of_speech(lexicon, senses)], "csr") if parsed else senses
    sizes = np.diff(senses.indptr)
    members = sp.csr_array(labels.members[:, : len(labels.names)].astype(np.float32))
    evidence = scale_rows(senses, 1 / (sizes + 1)) @ (domains.synsets @ members > 0)
    return DensityScorer(
        TermCounter(lexicon.words), labels.names, evidence, lexicon.term_count, sizes > 0, Strings()
    )


def seed_evidence(
    lexicon: Lexicon, counter: TermCounter, labels: Labels
) -> tuple[sp.csr_array, Strings]:
    """Terms by labels: 1 for a seed, less for terms like it. Seeds not in WordNet add rows."""
    extra, cells = Strings(), []
    for column, words in enumerate(labels.seeds):
        if words:
            terms = counter.words.terms(words)
            strength = np.maximum(likeness_to(lexicon, terms[terms >= 0]) - SEED_LIKENESS, 0)
            strength[terms[terms >= 0]] = 1
            new = extra.add(
                counter.spellings([w for w, t in zip(words, terms, strict=True) if t < 0])
            )
            rows = np.append(np.flatnonzero(strength), lexicon.term_count + np.unique(new))
            values = np.append(strength[strength > 0], np.ones(len(np.unique(new))))
            cells.append((values, rows, np.full(len(rows), column)))
    values, rows, columns = map(np.concatenate, zip(*cells, strict=True))
    shape = (lexicon.term_count + len(extra), labels.members.shape[1])
    return sp.csr_array((values.astype(np.float32), (rows, columns)), shape), extra


def evidence_scorer(
    lexicon: Lexicon, domains: DomainTable, labels: Labels, bundled: bool, parsed: bool
) -> Scorer:
    counter, terms, extra = TermCounter(lexicon.words), lexicon.term_count, Strings()
    members = sp.csr_array(labels.members.astype(np.float32))
    evidence = (
        term_domains(lexicon) if bundled else evidence_of(lexicon, domains.synsets)
    ) @ members
    rarity, unknown = np.sqrt(background_idf(lexicon)), evidence[:0]
    if any(labels.seeds):
        seeded, extra = seed_evidence(lexicon, counter, labels)
        evidence, unknown = evidence + seeded[:terms], seeded[terms:] * rarity.max()
    blocks, has_senses = [evidence], np.ones(terms, bool)
    if parsed:
        priors = unit_rows(by_part_of_speech(lexicon, sense_priors(lexicon)))
        own = priors @ unit_rows(domains.synsets) @ members
        blocks.append((1 - PARSED_SHARE) * sp.vstack([evidence] * 4, "csr") + PARSED_SHARE * own)
        has_senses = np.append(has_senses, np.diff(priors.indptr) > 0)
    rows = [scale_rows(block, np.resize(rarity, block.shape[0])) for block in blocks]
    return EvidenceScorer(
        counter,
        labels.names,
        sp.vstack([*rows, unknown], "csr", np.float32),
        terms,
        has_senses,
        extra,
        background_of(lexicon, evidence) ** -0.5,
    )
