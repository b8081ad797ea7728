"""Results to a stream, row by row: a table for people, JSON Lines or CSV for programs."""

import csv
import json
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Literal, TextIO

Row = Mapping[str, object]

SIZING_ROWS = 50  # a table holds back this many rows to size its columns
MAX_WIDTH = 60  # of a table's cell, in terminal columns

# A signed number, such as the label -1, is no formula and has to read back unchanged.
_FORMULA = re.compile(r"(?![+-]\d+(?:\.\d+)?\Z)(?:\s*[=+\-@＝＋－＠]|[\t\r])")


def write_rows(
    rows: Iterable[Row], stream: TextIO, format: Literal["table", "jsonl", "csv"]
) -> None:
    """Write rows whose values are strings, numbers, None or lists of those.

    The first row's keys are the columns of a table or CSV, and no rows give no output. A table
    rounds numbers and shortens long texts. CSV joins a list with "|" and puts an apostrophe before
    a text that a spreadsheet would run as a formula. JSON Lines changes nothing but NaN and
    infinity, which become null.
    """
    if format not in _WRITERS:
        raise ValueError(f"unknown output format {format!r}; use one of {', '.join(_WRITERS)}")
    _WRITERS[format](rows, stream)


def _write_jsonl(rows: Iterable[Row], stream: TextIO) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode
    for row in rows:
        try:
            line = encode(row)
        except ValueError:
            line = encode({key: _finite(value) for key, value in row.items()})
        stream.write(_encodable(line) + "\n")


def _finite(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _encodable(text: str) -> str:
    """Escape lone surrogates, which cut-off emoji and undecodable file names leave behind."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def _grid(rows: Iterable[Row]) -> Iterator[list[object]]:
    """Yield the column names, and then each row's values in that order."""
    columns = None
    for row in rows:
        if columns is None:
            columns = dict.fromkeys(row).keys()
            yield list(columns)
        if not row.keys() <= columns:
            raise ValueError(f"the first row lacks the columns {sorted(row.keys() - columns)}")
        yield [row.get(column) for column in columns]


def _write_csv(rows: Iterable[Row], stream: TextIO) -> None:
    # Every text is quoted, as spreadsheets may also start a new cell at a bare semicolon or tab.
    writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows(map(_csv_cell, values) for values in _grid(rows))


def _csv_cell(value: object) -> object:
    if isinstance(value, list | tuple):
        value = "|".join("" if item is None else str(item) for item in value)
    if not isinstance(value, str):
        return _finite(value)
    text = _encodable(value).replace("\0", "\ufffd")  # a spreadsheet would skip NUL to find a "="
    return "'" + text if _FORMULA.match(text) else text


def _write_table(rows: Iterable[Row], stream: TextIO) -> None:
    grid = _grid(rows)
    head = list(islice(grid, SIZING_ROWS + 1))
    columns = list(zip(*head, strict=True))
    widths = [max(_width(_table_cell(value)) for value in column) for column in columns]
    numeric = [any(isinstance(value, int | float) for value in column) for column in columns]
    # A wider cell further down pushes its row out of line, which beats cutting a label or an id.
    for values in chain(head, grid):
        cells = []
        for cell, width, right in zip(map(_table_cell, values), widths, numeric, strict=True):
            padding = " " * (width - _width(cell))
            cells.append(padding + cell if right else cell + padding)
        stream.write("  ".join(cells).rstrip() + "\n")


def _table_cell(value: object) -> str:
    text = _readable(value)
    cell = text[: 4 * MAX_WIDTH]  # so that a book costs no more than a line
    cut = len(cell) < len(text)
    cell = " ".join(cell.split())
    if not cell.isprintable():  # escape codes could redraw the terminal or reorder the line
        cell = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in cell)
    if not cut and _width(cell) <= MAX_WIDTH:
        return cell
    cell = cell[: MAX_WIDTH - 1]
    while _width(cell) >= MAX_WIDTH:
        cell = cell[:-1]
    return cell + "…"


def _readable(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_readable, value))
    if isinstance(value, float):
        return f"{value:.1e}" if 0 < abs(value) < 1e-4 else f"{value:.4f}"
    return "" if value is None else str(value)


def _width(text: str) -> int:
    """Count terminal columns: two for an East Asian character, none for an accent."""
    if text.isascii():
        return len(text)
    spacing = (c for c in text if unicodedata.category(c) not in ("Mn", "Me"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in spacing)


_WRITERS = {"table": _write_table, "jsonl": _write_jsonl, "csv": _write_csv}
