"""One run of building a collection, in a work folder beside the output.

Each source is labelled into a journal. The journals are then merged into a draft, which takes the
output's place.
"""

from __future__ import annotations

import json
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from .. import __version__
from ..io.outputs import check_replaceable, replacing
from .edits import collection_kind, is_complete
from .journal import Journal, ResumeError
from .origins import Origin, name_of
from .recipe import Quota, Recipe
from .writer import Kept, Target, move_into_place, settings_bytes, write_documents

JOB_FILE = "settings.json"  # in the work folder; without it, what is there counts for nothing
JOURNAL_FORMAT = 2


@dataclass(frozen=True)
class Collection:
    """A collection that `build_collection` has written.

    Attributes
    ----------
    path : Path
        Its file or folder.
    counts : dict of str to int
        How many documents each label has.
    skipped : dict of str to int
        How many were left out, by reason.
    settings : dict
        What it was built with, as its settings file has it.
    """

    path: Path
    counts: dict[str, int]
    skipped: dict[str, int]
    settings: dict[str, Any]


def work_folder(target: Target) -> Path:
    return target.path.with_name(f".{target.path.name}.partial")


class Run:
    """One job's work folder, new or taken over from an unfinished run of the same job."""

    def __init__(self, target: Target, origins: list[Origin], recipe: Recipe) -> None:
        self.target, self.origins, self.recipe = target, origins, recipe
        self.folder = work_folder(target)
        self.journals = [Journal(self.folder / str(i)) for i in range(len(origins))]
        self.settings = {
            "semkern": __version__,
            "sources": [name_of(origin) for origin in origins],
            "format": target.format,
            **recipe.settings(),
        }
        job, job_file = json.dumps([JOURNAL_FORMAT, self.settings]), self.folder / JOB_FILE
        if not job_file.exists():
            make_empty(self.folder)
            with replacing(job_file) as part:
                part.write_text(job)
        elif job_file.read_text() != job:
            raise ResumeError(
                f"an unfinished run with other settings, or of another version, is in "
                f"{self.folder}: repeat it to resume it, or delete that folder"
            )

    def label(self, workers: int, client: Any, progress: bool | None) -> None:
        tasks = list(zip(self.journals, self.origins, strict=True))
        if client is None:
            for journal, origin in tasks:
                journal.fill(origin, self.recipe, workers, progress)
        else:
            from ..cluster import run_tasks

            list(run_tasks(client, partial(fill_on_worker, self.recipe), tasks, progress))

    def salvage(self) -> None:
        """A damaged source still gives what came before, but never replaces a whole result."""
        if not any(journal.checkpoint().kept for journal in self.journals):
            self.remove()
        elif not is_complete(self.target):
            self.publish(complete=False)

    def finish(self) -> Collection:
        collection = self.publish(complete=True)
        self.remove()
        return collection

    def publish(self, complete: bool) -> Collection:
        quota, skipped = self.balanced_quota(), Counter[str]()
        for checkpoint in (journal.checkpoint() for journal in self.journals):
            skipped.update(checkpoint.skipped | checkpoint.passed_over)
        make_empty(self.folder / "draft")
        draft = Target(self.folder / "draft" / "collection", self.target.format)
        checksum = write_documents(self.admitted(quota, skipped), draft)
        summary: dict[str, Any] = {
            "counts": dict(sorted(quota.counts.items())),
            "skipped": dict(sorted(skipped.items())),
            "settings": self.settings | {"complete": complete},
        }
        with replacing(draft.settings_file) as part:
            part.write_bytes(settings_bytes(summary | {"crc32": checksum}))
        # Again, as the user may have edited the old one meanwhile.
        check_replaceable(self.target.path, collection_kind(self.target))
        move_into_place(draft, self.target)
        return Collection(self.target.path, **summary)

    def balanced_quota(self) -> Quota:
        """The cap over all journals. Negatives get no more than the largest class has."""
        kept = sum((Counter(journal.checkpoint().kept) for journal in self.journals), Counter())
        largest = max((n for label, n in kept.items() if label != self.recipe.negative), default=0)
        return Quota(min(largest, self.recipe.max_per_class or largest))

    def admitted(self, quota: Quota, skipped: Counter[str]) -> Iterator[Kept]:
        for journal in self.journals:
            for document in journal.documents():
                if quota.admit(document.labels):
                    yield document
                else:
                    skipped["class full"] += 1

    def remove(self) -> None:
        (self.folder / JOB_FILE).unlink()
        shutil.rmtree(self.folder)


def fill_on_worker(recipe: Recipe, task: tuple[Journal, Origin]) -> None:
    journal, origin = task
    journal.fill(origin, recipe, workers=1, progress=False)


def make_empty(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
