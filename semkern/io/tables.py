"""File formats to rows.

Each table reader yields a `Header` and then rows that have a cell for each of its columns, all
numbered by their line or row in the file. `names` are the column names that the caller looks for:
they tell the header from a title above it, and the delimiter from other punctuation.
"""

import csv
import gzip
import io
import json
import re
import sys
import warnings
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any, BinaryIO

MAX_CHARACTERS = 100_000_000  # in a cell, a line or a text file: some thirty times War and Peace
HEAD_ROWS = 30  # how far down a header is looked for
NO_DELIMITER = "\x1f"  # csv insists on a delimiter, even for one column

Rows = Iterator[tuple[int, Sequence[Any]]]


class Header(tuple[str, ...]):
    """The column names of the rows that follow."""


class ReadError(ValueError):
    """Unreadable input. The message is one line, to be put after the file's name."""


def column_key(name: str) -> str:
    """Reduce a column name to what is left when letter case and spacing don't count."""
    return re.sub(r"[\s_-]+", "", name).casefold()


def listing(names: Iterable[str]) -> str:
    """List names for a one-line message, even if they turn out to be whole texts."""
    shown = [repr(name if len(name) <= 40 else name[:39] + "…") for name in names if name]
    return ", ".join(shown[:40]) + (", …" if len(shown) > 40 else "")


def read_lines(path: Path | None, encoding: str) -> Iterator[str]:
    """Yield the lines of a file, a .gz file or (for None) stdin, with every line end as "\\n"."""
    with ExitStack() as stack:
        raw: Any = sys.stdin.buffer if path is None else stack.enter_context(path.open("rb"))
        if path is not None and path.suffix.lower() == ".gz":
            raw = stack.enter_context(gzip.open(raw))
        try:
            stream = io.TextIOWrapper(raw, encoding)
        except LookupError:
            raise ReadError(f"unknown --encoding {encoding!r}; try utf-8 or cp1252") from None
        stack.callback(lambda: raw.closed or stream.detach())  # stdin is not ours to close
        number = 1
        try:
            # An explicit "utf-8" leaves the byte order mark in.
            line = stream.readline(MAX_CHARACTERS + 1).removeprefix("\ufeff")
            if "\0" in line.rstrip("\0\n"):  # valid UTF-8, but typical of UTF-16 and binary files
                raise UnicodeError
            while line:
                if len(line) > MAX_CHARACTERS:
                    raise _too_long(number)
                yield line
                number += 1
                line = stream.readline(MAX_CHARACTERS + 1)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):  # decoding runs a block ahead of the lines
                number += error.object[: error.start].decode(encoding, "replace").count("\n")
            raise ReadError(
                f"line {number}: not {encoding.removesuffix('-sig')} text; save it as UTF-8 or "
                "give its --encoding (Excel's are often cp1252 or utf-16)"
            ) from None
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise ReadError(
                f"line {number}: the gzip data is cut short, damaged or not gzip; "
                "download or compress the file again"
            ) from None


def read_text(path: Path | None, encoding: str) -> str:
    """Return a whole file as one text."""
    text = io.StringIO()
    for number, line in enumerate(read_lines(path, encoding), 1):
        text.write(line)
        if text.tell() > MAX_CHARACTERS:
            raise _too_long(number)
    return text.getvalue()


def _too_long(line: int) -> ReadError:
    return ReadError(f"line {line}: over the limit of {MAX_CHARACTERS:,} characters; split it up")


