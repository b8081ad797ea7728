"""Paths through terms, which are numbered alphabetically. Every tie goes to the lower number.

`Search` makes the greedy two-ended Hamiltonian path of Wittek and Tan, section II.D.1. One loop
serves two ways of finding the nearest free term: through WordNet labels, or through rows of
distances. `Strands` makes a path from the best pairs first.
"""

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport qsort

from ..lexicon._taxonomy cimport Postings

import numpy as np


cdef struct Candidate:
    double distance
    int64_t term


cdef inline bint precedes(Candidate a, Candidate b) noexcept nogil:
    return a.distance < b.distance or (a.distance == b.distance and a.term < b.term)


cdef int by_rank(const void* a, const void* b) noexcept nogil:
    return -1 if precedes((<Candidate*>a)[0], (<Candidate*>b)[0]) else 1


cdef class Search:
    cdef uint8_t[::1] placed
    cdef int64_t size

    cdef Candidate nearest(self, int64_t term, int64_t excluded) except *:
        """The nearest free term other than `excluded`; the first such if all are infinitely far."""
        raise NotImplementedError

    def path(self, int64_t seed):
        """Steps 2 to 4: (the terms from left to right, the distances between neighbours)."""
        cdef int64_t step, n = self.size, left = n, right = n
        cdef int64_t[::1] terms = np.empty(2 * n + 1, np.int64)
        cdef double[::1] gaps = np.empty(2 * n + 1)
        cdef Candidate to_left = Candidate(0, seed), to_right = to_left
        terms[n], self.placed[seed] = seed, True
        for step in range(1, n):
            if step % 1024 == 0:
                PyErr_CheckSignals()
            if self.placed[to_left.term]:
                to_left = self.nearest(terms[left], -1)
            if step < n - 1:
                to_right = self.nearest(terms[right], to_left.term)
            if step == n - 1 or to_left.distance < to_right.distance:
                left -= 1
                terms[left], gaps[left] = to_left.term, to_left.distance
                self.placed[to_left.term] = True
            else:
                gaps[right], terms[right + 1] = to_right.distance, to_right.term
                right += 1
                self.placed[to_right.term] = True
        return np.array(terms[left:right + 1]), np.array(gaps[left:right])


cdef class LabelSearch(Search):
    """For distances that are sums of offsets. Near-linear, with no matrix.

    Each ancestor's terms are sorted by offset, so its best candidate is its first free one. Placed
    terms are skipped through links that shorten as they are followed. A last list holds every term
    at infinity.
    """

    cdef const int64_t[::1] indptr
    cdef const int32_t[::1] nodes
    cdef const double[::1] offsets
    cdef int64_t[::1] starts, onward
    cdef double[:, ::1] memory
    cdef Candidate* members

    def __init__(self, indptr, nodes, offsets, Postings postings):
        cdef int64_t node, p, total = postings.terms.shape[0]
        self.indptr, self.nodes, self.offsets = indptr, nodes, offsets
        self.size, self.starts = postings.size, postings.starts
        self.placed = np.zeros(self.size, np.uint8)
        self.onward = np.arange(1, total + self.size + 1, dtype=np.int64)
        self.memory = np.empty((total + self.size, 2))
        self.members = <Candidate*>&self.memory[0, 0]
        with nogil:
            for p in range(total):
                self.members[p] = Candidate(postings.offsets[p], postings.terms[p])
            for p in range(self.size):
                self.members[total + p] = Candidate(INFINITY, p)
            for node in range(self.starts.shape[0] - 2):
                p = self.starts[node]
                if self.starts[node + 1] - p > 1:
                    qsort(self.members + p, self.starts[node + 1] - p, sizeof(Candidate), by_rank)

    cdef int64_t next_free(self, int64_t start, int64_t stop) noexcept:
        cdef int64_t following, at = start
        while at < stop and self.placed[self.members[at].term]:
            at = self.onward[at]
        while start < at:
            following = self.onward[start]
            self.onward[start] = at
            start = following
        return at

    cdef int64_t first(self, int64_t start, int64_t stop, int64_t excluded) noexcept:
        cdef int64_t at = self.next_free(start, stop)
        if at < stop and self.members[at].term == excluded:
            at = self.next_free(at + 1, stop)
        return at

    cdef Candidate nearest(self, int64_t term, int64_t excluded) except *:
        cdef int64_t e, at, stop = self.onward.shape[0]
        cdef Candidate found, best = self.members[self.first(stop - self.size, stop, excluded)]
        for e in range(self.indptr[term], self.indptr[term + 1]):
            stop = self.starts[self.nodes[e] + 1]
            at = self.first(self.starts[self.nodes[e]], stop, excluded)
            if at < stop:
                found = self.members[at]
                found.distance += self.offsets[e]
                if precedes(found, best):
                    best = found
        return best


