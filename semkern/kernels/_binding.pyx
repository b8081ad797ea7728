"""From a term to its row and weight in each kernel.

That takes several look-ups, and for an unknown word a search through its spellings. So each thread
keeps the terms that it has bound, and a model that has just been loaded has nothing to prepare.
Pairs are too many to keep: one bit for each known pair sends the others to a single binding.
"""

cimport cython
from libc.math cimport logf
from libc.stdint cimport uint8_t

from ..core._keys cimport home_of, place_of, record_of
from ..core._strings cimport index_of, length_at, string_at
from ..lexicon._speller cimport MOST_PARTS, Reading, Speller
from ..text._scan cimport PAIR, Scanner, pair_key

import numpy as np

from .term_rows import TermKind

cdef extern from "_dispatch.h" nogil:
    void prefetch "semkern_prefetch"(const void*)

cdef enum:
    CACHE_LINE = 64
    BITS_A_PAIR = 32  # so one in 32 unknown pairs is bound for nothing
    UNKNOWN_PAIR = 1  # as a key
    LOGS = 64  # counts whose logarithm is in a table

KEPT_BINDINGS = 2**18  # 16 MB for a thread. When they are used up, it starts afresh

cdef int CONTENT_KIND = TermKind.CONTENT, STOP_KIND = TermKind.STOP_WORD, PAIR_KIND = TermKind.PAIR
cdef float[LOGS] tf_of_count = [0, *(1 + np.log(np.arange(1, LOGS)))]


