"""Reading a plain, gzip or bzip2 file in chunks, up to the last good byte if it is damaged."""

import gzip
from collections.abc import Generator, Iterator
from itertools import pairwise
from pathlib import Path

CHUNK_BYTES = 1 << 20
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


def bzip2_chunks(path: Path) -> Iterator[bytes]:
    """Threads unpack the next blocks meanwhile, whether the file has one stream or many."""
    from indexed_bzip2 import IndexedBzip2File

    chunk, given = bytearray(CHUNK_BYTES), 0
    try:
        with path.open("rb") as file, IndexedBzip2File(file.fileno(), BZIP2_THREADS) as reader:
            try:
                while size := reader.raw.readinto(chunk):
                    given += size
                    yield bytes(chunk[:size])
            except (RuntimeError, ValueError):
                yield bytes(chunk[: reader.raw.tell() - given])  # what came before the damage
                raise
            offsets = sorted(reader.block_offsets().items())
    except (RuntimeError, ValueError) as error:
        raise OSError(error) from error
    # The threads find blocks by their first bytes, and pass over a stream where those are damaged.
    for (bit, byte), (next_bit, next_byte) in pairwise(offsets):
        if byte == next_byte and next_bit - bit > MAX_BZIP2_GAP:
            raise OSError(f"the stream after byte {bit // 8:,} is damaged, and was left out")