def read_csv(
    lines: Iterator[str], names: Collection[str], delimiters: str, *, quoted: bool = True
) -> Rows:
    """Read delimited text, split by whichever of `delimiters` gives the best header."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))  # csv has no local setting
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    head = list(islice(lines, HEAD_ROWS))
    if head and (declared := re.fullmatch(r'"?sep=([^"\n])"?[,;\t]*\s*', head[0], re.IGNORECASE)):
        head[0] = "\n"
        if len(delimiters) > 1:
            delimiters = declared[1]
    sample = [line[:100_000].replace("\0", "?") for line in head]  # Python 3.10 refuses NUL
    splits = {d: list(csv.reader(sample, delimiter=d, quoting=quoting)) for d in delimiters}
    found = {d: _find_header(rows, names) for d, rows in splits.items()}
    delimiter = max(found, key=lambda d: found[d][0])
    (_, width), start = found[delimiter]
    if not width:
        return
    header = splits[delimiter][start]
    if len(header) == 1 and len(delimiters) > 1:
        delimiter = NO_DELIMITER  # Excel quotes only its locale's delimiter, which we can't see
    reader = csv.reader(
        chain(head, lines),
        delimiter=delimiter,
        quoting=quoting,
        strict=True,
        skipinitialspace=any(name.startswith(" ") for name in header),
    )
    yield from _without_blanks(_even_rows(reader, start))


def _even_rows(reader: Any, start: int) -> Rows:
    """Number a csv reader's rows from its header on, and refuse those that don't match it."""
    line = 1
    try:
        for _ in islice(reader, start):
            line = reader.line_num + 1
        header = next(reader)
        yield line, Header(header)
        named = max(i for i, name in enumerate(header, 1) if name.strip())
        line, width = reader.line_num + 1, 0
        for cells in reader:
            if (len(cells) != width or width > len(header)) and _filled(cells):
                # Some programs end the header or every row with a delimiter. On one row alone,
                # a spare cell more likely means that a text was cut at an unquoted comma.
                width = width or max(len(cells), named)
                if len(cells) not in (width, len(header)) or _filled(cells[len(header) :]):
                    raise ReadError(
                        f"line {line}: expected {len(header)} cells as in the header, found "
                        f"{len(cells)}; fill in missing cells, put double quotes around texts "
                        f"that hold {reader.dialect.delimiter!r}, or give --delimiter"
                    )
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if "limit" in str(error):
            raise ReadError(f"{_too_long(line)}, or close its quote") from None
        if "NUL" in str(error):  # Python 3.10 only
            raise ReadError(f"line {line}: a NUL character; remove it") from None
        fix = ", or give --input-format raw-tsv if nothing is quoted" * (
            reader.dialect.delimiter == "\t"
        )
        raise ReadError(
            f"line {line}: a quote is not closed at the end of its cell; close it and double "
            f"the quotes inside{fix}"
        ) from None


def _filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _find_header(rows: list[list[str]], names: Collection[str]) -> tuple[tuple[int, int], int]:
    """Return the header's score (wanted names, filled cells) and its index among the top rows."""
    widths = [_filled(row) for row in rows]
    if not any(widths):
        return (0, 0), 0
    # What is above the header gets skipped, so it has to look like a title: narrower than the
    # header or set off by a blank row. A label such as "review" can pass for a column name, so a
    # lone name counts only below single cells.
    hits = []
    for i, row in enumerate(rows):
        count = len({column_key(cell) for cell in row if len(cell) < 1000}.intersection(names))
        above = max(widths[:i], default=0)
        set_off = widths[i] > above or not widths[i - 1]
        hits.append(count if set_off and (count > 1 or above <= 1) else 0)
    usual = max(filter(None, widths), key=widths.count)
    start = hits.index(max(hits)) if any(hits) else [w >= usual for w in widths].index(True)
    return (hits[start], widths[start]), start


def _without_blanks(rows: Rows) -> Rows:
    """Leave out blank rows, except inside a single column, where they are empty texts."""
    last, header = next(rows)
    yield last, header
    single, names, blanks = _filled(header) == 1, list(header), 0
    for number, cells in rows:
        if not any(map(str.strip, cells)):
            blanks += single
            continue
        if blanks:
            yield from ((n, [""] * len(header)) for n in range(number - blanks, number))
            blanks = 0
        if cells == names and not single:
            raise ReadError(f"row {number}: the header again, as in joined files; delete that row")
        yield number, cells


