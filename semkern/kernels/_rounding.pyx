"""Rounding a model's weights to 8 bits, and texts' sums of a four-bit table to 16."""

from libc.float cimport FLT_MIN
from libc.math cimport copysignf
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t
from libc.string cimport memcpy, memset

from ..core._rows cimport Rows
from ._sums cimport LANES, NIBBLE_BLOCK, NIBBLES, RowSum, Scaling, add_rows, scale_vector

import numpy as np

from ..core._rows import chosen_variant
from ..core.arrays import aligned_zeros

cdef extern from "_dispatch.h" nogil:
    """
    SEMKERN_VARIANTS(semkern_round)
    """
    ctypedef void (*semkern_loop)(void*) noexcept nogil
    const semkern_loop* round_variants "semkern_round_variants"
    void prefetch "semkern_prefetch"(const void*)

cdef enum:
    LARGEST_BYTE = 127
    LENGTH = 32767
    MOST_ROWS = 64  # that are added at a time
    AHEAD = 16  # terms


cdef struct Rounding:
    const float* sums  # in `nibble_order`
    int16_t* out
    int64_t width
    double* squares


def as_bytes(const float[:, ::1] weights):
    """int8 values and a scale for each row, whose product is within 0.4% of the row's largest."""
    cdef int64_t i, k, width = weights.shape[1]
    values, scales = np.zeros((len(weights), width), np.int8), np.zeros(len(weights), np.float32)
    cdef int8_t[:, ::1] out = values
    cdef float[::1] scales_out = scales
    cdef const float* row
    cdef int8_t* row_out
    cdef float step
    with nogil:
        for i in range(weights.shape[0] if width else 0):
            row, row_out = &weights[i, 0], &out[i, 0]
            scales_out[i] = step = largest_size(row, width) / <float>LARGEST_BYTE
            for k in range(width if step >= FLT_MIN else 0):
                row_out[k] = nearest(row[k] / step)
    return values, scales


cdef inline float largest_size(const float* values, int64_t n) noexcept nogil:
    """Without its sign, a float's bits sort as it does. Unlike floats, they vectorise."""
    cdef int32_t bits, most = 0
    cdef float largest
    cdef int64_t k
    for k in range(n):
        memcpy(&bits, values + k, 4)
        most = max(most, bits & 0x7FFFFFFF)
    memcpy(&largest, &most, 4)
    return largest


def rounded_sums(Rows tf not None, Rows readings not None, const uint8_t[:, ::1] table):
    """tf @ readings @ table, each row brought to LENGTH and rounded; and their squared lengths."""
    cdef int64_t i, width = 2 * table.shape[1]
    if (tf.columns, readings.columns) != (readings.n, len(table)) or width % NIBBLE_BLOCK:
        raise ValueError("the matrices do not fit each other")
    values, squares = np.zeros((tf.n, width), np.int16), np.zeros(tf.n)
    if not (values.size and tf.data.shape[0] and readings.data.shape[0]):
        return values, squares
    cdef int16_t[:, ::1] out = values
    cdef double[::1] squares_out = squares
    cdef float[::1] sums = aligned_zeros((width,))
    cdef int variant = chosen_variant()
    cdef float factor
    cdef Scaling scaling = Scaling(&sums[0], width, LENGTH, &factor)
    cdef Rounding rounding
    with nogil:
        for i in range(tf.n):
            sum_text(tf, i, readings, &table[0, 0], width, &sums[0], variant)
            scale_vector(&scaling, variant)
            rounding = Rounding(&sums[0], &out[i, 0], width, &squares_out[i])
            round_variants[variant](&rounding)
    return values, squares


cdef void sum_text(Rows tf, int64_t text, Rows readings, const uint8_t* table, int64_t width,
                   float* sums, int variant) noexcept nogil:
    cdef const uint8_t* rows[MOST_ROWS]
    cdef float[MOST_ROWS] weights
    cdef RowSum job = RowSum(NIBBLES, width, 0, &rows[0], &weights[0], sums)
    cdef int64_t entry, cell, last = tf.data.shape[0] - 1, last_cell = readings.data.shape[0] - 1
    cdef const uint8_t* coming
    memset(sums, 0, width * sizeof(float))
    for entry in range(tf.indptr[text], tf.indptr[text + 1]):
        cell = min(readings.indptr[tf.indices[min(entry + AHEAD, last)]], last_cell)
        coming = table + readings.indices[cell] * (width // 2)
        prefetch(coming)
        prefetch(coming + width // 4)
        prefetch(coming + width // 2 - 1)
        for cell in range(
            readings.indptr[tf.indices[entry]], readings.indptr[tf.indices[entry] + 1]
        ):
            if job.n == MOST_ROWS:
                add_rows(&job, variant)
                job.n = 0
            rows[job.n] = table + readings.indices[cell] * (width // 2)
            weights[job.n] = tf.data[entry] * readings.data[cell]
            job.n += 1
    add_rows(&job, variant)


cdef inline void round_sums "semkern_round"(void* pointer) noexcept nogil:
    """Round them into the table's own order."""
    cdef Rounding job = (<Rounding*>pointer)[0]
    cdef const float* sums
    cdef int16_t* out
    cdef int64_t block, half, lane, byte, k
    cdef int32_t squares = 0
    for block in range(job.width // NIBBLE_BLOCK):
        for half in range(2):
            sums = job.sums + block * NIBBLE_BLOCK + half * LANES
            out = job.out + half * (job.width // 2) + block * (NIBBLE_BLOCK // 2)
            for lane in range(LANES):
                for byte in range(4):
                    out[4 * lane + byte] = nearest(sums[2 * byte * LANES + lane])
    for k in range(job.width):
        squares += job.out[k] * job.out[k]
    job.squares[0] = squares


cdef inline int16_t nearest(float value) noexcept nogil:
    return <int32_t>(value + copysignf(0.5, value))
