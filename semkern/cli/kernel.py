"""gram and order."""

from __future__ import annotations

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from ..io.outputs import replacing
from ..lexicon import bundled_lexicon
from . import options as shared
from .options import SOURCE, TARGET, all_documents, check_targets, show, texts_of


def write_gram(
    kernel: Any, texts: list[str], is_training: bool, labels: list[int], path: Path, client: Any
) -> None:
    import numpy as np

    from .. import cluster
    from ..core.arrays import memory_size
    from ..core.blocks import slices
    from ..io.libsvm import write_libsvm

    if not is_npy(path):
        blocks = [texts[rows] for rows in slices(len(texts), 512)]
        write_libsvm(cluster.run_tasks(client, kernel.transform, blocks, None), labels, path)
    elif client is None and is_training and 8 * len(texts) ** 2 < memory_size() / 4:
        with path.open("wb") as file:  # whole, the symmetric matrix takes half the work
            np.save(file, kernel.gram(kernel.training_))
    else:
        cluster.gram(client, kernel.transform, texts, path, progress=None)


def is_npy(path: Path) -> bool:
    return path.suffix.lower() == ".npy"


@click.command()
@click.argument("data", type=SOURCE)
@click.option(
    "-o", "--output", type=TARGET, required=True, help="*.npy, or any other name for LIBSVM."
)
@click.option("--test", type=SOURCE, help="Texts to compare with the training texts.")
@click.option("--test-output", type=TARGET, help="Where their matrix goes.")
@shared.kernel_choice
@click.option("--degree", default=1, show_default=True, help="Above 1: (K + 1) ** degree.")
@shared.plot("the first two texts as functions of the l2 kernel")
@shared.reading
@shared.formatting
@shared.jobs
@shared.scheduler
def gram(
    data: str, output: Path, test: str | None, test_output: Path | None, **options: Any
) -> None:
    """Write Gram matrices, for NumPy or for `svm-train -t 4`.

    LIBSVM needs numbers for labels; the result lists which label got which.
    """
    from ..estimators.transformers import SemanticKernel
    from ..io.libsvm import label_numbers

    if (test is None) != (test_output is None):
        raise click.UsageError("--test and --test-output go together")
    check_targets([data, test], output, test_output, options["plot"])
    jobs = {output: all_documents(data, options, labelled=not is_npy(output))}
    if test and test_output:
        jobs[test_output] = all_documents(test, options)
    labelled = [d for path, documents in jobs.items() if not is_npy(path) for d in documents]
    if several := next((d for d in labelled if len(d.labels) > 1), None):
        raise ValueError(
            f"LIBSVM takes one label a text, and row {several.id} has several: write .npy"
        )
    texts = texts_of(jobs[output])
    if options["plot"] and len(texts) < 2:
        raise ValueError("the plot needs two texts")
    numbers = label_numbers(label for document in labelled for label in document.labels)
    kernel = SemanticKernel(**shared.kernel_settings(options), degree=options["degree"]).fit(texts)
    with shared.cluster_client(options) as client, ExitStack() as both_or_neither:
        for path, documents in jobs.items():
            labels = [numbers.get(d.labels[0], 0) if d.labels else 0 for d in documents]
            temporary = both_or_neither.enter_context(replacing(path, sync=False))
            write_gram(kernel, texts_of(documents), path == output, labels, temporary, client)
    show(
        ({"label": label, "number": number} for label, number in numbers.items()), options["format"]
    )
    if options["plot"]:
        from .. import plots

        plots.save(
            plots.plot_documents(*texts[:2], **shared.pick(options, "width", "decay")),
            options["plot"],
        )


@click.command()
@click.argument("data", type=SOURCE, default="-")
@click.option("--terms", is_flag=True, help="DATA lists terms, one a line, and not texts.")
@click.option(
    "--measure",
    type=click.Choice(["jcn", "res", "lin", "path", "lch", "wup"]),
    default="jcn",
    show_default=True,
)
@shared.results
@shared.plot("neighbours' distances before and after")
@shared.reading
def order(data: str, terms: bool, measure: str, **options: Any) -> None:
    """Put the terms of some texts in semantic order, each with its gap from the one before."""
    from ..l2.ordering import order_terms
    from ..text.counts import TermCounter

    check_targets([data], options["output"], options["plot"])
    if terms:
        lines = shared.documents_in(
            data, options | {"input_format": options["input_format"] or "lines"}
        )
        vocabulary = list(dict.fromkeys(line.text.strip() for line in lines if line.text.strip()))
    else:
        vocabulary = (
            TermCounter(bundled_lexicon().words)
            .count(texts_of(all_documents(data, options)))[1]
            .names.take()
        )
    ordered = order_terms(vocabulary, measure=measure)
    gaps = [None, *(gap if gap < float("inf") else None for gap in ordered.gaps.round(4).tolist())]
    rows = ({"term": term, "gap": gap} for term, gap in zip(ordered.terms, gaps, strict=False))
    show(rows, options["format"], options["output"])
    if options["plot"]:
        from .. import plots

        plots.save(plots.plot_neighbour_distances(ordered, measure=measure), options["plot"])