@cython.final
cdef class Binder:
    """A vocabulary, and each kernel's `TermRows`. It never changes, so threads can share it."""

    def __cinit__(self, vocabulary, kernels):
        cdef Scanner scanner = vocabulary.counter.words.scanner
        self.names, self.idf = vocabulary.terms.names, vocabulary.idf
        self.stop_weight, self.size, self.held = vocabulary.stop_weight, len(kernels), [kernels]
        if self.size > MOST_KERNELS or len(self.idf) != self.names.size + 1:
            raise ValueError("the kernels or the vocabulary do not fit the compiled pass")
        names = [self.names]
        for i, (rows, size) in enumerate(kernels):
            self.finders[i] = finder_of(rows, size, self.held)
            if self.finders[i].speller:
                names.append(rows.found_by.names)
        self.pair_bits = np.zeros(sum(map(len, names)) * BITS_A_PAIR // 64 + 1, np.uint64)
        for strings in names:
            mark_pairs(self, scanner, strings)


cdef Finder finder_of(rows, int64_t size, list held) except *:
    """`size` is the number of rows. The arrays that the result points into are added to `held`."""
    cdef Finder finder = Finder(NULL, False, rows.has_idf, rows.table is None, rows.reads, NULL, size, NULL)
    cdef const int32_t[::1] row_of
    cdef const float[::1] scales
    if isinstance(rows.found_by, Speller):
        finder.speller = <void*>rows.found_by
    else:
        finder.by_entry = rows.found_by == "entry"
    if rows.row_of is not None and len(rows.row_of):
        if rows.row_of.max() >= size:
            raise ValueError("a term's row is out of range")
        row_of = rows.row_of
        finder.row_of, finder.numbers = &row_of[0], len(row_of)
    if rows.scales is not None and size:
        if len(rows.scales) != size:
            raise ValueError("each row needs a scale")
        scales = rows.scales
        finder.scales = &scales[0]
    return finder


cdef void mark_pairs(Binder binder, Scanner scanner, Strings names) noexcept nogil:
    cdef int64_t i, bit
    cdef uint64_t key
    for i in range(names.size):
        key = pair_key(scanner, string_at(names, i), length_at(names, i))
        bit = place_of(key, 64 * binder.pair_bits.shape[0])
        binder.pair_bits[bit >> 6] |= <uint64_t>(key != 0) << (bit & 63)


cdef inline uint64_t binding_key(Binder binder, const Term* term) noexcept nogil:
    if term.entry != PAIR:
        return term.key
    cdef int64_t bit = place_of(term.key, 64 * binder.pair_bits.shape[0])
    cdef uint64_t is_known = binder.pair_bits[bit >> 6] >> (bit & 63) & 1
    return is_known * (term.key - UNKNOWN_PAIR) + UNKNOWN_PAIR  # a branch would be mispredicted


@cython.final
cdef class Bindings:
    """The terms that one thread has met."""

    def __cinit__(self, Binder binder not None):
        self.binder, self.table = binder, KeyTable(CHUNK)
        size = max(KEPT_BINDINGS, CHUNK * MOST_PARTS) * sizeof(Binding)
        self.memory = np.empty(size + CACHE_LINE, np.uint8)
        self.bindings = <Binding*><size_t>(-(-self.memory.ctypes.data // CACHE_LINE) * CACHE_LINE)
        self.capacity = size // sizeof(Binding)

    cdef int64_t look_up(self, Bag bag, int64_t start, const Binding** found,
                         float* tf) except -1 nogil:
        """The bindings of up to CHUNK terms from `start` on, each with 1 + log(count).

        Returns how many they are: at most MOST_PARTS for a term. They last until the next call.
        """
        cdef const Term* terms = bag.terms + start
        cdef uint64_t[CHUNK] keys
        cdef int64_t i, n = min(bag.size - start, CHUNK), size = n
        cdef int32_t number
        if self.size + n * MOST_PARTS > self.capacity:
            self.table.clear()
            self.size = 0
        for i in range(n):
            keys[i] = binding_key(self.binder, terms + i)
            prefetch(home_of(self.table, keys[i]))
        for i in range(n):
            number = record_of(self.table, keys[i]).number
            if number < 0:
                number = self.size
                self.size += bind(self.binder, bag, start + i, self.bindings + number)
                self.table.put(keys[i]).number = number
            found[i] = self.bindings + number
            prefetch(found[i])
            tf[i] = tf_of_count[terms[i].count] if terms[i].count < LOGS else 1 + logf(terms[i].count)
        i = 0
        while i < size:
            if found[i].continues:
                found[size], tf[size] = found[i] + 1, tf[i]
                size += 1
            i += 1
        return size


cdef int bind(Binder binder, Bag bag, int64_t index, Binding* out) except -1 nogil:
    """Write the bindings of one term of the bag, and return how many they are."""
    cdef Term term = bag.terms[index]
    cdef int64_t length
    cdef const uint8_t* name = bag.name(index, &length)
    cdef int32_t known = index_of(binder.names, name, length)
    cdef int kind = PAIR_KIND if term.entry == PAIR else STOP_KIND if term.is_stop else CONTENT_KIND
    cdef float idf = binder.idf[known if known >= 0 else binder.names.size]
    cdef const Finder* finder
    cdef Reading reading
    cdef float weight, recognised = term.entry >= 0
    cdef int kernel, part, size = 1
    idf *= binder.stop_weight if term.is_stop else 1
    clear(out)
    for kernel in range(binder.size):
        finder = binder.finders + kernel
        if not finder.reads & kind:
            continue
        if finder.speller:
            reading = (<Speller>finder.speller).read(name, length)
            recognised = max(recognised, reading.weights[0] if reading.size else 0)
        else:
            reading.size, reading.weights[0] = 1, 1
            reading.rows[0] = term.entry if finder.by_entry else known
        for part in range(reading.size):
            if part == size:
                out[size - 1].continues = True
                clear(out + size)
                size += 1
            weight = reading.weights[part] * (idf if finder.has_idf else 1)
            out[part].cells[kernel] = cell_of(finder, reading.rows[part], weight)
        if finder.is_sparse and out.cells[kernel].row >= 0:
            recognised = 1
    out.idf, out.word_idf = idf, 0 if kind == PAIR_KIND else idf
    out.recognised_idf = out.word_idf * recognised
    return size


cdef inline void clear(Binding* binding) noexcept nogil:
    cdef int kernel
    binding.idf = binding.word_idf = binding.recognised_idf = binding.continues = 0
    for kernel in range(MOST_KERNELS):
        binding.cells[kernel] = Cell(-1, 0)


cdef inline Cell cell_of(const Finder* finder, int32_t number, float weight) noexcept nogil:
    cdef int32_t row = -1
    if 0 <= number < finder.numbers:
        row = finder.row_of[number] if finder.row_of else number
    cdef float scale = 0 if row < 0 else finder.scales[row] if finder.scales else 1
    return Cell(row, weight * scale) if scale else Cell(-1, weight)
