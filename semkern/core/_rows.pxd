cimport cython
from libc.stdint cimport int32_t, int64_t


@cython.final
cdef class Rows:
    cdef readonly const int64_t[::1] indptr
    cdef readonly const int32_t[::1] indices
    cdef readonly const double[::1] data
    cdef public const double[::1] scale
    cdef readonly int64_t n, columns


cdef void* address_of(array, dtype, list held) except? NULL
