"""A fitted classifier: the plain state behind `SemanticSVC`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.ragged import Ragged
from ..core.state import State
from ..kernels.linear_model import LinearModel
from ..kernels.space import FeatureSpace
from .explanation import Explainer, Explanation


@dataclass(frozen=True, eq=False)
class Classifier:
    """A linear model on a feature space. Two classes have one score, which favours the second.

    `coef_` is (scores, features), folded, and in Fortran order so that a feature's weights are
    side by side. `telling_terms` lists each class's weightiest training terms, for explanations.
    """

    space: FeatureSpace
    classes_: np.ndarray
    coef_: np.ndarray
    intercept_: np.ndarray
    multilabel: bool
    always_labelled: bool
    telling_terms: Ragged

    def state(self) -> dict[str, Any]:
        return {
            "space": self.space,
            "classes": self.classes_,
            "coef": self.coef_.T,
            "intercept": self.intercept_,
            "multilabel": self.multilabel,
            "always_labelled": self.always_labelled,
            "telling_terms": self.telling_terms,
        }

    @classmethod
    def from_state(cls, state: State) -> Classifier:
        space, classes = FeatureSpace.from_state(state.part("space")), state.array("classes")
        multilabel = state.value("multilabel", bool)
        scores = 1 if len(classes) == 2 and not multilabel else len(classes)
        telling_terms = state.ragged("telling_terms", len(space.vocabulary.terms.names))
        state.require(len(telling_terms) == len(classes), "telling_terms", "needs a row a class")
        return cls(
            space,
            classes,
            state.array("coef", np.floating, (space.blend.width, scores)).T,
            state.array("intercept", np.floating, (scores,)),
            multilabel,
            state.value("always_labelled", bool),
            telling_terms,
        )

    def class_scores(self, texts: Iterable[str], n_jobs: int | None = None) -> np.ndarray:
        """A score for each text and class, also where there are two."""
        blend, weights = self.space.blend, self.coef_.T
        blocks = self.space.map_batches(lambda batch: blend.scores(batch, weights), texts, n_jobs)
        scores = np.vstack(blocks) + self.intercept_
        return np.hstack([-scores, scores]) if scores.shape[1] == 1 else scores

    def decide(self, scores: np.ndarray) -> np.ndarray:
        """The prediction that follows from `class_scores`."""
        if not self.multilabel:
            return self.classes_[scores.argmax(axis=1)]
        chosen = scores > 0
        chosen[np.arange(len(scores)), scores.argmax(axis=1)] |= self.always_labelled
        return chosen.astype(np.int64)

    def predict(self, texts: Iterable[str], n_jobs: int | None = None) -> np.ndarray:
        return self.decide(self.class_scores(texts, n_jobs))

    def explainer(self) -> Explainer:
        model = LinearModel.exact(self.space, self.coef_.T, self.intercept_)
        return Explainer(model, self.classes_, self.telling_terms)

    def explain(self, text: str, label: Any = None) -> Explanation:
        return self.explainer().explain(text, label)
