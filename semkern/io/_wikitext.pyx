"""Wikitext to plain prose, in time linear in its length however its brackets are unbalanced.

`Stripper` makes one pass over the markup and leaves lines of text. `paragraphs_of` then reads the
marks that start those lines, such as "==" and "*", and `tidy` cleans each paragraph.

A bar that comes out of a link, a template or <nowiki> is text, and must not split the template
around it. Such characters travel disguised as Unicode noncharacters, until `tidy` reveals them.
"""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData

import html
import re

from .wikitemplates import shown_text

MAX_NESTING = 100  # links, templates and tables open at once

cdef enum:
    MAX_TITLE = 255  # MediaWiki's limit: anything longer in brackets is no link
    FIRST_DISGUISE = 0xFDD0
    LAST_NONCHARACTER = 0xFDEF
    PROSE_LEVEL = 7  # below the six levels of headings

cdef str SYNTAX = "|=*#:;!-"
cdef dict DISGUISE = {mark: chr(FIRST_DISGUISE + i) for i, mark in enumerate(SYNTAX)}

cdef frozenset HIDDEN_TAGS = frozenset(
    """ref references gallery imagemap timeline math chem ce score graph hiero mapframe maplink pre
    source syntaxhighlight includeonly templatedata templatestyles inputbox categorytree indicator
    script style""".split()
)
cdef frozenset BLOCK_TAGS = frozenset(
    "blockquote br center dd div dl dt hr li ol p poem td th tr ul".split()
)
cdef frozenset INLINE_TAGS = frozenset(
    """abbr b bdi bdo big cite code data del dfn em font h1 h2 h3 h4 h5 h6 i ins kbd mark noinclude
    onlyinclude q rb rp rt ruby s samp section small span strike strong sub sup time tt u var
    wbr""".split()
)

TAG = re.compile(r"</?([a-zA-Z][a-zA-Z0-9]*)(?:[\s/][^<>]*)?>")
END_TAGS = {tag: re.compile(rf"</{tag}\s*>", re.IGNORECASE) for tag in HIDDEN_TAGS | {"nowiki"}}
ENTITY = re.compile(r"&#?\w{1,32};")
SWITCH = re.compile(r"__[A-Z_]{3,30}__")  # such as __NOTOC__
URL = re.compile(r"(?:https?:|ftp:)?//[^\s\]]")
NOT_PROSE = re.compile(  # files, categories and links to other languages
    r"\s*(?:(?i:(?:file|image|category)\s*:|:\s*category\s*:[^|]*$)"
    r"|(?:[a-z]{2,3}(?:-[a-z-]+)?|simple):[^|]*$)"
)


def read_wikitext(str wikitext, bint lead_only):
    """The prose, and the targets of its links as they are written."""
    cdef Stripper stripper = Stripper(wikitext, lead_only)
    return "\n\n".join(paragraphs_of(stripper.run(), lead_only)), stripper.targets


def reveal(str text):
    return "".join([undisguised(char) for char in text])


cdef enum Bracket:
    LINK
    WEB_LINK
    TEMPLATE
    TABLE
    HTML_TABLE


@cython.final
cdef class Opening:
    """A bracket that is still open, and the stripper's state just before it."""

    cdef Bracket bracket
    cdef Py_ssize_t pieces, targets
    cdef bint line_is_blank


