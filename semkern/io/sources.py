"""A file, a folder or stdin, of any format, read as the rows of a table."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from . import folders, formats
from .columns import ChosenColumns
from .streams import ReadError, first_bytes, open_bytes, read_lines, whole_text
from .tables.delimited import read_delimited
from .tables.fasttext import read_fasttext
from .tables.headers import HEAD_ROWS, Header, NumberedRows
from .tables.json_records import read_json
from .tables.parquet import read_parquet
from .tables.workbook import read_workbook


@dataclass
class Source:
    """Where rows come from, and how to read them. The settings are those of `read_documents`."""

    path: Path | None  # None is stdin
    chosen: ChosenColumns = field(default_factory=ChosenColumns)
    format: str | None = None
    plain: str = "text"
    encoding: str = "utf-8-sig"
    delimiter: str | None = None
    sheet: str | None = None
    all_columns: bool = False
    # These follow the reading: the file that is open, and its format ("folder" for class folders).
    file: Path | None = field(init=False, default=None)
    found_format: str | None = field(init=False, default=None)

    def rows(self) -> NumberedRows:
        """Yield a header and the rows under it, and another header wherever the columns change."""
        self.file = self.path
        if self.format not in (None, *formats.FORMATS):
            raise ReadError(f"unknown format {self.format!r}; use {', '.join(formats.FORMATS)}")
        if self.path is None or not self.path.is_dir():
            return self._file_rows()
        if self.format != "text" and (parts := folders.table_parts(self.path)):
            return self._joined_parts(self.path, parts)
        if self.format not in (None, "text") or any(self.chosen):
            raise ReadError("a folder is read as one text a file; name a table file instead")
        return self._class_folders(self.path)

    def _class_folders(self, folder: Path) -> NumberedRows:
        self.found_format = "folder"
        yield 0, Header(("id", "text", "label"))
        for file in folders.visible_files(folder):
            self.file = file
            with open_bytes(file) as stream:
                text = whole_text(self._lines(stream))
            name = file.relative_to(folder)
            yield 0, (name.as_posix(), text, [name.parts[0]] if len(name.parts) > 1 else None)

    def _joined_parts(self, folder: Path, parts: list[Path]) -> NumberedRows:
        for part in parts:
            self.file = part
            extra = folders.partition_cells(part.relative_to(folder))
            for number, cells in self._file_rows():
                if isinstance(cells, Header):
                    extra = {name: value for name, value in extra.items() if name not in cells}
                    yield number, Header((*extra, *cells))
                else:
                    yield number, (*extra.values(), *cells)

    def _file_rows(self) -> NumberedRows:
        promised = formats.suffix_format(self.file) if self.file else "text"
        with open_bytes(self.file) as stream:
            self.found_format = (
                self.format or formats.binary_table_format(first_bytes(stream)) or promised
            )
            if self.found_format in ("xlsx", "parquet"):
                yield from self._binary_rows(stream)
                return
            lines = self._lines(stream)
            if self.format is None and promised in (None, "text"):
                # A pipe may be waiting for the answer to its first line.
                head = list(islice(lines, HEAD_ROWS if stream.seekable() else 1))
                self.found_format = self._format_of(head, promised)
                lines = chain(head, lines)
            yield from self._text_rows(lines)

    def _lines(self, stream: BinaryIO) -> Iterator[str]:
        formats.refuse_binary(first_bytes(stream))
        return read_lines(stream, self.encoding)

    def _format_of(self, head: list[str], promised: str | None) -> str:
        if table_format := formats.table_format(head, self.chosen, self.delimiter):
            return table_format
        if self.plain == "lines":  # any columns that were chosen are those of another file
            self.chosen, self.delimiter = ChosenColumns(), None
        if self.delimiter or any(self.chosen):
            return "csv"
        if promised is None and self.file and self.file.is_file():
            raise ReadError(
                "neither the suffix nor the content shows a format; save it as .csv, .xlsx, "
                ".jsonl or .txt, or give --input-format"
            )
        return self.plain if promised and self.file else "lines"

    def _binary_rows(self, stream: BinaryIO) -> NumberedRows:
        if not stream.seekable():  # both formats keep their index at the end
            stream = io.BytesIO(stream.read())
        names = self.chosen.all_keys()
        if self.found_format == "xlsx":
            return read_workbook(stream, names, self.sheet)
        return read_parquet(stream, None if self.all_columns else names)

    def _text_rows(self, lines: Iterator[str]) -> NumberedRows:
        format = str(self.found_format)
        if format in ("text", "lines"):
            if self.delimiter or any(self.chosen):
                raise ReadError("plain text has no columns; give the table's --input-format")
            texts = [whole_text(lines)] if format == "text" else (t.rstrip("\n") for t in lines)
            return chain([(0, Header(["text"]))], enumerate(zip(texts), 1))
        if format in ("json", "jsonl"):
            return read_json(lines, self.chosen.all_keys("text"))
        if format == "fasttext":
            return read_fasttext(lines)
        return read_delimited(lines, self.chosen.all_keys(), format, self.delimiter)
