"""Words to terms: lemmas, multiword terms, words that the lexicon lacks, and pairs of those.

One hash table holds every word and phrase of the lexicon, a phrase under its words' keys chained
together. A filter of the phrases stands before it, so that most words cost one look-up. The table
is larger than the caches, so records are fetched some words ahead.
"""

cimport cython
from libc.stdlib cimport free
from libc.string cimport memchr, memcpy, memset

from ..core._keys cimport Record, chained, home_of, key_of, may_hold, place_of, record_of
from ..core._strings cimport Span, length_at, reserve, span_at, string_at
from ._names cimport START, TermIndex, term_key
from ._split cimport Texts, Word, text_of
from ._utf8 cimport TAG_FILLER

import numpy as np

cdef extern from "_dispatch.h" nogil:
    void prefetch "semkern_prefetch"(const void*)

cdef enum:
    AHEAD = 32  # words
    BAGS = 8  # texts that are counted together
    CHARACTERS_A_COLUMN = 6  # a guess at a batch's columns, as growing their table is slow
    MOST_FIRST_COLUMNS = 1 << 16
    PLACES_A_MENTION = 8  # in a bag's hash table: a collision costs a mispredicted branch
    CACHED_PLACES = 16384  # beyond these, a missed cache costs more


def fold_words(texts, fold):
    """Each text's words as the scanner spells them, joined by spaces."""
    cdef Splitter splitter = Splitter(fold)
    cdef Word word
    folded = []
    for text in texts:
        splitter.read(text_of(text))
        spellings = [word.spelling[:word.length] for word in splitter.words[:splitter.size]]
        folded.append(b" ".join(spellings).decode())
    return folded


