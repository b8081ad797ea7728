"""Raw texts to features: a fitted vocabulary and blend."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.blocks import Result
from ..core.checks import as_texts
from ..core.state import State
from ..lexicon import Lexicon
from ..text.vocabulary import Batch, Vocabulary
from . import KERNELS
from .base import Training
from .blend import Blend
from .settings import KernelSettings


@dataclass(frozen=True, eq=False)
class FeatureSpace:
    """It holds every table that it needs, and never changes."""

    vocabulary: Vocabulary
    blend: Blend

    @classmethod
    def fit(
        cls,
        lexicon: Lexicon,
        settings: KernelSettings,
        texts: Sequence[str],
        unlabeled: Sequence[str] = (),
        n_jobs: int | None = 1,
    ) -> tuple[FeatureSpace, Batch]:
        """The space, and a batch of `texts` and then `unlabeled`. The idf is of `texts` alone."""
        counter = settings.counter(lexicon.words)
        counts = counter.count_all([*texts, *unlabeled], n_jobs)
        shares = settings.shares(int(counts.indptr[len(texts)]))
        vocabulary = Vocabulary.fit(counter, counts, len(texts), settings.stop_weight(len(texts)))
        training = Training(vocabulary.weigh(counts), counter, lexicon)
        kernels = {name: KERNELS[name].fit(training, settings.options_of(name)) for name in shares}
        return cls(vocabulary, Blend(kernels, shares)), training.batch

    def state(self) -> dict[str, Any]:
        return {"vocabulary": self.vocabulary, "kernels": self.blend}

    @classmethod
    def from_state(cls, state: State) -> FeatureSpace:
        vocabulary = Vocabulary.from_state(state.part("vocabulary"))
        blend = Blend.from_state(state.part("kernels"))
        blend.pieces(vocabulary.last_terms())  # a table that is too short fails now, and not in use
        return cls(vocabulary, blend)

    def held_options(self) -> dict[str, Any]:
        """Each kernel's `held_options`."""
        kernels = self.blend.kernels.values()
        return {name: held for kernel in kernels for name, held in kernel.held_options().items()}

    def batch(self, texts: list[str], n_jobs: int | None = 1) -> Batch:
        return self.vocabulary.weigh(self.vocabulary.counter.count_all(texts, n_jobs))

    def map_batches(
        self, function: Callable[[Batch], Result], texts: Iterable[str], n_jobs: int | None
    ) -> list[Result]:
        """`function` of each block of texts, on threads. No texts give one empty batch."""
        counter, weigh = self.vocabulary.counter, self.vocabulary.weigh
        return list(counter.map_blocks(lambda c: function(weigh(c)), as_texts(texts), n_jobs))

    def feature_names(self) -> np.ndarray:
        """Such as "linear:car" or "graph:17"."""
        terms, names = self.vocabulary.terms.names.take(), list[str]()
        for piece in self.blend.outline:
            own = self.blend.kernels[piece.kernel].feature_names(terms)
            numbers = range(piece.columns.start, piece.columns.stop)
            names += [f"{piece.kernel}:{name}" for name in own or numbers]
        return np.array(names, object)
