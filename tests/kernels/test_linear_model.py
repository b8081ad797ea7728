import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from semkern.core.state import State, flatten
from semkern.kernels import _binding, linear_model
from semkern.kernels.linear_model import LinearModel
from semkern.kernels.settings import KernelSettings
from semkern.kernels.space import FeatureSpace
from semkern.lexicon import bundled_lexicon

from .conftest import NEW

EVERY_FORM = dict.fromkeys(["linear", "pairs", "graph", "domains", "distilled", "lsi"], 1)


def random_model(texts, columns=3, **settings):
    space, _ = FeatureSpace.fit(bundled_lexicon(), KernelSettings(**settings), texts, texts[:9])
    rng = np.random.default_rng(columns)
    weights = rng.normal(size=(space.blend.width, columns)).astype(np.float32)
    weights[::7] = 0
    probes = rng.normal(size=(space.blend.width - space.blend.sparse_width, columns + 1))
    return LinearModel.compact(space, weights, rng.normal(size=columns), probes), weights


def assert_is_features_times_weights(model, texts, n_jobs=1):
    exact = replace(model.space.blend, rounds=False)
    features = exact.embed(model.space.batch(texts), float, for_gram=True)
    scores, probed, _ = model.assess(texts, n_jobs)
    assert_allclose(scores, features.joined() @ model.coef() + model.intercepts, atol=2e-5)
    assert_allclose(probed, features.dense @ model.probes, atol=2e-5)
    assert (model.scores(texts, n_jobs) == scores).all()
    assert (model.best(texts, n_jobs) == scores.argmax(axis=1)).all()


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"stop_words": "english"},
        {"stop_words": ["car", "my"]},
        {"analyzer": str.split},
        *({"kernel": name} for name in ("linear", "pairs", "l2", "graph", "domains", "gvsm")),
    ],
    ids=str,
)
def test_scores_are_features_times_weights(settings, tickets):
    assert_is_features_times_weights(random_model(tickets[0], **settings)[0], tickets[0] + NEW)


@pytest.mark.parametrize("columns", [1, 9, 33, 77])
def test_the_compiled_pass_agrees_with_numpy(columns, instruction_set, tickets, odd_texts):
    model, _ = random_model([*tickets[0], "zzqx"], columns, weights=EVERY_FORM)
    assert model.scorer is not None
    plain = model.assess_batch(model.space.batch(odd_texts))
    for compiled, expected in zip(model.assess(odd_texts), plain, strict=True):
        assert_allclose(compiled, expected, atol=5e-5)
    scores = model.scores(odd_texts)
    assert (model.best(odd_texts) == (scores.argmax(1) if columns > 1 else scores[:, 0] > 0)).all()


def test_a_score_depends_on_its_text_alone(instruction_set, tickets, odd_texts, monkeypatch):
    """Not on its neighbours, the blocks, the threads, or the terms that were met before."""
    model, _ = random_model(tickets[0], 20, weights=EVERY_FORM)
    together = model.scores(odd_texts)
    assert (np.vstack([model.scores([text]) for text in odd_texts]) == together).all()
    monkeypatch.setattr(linear_model, "BLOCK_WORK", 500)
    monkeypatch.setattr(_binding, "KEPT_BYTES", 0)
    forgetful, _ = random_model(tickets[0], 20, weights=EVERY_FORM)
    assert (forgetful.scores(odd_texts[::-1], n_jobs=3) == together[::-1]).all()


def test_compact_weights_are_within_half_a_step(tickets):
    model, weights = random_model(tickets[0], 40)
    assert model.sparse.itemsize == 1
    assert (abs(model.coef() - weights) <= abs(weights).max(axis=1, keepdims=True) / 253).all()
    assert (model.coef([5, 2]) == model.coef()[:, [5, 2]]).all()


def exact_model(space, weights, intercepts):
    """With float64 weights, as a model of format 1 has them."""
    sparse, dense = np.split(weights, [space.blend.sparse_width])
    scales, probes = np.ones(len(sparse), np.float32), np.empty((len(dense), 0), np.float32)
    return LinearModel(space, sparse, scales, dense, intercepts, probes)


def test_the_pass_finds_the_scales_of_the_pieces(tickets):
    model, _ = random_model(tickets[0], weights=EVERY_FORM)
    assert model.scorer is not None
    assert_allclose(model.piece_scales(NEW), model.space.blend.scales(model.space.batch(NEW)), 1e-5)


def test_exact_weights_are_kept(tickets):
    model, weights = random_model(tickets[0])
    exact = exact_model(model.space, weights.astype(float), model.intercepts)
    assert (exact.coef() == weights).all()
    assert_is_features_times_weights(exact, NEW)


def test_the_recognised_share_is_of_words_that_something_knows(tickets):
    model, _ = random_model(["xzqq zzqx", *tickets[0]], weights=EVERY_FORM)
    texts = ["", "qqzx xqzq", "zzqx giraffe", "qqzx giraffe", "xzqq", "pasword"]
    assert not model.coef()[0].any()  # "xzqq" is a training term that has no weight
    assert_allclose(model.assess(texts).recognised, [0, 0, 1, 0.5, 0, 0.8], atol=1e-6)


def test_a_copy_gives_the_same_scores(tickets):
    model, _ = random_model(tickets[0])
    scores = model.scores(NEW)
    for copy in pickle.loads(pickle.dumps(model)), model.from_state(State(flatten(model.state()))):
        assert (copy.scores(NEW) == scores).all()


def test_weights_that_are_mostly_zero_are_stored_in_a_bit_each(tickets):
    model, weights = random_model(tickets[0], 301)
    model = LinearModel.compact(model.space, weights * (abs(weights) > 2), model.intercepts)
    entries = flatten(model.state())
    assert entries["sparse"].nbytes + entries["nonzero"].nbytes < model.sparse.size / 5
    assert (LinearModel.from_state(State(entries)).coef() == model.coef()).all()


def test_no_texts_give_no_rows(tickets):
    assert random_model(tickets[0])[0].scores([]).shape == (0, 3)
