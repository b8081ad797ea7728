"""label: fill the blank labels of a table, and mark the rows that need a person."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..io.columns import earlier_added_columns, names_for_added
from ..io.documents import Document, Documents
from ..io.formats import suffix_format
from ..io.outputs import FileKind, is_device, writing
from ..io.results import EXCEL_CHARACTERS, fits_workbook, save_rows
from ..io.wording import counted, listing
from . import options as shared
from .destinations import FORMATS_BY_SUFFIX, hold
from .inputs import documents_in, read_whole, texts_of
from .options import SOURCE, TARGET, Options, class_descriptions

if TYPE_CHECKING:
    from ..classifier.triage import Triage

CONFIDENCE_DIGITS = 3


@click.command()
@click.argument("data", type=SOURCE)
@click.option("-o", "--output", type=TARGET, required=True, help="The copy of DATA to write.")
@shared.class_choice
@click.option(
    "--accuracy",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.9,
    show_default=True,
    help="The share of unmarked rows that should be right.",
)
@click.option("--save", type=TARGET, metavar="MODEL", help="Keep the model, for `predict`.")
@shared.reading
@shared.jobs
def label(data: str, output: Path, save: Path | None, **options: Any) -> None:
    """Fill a table's blank labels, and mark the rows to review.

    The table is copied with five more columns: predicted, confidence, runner_up, because and
    review. In the copy, label the rows marked "label next" (in a column named label, if you have
    none yet), and run this again on it.
    """
    from ..classifier.triage import triage
    from ..io.rewriting import can_copy, copy_with_columns
    from ..storage.models import MODEL_FILE, write_model

    recognises = partial(was_labelled, options=options)
    kind = FileKind("a table from `semkern label`", recognises, editable=True)
    hold([data], (output, kind), (save, MODEL_FILE))
    table = documents_in(
        data,
        options,
        labelled=None,
        to_fill=True,
        plain="lines",
        keep_columns=suffix_format(output) != "parquet",  # which may hold images, and no notes
    )
    (documents,) = read_whole(table)
    new_format = None if can_copy(table.source, output) else format_of_new(output)
    if new_format == "xlsx":
        require_short_cells(documents)
    labels = [document.labels for document in documents]
    descriptions = class_descriptions(options["classes"], labels)
    require_two_classes(set(descriptions).union(*labels))

    result = triage(
        texts_of(documents), labels, descriptions, options["accuracy"], options["n_jobs"]
    )

    names = names_for_added(table.columns, columns_in_use(table, documents))
    columns = {names[name]: values for name, values in added_columns(result, labels).items()}
    with writing(output, kind) as part:
        if new_format:
            save_as_new(table, documents, columns, part, new_format)
        else:
            copy_with_columns(table.source, columns, part)
    if save:
        write_model(save, result.classifier)
    click.echo(summary(result, labels, names["review"], output), err=is_device(output))


def was_labelled(path: Path, options: Options) -> bool:
    """Tell whether a file has this command's columns, be it in the input's format or a new one."""
    for settings in ({}, {"format": None, "encoding": "utf-8", "delimiter": None, "sheet": None}):
        with suppress(ValueError):
            next(table := documents_in(str(path), options, **settings), None)
            return bool(earlier_added_columns(table.columns))
    return False


def format_of_new(output: Path) -> str:
    """The format for rows that cannot be copied in the one that they came in."""
    if (format := FORMATS_BY_SUFFIX.get(output.suffix.lower())) is None:
        raise ValueError(
            f"cannot write these rows to {output.name}: name the output *.csv, *.xlsx or *.jsonl, "
            "or for a table file, give it the same suffix"
        )
    return format


def require_short_cells(documents: list[Document]) -> None:
    """The next round reads the output, so no cell of it may be cut."""
    for document in documents:
        for column, value in (document.cells or {}).items():
            if not fits_workbook(value):
                raise ValueError(
                    f"row {document.id} has more in {column!r} than the {EXCEL_CHARACTERS:,} "
                    "characters that a workbook's cell holds: name the output *.csv or *.jsonl"
                )


def require_two_classes(classes: set[str]) -> None:
    if len(classes) < 2:
        raise ValueError(
            f"labelling needs two classes or more, and found {listing(classes) or 'none'}: fill in "
            "some labels, name their column with --label-column, or add classes with --class"
        )


def columns_in_use(table: Documents, documents: list[Document]) -> list[str]:
    """The columns that must be kept even if an earlier run added them: those read, and notes."""
    from ..classifier.triage import MARKS

    in_use = [name for names in table.columns_read.values() for name in names]
    if (index := earlier_added_columns(table.columns).get("review")) is not None:
        review = table.columns[index]
        cells = (document.cells.get(review) for document in documents if document.cells)
        if any(str(cell or "").strip() not in ("", *MARKS) for cell in cells):
            in_use.append(review)
    return in_use


def added_columns(result: Triage, labels: list[tuple[str, ...]]) -> dict[str, list[Any]]:
    has_several = any(len(row) > 1 for row in labels)
    return {
        "predicted": [list(row) if has_several else "".join(row) for row in result.predicted],
        "confidence": [round(chance, CONFIDENCE_DIGITS) for chance in result.confidence],
        "runner_up": result.runner_up,
        "because": [", ".join(reasons) for reasons in result.because],
        "review": result.review,
    }


def save_as_new(
    table: Documents, documents: list[Document], columns: dict[str, Any], path: Path, format: str
) -> None:
    rows = (
        (document.cells or {}) | dict(zip(columns, values, strict=True))
        for document, *values in zip(documents, *columns.values(), strict=True)
    )
    save_rows(rows, list(dict.fromkeys([*table.columns, *columns])), path, format)


def summary(result: Triage, labels: list[tuple[str, ...]], review: str, output: Path) -> str:
    from ..classifier.triage import MARKS

    blank = [row for row, given in enumerate(labels) if not given]
    filled = [row for row in blank if result.predicted[row]]
    lines = [f"Filled {len(filled):,} of {counted(len(blank), 'unlabelled row')} in {output}."]
    marks = Counter(result.review)
    if listed := ", ".join(f"{marks[mark]:,} {mark}" for mark in MARKS if marks[mark]):
        total = counted(len(labels) - marks[""], "row")
        lines.append(f"{total} to review, in the column {review!r}: {listed}.")
    else:
        lines.append("No rows to review.")
    if unmarked := sum(not result.review[row] for row in filled):
        lines.append(
            f"Expected accuracy of the {counted(unmarked, 'filled row')} with no mark: "
            f"{result.expected_accuracy:.0%}."
        )
    return "\n".join(lines)
