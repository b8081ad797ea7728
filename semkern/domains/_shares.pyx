"""Scores to shares that sum to 1, by the 1.5-entmax of Peters, Niculae and Martins (2019).

A share is max(score - level, 0) squared, at the level that makes the sum 1. So the roots of shares,
taken as scores, give those shares back; scores can be added to those roots; and a class that is far
behind gets nothing, however many classes there are.
"""

from libc.math cimport sqrt

cdef double KEPT_SHARE = 0.02  # of the earlier shares, so that classes far behind are still ranked


cdef void reshare(double* shares, const double* scores, int64_t size, double total,
                  double* scratch) noexcept nogil:
    """Replace shares that sum to 1, or are all 0, by those of the scores, which sum to `total`."""
    cdef double excess, rest = 1, level = level_of(scores, size, scratch)
    cdef int64_t column
    for column in range(size):
        rest -= KEPT_SHARE * shares[column]
    for column in range(size):
        excess = max(scores[column] - level, 0)
        shares[column] = total * (rest * excess * excess + KEPT_SHARE * shares[column])


cdef double level_of(const double* scores, int64_t size, double* above) noexcept nogil:
    """By Newton's method on the length of the excesses, which is convex in the level and nearly
    straight. It starts where the best score alone has length 1, and rises from there. So a score
    that it has passed can be dropped: `above` has the others."""
    cdef int64_t i, kept
    cdef double score, total, squares, step, level = scores[0] - 1
    for i in range(size):
        level = max(level, scores[i] - 1)
    for _ in range(50):  # a handful do, unless the scores are not finite
        kept = 0
        for i in range(size):
            above[kept] = score = scores[i]
            kept += score > level
        scores, size, total, squares = above, kept, 0, 0
        for i in range(size):
            total += above[i] - level
            squares += (above[i] - level) * (above[i] - level)
        step = (squares - sqrt(squares)) / total
        level += step
        if step < 1e-7:  # which leaves an error of about its square
            break
    return level
