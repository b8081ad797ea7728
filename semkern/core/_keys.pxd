cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from ._strings cimport word_at


cdef struct Record:
    uint64_t key  # 0 marks a free record
    int32_t number  # -1 in a free record
    uint32_t bits  # for the table's user; 0 in a free record


@cython.final
cdef class KeyTable:
    cdef object memory
    cdef Record* records
    cdef int64_t size, capacity

    cdef Record* put(self, uint64_t key) except NULL nogil
    cdef void clear(self) noexcept nogil
    cdef int grow(self, int64_t keys) except -1 nogil


@cython.final
cdef class KeyFilter:
    cdef object memory
    cdef uint64_t* words
    cdef int64_t size

    cdef void add(self, uint64_t key) noexcept nogil


cdef inline uint64_t scramble(uint64_t key) noexcept nogil:
    """A one-to-one mix of the bits, which leaves 0 as it is."""
    key *= 0x9E3779B97F4A7C15ULL
    key = (key ^ (key >> 32)) * 0xD6E8FEB86659FD93ULL
    return key ^ (key >> 32)


cdef inline uint64_t key_of(const uint8_t* string, int64_t length) noexcept nogil:
    """A string of up to 8 bytes is its own key. The 8 bytes past its end must be readable."""
    if length <= 8:
        return word_at(string, length)
    cdef uint64_t rest = 0
    cdef int64_t at
    for at in range(8, length, 8):
        rest = scramble(rest) ^ word_at(string + at, length - at)
    return word_at(string, length) ^ scramble(rest)


cdef inline uint64_t short_key(const uint8_t* string, int64_t length) noexcept nogil:
    """`key_of` with no branch, for up to 16 bytes. All 16 must be readable."""
    return word_at(string, length) ^ scramble(word_at(string + 8, max(length - 8, 0)))


cdef inline uint64_t chained(uint64_t first, uint64_t second) noexcept nogil:
    """The key of two things in a row."""
    return scramble(~first) ^ second


cdef inline int64_t place_of(uint64_t key, int64_t places) noexcept nogil:
    """One of so many places, evenly over keys."""
    return (((key * 0x9E3779B97F4A7C15ULL) >> 32) * <uint64_t>places) >> 32


cdef inline Record* home_of(KeyTable table, uint64_t key) noexcept nogil:
    """Where the search for a key starts: the address to prefetch."""
    return table.records + place_of(key, table.capacity)


cdef inline Record* record_of(KeyTable table, uint64_t key) noexcept nogil:
    """The key's record, or the free one where it belongs."""
    cdef Record* record = home_of(table, key)
    while min(record.key ^ key, record.key):  # one branch for both, as either is likely
        record += 1
        if record == table.records + table.capacity:
            record = table.records
    return record


cdef inline uint64_t* word_of(KeyFilter sieve, uint64_t key) noexcept nogil:
    """Where a key's bits are: the address to prefetch."""
    return sieve.words + place_of(key, sieve.size)


cdef inline uint64_t bits_of(uint64_t key) noexcept nogil:
    """Two of a word's bits, by a part of the hash that `place_of` leaves unused."""
    cdef uint64_t code = (key * 0x9E3779B97F4A7C15ULL) >> 20
    return 1ULL << (code & 63) | 1ULL << (code >> 6 & 63)


cdef inline bint may_hold(KeyFilter sieve, uint64_t key) noexcept nogil:
    return not bits_of(key) & ~word_of(sieve, key)[0]
