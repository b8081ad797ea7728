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

from ..classifier.explanation import Explanation, explain, telling_terms
from ..core.checks import as_strings, check_amount
from ..core.ragged import Ragged
from ..kernels.blend import Embedding, split_weights
from ..learning.solver import Solver, both_sides, self_train, strong_axes
from ..text.vocabulary import Batch
from .base import KernelEstimator, with_kernel_parameters


@with_kernel_parameters
@dataclass(eq=False, repr=False, kw_only=True)
class SemanticSVC(ClassifierMixin, KernelEstimator):
    """A support vector classifier for texts, which knows related words. It needs no tuning.

    It trains on the kernel's explicit features, so time and memory are linear in the text.

    >>> model = SemanticSVC().fit(["my car broke down", "a ripe pear"], ["motoring", "food"])
    >>> model.predict(["the automobile", "an apple"]).tolist()
    ['motoring', 'food']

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

        batch = self._fit_kernels(texts, extra)
        embedding = self.blend_.embed(batch)
        factor = self.blend_.factor(embedding.sparse.shape[1])
        axes = strong_axes(embedding.dense) if self.kernel == "blend" else None
        if axes is not None:
            embedding = Embedding(embedding.sparse, embedding.dense @ axes)
        features = self.blend_.features(embedding, factor)
        del embedding
        if multilabel:
            labelled = features[: len(y)] if extra else features
            model = Solver(self.C, self.class_weight, self.n_jobs).multilabel(labelled, y, weights)
        else:
            by_class = compute_class_weight(self.class_weight, classes=classes, y=y)
            model = self_train(Solver(self.C, by_class, self.n_jobs), features, codes, weights)
        # Fold the band and the axes into the weights, so that predicting needs neither.
        if factor is not None:
            model[: factor.shape[0]] = factor @ model[: factor.shape[0]]
        if axes is not None:
            sparse, dense, intercept = np.split(model, [-1 - axes.shape[1], -1])
            model = np.vstack([sparse, axes @ dense, intercept])

        self.classes_: np.ndarray = classes
        self.weights_: np.ndarray = np.ascontiguousarray(model[:-1])
        self.intercept_: np.ndarray = model[-1].copy()
        self.multilabel_: bool = multilabel
        self.always_labelled_: bool = not multilabel or bool(y.any(axis=1).all())
        self.telling_terms_: Ragged = telling_terms(batch, codes, len(classes))
        return self

    def _scores(self, batch: Batch) -> np.ndarray:
        pieces = self.blend_.pieces(batch)
        return self.intercept_ + sum(
            piece.times(weights) * piece.scale[:, None]
            for piece, weights in zip(pieces, split_weights(pieces, self.weights_), strict=True)
        )

    def class_scores(self, X: Iterable[str]) -> np.ndarray:
        """`decision_function`, with a column for each class even where there are two."""
        return both_sides(np.vstack(self._map_batches(self._scores, X)))

    def decision_function(self, X: Iterable[str]) -> np.ndarray:
        """A score for each text and class; for two classes, one score that favours the second."""
        scores = self.class_scores(X)
        return scores[:, 1] if len(self.intercept_) == 1 else scores

    def decide(self, scores: np.ndarray) -> np.ndarray:
        """The prediction that follows from `class_scores`."""
        if not self.multilabel_:
            return self.classes_[scores.argmax(axis=1)]
        chosen = scores > 0
        chosen[np.arange(len(scores)), scores.argmax(axis=1)] |= self.always_labelled_
        return chosen.astype(np.int64)

    def predict(self, X: Iterable[str]) -> np.ndarray:
        """Labels, or an indicator matrix of the scores above 0.

        If every training text had a label, every text gets at least its best one.
        """
        return self.decide(self.class_scores(X))

    def explain(self, text: str, label: Any = None) -> Explanation:
        """Which words gave `text` its score for `label`, by default the best, and through what."""
        if not isinstance(text, str):
            raise ValueError(f"explain takes one text, not {type(text).__name__}")
        scores, classes = self.class_scores([text])[0], self.classes_.tolist()
        if label is not None and label not in classes:
            raise ValueError(f"no class is called {label!r}; the classes are {classes!r:.200}")
        index = int(scores.argmax()) if label is None else classes.index(label)
        rival = int(np.where(np.arange(len(scores)) == index, -np.inf, scores).argmax())
        column, sign = (0, 2 * index - 1) if len(self.intercept_) == 1 else (index, 1)
        contributions = explain(
            self._map_batches(lambda batch: batch, [text])[0],
            self.blend_,
            sign * self.weights_[:, [column]],
            sign * self.intercept_[column],
            *(self.vocabulary_.alone(self.telling_terms_[i]) for i in (index, rival)),
        )
        return Explanation(classes[index], float(scores[index]), contributions)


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
