"""From a Wikipedia dump, or any documents, to a labelled collection (Addis et al., section 3).

This checks the arguments and guards the output. A `Run` does the work.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from ..core.blocks import worker_count
from ..io.outputs import FilePath, check_apart, errors_naming, guard, is_device
from .edits import collection_kind, read_summary
from .journal import ResumeError
from .origins import file_behind, origins_of
from .recipe import Recipe
from .run import Collection, Run, work_folder
from .writer import Target, check_folder_names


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
    source : path, list of paths, or iterable
        A MediaWiki dump, or any file or folder that the command line reads. A list of those, as
        `pathlib.Path` or as strings that are all file names. Or an iterable of texts, of
        (title, text) pairs, or of dicts with "text" and perhaps "title" and "id".
    output : str or path
        A JSON Lines file, or a folder that gets a subfolder for each class.
    classes : dict or list, optional
        As in `DomainCategorizer`. By default, every domain.
    categorizer : DomainCategorizer, optional
        In place of `classes`. It may be fitted, or multi-label.
    threshold : float, optional
        The least weight that a label needs. The default is the categorizer's, or if that is 0,
        0.2 (0.05 for `method="paper"`).
    max_per_class : int, optional
        Keep only each class's first so many documents.
    negatives : bool, default=False
        Add documents that are clearly in no class, labelled "other", up to as many as the largest
        class has.
    format : {"jsonl", "folders"}, optional
        By default a name with a suffix is JSON Lines.
    text : {"full", "lead"}, default="full"
        What to keep of a Wikipedia page. Labels always come from the lead.
    n_jobs : int, optional
        Threads that label. By default, one for each core.
    client : distributed.Client, optional
        A cluster. Each file is a task, and workers need the same paths as the caller.
    progress : bool, optional
        Show a bar on stderr. By default only on a terminal.

    Returns
    -------
    Collection
        Its path, counts and settings.

    Raises
    ------
    FileExistsError
        If the output is anything but an unedited collection, or another run is writing it.
    ValueError
        If the output is, holds or lies within a source. If a source is damaged; the documents
        before the damage are then written, unless that would replace a complete collection.
    """
    target, origins, workers = Target.of(output, format), origins_of(source), worker_count(n_jobs)
    if client is not None and not all(isinstance(origin, Path) for origin in origins):
        raise ValueError("a cluster reads files: give their paths as the source")
    recipe = Recipe.of(classes, categorizer, threshold, max_per_class, negatives, text)
    if target.is_folder:
        check_folder_names(recipe.labels)
    with holding(target, [file_behind(origin) for origin in origins]), errors_naming(output):
        run = Run(target, origins, recipe)
        try:
            run.label(workers, client, progress)
        except ResumeError:
            raise
        except ValueError:
            run.salvage()
            raise
        return run.finish()


@contextmanager
def holding(target: Target, inputs: Sequence[FilePath | None]) -> Iterator[None]:
    """Guard the output, and the files that go with it."""
    if is_device(target.path):
        raise FileExistsError(f"{target.path} is no file or folder: choose another output")
    for path in target.path, target.settings_file, work_folder(target):
        check_apart(path, inputs)
    target.path.parent.mkdir(parents=True, exist_ok=True)
    with guard(target.path, collection_kind(target)):
        if target.settings_file.is_file():  # it is replaced even if its documents are gone
            read_summary(target.settings_file)
        yield
