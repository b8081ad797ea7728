"""From texts to a linear model's scores in one pass, with no Python between the steps.

A text has one row of floats: each dense kernel's features, and then for each sparse kernel the sum
of its terms' weights. The dense part of a few texts at a time is multiplied by the dense weights.
"""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.math cimport sqrtf
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memset

from ..lexicon._speller cimport MOST_PARTS
from ..text._scan cimport Bag
from ..text._split cimport Text, text_of
from ._binding cimport CHUNK, MOST_KERNELS, Binder, Binding, Bindings, Cell
from ._sums cimport (
    BYTES,
    CELLS,
    FLOATS,
    GROUP,
    LANES,
    NIBBLE_BLOCK,
    NIBBLES,
    TILE,
    RowSum,
    Scaling,
    Table,
    TileProduct,
    add_rows,
    multiply_tile,
    scale_vector,
)

import sys
from dataclasses import replace

import numpy as np

from ..core import _rows
from ..core.sparse import SparseTable
from ._sums import nibble_order

cdef extern from "_dispatch.h" nogil:
    void prefetch "semkern_prefetch"(const void*)

cdef enum:
    MOST_BINDINGS = CHUNK * MOST_PARTS
    CACHE_LINE = 64


cdef struct Part:  # of a text's row, for one kernel
    Table table
    int64_t start, width
    float length  # the root of the kernel's weight in the blend


def is_readable(rows):
    """Whether the pass can read this kernel's table."""
    if sys.byteorder != "little":
        return False
    if rows.table is None:
        return True
    if isinstance(rows.table, SparseTable):
        return rows.table.data.dtype == np.float32
    if rows.table.dtype == np.uint8:
        return 2 * rows.table.shape[1] % NIBBLE_BLOCK == 0
    return rows.table.dtype == np.float32


cdef int64_t rounded_up(int64_t number, int64_t step) noexcept:
    return (number + step - 1) // step * step


cdef object aligned_zeros(tuple shape):
    """float32 that starts on a cache line, as a vector that straddles two takes twice as long."""
    memory = np.zeros(4 * np.prod(shape, dtype=np.int64) + CACHE_LINE, np.uint8)
    skipped = -memory.ctypes.data % CACHE_LINE
    return memory[skipped:len(memory) - CACHE_LINE + skipped].view(np.float32).reshape(shape)


cdef const uint8_t* address_of(array, list held) except? NULL:
    held.append(np.ascontiguousarray(array))
    return <const uint8_t*><size_t>held[len(held) - 1].ctypes.data


cdef Table table_of(table, list held) except *:
    if isinstance(table, SparseTable):
        return Table(
            CELLS, table.columns, 0, address_of(table.data, held),
            <const int32_t*>address_of(table.indptr.astype(np.int32, copy=False), held),
            <const int32_t*>address_of(table.indices, held),
        )
    form = {"int8": BYTES, "uint8": NIBBLES, "float32": FLOATS}[table.dtype.name]
    width = table.shape[1] * (2 if form == NIBBLES else 1)
    return Table(form, width, table.shape[1] * table.itemsize, address_of(table, held), NULL, NULL)


