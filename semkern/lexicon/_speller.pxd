cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from ..core._keys cimport KeyFilter, KeyTable
from ..core._strings cimport Strings
from ..text._names cimport TermIndex

cdef enum:
    MOST_PARTS = 4


cdef struct Reading:
    int32_t size  # 0 if nothing can be made of the term
    bint is_guess
    int32_t rows[MOST_PARTS]
    float weights[MOST_PARTS]


@cython.final
cdef class Speller:
    cdef readonly Strings names
    cdef const int32_t[::1] rows
    cdef const uint8_t[::1] bits
    cdef KeyTable words, near
    cdef KeyFilter in_words, in_near
    cdef tuple indexed

    cdef TermIndex index(self, Strings entries)
    cdef Reading named(self, int32_t name) noexcept nogil
    cdef Reading guess(self, const uint8_t* key, int64_t length) noexcept nogil
    cdef int32_t unstretched(self, const uint8_t* key, int64_t length) noexcept nogil
    cdef int32_t corrected(self, const uint8_t* key, const uint64_t* prefixes,
                           int64_t length) noexcept nogil
    cdef Reading split(self, const uint64_t* prefixes, int64_t length) noexcept nogil
