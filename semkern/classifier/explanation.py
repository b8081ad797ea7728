"""Why a classifier gave a text its score: which words, and through what."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Any

import numpy as np

from ..core.arrays import as_csr
from ..core.blocks import run_blocks
from ..core.checks import as_texts, check_count
from ..core.ragged import Ragged
from ..core.sparse import matrix_of, unit_rows
from ..core.state import State, fields_of
from ..kernels.blend import Blend
from ..kernels.linear_model import LinearModel
from ..kernels.space import FeatureSpace
from ..text.counts import text_blocks
from ..text.vocabulary import Batch
from .attribution import Attribution, ClassWeights, values_of
from .contributions import INTERCEPT, LEAST_REASON, Contribution, Explanation, reason

TELLING_TERMS = 500  # for each class: enough to hold a near relative of most words
DESCRIPTION = "description"  # in place of a kernel's name


def telling_terms(
    training: Batch, codes: np.ndarray, n_classes: int, rows: np.ndarray | None = None
) -> Ragged:
    """For each class, the terms with most weight in its texts.

    `codes` has a class or -1, or a row of an indicator matrix, for each of these `rows` of
    `training`, which by default are its first.
    """
    members = (
        np.nonzero(codes) if codes.ndim == 2 else (np.flatnonzero(codes >= 0), codes[codes >= 0])
    )
    texts = members[0] if rows is None else rows[members[0]]
    by_class = matrix_of(Ragged.from_pairs(members[1], texts, n_classes), training.tf.n)
    weights = training.select(training.known, training.is_content, training.tf.columns)
    sums = (by_class @ unit_rows(as_csr(weights), 2)).tocoo()
    order = np.lexsort((-sums.data, sums.row))
    order = order[ranks_within(sums.row[order]) < TELLING_TERMS]
    return Ragged.from_pairs(sums.row[order], sums.col[order], n_classes)


def ranks_within(groups: np.ndarray) -> np.ndarray:
    """0, 1, 2, ... along each run of a sorted array."""
    return np.arange(len(groups)) - np.searchsorted(groups, groups)


@dataclass(frozen=True, eq=False)
class Descriptions:
    """Each class's name or descriptions, and the weight that a text's likeness to them gets."""

    texts: list[list[str]]
    weights: np.ndarray

    def state(self) -> dict[str, Any]:
        return fields_of(self)

    @classmethod
    def from_state(cls, state: State) -> Descriptions:
        texts = state.value("texts", list)
        state.require(all(isinstance(t, str) for t in chain(*texts)), "texts", "must be strings")
        return cls(texts, state.array("weights", np.floating, (len(texts),)))

    def features(self, space: FeatureSpace) -> np.ndarray:
        """For each class, the mean of its texts' dense features."""
        each = space.blend.embed(space.batch(list(chain(*self.texts)))).dense
        sizes = np.array([len(texts) for texts in self.texts])
        members = matrix_of(Ragged.from_sizes(sizes, np.arange(len(each))), len(each))
        return unit_rows(members) @ each

    def caption(self, index: int, label: Any) -> str:
        """What to call them: a name is a description that only respells the label."""
        spellings = {
            "".join(filter(str.isalnum, t.lower())) for t in [*self.texts[index], str(label)]
        }
        return "the class name" if len(spellings) == 1 else "the class description"


