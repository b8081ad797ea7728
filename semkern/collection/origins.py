"""What a collection is made from: files, dumps, or any iterable of documents."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from ..io.documents import Document, Documents, read_documents
from ..io.formats import SUFFIXES
from ..io.outputs import FilePath
from ..io.wikipedia import is_dump, read_dump
from ..io.wikitext import Page

Origin = Path | Iterable[Any]  # one of a collection's sources
Item = Page | Document


def origins_of(source: Any) -> list[Origin]:
    """Tell a path, or a list of paths and opened files, from an iterable of documents."""
    if isinstance(source, str | PathLike):
        return [Path(source).resolve(strict=True)]
    is_table = hasattr(source, "columns") and not isinstance(source, Documents)
    if is_table or isinstance(source, Mapping) or not isinstance(source, Iterable):
        raise ValueError(
            f"source must be a path or an iterable of documents, not a {type(source).__name__}; "
            'for a DataFrame, pass to_dict("records")'
        )
    if isinstance(source, list | tuple) and source and all(map(is_file, source)):
        return [f if isinstance(f, Documents) else Path(f).resolve(strict=True) for f in source]
    return [source]


def is_file(item: Any) -> bool:
    """A string is told by its suffix, so that a mistyped file is an error and not a text."""
    if not isinstance(item, str) or "\n" in item:
        return isinstance(item, PathLike | Documents)
    return is_dump(item) or Path(item.lower().removesuffix(".gz")).suffix in SUFFIXES


def file_behind(origin: Origin) -> FilePath | None:
    """The file or folder that is read, where that can be known; "-" is stdin."""
    if isinstance(origin, Documents):
        return origin.source.path or "-"
    return origin if isinstance(origin, Path) else None


def name_of(origin: Origin) -> str | None:
    return Path(file).name if (file := file_behind(origin)) else None


def items_of(origin: Origin, passed_over: Counter[str]) -> Iterator[Item]:
    """A dump's pages that are no articles are counted in `passed_over`, by reason."""
    if not isinstance(origin, Path):
        yield from (as_item(value, row) for row, value in enumerate(origin))
    elif is_dump(origin):
        yield from read_dump(origin, passed_over)
    else:
        yield from read_documents(origin)


def as_item(value: Any, row: int) -> Item:
    if isinstance(value, Page | Document):
        return value
    if isinstance(value, tuple | list) and len(value) == 2:
        parts: Mapping[str, Any] = {"title": value[0], "text": value[1]}
    else:
        parts = value if isinstance(value, Mapping) else {"text": value}
    text, title = parts.get("text"), parts.get("title") or ""
    if not (isinstance(text, str) and isinstance(title, str)):
        raise ValueError(
            f"row {row} is no text, (title, text) pair or dict with a text: {value!r:.60}"
        )
    return Document(text, title=title, id=str(parts.get("id", row + 1)))


def raw_text(item: Item) -> str:
    return item.wikitext if isinstance(item, Page) else item.text


def prose_of(item: Item, part: str) -> str | None:
    """The "lead" or the "full" text, or None for a page that is past the size limits."""
    try:
        return item.lead if part == "lead" and isinstance(item, Page) else item.text
    except ValueError:
        return None
