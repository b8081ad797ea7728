"""Work past one machine, on Dask. Each task runs the same function as it does locally."""

from __future__ import annotations

import os
import pickle
import warnings
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Executor
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from .core.blocks import Block, Result, progress_bar, run_on
from .core.checks import as_strings
from .io.matrices import NPY_FILE, check_npy_room, npy_header, row_blocks
from .io.outputs import FilePath, is_device, writing
from .text.counts import text_blocks

PAGE_BYTES = 2**16  # the largest memory page in common use, and a multiple of the others


def connect(scheduler: str) -> Any:
    """A client for a scheduler's address."""
    try:
        from distributed import Client
    except ImportError as error:
        raise ImportError("a cluster needs Dask: pip install 'semkern[dask]'") from error
    return Client(scheduler, set_as_default=False)


class SentOnce(Executor):
    """Submits a function to the workers once, however large its model, and then only blocks.

    The function is a task and not scattered data, so the scheduler can send it again when the
    workers that held it are lost.
    """

    def __init__(self, client: Any, function: Callable[..., Any]) -> None:
        import cloudpickle

        self.client = client
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            self.function = client.submit(pickle.loads, cloudpickle.dumps(function), pure=False)

    def submit(self, _: Any, /, *args: Any, **kwargs: Any) -> Any:
        return self.client.submit(call, self.function, pickle.dumps(args[0]), pure=False)


def call(function: Callable[[Any], Result], block: bytes) -> Result:
    return function(pickle.loads(block))  # pickled, or Dask would search a list of texts for keys


def run_tasks(
    client: Any,
    function: Callable[[Block], Result],
    blocks: Iterable[Block],
    progress: bool | None = False,
) -> Iterator[Result]:
    """`map` on a cluster, or here if `client` is None."""
    results: Iterator[Result] = map(function, blocks)
    if client is not None:
        ahead = 4 * max(sum(client.nthreads().values()), 1)
        results = run_on(SentOnce(client, function), function, blocks, ahead)
    total = len(blocks) if isinstance(blocks, Sized) else None
    return iter(progress_bar(progress, results, total=total, unit=" blocks"))


def predict(client: Any, model: Any, texts: Iterable[str], method: str = "predict") -> Any:
    """Run `model.predict(texts)` on a cluster.

    Parameters
    ----------
    client : distributed.Client or None
        None works in this process.
    model : estimator
        A fitted semkern estimator.
    texts : iterable of str
        The texts to label.
    method : str, default="predict"
        Any of the model's methods that gives a row for each text, such as "predict_proba".

    Returns
    -------
    numpy.ndarray or list
        What the method gives for all the texts at once.
    """
    parts = list(run_tasks(client, getattr(model, method), text_blocks(as_strings(texts))))
    return list(chain(*parts)) if isinstance(parts[0], list) else np.concatenate(parts)


def gram(
    client: Any,
    kernel: Callable[[Any], np.ndarray],
    X: Any,
    path: FilePath,
    progress: bool | None = False,
) -> np.memmap:
    """Write `kernel(X)` to a .npy file, block by block.

    Parameters
    ----------
    client : distributed.Client or None
        Its workers must see `path` as the caller does. None works in this process.
    kernel : callable
        Gives the Gram rows of some of `X`: a fitted `SemanticKernel`'s `transform`, or
        `functools.partial(l2_kernel, Y=Y, order=order)`.
    X : iterable of str, or CSR matrix
        The texts or documents, one for each row of the result.
    path : str or path-like
        A file that is there already is replaced only if it is a Gram matrix too.
    progress : bool or None, default=False
        Show a bar on stderr. None shows it only on a terminal.

    Returns
    -------
    numpy.memmap
        The file, as a read-only map.
    """
    X = X if getattr(X, "ndim", 1) == 2 else as_strings(X)
    if is_device(path):
        raise ValueError(f"{path} is a device or a pipe, and a memory map needs a file")
    with writing(path, NPY_FILE, mapped_files(X, kernel), sync=False) as part:
        no_rows = kernel(X[:0])
        shape = X.shape[0] if hasattr(X, "shape") else len(X), no_rows.shape[1]
        check_npy_room(path, shape, no_rows.dtype)
        fill_npy(client, kernel, X, part, shape, no_rows.dtype, progress)
    return np.load(path, mmap_mode="r")


def mapped_files(X: Any, kernel: Callable[[Any], np.ndarray]) -> list[FilePath]:
    """The files that `X` and a partial function's keywords are mapped from: these are inputs."""
    arrays = [X, *getattr(kernel, "keywords", {}).values()]
    return [array.filename for array in arrays if isinstance(array, np.memmap) and array.filename]


def fill_npy(
    client: Any,
    kernel: Callable[[Any], np.ndarray],
    X: Any,
    path: Path,
    shape: tuple[int, int],
    dtype: Any,
    progress: bool | None,
) -> None:
    """Workers write the pages that lie wholly in their blocks, and this process writes the rest.

    Over NFS each machine sends back whole pages, so two that wrote to one page could undo each
    other's cells.
    """
    header, row_bytes = npy_header(shape, dtype), shape[1] * np.dtype(dtype).itemsize
    os.truncate(path, len(header) + shape[0] * row_bytes)
    blocks = row_blocks(shape)
    tasks = [(len(header) + rows.start * row_bytes, X[rows]) for rows in blocks]
    write_at(path, 0, header)
    for ends in run_tasks(client, partial(write_whole_pages, kernel, dtype, path), tasks, progress):
        for offset, data in ends:
            write_at(path, offset, data)


def write_whole_pages(
    kernel: Callable[[Any], np.ndarray], dtype: Any, path: Path, task: tuple[int, Any]
) -> list[tuple[int, bytes]]:
    """Write a block of rows but for its two ends, which are returned with their offsets."""
    offset, block = task
    data = np.ascontiguousarray(kernel(block), dtype).ravel().view(np.uint8).data
    start = min(-offset % PAGE_BYTES, len(data))
    stop = start + (len(data) - start) // PAGE_BYTES * PAGE_BYTES
    write_at(path, offset + start, data[start:stop])
    return [(offset, bytes(data[:start])), (offset + stop, bytes(data[stop:]))]


def write_at(path: Path, offset: int, data: bytes | memoryview) -> None:
    """Written and not mapped: mapped pages would count against a worker's memory limit."""
    with path.open("rb+") as file:
        file.seek(offset)
        file.write(data)
