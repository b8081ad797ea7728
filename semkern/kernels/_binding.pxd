cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from ..core._keys cimport KeyTable
from ..core._strings cimport Strings
from ..text._scan cimport Bag, Term

cpdef enum:
    MOST_KERNELS = 6  # so that a binding fills one cache line
    CHUNK = 256  # terms that are bound at a time


cdef struct Cell:
    int32_t row  # or -1
    float weight  # for one mention. 0 if the kernel does not read the term


cdef struct Binding:  # what a term adds to each kernel
    float idf
    float word_idf, recognised_idf  # 0 for a pair; and that times how far the word is recognised
    bint continues  # the term has more rows, in the next binding
    Cell cells[MOST_KERNELS]


cdef struct Finder:  # a TermRows, for C
    void* speller  # or NULL
    bint by_entry, has_idf, is_sparse
    int reads
    const int32_t* row_of  # or NULL
    int64_t numbers  # that have a row
    const float* scales  # or NULL


@cython.final
cdef class Binder:
    cdef object held
    cdef Strings names
    cdef const double[::1] idf
    cdef float stop_weight
    cdef Finder finders[MOST_KERNELS]
    cdef int size
    cdef uint64_t[::1] pair_bits


@cython.final
cdef class Bindings:
    cdef Binder binder
    cdef KeyTable table
    cdef object memory
    cdef Binding* bindings
    cdef int64_t size, capacity

    cdef int64_t look_up(self, Bag bag, int64_t start, const Binding** found,
                         float* tf) except -1 nogil
