"""A linear model on a blend's features, from raw texts to class scores."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..core._lists import runs_of
from ..core._rows import Rows
from ..core.blocks import fill_blocks
from ..core.ragged import look_up
from ..core.state import State, fields_of
from ..lexicon._speller import Speller
from ..text._scan import PAIR
from ..text.vocabulary import Batch
from ._binding import MOST_KERNELS
from ._rounding import as_bytes
from ._scorer import Scorer
from .space import FeatureSpace
from .terms import TermKernel

BLOCK_WORK = 2**18  # characters: a few milliseconds, which is worth a thread
TEXT_WORK = 64  # what a text costs however short it is, in characters


class Assessment(NamedTuple):
    """A row for each text."""

    scores: np.ndarray
    probed: np.ndarray  # the dense features times the model's `probes`
    recognised: np.ndarray  # the share of the words' tf-idf that training or a table knows


@dataclass(frozen=True, eq=False)
class LinearModel:
    """Weights with a row for each feature of `space`, and a column for each score.

    Sparse feature i has the weights `scales[i] * sparse[i]`, which are one byte each. A model of
    format 1 keeps its float64 weights instead, and with them its results. `probes` are more columns
    on the dense features alone, which only `assess` works out.

    Texts go through one compiled pass in float32, `scorer`, where the model allows it. Otherwise
    they go through `assess_batch`, which says in NumPy what the pass computes.
    """

    space: FeatureSpace
    sparse: np.ndarray
    scales: np.ndarray
    dense: np.ndarray
    intercepts: np.ndarray
    probes: np.ndarray

    @classmethod
    def compact(
        cls,
        space: FeatureSpace,
        weights: np.ndarray,
        intercepts: np.ndarray,
        probes: np.ndarray | None = None,
    ) -> LinearModel:
        """From (features, columns) weights that went through `Blend.fold`."""
        sparse, dense = np.split(weights, [space.blend.sparse_width])
        probes = dense[:, :0] if probes is None else probes
        model = cls(
            space,
            *as_bytes(np.ascontiguousarray(sparse, np.float32)),
            dense.astype(np.float32),
            intercepts.astype(np.float64),
            probes.astype(np.float32),
        )
        _ = model.scorer  # laid out now, so that the first prediction does not wait for it
        return model

    def __reduce__(self) -> tuple[object, ...]:
        return LinearModel, tuple(fields_of(self).values())

    def state(self) -> dict[str, Any]:
        if self.sparse.dtype != np.int8 or np.count_nonzero(self.sparse) > self.sparse.size / 4:
            return fields_of(self)
        # With hundreds of classes nearly all weights are 0, and then one bit each is enough.
        is_nonzero = self.sparse != 0
        packed = {"sparse": self.sparse[is_nonzero], "nonzero": np.packbits(is_nonzero)}
        return fields_of(self) | packed

    @classmethod
    def from_state(cls, state: State) -> LinearModel:
        space = FeatureSpace.from_state(state.part("space"))
        intercepts = state.array("intercepts", np.float64)
        state.require(len(intercepts), "intercepts", "is empty")
        n_sparse = space.blend.sparse_width
        n_dense = space.blend.width - n_sparse
        return cls(
            space,
            read_sparse(state, (n_sparse, len(intercepts))),
            state.array("scales", np.float32, (n_sparse,)),
            state.array("dense", np.floating, (n_dense, len(intercepts))),
            intercepts,
            state.array("probes", np.float32, (n_dense, None)),
        )

    def coef(self, columns: Any = slice(None)) -> np.ndarray:
        """The weights that the scores come from, in float64: all columns, or a list of some."""
        sparse = np.multiply(self.sparse[:, columns], self.scales[:, None], dtype=np.float64)
        return np.vstack([sparse, self.dense[:, columns]])

    def scores(self, texts: list[str], n_jobs: int | None = 1) -> np.ndarray:
        """(texts, columns), for texts that `as_texts` has checked."""
        if self.scorer is None:
            return self.assess(texts, n_jobs).scores
        scores = np.empty((len(texts), len(self.intercepts)))
        fill(self.scorer.fill, texts, n_jobs, scores)
        return scores

    def best(self, texts: list[str], n_jobs: int | None = 1) -> np.ndarray:
        """The column of each text's highest score. With one column: 1 if it is above 0, else 0."""
        if self.scorer is None:
            return for_each_class(self.scores(texts, n_jobs)).argmax(axis=1)
        best = np.empty(len(texts), np.intp)
        fill(self.scorer.fill_best, texts, n_jobs, best)
        return best

    def assess(self, texts: list[str], n_jobs: int | None = 1) -> Assessment:
        """The scores, and what tells how far to trust them."""
        if self.scorer is None:
            blocks = self.space.map_batches(self.assess_batch, texts, n_jobs)
            return Assessment(*map(np.concatenate, zip(*blocks, strict=True)))
        n, columns, probes = len(texts), len(self.intercepts), self.probes.shape[1]
        results = Assessment(np.empty((n, columns)), np.empty((n, probes)), np.empty(n))
        fill(self.scorer.fill, texts, n_jobs, *results)
        return results

    def piece_scales(self, texts: list[str]) -> np.ndarray:
        """(pieces, texts): each piece's `scale`."""
        if self.scorer is None:
            return self.space.blend.scales(self.space.batch(texts))
        factors = np.empty((len(texts), len(self.space.blend.outline)))
        fill(self.scorer.fill_factors, texts, 1, factors)
        return np.ascontiguousarray(factors.T)

    @cached_property
    def scorer(self) -> Scorer | None:
        """The compiled pass, if the weights are compact and every kernel declares its rows."""
        vocabulary, blend = self.space.vocabulary, self.space.blend
        if self.sparse.dtype != np.int8 or vocabulary.counter.analyzer or len(vocabulary.muted):
            return None
        declared = [blend.kernels[piece.kernel].term_rows() for piece in blend.outline]
        readable = [rows for rows in declared if rows and rows.is_readable]
        return Scorer(self, readable) if len(readable) == len(declared) <= MOST_KERNELS else None

    def assess_batch(self, batch: Batch) -> Assessment:
        """`assess` in plain NumPy, for texts that are counted already."""
        scores = np.zeros((batch.tf.n, len(self.intercepts)))
        probed = np.zeros((batch.tf.n, self.probes.shape[1]))
        for piece in self.space.blend.pieces(batch):
            scale = piece.scale[:, None]
            if isinstance(piece.features, Rows):
                own = np.arange(piece.width, dtype=np.int32)
                factors = self.scales[piece.columns].astype(np.float64)
                scaled = piece.features.select(own, factors, piece.width)[0]
                scores += scaled.multiply(self.sparse[piece.columns]) * scale
            else:
                start = piece.columns.start - len(self.sparse)
                scores += piece.features @ self.dense[start : start + piece.width] * scale
                probed += piece.features @ self.probes[start : start + piece.width] * scale
        return Assessment(self.intercepts + scores, probed, self.recognised_share(batch))

    def recognised_share(self, batch: Batch) -> np.ndarray:
        """A word counts if the lexicon has it or it has a weight. A guess counts in part."""
        blend, recognised = self.space.blend, (batch.terms.entries >= 0).astype(np.float64)
        for piece in blend.outline:
            kernel = blend.kernels[piece.kernel]
            if isinstance(kernel, TermKernel):
                features = look_up(kernel.features, batch.known)
                recognised[look_up(self.scales[piece.columns], features, 0) > 0] = 1
            elif (rows := kernel.term_rows()) and isinstance(rows.found_by, Speller):
                indptr, _, weights, _ = rows.found_by.read_all(batch.terms.names)
                first = np.where(np.diff(indptr) > 0, indptr[:-1], -1)
                recognised = np.maximum(recognised, look_up(weights, first, 0))
        idf = batch.idf * (batch.terms.entries != PAIR)
        part, whole = batch.tf.multiply(np.column_stack([idf * recognised, idf])).T
        return part / np.where(whole > 0, whole, 1)


def for_each_class(scores: np.ndarray) -> np.ndarray:
    """A lone score favours the second of two classes."""
    return np.hstack([-scores, scores]) if scores.shape[1] == 1 else scores


def read_sparse(state: State, shape: tuple[int, int]) -> np.ndarray:
    if "nonzero" not in state:
        is_exact = state.value("sparse", np.ndarray).dtype == np.float64
        return state.array("sparse", np.float64 if is_exact else np.int8, shape)
    cells = shape[0] * shape[1]
    sparse = np.unpackbits(state.array("nonzero", np.uint8, ((cells + 7) // 8,)), count=cells)
    places = np.flatnonzero(sparse.view(bool))
    sparse[places] = state.array("sparse", np.int8, places.shape).view(np.uint8)
    return sparse.view(np.int8).reshape(shape)


def fill(run: Callable[..., None], texts: list[str], n_jobs: int | None, *results: Any) -> None:
    """Run the pass in blocks, which threads can share and Ctrl-C can come between."""
    blocks = runs_of(texts, BLOCK_WORK, TEXT_WORK)
    if len(blocks) == 1:
        return run(texts, *results)
    fill_blocks(lambda block: run(texts[block], *(out[block] for out in results)), blocks, n_jobs)
