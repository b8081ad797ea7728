"""HTML to bare text, in place: tags, comments, styles and scripts go, and entities are decoded.

Only what is surely markup goes, so `a < b`, `List<String>` and `<joe@example.org>` stay. A search
that fails is never repeated over the same bytes, which keeps the time linear.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memchr, memset

from ..core._strings cimport Strings, index_of
from ._utf8 cimport (
    ENTITY_FILLER,
    TAG_FILLER,
    is_alphanumeric,
    is_capital,
    is_digit,
    is_letter,
    is_space,
    lowered,
    put_utf8,
    starts_with,
)

from html import entities, unescape

import numpy as np

# HTML's elements, by what a tag leaves behind: nothing, a space, a new line, or a phrase's end.
ELEMENTS = {
    TAG_FILLER: "b big del em font i ins mark s small span strike strong tt u wbr",
    ord(" "): "a abbr acronym bdi bdo cite code dfn img kbd nobr o:p q samp sub sup time var",
    ord("\n"): "br",
    ord("|"): """
        address area article aside audio base blockquote body button canvas caption center col
        colgroup dd details dialog div dl dt embed fieldset figcaption figure footer form frame
        frameset h1 h2 h3 h4 h5 h6 head header hr html iframe input label legend li link main
        meta nav noscript object ol optgroup option p param path picture pre script section select
        source style summary svg table tbody td textarea tfoot th thead title tr ul video xml
    """,
}
REPLACEMENTS = {name: byte for byte, names in ELEMENTS.items() for name in names.split()}
CHARACTERS = {name: ord(text) for name, text in entities.html5.items() if len(text) == 1}

cdef Strings element_names = Strings(), entity_names = Strings()
element_names.add(list(REPLACEMENTS))
entity_names.add(list(CHARACTERS))
cdef int32_t[::1] replacements = np.array(list(REPLACEMENTS.values()), np.int32)
cdef int32_t[::1] characters = np.array(list(CHARACTERS.values()), np.int32)
# HTML reads the numbers from 128 to 159 as Windows-1252 does.
cdef int32_t[::1] windows = np.array([ord(unescape(f"&#{n};")) for n in range(128, 160)], np.int32)

cdef enum:
    LONGEST_NAME = 32


cdef struct Searches:  # what has been searched for in vain
    uint8_t* end
    uint8_t* plain_until  # what looked like a tag proved to be none here
    bint comment_can_end, style_can_end, script_can_end  # until a search has found no end


cdef void blank_markup(uint8_t* text, uint8_t* end) noexcept nogil:
    """The text is UTF-8, with zeros from `end` on."""
    cdef Searches searches = Searches(end, text, True, True, True)
    cdef uint8_t* tag = next_of(b"<", text, end)
    cdef uint8_t* entity = next_of(b"&", text, end)
    while tag < end or entity < end:
        if tag < entity:
            text = blank_tag(&searches, tag, tag + 1)
        else:
            if starts_with(entity, "&lt;"):  # feeds hold their tags escaped
                text = blank_tag(&searches, entity, entity + 4)
            if entity[0] == b"&":
                text = decode_entity(entity)
        if tag < text:
            tag = next_of(b"<", text, end)
        if entity < text:
            entity = next_of(b"&", text, end)


cdef inline uint8_t* next_of(uint8_t byte, uint8_t* at, uint8_t* end) noexcept nogil:
    at = <uint8_t*>memchr(at, byte, end - at)
    return at if at else end


cdef uint8_t* past(const char* closing, uint8_t* at, uint8_t* end, bint* can_end) noexcept nogil:
    """The end of the next tag that starts with `closing`, or NULL."""
    while can_end[0]:
        at = next_of(closing[0], at, end)
        if starts_with(at, closing):
            return min(next_of(b">", at, end) + 1, end)
        can_end[0], at = at < end, at + 1
    return NULL


cdef uint8_t* decode_entity(uint8_t* start) noexcept nogil:
    """Replace the entity at an ampersand, if there is one. Returns where to read on."""
    cdef uint8_t* name = start + 1
    cdef uint8_t* stop
    cdef int32_t entity
    cdef uint32_t point = 0, base = 10
    while starts_with(name, "amp;"):  # text is often escaped more than once
        name += 4
    stop = name
    if name[0] == b"#":
        if lowered(name[1]) == b"x":
            base = 16
        stop += 1 + (base == 16)
        while digit_of(stop[0]) < base and point <= 0x10FFFF:
            point, stop = point * base + digit_of(stop[0]), stop + 1
        stop += stop[0] == b";"
        point = windows[point - 128] if 128 <= point < 160 else point
    else:
        while is_alphanumeric(stop[0]):
            stop += 1
        stop += stop[0] == b";"
        entity = index_of(entity_names, name, stop - name)
        point = characters[entity] if entity >= 0 else 0
    if not 0 < point <= 0x10FFFF:
        point, stop = ord("&"), name
    start = put_utf8(start, point)  # no character is longer than its entity
    memset(start, ENTITY_FILLER, stop - start)
    return stop


cdef inline uint32_t digit_of(uint8_t byte) noexcept nogil:
    """Its value as a digit, in a base of up to 36. Other bytes give 36."""
    return byte - ord("0") if is_digit(byte) else (byte & 31) + 9 if is_letter(byte) else 36


cdef uint8_t* blank_tag(Searches* searches, uint8_t* start, uint8_t* inside) noexcept nogil:
    """Blank the tag whose opening bracket is at `start`, if it is one. Returns where to read on."""
    cdef uint8_t* stop = NULL
    cdef uint8_t* content_stop = NULL
    cdef int32_t element = -1
    if starts_with(inside, "!--"):
        stop = past("-->", inside, searches.end, &searches.comment_can_end)
    elif starts_with(inside, "![cdata["):
        stop = inside + 8
    elif start >= searches.plain_until:
        stop = tag_end(searches, inside, &element)
    if not stop:
        return inside
    if element >= 0 and (stop - 2)[0] != b"/":
        if starts_with(inside, "style"):
            content_stop = past("</style", stop, searches.end, &searches.style_can_end)
        elif starts_with(inside, "script"):
            content_stop = past("</script", stop, searches.end, &searches.script_can_end)
    stop = content_stop if content_stop else stop
    memset(start, TAG_FILLER, stop - start)
    start[0] = replacements[element] if element >= 0 else ord("|")
    return stop


cdef uint8_t* tag_end(Searches* searches, uint8_t* inside, int32_t* element) noexcept nogil:
    """Where the tag ends, or NULL if it is none. Sets its element, where HTML has that."""
    cdef bint closes = inside[0] == b"/"
    cdef bint declares = (
        starts_with(inside, "!doctype") or starts_with(inside, "?xml") or starts_with(inside, "![")
    )
    cdef uint8_t* name = inside + (closes or declares)
    if not (declares or is_letter(name[0])):
        return NULL
    cdef uint8_t* at = name_end(name)
    element[0] = element_of(name, at - name)
    # A name alone proves little: "x<a and y>b" is no tag, and nor is "<item>".
    cdef bint is_sure = declares or closes or (element[0] >= 0 and at - name > 1)
    cdef uint8_t* attribute
    while True:
        attribute = at = spaces_end(at)
        if starts_with(at, "/>"):
            return at + 2
        if at[0] == b">" or (inside - 1)[0] == b";" and starts_with(at, "&gt;"):
            if is_sure or element[0] >= 0:
                return at + (1 if at[0] == b">" else 4)
            break
        if declares and at < searches.end and at[0] != b"<":
            at += 1
            continue
        at = spaces_end(name_end(attribute))
        if at == attribute or not (is_sure or at[0] == b"="):
            break
        if at[0] == b"=":
            at = value_end(spaces_end(at + 1), searches.end)
        is_sure = True
    searches.plain_until = at
    return NULL


cdef int32_t element_of(const uint8_t* name, int64_t length) noexcept nogil:
    """Its number, or -1. A name in mixed case, as in "List<Object>", is no element's."""
    cdef uint8_t[LONGEST_NAME + 8] lower
    cdef int64_t i
    if length > LONGEST_NAME:
        return -1
    for i in range(length):
        if is_letter(name[i]) and is_capital(name[i]) != is_capital(name[0]):
            return -1
        lower[i] = lowered(name[i])
    return index_of(element_names, lower, length)


cdef inline uint8_t* spaces_end(uint8_t* at) noexcept nogil:
    while is_space(at[0]):
        at += 1
    return at


cdef inline uint8_t* name_end(uint8_t* at) noexcept nogil:
    while is_alphanumeric(at[0]) or at[0] in b"-_" or (at[0] == b":" and is_letter(at[1])):
        at += 1
    return at


cdef uint8_t* value_end(uint8_t* at, uint8_t* end) noexcept nogil:
    if at[0] in b"\"'":
        return min(next_of(at[0], at + 1, end) + 1, end)
    while at[0] and at[0] not in b"<>" and not is_space(at[0]) and not starts_with(at, "&gt;"):
        at += 1
    return at
