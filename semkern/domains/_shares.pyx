"""Scores to shares that sum to 1, by the 1.5-entmax of Peters, Niculae and Martins (2019).

A share is max(score - level, 0) squared, at the level that makes the sum 1. So the roots of shares,
taken as scores, give those shares back; scores can be added to those roots; and a class that is far
behind gets nothing, however many classes there are.
"""

from libc.math cimport sqrt
from libc.stdint cimport int64_t

import numpy as np

cdef double KEPT_SHARE = 0.02  # of the earlier shares, so that classes far behind are still ranked


def reshared(const double[:, ::1] earlier, const double[:, ::1] scores):
    """New shares for each row. A row of `earlier` sums to 1, or is all 0."""
    if (earlier.shape[0], earlier.shape[1]) != (scores.shape[0], scores.shape[1]):
        raise ValueError("each earlier share needs a score")
    shares = np.empty((scores.shape[0], scores.shape[1]))
    cdef double[:, ::1] out = shares
    cdef int64_t i, column, size = scores.shape[1]
    cdef double level, excess, rest
    with nogil:
        for i in range(scores.shape[0] if size else 0):
            level, rest = level_of(&scores[i, 0], size), 1
            for column in range(size):
                rest -= KEPT_SHARE * earlier[i, column]
            for column in range(size):
                excess = max(scores[i, column] - level, 0)
                out[i, column] = rest * excess * excess + KEPT_SHARE * earlier[i, column]
    return shares


cdef double level_of(const double* scores, int64_t size) noexcept nogil:
    """By Newton's method on the length of the excesses, which is convex in the level and nearly
    straight. It starts where the best score alone has length 1, and rises from there."""
    cdef int64_t column
    cdef double excess, total, squares, step = 1, level = scores[0] - 1
    for column in range(size):
        level = max(level, scores[column] - 1)
    for _ in range(50):  # a handful do, unless the scores are not finite
        total = squares = 0
        for column in range(size):
            excess = max(scores[column] - level, 0)
            total += excess
            squares += excess * excess
        step = (squares - sqrt(squares)) / total
        level += step
        if step < 1e-7:  # which leaves an error of about its square
            break
    return level
