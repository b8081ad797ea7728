"""Reading any term as a few rows of the distilled table.

A term that the table names is its own row. Any other word is tried as a stretched word (soooo), as
a typo of a common word (pasword), and as words and fragments run together (ecofashion).

Each name has a rarity in bits: -log2 of its share of running English. The best reading is the one
with the fewest bits, and a split counts only as far as it takes fewer bits than random letters
would. So gibberish comes to nothing.

Typos are found as in Garbe's SymSpell: two words that are one slip apart are equal once at most one
letter is left out of each.

A guess tries dozens of strings, and few are words. So strings go by a polynomial hash, which a
word's prefixes give for any part of it in one step, and a filter stands before each table. `words`
has the names that can be guessed, with their bits. `near` has the common ones, whole and with each
letter left out in turn.
"""

cimport cython
from libc.string cimport memcmp, memcpy

from ..core._keys cimport Record, home_of, may_hold, record_of
from ..core._strings cimport length_at, string_at

import numpy as np

cdef extern from "_dispatch.h" nogil:
    void prefetch "semkern_prefetch"(const void*)

cpdef enum:
    NO_PART = 255  # in place of the bits of a name that is never guessed, such as a pair
    COMMON_BITS = 19  # about twice in a million words; a typo is seldom meant as a rarer word

cdef enum:
    LONGEST_WORD = 40  # bytes; longer ones are codes
    LONGEST_PART = 16
    SHORTEST_PART = 3  # shorter parts hold a split together, but say nothing
    SHORTEST_GUESS = 4  # nearly any three letters are one slip from a word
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
cdef uint64_t BASE = 0xD6E8FEB86659FD93ULL
cdef uint64_t[LONGEST_WORD + 1] powers = [pow(int(BASE), n, 2**64) for n in range(LONGEST_WORD + 1)]


cdef struct Part:  # of a word
    uint64_t hash
    int32_t start, stop


cdef struct Step:  # in a split
    int32_t bits  # of the split so far
    int32_t name, start


cdef inline uint64_t hash_prefixes(const uint8_t* word, int64_t length,
                                   uint64_t* prefixes) noexcept nogil:
    """Write the hashes of the first 0, 1, ... `length` letters, and return the last."""
    cdef int64_t at
    prefixes[0] = 0
    for at in range(length):
        prefixes[at + 1] = prefixes[at] * BASE + word[at] + 1
    return prefixes[length]


cdef inline uint64_t part_hash(const uint64_t* prefixes, int64_t start,
                               int64_t stop) noexcept nogil:
    return prefixes[stop] - prefixes[start] * powers[stop - start]


