"""The banded L2 kernel over CSR rows: K[i, j] = sum of X[i, k] Y[j, l] g(|k - l|).

Each column has a position on a line and a window of positions that it reaches. Y's entries are
split by position, according to how many of X's rows reach it:

* Head: the positions that many rows reach. PANEL rows of X are smoothed into a dense panel, a row
  of PANEL doubles for each head position. A document of Y then sums its head terms' panel rows in
  vector registers, which gives PANEL cells of K at once.
* Tail: the rest. They are indexed by position, so a window's entries are one contiguous run, and
  are scattered into a row of scratch cells. Nothing is smoothed beforehand.

Y is cut into bands, each with its own index, so the scratch row stays in L1. A tile is one panel
by one band. Head and tail meet in groups of GROUP documents, which are written once, with their
mirror image if K is symmetric. Rows need not be sorted, and may repeat a column.
"""

cimport cython
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from .core._rows cimport Rows

import numpy as np

cdef extern from "_dispatch.h" nogil:
    """
    SEMKERN_VARIANTS(semkern_scatter)
    SEMKERN_VARIANTS(semkern_sum_tile)
    """
    ctypedef void (*semkern_loop)(void*) noexcept nogil
    const semkern_loop* scatter_variants "semkern_scatter_variants"
    const semkern_loop* sum_tile_variants "semkern_sum_tile_variants"
    void prefetch "semkern_prefetch"(const void*)

cpdef enum:
    PANEL = 32
    GROUP = 8


cdef struct Window:
    int32_t at, start, stop


@cython.final
cdef class Line:
    """Where the columns lie, and the weights g(0), g(1), ...

    `places` has a row for each column: its position, and the start and stop of its unbroken
    stretch. Without it the columns are in order, with no breaks.
    """

    cdef const int32_t[:, ::1] places
    cdef const double[::1] weights
    cdef const double* g  # g[d] for -reach <= d <= reach
    cdef int32_t size, reach
    cdef bint ordered

    def __cinit__(self, int32_t size, weights, places):
        self.size, self.reach, self.places = size, len(weights) - 1, places
        self.ordered = places is not None
        self.weights = np.concatenate([weights[:0:-1], weights])
        self.g = &self.weights[self.reach]

    cdef inline int32_t position(self, int32_t column) noexcept nogil:
        return self.places[column, 0] if self.ordered else column

    cdef inline Window window(self, int32_t column) noexcept nogil:
        cdef Window window
        window.at = self.position(column)
        window.start = max(window.at - self.reach, self.places[column, 1] if self.ordered else 0)
        window.stop = min(
            window.at + self.reach + 1, self.places[column, 2] if self.ordered else self.size
        )
        return window


cdef inline void smooth(Line line, Rows X, int64_t i, double* values, bint erase) noexcept nogil:
    cdef int64_t e, k
    cdef Window window
    cdef double x
    for e in range(X.indptr[i], X.indptr[i + 1]):
        window, x = line.window(X.indices[e]), X.data[e] * X.scale[i]
        for k in range(window.start, window.stop):
            values[k] = 0 if erase else values[k] + x * line.g[k - window.at]


def fill_directly(Line line, Rows X, Rows Y, int64_t start, int64_t stop, double[:, :] out,
                  bint paired):
    """Rows start to stop of X against all of Y, or against the same row of Y, with no index."""
    cdef double[::1] values = np.zeros(line.size + 1)
    cdef int64_t i, j, e, end
    cdef double even, odd
    with nogil:
        for i in range(start, stop):
            smooth(line, X, i, &values[0], False)
            for j in range(i if paired else 0, i + 1 if paired else Y.n):
                e, end, even, odd = Y.indptr[j], Y.indptr[j + 1], 0, 0
                while e + 1 < end:
                    even += Y.data[e] * values[line.position(Y.indices[e])]
                    odd += Y.data[e + 1] * values[line.position(Y.indices[e + 1])]
                    e += 2
                if e < end:
                    even += Y.data[e] * values[line.position(Y.indices[e])]
                out[i, 0 if paired else j] = (even + odd) * Y.scale[j]
            smooth(line, X, i, &values[0], True)


