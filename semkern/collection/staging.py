"""Labelling one source of documents into a journal that survives being killed."""

from __future__ import annotations

import json
import os
import threading
import time
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ..core.blocks import progress_bar, run_on, worker_count
from ..domains.categorizer import Categorizer
from ..io.documents import Document, read_documents
from ..io.outputs import replacing
from ..io.wikipedia import is_dump, read_dump
from ..io.wikitext import Page
from ..text.counts import text_blocks
from .writer import Record, encode_record

Source = Path | Iterable[Any]
Item = Page | Document

SOLO_SECONDS = 1.5  # a job that is done by then would only be slowed by starting processes
CHECKPOINT_SECONDS = 1.0


@dataclass
class Quota:
    """Admits a document while each of its labels has fewer than `cap`."""

    cap: int | None
    counts: Counter[str] = field(default_factory=Counter)

    def full(self) -> set[str]:
        return {label for label, n in self.counts.items() if self.cap is not None and n >= self.cap}

    def has_room(self, labels: list[str]) -> bool:
        return self.cap is None or all(self.counts[label] < self.cap for label in labels)

    def admit(self, labels: list[str]) -> bool:
        if room := self.has_room(labels):
            self.counts.update(labels)
        return room


class Outcome(NamedTuple):
    """What became of a document: its labels and its line of the journal, or why it has none."""

    labels: list[str]
    line: bytes = b""
    reason: str = ""


@dataclass(frozen=True)
class Recipe:
    categorizer: Categorizer
    labels: list[str]
    cap: int | None
    negative: str | None
    text: str

    @classmethod
    def of(
        cls,
        categorizer: Categorizer,
        threshold: float,
        cap: int | None,
        negative: str | None,
        text: str,
    ) -> Recipe:
        if text not in ("full", "lead"):
            raise ValueError(f'text must be "full" or "lead", not {text!r}')
        top_k = categorizer.settings.top_k if categorizer.settings.multilabel else 1
        categorizer = categorizer.with_settings(threshold=threshold, top_k=top_k, n_jobs=1)
        labels = [str(label) for label in categorizer.classes_]
        if negative in labels:
            raise ValueError(f"negatives are labelled {negative!r}, so no class can have that name")
        return cls(categorizer, [*labels, negative] if negative else labels, cap, negative, text)

    def settings(self) -> dict[str, Any]:
        own = {"max_per_class": self.cap, "negatives": self.negative, "text": self.text}
        return self.categorizer.summary() | own

    def label(self, items: list[Item], full: set[str]) -> list[Outcome]:
        """The work that processes share. No text is cleaned for a class that is `full`."""
        leads = [readable(item, "lead") for item in items]
        titles = [item.title for item in items]
        weights = self.categorizer.transform([lead or "" for lead in leads], titles)
        outcomes = []
        for item, lead, row, ranking in zip(
            items, leads, weights, self.categorizer.rank(weights, digits=6), strict=True
        ):
            labels = [str(label) for label, _ in ranking]
            shares = [weight for _, weight in ranking]
            if (
                not labels
                and self.negative
                and lead
                and row.max() < self.categorizer.settings.threshold / 4
            ):
                labels, shares = [self.negative], [round(1 - row.sum(), 6)]
            if lead is not None and not labels:
                outcomes.append(Outcome([], reason="below threshold"))
            elif not full.isdisjoint(labels):
                outcomes.append(Outcome(labels))
            elif lead is None or (text := readable(item, self.text)) is None:
                outcomes.append(Outcome(labels, reason="past the size limits"))
            else:
                name = item.title if isinstance(item, Page) else item.id
                record = {
                    "id": name,
                    "title": item.title,
                    "labels": labels,
                    "weights": shares,
                    "text": text,
                }
                outcomes.append(Outcome(labels, encode_record(record)))
        return outcomes


def readable(item: Item, part: str) -> str | None:
    try:
        return item.lead if part == "lead" and isinstance(item, Page) else item.text
    except ValueError:
        return None


def items_of(source: Source, skipped: Counter[str]) -> Iterator[Item]:
    if isinstance(source, Path):
        yield from read_dump(source, skipped) if is_dump(source) else read_documents(source)
        return
    for row, item in enumerate(source):
        if isinstance(item, Page | Document):
            yield item
            continue
        parts = item if isinstance(item, Mapping) else {"text": item}
        if isinstance(item, tuple | list) and len(item) == 2:
            parts = {"title": item[0], "text": item[1]}
        text, title = parts.get("text"), parts.get("title") or ""
        if not (isinstance(text, str) and isinstance(title, str)):
            raise ValueError(
                f"row {row} is no text, (title, text) pair or dict with a text: {item!r:.60}"
            )
        yield Document(text, (), title, str(parts.get("id", row + 1)))


