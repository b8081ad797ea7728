"""Stream the articles of a MediaWiki XML dump, or read one page of wikitext."""

from __future__ import annotations

import bz2
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext
from itertools import repeat, takewhile
from os import PathLike
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from ..core.blocks import run_on
from .wikitext import Page

CHUNK_BYTES = 1 << 20

# Wikimedia names the parts of a large dump like "pages-articles1.xml-p1p41242.bz2".
_DUMP_NAME = re.compile(r"\.xml(-p\d+p\d+[\w-]*)?(\.bz2|\.gz)?$", re.IGNORECASE)
_OPENERS: dict[str, Callable[..., Any]] = {".bz2": bz2.open, ".gz": gzip.open}
_REDIRECT = re.compile(r"\s*#redirect\s*(:\s*)?\[\[", re.IGNORECASE)
_DISAMBIGUATION = re.compile(
    r"\{\{\s*(?:(?:[a-z-]{1,20}[ _]){0,3}disambiguation(?:[ _]cleanup)?|disambig(?:-cleanup)?"
    r"|disamb|dab|hndis(?:-cleanup)?|geodis|numberdis|mathdab|roaddis|schooldis)\s*[|}]",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


def is_dump(path: str | PathLike[str]) -> bool:
    """Whether the file is named like a dump: `.xml`, `.xml.bz2` or `.xml.gz`."""
    return bool(_DUMP_NAME.search(Path(path).name))


def read_page(path: str | PathLike[str]) -> Page:
    """Read a UTF-8 file of wikitext. Its name gives the title: `Box_jellyfish.wiki`."""
    path = Path(path)
    return Page(path.stem.replace("_", " "), path.read_text(encoding="utf-8-sig"))


def read_dump(path: str | PathLike[str], skipped: Counter[str] | None = None) -> Iterator[Page]:
    """Yield the last revision of each article of a dump, holding one page in memory at a time.

    Other pages are counted in `skipped`, as "namespace", "redirect", "disambiguation" or "empty".
    A cut-off or corrupt dump raises ValueError after the last whole page, which it names.
    """
    path = Path(path)
    where = "before its first page"
    with closing(_chunks(path)) as chunks:
        path.open("rb").close()  # a missing file is not a corrupt one
        try:
            for number, (page, reason) in enumerate(_pages(chunks, path), start=1):
                where = f"after page {number:,}, {page.title!r}"
                if reason is None:
                    yield page
                elif skipped is not None:
                    skipped[reason] += 1
        except (ParseError, EOFError, OSError, LookupError, zlib.error) as error:
            raise ValueError(f"the dump {path} is cut off or corrupt {where}: {error}") from error


class _Greedy(io.FileIO):
    """Hands bz2 more than it asks for, so that it works through whole blocks without the GIL."""

    def read(self, size: int | None = -1, /) -> bytes:
        return super().read(1 << 18)


def _chunks(path: Path) -> Generator[bytes, None, None]:
    """The XML in pieces. Unpacking bz2 is most of the work, so a thread does it a little ahead."""
    suffix = path.suffix.lower()
    with (
        _Greedy(path) if suffix == ".bz2" else path.open("rb") as file,
        _OPENERS.get(suffix, nullcontext)(file) as stream,
        ThreadPoolExecutor(1) as reader,
    ):
        # Where the file is cut off, `read` would throw away what it had already decompressed.
        yield from takewhile(bool, run_on(reader, stream.read1, repeat(CHUNK_BYTES), ahead=4))


def _pages(chunks: Iterator[bytes], path: Path) -> Iterator[tuple[Page, str | None]]:
    """Yield every page, with the reason to skip it if there is one."""
    events = _events(chunks)
    _, root = next(events)
    name = root.tag.rpartition("}")[2]
    if name != "mediawiki":
        raise ValueError(
            f"{path} is not a MediaWiki dump: it starts with <{name}>, not <mediawiki>"
        )
    schema = root.tag.removesuffix(name)
    namespaces: set[str | None] = set()
    parent, wikitext = root, ""
    for event, element in events:
        tag = element.tag.removeprefix(schema)
        if event == "start":
            if tag == "page":
                parent, wikitext = element, ""
        elif tag == "namespace":
            namespaces.add(element.text)
        elif tag == "revision":
            wikitext = element.findtext(schema + "text", "")
            parent[:] = [child for child in parent if child is not element]  # histories are long
        elif tag == "page":
            page = Page(element.findtext(schema + "title", ""), wikitext)
            yield page, _reason_to_skip(page, element, schema, namespaces)
            root.clear()
        elif tag == "logitem":
            root.clear()


def _events(chunks: Iterator[bytes]) -> Iterator[Any]:
    parser: XMLPullParser[Element] = XMLPullParser(("start", "end"))
    for chunk in chunks:
        parser.feed(chunk)
        yield from parser.read_events()
    parser.close()
    yield from parser.read_events()


def _reason_to_skip(
    page: Page, element: Element, schema: str, namespaces: set[str | None]
) -> str | None:
    # Early schemas have neither <ns> nor <redirect>, so the title and the text must tell.
    number = element.findtext(schema + "ns")
    prefix, colon, _ = page.title.partition(":")
    if number.strip() != "0" if number else colon and prefix in namespaces:
        return "namespace"
    if element.find(schema + "redirect") is not None or _REDIRECT.match(page.wikitext):
        return "redirect"
    if _is_disambiguation(page):
        return "disambiguation"
    return None if page.wikitext.strip() else "empty"


def _is_disambiguation(page: Page) -> bool:
    if page.title.endswith("(disambiguation)") or "__DISAMBIG__" in page.wikitext:
        return True
    # Comments are stripped only from the few pages that match, to keep the reader fast.
    search = _DISAMBIGUATION.search
    return bool(search(page.wikitext) and search(_COMMENT.sub("", page.wikitext)))
