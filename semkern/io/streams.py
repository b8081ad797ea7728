"""Opening a file or stdin, and reading it as lines of text."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from ..core.limits import MAX_CHARACTERS

GZIP_SIGNATURE = b"\x1f\x8b"
SIGNATURE_BYTES = 8  # enough to tell the kinds of binary file apart


class ReadError(ValueError):
    """Unreadable input. The message is one line, to be put after the file's name."""


@contextmanager
def open_bytes(path: Path | None) -> Iterator[BinaryIO]:
    """Open a file, or stdin for None, and unpack it if it is gzipped."""
    with ExitStack() as stack:
        stream: Any = sys.stdin.buffer if path is None else stack.enter_context(path.open("rb"))
        if first_bytes(stream).startswith(GZIP_SIGNATURE):
            stream = stack.enter_context(gzip.open(stream))
        try:
            yield stream
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise ReadError(
                "the gzip data is cut short or damaged; download or compress the file again"
            ) from None


def first_bytes(stream: Any) -> bytes:
    """Look at the start of a stream without using it up."""
    start = stream.peek(SIGNATURE_BYTES) if hasattr(stream, "peek") else stream.getvalue()
    return start[:SIGNATURE_BYTES]


def read_lines(stream: BinaryIO, encoding: str) -> Iterator[str]:
    """Yield the lines of a stream, with every line end as "\\n". The stream stays open."""
    try:
        decoded = io.TextIOWrapper(stream, encoding)
    except LookupError:
        raise ReadError(f"unknown --encoding {encoding!r}; try utf-8 or cp1252") from None
    number = 1
    try:
        # An explicit "utf-8" leaves the byte order mark in.
        line = decoded.readline(MAX_CHARACTERS + 1).removeprefix("\ufeff")
        if "\0" in line.rstrip("\0\n"):  # valid UTF-8, but typical of UTF-16 and binary files
            raise UnicodeError
        while line:
            if len(line) > MAX_CHARACTERS:
                raise too_long(number)
            yield line
            number += 1
            line = decoded.readline(MAX_CHARACTERS + 1)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):  # decoding runs a block ahead of the lines
            number += error.object[: error.start].decode(encoding, "replace").count("\n")
        raise ReadError(
            f"line {number}: not {encoding.removesuffix('-sig')} text; if it is text at all, save "
            "it as UTF-8 or give its --encoding (Excel's are often cp1252 or utf-16)"
        ) from None
    finally:
        if not stream.closed:
            decoded.detach()


def whole_text(lines: Iterator[str]) -> str:
    """Join lines into one text."""
    text = io.StringIO()
    for number, line in enumerate(lines, 1):
        text.write(line)
        if text.tell() > MAX_CHARACTERS:
            raise too_long(number)
    return text.getvalue()


def too_long(line: int) -> ReadError:
    """Make the error for a cell, a line or a text that is over the limit."""
    return ReadError(f"line {line}: over the limit of {MAX_CHARACTERS:,} characters; split it up")
