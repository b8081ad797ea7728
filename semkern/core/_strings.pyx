"""A numbered set of strings, which turns words into integers without Python objects.

The strings lie in one buffer as UTF-8, each closed by the byte 0xFF, which UTF-8 never uses. An
open-addressing table of (hash, number) pairs, at most half full, finds them. Strings that are known
to be new can be appended, and enter that table only when it is next needed: compiled code must call
`catch_up` before it looks in such a set.
"""

cimport cython
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdlib cimport calloc, free, realloc

import numpy as np

cdef extern from "_dispatch.h" nogil:
    void prefetch "semkern_prefetch"(const void*)

cdef enum:
    AHEAD = 32  # strings that are looked up together
    END = 0xFF
    OVERREAD = 16  # what a hash may read past a string


cdef int reserve(void* pointer, int64_t* capacity, int64_t needed, size_t item) except -1 nogil:
    """Grow the array that `pointer` points at, to hold `needed` items."""
    cdef void* grown
    if needed > capacity[0]:
        needed = max(needed, 2 * capacity[0])
        grown = realloc((<void**>pointer)[0], needed * item)
        if grown == NULL:
            raise MemoryError()
        (<void**>pointer)[0] = grown
        capacity[0] = needed
    return 0


cdef void find_each(Strings table, const Span* keys, int64_t n, int32_t* numbers) noexcept nogil:
    """`index_of` for n keys.

    A look-up is a chain of three reads, so each link is fetched for several keys at once.
    """
    cdef uint32_t[AHEAD] codes
    cdef int64_t i, at, size
    while n > 0:
        size = min(n, AHEAD)
        for i in range(size):
            codes[i] = hash_of(keys[i].start, keys[i].length)
            prefetch(table.slots + (codes[i] & table.mask))
        for i in range(size):
            at = codes[i] & table.mask
            while table.slots[at].number and table.slots[at].hash != codes[i]:
                at = (at + 1) & table.mask
            numbers[i] = max(table.slots[at].number - 1, 0)
            prefetch(table.starts + numbers[i])
        for i in range(size):
            prefetch(string_at(table, numbers[i]))
        for i in range(size):
            numbers[i] = slot_of(table, keys[i].start, keys[i].length, codes[i]).number - 1
        keys, numbers, n = keys + size, numbers + size, n - size


