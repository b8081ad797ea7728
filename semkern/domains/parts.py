"""What each term of one text adds to each class, for explanations."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..classifier.attribution import Wording
from ..kernels.linear_model import LinearModel

NO_WORD = "(no single word)"


class Parts(NamedTuple):
    """`values` is terms by classes."""

    terms: list[str]
    values: np.ndarray

    def plus(self, other: Parts) -> Parts:
        row = {term: i for i, term in enumerate(dict.fromkeys([*self.terms, *other.terms]))}
        values = np.zeros((len(row), self.values.shape[1]))
        for terms, own in self, other:
            np.add.at(values, [row[term] for term in terms], own)
        return Parts(list(row), values)

    def centred(self) -> Parts:
        """What a term adds to every class alike decides nothing."""
        if self.values.shape[1] == 1:
            return self
        return Parts(self.terms, self.values - self.values.mean(axis=1, keepdims=True))

    def dividing(self, totals: np.ndarray) -> Parts:
        """Each class's total, divided among the terms that speak for it, by how much they do."""
        backing = np.maximum(self.values, 0)
        sums = backing.sum(axis=0)
        divided = Parts(self.terms, totals * backing / np.where(sums > 0, sums, 1))
        return divided.plus(Parts([NO_WORD], np.where(sums > 0, 0, totals)[None]))

    def largest(self, column: int, most: int | None) -> list[tuple[str, float]]:
        values = self.values[:, column]
        best = np.argsort(-values, kind="stable")[:most].tolist()
        return [(self.terms[i], float(values[i])) for i in best if values[i] > 0]


def linear_parts(model: LinearModel, coef: np.ndarray, text: str) -> Parts:
    """By the columns of the model's `coef()`. Function words show only in a text of no others."""
    blend, batch = model.space.blend, model.space.batch([text])
    each_term = batch.alone(np.arange(batch.tf.columns))
    values = np.zeros((batch.tf.columns, coef.shape[1]))
    for whole, piece in zip(blend.pieces(batch), blend.pieces(each_term), strict=True):
        values += piece.times(coef) * whole.scale[0]
    values *= np.asarray(batch.tf.data)[:, None]  # one text has its columns in order
    wording = Wording.of(batch)
    shown = np.flatnonzero(wording.is_shown if wording.is_shown.any() else batch.terms.entries >= 0)
    return Parts(wording.captions(shown), (wording.credit.T @ values)[shown])
