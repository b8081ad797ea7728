"""Copying a user's table with columns added, in its own format."""

import codecs
import gzip
from pathlib import Path

from . import folders
from .formats import suffix_format
from .sources import Source
from .streams import ReadError, open_bytes
from .tables.delimited import DELIMITED_FORMATS
from .tables.delimited_copy import add_to_delimited
from .tables.headers import NewColumns
from .tables.json_copy import add_to_json
from .tables.parquet import add_to_parquet

JSON_FORMATS = ("json", "jsonl")


def can_copy(source: Source, target: Path) -> bool:
    """Tell whether a table that has been read can go to `target` in the format that it has."""
    path, found, wanted = source.path, source.found_format, suffix_format(target)
    if path is not None and path.is_dir():
        return found == wanted == "parquet"
    is_table = found in (*DELIMITED_FORMATS, *JSON_FORMATS, "xlsx", "parquet")
    if path is None or not path.is_file() or not is_table:  # a pipe cannot be read again
        return False
    if found == "xlsx" and (path.suffix.lower() == ".xlsm") != (target.suffix.lower() == ".xlsm"):
        raise ValueError(f"Excel would refuse {target}: give it the same suffix as {path}")
    return wanted in (None, found, suffix_format(path))


def copy_with_columns(source: Source, columns: NewColumns, target: Path) -> None:
    """Write a copy of a table that has been read, with a value of each column for each document.

    A column of the same name is replaced where it stands, and the others go to the right.
    """
    try:
        data = _with_columns(source, columns)
    except ReadError as error:
        raise ValueError(f"{source.path}: {error}") from error.__cause__
    target.write_bytes(gzip.compress(data) if target.suffix.lower() == ".gz" else data)


def _with_columns(source: Source, columns: NewColumns) -> bytes:
    path, format, names = source.path, str(source.found_format), source.chosen.all_keys()
    if path is not None and path.is_dir():
        parts = folders.table_parts(path)
        cells = [folders.partition_cells(part.relative_to(path)) for part in parts]
        return add_to_parquet(zip(map(_content, parts), cells, strict=True), columns)
    data = _content(path)
    if format == "parquet":
        return add_to_parquet([(data, {})], columns)
    if format == "xlsx":
        from .tables.workbook_copy import add_to_workbook  # slow to import

        return add_to_workbook(data, columns, names, source.sheet)
    codec = _exact_codec(source.encoding, data)
    marked = data.decode(codec)
    text = marked.removeprefix("\ufeff")
    if format in JSON_FORMATS:
        copy = add_to_json(text, columns, source.chosen.all_keys("text"))
    else:
        copy = add_to_delimited(text, columns, names, format, source.delimiter)
    mark = marked[: len(marked) - len(text)]
    return (mark + copy).encode(codec, "backslashreplace")


def _content(path: Path | None) -> bytes:
    with open_bytes(path) as stream:
        return stream.read()


def _exact_codec(encoding: str, data: bytes) -> str:
    """Name the codec that takes a byte order mark for a character, and so writes it back."""
    name = codecs.lookup(encoding).name
    if name in ("utf-16", "utf-32"):
        return f"{name}-le" if data.startswith(codecs.BOM_UTF16_LE) else f"{name}-be"
    return name.removesuffix("-sig")