cdef struct Rank:
    int32_t head, tail  # how many positions of each kind come before this one


@cython.final
cdef class Split:
    """Which positions are head, tail, or reached by no row of X and so left out."""

    cdef int32_t[:, ::1] memory
    cdef Rank* ranks
    cdef int32_t[::1] head_positions
    cdef int32_t heads, tails

    def __cinit__(self, Line line, Rows X, double share, int64_t most):
        """A position is head if `share` of X's rows reach it; the `most` busiest at most."""
        self.memory = np.zeros((line.size + 1, 2), np.int32)
        self.ranks = <Rank*>&self.memory[0, 0]
        cdef Rank* ranks = self.ranks
        cdef int64_t e, k, step = 1 + X.n // 1024  # a sample serves for many rows
        cdef int32_t reached = 0, heads = 0, tails = 0
        cdef int32_t least = <int32_t>(share * max(X.n // step, <int64_t>PANEL))
        cdef Window window
        for k in range(0, X.n, step):
            for e in range(X.indptr[k], X.indptr[k + 1]):
                window = line.window(X.indices[e])
                ranks[window.start].head += 1
                ranks[window.stop].head -= 1
        for k in range(line.size):
            reached += ranks[k].head
            ranks[k].head = reached
            heads += reached > least
        if heads > most:
            least = np.partition(self.memory[:line.size, 0], -most - 1)[line.size - most - 1]
        self.head_positions = np.empty(heads + 1, np.int32)
        heads = 0
        for k in range(line.size + 1):
            reached, ranks[k] = ranks[k].head, Rank(heads, tails)
            self.head_positions[heads] = k
            heads += reached > least
            tails += (reached <= least) & ((reached != 0) | (step > 1))
        self.heads, self.tails = ranks[line.size].head, ranks[line.size].tail


cdef packed struct Posting:
    double value
    uint16_t row, at  # the position's low bits, which are enough to tell how far apart two are


cdef struct Unsorted:
    Posting posting
    int32_t rank


@cython.final
cdef class Band:
    """Rows start to stop of Y, at most 65,536: head entries by row, tail entries by position."""

    cdef int64_t start, stop
    cdef int64_t[::1] head_ends
    cdef int32_t[::1] head_offsets  # into the panel
    cdef double[::1] head_values
    cdef uint32_t[::1] tail_starts
    cdef uint8_t[:, ::1] postings

    def __cinit__(self, Line line, Split split, Rows Y, int64_t start, int64_t stop):
        cdef int64_t j, e, heads = 0, tails = 0, entries = Y.indptr[stop] - Y.indptr[start]
        if entries >> 32:
            raise ValueError("too many entries in one band of Y")
        self.start, self.stop = start, stop
        self.head_ends = np.zeros(stop - start + 1, np.int64)
        self.head_offsets = np.empty(entries + 1, np.int32)  # pages never written cost nothing
        self.head_values = np.empty(entries + 1)
        self.tail_starts = np.zeros(split.tails + 2, np.uint32)
        cdef uint8_t[:, ::1] memory = np.empty((entries + 1, sizeof(Unsorted)), np.uint8)
        cdef Unsorted* tail = <Unsorted*>&memory[0, 0]
        cdef uint32_t* starts = &self.tail_starts[0]
        cdef int32_t* offsets = &self.head_offsets[0]
        cdef double* values = &self.head_values[0]
        cdef const int32_t* columns = &Y.indices[0] if entries else NULL
        cdef const double* data = &Y.data[0] if entries else NULL
        cdef const int32_t* places = &line.places[0, 0] if line.ordered and entries else NULL
        cdef const Rank* ranks = split.ranks
        cdef Rank here, following
        cdef bint has_tail = split.tails
        cdef int32_t k
        cdef double scale
        with nogil:
            # Without branches: every entry is written to both parts, and kept where it belongs.
            for j in range(start, stop):
                scale = Y.scale[j]
                for e in range(Y.indptr[j], Y.indptr[j + 1]):
                    k = places[3 * <int64_t>columns[e]] if places else columns[e]
                    here, following = ranks[k], ranks[k + 1]
                    offsets[heads], values[heads] = here.head * PANEL, data[e] * scale
                    heads += following.head - here.head
                    if has_tail:
                        tail[tails].posting.value, tail[tails].rank = data[e] * scale, here.tail
                        tail[tails].posting.row, tail[tails].posting.at = j - start, k
                        tails += following.tail - here.tail
                self.head_ends[j - start + 1] = heads
        self.postings = np.empty((tails + 1, sizeof(Posting)), np.uint8)
        cdef Posting* postings = <Posting*>&self.postings[0, 0]
        with nogil:
            # Counted two places ahead, and filled one ahead, the starts end up in their places.
            for e in range(tails):
                starts[tail[e].rank + 2] += 1
            for k in range(split.tails):
                starts[k + 2] += starts[k + 1]
            for e in range(tails):
                postings[starts[tail[e].rank + 1]] = tail[e].posting
                starts[tail[e].rank + 1] += 1


cdef struct Query:  # an entry of X, and the tail ranks in its window
    double value
    int32_t at, start, stop


cdef struct Tile:
    const double* panel
    const int64_t* ends
    const int32_t* offsets
    const double* values
    const Query* queries
    const int64_t* query_ends
    const uint32_t* starts
    const Posting* postings
    const double* g
    double* scattered
    double* out
    double* mirror
    int64_t rows, columns, scattered_stride, stride


cdef inline void scatter "semkern_scatter"(void* job) noexcept nogil:
    """The tail's products, into the scratch rows."""
    cdef Tile tile = (<Tile*>job)[0]
    cdef const Query* queries = tile.queries
    cdef const Posting* posting
    cdef const Posting* end
    cdef double* row
    cdef double x
    cdef int64_t i, q, k, at, count = tile.query_ends[tile.rows]
    for i in range(tile.rows):
        row = tile.scattered + i * tile.scattered_stride
        memset(row, 0, tile.scattered_stride * sizeof(double))  # which also brings it into L1
        for q in range(tile.query_ends[i], tile.query_ends[i + 1]):
            if q + 12 < count:
                prefetch(tile.starts + queries[q + 12].start)
                posting = tile.postings + tile.starts[queries[q + 4].start]
                end = tile.postings + tile.starts[queries[q + 4].stop]
                for k in range(12):
                    prefetch(<void*>min(<size_t>posting + 64 * k, <size_t>end))
            x, at = queries[q].value, queries[q].at
            posting = tile.postings + tile.starts[queries[q].start]
            end = tile.postings + tile.starts[queries[q].stop]
            while posting < end:
                row[posting.row] += x * tile.g[<int16_t>(posting.at - at)] * posting.value
                posting += 1


cdef inline void sum_tile "semkern_sum_tile"(void* job) noexcept nogil:
    """Add the head's products to the scattered tail, and write the cells."""
    cdef Tile tile = (<Tile*>job)[0]
    cdef double sums[PANEL]
    cdef double cells[GROUP][PANEL]
    cdef double turned[PANEL][GROUP]
    cdef const double* row
    cdef double* out
    cdef double y
    cdef int64_t i, j, e, first = 0, group
    memset(cells, 0, sizeof(cells))
    while first < tile.columns:
        group = min(<int64_t>GROUP, tile.columns - first)
        for j in range(group):
            # The output is far from any cache, so ask for it, and the scratch, a group ahead.
            for i in range(PANEL // GROUP):
                e = j * (PANEL // GROUP) + i
                prefetch(tile.out + e * tile.stride + first + 2 * GROUP)
                prefetch(tile.scattered + e * tile.scattered_stride + first + GROUP)
            if tile.mirror:
                for i in range(PANEL // GROUP + 1):
                    prefetch(tile.mirror + (first + j + GROUP) * tile.stride + i * GROUP)
            for i in range(PANEL):
                sums[i] = 0
            for e in range(tile.ends[first + j], tile.ends[first + j + 1]):
                row, y = tile.panel + tile.offsets[e], tile.values[e]
                for i in range(PANEL):
                    sums[i] += y * row[i]
            for i in range(PANEL):
                cells[j][i] = sums[i]
        # Loops of a fixed length become vector shuffles. Spare cells are turned, but not written.
        for i in range(PANEL):
            for j in range(GROUP):
                turned[i][j] = cells[j][i]
        for i in range(tile.rows):
            row = tile.scattered + i * tile.scattered_stride + first
            out = tile.out + i * tile.stride + first
            for j in range(GROUP):
                turned[i][j] += row[j]
            if group == GROUP:  # the same copy, at a length that the compiler knows
                for j in range(GROUP):
                    out[j] = turned[i][j]
            else:
                for j in range(group):
                    out[j] = turned[i][j]
        if tile.mirror:
            for i in range(PANEL):
                for j in range(GROUP):
                    cells[j][i] = turned[i][j]
            for j in range(group):
                out = tile.mirror + (first + j) * tile.stride
                for i in range(tile.rows):
                    out[i] = cells[j][i]
        first += GROUP


cdef void load_panel(Line line, Split split, Rows X, int64_t start, int64_t stop, double* panel,
                     Query* queries, int64_t* ends) noexcept nogil:
    """Smooth rows of X into the panel, and list their entries that reach the tail."""
    cdef int64_t i, e, h, count = 0
    cdef Window window
    cdef Rank low, high
    cdef double x
    memset(panel, 0, split.heads * PANEL * sizeof(double))
    for i in range(start, stop):
        for e in range(X.indptr[i], X.indptr[i + 1]):
            window, x = line.window(X.indices[e]), X.data[e] * X.scale[i]
            low, high = split.ranks[window.start], split.ranks[window.stop]
            for h in range(low.head, high.head):
                panel[h * PANEL + i - start] += x * line.g[split.head_positions[h] - window.at]
            queries[count] = Query(x, window.at, low.tail, high.tail)
            count += low.tail < high.tail
        ends[i - start + 1] = count


def fill_tiles(Line line, Split split, list bands, Rows X, int64_t start, int64_t stop,
               double[:, :] out, bint mirror, int variant):
    """Write rows start to stop of K into `out`, whose rows must be contiguous.

    Without `mirror`, `out` holds just those rows. With it, `out` is the whole symmetric K, and the
    rows are filled up to the diagonal, along with their mirror image.
    """
    cdef Band band = bands[0]
    cdef Tile tile
    cdef int64_t i, j, last, first = start, longest = 0
    for i in range(start, stop):
        longest = max(longest, X.indptr[min(i + PANEL, stop)] - X.indptr[i])
    tile.scattered_stride = (band.stop - band.start) // 16 * 16 + 24  # never a cache's own period
    cdef double[::1] scattered = np.empty(min(stop - start, PANEL) * tile.scattered_stride)
    cdef double[::1] memory = np.empty(split.heads * PANEL + 8)
    cdef double[:, ::1] listed = np.empty((longest + 1, sizeof(Query) // 8))
    cdef double* panel = &memory[(0 - <uint64_t>&memory[0]) % 64 // 8]
    cdef Query* queries = <Query*>&listed[0, 0]
    cdef int64_t query_ends[PANEL + 1]
    query_ends[0] = 0
    tile.panel, tile.scattered, tile.stride = panel, &scattered[0], out.strides[0] // 8
    tile.queries, tile.query_ends, tile.g = queries, query_ends, line.g
    while first < stop:
        last = min(first + PANEL, stop)
        with nogil:
            load_panel(line, split, X, first, last, panel, queries, query_ends)
        for band in bands:
            tile.rows = last - first
            tile.columns = (min(band.stop, last) if mirror else band.stop) - band.start
            if tile.columns <= 0:
                break
            tile.ends, tile.offsets = &band.head_ends[0], &band.head_offsets[0]
            tile.values = &band.head_values[0]
            tile.starts, tile.postings = &band.tail_starts[0], <Posting*>&band.postings[0, 0]
            tile.out = &out[first if mirror else first - start, band.start]
            tile.mirror = &out[band.start, first] if mirror else NULL
            with nogil:
                scatter_variants[variant](&tile)
                sum_tile_variants[variant](&tile)
        if mirror:  # both halves of the diagonal square were computed: make them one to the bit
            for i in range(first, last):
                for j in range(first, i):
                    out[j, i] = out[i, j]
        first = last
