cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

cpdef enum:
    # Codes in the fold table. A value from 32 up is the replacement, as up to four bytes of UTF-8.
    KEEP = 0
    BREAK = 1  # punctuation
    SPACE = 2
    NEWLINE = 3
    JOINER = 4  # joins two words into a phrase if it stands alone between them, as a hyphen does
    APOSTROPHE = 5
    IGNORE = 6  # accents, soft hyphens, skin tones
    ALONE = 7  # an ideograph: a word by itself
    SIGN = 8  # punctuation that may start an emoticon
    SYMBOL = 9  # an emoji or a currency sign: a word by itself, and once however often repeated
    FLAG_HALF = 10
    MARK = 11  # belongs to the unspaced letter before it
    VOICED = 12  # turns a kana into the next character of Unicode
    HALF_VOICED = 13  # and this into the one after that
    UNSPACED = 14  # in the low byte of a letter whose script has no spaces; above it, the letter


cdef struct Text:  # a str, as Python stores it
    void* data
    int64_t length
    int kind
    bint is_ascii


@cython.final
cdef class Texts:
    cdef tuple held
    cdef Text* items
    cdef int64_t size, length, longest  # how many; their characters in all, and in the longest


cdef struct Word:
    uint64_t key
    int32_t entry  # these two are for the scanner to fill in
    uint32_t bits
    const uint8_t* spelling
    int32_t length
    int32_t start, stop  # in the text's UTF-8. The same, if it is no word of the running text
    bint is_joined  # a multiword term may run on to it from the word before


@cython.final
cdef class Splitter:
    cdef const uint32_t[::1] fold
    cdef bint reads_signs
    cdef uint8_t gaps[256]  # `gap_of` each ASCII character
    cdef uint8_t joins[256]  # whether it is a JOINER
    cdef uint8_t* utf8
    cdef uint8_t* spellings
    cdef uint8_t* out  # where the next spelling goes
    cdef Word* words  # closed by one that is not joined
    cdef int64_t size, utf8_capacity, spellings_capacity, words_capacity

    cdef int read(self, Text text) except -1 nogil


cdef Text text_of(object text) except *
