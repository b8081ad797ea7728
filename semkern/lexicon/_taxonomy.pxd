cimport cython
from libc.stdint cimport int32_t, int64_t


@cython.final
cdef class Postings:
    cdef int64_t size
    cdef int64_t[::1] starts
    cdef int32_t[::1] terms
    cdef double[::1] offsets
