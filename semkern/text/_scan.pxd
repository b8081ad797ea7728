# To read texts in another compiled module, make a Bag for each thread. Then for each text, from
# `text_of`, call `bag.fill(text)` and go through `bag.terms[:bag.size]`.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from ..core._keys cimport KeyFilter, KeyTable
from ..core._strings cimport Strings
from ._split cimport Splitter, Text

cpdef enum:
    # Flags of a lexicon entry.
    STOP = 1  # a function word, or a lone letter or digit
    CONTINUES = 2  # a longer entry starts with this one
    PAIR = -2  # in place of an entry


cdef struct Term:
    uint64_t key  # the same in every text
    int32_t entry  # in the lexicon, or -1, or PAIR
    int32_t count
    bint is_stop
    int32_t origin  # its first word in the splitter. For a pair, its second term in the opening


@cython.final
cdef class Scanner:
    cdef readonly Strings entries
    cdef readonly object fold
    cdef KeyTable table
    cdef KeyFilter phrases


@cython.final
cdef class Bag:
    cdef Scanner scanner
    cdef Splitter splitter
    cdef KeyTable dropped
    cdef bint stop_words, parts
    cdef int64_t pairs
    cdef Term* terms  # in order of first appearance, but pairs last
    cdef int64_t size, first_pair
    cdef Term* opening  # the terms that the text starts with, for its pairs
    cdef int32_t* places  # a hash table of the terms: each one's index plus one
    cdef uint8_t* pair_name
    cdef int64_t terms_capacity, places_capacity, opening_capacity, pair_name_capacity

    cdef int fill(self, Text text) except -1 nogil
    # The three steps of `fill`.
    cdef int split(self, Text text) except -1 nogil
    cdef void look_up(self) noexcept nogil
    cdef int count(self) except -1 nogil
    cdef const uint8_t* name(self, const Term* term, int64_t* length) except NULL nogil


cdef list new_bags(void** bags, int64_t n, Scanner scanner, bint stop_words, bint parts,
                   int64_t pairs, Strings dropped)
cdef int fill_each(void** bags, const Text* texts, int64_t n) except -1 nogil
