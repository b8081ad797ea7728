"""From a pair of neighbours, named "not + good", back to its two terms."""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcmp

from ..core._strings cimport Strings, index_of, length_at, string_at

import numpy as np

cdef const char* JOINT = b" + "
cdef int64_t JOINT_LENGTH = 3


def halves_of(Strings names not None, const int64_t[::1] pairs):
    """The numbers in `names` of these pairs' first terms and of their second, or -1."""
    halves = np.full((2, len(pairs)), -1, np.int32)
    cdef int32_t[:, ::1] out = halves
    cdef const uint8_t* name
    cdef int64_t i, at, length, rest
    for i in range(len(pairs)):
        if not 0 <= pairs[i] < names.size:
            raise IndexError(f"no string {pairs[i]} among {names.size}")
        name, length = string_at(names, pairs[i]), length_at(names, pairs[i])
        for at in range(length - JOINT_LENGTH + 1):
            if memcmp(name + at, JOINT, JOINT_LENGTH) == 0:
                rest = at + JOINT_LENGTH
                out[0, i] = index_of(names, name, at)
                out[1, i] = index_of(names, name + rest, length - rest)
                break
    return halves