@cython.final
cdef class Scorer:
    """A `LinearModel` laid out for the pass, given each piece's `TermRows`. Threads can share it."""

    cdef Binder binder
    cdef object counter
    cdef list held, idle  # the arrays that `parts` point into; workspaces that are not in use
    cdef Part parts[MOST_KERNELS]
    cdef int size
    cdef int64_t columns, probes, depth, stride
    cdef float[:, :, ::1] weights  # the scores' groups of columns, and then the probes'
    cdef const double[::1] intercepts

    def __cinit__(self, model, declared):
        blend, self.counter = model.space.blend, model.space.vocabulary.counter
        self.held, self.idle, self.intercepts = [], [], model.intercepts
        self.columns, self.probes = len(model.intercepts), model.probes.shape[1]
        sparse = model.sparse  # which has room after it, for the last row to be read past its end
        places, kernels = np.empty(len(model.dense), np.int64), []
        cdef Part* part
        # The dense kernels come last among the features, and first in a text's row.
        for piece, rows in list(zip(blend.outline, declared, strict=True))[::-1][:MOST_KERNELS]:
            table = rows.table
            if piece.is_sparse:
                table = sparse[piece.columns]
                rows = replace(rows, scales=model.scales[piece.columns])
            part = self.parts + self.size
            part.table, part.start = table_of(table, self.held), self.stride
            part.width = rounded_up(part.table.width, GROUP if piece.is_sparse else LANES)
            part.length = blend.weights[piece.kernel] ** 0.5
            self.size, self.stride = self.size + 1, self.stride + part.width
            kernels.append((rows, len(table)))
            if not piece.is_sparse:
                own = np.arange(piece.width)
                order = nibble_order(piece.width) if part.table.form == NIBBLES else own
                places[piece.columns.start - len(sparse) + order] = part.start + own
                self.depth = part.start + piece.width
        self.binder = Binder(model.space.vocabulary, kernels)

        first_probe = rounded_up(self.columns, GROUP)
        weights = np.zeros((self.depth, first_probe + rounded_up(self.probes, GROUP)), np.float32)
        weights[places, :self.columns] = model.dense
        weights[places, first_probe:first_probe + self.probes] = model.probes
        groups = weights.shape[1] // GROUP
        self.weights = grouped = aligned_zeros((groups, max(self.depth, 1), GROUP))
        grouped[:, :self.depth] = weights.reshape(self.depth, groups, GROUP).transpose(1, 0, 2)

    def fill(self, list texts, double[:, ::1] scores, double[:, ::1] probed=None,
             double[::1] recognised=None):
        """Write a row for each text. `probed` and `recognised` go together."""
        cdef int64_t i, tile, n = len(texts)
        cdef bint assesses = probed is not None
        if scores.shape[0] != n or scores.shape[1] != self.columns or assesses and (
            probed.shape[0] != n or probed.shape[1] != self.probes or len(recognised) != n
        ):
            raise ValueError("the results do not fit the texts")
        cdef tuple held = tuple(texts)  # keeps the texts alive while the GIL is released
        cdef Workspace work = self.idle.pop() if self.idle else Workspace(self)
        cdef Text* batch = <Text*>PyMem_Malloc(n * sizeof(Text) + 1)
        if not batch:
            raise MemoryError()
        try:
            for i in range(n):
                batch[i] = text_of(held[i])
            work.variant = _rows.INSTRUCTION_SETS.index(_rows.INSTRUCTION_SET)
            with nogil:
                for tile in range((n + TILE - 1) // TILE):
                    i = tile * TILE
                    score_tile(
                        self, work, batch + i, min(n - i, TILE), &scores[i, 0],
                        &probed[i, 0] if assesses and self.probes else NULL,
                        &recognised[i] if assesses else NULL,
                    )
        finally:
            PyMem_Free(batch)
        self.idle.append(work)


@cython.final
cdef class Workspace:
    """What one thread needs. It is kept between calls, for the terms that it has bound."""

    cdef Bag bag
    cdef Bindings bindings
    cdef int variant
    cdef float[:, ::1] features, products  # a row for each text of a tile
    cdef float squares[TILE][MOST_KERNELS]  # the sparse kernels' squared lengths
    cdef const Binding* found[MOST_BINDINGS]
    cdef float tf[MOST_BINDINGS]
    cdef int32_t rows[MOST_KERNELS][MOST_BINDINGS]
    cdef float weights[MOST_KERNELS][MOST_BINDINGS]

    def __cinit__(self, Scorer scorer):
        counter = scorer.counter
        self.bag = Bag(
            counter.words.scanner, counter.stop_words, counter.parts, counter.pairs, counter.dropped
        )
        self.bindings = Bindings(scorer.binder)
        self.features = aligned_zeros((TILE, scorer.stride + LANES))
        self.products = aligned_zeros((TILE, scorer.weights.shape[0] * GROUP))


cdef int score_tile(Scorer scorer, Workspace work, const Text* texts, int64_t n, double* scores,
                    double* probed, double* recognised) except -1 nogil:
    cdef int64_t i, column, first_probe = (scorer.columns + GROUP - 1) // GROUP * GROUP
    cdef int kernel
    cdef Part* part
    cdef float factor
    cdef float* products
    for i in range(n):
        work.bag.fill(texts[i])
        sum_rows(scorer, work, i, recognised + i if recognised else NULL)
    multiply_tile(
        TileProduct(
            &work.features[0, 0], &scorer.weights[0, 0, 0], &work.products[0, 0], n, scorer.depth,
            first_probe + scorer.probes if probed else scorer.columns, work.features.shape[1],
            work.products.shape[1],
        ),
        work.variant,
    )
    for i in range(n):
        products = &work.products[i, 0]
        for kernel in range(scorer.size):
            part = scorer.parts + kernel
            if part.table.form == BYTES and work.squares[i][kernel] > 0:
                factor = part.length / sqrtf(work.squares[i][kernel])
                for column in range(scorer.columns):
                    products[column] += factor * work.features[i, part.start + column]
        for column in range(scorer.columns):
            scores[i * scorer.columns + column] = products[column] + scorer.intercepts[column]
        for column in range(scorer.probes if probed else 0):
            probed[i * scorer.probes + column] = products[first_probe + column]
    return 0


cdef int sum_rows(Scorer scorer, Workspace work, int64_t text, double* recognised) except -1 nogil:
    """Fill one text's row from the bag, and bring each dense kernel's features to their length."""
    cdef float* features = &work.features[text, 0]
    cdef int64_t[MOST_KERNELS] sizes
    cdef double known = 0, whole = 0
    cdef int64_t i, n, chunk
    cdef int kernel
    cdef Part* part
    memset(features, 0, scorer.stride * sizeof(float))
    memset(work.squares[text], 0, MOST_KERNELS * sizeof(float))
    for chunk in range((work.bag.size + CHUNK - 1) // CHUNK):
        n = work.bindings.look_up(work.bag, chunk * CHUNK, work.found, work.tf)
        for kernel in range(scorer.size):
            sizes[kernel] = gather(work, &scorer.parts[kernel].table, kernel, n)
            if scorer.parts[kernel].table.form == BYTES:
                work.squares[text][kernel] += squared_length(work, kernel, n)
        for kernel in range(scorer.size):
            part = scorer.parts + kernel
            add_rows(
                RowSum(
                    &part.table, &work.rows[kernel][0], &work.weights[kernel][0], sizes[kernel],
                    features + part.start,
                ),
                work.variant,
            )
        for i in range(n if recognised else 0):
            whole += work.tf[i] * work.found[i].word_idf
            known += work.tf[i] * work.found[i].recognised_idf
    for kernel in range(scorer.size):
        part = scorer.parts + kernel
        if part.table.form != BYTES:
            scale_vector(Scaling(features + part.start, part.width, part.length), work.variant)
    if recognised:
        recognised[0] = known / whole if whole > 0 else 0
    return 0


cdef inline int64_t gather(Workspace work, const Table* table, int kernel, int64_t n) noexcept nogil:
    """List the rows that the terms have in one kernel, and start to fetch them."""
    cdef int32_t* rows = work.rows[kernel]
    cdef float* weights = work.weights[kernel]
    cdef const uint8_t* row
    cdef int64_t i, size = 0
    cdef Cell cell
    for i in range(n):
        cell = work.found[i].cells[kernel]
        rows[size], weights[size] = cell.row, cell.weight * work.tf[i]
        size += cell.row >= 0
    for i in range(size):
        if table.form == CELLS:
            prefetch(table.indptr + rows[i])
        else:
            row = table.values + rows[i] * table.row_bytes
            prefetch(row)
            prefetch(row + table.row_bytes // 2)
            prefetch(row + table.row_bytes - 1)
    return size


cdef inline float squared_length(Workspace work, int kernel, int64_t n) noexcept nogil:
    """Of a sparse kernel's features. New terms count too, though they have no row."""
    cdef float x, total = 0
    cdef int64_t i
    for i in range(n):
        x = work.tf[i] * work.found[i].idf * (work.found[i].cells[kernel].weight != 0)
        total += x * x
    return total
