"""Users' files to documents: which format a file has, and which column holds what."""

import io
import os
import sys
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from . import tables
from .tables import Header, ReadError, Rows, column_key, listing

FORMATS = ("csv", "tsv", "raw-tsv", "xlsx", "jsonl", "parquet", "text", "lines")
SUFFIXES = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".txt": "text",
    ".text": "text",
    ".md": "text",
}
# For each role, the names that settle it and then those that do if only one of them is there.
USUAL_NAMES = {
    "text": (
        "text texts",
        "body content contents document message sentence review comment description abstract "
        "article tweet utterance question query feedback fulltext reviewtext commenttext",
    ),
    "label": ("label labels", "class classes category categories topic topics target tag tags "
              "intent sentiment"),
    "title": ("title", "headline heading subject"),
    "id": ("id", "docid documentid"),
}  # fmt: skip
SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx"}  # hidden, though they have no dot


class Document(NamedTuple):
    """A text, and the `id` that leads back to its row or file."""

    text: str
    labels: tuple[str, ...] = ()
    title: str = ""
    id: str = ""


def read_documents(
    path: str | os.PathLike[str],
    *,
    labelled: bool = False,
    text_column: str | None = None,
    label_column: str | None = None,
    title_column: str | None = None,
    label_separator: str | None = None,
    format: str | None = None,
    encoding: str = "utf-8-sig",
    delimiter: str | None = None,
    sheet: str | None = None,
) -> Iterator[Document]:
    """Stream the documents of a file, of a folder, or of stdin ("-").

    Every row gives a document, even if its text is empty. Wholly blank rows of a table are no
    rows, except between the texts of a single column. A document's id is the value in the `id`
    column, its file name within the folder, or else its number, counted from 1.

    Parameters
    ----------
    path
        In a folder each file is a text, labelled by the top-level subfolder that holds it.
    labelled
        Refuse a row without a label. An empty list, or an empty cell with `label_separator`,
        says that a row belongs to no class, and is accepted.
    text_column, label_column, title_column
        Column names, in any letter case; by default the usual ones. "" turns labels or titles off.
    label_separator
        What stands between several labels in one cell.
    format
        One of `FORMATS`; by default the suffix says, and stdin holds "lines". "text" is a single
        document, "lines" is one a line, and "raw-tsv" is TSV whose quotes are ordinary characters.
    encoding
        Of the text formats, which may also be gzipped (.gz).
    delimiter
        Of CSV; by default the comma, semicolon, tab or bar that the header uses.
    sheet
        Of a workbook; by default the only one that has such columns.

    Raises
    ------
    ValueError
        While iterating, with one line that names the file, the place and the fix. The limit for
        a cell, a line or a text file is 100 million characters.
    """
    file = None if path == "-" else Path(path)
    chosen = {"text": text_column or None, "label": label_column, "title": title_column, "id": None}
    try:
        if file and file.is_dir():
            if format not in (None, "text") or any(chosen.values()):
                raise ReadError("a folder is read as one text a file; name a table file instead")
            for member in _files(folder := file):
                file = member  # for the error message
                yield _folder_document(member, member.relative_to(folder), labelled, encoding)
            return
        format = _format(file, format)
        if format not in ("text", "lines"):
            names = {key for role in chosen for tier in _names(role, chosen) for key in tier}
            rows = _rows(file, format, names, encoding, delimiter, sheet)
            unit = "row" if format in ("xlsx", "parquet") else "line"
            yield from _table_documents(rows, chosen, labelled, label_separator or None, unit)
        elif labelled or delimiter or any(chosen.values()):
            raise ReadError(
                "plain text has no labels or columns; if this is a table, give --input-format csv, "
                "tsv or jsonl"
            )
        elif format == "text":
            yield Document(tables.read_text(file, encoding), id="1")
        else:
            for number, line in enumerate(tables.read_lines(file, encoding), 1):
                yield Document(line.removesuffix("\n"), (), "", str(number))
    except ReadError as error:
        raise ValueError(f"{file or 'standard input'}: {error}") from error.__cause__


def _format(file: Path | None, format: str | None) -> str:
    if file is None:
        format = format or "lines"
    elif format is None:
        file.stat()  # a mistyped name should be reported as missing, not as an unknown format
        format = SUFFIXES.get(Path(file.name.lower().removesuffix(".gz")).suffix)
    if format is None or format not in FORMATS:
        cause = f"unknown format {format!r}" if format else "the suffix names no format"
        raise ReadError(
            f"{cause}; save it as one of {', '.join(FORMATS)}, or give that --input-format"
        )
    return format


