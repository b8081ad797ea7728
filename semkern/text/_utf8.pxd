# Reading and writing UTF-8 that is known to be well formed, and telling ASCII's kinds apart.

from libc.stdint cimport uint8_t, uint32_t

cdef enum:
    # Bytes that UTF-8 never uses. They overwrite markup, so that the rest keeps its place.
    ENTITY_FILLER = 0xFE
    TAG_FILLER = 0xFF


cdef inline uint8_t* put_utf8(uint8_t* out, uint32_t point) noexcept nogil:
    """Write a character, and return where it ends."""
    if point < 0x80:
        out[0] = point
        return out + 1
    cdef int i, trailing = 1 + (point >= 0x800) + (point >= 0x10000)
    out[0] = (0xFF80 >> trailing) | (point >> 6 * trailing)
    for i in range(1, trailing + 1):
        out[i] = 0x80 | ((point >> 6 * (trailing - i)) & 0x3F)
    return out + trailing + 1


cdef inline int width_at(const uint8_t* at) noexcept nogil:
    return 1 + (at[0] >= 0xC0) + (at[0] >= 0xE0) + (at[0] >= 0xF0)


cdef inline uint32_t point_at(const uint8_t* at) noexcept nogil:
    cdef int i, width = width_at(at)
    cdef uint32_t point = at[0] & (0xFF >> width)
    for i in range(1, width):
        point = point << 6 | at[i] & 0x3F
    return point


cdef inline uint8_t lowered(uint8_t byte) noexcept nogil:
    return byte | 0x20 if is_capital(byte) else byte


cdef inline bint is_capital(uint8_t byte) noexcept nogil:
    return <uint8_t>(byte - ord("A")) < 26


cdef inline bint is_letter(uint8_t byte) noexcept nogil:
    return is_capital(byte & ~0x20)


cdef inline bint is_digit(uint8_t byte) noexcept nogil:
    return <uint8_t>(byte - ord("0")) < 10


cdef inline bint is_alphanumeric(uint8_t byte) noexcept nogil:
    return is_letter(byte) or is_digit(byte)


cdef inline bint is_space(uint8_t byte) noexcept nogil:
    return byte == b" " or <uint8_t>(byte - 9) < 5


cdef inline bint starts_with(const uint8_t* at, const char* prefix) noexcept nogil:
    """In either case, given a prefix in lower case."""
    while prefix[0] and lowered(at[0]) == <uint8_t>prefix[0]:
        at, prefix = at + 1, prefix + 1
    return not prefix[0]
