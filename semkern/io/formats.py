"""Which format a file has: by its first bytes, its suffix or its first lines."""

import re
from pathlib import Path

from .columns import ChosenColumns
from .streams import ReadError
from .tables.delimited import DELIMITED_FORMATS, find_dialect
from .tables.fasttext import FASTTEXT_LABEL
from .tables.headers import column_key, count_filled

FORMATS = (*DELIMITED_FORMATS, "xlsx", "jsonl", "json", "parquet", "fasttext", "text", "lines")
SUFFIXES = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".txt": "text",
    ".text": "text",
    ".md": "text",
}
BINARY_TABLES = {b"PK\x03\x04": "xlsx", b"PAR1\x15": "parquet"}
NOT_TEXT = {
    b"%PDF-": "a PDF file",
    b"\x89PNG": "a PNG image",
    b"\xff\xd8\xff": "a JPEG image",
    b"GIF87a": "a GIF image",
    b"GIF89a": "a GIF image",
    b"II*\0": "a TIFF image",
    b"MM\0*": "a TIFF image",
    b"{\\rtf": "an RTF document",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"PK\x03\x04": "an Office document or zip archive",
    b"PAR1\x15": "a Parquet file",
}
JSON_START = re.compile(r'\s*(\[\s*)?\{\s*("[^"]*"\s*:|\Z)|\s*\[\s*("[^"]*"\s*[,\]]|\Z)')


def suffix_format(file: Path) -> str | None:
    """Return the format that a file's name promises."""
    return SUFFIXES.get(Path(file.name.lower().removesuffix(".gz")).suffix)


def binary_table_format(start: bytes) -> str | None:
    """Return "xlsx" or "parquet" if a file's first bytes are those of one."""
    return next((name for mark, name in BINARY_TABLES.items() if start.startswith(mark)), None)


def refuse_binary(start: bytes) -> None:
    """Raise an error if a file's first bytes show that it is no text."""
    for signature, kind in NOT_TEXT.items():
        if start.startswith(signature):
            raise ReadError(f"this is {kind}, not text; save its text as .txt, .csv or .xlsx")


def table_format(head: list[str], chosen: ChosenColumns, delimiter: str | None) -> str | None:
    """Return the format of the table that these first lines plainly start, or None for prose."""
    first = next((line for line in head if not line.isspace()), "")
    if JSON_START.match(first):
        return "jsonl"
    words = first.split()
    if words and (FASTTEXT_LABEL.match(words[0]) or FASTTEXT_LABEL.match(words[-1])):
        return "fasttext"
    return "csv" if _has_header(head, chosen, delimiter) else None


def _has_header(head: list[str], chosen: ChosenColumns, delimiter: str | None) -> bool:
    names = chosen.all_keys()
    dialect = find_dialect(head, names, "csv", delimiter)
    if dialect is None or not chosen.candidates(dialect.header, "text"):
        return False
    keys = {column_key(name) for name in dialect.header}
    if len(keys & names) > 1:
        return True
    # One known name can be a word of prose: a line "Abstract", or "Question, if I may".
    if any(count_filled(row) for row in dialect.top_rows[: dialect.header_row]):
        return False
    if len(dialect.header) == 1:
        return bool(keys & chosen.keys_for("text")[0])
    is_even = all(len(row) == len(dialect.header) for row in dialect.top_rows[:-1] if row)
    return is_even and not any(name.startswith(" ") for name in dialect.header)