@cython.final
cdef class Stripper:
    """Matches brackets with a stack, and replaces each pair by what a reader sees of it.

    A bracket that never closes is dropped, and what follows it stays.
    """

    cdef str source
    cdef Py_ssize_t position
    cdef bint lead_only
    cdef bint line_is_blank  # nothing shows on it yet, so a table may open or close here
    cdef list pieces, targets, openings
    cdef set endless_tags

    def __init__(self, str wikitext, bint lead_only):
        self.source, self.lead_only, self.line_is_blank = wikitext, lead_only, True
        self.pieces, self.targets, self.openings, self.endless_tags = [], [], [], set()

    cdef str run(self):
        while True:
            self.keep_up_to(self.next_markup())
            if self.position == len(self.source) or self.at_end_of_lead():
                return "".join(self.pieces)
            self.read_markup()

    cdef inline Py_UCS4 char_at(self, Py_ssize_t index) noexcept:
        if 0 <= index < len(self.source):
            return self.source[index]
        return 0

    cdef bint at(self, str token):
        return self.source.startswith(token, self.position)

    cdef Py_ssize_t next_markup(self) noexcept:
        cdef Py_ssize_t index
        cdef Py_UCS4 char
        for index in range(self.position, len(self.source)):
            char = self.source[index]
            if char in "[]{}<&":
                return index
            elif char in "'_":
                if self.char_at(index + 1) == char:
                    return index
            elif char == "|":
                if self.char_at(index + 1) == "}":
                    return index
            elif char == "=":
                if self.lead_only and self.char_at(index - 1) == "\n":
                    return index
        return len(self.source)

    cdef bint at_end_of_lead(self):
        if self.openings or self.char_at(self.position) != "=":
            return False
        end = self.source.find("\n", self.position)
        return end > 0 and heading_level(self.source[self.position:end].rstrip()) > 0

    cdef read_markup(self):
        cdef Py_UCS4 char = self.char_at(self.position), following = self.char_at(self.position + 1)
        cdef Py_UCS4 third = self.char_at(self.position + 2)
        if char == "[" and following == "[" and third != "[" and not self.at_url(2):
            self.open(LINK, 2)
        elif char == "[" and self.at_url(1):
            self.open(WEB_LINK, 1)
        elif char == "]" and self.is_innermost(WEB_LINK):
            self.close_web_link()
        elif char == "]" and following == "]":
            self.close_link()
        elif char == "{" and following == "{" and third != "{":
            self.open(TEMPLATE, 2)
        elif char == "}" and following == "}":
            self.close_template()
        elif char == "{" and following == "|" and self.line_is_blank:
            self.open(TABLE, 2)
            self.keep("\n|")  # if it never closes, its lines go one by one, as stray rows
        elif char == "|" and third != "}" and self.line_is_blank:
            self.position += 2
            if self.close(TABLE) is None:
                self.keep("\n|")
        elif char == "'":
            self.skip_quotes()
        elif char == "<" and self.at("<!--"):
            self.skip_comment()
        elif char == "<" and (match := TAG.match(self.source, self.position)):
            self.read_tag(match[0], match[1].lower())
        elif char == "&" and (match := ENTITY.match(self.source, self.position)):
            self.position = match.end()
            self.keep_as_text(decoded(match))
        elif char == "_" and (match := SWITCH.match(self.source, self.position)):
            self.position = match.end()
        else:
            self.keep_up_to(self.position + 1)

    cdef bint at_url(self, Py_ssize_t offset):
        cdef Py_ssize_t start = self.position + offset
        return self.char_at(start) in "hf/" and URL.match(self.source, start) is not None

    # What is kept

    cdef keep(self, str piece):
        cdef Py_UCS4 char
        if piece:
            self.pieces.append(piece)
        for char in reversed(piece):
            if char not in " \t:":
                self.line_is_blank = char == "\n"
                break

    cdef keep_up_to(self, Py_ssize_t end):
        self.keep(self.source[self.position:end])
        self.position = end

    cdef keep_as_text(self, str text):
        """Keep it so that it neither marks its line nor splits a template."""
        cdef Py_UCS4 char
        for char in text:
            if char in "|=":
                text = text.replace("|", DISGUISE["|"]).replace("=", DISGUISE["="])
                break
        if text and text[0] in SYNTAX:
            text = DISGUISE[text[0]] + text[1:]
        self.keep(text)

    # Brackets

    cdef open(self, Bracket bracket, Py_ssize_t length):
        if len(self.openings) == MAX_NESTING:
            raise ValueError(f"its markup is nested, or left open, more than {MAX_NESTING} deep")
        cdef Opening opening = Opening.__new__(Opening)
        opening.bracket, opening.line_is_blank = bracket, self.line_is_blank
        opening.pieces, opening.targets = len(self.pieces), len(self.targets)
        self.openings.append(opening)
        self.position += length
        self.line_is_blank = False

    cdef bint is_innermost(self, Bracket bracket):
        cdef Py_ssize_t depth = len(self.openings)
        return depth > 0 and (<Opening>self.openings[depth - 1]).bracket == bracket

    cdef tuple close(self, Bracket bracket):
        """Take out the text and the link targets since the innermost open `bracket`, if any."""
        cdef Opening opening
        cdef Py_ssize_t depth
        for depth in reversed(range(len(self.openings))):
            opening = self.openings[depth]
            if opening.bracket == bracket:
                taken = "".join(self.pieces[opening.pieces:]), self.targets[opening.targets:]
                del self.pieces[opening.pieces:], self.targets[opening.targets:]
                del self.openings[depth:]
                self.line_is_blank = opening.line_is_blank
                return taken
            if opening.bracket == TEMPLATE:  # nothing within one closes what was opened outside it
                break
        return None

    cdef close_link(self):
        cdef str content, target, label
        self.position += 2
        if not self.is_innermost(LINK):
            return
        content, inner_targets = self.close(LINK)
        target, _, label = content.partition("|")
        if ":" in target and NOT_PROSE.match(content):
            return
        if "\n" in target:
            self.keep(content)
        else:
            target = target.strip().removeprefix(":")
            self.keep_as_text(label or target)
            if len(target) <= MAX_TITLE:
                self.targets.append(target)
        self.targets += inner_targets

    cdef close_web_link(self):
        cdef str content
        self.position += 1
        content, inner_targets = self.close(WEB_LINK)
        if "\n" in content:
            self.keep(content)
        else:
            self.keep_as_text(content.partition(" ")[2])
        self.targets += inner_targets

    cdef close_template(self):
        self.position += 2
        if (taken := self.close(TEMPLATE)) and (text := shown_text(taken[0])):
            self.keep_as_text(text)
            self.targets += taken[1]

    # Tags, comments and type styles

    cdef read_tag(self, str tag, str name):
        cdef bint closing = tag.startswith("</")
        if name in END_TAGS:
            self.position += len(tag)
            if not closing and not tag.endswith("/>"):
                self.skip_element(name)
        elif name == "table" and not closing:
            self.open(HTML_TABLE, len(tag))
        elif name == "table":
            self.position += len(tag)
            self.close(HTML_TABLE)
        elif name in BLOCK_TAGS:
            self.position += len(tag)
            self.keep(" ")
        elif name in INLINE_TAGS:
            self.position += len(tag)
        else:  # not a tag at all, as in "List<int>"
            self.keep_up_to(self.position + 1)

    cdef skip_element(self, str name):
        if name in self.endless_tags:
            return
        if end := END_TAGS[name].search(self.source, self.position):
            if name == "nowiki":
                self.keep_as_text(ENTITY.sub(decoded, self.source[self.position:end.start()]))
            self.position = end.end()
        else:
            self.endless_tags.add(name)  # searching again for each such tag would be quadratic

    cdef skip_comment(self):
        cdef bint first_on_line = self.char_at(self.position - 1) == "\n"
        cdef Py_ssize_t end = self.source.find("-->", self.position + 4)
        self.position = end + 3 if end >= 0 else len(self.source)
        self.line_is_blank = True  # editors take a comment's end for the start of a line
        if first_on_line and self.at("\n"):  # a comment's own line splits no paragraph
            self.position += 1

    cdef skip_quotes(self):
        cdef Py_ssize_t start = self.position
        while self.char_at(self.position) == "'":
            self.position += 1
        if self.position - start == 4:  # an apostrophe beside bold type
            self.keep("'")


