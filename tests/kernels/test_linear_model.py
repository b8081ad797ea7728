import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from semkern.core.state import State, flatten
from semkern.kernels.linear_model import LinearModel
from semkern.kernels.settings import KernelSettings
from semkern.kernels.space import FeatureSpace
from semkern.lexicon import bundled_lexicon

NEW = ["", "the", "asdf qwer", "my pasword 😍 <b>credit cards</b>, cards, cards", "an automobile"]


def random_model(texts, columns=3, **settings):
    space, _ = FeatureSpace.fit(bundled_lexicon(), KernelSettings(**settings), texts, texts[:9])
    rng = np.random.default_rng(columns)
    weights = rng.normal(size=(space.blend.width, columns)).astype(np.float32)
    weights[::7] = 0
    probes = rng.normal(size=(space.blend.width - space.blend.sparse_width, columns + 1))
    return LinearModel.compact(space, weights, rng.normal(size=columns), probes), weights


def assert_is_features_times_weights(model, texts, n_jobs=1):
    features = model.space.blend.embed(model.space.batch(texts), dtype=float, factored=False)
    scores, probed, _ = model.assess(texts, n_jobs)
    assert_allclose(scores, features.joined() @ model.coef() + model.intercepts, atol=2e-5)
    assert_allclose(probed, features.dense @ model.probes, atol=2e-5)
    assert (model.scores(texts, n_jobs) == scores).all()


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


def test_compact_weights_are_within_half_a_step(tickets):
    model, weights = random_model(tickets[0], 40)
    assert model.sparse.itemsize == 1
    assert (abs(model.coef() - weights) <= abs(weights).max(axis=1, keepdims=True) / 253).all()
    assert (model.coef([5, 2]) == model.coef()[:, [5, 2]]).all()


def test_exact_weights_are_kept(tickets):
    model, weights = random_model(tickets[0])
    exact = LinearModel.exact(model.space, weights.astype(float), model.intercepts)
    assert (exact.coef() == weights).all()
    assert_is_features_times_weights(exact, NEW)


def test_the_recognised_share_is_of_words_that_something_knows(tickets):
    model, _ = random_model([*tickets[0], "zzqx"])
    texts = ["", "qqzx xqzq", "zzqx giraffe", "qqzx giraffe"]
    assert_allclose(model.assess(texts).recognised, [0, 0, 1, 0.5], atol=1e-6)


def test_a_copy_gives_the_same_scores(tickets):
    model, _ = random_model(tickets[0])
    scores = model.scores(NEW)
    for copy in pickle.loads(pickle.dumps(model)), model.from_state(State(flatten(model.state()))):
        assert (copy.scores(NEW) == scores).all()


def test_no_texts_give_no_rows(tickets):
    assert random_model(tickets[0])[0].scores([]).shape == (0, 3)
