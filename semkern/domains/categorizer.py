"""The plain state behind `DomainCategorizer`, which needs no scikit-learn."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from ..classifier.training import distinct_sample
from ..core.checks import as_texts, check_count
from ..core.state import State, fields_of
from ..kernels.linear_model import fill
from ..lexicon import Lexicon, bundled_lexicon
from ..text.counts import with_title
from .adaptation import Adaptation
from .classes import Description, descriptions_of, subjects_of
from .density import DensityScorer
from .evidence import EvidenceScorer
from .ranking import Ranking, Verdicts, best_columns
from .settings import CategorizerSettings, Definition, Listing, check_settings, freeze, thaw
from .syntax import as_parser
from .table import domain_table, read_domain_file

EitherScorer = EvidenceScorer | DensityScorer
SCORERS: dict[str, type[EitherScorer]] = {"evidence": EvidenceScorer, "paper": DensityScorer}


@lru_cache(maxsize=8)
def make_scorer(lexicon: Lexicon, definition: Definition, table: Listing | None) -> EitherScorer:
    domains = domain_table(lexicon, table)
    subjects = subjects_of(lexicon, domains, definition)
    return SCORERS[definition.method].build(lexicon, domains, subjects, definition.is_parsed)


@dataclass(frozen=True, eq=False)
class Categorizer:
    """It holds every table that it needs, and never changes: `fit` and `with_settings` give a new
    one. `settings.table` is None or a dict, which was read from `table_path` if that is set.
    """

    settings: CategorizerSettings
    table_path: str | None
    scorer: EitherScorer
    adaptation: Adaptation | None = None

    @classmethod
    def build(cls, classes: Any = None, **settings: Any) -> Categorizer:
        """From `DomainCategorizer`'s parameters."""
        return for_settings(CategorizerSettings(classes, **settings), None)

    def with_settings(self, **changes: Any) -> Categorizer:
        """What was learnt is kept, unless the classes or the way to score them change."""
        return for_settings(replace(self.settings, **changes), self)

    def fit(
        self,
        texts: Iterable[str],
        members: np.ndarray | None = None,
        titles: Iterable[str] | None = None,
    ) -> Categorizer:
        """One that has learnt from these texts alone. `members` is a boolean matrix of texts by
        `classes_`, in which an unlabelled text has no class."""
        bodies, heads = with_titles(texts, titles)
        if members is None:
            members = np.zeros((len(bodies), len(self.scorer.classes)), bool)
        whole = list(map(with_title, heads, bodies))
        is_labelled = members.sum(axis=1) > 0
        rows = worth_learning(whole, is_labelled)
        unfitted = replace(self, adaptation=None)
        weights = unfitted.transform([bodies[i] for i in rows], [heads[i] for i in rows])
        teaches = weights.any(axis=1) | is_labelled[rows]
        rows, weights = rows[teaches], weights[teaches]
        adaptation = Adaptation.fit(
            bundled_lexicon(),
            [whole[i] for i in rows],
            weights / self.scorer.FULL_WEIGHT,
            members[rows],
            self.descriptions(),
            self.settings.n_jobs,
        )
        return replace(self, adaptation=adaptation)

    def descriptions(self) -> list[list[Description]]:
        lexicon = bundled_lexicon()
        domains = domain_table(lexicon, freeze(self.settings.table, "table"))
        subjects = subjects_of(lexicon, domains, Definition.of(self.settings))
        return descriptions_of(lexicon, domains, subjects)

    def state(self) -> dict[str, Any]:
        settings = fields_of(self.settings) | {
            "table": thaw(freeze(self.settings.table, "table")),
            "parser": self.settings.parser and "link-grammar",
        }
        return fields_of(self) | {"settings": settings}

    @classmethod
    def from_state(cls, state: State) -> Categorizer:
        settings = CategorizerSettings(**state.value("settings", dict))
        check_settings(settings)
        scorer = SCORERS[settings.method].from_state(state.part("scorer"))
        adaptation = None
        if "adaptation" in state:
            adaptation = Adaptation.from_state(state.part("adaptation"), len(scorer.classes))
        return cls(settings, state.value("table_path", str | None), scorer, adaptation)

    def summary(self) -> dict[str, Any]:
        """All that decides the results, as JSON values, with checksums for what is large."""
        settings, adaptation = self.state()["settings"], self.adaptation
        del settings["n_jobs"]
        for name in ("classes", "seeds"):
            if listing := freeze(settings[name], name):
                settings[name] = {str(key): sorted(items) for key, items in listing}
        if settings["table"] is not None:
            settings["table"] = checksum(repr(freeze(settings["table"], "table")).encode())
        settings["fitted"] = adaptation and checksum(adaptation.model.sparse.tobytes())
        return json.loads(json.dumps(settings, default=float))

    @property
    def classes_(self) -> np.ndarray:
        return np.fromiter(self.scorer.classes, object)

    def transform(self, texts: Iterable[str], titles: Iterable[str] | None = None) -> np.ndarray:
        """Texts by `classes_`: the weights, which are all 0 for a text with no evidence."""
        bodies, heads = with_titles(texts, titles)
        weights = np.empty((len(bodies), len(self.scorer.classes)))
        fill(self.weigh_block, bodies, self.settings.n_jobs, heads, weights)
        return weights

    def weigh_block(self, texts: list[str], titles: list[str], out: np.ndarray) -> None:
        adaptation, full = self.adaptation, self.scorer.FULL_WEIGHT
        parser = as_parser(self.settings.parser)
        steps = self.scorer.weighing(texts, titles, self.settings.title_weight, parser, out)
        whole = list(map(with_title, titles, texts)) if adaptation and any(titles) else texts
        if adaptation and not adaptation.is_centred:
            steps.by_adaptation(adaptation, whole, full)
        steps.run()
        if adaptation and adaptation.is_centred:
            out[:] = full * adaptation.centred(out / full, whole)

    def passing(self, weights: np.ndarray) -> np.ndarray:
        return (weights > 0) & (weights >= self.settings.threshold)

    def rank(self, weights: np.ndarray, digits: int | None = None) -> list[Ranking]:
        """Each row of `transform` as (label, weight) pairs, cut at `top_k` and `threshold`."""
        best = best_columns(weights, self.settings.top_k)
        top = np.take_along_axis(weights, best, 1)
        sizes = self.passing(top).sum(axis=1).tolist()
        shown = (top if digits is None else top.round(digits)).tolist()
        rows = zip(self.classes_[best].tolist(), shown, sizes, strict=True)
        return [list(zip(labels[:n], values[:n], strict=True)) for labels, values, n in rows]

    def categorize(self, text: str, title: str = "") -> Ranking:
        return self.rank(self.transform([one_text(text)], [title]))[0]

    def predict(self, texts: Iterable[str], titles: Iterable[str] | None = None) -> np.ndarray:
        weights = self.transform(texts, titles)
        if not self.settings.multilabel:
            best = weights.argmax(axis=1)
            best[~self.passing(weights[np.arange(len(best)), best])] = -1
            return np.fromiter([*self.scorer.classes, None], object)[best]
        chosen = np.zeros(weights.shape, np.int64)
        np.put_along_axis(chosen, best_columns(weights, self.settings.top_k), 1, axis=1)
        return chosen * self.passing(weights)

    def answers(self, texts: Iterable[str], titles: Iterable[str] | None = None) -> Verdicts:
        by_domains = isinstance(self.scorer, EvidenceScorer) and not self.scorer.has_seeds
        return Verdicts.of(self.transform(texts, titles), by_domains)

    def explain(self, text: str, title: str = "", words: int | None = 10) -> dict[Any, Ranking]:
        """Each label's weight is divided among the terms by what they add to its score."""
        check_count("words", words, optional=True)
        weights = self.transform([one_text(text)], [title])
        how = self.settings.title_weight, as_parser(self.settings.parser)
        parts = self.scorer.parts(text, title, *how)
        if self.adaptation is not None:
            unadapted = replace(self, adaptation=None).transform([text], [title])
            unadapted /= self.scorer.FULL_WEIGHT
            parts = self.adaptation.parts(parts, unadapted, with_title(title, text))
        parts, column_of = parts.dividing(weights[0]), self.scorer.classes.index
        return {label: parts.largest(column_of(label), words) for label, _ in self.rank(weights)[0]}


