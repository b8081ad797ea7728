"""From texts to a linear model's scores in one pass, with no Python between the steps.

A text has one row of floats: each dense kernel's features, and then for each sparse kernel the sum
of its terms' weights. Texts go through each step a round at a time, so that their waits for memory
overlap. Their dense parts are then multiplied by the dense weights, a tile at a time.
"""

cimport cython
from libc.math cimport sqrtf
from libc.string cimport memset

from ..text._scan cimport fill_each, new_bags
from ._binding cimport CACHE_LINE, Binding, Mention, Stretch
from ._sums cimport (
    BYTES,
    FLOATS,
    GROUP,
    LANES,
    NIBBLES,
    TILE,
    RowSum,
    Scaling,
    TileProduct,
    add_rows,
    multiply_tile,
    scale_vector,
)

from dataclasses import replace

import numpy as np

from ..core._rows import chosen_variant
from ..core.arrays import aligned_zeros
from ._sums import nibble_order
from .term_rows import TermKind

cdef extern from "_dispatch.h" nogil:
    void prefetch "semkern_prefetch"(const void*)

cdef enum:
    ROUND_LENGTH = 2000  # characters. A round ends with the tile that reaches this
    LONG_TEXT = 100_000  # characters. The buffers that a longer one needs are not kept


cdef int64_t rounded_up(int64_t number, int64_t step) noexcept:
    return (number + step - 1) // step * step


@cython.final
cdef class Scorer:
    """A `LinearModel` laid out for the pass, given each piece's `TermRows`. Threads share it."""

    def __cinit__(self, model, declared):
        self.counter, self.idle = model.space.vocabulary.counter, []
        self.columns, self.probes = len(model.intercepts), model.probes.shape[1]
        self.first_probe = rounded_up(self.columns, GROUP)
        # The dense pieces come last among the features, and first in a text's row.
        pieces, kernels = model.space.blend.outline[::-1], []
        for piece, rows in zip(pieces, declared[::-1], strict=True):
            if piece.is_sparse:
                own = piece.columns
                rows = replace(rows, table=model.sparse[own], scales=model.scales[own])
            kernels.append(rows)
        self.binder = Binder(model.space.vocabulary, kernels)
        self.lay_out_weights(model, self.lay_out_parts(model, pieces, kernels))

    cdef lay_out_parts(self, model, pieces, kernels):
        """Returns the place of each dense feature in a text's row."""
        places = np.empty(len(model.dense), np.int64)
        for piece, rows in zip(pieces, kernels):
            form = self.binder.sources[self.size].form
            width = self.columns if piece.is_sparse else piece.width
            room = rounded_up(width, GROUP if piece.is_sparse else LANES)
            length = model.space.blend.weights[piece.kernel] ** 0.5
            self.parts[self.size] = Part(
                form, rows.reads != TermKind.PAIR, TermKind.PAIR in rows.reads, self.stride, width,
                room, length,
            )
            if not piece.is_sparse:
                order = nibble_order(width) if form == NIBBLES else np.arange(width)
                first = piece.columns.start - len(model.sparse)
                places[first + order] = self.stride + np.arange(width)
                self.depth = self.stride + width
            self.size, self.stride = self.size + 1, self.stride + room
        return places

    cdef lay_out_weights(self, model, places):
        self.intercepts = intercepts = aligned_zeros((self.first_probe,))
        intercepts[:self.columns] = model.intercepts
        groups = (self.first_probe + rounded_up(self.probes, GROUP)) // GROUP
        weights = np.zeros((max(self.depth, 1), groups * GROUP), np.float32)
        weights[places, :self.columns] = model.dense
        weights[places, self.first_probe:self.first_probe + self.probes] = model.probes
        self.weights = grouped = aligned_zeros((groups, len(weights), GROUP))
        grouped[:] = weights.reshape(len(weights), groups, GROUP).transpose(1, 0, 2)

    def fill(self, list texts, double[:, ::1] scores, double[:, ::1] probed=None,
             double[::1] recognised=None):
        """Write a row for each text. `probed` and `recognised` go together."""
        cdef int64_t n = len(texts)
        if scores.shape[0] != n or scores.shape[1] != self.columns:
            raise ValueError("the scores do not fit the texts")
        cdef Results results = Results(&scores[0, 0], NULL, NULL, NULL, NULL, NULL)
        if probed is not None:
            if probed.shape[0] != n or probed.shape[1] != self.probes or len(recognised) != n:
                raise ValueError("the results do not fit the texts")
            results.recognised = &recognised[0]
            if self.probes:
                results.probed = &probed[0, 0]
        self.run(texts, results)

    def fill_best(self, list texts, Py_ssize_t[::1] best):
        """Write the column of each text's highest score. A lone score stands for two columns."""
        if best.shape[0] != len(texts):
            raise ValueError("the results do not fit the texts")
        self.run(texts, Results(NULL, NULL, NULL, NULL, &best[0], NULL))

    def fill_factors(self, list texts, double[:, ::1] factors):
        """Write each text's `Piece.scale`, in a column for each piece."""
        if factors.shape[0] != len(texts) or factors.shape[1] != self.size:
            raise ValueError("the results do not fit the texts")
        self.run(texts, Results(NULL, NULL, NULL, NULL, NULL, &factors[0, 0]))

    cdef run(self, list texts, Results results):
        cdef Texts batch = Texts(texts)
        cdef Workspace work = self.borrow()
        with nogil:
            score_texts(self, work, batch.items, batch.size, results)
        self.give_back(work, batch)

    cdef Workspace borrow(self):
        cdef Workspace work = self.idle.pop() if self.idle else Workspace(self)
        work.variant = chosen_variant()
        return work

    cdef give_back(self, Workspace work, Texts texts):
        if texts.longest > LONG_TEXT:
            work.renew_bags(self.counter)
        self.idle.append(work)


