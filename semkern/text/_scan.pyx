"""Text to terms.

A text is first rewritten as folded UTF-8 words with one byte after each: a space where a
multiword term may continue, and a bar where punctuation or a blank line ends the phrase. Any run
of words is then a contiguous key, so one hash table finds words, inflections and multiword terms.
The table is larger than the caches, and a look-up is a chain of three reads, so each link of the
chain is fetched for several words at once before they are matched.
Texts are read in place, in whichever width Python stores them.
"""

cimport cython
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH, PyUnicode_KIND
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from ..core._strings cimport Slot, Strings, hash_of, index_of, length_at, reserve, string_at

import numpy as np

cdef extern from "_dispatch.h" nogil:
    void prefetch "semkern_prefetch"(const void*)

cdef enum:
    AHEAD = 32  # words

cpdef enum:
    # Flags of a lexicon entry.
    STOP = 1  # a function word, or a lone letter or digit
    CONTINUES = 2  # a longer entry starts with this one
    PAIR = -2  # in place of an entry
    # Codes in the fold table. Any other value is the replacement, as up to four bytes of UTF-8.
    KEEP = 0
    BREAK = 1  # punctuation
    SPACE = 2
    NEWLINE = 3
    JOINER = 4  # joins two words into a phrase if it stands alone between them, as a hyphen does
    APOSTROPHE = 5
    IGNORE = 6  # accents, soft hyphens
    ALONE = 7  # an ideograph: a word by itself

ctypedef fused char_t:
    uint8_t
    uint16_t
    uint32_t


cdef struct Word:
    int64_t key, start, stop  # where it starts in the folded text; its span in the original


cdef struct Text:
    void* data
    int64_t length
    int kind


cdef inline uint8_t* put_utf8(uint8_t* out, uint32_t point) noexcept nogil:
    cdef int i, trailing = 1 + (point >= 0x800) + (point >= 0x10000)
    out[0] = (0xFF80 >> trailing) | (point >> 6 * trailing)
    for i in range(1, trailing + 1):
        out[i] = 0x80 | ((point >> 6 * (trailing - i)) & 0x3F)
    return out + trailing + 1


@cython.final
cdef class Folded:
    """One text as folded words. The buffers are reused from text to text."""

    cdef uint8_t* keys
    cdef Word* words
    cdef int64_t size, keys_capacity, words_capacity
    cdef const uint32_t[::1] fold

    def __cinit__(self, fold):
        self.fold = fold
        if self.fold.shape[0] < 256:
            raise ValueError("the fold table is too short")

    def __dealloc__(self):
        free(self.keys)
        free(self.words)

    cdef int read(self, Text text) except -1 nogil:
        # A character gives at most four bytes and a separator; hash_of reads a little further.
        reserve(&self.keys, &self.keys_capacity, 5 * text.length + 16, 1)
        if text.kind == 1:
            return split(self, <uint8_t*>text.data, text.length)
        if text.kind == 2:
            return split(self, <uint16_t*>text.data, text.length)
        return split(self, <uint32_t*>text.data, text.length)


cdef inline uint32_t code_of(const uint32_t* fold, uint32_t size, char_t point) noexcept nogil:
    if char_t is uint8_t:
        return fold[point]
    else:
        return fold[point] if point < size else ALONE if point < 0x40000 else BREAK


cdef int split(Folded folded, const char_t* text, int64_t length) except -1 nogil:
    cdef const uint32_t* fold = &folded.fold[0]
    cdef uint32_t code = BREAK, size = folded.fold.shape[0]
    cdef uint8_t* out = folded.keys
    cdef uint8_t* key
    cdef int64_t at = 0, start, gap, count = 0
    cdef int apart
    while True:
        gap, apart = at, 0  # two newlines end a phrase, as any punctuation does
        while at < length:
            code = code_of(fold, size, text[at])
            if code == KEEP or code >= ALONE:
                break
            apart += (code == NEWLINE) + 2 * (code == BREAK or code == JOINER or code == APOSTROPHE)
            at += 1
        if count and (apart < 2 or (at == gap + 1 and code_of(fold, size, text[gap]) == JOINER)):
            (out - 1)[0] = b" "
        if count == folded.words_capacity:
            reserve(&folded.words, &folded.words_capacity, count + 256, sizeof(Word))
        folded.words[count].key = out - folded.keys
        if at == length:
            folded.size = count
            return 0
        start, key = at, out
        while at < length:
            code = code_of(fold, size, text[at])
            if code - 32 < 96:
                out[0] = code
                out += 1
            elif code == KEEP:
                out = put_utf8(out, text[at])
            elif code > ALONE:
                while code:
                    out[0] = code & 0xFF
                    out += 1
                    code >>= 8
            elif code == APOSTROPHE and at + 1 < length and code_of(fold, size, text[at + 1]) > 96:
                out[0] = b"'"
                out += 1
            elif code != IGNORE:
                if code == ALONE and at == start:
                    out = put_utf8(out, text[at])
                    at += 1
                break
            at += 1
        if out - key > 2 and (out - 2)[0] == b"'" and (out - 1)[0] == b"s":
            out -= 2
        out[0] = b"|"
        out += 1
        folded.words[count].start, folded.words[count].stop = start, at
        count += 1