@cython.final
cdef class Strings:
    """Distinct strings, numbered in order of arrival. Starts empty, or from `packed()`."""

    def __cinit__(self, const uint8_t[::1] packed=None):
        cdef int64_t at, total = 0 if packed is None else packed.shape[0]
        reserve(&self.starts, &self.starts_capacity, 64, sizeof(int64_t))
        reserve(&self.data, &self.data_capacity, total + 256, 1)
        self.starts[0] = 0
        if total > 0:
            memcpy(self.data, &packed[0], total)
            reserve(
                &self.starts, &self.starts_capacity,
                np.count_nonzero(np.equal(packed, END)) + 2, sizeof(int64_t),
            )
        for at in range(total):
            self.starts[self.size + 1] = at + 1
            self.size += self.data[at] == END
        self.rehash(self.size + 32)
        self.catch_up()

    def __dealloc__(self):
        free(self.data)
        free(self.starts)
        free(self.slots)

    def __len__(self):
        return self.size

    def __reduce__(self):
        return Strings, (self.packed(),)

    cdef int rehash(self, int64_t strings) except -1 nogil:
        cdef int64_t i, at, capacity = 64
        while capacity < 2 * strings:
            capacity *= 2
        cdef Slot* slots = <Slot*>calloc(capacity, sizeof(Slot))
        if slots == NULL:
            raise MemoryError()
        for i in range(self.mask + 1 if self.slots else 0):
            if self.slots[i].number:
                at = self.slots[i].hash & (capacity - 1)
                while slots[at].number:
                    at = (at + 1) & (capacity - 1)
                slots[at] = self.slots[i]
        free(self.slots)
        self.slots, self.mask = slots, capacity - 1
        return 0

    cdef int32_t append(self, const uint8_t* key, int64_t length) except -1 nogil:
        cdef int64_t start = self.starts[self.size]
        reserve(&self.data, &self.data_capacity, start + length + 1 + OVERREAD, 1)
        reserve(&self.starts, &self.starts_capacity, self.size + 2, sizeof(int64_t))
        memcpy(self.data + start, key, length)
        self.data[start + length] = END
        self.size += 1
        self.starts[self.size] = start + length + 1
        return self.size - 1

    cdef int catch_up(self) except -1 nogil:
        """Enter the strings that were appended. Of a shared set, call it with the GIL held."""
        cdef uint32_t[AHEAD] codes
        cdef Slot* slot
        cdef int64_t i, first, size
        if 2 * self.size > self.mask:
            self.rehash(self.size + 1)
        while self.indexed < self.size:
            first, size = self.indexed, min(self.size - self.indexed, AHEAD)
            for i in range(size):
                codes[i] = hash_of(string_at(self, first + i), length_at(self, first + i))
                prefetch(self.slots + (codes[i] & self.mask))
            for i in range(size):
                slot = slot_of(
                    self, string_at(self, first + i), length_at(self, first + i), codes[i]
                )
                if slot.number:
                    raise ValueError("a table of strings holds one twice")
                self.indexed += 1
                slot[0] = Slot(codes[i], self.indexed)
        return 0

    cdef int32_t put(self, const uint8_t* key, int64_t length) except -1 nogil:
        self.catch_up()
        cdef int32_t number = index_of(self, key, length)
        return number if number >= 0 else self.append(key, length)

    def packed(self):
        """The strings as one array of bytes."""
        return np.frombuffer(self.data[:self.starts[self.size]], np.uint8)

    def add(self, strings):
        """The number of each of `strings` (str items, or another table), adding the new ones."""
        cdef Strings other
        cdef bytes key
        cdef int64_t i
        cdef int32_t[::1] out
        if isinstance(strings, Strings):
            other, out = strings, self.find(strings)
            for i in range(other.size):
                if out[i] < 0:
                    out[i] = self.append(string_at(other, i), length_at(other, i))
        else:
            out = np.empty(len(strings), np.int32)
            for i, string in zip(range(out.shape[0]), strings):
                key = str.encode(string, "utf-8", "surrogatepass") + bytes(OVERREAD)
                out[i] = self.put(key, len(key) - OVERREAD)
            self.catch_up()
        return np.asarray(out)

    def find(self, strings):
        """The number of each of `strings` (str items, or another table); -1 where it is absent."""
        cdef Strings other
        if not isinstance(strings, Strings):
            other = Strings()
            numbers = other.add(strings)
            return self.find(other)[numbers]
        if strings is self:
            return np.arange(self.size, dtype=np.int32)
        self.catch_up()
        other = strings
        numbers = np.empty(other.size, np.int32)
        cdef int32_t[::1] out = numbers
        cdef Span[AHEAD] keys
        cdef int64_t i, size, first = 0
        with nogil:
            while first < other.size:
                size = min(other.size - first, AHEAD)
                for i in range(size):
                    keys[i] = span_at(other, first + i)
                find_each(self, keys, size, &out[first])
                first += size
        return numbers

    def subset(self, numbers):
        """A new table of the strings with these distinct numbers, in their order."""
        cdef const int64_t[::1] chosen = np.ascontiguousarray(numbers, np.int64)
        cdef Strings subset = Strings()
        cdef int64_t i
        for i in chosen:
            if not 0 <= i < self.size:
                raise IndexError(f"no string {i} among {self.size}")
            subset.append(string_at(self, i), length_at(self, i))
        return subset

    def take(self, numbers=None):
        """The strings with these numbers, or all of them, as a list."""
        cdef int64_t i
        strings = []
        for i in range(self.size) if numbers is None else np.asarray(numbers).tolist():
            if not 0 <= i < self.size:
                raise IndexError(f"no string {i} among {self.size}")
            strings.append(
                PyUnicode_DecodeUTF8(<char*>string_at(self, i), length_at(self, i), "surrogatepass")
            )
        return strings
