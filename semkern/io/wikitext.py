"""Wikitext to plain prose: prune, parse, render, tidy.

mwparserfromhell backtracks on unclosed markup, taking minutes over a few kilobytes, and it spends
most of its time on footnotes, infoboxes and tables that we throw away. So one linear scan prunes
those first, and the parser is handed nothing but prose with balanced links and inline templates.
Characters that must reach the reader as they are travel through it as Unicode noncharacters.
"""

from __future__ import annotations

import html
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import mwparserfromhell
from mwparserfromhell.nodes import ExternalLink, Template, Wikilink
from mwparserfromhell.wikicode import Wikicode

MAX_LENGTH = 4_000_000  # characters; Wikipedia refuses to save more than 2 MiB
MAX_NESTING = 100  # links, templates and tables open at once
MAX_MARKUP = 200_000  # brackets and tags; also the bars, colons and lines of the prose


@dataclass(frozen=True)
class Page:
    """A page of the English Wikipedia, cleaned on first use.

    `lead`, `text` and `links` raise ValueError when the wikitext that they need is past
    `MAX_LENGTH`, `MAX_NESTING` or `MAX_MARKUP`.

    >>> page = Page("Pope", "The '''pope''' lives in [[Rome]].\\n== Name ==\\n{{lang|la|Papa}}")
    >>> page.lead, page.links
    ('The pope lives in Rome.', ['Rome'])
    """

    title: str
    wikitext: str = field(repr=False)

    @cached_property
    def lead(self) -> str:
        """The prose before the first heading."""
        return self._clean(lead_only=True)[0]

    @property
    def text(self) -> str:
        """All the prose, with a blank line between paragraphs. A heading is a paragraph."""
        return self._whole[0]

    @property
    def links(self) -> list[str]:
        """The titles of the articles that `text` links to, in order, each once."""
        return self._whole[1]

    @cached_property
    def _whole(self) -> tuple[str, list[str]]:
        return self._clean(lead_only=False)

    def _clean(self, lead_only: bool) -> tuple[str, list[str]]:
        try:
            prose = _prune(self.wikitext, lead_only)
        except ValueError as error:
            raise ValueError(f"cannot read the page {self.title!r}: {error}") from None
        links: list[str] = []
        text = _render(mwparserfromhell.parse(prose, skip_style_tags=True), links)
        return _tidy(text), list(dict.fromkeys(links))


# Pruning

_SYNTAX = "&<[]{}|=*#:;!-_'"
_DISGUISE = {char: chr(0xFDD0 + i) for i, char in enumerate(_SYNTAX)}
_HIDE = str.maketrans(_DISGUISE)
_HEADING = "\ufdef"  # starts a heading's line, once for each level
_RESERVED = re.compile("[\x00-\x08\ufdd0-\ufdef]")

_HIDDEN_TAGS = frozenset(
    """ref references gallery imagemap timeline math chem ce score graph hiero mapframe maplink pre
    source syntaxhighlight includeonly templatedata templatestyles inputbox categorytree indicator
    script style""".split()  # noqa: SIM905
)
_BLOCK_TAGS = frozenset("blockquote br center dd div dl dt hr li ol p poem td th tr ul".split())  # noqa: SIM905
_INLINE_TAGS = frozenset(
    """abbr b bdi bdo big cite code data del dfn em font h1 h2 h3 h4 h5 h6 i ins kbd mark noinclude
    onlyinclude q rb rp rt ruby s samp section small span strike strong sub sup time tt u var
    wbr""".split()  # noqa: SIM905
)

# Every branch starts with a literal, which lets `re` skip plain text quickly.
_TOKEN = re.compile(
    r"""\[\[(?!\[|https?://) | \[(?=(?:https?:|ftp:)?//[^\s\]]) | \[ | \]
      | \{\{(?!\{) | \{ | \}\} | \}
      | <!-- | <(?P<slash>/?)(?P<tag>[a-zA-Z][a-zA-Z0-9]*)(?:[\s/][^<>]*)?> | <
      | \n[ \t:]*\{\| | \n[ \t]*\|\}(?!\}) | \n(?==)""",
    re.VERBOSE,
)
_URL = re.compile(r"(?:https?:|ftp:)?//[^\s\]]")
_TEMPLATE_NAME = re.compile(r"\{\{(formatnum:|[^|{}]*)", re.IGNORECASE)
_NOT_PROSE = re.compile(
    r"\[\[\s*(?:(?i:(?:file|image|category)\s*:|:\s*category\s*:[^|]*$)"
    r"|(?:[a-z]{2,3}(?:-[a-z-]+)?|simple):[^|]*$)"
)
_MARKED_LINE = re.compile(r"\n[ \t]*[=*#:;|!-].*")
_STYLE = re.compile(r"''+|__[A-Z_]{3,30}__")


