"""Reading a plain, gzip or bzip2 file in chunks, up to the last good byte if it is damaged."""

import atexit
import gzip
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

# The elements parsed from a larger chunk live long enough to keep the garbage collector busy.
CHUNK_BYTES = 1 << 14
BZIP2_THREADS = 2  # together they unpack XML faster than it can be parsed
MAX_BZIP2_GAP = 1024  # bits between two streams, with room for a few empty streams


def unpacked_chunks(path: Path) -> Generator[bytes, None, None]:
    """The suffix tells the format. Damage raises EOFError, OSError or zlib.error."""
    suffix = path.suffix.lower()
    if suffix == ".bz2":
        yield from bzip2_chunks(path)
        return
    with gzip.open(path) if suffix == ".gz" else path.open("rb") as file:
        # Where the file is cut off, `read` would throw away what it had already unpacked.
        while chunk := file.read1(CHUNK_BYTES):
            yield chunk


@contextmanager
def open_bzip2(path: Path) -> Iterator[Any]:
    """A reader whose threads unpack the next blocks, whether the file has one stream or many."""
    from indexed_bzip2 import IndexedBzip2File

    try:
        with path.open("rb") as file, IndexedBzip2File(file.fileno(), BZIP2_THREADS) as reader:
            atexit.register(reader.close)  # threads that outlive the interpreter abort the process
            try:
                yield reader
            finally:
                atexit.unregister(reader.close)
    except (RuntimeError, ValueError) as error:
        raise OSError(error) from error


def bzip2_chunks(path: Path) -> Iterator[bytes]:
    chunk, given = bytearray(CHUNK_BYTES), 0
    with open_bzip2(path) as reader:
        try:
            while size := reader.raw.readinto(chunk):
                given += size
                yield bytes(chunk[:size])
        except (RuntimeError, ValueError):
            yield bytes(chunk[: reader.raw.tell() - given])  # what came before the damage
            raise
        offsets = sorted(reader.block_offsets().items())
    # The threads find blocks by their first bytes, and pass over a stream where those are damaged.
    for (bit, byte), (next_bit, next_byte) in pairwise(offsets):
        if byte == next_byte and next_bit - bit > MAX_BZIP2_GAP:
            raise OSError(f"the stream after byte {bit // 8:,} is damaged, and was left out")
