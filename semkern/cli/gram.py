"""semkern gram."""

import math
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import click

from ..io.documents import Document, Documents
from ..io.outputs import FileKind, free_bytes, is_device, writing
from . import options as shared
from .destinations import hold_results, show
from .inputs import documents_in, read_whole, texts_of
from .options import SOURCE, TARGET, Options, cluster_client

MEMORY_SHARE = 0.25  # a matrix that takes less is computed whole, where symmetry halves the work
LEAST_CELL_BYTES = len(" 1:0")  # in either format


class MatrixJob(NamedTuple):
    """A file to write, with a row for each document."""

    path: Path
    documents: list[Document]
    shape: tuple[int, int]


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
    if (test is None) != (test_output is None):
        raise click.UsageError("--test and --test-output go together")
    paths, streams = [output], [documents_in(data, options, labelled=not is_npy(output))]
    if test and test_output:
        paths.append(test_output)
        streams.append(documents_in(test, options, labelled=False if is_npy(test_output) else None))
    hold_results([data, test], options, *((path, file_kind(path)) for path in paths))
    limit_to_disk(streams[0], output)
    files = read_whole(*streams)
    jobs = [
        MatrixJob(path, documents, (len(documents), len(files[0])))
        for path, documents in zip(paths, files, strict=True)
    ]
    check_jobs(jobs)
    if options["plot"] and len(files[0]) < 2:
        raise ValueError("the plot needs two texts")
    numbers = numbers_for(jobs)
    write_matrices(jobs, numbers, options)
    show(({"label": label, "number": number} for label, number in numbers.items()), (), options)
    if options["plot"]:
        from .. import plots

        texts = texts_of(files[0])
        band = shared.pick(options, "spacing", "width", "decay")
        plots.save(plots.plot_documents(*texts[:2], others=texts[2:], **band), options["plot"])


def is_npy(path: Path) -> bool:
    return path.suffix.lower() == ".npy"


def file_kind(path: Path) -> FileKind:
    from ..io.matrices import LIBSVM_FILE, NPY_FILE

    return NPY_FILE if is_npy(path) else LIBSVM_FILE


def limit_to_disk(texts: Documents, output: Path) -> None:
    """Stop reading as soon as the texts are too many for their matrix to fit."""
    most = math.isqrt(free_bytes(output) // LEAST_CELL_BYTES)
    texts.refuse_beyond(
        most,
        f"cannot write {output}: there are over {most:,} texts, and the disk has no room for their "
        "matrix. Take a sample, or use `semkern train`, which needs no matrix",
    )


def check_jobs(jobs: list[MatrixJob]) -> None:
    """Refuse, before any fitting, what the disk or LIBSVM's format cannot hold."""
    from ..io.matrices import check_libsvm_room, check_npy_room

    for job in jobs:
        if is_npy(job.path):
            check_npy_room(job.path, job.shape)
            continue
        check_libsvm_room(job.path, job.shape)
        for document in job.documents:
            if len(document.labels) > 1 or (not document.labels and job is jobs[0]):
                raise ValueError(
                    f"LIBSVM takes one label a text, and row {document.id} has "
                    f"{'several' if document.labels else 'none'}: write .npy"
                )


def numbers_for(jobs: list[MatrixJob]) -> dict[str, int]:
    from ..io.matrices import label_numbers

    documents = (document for job in jobs if not is_npy(job.path) for document in job.documents)
    return label_numbers(label for document in documents for label in document.labels)


def write_matrices(jobs: list[MatrixJob], numbers: dict[str, int], options: Options) -> None:
    """Fit the kernel to the first job's documents, and write all the files or none."""
    from ..cluster import fill_npy, run_tasks
    from ..core.arrays import memory_size
    from ..estimators.transformers import SemanticKernel
    from ..io.matrices import row_blocks

    kernel = SemanticKernel(**shared.kernel_settings(options), degree=options["degree"])
    with cluster_client(options) as client, ExitStack() as parts:
        for job in jobs:
            part = parts.enter_context(writing(job.path, file_kind(job.path), sync=False))
            texts, is_training = texts_of(job.documents), job is jobs[0]
            if (
                is_training
                and client is None
                and 8 * len(texts) ** 2 < MEMORY_SHARE * memory_size()
            ):
                write_blocks([kernel.fit_transform(texts)], job, numbers, part)
                continue
            if is_training:
                kernel.fit(texts)
            if client is not None and is_npy(part) and not is_device(part):
                fill_npy(client, kernel.transform, texts, part, job.shape, float, progress=None)
            else:
                tasks = [texts[rows] for rows in row_blocks(job.shape)]
                write_blocks(run_tasks(client, kernel.transform, tasks, None), job, numbers, part)


def write_blocks(blocks: Iterable[Any], job: MatrixJob, numbers: dict[str, int], to: Path) -> None:
    from ..io.matrices import write_libsvm, write_npy

    if is_npy(job.path):
        write_npy(blocks, job.shape, to)
    else:
        write_libsvm(blocks, [numbers[d.labels[0]] if d.labels else 0 for d in job.documents], to)