cdef Text text_of(object text) except *:
    if not isinstance(text, str):
        raise TypeError(f"expected str, got {type(text).__name__}")
    return Text(PyUnicode_DATA(text), PyUnicode_GET_LENGTH(text), PyUnicode_KIND(text))


def fold_words(texts, fold):
    """Each text's words as the scanner spells them, joined by spaces."""
    cdef Folded folded = Folded(fold)
    keys = []
    for text in texts:
        folded.read(text_of(text))
        key = folded.keys[:folded.words[folded.size].key]
        keys.append(key.replace(b"|", b" ").strip().decode())
    return keys


cdef struct Column:
    int32_t entry  # in the lexicon, or -1
    int64_t cell  # where its latest count is


@cython.final
cdef class Tally:
    """The growing CSR matrix of a batch, whose columns are terms in order of arrival."""

    cdef Strings names
    cdef Column* columns
    cdef int32_t* indices
    cdef int32_t* counts
    cdef int32_t[::1] known  # by lexicon entry: its column plus one
    cdef int64_t size, row_start, columns_capacity, indices_capacity, counts_capacity, key_capacity
    cdef uint8_t* key
    cdef uint32_t ahead[AHEAD]  # for `fetch`: were it local, GCC would drop the call as useless

    def __cinit__(self, int64_t terms):
        self.names = Strings()
        self.known = np.zeros(terms, np.int32)

    def __dealloc__(self):
        free(self.columns)
        free(self.indices)
        free(self.counts)
        free(self.key)

    cdef int32_t column(self, const uint8_t* key, int64_t length, int32_t entry) except -1 nogil:
        cdef int64_t seen = self.names.size
        cdef int32_t column = self.names.put(key, length)
        if column == seen:
            reserve(&self.columns, &self.columns_capacity, seen + 1, sizeof(Column))
            self.columns[column] = Column(entry, -1)
        return column

    cdef int32_t pair(self, int32_t first, int32_t second) except -1 nogil:
        """The column named "first + second". The start of the text, -1, is named "^"."""
        cdef int64_t left = length_at(self.names, first) if first >= 0 else 1
        cdef int64_t right = length_at(self.names, second)
        reserve(&self.key, &self.key_capacity, left + right + 16, 1)
        memcpy(self.key, string_at(self.names, first) if first >= 0 else <uint8_t*>b"^", left)
        memcpy(self.key + left, b" + ", 3)
        memcpy(self.key + left + 3, string_at(self.names, second), right)
        return self.column(self.key, left + 3 + right, PAIR)

    cdef inline int count(self, int32_t column) except -1 nogil:
        cdef int64_t cell = self.columns[column].cell
        if self.size == self.counts_capacity:
            reserve(&self.indices, &self.indices_capacity, self.size + 256, sizeof(int32_t))
            reserve(&self.counts, &self.counts_capacity, self.size + 256, sizeof(int32_t))
        # Without a branch: whether a word is new to its text cannot be predicted.
        cdef bint new = cell < self.row_start
        self.counts[self.size] = 0
        cell = self.size if new else cell
        self.indices[cell] = column
        self.counts[cell] += 1
        self.columns[column].cell = cell
        self.size += new
        return 0

    cdef object array(self, const int32_t* values):
        array = np.empty(self.size, np.int32)
        cdef int32_t[::1] out = array
        if self.size:
            memcpy(&out[0], values, self.size * sizeof(int32_t))
        return array


