"""A hash table whose keys are 64-bit fingerprints, so that a look-up reads one cache line.

Two long strings share a fingerprint about once in 10^19 comparisons, and then count as one.
"""

cimport cython
from libc.stdint cimport uint8_t

import numpy as np

cdef enum:
    ROOM = 3  # records for each key that is expected. More than half full, the table grows
    KEYS_A_WORD = 4  # in a filter, which then lets one stranger in fifty through


@cython.final
cdef class KeyTable:
    """Open addressing, with room for so many keys to begin with."""

    def __cinit__(self, int64_t keys=0):
        self.grow(keys)

    cdef void clear(self) noexcept nogil:
        cdef int64_t i
        for i in range(self.capacity):
            self.records[i] = Record(0, -1, 0)
        self.size = 0

    cdef int grow(self, int64_t keys) except -1 nogil:
        cdef Record* old = self.records
        cdef int64_t i, old_capacity = self.capacity, capacity = ROOM * keys + 16
        cdef uint8_t[::1] memory
        with gil:
            old_memory = self.memory
            memory = self.memory = np.empty(capacity * sizeof(Record), np.uint8)  # on huge pages
            self.records, self.capacity = <Record*>&memory[0], capacity
            self.clear()
            for i in range(old_capacity):
                if old[i].key:
                    record_of(self, old[i].key)[0] = old[i]
                    self.size += 1
            del old_memory
        return 0

    cdef Record* put(self, uint64_t key) except NULL nogil:
        """The key's record, which is added if need be. It may move at the next `put`."""
        if 2 * self.size >= self.capacity:
            self.grow(2 * self.size)
        cdef Record* record = record_of(self, key)
        self.size += record.key == 0
        record.key = key
        return record


@cython.final
cdef class KeyFilter:
    """A Bloom filter for so many keys. It is a twentieth of a table's size, and takes no branch."""

    def __cinit__(self, int64_t keys):
        self.size = keys // KEYS_A_WORD + 1
        cdef uint64_t[::1] words = np.zeros(self.size, np.uint64)
        self.memory, self.words = words, &words[0]

    cdef void add(self, uint64_t key) noexcept nogil:
        word_of(self, key)[0] |= bits_of(key)
