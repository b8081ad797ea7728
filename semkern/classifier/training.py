"""From texts, labels and descriptions to a `Classifier`."""

from __future__ import annotations

from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from ..core.blocks import side_by_side
from ..kernels.linear_model import Assessment, LinearModel
from ..kernels.settings import KernelSettings
from ..kernels.space import FeatureSpace
from ..learning.features import Features
from ..learning.supervised import Goal
from ..learning.svm import TrainingRows
from ..learning.training import Learnt, learn
from ..lexicon import bundled_lexicon
from ..text.vocabulary import Batch
from .descriptions import Likeness, likeness_to
from .examples import Examples
from .explanation import Descriptions, telling_terms
from .model import Answers, Classifier

MOST_UNLABELLED = 30_000  # a sample of this size teaches as much as the rest would
FEW_TEXTS = 500  # are not worth a second thread


class Trained(NamedTuple):
    """A classifier, and what it takes to score its own examples as if they were new to it.

    `held_out` has such scores for the labelled examples at the places `held`. `own_parts` is what
    each of the unlabelled texts in `pool` added to its own scores.
    """

    classifier: Classifier
    held: np.ndarray
    held_out: np.ndarray
    pool: list[str]
    own_parts: np.ndarray

    def answers_as_new(self, texts: list[str], n_jobs: int | None) -> Answers:
        """`texts` are those of the examples."""
        scores, to_classes, recognised = self.classifier.assess(texts, n_jobs)
        place_of = dict(zip(self.pool, range(len(self.pool)), strict=True))
        places = np.array([place_of.get(text, -1) for text in texts], np.int64)
        scores[places >= 0] -= self.own_parts[places[places >= 0]]
        scores[self.held] = self.held_out
        return self.classifier.answers_from(Assessment(scores, to_classes, recognised))


def train(
    examples: Examples,
    descriptions: list[list[str]],
    unlabeled: list[str],
    settings: KernelSettings,
    goal: Goal,
    n_jobs: int | None,
) -> Trained:
    """`descriptions` has any texts that describe each class."""
    check_classes(examples, descriptions)
    is_labelled, n_classes = examples.is_labelled, len(examples.classes)
    known = [*compress(examples.texts, is_labelled.tolist()), *chain(*descriptions)]
    pool_texts = distinct_sample([*compress(examples.texts, (~is_labelled).tolist()), *unlabeled])
    space, batch = FeatureSpace.fit(bundled_lexicon(), settings, known, pool_texts, n_jobs)
    features = features_of(space, batch, n_jobs)

    ends = [is_labelled.sum(), len(known)]
    labelled_rows, described_rows, pool = np.split(np.arange(len(features)), ends)
    labelled = TrainingRows.of(
        labelled_rows, examples.codes[is_labelled], n_classes, examples.weights[is_labelled]
    )
    owners = np.repeat(np.arange(n_classes), [len(texts) for texts in descriptions])
    likeness = likeness_to(features, TrainingRows.of(described_rows, owners, n_classes))
    pool = informative(batch, pool)
    learnt = learn(features, labelled, pool, likeness.prior, goal, n_jobs)
    del features

    one_score, members = n_classes == 2 and not goal.multilabel, learnt.examples.sides > 0
    model, telling = side_by_side(
        lambda: linear_model(space, learnt, likeness, one_score),
        lambda: telling_terms(batch, members, n_classes, learnt.examples.rows),
        n_jobs if batch.tf.n > FEW_TEXTS else 1,
    )
    classifier = Classifier(
        model,
        examples.classes,
        examples.form,
        learnt.at_least_one,
        learnt.calibration,
        telling,
        Descriptions(descriptions, learnt.prior_weights),
    )
    held, used = np.flatnonzero(is_labelled)[learnt.held], (pool - len(known)).tolist()
    return Trained(
        classifier, held, learnt.held_out, [pool_texts[i] for i in used], learnt.own_parts
    )


def check_classes(examples: Examples, descriptions: list[list[str]]) -> None:
    classes, codes = examples.classes.tolist(), examples.codes[examples.is_labelled]
    if len(classes) < 2:
        raise ValueError(
            f"training needs at least two classes, but the labels and descriptions give {classes}"
        )
    if examples.form == "matrix" and len(codes):
        return  # a column that no text has is a label that never applies
    sizes = codes.sum(axis=0) if codes.ndim == 2 else np.bincount(codes, minlength=len(classes))
    for label, size, texts in zip(classes, sizes, descriptions, strict=True):
        if not (size or texts):
            raise ValueError(
                f"the class {label!r} needs a labelled text, or words that describe it"
            )


def distinct_sample(texts: list[str]) -> list[str]:
    """A text that is repeated says no more than it did once."""
    distinct = [text for text in dict.fromkeys(texts) if text.strip()]
    if len(distinct) <= MOST_UNLABELLED:
        return distinct
    sample = np.random.default_rng(0).choice(len(distinct), MOST_UNLABELLED, replace=False)
    return [distinct[i] for i in sample.tolist()]


def features_of(space: FeatureSpace, batch: Batch, n_jobs: int | None) -> Features:
    blocks = space.blend.embed_blocks(batch, n_jobs=n_jobs)
    return Features.from_blocks(((block.sparse, block.dense) for block in blocks), batch.tf.n)


def informative(batch: Batch, rows: np.ndarray) -> np.ndarray:
    """The rows with a word that the lexicon or another text has, and so are not gibberish."""
    if not len(rows):
        return rows
    texts_with = np.bincount(batch.tf.indices, minlength=batch.tf.columns)
    says_something = batch.is_content & ((batch.terms.entries >= 0) | (texts_with > 1))
    return rows[batch.tf.multiply(says_something[:, None] * 1.0)[rows, 0] > 0]


def linear_model(
    space: FeatureSpace, learnt: Learnt, likeness: Likeness, one_score: bool
) -> LinearModel:
    """The prior is linear in the features too, so it joins the weights and costs nothing later."""
    coef, intercepts = learnt.coef, learnt.intercepts
    coef[space.blend.sparse_width :] += learnt.prior_weights * likeness.weights
    if one_score:
        coef, intercepts = np.diff(coef) / 2, np.diff(intercepts) / 2
    return LinearModel.compact(space, space.blend.fold(coef), intercepts, learnt.centres)