@cython.final
cdef class Workspace:
    """What one thread needs. It is kept between calls, for the terms that it has bound."""

    def __cinit__(self, Scorer scorer):
        self.renew_bags(scorer.counter)
        self.bindings = Bindings(scorer.binder)
        self.features = aligned_zeros((MOST_TEXTS, scorer.stride + LANES))
        self.products = aligned_zeros((MOST_TEXTS, scorer.weights.shape[0] * GROUP))

    cdef renew_bags(self, counter):
        self.held = new_bags(self.bags, MOST_TEXTS, counter.words.scanner, counter.stop_words,
                             counter.parts, counter.pairs, counter.dropped)


cdef int score_texts(Scorer scorer, Workspace work, const Text* texts, int64_t n,
                     Results results) except -1 nogil:
    cdef int64_t i, size, first = 0
    work.recognises = results.recognised != NULL
    while first < n:
        size = round_size(texts + first, n - first)
        for i in range(first + size, min(first + 2 * size, n)):
            prefetch(texts[i].data)
            prefetch(<char*>texts[i].data + CACHE_LINE)
        embed_round(scorer, work, texts + first, size)
        score_round(scorer, work, first, size, results)
        first += size
    return 0


cdef int64_t round_size(const Text* texts, int64_t n) noexcept nogil:
    cdef int64_t size = 0, length = 0
    while size < min(n, MOST_TEXTS) and (length < ROUND_LENGTH or size % TILE):
        size, length = size + 1, length + texts[size].length
    return size


cdef int embed_round(Scorer scorer, Workspace work, const Text* texts, int n) except -1 nogil:
    """Fill each text's row and totals."""
    cdef int64_t start = 0
    cdef const Part* part
    cdef Scaling scaling
    cdef float* factor
    cdef int i, kernel
    fill_each(work.bags, texts, n)
    memset(&work.features[0, 0], 0, n * work.features.shape[1] * sizeof(float))
    memset(work.totals, 0, n * sizeof(Totals))
    while work.bindings.look_up(work.bags, n, start):
        for i in range(n):
            add_terms(scorer, work, i)
        start += STRETCH
    for kernel in range(scorer.size):
        part = scorer.parts + kernel
        for i in range(n if part.form != BYTES else 0):
            factor = &work.totals[i].factors[kernel]
            scaling = Scaling(&work.features[i, part.start], part.room, part.length, factor)
            scale_vector(&scaling, work.variant)
    return 0


cdef void add_terms(Scorer scorer, Workspace work, int text) noexcept nogil:
    """Add the rows of a text's mentions to its own row, one kernel at a time."""
    cdef Stretch stretch = work.bindings.stretches[text]
    cdef const Mention* mentions = work.bindings.mentions
    cdef const Part* part
    cdef RowSum job
    cdef int64_t start, stop
    cdef int kernel
    for kernel in range(scorer.size):
        part = scorer.parts + kernel
        start = stretch.start if part.reads_words else stretch.first_pair
        stop = stretch.stop if part.reads_pairs else stretch.first_pair
        if start == stop:
            continue
        job = RowSum(
            part.form, part.width, gather(work, mentions + start, stop - start, kernel),
            &work.rows[0], &work.weights[0], &work.features[text, part.start],
        )
        add_rows(&job, work.variant)
        if part.form == BYTES:
            work.totals[text].squares[kernel] += squared(mentions + start, stop - start, kernel)
    for start in range(stretch.start, stretch.first_pair if work.recognises else 0):
        work.totals[text].words += mentions[start].tf * mentions[start].binding.idf
        work.totals[text].recognised += mentions[start].tf * mentions[start].binding.recognised_idf
        work.totals[text].has_content |= mentions[start].binding.is_known_content