cdef inline uint64_t hash_without(const uint64_t* prefixes, int64_t length,
                                  int64_t at) noexcept nogil:
    """Of the word with one letter left out."""
    return prefixes[length] + (prefixes[at] - prefixes[at + 1]) * powers[length - at - 1]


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
    """Finds terms' rows. Threads can share it.

    `rows` and `bits` have a value for each of `names`. An inflected word shares its lemma's row.
    """

    def __cinit__(self, Strings names not None, rows, bits):
        self.names, self.rows, self.bits = names, rows, bits
        if not names.size == len(rows) == len(bits):
            raise ValueError("the speller's tables do not fit each other")
        cdef const int64_t[::1] guessable = np.flatnonzero(bits < NO_PART).astype(np.int64)
        cdef int64_t name, variants = 0
        for name in guessable:
            variants += 1 + length_at(names, name) if self.bits[name] <= COMMON_BITS else 0
        self.words, self.in_words = KeyTable(len(guessable)), KeyFilter(len(guessable))
        self.near, self.in_near = KeyTable(variants), KeyFilter(variants)
        for name in guessable:
            if 0 < length_at(names, name) <= LONGEST_WORD:
                enter(self, name)

    cdef TermIndex index(self, Strings entries):
        """Of `names`, for a scanner with these entries. It is kept for the next model."""
        if self.indexed is None or self.indexed[0] is not entries:
            self.indexed = entries, TermIndex(entries, self.names)
        return self.indexed[1]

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
        cdef uint64_t[LONGEST_WORD + 1] prefixes
        cdef uint64_t whole = hash_prefixes(key, letters, prefixes)
        cdef int32_t name = record_of(self.words, whole).number if letters < length else -1
        if name < 0:
            name = self.unstretched(key, letters)
        if name < 0:
            name = self.corrected(key, prefixes, letters)
        if name < 0:
            return self.split(prefixes, letters)
        add_part(&reading, self.rows[name], GUESS_WEIGHT)
        return reading

    cdef int32_t unstretched(self, const uint8_t* key, int64_t length) noexcept nogil:
        """The commonest word left when runs of three or more are cut to one or two, or -1."""
        cdef uint8_t[LONGEST_WORD] word
        cdef uint64_t[LONGEST_WORD + 1] prefixes
        cdef int64_t kept, start, stop, size, triples = 0
        cdef Record record, best = Record(0, -1, COMMON_BITS + 1)
        for start in range(length - 2):
            triples += (key[start] == key[start + 1]) & (key[start] == key[start + 2])
        for kept in range(1, 3 if triples else 1):
            start = size = 0
            while start < length:
                stop = start + 1
                while stop < length and key[stop] == key[start]:
                    stop += 1
                memcpy(word + size, key + start, stop - start)
                size += kept if stop - start > 2 else stop - start
                start = stop
            if size <= kept:  # it is all one letter
                break
            record = record_of(self.words, hash_prefixes(word, size, prefixes))[0]
            if record.number >= 0 and record.bits < best.bits:
                best = record
        return best.number

    cdef int32_t corrected(self, const uint8_t* key, const uint64_t* prefixes,
                           int64_t length) noexcept nogil:
        """The likeliest common word that is one slip away, or -1."""
        cdef uint64_t[LONGEST_WORD + 1] hashes
        cdef int32_t[2 * LONGEST_WORD + 3] candidates
        cdef const Record* record
        cdef int32_t name, best = -1
        cdef int64_t at, found = 0, tried = may_hold(self.in_near, prefixes[length])
        cdef int bits, fewest = NEVER
        hashes[0] = prefixes[length]
        for at in range(length):
            hashes[tried] = hash_without(prefixes, length, at)
            tried += may_hold(self.in_near, hashes[tried])
        for at in range(tried):
            prefetch(home_of(self.near, hashes[at]))
        for at in range(tried):
            record = record_of(self.near, hashes[at])
            candidates[found] = record.number
            found += record.number >= 0
            candidates[found] = record.bits - 1
            found += record.bits > 0
        for name in candidates[:found]:
            bits = self.bits[name] + slip_bits(
                key, length, string_at(self.names, name), length_at(self.names, name)
            )
            if bits < fewest:
                best, fewest = name, bits
        return best

    cdef Reading split(self, const uint64_t* prefixes, int64_t length) noexcept nogil:
        """The run of names with the fewest bits, by Viterbi's algorithm."""
        cdef Part[LONGEST_WORD * LONGEST_PART] parts  # that may be names, in order of their starts
        cdef int64_t start, stop, i, size = 0
        for start in range(length):
            for stop in range(start + 1, min(start + LONGEST_PART, length) + 1):
                parts[size] = Part(part_hash(prefixes, start, stop), start, stop)
                size += may_hold(self.in_words, parts[size].hash)
        for i in range(size):
            prefetch(home_of(self.words, parts[i].hash))

        cdef Step[LONGEST_WORD + 1] steps  # the last of the best split of the first i letters
        cdef const Record* record
        cdef int32_t bits
        for stop in range(length + 1):
            steps[stop].bits = NEVER if stop else 0
        for i in range(size):
            start, stop, bits = parts[i].start, parts[i].stop, steps[parts[i].start].bits
            if bits <= RANDOM_LETTER_BITS * start + HOPELESS_BITS:
                record = record_of(self.words, parts[i].hash)
                if (record.number >= 0) & (bits + <int32_t>record.bits < steps[stop].bits):
                    steps[stop] = Step(bits + record.bits, record.number, start)

        cdef Reading reading = UNREADABLE
        cdef float saved = RANDOM_LETTER_BITS * length - steps[length].bits
        cdef float weight = GUESS_WEIGHT * min(saved / SURE_BITS, 1)
        stop = length
        while saved > 0 and stop > 0 and reading.size < MOST_PARTS:
            if stop - steps[stop].start >= SHORTEST_PART:
                add_part(&reading, self.rows[steps[stop].name], weight)
            stop = steps[stop].start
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


cdef int enter(Speller speller, int32_t name) except -1:
    """Put a name in the tables.

    In `near`, a record's bits are the common word that it spells, plus one. Its number is the
    commonest word that it spells with a letter left out.
    """
    cdef uint64_t[LONGEST_WORD + 1] prefixes
    cdef int64_t at, length = length_at(speller.names, name)
    cdef uint64_t shorter, whole = hash_prefixes(string_at(speller.names, name), length, prefixes)
    cdef Record* record = speller.words.put(whole)
    record.number, record.bits = name, speller.bits[name]
    speller.in_words.add(whole)
    if speller.bits[name] > COMMON_BITS:
        return 0
    speller.near.put(whole).bits = name + 1
    speller.in_near.add(whole)
    for at in range(length if SHORTEST_GUESS <= length <= LONGEST_PART else 0):
        shorter = hash_without(prefixes, length, at)
        record = speller.near.put(shorter)
        if record.number < 0 or speller.bits[name] < speller.bits[record.number]:
            record.number = name
        speller.in_near.add(shorter)
    return 0
