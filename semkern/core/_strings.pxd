cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy


cdef struct Slot:
    uint32_t hash
    int32_t number  # the string's index plus one; 0 marks a free slot


cdef struct Span:  # of bytes
    const uint8_t* start
    int64_t length


cdef int reserve(void* pointer, int64_t* capacity, int64_t needed, size_t item) except -1 nogil


@cython.final
cdef class Strings:
    cdef uint8_t* data
    cdef int64_t* starts
    cdef Slot* slots
    cdef int64_t size, data_capacity, starts_capacity, mask
    cdef int64_t indexed  # how many of the strings are in the slots

    cdef int32_t put(self, const uint8_t* key, int64_t length) except -1 nogil
    cdef int32_t append(self, const uint8_t* key, int64_t length) except -1 nogil
    cdef int catch_up(self) except -1 nogil
    cdef int rehash(self, int64_t strings) except -1 nogil


cdef void find_each(Strings table, const Span* keys, int64_t n, int32_t* numbers) noexcept nogil


cdef inline const uint8_t* string_at(Strings table, int64_t i) noexcept nogil:
    return table.data + table.starts[i]


cdef inline int64_t length_at(Strings table, int64_t i) noexcept nogil:
    return table.starts[i + 1] - table.starts[i] - 1


cdef inline Span span_at(Strings table, int64_t i) noexcept nogil:
    return Span(string_at(table, i), length_at(table, i))


cdef inline uint64_t word_at(const uint8_t* key, int64_t length) noexcept nogil:
    """The first 8 bytes, or `length` if fewer. So 8 bytes past a key's end must be readable."""
    cdef const uint8_t* masks = <const uint8_t*>b"\xff\xff\xff\xff\xff\xff\xff\xff\0\0\0\0\0\0\0\0"
    cdef uint64_t word, mask
    memcpy(&word, key, 8)
    memcpy(&mask, masks + 8 - (length if length < 8 else 8), 8)
    return word & mask


cdef inline uint32_t hash_of(const uint8_t* key, int64_t length) noexcept nogil:
    cdef uint64_t state = length
    cdef int64_t at
    for at in range(0, length, 8):
        state = (state ^ word_at(key + at, length - at)) * 0x9E3779B97F4A7C15ULL
        state ^= state >> 32
    return (state * 0x9E3779B97F4A7C15ULL) >> 32


cdef inline bint same(const uint8_t* a, const uint8_t* b, int64_t length) noexcept nogil:
    cdef int64_t at
    for at in range(0, length, 8):
        if word_at(a + at, length - at) != word_at(b + at, length - at):
            return False
    return True


cdef inline Slot* slot_of(
    Strings table, const uint8_t* key, int64_t length, uint32_t code
) noexcept nogil:
    """The slot that holds the key, or the free one where it belongs."""
    cdef int64_t at = code & table.mask
    cdef Slot* slot = table.slots + at
    while slot.number and not (
        slot.hash == code
        and length_at(table, slot.number - 1) == length
        and same(string_at(table, slot.number - 1), key, length)
    ):
        at = (at + 1) & table.mask
        slot = table.slots + at
    return slot


cdef inline int32_t index_of(Strings table, const uint8_t* key, int64_t length) noexcept nogil:
    return slot_of(table, key, length, hash_of(key, length)).number - 1
