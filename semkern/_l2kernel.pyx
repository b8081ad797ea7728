"""The banded L2 kernel over CSR rows: K[i, j] = sum of X[i, k] Y[j, l] G[k, l].

Each column has a position on a line and a window of positions that it overlaps. Y's entries are
split by position, according to how many of X's rows reach it:

* Tail: the positions that few rows reach. Each has a list of postings, the rows of Y that hold it.
  An entry of X scatters the postings in its window straight into its row of K.
* Head: the rest. Rows of X are smoothed into a dense panel, PANEL_BYTES for each head position. A
  row of Y then sums its head terms' panel rows in vector registers, which gives a column of cells
  at once. A cache line's worth of columns is turned and added to K, with its mirror image if K is
  symmetric. Texts that share few terms have no head, and cost little more than K's memory.

A blend's dense rows join the head: l2/_products.pyx adds their products to the same columns.

Y is cut into shards, each with its own index, so that a row of cells stays in cache. A tile is one
panel by one shard. Rows need not be sorted, and may repeat a column. Cells, panels and the index
are float32 or float64; the loops are compiled for each, and for each instruction set.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from .core._rows cimport Rows
from .l2._best cimport Best, real
from .l2._products cimport Products

import numpy as np

cdef extern from "_dispatch.h" nogil:
    """
    SEMKERN_VARIANTS(semkern_scatter)
    SEMKERN_VARIANTS(semkern_add_head)
    """
    ctypedef void (*semkern_loop)(void*) noexcept nogil
    const semkern_loop* scatter_variants "semkern_scatter_variants"
    const semkern_loop* add_head_variants "semkern_add_head_variants"
    void prefetch "semkern_prefetch"(const void*)

cpdef enum:
    PANEL_BYTES = 256  # eight AVX2 registers, which leaves room for the operands

cpdef enum Contents:  # what a matrix holds before the kernel is written into it
    JUNK
    FRESH_ZEROS  # in pages that may never have been touched
    ADDENDS  # which the kernel is added to

cdef enum:
    CACHE_LINE = 64
    PAGE_CELLS = 512  # at least
    MOST_LANES = 64  # a panel's rows, in float32
    MOST_GROUP = 16  # a cache line's cells, in float32
    AHEAD = 2  # postings are prefetched this many entries of X before they are needed
    FAR_AHEAD = 8  # and where to find them, this many
    PREFETCHED = 64  # postings; more were no faster
    SMALL_SHARD = 1 << 20  # entries; a larger one gets huge pages, whose faults cost little
    SAMPLE = 1024  # rows that tell how often a position is reached
    REVISIT = 8  # going back to one cell takes as long as scanning this many


cdef struct TermWindow:
    int32_t at, start, stop
    const double* overlaps  # by the distance from `at`, which is negative to its left


@cython.final
cdef class Line:
    """Where the columns lie, and how much each position overlaps those around it.

    `overlaps` has a row for each position, centred on it, or one row for all. `places` has a row
    for each column: its position, and the start and stop of its unbroken stretch. Without it the
    columns are in order, with no breaks.
    """

    cdef const int32_t[:, ::1] places
    cdef const double[:, ::1] overlaps
    cdef readonly int32_t size, reach
    cdef bint ordered, even

    def __cinit__(self, int32_t size, overlaps, places):
        self.size, self.overlaps, self.places = size, overlaps, places
        self.reach, self.even = overlaps.shape[1] // 2, len(overlaps) == 1
        self.ordered = places is not None

    cdef inline int32_t position(self, int32_t column) noexcept nogil:
        return self.places[column, 0] if self.ordered else column

    cdef inline TermWindow window(self, int32_t column) noexcept nogil:
        cdef TermWindow window
        window.at = self.position(column)
        window.start = max(window.at - self.reach, self.places[column, 1] if self.ordered else 0)
        window.stop = min(
            window.at + self.reach + 1, self.places[column, 2] if self.ordered else self.size
        )
        window.overlaps = &self.overlaps[0 if self.even else window.at, self.reach]
        return window


cdef inline void smooth(Line line, Rows X, int64_t i, double* values, bint erase) noexcept nogil:
    cdef int64_t e, k
    cdef TermWindow window
    cdef double x
    for e in range(X.indptr[i], X.indptr[i + 1]):
        window, x = line.window(X.indices[e]), X.data[e] * X.scale[i]
        for k in range(window.start, window.stop):
            values[k] = 0 if erase else values[k] + x * window.overlaps[k - window.at]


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
    """Which positions are head, tail, or reached by no row of X and so left out.

    A position is head if `share` of X's rows reach it; the `most` busiest at most. None is, if a
    cell takes under `products` products on average. `for_any_rows` leaves no position out.
    """

    cdef int32_t[:, ::1] memory
    cdef Rank* ranks
    cdef int32_t[::1] head_positions, tail_positions
    cdef readonly int32_t heads
    cdef int32_t tails

    def __cinit__(self, Line line, Rows X, Rows Y, double share, int64_t most, double products,
                  bint for_any_rows):
        self.memory = np.zeros((line.size + 1, 2), np.int32)
        self.ranks = <Rank*>&self.memory[0, 0]
        cdef Rank* ranks = self.ranks
        cdef int64_t e, k, met = 0, step = 1 + X.n // SAMPLE, y_step = 1 + 4 * Y.n // SAMPLE
        cdef int32_t reached = 0, heads = 0, tails = 0
        cdef int32_t least = <int32_t>(share * (X.n // step))
        cdef bint keep_all = for_any_rows or step > 1
        cdef TermWindow window
        # Until the last loop, `head` counts the rows that reach a position.
        for k in range(0, X.n, step):
            for e in range(X.indptr[k], X.indptr[k + 1]):
                window = line.window(X.indices[e])
                ranks[window.start].head += 1
                ranks[window.stop].head -= 1
        for k in range(line.size):
            reached += ranks[k].head
            ranks[k].head = reached
            heads += reached > least
        for k in range(0, Y.n, y_step):  # `met` is the products between the two samples
            for e in range(Y.indptr[k], Y.indptr[k + 1]):
                met += ranks[line.position(Y.indices[e])].head
        if <double>met * step * y_step < products * X.n * Y.n:
            least, heads = 0x7FFFFFFF, 0
        elif heads > most:
            counts = np.asarray(self.memory[:line.size, 0])
            least = np.partition(counts[counts > least], -most - 1)[heads - most - 1]
        self.head_positions = np.empty(heads + 1, np.int32)
        self.tail_positions = np.empty(line.size + 1, np.int32)
        heads = 0
        for k in range(line.size + 1):
            reached, ranks[k] = ranks[k].head, Rank(heads, tails)
            self.head_positions[heads] = self.tail_positions[tails] = k
            heads += reached > least
            tails += (reached <= least) & ((reached != 0) | keep_all)
        self.heads, self.tails = ranks[line.size].head, ranks[line.size].tail


cdef char* allocate(list owner, int64_t size) except NULL:
    """Memory that starts on a cache line, and lasts as long as `owner`."""
    cdef char[::1] memory = np.empty(size + CACHE_LINE, np.int8)
    owner.append(memory)
    return &memory[(0 - <size_t>&memory[0]) % CACHE_LINE]


cdef struct Entries:  # a shard of Y; the values are float32 or float64
    int64_t first, rows
    int64_t* head_ends  # by row, each padded to an even length
    uint16_t* head_ranks
    void* head_values
    uint32_t* tail_starts  # by rank
    uint16_t* tail_rows
    void* tail_values


cdef struct Posting:
    double value
    uint64_t place  # its rank and, in the low 16 bits, its row


@cython.final
cdef class Shard:
    """Rows start to stop of Y, at most 65,536: head entries by row, tail entries by position."""

    cdef Entries entries
    cdef list memory

    def __cinit__(self, Line line, Split split, Rows Y, int64_t start, int64_t stop, bint single):
        cdef int64_t count = Y.indptr[stop] - Y.indptr[start], rows = stop - start
        if count >> 32:
            raise ValueError("too many entries in one shard of Y")
        # One block holds the arrays, and a small shard's scratch too. Given several, malloc hands
        # them back to the system after each call, and faulting them in again takes a third of it.
        # The tail's values and rows follow the head's values and ranks, in the same two arrays.
        cdef int64_t slots = count + rows + 1, starts = split.tails + 2
        cdef int64_t spare = count + 1 if count < SMALL_SHARD else 0
        cdef int64_t size = spare * sizeof(Posting) + slots * (8 + 2) + (rows + 1) * 8 + starts * 4
        self.memory, scratch = [], []
        cdef Posting* tail = <Posting*>allocate(self.memory, size)
        self.entries.first, self.entries.rows = start, rows
        self.entries.head_values = tail + spare
        self.entries.head_ends = <int64_t*>self.entries.head_values + slots
        self.entries.tail_starts = <uint32_t*>(self.entries.head_ends + rows + 1)
        self.entries.head_ranks = <uint16_t*>(self.entries.tail_starts + starts)
        if not spare:
            tail = <Posting*>allocate(scratch, (count + 1) * sizeof(Posting))
        with nogil:
            if single:
                index_rows(&self.entries, line, split, Y, tail, <float*>self.entries.head_values)
            else:
                index_rows(&self.entries, line, split, Y, tail, <double*>self.entries.head_values)


cdef void index_rows(Entries* entries, Line line, Split split, Rows Y, Posting* tail,
                     real* values) noexcept nogil:
    """Divide the entries between head and tail. Each is written to both, to save a branch."""
    cdef const int32_t* columns = &Y.indices[0] if Y.indptr[Y.n] else NULL
    cdef const double* data = &Y.data[0] if columns else NULL
    cdef const int32_t* places = &line.places[0, 0] if line.ordered and columns else NULL
    cdef const Rank* ranks = split.ranks
    cdef uint16_t* head_ranks = entries.head_ranks
    cdef int64_t j, e, k, heads = 0, tails = 0
    cdef Rank here, following
    cdef double scale, value
    entries.head_ends[0] = 0
    if not split.heads:
        memset(entries.head_ends, 0, (entries.rows + 1) * sizeof(int64_t))
        tails = list_tail(entries, Y, places, ranks, tail)
    for j in range(entries.rows if split.heads else 0):
        scale = Y.scale[entries.first + j]
        for e in range(Y.indptr[entries.first + j], Y.indptr[entries.first + j + 1]):
            k = places[3 * <int64_t>columns[e]] if places else columns[e]
            here, following, value = ranks[k], ranks[k + 1], data[e] * scale
            head_ranks[heads], values[heads] = here.head, <real>value
            heads += following.head - here.head
            tail[tails].value, tail[tails].place = value, <uint64_t>here.tail << 16 | j
            tails += following.tail - here.tail
        head_ranks[heads], values[heads] = 0, 0
        heads += heads & 1
        entries.head_ends[j + 1] = heads
    entries.tail_rows, entries.tail_values = head_ranks + heads, values + heads
    sort_tail(tail, tails, entries.tail_starts, split.tails, head_ranks + heads, values + heads)


cdef int64_t list_tail(const Entries* entries, Rows Y, const int32_t* places, const Rank* ranks,
                       Posting* tail) noexcept nogil:
    """The same with no head. Rows are then short, and a loop for each would end unforeseen. So one
    loop takes all the entries, and finds a row's number marked at its first."""
    cdef const int64_t* indptr = &Y.indptr[entries.first]
    cdef int64_t e, k, j, count = indptr[entries.rows] - indptr[0], tails = 0
    if not count:
        return 0
    cdef const int32_t* columns = &Y.indices[indptr[0]]
    cdef const double* data = &Y.data[indptr[0]]
    cdef const double* scales = &Y.scale[entries.first]
    cdef uint16_t* marks = entries.head_ranks  # which is free until the postings are sorted
    memset(marks, 0, count * sizeof(uint16_t))
    for j in range(entries.rows):
        marks[indptr[j] - indptr[0]] = j
    j = 0
    for e in range(count):
        j, k = max(j, marks[e]), places[3 * <int64_t>columns[e]] if places else columns[e]
        tail[tails] = Posting(data[e] * scales[j], <uint64_t>ranks[k].tail << 16 | j)
        tails += ranks[k + 1].tail - ranks[k].tail
    return tails


