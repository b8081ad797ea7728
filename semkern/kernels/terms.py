"""Kernels whose features are the training terms themselves."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.ragged import look_up, number_where
from ..core.state import State
from ..text._scan import PAIR
from ..text.vocabulary import Batch
from .base import Image, Kernel, Training
from .term_rows import TermKind, TermRows


@dataclass(frozen=True, eq=False)
class TermKernel(Kernel):
    """`features` gives each training term's feature, of which there are `size`, or -1."""

    features: np.ndarray
    size: int

    @staticmethod
    def mask(batch: Batch) -> np.ndarray:
        """The columns that this kernel reads."""
        return batch.terms.entries != PAIR

    def feature_names(self, terms: list[str]) -> list[str]:
        left_out = len(terms) - self.size
        return [terms[i] for i in np.argsort(self.features)[left_out:]]


class Linear(TermKernel):
    """Plain tf-idf."""

    relates_terms = False

    @classmethod
    def fit(cls, training: Training, options: Any) -> Kernel:
        used = cls.mask(training.batch) & (training.batch.idf > 0)
        return cls(number_where(used), int(used.sum()))

    @classmethod
    def from_state(cls, state: State) -> Kernel:
        size = state.value("size", int)
        return cls(state.indices("features", size), size)

    def apply(self, batch: Batch) -> Image:
        targets = look_up(self.features, batch.known)
        rows, kept, new = batch.tf.select(targets, batch.idf * self.mask(batch), self.size)
        return Image(rows, None, kept + new)

    def term_rows(self) -> TermRows:
        return TermRows(None, "known", self.features, reads=TermKind.CONTENT | TermKind.STOP_WORD)


class Pairs(Linear):
    """Neighbouring terms at the start of a text, which tell "not good" from "good"."""

    counts_pairs = True
    counts_stop_words = True

    @staticmethod
    def mask(batch: Batch) -> np.ndarray:
        return batch.terms.entries == PAIR

    def term_rows(self) -> TermRows:
        return TermRows(None, "known", self.features, reads=TermKind.PAIR)
