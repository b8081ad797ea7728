"""Stream the articles of a MediaWiki XML dump, or read one page of wikitext."""

from __future__ import annotations

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from .unpacking import unpacked_chunks
from .wikitext import Page

# Wikimedia names the parts of a large dump like "pages-articles1.xml-p1p41242.bz2".
_DUMP_NAME = re.compile(r"\.xml(-p\d+p\d+[\w-]*)?(\.bz2|\.gz)?$", re.IGNORECASE)
_REDIRECT = re.compile(r"\s*#redirect\s*(:\s*)?\[\[", re.IGNORECASE)

# These are listed because articles have templates of like names, as {{Italic disambiguation}}.
_DISAMBIGUATED = (
    "airport|biology|call sign|caselaw|chemistry|chinese title|genus|geographical|hospital"
    "|human name|letter[-–]number combination|mathematical|mathematics|military unit|music|number"
    "|opus number|personal name|phonetics|place name|road|school|species latin name"
    "|species latin name abbreviation|station|synagogue|taxonomic authority|taxonomy"
)
_DISAMBIGUATION_TEMPLATE = re.compile(
    rf"\{{\{{\s*(?:template:\s*)?(?:(?:(?:{_DISAMBIGUATED}) )?disambiguation(?: page)?"
    r"|disambig|disamb|dab|hndis|geodis|numberdis|mathdab|roaddis|schooldis|hospitaldis)"
    r"(?:(?: |-)cleanup)?\s*[|}]".replace(" ", "[ _]"),
    re.IGNORECASE,
)
_INERT = re.compile(  # markup in these has no effect
    r"<!--.*?(?:-->|\Z)|<(nowiki|pre|syntaxhighlight|source)(?:\s[^<>]*)?(?<!/)>.*?(?:</\1\s*>|\Z)",
    re.DOTALL | re.IGNORECASE,
)


def is_dump(path: str | PathLike[str]) -> bool:
    """Whether the file is named like a dump: `.xml`, `.xml.bz2` or `.xml.gz`."""
    return bool(_DUMP_NAME.search(Path(path).name))


def read_page(path: str | PathLike[str]) -> Page:
    """Read one page from a file of wikitext.

    Parameters
    ----------
    path : str or path
        A UTF-8 file, whose name gives the title: `Box_jellyfish.wiki`.

    Returns
    -------
    Page
        The page, with its `title`, `lead`, `text` and `links`.
    """
    path = Path(path)
    return Page(path.stem.replace("_", " "), path.read_text(encoding="utf-8-sig"))


def read_dump(path: str | PathLike[str], skipped: Counter[str] | None = None) -> Iterator[Page]:
    """Read the articles of a dump, holding one page in memory at a time.

    Parameters
    ----------
    path : str or path
        A MediaWiki dump: `.xml`, `.xml.bz2` or `.xml.gz`.
    skipped : Counter, optional
        Counts the other pages, as "namespace", "redirect", "disambiguation" or "empty".

    Yields
    ------
    Page
        Each article, in its newest revision that has text.

    Raises
    ------
    ValueError
        If the dump is cut off or corrupt. It comes after the last whole page, which it names.
    """
    path = Path(path)
    where = "before its first page"
    with closing(unpacked_chunks(path)) as chunks:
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


class _Revision(NamedTuple):
    """One version of a page. In a history that was imported or merged, they are out of order."""

    timestamp: str
    number: int
    wikitext: str

    @classmethod
    def of(cls, element: Element, schema: str) -> _Revision:
        timestamp, number, wikitext = (
            element.findtext(schema + tag, "") for tag in ("timestamp", "id", "text")
        )
        return cls(timestamp.strip(), int(number) if number.isdecimal() else 0, wikitext)

    def replaces(self, other: _Revision) -> bool:
        """A revision whose text was deleted replaces none."""
        is_newer = (self.timestamp, self.number) >= (other.timestamp, other.number)
        return is_newer and bool(self.wikitext.strip())


_NO_REVISION = _Revision("", 0, "")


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
    parent, newest = root, _NO_REVISION
    for event, element in events:
        tag = element.tag.removeprefix(schema)
        if event == "start":
            if tag == "page":
                parent, newest = element, _NO_REVISION
        elif tag == "namespace":
            namespaces.add(element.text)
        elif tag == "revision":
            if (revision := _Revision.of(element, schema)).replaces(newest):
                newest = revision
            parent[:] = [child for child in parent if child is not element]  # histories are long
        elif tag == "page":
            page = Page(element.findtext(schema + "title", ""), newest.wikitext)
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
    is_article = number.strip() == "0" if number else not (colon and prefix in namespaces)
    if not is_article:
        return "namespace"
    if element.find(schema + "redirect") is not None or _REDIRECT.match(page.wikitext):
        return "redirect"
    if _is_disambiguation(page):
        return "disambiguation"
    return None if page.wikitext else "empty"


def _is_disambiguation(page: Page) -> bool:
    def is_marked(wikitext: str) -> bool:
        return "__DISAMBIG__" in wikitext or bool(_DISAMBIGUATION_TEMPLATE.search(wikitext))

    if page.title.endswith("(disambiguation)"):
        return True
    # Comments are stripped only from the few pages that match, to keep the reader fast.
    return is_marked(page.wikitext) and is_marked(_INERT.sub("", page.wikitext))
