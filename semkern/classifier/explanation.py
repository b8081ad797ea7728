"""Why a classifier gave a text its score: which words, and through what."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from ..core._lists import runs_of
from ..core.arrays import as_csr
from ..core.blocks import run_blocks
from ..core.checks import as_texts, check_count
from ..core.ragged import Ragged
from ..core.sparse import matrix_of, unit_rows
from ..core.state import State, fields_of
from ..kernels.blend import Blend
from ..kernels.linear_model import LinearModel
from ..kernels.space import FeatureSpace
from ..learning.selection import best_of_each
from ..text.counts import BLOCK_LENGTH
from ..text.vocabulary import Batch
from .attribution import Attribution, ClassWeights
from .contributions import (
    INTERCEPT,
    LEAST_REASON,
    Contribution,
    Explanation,
    is_phrase,
    reason,
    without_echoes,
)
from .descriptions import contrasted

TELLING_TERMS = 500  # for each class: enough to hold a near relative of most words
TEXT_WORK = 256  # in characters. Blocks are large, as their texts share the work on each term
DESCRIPTION = "description"  # in place of a kernel's name


def telling_terms(
    training: Batch, codes: np.ndarray, n_classes: int, rows: np.ndarray | None = None
) -> Ragged:
    """For each class, the terms with most weight in its texts.

    `codes` has a class or -1, or a row of an indicator matrix, for each of these `rows` of
    `training`, which by default are its first.
    """
    if codes.ndim == 2:
        texts, classes = np.nonzero(codes)
    else:
        texts, classes = np.flatnonzero(codes >= 0), codes[codes >= 0]
    members = Ragged.from_pairs(classes, texts if rows is None else rows[texts], n_classes)
    tf, idf = training.tf, training.idf * training.is_content
    weights, squares, _ = tf.select(training.known, idf, tf.columns)
    weights.scale = np.where(squares > 0, squares, np.inf) ** -0.5
    sums = (matrix_of(members, tf.n) @ as_csr(weights)).tocoo()
    best = best_of_each(sums.row, sums.data, TELLING_TERMS)
    return Ragged.from_pairs(sums.row[best], sums.col[best], n_classes)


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


def caption(label: Any, descriptions: list[str]) -> str:
    """What to call a class's descriptions. A name is one that only respells the label."""
    letters = {"".join(filter(str.isalnum, text.lower())) for text in [*descriptions, str(label)]}
    return "the class name" if len(letters) == 1 else "the class description"


