"""A fitted classifier: the plain state behind `SemanticSVC`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, get_args

import numpy as np

from ..core.checks import as_texts
from ..core.ragged import Ragged
from ..core.state import State, fields_of
from ..kernels.linear_model import Assessment, LinearModel, for_each_class
from ..kernels.space import FeatureSpace
from ..learning.calibration import Calibration, decide
from .examples import Form
from .explanation import Descriptions, Explainer

# A text with no word that the model knows may still be all misspellings. It counts as evidence if
# it comes this near to a class, which gibberish does not.
TELLING_NEARNESS = 0.3


class Answers(NamedTuple):
    """A row for each text. `best` and `runner_up` are indices into the classes."""

    scores: np.ndarray
    probabilities: np.ndarray
    confidence: np.ndarray  # the chance that the prediction is right
    belonging: np.ndarray  # the chance that the text is in any class
    standing: np.ndarray  # how near it is to its best class, in spreads above a usual member
    best: np.ndarray
    runner_up: np.ndarray
    chosen: np.ndarray  # the prediction, as an indicator matrix
    has_evidence: np.ndarray  # False for an empty text, or gibberish


@dataclass(frozen=True, eq=False)
class Classifier:
    """A linear model on a feature space. Two classes have one score, which favours the second.

    `at_least_one` gives every text its best label, also where it may have several or none.
    `telling_terms` and `descriptions` serve only to explain.
    """

    linear: LinearModel
    classes: np.ndarray
    form: Form
    at_least_one: bool
    calibration: Calibration
    telling_terms: Ragged
    descriptions: Descriptions | None

    def state(self) -> dict[str, Any]:
        return fields_of(self)

    @classmethod
    def from_state(cls, state: State) -> Classifier:
        linear, classes = LinearModel.from_state(state.part("linear")), state.array("classes")
        form, n = state.value("form", str), len(classes)
        state.require(form in get_args(Form), "form", "is unknown")
        scores = 1 if n == 2 and form == "single" else n
        fits = n > 1 and len(linear.intercepts) == scores and linear.probes.shape[1] in (0, n)
        state.require(fits, "classes", "do not fit the weights")
        telling_terms = state.ragged("telling_terms", len(linear.space.vocabulary.terms.names))
        state.require(len(telling_terms) == n, "telling_terms", "needs a row a class")
        descriptions = None
        if "descriptions" in state:
            descriptions = Descriptions.from_state(state.part("descriptions"))
            state.require(len(descriptions.texts) == n, "descriptions", "needs a row a class")
        at_least_one = state.value("at_least_one", bool)
        calibration = Calibration.from_state(state.part("calibration"))
        return cls(linear, classes, form, at_least_one, calibration, telling_terms, descriptions)

    @property
    def space(self) -> FeatureSpace:
        return self.linear.space

    @property
    def multilabel(self) -> bool:
        return self.form != "single"

    @cached_property
    def explainer(self) -> Explainer:
        return Explainer(self.linear, self.classes, self.telling_terms, self.descriptions)

    def predict(self, texts: Iterable[str], n_jobs: int | None = None) -> Any:
        """Labels in the form in which they were given."""
        if self.form == "single":
            return self.classes.take(self.linear.best(as_texts(texts), n_jobs))
        chosen = decide(self.linear.scores(as_texts(texts), n_jobs), True, self.at_least_one)
        if self.form == "matrix":
            return chosen.astype(np.int64)
        return [self.classes[row].tolist() for row in chosen]

    def probabilities(self, texts: Iterable[str], n_jobs: int | None = None) -> np.ndarray:
        """Those of `answers`, without the work on the rest."""
        scores = for_each_class(self.linear.scores(as_texts(texts), n_jobs))
        return self.calibration.probabilities(scores, self.multilabel)

    def answers(self, texts: Iterable[str], n_jobs: int | None = None) -> Answers:
        """The predictions, and all that there is to know about how sure they are."""
        return self.answers_from(self.assess(as_texts(texts), n_jobs))

    def assess(self, texts: list[str], n_jobs: int | None) -> Assessment:
        """With a score for each class, also where there are two."""
        found = self.linear.assess(texts, n_jobs)
        return found._replace(scores=for_each_class(found.scores))

    def answers_from(self, assessment: Assessment) -> Answers:
        scores, to_classes, recognised = assessment
        rows, best = np.arange(len(scores)), scores.argmax(axis=1)
        nearness = to_classes[rows, best] if to_classes.shape[1] else np.zeros(len(rows))
        chosen = decide(scores, self.multilabel, self.at_least_one)
        has_evidence = (recognised > 0) | (nearness > TELLING_NEARNESS)
        chances = self.calibration.chances(scores, nearness, chosen, self.multilabel)
        is_taken = chosen | (np.arange(len(self.classes)) == best[:, None])
        return Answers(
            scores,
            chances.probabilities,
            chances.confidence * has_evidence,
            chances.belonging * has_evidence,
            chances.standing,
            best,
            np.where(is_taken, -np.inf, scores).argmax(axis=1),
            chosen,
            has_evidence,
        )