def decoded(entity):
    return html.unescape(entity[0]).replace("\n", " ")


cdef Py_ssize_t heading_level(str line):
    if not line.startswith("="):
        return 0
    return min(len(line) - len(line.lstrip("=")), len(line) - len(line.rstrip("=")), 6)


cdef list prose_blocks(str text, bint lead_only):
    """(level, lines) for each heading, list item and run of plain lines."""
    cdef str line
    cdef list blocks = [], plain = None
    for line in text.split("\n"):
        line = line.strip()
        if level := heading_level(line):
            if lead_only:
                break
            blocks.append((level, [line.strip("=")]))
        elif line.startswith("----"):
            blocks.append((PROSE_LEVEL, [line.lstrip("-")]))
        elif line and line[0] in "*#:;":
            blocks.append((PROSE_LEVEL, [line.lstrip("*#:;")]))
        elif line and line[0] not in "|!":  # those are rows of a table that a template opened
            if plain is None:
                plain = []
                blocks.append((PROSE_LEVEL, plain))
            plain.append(line)
            continue
        plain = None
    return blocks


cdef list paragraphs_of(str text, bint lead_only):
    """The blocks that have words, less the headings that have nothing left under them."""
    cdef list paragraphs = []
    cdef int level, next_level = 0
    for level, lines in reversed(prose_blocks(text, lead_only)):
        if level == PROSE_LEVEL or level < next_level:
            paragraph = tidy(" ".join(lines))
            if has_words(paragraph):
                paragraphs.append(paragraph)
                next_level = level
    paragraphs.reverse()
    return paragraphs


