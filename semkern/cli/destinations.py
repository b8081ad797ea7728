"""Where a command's results go: holding its outputs, and showing its rows."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import click

from ..io.outputs import (
    FileKind,
    FilePath,
    check_apart,
    errors_naming,
    guard,
    is_device,
    real_path,
    writing,
)
from ..io.results import Row, Sheets, first_line, open_text, print_rows, save_workbook
from .options import Options, pick

FORMATS_BY_SUFFIX = {".csv": "csv", ".jsonl": "jsonl", ".xlsx": "xlsx"}
# For each table that a command can write, some words that the names of its columns always hold.
SIGNATURES = (
    "id label score",
    "id labels scores",
    "id labels weights",
    "domain parent level",
    "term gap",
    "texts accuracy",
    "label precision recall",
    "label mistaken",
    "id label support predicted",
)


def holds_results(path: Path) -> bool:
    words = set(re.findall("[a-z]+", first_line(path).lower()))
    return any(words.issuperset(signature.split()) for signature in SIGNATURES)


RESULTS_FILE = FileKind("a file of semkern's results", holds_results, editable=True)


def hold(inputs: Sequence[FilePath | None], *outputs: tuple[Path | None, FileKind]) -> None:
    """Guard each output that is not None, from before the work until the command ends."""
    taken = set()
    for path, kind in outputs:
        if path is None or is_device(path):
            continue
        if real_path(path) in taken:
            raise ValueError(f"{path} is named for two outputs: give each its own file")
        taken.add(real_path(path))
        click.get_current_context().with_resource(guard(path, kind, inputs))


def hold_results(
    inputs: Sequence[FilePath | None], options: Options, *others: tuple[Path | None, FileKind]
) -> None:
    """`hold` for the results and plots that the options name, and any other outputs."""
    outputs = [(options.get("output"), RESULTS_FILE), *others]
    if options.get("output"):
        file_format(options)
    elif not is_device("/dev/stdout"):  # results appended to an input would be read without end
        check_apart("/dev/stdout", inputs)
    for path in pick(options, "plot", "reliability_plot").values():
        from ..plots import plot_file

        outputs.append((path, plot_file(path)))
    hold(inputs, *outputs)


def file_format(options: Options) -> str:
    output, given = options["output"], options["format"]
    named = FORMATS_BY_SUFFIX.get(output.suffix.lower())
    if named == "xlsx" and given:
        raise ValueError(f"{output.name} is a workbook, so it takes no --format")
    if not (named or given or is_device(output)):
        raise ValueError(
            f"name the results *.csv, *.xlsx or *.jsonl, not {output.name}, or give --format"
        )
    return given or named or "jsonl"


def shown_format(options: Options) -> str:
    if options.get("output"):
        return file_format(options)
    return options["format"] or ("table" if sys.stdout.isatty() else "jsonl")


@contextmanager
def results_stream(options: Options) -> Iterator[TextIO]:
    """The file --output if the command has one, and else stdout."""
    if options.get("output"):
        with (
            writing(options["output"], RESULTS_FILE) as part,
            open_text(part, shown_format(options)) as file,
        ):
            yield file
        return
    try:
        with errors_naming("standard output"):
            yield sys.stdout
            sys.stdout.flush()
    except OSError as error:
        settle_stdout()
        if not isinstance(error, BrokenPipeError):  # which says that the reader has all it wants
            raise


def settle_stdout() -> None:
    """Flush stdout, or drop what it cannot take, so that Python does not fail on it at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def show(rows: Iterable[Row], columns: Iterable[str], options: Options) -> None:
    if (format := shown_format(options)) == "xlsx":
        show_workbook({"results": (rows, columns)}, options)
    else:
        with results_stream(options) as stream:
            print_rows(rows, columns, stream, format)


def show_workbook(sheets: Sheets, options: Options) -> None:
    with writing(options["output"], RESULTS_FILE) as part:
        save_workbook(sheets, part)
