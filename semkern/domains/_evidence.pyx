"""The default method's loop, from a text's terms to its classes' weights.

The evidence is a CSR table, whose rows are sorted: the classes' columns come first, and then those
of other topics. A text is a list of mentions, each a row and a weight, and it takes two passes over
its rows. The first, which misses the caches, sums them into a profile. The second lets each mention
hand its evidence out again in proportion to that profile, which mutes a term's other senses.
"""

cimport cython
from libc.math cimport exp, pow
from libc.stdlib cimport free
from libc.string cimport memset

from ..core._keys cimport record_of
from ..core._strings cimport Strings, reserve
from ..text._names cimport TermIndex
from ..text._scan cimport Term

import numpy as np

cdef extern from "_dispatch.h" nogil:
    void prefetch "semkern_prefetch"(const void*)

WEIGHED = np.dtype([(name, np.float64) for name in ("coverage", "peak", "has_extra", "terms")])

cdef double REPEAT_POWER = 0.8  # a term's count is damped a little
cdef double OPENING = 15  # the first terms count double, and the bonus falls by e over this many

cdef enum:
    TABULATED = 512  # counts and ranks below this are looked up; the bonus is nothing beyond it
    AHEAD = 8  # mentions

cdef double[TABULATED] repeats = [pow(count, REPEAT_POWER) for count in range(TABULATED)]
cdef double[TABULATED] openings = [1 + exp(-rank / OPENING) for rank in range(TABULATED)]


cdef inline double emphasis(int32_t count, int64_t rank) noexcept nogil:
    """A term's weight, from its count and from how many distinct terms came before it."""
    cdef double repeated = repeats[count] if count < TABULATED else pow(count, REPEAT_POWER)
    return repeated * openings[min(rank, TABULATED - 1)]


def emphases(const int64_t[::1] indptr, const int32_t[::1] counts):
    """The `emphasis` of each count in the rows of `Scanner.count`."""
    cdef double[::1] weights = np.empty(counts.shape[0])
    cdef int64_t i, cell
    for i in range(indptr.shape[0] - 1):
        for cell in range(indptr[i], indptr[i + 1]):
            weights[cell] = emphasis(counts[cell], cell - indptr[i])
    return np.asarray(weights)


@cython.final
cdef class Reading:
    """One text's mentions and profile. The buffers are reused from text to text."""

    def __cinit__(self, Weigher weigher not None):
        cdef int64_t capacity = 0
        self.bag = Bag(weigher.scanner, False, False, 0)
        reserve(&self.profile, &capacity, weigher.lift.shape[0], sizeof(double))

    def __dealloc__(self):
        free(self.rows)
        free(self.weights)
        free(self.profile)


