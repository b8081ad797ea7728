"""Reading any term as a few rows of the distilled table.

A term that the table names is its own row. Any other word is tried as a stretched word (soooo), as
a typo of a common word (pasword), and as words and fragments run together (ecofashion).

Each name has a rarity in bits: -log2 of its share of running English. The best reading is the one
with the fewest bits, and a split counts only as far as it takes fewer bits than random letters
would. So gibberish comes to nothing.

Typos are found as in Garbe's SymSpell: two words that are one slip apart are equal once at most one
letter is left out of each. `shortened` holds the common words with each letter left out in turn.
"""

cimport cython
from libc.string cimport memcmp, memcpy

from ..core._strings cimport index_of, length_at, string_at

import numpy as np

cpdef enum:
    NO_PART = 255  # in place of the bits of a name that is never guessed, such as a pair
    COMMON_BITS = 19  # about twice in a million words; a typo is seldom meant as a rarer word

cdef enum:
    LONGEST_WORD = 40  # bytes; longer ones are codes
    LONGEST_PART = 16
    SHORTEST_PART = 3  # shorter parts hold a split together, but say nothing
    SHORTEST_GUESS = 4  # nearly any three letters are one slip from a word
    BUFFER = LONGEST_WORD + 8  # hash_of reads past a key
    NEVER = 10000  # bits
    # What a slip costs, in bits. A wrong or extra letter could have been any of 26.
    LIKELY_SLIP = 0
    UNLIKELY_SLIP = 4
    SURE_BITS = 8  # a split that saves this many over random letters has its full weight
    HOPELESS_BITS = 10  # a split that has fallen this far behind them is given up

cdef float RANDOM_LETTER_BITS = 4.7  # log2(26)
cdef float GUESS_WEIGHT = 0.8  # a guess may be wrong, so it counts for less than a known word
cdef Reading UNREADABLE  # all zeros, as C starts it
UNREADABLE.is_guess = True


cdef inline void leave_out(
    const uint8_t* key, int64_t length, int64_t at, uint8_t* out
) noexcept nogil:
    memcpy(out, key, at)
    memcpy(out + at, key + at + 1, length - at - 1)


cdef int slip_bits(
    const uint8_t* typed, int64_t length, const uint8_t* meant, int64_t meant_length
) noexcept nogil:
    """The cost of the one slip that turns `meant` into `typed`, or NEVER."""
    cdef int64_t at = 0
    while at < min(length, meant_length) and typed[at] == meant[at]:
        at += 1
    cdef int64_t rest = length - at - 1  # the letters typed after the first wrong one
    # A short word with a wrong letter, or any word with a wrong start, is mostly another word.
    cdef int unlikely = UNLIKELY_SLIP if length > SHORTEST_GUESS and at > 0 else NEVER
    if length == meant_length - 1 and memcmp(typed + at, meant + at + 1, rest + 1) == 0:
        return LIKELY_SLIP  # a letter left out
    if length == meant_length + 1 and memcmp(typed + at + 1, meant + at, rest) == 0:
        return LIKELY_SLIP if at > 0 and typed[at] == typed[at - 1] else unlikely  # one too many
    if length != meant_length or at == length:
        return NEVER
    if memcmp(typed + at + 1, meant + at + 1, rest) == 0:
        return unlikely  # a wrong letter
    if typed[at] == meant[at + 1] and typed[at + 1] == meant[at]:
        return LIKELY_SLIP if memcmp(typed + at + 2, meant + at + 2, rest - 1) == 0 else NEVER
    return NEVER


cdef inline void add_part(Reading* reading, int32_t row, float weight) noexcept nogil:
    reading.rows[reading.size], reading.weights[reading.size] = row, weight
    reading.size += 1


