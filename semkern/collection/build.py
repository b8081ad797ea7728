"""From a Wikipedia dump, or any documents, to a labelled collection (Addis et al., section 3).

Each source is first staged: labelled block by block into a journal, which is what a killed run
resumes from and what a cluster's worker produces. The journals are then merged into the output.
"""

from __future__ import annotations

import json
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from .. import __version__
from ..core.checks import check_count
from ..domains.categorizer import Categorizer, as_categorizer
from ..io.formats import SUFFIXES
from ..io.outputs import replacing
from ..io.wikipedia import is_dump
from .staging import Journal, Quota, Recipe, Source, stage
from .writer import Record, check_output, folder_names, is_complete, write_collection

THRESHOLD = 0.2  # on the tuning pages, about 19 in 20 that pass it have the right label
NEGATIVE = "other"


@dataclass(frozen=True)
class Collection:
    """Where a collection is, how many documents each label has, and why others were left out."""

    path: Path
    counts: dict[str, int]
    skipped: dict[str, int]
    settings: dict[str, Any]


def build_collection(
    source: Any,
    output: str | PathLike[str],
    *,
    classes: Any = None,
    categorizer: Any = None,
    threshold: float | None = None,
    max_per_class: int | None = None,
    negatives: bool = False,
    format: str | None = None,
    text: str = "full",
    n_jobs: int | None = None,
    client: Any = None,
    progress: bool | None = None,
) -> Collection:
    """Label documents by domain, and write those that pass as a training collection.

    A run that was stopped, in any way, resumes when it is called again, and gives the same result.

    Parameters
    ----------
    source : a MediaWiki dump, any file or folder that the command line reads, a list of such paths
        (as `pathlib.Path`, or strings that are all file names), or an iterable of texts, of
        (title, text) pairs or of dicts with "text" and perhaps "title" and "id".
    output : a JSON Lines file, or a folder with a subfolder for each class.
    classes : as in `DomainCategorizer`. None uses every domain.
    categorizer : a `DomainCategorizer`, perhaps fitted or multi-label, in place of `classes`.
    threshold : the least weight that a label needs. The default is the categorizer's, or if that
        is 0, 0.2 (0.05 for `method="paper"`).
    max_per_class : keep only each class's first so many documents.
    negatives : add documents that are clearly in no class, labelled "other", up to as many as the
        largest class has.
    format : "jsonl" or "folders". By default a name with a suffix is JSON Lines.
    text : what to keep of a Wikipedia page, "full" or "lead". Labels always come from the lead.
    n_jobs : processes. None uses the cores available.
    client : a Dask client. Each file is a task, and workers need the same paths as the caller.
    progress : show a bar on stderr. By default only on a terminal.
    """
    output = Path(output).resolve()
    format = format or ("jsonl" if output.suffix else "folders")
    if classes is not None and categorizer is not None:
        raise ValueError("give classes or a categorizer, not both")
    categorizer = Categorizer.build(classes) if categorizer is None else as_categorizer(categorizer)
    if threshold is None:
        threshold = categorizer.settings.threshold or (
            THRESHOLD if categorizer.settings.method != "paper" else 0.05
        )
    check_count("max_per_class", max_per_class, optional=True)
    recipe = Recipe.of(
        categorizer,
        threshold,
        max_per_class and int(max_per_class),
        NEGATIVE if negatives else None,
        text,
    )
    sources = sources_of(source)
    settings = {
        "semkern": __version__,
        "sources": [item.name if isinstance(item, Path) else None for item in sources],
        "format": format,
        **recipe.settings(),
    }
    if format == "folders":
        folder_names(recipe.labels)
    check_output(output, format)

    work = output.with_name(f".{output.name}.partial")
    claim(work, settings)
    journals = [Journal(work / str(i)) for i in range(len(sources))]
    try:
        if client is None:
            for item, journal in zip(sources, journals, strict=True):
                stage(item, journal, recipe, n_jobs, progress)
        else:
            from ..cluster import run_tasks

            if not isinstance(sources[0], Path):
                raise ValueError("a cluster reads files: give their paths as the source")
            task = partial(stage_alone, recipe)
            list(run_tasks(client, task, list(zip(sources, journals, strict=True)), progress))
    except ValueError:
        # A dump that is cut off still gives what came before, but never replaces a whole result.
        if not any(journal.state()["kept"] for journal in journals):
            shutil.rmtree(work)
        elif not is_complete(output, format):
            merge(journals, recipe, output, work, settings | {"complete": False})
        raise
    collection = merge(journals, recipe, output, work, settings | {"complete": True})
    work.joinpath("settings.json").unlink()  # from here on, what is left counts for nothing
    shutil.rmtree(work)
    return collection


def stage_alone(recipe: Recipe, task: tuple[Source, Journal]) -> None:
    stage(*task, recipe, 1, False)


def sources_of(source: Any) -> list[Source]:
    items = [source] if isinstance(source, str | PathLike) else source
    if hasattr(source, "columns") or isinstance(source, Mapping) or not isinstance(items, Iterable):
        raise ValueError(
            f"source must be a path or an iterable of documents, not a {type(source).__name__}; "
            'for a DataFrame, pass to_dict("records")'
        )
    is_listed = isinstance(source, list | tuple) and source and all(map(is_path, source))
    if is_listed or items is not source:
        return [Path(path).resolve(strict=True) for path in items]
    return [source]


def is_path(item: Any) -> bool:
    """Told by name, so that a mistyped file is an error and not a text to label."""
    if not isinstance(item, str) or "\n" in item:
        return isinstance(item, PathLike)
    return is_dump(item) or Path(item.lower().removesuffix(".gz")).suffix in SUFFIXES


def claim(work: Path, settings: dict[str, Any]) -> None:
    """Make the work folder, or check that the one which is there belongs to the same job."""
    marker = work / "settings.json"
    if not marker.exists():
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir(parents=True)
        with replacing(marker) as temporary:
            temporary.write_text(json.dumps(settings))
    elif marker.read_text() != json.dumps(settings):
        raise ValueError(
            f"an unfinished run with other settings is in {work}: repeat its settings to resume "
            "it, or delete that folder"
        )


def merge(
    journals: list[Journal], recipe: Recipe, output: Path, work: Path, settings: dict[str, Any]
) -> Collection:
    states = [journal.state() for journal in journals]
    skipped: Counter[str] = sum(
        (Counter(state["skipped"] | state["passed"]) for state in states), Counter()
    )
    staged: Counter[str] = sum((Counter(state["kept"]) for state in states), Counter())
    largest = max((n for label, n in staged.items() if label != recipe.negative), default=0)
    quota = Quota(min(largest, recipe.cap or largest))

    def records() -> Iterator[Record]:
        for journal in journals:
            for record in journal.records():
                if quota.admit(record["labels"]):
                    yield record
                else:
                    skipped["class full"] += 1

    def summary() -> dict[str, Any]:
        counts, reasons = (dict(sorted(tally.items())) for tally in (quota.counts, skipped))
        return {"counts": counts, "skipped": reasons, "settings": settings}

    write_collection(records(), output, settings["format"], work, summary)
    return Collection(output, **summary())
