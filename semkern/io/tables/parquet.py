"""Parquet."""

from collections.abc import Collection
from itertools import chain, repeat
from typing import BinaryIO

from ..streams import ReadError
from .headers import Header, NumberedRows, column_key

BATCH_ROWS = 256  # few, since a row may hold a book
BUFFER_BYTES = 1 << 20


def read_parquet(file: BinaryIO, names: Collection[str] | None) -> NumberedRows:
    """Read the columns among `names`, or all. The rest, often vectors or images, are None."""
    try:
        import pyarrow.parquet
    except ImportError:
        raise ImportError("Parquet files need pyarrow: pip install 'semkern[parquet]'") from None

    try:
        table = pyarrow.parquet.ParquetFile(file, buffer_size=BUFFER_BYTES, pre_buffer=False)
        header = Header(table.schema_arrow.names)
        yield 0, header
        wanted = [name for name in header if names is None or column_key(name) in names]
        batches = table.iter_batches(batch_size=BATCH_ROWS, columns=wanted, use_threads=False)
        rows = (
            zip(*(columns.get(name, repeat(None)) for name in header), strict=False)
            for columns in (batch.to_pydict() for batch in batches)
        )
        yield from enumerate(chain.from_iterable(rows), 1)
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise ReadError(
            "not a readable Parquet file; write it again, or give --input-format"
        ) from error
