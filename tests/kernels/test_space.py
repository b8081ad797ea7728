import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import TfidfVectorizer

from semkern.kernels import KERNELS
from semkern.kernels.settings import KernelSettings
from semkern.kernels.space import FeatureSpace
from semkern.lexicon import Lexicon, bundled_lexicon, derived


@pytest.fixture(scope="module")
def fitted(tickets):
    settings = KernelSettings(weights=dict.fromkeys(sorted(KERNELS.keys() - {"vectors"}), 1))
    return FeatureSpace.fit(bundled_lexicon(), settings, tickets[0][:40], tickets[0][40:])


def test_blocks_have_the_features_of_the_whole(fitted, monkeypatch):
    space, batch = fitted
    whole = space.blend.embed(batch, dtype=np.float64).joined().toarray()
    monkeypatch.setattr("semkern.kernels.blend.EMBED_ROWS", 4)
    in_blocks = space.blend.embed(batch, n_jobs=2)
    assert in_blocks.dense.dtype == np.float32
    assert_allclose(in_blocks.joined().toarray(), whole, atol=1e-6)
    assert space.blend.embed(space.batch([])).joined().shape == (0, len(space.feature_names()))


def test_folded_weights_give_the_scores_of_the_features(fitted):
    space, batch = fitted
    weights = np.random.default_rng(0).normal(size=(space.blend.width, 3))
    expected = replace(space.blend, rounds=False).embed(batch, np.float64).joined() @ weights
    folded = space.blend.fold(weights)
    scores = sum(piece.times(folded) * piece.scale[:, None] for piece in space.blend.pieces(batch))
    assert_allclose(scores, expected, atol=1e-9)


def test_a_space_that_has_been_used_can_be_sent_to_another_process(tickets):
    space, batch = FeatureSpace.fit(bundled_lexicon(), KernelSettings("linear"), tickets[0])
    expected = space.blend.embed(batch).sparse.toarray()
    assert_allclose(pickle.loads(pickle.dumps(space)).blend.embed(batch).sparse.toarray(), expected)


def test_the_tf_idf_is_scikit_learns(tickets):
    settings = KernelSettings("linear", analyzer=str.split)
    space, batch = FeatureSpace.fit(bundled_lexicon(), settings, tickets[0])
    ours = space.blend.embed(batch).sparse
    theirs = TfidfVectorizer(analyzer=str.split, sublinear_tf=True).fit_transform(tickets[0])
    assert_allclose((ours @ ours.T).toarray(), (theirs @ theirs.T).toarray())


def test_counting_does_not_depend_on_numpys_default_integer(tickets, monkeypatch):
    """On Windows, NumPy 1 sums Python's integers in 32 bits."""
    cumsum = np.cumsum
    monkeypatch.setattr(
        np, "cumsum", lambda a, dtype=np.int32, **more: cumsum(a, dtype=dtype, **more)
    )
    monkeypatch.setattr("semkern.text.counts.BLOCK_TEXTS", 5)
    settings = KernelSettings(weights={"linear": 1, "pairs": 1}, analyzer=str.split)
    space, batch = FeatureSpace.fit(bundled_lexicon(), settings, tickets[0])
    assert space.blend.embed(batch).sparse.shape[0] == len(tickets[0])
    assert space.batch(tickets[0][:2]).tf.n == 2


def test_each_lexicon_keeps_its_own_derived_tables():
    @derived
    def doubled(lexicon):
        return 2 * lexicon.table("numbers")

    first, second = (Lexicon({"numbers": np.array([n])}) for n in (1, 5))
    assert (doubled(first), doubled(second)) == (2, 10)
    assert doubled(first) is doubled(first)
    assert not first.table("numbers").flags.writeable