cdef bint has_words(str text):
    cdef Py_UCS4 char
    for char in text:
        if char.isalnum():
            return True
    return False


cdef inline Py_UCS4 undisguised(Py_UCS4 char) noexcept:
    cdef Py_ssize_t index = <Py_ssize_t>char - FIRST_DISGUISE
    if 0 <= index < len(SYNTAX):
        return SYNTAX[index]
    return char


cdef str tidy(str text):
    """Single spaces, and none of what dropping a pronunciation or a footnote leaves behind.

    "Paris ( ; ) , the" becomes "Paris, the", and "Kant (; 1724)" becomes "Kant (1724)".
    """
    cdef Py_UCS4 char
    cdef Py_ssize_t end = 0
    # The loop writes at most one character for each that it reads.
    cdef Py_UCS4* out = <Py_UCS4*>PyMem_Malloc((len(text) + 1) * sizeof(Py_UCS4))
    if out == NULL:
        raise MemoryError()
    for char in text:
        char = undisguised(char)
        if char.isspace():
            end = finish_word(out, end)
            if end == 0 or out[end - 1] in " (":
                continue
            char = " "
        elif char < "\t" or FIRST_DISGUISE <= <Py_ssize_t>char <= LAST_NONCHARACTER:
            continue
        elif char in ",;:)]}":
            end = trim_before(char, out, end)
            if char in ",;:" and ends_with(out, end, "("):
                continue
            if closes_empty_pair(char, out, end):
                end = drop_last(out, end - 1, " ")
                continue
        out[end] = char
        end += 1
    try:
        end = drop_last(out, finish_word(out, end), " ")
        return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, out, end)
    finally:
        PyMem_Free(out)


# Each of these looks at `out[:end]`, the text so far. One that shortens it gives its new end.

cdef inline bint ends_with(Py_UCS4* out, Py_ssize_t end, str suffix) noexcept:
    cdef Py_ssize_t i, start = end - len(suffix)
    for i in range(len(suffix)):
        if start < 0 or out[start + i] != suffix[i]:
            return False
    return True


cdef inline Py_ssize_t drop_last(Py_UCS4* out, Py_ssize_t end, str suffix) noexcept:
    return end - len(suffix) if ends_with(out, end, suffix) else end


cdef inline Py_ssize_t finish_word(Py_UCS4* out, Py_ssize_t end) noexcept:
    """A final comma, semicolon or full stop takes the place of a space and a mark before it."""
    if end == 0 or out[end - 1] not in ",;.":
        return end
    cdef Py_ssize_t place = drop_last(out, end - 1, " ")
    if place > 0 and out[place - 1] in ",;:":
        place -= 1
    out[place] = out[end - 1]
    return place + 1


cdef Py_ssize_t trim_before(Py_UCS4 mark, Py_UCS4* out, Py_ssize_t end) noexcept:
    """Drop what dangles in brackets before `mark`, such as the "or" of two pronunciations."""
    if mark == ")":
        while end > 0 and out[end - 1] in " ,;":
            end -= 1
    cdef Py_ssize_t trimmed = drop_last(out, end, " ")
    if mark in ",;)" and ends_with(out, trimmed, "(or"):
        return trimmed - len("or")
    if mark in "]}" and trimmed > 0 and out[trimmed - 1] in "[{":
        return trimmed
    return end


cdef bint closes_empty_pair(Py_UCS4 mark, Py_UCS4* out, Py_ssize_t end) noexcept:
    if mark == ")":  # not the brackets of "f()"
        return ends_with(out, end, "(" if end == 1 else " (")
    return mark in "]}" and ends_with(out, end, "[" if mark == "]" else "{")
