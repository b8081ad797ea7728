"""Kernels whose features are the training terms themselves."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.ragged import look_up, number_where
from ..l2.distance import nearest_terms
from ..l2.ordering import Layout, order_terms
from ..l2.pairwise import band_weights, paired_l2_kernel
from ..lexicon import bundled_lexicon
from ..text._scan import PAIR
from ..text.vocabulary import Batch
from .base import Image, Smoothing

REACH = 4  # a new word's pull on its nearest term falls by e over this Jiang-Conrath distance


@dataclass(frozen=True, eq=False)
class Linear(Smoothing):
    """Plain tf-idf. `features` gives each training term's column, or -1."""

    features: np.ndarray
    size: int

    @staticmethod
    def mask(batch: Batch) -> np.ndarray:
        return batch.terms.entries != PAIR

    @classmethod
    def fit(cls, training: Batch, settings: Any) -> Smoothing:
        used = cls.mask(training) & (training.idf > 0)
        return cls(number_where(used), int(used.sum()))

    def apply(self, batch: Batch) -> Image:
        targets = look_up(self.features, batch.known)
        rows, kept, new = batch.tf.select(targets, batch.idf * self.mask(batch), self.size)
        return Image(rows, None, kept + new)

    def feature_names(self, terms: list[str]) -> list[str]:
        return [terms[i] for i in np.argsort(self.features)[len(terms) - self.size :]]


class Pairs(Linear):
    """Neighbouring terms at the start of a text, which tell "not good" from "good"."""

    @staticmethod
    def mask(batch: Batch) -> np.ndarray:
        return batch.terms.entries == PAIR


@dataclass(frozen=True, eq=False)
class L2(Linear):
    """The paper's kernel. Features are positions in the order, which the band then smooths.

    A new word has no position. It counts as if it stood beside its nearest training term, and
    less the further that is: `nearest` and `pull` hold both for each term of the lexicon.
    """

    layout: Layout
    width: float
    decay: float | None
    nearest: np.ndarray
    pull: np.ndarray

    @classmethod
    def fit(cls, training: Batch, settings: Any) -> Smoothing:
        weights = band_weights(settings.width, settings.decay)
        used = cls.mask(training) & (training.idf > 0)
        related = np.flatnonzero(used & training.is_content & (training.terms.entries >= 0))
        order = order_terms(
            training.terms.names.take(related),
            measure=settings.measure,
            ic=settings.ic,
            max_gap=settings.max_gap,
        )
        size = int(used.sum())
        used[related] = False
        features = np.where(used, number_where(used) + len(order), -1).astype(np.int32)
        features[related] = order.positions
        places = Layout.apart(size).places
        places[order.positions] = order.places

        by_position = related[np.argsort(order.positions)]
        nearest, distances = nearest_terms(
            bundled_lexicon(), training.terms.entries[by_position], settings.ic
        )
        pull = weights[1:2].sum() * np.exp(-distances / REACH)
        if settings.max_gap is not None and settings.measure == "jcn":
            pull[distances > settings.max_gap] = 0
        return cls(
            features, size, Layout(places), settings.width, settings.decay, nearest,
            pull.astype(np.float32),
        )  # fmt: skip

    def apply(self, batch: Batch) -> Image:
        own = look_up(self.features, batch.known)
        entries = np.where(batch.is_content, batch.terms.entries, -1)
        targets = np.where(own < 0, look_up(self.nearest, entries), own)
        share = np.where(own < 0, look_up(self.pull, entries, 0).astype(np.float64), 1)
        weights = batch.idf * self.mask(batch)
        rows = batch.tf.select(targets, weights * share, self.size)[0]
        new = batch.tf.select(np.full_like(own, -1), weights * np.sqrt(1 - share**2), 0)[2]
        squares = paired_l2_kernel(
            rows, rows, order=self.layout, width=self.width, decay=self.decay, n_jobs=1
        )
        return Image(rows, None, squares + new)