@dataclass(frozen=True, eq=False)
class Explainer:
    """Explains a model that has a score for each class, or one that favours the second of two."""

    model: LinearModel
    classes: np.ndarray
    telling_terms: Ragged
    descriptions: Descriptions | None = None

    @property
    def blend(self) -> Blend:
        return self.model.space.blend

    @cached_property
    def weights(self) -> ClassWeights:
        model, n = self.model, len(self.classes)
        is_binary = len(model.intercepts) < n
        rows = np.zeros(n, int) if is_binary else np.arange(n)
        signs = np.array([-1.0, 1.0]) if is_binary else np.ones(n)
        dense = ClassWeights.by_kernel(self.blend, model.dense.T)
        return ClassWeights(dense, rows, signs, (model.sparse, model.scales))

    @cached_property
    def description_weights(self) -> ClassWeights | None:
        """The part of `weights` that is a likeness to the classes' descriptions."""
        if self.descriptions is None or not self.descriptions.weights.any():
            return None
        dense = ClassWeights.by_kernel(self.blend, self.descriptions.features(self.model.space))
        return ClassWeights(dense, np.arange(len(self.classes)), self.descriptions.weights)

    def explain(self, text: str, label: Any = None) -> Explanation:
        if not isinstance(text, str):
            raise ValueError(f"explain takes one text, not {type(text).__name__}")
        scores = self.model.scores(as_texts([text]))[0, self.weights.rows] * self.weights.factors
        index = int(scores.argmax()) if label is None else self.index_of(label)
        rival = int(np.where(np.arange(len(scores)) == index, -np.inf, scores).argmax())
        found = self.attribute([text], np.array([index]))

        # The rest of the score is the intercept, and the rounding of the model's own arithmetic.
        contributions = self.contributions(found, rival)
        rest = float(scores[index]) - sum(part.weight for part in contributions)
        contributions.append(Contribution(INTERCEPT, rest, ""))
        contributions.sort(key=lambda part: -abs(part.weight))

        texts, columns, weights = found.totals()
        sources = self.largest_sources(found, texts, columns, np.sign(weights))
        sides = np.where(weights > 0, index, rival)
        totals = self.described(found, columns, weights, sources, sides)
        return Explanation(
            self.classes.tolist()[index], float(scores[index]), contributions, totals
        )

    def reasons(
        self, texts: Iterable[str], classes: Any, most: int = 5, n_jobs: int | None = None
    ) -> list[list[str]]:
        """`explain(...).reasons(most)` for each text and the class at its index in `classes`."""
        check_count("most", most)
        texts, classes = as_texts(texts), np.asarray(classes, np.int64)
        if classes.shape != (len(texts),) or ((classes < 0) | (classes >= len(self.classes))).any():
            raise ValueError(
                f"classes must hold the index of a class for each of {len(texts)} texts"
            )

        def of_block(rows: list[int]) -> list[list[str]]:
            return self.block_reasons(self.attribute([texts[i] for i in rows], classes[rows]), most)

        blocks = text_blocks(range(len(texts)), lambda row: len(texts[row]))
        threads = n_jobs if self.model.space.vocabulary.counter.analyzer is None else 1
        return list(chain.from_iterable(run_blocks(of_block, blocks, threads)))

    def top_terms(self, label: Any, n: int = 10) -> list[tuple[str, float]]:
        """Of the class's telling terms, those that alone raise its score most, and by how much."""
        check_count("n", n)
        index = self.index_of(label)
        terms = self.model.space.vocabulary.alone(self.telling_terms[index])
        found = Attribution.of(self.blend, self.weights, terms, np.full(terms.tf.n, index))
        gains, names = found.cells.sum(axis=0), found.wording.names
        best = np.argsort(-gains, kind="stable")[:n].tolist()
        return [(names[i], float(gains[i])) for i in best if gains[i] > 0]

    def index_of(self, label: Any) -> int:
        classes = self.classes.tolist()
        if label not in classes:
            raise ValueError(f"no class is called {label!r}; the classes are {classes!r:.200}")
        return classes.index(label)

    def attribute(self, texts: list[str], classes: np.ndarray) -> Attribution:
        return Attribution.of(self.blend, self.weights, self.model.space.batch(texts), classes)

    def block_reasons(self, found: Attribution, most: int) -> list[list[str]]:
        texts, columns, weights = found.totals()
        backing = np.flatnonzero(weights > 0)
        ranks = ranks_within(texts[backing])
        strongest = weights[backing[np.arange(len(backing)) - ranks]]
        shown = backing[(ranks < most) & (weights[backing] >= LEAST_REASON * strongest)]
        texts, columns = texts[shown], columns[shown]

        sources = self.largest_sources(found, texts, columns, np.ones(len(shown)))
        shape = (found.batch.tf.columns, len(self.blend.outline) + 1, len(self.classes))
        keys = np.ravel_multi_index((columns, sources, found.classes[texts]), shape)
        distinct, position = np.unique(keys, return_inverse=True)
        columns, sources, classes = np.unravel_index(distinct, shape)
        names = [found.wording.names[i] for i in columns.tolist()]
        captions = list(map(reason, names, self.ways(found, columns, sources, classes)))
        flat = [captions[i] for i in position.tolist()]
        ends = np.searchsorted(texts, np.arange(found.batch.tf.n + 1)).tolist()
        return [flat[start:stop] for start, stop in pairwise(ends)]

    def by_source(self, found: Attribution, texts: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Sources by terms, for one mention. A source is a piece, or lastly the description."""
        n_classes, scales = len(self.classes), found.scales[:, texts]
        uses, position = np.unique(columns * n_classes + found.classes[texts], return_inverse=True)
        values = found.values[:, np.searchsorted(found.uses, uses)]
        described = np.zeros_like(values)
        if (weights := self.description_weights) is not None:
            described = values_of(self.blend, weights, found.batch, *np.divmod(uses, n_classes))
        described = described[:, position] * scales
        return np.vstack([values[:, position] * scales - described, described.sum(axis=0)])

    def largest_sources(
        self, found: Attribution, texts: np.ndarray, columns: np.ndarray, signs: np.ndarray
    ) -> np.ndarray:
        return (self.by_source(found, texts, columns) * signs).argmax(axis=0)

    def contributions(self, found: Attribution, rival: int) -> list[Contribution]:
        """Those of the terms of one text."""
        tf = found.batch.tf
        parts = self.by_source(found, np.zeros(tf.columns, int), np.arange(tf.columns))
        parts = (parts * np.bincount(tf.indices, tf.data, tf.columns)) @ found.wording.credit
        sources, columns = np.nonzero(parts)
        weights = parts[sources, columns]
        sides = np.where(weights > 0, found.classes[0], rival)
        return self.described(found, columns, weights, sources, sides)

    def described(
        self,
        found: Attribution,
        columns: np.ndarray,
        weights: np.ndarray,
        sources: np.ndarray,
        sides: np.ndarray,
    ) -> list[Contribution]:
        kernels = [*(piece.kernel for piece in self.blend.outline), DESCRIPTION]
        # The description is always that of the class being explained, whichever side it helps.
        sides = np.where(sources == len(kernels) - 1, found.classes[0], sides)
        ways = self.ways(found, columns, sources, sides)
        return [
            Contribution(found.wording.names[column], weight, kernels[source], way)
            for column, weight, source, way in zip(
                columns, weights.tolist(), sources, ways, strict=True
            )
        ]

    def ways(
        self, found: Attribution, columns: np.ndarray, sources: np.ndarray, classes: np.ndarray
    ) -> list[str | None]:
        """Through what each term speaks for its class, by way of its source."""
        ways = np.full(len(columns), None)
        is_described = sources == len(self.blend.outline)
        if self.descriptions is not None:
            captions = {
                c: self.descriptions.caption(c, self.classes[c]) for c in set(classes[is_described])
            }
            ways[is_described] = [captions[c] for c in classes[is_described]]
        # A word of the class's own texts speaks for itself, and so does a negated phrase.
        own = found.batch.known[columns] * np.int64(len(self.classes)) + classes
        is_own = np.isin(own, self.telling_keys) | ~found.batch.is_content[columns]
        for source in np.unique(sources[~is_described & ~is_own]).tolist():
            chosen = np.flatnonzero((sources == source) & ~is_own)
            ways[chosen] = self.relatives(source, found.batch, columns[chosen], classes[chosen])
        return ways.tolist()

    @cached_property
    def telling_keys(self) -> np.ndarray:
        telling = self.telling_terms
        return telling.values.astype(np.int64) * len(self.classes) + telling.rows

    def relatives(
        self, source: int, batch: Batch, columns: np.ndarray, classes: np.ndarray
    ) -> np.ndarray:
        """What one piece's kernel makes of each term, beside its class's telling terms."""
        piece, weights = self.blend.outline[source], self.weights
        terms, term_rows = np.unique(columns, return_inverse=True)
        needed, side = np.unique(classes, return_inverse=True)
        telling = self.telling_terms.take(needed)
        candidates, candidate_rows = np.unique(telling.values, return_inverse=True)
        batches = batch.alone(terms), self.model.space.vocabulary.alone(candidates)
        features, known = (self.blend.unit_features(piece, each) for each in batches)
        own_names, names = (np.array(each.terms.names.take(), object) for each in batches)

        ways = np.full(len(columns), None)
        members = Ragged.from_pairs(side, np.arange(len(side)), len(needed))
        for i, index in enumerate(needed.tolist()):
            rows = candidate_rows[telling.indptr[i] : telling.indptr[i + 1]]
            ways[members[i]] = self.blend.kernels[piece.kernel].through(
                features[term_rows[members[i]]], weights.of(piece, index), known[rows], names[rows]
            )
        ways[ways == own_names[term_rows]] = None
        return ways
