"""categorize and collect."""

from __future__ import annotations

import json
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import click

from ..io.documents import Document
from ..io.outputs import check_apart
from ..io.results import Row
from . import options as shared
from .options import FILE, SOURCE, Options
from .sources import Inputs, documents_in, reported
from .streaming import cluster_client, stream
from .targets import hold_results, show

SETTINGS = ("method", "depth", "table", "parser")

labelling = shared.group(
    click.option(
        "--class",
        "named",
        metavar="NAME=DOMAIN,...",
        multiple=True,
        help="A class, as domains or seed words. Repeat it.",
    ),
    click.option("--classes", type=FILE, help='A JSON file such as {"money": ["economy"]}.'),
    click.option("--model", type=FILE, help="A saved DomainCategorizer."),
    click.option("--method", type=click.Choice(["evidence", "paper"]), help="[default: evidence]"),
    click.option("--depth", type=int, help="Roll the domains up to this level."),
    click.option("--table", type=FILE, help="Your own synset-to-domain table."),
    click.option(
        "--parser", type=click.Choice(["link-grammar"]), help="Parse each sentence: slow."
    ),
    click.option("--threshold", type=float, help="The least weight for a label."),
)


def classes_of(options: Options) -> dict[str, list[str]] | None:
    classes = {}
    if options["classes"]:
        try:
            classes = json.loads(Path(options["classes"]).read_bytes())
        except ValueError as error:
            raise ValueError(f"{options['classes']} is not JSON: {error}") from error
        if not isinstance(classes, dict):
            raise ValueError(
                f'{options["classes"]} must hold an object such as {{"money": ["economy"]}}'
            )
    for named in options["named"]:
        name, _, items = named.partition("=")
        classes.setdefault(name, []).extend(item.strip() for item in (items or name).split(","))
    return classes if options["classes"] or options["named"] else None


def categorizer_of(options: Options) -> Any:
    from ..domains.categorizer import Categorizer

    classes, settings = classes_of(options), shared.pick(options, *SETTINGS)
    if options["model"]:
        from ..storage.models import read_model

        if classes or settings:
            raise click.UsageError("a saved --model has its own classes and method")
        kind, categorizer, _ = read_model(options["model"])
        if kind != "categorizer":
            raise ValueError(f"{options['model']} holds a {kind}, not a DomainCategorizer")
    else:
        categorizer = Categorizer.build(classes, **settings)
    return categorizer.with_settings(**shared.pick(options, "threshold", "top_k"))


def rankings(categorizer: Any, explain: bool, documents: list[Document]) -> list[Row]:
    weights = categorizer.transform([d.text for d in documents], [d.title for d in documents])
    rows: list[Row] = []
    for document, ranking in zip(documents, categorizer.rank(weights, digits=4), strict=True):
        row = {
            "id": document.id,
            "labels": [label for label, _ in ranking],
            "weights": [weight for _, weight in ranking],
        }
        if explain:
            behind = categorizer.explain(document.text, document.title, words=5)
            row["because"] = [
                " ".join([f"{label}:", *(word for word, _ in words)])
                for label, words in behind.items()
            ]
        rows.append(row)
    return rows


@click.command()
@click.argument("data", type=SOURCE, nargs=-1)
@labelling
@click.option("-k", "--top-k", type=int, default=5, show_default=True, help="Labels for each text.")
@click.option(
    "--fit", is_flag=True, help="Adapt to the texts first. This holds them all in memory."
)
@click.option("--explain", is_flag=True, help="Add the words behind each label.")
@shared.results
@shared.plot("the first text's weights")
@shared.reading
@shared.jobs
@shared.scheduler
def categorize(data: tuple[str, ...], fit: bool, **options: Any) -> None:
    """Label texts or Wikipedia pages with WordNet Domains, or your classes, with no training."""
    inputs = [*(data or "-"), *shared.pick(options, "classes", "model", "table").values()]
    hold_results(inputs, options)
    categorizer, documents = categorizer_of(options), iter(Inputs(data, options))
    first = list(islice(documents, None if fit else 1 if options["plot"] else 0))
    if fit:
        categorizer = categorizer.fit([d.text for d in first], titles=[d.title for d in first])
    rows_for = partial(rankings, categorizer, options["explain"])
    rows = stream(rows_for, chain(first, documents), not data or "-" in data, options)
    show(rows, (), options)
    if options["plot"] and first:
        from .. import plots

        plots.save(
            plots.plot_domains(categorizer.categorize(first[0].text, first[0].title)),
            options["plot"],
        )


@click.command()
@click.argument("data", type=SOURCE, nargs=-1, required=True)
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), required=True, help="*.jsonl, or a folder."
)
@labelling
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

    check_apart(output, [*data, *shared.pick(options, "classes", "model", "table").values()])
    categorizer = categorizer_of(options)
    if options["multilabel"]:
        categorizer = categorizer.with_settings(multilabel=True)
    source: Any = [Path(path) for path in data]
    if "-" in data or shared.pick(options, "input_format", *shared.READING):
        source = chain.from_iterable(reported(documents_in(path, options)) for path in data)
    with cluster_client(options) as client:
        collection = build_collection(
            source, output, categorizer=categorizer, client=client,
            **shared.pick(options, "threshold", "max_per_class", "negatives", "text", "n_jobs"),
        )  # fmt: skip
    kept = [{"label": label, "texts": n, "skipped": ""} for label, n in collection.counts.items()]
    skipped = [{"label": "", "texts": n, "skipped": why} for why, n in collection.skipped.items()]
    show(kept + skipped, (), options)
