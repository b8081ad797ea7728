"""Text to words, in lower case and without accents.

The text is copied as UTF-8 between zeros, so a rule may look a few bytes ahead or one behind with
no check. The fold table says what each character is. A table with no SIGN in it, as models of
format 1 carry, also switches off markup, links, hashtags and names such as "C++".
"""

cimport cython
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH, PyUnicode_KIND
from libc.stdint cimport uint16_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from ..core._keys cimport key_of, short_key
from ..core._strings cimport Strings, index_of, reserve
from ._markup cimport blank_markup
from ._utf8 cimport (
    ENTITY_FILLER,
    TAG_FILLER,
    is_alphanumeric,
    is_digit,
    is_letter,
    lowered,
    point_at,
    put_utf8,
    starts_with,
    width_at,
)

from string import ascii_letters, digits

cdef extern from "Python.h" nogil:
    bint PyUnicode_IS_ASCII(object)
    bint is_upper "Py_UNICODE_ISUPPER"(uint32_t)
    bint is_lower "Py_UNICODE_ISLOWER"(uint32_t)

cdef extern from "_dispatch.h" nogil:
    int lowest_bit "semkern_lowest_bit"(uint64_t)

cdef enum:
    WINDOW = 64  # bytes that are sorted into letters, spaces and the rest at once
    LONGEST_PLAIN = 16  # bytes of a word
    STRIDE = WINDOW - LONGEST_PLAIN  # so that a word which starts in a stride ends in its window
    PADDING = 2 * WINDOW
    GROWTH = 6  # the most bytes of spelling for a byte of text: a hashtag is folded twice
    LONGEST_TEXT = 500_000_000  # characters: a place in its UTF-8 must fit 32 bits
    LONGEST_HOST = 64  # of a link that has neither a scheme nor "www."
    PHRASE_GAP = 2  # a gap this wide ends a phrase
    NO_GAP = 255
    ZERO_WIDTH_JOINER = 0x200D
    FEMALE = 0x2640
    MALE = 0x2642


def byte_table(bytes_of_bit):
    table = [0] * 256
    for bit, members in bytes_of_bit.items():
        for byte in members:
            table[byte] |= bit
    return table


cdef Strings host_endings = Strings()
host_endings.add(".be .co .com .de .edu .gl .gov .io .ly .me .org .tv .uk".split())

# Where plain reading must stop for a rule: at a byte in `rules` that is followed by one in `cues`.
cdef enum:
    FACE = 1  # or the "://" of a link
    DOTTED = 2  # t.co
    SUFFIX = 4  # don't, C++, café
    BEFORE_WORD = 8  # .NET, #WorldCup, a dash beyond ASCII. It needs no cue

ASCII, BEYOND_ASCII = bytes(range(128)), bytes(range(128, 256))
cdef uint8_t[256] rules = byte_table({
    FACE: b":;=<>^",
    DOTTED: b".",
    SUFFIX: b"'+#" + BEYOND_ASCII,
    BEFORE_WORD: b"#@." + BEYOND_ASCII,
})
cdef uint8_t[256] cues = byte_table({
    FACE: b"_/3'-()DPpOo|*" + bytes([ENTITY_FILLER]),
    DOTTED: (ascii_letters + digits).encode(),
    SUFFIX: ASCII + BEYOND_ASCII,
})

ctypedef const uint8_t* Place  # in the text's UTF-8

ctypedef fused char_t:
    uint8_t
    uint16_t
    uint32_t


cdef Text text_of(object text) except *:
    if not isinstance(text, str):
        raise TypeError(f"expected str, got {type(text).__name__}")
    if PyUnicode_GET_LENGTH(text) > LONGEST_TEXT:
        raise ValueError(f"a text can have at most {LONGEST_TEXT:,} characters")
    return Text(
        PyUnicode_DATA(text), PyUnicode_GET_LENGTH(text), PyUnicode_KIND(text),
        PyUnicode_IS_ASCII(text),
    )


