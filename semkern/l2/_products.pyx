"""Dot products of dense 16-bit rows, which the L2 kernel's loops add to a tile as they write it.

A processor multiplies twice as many int16 at once as float32, and their sums are exact. Rows of X
are turned into a panel, so that a register holds the same two features of several rows. A few rows
of Y then pass over the panel together, with all their sums in registers.
"""

cimport cython
from libc.string cimport memcpy, memset

from ..core._rows cimport address_of

import numpy as np

from ..core.arrays import aligned_zeros
from ..core.rounded import RoundedRows

cdef extern from "_dispatch.h" nogil:
    """
    SEMKERN_VARIANTS_BY_LANES(semkern_add_columns)
    """
    ctypedef void (*semkern_loop)(void*) noexcept nogil
    const semkern_loop* add_columns_variants "semkern_add_columns_variants"
    # Cython takes these for three kinds of number, and passes the arithmetic on to C as it is.
    ctypedef short ints4 "semkern_ints4"
    ctypedef int ints8 "semkern_ints8"
    ctypedef long long ints16 "semkern_ints16"
    short pair_dots "semkern_pair_dots"(long long ints, int pair)
    void prefetch "semkern_prefetch"(const void*)

ctypedef fused Register:
    ints4
    ints8
    ints16


cdef struct Columns:  # rows of Y from `first` on, against the panel
    const Factors* factors
    int64_t first, count
    double* cells  # (PANEL_COLUMNS, PANEL_ROWS)


@cython.final
cdef class Products:
    """One thread's panels for a sum of X @ Y.T, of this shape, over pairs of `RoundedRows`."""

    def __cinit__(self, pairs, shape, int variant):
        memory = np.empty(len(pairs) * sizeof(Factors), np.uint8)
        self.held, self.size, self.variant = [], len(pairs), variant
        self.factors = <Factors*>address_of(memory, np.uint8, self.held)
        cdef Factors* factors = self.factors
        for X, Y in pairs:
            width = X.values.shape[1]
            if (len(X), len(Y)) != shape or Y.values.shape[1] != width or width % 2:
                raise ValueError("the dense rows do not fit each other")
            factors.left = <int32_t*>address_of(X.values, np.int16, self.held)
            factors.right = <int32_t*>address_of(Y.values, np.int16, self.held)
            factors.left_scales = <double*>address_of(X.scales, np.float64, self.held)
            factors.right_scales = <double*>address_of(Y.scales, np.float64, self.held)
            factors.pairs = width // 2
            panel = aligned_zeros((factors.pairs, PANEL_ROWS)).view(np.int32)
            factors.panel = <int32_t*>address_of(panel, np.int32, self.held)
            factors += 1

    cdef void fill_panels(self, int64_t first, int64_t last) noexcept nogil:
        """With these rows of X, at most PANEL_ROWS."""
        cdef Factors* factors
        cdef int64_t part, i, k
        for part in range(self.size):
            factors = self.factors + part
            memset(factors.panel_scales, 0, sizeof(factors.panel_scales))
            for i in range(first, last):
                factors.panel_scales[i - first] = factors.left_scales[i]
                for k in range(factors.pairs):
                    factors.panel[k * PANEL_ROWS + i - first] = factors.left[i * factors.pairs + k]

    cdef void add_columns(self, int64_t first, int64_t count, double* cells) noexcept nogil:
        """Add to each row of `cells` the panel's products with one of `count` rows of Y."""
        cdef Columns job
        cdef int part
        for part in range(self.size):
            job = Columns(self.factors + part, first, count, cells)
            add_columns_variants[self.variant](&job)


def dot_products(queries, members, int variant):
    """queries @ members.T, for int16 rows of an even width whose products fit 32 bits."""
    cdef int64_t i, j, count, size, start = 0, n = len(queries), m = len(members)
    pair = RoundedRows(members, np.ones(m)), RoundedRows(queries, np.ones(n))
    cdef Products products = Products([pair], (m, n), variant)
    cdef double[:, ::1] out = np.empty((n, m))
    cdef double[PANEL_COLUMNS * PANEL_ROWS] cells
    with nogil:
        while start < m:
            size, i = min(m - start, PANEL_ROWS), 0
            products.fill_panels(start, start + size)
            while i < n:
                count = min(n - i, PANEL_COLUMNS)
                memset(cells, 0, sizeof(cells))
                products.add_columns(i, count, cells)
                for j in range(count):
                    memcpy(&out[i + j, start], cells + j * PANEL_ROWS, size * sizeof(double))
                i += count
            start += size
    return out.base


cdef inline void columns_loop "semkern_add_columns"(void* pointer, int lanes) noexcept nogil:
    if lanes == 16:
        add_blocks[ints16]((<Columns*>pointer)[0], NULL)
    elif lanes == 8:
        add_blocks[ints8]((<Columns*>pointer)[0], NULL)
    else:
        add_blocks[ints4]((<Columns*>pointer)[0], NULL)


cdef inline void add_blocks(Columns job, Register* _) noexcept nogil:
    """A block is two registers of the panel's rows, by as many columns as there is room for."""
    cdef int32_t[PANEL_COLUMNS * PANEL_ROWS] dots
    cdef int64_t i, j, rows = 2 * sizeof(Register) // 4
    cdef int64_t columns = PANEL_COLUMNS if Register is ints16 else PANEL_COLUMNS // 2
    cdef const double* scales = &job.factors.panel_scales[0]
    cdef double scale
    for j in range(PANEL_COLUMNS // columns):
        for i in range(PANEL_ROWS // rows):
            sum_block[Register](job, i * rows, j * columns, columns, dots, NULL)
    for j in range(job.count):
        scale = job.factors.right_scales[job.first + j]
        for i in range(PANEL_ROWS):
            job.cells[j * PANEL_ROWS + i] += dots[j * PANEL_ROWS + i] * (scales[i] * scale)


cdef inline void sum_block(Columns job, int64_t row, int64_t column, int64_t columns,
                           int32_t* dots, Register* _) noexcept nogil:
    cdef Register[2 * PANEL_COLUMNS] sums
    cdef Register zero
    cdef const int32_t* right[PANEL_COLUMNS]
    cdef const Register* panel
    cdef int64_t j, k, pairs = job.factors.pairs
    memset(&zero, 0, sizeof(zero))
    for j in range(columns):  # a column past the last repeats it
        right[j] = job.factors.right + (job.first + min(column + j, job.count - 1)) * pairs
        sums[2 * j] = sums[2 * j + 1] = zero
    for k in range(pairs):
        prefetch(right[0] + PANEL_COLUMNS * pairs + k * columns)  # the next call's rows
        panel = <const Register*>(job.factors.panel + k * PANEL_ROWS + row)
        for j in range(columns):
            sums[2 * j] += pair_dots(panel[0], right[j][k])
            sums[2 * j + 1] += pair_dots(panel[1], right[j][k])
    for j in range(columns):
        (<Register*>(dots + (column + j) * PANEL_ROWS + row))[0] = sums[2 * j]
        (<Register*>(dots + (column + j) * PANEL_ROWS + row))[1] = sums[2 * j + 1]
