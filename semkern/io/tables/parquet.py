"""Parquet."""

from collections.abc import Collection, Iterable, Mapping
from itertools import chain, repeat
from typing import BinaryIO

from ..streams import ReadError
from .headers import Header, NewColumns, NumberedRows, column_key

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


def add_to_parquet(
    parts: Iterable[tuple[bytes, Mapping[str, str | None]]], columns: NewColumns
) -> bytes:
    """Join files, each with the cells that its path holds, into one with columns added."""
    import pyarrow.parquet

    tables = []
    for data, path_cells in parts:
        table = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data)).read()
        for name, value in path_cells.items():
            if name not in table.column_names:
                table = table.append_column(name, pyarrow.array([value] * len(table), "string"))
        tables.append(table)
    table = pyarrow.concat_tables(tables, promote_options="default")
    for name, values in columns.items():
        if name in table.column_names:
            table = table.set_column(table.column_names.index(name), name, pyarrow.array(values))
        else:
            table = table.append_column(name, pyarrow.array(values))
    pyarrow.parquet.write_table(table, copy := pyarrow.BufferOutputStream())
    return copy.getvalue().to_pybytes()