@cython.final
cdef class Texts:
    """Strings that can be read while the GIL is released, as this keeps them alive."""

    def __cinit__(self, texts):
        self.held = tuple(texts)
        self.size = len(self.held)
        cdef int64_t i, capacity = 0
        reserve(&self.items, &capacity, self.size, sizeof(Text))
        for i in range(self.size):
            self.items[i] = text_of(self.held[i])
            self.length += self.items[i].length
            self.longest = max(self.longest, self.items[i].length)

    def __dealloc__(self):
        free(self.items)


@cython.final
cdef class Splitter:
    """The words of one text at a time. The buffers are reused from text to text."""

    def __cinit__(self, fold):
        cdef uint32_t code
        cdef int byte
        self.fold = fold
        if self.fold.shape[0] < 256 or self.fold[0] != BREAK:
            raise ValueError("the fold table does not cover ASCII")
        self.reads_signs = self.fold[ord("<")] == SIGN
        for byte in range(256):
            code = self.fold[byte] if 0 < byte < 128 else KEEP
            if code >= 128:
                raise ValueError("the fold table spells an ASCII character in several bytes")
            self.gaps[byte] = PHRASE_GAP if code == SIGN else gap_of(code)
            self.joins[byte] = code == JOINER
        self.gaps[TAG_FILLER] = 0

    def __dealloc__(self):
        free(self.utf8)
        free(self.spellings)
        free(self.words)

    cdef int read(self, Text text) except -1 nogil:
        cdef int64_t widest = 1 if text.is_ascii else min(text.kind + 1, 4)
        reserve(&self.utf8, &self.utf8_capacity, 1 + widest * text.length + PADDING, 1)
        cdef uint8_t* start = self.utf8 + 1
        cdef uint8_t* end = start + text.length
        if text.is_ascii:
            memcpy(start, text.data, text.length)
        elif text.kind == 1:
            end = to_utf8(<uint8_t*>text.data, text.length, start)
        elif text.kind == 2:
            end = to_utf8(<uint16_t*>text.data, text.length, start)
        else:
            end = to_utf8(<uint32_t*>text.data, text.length, start)
        self.utf8[0] = 0
        memset(end, 0, PADDING)
        if self.reads_signs:
            blank_markup(start, end)

        reserve(&self.spellings, &self.spellings_capacity, GROWTH * (end - start) + PADDING, 1)
        reserve(&self.words, &self.words_capacity, 1, sizeof(Word))
        self.size, self.out = 0, self.spellings
        split_words(self, start, end)
        self.words[self.size] = Word(0, -1, 0, NULL, 0, 0, 0, False)
        return 0


cdef uint8_t* to_utf8(const char_t* text, int64_t length, uint8_t* out) noexcept nogil:
    cdef int64_t i
    for i in range(length):
        out = put_utf8(out, text[i])
    return out


cdef inline uint32_t code_at(Splitter self, Place at) noexcept nogil:
    return self.fold[at[0]] if at[0] < 0x80 else wide_code_at(self, at)


cdef uint32_t wide_code_at(Splitter self, Place at) noexcept nogil:
    if at[0] >= ENTITY_FILLER:
        return IGNORE
    cdef uint32_t point = point_at(at)
    return self.fold[point] if point < self.fold.shape[0] else ALONE if point < 0x40000 else BREAK


cdef inline Place after(Place at) noexcept nogil:
    """The next character. Filler that follows this one is passed over."""
    at += width_at(at) if at[0] < ENTITY_FILLER else 1
    while at[0] == ENTITY_FILLER:
        at += 1
    return at


cdef inline bint is_in_word(uint32_t code) noexcept nogil:
    return code == KEEP or (code & 0xFF) >= 32


