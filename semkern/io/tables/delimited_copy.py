"""Adding columns to CSV or TSV. All else is copied as typed: quotes, titles and line ends too."""

import io
import re
from collections.abc import Collection

from ..results import csv_cell
from .delimited import NO_DELIMITER, find_dialect, read_delimited
from .headers import HEAD_ROWS, NewColumns, column_positions

QUOTED = r'"[^"]*(?:""[^"]*)*"'


def add_to_delimited(
    text: str, columns: NewColumns, names: Collection[str], format: str, delimiter: str | None
) -> str:
    """Return the text of a file with columns added. The last three are `read_delimited`'s."""
    typed = io.StringIO(text, newline="").readlines()
    lines = io.StringIO(text, newline=None).readlines()
    dialect = find_dialect(lines[:HEAD_ROWS], names, format, delimiter)
    assert dialect is not None, "the caller has read rows from this text"
    old, header = re.escape(dialect.delimiter), dialect.header
    new = dialect.delimiter.replace(NO_DELIMITER, "\t" if format.endswith("tsv") else ",")
    is_raw = format == "raw-tsv"
    quoted = "" if is_raw else f"{' *' * dialect.skips_spaces}{QUOTED}|"
    split_as_typed = re.compile(f"({quoted}[^{old}]*){old}").findall
    special = re.compile(rf'["\r\n,;\t{re.escape(new)}]')  # spreadsheets split at more than `new`

    def encode(cell: str) -> str:
        if is_raw:
            return re.sub(rf"[\r\n{re.escape(new)}]", " ", cell)
        return '"' + cell.replace('"', '""') + '"' if special.search(cell) else cell

    positions = column_positions(header, columns, len(header))
    width = max(len(header), max(positions) + 1)
    additions = [list(columns), *zip(*columns.values(), strict=True)]
    rows = read_delimited(iter(lines), names, format, delimiter)
    copy: list[str] = []
    done = 0  # lines copied
    for (number, cells), values in zip(rows, additions, strict=True):
        skipped = typed[done : number - 1]
        copy += [_widened(line, new, width) for line in skipped] if copy else skipped
        done = number + sum(cell.count("\n") for cell in cells)
        row, ending = _cut_ending("".join(typed[number - 1 : done]))
        if new == dialect.delimiter:
            parts = split_as_typed(row + new)[:width]
        else:  # a single column, whose commas have needed no quotes until now
            parts = [encode(cells[0])]
        parts += [""] * (width - len(parts))
        for position, value in zip(positions, values, strict=True):
            parts[position] = "" if value is None else encode(str(csv_cell(value)))
        copy.append(new.join(parts) + ending)
    return "".join(copy + [_widened(line, new, width) for line in typed[done:]])


def _cut_ending(line: str) -> tuple[str, str]:
    content = line.rstrip("\r\n")
    return content, line[len(content) :]


def _widened(blank_line: str, delimiter: str, width: int) -> str:
    """Give a row of empty cells the table's new width. An empty line stays empty."""
    row, ending = _cut_ending(blank_line)
    missing = width - 1 - row.count(delimiter) if delimiter in row else 0
    return row + delimiter * missing + ending
