"""What the commands share: options, reading documents, and showing results."""

from __future__ import annotations

import os
import select
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from ..io.documents import Document, read_documents
from ..io.formats import FORMATS
from ..io.outputs import replacing
from ..io.results import print_rows

Options = dict[str, Any]
Row = Mapping[str, object]

SOURCE = click.Path(exists=True, allow_dash=True)
FILE = click.Path(exists=True, dir_okay=False)
TARGET = click.Path(dir_okay=False, path_type=Path)
KERNELS = ("blend", "l2", "linear", "path", "hypernym", "domains", "graph", "gvsm", "lsi")
READING = (
    "text_column",
    "label_column",
    "title_column",
    "label_separator",
    "encoding",
    "delimiter",
    "sheet",
)


def group(*options: Callable[..., Any]) -> Callable[..., Any]:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


reading = group(
    click.option("--text-column", metavar="NAME", help="The column of texts."),
    click.option("--label-column", metavar="NAME", help="The column of labels."),
    click.option("--title-column", metavar="NAME", help='The column of titles; "" for none.'),
    click.option("--label-separator", metavar="TEXT", help="Between several labels in a cell."),
    click.option("--input-format", type=click.Choice(FORMATS), help="If the suffix does not say."),
    click.option("--encoding", metavar="NAME", help="Of text files.  [default: utf-8]"),
    click.option("--delimiter", metavar="CHAR", help="Of CSV, if the header does not show it."),
    click.option("--sheet", metavar="NAME", help="Of a workbook."),
)
formatting = click.option(
    "--format",
    type=click.Choice(["table", "jsonl", "csv"]),
    help="Of the results.  [default: a table on a terminal, else JSON Lines]",
)
results = group(
    click.option("-o", "--output", type=TARGET, help="Write the results to a .csv or .jsonl file."),
    formatting,
)
kernel_choice = group(
    click.option("--kernel", type=click.Choice(KERNELS), default="blend", show_default=True),
    click.option("--width", default=4.0, show_default=True, help="Of the l2 kernel."),
    click.option("--decay", type=float, help="Of the l2 kernel.  [default: the width]"),
)
jobs = click.option("-j", "--jobs", "n_jobs", type=int, help="Cores to use.  [default: all]")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")


def plot(what: str) -> Callable[..., Any]:
    def check(context: click.Context, _: Any, path: Path | None) -> Path | None:
        if path is not None:
            from ..plots import check_format  # fails before the work, if it is going to

            check_format(path)
        return path

    return click.option(
        "--plot", type=TARGET, callback=check, help=f"Draw {what} (.png, .svg, .pdf)."
    )


def pick(options: Options, *names: str) -> Options:
    return {name: options[name] for name in names if options.get(name) is not None}


def kernel_settings(options: Options) -> Options:
    return pick(options, "kernel", "width", "decay", "n_jobs")


def documents_in(path: str, options: Options, labelled: bool = False) -> Iterator[Document]:
    return read_documents(
        path, labelled=labelled, format=options["input_format"], **pick(options, *READING)
    )


def all_documents(path: str, options: Options, labelled: bool = False) -> list[Document]:
    if not (documents := list(documents_in(path, options, labelled))):
        raise ValueError(f"{path} holds no texts")
    return documents


def texts_of(documents: Iterable[Document]) -> list[str]:
    from ..text.counts import with_title

    return [with_title(document.title, document.text) for document in documents]


def check_targets(sources: Iterable[Any], *targets: Path | None) -> None:
    """Refuse, before any work, a result that could not be written or would replace an input."""
    taken = [Path(source).resolve() for source in sources if source not in (None, "-")]
    for target in filter(None, targets):
        if target.resolve() in taken:
            raise ValueError(
                f"{target} is already in use here and would be overwritten: choose another name"
            )
        if not target.resolve().parent.is_dir():
            raise ValueError(f"cannot write {target}: its folder does not exist")
        taken.append(target.resolve())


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


def show(rows: Iterable[Row], format: Any, output: Path | None = None) -> None:
    if output is not None:
        format = format or {".csv": "csv", ".jsonl": "jsonl"}.get(output.suffix.lower())
        if format is None:
            raise ValueError(
                f"name the results *.csv or *.jsonl, not {output.name}, or give --format"
            )
        encoding = "utf-8-sig" if format == "csv" else "utf-8"  # Excel needs the mark
        with (
            replacing(output) as path,
            path.open("w", encoding=encoding, errors="backslashreplace", newline="") as file,
        ):
            print_rows(rows, (), file, format)
        return
    try:
        print_rows(rows, (), sys.stdout, format or ("table" if sys.stdout.isatty() else "jsonl"))
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
