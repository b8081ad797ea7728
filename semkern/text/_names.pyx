"""From the names of terms back to what the scanner made them from.

A pair of neighbours is named "not + good", or "^ + not" at the start of a text.
"""

cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memchr

from ..core._keys cimport chained, home_of, key_of
from ..core._strings cimport Span, Strings, find_each, span_at

import numpy as np

cdef extern from "_dispatch.h" nogil:
    void prefetch "semkern_prefetch"(const void*)

cdef enum:
    CHUNK = 32  # names that are looked up together


cdef inline int cut(Span name, Span* halves) noexcept nogil:
    """Write a pair's two halves, or else the whole name. Returns how many that makes."""
    cdef const uint8_t* end = name.start + name.length
    cdef const uint8_t* plus = name.start
    while plus and end - plus > 2:
        plus = <const uint8_t*>memchr(plus + 1, b"+", end - plus - 2)
        if plus and (plus - 1)[0] == b" " and plus[1] == b" ":
            halves[0] = Span(name.start, plus - 1 - name.start)
            halves[1] = Span(plus + 2, end - plus - 2)
            return 2
    halves[0] = name
    return 1


def halves_of(Strings names not None, const int64_t[::1] pairs):
    """The numbers in `names` of these pairs' first terms and of their second, or -1."""
    halves = np.full((len(pairs), 2), -1, np.int32)
    cdef int32_t[:, ::1] out = halves
    cdef Span[2] spans
    cdef int64_t i
    names.catch_up()
    for i in range(len(pairs)):
        if not 0 <= pairs[i] < names.size:
            raise IndexError(f"no string {pairs[i]} among {names.size}")
        if cut(span_at(names, pairs[i]), spans) == 2:
            find_each(names, spans, 2, &out[i, 0])
    return halves.T


@cython.final
cdef class TermIndex:
    """From the key that a bag gives a term to its number among `names`.

    `entries` are the scanner's. `pair_keys` lists the keys of the names that are pairs.
    """

    def __cinit__(self, Strings entries not None, Strings names not None):
        self.table = KeyTable(names.size)
        entries.catch_up()
        cdef uint64_t[::1] pair_keys = np.empty(names.size + 1, np.uint64)
        cdef uint64_t[CHUNK] keys
        cdef bint[CHUNK] are_pairs
        cdef int64_t i, size, first = 0, pairs = 0
        with nogil:
            while first < names.size:
                size = min(names.size - first, CHUNK)
                find_keys(entries, names, first, size, keys, are_pairs)
                for i in range(size):
                    prefetch(home_of(self.table, keys[i]))
                for i in range(size):
                    self.table.put(keys[i]).number = first + i
                    pair_keys[pairs] = keys[i]
                    pairs += are_pairs[i]
                first += size
        self.pair_keys = pair_keys[:pairs]


cdef void find_keys(Strings entries, Strings names, int64_t first, int64_t size, uint64_t* keys,
                    bint* are_pairs) noexcept nogil:
    """For at most CHUNK names from `first` on."""
    cdef Span[2 * CHUNK] spans
    cdef int32_t[2 * CHUNK] found
    cdef int64_t i, at = 0
    for i in range(size):
        are_pairs[i] = cut(span_at(names, first + i), spans + at) == 2
        at += 1 + are_pairs[i]
    find_each(entries, spans, at, found)
    at = 0
    for i in range(size):
        keys[i] = term_key(found[at], key_of(spans[at].start, spans[at].length))
        if are_pairs[i]:
            if spans[at].length == 1 and spans[at].start[0] == b"^":
                keys[i] = START
            at += 1
            keys[i] = chained(
                keys[i], term_key(found[at], key_of(spans[at].start, spans[at].length))
            )
        at += 1