def read_jsonl(lines: Iterator[str]) -> Rows:
    """Read JSON Lines, with a new header wherever the keys change."""
    # Numbers stay as typed, so that the labels 1.1 and 1.10 stay apart.
    decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None).decode
    keys = None
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        if line[0] == "[":
            raise _not_an_object(number, "a JSON array (jq -c '.[]' converts one)")
        try:
            record = decode(line)
        except (ValueError, RecursionError) as error:
            cause = f"not JSON ({getattr(error, 'msg', 'nested too deeply')})"
            raise _not_an_object(number, cause) from None
        if not isinstance(record, dict):
            raise _not_an_object(number, "not a JSON object")
        if keys != (keys := tuple(record)):
            yield number, Header(keys)
        yield number, tuple(record.values())


def _not_an_object(line: int, cause: str) -> ReadError:
    return ReadError(
        f'line {line}: {cause}; write one object a line, like {{"text": "…"}}, '
        "or give --input-format"
    )


def read_xlsx(file: BinaryIO, names: Collection[str], sheet: str | None) -> Rows:
    """Read the named sheet, or else the only visible one that has any of `names`."""
    import openpyxl

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which we don't read
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        with closing(book):
            rows = _sheet_rows(_choose_sheet(book.worksheets, names, sheet))
            head = list(islice(rows, HEAD_ROWS))
            (_, filled), start = _find_header(head, names)
            if filled:
                width = len(head[start])
                body = (row + [""] * (width - len(row)) for row in chain(head[start + 1 :], rows))
                table: Iterable[Sequence[str]] = chain([Header(head[start])], body)
                yield from _without_blanks(enumerate(table, start + 1))
    except ReadError:
        raise
    except Exception as error:  # damage surfaces as any error of zipfile, zlib or the XML parser
        raise ReadError(
            "not a readable xlsx workbook; save it again as .xlsx without a password, "
            "or give --input-format"
        ) from error


def _choose_sheet(sheets: list[Any], names: Collection[str], name: str | None) -> Any:
    if name is not None:
        fitting = [s for s in sheets if s.title.strip().casefold() == name.strip().casefold()]
    else:
        scores = {
            s: _find_header(list(islice(_sheet_rows(s), HEAD_ROWS)), names)[0]
            for s in sheets
            if s.sheet_state == "visible"
        }
        filled = [s for s, (_, width) in scores.items() if width]
        fitting = [s for s in filled if scores[s][0]] or filled or sheets[:1]
    if len(fitting) != 1:
        cause = "several sheets hold data" if name is None else f"no sheet {name!r}"
        raise ReadError(f"{cause}; choose among {listing(s.title for s in sheets)} with --sheet")
    return fitting[0]


def _sheet_rows(sheet: Any) -> Iterator[list[str]]:
    from openpyxl.utils.escape import unescape

    def shown(cell: Any) -> str:
        value = cell.value
        if value is None or isinstance(value, str):
            return unescape(value or "")
        if isinstance(value, bool):
            return str(value).upper()
        if isinstance(value, int | float) and value % 1 == 0:
            # Excel keeps 007 as the number 7 with the format 000.
            digits = cell.number_format
            return str(int(value)).zfill(0 if digits.strip("0") else len(digits))
        return str(value).removesuffix(" 00:00:00")

    sheet.reset_dimensions()  # some programs record too small a size, which would hide rows
    return ([shown(cell) for cell in row] for row in sheet.iter_rows())


def read_parquet(file: BinaryIO, names: Collection[str]) -> Rows:
    """Read Parquet. Columns outside `names`, often vectors or images, are left as None."""
    try:
        import pyarrow.parquet
    except ImportError:
        raise ImportError("Parquet files need pyarrow: pip install 'semkern[parquet]'") from None

    try:
        table = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        header = Header(table.schema_arrow.names)
        yield 0, header
        wanted = [name for name in header if column_key(name) in names]
        batches = table.iter_batches(batch_size=256, columns=wanted, use_threads=False)
        rows = (
            zip(*(columns.get(name, repeat(None)) for name in header), strict=False)
            for columns in (batch.to_pydict() for batch in batches)
        )
        yield from enumerate(chain.from_iterable(rows), 1)
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise ReadError(
            "not a readable Parquet file; write it again, or give --input-format"
        ) from error
