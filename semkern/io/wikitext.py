"""A page of wikitext, and the prose and the links in it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cached_property

from ._wikitext import read_wikitext, reveal

MAX_LENGTH = 4_000_000  # characters; Wikipedia refuses to save more than 2 MiB

_OTHER_NAMESPACE = re.compile(
    r"(?:[a-z]{1,3}|(?i:wikt|wiktionary|wiki(?:pedia|source|quote|books|news|species|versity|voyage)"
    r"|commons|meta|species|wp|(?:\w+ )?talk|user|file|image|media|mediawiki|category|template|help"
    r"|portal|book|draft|module|special)):"
)


@dataclass(frozen=True)
class Page:
    """A page of the English Wikipedia, cleaned on first use.

    `lead`, `text` and `links` raise ValueError for a page of more than 4 million characters, or
    when the markup that they need is nested more than 100 deep.

    Parameters
    ----------
    title : str
        The page's title.
    wikitext : str
        The page's source.

    Examples
    --------
    >>> page = Page("Pope", "The '''pope''' lives in [[Rome]].\\n== Name ==\\n{{lang|la|Papa}}")
    >>> page.lead, page.links
    ('The pope lives in Rome.', ['Rome'])
    """

    title: str
    wikitext: str = field(repr=False)

    @cached_property
    def lead(self) -> str:
        """The prose before the first heading."""
        prose, _ = self._read(lead_only=True)
        return prose

    @property
    def text(self) -> str:
        """All the prose, with a blank line between paragraphs. A heading is a paragraph."""
        prose, _ = self._whole
        return prose

    @cached_property
    def links(self) -> list[str]:
        """The titles of the articles that `text` links to, in order, each once."""
        _, targets = self._whole
        titles = (_article_title(reveal(target)) for target in targets)
        return list(dict.fromkeys(filter(None, titles)))

    @cached_property
    def _whole(self) -> tuple[str, list[str]]:
        return self._read(lead_only=False)

    def _read(self, lead_only: bool) -> tuple[str, list[str]]:
        try:
            if (length := len(self.wikitext)) > MAX_LENGTH:
                raise ValueError(f"it has {length:,} characters, and the limit is {MAX_LENGTH:,}")
            return read_wikitext(str(self.wikitext), lead_only)
        except ValueError as error:
            raise ValueError(f"cannot read the page {self.title!r}: {error}") from None


def _article_title(target: str) -> str:
    """The title as MediaWiki spells it, or "" if the target is no article."""
    if _OTHER_NAMESPACE.match(target):
        return ""
    title = " ".join(target.partition("#")[0].replace("_", " ").split())
    return title[:1].upper() + title[1:]
