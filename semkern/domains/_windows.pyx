"""Sums over a window that slides along a text, and their products with the senses at its centre."""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int64_t

import numpy as np

cdef enum:
    LANES = 16  # independent partial sums, which the compiler keeps in vector registers

cdef double MIN_LENGTH = 1e-6  # a shorter sum is only rounding error


@cython.final
cdef class Window:
    """The sum of `table[words[i]]` over the places i within `reach` of a centre, but for itself.

    A word that has no row, such as -1, adds nothing. The centre may only move forward.
    """

    cdef const float[:, ::1] table
    cdef const int64_t[::1] words
    cdef int64_t reach, width, start, stop
    cdef double[::1] running  # the sum over words[start:stop]
    cdef float[::1] total  # the same, less the centre

    def __cinit__(self, table, words, int64_t reach):
        self.table, self.words, self.reach, self.width = table, words, reach, table.shape[1]
        self.running, self.total = np.zeros(self.width), np.zeros(self.width, np.float32)

    def sums(self, const int64_t[::1] centres):
        """The sum around each of these places."""
        cdef float[:, ::1] sums = np.empty((centres.shape[0], self.width), np.float32)
        cdef int64_t i
        with nogil:
            for i in range(centres.shape[0]):
                self.move_to(centres[i])
                sums[i, :] = self.total
        return np.asarray(sums)

    cdef void move_to(self, int64_t centre) noexcept nogil:
        if self.start == self.stop:  # nothing is summed yet, so the words before can be passed over
            self.start = self.stop = max(centre - self.reach, self.start)
        while self.stop <= centre + self.reach:
            self.add(self.stop, 1)
            self.stop += 1
        while self.start < centre - self.reach:
            self.add(self.start, -1)
            self.start += 1
        cdef const float* own = self.row_at(centre)
        cdef double* running = &self.running[0]
        cdef float* total = &self.total[0]
        cdef int64_t k
        for k in range(self.width):
            total[k] = <float>running[k] - (own[k] if own else 0)

    cdef inline void add(self, int64_t place, double sign) noexcept nogil:
        cdef const float* row = self.row_at(place)
        cdef double* running = &self.running[0]
        cdef int64_t k
        if row:
            for k in range(self.width):
                running[k] += sign * row[k]

    cdef inline const float* row_at(self, int64_t place) noexcept nogil:
        if 0 <= place < self.words.shape[0] and 0 <= self.words[place] < self.table.shape[0]:
            return &self.table[self.words[place], 0]
        return NULL

    cdef float inverse_length(self) noexcept nogil:
        cdef double length = sqrt(dot(&self.total[0], &self.total[0], self.width))
        return 1 / length if length > MIN_LENGTH else 0


def weighted_cosines(Window first not None, float first_weight, Window second not None,
                     float second_weight, const int64_t[::1] centres, const int64_t[::1] rows,
                     const float[:, ::1] meanings):
    """For each i, the weighted cosines of `meanings[rows[i]]` with both windows at `centres[i]`.

    Meanings have length 1. The windows are blended first, so that each meaning is read once.
    """
    cdef int64_t i, k, width = meanings.shape[1]
    if first.width != width or second.width != width or centres.shape[0] != rows.shape[0]:
        raise ValueError("the windows do not fit the meanings")
    if rows.shape[0] and not 0 <= np.min(rows) <= np.max(rows) < meanings.shape[0]:
        raise ValueError("a sense has no meaning")
    cdef double[::1] cosines = np.empty(rows.shape[0])
    cdef float[::1] blend = np.empty(width, np.float32)
    cdef float first_factor, second_factor
    with nogil:
        for i in range(rows.shape[0]):
            if i == 0 or centres[i] != centres[i - 1]:
                first.move_to(centres[i])
                second.move_to(centres[i])
                first_factor = first_weight * first.inverse_length()
                second_factor = second_weight * second.inverse_length()
                for k in range(width):
                    blend[k] = first_factor * first.total[k] + second_factor * second.total[k]
            cosines[i] = dot(&blend[0], &meanings[rows[i], 0], width)
    return np.asarray(cosines)


cdef inline float dot(const float* left, const float* right, int64_t width) noexcept nogil:
    cdef float[LANES] sums
    cdef float total = 0
    cdef int64_t k, lane
    for lane in range(LANES):
        sums[lane] = 0
    for k in range(width // LANES):
        for lane in range(LANES):
            sums[lane] += left[k * LANES + lane] * right[k * LANES + lane]
    for k in range(width - width % LANES, width):
        total += left[k] * right[k]
    for lane in range(LANES):
        total += sums[lane]
    return total
