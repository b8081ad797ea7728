"""Labelling texts with domains. This half of `DomainCategorizer` needs no scikit-learn."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.blocks import run_blocks
from ..core.checks import as_strings, check_amount, check_count
from ..lexicon import bundled_lexicon
from ..text.counts import text_blocks
from .evidence import make_scorer
from .labels import freeze, read_table
from .phrases import as_parser
from .scoring import Mentions, Scorer
from .syntax import LinkGrammar

if TYPE_CHECKING:
    from .adaptation import Adaptation

Ranking = list[tuple[Any, float]]


@dataclass(eq=False, repr=False)
class Labeller:
    """The parameters are described in `DomainCategorizer`."""

    classes: Mapping[Any, Iterable[str]] | Iterable[str] | None = None
    _: KW_ONLY
    seeds: Mapping[Any, Iterable[str]] | None = None
    method: str = "evidence"
    depth: int | None = None
    top_k: int | None = None
    threshold: float = 0.0
    multilabel: bool = False
    title_weight: float = 2.0
    table: Mapping[str, Iterable[str]] | str | PathLike[str] | None = None
    parser: str | LinkGrammar | None = None
    n_jobs: int | None = None

    def own_table(self) -> Mapping[str, Iterable[str]] | None:
        return read_table(self.table) if isinstance(self.table, str | PathLike) else self.table

    def new_scorer(self) -> Scorer:
        return make_scorer(
            bundled_lexicon(), self.method, freeze(self.classes, "classes"),
            freeze(self.seeds, "seeds"), self.depth, freeze(self.own_table(), "table"),
            self.parser is not None,
        )  # fmt: skip

    def scorer(self) -> Scorer:
        check_amount("threshold", self.threshold)
        check_amount("title_weight", self.title_weight)
        check_count("top_k", self.top_k, optional=True)
        return vars(self).get("scorer_") or self.new_scorer()

    @property
    def classes_(self) -> np.ndarray:
        """The labels, in the order of `transform`'s columns."""
        labels = self.scorer().labels
        return np.fromiter(labels, object, len(labels))

    def _mentions(self, scorer: Scorer, texts: list[str], titles: list[str]) -> Mentions:
        parser = as_parser(self.parser) if len(scorer.has_senses) > scorer.terms else None
        return scorer.mentions(texts, titles, self.title_weight, parser)

    def transform(self, X: Iterable[str], titles: Iterable[str] | None = None) -> np.ndarray:
        """Texts by `classes_`: the weights, which are all 0 for a text with no evidence."""
        scorer, adaptation = self.scorer(), vars(self).get("adaptation_")
        return self._weights(scorer, adaptation, *with_titles(X, titles))

    def _weights(
        self, scorer: Scorer, adaptation: Adaptation | None, texts: list[str], titles: list[str]
    ) -> np.ndarray:
        def weigh(block: list[tuple[str, str]]) -> np.ndarray:
            bodies, heads = [text for text, _ in block], [title for _, title in block]
            weights = scorer.scores(self._mentions(scorer, bodies, heads))
            return weights if adaptation is None else adaptation.adapt(weights, bodies, heads)

        blocks = text_blocks(zip(texts, titles, strict=True), lambda pair: len(pair[0]))
        return np.vstack(list(run_blocks(weigh, blocks, self.n_jobs)))

    def rank(self, weights: np.ndarray, digits: int | None = None) -> list[Ranking]:
        """Each row of `transform` as (label, weight) pairs, cut at `top_k` and `threshold`."""
        best = best_columns(weights, self.top_k)
        top = np.take_along_axis(weights, best, 1)
        sizes = self._passing(top).sum(axis=1).tolist()
        shown = (top if digits is None else top.round(digits)).tolist()
        rows = zip(self.classes_[best].tolist(), shown, sizes, strict=True)
        return [list(zip(labels[:n], values, strict=False)) for labels, values, n in rows]

    def _passing(self, weights: np.ndarray) -> np.ndarray:
        return (weights > 0) & (weights >= self.threshold)

    def categorize(self, text: str, title: str = "") -> Ranking:
        """One text's (label, weight) pairs, best first. With no evidence the list is empty."""
        return self.rank(self.transform([one_text(text)], [title]))[0]

    def predict(self, X: Iterable[str], titles: Iterable[str] | None = None) -> np.ndarray:
        """Each text's best label, or None. With `multilabel`, an indicator matrix by `classes_`."""
        weights = self.transform(X, titles)
        passing = self._passing(weights)
        if not self.multilabel:
            best = np.where(passing.any(axis=1), weights.argmax(axis=1), -1)
            return np.append(self.classes_, np.array([None]))[best]
        chosen = np.zeros(weights.shape, np.int64)
        np.put_along_axis(chosen, best_columns(weights, self.top_k), 1, axis=1)
        return chosen * passing

    def explain(self, text: str, title: str = "", words: int | None = 10) -> dict[Any, Ranking]:
        """For each label that `categorize` gives, the words behind it, with their parts of it."""
        ranking, scorer = self.categorize(text, title), self.scorer()
        mentions = self._mentions(scorer, [text], [title])
        names, parts, found = mentions.names.take(), scorer.scores_by_term(mentions), {}
        for label, weight in ranking:
            column = parts[:, scorer.labels.index(label)]
            best = np.argsort(-column, kind="stable")[:words]
            found[label] = [
                (names[i], float(weight * column[i] / column.sum())) for i in best if column[i] > 0
            ]
        return found


def best_columns(weights: np.ndarray, most: int | None) -> np.ndarray:
    """Each row's columns by falling weight, with ties in column order."""
    if most is None or most > min(weights.shape[1], 8):
        return np.argsort(-weights, kind="stable")[:, :most]
    left, best = weights.copy(), np.empty((len(weights), most), int)
    for place in best.T:  # for a few, this beats sorting
        place[:] = left.argmax(axis=1)
        left[np.arange(len(left)), place] = -np.inf
    return best


def one_text(text: Any) -> str:
    if not isinstance(text, str):
        raise ValueError(f"expected one text, not {type(text).__name__}; for many, use predict")
    return text


def with_titles(X: Iterable[str], titles: Iterable[str] | None) -> tuple[list[str], list[str]]:
    texts = as_strings(X)
    heads = [""] * len(texts) if titles is None else as_strings(titles, "titles")
    if len(heads) != len(texts):
        raise ValueError(f"there are {len(texts)} texts but {len(heads)} titles")
    return texts, heads
