"""One source's labelled documents, kept on disk so that a killed run can resume.

A journal is what a cluster's worker produces, too.
"""

from __future__ import annotations

import json
import os
import time
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ..core.blocks import progress_bar, run_on
from ..io.outputs import replacing
from ..text.counts import text_blocks
from .origins import Item, Origin, items_of, raw_text
from .recipe import Quota, Recipe, Skipped
from .writer import Kept

CHECKPOINT_SECONDS = 1.0  # the most work that a killed run loses, beside the blocks under way


class ResumeError(ValueError):
    """An unfinished run is of another job, so nothing of it may be used."""


class Bookmark(NamedTuple):
    """How far a source has been read."""

    items: int = 0
    checksum: int = 0  # of those items, to tell that they are the same on resuming

    def after(self, items: Iterable[Item]) -> Bookmark:
        count, checksum = self
        for item in items:
            content = f"{item.title}\n{raw_text(item)}\n".encode(errors="surrogatepass")
            count, checksum = count + 1, zlib.crc32(content, checksum)
        return Bookmark(count, checksum)


class Checkpoint(NamedTuple):
    """A journal's state at the end of a block."""

    bookmark: Bookmark
    size: int  # the bytes of the journal that count
    kept: dict[str, int]  # documents, by label
    skipped: dict[str, int]  # documents, by reason
    passed_over: dict[str, int]  # pages that are no articles, by reason


@dataclass
class ItemBlock:
    """Items that one thread labels, and how the reading stood after the last of them."""

    items: list[Item]
    full_labels: set[str]
    bookmark: Bookmark
    passed_over: dict[str, int]
    results: list[Kept | Skipped] = field(default_factory=list)


@dataclass(frozen=True)
class Journal:
    """A line for each document that is kept, and a checkpoint that says how many bytes count.

    A source always gives the same bytes, so after a restart the rest is simply written over.
    """

    path: Path

    def checkpoint(self) -> Checkpoint:
        if not (saved := self.path.with_suffix(".json")).exists():
            return Checkpoint(Bookmark(), 0, {}, {}, {})
        bookmark, *rest = json.loads(saved.read_bytes())
        return Checkpoint(Bookmark(*bookmark), *rest)

    def documents(self) -> Iterator[Kept]:
        if size := self.checkpoint().size:
            with self.path.open("rb") as file:
                while file.tell() < size:
                    labels, _, line = file.readline().partition(b"\t")
                    yield Kept(json.loads(labels), line)

    def fill(self, origin: Origin, recipe: Recipe, workers: int, progress: bool | None) -> None:
        """Label the rest of the source. Reading stops early once every class is full."""
        latest, passed_over = self.checkpoint(), Counter[str]()
        items = items_of(origin, passed_over)
        self.skip_to(latest.bookmark, items)
        quota = Quota(recipe.max_per_class, Counter(latest.kept))
        if quota.full_labels().issuperset(recipe.labels):
            return
        skipped = Counter(latest.skipped)
        blocks = blocks_of(items, recipe, quota, latest.bookmark, passed_over)
        bar = progress_bar(progress, initial=latest.bookmark.items, unit=" documents")
        self.path.touch()
        with self.path.open("rb+") as file, bar:
            file.seek(latest.size)
            saved_at = time.monotonic()
            try:
                for block in labelled(blocks, recipe, workers):
                    append(block.results, file, quota, skipped)
                    latest = Checkpoint(
                        block.bookmark,
                        file.tell(),
                        dict(quota.counts),
                        dict(skipped),
                        block.passed_over,
                    )
                    bar.update(len(block.items))
                    if quota.full_labels().issuperset(recipe.labels):
                        break
                    if time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                        self.save(latest, file)
                        saved_at = time.monotonic()
            finally:
                self.save(latest, file)

    def skip_to(self, bookmark: Bookmark, items: Iterator[Item]) -> None:
        """Read again what the unfinished run had read, and refuse it if it has changed."""
        advice = f"the unfinished run in {self.path.parent}: delete that folder to start again"
        try:
            reached = Bookmark().after(islice(items, bookmark.items))
        except ValueError as error:
            raise ResumeError(f"{error}. That falls short of {advice}") from error
        if reached != bookmark:
            raise ResumeError(f"the documents differ from those of {advice}")

    def save(self, checkpoint: Checkpoint, file: BinaryIO) -> None:
        file.flush()
        os.fsync(file.fileno())
        with replacing(self.path.with_suffix(".json")) as part:
            part.write_text(json.dumps(checkpoint))


def blocks_of(
    items: Iterator[Item],
    recipe: Recipe,
    quota: Quota,
    bookmark: Bookmark,
    passed_over: Counter[str],
) -> Iterator[ItemBlock]:
    # Parsing is so slow that one document is a thread's worth.
    runs = text_blocks(items, lambda item: len(raw_text(item)), hurry=lambda: recipe.is_parsed)
    for run in chain(runs, [[]]):  # the empty one counts the pages after the last article
        bookmark = bookmark.after(run)
        yield ItemBlock(run, quota.full_labels(), bookmark, dict(passed_over))


def labelled(blocks: Iterator[ItemBlock], recipe: Recipe, workers: int) -> Iterator[ItemBlock]:
    def label(block: ItemBlock) -> ItemBlock:
        block.results = recipe.label(block.items, block.full_labels)
        return block

    if workers == 1:
        yield from map(label, blocks)
        return
    pool = ThreadPoolExecutor(workers)
    try:
        yield from run_on(pool, label, blocks, 2 * workers)
    finally:
        pool.shutdown(wait=False)  # Ctrl-C should not wait for the parser


def append(
    results: list[Kept | Skipped], file: BinaryIO, quota: Quota, skipped: Counter[str]
) -> None:
    for result in results:
        if not quota.has_room(result.labels):  # its thread may not have known that yet
            skipped["class full"] += 1
        elif isinstance(result, Skipped):
            skipped[result.reason] += 1
        else:
            quota.admit(result.labels)
            file.writelines([json.dumps(result.labels).encode(), b"\t", result.line])