cdef void sort_tail(const Posting* tail, int64_t count, uint32_t* starts, int64_t ranks,
                    uint16_t* rows, real* values) noexcept nogil:
    """A counting sort, which leaves each position's postings in the order of their rows."""
    cdef int64_t e, rank, slot
    # Counted two places ahead, and filled one ahead, the starts end up in their places.
    memset(starts, 0, (ranks + 2) * 4)
    for e in range(count):
        starts[(tail[e].place >> 16) + 2] += 1
    for rank in range(ranks):
        starts[rank + 2] += starts[rank + 1]
    for e in range(count):
        rank = tail[e].place >> 16
        slot = starts[rank + 1]
        starts[rank + 1] = slot + 1
        rows[slot], values[slot] = <uint16_t>tail[e].place, <real>tail[e].value


cdef struct Query:  # an entry of X, and the ranks at the two ends of its window
    double value
    const double* overlaps
    int32_t at
    Rank low, high


cdef struct Tile:
    Entries shard
    void* panel
    const Query* queries
    const int64_t* query_ends
    const int32_t* head_positions
    const int32_t* tail_positions
    void* out
    void* mirror
    void* products  # or NULL
    int64_t rows, columns, stride, heads
    int64_t mirrored  # how many of the columns are written to `mirror` too
    double ceiling
    Contents contents
    bint single
    bint has_panel  # there is a head, or there are dense rows


