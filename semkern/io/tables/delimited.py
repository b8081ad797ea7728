"""CSV and TSV."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

from .. import streams
from ..streams import ReadError, too_long
from .headers import HEAD_ROWS, Header, NumberedRows, count_filled, find_header, without_blanks

DELIMITED_FORMATS = ("csv", "tsv", "raw-tsv", "quoted-csv")
NO_DELIMITER = "\x1f"  # csv insists on a delimiter, even for one column
SAMPLE_CHARACTERS = 100_000  # of a line: no header is longer
EXCEL_DELIMITER_LINE = re.compile(r'"?sep=([^"\n])"?[,;\t]*\s*', re.IGNORECASE)
INCHES = re.compile(r" \d{1,2}\Z")  # the end of a cell whose closing quote was an inch mark
SURE_RUN = 3  # so many lines, each with exactly a row's cells, are no accident of prose


class Dialect(NamedTuple):
    """How a file is split into cells, and the rows at its top when it is split so."""

    delimiter: str
    quoting: Any
    header_row: int
    top_rows: list[list[str]]

    @property
    def header(self) -> list[str]:
        """The column names."""
        return self.top_rows[self.header_row]

    @property
    def skips_spaces(self) -> bool:
        """Whether a space follows each delimiter, and so may come before an opening quote."""
        return any(name.startswith(" ") for name in self.header)


def find_dialect(
    head: list[str], names: Collection[str], format: str, delimiter: str | None
) -> Dialect | None:
    """Find the delimiter that gives the top lines the best header. None means no table at all."""
    delimiter = "\t" if delimiter in ("tab", r"\t") else delimiter
    if delimiter and (len(delimiter) > 1 or delimiter in '"\r\n\0'):
        raise ReadError(f"--delimiter must be one character, such as ';', or tab: {delimiter!r}")
    csv.field_size_limit(max(csv.field_size_limit(), streams.MAX_CHARACTERS))  # no local setting
    quoting: Any = csv.QUOTE_NONE if format == "raw-tsv" else csv.QUOTE_MINIMAL
    sample = [line[:SAMPLE_CHARACTERS].replace("\0", "?") for line in head]  # 3.10 refuses NUL
    if sample and (declared := EXCEL_DELIMITER_LINE.fullmatch(sample[0])):
        sample[0], delimiter = "\n", delimiter or declared[1]
    candidates = delimiter or (",;\t|" if format.endswith("csv") else "\t,;|")
    splits = {d: list(csv.reader(sample, delimiter=d, quoting=quoting)) for d in candidates}
    matches = {d: find_header(rows, names) for d, rows in splits.items()}
    best = max(matches, key=lambda d: (matches[d].known_names, matches[d].filled_cells))
    if not matches[best].filled_cells:
        return None
    dialect = Dialect(best, quoting, matches[best].row, splits[best])
    if len(dialect.header) == 1 and not delimiter:
        # Excel quotes only its locale's delimiter, which one column does not show.
        return dialect._replace(delimiter=NO_DELIMITER)
    return dialect


def read_delimited(
    lines: Iterator[str], names: Collection[str], format: str, delimiter: str | None
) -> NumberedRows:
    """Read one of `DELIMITED_FORMATS`."""
    head = list(islice(lines, HEAD_ROWS))
    if dialect := find_dialect(head, names, format, delimiter):
        yield from without_blanks(_even_rows(chain(head, lines), dialect, format == "quoted-csv"))


def _even_rows(lines: Iterator[str], dialect: Dialect, trust_quotes: bool) -> NumberedRows:
    """Number the rows from the header on, and refuse those that don't match it."""
    split = partial(csv.reader, lines, delimiter=dialect.delimiter, quoting=dialect.quoting)
    titles, reader = split(), split(strict=True, skipinitialspace=dialect.skips_spaces)
    line = 1
    try:
        for _ in range(dialect.header_row):
            next(titles)
        line = first_line = titles.line_num + 1
        header = next(reader)
        yield line, Header(header)
        named = max(i for i, name in enumerate(header, 1) if name.strip())
        line, width = first_line + reader.line_num, 0
        for cells in reader:
            if (len(cells) != width or width > len(header)) and count_filled(cells):
                # Some programs end the header or every row with a delimiter. On one row alone,
                # a spare cell more likely means that a text was cut at an unquoted comma.
                width = width or max(len(cells), named)
                if len(cells) not in (width, len(header)) or count_filled(cells[len(header) :]):
                    raise ReadError(
                        f"line {line}: expected {len(header)} cells as in the header, found "
                        f"{len(cells)}; fill in missing cells, put double quotes around texts "
                        f"that hold {dialect.delimiter!r}, or give --delimiter"
                    )
            next_line = first_line + reader.line_num
            if next_line > line + 1 and not trust_quotes and _swallows_rows(cells, dialect):
                raise ReadError(
                    f"line {line}: a quote opens a cell that runs to line {next_line - 1}, over "
                    "what look like whole rows; remove the quote, or give --input-format "
                    f"quoted-csv if that is one cell{_raw_tsv_advice(dialect)}"
                )
            yield line, cells
            line = next_line
    except csv.Error as error:
        if "limit" in str(error):
            raise ReadError(f"{too_long(line)}, or close its quote") from None
        if "NUL" in str(error):  # Python 3.10 only
            raise ReadError(f"line {line}: a NUL character; remove it") from None
        raise ReadError(
            f"line {line}: a quote is not closed at the end of its cell; close it and double "
            f"the quotes inside{_raw_tsv_advice(dialect)}"
        ) from None


def _raw_tsv_advice(dialect: Dialect) -> str:
    is_tsv = dialect.delimiter == "\t"
    return ", or give --input-format raw-tsv if nothing is quoted" if is_tsv else ""


def _swallows_rows(cells: Sequence[str], dialect: Dialect) -> bool:
    """Tell whether a row of several lines is really several rows, joined by two stray quotes."""
    width, delimiter = len(cells), dialect.delimiter
    lines = [line for line in delimiter.join(cells).split("\n") if line]
    if width == 1 or len(lines) == 1 or any(line.count(delimiter) < width - 1 for line in lines):
        return False
    opened = next(i for i, cell in enumerate(cells) if "\n" in cell)
    first, *others = (line.split(delimiter) for line in lines)
    if any(len(row) != width for row in others):
        return False
    # The cells that would belong to other columns. The first text may hold delimiters itself.
    after = range(opened + 1, width)
    strays = [(column, row[column - width]) for row in [first, *others[:-1]] for column in after]
    strays += [(column, row[column]) for row in others for column in range(opened)]

    # A letter, with its comma on every line, has the right number of cells too. But its would-be
    # cells are empty or start with a space, and are unlike the column's true ones.
    is_prose = delimiter != "\t" and any(not cell or cell[0] == " " for _, cell in strays)
    if len(lines) >= SURE_RUN and (not is_prose or INCHES.search(cells[opened])):
        return True
    true_rows = [cells, *dialect.top_rows[dialect.header_row + 1 :]]
    shapes = {(column, _shape(cell)) for row in true_rows for column, cell in enumerate(row)}
    return any(cell.strip() and (column, _shape(cell)) in shapes for column, cell in strays)


def _shape(cell: str) -> str:
    """Make all digits alike, so that one id or date matches another."""
    return re.sub(r"\d", "0", cell)
