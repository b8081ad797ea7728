"""Folders: of texts in a subfolder for each class, or of the parts of one table."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from .formats import suffix_format

SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx", "icon\r"}  # hidden, though with no dot
MISSING_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def visible_files(folder: Path) -> Iterator[Path]:
    """Walk a folder in an order that is the same on every system."""
    for name in sorted(entry.name for entry in folder.iterdir()):
        if name.startswith((".", "~$")) or name.lower() in SYSTEM_FILES:
            continue
        if (path := folder / name).is_dir():
            yield from visible_files(path)
        else:
            yield path


def table_parts(folder: Path) -> list[Path]:
    """Return the files of a table that was written in parts, or none if the folder is not one."""
    parts = []
    for file in visible_files(folder):
        *subfolders, name = file.relative_to(folder).parts
        if name.startswith("_"):  # _SUCCESS and _metadata, from Spark and Dask
            continue
        format = suffix_format(file)
        is_in_class = any("=" not in subfolder for subfolder in subfolders)
        if format in (None, "text") or (is_in_class and format != "parquet"):
            return []
        parts.append(file)
    return parts


def partition_cells(part: Path) -> dict[str, str | None]:
    """Return the columns that a part's path holds, as in label=food/part-0.parquet."""
    pairs = (name.split("=", 1) for name in part.parent.parts if "=" in name)
    return {unquote(k): None if v == MISSING_PARTITION else unquote(v) for k, v in pairs}
