"""Adding columns to a sheet of an Excel workbook.

openpyxl would save the workbook without its formulas' values, its shapes and much else that it
does not model. So the zip archive is copied part by part, and only the sheet's rows, its column
widths and the ranges of its filter and tables are edited, in their XML. That XML is machine-written
and has no nested rows or cells, so regular expressions find them, and all between stays as it is.
"""

import io
import re
import zipfile
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple
from xml.sax.saxutils import escape, quoteattr

from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils import column_index_from_string, get_column_letter
from openpyxl.worksheet.cell_range import CellRange

from ..results import workbook_value
from ..streams import ReadError
from .headers import NewColumns, column_positions
from .workbook import Sheet, merged_ranges, open_sheet, read_sheet

LAST_COLUMN = 2**14  # XFD
WIDEST_COLUMN = 50  # in characters, like the next
FILTER_BUTTON_WIDTH = 4
SAMPLED_VALUES = 1000  # enough to find a column's width


def _element(name: str) -> re.Pattern[str]:
    return re.compile(
        rf"<(?P<prefix>\w+:|){name}(?P<attributes>\s[^>]*?|)"
        rf"(?:/>|>(?P<content>.*?)</(?P=prefix){name}>)",
        re.DOTALL,
    )


SHEET_DATA, ROW, CELL, COLUMNS, COLUMN = map(_element, ["sheetData", "row", "c", "cols", "col"])
TABLE_COLUMNS = _element("tableColumns")
HAS_VALUE = re.compile(r"<(\w+:)?(f\b|[vt](\s[^>]*)?>[^<])")
HAS_FORMULA = re.compile(r"<(\w+:)?f\b")
RANGE = r"""(<(?:\w+:)?(?:{})\s(?:[^>]*?\s)?ref=["'])([A-Z]+\d+(?::[A-Z]+\d+)?)"""
DIMENSION = re.compile(RANGE.format("dimension"))
SORTED_RANGE = re.compile(RANGE.format("table|autoFilter|sortState"))


class Extension(NamedTuple):
    """The columns that a sheet gains, to the right of all that it holds."""

    header_row: int
    first: int  # columns count from 1 here, as in the XML
    names: list[str]

    @property
    def last(self) -> int:
        """The sheet's new last column."""
        return self.first + len(self.names) - 1


def add_to_workbook(
    data: bytes, columns: NewColumns, names: Collection[str], title: str | None
) -> bytes:
    """Return a workbook with columns added. The last two are `read_workbook`'s."""
    copy = io.BytesIO()
    with open_sheet(io.BytesIO(data), names, title) as sheet, zipfile.ZipFile(copy, "w") as archive:
        edited = _edited_parts(sheet, columns, names)
        for part in sheet.archive.infolist():
            content = edited.get(part.filename) or sheet.archive.read(part)
            archive.writestr(part.filename, content, zipfile.ZIP_DEFLATED)
    return copy.getvalue()


def _edited_parts(sheet: Sheet, columns: NewColumns, names: Collection[str]) -> dict[str, str]:
    rows = read_sheet(sheet, names)
    header_row, header = next(rows)
    numbers = [header_row, *(number for number, _ in rows)]
    xml = sheet.archive.read(sheet.part).decode()
    used = _last_used_column(sheet, xml, header_row)
    positions = [position + 1 for position in column_positions(header, columns, used)]
    if max(positions) > LAST_COLUMN:
        raise ReadError("the sheet has no room for more columns; clear those at its far right")
    new_names = [name for name, column in zip(columns, positions, strict=True) if column > used]
    extension = Extension(header_row, used + 1, new_names)
    additions = [list(columns), *zip(*columns.values(), strict=True)]
    cells = {
        number: dict(zip(positions, values, strict=True))
        for number, values in zip(numbers, additions, strict=True)
    }
    edited = {sheet.part: _with_cells(xml, cells, extension)}
    if new_names:
        xml = _with_widths(edited[sheet.part], columns, extension)
        xml = DIMENSION.sub(lambda found: found[1] + _stretched(found[2], extension.last), xml, 1)
        edited[sheet.part] = _with_wider_ranges(xml, extension)
        for part in _excel_table_parts(sheet):
            edited[part] = _with_table_columns(sheet.archive.read(part).decode(), extension)
    return edited


def _attribute(element: re.Match[str], name: str) -> str:
    found = re.search(rf"""\s{name}=["']([^"']*)""", element["attributes"])
    return found[1] if found else ""


def _without(names: str, attributes: str) -> str:
    return re.sub(rf"""\s({names})=["'][^"']*["']""", "", attributes)


def _rows(xml: str) -> Iterator[tuple[int, re.Match[str]]]:
    number = 0
    for row in ROW.finditer(xml):
        number = int(_attribute(row, "r") or number + 1)
        yield number, row


def _cells(row: re.Match[str]) -> dict[int, re.Match[str]]:
    cells, column = {}, 0
    for cell in CELL.finditer(row["content"] or ""):
        letters = _attribute(cell, "r").rstrip("0123456789")
        column = column_index_from_string(letters) if letters else column + 1
        cells[column] = cell
    return cells