@cython.final
cdef class Scanner:
    """Finds the lexicon's terms in texts. It never changes, so threads can share it.

    `lemma` gives for each entry the entry that it counts as, or -1 for the mere start of a phrase.
    """

    def __cinit__(self, Strings entries not None, const int32_t[::1] lemma not None,
                  const uint8_t[::1] flags not None, fold):
        if not 0 <= np.max(lemma, initial=-1) < entries.size == len(lemma) == len(flags):
            raise ValueError("the scanner's tables do not fit each other")
        self.entries, self.fold, self.table = entries, fold, KeyTable(entries.size)
        self.phrases = KeyFilter(entries.size // 2)  # about half of them are
        cdef uint64_t[AHEAD] keys
        cdef Record* record
        cdef int64_t i, size, start = 0
        cdef int32_t term
        cdef uint32_t bits
        while start < entries.size:
            size = min(entries.size - start, AHEAD)
            for i in range(size):
                keys[i] = entry_key(span_at(entries, start + i), self.phrases)
                prefetch(home_of(self.table, keys[i]))
            for i in range(size):
                term = max(lemma[start + i], -1)
                bits = flags[start + i] & CONTINUES | (flags[term] & STOP if term >= 0 else 0)
                if term >= 0 or bits:
                    record = self.table.put(keys[i])
                    record.number, record.bits = term, bits
            start += size

    def count(self, texts, bint stop_words, bint parts, int64_t pairs, Strings dropped=None):
        """Count terms: (indptr, columns, counts, each column's name, each column's entry or -1).

        A row lists its terms as they first appear, pairs last. `new_bags` has the options.
        """
        cdef Texts batch = Texts(texts)
        cdef int64_t size, first = 0, n = batch.size
        cdef void* bags[BAGS]
        _held = new_bags(bags, min(n, BAGS), self, stop_words, parts, pairs, dropped)
        indptr = np.zeros(n + 1, np.int64)
        cdef int64_t[::1] ends = indptr
        cdef Tally tally = Tally(min(batch.length // CHARACTERS_A_COLUMN, MOST_FIRST_COLUMNS))
        with nogil:
            while first < n:
                size = min(n - first, BAGS)
                fill_each(bags, batch.items + first, size)
                tally.add_rows(bags, size, &ends[first + 1])
                first += size
        return (
            indptr, copied(tally.columns, tally.size), copied(tally.counts, tally.size),
            tally.names, copied(tally.entries, tally.names.size),
        )

    def spans(self, string):
        """The terms of a text's running words in order, as rows of (start, stop, entry or -1).

        Symbols, links and markup have no span.
        """
        cdef Splitter text = Splitter(self.fold)
        cdef int64_t size, start, stop, at = 0, n = 0
        text.read(text_of(string))
        look_up_words(self, text.words, text.size)
        spans = np.empty((text.size, 3), np.int64)
        cdef int64_t[:, ::1] out = spans
        while at < text.size:
            size = 1
            if text.words[at].start < text.words[at].stop:
                out[n, 2] = longest_match(self, text.words + at, &size).number
                start, stop = text.words[at].start, text.words[at + size - 1].stop
                while text.utf8[stop] == TAG_FILLER:  # the last byte, as the text starts at 1
                    stop -= 1
                out[n, 0], out[n, 1] = start, stop
                n += 1
            at += size
        spans = spans[:n]
        if not string.isascii():
            utf8 = np.frombuffer(string.encode("utf-8", "surrogatepass"), np.uint8)
            spans[:, :2] = np.searchsorted(np.flatnonzero(utf8 & 0xC0 != 0x80), spans[:, :2])
        return spans


cdef uint64_t entry_key(Span entry, KeyFilter phrases) noexcept nogil:
    """Its words' keys chained together. That of a phrase is added to `phrases`."""
    cdef const uint8_t* word = entry.start
    cdef const uint8_t* end = word + entry.length
    cdef const uint8_t* space
    cdef uint64_t key = 0, own = 0
    while word <= end:
        space = <const uint8_t*>memchr(word, b" ", end - word)
        space = space if space else end
        own = key_of(word, space - word)
        key = own if word == entry.start else chained(key, own)
        word = space + 1
    if key != own:
        phrases.add(key)
    return key


cdef void look_up_words(Scanner scanner, Word* words, int64_t n) noexcept nogil:
    """Copy each word's record, with CONTINUES only if the filter allows it. Fetch such phrases."""
    cdef Record record, before = Record(0, -1, 0)
    cdef uint64_t phrase
    cdef int64_t i
    for i in range(n):
        prefetch(home_of(scanner.table, words[min(i + AHEAD, n)].key))
        record = record_of(scanner.table, words[i].key)[0]
        words[i].entry, words[i].bits = record.number, record.bits & STOP
        phrase = chained(before.key, words[i].key)
        # One branch for all three: the first two pass too often to be predicted.
        if (before.bits >= CONTINUES) & words[i].is_joined & may_hold(scanner.phrases, phrase):
            words[i - 1].bits = before.bits
            prefetch(home_of(scanner.table, phrase))
        before = record


cdef inline Record longest_match(Scanner scanner, const Word* words, int64_t* size) noexcept nogil:
    """The record of the longest term that starts at words[0]. Sets how many words it has."""
    cdef Record record = record_in(words[0]), longest = record
    cdef int64_t n = 1
    size[0] = 1
    while record.bits & CONTINUES and words[n].is_joined:
        if not may_hold(scanner.phrases, chained(record.key, words[n].key)):
            break
        record = record_of(scanner.table, chained(record.key, words[n].key))[0]
        n += 1
        if record.number >= 0:
            longest, size[0] = record, n
    return longest


cdef inline Record record_in(Word word) noexcept nogil:
    return Record(word.key, word.entry, word.bits)


@cython.final
cdef class Bag:
    """The distinct terms of one text at a time, and their counts.

    `stop_words` keeps function words. With `parts`, the words of a multiword term are counted too.
    So is each of the first `pairs` terms together with the one before it, under the entry PAIR.
    The text is read as if the terms whose keys are in `dropped` were not in it.
    """

    def __cinit__(self, Scanner scanner not None, bint stop_words, bint parts, int64_t pairs,
                  KeyTable dropped=None):
        self.scanner, self.splitter, self.dropped = scanner, Splitter(scanner.fold), dropped
        self.stop_words, self.parts, self.pairs = stop_words, parts, max(pairs, 0)

    def __dealloc__(self):
        free(self.terms)
        free(self.places)
        free(self.opening)
        free(self.pair_name)

    cdef int fill(self, Text text) except -1 nogil:
        self.split(text)
        self.look_up()
        return self.count()

    cdef int split(self, Text text) except -1 nogil:
        cdef int64_t i
        self.splitter.read(text)
        for i in range(min(AHEAD, self.splitter.size)):
            prefetch(home_of(self.scanner.table, self.splitter.words[i].key))
        return 0

    cdef void look_up(self) noexcept nogil:
        look_up_words(self.scanner, self.splitter.words, self.splitter.size)

    cdef int count(self) except -1 nogil:
        if self.dropped is not None:
            cut_dropped(self)
            self.look_up()  # words have new neighbours
        cdef int64_t words = self.splitter.size, pairs = min(words, self.pairs)
        reserve(&self.terms, &self.terms_capacity, 2 * words + pairs, sizeof(Term))
        reserve(&self.opening, &self.opening_capacity, pairs + 1, sizeof(Term))
        cdef int64_t i, mentions = list_mentions(self, &pairs)
        cdef uint64_t key, previous = START
        for i in range(pairs):
            key = self.opening[i].key
            self.terms[mentions + i] = Term(chained(previous, key), PAIR, 0, False, i)
            previous = key
        cdef int64_t total = mentions + pairs
        cdef int64_t places = max(min(PLACES_A_MENTION * total, CACHED_PLACES), 2 * total) + 1
        reserve(&self.places, &self.places_capacity, places, sizeof(int32_t))
        memset(self.places, 0, places * sizeof(int32_t))
        self.first_pair = merge(self.terms, 0, 0, mentions, self.places, places)
        self.size = merge(self.terms, self.first_pair, mentions, total, self.places, places)
        return 0

    cdef const uint8_t* name(self, const Term* term, int64_t* length) except NULL nogil:
        """A term's name, good until the next call. A pair's is "first + second" or "^ + second"."""
        if term.entry >= 0:
            length[0] = length_at(self.scanner.entries, term.entry)
            return string_at(self.scanner.entries, term.entry)
        if term.entry != PAIR:
            length[0] = self.splitter.words[term.origin].length
            return self.splitter.words[term.origin].spelling
        cdef int64_t left = 1, right
        cdef const uint8_t* first = b"^"
        if term.origin > 0:
            first = self.name(self.opening + term.origin - 1, &left)
        cdef const uint8_t* second = self.name(self.opening + term.origin, &right)
        length[0] = left + 3 + right
        reserve(&self.pair_name, &self.pair_name_capacity, length[0] + 16, 1)
        memcpy(self.pair_name, first, left)
        memcpy(self.pair_name + left, b" + ", 3)
        memcpy(self.pair_name + left + 3, second, right)
        return self.pair_name


cdef list new_bags(void** bags, int64_t n, Scanner scanner, bint stop_words, bint parts,
                   int64_t pairs, Strings dropped):
    """Point `bags` at n new ones, which live as long as the returned list.

    The options are those of `Bag`, but `dropped` has the terms' spellings.
    """
    keys = TermIndex(scanner.entries, dropped).table if dropped else None
    held = [Bag(scanner, stop_words, parts, pairs, keys) for _ in range(n)]
    for i, bag in enumerate(held):
        bags[i] = <void*>bag
    return held


cdef int fill_each(void** bags, const Text* texts, int64_t n) except -1 nogil:
    """`fill` for n bags. Each step fetches for the next, so they take turns while they wait."""
    cdef int64_t i
    for i in range(n):
        (<Bag>bags[i]).split(texts[i])
    for i in range(n):
        (<Bag>bags[i]).look_up()
    for i in range(n):
        (<Bag>bags[i]).count()
    return 0


cdef void cut_dropped(Bag bag) noexcept nogil:
    """Take out the words of each dropped term, be it one word or a phrase."""
    cdef Word* words = bag.splitter.words
    cdef int64_t size, at = 0, kept = 0
    cdef int32_t entry
    while at < bag.splitter.size:
        entry = longest_match(bag.scanner, words + at, &size).number
        if not record_of(bag.dropped, term_key(entry, words[at].key)).key:
            entry, size = words[at].entry, 1
        if record_of(bag.dropped, term_key(entry, words[at].key)).key:
            words[at + size].is_joined &= words[at].is_joined
        else:
            words[kept] = words[at]
            kept += 1
        at += size
    words[kept], bag.splitter.size = words[at], kept


cdef inline Term term_of(Record record, int64_t word) noexcept nogil:
    return Term(term_key(record.number, record.key), record.number, 0, record.bits & STOP, word)


cdef inline int64_t list_mentions(Bag bag, int64_t* pairs) noexcept nogil:
    """Write a term for each mention, and return how many. The first `pairs` are the opening too.

    `pairs` is lowered if the text has fewer.
    """
    cdef const Word* words = bag.splitter.words
    cdef Term* out = bag.terms
    cdef uint32_t skipped = 0 if bag.stop_words else STOP
    cdef int64_t i, size, at = 0, opened = 0, n = bag.splitter.size, wanted = pairs[0]
    cdef Record record
    while at < n:
        record = longest_match(bag.scanner, words + at, &size)
        out[0] = term_of(record, at)
        if opened < wanted and not record.bits & skipped:
            bag.opening[opened] = term_of(record, at)
            opened += 1
        out += not record.bits & skipped
        if size > 1 and bag.parts:
            for i in range(at, at + size):
                out[0] = term_of(record_in(words[i]), i)
                out += not words[i].bits & skipped
        at += size
    pairs[0] = opened
    return out - bag.terms


cdef inline int64_t merge(Term* terms, uint32_t size, int64_t start, int64_t stop, int32_t* places,
                          int64_t n_places) noexcept nogil:
    """Count the mentions from `start` to `stop` into the first `size` terms. Returns the new size.

    Whether a term is new cannot be predicted, so there is no branch on it: each mention is moved
    behind the terms, and a free place is taken to point there.
    """
    cdef Term mention
    cdef int64_t i, at
    cdef uint32_t index
    for i in range(start, stop):
        mention = terms[i]
        terms[size] = mention
        at = place_of(mention.key, n_places)
        while True:
            index = min(<uint32_t>(places[at] - 1), size)
            if terms[index].key == mention.key:
                break
            at = at + 1 if at + 1 < n_places else 0
        places[at] = index + 1
        terms[index].count += 1
        size += index == size
    return size


@cython.final
cdef class Tally:
    """The growing CSR matrix of a batch, whose columns are terms in order of arrival."""

    cdef Strings names
    cdef KeyTable column_of
    cdef int32_t* entries  # by column
    cdef int32_t* columns
    cdef int32_t* counts
    cdef int64_t size, entries_capacity, columns_capacity, counts_capacity

    def __cinit__(self, int64_t columns):
        self.names, self.column_of = Strings(), KeyTable(columns)

    def __dealloc__(self):
        free(self.entries)
        free(self.columns)
        free(self.counts)

    cdef int add_rows(self, void** bags, int64_t n, int64_t* ends) except -1 nogil:
        """A row for each bag. `ends` gets where each row ends."""
        cdef int64_t i
        for i in range(n):
            self.fetch_columns(<Bag>bags[i])
        for i in range(n):
            self.fetch_names(<Bag>bags[i])
        for i in range(n):
            self.add_row(<Bag>bags[i])
            ends[i] = self.size
        return 0

    cdef void fetch_columns(self, Bag bag) noexcept nogil:
        cdef int64_t i
        for i in range(bag.size):
            prefetch(home_of(self.column_of, bag.terms[i].key))
        for i in range(min(bag.first_pair, bag.pairs)):
            prefetch(bag.scanner.entries.starts + max(bag.terms[i].entry, 0))

    cdef void fetch_names(self, Bag bag) noexcept nogil:
        """Those of the first terms. Most texts have a new pair of them, which needs a name."""
        cdef int64_t i
        for i in range(min(bag.first_pair, bag.pairs)):
            prefetch(string_at(bag.scanner.entries, max(bag.terms[i].entry, 0)))

    cdef int add_row(self, Bag bag) except -1 nogil:
        cdef int64_t i
        cdef int32_t column
        reserve(&self.columns, &self.columns_capacity, self.size + bag.size, sizeof(int32_t))
        reserve(&self.counts, &self.counts_capacity, self.size + bag.size, sizeof(int32_t))
        for i in range(bag.size):
            column = record_of(self.column_of, bag.terms[i].key).number
            if column < 0:
                column = self.new_column(bag, i)
            self.columns[self.size + i], self.counts[self.size + i] = column, bag.terms[i].count
        self.size += bag.size
        return 0

    cdef int32_t new_column(self, Bag bag, int64_t term) except -1 nogil:
        cdef int64_t length
        cdef const uint8_t* name = bag.name(bag.terms + term, &length)
        cdef int32_t column = self.names.append(name, length)
        reserve(&self.entries, &self.entries_capacity, column + 1, sizeof(int32_t))
        self.entries[column] = bag.terms[term].entry
        self.column_of.put(bag.terms[term].key).number = column
        return column


cdef object copied(const int32_t* values, int64_t size):
    array = np.empty(size, np.int32)
    cdef int32_t[::1] out = array
    if size:
        memcpy(&out[0], values, size * sizeof(int32_t))
    return array
