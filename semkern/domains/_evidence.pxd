cimport cython
from libc.stdint cimport int32_t, int64_t

from ..core._keys cimport KeyTable
from ..text._scan cimport Bag, Scanner
from ..text._split cimport Text


cdef struct Weighed:  # what WordNet's evidence makes of a text, beside its shares of the classes
    double coverage  # how far it is about the classes; a half if nothing is known
    double peak  # the evidence for its likeliest class
    double has_extra  # 1 if it has a seed that WordNet lacks
    double terms  # how many it has, known or not


@cython.final
cdef class Reading:
    cdef Bag bag
    cdef int32_t* rows
    cdef double* weights
    cdef double* profile
    cdef int64_t size, rows_capacity, weights_capacity


@cython.final
cdef class Weigher:
    cdef Scanner scanner
    cdef const int32_t[::1] indptr
    cdef const int32_t[::1] indices
    cdef const float[::1] data
    cdef const double[::1] lift
    cdef KeyTable extra
    cdef int32_t classes, first_extra

    cdef int weigh_text(self, Reading work, Text text, Text title, double title_weight,
                        double* shares, Weighed* weighed) except -1 nogil
    cdef int64_t read(self, Reading work, Text text, double omega) except -1 nogil
    cdef Weighed weigh(self, const int32_t* rows, double* weights, int64_t size, double* profile,
                       double* shares) noexcept nogil
    cdef void sum_profile(self, const int32_t* rows, const double* weights, int64_t size,
                          double* profile) noexcept nogil
    cdef void hand_out(self, const int32_t* rows, double* weights, int64_t size,
                       const double* profile, double* out) noexcept nogil
    cdef double coverage(self, const double* profile) noexcept nogil
