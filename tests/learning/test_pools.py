"""The parts of self-training, on clusters whose truth is known."""

import numpy as np
import pytest

from semkern.learning.folds import Folds
from semkern.learning.pool import members_of, shares_of
from semkern.learning.probabilities import fit_sharpness, matching_offsets, softmax
from semkern.learning.selection import surest_at
from semkern.learning.strays import belonging_among
from semkern.learning.svm import TrainingRows

from .conftest import clusters


@pytest.mark.parametrize("foreign", [0, 150, 300])
def test_foreign_texts_are_found_however_many(foreign):
    own = np.arange(340 - foreign) % 4
    features, _ = clusters(np.append(own, np.full(foreign, 4)))
    labelled, pool = TrainingRows.of(np.arange(40), own[:40], 4), np.arange(40, 340)
    guesses, belongs = pool % 4, pool < len(own)
    kept = np.isin(pool, members_of(features, labelled, pool, guesses))
    assert (kept == belongs).mean() > 0.85
    standing = np.random.default_rng(0).normal(size=300) - ~belongs
    belonging = belonging_among(features, labelled, pool, guesses, standing)
    assert ((belonging > 0.5) == belongs).mean() > 0.95


def test_a_skewed_pools_shares_are_recovered():
    rng, truth = np.random.default_rng(0), np.array([0.9, 0.1, 0, 0, 0, 0])
    labels = rng.choice(6, 3000, p=truth)
    probabilities = softmax(2 * (rng.normal(size=(3000, 6)) + 2 * np.eye(6)[labels]))
    assert probabilities.mean(axis=0)[0] < 0.7
    shares = shares_of(probabilities, np.full(6, 1 / 6), 0.3)
    assert shares.of_class == pytest.approx(truth, abs=0.02) and shares.likeness == 0


@pytest.mark.parametrize("sharpness", [2, 9])
def test_the_sharpness_that_drew_the_labels_is_found(sharpness):
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 0.4, (3000, 5))
    labels = (sharpness * scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    found = fit_sharpness(scores, np.eye(5, dtype=bool)[labels], False)
    assert found == pytest.approx(sharpness, rel=0.1)


def test_offsets_give_each_class_its_total():
    logits, totals = np.random.default_rng(0).normal(size=(600, 3)), np.array([400, 150, 50])
    offsets = matching_offsets(logits, totals, 0)
    assert softmax(logits + offsets).sum(axis=0) == pytest.approx(totals, abs=1)


@pytest.mark.parametrize(("size", "count", "held"), [(2, 2, 40), (10, 5, 200), (300, 1, 600)])
def test_folds_take_from_every_class_alike(size, count, held):
    labels = np.random.default_rng(0).permutation(np.arange(20 * size) % 20)
    folds = Folds.split(TrainingRows.of(labels, labels, 20).sides)
    assert len(folds.held) == held and folds.of_row.max() == count - 1
    assert np.ptp(np.bincount(labels[folds.of_row == 0])) == 0


def test_fewer_labels_vouch_for_fewer_rows():
    confidence = np.random.default_rng(0).uniform(0.4, 1, 1000)
    few, many = (surest_at(confidence, 0.8, labelled) for labelled in (20, 10**6))
    assert confidence[many].mean() == pytest.approx(0.8, abs=0.002)
    assert set(few) < set(many) and confidence[few].mean() > 0.85
