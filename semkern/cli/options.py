"""The options that several commands share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import click

from ..io.formats import FORMATS
from ..io.spellings import Spellings

Options = dict[str, Any]


class OutputPath(click.Path):
    """Among inputs "-" is stdin, so nobody who types it means a file of that name."""

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        if value == "-":
            self.fail("give a file's name, as - does not mean standard output here", param, ctx)
        return super().convert(value, param, ctx)


SOURCE = click.Path(exists=True, allow_dash=True)
FILE = click.Path(exists=True, dir_okay=False)
TARGET = OutputPath(dir_okay=False, path_type=Path)
READING = (
    "text_column",
    "label_column",
    "title_column",
    "id_column",
    "label_separator",
    "encoding",
    "delimiter",
    "sheet",
)


class KernelName(click.Choice):
    """The kernels that need no option. They are looked up late, as their table imports NumPy."""

    def __init__(self) -> None:
        self.case_sensitive = True

    @property
    def choices(self) -> tuple[str, ...]:  # type: ignore[override]
        from ..kernels import JOINS_WITH_OPTION, KERNELS

        return ("blend", *(name for name in KERNELS if name not in JOINS_WITH_OPTION))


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
    click.option("--id-column", metavar="NAME", help='The column of ids; "" to number the rows.'),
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
    click.option("-o", "--output", type=TARGET, help="Write the results to .csv, .xlsx or .jsonl."),
    formatting,
)
keeping = click.option(
    "--keep-columns", is_flag=True, help="Put all the input's columns before the results."
)
class_choice = click.option(
    "--class",
    "classes",
    multiple=True,
    metavar="NAME[=DESCRIPTION]",
    help="A class that needs no labelled rows, or a description of one that has them. Repeat it.",
)
kernel_choice = group(
    click.option("--kernel", type=KernelName(), default="blend", show_default=True),
    click.option(
        "--spacing",
        type=click.Choice(["similarity", "even"]),
        help="Of the l2 kernel's terms; the paper's is even.  [default: similarity]",
    ),
    click.option("--width", type=float, help="Of the l2 kernel.  [default: 4]"),
    click.option(
        "--decay", type=float, help="Of the l2 kernel.  [default: 0; if evenly spaced, the width]"
    ),
)
jobs = click.option("-j", "--jobs", "n_jobs", type=int, help="Cores to use.  [default: all]")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")


def plot(what: str) -> Callable[..., Any]:
    return click.option("--plot", type=TARGET, help=f"Draw {what} (.png, .svg, .pdf).")


def pick(options: Options, *names: str) -> Options:
    return {name: options[name] for name in names if options.get(name) is not None}


def kernel_settings(options: Options) -> Options:
    return pick(options, "kernel", "spacing", "width", "decay", "n_jobs")


@contextmanager
def cluster_client(options: Options) -> Iterator[Any]:
    """A Dask client for --scheduler, or None."""
    if options["scheduler"] is None:
        yield None
        return
    from ..cluster import connect

    with connect(options["scheduler"]) as client:
        yield client


def parsed_classes(values: Iterable[str]) -> dict[str, list[str]]:
    """Each `--class NAME[=DESCRIPTION]`, as names with their descriptions, which may be none."""
    classes: dict[str, list[str]] = {}
    for value in values:
        name, _, description = (part.strip() for part in value.partition("="))
        if not name:
            raise click.UsageError(f"--class {value!r} has no name")
        classes.setdefault(name, []).extend([description] if description else [])
    return classes


def class_descriptions(
    values: Iterable[str], labels: Iterable[tuple[str, ...]]
) -> dict[str, list[str]]:
    """Read --class, spelling each name as the rows' `labels` do. A bare name describes itself."""
    given = parsed_classes(values)
    in_table, among_given = Spellings(chain.from_iterable(labels)), Spellings(given.keys())
    descriptions: dict[str, list[str]] = {}
    for name, texts in given.items():
        descriptions.setdefault(in_table.usual(among_given.usual(name)), []).extend(texts or [name])
    return descriptions
