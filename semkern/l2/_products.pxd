cimport cython
from libc.stdint cimport int32_t, int64_t

cpdef enum:
    PANEL_ROWS = 32  # of X. They are the rows of the L2 kernel's own panel in float64
    PANEL_COLUMNS = 8  # rows of Y that share a pass over the panel


cdef struct Factors:  # one pair of matrices, with two int16 in each int32
    const int32_t* left
    const int32_t* right
    const double* left_scales
    const double* right_scales
    int64_t pairs  # in a row
    int32_t* panel  # (pairs, PANEL_ROWS)
    double panel_scales[PANEL_ROWS]


@cython.final
cdef class Products:
    cdef list held
    cdef Factors* factors
    cdef int size, variant

    cdef void fill_panels(self, int64_t first, int64_t last) noexcept nogil
    cdef void add_columns(self, int64_t first, int64_t count, double* cells) noexcept nogil
