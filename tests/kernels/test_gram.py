from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from semkern import SemanticKernel, SemanticVectorizer

ROUNDED_AND_NOT = {"l2": 1, "graph": 2, "domains": 1, "distilled": 3}


def test_rounding_moves_a_feature_by_less_than_a_step(instruction_set, tickets, odd_texts):
    space = SemanticVectorizer(weights={"graph": 1, "distilled": 1}).fit(tickets[0]).model_
    batch = space.batch(odd_texts)
    rounded = space.blend.embed(batch, np.float64).dense
    exact = replace(space.blend, rounds=False).embed(batch, np.float64).dense
    assert 0 < abs(rounded - exact).max() < 0.5**0.5 / 32767
    assert_allclose((rounded**2).sum(axis=1), (exact**2).sum(axis=1), atol=1e-12)


@pytest.mark.parametrize("weights", [None, {"distilled": 1}, ROUNDED_AND_NOT], ids=str)
@pytest.mark.parametrize("size", [1, 7, 33, 84])
def test_the_gram_matrix_holds_the_features_products(
    size, weights, instruction_set, tickets, odd_texts, monkeypatch
):
    monkeypatch.setattr("semkern.l2.index.SHARD_ROWS", 37)
    monkeypatch.setattr("semkern.l2.index.BLOCK_CELLS", 1)
    monkeypatch.setattr("semkern.kernels.blend.EMBED_ROWS", 20)
    texts = [*tickets[0][:50], *odd_texts][:size]
    vectorizer, kernel = SemanticVectorizer(weights=weights), SemanticKernel(weights=weights)
    features, square = vectorizer.fit_transform(texts), kernel.fit_transform(texts)
    assert_allclose(square, (features @ features.T).toarray(), atol=1e-12)
    assert (square == square.T).all()

    expected, k = (vectorizer.transform(odd_texts) @ features.T).toarray(), min(size, 3)
    for query_rows in 5, 1000:  # with an index made for the queries, and with the one kept
        monkeypatch.setattr("semkern.kernels.gram.QUERY_ROWS", query_rows)
        assert_allclose(kernel.transform(odd_texts), expected, atol=1e-12)
        similarities, indices = kernel.kneighbors(odd_texts, k)
        assert_allclose(similarities, -np.sort(-expected)[:, :k], atol=1e-12)
        assert_allclose(similarities, np.take_along_axis(expected, indices, 1), atol=1e-12)


def test_rounded_kernels_blend_as_their_weighted_sum(tickets):
    def gram(weights):
        return SemanticKernel(weights=weights, stop_words=None).fit_transform(tickets[0])

    expected = 0.25 * gram({"graph": 1}) + 0.75 * gram({"distilled": 1})
    assert_allclose(gram({"graph": 1, "distilled": 3}), expected, atol=1e-12)
