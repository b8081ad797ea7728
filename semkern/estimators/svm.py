"""Texts in, labels out."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.base import ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import type_of_target

from ..classifier.explanation import Explanation, telling_terms
from ..classifier.model import Classifier
from ..core.checks import as_strings, check_amount
from ..kernels.blend import Embedding
from ..learning.solver import Solver, self_train, strong_axes
from .base import KernelEstimator, with_kernel_parameters


@with_kernel_parameters
@dataclass(eq=False, repr=False, kw_only=True)
class SemanticSVC(ClassifierMixin, KernelEstimator):
    """A support vector classifier for texts, which knows related words. It needs no tuning.

    It trains on the kernel's explicit features, so time and memory are linear in the text.

    >>> model = SemanticSVC().fit(["my car broke down", "a ripe pear"], ["motoring", "food"])
    >>> model.predict(["the automobile", "an apple"]).tolist()
    ['motoring', 'food']

    Parameters
    ----------
    {parameters}
    C : the penalty for training errors.
    class_weight : None, "balanced", or a dict by class (by column, for an indicator matrix).
    """

    C: float = 2.0
    class_weight: str | Mapping[Any, float] | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def fit(
        self,
        X: Iterable[str],
        y: Any,
        sample_weight: Any = None,
        unlabeled: Iterable[str] | None = None,
    ) -> SemanticSVC:
        """Learn from texts and `y`: their labels, or an indicator matrix for several labels a text.

        `unlabeled` texts of the same kind teach it which words go together, and it trains on its
        surest guesses for them. A text with a sample weight of 0 is left out altogether.
        """
        check_amount("C", self.C, zero=False)
        if not (self.class_weight in (None, "balanced") or isinstance(self.class_weight, Mapping)):
            raise ValueError(
                f'class_weight must be None, "balanced" or a dict, not {self.class_weight!r}'
            )
        texts, y, weights = checked_examples(as_strings(X), y, sample_weight)
        extra = [] if unlabeled is None else as_strings(unlabeled, "unlabeled")
        multilabel = y.ndim == 2
        classes, codes = (
            (np.arange(y.shape[1]), y) if multilabel else np.unique(y, return_inverse=True)
        )
        if len(classes) < 2:
            raise ValueError(
                f"training needs at least two classes, but y has only {classes.tolist()}"
            )

        space, batch = self._fit_space(texts, extra)
        embedding = space.blend.embed(batch, dtype=np.float64)
        axes = strong_axes(embedding.dense) if self.kernel == "blend" else None
        if axes is not None:
            embedding = Embedding(embedding.sparse, embedding.dense @ axes)
        features = embedding.joined()
        del embedding
        if multilabel:
            labelled = features[: len(y)] if extra else features
            model = Solver(self.C, self.class_weight, self.n_jobs).multilabel(labelled, y, weights)
        else:
            by_class = compute_class_weight(self.class_weight, classes=classes, y=y)
            model = self_train(Solver(self.C, by_class, self.n_jobs), features, codes, weights)
        # Fold the band and the axes into the weights, so that predicting needs neither.
        if axes is not None:
            sparse, dense, intercept = np.split(model, [-1 - axes.shape[1], -1])
            model = np.vstack([sparse, axes @ dense, intercept])

        self.model_ = Classifier(
            space,
            classes,
            space.blend.fold(np.ascontiguousarray(model[:-1])).T,
            model[-1].copy(),
            multilabel,
            not multilabel or bool(y.any(axis=1).all()),
            telling_terms(batch, codes, len(classes)),
        )
        return self

    @property
    def classes_(self) -> np.ndarray:
        return self._fitted().classes_

    @property
    def coef_(self) -> np.ndarray:
        return self._fitted().coef_

    @property
    def intercept_(self) -> np.ndarray:
        return self._fitted().intercept_

    def decision_function(self, X: Iterable[str]) -> np.ndarray:
        """A score for each text and class; for two classes, one score that favours the second."""
        scores = self._fitted().class_scores(X, self.n_jobs)
        return scores[:, 1] if len(self.intercept_) == 1 else scores

    def predict(self, X: Iterable[str]) -> np.ndarray:
        """Labels, or an indicator matrix of the scores above 0.

        If every training text had a label, every text gets at least its best one.
        """
        return self._fitted().predict(X, self.n_jobs)

    def explain(self, text: str, label: Any = None) -> Explanation:
        """Which words gave `text` its score for `label`, by default the best, and through what."""
        return self._fitted().explain(text, label)


def checked_examples(
    texts: list[str], y: Any, sample_weight: Any
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Texts, labels (1-D, or a boolean matrix) and weights, less the rows of weight 0."""
    if y is None or isinstance(y, str):
        raise ValueError(f"y must hold a label for each text, not {y!r}")
    rows = y.toarray() if sp.issparse(y) else y if hasattr(y, "shape") else list(y)
    if (
        isinstance(rows, list)
        and len({len(r) for r in rows if isinstance(r, list | tuple | set)}) > 1
    ):
        raise ValueError(
            "for several labels a text, pass an indicator matrix: see MultiLabelBinarizer"
        )
    labels = np.asarray(rows)
    labels = labels[:, 0] if labels.shape[1:] == (1,) else labels
    weights = (
        np.ones(len(texts)) if sample_weight is None else np.asarray(sample_weight, np.float64)
    )
    if len(labels) != len(texts) or weights.shape != (len(texts),):
        raise ValueError(
            f"there are {len(texts)} texts, {len(labels)} labels and {weights.size} weights"
        )
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError("sample weights must be finite and not negative")
    if labels.ndim == 1:
        for row, label in enumerate(rows if isinstance(rows, list) else labels.tolist()):
            if label is None or str(label) == "<NA>" or label != label:
                raise ValueError(f"row {row} has no label; pass such texts as `unlabeled`")
        if labels.dtype == object and not all(isinstance(label, str) for label in labels):
            labels = np.array(labels.tolist())
        if labels.dtype.kind == "f" and type_of_target(labels) == "continuous":
            raise ValueError("y holds fractions, not class labels")
    elif labels.ndim == 2 and labels.dtype.kind in "biuf" and np.isin(labels, (0, 1)).all():
        labels = labels.astype(bool)
    else:
        raise ValueError(
            "for several labels a text, pass a matrix of 0 and 1: see MultiLabelBinarizer"
        )
    kept = np.flatnonzero(weights)
    return [texts[i] for i in kept.tolist()], labels[kept], weights[kept]
