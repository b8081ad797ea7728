"""The report of `semkern evaluate`: its sections, and how each format holds them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, TextIO

from ..io.documents import Document
from ..io.results import print_rows
from .answering import DIGITS
from .destinations import results_stream, show, show_workbook, shown_format
from .options import Options

if TYPE_CHECKING:
    from ..estimators.report import Guess, Table

SHOWN_ROWS = 10  # of a section on a terminal, so that the report fits on two screens


class Section(NamedTuple):
    heading: str
    columns: str


SECTIONS = {
    "summary": Section("", "model texts accuracy micro_f1 macro_f1 accuracy_sd calibration_error"),
    "classes": Section("Classes, the worst first", "label texts precision recall f1 tfidf_f1"),
    "folds": Section("Folds", "fold texts accuracy macro_f1 tfidf_accuracy"),
    "answered": Section(
        "If only the surest texts are answered",
        "answered texts least_confidence accuracy tfidf_accuracy",
    ),
    "confusions": Section("Commonest confusions", "label mistaken_for texts share_of_label"),
    "suspects": Section(
        "Labels to check, the most doubtful first", "id label support predicted text"
    ),
}


def show_report(
    ours: list[Guess],
    theirs: list[Guess],
    documents: list[Document],
    several: bool,
    options: Options,
) -> None:
    """A terminal and a workbook get every section. JSON Lines nests them in semkern's row."""
    tables = {
        name: [{column: to_digits(row[column]) for column in columns_of(name)} for row in table]
        for name, table in tables_of(ours, theirs, documents, several).items()
    }
    format = shown_format(options)
    if options["section"] or format == "csv":
        name = options["section"] or "summary"
        show(tables[name], columns_of(name), options)
    elif format == "jsonl":
        semkern, tfidf = tables.pop("summary")
        show([semkern | tables, tfidf], (), options)
    elif format == "xlsx":
        show_workbook({name: (tables[name], columns_of(name)) for name in tables}, options)
    else:
        with results_stream(options) as stream:
            print_sections(tables, stream)


def columns_of(section: str) -> list[str]:
    return SECTIONS[section].columns.split()


def to_digits(value: Any) -> Any:
    return round(value, DIGITS) if isinstance(value, float) else value


def tables_of(
    ours: list[Guess], theirs: list[Guess], documents: list[Document], several: bool
) -> dict[str, Table]:
    from ..estimators import report

    def beside_tfidf(tabulate: Any, key: str, figure: str) -> Table:
        peer = {row[key]: row[figure] for row in tabulate(theirs)}
        return [row | {f"tfidf_{figure}": peer.get(row[key])} for row in tabulate(ours)]

    calibration_error = report.reliability(*report.confidence_and_rightness(ours)).error
    models = [("semkern", ours, calibration_error), ("tf-idf", theirs, None)]
    return {
        "summary": [
            report.totals(guesses)
            | {
                "model": name,
                "accuracy_sd": report.fold_spread(guesses),
                "calibration_error": error,
            }
            for name, guesses, error in models
        ],
        "classes": beside_tfidf(report.by_class, "label", "f1"),
        "folds": beside_tfidf(report.by_fold, "fold", "accuracy"),
        "answered": beside_tfidf(report.by_share_answered, "answered", "accuracy"),
        "confusions": report.confusions(ours),
        "suspects": [
            {
                "id": documents[guess.row].id,
                "label": guess.truth if several else guess.truth[0],
                "support": guess.support,
                "predicted": guess.predicted if several else guess.predicted[0],
                "text": documents[guess.row].text,
            }
            for guess in report.disputed(ours)
        ],
    }


def print_sections(tables: dict[str, Table], stream: TextIO) -> None:
    for name, table in tables.items():
        if not table or (name == "folds" and len(table) == 1):
            continue
        if heading := SECTIONS[name].heading:
            print(f"\n{heading}", file=stream)
        print_rows(table[:SHOWN_ROWS], (), stream, "table")
        if rest := len(table[SHOWN_ROWS:]):
            print(f"… and {rest:,} more: --section {name}", file=stream)
