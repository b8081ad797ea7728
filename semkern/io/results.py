"""Results, row by row: a table or workbook for people, JSON Lines or CSV for programs."""

import csv
import io
import json
import math
import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

Row = Mapping[str, object]
Sheets = Mapping[str, tuple[Iterable[Row], Iterable[str]]]  # by name, their rows and columns

SIZING_ROWS = 50  # a table holds back this many rows to size its columns
CELL_COLUMNS = 60  # of a table's cell, in terminal columns
MAX_LINE_BYTES = 2**27  # a line of JSON has its keys among its texts, which can be books
EXCEL_ROWS, EXCEL_CHARACTERS, EXCEL_DIGITS = 2**20, 2**15 - 1, 15  # what a sheet and a cell hold

# A signed number, such as the label -1, is no formula and has to read back unchanged.
_FORMULA = re.compile(r"(?![+-]\d+(?:\.\d+)?\Z)(?:\s*[=+\-@＝＋－＠]|[\t\r])")
# What XML cannot hold, and the underscore of a text that looks like Excel's escape for that.
_NEEDS_ESCAPE = re.compile(r"[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def print_rows(rows: Iterable[Row], columns: Iterable[str], stream: TextIO, format: str) -> None:
    """Write rows as a "table", "jsonl" or "csv". Values are strings, numbers, None or lists.

    A table or CSV has `columns`, even with no rows, and then any others of the first row. A table
    rounds numbers and shortens long texts. CSV joins a list with "|" and puts an apostrophe before
    a text that a spreadsheet would run as a formula. JSON Lines changes nothing but NaN and
    infinity, which become null.
    """
    if format == "jsonl":
        _write_jsonl(rows, stream)
    elif format == "csv":
        _write_csv(_grid(rows, columns), stream)
    elif format == "table":
        _write_table(_grid(rows, columns), stream)
    else:
        raise ValueError(f"unknown output format {format!r}; use one of table, jsonl, csv")


def save_rows(rows: Iterable[Row], columns: Iterable[str], path: Path, format: str) -> None:
    """Write rows to a file as `print_rows` does, or as "xlsx"."""
    if format == "xlsx":
        save_workbook({"results": (rows, columns)}, path)
    else:
        with open_text(path, format) as file:
            print_rows(rows, columns, file, format)


def open_text(path: Path, format: str) -> TextIO:
    encoding = "utf-8-sig" if format == "csv" else "utf-8"  # Excel needs the mark
    return path.open("w", encoding=encoding, errors="backslashreplace", newline="")


def save_workbook(sheets: Sheets, path: Path) -> None:
    from openpyxl import Workbook

    workbook = Workbook(write_only=True)
    for name, (rows, columns) in sheets.items():
        _write_sheet(_grid(rows, columns), workbook.create_sheet(name))
    workbook.save(packed := io.BytesIO())  # on a full disk, openpyxl would leave its archive open
    path.write_bytes(packed.getbuffer())


def first_line(path: Path) -> str:
    """The start of a file that `save_rows` may have written: it holds the columns' names."""
    with path.open("rb") as file:
        line = file.readline(MAX_LINE_BYTES)
        if not line.startswith(b"PK\3\4"):
            return line.decode(errors="replace")
        from openpyxl import load_workbook

        try:
            sheet = load_workbook(file, read_only=True).worksheets[0]
            return " ".join(map(str, next(sheet.values)))
        except Exception:  # openpyxl fails in many ways on an archive that is no workbook
            return ""


def fill_cell(cell: Any, value: object) -> Any:
    """Put a value in an openpyxl cell. A text stays text: never a formula or an error code."""
    cell.value = value = workbook_value(value)
    if isinstance(value, str):
        cell.data_type = "s"
    return cell


def workbook_value(value: object) -> object:
    """A number, a text or None that a workbook's cell can hold."""
    value = _joined(value)
    if isinstance(value, int) and abs(value) >= 10**EXCEL_DIGITS:
        value = str(value)  # a long id would be rounded
    if not isinstance(value, str):
        return _finite(value)
    text = _escaped(value)
    if _excel_length(text) <= EXCEL_CHARACTERS:
        return text
    warnings.warn(
        f"texts over the {EXCEL_CHARACTERS:,} characters that a workbook's cell holds are cut: "
        "write .csv or .jsonl to keep them whole",
        stacklevel=1,
    )
    note = f"… [cut from {len(value):,} characters]"
    kept = text.encode("utf-16-le")[: 2 * (EXCEL_CHARACTERS - len(note))]
    return kept.decode("utf-16-le", "ignore") + note


def fits_workbook(value: object) -> bool:
    """Tell whether a workbook's cell can hold the whole of a value."""
    return _excel_length(_escaped(str(_joined(value)))) <= EXCEL_CHARACTERS


def _escaped(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", _encodable(text))


def _excel_length(text: str) -> int:
    """Excel counts in UTF-16, where an emoji is two characters."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2


def csv_cell(value: object) -> object:
    """A value for `csv.writer` that no spreadsheet will run as a formula."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, int):
        return value
    text = value if isinstance(value, str) else str(_joined(value))
    text = _encodable(text).replace("\0", "\ufffd")  # a spreadsheet would skip NUL to find a "="
    return "'" + text if _FORMULA.match(text) else text


def _joined(value: object) -> object:
    """A number or None as it is, and anything else as the text of one cell."""
    if isinstance(value, list | tuple):
        return "|".join("" if item is None else str(item) for item in value)
    return value if value is None or isinstance(value, int | float) else str(value)


def _write_jsonl(rows: Iterable[Row], stream: TextIO) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str).encode
    for row in rows:
        try:
            line = encode(row)
        except ValueError:
            line = encode(_finite(row))
        stream.write(_encodable(line) + "\n")


def _finite(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _encodable(text: str) -> str:
    """Escape lone surrogates, which cut-off emoji and undecodable file names leave behind."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def _grid(rows: Iterable[Row], columns: Iterable[str]) -> Iterator[list[object]]:
    """Yield the column names, and then each row's values in that order."""
    rows = iter(rows)
    first = list(islice(rows, 1))
    names = dict.fromkeys(chain(columns, *first)).keys()
    yield list(names)
    for row in chain(first, rows):
        if not row.keys() <= names:
            raise ValueError(
                f"the first row lacks the columns {sorted(row.keys() - names)}: write JSON Lines"
            )
        yield list(map(row.get, names))


def _write_csv(grid: Iterator[list[object]], stream: TextIO) -> None:
    # Every text is quoted, as spreadsheets may also start a new cell at a bare semicolon or tab.
    writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows(map(csv_cell, values) for values in grid)


def _write_sheet(grid: Iterator[list[object]], sheet: Any) -> None:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    sheet.freeze_panes = "A2"
    head = list(islice(grid, SIZING_ROWS + 1))
    for number, width in enumerate(_widths(head), 1):
        sheet.column_dimensions[get_column_letter(number)].width = width + 2
    try:
        for number, values in enumerate(chain(head, grid), 1):
            if number > EXCEL_ROWS:
                raise ValueError(f"a sheet holds only {EXCEL_ROWS:,} rows: write .csv or .jsonl")
            sheet.append([fill_cell(WriteOnlyCell(sheet), value) for value in values])
    finally:
        sheet.close()  # left open, it prints a traceback as Python exits


def _widths(head: list[list[object]]) -> list[int]:
    columns = zip(*head, strict=True)
    return [max(_width(_table_cell(value)) for value in column) for column in columns]


def _write_table(grid: Iterator[list[object]], stream: TextIO) -> None:
    head = list(islice(grid, SIZING_ROWS + 1))
    widths, columns = _widths(head), zip(*head, strict=True)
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
    cell = text[: 4 * CELL_COLUMNS]  # so that a book costs no more than a line
    cut = len(cell) < len(text)
    cell = " ".join(cell.split())
    if not cell.isprintable():  # escape codes could redraw the terminal or reorder the line
        cell = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in cell)
    if not cut and _width(cell) <= CELL_COLUMNS:
        return cell
    cell = cell[: CELL_COLUMNS - 1]
    while _width(cell) >= CELL_COLUMNS:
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