def _rows(
    file: Path | None,
    format: str,
    names: Collection[str],
    encoding: str,
    delimiter: str | None,
    sheet: str | None,
) -> Rows:
    if format in ("xlsx", "parquet"):
        # Both formats keep their index at the end, so a pipe has to be read whole.
        with file.open("rb") if file else io.BytesIO(sys.stdin.buffer.read()) as binary:
            if format == "xlsx":
                yield from tables.read_xlsx(binary, names, sheet)
            else:
                yield from tables.read_parquet(binary, names)
    elif format == "jsonl":
        yield from tables.read_jsonl(tables.read_lines(file, encoding))
    else:
        delimiter = "\t" if delimiter in ("tab", r"\t") else delimiter
        if delimiter and (len(delimiter) > 1 or delimiter in '"\r\n\0'):
            raise ReadError(
                f"--delimiter must be one character, such as ';', or tab: {delimiter!r}"
            )
        delimiters = delimiter or (",;\t|" if format == "csv" else "\t,;|")
        lines = tables.read_lines(file, encoding)
        yield from tables.read_csv(lines, names, delimiters, quoted=format != "raw-tsv")


def _names(role: str, chosen: dict[str, str | None]) -> list[set[str]]:
    """Return the column keys that can play a role, the surest first."""
    if (name := chosen[role]) is not None:
        return [{column_key(name)}] if name else []
    # The id may well be the title too, but a column chosen as the label must not leak into a text.
    taken = {column_key(name) for name in chosen.values() if name and role != "id"}
    return [set(tier.split()) - taken for tier in USUAL_NAMES[role]]


def _column(header: Header, role: str, chosen: dict[str, str | None], needed: bool) -> int | None:
    """Return the index of the column that plays a role, if any."""
    keys, name = [column_key(column) for column in header], chosen[role]
    tiers = ([i for i, key in enumerate(keys) if key in tier] for tier in _names(role, chosen))
    found = next(filter(None, tiers), [])
    found = [i for i in found if header[i] == name] or found
    if len(found) == 1:
        return found[0]
    if not (needed or name or (found and role == "title")):
        return None
    fix = f"choose one with --{role}-column"
    if found:
        cause = f"the {role} could be in any of {listing(header[i] for i in found)}"
        if len({header[i] for i in found}) == 1:
            fix = f"rename one, or {fix}"
    else:
        cause = f"no column {name!r}" if name else f"no {role} column found"
        if role == "text" and len(header) == 1:
            fix += ", or give --delimiter, or --input-format lines if there is no header"
        elif role == "text":
            fix += ", or add a header if these are data"
    raise ReadError(f"{cause}; the columns are {listing(header) or 'none'}; {fix}")


def _table_documents(
    rows: Rows, chosen: dict[str, str | None], labelled: bool, separator: str | None, unit: str
) -> Iterator[Document]:
    needed = {"text": True, "label": labelled, "title": False, "id": False}
    layouts: dict[Header, list[int | None]] = {}  # JSON Lines may alternate between a few
    count = 0
    for number, cells in rows:
        try:
            if isinstance(cells, Header):
                if cells not in layouts:
                    if len(layouts) > 1000:
                        layouts.clear()
                    layouts[cells] = [_column(cells, role, chosen, needed[role]) for role in needed]
                text, label, title, id = layouts[cells]
                continue
            count += 1
            yield Document(
                "" if text is None else _string(cells[text], "text"),
                () if label is None else _labels(cells[label], labelled, separator),
                "" if title is None else _string(cells[title], "title"),
                (id is not None and _string(cells[id], "id").strip()) or str(count),
            )
        except ReadError as error:
            raise ReadError(f"{unit} {number}: {error}" if number else str(error)) from None


def _string(value: object, role: str) -> str:
    if isinstance(value, str):
        return value
    if value is None or value != value:  # NaN is how data frames write a missing value
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):  # one missing value turns a data frame's integers into floats
        return str(value).removesuffix(".0")
    if role != "id" and isinstance(value, list | tuple | dict | bytes):
        raise ReadError(
            f"the {role} is of type {type(value).__name__}; make it a string, or choose another "
            f"column with --{role}-column"
        )
    return str(value)


def _labels(cell: object, labelled: bool, separator: str | None) -> tuple[str, ...]:
    if isinstance(cell, str) and separator is None and (label := cell.strip()):
        return (label,)  # by far the commonest case
    try:
        if isinstance(cell, list):
            parts = [_string(item, "label") for item in cell]
        else:
            whole = _string(cell, "label")
            parts = whole.split(separator) if separator else [whole]
    except ReadError:
        if labelled:
            raise
        return ()  # labels that nobody asked for must not stop a prediction
    labels = tuple(dict.fromkeys(filter(None, map(str.strip, parts))))
    if labelled and not labels and cell != [] and not separator:
        raise ReadError(
            "no label; add one or delete the row (with --label-separator, an empty cell means "
            "that no label applies)"
        )
    return labels


def _files(folder: Path) -> Iterator[Path]:
    """Walk a folder in an order that is the same on every system."""
    for name in sorted(entry.name for entry in folder.iterdir()):
        if name.startswith(".") or name.lower() in SYSTEM_FILES:
            continue
        if (path := folder / name).is_dir():
            yield from _files(path)
        else:
            yield path


def _folder_document(file: Path, name: Path, labelled: bool, encoding: str) -> Document:
    labels = name.parts[:-1][:1]
    if labelled and not labels:
        raise ReadError("no label; move the file into the subfolder of its class, or remove it")
    return Document(tables.read_text(file, encoding), labels, "", name.as_posix())