cdef inline int add(Splitter self, uint8_t* out, Place start, Place stop,
                    bint is_joined) except -1 nogil:
    """Add the word whose spelling has been written from `self.out` to `out`."""
    if self.size + 1 == self.words_capacity:
        reserve(&self.words, &self.words_capacity, self.size + 256, sizeof(Word))
    self.words[self.size] = Word(
        key_of(self.out, out - self.out), -1, 0, self.out, out - self.out,
        start - self.utf8 - 1, stop - self.utf8 - 1, is_joined,
    )
    self.size += 1
    self.out = out
    return 0


cdef inline int gap_of(uint32_t code) noexcept nogil:
    """What a character adds to the gap between two words. Two newlines are as wide as a comma."""
    if code == SPACE or code == IGNORE:
        return 0
    return 1 if code == NEWLINE else PHRASE_GAP if KEEP < code < ALONE else NO_GAP


cdef struct Cursor:
    Place at
    Place last_stop  # of the word before
    int64_t gap  # since then


cdef struct Marks:  # a bit for each byte of a window, the first lowest
    uint64_t letters  # and digits, in ASCII
    uint64_t visits  # the starts of words, and all else but spaces and what directly follows a word


cdef inline bint is_joined_at(Splitter self, Cursor cursor) noexcept nogil:
    """Whether a multiword term may run on to the word that starts here."""
    return cursor.gap < PHRASE_GAP or (
        code_at(self, cursor.last_stop) == JOINER and cursor.at == after(cursor.last_stop)
    )


cdef int split_words(Splitter self, Place start, Place end) except -1 nogil:
    cdef Cursor cursor = Cursor(start, start, PHRASE_GAP)
    cdef uint32_t code
    cdef Place at
    while True:
        cursor = read_plain_words(self, cursor)
        at = cursor.at
        if at >= end:
            return 0
        code = code_at(self, at)
        if is_in_word(code):
            at = read_word(self, at, is_joined_at(self, cursor))
            cursor = Cursor(at, at, 0)
        elif code == ALONE:
            add(self, put_utf8(self.out, point_at(at)), at, after(at), is_joined_at(self, cursor))
            cursor = Cursor(after(at), after(at), 0)
        elif gap_of(code) != NO_GAP:
            cursor.at, cursor.gap = after(at), cursor.gap + gap_of(code)
        else:
            cursor.at, cursor.gap = read_special(self, at, code), PHRASE_GAP


cdef inline Cursor read_plain_words(Splitter self, Cursor cursor) noexcept nogil:
    """Read on while the words are ASCII and no rule has to look at what is around them.

    That is most of any English text. A bit for each byte of a window says where the words are, so
    it takes no branch on a letter or a space, and no word has to wait for the one before.
    """
    cdef const uint8_t* gaps = self.gaps
    cdef const uint8_t* joins = self.joins
    cdef Place text = self.utf8 + 1
    cdef Place window = cursor.at - STRIDE
    cdef Place at
    cdef Place stop
    cdef uint8_t* out = self.out
    cdef Word* word = self.words + self.size
    cdef Word* last_word = self.words + self.words_capacity - 1
    cdef Marks marks = Marks(0, 0)
    cdef int64_t length
    cdef bint is_joined
    while True:
        while not marks.visits:
            window += STRIDE
            marks = marks_of(window, marks.letters >> (STRIDE - 1) & 1)
        at = window + lowest_bit(marks.visits)
        marks.visits &= marks.visits - 1
        length = lowest_bit(~(marks.letters >> (at - window)) | 1 << LONGEST_PLAIN)
        stop = at + length
        if is_no_gap(gaps, stop):
            break
        if length == 0:
            cursor.gap += gaps[at[0]]
            continue
        if (word == last_word) | rules[(at - 1)[0]] & BEFORE_WORD | rules[stop[0]] & cues[stop[1]]:
            break
        is_joined = (cursor.gap < PHRASE_GAP) | (at == cursor.last_stop + 1) & joins[(at - 1)[0]]
        copy_in_lower_case(at, out)
        word[0] = Word(
            short_key(out, length), -1, 0, out, length, at - text, stop - text, is_joined
        )
        word, out = word + 1, out + length
        cursor.last_stop, cursor.gap = stop, gaps[stop[0]]
    cursor.at = at
    self.size, self.out = word - self.words, out
    return cursor


