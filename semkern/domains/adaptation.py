"""What the categorizer learns from texts: a linear model, whose scores join its own."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ..classifier.training import features_of
from ..core.state import State, fields_of
from ..kernels import ADAPTING_BLEND
from ..kernels.linear_model import LinearModel
from ..kernels.settings import KernelSettings
from ..kernels.space import FeatureSpace
from ..learning.prior import Prior
from ..learning.probabilities import evenness
from ..learning.supervised import PRIOR_ALONE, Goal
from ..learning.svm import TrainingRows
from ..learning.training import learn
from ..lexicon import Lexicon
from .classes import Description
from .parts import Parts, linear_parts


class Reliance(NamedTuple):
    """How `learn` is given what the categorizer knows already."""

    on_weights: float  # brings the root of a weight to the scale of the cosines that it expects
    on_descriptions: float  # the weight of a class's description as a training row


# Alone, the weights must leave room for what the texts teach, and descriptions would only blur
# them. Beside labels, they must not yield to a few chance examples, and a description stands in for
# the labels that a class lacks.
ALONE, BESIDE_LABELS = Reliance(0.15, 0.001), Reliance(0.45, 1.0)

# With no labels, what is learnt counts from not at all to fully as the effective number of classes
# among the texts, as a share of all, goes from NARROW to BROAD. A class that the texts lack is
# taught by other classes' texts, or is outscored by the classes that were taught.
NARROW, BROAD = 0.65, 0.8


@dataclass(frozen=True, eq=False)
class Adaptation:
    """A text's scores are the `model`'s, plus `prior_weights` times the roots of its weights.

    If there were labels, the model's probes give a text's nearness to each class, in spreads of the
    labelled texts' own, whose mean is `usual_nearness`. One from model format 1 `is_centred`: it
    takes the roots of the shares, and shares out the scores as it did then. For any other,
    _weights.pyx shares them out.
    """

    model: LinearModel
    prior_weights: np.ndarray
    usual_nearness: float = 0.0
    is_centred: bool = False

    @classmethod
    def fit(
        cls,
        lexicon: Lexicon,
        texts: list[str],
        weights: np.ndarray,
        members: np.ndarray,
        descriptions: list[list[Description]],
        n_jobs: int | None,
    ) -> Adaptation | None:
        """None if the texts teach nothing. Texts by classes, `weights` are the categorizer's so
        far, and `members` marks the labels."""
        classes, is_labelled = weights.shape[1], members.any(axis=1)
        breadth = evenness(weights[weights.sum(axis=1) > 0.5].sum(axis=0))
        trust = 1.0 if is_labelled.any() else np.interp(breadth, [NARROW, BROAD], [0, 1])
        if classes < 2 or trust == 0:
            return None
        described, each = ["\n\n".join(chain(*own)) for own in descriptions], np.arange(classes)
        settings = KernelSettings(weights=ADAPTING_BLEND)
        space, batch = FeatureSpace.fit(lexicon, settings, texts + described, n_jobs=n_jobs)

        reliance = BESIDE_LABELS if is_labelled.any() else ALONE
        scores = reliance.on_weights * np.vstack([np.sqrt(weights), np.eye(classes)])
        examples = TrainingRows.of(len(texts) + each, each, classes, reliance.on_descriptions)
        prior = Prior(scores.__getitem__, examples, weights.sum(axis=1))
        labelled = TrainingRows.of(np.flatnonzero(is_labelled), members[is_labelled], classes)
        pool = np.flatnonzero(~is_labelled)
        goal = Goal(multilabel=bool((members.sum(axis=1) > 1).any()))
        learnt = learn(features_of(space, batch, n_jobs), labelled, pool, prior, goal, n_jobs)
        if len(learnt.examples.rows) == classes:  # nothing but the descriptions
            return None

        scale = 1 / (PRIOR_ALONE * ALONE.on_weights)  # at which the prior alone has the weight 1
        coef, intercepts = trust * scale * learnt.coef, trust * scale * learnt.intercepts
        spread = learnt.calibration.spread
        probes = learnt.centres / spread if is_labelled.any() else None
        return cls(
            LinearModel.compact(space, space.blend.fold(coef), intercepts, probes),
            scale * reliance.on_weights * learnt.prior_weights,
            learnt.calibration.nearness / spread,
        )

    def state(self) -> dict[str, Any]:
        return fields_of(self)

    @classmethod
    def from_state(cls, state: State, classes: int) -> Adaptation:
        model = LinearModel.from_state(state.part("model"))
        fits = len(model.intercepts) == classes and model.probes.shape[1] in (0, classes)
        state.require(fits, "model", "needs a column for each class")
        is_centred = state.value("is_centred", bool)
        state.require(is_centred or model.scorer, "model", "does not fit the compiled pass")
        return cls(
            model,
            state.array("prior_weights", np.floating, (classes,)),
            state.value("usual_nearness", float),
            is_centred,
        )

    def centred(self, weights: np.ndarray, texts: list[str]) -> np.ndarray:
        """Share each text's total weight out anew, for one that `is_centred`."""
        roots = self.roots(weights)
        scores = self.model.scores(texts) + self.prior_weights * roots
        scores += (roots - scores).mean(axis=1, keepdims=True)
        return in_shares(np.maximum(scores, 0) ** 2) * weights.sum(axis=1, keepdims=True)

    def roots(self, weights: np.ndarray) -> np.ndarray:
        return np.sqrt(in_shares(weights) if self.is_centred else weights)

    @cached_property
    def coef(self) -> np.ndarray:
        return self.model.coef()

    def parts(self, earlier: Parts, weights: np.ndarray, text: str) -> Parts:
        """What each term adds to one text's scores, given the parts of its earlier `weights`."""
        prior = earlier.dividing(self.prior_weights * self.roots(weights)[0])
        return prior.plus(linear_parts(self.model, self.coef, text).centred())


def in_shares(weights: np.ndarray) -> np.ndarray:
    totals = weights.sum(axis=1, keepdims=True)
    return weights / np.where(totals > 0, totals, 1)
