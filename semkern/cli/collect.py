"""semkern collect."""

from pathlib import Path
from typing import Any

import click

from ..io.documents import Documents
from ..io.outputs import check_apart
from ..io.wording import listing
from . import options as shared
from .categorizing import categorizer_for, categorizer_options, named_files
from .destinations import show
from .inputs import documents_in
from .messages import say
from .options import SOURCE, Options, cluster_client

FEW_TEXTS = 10  # a class with fewer leaves less than two for each of the folds that measure it


@click.command()
@click.argument("data", type=SOURCE, nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    type=shared.OutputPath(path_type=Path),
    required=True,
    help="*.jsonl, or a folder.",
)
@categorizer_options
@click.option("--max-per-class", type=int, help="Keep only each class's first so many.")
@click.option("--negatives", is_flag=True, help='Add texts that are in no class, as "other".')
@click.option("--multilabel", is_flag=True, help="Keep every label that passes, not just the best.")
@click.option(
    "--text",
    type=click.Choice(["full", "lead"]),
    default="full",
    show_default=True,
    help="What to keep of a page.",
)
@shared.reading
@shared.formatting
@shared.jobs
@shared.scheduler
def collect(data: tuple[str, ...], output: Path, **options: Any) -> None:
    """Build a labelled collection from Wikipedia dumps or other texts. Run it again to resume."""
    from ..collection.build import build_collection

    check_apart(output, [*data, *named_files(options)])  # the library never learns of some of these
    categorizer = categorizer_for(options)
    if options["multilabel"]:
        categorizer = categorizer.with_settings(multilabel=True)
    sources = [source_for(path, options) for path in data]
    settings = shared.pick(options, "threshold", "max_per_class", "negatives", "text", "n_jobs")
    with cluster_client(options) as client:
        collection = build_collection(
            sources, output, categorizer=categorizer, client=client, **settings
        )
    for source in sources:
        if isinstance(source, Documents):
            say(source.summary())
    kept = [{"label": label, "texts": n, "skipped": ""} for label, n in collection.counts.items()]
    skipped = [{"label": "", "texts": n, "skipped": why} for why, n in collection.skipped.items()]
    show(kept + skipped, ["label", "texts", "skipped"], options)
    is_named = categorizer.settings.classes or categorizer.settings.seeds
    named = map(str, categorizer.classes_) if is_named else ()
    warn_of_small_classes(dict.fromkeys(named, 0) | collection.counts, options)


def source_for(path: str, options: Options) -> Path | Documents:
    """The library reads a dump by its path, and so do a cluster's workers any file."""
    from ..io.wikipedia import is_dump

    if is_dump(path) and not options["input_format"]:
        return Path(path)
    has_options = path == "-" or shared.pick(options, "input_format", *shared.READING)
    return Path(path) if options["scheduler"] and not has_options else documents_in(path, options)


def warn_of_small_classes(counts: dict[str, int], options: Options) -> None:
    enough = min(FEW_TEXTS, options["max_per_class"] or FEW_TEXTS)
    small = [f"{label} ({count})" for label, count in counts.items() if count < enough]
    if small or not counts:
        problem = f"too few texts to train on, under {enough}, in {listing(small)}"
        say(
            f"Warning: {problem if small else 'no text got a label'}. Give more input or a lower "
            "--threshold, or define the classes more widely"
        )