cdef inline bint is_no_gap(const uint8_t* gaps, Place at) noexcept nogil:
    return (gaps[at[0]] == NO_GAP) | rules[at[0]] & cues[at[1]] & FACE


cdef inline Marks marks_of(Place window, uint64_t follows_letter) noexcept nogil:
    cdef uint8_t[WINDOW] letters, spaces
    cdef int i
    for i in range(WINDOW):
        letters[i] = (<uint8_t>((window[i] | 0x20) - ord("a")) < 26) | (
            <uint8_t>(window[i] - ord("0")) < 10
        )
        spaces[i] = window[i] == b" "
    cdef uint64_t marked = packed(letters)
    cdef uint64_t visits = ~(packed(spaces) | marked << 1 | follows_letter)
    return Marks(marked, visits << LONGEST_PLAIN >> LONGEST_PLAIN)


cdef inline uint64_t packed(const uint8_t* flags) noexcept nogil:
    """A window's zeros and ones as bits. One product moves eight of them into its top byte."""
    cdef uint64_t eight, mover, bits = 0
    cdef int i
    memcpy(&mover, b"\x80\x40\x20\x10\x08\x04\x02\x01", 8)  # right in either byte order
    for i in range(WINDOW // 8):
        memcpy(&eight, flags + 8 * i, 8)
        bits |= eight * mover >> 56 << 8 * i
    return bits


cdef inline void copy_in_lower_case(Place at, uint8_t* out) noexcept nogil:
    """LONGEST_PLAIN bytes, of which only letters and digits come out right."""
    cdef uint64_t eight
    cdef int i
    for i in range(LONGEST_PLAIN // 8):
        memcpy(&eight, at + 8 * i, 8)
        eight |= 0x2020202020202020ULL
        memcpy(out + 8 * i, &eight, 8)


cdef inline uint8_t* put_folded(uint8_t* out, Place at, uint32_t code) noexcept nogil:
    if code == KEEP:
        return put_utf8(out, point_at(at))
    while code:
        out[0] = code & 0xFF
        out, code = out + 1, code >> 8
    return out


cdef Place read_word(Splitter self, Place start, bint is_joined) except NULL nogil:
    """Add the word that starts here, and return where it ends. So do the other readers."""
    cdef Place at = start
    cdef uint8_t* out = self.out
    cdef uint32_t code
    while is_alphanumeric(at[0]):
        out[0] = at[0] | 0x20
        out, at = out + 1, at + 1
    while True:
        code = code_at(self, at)
        if is_in_word(code):
            out = put_folded(out, at, code)
        elif code == APOSTROPHE and may_follow_apostrophe(code_at(self, after(at))):
            out = put_utf8(out, ord("'"))
        elif code != IGNORE:
            break
        at = after(at)
    if out - self.out > 2 and (out - 2)[0] == b"'" and (out - 1)[0] == b"s":
        out -= 2
    if not self.reads_signs:
        add(self, out, start, at, is_joined)
        return at

    cdef Place host = host_of_link(start, at) if at[0] in b":." else NULL
    if host:
        return read_link(self, host)
    if (start - 1)[0] in b"#@" and read_camel_case(self, out, start, at):
        return at
    if (start - 1)[0] == b"." and at - start == 3 and starts_with(start, "net"):
        memcpy(self.out, b".net", 4)
        out, start = self.out + 4, start - 1
    cdef int length = name_suffix(start, at) if at[0] in b"+#" else 0
    memcpy(out, at, 2)
    add(self, out + length, start, at + length, is_joined)
    return at + length


cdef inline bint may_follow_apostrophe(uint32_t code) noexcept nogil:
    return code > 96 and is_in_word(code)  # a letter that folds, and no digit


cdef inline int name_suffix(Place start, Place stop) noexcept nogil:
    """How many signs after a word are part of its name, as in "C++", "C#" and "A+"."""
    if not is_letter((stop - 1)[0]):
        return 0
    if starts_with(stop, "++"):
        return 2
    if stop - start > 1 or is_letter(stop[1]) or (stop[0] == b"+" and is_digit(stop[1])):
        return 0
    return 1


cdef Place host_of_link(Place start, Place stop) noexcept nogil:
    """Where the host starts, if the word from `start` to `stop` opens a link. Or else NULL."""
    if starts_with(stop, "://"):
        return stop + 3 if is_alphanumeric(stop[3]) else NULL
    if stop[0] != b"." or not is_alphanumeric(stop[1]):
        return NULL
    if starts_with(start, "www."):
        return start
    # With neither of those it takes a path, and an ending that "node.js/react" does not have.
    cdef Place ending = stop
    while is_in_host(stop[0]) and stop - start < LONGEST_HOST:
        ending, stop = stop if stop[0] == b"." else ending, stop + 1
    if stop[0] != b"/" or not is_alphanumeric(stop[1]) or not is_alphanumeric(start[0]):
        return NULL
    return start if index_of(host_endings, ending, stop - ending) >= 0 else NULL


cdef inline bint is_in_host(uint8_t byte) noexcept nogil:
    return is_alphanumeric(byte) or (byte == b"." or byte == b"-")


cdef Place read_link(Splitter self, Place at) except NULL nogil:
    """A link counts as one word: its host."""
    cdef uint8_t* out = self.out
    if starts_with(at, "www.") and is_alphanumeric(at[4]):
        at += 4
    while is_in_host(at[0]):
        out[0] = lowered(at[0])
        out, at = out + 1, at + 1
    while not is_alphanumeric((out - 1)[0]):  # a full stop
        out -= 1
    add(self, out, at, at, False)
    while (b" " < at[0] < 0x80 and at[0] not in b'"<>|') or is_in_word(code_at(self, at)):
        at = after(at)
    return at


cdef bint read_camel_case(Splitter self, uint8_t* out, Place start, Place stop) except -1 nogil:
    """If a tag or name has several words, add the whole of it, spelled up to `out`, and each."""
    cdef Place at = start
    cdef Place part = camel_word_end(start, stop)
    cdef uint32_t code
    cdef bint is_joined = False
    if part == stop:
        return False
    add(self, out, start, start, False)
    while at < stop:
        start, part, out = at, camel_word_end(at, stop), self.out
        while at < part:
            code = code_at(self, at)
            if code == APOSTROPHE:
                at = stop
                break
            if is_in_word(code):
                out = put_folded(out, at, code)
            at = after(at)
        if out > self.out:
            add(self, out, start, part, is_joined)
        is_joined = True
    return True


cdef Place camel_word_end(Place at, Place stop) noexcept nogil:
    """The words of "NASAMarsRover2020" end after "NASA", "Mars" and "Rover"."""
    cdef uint32_t before, here = character_at(at)
    while True:
        before, at = here, after(at)
        if at >= stop:
            return stop
        here = character_at(at)
        if is_digit(min(before, 0x80)) != is_digit(min(here, 0x80)):
            return at
        if is_upper(here) and (is_lower(before) or starts_lower_case_run(after(at), stop)):
            return at


cdef inline bint starts_lower_case_run(Place at, Place stop) noexcept nogil:
    """The lone "s" of "MPs" is no run."""
    return at < stop and is_lower(character_at(at)) and (
        at[0] != b"s" or (at + 1 < stop and is_lower(character_at(at + 1)))
    )


cdef inline uint32_t character_at(Place at) noexcept nogil:
    return point_at(at) if at[0] < ENTITY_FILLER else 0


cdef Place read_special(Splitter self, Place at, uint32_t code) except NULL nogil:
    """Read what starts with neither a word's letter nor plain punctuation."""
    if code == SIGN:
        return read_emoticon(self, at)
    if code == SYMBOL or code == FLAG_HALF:
        return read_symbol(self, at, code)
    if code & 0xFF == UNSPACED:
        return read_unspaced(self, at)
    return after(at)  # a mark with no letter


cdef Place read_symbol(Splitter self, Place start, uint32_t code) except NULL nogil:
    cdef uint8_t* out = put_utf8(self.out, point_at(start))
    cdef Place at = after(start)
    if code == FLAG_HALF and code_at(self, at) == FLAG_HALF:
        out, at = put_utf8(out, point_at(at)), after(at)
    # Past skin tones, and past the sign of a sex that is joined on. Other joined parts count.
    while code_at(self, at) == IGNORE:
        if character_at(at) == ZERO_WIDTH_JOINER and character_at(after(at)) in (FEMALE, MALE):
            at = after(at)
        at = after(at)
    add_unless_repeated(self, out, at)
    return at


cdef int add_unless_repeated(Splitter self, uint8_t* out, Place at) except -1 nogil:
    """A run of one symbol or emoticon counts once."""
    cdef Word* last = self.words + self.size - 1
    if self.size and last.key == key_of(self.out, out - self.out):
        return 0
    return add(self, out, at, at, False)


cdef Place read_emoticon(Splitter self, Place start) except NULL nogil:
    """It is spelled without its nose, with its mouth once and in capitals, and "=" as ":"."""
    cdef uint8_t* out = self.out
    cdef Place at = start
    cdef bint stands_apart = (start - 1)[0] <= b" " or (start - 1)[0] >= 0x80
    cdef int length = 0
    if at[1] == b"_" and at[2] == (ord("<") if at[0] == b">" else at[0]):
        length = 3  # ^_^ >_< ;_;
    elif starts_with(at, "</3"):
        length = 3
    elif starts_with(at, "<3") and not is_digit((start - 1)[0]):
        length = 2
    if length:
        memcpy(out, at, 3)
        out, at = out + length, at + length
    elif at[0] in b":;=":
        out[0] = b";" if at[0] == b";" else b":"
        out, at = out + 1, after(at)
        if at[0] == b"'":
            out, at = put_utf8(out, ord("'")), after(at)
        at += at[0] == b"-"
        # Code is full of ";)" and ":/", so only the plainest faces may touch a word.
        if not (at[0] in b"()DP" and start[0] == b":" or at[0] in b"()DPpOo/|*" and stands_apart):
            return after(start)
        out[0] = at[0] & ~0x20 if is_letter(at[0]) else at[0]
        out, at = out + 1, at + 1
    else:
        return after(start)
    cdef Place mouth = at - 1
    while at[0] == mouth[0] and mouth[0] in b"()D":
        at += 1
    if is_alphanumeric(at[0]) or at[0] == b"/":
        return after(start)
    add_unless_repeated(self, out, at)
    return at


cdef Place read_unspaced(Splitter self, Place start) except NULL nogil:
    """Each two letters in a row count as a word, so that shared stretches match."""
    cdef int64_t first = self.size
    cdef uint8_t* out = self.out
    cdef uint8_t* letter
    cdef Place at = start
    cdef uint32_t point, code = code_at(self, at)
    while code & 0xFF == UNSPACED:
        letter, point = out, (code >> 8) & 0xFFFF
        at = after(at)
        code = code_at(self, at)
        if code == VOICED or code == HALF_VOICED:
            point, at = point + 1 + (code == HALF_VOICED), after(at)
            code = code_at(self, at)
        out = put_utf8(out, point)
        while code == MARK or code == IGNORE:
            out = put_utf8(out, point_at(at)) if code == MARK else out
            at = after(at)
            code = code_at(self, at)
        if letter > self.out:
            add(self, out, at, at, False)
            self.out = letter  # the next word shares this letter
    if self.size == first:
        add(self, out, at, at, False)
    self.out = out
    self.words[first].start, self.words[first].stop = start - self.utf8 - 1, at - self.utf8 - 1
    return at
