"""Walks over a list of texts, which in Python would take a tenth of the time to predict them."""

from cpython.list cimport PyList_GET_ITEM

cdef extern from "_dispatch.h" nogil:
    void prefetch "semkern_prefetch"(const void*)

cdef enum:
    AHEAD = 16  # items


def are_fit_strings(list items, Py_ssize_t longest):
    """Whether each is a plain str of at most so many characters."""
    cdef Py_ssize_t i, n = len(items)
    for i in range(n):
        prefetch(PyList_GET_ITEM(items, min(i + AHEAD, n - 1)))
        if type(items[i]) is not str or len(<str>items[i]) > longest:
            return False
    return True


def runs_of(list texts, Py_ssize_t most_work, Py_ssize_t text_work):
    """Slices that each end on reaching `most_work`. A text is its length plus `text_work`."""
    cdef Py_ssize_t start = 0, stop = 0, work = 0
    runs = []
    for text in texts:
        stop, work = stop + 1, work + len(text) + text_work
        if work >= most_work or stop == len(texts):
            runs.append(slice(start, stop))
            start, work = stop, 0
    return runs
