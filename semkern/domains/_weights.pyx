"""From texts to the categorizer's weights in one pass, with no Python between the steps.

A few texts at a time go through up to three steps, each of which rewrites their rows of weights:

1. WordNet's evidence gives shares of the classes (_evidence.pyx).
2. The text's resemblance to the classes' descriptions shares them out anew, and says how far the
   text belongs to any (resemblance.py).
3. What `fit` has learnt does the same again (adaptation.py).
"""

cimport cython
from libc.math cimport log, sqrt, tanh
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free

from ..core._strings cimport reserve
from ..kernels._binding cimport MOST_TEXTS
from ..kernels._scorer cimport Results, Scorer, Workspace, score_texts
from ..text._split cimport Texts
from ._evidence cimport Reading, Weighed, Weigher
from ._shares cimport reshare

import numpy as np

# A cosine's weight beside the root of a WordNet share. It has halved when WordNet's evidence peaks
# at HALVING_PEAK, which is about that of one telling word.
cdef double COSINE_WEIGHT = 10, HALVING_PEAK = 20
# The cosine with the nearest class that leaves open whether a text is about the classes, and what
# a cosine adds to the log-odds that it is. WordNet's own odds are never taken as certain.
cdef double NEUTRAL_COSINE = 0.26, COSINE_LOG_ODDS = 18, DOUBT = 0.1
# The vectors may lack a seed that WordNet lacks. A text with one counts as at least this near.
cdef double OWN_SEED_COSINE = 0.5
# For a label with no evidence from WordNet, as unrelated words have less. A text of function words
# must be nearly a seed itself.
cdef double LEAST_COSINE_ALONE = 0.22, LEAST_COSINE_WITHOUT_TERMS = 0.7

cdef double LEAST_BELONGING = 0.01  # of a text whose only evidence is a word that was learnt
# Below this, a text's shares grow more even, as little speaks for any class.
cdef double FAINT_BELONGING = 0.1
# A text as near to its class as the labelled texts are, less one spread, has even odds of
# belonging, and each spread of nearness adds this much to the log-odds.
cdef double NEARNESS_LOG_ODDS = 3


cpdef double cosine_weight(double peak) noexcept nogil:
    return COSINE_WEIGHT / (1 + peak / HALVING_PEAK)


cdef inline double sigmoid(double logit) noexcept nogil:
    return 0.5 + 0.5 * tanh(logit / 2)


@cython.final
cdef class Scoring:
    """A linear model at work on some texts, and its results for the latest few."""

    cdef Scorer scorer
    cdef Workspace work
    cdef Texts texts
    cdef Results results
    cdef double recognised[MOST_TEXTS]
    cdef uint8_t has_content[MOST_TEXTS]

    def __cinit__(self, Scorer scorer not None, texts):
        self.scorer, self.work, self.texts = scorer, scorer.borrow(), Texts(texts)
        cdef int64_t capacity = 0, cells = MOST_TEXTS * (scorer.columns + scorer.probes)
        reserve(&self.results.scores, &capacity, cells, sizeof(double))
        if scorer.probes:
            self.results.probed = self.results.scores + MOST_TEXTS * scorer.columns

    def __dealloc__(self):
        free(self.results.scores)

    cdef int score(self, int64_t first, int64_t n) except -1 nogil:
        return score_texts(self.scorer, self.work, self.texts.items + first, n, self.results)