cdef inline void clip(real* cells, int64_t count, double ceiling) noexcept nogil:
    cdef int64_t j
    cdef real most = <real>ceiling
    for j in range(count if ceiling < INFINITY else 0):
        cells[j] = max(min(cells[j], most), -most)


cdef inline void scatter_query(const Tile* tile, Query query, real* cells) noexcept nogil:
    """x y is formed first, so that K[i, j] and K[j, i] are sums of the very same numbers."""
    cdef const uint16_t* rows = tile.shard.tail_rows
    cdef const real* values = <real*>tile.shard.tail_values
    cdef int64_t rank, j, e, end, columns = tile.columns
    cdef real overlap, x = <real>query.value
    for rank in range(query.low.tail, query.high.tail):
        overlap = <real>query.overlaps[tile.tail_positions[rank] - query.at]
        e, end = tile.shard.tail_starts[rank], tile.shard.tail_starts[rank + 1]
        while e + 4 <= end and rows[e + 3] < columns:
            for j in range(4):
                cells[rows[e + j]] += x * values[e + j] * overlap
            e += 4
        while e < end and rows[e] < columns:
            cells[rows[e]] += x * values[e] * overlap
            e += 1


cdef inline void prefetch_window(const Tile* tile, Query query) noexcept nogil:
    prefetch(tile.shard.tail_starts + query.low.tail)
    prefetch(tile.tail_positions + query.low.tail)
    prefetch(query.overlaps)


