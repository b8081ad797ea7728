"""From a term to its row and weight in each kernel.

That takes a dozen reads from large tables, and for an unknown word a search through its spellings.
So each thread keeps the terms that it has bound, each with its rows side by side, and a model that
has just been loaded has next to nothing to prepare. Pairs are too many to keep: a filter of the
known pairs sends the others to a single binding.

The time goes into waiting for memory. So each step is taken for all the terms of a few texts, and
fetches what the next step will read.
"""

cimport cython
from libc.math cimport logf
from libc.string cimport memcpy, memset

from ..core._keys cimport Record, home_of, may_hold, record_of, word_of
from ..core._rows cimport address_of
from ..lexicon._speller cimport Reading, Speller
from ..text._names cimport TermIndex
from ..text._scan cimport PAIR, Bag
from ._sums cimport BYTES, CELLS, FLOATS, GROUP, NIBBLES, CellPair

import numpy as np

from ..core.sparse import SparseTable
from .term_rows import TermKind

cdef extern from "_dispatch.h" nogil:
    void prefetch "semkern_prefetch"(const void*)

cdef enum:
    FETCHED_LINES = 7  # of a binding and its rows. The processor fetches ahead in longer ones
    UNKNOWN_PAIR = 1  # as a key
    FIRST_TERMS = 1024  # that the table has room for
    LOGS = 64  # counts whose logarithm is in a table

KEPT_BYTES = 2**26  # for a thread: some 150,000 words. When they are used up, it starts afresh

cdef int CONTENT_KIND = TermKind.CONTENT, STOP_KIND = TermKind.STOP_WORD, PAIR_KIND = TermKind.PAIR
cdef float[LOGS] tf_of_count = [0, *(1 + np.log(np.arange(1, LOGS)))]


@cython.final
cdef class Binder:
    """A vocabulary, and each kernel's `TermRows`. It never changes, so threads can share it."""

    def __cinit__(self, vocabulary, kernels):
        names, entries = vocabulary.terms.names, vocabulary.counter.words.scanner.entries
        self.idf, self.stop_weight = vocabulary.idf, vocabulary.stop_weight
        self.size, self.held = len(kernels), [kernels]
        if self.size > MOST_KERNELS or len(self.idf) != len(names) + 1:
            raise ValueError("the kernels or the vocabulary do not fit the compiled pass")
        cdef TermIndex index = TermIndex(entries, names)
        self.known, listed = index.table, [index.pair_keys]
        for i, rows in enumerate(kernels):
            self.sources[i] = source_of(rows, self.held)
            if isinstance(rows.found_by, Speller):
                index = (<Speller>rows.found_by).index(entries)
                self.sources[i].names = <void*>index.table
                self.held.append(index)
                listed.append(index.pair_keys)
        cdef const uint64_t[::1] pair_keys = np.concatenate(listed)
        self.pairs = KeyFilter(len(pair_keys))
        for key in pair_keys:
            self.pairs.add(key)


