"""The categorizer's compiled pass, against its formulas in plain NumPy."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import brentq
from scipy.special import expit

from semkern.domains.categorizer import Categorizer
from semkern.domains.resemblance import openings_of
from semkern.text.counts import TermCounter, with_title


def plain_weights(scorer, text, title, title_weight):
    table, n = scorer.table, len(scorer.classes)
    rows, weights = [], []
    for passage, omega in (title, title_weight), (text, 1):
        counts, terms = TermCounter(table.words).count([passage])
        for rank, name in enumerate(terms.names.take()):
            extra = table.extra.take()
            row = table.terms + extra.index(name) if name in extra else terms.entries[rank]
            if row >= 0:
                rows.append(row)
                weights.append(omega * counts[0, rank] ** 0.8 * (1 + np.exp(-rank / 15)))
    evidence = table.cells.matrix()[np.array(rows, int)].toarray().astype(float)
    profile = np.array(weights) @ evidence * scorer.lift
    handed = np.zeros(n)
    for weight, own in zip(weights, evidence[:, :n], strict=True):
        if own @ profile[:n] > 0:
            handed += weight * own.sum() * own * profile[:n] / (own @ profile[:n])
    if not handed.any():
        return handed
    coverage = (profile[:n] ** 3).sum() / (profile**3).sum()
    return coverage * handed * scorer.lift[:n] / (handed @ scorer.lift[:n])


@pytest.fixture(scope="module")
def texts(lexicon_terms):
    rng = np.random.default_rng(0)
    words = [*rng.choice(lexicon_terms, 900).tolist(), *["zzq", "qqz", "the", "😀"] * 20]
    drawn = [" ".join(rng.choice(words, size)) for size in (1, 1, 2, 3, 5, 8, 30, 200, 2000)]
    return ["", "of the", "zzq", "soup " * 600 + "doctor", *drawn]


@pytest.mark.parametrize(
    "settings",
    [{}, {"classes": {"a": ["food"], "b": ["medicine", "sport"]}, "seeds": {"c": ["zzq", "car"]}}],
    ids=["domains", "classes"],
)
def test_the_compiled_pass_and_the_parts_agree_with_the_formulas(settings, texts):
    model = Categorizer.build(**settings, title_weight=3)
    scorer = replace(model.scorer, resemblance=None)
    titles = ["", *texts[2:-1], "", "a pear"]
    expected = [plain_weights(scorer, *pair, 3) for pair in zip(texts, titles, strict=True)]
    assert_allclose(replace(model, scorer=scorer).transform(texts, titles), expected, atol=1e-12)
    for text, title, weights in zip(texts, titles, expected, strict=True):
        roots = scorer.parts(text, title, 3, None).values.sum(axis=0)
        assert_allclose(roots**2 * weights.sum(), weights, atol=1e-12)


def reshared(earlier, scores):
    """The squares above the level that a root finder gives, and a little of the earlier shares."""

    def surplus(level):
        return (np.maximum(scores - level, 0) ** 2).sum() - 1

    level = brentq(surplus, scores.max() - 2, scores.max())
    return (1 - 0.02 * earlier.sum()) * np.maximum(scores - level, 0) ** 2 + 0.02 * earlier


def plain_refined(scorer, text):
    [shares], [weighed], _ = scorer.weigher.weigh_mentions(scorer.mentions([text], [""], 1, None))
    coverage, peak, has_extra, terms = weighed.tolist()
    [each] = scorer.resemblance.model.scores(openings_of([text], [""], 1))
    cosines = np.maximum.reduceat(each, scorer.resemblance.starts)
    nearest = max(cosines.max(), has_extra / 2)
    belonging = expit(np.log((coverage + 0.1) / (1.1 - coverage)) + 18 * (nearest - 0.26))
    has_evidence = peak > 0 or nearest >= (0.22 if terms else 0.7)
    scores = np.sqrt(shares) + 10 / (1 + peak / 20) * cosines
    return has_evidence * belonging * reshared(shares, scores)


@pytest.mark.parametrize(
    "classes",
    [None, ["food"], {"a": ["food", "pears"], "b": ["medicine", "sport"], "c": ["zzq", "car"]}],
    ids=["domains", "one class", "classes"],
)
def test_resemblance_shares_the_weights_out_anew(classes, texts, tickets):
    model, texts = Categorizer.build(classes), texts + tickets[0]
    expected = [plain_refined(model.scorer, text) for text in texts]
    assert_allclose(model.transform(texts), expected, atol=1e-9)


def plain_adapted(adaptation, weights, text):
    [learnt], [nearness], [recognised] = adaptation.model.assess([text])
    scores, total = learnt + adaptation.prior_weights * np.sqrt(weights), weights.sum()
    belonging = 0.01
    if len(nearness):
        standing = nearness[scores.argmax()] - adaptation.usual_nearness
        belonging = max(belonging, expit(3 * (standing + 1)))
    batch = adaptation.model.space.batch([text])
    if total == 0 and not (batch.is_content & (batch.known >= 0)).any():
        return weights
    belonging = max(total, recognised * belonging)
    return belonging * reshared(weights / (total or 1), scores / max(belonging, 0.1) ** 0.5)


@pytest.mark.parametrize("method", ["evidence", "paper"])
@pytest.mark.parametrize("with_labels", [False, True])
def test_what_was_learnt_shares_them_out_again(method, with_labels, texts, tickets):
    classes = ["economy", "food", "medicine", "transport"]  # in the order of the tickets' labels
    members = np.array(tickets[1])[:, None] == np.unique(tickets[1])
    before, taught = Categorizer.build(classes, method=method), [f"{t} qqz" for t in tickets[0]]
    after = before.fit(taught, members if with_labels else None)
    texts, full = [*texts, "qqz", *tickets[0]], before.scorer.FULL_WEIGHT
    titles = ["", "", "", "a pear"] + [""] * (len(texts) - 4)
    expected = [
        full * plain_adapted(after.adaptation, weights / full, with_title(title, text))
        for weights, title, text in zip(before.transform(texts, titles), titles, texts, strict=True)
    ]
    assert_allclose(after.transform(texts, titles), expected, atol=1e-7)