def _prune(wikitext: str, lead_only: bool) -> str:
    """Keep the prose, with its balanced links and inline templates."""
    if len(wikitext) > MAX_LENGTH:
        raise ValueError(f"it has {len(wikitext):,} characters, and the limit is {MAX_LENGTH:,}")
    prose = _Pruner("\n" + wikitext).run(lead_only)
    prose = _STYLE.sub(_unstyle, prose).replace("&", _DISGUISE["&"]).replace("\0", "")
    prose = _MARKED_LINE.sub(_unmark, prose)
    _check_markup(sum(map(prose.count, "|:\n")))
    return prose.partition(_HEADING)[0] if lead_only else prose


def _check_markup(count: int) -> None:
    if count > MAX_MARKUP:
        raise ValueError(f"it has more than {MAX_MARKUP:,} pieces of markup")


class _Pruner:
    """Matches brackets with a stack. What turns out never to close loses its opening bracket."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.position = 0
        self.kept: list[str] = []
        self.open: list[tuple[str, int]] = []  # each opening bracket, and its index in `kept`
        self.endless_tags: set[str] = set()

    def run(self, lead_only: bool) -> str:
        count = 0
        while match := _TOKEN.search(self.source, self.position):
            _check_markup(count := count + 1)
            self.kept.append(self.source[self.position : match.start()])
            self.position = match.end()
            if lead_only and match[0] == "\n" and not self.open and self._at_heading():
                break
            if match["tag"]:
                self._tag(match[0], match["tag"].lower(), closing=bool(match["slash"]))
            else:
                self._bracket(match[0])
        else:
            self.kept.append(self.source[self.position :])
        self._abandon(0)
        return "".join(self.kept)

    def _at_heading(self) -> bool:
        end = self.source.find("\n", self.position)
        return end > 0 and _heading_level(self.source[self.position : end].rstrip()) > 0

    def _bracket(self, token: str) -> None:
        if token in ("[[", "{{") or (token == "[" and _URL.match(self.source, self.position)):
            self._open(token)
        elif token == "]":
            self._close_link()
        elif token == "}}":
            self._close_template()
        elif token == "<!--":
            end = self.source.find("-->", self.position)
            self.position = end + 3 if end >= 0 else len(self.source)
            if self.kept[-1].endswith("\n") and self.source.startswith("\n", self.position):
                self.kept[-1] = self.kept[-1][:-1]  # a comment's own line splits no paragraph
        elif token.endswith("{|"):
            self._open("\n|")  # if it never closes, its lines go one by one, as stray rows
        elif token.endswith("|}"):
            if self._close("\n|") is None:
                self.kept.append("\n|")
        else:
            self.kept.append(_DISGUISE.get(token, token))

    def _close_link(self) -> None:
        innermost = self.open[-1][0] if self.open else None
        if innermost == "[":
            link = self._close("[") or ""
            self._keep(link[1:] if "\n" in link else link + "]")
        elif self.source.startswith("]", self.position):
            self.position += 1
            if innermost == "[[" and not _NOT_PROSE.match(link := self._close("[[") or ""):
                self._keep(link[2:] if "\n" in link.partition("|")[0] else link + "]]")
        else:
            self.kept.append(_DISGUISE["]"])

    def _close_template(self) -> None:
        template = self._close("{{") or ""
        if match := _TEMPLATE_NAME.match(template):
            name = _template_name(match[1])
            if name in _TEMPLATES:
                arguments = template[match.end() :].removeprefix("|")
                # On one line, so that no argument is taken for a table row or a list item.
                self._keep(f"{{{{{name}|{' '.join(arguments.split())}}}}}")

    def _keep(self, markup: str) -> None:
        # Deeper than any sentence goes, the parser gives up and leaves the brackets in the text.
        if len(self.open) < 25:
            self.kept.append(markup)

    def _tag(self, token: str, name: str, closing: bool) -> None:
        if name in _HIDDEN_TAGS or name == "nowiki":
            if not closing and not token.endswith("/>"):
                content = self._take_until_end_of(name)
                if name == "nowiki":
                    self.kept.append(content.translate(_HIDE).replace(_DISGUISE["&"], "&"))
        elif name == "table":
            self._close(" ") if closing else self._open(" ")
        elif name in _BLOCK_TAGS:
            self.kept.append(" ")
        elif name not in _INLINE_TAGS:  # not a tag at all, as in "List<int>"
            self.kept.append(_DISGUISE["<"])
            self.position -= len(token) - 1

    def _take_until_end_of(self, tag: str) -> str:
        start = self.position
        if tag not in self.endless_tags:
            if end := re.compile(rf"</{tag}\s*>", re.IGNORECASE).search(self.source, start):
                self.position = end.end()
                return self.source[start : end.start()]
            self.endless_tags.add(tag)  # searching again for each such tag would be quadratic
        return ""

    def _open(self, bracket: str) -> None:
        if len(self.open) == MAX_NESTING:
            raise ValueError(f"its markup is nested, or left open, more than {MAX_NESTING} deep")
        self.open.append((bracket, len(self.kept)))
        self.kept.append(bracket)

    def _close(self, bracket: str) -> str | None:
        """Take out everything from the innermost open `bracket` on, if there is one."""
        for depth in reversed(range(len(self.open))):
            opener, start = self.open[depth]
            if opener == bracket:
                self._abandon(depth + 1)
                self.open.pop()
                content = "".join(self.kept[start:])
                del self.kept[start:]
                return content
            if opener == "{{":  # nothing within a template closes what was opened outside it
                break
        return None

    def _abandon(self, depth: int) -> None:
        while len(self.open) > depth:
            opener, start = self.open.pop()
            self.kept[start] = opener.strip("[{")


def _unstyle(match: re.Match[str]) -> str:
    return "'" if match[0] == "''''" else ""  # an apostrophe beside bold type


def _heading_level(line: str) -> int:
    return min(len(line) - len(line.lstrip("=")), len(line) - len(line.rstrip("=")), 6)


def _unmark(match: re.Match[str]) -> str:
    """Rewrite a line that starts like a heading, a table row, a rule or a list item."""
    line = match[0].strip()
    if level := _heading_level(line):
        return f"\n\n{_HEADING * level}{line.strip('=')}\n\n"
    if line.startswith(("|", "!")):  # a row of a table that a template opened or closed
        return "\n"
    if line.startswith(("*", "#", ":", ";", "----")):
        return f"\n\n {line.lstrip('*#:;' if line[0] != '-' else '-')}\n\n"
    return f"\n {line}"


# Rendering

_OTHER_NAMESPACE = re.compile(
    r"(?:[a-z]{1,3}|(?i:wikt|wiktionary|wiki(?:pedia|source|quote|books|news|species|versity|voyage)"
    r"|commons|meta|species|wp|(?:\w+ )?talk|user|file|image|media|mediawiki|category|template|help"
    r"|portal|book|draft|module|special)):"
)


def _render(code: Wikicode, links: list[str]) -> str:
    """What a reader sees of `code`. The articles that it links to are added to `links`."""
    parts = []
    for node in code.nodes:
        if isinstance(node, Wikilink):
            target = _render(node.title, links).strip().removeprefix(":")
            if not _OTHER_NAMESPACE.match(target) and (title := _article_title(target)):
                links.append(title)
            parts.append(_render(node.text, links) if node.text else target)
        elif isinstance(node, Template):
            arguments = [
                _render(parameter.value, links).strip()
                for parameter in node.params
                if not parameter.showkey or parameter.name.strip() in _SHOWN_KEYS
            ]
            if show := _TEMPLATES.get(str(node.name)):
                parts.append(show(arguments or [""]))
        elif isinstance(node, ExternalLink) and node.brackets:
            parts.append(_render(node.title, links) if node.title else "")
        else:
            parts.append(str(node))
    return "".join(parts)


def _article_title(target: str) -> str:
    title = " ".join(_reveal(target).partition("#")[0].replace("_", " ").split())
    return title[:1].upper() + title[1:]


def _template_name(written: str) -> str:
    name = " ".join(written.replace("_", " ").lower().split()).removeprefix("template:")
    return "lang-" if name.startswith("lang-") else name.removesuffix(":")


def _measurement(arguments: list[str]) -> str:
    """The quantity as written, such as "5 to 7 km" or "6 ft 2 in", without its conversion."""
    shown = arguments[:2]
    rest = arguments[2:]
    while len(rest) >= 2 and rest[0].replace(",", "").replace(".", "").lstrip("-−").isdigit():
        if not rest[1] or len(shown) > 8:
            break
        shown, rest = shown + rest[:2], rest[2:]
    return " ".join(word.removesuffix("(-)") for word in shown)


def _fraction(arguments: list[str]) -> str:
    *whole, numerator, denominator = arguments if len(arguments) > 1 else ["1", *arguments]
    return " ".join([*whole, f"{numerator}/{denominator}"])


_SHOWN_KEYS = frozenset(("1", "2", "3", "text", "quote"))
_SHOW: dict[str, Callable[[list[str]], str]] = {
    "lang-, nowrap, nobr, small, smaller, big, larger, sup, sub, em, strong, var, mvar, math, "
    "code, sc, smallcaps, small caps, nobold, noitalic, abbr, tooltip, vanchor, flag, formatnum, "
    "nts, nihongo, ill, interlanguage link, keypress, nastaliq, nq, ipa link": lambda a: a[0],
    "lang, langx, rtl-lang, transl, transliteration, script, resize, sic": lambda a: a[-1],
    "quote, blockquote, bquote, cquote, quotation": lambda a: f"\n\n{a[0]}\n\n",
    "chem, chem2, linktext": "".join,
    "val, railgauge, track gauge": lambda a: " ".join(a[:2]),
    "convert, cvt": _measurement,
    "frac, sfrac, fraction": _fraction,
    "oldstyledate": lambda a: " ".join(a[:2]),
    "as of": lambda a: f"As of {a[0]}",
    "birth date, death date, birth date and age, death date and age, start date": lambda a: a[0],
    "angbr, angle bracket, vr": lambda a: f"⟨{a[0]}⟩",
    "circa, c.": lambda a: f"c. {a[0]}",
    "e": lambda a: f"×10^{a[0]}",
    "us$, usd": lambda a: f"US${a[0]}",
    "uss, hms": lambda a: a[0],
    "nuclide2, simplenuclide2, simplenuclide, nuclide": lambda a: "-".join(a[:2]),
    "nbsp, spaces, thinsp": lambda a: f" {' '.join(a)} " if len(a) > 1 else " ",
    "ndash, en dash": lambda _: "–",
    "snd, spnd, spaced ndash, ·, dot": lambda _: " – ",
    "mdash, mdashb, em dash": lambda _: "—",
    "'": lambda _: "'",
    "'s": lambda _: "'s",
    "=": lambda _: "=",
}
# Templates that are part of a sentence. All others are boxes, notes and maintenance marks.
_TEMPLATES = {name: show for names, show in _SHOW.items() for name in names.split(", ")}


# Tidying

_REVEAL = {disguise: char for char, disguise in _DISGUISE.items()}
_DISGUISED = re.compile(f"[{''.join(_REVEAL)}]")
_ENTITY = re.compile(rf"{_DISGUISE['&']}(#?\w{{1,32}};)")
# What dropping a pronunciation or a footnote leaves: "Paris ( ; ) , the" and "Kant (; 1724)".
_DEBRIS = [
    (re.compile(r"\((?:[ ,;:]|or\b(?= ?[,;)])){1,40}"), "("),
    (re.compile(r"[,;][ ,;]{0,40}\)| \)"), ")"),
    (re.compile(r" \(\)| ?\[ ?\]| ?\{ ?\}|^\(\)"), ""),
    (re.compile(r" ([,;.])(?!\S)"), r"\1"),
    (re.compile(r"[,;:]([,;.])(?!\S)"), r"\1"),
]


def _reveal(text: str) -> str:
    if text.isascii():
        return text
    text = _ENTITY.sub(lambda match: html.unescape("&" + match[1]), text)
    return _DISGUISED.sub(lambda match: _REVEAL[match[0]], text)


def _tidy(text: str) -> str:
    """Join lines into paragraphs, and drop the headings that have nothing left under them."""
    paragraphs = []
    next_level = 0  # of the next paragraph kept: prose is below every heading
    for block in reversed(re.split(r"\n\s*\n", text)):
        level = len(block) - len(block.lstrip(_HEADING)) or 7
        paragraph = " ".join(_RESERVED.sub("", _reveal(block)).split())
        for debris, replacement in _DEBRIS:
            paragraph = debris.sub(replacement, paragraph)
        if any(map(str.isalnum, paragraph)) and (level == 7 or level < next_level):
            paragraphs.append(paragraph.strip())
            next_level = level
    return "\n\n".join(reversed(paragraphs))
