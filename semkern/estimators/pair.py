"""Two texts as the L2 kernel sees them: functions on the line of terms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from ..kernels import PLOTTED_KERNEL
from ..l2.band import Layout
from ..l2.pairwise import l2_kernel
from ..l2.term_order import TermOrder
from ..lexicon import bundled_lexicon
from ..text.counts import TermCounter

APART = 3.5  # bumps exp(-decay x²) that are this / sqrt(decay) apart overlap by 0.2%
POINTS = 100  # at which the functions are worked out, over the distance that parts two bumps


class TextPair(NamedTuple):
    """`weights` has a row for each text, of norm 1 under the kernel, and a column for each name."""

    weights: np.ndarray
    names: Sequence[str]
    layout: Layout
    width: float
    decay: float | None

    @classmethod
    def fitted(cls, texts: list[str], spacing: str, width: float, decay: float | None) -> TextPair:
        """The first two texts, as `SemanticKernel("l2")` weighs them when fitted to all."""
        from .transformers import SemanticKernel

        kernel = SemanticKernel(PLOTTED_KERNEL, spacing=spacing, width=width, decay=decay)
        model = kernel.fit(texts).model_
        names = [name.removeprefix(f"{PLOTTED_KERNEL}:") for name in model.space.feature_names()]
        return cls(model.embedding.sparse[:2].toarray(), names, *model.band)

    @classmethod
    def counted(
        cls, texts: list[str], order: TermOrder, width: float, decay: float | None
    ) -> TextPair:
        counts, found = TermCounter(bundled_lexicon().words).count(texts)
        by_name = dict(zip(found.names.take(), counts.toarray().T, strict=True))
        names = [order.terms[position] for position in order.positions]
        weights = np.array([by_name.get(name, (0, 0)) for name in names], float).reshape(-1, 2).T
        pair = cls(weights, names, order, width, decay)
        norms = np.sqrt(pair.products(weights, weights).diagonal())
        return pair._replace(weights=weights / np.where(norms > 0, norms, 1)[:, None])

    def products(self, X: Any, Y: Any) -> np.ndarray:
        return l2_kernel(X, Y, order=self.layout, width=self.width, decay=self.decay)

    def kernel(self) -> float:
        return float(self.products(self.weights, self.weights)[0, 1])

    def one_term_texts(self, columns: np.ndarray) -> sp.csr_array:
        return sp.eye_array(len(self.names), format="csr")[columns]

    def main_columns(self, most: int) -> np.ndarray:
        """The texts' terms from left to right; of more than `most`, those that add most."""
        if not len(used := np.flatnonzero(self.weights.any(axis=0))):
            raise ValueError("neither text has a term to draw")
        weights = self.weights[:, used]
        added = (weights * self.products(self.weights[::-1], self.one_term_texts(used))).sum(axis=0)
        best = used[np.lexsort([-weights.sum(axis=0), -added])[:most]]
        return best[np.argsort(self.layout.places[best, 0])]

    def functions(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Where these terms are drawn, a grid around them, and each text's function on it.

        Each term is a bump of norm 1. Stretches of the line where no bump reaches are left out.
        """
        heights, decay = self.weights[:, columns], self.width if self.decay is None else self.decay
        apart = min(self.width, APART / np.sqrt(decay)) if decay else self.width
        positions, stretches, _ = self.layout.places[columns].T
        steps = np.where(np.diff(stretches) == 0, np.minimum(np.diff(positions), apart), apart)
        if self.layout.similarities is not None:
            # No bump has these overlaps. Their matrix's square root mixes the heights to the same
            # effect, and the bumps are then drawn apart.
            alone = self.one_term_texts(columns)
            values, vectors = np.linalg.eigh(self.products(alone, alone))
            heights = heights @ vectors * np.sqrt(values.clip(0)) @ vectors.T
            steps[:] = apart
        centres, step = np.cumsum([0, *steps]), apart / POINTS
        x = np.arange(-(apart + step) / 2, centres[-1] + apart / 2 + step, step)
        offsets = x - centres[:, None]
        bumps = np.exp(-decay * offsets**2) * (abs(offsets) < self.width / 2)
        bumps /= np.sqrt(step * (bumps**2).sum(axis=1, keepdims=True))
        return centres, x, heights @ bumps
