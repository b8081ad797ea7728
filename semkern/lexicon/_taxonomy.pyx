"""Distances in WordNet's hierarchy, through labels.

A term's labels are its senses' ancestors, each with the term's least offset below it. The distance
between two terms is the least, over the labels that they share, of a function of the two offsets'
sum and the ancestor's height. Listing for each ancestor the terms under it, as postings, gives a
term's distances to all others in one pass over its own labels' lists.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free

from ..core._strings cimport reserve

import numpy as np

cpdef enum Formula:
    SUM  # of the offsets
    RATIO  # sum / (sum + 2 height)
    HEIGHT  # 1 / (1 + height), or 0 for a shared sense


cdef struct Label:
    double offset
    int64_t node


def label_rows(const int64_t[::1] indptr, const int32_t[::1] senses, const int64_t[::1] parent_ptr,
               const int32_t[::1] parents, const double[::1] ic, int32_t first_verb,
               int32_t last_verb, bint shortcuts):
    """Each row of senses' labels, as (indptr, ancestors, offsets).

    Offsets are in information content, or in links if `ic` is None. Verbs reach a virtual root,
    numbered after the synsets, one link above their furthest ancestor. With `shortcuts` the way
    to an ancestor may lead down from a higher one.
    """
    cdef int32_t node, parent, sense, root = parent_ptr.shape[0] - 1
    cdef int32_t[::1] queue = np.empty(root + 1, np.int32), links = np.zeros(root + 1, np.int32)
    cdef int64_t[::1] cell = np.zeros(root + 1, np.int64)  # of each node's latest label, plus one
    ends = np.zeros(indptr.shape[0], np.int64)
    cdef int64_t[::1] end = ends
    cdef Label* labels = NULL
    cdef int64_t i, s, q, p, queued, size = 0, capacity = 0
    cdef bint changed, by_links = ic is None
    cdef double offset
    try:
        with nogil:
            reserve(&labels, &capacity, 64, sizeof(Label))
            for i in range(indptr.shape[0] - 1):
                for s in range(indptr[i], indptr[i + 1]):
                    sense = senses[s]
                    queue[0], links[sense], q, queued = sense, 1, 0, 1  # links count from 1
                    while q < queued:
                        node = queue[q]
                        for p in range(parent_ptr[node], parent_ptr[node + 1]):
                            parent = parents[p]
                            if not links[parent]:
                                queue[queued], links[parent] = parent, links[node] + 1
                                queued += 1
                        q += 1
                    changed = shortcuts
                    if first_verb <= sense <= last_verb:
                        queue[queued], links[root] = root, links[queue[queued - 1]] + 1
                        queued += 1
                    while changed:
                        changed = False
                        for q in range(queued - (queue[queued - 1] == root)):
                            node = queue[q]
                            for p in range(parent_ptr[node], parent_ptr[node + 1]):
                                if links[parents[p]] + 1 < links[node]:
                                    links[node], changed = links[parents[p]] + 1, True
                    reserve(&labels, &capacity, size + queued, sizeof(Label))
                    for q in range(queued):
                        node = queue[q]
                        offset = links[node] - 1 if by_links else ic[sense] - ic[node]
                        links[node] = 0
                        if cell[node] <= end[i]:
                            labels[size] = Label(offset, node)
                            size += 1
                            cell[node] = size
                        elif offset < labels[cell[node] - 1].offset:
                            labels[cell[node] - 1].offset = offset
                end[i + 1] = size
        pairs = np.asarray(<double[:capacity, :2]><double*>labels)[:size]
        return ends, pairs[:, 1].view(np.int64).astype(np.int32), pairs[:, 0].copy()
    finally:
        free(labels)


cdef inline double distance(Formula formula, double offsets, double height) noexcept nogil:
    if formula == SUM or offsets == 0:
        return offsets
    return offsets / (offsets + 2 * height) if formula == RATIO else 1 / (1 + height)


@cython.final
cdef class Postings:
    """The labels of a set of terms, turned round: for each ancestor, the terms under it."""

    def __cinit__(self, const int64_t[::1] indptr, const int32_t[::1] nodes,
                  const double[::1] offsets, int64_t n_nodes):
        cdef int64_t term, e, at
        self.size = indptr.shape[0] - 1
        self.starts = np.zeros(n_nodes + 2, np.int64)
        self.terms = np.empty(nodes.shape[0], np.int32)
        self.offsets = np.empty(nodes.shape[0])
        for e in range(nodes.shape[0]):
            self.starts[nodes[e] + 2] += 1
        for e in range(n_nodes):
            self.starts[e + 2] += self.starts[e + 1]
        for term in range(self.size):
            for e in range(indptr[term], indptr[term + 1]):
                at = self.starts[nodes[e] + 1]
                self.terms[at], self.offsets[at] = term, offsets[e]
                self.starts[nodes[e] + 1] = at + 1

    def fill(self, const int64_t[::1] indptr, const int32_t[::1] nodes, const double[::1] offsets,
             Formula formula, const double[::1] heights, double[:, ::1] out):
        """Distances from the terms with these labels to ours, a row each."""
        cdef int64_t i, e, p
        cdef double offset, height, d
        cdef double* row
        if not self.size:
            return
        with nogil:
            for i in range(out.shape[0]):
                row = &out[i, 0]
                for p in range(self.size):
                    row[p] = INFINITY
                for e in range(indptr[i], indptr[i + 1]):
                    offset, height = offsets[e], heights[nodes[e]]
                    for p in range(self.starts[nodes[e]], self.starts[nodes[e] + 1]):
                        d = distance(formula, offset + self.offsets[p], height)
                        row[self.terms[p]] = min(d, row[self.terms[p]])

    def nearest(self, const int64_t[::1] indptr, const int32_t[::1] nodes,
                const double[::1] offsets):
        """For the terms with these labels: the nearest of ours by SUM, or -1, and its distance."""
        cdef int64_t i, e, p, node
        cdef int32_t[::1] closest = np.full(self.starts.shape[0], -1, np.int32)
        cdef double[::1] least = np.full(self.starts.shape[0], INFINITY)
        cdef int32_t[::1] terms = np.full(indptr.shape[0] - 1, -1, np.int32)
        cdef double[::1] distances = np.full(indptr.shape[0] - 1, INFINITY)
        with nogil:
            for node in range(self.starts.shape[0] - 2):
                for p in range(self.starts[node], self.starts[node + 1]):
                    if self.offsets[p] < least[node]:
                        closest[node], least[node] = self.terms[p], self.offsets[p]
            for i in range(terms.shape[0]):
                for e in range(indptr[i], indptr[i + 1]):
                    if offsets[e] + least[nodes[e]] < distances[i]:
                        terms[i], distances[i] = closest[nodes[e]], offsets[e] + least[nodes[e]]
        return np.asarray(terms), np.asarray(distances)

    def fill_ranked(self, const int64_t[::1] senses, const int64_t[::1] indptr,
                    const int32_t[::1] nodes, const double[::1] offsets, const double[::1] heights,
                    const int64_t[::1] ranks, const int64_t[::1] owners, double[:, ::1] out):
        """As `fill` with RATIO, where only the top-ranked ancestor of two senses counts.

        The labels, ours too, are of single senses: row i has senses[i] to senses[i + 1], and ours
        belong to the columns `owners`. An ancestor that is one of the two gains 2**32 in rank.
        """
        cdef int64_t[::1] best = np.full(self.size, -1, np.int64)
        cdef double[::1] sums = np.empty(self.size), tops = np.empty(self.size)
        cdef int64_t i, s, e, p, u, rank
        cdef double offset, other
        with nogil:
            out[:, :] = INFINITY
            for i in range(out.shape[0]):
                for s in range(senses[i], senses[i + 1]):
                    for e in range(indptr[s], indptr[s + 1]):
                        offset = offsets[e]
                        for p in range(self.starts[nodes[e]], self.starts[nodes[e] + 1]):
                            u, other = self.terms[p], self.offsets[p]
                            rank = ranks[nodes[e]] + (<int64_t>(offset * other == 0) << 32)
                            if rank > best[u] or offset + other == 0:
                                best[u] = rank if offset + other else 1LL << 62
                                sums[u], tops[u] = offset + other, heights[nodes[e]]
                    for u in range(self.size):
                        if best[u] >= 0:
                            best[u] = -1
                            out[i, owners[u]] = min(
                                distance(RATIO, sums[u], tops[u]), out[i, owners[u]]
                            )
