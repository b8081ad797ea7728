"""Answering documents as they come, on threads or on a cluster."""

import os
import select
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from ..io.documents import Document
from ..io.results import Row
from .options import Options


@contextmanager
def cluster_client(options: Options) -> Iterator[Any]:
    if options["scheduler"] is None:
        yield None
        return
    from ..cluster import connect

    with connect(options["scheduler"]) as client:
        yield client


def stream(
    rows_for: Callable[[list[Document]], list[Row]],
    documents: Iterable[Document],
    is_live: bool,
    options: Options,
) -> Iterator[Row]:
    """Rows for documents as they come. From stdin, whatever has arrived is answered at once."""
    from ..cluster import run_tasks
    from ..core.blocks import progress_bar, run_blocks
    from ..text.counts import text_blocks

    def is_idle() -> bool:
        return not select.select([sys.stdin], [], [], 0)[0]

    blocks = text_blocks(
        documents, lambda d: len(d.text), is_idle if is_live and os.name == "posix" else None
    )
    on_screen = options["output"] is None and sys.stdout.isatty()
    with (
        cluster_client(options) as client,
        progress_bar(False if on_screen else None, unit=" texts") as bar,
    ):
        for rows in (
            run_tasks(client, rows_for, blocks)
            if client
            else run_blocks(rows_for, blocks, 1 if is_live else options["n_jobs"])
        ):
            yield from rows
            bar.update(len(rows))
            sys.stdout.flush()
