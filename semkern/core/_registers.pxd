# Vector registers of floats, for loops that _dispatch.h compiles for each instruction set.

from libc.string cimport memset

cdef extern from "_dispatch.h" nogil:
    # Cython takes these for three kinds of number, and passes the arithmetic on to C as it is.
    ctypedef float floats4 "semkern_floats4"
    ctypedef double floats8 "semkern_floats8"
    ctypedef long double floats16 "semkern_floats16"

ctypedef fused Register:
    floats4
    floats8
    floats16


cdef inline void clear(Register* registers, int n) noexcept nogil:
    cdef Register zero
    cdef int i
    memset(&zero, 0, sizeof(zero))  # of the whole array, it would keep that out of the registers
    for i in range(n):
        registers[i] = zero


cdef inline float total_of(float* sixteen) noexcept nogil:
    """Their sum, in an order that vectorises. It overwrites them."""
    cdef int k
    for k in range(4):
        sixteen[k] = (sixteen[k] + sixteen[k + 4]) + (sixteen[k + 8] + sixteen[k + 12])
    return (sixteen[0] + sixteen[2]) + (sixteen[1] + sixteen[3])
