cimport cython
from libc.stdint cimport int64_t, uint16_t

ctypedef fused real:
    float
    double


@cython.final
cdef class Best:
    cdef double[:, ::1] values
    cdef int64_t[:, ::1] columns
    cdef double ceiling
    cdef int variant

    cdef void take_all(self, int64_t i, void* cells, bint single, int64_t first,
                       int64_t count) noexcept nogil
    cdef void take_some(self, int64_t i, void* cells, bint single, int64_t first, int64_t count,
                        const uint16_t* listed, int64_t length) noexcept nogil
