# To score texts in another compiled module: `borrow` a workspace, call `score_texts` with it as
# often as you like, and `give_back` the workspace.

cimport cython
from libc.stdint cimport int64_t, uint8_t

from ..lexicon._speller cimport MOST_PARTS
from ..text._split cimport Text, Texts
from ._binding cimport MOST_KERNELS, MOST_TEXTS, STRETCH, Binder, Bindings

cdef enum:
    MOST_ROWS = STRETCH * MOST_PARTS


cdef struct Part:  # of a text's row, for one kernel
    int form
    bint reads_words, reads_pairs
    int64_t start, width, room  # the room is the width in whole registers
    float length  # the root of the kernel's weight in the blend


cdef struct Totals:  # over a text's terms
    float squares[MOST_KERNELS]  # of the tf-idf that each kernel reads
    float factors[MOST_KERNELS]  # that bring each kernel's features to their length
    float words, recognised
    bint has_content


cdef struct Results:  # a row for each text, or NULL where they are not wanted
    double* scores
    double* probed
    double* recognised
    uint8_t* has_content  # a term of the training texts that is no function word
    Py_ssize_t* best
    double* factors


@cython.final
cdef class Workspace:
    cdef list held
    cdef void* bags[MOST_TEXTS]
    cdef Bindings bindings
    cdef int variant
    cdef bint recognises
    cdef float[:, ::1] features, products  # a row for each text of a round
    cdef Totals totals[MOST_TEXTS]
    cdef const uint8_t* rows[MOST_ROWS + 1]
    cdef float weights[MOST_ROWS + 1]

    cdef renew_bags(self, counter)


@cython.final
cdef class Scorer:
    cdef Binder binder
    cdef object counter
    cdef list idle  # workspaces
    cdef Part parts[MOST_KERNELS]
    cdef int size
    cdef int64_t columns, probes, first_probe
    cdef int64_t depth, stride  # the floats in a text's row: the dense features, and all
    cdef float[:, :, ::1] weights  # the scores' groups of columns, and then the probes'
    cdef float[::1] intercepts

    cdef lay_out_parts(self, model, pieces, kernels)
    cdef lay_out_weights(self, model, places)
    cdef run(self, list texts, Results results)
    cdef Workspace borrow(self)
    cdef give_back(self, Workspace work, Texts texts)


cdef int score_texts(Scorer scorer, Workspace work, const Text* texts, int64_t n,
                     Results results) except -1 nogil
