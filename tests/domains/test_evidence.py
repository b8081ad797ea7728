"""The compiled loop of the default method, against its formulas in plain NumPy."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import brentq

from semkern.domains._shares import reshared
from semkern.domains.categorizer import Categorizer
from semkern.text.counts import TermCounter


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
    scorer = replace(Categorizer.build(**settings).scorer, resemblance=None)
    titles = ["", *texts[2:-1], "", "a pear"]
    expected = [plain_weights(scorer, *pair, 3) for pair in zip(texts, titles, strict=True)]
    assert_allclose(scorer.weights(texts, titles, 3, None), expected, atol=1e-12)
    for text, title, weights in zip(texts, titles, expected, strict=True):
        roots = scorer.parts(text, title, 3, None).values.sum(axis=0)
        assert_allclose(roots**2 * weights.sum(), weights, atol=1e-12)


@pytest.mark.parametrize("columns", [1, 2, 5, 200])
@pytest.mark.parametrize("spread", [0, 0.01, 1, 100])
def test_shares_are_the_squares_above_the_level_that_a_root_finder_gives(columns, spread):
    scores = np.random.default_rng(0).normal(3, spread, (20, columns))

    def surplus(level, row):
        return (np.maximum(row - level, 0) ** 2).sum() - 1

    levels = [[brentq(surplus, row.max() - 2, row.max(), (row,))] for row in scores]
    expected, earlier = np.maximum(scores - levels, 0) ** 2, np.full(scores.shape, 1 / columns)
    assert_allclose(reshared(0 * earlier, scores), expected, atol=1e-9)
    assert_allclose(reshared(earlier, scores), 0.98 * expected + 0.02 * earlier, atol=1e-9)
