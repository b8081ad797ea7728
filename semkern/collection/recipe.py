"""Which labels a document gets, and whether it is kept."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..core.checks import check_count
from ..domains.categorizer import Categorizer, as_categorizer
from ..io.wikitext import Page
from .origins import Item, prose_of
from .writer import Kept, json_line

THRESHOLD = 0.2  # on the tuning pages, about 19 in 20 that pass it have the right label
PAPER_THRESHOLD = 0.05  # the paper's method spreads its weights over more domains
NEGATIVE = "other"
NEGATIVE_CEILING = 0.25  # of the threshold: nearer to it, a document may well be in a class
WEIGHT_DIGITS = 6


class Skipped(NamedTuple):
    """A document that is left out, with the labels that it would have had."""

    labels: list[str]
    reason: str


@dataclass
class Quota:
    """Admits a document while each of its labels has fewer than `cap`."""

    cap: int | None
    counts: Counter[str] = field(default_factory=Counter)

    def has_room(self, labels: list[str]) -> bool:
        return self.cap is None or all(self.counts[label] < self.cap for label in labels)

    def full_labels(self) -> set[str]:
        return {label for label in self.counts if not self.has_room([label])}

    def admit(self, labels: list[str]) -> bool:
        if has_room := self.has_room(labels):
            self.counts.update(labels)
        return has_room


@dataclass(frozen=True)
class Recipe:
    """The settings of `build_collection` that decide what a collection holds."""

    categorizer: Categorizer
    labels: list[str]  # all that a document may get
    max_per_class: int | None
    negative: str | None  # the label for documents in no class, if they are wanted
    text: str

    @classmethod
    def of(
        cls,
        classes: Any,
        categorizer: Any,
        threshold: float | None,
        max_per_class: int | None,
        negatives: bool,
        text: str,
    ) -> Recipe:
        if classes is not None and categorizer is not None:
            raise ValueError("give classes or a categorizer, not both")
        if text not in ("full", "lead"):
            raise ValueError(f'text must be "full" or "lead", not {text!r}')
        check_count("max_per_class", max_per_class, optional=True)
        given = Categorizer.build(classes) if categorizer is None else as_categorizer(categorizer)
        categorizer = set_for_collecting(given, threshold)
        labels = [str(label) for label in categorizer.classes_]
        if negatives and NEGATIVE in labels:
            raise ValueError(f"negatives are labelled {NEGATIVE!r}, so no class can have that name")
        return cls(
            categorizer,
            [*labels, NEGATIVE] if negatives else labels,
            None if max_per_class is None else int(max_per_class),
            NEGATIVE if negatives else None,
            text,
        )

    @property
    def is_parsed(self) -> bool:
        return self.categorizer.settings.parser is not None

    def settings(self) -> dict[str, Any]:
        return self.categorizer.summary() | {
            "max_per_class": self.max_per_class,
            "negatives": self.negative,
            "text": self.text,
        }

    def label(self, items: list[Item], full_labels: set[str]) -> list[Kept | Skipped]:
        """Label each by its title and lead. No text is cleaned for a class that is full."""
        leads = [prose_of(item, "lead") for item in items]
        titles = [item.title for item in items]
        weights = self.categorizer.transform([lead or "" for lead in leads], titles)
        rankings = self.categorizer.rank(weights, digits=WEIGHT_DIGITS)
        return [
            Skipped([], "past the size limits")
            if lead is None
            else self.keep_or_skip(item, ranking or self.negative_ranking(lead, row), full_labels)
            for item, lead, row, ranking in zip(items, leads, weights, rankings, strict=True)
        ]

    def negative_ranking(self, lead: str, weights: np.ndarray) -> list[tuple[Any, float]]:
        ceiling = NEGATIVE_CEILING * self.categorizer.settings.threshold
        if self.negative and lead and weights.max() < ceiling:
            return [(self.negative, round(1 - weights.sum(), WEIGHT_DIGITS))]
        return []

    def keep_or_skip(
        self, item: Item, ranking: list[tuple[Any, float]], full_labels: set[str]
    ) -> Kept | Skipped:
        labels = [str(label) for label, _ in ranking]
        if not labels:
            return Skipped(labels, "below threshold")
        if full_labels.intersection(labels):
            return Skipped(labels, "class full")
        if (text := prose_of(item, self.text)) is None:
            return Skipped(labels, "past the size limits")
        record = {
            "id": item.title if isinstance(item, Page) else item.id,
            "title": item.title,
            "labels": labels,
            "weights": [float(weight) for _, weight in ranking],
            "text": text,
        }
        return Kept(labels, json_line(record))


def set_for_collecting(categorizer: Categorizer, threshold: float | None) -> Categorizer:
    """With the threshold, and on one thread, as blocks of documents get a thread each."""
    settings = categorizer.settings
    if threshold is None:
        default = PAPER_THRESHOLD if settings.method == "paper" else THRESHOLD
        threshold = settings.threshold or default
    top_k = settings.top_k if settings.multilabel else 1
    return categorizer.with_settings(threshold=threshold, top_k=top_k, n_jobs=1)
