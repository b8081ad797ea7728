"""Where a command's results go: holding its outputs, and showing its rows."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from ..io.outputs import FileKind, FilePath, check_apart, guard, is_device, real_path, writing
from ..io.results import Row, first_line, print_rows, save_rows
from .options import Options

FORMATS_BY_SUFFIX = {".csv": "csv", ".jsonl": "jsonl", ".xlsx": "xlsx"}
# Columns that the results of predict, categorize, evaluate and order always have.
SIGNATURES = (
    {"id", "label", "score"},
    {"id", "labels", "scores"},
    {"id", "labels", "weights"},
    {"domain", "parent"},
    {"model", "texts"},
    {"term", "gap"},
)


def holds_results(path: Path) -> bool:
    words = set(re.findall(r"\w+", first_line(path)))
    return any(signature <= words for signature in SIGNATURES)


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
    """`hold` for the options --output and --plot, and any other outputs."""
    outputs = [(options.get("output"), RESULTS_FILE), *others]
    if options.get("output"):
        file_format(options)
    elif not is_device("/dev/stdout"):  # results appended to an input would be read without end
        check_apart("/dev/stdout", inputs)
    if options["plot"]:
        from ..plots import plot_file

        outputs.append((options["plot"], plot_file(options["plot"])))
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


def show(rows: Iterable[Row], columns: Sequence[str], options: Options) -> None:
    """Write rows to --output if the command has one, and else to stdout."""
    if options.get("output"):
        with writing(options["output"], RESULTS_FILE) as part:
            save_rows(rows, columns, part, shown_format(options))
        return
    try:
        print_rows(rows, columns, sys.stdout, shown_format(options))
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