@cython.final
cdef class Scanner:
    """Finds the lexicon's terms in texts. It never changes, so threads can share it.

    `lemma` gives for each entry the entry that it counts as, or -1 for the mere start of a phrase.
    """

    cdef readonly Strings entries
    cdef const int32_t[::1] lemma
    cdef const uint8_t[::1] flags
    cdef object fold
    cdef int64_t terms

    def __cinit__(self, Strings entries not None, lemma, flags, fold):
        self.entries, self.lemma, self.flags, self.fold = entries, lemma, flags, fold
        self.terms = lemma.max(initial=-1) + 1
        if not 0 < self.terms <= entries.size == len(lemma) == len(flags):
            raise ValueError("the scanner's tables do not fit each other")

    cdef inline int32_t match(self, Folded text, int64_t first, int64_t* stop) noexcept nogil:
        """The longest term from word `first` up to word `stop`, which is moved to its end."""
        cdef const uint8_t* key = text.keys + text.words[first].key
        cdef int64_t length, last = first + 1, limit = stop[0]
        cdef int32_t entry, term = -1
        stop[0] = last
        while True:
            length = text.words[last].key - text.words[first].key - 1
            entry = index_of(self.entries, key, length)
            if entry < 0:
                return term
            if self.lemma[entry] >= 0:
                term, stop[0] = self.lemma[entry], last
            if last == limit or not self.flags[entry] & CONTINUES or key[length] != b" ":
                return term
            last += 1

    cdef void fetch(self, Tally tally, Folded text, int64_t start, int64_t stop) noexcept nogil:
        """Bring into the cache what matching these words is likely to read."""
        cdef const Slot* slots = self.entries.slots
        cdef const Word* words = text.words + start
        cdef uint32_t* codes = tally.ahead
        cdef int64_t i, at, entry, mask = self.entries.mask
        for i in range(stop - start):
            codes[i] = hash_of(text.keys + words[i].key, words[i + 1].key - words[i].key - 1)
            prefetch(slots + (codes[i] & mask))
        for i in range(stop - start):
            at = codes[i] & mask
            while slots[at].hash != codes[i] and slots[at].number:
                at = (at + 1) & mask
            codes[i] = entry = max(slots[at].number - 1, 0)
            prefetch(self.entries.starts + entry)
            prefetch(&self.lemma[entry])
            prefetch(&self.flags[entry])
        for i in range(stop - start):
            entry = codes[i]
            prefetch(string_at(self.entries, entry))
            prefetch(&tally.known[max(self.lemma[entry], 0)])
            if self.flags[entry] & CONTINUES and start + i + 1 < text.size:
                at = hash_of(text.keys + words[i].key, words[i + 2].key - words[i].key - 1)
                prefetch(slots + (at & mask))

    cdef inline int32_t column(self, Tally tally, Folded text, int64_t at,
                               int32_t term) except -1 nogil:
        if term < 0:
            return tally.column(
                text.keys + text.words[at].key, text.words[at + 1].key - text.words[at].key - 1, -1
            )
        if not tally.known[term]:
            tally.known[term] = 1 + tally.column(
                string_at(self.entries, term), length_at(self.entries, term), term
            )
        return tally.known[term] - 1

    cdef int scan(self, Tally tally, Folded text, uint8_t skip, bint parts,
                  int64_t pairs) except -1 nogil:
        cdef int64_t word, end, stop, at = 0, fetched = 0
        cdef int32_t term, column, previous = -1
        while at < text.size:
            if at >= fetched:
                fetched = min(at + AHEAD, text.size)
                self.fetch(tally, text, at, fetched)
            stop = text.size
            term = self.match(text, at, &stop)
            if term < 0 or not self.flags[term] & skip:
                column = self.column(tally, text, at, term)
                tally.count(column)
                if pairs:
                    tally.count(tally.pair(previous, column))
                    previous, pairs = column, pairs - 1
            if parts and stop > at + 1:
                for word in range(at, stop):
                    end = word + 1
                    term = self.match(text, word, &end)
                    if term < 0 or not self.flags[term] & skip:
                        tally.count(self.column(tally, text, word, term))
            at = stop
        return 0

    def count(self, texts, bint stop_words, bint parts, int64_t pairs):
        """Count terms: (indptr, columns, counts, each column's name, each column's entry or -1).

        A row lists its terms as they first appear. With `parts`, the words of a multiword term are
        counted too. So is each of the first `pairs` terms together with the one before it, under
        the entry PAIR.
        """
        cdef tuple held = tuple(texts)  # keeps the texts alive while the GIL is released
        cdef int64_t i, n = len(held)
        cdef uint8_t[::1] memory = np.empty((n + 1) * sizeof(Text), np.uint8)
        cdef Text* batch = <Text*>&memory[0]
        cdef Folded text = Folded(self.fold)
        cdef Tally tally = Tally(self.terms)
        indptr = np.zeros(n + 1, np.int64)
        cdef int64_t[::1] ends = indptr
        for i in range(n):
            batch[i] = text_of(held[i])
        with nogil:
            for i in range(n):
                text.read(batch[i])
                self.scan(tally, text, 0 if stop_words else STOP, parts, pairs)
                ends[i + 1] = tally.row_start = tally.size
        entries = np.empty(tally.names.size, np.int32)
        cdef int32_t[::1] out = entries
        for i in range(tally.names.size):
            out[i] = tally.columns[i].entry
        return indptr, tally.array(tally.indices), tally.array(tally.counts), tally.names, entries

    def spans(self, string):
        """The terms of one text in order, as rows of (start, stop, entry or -1)."""
        cdef Folded text = Folded(self.fold)
        cdef int64_t stop, at = 0, n = 0
        text.read(text_of(string))
        spans = np.empty((text.size, 3), np.int64)
        cdef int64_t[:, ::1] out = spans
        while at < text.size:
            stop = text.size
            out[n, 2] = self.match(text, at, &stop)
            out[n, 0], out[n, 1] = text.words[at].start, text.words[stop - 1].stop
            at = stop
            n += 1
        return spans[:n]
