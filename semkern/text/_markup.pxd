from libc.stdint cimport uint8_t


cdef void blank_markup(uint8_t* text, uint8_t* end) noexcept nogil
