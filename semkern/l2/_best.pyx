"""The k largest cells of each row of a matrix that is seen a part at a time, left to right.

A row's best so far are a heap with the worst on top. Of two equal cells the later is the worse.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint16_t

import numpy as np

cdef extern from "_dispatch.h" nogil:
    """
    SEMKERN_VARIANTS(semkern_scan)
    """
    ctypedef void (*semkern_loop)(void*) noexcept nogil
    const semkern_loop* scan_variants "semkern_scan_variants"

cdef enum:
    CHUNK = 32  # cells that are compared with the worst at once

cdef double LEAST_POSITIVE = np.nextafter(0, 1)


cdef struct Heap:
    double* values
    int64_t* columns
    int64_t size
    double ceiling


cdef inline bint worse(double value, int64_t column, Heap heap, int64_t at) noexcept nogil:
    return (value < heap.values[at]) | ((value == heap.values[at]) & (column > heap.columns[at]))


cdef inline void replace_worst(Heap heap, double value, int64_t column) noexcept nogil:
    cdef int64_t at = 0, child = 1
    while child < heap.size:
        if child + 1 < heap.size:
            child += worse(heap.values[child + 1], heap.columns[child + 1], heap, child)
        if worse(value, column, heap, child):
            break
        heap.values[at], heap.columns[at] = heap.values[child], heap.columns[child]
        at, child = child, 2 * child + 1
    heap.values[at], heap.columns[at] = value, column


cdef inline void offer(Heap heap, double value, int64_t column) noexcept nogil:
    value = max(min(value, heap.ceiling), -heap.ceiling)
    if not worse(value, column, heap, 0):
        replace_worst(heap, value, column)


cdef struct RowPart:
    Heap heap
    void* cells
    int64_t first, count
    bint single


cdef inline void scan_cells(Heap heap, real* cells, int64_t first, int64_t count) noexcept nogil:
    """Offer the cells, and clear them."""
    cdef int64_t j, start = 0
    cdef int32_t better
    cdef real worst
    while start + CHUNK <= count:
        better, worst = 0, <real>heap.values[0]
        for j in range(CHUNK):
            better += cells[start + j] > worst
        j = start
        while better:
            while not cells[j] > worst:
                j += 1
            offer(heap, cells[j], first + j)
            better, j = better - 1, j + 1
        for j in range(CHUNK):
            cells[start + j] = 0
        start += CHUNK
    for j in range(start, count):
        offer(heap, cells[j], first + j)
        cells[j] = 0


cdef inline void scan "semkern_scan"(void* job) noexcept nogil:
    cdef RowPart part = (<RowPart*>job)[0]
    if part.single:
        scan_cells(part.heap, <float*>part.cells, part.first, part.count)
    else:
        scan_cells(part.heap, <double*>part.cells, part.first, part.count)


cdef void visit_cells(Heap heap, real* cells, int64_t first, int64_t count,
                      const uint16_t* listed, int64_t length) noexcept nogil:
    """Offer and clear the listed cells, in a part where those never listed are 0."""
    cdef int64_t e, j = 0
    cdef real value
    # Once the worst is 0 or more, no later 0 can win, so cells already cleared can be passed over.
    while heap.values[0] < 0 and j < count:
        offer(heap, cells[j], first + j)
        cells[j], j = 0, j + 1
    cdef double least = max(heap.values[0], LEAST_POSITIVE)
    for e in range(length):
        j = listed[e]
        value, cells[j] = cells[j], 0
        if value >= least:
            offer(heap, value, first + j)
            least = max(heap.values[0], LEAST_POSITIVE)


@cython.final
cdef class Best:
    """The best k of n rows. Cells count as no further from 0 than `ceiling`."""

    def __cinit__(self, int64_t n, int64_t k, double ceiling, int variant):
        self.values = np.full((n, k), -np.inf)
        self.columns = np.full((n, k), np.iinfo(np.int64).max)
        self.ceiling, self.variant = ceiling, variant

    cdef void take_all(self, int64_t i, void* cells, bint single, int64_t first,
                       int64_t count) noexcept nogil:
        """Take `count` cells of row i, from column `first` on, and leave 0 in their place."""
        cdef RowPart part = RowPart(heap_of(self, i), cells, first, count, single)
        scan_variants[self.variant](&part)

    cdef void take_some(self, int64_t i, void* cells, bint single, int64_t first, int64_t count,
                        const uint16_t* listed, int64_t length) noexcept nogil:
        """The same, if all the cells that are not 0 are listed, in any order and however often."""
        if single:
            visit_cells(heap_of(self, i), <float*>cells, first, count, listed, length)
        else:
            visit_cells(heap_of(self, i), <double*>cells, first, count, listed, length)

    def take(self, real[:, ::1] block, rows, int64_t first):
        """Take a part of each of these rows, and leave 0 in the block."""
        cdef const int64_t[::1] numbers = np.ascontiguousarray(rows, np.int64)
        cdef int64_t i
        with nogil:
            for i in range(block.shape[0] if block.shape[1] else 0):
                self.take_all(numbers[i], &block[i, 0], real is float, first, block.shape[1])

    def ranked(self):
        """The values and their columns, best first. This uses the heaps up."""
        cdef int64_t i, column
        cdef double value
        cdef Heap heap
        with nogil:
            for i in range(self.values.shape[0]):
                heap = heap_of(self, i)
                while heap.size > 1:
                    heap.size -= 1
                    value, column = heap.values[heap.size], heap.columns[heap.size]
                    heap.values[heap.size] = heap.values[0]
                    heap.columns[heap.size] = heap.columns[0]
                    replace_worst(heap, value, column)
        return np.asarray(self.values), np.asarray(self.columns)


cdef inline Heap heap_of(Best best, int64_t i) noexcept nogil:
    return Heap(&best.values[i, 0], &best.columns[i, 0], best.values.shape[1], best.ceiling)