@cython.final
cdef class Weighing:
    """Fills `out`, texts by classes. Name the steps to take, and then `run` them once."""

    cdef double[:, ::1] out
    cdef int64_t n, classes
    cdef double* scores  # for one text, and then as much scratch
    cdef Weighed weighed[MOST_TEXTS]

    cdef Weigher weigher
    cdef Reading reading
    cdef Texts texts, titles
    cdef double title_weight
    cdef const Weighed[::1] given
    cdef bint has_evidence

    cdef Scoring cosines
    cdef const int32_t[::1] starts

    cdef Scoring learnt
    cdef const double[::1] prior_weights
    cdef double usual_nearness, full

    def __cinit__(self, double[:, ::1] out not None):
        cdef int64_t capacity = 0
        self.out, self.n, self.classes = out, out.shape[0], out.shape[1]
        reserve(&self.scores, &capacity, 2 * self.classes, sizeof(double))

    def __dealloc__(self):
        free(self.scores)

    cdef check(self, int64_t texts, int64_t classes):
        if (texts, classes) != (self.n, self.classes):
            raise ValueError("a step does not fit the texts and classes")

    def by_evidence(self, Weigher weigher not None, texts, titles, double title_weight):
        """Without this step or the next, `out` must hold weights already."""
        self.texts, self.titles, self.title_weight = Texts(texts), Texts(titles), title_weight
        self.check(self.texts.size, weigher.classes)
        self.check(self.titles.size, weigher.classes)
        self.weigher, self.reading, self.has_evidence = weigher, Reading(weigher), True

    def by_given_evidence(self, const double[:, ::1] shares, const Weighed[::1] weighed):
        """As `Weigher.weigh_mentions` gives it, for texts that were parsed."""
        self.check(len(weighed), shares.shape[1])
        self.out[:], self.given, self.has_evidence = shares, weighed, True

    def by_resemblance(self, resemblance, openings):
        self.cosines, self.starts = Scoring(resemblance.model.scorer, openings), resemblance.starts
        self.check(self.cosines.texts.size, len(self.starts))

    def by_adaptation(self, adaptation, texts, double full):
        """`full` is the total weight of a text that surely belongs."""
        self.learnt = Scoring(adaptation.model.scorer, texts)
        self.learnt.results.recognised = self.learnt.recognised
        self.learnt.results.has_content = self.learnt.has_content
        self.prior_weights = np.asarray(adaptation.prior_weights, np.float64)
        self.usual_nearness, self.full = adaptation.usual_nearness, full
        self.check(self.learnt.texts.size, self.learnt.scorer.columns)

    def run(self):
        cdef int64_t i, size, first = 0
        with nogil:
            while first < self.n:
                size = min(self.n - first, MOST_TEXTS)
                if self.has_evidence:
                    self.weigh(first, size)
                if self.learnt is not None:
                    self.learnt.score(first, size)
                    for i in range(size):
                        self.adapt(&self.out[first + i, 0], i)
                first += size
        cdef Scoring scoring
        for scoring in self.cosines, self.learnt:
            if scoring is not None:
                scoring.scorer.give_back(scoring.work, scoring.texts)

    cdef int weigh(self, int64_t first, int64_t size) except -1 nogil:
        """The first two steps."""
        cdef int64_t i, column
        for i in range(size):
            if self.weigher is None:
                self.weighed[i] = self.given[first + i]
            else:
                self.weigher.weigh_text(
                    self.reading, self.texts.items[first + i], self.titles.items[first + i],
                    self.title_weight, &self.out[first + i, 0], &self.weighed[i],
                )
        if self.cosines is not None:
            self.cosines.score(first, size)
        for i in range(size):
            if self.cosines is not None:
                self.refine(&self.out[first + i, 0], i)
            else:
                for column in range(self.classes):
                    self.out[first + i, column] *= self.weighed[i].coverage
        return 0

    cdef void refine(self, double* shares, int64_t text) noexcept nogil:
        """From WordNet's shares to weights. A class's nearest description counts."""
        cdef Weighed weighed = self.weighed[text]
        cdef int64_t column, own, stop, descriptions = self.cosines.scorer.columns
        cdef const double* cosines = self.cosines.results.scores + text * descriptions
        cdef double cosine, weight = cosine_weight(weighed.peak)
        cdef double nearest = OWN_SEED_COSINE * weighed.has_extra
        for column in range(self.classes):
            stop = self.starts[column + 1] if column + 1 < self.classes else descriptions
            cosine = cosines[self.starts[column]]
            for own in range(self.starts[column] + 1, stop):
                cosine = max(cosine, cosines[own])
            self.scores[column] = sqrt(shares[column]) + weight * cosine
            nearest = max(nearest, cosine)

        cdef double odds = (weighed.coverage + DOUBT) / (1 - weighed.coverage + DOUBT)
        cdef double belonging = sigmoid(log(odds) + COSINE_LOG_ODDS * (nearest - NEUTRAL_COSINE))
        cdef double least = LEAST_COSINE_ALONE if weighed.terms else LEAST_COSINE_WITHOUT_TERMS
        if weighed.peak <= 0 and nearest < least:
            belonging = 0
        reshare(shares, self.scores, self.classes, belonging, self.scores + self.classes)

    cdef void adapt(self, double* weights, int64_t text) noexcept nogil:
        """Share a text's total weight out anew. Nearness to labelled texts can raise it."""
        cdef const double* learnt = self.learnt.results.scores + text * self.classes
        cdef int64_t column, best = 0
        cdef double prior, standing, total = 0, belonging = LEAST_BELONGING
        for column in range(self.classes):
            weights[column] /= self.full
            total += weights[column]
            prior = self.prior_weights[column] * sqrt(weights[column])
            self.scores[column] = learnt[column] + prior
            best = column if self.scores[column] > self.scores[best] else best
        if self.learnt.scorer.probes:
            standing = self.learnt.results.probed[text * self.classes + best] - self.usual_nearness
            belonging = max(belonging, sigmoid(NEARNESS_LOG_ODDS * (standing + 1)))
        belonging = max(total, self.learnt.recognised[text] * belonging)
        if total == 0 and not self.learnt.has_content[text]:
            belonging = 0

        # The roots of the weights, over the root of their total, are those of the shares.
        cdef double root = sqrt(max(belonging, FAINT_BELONGING))
        for column in range(self.classes):
            self.scores[column] /= root
            weights[column] /= total if total > 0 else 1
        reshare(
            weights, self.scores, self.classes, self.full * belonging, self.scores + self.classes
        )