cdef TermSource source_of(rows, list held) except *:
    cdef TermSource source
    table = rows.table
    if rows.row_of is not None and rows.row_of.max(initial=-1) >= len(table):
        raise ValueError("a term's row is out of range")
    if rows.scales is not None and len(rows.scales) != len(table):
        raise ValueError("each row needs a scale")
    source.reads, source.has_idf = rows.reads, rows.has_idf
    source.by_entry = rows.found_by == "entry"
    source.speller = <void*>rows.found_by if isinstance(rows.found_by, Speller) else NULL
    source.numbers = len(table if rows.row_of is None else rows.row_of)
    source.row_of = <int32_t*>address_of(rows.row_of, np.int32, held)
    source.scales = <float*>address_of(rows.scales, np.float32, held)
    source.indptr = source.indices = NULL
    if isinstance(table, SparseTable):
        source.form, source.values = CELLS, <uint8_t*>address_of(table.data, np.float32, held)
        source.indptr = <int32_t*>address_of(table.indptr, np.int32, held)
        source.indices = <int32_t*>address_of(table.indices, np.int32, held)
        source.row_bytes = (np.diff(table.indptr).max(initial=0) // 2 + 1) * sizeof(CellPair)
    else:
        source.form = {"int8": BYTES, "uint8": NIBBLES, "float32": FLOATS}[table.dtype.name]
        source.values = <uint8_t*>address_of(table, table.dtype, held)
        source.row_bytes = table.shape[1] * table.itemsize
    return source


cdef inline int64_t whole_lines(int64_t size) noexcept nogil:
    return (size + CACHE_LINE - 1) & -CACHE_LINE


@cython.final
cdef class Bindings:
    """The terms that one thread has met."""

    def __cinit__(self, Binder binder not None):
        self.binder, self.table = binder, KeyTable(FIRST_TERMS)
        for source in binder.sources[:binder.size]:
            parts = MOST_PARTS if source.speller else 1
            self.largest += parts * (sizeof(Binding) + whole_lines(source.row_bytes))
        # A row of bytes may be read a little past its end.
        size = max(KEPT_BYTES, MOST_TERMS * self.largest) + GROUP
        memory = np.empty(size + CACHE_LINE, np.uint8)
        self.memory = memory[-memory.ctypes.data % CACHE_LINE:][:size]

    cdef int64_t look_up(self, void** bags, int texts, int64_t start) except -1 nogil:
        """Fill `mentions` with a stretch of each bag's terms, from `start`. Returns how many."""
        cdef int64_t i, size, n = 0, new = 0
        cdef const Term* terms
        cdef const Record* record
        cdef Mention* mention
        cdef Stretch* stretch
        cdef uint64_t is_unknown
        cdef int text
        for text in range(texts):
            stretch, terms = self.stretches + text, (<Bag>bags[text]).terms + start
            size = min(max((<Bag>bags[text]).size - start, 0), STRETCH)
            stretch.start, stretch.stop = n, n + size
            stretch.first_pair = n + min(max((<Bag>bags[text]).first_pair - start, 0), size)
            for i in range(size):
                self.mentions[n + i] = Mention(
                    terms[i].key, terms + i, bags[text], NULL, tf_of(terms[i].count)
                )
            for i in range(stretch.first_pair, stretch.stop):
                prefetch(word_of(self.binder.pairs, self.mentions[i].key))
            n += size
        if self.used + n * self.largest + GROUP > self.memory.shape[0]:
            self.table.clear()
            self.used = 0
        for text in range(texts):
            for i in range(self.stretches[text].first_pair, self.stretches[text].stop):
                mention = self.mentions + i
                is_unknown = not may_hold(self.binder.pairs, mention.key)
                mention.key += is_unknown * (UNKNOWN_PAIR - mention.key)  # to avoid a branch
        for i in range(n):
            prefetch(home_of(self.table, self.mentions[i].key))
        for i in range(n):
            mention = self.mentions + i
            record = record_of(self.table, mention.key)
            if record.number < 0:
                self.new[new] = mention
                new += 1
            else:
                mention.binding = <Binding*>&self.memory[<int64_t>record.number * CACHE_LINE]
                fetch_lines(<uint8_t*>mention.binding, record.bits)
        if new:
            bind_new(self, new)
        return n


cdef inline float tf_of(int32_t count) noexcept nogil:
    return tf_of_count[count] if count < LOGS else 1 + logf(count)


cdef inline void fetch_lines(const uint8_t* start, int64_t lines) noexcept nogil:
    """Two lines, or more if there are more. It takes no branch, which would cost more."""
    cdef int64_t line, step = CACHE_LINE * (lines > 2)
    prefetch(start)
    for line in range(FETCHED_LINES - 1):
        prefetch(start + CACHE_LINE + line * step)


cdef int bind_new(Bindings self, int64_t n) except -1 nogil:
    """Bind the first n of `new`: find their numbers, choose their rows, and copy those."""
    cdef const TermSource* source
    cdef Record* record
    cdef int64_t i, start
    cdef int32_t number
    cdef int kernel
    for i in range(n):
        prefetch(home_of(self.binder.known, self.new[i].key))
        for kernel in range(self.binder.size):
            if self.binder.sources[kernel].speller:
                prefetch(home_of(<KeyTable>self.binder.sources[kernel].names, self.new[i].key))
    for i in range(n):
        self.known[i] = record_of(self.binder.known, self.new[i].key).number
        prefetch(&self.binder.idf[max(self.known[i], 0)])
        for kernel in range(self.binder.size):
            source = self.binder.sources + kernel
            if source.speller:
                number = record_of(<KeyTable>source.names, self.new[i].key).number
                prefetch(&(<Speller>source.speller).rows[0] + max(number, 0))
            else:
                number = self.new[i].term.entry if source.by_entry else self.known[i]
                prefetch((source.row_of if source.row_of else source.indptr) + max(number, 0))
            self.numbers[i][kernel] = number
    for i in range(n):
        draft(self.binder, self.new[i], self.known[i], self.numbers[i], self.drafts[i])
    for i in range(n):
        start = self.used
        self.used += settle(self.binder, self.drafts[i], &self.memory[start])
        self.new[i].binding = <Binding*>&self.memory[start]
        record = self.table.put(self.new[i].key)
        record.number, record.bits = start // CACHE_LINE, (self.used - start) // CACHE_LINE
    return 0


cdef int draft(Binder binder, const Mention* mention, int32_t known, const int32_t* numbers,
               Binding* drafts) except -1 nogil:
    """A term's bindings, with row numbers plus one in `rows`, and weights without rows' scales."""
    cdef const Term* term = mention.term
    cdef int kind = PAIR_KIND if term.entry == PAIR else STOP_KIND if term.is_stop else CONTENT_KIND
    cdef float idf = binder.idf[known if known >= 0 else binder.idf.shape[0] - 1]
    cdef float recognised = term.entry >= 0
    cdef const TermSource* source
    cdef Reading reading
    cdef int kernel, part
    idf *= binder.stop_weight if term.is_stop else 1
    memset(drafts, 0, sizeof(Binding))
    for kernel in range(binder.size):
        source = binder.sources + kernel
        if not source.reads & kind:
            continue
        if source.speller:
            read(<Speller>source.speller, mention, numbers[kernel], &reading)
            recognised = max(recognised, reading.weights[0] if reading.size else 0)
        else:
            reading.size, reading.rows[0], reading.weights[0] = 1, numbers[kernel], 1
        for part in range(reading.size):
            if part and not drafts[part - 1].next:
                drafts[part - 1].next = True
                memset(drafts + part, 0, sizeof(Binding))
            drafts[part].rows[kernel] = fetched_row(source, reading.rows[part]) + 1
            drafts[part].weights[kernel] = reading.weights[part] * (idf if source.has_idf else 1)
    drafts.idf, drafts.recognised_idf = idf, idf * recognised
    drafts.is_known_content = known >= 0 and kind == CONTENT_KIND
    return 0


cdef inline int read(Speller speller, const Mention* mention, int32_t name,
                     Reading* reading) except -1 nogil:
    """Only a term that the speller has no name for needs to be spelled out."""
    cdef const uint8_t* spelling
    cdef int64_t length
    reading.size = 0
    if name >= 0:
        reading[0] = speller.named(name)
    elif mention.term.entry != PAIR:
        spelling = (<Bag>mention.bag).name(mention.term, &length)
        reading[0] = speller.guess(spelling, length)
    return 0


cdef inline int32_t fetched_row(const TermSource* source, int32_t number) noexcept nogil:
    """The row of a term's number, or -1."""
    if not 0 <= number < source.numbers:
        return -1
    cdef int32_t row = max(source.row_of[number], -1) if source.row_of else number
    if row >= 0 and source.form == CELLS:
        prefetch(source.indices + source.indptr[row])
        prefetch(<const float*>source.values + source.indptr[row])
    elif row >= 0:
        prefetch(source.scales + row)
        fetch_lines(source.values + row * source.row_bytes, source.row_bytes // CACHE_LINE + 1)
    return row


cdef int64_t settle(Binder binder, const Binding* drafted, uint8_t* out) noexcept nogil:
    """Write a term's bindings, each followed by its rows. Returns their size in bytes."""
    cdef Binding* binding = <Binding*>out
    cdef const TermSource* source
    cdef int64_t size = sizeof(Binding), copied
    cdef int32_t row
    cdef float scale
    cdef int kernel
    binding[0] = drafted[0]
    for kernel in range(binder.size):
        source, row = binder.sources + kernel, binding.rows[kernel] - 1
        scale = 0 if row < 0 else source.scales[row] if source.scales else 1
        if scale and source.form == NIBBLES:  # a register that straddles two lines is slow to load
            size = whole_lines(size)
        copied = copy_row(source, row, out + size) if scale else 0
        binding.rows[kernel] = size if copied else 0
        if copied:
            binding.weights[kernel] *= scale
            size += (copied + 3) & -4
            if source.form == BYTES:  # it has a weight of its own
                binding.recognised_idf = binding.idf
    size = whole_lines(size)
    if binding.next:
        binding.next = size
        size += settle(binder, drafted + 1, out + size)
    return size


cdef inline int64_t copy_row(const TermSource* source, int32_t row, uint8_t* out) noexcept nogil:
    """Returns how many bytes the copy takes."""
    if source.form != CELLS:
        memcpy(out, source.values + row * source.row_bytes, source.row_bytes)
        return source.row_bytes
    cdef const float* values = <const float*>source.values
    cdef CellPair* pairs = <CellPair*>out
    cdef int64_t first = source.indptr[row], second, stop = source.indptr[row + 1]
    while first < stop:
        second = min(first + 1, stop - 1)
        pairs[0] = CellPair(
            source.indices[first], source.indices[second], values[first],
            values[second] if second > first else 0, first + 2 >= stop,
        )
        first, pairs = first + 2, pairs + 1
    return <uint8_t*>pairs - out
