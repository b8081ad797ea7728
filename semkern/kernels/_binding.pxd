cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from ..core._keys cimport KeyFilter, KeyTable
from ..lexicon._speller cimport MOST_PARTS
from ..text._scan cimport Term

cpdef enum:
    CACHE_LINE = 64
    MOST_KERNELS = 6  # so that a binding fills one cache line
    STRETCH = 128  # terms of a text that are bound at a time
    MOST_TEXTS = 24  # that are bound at a time
    MOST_TERMS = MOST_TEXTS * STRETCH


cdef struct Binding:  # what a term adds to each kernel. Copies of its rows follow it in memory
    float idf
    float recognised_idf  # times how far the term is recognised
    bint is_known_content  # a term of the training texts that is no function word
    int32_t next  # the bytes from here to a binding with more of the term's rows, or 0
    int32_t rows[MOST_KERNELS]  # the bytes from here to each kernel's row, or 0
    float weights[MOST_KERNELS]  # for one mention. 0 if the kernel does not read the term


cdef struct TermSource:  # a kernel's TermRows and table, for C
    int form, reads
    bint by_entry, has_idf
    void* speller  # or NULL
    void* names  # the speller's, as a KeyTable
    int64_t numbers  # of the terms that can have a row
    const int32_t* row_of  # or NULL
    const float* scales  # or NULL
    const uint8_t* values
    int64_t row_bytes  # for a sparse table, the most that a row's copy takes
    const int32_t* indptr  # of a sparse table
    const int32_t* indices


@cython.final
cdef class Binder:
    cdef list held
    cdef KeyTable known
    cdef const double[::1] idf
    cdef float stop_weight
    cdef TermSource sources[MOST_KERNELS]
    cdef int size
    cdef KeyFilter pairs


cdef struct Mention:  # a term of a text
    uint64_t key
    const Term* term
    void* bag
    const Binding* binding
    float tf


cdef struct Stretch:  # one text's mentions
    int64_t start, first_pair, stop


@cython.final
cdef class Bindings:
    cdef Binder binder
    cdef KeyTable table
    cdef uint8_t[::1] memory
    cdef int64_t used, largest
    cdef Mention mentions[MOST_TERMS]
    cdef Stretch stretches[MOST_TEXTS]

    # The mentions of terms that are not bound yet, and what is found out about them in turn.
    cdef Mention* new[MOST_TERMS]
    cdef int32_t known[MOST_TERMS]
    cdef int32_t numbers[MOST_TERMS][MOST_KERNELS]
    cdef Binding drafts[MOST_TERMS][MOST_PARTS]

    cdef int64_t look_up(self, void** bags, int texts, int64_t start) except -1 nogil
