cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from ..core._keys cimport KeyTable

cdef enum:
    START = 1  # the key of the start of a text, as the first of a pair


@cython.final
cdef class TermIndex:
    cdef KeyTable table
    cdef const uint64_t[::1] pair_keys


cdef inline uint64_t term_key(int32_t entry, uint64_t word_key) noexcept nogil:
    """A term of the lexicon goes by its entry, under a byte that no spelling has."""
    cdef uint64_t unknown = <int64_t>entry >> 63  # no branch: it could not be predicted
    return word_key & unknown | (0xFF00000000000000ULL | entry) & ~unknown