def raw_text(item: Item) -> str:
    return item.wikitext if isinstance(item, Page) else item.text


def checksum(items: Iterable[Item], start: int) -> int:
    for item in items:
        start = zlib.crc32(
            f"{item.title}\n{raw_text(item)}\n".encode(errors="surrogatepass"), start
        )
    return start


@dataclass(frozen=True)
class Journal:
    """Records as JSON Lines, and a checkpoint that says how many bytes of them count.

    A source always gives the same bytes, so after a restart the rest is simply written over.
    """

    path: Path

    def state(self) -> dict[str, Any]:
        checkpoint = self.path.with_suffix(".json")
        fresh = {"read": 0, "checksum": 0, "bytes": 0, "kept": {}, "skipped": {}, "passed": {}}
        return json.loads(checkpoint.read_text()) if checkpoint.exists() else fresh

    def save(self, state: dict[str, Any]) -> None:
        with replacing(self.path.with_suffix(".json")) as temporary:
            temporary.write_text(json.dumps(state))

    def records(self) -> Iterator[Record]:
        if remaining := self.state()["bytes"]:
            with self.path.open("rb") as lines:
                while remaining > 0 and (line := lines.readline()):
                    remaining -= len(line)
                    yield json.loads(line)


_recipe: Recipe  # of a worker process, which is sent it once


def _adopt(recipe: Recipe, parent: int) -> None:
    global _recipe
    _recipe = recipe

    def follow_parent() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def _label(block: tuple[list[Item], set[str], Mark]) -> tuple[list[Outcome], Mark]:
    return _recipe.label(*block[:2]), block[2]


class Mark(NamedTuple):
    """How far the source had been read at the end of a block."""

    checksum: int
    passed: dict[str, int]  # pages that the reader passed over


def label_blocks(
    recipe: Recipe, blocks: Iterator[tuple[list[Item], set[str], Mark]], workers: int
) -> Iterator[tuple[list[Outcome], Mark]]:
    started = time.monotonic()
    for items, full, mark in blocks:
        yield recipe.label(items, full), mark
        if workers > 1 and time.monotonic() - started > SOLO_SECONDS:
            from joblib.externals.loky import ProcessPoolExecutor  # needs no guard in the caller

            with ProcessPoolExecutor(
                workers, initializer=_adopt, initargs=(recipe, os.getpid())
            ) as pool:
                yield from run_on(pool, _label, blocks, 2 * workers)


def stage(
    source: Source, journal: Journal, recipe: Recipe, n_jobs: int | None, progress: bool | None
) -> None:
    """Label the rest of `source`. Reading stops early once every class is full."""
    state, passed = journal.state(), Counter[str]()
    items = items_of(source, passed)
    if checksum(islice(items, state["read"]), 0) != state["checksum"]:
        raise ValueError(
            f"the documents differ from those of the unfinished run in {journal.path.parent}: "
            "delete that folder to start again"
        )
    quota, skipped = Quota(recipe.cap, Counter(state["kept"])), Counter(state["skipped"])

    def blocks(total: int) -> Iterator[tuple[list[Item], set[str], Mark]]:
        for block in text_blocks(items, lambda item: len(raw_text(item))):
            total = checksum(block, total)
            yield block, quota.full(), Mark(total, dict(passed))

    journal.path.touch()
    bar = progress_bar(progress, initial=state["read"], unit=" documents")
    with journal.path.open("rb+") as file, bar:
        file.seek(state["bytes"])

        def checkpoint() -> float:
            file.flush()
            os.fsync(file.fileno())
            journal.save(state)
            return time.monotonic()

        saved = time.monotonic()
        if len(quota.full()) == len(recipe.labels):
            return
        try:
            for outcomes, mark in label_blocks(
                recipe, blocks(state["checksum"]), worker_count(n_jobs)
            ):
                for labels, line, reason in outcomes:
                    if line and quota.admit(labels):
                        file.write(line)
                    else:
                        skipped[reason if quota.has_room(labels) else "class full"] += 1
                state = mark._asdict() | {
                    "read": state["read"] + len(outcomes), "bytes": file.tell(),
                    "kept": dict(quota.counts), "skipped": dict(skipped),
                }  # fmt: skip
                bar.update(len(outcomes))
                if len(quota.full()) == len(recipe.labels):
                    break
                if time.monotonic() - saved > CHECKPOINT_SECONDS:
                    saved = checkpoint()
        finally:
            checkpoint()