@cython.final
cdef class Weigher:
    """It never changes, so threads can share it. The arguments are `EvidenceScorer`'s, checked."""

    def __cinit__(self, Scanner scanner not None, cells, Strings extra not None, lift, classes):
        self.scanner, self.lift, self.classes = scanner, lift, classes
        self.indptr = cells.indptr.astype(np.int32, copy=False)
        self.indices, self.data = cells.indices, cells.data
        self.extra = TermIndex(scanner.entries, extra).table
        self.first_extra = len(cells) - len(extra)

    def weigh_mentions(self, mentions):
        """From `Mentions`: each text's shares and `Weighed`, and the weights after handing out."""
        cdef const int64_t[::1] starts = mentions.rows.indptr
        cdef const int32_t[::1] rows = np.append(mentions.rows.values, np.int32(0))  # never empty
        cdef double[::1] handed = np.append(mentions.weights, 0.0)
        cdef int64_t i, n = len(mentions.rows)
        cdef double[:, ::1] shares = np.empty((n, self.classes))
        cdef Weighed[::1] weighed = np.empty(n, WEIGHED)
        cdef Reading work = Reading(self)
        for i in range(n):
            weighed[i] = self.weigh(
                &rows[starts[i]], &handed[starts[i]], starts[i + 1] - starts[i], work.profile,
                &shares[i, 0],
            )
            weighed[i].terms = mentions.sizes[i]
        return shares.base, weighed.base, np.asarray(handed)[: starts[n]]

    cdef int weigh_text(self, Reading work, Text text, Text title, double title_weight,
                        double* shares, Weighed* weighed) except -1 nogil:
        """The same from a text's characters."""
        work.size = 0
        cdef int64_t terms = self.read(work, title, title_weight) if title.length else 0
        terms += self.read(work, text, 1)
        weighed[0] = self.weigh(work.rows, work.weights, work.size, work.profile, shares)
        weighed.terms = terms
        return 0

    cdef int64_t read(self, Reading work, Text text, double omega) except -1 nogil:
        """Add the mentions of one passage, and return the number of its terms."""
        cdef int64_t rank
        cdef int32_t row, extra
        cdef Term* term
        work.bag.fill(text)
        reserve(&work.rows, &work.rows_capacity, work.size + work.bag.size, sizeof(int32_t))
        reserve(&work.weights, &work.weights_capacity, work.size + work.bag.size, sizeof(double))
        for rank in range(work.bag.size):
            term = work.bag.terms + rank
            row = term.entry
            if row < 0:
                extra = record_of(self.extra, term.key).number
                if extra < 0:
                    continue
                row = self.first_extra + extra
            prefetch(&self.indptr[row])
            work.rows[work.size] = row
            work.weights[work.size] = omega * emphasis(term.count, rank)
            work.size += 1
        return work.bag.size

    cdef Weighed weigh(self, const int32_t* rows, double* weights, int64_t size, double* profile,
                       double* shares) noexcept nogil:
        """Write shares that sum to 1, or are all 0. `weights` become those after handing out."""
        cdef int64_t i, column
        cdef double total = 0, peak = 0
        cdef bint has_extra = False
        memset(shares, 0, self.classes * sizeof(double))
        self.sum_profile(rows, weights, size, profile)
        self.hand_out(rows, weights, size, profile, shares)
        for column in range(self.classes):
            shares[column] *= profile[column] * self.lift[column]
            total += shares[column]
            peak = max(peak, profile[column])
        for column in range(self.classes if total > 0 else 0):
            shares[column] /= total
        for i in range(size):
            has_extra |= rows[i] >= self.first_extra
        return Weighed(self.coverage(profile), peak, has_extra, 0)

    cdef void sum_profile(self, const int32_t* rows, const double* weights, int64_t size,
                          double* profile) noexcept nogil:
        cdef const int32_t* indptr = &self.indptr[0]
        cdef const int32_t* indices = &self.indices[0]
        cdef const float* data = &self.data[0]
        cdef int64_t i, cell, column
        cdef double weight
        memset(profile, 0, self.lift.shape[0] * sizeof(double))
        for i in range(size):
            cell = indptr[rows[min(i + AHEAD, size - 1)]]
            prefetch(indices + cell)
            prefetch(data + cell)
            weight = weights[i]
            for cell in range(indptr[rows[i]], indptr[rows[i] + 1]):
                profile[indices[cell]] += weight * data[cell]
        for column in range(self.lift.shape[0]):
            profile[column] *= self.lift[column]

    cdef void hand_out(self, const int32_t* rows, double* weights, int64_t size,
                       const double* profile, double* out) noexcept nogil:
        """A mention keeps its total evidence for the classes, but divides it as evidence times
        profile. The profile is a common factor, which is left to the caller."""
        cdef const int32_t* indptr = &self.indptr[0]
        cdef const int32_t* indices = &self.indices[0]
        cdef const float* data = &self.data[0]
        cdef int64_t i, cell, stop
        cdef double mass, agreement, weight
        for i in range(size):
            mass = agreement = 0
            stop = indptr[rows[i]]
            while stop < indptr[rows[i] + 1] and indices[stop] < self.classes:
                mass += data[stop]
                agreement += data[stop] * profile[indices[stop]]
                stop += 1
            weights[i] = weight = weights[i] * mass / agreement if agreement > 0 else 0
            for cell in range(indptr[rows[i]], stop):
                out[indices[cell]] += weight * data[cell]

    cdef double coverage(self, const double* profile) noexcept nogil:
        """How far the text is about the classes, and not the other topics. Cubes let the peaks of
        the profile decide, and not its many faint columns."""
        cdef int64_t column
        cdef double inside = 0, outside = 0
        for column in range(self.classes):
            inside += profile[column] * profile[column] * profile[column]
        for column in range(self.classes, self.lift.shape[0]):
            outside += profile[column] * profile[column] * profile[column]
        return inside / (inside + outside) if inside + outside > 0 else 0.5