cdef class RowSearch(Search):
    """For any distances: `row(term)` gives them to all terms. Quadratic, as in the paper.

    An optional shortlist has each term's nearest others, best first, to be tried before its row.
    """

    cdef object row
    cdef dict rows  # of the latest ends
    cdef const int64_t[:, ::1] near
    cdef const double[:, ::1] near_distances

    def __init__(self, int64_t size, row, near=None, near_distances=None):
        self.size, self.row, self.rows = size, row, {}
        self.placed = np.zeros(size, np.uint8)
        self.near = np.empty((size, 0), np.int64) if near is None else near
        self.near_distances = near_distances

    cdef Candidate nearest(self, int64_t term, int64_t excluded) except *:
        cdef int64_t k, other
        cdef Candidate best = Candidate(INFINITY, -1)
        for k in range(self.near.shape[1]):
            other = self.near[term, k]
            # A term tied with the last of the list may have an earlier twin that is not on it.
            if self.near_distances[term, k] == self.near_distances[term, self.near.shape[1] - 1]:
                break
            if not self.placed[other] and other != excluded:
                return Candidate(self.near_distances[term, k], other)
        if term not in self.rows:
            if len(self.rows) == 4:
                self.rows.clear()
            self.rows[term] = self.row(term)
        cdef const double[::1] distances = self.rows[term]
        for other in range(self.size - 1, -1, -1):
            if distances[other] <= best.distance and not self.placed[other] and other != excluded:
                best = Candidate(distances[other], other)
        return best


cdef class Strands:
    """Paths that are tied end to end. At first each term is one."""

    cdef int64_t[:, ::1] sides  # each term's two neighbours, -1 while free; side 0 is taken first
    cdef int64_t[::1] far_end  # for an end, the other end of its strand

    def __init__(self, int64_t size):
        self.sides, self.far_end = np.full((size, 2), -1, np.int64), np.arange(size, dtype=np.int64)

    def tie(self, pairs):
        """Tie each pair of terms in turn, if they are ends of different strands."""
        cdef const int64_t[:, ::1] terms = np.ascontiguousarray(pairs, np.int64)
        cdef int64_t i, a, b, first, last
        for i in range(terms.shape[0]):
            a, b = terms[i, 0], terms[i, 1]
            if a != b and self.far_end[a] != b and self.sides[a, 1] < 0 and self.sides[b, 1] < 0:
                self.sides[a, <int>(self.sides[a, 0] >= 0)] = b
                self.sides[b, <int>(self.sides[b, 0] >= 0)] = a
                first, last = self.far_end[a], self.far_end[b]
                self.far_end[first], self.far_end[last] = last, first

    def loose_ends(self):
        return np.flatnonzero(np.asarray(self.sides)[:, 1] < 0)

    def path(self):
        """The strands one after another, each from its lower-numbered end."""
        cdef int64_t[::1] terms = np.empty(self.far_end.shape[0], np.int64)
        cdef int64_t end, term, before, count = 0
        for end in range(terms.shape[0]):
            before, term = -1, end if self.sides[end, 1] < 0 and end <= self.far_end[end] else -1
            while term >= 0:
                terms[count], count = term, count + 1
                before, term = term, self.sides[term, <int>(self.sides[term, 0] == before)]
        return np.asarray(terms)