def for_settings(given: CategorizerSettings, earlier: Categorizer | None) -> Categorizer:
    """The categorizer for these settings, with the tables of an `earlier` one if they still fit."""
    check_settings(given)
    as_parser(given.parser)  # a wrong or missing one fails now, and not in use
    definition, table, path = Definition.of(given), given.table, None
    if isinstance(table, str | os.PathLike):
        path = os.fspath(table)
        is_read = earlier is not None and earlier.table_path == path
        table = earlier.settings.table if earlier and is_read else read_domain_file(path)
    settings = replace(
        given, classes=thaw(definition.classes), seeds=thaw(definition.seeds), table=table
    )
    if earlier is not None and Definition.of(earlier.settings) == definition:
        earlier_table = earlier.settings.table
        if table is earlier_table or freeze(table, "table") == freeze(earlier_table, "table"):
            return replace(earlier, settings=settings)
    scorer = make_scorer(bundled_lexicon(), definition, freeze(table, "table"))
    return Categorizer(settings, path, scorer)


def as_categorizer(model: Any) -> Categorizer:
    """A `Categorizer` as it is, or the one behind a `DomainCategorizer`."""
    if isinstance(model, Categorizer):
        return model
    if not isinstance(model, CategorizerSettings):
        raise ValueError(f"expected a DomainCategorizer, not a {type(model).__name__}")
    return for_settings(CategorizerSettings(**fields_of(model)), getattr(model, "model_", None))


def worth_learning(texts: list[str], is_labelled: np.ndarray) -> np.ndarray:
    """The rows of the labelled texts, and of a sample of the others without repeats."""
    row_of = {texts[row]: row for row in np.flatnonzero(~is_labelled).tolist()}
    unlabelled = [row_of[text] for text in distinct_sample(list(row_of))]
    return np.array([*np.flatnonzero(is_labelled), *unlabelled], int)


def one_text(text: Any) -> str:
    if not isinstance(text, str):
        raise ValueError(f"expected one text, not {type(text).__name__}; for many, use predict")
    return text


def with_titles(texts: Iterable[str], titles: Iterable[str] | None) -> tuple[list[str], list[str]]:
    bodies = as_texts(texts)
    heads = [""] * len(bodies) if titles is None else as_texts(titles, "titles")
    if len(heads) != len(bodies):
        raise ValueError(f"there are {len(bodies)} texts but {len(heads)} titles")
    return bodies, heads


def checksum(data: bytes) -> str:
    return f"crc32:{zlib.crc32(data):08x}"