class Relatives(NamedTuple):
    """The terms that a word can be explained through: each class's telling terms."""

    rows: Ragged  # for each class
    names: np.ndarray
    features: dict[int, Any]  # for each piece of the blend that relates terms

    def of(self, source: int, index: int) -> tuple[Any, np.ndarray]:
        return self.features[source][self.rows[index]], self.names[self.rows[index]]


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
    def description_weights(self) -> ClassWeights:
        """The part of `weights` that is a likeness to the classes' descriptions."""
        rows = np.arange(len(self.classes))
        if self.descriptions is None or not self.descriptions.weights.any():
            return ClassWeights({}, rows, np.zeros(len(rows)))
        means = self.descriptions.features(self.model.space)
        dense = ClassWeights.by_kernel(self.blend, contrasted(means))
        return ClassWeights(dense, rows, self.descriptions.weights)

    def explain(self, text: str, label: Any = None) -> Explanation:
        if not isinstance(text, str):
            raise ValueError(f"explain takes one text, not {type(text).__name__}")
        scores = self.model.scores(as_texts([text]))[0, self.weights.rows] * self.weights.factors
        index = int(scores.argmax()) if label is None else self.index_of(label)
        rival = int(np.where(np.arange(len(scores)) == index, -np.inf, scores).argmax())
        found = self.attribute([text], np.array([index]))

        # Each term's parts, and then each term's total, are put into words together.
        parts, (texts, shown, sums) = found.parts_of_one_text(), found.totals()
        sources, columns = np.nonzero(parts)
        largest = (found.by_source(texts, shown) * np.sign(sums)).argmax(axis=0)
        weights = np.append(parts[sources, columns], sums)
        worded = self.contributions(
            found, np.append(columns, shown), weights, np.append(sources, largest), rival
        )
        contributions, totals = worded[: len(columns)], worded[len(columns) :]

        # The rest of the score is the intercept, and the rounding of the model's own arithmetic.
        score = float(scores[index])
        contributions.append(Contribution(INTERCEPT, float(score - parts.sum()), ""))
        label = self.classes.tolist()[index]
        return Explanation(label, score, largest_first(contributions), largest_first(totals))

    def reasons(
        self, texts: Iterable[str], classes: Any, most: int = 5, n_jobs: int | None = None
    ) -> list[list[str]]:
        """`explain(...).reasons(most)` for each text and the class at its index in `classes`."""
        check_count("most", most)
        texts, classes = as_texts(texts), np.asarray(classes, np.int64)
        if classes.shape != (len(texts),) or ((classes < 0) | (classes >= len(self.classes))).any():
            raise ValueError("classes must hold the index of a class for each text")

        def of_block(rows: slice) -> list[list[str]]:
            return self.block_reasons(self.attribute(texts[rows], classes[rows]), most)

        blocks = runs_of(texts, BLOCK_LENGTH, TEXT_WORK)
        threads = n_jobs if self.model.space.vocabulary.counter.analyzer is None else 1
        return list(chain.from_iterable(run_blocks(of_block, blocks, threads)))

    def top_terms(self, label: Any, n: int = 10) -> list[tuple[str, float]]:
        """Of the class's telling terms, those that alone raise its score most, and by how much."""
        check_count("n", n)
        index = self.index_of(label)
        terms = self.model.space.vocabulary.alone(self.telling_terms[index])
        found = self.attribute_batch(terms, self.blend.scales(terms), np.full(terms.tf.n, index))
        best = np.argsort(-found.cells, kind="stable")[:n]
        best = best[found.cells[best] > 0]
        return list(zip(found.wording.captions(best), found.cells[best].tolist(), strict=True))

    def index_of(self, label: Any) -> int:
        if label not in (classes := list(self.classes)):
            known = self.classes.tolist()
            raise ValueError(f"no class is called {label!r}; the classes are {known!r:.200}")
        return classes.index(label)

    def attribute(self, texts: list[str], classes: np.ndarray) -> Attribution:
        """For one block of texts."""
        vocabulary = self.model.space.vocabulary
        batch = vocabulary.weigh(vocabulary.counter.count_block(texts))
        return self.attribute_batch(batch, self.model.piece_scales(texts), classes)

    def attribute_batch(self, batch: Batch, scales: np.ndarray, classes: np.ndarray) -> Attribution:
        weights = self.weights, self.description_weights
        return Attribution.of(self.blend, *weights, batch, scales, classes)

    def block_reasons(self, found: Attribution, most: int) -> list[list[str]]:
        texts, columns, weights = found.totals()
        strongest = np.zeros(found.batch.tf.n)
        np.maximum.at(strongest, texts, weights)
        strong = np.flatnonzero((weights > 0) & (weights >= LEAST_REASON * strongest[texts]))
        shown = strong[best_of_each(texts[strong], weights[strong], most)]
        texts, columns = texts[shown], columns[shown]

        # Each distinct term, source and class is put into words once.
        sources = found.by_source(texts, columns).argmax(axis=0)
        shape = (found.batch.tf.columns, len(self.blend.outline) + 1, len(self.classes))
        keys = np.ravel_multi_index((columns, sources, found.classes[texts]), shape)
        distinct, position = np.unique(keys, return_inverse=True)
        columns, sources, classes = np.unravel_index(distinct, shape)
        names = found.wording.captions(columns)
        captions = list(map(reason, names, self.ways(found.batch, columns, sources, classes)))
        flat = [captions[i] for i in position.tolist()]
        ends = np.searchsorted(texts, np.arange(found.batch.tf.n + 1)).tolist()
        reasons = [flat[start:stop] for start, stop in pairwise(ends)]

        are_phrases = np.fromiter(map(is_phrase, names), bool)[position]
        for text in np.unique(texts[are_phrases]).tolist():
            terms = [names[i] for i in position[ends[text] : ends[text + 1]].tolist()]
            reasons[text] = without_echoes(terms, reasons[text])
        return reasons

    def contributions(
        self,
        found: Attribution,
        columns: np.ndarray,
        weights: np.ndarray,
        sources: np.ndarray,
        rival: int,
    ) -> list[Contribution]:
        """For one text. What counts against its class is traced to the rival's terms."""
        kernels = [*(piece.kernel for piece in self.blend.outline), DESCRIPTION]
        is_own_side = (weights > 0) | (sources == len(self.blend.outline))
        sides = np.where(is_own_side, found.classes[0], rival)
        names = found.wording.captions(columns)
        ways = self.ways(found.batch, columns, sources, sides)
        return list(map(Contribution, names, weights.tolist(), [kernels[i] for i in sources], ways))

    def ways(
        self, batch: Batch, columns: np.ndarray, sources: np.ndarray, classes: np.ndarray
    ) -> list[str | None]:
        """Through what each term speaks for its class, by way of its source."""
        ways = np.full(len(columns), None)
        is_described = sources == len(self.blend.outline)
        ways[is_described] = self.description_captions[classes[is_described]]
        # A word of the class's own texts speaks for itself, and so does a negated phrase.
        keys = batch.known[columns].astype(np.int64) * len(self.classes) + classes
        is_telling = self.telling_keys[np.searchsorted(self.telling_keys, keys)] == keys
        is_own = is_telling | ~batch.is_content[columns]
        for source, piece in enumerate(self.blend.outline):
            chosen = np.flatnonzero((sources == source) & ~is_own)
            if len(chosen) and self.blend.kernels[piece.kernel].relates_terms:
                ways[chosen] = self.relatives(source, batch, columns[chosen], classes[chosen])
        return ways.tolist()

    @cached_property
    def description_captions(self) -> np.ndarray:
        if self.descriptions is None:
            return np.full(len(self.classes), None)
        return np.array(list(map(caption, self.classes, self.descriptions.texts)), object)

    @cached_property
    def telling_keys(self) -> np.ndarray:
        """Sorted, as term * the number of classes + class, and closed by a key above any other."""
        telling = self.telling_terms
        keys = telling.values.astype(np.int64) * len(self.classes) + telling.rows
        return np.append(np.sort(keys), np.iinfo(np.int64).max)

    def relatives(
        self, source: int, batch: Batch, columns: np.ndarray, classes: np.ndarray
    ) -> np.ndarray:
        """What one piece's kernel makes of each term, beside its class's telling terms."""
        piece = self.blend.outline[source]
        terms, term_rows = np.unique(columns, return_inverse=True)
        features = self.blend.unit_features(piece, batch.alone(terms))
        ways, kernel = np.full(len(columns), None), self.blend.kernels[piece.kernel]
        members_of = Ragged.from_pairs(classes, np.arange(len(classes)), len(self.classes))
        for index in np.flatnonzero(members_of.sizes).tolist():
            members, weights = members_of[index], self.weights.of(piece, index)
            candidates = self.candidates.of(source, index)
            ways[members] = kernel.through(features[term_rows[members]], weights, *candidates)
        ways[ways == np.array(batch.terms.names.take(columns), object)] = None
        return ways

    @cached_property
    def candidates(self) -> Relatives:
        known, rows = np.unique(self.telling_terms.values, return_inverse=True)
        batch = self.model.space.vocabulary.alone(known)
        features = {
            source: self.blend.unit_features(piece, batch)
            for source, piece in enumerate(self.blend.outline)
            if self.blend.kernels[piece.kernel].relates_terms
        }
        names = np.array(batch.terms.names.take(), object)
        return Relatives(Ragged(self.telling_terms.indptr, rows), names, features)


def largest_first(contributions: list[Contribution]) -> list[Contribution]:
    return sorted(contributions, key=lambda part: -abs(part.weight))
