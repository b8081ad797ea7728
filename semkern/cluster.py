"""Work past one machine, on Dask. Each task runs the same function as it does locally."""

from __future__ import annotations

import pickle
import shutil
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Executor
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from .core.blocks import Block, Result, progress_bar, run_on, slices
from .core.checks import as_strings
from .io.outputs import replacing
from .text.counts import text_blocks

BLOCK_BYTES = 2**25  # of a Gram matrix, in one task


def connect(scheduler: str) -> Any:
    """A client for a scheduler's address."""
    try:
        from distributed import Client
    except ImportError as error:
        raise ImportError("a cluster needs Dask: pip install 'semkern[dask]'") from error
    return Client(scheduler, set_as_default=False)


class Shared(Executor):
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
        results = run_on(Shared(client, function), function, blocks, ahead)
    total = len(blocks) if isinstance(blocks, Sized) else None
    return iter(progress_bar(progress, results, total=total, unit=" blocks"))


def predict(client: Any, model: Any, texts: Iterable[str], method: str = "predict") -> np.ndarray:
    """`model.predict(texts)`, or another of its methods that gives a row a text, on a cluster."""
    return np.concatenate(
        list(run_tasks(client, getattr(model, method), text_blocks(as_strings(texts))))
    )


def write_rows(rows_of: Callable[[Any], np.ndarray], path: Path, task: tuple[int, Any]) -> None:
    """Written and not mapped: mapped pages would count against the worker's memory limit."""
    offset, block = task
    with path.open("rb+") as file:
        file.seek(offset)
        rows_of(block).tofile(file)


def gram(
    client: Any,
    kernel: Callable[[Any], np.ndarray],
    X: Any,
    path: str | PathLike[str],
    progress: bool | None = False,
) -> np.memmap:
    """Write `kernel(X)` to a .npy file, block by block, and return it as a read-only map.

    Parameters
    ----------
    client : a Dask client whose workers see `path` as the caller does, or None to work here.
    kernel : gives the Gram rows of some of X: a fitted `SemanticKernel`'s `transform`, or
        `functools.partial(l2_kernel, Y=Y, order=order)`.
    X : texts, or a CSR matrix.
    """
    X = X if getattr(X, "ndim", 1) == 2 else as_strings(X)
    n, m = X.shape[0] if hasattr(X, "shape") else len(X), kernel(X[:0]).shape[1]
    with replacing(path, sync=False) as temporary:
        if 8 * n * m > (free := shutil.disk_usage(temporary.parent).free):
            raise OSError(
                f"a {n:,} x {m:,} matrix needs {8e-9 * n * m:,.1f} GB; "
                f"the disk has {free / 1e9:,.1f} GB free"
            )
        start = np.lib.format.open_memmap(temporary, "w+", np.float64, (n, m)).offset
        blocks = slices(n, max(BLOCK_BYTES // (8 * m + 1), 32))
        tasks = [(start + 8 * m * rows.start, X[rows]) for rows in blocks]
        write = partial(write_rows, kernel, temporary)
        deque(run_tasks(client, write, tasks, progress), 0)
    return np.load(path, mmap_mode="r")