cdef inline void prefetch_postings(const Tile* tile, Query query, real* values) noexcept nogil:
    """Ask for the first of them; the hardware follows a longer run by itself."""
    cdef int64_t line, first = tile.shard.tail_starts[query.low.tail]
    for line in range(<int64_t>(PREFETCHED * sizeof(uint16_t) // CACHE_LINE)):
        prefetch(<char*>(tile.shard.tail_rows + first) + line * CACHE_LINE)
    for line in range(<int64_t>(PREFETCHED * sizeof(real) // CACHE_LINE)):
        prefetch(<char*>(values + first) + line * CACHE_LINE)


cdef inline void scatter_rows(const Tile* tile, real* out) noexcept nogil:
    """Write the tail's products."""
    cdef const Query* queries = tile.queries
    cdef int64_t i, j, q, columns = tile.columns, count = tile.query_ends[tile.rows]
    cdef real* cells
    for i in range(tile.rows):
        cells = out + i * tile.stride
        if tile.contents == FRESH_ZEROS:  # a page that is read before it is written faults twice
            for j in range(columns // PAGE_CELLS + 2):
                cells[min(j * PAGE_CELLS, columns - 1)] = 0
        elif tile.contents == JUNK:
            memset(cells, 0, columns * sizeof(real))
        for q in range(tile.query_ends[i], tile.query_ends[i + 1]):
            if q + FAR_AHEAD < count:
                prefetch_window(tile, queries[q + FAR_AHEAD])
                prefetch_postings(tile, queries[q + AHEAD], <real*>tile.shard.tail_values)
            scatter_query(tile, queries[q], cells)
        if not tile.has_panel:
            clip(cells, columns, tile.ceiling)


cdef inline void scatter "semkern_scatter"(void* job) noexcept nogil:
    cdef Tile tile = (<Tile*>job)[0]
    if tile.single:
        scatter_rows(&tile, <float*>tile.out)
    else:
        scatter_rows(&tile, <double*>tile.out)


cdef inline void fill_panel(const Tile* tile, real* panel, int64_t lanes) noexcept nogil:
    """Smooth the tile's rows of X over the head."""
    cdef int64_t i, q, rank
    cdef Query query
    memset(panel, 0, tile.heads * lanes * sizeof(real))
    for i in range(tile.rows):
        for q in range(tile.query_ends[i], tile.query_ends[i + 1]):
            query = tile.queries[q]
            for rank in range(query.low.head, query.high.head):
                panel[rank * lanes + i] += (
                    query.value * query.overlaps[tile.head_positions[rank] - query.at]
                )


cdef inline void sum_column(const Tile* tile, int64_t j, real* column,
                            int64_t lanes) noexcept nogil:
    """The panel's rows against row j of the shard. Two entries a step halve the chain of sums."""
    cdef int64_t i, e = tile.shard.head_ends[j], end = tile.shard.head_ends[j + 1]
    cdef const uint16_t* ranks = tile.shard.head_ranks
    cdef const real* values = <real*>tile.shard.head_values
    cdef const real* panel = <real*>tile.panel
    cdef const real* even
    cdef const real* odd
    cdef real sums[MOST_LANES]
    for i in range(lanes):
        sums[i] = 0
    while e < end:
        even, odd = panel + ranks[e] * lanes, panel + ranks[e + 1] * lanes
        for i in range(lanes):
            sums[i] += values[e] * even[i] + values[e + 1] * odd[i]
        e += 2
    for i in range(lanes):
        column[i] = sums[i]


cdef inline void add_head_rows(const Tile* tile, real* out, real* mirror) noexcept nogil:
    """A few rows get a narrower panel. Each width is compiled as a constant."""
    cdef int64_t lanes = PANEL_BYTES // sizeof(real)
    if tile.rows > lanes // 2 or tile.products:
        add_panel(tile, out, mirror, lanes)
    elif tile.rows > lanes // 4:
        add_panel(tile, out, mirror, lanes // 2)
    else:
        add_panel(tile, out, mirror, lanes // 4)


cdef inline void add_panel(const Tile* tile, real* out, real* mirror, int64_t lanes) noexcept nogil:
    """Add the head's products to the cells, a group of columns at a time."""
    cdef int64_t group = CACHE_LINE // sizeof(real)
    cdef real by_column[MOST_GROUP * MOST_LANES]
    cdef real by_row[MOST_LANES * MOST_GROUP]
    cdef int64_t i, j, count, first = 0
    fill_panel(tile, <real*>tile.panel, lanes)
    memset(by_column, 0, sizeof(by_column))
    while first < tile.columns:
        count = min(group, tile.columns - first)
        for j in range(count):
            # The cells are far from any cache, so ask for them while the sums are under way.
            for i in range(lanes // group):
                prefetch(out + (j * (lanes // group) + i) * tile.stride + first + 2 * group)
            if first < tile.mirrored:
                for i in range(lanes // group + 1):
                    prefetch(mirror + (first + j + group) * tile.stride + i * group)
            sum_column(tile, first + j, by_column + j * lanes, lanes)
        if real is double and tile.products:
            (<Products>tile.products).add_columns(
                tile.shard.first + first, count, <double*>by_column
            )
        # Loops of a fixed length become vector shuffles. Spare cells are turned, but not written.
        for i in range(lanes):
            for j in range(group):
                by_row[i * group + j] = by_column[j * lanes + i]
        if count == group:  # the same sums, at a length that the compiler knows
            add_lines(tile, out + first, by_row, group)
        else:
            add_lines(tile, out + first, by_row, count)
        if first < tile.mirrored:
            for i in range(lanes):
                for j in range(group):
                    by_column[j * lanes + i] = by_row[i * group + j]
            for j in range(min(count, tile.mirrored - first)):
                for i in range(tile.rows):
                    mirror[(first + j) * tile.stride + i] = by_column[j * lanes + i]
        first += group


cdef inline void add_lines(const Tile* tile, real* cells, real* sums,
                           int64_t count) noexcept nogil:
    """Add `count` cells of each row to the line of `sums` for that row; leave the total in both."""
    cdef int64_t i, j, rows = tile.rows, stride = tile.stride, group = CACHE_LINE // sizeof(real)
    for i in range(rows):
        for j in range(count):
            sums[i * group + j] += cells[i * stride + j]
    clip(sums, rows * group, tile.ceiling)
    for i in range(rows):
        for j in range(count):
            cells[i * stride + j] = sums[i * group + j]


cdef inline void add_head "semkern_add_head"(void* job) noexcept nogil:
    cdef Tile tile = (<Tile*>job)[0]
    if tile.single:
        add_head_rows(&tile, <float*>tile.out, <float*>tile.mirror)
    else:
        add_head_rows(&tile, <double*>tile.out, <double*>tile.mirror)


@cython.final
cdef class Tiles:
    """One thread's working memory for rows start to stop of X, against the indexed shards of Y."""

    cdef Line line
    cdef Split split
    cdef Rows X
    cdef list memory
    cdef Entries* shards
    cdef Query* queries
    cdef int64_t query_ends[MOST_LANES + 1]
    cdef int64_t start, stop, shard_count, item, lanes
    cdef int variant
    cdef Tile tile

    def __cinit__(self, Line line, Split split, list shards, Rows X, int64_t start, int64_t stop,
                  bint single, int variant, Products products):
        if single and products is not None:
            raise ValueError("dense rows need cells of float64")
        self.line, self.split, self.X, self.memory = line, split, X, [shards, products]
        self.start, self.stop, self.shard_count, self.variant = start, stop, len(shards), variant
        self.item = 4 if single else 8
        self.lanes = PANEL_BYTES // self.item
        cdef int64_t i, longest = 0
        for i in range(start, stop):
            longest = max(longest, X.indptr[min(i + self.lanes, stop)] - X.indptr[i])
        self.queries = <Query*>allocate(self.memory, (longest + 1) * sizeof(Query))
        self.tile.panel = allocate(self.memory, <int64_t>split.heads * PANEL_BYTES)
        self.shards = <Entries*>allocate(self.memory, len(shards) * sizeof(Entries))
        for i in range(len(shards)):
            self.shards[i] = (<Shard?>shards[i]).entries
        self.tile.queries, self.tile.query_ends = self.queries, self.query_ends
        self.tile.head_positions = &split.head_positions[0]
        self.tile.tail_positions = &split.tail_positions[0]
        self.tile.single, self.tile.heads, self.tile.ceiling = single, split.heads, INFINITY
        self.tile.products = NULL if products is None else <void*>products
        self.tile.has_panel = split.heads or products is not None

    cdef void list_queries(self, int64_t first, int64_t last) noexcept nogil:
        """List the entries of these rows of X that reach anything."""
        cdef int64_t i, e, count = 0
        cdef TermWindow window
        cdef Query query
        cdef const Rank* ranks = self.split.ranks
        for i in range(first, last):
            for e in range(self.X.indptr[i], self.X.indptr[i + 1]):
                window = self.line.window(self.X.indices[e])
                query.value = self.X.data[e] * self.X.scale[i]
                query.overlaps, query.at = window.overlaps, window.at
                query.low, query.high = ranks[window.start], ranks[window.stop]
                self.queries[count] = query
                count += (query.low.head < query.high.head) | (query.low.tail < query.high.tail)
            self.query_ends[i - first + 1] = count
        self.tile.rows = last - first
        if self.tile.products:
            (<Products>self.tile.products).fill_panels(first, last)

    def write(self, uint8_t[:, ::1] out, Contents contents, double ceiling, bint mirror):
        """Write the rows of K into the bytes of `out`, from the first shard's column on.

        Without `mirror`, `out` holds just those rows. With it, `out` is the whole symmetric K.
        The rows are then filled up to the diagonal, with their mirror image outside each panel's
        own square.
        """
        cdef Tile* tile = &self.tile
        cdef int64_t b, column, last, first = self.start, top = 0 if mirror else self.start
        tile.stride, tile.ceiling, tile.contents = out.shape[1] // self.item, ceiling, contents
        with nogil:
            while first < self.stop:
                last = min(first + self.lanes, self.stop)
                self.list_queries(first, last)
                for b in range(self.shard_count):
                    tile.shard, column = self.shards[b], self.shards[b].first - self.shards[0].first
                    tile.columns = tile.shard.rows
                    if mirror:
                        tile.columns = min(tile.columns, last - column)
                    if tile.columns <= 0:
                        break
                    tile.out = &out[first - top, column * self.item]
                    tile.mirror = &out[column, first * self.item] if mirror else NULL
                    tile.mirrored = first - column if mirror else 0
                    scatter_variants[self.variant](tile)
                    if tile.has_panel or mirror:
                        add_head_variants[self.variant](tile)
                first = last

    def select(self, Best best):
        """Hand the rows of K to `best`, which leaves the scratch cells cleared for the next."""
        cdef Tile* tile = &self.tile
        cdef int64_t b, i, first = self.start, height = self.lanes if tile.has_panel else 1
        tile.stride = self.shards[0].rows // 32 * 32 + 48  # never a cache's own period
        cdef char* cells = allocate(self.memory, height * tile.stride * self.item)
        cdef uint16_t* touched = <uint16_t*>allocate(self.memory, 2 * tile.stride)
        tile.out, tile.contents = cells, ADDENDS
        with nogil:
            memset(cells, 0, height * tile.stride * self.item)
            while first < self.stop:
                self.list_queries(first, min(first + height, self.stop))
                for b in range(self.shard_count):
                    tile.shard, tile.columns = self.shards[b], self.shards[b].rows
                    scatter_variants[self.variant](tile)
                    if tile.has_panel:
                        add_head_variants[self.variant](tile)
                    elif (i := list_touched(tile, touched)) >= 0:
                        best.take_some(first - self.start, cells, tile.single, tile.shard.first,
                                       tile.columns, touched, i)
                        continue
                    for i in range(tile.rows):
                        best.take_all(first - self.start + i, cells + i * tile.stride * self.item,
                                      tile.single, tile.shard.first, tile.columns)
                first += height


cdef int64_t list_touched(const Tile* tile, uint16_t* touched) noexcept nogil:
    """List the cells that a one-row tile scatters to, and count them; -1 if they are many.

    Those of its weightiest term come first. They tend to be the best, which then keep others out.
    """
    cdef int64_t i, start, length, heaviest = 0, count = 0, size = tile.query_ends[1]
    cdef const Query* query
    for i in range(size):
        heaviest = i if tile.queries[i].value > tile.queries[heaviest].value else heaviest
    for i in range(size):
        query = tile.queries + (heaviest + i) % size
        start = tile.shard.tail_starts[query.low.tail]
        length = tile.shard.tail_starts[query.high.tail] - start
        if (count + length) * REVISIT > tile.columns:
            return -1
        memcpy(touched + count, tile.shard.tail_rows + start, 2 * length)
        count += length
    return count


def copy_across(real[:, ::1] K, const int64_t[::1] rows, const int64_t[::1] partners):
    """Copy K[i, j] from below the diagonal to above it, for chosen pairs of rows.

    rows[a] is paired with each of the following rows, up to rows[partners[a]] but without it.
    """
    cdef int64_t a, b, i, j
    with nogil:
        for a in range(rows.shape[0]):
            for b in range(a + 1, partners[a]):
                i, j = max(rows[a], rows[b]), min(rows[a], rows[b])
                K[j, i] = K[i, j]
