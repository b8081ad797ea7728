"""What `predict` and `categorize` share: a row of results for each document, as they come."""

import os
import select
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from ..io.documents import Document
from ..io.results import Row
from .destinations import show, shown_format
from .inputs import Inputs
from .messages import say
from .options import Options, cluster_client

Fields = dict[str, list[Any]]  # for each field of the results, a value for each document
Answer = Callable[[list[Document]], Fields]

DIGITS = 4  # of a score, weight or confidence
EXPLAINING_WORDS = 5  # the most words that --explain gives for a label
WAYS_TO_USE = {"classifier": "`semkern predict`", "categorizer": "`semkern categorize --model`"}


def saved_model(path: str, kind: str) -> Any:
    """The plain model in a file, which needs no scikit-learn."""
    from ..storage.models import read_model

    if (saved := read_model(path)).kind != kind:
        way = WAYS_TO_USE.get(saved.kind, "semkern.load in Python")
        raise ValueError(f"{path} holds a {saved.kind}, not a {kind}: give it to {way}")
    return saved.model


def answer_all(
    answer: Answer,
    names: list[str],
    documents: Iterable[Document],
    inputs: Inputs,
    options: Options,
) -> None:
    """Show each document's id and the fields `names`, which are "text" and those of `answer`."""
    if shown_format(options) == "table":  # where a text is wide, and reads best at the end
        names = sorted(names, key=lambda name: name == "text")

    def header() -> Iterator[str]:
        """A generator, as the input's columns are known only once it is being read."""
        cells = dict.fromkeys(inputs.columns) if options["keep_columns"] else None
        yield from row_for(Document("", cells=cells or None), dict.fromkeys(names))

    rows_for = partial(rows_of_block, answer, names)
    show(stream(rows_for, documents, "-" in inputs.paths, options), header(), options)
    for summary in inputs.summaries:  # now, or they would land among the rows on a terminal
        say(summary)


def rows_of_block(answer: Answer, names: list[str], documents: list[Document]) -> list[Row]:
    fields = answer(documents) | {"text": [document.text for document in documents]}
    return [
        row_for(document, dict(zip(names, values, strict=True)))
        for document, *values in zip(documents, *(fields[name] for name in names), strict=True)
    ]


def row_for(document: Document, results: dict[str, Any]) -> Row:
    """Kept cells stand in for the text and id, and give way to a result of the same name."""
    if document.cells is None:
        return {"id": document.id, **results}
    del results["text"]
    row = {} if "id" in map(str.casefold, document.cells) else {"id": document.id}
    for column, value in document.cells.items():
        name = column
        while name.casefold() in results or (name != column and name in document.cells):
            name = f"input_{name}"
        row[name] = value
    return row | results


def stream(
    rows_for: Callable[[list[Document]], list[Row]],
    documents: Iterable[Document],
    is_live: bool,
    options: Options,
) -> Iterator[Row]:
    """Work on threads or a cluster. From stdin, whatever has arrived is answered at once."""
    from ..core.blocks import run_blocks
    from ..text.counts import text_blocks

    def is_idle() -> bool:
        return not select.select([sys.stdin], [], [], 0)[0]

    if sys.stderr.isatty() and (options["output"] or not sys.stdout.isatty()):
        from ..core.blocks import progress_bar

        documents = progress_bar(True, documents, unit=" texts")
    hurry = is_idle if is_live and os.name == "posix" else None
    blocks = text_blocks(documents, lambda document: len(document.text), hurry)
    with cluster_client(options) as client:
        if client is None:
            results = run_blocks(rows_for, blocks, 1 if is_live else options["n_jobs"])
        else:
            from ..cluster import run_tasks

            results = run_tasks(client, rows_for, blocks)
        for rows in results:
            yield from rows
            sys.stdout.flush()