def _last_used_column(sheet: Sheet, xml: str, header_row: int) -> int:
    """Find the last column with a value, a formula or a merged cell, from the header down."""
    merged = [cells.max_col for cells in merged_ranges(sheet) if cells.max_row >= header_row]
    filled = (
        column
        for number, row in _rows(xml)
        if number >= header_row
        for column, cell in _cells(row).items()
        if HAS_VALUE.search(cell["content"] or "")
    )
    return max(max(filled), *merged, 0)


def _with_cells(xml: str, values: Mapping[int, Mapping[int, Any]], extension: Extension) -> str:
    """Put in the values, which are given by row and column."""
    pieces, done = [], 0
    for number, row in _rows(xml):
        if number not in values:
            continue
        prefix, old = row["prefix"], _cells(row)
        cells = {column: cell[0] for column, cell in old.items()}
        for column, value in values[number].items():
            place = f"{get_column_letter(column)}{number}"
            if column >= extension.first:  # a new heading looks like the one before it
                model = old.get(extension.first - 1) if number == extension.header_row else None
            elif (model := old.get(column)) and HAS_FORMULA.search(model["content"] or ""):
                raise ReadError(f"cell {place}: a formula would be overwritten; move or delete it")
            cells[column] = _cell(prefix, place, _attribute(model, "s") if model else "", value)
        attributes = _without("spans", row["attributes"])  # an optional hint, now out of date
        content = "".join(cells[column] for column in sorted(cells))
        pieces += [xml[done : row.start()], f"<{prefix}row{attributes}>{content}</{prefix}row>"]
        done = row.end()
    return "".join([*pieces, xml[done:]])


def _cell(prefix: str, place: str, style: str, value: Any) -> str:
    start = f'<{prefix}c r="{place}"' + (f' s="{style}"' if style else "")
    value = workbook_value(value)
    if value is None or value == "":
        return f"{start}/>" if style else ""
    if isinstance(value, str):  # an inline string is never taken for a formula
        text = f'<{prefix}t xml:space="preserve">{escape(value)}</{prefix}t>'
        return f'{start} t="inlineStr"><{prefix}is>{text}</{prefix}is></{prefix}c>'
    return f"{start}><{prefix}v>{value}</{prefix}v></{prefix}c>"


def _with_widths(xml: str, columns: NewColumns, extension: Extension) -> str:
    """Fit the new columns to their values, cutting them out of any range that has a width."""
    data = SHEET_DATA.search(xml)
    assert data is not None, "rows were read from this sheet"
    prefix, top = data["prefix"], xml[: data.start()]
    ranges = []
    for column in COLUMN.finditer(top):
        low, high = int(_attribute(column, "min")), int(_attribute(column, "max"))
        looks = _without("min|max", column["attributes"])
        ranges.append((low, min(high, extension.first - 1), looks))
        ranges.append((max(low, extension.last + 1), high, looks))
    for number, name in enumerate(extension.names, extension.first):
        longest = max(len(str(workbook_value(v))) for v in [name, *columns[name][:SAMPLED_VALUES]])
        width = min(longest + FILTER_BUTTON_WIDTH, WIDEST_COLUMN)
        ranges.append((number, number, f' width="{width}" customWidth="1"'))
    listed = "".join(
        f'<{prefix}col min="{low}" max="{high}"{looks}/>'
        for low, high, looks in sorted(ranges)
        if low <= high
    )
    return f"{COLUMNS.sub('', top)}<{prefix}cols>{listed}</{prefix}cols>{xml[data.start() :]}"


def _stretched(reference: str, last_column: int) -> str:
    cells = CellRange(reference)
    cells.max_col = max(cells.max_col, last_column)
    return cells.coord


def _with_wider_ranges(xml: str, extension: Extension) -> str:
    """Take the new columns into a filter or table beside them, or sorting would mix up rows."""

    def widened(found: re.Match[str]) -> str:
        cells = CellRange(found[2])
        is_beside = cells.max_col >= extension.first - 1
        is_under_header = 0 <= cells.min_row - extension.header_row <= 1  # a sort leaves it out
        return found[1] + (
            _stretched(found[2], extension.last) if is_beside and is_under_header else found[2]
        )

    return SORTED_RANGE.sub(widened, xml)


def _excel_table_parts(sheet: Sheet) -> list[str]:
    links = get_rels_path(sheet.part)
    if links not in sheet.archive.namelist():
        return []
    return [
        link.target for link in get_dependents(sheet.archive, links) if link.Type.endswith("/table")
    ]


def _with_table_columns(xml: str, extension: Extension) -> str:
    """Extend an Excel table, unless it lies elsewhere or a query decides its columns."""
    table = SORTED_RANGE.search(xml)
    if not table or "queryTable" in xml:
        return xml
    cells = CellRange(table[2])
    if (cells.min_row, cells.max_col) != (extension.header_row, extension.first - 1):
        return xml

    def extended(old: re.Match[str]) -> str:
        prefix, ids = old["prefix"], [int(id) for id in re.findall(r'\sid="(\d+)"', old["content"])]
        new = "".join(
            f'<{prefix}tableColumn id="{id}" name={quoteattr(name)}/>'
            for id, name in enumerate(extension.names, max(ids) + 1)
        )
        count = len(ids) + len(extension.names)
        return f'<{prefix}tableColumns count="{count}">{old["content"]}{new}</{prefix}tableColumns>'

    return TABLE_COLUMNS.sub(extended, _with_wider_ranges(xml, extension))
