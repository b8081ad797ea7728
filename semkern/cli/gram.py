"""semkern gram."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from ..io.documents import Document
from ..io.outputs import FileKind, is_device, writing
from . import options as shared
from .options import SOURCE, TARGET
from .sources import documents_in, read_whole, texts_of
from .streaming import cluster_client
from .targets import hold_results, show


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
    from ..io.matrices import check_libsvm_room, check_npy_room

    if (test is None) != (test_output is None):
        raise click.UsageError("--test and --test-output go together")
    paths = [output, test_output] if test_output else [output]
    hold_results([data, test], options, *((path, kind_of(path)) for path in paths))
    streams = [documents_in(data, options, labelled=not is_npy(output))]
    if test and test_output:
        streams.append(documents_in(test, options, labelled=False if is_npy(test_output) else None))
    files = read_whole(*streams)
    training, matrices = files[0], list(zip(paths, files, strict=True))
    if not is_npy(output) and (blank := next((d for d in training if not d.labels), None)):
        raise ValueError(f"LIBSVM needs every label, and row {blank.id} has none: write .npy")
    for path, documents in matrices:
        check_room = check_npy_room if is_npy(path) else check_libsvm_room
        check_room(path, (len(documents), len(training)))
    numbers = numbers_for(
        [d for path, documents in matrices if not is_npy(path) for d in documents]
    )
    if options["plot"] and len(training) < 2:
        raise ValueError("the plot needs two texts")

    from ..estimators.transformers import SemanticKernel

    texts = texts_of(training)
    kernel = SemanticKernel(**shared.kernel_settings(options), degree=options["degree"]).fit(texts)
    with cluster_client(options) as client, ExitStack() as both_or_neither:
        for path, documents in matrices:
            part = both_or_neither.enter_context(writing(path, kind_of(path), sync=False))
            write_matrix(kernel, documents, training, numbers, part, client)
    show(({"label": label, "number": number} for label, number in numbers.items()), (), options)
    if options["plot"]:
        from .. import plots

        figure = plots.plot_documents(*texts[:2], **shared.pick(options, "width", "decay"))
        plots.save(figure, options["plot"])


def is_npy(path: Path) -> bool:
    return path.suffix.lower() == ".npy"


def kind_of(path: Path) -> FileKind:
    from ..io.matrices import LIBSVM_FILE, NPY_FILE

    return NPY_FILE if is_npy(path) else LIBSVM_FILE


def numbers_for(documents: list[Document]) -> dict[str, int]:
    from ..io.matrices import label_numbers

    if several := next((d for d in documents if len(d.labels) > 1), None):
        raise ValueError(
            f"LIBSVM takes one label a text, and row {several.id} has several: write .npy"
        )
    return label_numbers(label for document in documents for label in document.labels)


def write_matrix(
    kernel: Any,
    documents: list[Document],
    training: list[Document],
    numbers: dict[str, int],
    path: Path,
    client: Any,
) -> None:
    from ..cluster import fill_npy, run_tasks
    from ..core.arrays import memory_size
    from ..io.matrices import row_blocks, write_libsvm, write_npy

    texts, shape = texts_of(documents), (len(documents), len(training))
    if client is not None and is_npy(path) and not is_device(path):
        fill_npy(client, kernel.transform, texts, path, shape, "float64", progress=None)
        return
    if client is None and documents is training and 8 * len(texts) ** 2 < memory_size() / 4:
        blocks = iter([kernel._gram(kernel.model_.embedding)])  # whole, symmetry saves half the work
    else:
        tasks = [texts[rows] for rows in row_blocks(shape)]
        blocks = run_tasks(client, kernel.transform, tasks, progress=None)
    if is_npy(path):
        write_npy(blocks, shape, path)
    else:
        write_libsvm(blocks, [numbers[d.labels[0]] if d.labels else 0 for d in documents], path)
