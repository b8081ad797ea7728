"""Reading a sheet of an Excel workbook."""

import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from typing import Any, BinaryIO, NamedTuple

from ..streams import ReadError
from ..wording import listing
from .headers import HEAD_ROWS, Header, NumberedRows, Numeral, find_header, without_blanks

# Excel spells a control character as _x000D_, and the underscore of such a spelling as _x005F_.
# It escapes nothing else, so img_x1024_y is as it was typed.
ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F)_", re.IGNORECASE)
FIXED_DIGITS = re.compile(r"(0+)(?:\.(0+))?")  # number formats such as 000 and 0.00
MERGED_RANGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
XML_BLOCK_BYTES = 1 << 20


class Sheet(NamedTuple):
    """An open worksheet, and where the workbook's zip archive keeps it."""

    worksheet: Any
    archive: Any
    part: str


@contextmanager
def open_sheet(file: BinaryIO, names: Collection[str], title: str | None) -> Iterator[Sheet]:
    """Open the sheet with that title, or else the only visible one that has any of `names`."""
    from openpyxl.reader.excel import ExcelReader

    # It warns of what it would lose on saving, and it never saves here.
    warnings.filterwarnings("ignore", category=UserWarning, module=r"openpyxl\.")
    try:
        reader = ExcelReader(file, read_only=True, data_only=True)
        reader.read()
        with closing(reader.wb) as book:
            worksheet = _choose_sheet(book.worksheets, names, title)
            parts = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
            yield Sheet(worksheet, reader.archive, parts[worksheet.title])
    except ReadError:
        raise
    except Exception as error:  # damage surfaces as any error of zipfile, zlib or the XML parser
        raise ReadError(
            "not a readable xlsx workbook; save it again as .xlsx without a password, "
            "or give --input-format"
        ) from error


def read_workbook(file: BinaryIO, names: Collection[str], title: str | None) -> NumberedRows:
    """Read the sheet that `open_sheet` chooses."""
    with open_sheet(file, names, title) as sheet:
        yield from read_sheet(sheet, names)


def read_sheet(sheet: Sheet, names: Collection[str]) -> NumberedRows:
    """Read each cell as the text that it shows. A cell merged over rows is in each of them."""
    rows = _shown_rows(sheet.worksheet)
    head = list(islice(rows, HEAD_ROWS))
    match = find_header(head, names)
    if match.filled_cells:
        header_number = match.row + 1
        body = enumerate(chain(head[header_number:], rows), header_number + 1)
        table = without_blanks(chain([(header_number, Header(head[match.row]))], body))
        yield next(table)
        yield from _with_merged_cells(table, merged_ranges(sheet))


def merged_ranges(sheet: Sheet) -> list[Any]:
    """List the merged cells, which openpyxl skips when it streams."""
    from openpyxl.worksheet.cell_range import CellRange

    found = []
    with sheet.archive.open(sheet.part) as xml:
        rest = b""
        while chunk := xml.read(XML_BLOCK_BYTES):
            whole_tags, _, rest = (rest + chunk).rpartition(b">")
            found += MERGED_RANGE.findall(whole_tags)
    return [CellRange(reference.decode()) for reference in found]


def _with_merged_cells(rows: NumberedRows, ranges: list[Any]) -> NumberedRows:
    starting = defaultdict(list)
    for merged in ranges:
        starting[merged.min_row].append(merged)
    carried: dict[int, tuple[int, str]] = {}  # for a column: down to which row, and what
    for number, cells in rows:
        for merged in starting.get(number, ()):
            if (column := merged.min_col - 1) < len(cells):
                carried[column] = (merged.max_row, cells[column])
        if carried := {c: held for c, held in carried.items() if number <= held[0]}:
            cells = [carried[c][1] if c in carried else cell for c, cell in enumerate(cells)]
        yield number, cells


def _choose_sheet(worksheets: list[Any], names: Collection[str], title: str | None) -> Any:
    if title is not None:
        fitting = [s for s in worksheets if s.title.strip().casefold() == title.strip().casefold()]
    else:
        matches = {
            sheet: find_header(list(islice(_shown_rows(sheet), HEAD_ROWS)), names)
            for sheet in worksheets
            if sheet.sheet_state == "visible"
        }
        filled = [sheet for sheet, match in matches.items() if match.filled_cells]
        fitting = [s for s in filled if matches[s].known_names] or filled or worksheets[:1]
    if len(fitting) != 1:
        cause = "several sheets hold data" if title is None else f"no sheet {title!r}"
        titles = listing(sheet.title for sheet in worksheets)
        raise ReadError(f"{cause}; choose among {titles} with --sheet")
    return fitting[0]


def _shown_rows(worksheet: Any) -> Iterator[list[str]]:
    worksheet.reset_dimensions()  # some programs record too small a size, which would hide rows
    for row in worksheet.iter_rows():
        is_only_styled = all(cell.value is None and cell.data_type == "n" for cell in row)
        yield [] if is_only_styled else [_shown(cell) for cell in row]


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, str):
        return ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), value or "")
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, int | float):
        return str(value).removesuffix(" 00:00:00")
    # Excel keeps 007 as the number 7 with the format 000, and 1.10 as 1.1 with the format 0.00.
    if digits := FIXED_DIGITS.fullmatch(cell.number_format):
        width, decimals = len(digits[0]), len(digits[2] or "")
        if float(padded := f"{value:0{width}.{decimals}f}") == value:
            return Numeral(padded)
    return Numeral(int(value) if value % 1 == 0 else value)