cdef inline int64_t gather(Workspace work, const Mention* mentions, int64_t n,
                           int kernel) noexcept nogil:
    """List the rows that the mentions have in a kernel, with their weights. Returns how many."""
    cdef const Binding* binding
    cdef int64_t i, size = 0
    for i in range(n):
        binding = mentions[i].binding
        while True:
            work.rows[size] = <const uint8_t*>binding + binding.rows[kernel]
            work.weights[size] = mentions[i].tf * binding.weights[kernel]
            size += binding.rows[kernel] != 0
            if not binding.next:
                break
            binding = <const Binding*>(<const uint8_t*>binding + binding.next)
    return size


cdef inline float squared(const Mention* mentions, int64_t n, int kernel) noexcept nogil:
    """The squared length of a sparse kernel's features. A term with no row counts too."""
    cdef float weight, total = 0
    cdef int64_t i
    for i in range(n):
        weight = mentions[i].tf * mentions[i].binding.idf
        total += weight * weight if mentions[i].binding.weights[kernel] else 0
    return total


cdef void score_round(Scorer scorer, Workspace work, int64_t first, int n,
                      Results results) noexcept nogil:
    """Write the results of the texts from `first` on, whose rows are filled."""
    cdef int64_t column, text, columns = scorer.columns, pieces = scorer.size
    cdef TileProduct product = TileProduct(
        NULL, &scorer.weights[0, 0, 0], NULL, 0, scorer.depth,
        scorer.first_probe + scorer.probes if results.probed else columns,
        work.features.shape[1], work.products.shape[1],
    )
    cdef const float* products
    cdef const Totals* totals
    cdef int i = 0
    while i < n:
        product.features, product.out = &work.features[i, 0], &work.products[i, 0]
        product.texts = min(n - i, TILE)
        multiply_tile(&product, work.variant)
        i += TILE
    for i in range(n):
        add_sparse_parts(scorer, work, i)
        text, products, totals = first + i, &work.products[i, 0], work.totals + i
        if results.best:
            results.best[text] = best_column(products, columns)
        for column in range(columns if results.scores else 0):
            results.scores[text * columns + column] = products[column]
        for column in range(scorer.probes if results.probed else 0):
            results.probed[text * scorer.probes + column] = products[scorer.first_probe + column]
        for column in range(pieces if results.factors else 0):  # the parts are in reverse
            results.factors[text * pieces + column] = totals.factors[pieces - 1 - column]
        if results.recognised:
            results.recognised[text] = totals.recognised / totals.words if totals.words > 0 else 0
        if results.has_content:
            results.has_content[text] = totals.has_content


cdef void add_sparse_parts(Scorer scorer, Workspace work, int text) noexcept nogil:
    """Add to a text's products the intercepts, and each sparse kernel's sum at its length."""
    cdef const uint8_t* sums[MOST_KERNELS + 1]
    cdef float[MOST_KERNELS + 1] factors
    cdef const float* squares = work.totals[text].squares
    cdef int kernel, n = 1
    sums[0], factors[0] = <uint8_t*>&scorer.intercepts[0], 1
    for kernel in range(scorer.size):
        if scorer.parts[kernel].form == BYTES and squares[kernel] > 0:
            sums[n] = <uint8_t*>&work.features[text, scorer.parts[kernel].start]
            factors[n] = scorer.parts[kernel].length / sqrtf(squares[kernel])
            work.totals[text].factors[kernel] = factors[n]
            n += 1
    cdef RowSum job = RowSum(
        FLOATS, scorer.first_probe, n, &sums[0], &factors[0], &work.products[text, 0]
    )
    add_rows(&job, work.variant)


cdef inline int64_t best_column(const float* scores, int64_t columns) noexcept nogil:
    if columns == 1:
        return scores[0] > 0
    cdef float highest = scores[0], other = scores[columns - 1]  # two, so that their steps overlap
    cdef int64_t column
    for column in range(columns // 2):
        highest, other = max(highest, scores[2 * column]), max(other, scores[2 * column + 1])
    highest, column = max(highest, other), 0
    while scores[column] < highest:
        column += 1
    return column