@cython.final
cdef class Speller:
    """Finds terms' rows. It never changes, so threads can share it.

    `rows` and `bits` have a value for each of `names`. An inflected word shares its lemma's row.
    """

    def __cinit__(self, Strings names not None, rows, bits):
        self.names, self.rows, self.bits = names, rows, bits
        if not names.size == len(rows) == len(bits):
            raise ValueError("the speller's tables do not fit each other")
        cdef int32_t[::1] common = np.flatnonzero(bits <= COMMON_BITS).astype(np.int32)
        cdef uint8_t[BUFFER] shorter
        cdef int64_t at, length, seen
        cdef int32_t name, number
        self.shortened = Strings()
        self.shortened_from = np.empty(len(common) * LONGEST_PART, np.int32)
        for name in common:
            length = length_at(names, name)
            for at in range(length if SHORTEST_GUESS <= length <= LONGEST_PART else 0):
                leave_out(string_at(names, name), length, at, shorter)
                seen = self.shortened.size
                number = self.shortened.put(shorter, length - 1)
                if number == seen or self.bits[name] < self.bits[self.shortened_from[number]]:
                    self.shortened_from[number] = name

    cdef Reading read(self, const uint8_t* key, int64_t length) noexcept nogil:
        """The rows that stand for a term. Eight bytes past the key's end must be readable."""
        cdef int32_t name = index_of(self.names, key, length)
        return self.guess(key, length) if name < 0 else self.named(name)

    cdef Reading named(self, int32_t name) noexcept nogil:
        cdef Reading reading = UNREADABLE
        reading.is_guess = False
        add_part(&reading, self.rows[name], 1)
        return reading

    cdef Reading guess(self, const uint8_t* key, int64_t length) noexcept nogil:
        """Only English letters are guessed at, with digits after them at most, as in iphone15."""
        cdef Reading reading = UNREADABLE
        cdef int64_t at, letters = 0
        while letters < length and b"a" <= key[letters] <= b"z":
            letters += 1
        for at in range(letters, length):
            if not b"0" <= key[at] <= b"9":
                return UNREADABLE
        if not SHORTEST_GUESS <= letters <= LONGEST_WORD:
            return UNREADABLE
        cdef int32_t name = index_of(self.names, key, letters) if letters < length else -1
        if name < 0:
            name = self.unstretched(key, letters)
        if name < 0:
            name = self.corrected(key, letters)
        if name < 0:
            return self.split(key, letters)
        add_part(&reading, self.rows[name], GUESS_WEIGHT)
        return reading

    cdef int32_t unstretched(self, const uint8_t* key, int64_t length) noexcept nogil:
        """The commonest word left when runs of three or more are cut to one or two, or -1."""
        cdef uint8_t[BUFFER] word
        cdef int64_t kept, start, stop, size
        cdef int32_t name, best = -1
        for kept in range(1, 3):
            start = size = 0
            while start < length:
                stop = start + 1
                while stop < length and key[stop] == key[start]:
                    stop += 1
                memcpy(word + size, key + start, stop - start)
                size += kept if stop - start > 2 else stop - start
                start = stop
            if size == length or size <= kept:  # nothing is stretched, or it is all one letter
                break
            name = index_of(self.names, word, size)
            if name >= 0 and self.bits[name] < (self.bits[best] if best >= 0 else COMMON_BITS + 1):
                best = name
        return best

    cdef int32_t corrected(self, const uint8_t* key, int64_t length) noexcept nogil:
        """The likeliest common word that is one slip away, or -1."""
        cdef uint8_t[BUFFER] shorter
        cdef int32_t[2 * LONGEST_WORD + 1] candidates
        cdef int32_t name, number, best = -1
        cdef int64_t at, found = 0
        cdef int bits, fewest = NEVER
        number = index_of(self.shortened, key, length)
        if number >= 0:
            candidates[0], found = self.shortened_from[number], 1
        for at in range(length):
            leave_out(key, length, at, shorter)
            number = index_of(self.shortened, shorter, length - 1)
            if number >= 0:
                candidates[found] = self.shortened_from[number]
                found += 1
            name = index_of(self.names, shorter, length - 1)
            if name >= 0 and self.bits[name] <= COMMON_BITS:
                candidates[found] = name
                found += 1
        for name in candidates[:found]:
            bits = self.bits[name] + slip_bits(
                key, length, string_at(self.names, name), length_at(self.names, name)
            )
            if bits < fewest:
                best, fewest = name, bits
        return best

    cdef Reading split(self, const uint8_t* key, int64_t length) noexcept nogil:
        """The run of names with the fewest bits, by Viterbi's algorithm."""
        # For the best split of the first i bytes: its bits, and its last name.
        cdef int[LONGEST_WORD + 1] fewest
        cdef int32_t[LONGEST_WORD + 1] last
        cdef int64_t start, stop
        cdef int32_t name
        fewest[0] = 0
        for stop in range(1, length + 1):
            fewest[stop] = NEVER
        for start in range(length):
            if fewest[start] > RANDOM_LETTER_BITS * start + HOPELESS_BITS:
                continue
            for stop in range(start + 1, min(start + LONGEST_PART, length) + 1):
                name = index_of(self.names, key + start, stop - start)
                if name >= 0 and fewest[start] + self.bits[name] < fewest[stop]:
                    fewest[stop], last[stop] = fewest[start] + self.bits[name], name
        cdef Reading reading = UNREADABLE
        cdef float saved = RANDOM_LETTER_BITS * length - fewest[length]
        stop = length
        while saved > 0 and stop > 0 and reading.size < MOST_PARTS:
            name = last[stop]
            if length_at(self.names, name) >= SHORTEST_PART:
                add_part(&reading, self.rows[name], GUESS_WEIGHT * min(saved / SURE_BITS, 1))
            stop -= length_at(self.names, name)
        return reading

    def read_all(self, Strings terms not None):
        """A CSR matrix of terms by rows as (indptr, rows, weights), and which terms are guessed."""
        indptr, is_guess = np.zeros(terms.size + 1, np.int64), np.empty(terms.size, np.uint8)
        rows = np.empty(terms.size * MOST_PARTS, np.int32)
        weights = np.empty(terms.size * MOST_PARTS)
        cdef int64_t[::1] ends = indptr
        cdef int32_t[::1] rows_out = rows
        cdef double[::1] weights_out = weights
        cdef uint8_t[::1] is_guess_out = is_guess
        cdef int64_t term, part, size = 0
        cdef const int32_t[::1] names = self.names.find(terms)  # quicker than one by one
        cdef Reading reading = UNREADABLE
        with nogil:
            for term in range(terms.size):
                if names[term] < 0:
                    reading = self.guess(string_at(terms, term), length_at(terms, term))
                else:
                    reading = self.named(names[term])
                for part in range(reading.size):
                    rows_out[size], weights_out[size] = reading.rows[part], reading.weights[part]
                    size += 1
                ends[term + 1], is_guess_out[term] = size, reading.is_guess
        return indptr, rows[:size], weights[:size], is_guess.view(bool)
